"""The indices that Gather, Slice, Split and similar operators select along each axis."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.graph.shape_subgraphs import evaluate_shape
from graphlab.normalization.graph_query import GraphQuery
from graphlab.opset.traits import ARITHMETIC


class AxisSlice(NamedTuple):
    """What a selection does to one axis."""

    take: Callable[..., np.ndarray]
    """Selects from a 1-D array, given the values of `operands`."""
    operands: Sequence[TensorRef] = ()
    drops_axis: bool = False

    def positions(self, query: GraphQuery, source: TensorRef, axis: int, length: int) -> list[int] | None:
        """The indices selected from an axis of that length. None if they are known only at run time."""
        values = [_evaluate(query, ref, source, {axis: length}) for ref in self.operands]
        if None in values:
            return None
        try:
            return np.atleast_1d(self.take(np.arange(length), *values)).tolist()
        except (IndexError, ValueError):
            return None


def origin(query: GraphQuery, ref: TensorRef, axis: int) -> tuple[TensorRef, int]:
    """The earliest tensor and axis with this dimension. Converters put ShapeOf as early as possible."""
    while True:
        record = query.producer(ref)
        if record.type == "Transpose" and (order := query.integers(record.sources[1])):
            ref, axis = record.sources[0], order[axis]
        elif record.type in ("Convert", "FakeQuantize"):
            ref = record.sources[0]
        elif record.type in ARITHMETIC and (operands := query.operands(record)):
            if query.rank(operands[0]) != query.rank(ref):
                return ref, axis
            ref = operands[0]
        else:
            return ref, axis


def _evaluate(
    query: GraphQuery, ref: TensorRef, source: TensorRef, sizes: dict[int, int]
) -> list[int] | None:
    """The elements of a shape or index tensor, assuming these sizes for the axes of `source`."""
    if (record := query.producer(ref)).type == "Range" and not record.constant and not query.version_1:
        # PrePostProcessor reverses channels with a Range if their number is dynamic, as after a letterbox.
        bounds = [number for each in record.sources for number in _evaluate(query, each, source, sizes) or ()]
        indices = range(*bounds) if len(bounds) == 3 and bounds[2] else None
        return None if indices is None or indices[max(sizes.values(), default=0) :] else list(indices)
    assumed = {origin(query, source, axis): size for axis, size in sizes.items()}
    return evaluate_shape(query.graph, ref, lambda tensor, axis: assumed.get(origin(query, tensor, axis)))


def axis_slices(query: GraphQuery, record: NodeRecord, output: int = 0) -> dict[int, AxisSlice] | None:
    """The selection along each affected axis, for one output. None if the axes are unknown."""
    rank = query.rank(record.sources[0])
    if not rank:
        return None
    if record.type == "Slice":
        return _slice(query, record, rank)
    if record.type == "StridedSlice":
        return _strided_slice(query, record, rank)
    attrs = record.op.get_attributes()
    axes = query.axes(record.sources[2 if record.type in ("Gather", "Roll") else 1], rank)
    if not axes:
        return None
    if record.type == "Reverse":
        flags = query.integers(record.sources[1]) or []
        flipped = np.flatnonzero(flags).tolist() if attrs["mode"] == "mask" else axes
        return dict.fromkeys(flipped, AxisSlice(np.flip))
    if record.type == "Roll":
        return {axes[0]: AxisSlice(np.roll, record.sources[1:2])} if len(axes) == 1 else None
    if record.type == "Gather":
        depth = query.rank(record.sources[1])
        plain = depth in (0, 1) and not attrs.get("batch_dims")
        return {axes[0]: AxisSlice(np.take, record.sources[1:2], drops_axis=depth == 0)} if plain else None
    if record.type == "Split":
        return {axes[0]: AxisSlice(lambda values: np.split(values, attrs["num_splits"])[output])}

    def part(values: np.ndarray, lengths: list[int]) -> np.ndarray:
        rest = len(values) - sum(lengths) - 1
        return np.split(values, np.cumsum([rest if length < 0 else length for length in lengths]))[output]

    return {axes[0]: AxisSlice(part, record.sources[2:])}


def _range(query: GraphQuery, record: NodeRecord, axis: int, at: int, masks: set[str]) -> AxisSlice | None:
    """One axis of a slice. None if the whole axis is selected."""

    def bounds(starts: list[int], stops: list[int], steps: Sequence[int] = ()) -> slice:
        start = None if "begin_mask" in masks else starts[at]
        if "shrink_axis_mask" in masks:
            return slice(start, (start or 0) + 1 or None)
        return slice(start, None if "end_mask" in masks else stops[at], steps[at] if steps else 1)

    operands, drops_axis = record.sources[1:4], "shrink_axis_mask" in masks
    values = [numbers for ref in operands if (numbers := query.integers(ref))]
    if len(values) == len(operands) and not drops_axis:
        length = (query.shape(record.sources[0]) or ())[axis] or 2**31 - 1
        if bounds(*values).indices(length) == (0, length, 1):
            return None
    return AxisSlice(lambda array, *numbers: array[bounds(*numbers)], operands, drops_axis)


def _slice(query: GraphQuery, record: NodeRecord, rank: int) -> dict[int, AxisSlice] | None:
    count = (query.shape(record.sources[1]) or (None,))[0]
    axes = query.axes(record.sources[4], rank) if len(record.sources) > 4 else list(range(count or 0))
    if not axes:
        return None
    return {
        axis: selection
        for at, axis in enumerate(axes)
        if (selection := _range(query, record, axis, at, set()))
    }


def _strided_slice(query: GraphQuery, record: NodeRecord, rank: int) -> dict[int, AxisSlice] | None:
    attrs, count = record.op.get_attributes(), (query.shape(record.sources[1]) or (None,))[0]
    if count is None or any(attrs["new_axis_mask"]):
        return None
    found, axis = {}, 0
    for at in range(count):
        masks = {mask for mask, bits in attrs.items() if any(bits[at : at + 1])}
        if "ellipsis_mask" in masks:
            axis += rank - count
        elif selection := _range(query, record, axis, at, masks):
            found[axis] = selection
        axis += 1
    return found


def advanced_indexing(
    query: GraphQuery, first: NodeRecord
) -> tuple[list[NodeRecord], dict[int, AxisSlice]] | None:
    """Matches PyTorch's `x[:, [2, 1, 0]]`: a Gather between a Transpose and Reshape and their inverses."""
    records = [first]
    for op_type in ("Reshape", "Gather", "Reshape", "Transpose", "Reshape"):
        consumer = query.only_consumer((records[-1].name, 0))
        if not consumer or consumer.type != op_type or consumer.sources[0] != (records[-1].name, 0):
            break
        records.append(consumer)
    source, shape = first.sources[0], query.shape(first.sources[0])
    if len(records) < 5 or not shape:
        return None
    _, flatten, gather, unflatten, last, *extra = records
    order, inverse = query.integers(first.sources[1]), query.integers(last.sources[1])
    slices = axis_slices(query, gather) or {}
    if not order or inverse != np.argsort(order).tolist() or list(slices) != [0] or slices[0].drops_axis:
        return None
    # Distinct arbitrary sizes show whether every dimension returns to its position.
    sizes = [size or 101 + axis for axis, size in enumerate(shape)]
    assumed = dict(enumerate(sizes))
    flat, full = (_evaluate(query, each.sources[1], source, assumed) or [] for each in (flatten, unflatten))
    leading, *others = (sizes[axis] for axis in order)
    if len(flat) != 2 or flat[0] not in (0, leading) or full[1:] != others:
        return None
    target = (query.integers(extra[0].sources[1]) or []) if extra else []
    keeps_shape = len(target) == len(shape) and not any(target[axis] for axis in order[1:])
    return records[: 5 + keeps_shape], {order[0]: slices[0]}
