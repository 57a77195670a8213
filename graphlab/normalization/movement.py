"""Operators that move values without changing them: what they select, and where each axis goes."""

import math
from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from graphlab.graph.dtypes import Shape
from graphlab.graph.index import Entry
from graphlab.normalization.probe import RESHAPES, Probe

SELECTIONS = frozenset({"Gather", "Slice", "StridedSlice", "Split", "VariadicSplit", "Reverse", "Roll"})
MOVES = SELECTIONS | RESHAPES | {"Transpose", "Interpolate", "Identity"}

Labels = tuple[int | None, ...]
"""For each axis of a tensor, the axis of the model input that it is (counted from the end), or None."""


class Pick(NamedTuple):
    """What a selection does to one axis."""

    take: Callable[[np.ndarray], np.ndarray] | None
    """Selects from a 1-D array. None if the positions are known only at run time."""
    drops: bool = False

    def positions(self, length: int) -> list[int] | None:
        try:
            return None if self.take is None else np.atleast_1d(self.take(np.arange(length))).tolist()
        except (IndexError, ValueError):
            return None


def picks(probe: Probe, entry: Entry, output: int = 0) -> dict[int, Pick] | None:
    """The axes from which a selection selects, for one of its outputs; None if they cannot be told."""
    rank = probe.rank(entry.sources[0])
    if not rank:
        return None
    if entry.type == "Gather":
        return _gather(probe, entry, rank)
    if entry.type == "Slice":
        return _slice(probe, entry, rank)
    if entry.type == "StridedSlice":
        return _strided_slice(probe, entry, rank)
    if entry.type == "Roll":
        shifts, axes = probe.integers(entry.sources[1]), probe.axes(entry.sources[2], rank)
        if not shifts or not axes or len(axes) > 1:
            return None
        return {axes[0]: Pick(lambda values: np.roll(values, shifts[0]))}
    axes = probe.axes(entry.sources[1], rank)
    if axes is None:
        return None
    if entry.type == "Reverse":
        masked = entry.op.get_attributes()["mode"] == "mask"
        flags = probe.integers(entry.sources[1]) or []
        return dict.fromkeys([at for at, on in enumerate(flags) if on] if masked else axes, Pick(np.flip))
    if entry.type == "Split":
        count = entry.op.get_output_size()
        return {axes[0]: Pick(lambda values: np.split(values, count)[output])}
    lengths = probe.integers(entry.sources[2])

    def part(values: np.ndarray) -> np.ndarray:
        assert lengths is not None
        rest = len(values) - sum(lengths) - 1
        return np.split(values, np.cumsum([rest if length < 0 else length for length in lengths]))[output]

    return {axes[0]: Pick(part if lengths else None)}


def _gather(probe: Probe, entry: Entry, rank: int) -> dict[int, Pick] | None:
    axes, depth = probe.axes(entry.sources[2], rank), probe.rank(entry.sources[1])
    if not axes or depth not in (0, 1) or entry.op.get_attributes().get("batch_dims"):
        return None
    indices = probe.integers(entry.sources[1])
    return {axes[0]: Pick(None if indices is None else itemgetter(indices), depth == 0)}


def _range(start: int | None, stop: int | None, step: int, length: int | None) -> Pick | None:
    if not start and step == 1 and (stop is None or stop >= (length or 2**31 - 1)):
        return None
    return Pick(itemgetter(slice(start, stop, step)))


def _slice(probe: Probe, entry: Entry, rank: int) -> dict[int, Pick] | None:
    shape = probe.shape(entry.sources[0]) or ()
    starts, stops, steps = (probe.integers(ref) for ref in entry.sources[1:4])
    axes = probe.axes(entry.sources[4], rank) if len(entry.sources) > 4 else starts and [*range(len(starts))]
    if axes is None:
        return None
    if starts is None or stops is None or steps is None:
        return dict.fromkeys(axes, Pick(None))
    ranges = zip(axes, starts, stops, steps, strict=True)
    return {axis: pick for axis, *bounds in ranges if (pick := _range(*bounds, shape[axis]))}  # type: ignore[call-arg]


