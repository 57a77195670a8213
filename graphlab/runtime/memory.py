"""The bytes and MACs of sets of nodes, and the memory that a run needs. A dynamic axis counts as 1."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import psutil

from graphlab.errors import RunError
from graphlab.graph import costs
from graphlab.graph.graph import ROOTS, Graph, TensorRef
from graphlab.graph.traversal import boundary
from graphlab.opset.dtypes import shape_of
from graphlab.text import format_bytes

_LARGE = 256 << 20


class ByteCount(NamedTuple):
    bytes: int
    exact: bool
    """False if a dynamic axis was counted as 1."""

    def __str__(self) -> str:
        return ("" if self.exact else "at least ") + format_bytes(self.bytes)


class Cost(NamedTuple):
    """The cost of a set of nodes, including their weights and their bodies."""

    operators: int
    parameters: int
    weight_bytes: int
    multiply_adds: int
    activations: ByteCount


def amount(graph: Graph, refs: Iterable[TensorRef]) -> ByteCount:
    total, exact = 0, True
    for ref in refs:
        output = graph.output(ref)
        shape, element = shape_of(output.get_partial_shape()), output.get_element_type()
        exact = exact and shape is not None and None not in shape and element.is_static()
        total += (math.prod(1 if axis is None else axis for axis in shape or ()) * element.bitwidth + 7) // 8
    return ByteCount(total, exact)


def is_operator(graph: Graph, name: str) -> bool:
    return graph.records[name].type not in ("Constant", "Parameter", "Result")


def cost(graph: Graph, names: Iterable[str]) -> Cost:
    """A weight that several of the nodes share counts once."""
    inside = graph.with_bodies(names)
    records = [graph.records[name] for name in inside]
    weights = [graph.records[name] for name in costs.weights_of(graph, inside)]
    computed = [record.name for record in records if not record.constant and record.type not in ROOTS]
    return Cost(
        sum(is_operator(graph, record.name) for record in records),
        sum(map(costs.parameter_count, weights)),
        sum(map(costs.weight_bytes, weights)),
        sum(map(costs.multiply_adds, records)),
        amount(graph, (ref for name in computed for ref in graph.outputs(name))),
    )


def crossing(graph: Graph, names: Iterable[str]) -> tuple[ByteCount, ByteCount]:
    """The bytes that enter these nodes, and the bytes that leave them."""
    entering, leaving = boundary(graph, graph.sorted(names))
    return amount(graph, entering), amount(graph, (r for r in leaving if not graph.records[r[0]].constant))


def require_memory(graph: Graph, names: Iterable[str]) -> None:
    """Raise if these nodes need a tensor that is larger than the free memory, as after a typo in a shape."""

    def find_large() -> dict[str, int]:
        computed = (e.name for e in graph.records.values() if e.type != "Constant" and e.type not in ROOTS)
        return {
            name: size for name in computed if (size := amount(graph, graph.outputs(name)).bytes) > _LARGE
        }

    if large := graph.cached("large tensors", find_large):
        needed = graph.with_bodies(graph.upstream(names))
        for name in graph.sorted(needed & large.keys()):
            require_free(large[name], name)


def require_free(size: int, name: str) -> None:
    if size > _LARGE and size > (free := psutil.virtual_memory().available):
        raise RunError(
            f"Cannot run the model: the tensor {name!r} takes {format_bytes(size)}, and only "
            f"{format_bytes(free)} of memory is free.",
            nodes=[name],
        )


def peak_activations(graph: Graph) -> tuple[ByteCount, str | None]:
    """The peak size of the live activations, and the node that is running at the peak.

    Nodes run in topological order, and each tensor is freed after its last consumer. A runtime that fuses
    nodes or works in place needs less.
    """
    return graph.cached("peak activations", lambda: _peak(graph, None))


def _peak(graph: Graph, parent: str | None) -> tuple[ByteCount, str | None]:
    records = graph.records
    order = [n for n in graph.order(parent) if not records[n].constant and n not in graph.dangling]
    # Inputs exist from the start, and outputs stay alive until the end.
    order.sort(key=lambda name: (records[name].type != "Parameter") + (records[name].type in ROOTS))
    last_use = {ref: step for step, name in enumerate(order) for ref in records[name].sources}
    freed = [0] * len(order)
    live, highest, at, exact = 0, 0, None, True
    for step, name in enumerate(order):
        if records[name].type in ROOTS:
            break
        for ref in graph.outputs(name):
            size = amount(graph, [ref])
            live, exact = live + size.bytes, exact and size.exact
            freed[last_use.get(ref, step)] += size.bytes
        body = _peak(graph, name)[0] if graph.order(name) else ByteCount(0, True)
        exact = exact and body.exact
        if live + body.bytes > highest:
            highest, at = live + body.bytes, name
        live -= freed[step]
    return ByteCount(highest, exact), at
