"""`Session.to_graphviz` and `Session.draw`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import graphviz
import pygraphviz

from graphlab.errors import ExportError
from graphlab.graph.graph import Graph
from graphlab.layout.groups.group import Group
from graphlab.layout.place.straighten import ENGINE
from graphlab.layout.render.columns import slide
from graphlab.layout.render.primitives import BODY, MUTED, NORM, WIRE, tint
from graphlab.layout.render.svg import painted, to_svg
from graphlab.layout.style.op_categories import CATEGORIES
from graphlab.layout.style.text_metrics import printable
from graphlab.layout.view_state import ViewState

if TYPE_CHECKING:
    from graphlab.normalization.normalization import Normalization

MOST_SHOWN = 400
"""Boxes. A notebook shows a larger Digraph as a line of text, since dot could take minutes."""


def draw(graph: Graph, normalizations: "Sequence[Normalization]", path: Path) -> None:
    """The overview that the editor opens with, in columns if it is long, with a legend."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in ("svg", "png", "pdf"):
        raise ExportError(f"Cannot draw to {path.name!r}: the name must end in .svg, .png or .pdf.")
    drawing = ViewState(graph, normalizations)
    drawing.hiding = True
    shapes, w, h = slide(drawing.scene())
    path.write_bytes(to_svg(shapes, w, h).encode() if kind == "svg" else painted(shapes, w, h, kind))


class _Digraph(graphviz.Digraph):
    """Shows in a notebook through the engine in pygraphviz's wheel, where the parent needs a system `dot`."""

    boxes = 0

    def _repr_mimebundle_(self, *_: Any, **__: Any) -> dict[str, str]:
        if self.boxes > MOST_SHOWN:
            return {"text/plain": f"<Digraph of {self.boxes:,} nodes; `draw` pictures it in groups>"}
        with ENGINE:
            svg = pygraphviz.AGraph(string=self.source).draw(format="svg", prog="dot")
        return {"image/svg+xml": svg.decode()}


def to_graphviz(graph: Graph, normalizations: "Sequence[Normalization]") -> graphviz.Digraph:
    """Every operator with its weights, and a cluster for each group. A node's tooltip is its name."""
    drawing = ViewState(graph, normalizations)
    flow, cards = drawing.outline.flow, drawing.cards
    font = {"fontname": "Helvetica", "fontsize": "10"}
    top = _Digraph(
        graph_attr={**font, "labeljust": "l", "ranksep": "0.3"},
        node_attr={**font, "shape": "box", "style": "filled,rounded", "height": "0.3"},
        edge_attr={**font, "fontsize": "9", "color": WIRE, "fontcolor": MUTED, "arrowsize": "0.6"},
    )
    top.boxes = len(flow.names)
    clusters: dict[Group, graphviz.Digraph] = {drawing.outline.root: top}
    for number, group in enumerate(drawing.outline.groups.values()):
        colour = NORM if group.normalization else BODY if group.node is not None else WIRE
        style = {"style": "filled,rounded", "color": colour, "fillcolor": tint(colour, 0.07)}
        label = _lines(cards.heading(group)[0])
        clusters[group] = graphviz.Digraph(f"cluster_{number}", graph_attr={"label": label, **style})
    for name, number in flow.position.items():
        card = cards.card(name, False)
        colour = CATEGORIES[card.family].colour
        rows = [f"{row['label']} {row['text']}" for row in card.rows]
        clusters[drawing.outline.home[name]].node(
            f"n{number}",
            _lines(card.title, card.note, *rows),
            tooltip=_lines(name),
            color=colour,
            fillcolor=tint(colour, 0.2),
        )
    for group in reversed(drawing.outline.groups.values()):
        clusters[group.parent or drawing.outline.root].subgraph(clusters[group])
    for name, number in flow.position.items():
        for link in flow.incoming[name]:
            far = {"constraint": "false", "style": "dashed"} if link in flow.stubs else {}
            top.edge(f"n{flow.position[link.tensor[0]]}", f"n{number}", f" {cards.shape(link.tensor)}", **far)
    return top


def _lines(*lines: str) -> str:
    """Graphviz reads backslashes, entities and outer angle brackets in a label."""
    escaped = (printable(line).replace("\\", "\\\\").replace("&", "&amp;") for line in lines if line)
    return graphviz.nohtml("\\n".join(escaped))