def _strided_slice(probe: Probe, entry: Entry, rank: int) -> dict[int, Pick] | None:
    shape, attrs = probe.shape(entry.sources[0]) or (), entry.op.get_attributes()
    starts, stops = probe.integers(entry.sources[1]), probe.integers(entry.sources[2])
    steps = probe.integers(entry.sources[3]) if len(entry.sources) > 3 else [1] * len(starts or ())
    if not steps or any(attrs["new_axis_mask"]):
        return None
    found, axis = {}, 0
    for at, step in enumerate(steps):
        on = {mask for mask, bits in attrs.items() if any(bits[at : at + 1])}
        if "ellipsis_mask" in on:
            axis += rank - len(steps) + 1
            continue
        if "shrink_axis_mask" in on:
            found[axis] = Pick(itemgetter(0 if "begin_mask" in on else starts[at]) if starts else None, True)
        elif (starts is None and "begin_mask" not in on) or (stops is None and "end_mask" not in on):
            found[axis] = Pick(None)
        else:
            start = starts[at] if starts and "begin_mask" not in on else None
            stop = stops[at] if stops and "end_mask" not in on else None
            if pick := _range(start, stop, step, shape[axis]):
                found[axis] = pick
        axis += 1
    return found


def carry(probe: Probe, entry: Entry, labels: Labels) -> Labels | None:
    """The labels after a move. An axis that it merges, splits or resizes loses its label."""
    before, after = probe.shape(entry.sources[0]), probe.shape((entry.name, 0))
    if before is None or after is None:
        return None
    if entry.type == "Transpose":
        order = probe.axes(entry.sources[1], len(labels))
        return None if order is None else tuple(labels[axis] for axis in order) or labels[::-1]
    if entry.type == "Interpolate":
        resized = _resized(probe, entry, before, after)
        return tuple(None if axis in resized else label for axis, label in enumerate(labels))
    if entry.type in SELECTIONS:
        if (chosen := picks(probe, entry)) is None:
            return (None,) * len(after)
        return tuple(label for axis, label in enumerate(labels) if not chosen.get(axis, Pick(None)).drops)
    if entry.type == "Unsqueeze" and (new := probe.axes(entry.sources[1], len(after))):
        old = iter(labels)
        return tuple(None if axis in new else next(old) for axis in range(len(after)))
    if entry.type == "Squeeze" and len(entry.sources) > 1:
        gone = probe.axes(entry.sources[1], len(before)) or []
        if len(before) - len(gone) == len(after):
            return tuple(label for axis, label in enumerate(labels) if axis not in gone)
    return _reshaped(labels, before, after) if entry.type in RESHAPES else labels


def _resized(probe: Probe, entry: Entry, before: Shape, after: Shape) -> set[int]:
    """The axes that an Interpolate changes. It may list all of them, with a scale of 1 for some."""
    attrs = entry.op.get_attributes()
    axes_port = 2 if entry.op.get_type_info().version_id == "opset11" else 3
    listed = probe.axes(entry.sources[axes_port], len(before)) if len(entry.sources) > axes_port else None
    axes = listed or attrs.get("axes") or list(range(len(before)))
    if attrs.get("shape_calculation_mode") == "scales":
        scales = probe.value(entry.sources[axes_port - 1])
        if scales is not None:
            axes = [axis for axis, scale in zip(axes, scales.flat, strict=False) if scale != 1]
    elif len(axes) == len(before) > 2 and None in (before[1], after[1]):
        # ONNX gives sizes for all axes, and takes those of batch and channels from the input.
        axes = axes[2:]
    return {axis for axis in axes if before[axis] is None or before[axis] != after[axis]}


def _product(sizes: Shape) -> int | None:
    return None if None in sizes else math.prod(size or 0 for size in sizes)


def _reshaped(labels: Labels, before: Shape, after: Shape) -> Labels:
    """An axis survives a Reshape if it keeps its length, and as many values lie before it, or after it."""

    def places(shape: Shape, axis: int) -> set[tuple[str, int | None, int]]:
        sides = {"before": _product(shape[:axis]), "after": _product(shape[axis + 1 :])}
        return {(side, shape[axis], size) for side, size in sides.items() if size and shape[axis]}

    free = {axis: places(before, axis) for axis in range(len(before))}
    found = []
    for axis in range(len(after)):
        source = next((old for old, known in free.items() if known & places(after, axis)), None)
        found.append(None if source is None else labels[source])
        free.pop(-1 if source is None else source, None)
    return tuple(found)


def pads(entry: Entry) -> bool:
    """Whether an operator puts zeros around its input, which a shifted input would show."""
    attrs = entry.op.get_attributes()
    return any(attrs.get("pads_begin", ())) or any(attrs.get("pads_end", ()))
