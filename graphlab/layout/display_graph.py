"""The graph as it is drawn. An edge is a wire, or if it is too long, a stub with a label at each end."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from graphlab.graph.control_flow import bodies, input_descriptions
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.shape_subgraphs import shape_nodes
from graphlab.opset.traits import CONTROL_FLOW

HIGH_FAN_OUT = 4
NEAR, FAR = 8, 30
"""Distances in ranks."""
_WEIGHTS = frozenset({"Constant", "FakeQuantize"})
"""A weight is a row in its consumer's box, together with its quantizer."""


class NodeLink(NamedTuple):
    """An edge between two boxes."""

    tensor: TensorRef
    target: str
    consumer: str
    """The node that owns the port. It differs from `target` if the edge enters a body's Parameter."""
    port: int | None
    """None for the edge from a body's Result to its If or loop."""


class DisplayGraph:
    """The drawn nodes of one revision in topological order, with each body before its If or loop."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.names = list(_drawn_nodes(graph))
        self.position = {name: index for index, name in enumerate(self.names)}
        self.incoming: dict[str, list[NodeLink]] = {name: [] for name in self.names}
        self.outgoing: dict[str, list[NodeLink]] = {name: [] for name in self.names}
        for name in self.names:
            for link in self._links(graph.records[name]):
                self.incoming[link.target].append(link)
                self.outgoing[link.tensor[0]].append(link)
        self.shape_nodes = shape_nodes(graph) & self.position.keys()
        """Arithmetic on shapes, or on constants alone. These nodes and their edges are drawn faintly."""
        self.quantizers = {
            name
            for name in self.names
            if graph.records[name].type == "FakeQuantize"
            and [link.port for link in self.incoming[name]] == [0]
        }
        """The FakeQuantizes with constant ranges. Each is drawn as a small mark on its edge."""
        self.high_fan_out: set[TensorRef] = set()
        """Tensors with consumers all along the model, such as an attention mask."""
        self.stubs: set[NodeLink] = set()
        self._find_stubs()

    def _links(self, record: NodeRecord) -> list[NodeLink]:
        name = record.name
        if record.type not in CONTROL_FLOW:
            drawn = self.position
            return [
                NodeLink(ref, name, name, port) for port, ref in enumerate(record.sources) if ref[0] in drawn
            ]
        inner: dict[int, list[str]] = {}
        ends = []
        for number, body in enumerate(bodies(record.op)):
            for description in input_descriptions(record.op, number):
                inner.setdefault(description.port, []).append(description.parameter.get_friendly_name())
            ends += [NodeLink((end.get_friendly_name(), 0), name, name, None) for end in body.get_results()]
        return ends + [
            NodeLink(ref, target, name, port)
            for port, ref in enumerate(record.sources)
            if ref[0] in self.position
            for target in inner.get(port, (name,))
        ]

    def _find_stubs(self) -> None:
        rank: dict[str, int] = {}
        # Most nodes have one link on each side, and a list for each would double the time.
        for name, links in self.incoming.items():
            above = (
                rank[links[0].tensor[0]]
                if len(links) == 1
                else max([rank[e.tensor[0]] for e in links], default=-1)
            )
            rank[name] = above + 1
        # A node is placed next to its first consumer, even if it could be computed earlier.
        for name, links in reversed(self.outgoing.items()):
            if links:
                rank[name] = (
                    rank[links[0].target] if len(links) == 1 else min([rank[e.target] for e in links])
                ) - 1
        for name, links in self.outgoing.items():
            if len(links) == 1 and name not in self.shape_nodes:
                continue
            long = [link for link in links if rank[link.target] - rank[name] > NEAR]
            far = (link for link in long if rank[link.target] - rank[name] > 2 * NEAR)
            self.stubs.update(filter(self.is_auxiliary, far))
            if len(links) < HIGH_FAN_OUT:
                continue
            consumers: dict[TensorRef, list[int]] = defaultdict(list)
            for link in long:
                if name in self.shape_nodes or link.target not in self.shape_nodes:
                    consumers[link.tensor].append(rank[link.target])
            for ref, ranks in consumers.items():
                # A detector's heads are also far from their feature map, but they are close to each other.
                if len(ranks) >= HIGH_FAN_OUT - 1 and max(ranks) - min(ranks) > FAR - NEAR:
                    self.high_fan_out.add(ref)
        for ref in self.high_fan_out:
            self.stubs.update(link for link in self.outgoing[ref[0]] if link.tensor == ref)

    def is_auxiliary(self, link: NodeLink) -> bool:
        """Whether the edge starts or ends in a shape subgraph."""
        return link.tensor[0] in self.shape_nodes or link.target in self.shape_nodes

    def consumers(self, name: str) -> list[str]:
        return [link.consumer for link in self.outgoing[name]]

    def wired_sources(self, name: str) -> list[str]:
        """The producers that are joined to this node by a wire."""
        return [link.tensor[0] for link in self.incoming[name] if link not in self.stubs]


def _drawn_nodes(graph: Graph) -> Iterator[str]:
    records = graph.records
    results = {name for name, record in records.items() if record.type == "Result"}
    waiting: list[str] = []
    for name in graph.all_nodes():
        record = records[name]
        while waiting and waiting[-1] != record.parent:
            yield waiting.pop()
        if record.type in CONTROL_FLOW:
            waiting.append(name)
        elif not (record.constant and record.type in _WEIGHTS) or results.issuperset(graph.successors(name)):
            yield name
    yield from reversed(waiting)
