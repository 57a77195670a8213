"""The arithmetic on shapes that converters leave around a formula."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from graphlab.graph.graph import TensorRef
from graphlab.normalization.graph_view import Probe
from graphlab.opset.traits import ARITHMETIC

Dimension = tuple[TensorRef, int]

_DEEPEST = 16
_OPERATORS: dict[str, Callable[..., Any]] = {
    "Add": np.add,
    "Subtract": np.subtract,
    "Multiply": np.multiply,
    "Divide": np.floor_divide,
    "Mod": np.fmod,
    "FloorMod": np.mod,
    "Maximum": np.maximum,
    "Minimum": np.minimum,
    "Greater": np.greater,
    "Less": np.less,
    "Select": np.where,
    "Convert": lambda values: values.astype(np.int64),
    "Concat": lambda *parts: np.concatenate(parts),
    "Gather": lambda values, indices, axis: values[indices],
    "Broadcast": np.broadcast_to,
    "Reshape": np.reshape,
    "Squeeze": lambda values, *axes: values.squeeze(),
    "Unsqueeze": lambda values, axes: values[None],
}
_ALSO_ON_SIZES = frozenset(
    {
        "ConvertLike",
        "Equal",
        "Negative",
        "Power",
        "Range",
        "ReduceProd",
        "Slice",
        "Sqrt",
        "StridedSlice",
        "Tile",
    }
)


def is_fixed(probe: Probe, ref: TensorRef, depth: int = _DEEPEST) -> bool:
    """Whether a tensor depends on constants and shapes alone, as the count of a mean does."""
    record = probe.producer(ref)
    if record.constant or record.type == "ShapeOf":
        return True
    on_sizes = record.type in _OPERATORS or record.type in _ALSO_ON_SIZES
    # Last operand first: the first is often a skip connection, which leads far back.
    return depth > 0 and on_sizes and all(is_fixed(probe, each, depth - 1) for each in record.sources[::-1])


def with_shapes(probe: Probe, names: Iterable[str]) -> tuple[str, ...]:
    """Adds the nodes that work out shapes and counts for these alone, so that the piece has one input."""
    graph, members = probe.graph, dict.fromkeys(names)
    stack = list(members)
    while stack:
        for ref in graph.records[stack.pop()].sources:
            if ref[0] in members or (record := probe.producer(ref)).constant:
                continue
            if all(consumer in members for consumer in graph.successors(record.name)) and is_fixed(
                probe, ref
            ):
                members[record.name] = None
                stack.append(record.name)
    return tuple(members)


def origin(probe: Probe, ref: TensorRef, axis: int) -> Dimension:
    """The earliest tensor that has this same dimension. Converters read a shape as early as they can."""
    while True:
        record = probe.producer(ref)
        if record.type == "Transpose" and (order := probe.integers(record.sources[1])):
            ref, axis = record.sources[0], order[axis]
        elif record.type in ("Convert", "FakeQuantize"):
            ref = record.sources[0]
        elif record.type in ARITHMETIC and (operands := probe.operands(record)):
            if probe.rank(operands[0]) != probe.rank(ref):
                return ref, axis
            ref = operands[0]
        else:
            return ref, axis


def whole_numbers(probe: Probe, ref: TensorRef, assumed: dict[Dimension, int]) -> list[int] | None:
    """A tensor of sizes or indices, given some dynamic dimensions; None if it depends on any other."""
    try:
        with np.errstate(all="ignore"):
            one, other = (_evaluate(probe, ref, assumed, rest, _DEEPEST) for rest in (1009, 2003))
    except (LookupError, ValueError, TypeError):
        return None
    return [int(number) for number in one.flat] if np.array_equal(one, other) else None


def _evaluate(
    probe: Probe, ref: TensorRef, assumed: dict[Dimension, int], rest: int, depth: int
) -> np.ndarray:
    record = probe.producer(ref)
    if (value := probe.value(ref)) is not None and value.dtype.kind in "iub":
        return value
    if record.type == "ShapeOf" and (shape := probe.shape(source := record.sources[0])) is not None:
        known = (size or assumed.get(origin(probe, source, axis), rest) for axis, size in enumerate(shape))
        return np.fromiter(known, np.int64)
    if not depth or record.op.get_output_element_type(0).is_real():
        raise LookupError(record.name)
    operator = _OPERATORS[record.type]
    return np.asarray(
        operator(*(_evaluate(probe, each, assumed, rest, depth - 1) for each in record.sources))
    )
