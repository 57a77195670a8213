"""Finds residual blocks from the wiring alone: a branch with weights, and a skip connection around it."""

import heapq
from dataclasses import dataclass

from graphlab.graph.graph import ROOTS, Graph
from graphlab.graph.traversal import reachable
from graphlab.opset.dtypes import signature
from graphlab.opset.traits import ACTIVATIONS, CLAMPS, WEIGHTS

_MAX_NODES = 300
"""How far back from an Add its two operands are followed."""
_MAX_TAIL = 16
_LAYERS = WEIGHTS.keys() | {"LSTMSequence", "GRUSequence", "RNNSequence", "Einsum"}
_ATTENTION = frozenset({"ScaledDotProductAttention", "Softmax"})
_AFTER_ADD = (ACTIVATIONS | CLAMPS | {"FakeQuantize"}) - {"Softmax", "LogSoftmax"}


@dataclass(eq=False)
class Residual:
    fork: str
    """The last node before the block. Both the branch and the skip connection start at it."""
    join: str
    """The Add at which they meet."""
    names: list[str]
    """The nodes after `fork`, in topological order."""
    projected: bool
    """Whether the skip connection has a layer of its own."""


def data_sources(graph: Graph) -> dict[str, list[str]]:
    """The top-level nodes that depend on the values of an input or a state, each with such producers.

    The keys are in topological order. A node that is computed from shapes and constants is not among them.
    """

    def collect() -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in graph.order():
            record = graph.records[name]
            if not record.constant and record.type != "ShapeOf" and record.type not in ROOTS:
                sources = [source for source, _ in record.sources if source in found]
                if sources or record.type in ("Parameter", "ReadValue"):
                    found[name] = sources
        return found

    return graph.cached("data sources", collect)


def is_layer(graph: Graph, name: str) -> bool:
    """Whether the node is a convolution, a matrix product or a recurrent layer."""
    return graph.records[name].type in _LAYERS


def has_attention(graph: Graph, names: list[str]) -> bool:
    return any(graph.records[name].type in _ATTENTION for name in names)


def residual_blocks(graph: Graph) -> list[Residual]:
    """Disjoint blocks in topological order. An attention block and the block after it are one layer."""
    data = data_sources(graph)
    owner: dict[str, Residual] = {}
    for name, sources in data.items():
        if len(sources) == 2 and graph.records[name].type == "Add" and (block := _ending_at(graph, name)):
            members = set(block.names)
            inner = {owner[each] for each in members if each in owner}
            # A skip connection around several blocks makes a stage, not a block.
            if sum(not each.projected for each in inner) < 2 and all(
                members.issuperset(each.names) for each in inner
            ):
                owner.update(dict.fromkeys(block.names, block))
    found = sorted(set(owner.values()), key=lambda block: graph.position()[block.join])
    _add_tails(graph, found)
    attention = [has_attention(graph, block.names) for block in found]
    if all(attention):
        # Attention and the feed-forward part run in parallel, so each block is already a whole layer.
        return found
    layers: list[Residual] = []
    for block, after_attention in zip(found, [False, *attention], strict=False):
        if after_attention and layers[-1].names[-1] == block.fork:
            layers[-1].names += block.names
            layers[-1].join = block.join
        else:
            layers.append(block)
    return layers


def _ending_at(graph: Graph, join: str) -> Residual | None:
    data, position = data_sources(graph), graph.position()
    # Walk back from both operands, the latest node first, until one node is reached from both.
    sides = dict(zip(data[join], (1, 2), strict=True))
    queue = sorted((-position[name], name) for name in sides)
    passed: list[str] = []
    while queue and len(passed) < _MAX_NODES and sides[queue[0][1]] != 3:
        passed.append(name := heapq.heappop(queue)[1])
        for source in data[name]:
            if source not in sides:
                heapq.heappush(queue, (-position[source], source))
            sides[source] = sides.get(source, 0) | sides[name]
    if not queue or sides[fork := queue[0][1]] != 3:
        return None
    inside = {fork: None}
    for name in reversed(passed):
        if any(source in inside for source in data[name]):
            inside[name] = None
    del inside[fork]
    layers = [sides[name] for name in inside if is_layer(graph, name)]
    skip, branch = sorted((layers.count(1), layers.count(2)))
    if skip > 1 or branch == skip:
        return None
    exits = (to for name in inside for to in graph.successors(name) if to in data and to not in inside)
    return Residual(fork, join, [*inside, join], skip > 0) if all(to == join for to in exits) else None


def _add_tails(graph: Graph, blocks: list[Residual]) -> None:
    """Give each block the activation or normalization that follows its Add."""
    data, records = data_sources(graph), graph.records
    forks, taken = {block.fork for block in blocks}, {name for block in blocks for name in block.names}

    def consumers(name: str) -> list[str]:
        after = (to for to in graph.successors(name) if to in data and to not in taken)
        return [] if name in forks else [to for to in after if not is_layer(graph, to)]

    usual: list[str] = []
    for block in blocks:
        after = graph.sorted(reachable([block.join], consumers))[1 : _MAX_TAIL + 1]
        types = [records[name].type for name in after]
        same = bool(after) and signature(graph.output((after[-1], 0))) == signature(
            graph.output((block.join, 0))
        )
        if block.join in forks or (same and after[-1] in forks):
            usual = types
        elif usual and types[: len(usual)] == usual:
            # No block follows to show where this one ends, so it ends as the one before it does.
            after = after[: len(usual)]
        else:
            after = after[: next((i for i, each in enumerate(types) if each not in _AFTER_ADD), len(types))]
        for name in after:
            if name in taken or not set(block.names).issuperset(data[name]):
                break
            block.names.append(name)
            taken.add(name)
