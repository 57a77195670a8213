"""`Session.to_graphviz` and `Session.draw`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import graphviz
import pygraphviz

from graphlab.errors import ExportError
from graphlab.graph.graph import Graph
from graphlab.layout.groups.group import Group
from graphlab.layout.place.straighten import GRAPHVIZ_LOCK
from graphlab.layout.render.columns import fit_to_slide
from graphlab.layout.render.primitives import BODY, MUTED, NORM, WIRE, tint
from graphlab.layout.render.svg import to_png_or_pdf, to_svg
from graphlab.layout.style.op_categories import CATEGORIES
from graphlab.layout.style.text_metrics import printable
from graphlab.layout.view_state import ViewState
from graphlab.normalization.normalization import Normalization

MAX_SHOWN = 400
"""A notebook shows a Digraph with more nodes than this as text, because dot could take minutes."""


def draw(graph: Graph, normalizations: Sequence[Normalization], path: Path) -> None:
    """Draw the editor's initial overview with a legend. A long model is split into columns."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in ("svg", "png", "pdf"):
        raise ExportError(f"Cannot draw to {path.name!r}: the name must end in .svg, .png or .pdf.")
    state = ViewState(graph, normalizations)
    state.hide_shapes = True
    shapes, w, h = fit_to_slide(state.scene())
    data = to_svg(shapes, w, h).encode() if suffix == "svg" else to_png_or_pdf(shapes, w, h, suffix)
    path.write_bytes(data)


class _Digraph(graphviz.Digraph):
    """Renders in a notebook with the Graphviz in pygraphviz's wheel. The base class needs a system `dot`."""

    boxes = 0

    def _repr_mimebundle_(self, *_: Any, **__: Any) -> dict[str, str]:
        if self.boxes > MAX_SHOWN:
            return {"text/plain": f"<Digraph of {self.boxes:,} nodes; `draw` shows it in groups>"}
        with GRAPHVIZ_LOCK:
            svg = pygraphviz.AGraph(string=self.source).draw(format="svg", prog="dot")
        return {"image/svg+xml": svg.decode()}


def to_graphviz(graph: Graph, normalizations: Sequence[Normalization]) -> graphviz.Digraph:
    """Every operator with its weights, and a cluster for each group. A node's tooltip is its name."""
    state = ViewState(graph, normalizations)
    display, labels = state.tree.display, state.labels
    font = {"fontname": "Helvetica", "fontsize": "10"}
    top = _Digraph(
        graph_attr={**font, "labeljust": "l", "ranksep": "0.3"},
        node_attr={**font, "shape": "box", "style": "filled,rounded", "height": "0.3"},
        edge_attr={**font, "fontsize": "9", "color": WIRE, "fontcolor": MUTED, "arrowsize": "0.6"},
    )
    top.boxes = len(display.names)
    clusters: dict[Group, graphviz.Digraph] = {state.tree.root: top}
    for number, group in enumerate(state.tree.groups.values()):
        colour = NORM if group.normalization else BODY if group.node is not None else WIRE
        style = {"style": "filled,rounded", "color": colour, "fillcolor": tint(colour, 0.07)}
        title = _lines(labels.heading(group)[0])
        clusters[group] = graphviz.Digraph(f"cluster_{number}", graph_attr={"label": title, **style})
    for name, number in display.position.items():
        label = labels.label(name, False)
        colour = CATEGORIES[label.category].colour
        rows = [f"{row['label']} {row['text']}" for row in label.rows]
        style = {"tooltip": _lines(name), "color": colour, "fillcolor": tint(colour, 0.2)}
        cluster = clusters[state.tree.group_of[name]]
        cluster.node(f"n{number}", _lines(label.title or "FakeQuantize", label.note, *rows), **style)
    for group in reversed(state.tree.groups.values()):
        clusters[group.parent or state.tree.root].subgraph(clusters[group])
    for name, number in display.position.items():
        for link in display.incoming[name]:
            far = {"constraint": "false", "style": "dashed"} if link in display.stubs else {}
            source = f"n{display.position[link.tensor[0]]}"
            top.edge(source, f"n{number}", f" {labels.shape(link.tensor)}", **far)
    return top


def _lines(*lines: str) -> str:
    """Escape a label: Graphviz interprets backslashes, entities and outer angle brackets."""
    escaped = (printable(line).replace("\\", "\\\\").replace("&", "&amp;") for line in lines if line)
    return graphviz.nohtml("\\n".join(escaped))
