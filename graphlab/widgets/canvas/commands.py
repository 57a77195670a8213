"""The edits that the canvas offers by itself. Each is one call of a public `Session` method."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import networkx as nx

from graphlab.graph.graph import Graph
from graphlab.graph.handles import Node, Tensor
from graphlab.graph.names import output_name, serialize_tensor
from graphlab.layout.visible_edges import VisibleEdge

if TYPE_CHECKING:
    from graphlab.session import Session


class Edge(NamedTuple):
    """An edge on the canvas."""

    tensor: str
    consumers: list[tuple[str, int]]
    """The nodes and ports where it ends: several if it enters a folded group, none at a model output."""
    output: str | None


class MenuItem(NamedTuple):
    label: str
    action: Callable[[], object]
    keys: str = ""


def edge_of(graph: Graph, strand: VisibleEdge) -> Edge | None:
    """None for the line from a body's output to its If or loop, which is no tensor of the model."""
    ends = dict.fromkeys((link.consumer, link.port) for link in strand.links if link.port is not None)
    if not ends:
        return None
    outputs = [name for name, _ in ends if name in graph.results]
    consumers = [(name, port) for name, port in ends if name not in outputs]
    return Edge(
        serialize_tensor(graph, strand.tensor), consumers, output_name(graph, outputs[0]) if outputs else None
    )


def remove(session: "Session", names: list[str], output: str | None) -> None:
    graph = session._graph
    nodes = [Node(graph, name) for name in graph.sorted(names)]
    if output is not None:
        session.remove_output(output)
    elif len(nodes) == 1:
        session.remove(nodes[0])
    elif nodes:
        connected = nx.is_weakly_connected(graph.nx.subgraph(names))
        session.remove(session.subgraph(nodes) if connected else nodes)


def connect(session: "Session", source: str, index: int, target: str, port: int) -> None:
    graph = session._graph
    if graph.records[target].sources[port] != (source, index):
        session.connect(Tensor(graph, (source, index)), Node(graph, target), port)


def default_menu(
    session: "Session", on: str, names: list[str], output: str | None, edge: Edge | None
) -> list[MenuItem]:
    graph, history, items = session._graph, session._history, []
    if on == "edge" and edge and edge.output is None:
        items.append(MenuItem("Mark as output", lambda: session.add_output(edge.tensor)))
    elif on == "nodes" and names:
        nodes = [Node(graph, name) for name in names]
        label = "Remove" if output is None else "Remove output"
        items.append(MenuItem(label, lambda: remove(session, names, output), "Delete"))
        if all(node.frozen for node in nodes):
            items.append(MenuItem("Unfreeze", lambda: session.unfreeze(*nodes)))
        else:
            items.append(MenuItem("Freeze", lambda: session.freeze(*nodes)))
        if output is None and len(nodes) == 1 and len(nodes[0].outputs) == 1:
            items.append(MenuItem("Mark as output", lambda: session.add_output(nodes[0])))
    elif on == "canvas":
        items += [MenuItem("Undo", session.undo, "Ctrl+Z")] * bool(history.edits)
        items += [MenuItem("Redo", session.redo, "Ctrl+Shift+Z")] * bool(history.undone)
    return items
