"""Connects the canvas to the commands: its edges, its drag gesture, and its menu without an editor."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from graphlab.graph.graph import Graph
from graphlab.graph.handles import Node, Tensor
from graphlab.graph.names import output_name, serialize_tensor
from graphlab.layout.visible_edges import VisibleEdge
from graphlab.session import Session
from graphlab.widgets.actions import remove
from graphlab.widgets.commands import Place, available
from graphlab.widgets.selection import Edge, Selection

__all__ = ["Edge", "MenuItem", "connect", "default_menu", "edge_of", "remove"]


class MenuItem(NamedTuple):
    label: str
    action: Callable[[], object]
    keys: str = ""
    submenu: str = ""
    """If not empty, the item is behind "More", under this heading."""


def edge_of(graph: Graph, edge: VisibleEdge) -> Edge | None:
    """None for the line from a body's output to its If or loop, which is not a tensor of the model."""
    ends = dict.fromkeys((link.consumer, link.port) for link in edge.links if link.port is not None)
    if not ends:
        return None
    outputs = [name for name, _ in ends if name in graph.results]
    consumers = [(name, port) for name, port in ends if name not in outputs]
    return Edge(
        serialize_tensor(graph, edge.tensor), consumers, output_name(graph, outputs[0]) if outputs else None
    )


def connect(session: Session, source: str, index: int, target: str, port: int) -> None:
    graph = session._graph
    if graph.records[target].sources[port] == (source, index):
        return
    if target in graph.results:
        session.connect(Tensor(graph, (source, index)), session.outputs[graph.results.index(target)])
    else:
        session.connect(Tensor(graph, (source, index)), Node(graph, target), port)


def default_menu(selection: Selection) -> list[MenuItem]:
    found = [each for each in available(selection, Place.MENU) if Place.VIEW in each.places]
    return [MenuItem(each.label, partial(each.run, selection), each.keys) for each in found]
