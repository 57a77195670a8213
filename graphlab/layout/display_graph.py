"""The graph as it is drawn: which nodes get a box, which are quiet, and which edges become stubs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from graphlab.graph.control_flow import CONTROL_FLOW, bodies
from graphlab.graph.graph import Entry, Graph, Ref
from graphlab.graph.ties import inlets
from graphlab.opset.dtypes import least_shape

HUB_READERS = 4
NEAR, FAR = 8, 30
"""Distances in ranks."""


class Link(NamedTuple):
    """An edge between two boxes."""

    tensor: Ref
    target: str
    reader: str
    """The node whose port this is. It differs from `target` where the edge enters a body's input."""
    port: int | None
    """None from a body's output to its If or loop."""


class Flow:
    """The boxes of one revision of a graph in topological order, each body before its If or loop."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.names = list(_boxes(graph))
        self.position = {name: index for index, name in enumerate(self.names)}
        self.incoming: dict[str, list[Link]] = {name: [] for name in self.names}
        self.outgoing: dict[str, list[Link]] = {name: [] for name in self.names}
        for name in self.names:
            for link in self._links(graph.entries[name]):
                self.incoming[link.target].append(link)
                self.outgoing[link.tensor[0]].append(link)
        self.quiet: set[str] = set()
        """Arithmetic on shapes, or on constants alone."""
        for name in self.names:
            if self._is_quiet(graph.entries[name]):
                self.quiet.add(name)
        self.hubs: set[Ref] = set()
        """Tensors that are read all along the model, such as an attention mask."""
        self.stubs: set[Link] = set()
        self._cut_long_edges()

    def _links(self, entry: Entry) -> list[Link]:
        name = entry.name
        if entry.type not in CONTROL_FLOW:
            return [
                Link(ref, name, name, port)
                for port, ref in enumerate(entry.sources)
                if ref[0] in self.position
            ]
        inner: dict[int, list[str]] = defaultdict(list)
        ends = []
        for number, body in enumerate(bodies(entry.op)):
            for inlet in inlets(entry.op, number):
                inner[inlet.port].append(inlet.parameter.get_friendly_name())
            ends += [Link((end.get_friendly_name(), 0), name, name, None) for end in body.get_results()]
        return ends + [
            Link(ref, target, name, port)
            for port, ref in enumerate(entry.sources)
            if ref[0] in self.position
            for target in inner.get(port, [name])
        ]

    def _is_quiet(self, entry: Entry) -> bool:
        if entry.type == "ShapeOf":
            return True
        if entry.constant:
            return entry.type != "Constant" and bool(self.outgoing[entry.name])
        links = self.incoming[entry.name]
        if not links or any(link.tensor[0] not in self.quiet for link in links):
            return False
        if entry.type in CONTROL_FLOW or entry.type in ("Result", "Assign", "ReadValue", "Parameter"):
            return False
        shape = entry.op.get_output_partial_shape(0)
        return shape.is_static and len(shape) <= 1 and sum(least_shape(shape)) <= 16

    def _cut_long_edges(self) -> None:
        rank: dict[str, int] = {}
        for name in self.names:
            rank[name] = max([rank[link.tensor[0]] + 1 for link in self.incoming[name]], default=0)
        # A node belongs next to its first reader, however early it could be computed.
        for name in reversed(self.names):
            if links := self.outgoing[name]:
                rank[name] = min([rank[link.target] for link in links]) - 1
        for name, links in self.outgoing.items():
            if len(links) == 1 and name not in self.quiet:
                continue
            long = [link for link in links if rank[link.target] - rank[name] > NEAR]
            self.stubs.update(
                link
                for link in long
                if (name in self.quiet or link.target in self.quiet)
                and rank[link.target] - rank[name] > 2 * NEAR
            )
            if len(links) < HUB_READERS:
                continue
            readers: dict[Ref, list[int]] = defaultdict(list)
            for link in long:
                if name in self.quiet or link.target not in self.quiet:
                    readers[link.tensor].append(rank[link.target])
            for ref, ranks in readers.items():
                # A detector's heads are far from their feature map too, but they lie together.
                if len(ranks) >= HUB_READERS - 1 and max(ranks) - min(ranks) > FAR - NEAR:
                    self.hubs.add(ref)
        for ref in self.hubs:
            self.stubs.update(link for link in self.outgoing[ref[0]] if link.tensor == ref)

    def wired_sources(self, name: str) -> list[str]:
        """The boxes from which a drawn edge leads here."""
        return [link.tensor[0] for link in self.incoming[name] if link not in self.stubs]


def _boxes(graph: Graph) -> Iterator[str]:
    entries = graph.entries
    waiting: list[str] = []
    for name in graph.everything():
        entry = entries[name]
        while waiting and waiting[-1] != entry.parent:
            yield waiting.pop()
        if entry.type in CONTROL_FLOW:
            waiting.append(name)
        elif entry.type != "Constant" or all(entries[to].type == "Result" for to in graph.successors(name)):
            yield name
    yield from reversed(waiting)
