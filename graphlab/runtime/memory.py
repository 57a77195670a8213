"""Bytes and arithmetic of sets of nodes, and the memory that a run needs. A dynamic axis counts as 1."""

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


class Amount(NamedTuple):
    bytes: int
    exact: bool
    """False if a dynamic axis was counted as 1."""

    def __str__(self) -> str:
        return ("" if self.exact else "at least ") + format_bytes(self.bytes)


class Cost(NamedTuple):
    """Of some nodes, with the weights that they read and the bodies that they hold."""

    operators: int
    parameters: int
    weight_bytes: int
    multiply_adds: int
    activations: Amount


class Peak(NamedTuple):
    amount: Amount
    node: str | None
    """The node that is running at the peak."""


def amount(graph: Graph, refs: Iterable[TensorRef]) -> Amount:
    total, exact = 0, True
    for ref in refs:
        output = graph.output(ref)
        shape, element = shape_of(output.get_partial_shape()), output.get_element_type()
        exact = exact and shape is not None and None not in shape and element.is_static()
        total += (math.prod(1 if axis is None else axis for axis in shape or ()) * element.bitwidth + 7) // 8
    return Amount(total, exact)


def is_operator(graph: Graph, name: str) -> bool:
    return graph.records[name].type not in ("Constant", "Parameter", "Result")


def cost(graph: Graph, names: Iterable[str]) -> Cost:
    """A weight that several of the nodes share counts once."""
    inside = list(dict.fromkeys(names))
    for name in inside:
        inside += graph.order(name)
    records = [graph.records[name] for name in set(inside)]
    weights = [graph.records[name] for name in costs.weights_of(graph, inside)]
    made = [ref for e in records if not e.constant and e.type not in ROOTS for ref in graph.outputs(e.name)]
    return Cost(
        sum(is_operator(graph, record.name) for record in records),
        sum(map(costs.parameter_count, weights)),
        sum(map(costs.weight_bytes, weights)),
        sum(map(costs.multiply_adds, records)),
        amount(graph, made),
    )


def crossing(graph: Graph, names: Iterable[str]) -> tuple[Amount, Amount]:
    """The bytes that enter these nodes, and the bytes that leave them."""
    entering, leaving = boundary(graph, graph.sorted(names))
    return amount(graph, entering), amount(graph, (r for r in leaving if not graph.records[r[0]].constant))


def require_room(graph: Graph, names: Iterable[str]) -> None:
    """Refuse to compute these nodes if a tensor on the way outgrows the free memory, as after a typo."""

    def find_large() -> dict[str, int]:
        made = (e.name for e in graph.records.values() if e.type != "Constant" and e.type not in ROOTS)
        return {name: size for name in made if (size := amount(graph, graph.outputs(name)).bytes) > _LARGE}

    if large := graph.cached("large tensors", find_large):
        needed = graph.upstream(names)
        for name in list(needed):
            needed.update(graph.order(name))
        for name in graph.sorted(needed & large.keys()):
            require_free(large[name], name)


def require_free(size: int, name: str) -> None:
    if size > _LARGE and size > (free := psutil.virtual_memory().available):
        raise RunError(
            f"Cannot run the model: the tensor {name!r} takes {format_bytes(size)}, and only "
            f"{format_bytes(free)} of memory is free."
        )


def peak_activations(graph: Graph) -> Peak:
    """The most bytes alive at once, when nodes run in order and each tensor is freed after its last consumer.

    A runtime that fuses nodes, or works in place, needs less.
    """
    return graph.cached("peak activations", lambda: _peak(graph, None))


def _peak(graph: Graph, parent: str | None) -> Peak:
    records = graph.records
    order = [
        name for name in graph.order(parent) if not records[name].constant and name not in graph.dangling
    ]
    # Inputs exist from the start, and outputs stay to the end.
    order.sort(key=lambda name: (records[name].type != "Parameter") + (records[name].type in ROOTS))
    last_read = {ref: step for step, name in enumerate(order) for ref in records[name].sources}
    freed = [0] * len(order)
    live, highest, at, exact = 0, 0, None, True
    for step, name in enumerate(order):
        if records[name].type in ROOTS:
            break
        for ref in graph.outputs(name):
            size = amount(graph, [ref])
            live, exact = live + size.bytes, exact and size.exact
            freed[last_read.get(ref, step)] += size.bytes
        body = _peak(graph, name).amount if graph.order(name) else Amount(0, True)
        exact = exact and body.exact
        if live + body.bytes > highest:
            highest, at = live + body.bytes, name
        live -= freed[step]
    return Peak(Amount(highest, exact), at)
