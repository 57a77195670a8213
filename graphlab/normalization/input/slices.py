"""What an operator that selects from a tensor takes along each axis, however it is spelt."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.graph.shape_subgraphs import evaluate_shape
from graphlab.normalization.graph_view import Probe
from graphlab.opset.traits import ARITHMETIC


class Pick(NamedTuple):
    """What a selection does to one axis."""

    take: Callable[..., np.ndarray]
    """Selects from a 1-D array, given the values of `operands`."""
    operands: Sequence[TensorRef] = ()
    drops: bool = False

    def positions(self, probe: Probe, source: TensorRef, axis: int, length: int) -> list[int] | None:
        """The positions taken from an axis of that length; None if only a run could tell."""
        values = [_evaluate(probe, ref, source, {axis: length}) for ref in self.operands]
        if None in values:
            return None
        try:
            return np.atleast_1d(self.take(np.arange(length), *values)).tolist()
        except (IndexError, ValueError):
            return None


def _origin(probe: Probe, ref: TensorRef, axis: int) -> tuple[TensorRef, int]:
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


def _evaluate(probe: Probe, ref: TensorRef, source: TensorRef, sizes: dict[int, int]) -> list[int] | None:
    """The elements of a shape or index tensor, assuming these sizes for the axes of `source`."""
    assumed = {_origin(probe, source, axis): size for axis, size in sizes.items()}
    return evaluate_shape(probe.graph, ref, lambda tensor, axis: assumed.get(_origin(probe, tensor, axis)))


def picks(probe: Probe, record: NodeRecord, output: int = 0) -> dict[int, Pick] | None:
    """The axes from which a selection selects, for one of its outputs; None if they cannot be told."""
    rank = probe.rank(record.sources[0])
    if not rank:
        return None
    if record.type == "Slice":
        return _slice(probe, record, rank)
    if record.type == "StridedSlice":
        return _strided_slice(probe, record, rank)
    attrs = record.op.get_attributes()
    axes = probe.axes(record.sources[2 if record.type in ("Gather", "Roll") else 1], rank)
    if not axes:
        return None
    if record.type == "Reverse":
        flags = probe.integers(record.sources[1]) or []
        return dict.fromkeys(
            np.flatnonzero(flags).tolist() if attrs["mode"] == "mask" else axes, Pick(np.flip)
        )
    if record.type == "Roll":
        return {axes[0]: Pick(np.roll, record.sources[1:2])} if len(axes) == 1 else None
    if record.type == "Gather":
        depth = probe.rank(record.sources[1])
        plain = depth in (0, 1) and not attrs.get("batch_dims")
        return {axes[0]: Pick(np.take, record.sources[1:2], drops=depth == 0)} if plain else None
    if record.type == "Split":
        return {axes[0]: Pick(lambda values: np.split(values, attrs["num_splits"])[output])}

    def part(values: np.ndarray, lengths: list[int]) -> np.ndarray:
        rest = len(values) - sum(lengths) - 1
        return np.split(values, np.cumsum([rest if length < 0 else length for length in lengths]))[output]

    return {axes[0]: Pick(part, record.sources[2:])}


def _range(probe: Probe, record: NodeRecord, axis: int, at: int, masks: set[str]) -> Pick | None:
    """One axis of a slice; None if all of it is taken."""

    def bounds(starts: list[int], stops: list[int], steps: Sequence[int] = ()) -> slice:
        start = None if "begin_mask" in masks else starts[at]
        if "shrink_axis_mask" in masks:
            return slice(start, (start or 0) + 1 or None)
        return slice(start, None if "end_mask" in masks else stops[at], steps[at] if steps else 1)

    operands, drops = record.sources[1:4], "shrink_axis_mask" in masks
    values = [numbers for ref in operands if (numbers := probe.integers(ref))]
    if len(values) == len(operands) and not drops:
        length = (probe.shape(record.sources[0]) or ())[axis] or 2**31 - 1
        if bounds(*values).indices(length) == (0, length, 1):
            return None
    return Pick(lambda array, *numbers: array[bounds(*numbers)], operands, drops)


def _slice(probe: Probe, record: NodeRecord, rank: int) -> dict[int, Pick] | None:
    count = (probe.shape(record.sources[1]) or (None,))[0]
    axes = probe.axes(record.sources[4], rank) if len(record.sources) > 4 else list(range(count or 0))
    if not axes:
        return None
    return {axis: pick for at, axis in enumerate(axes) if (pick := _range(probe, record, axis, at, set()))}


def _strided_slice(probe: Probe, record: NodeRecord, rank: int) -> dict[int, Pick] | None:
    attrs, count = record.op.get_attributes(), (probe.shape(record.sources[1]) or (None,))[0]
    if count is None or any(attrs["new_axis_mask"]):
        return None
    found, axis = {}, 0
    for at in range(count):
        masks = {mask for mask, bits in attrs.items() if any(bits[at : at + 1])}
        if "ellipsis_mask" in masks:
            axis += rank - count
        elif pick := _range(probe, record, axis, at, masks):
            found[axis] = pick
        axis += 1
    return found


def advanced_indexing(probe: Probe, first: NodeRecord) -> tuple[list[NodeRecord], dict[int, Pick]] | None:
    """PyTorch's `x[:, [2, 1, 0]]`: the axis is moved to the front, the rest flattened, and both undone."""
    records = [first]
    for kind in ("Reshape", "Gather", "Reshape", "Transpose", "Reshape"):
        consumer = probe.only_consumer((records[-1].name, 0))
        if not consumer or consumer.type != kind or consumer.sources[0] != (records[-1].name, 0):
            break
        records.append(consumer)
    source, shape = first.sources[0], probe.shape(first.sources[0])
    if len(records) < 5 or not shape:
        return None
    _, flatten, gather, unflatten, last, *restated = records
    there, back = probe.integers(first.sources[1]), probe.integers(last.sources[1])
    chosen = picks(probe, gather) or {}
    if not there or back != np.argsort(there).tolist() or list(chosen) != [0] or chosen[0].drops:
        return None
    # Made-up lengths, each different, show that every dimension returns to its place.
    sizes = [size or 101 + axis for axis, size in enumerate(shape)]
    assumed = dict(enumerate(sizes))
    flat, full = (
        _evaluate(probe, record.sources[1], source, assumed) or [] for record in (flatten, unflatten)
    )
    if (
        len(flat) != 2
        or flat[0] not in (0, sizes[there[0]])
        or full[1:] != [sizes[axis] for axis in there[1:]]
    ):
        return None
    target = (probe.integers(restated[0].sources[1]) or []) if restated else []
    restates = len(target) == len(shape) and not any(target[axis] for axis in there[1:])
    return records[: 5 + restates], {there[0]: chosen[0]}
