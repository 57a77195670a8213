"""Operators that move or average values without changing their scale, and where each axis goes."""

import math
from itertools import takewhile

from graphlab.graph.graph import NodeRecord
from graphlab.normalization.graph_view import Probe
from graphlab.normalization.input.slices import picks
from graphlab.opset.dtypes import Shape
from graphlab.opset.traits import RESHAPES, SELECTIONS

POOLS = frozenset({"AvgPool", "AdaptiveAvgPool"})
RESIZES = POOLS | {"Interpolate"}
MOVES = SELECTIONS | RESHAPES | RESIZES | {"Transpose", "Identity", "Pad"}

Labels = tuple[int | None, ...]
"""For each axis of a tensor, the axis of the model input that it is (counted from the end), or None."""


def carry(probe: Probe, record: NodeRecord, labels: Labels) -> Labels | None:
    """The labels after a move. An axis that it merges, splits or resizes loses its label."""
    before, after = probe.shape(record.sources[0]), probe.shape((record.name, 0))
    if before is None or after is None:
        return None
    if record.type == "Transpose":
        order = probe.axes(record.sources[1], len(labels))
        return None if order is None else tuple(labels[axis] for axis in order) or labels[::-1]
    if record.type == "Interpolate":
        resized = _resized(probe, record, before, after)
        return tuple(None if axis in resized else label for axis, label in enumerate(labels))
    if record.type in POOLS:
        return labels[:2] + (None,) * (len(labels) - 2)
    if record.type == "Pad":
        # A letterbox works out its margins from the picture's size, and then only the shapes tell.
        grown = [int(old is None or old != new) for old, new in zip(before, after, strict=True)]
        sides = [probe.integers(ref) or grown for ref in record.sources[1:3]]
        return tuple(None if any(more) else label for label, *more in zip(labels, *sides, strict=False))
    if record.type in SELECTIONS:
        if (chosen := picks(probe, record)) is None:
            return (None,) * len(after)
        return tuple(
            label for axis, label in enumerate(labels) if axis not in chosen or not chosen[axis].drops
        )
    if record.type == "Unsqueeze" and (new := probe.axes(record.sources[1], len(after))):
        old = iter(labels)
        return tuple(None if axis in new else next(old) for axis in range(len(after)))
    if record.type == "Squeeze" and len(record.sources) > 1:
        gone = probe.axes(record.sources[1], len(before)) or []
        if len(before) - len(gone) == len(after):
            return tuple(label for axis, label in enumerate(labels) if axis not in gone)
    if record.type not in RESHAPES:
        return labels
    copied = record.type == "Reshape" and record.op.get_attributes()["special_zero"]
    zeros = (
        len(list(takewhile(lambda size: size == 0, probe.integers(record.sources[1]) or ()))) if copied else 0
    )
    return labels[:zeros] + _reshaped(labels[zeros:], before[zeros:], after[zeros:])


def _resized(probe: Probe, record: NodeRecord, before: Shape, after: Shape) -> set[int]:
    """The axes that an Interpolate changes. It may list all of them, with a scale of 1 for some."""
    attrs = record.op.get_attributes()
    axes_port = 2 if record.op.get_type_info().version_id == "opset11" else 3
    listed = probe.axes(record.sources[axes_port], len(before)) if len(record.sources) > axes_port else None
    axes = listed or attrs.get("axes") or list(range(len(before)))
    if attrs.get("shape_calculation_mode") == "scales":
        scales = probe.value(record.sources[axes_port - 1])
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


def pads(probe: Probe, record: NodeRecord) -> bool:
    """Whether an operator puts fixed values around its input, which would not shift along with it."""
    attrs = record.op.get_attributes()
    if record.type == "Pad":
        sides = [probe.integers(ref) for ref in record.sources[1:3]]
        return attrs["pad_mode"] == "constant" and any(side is None or max(side) > 0 for side in sides)
    if record.type == "AvgPool" and (
        attrs["auto_pad"].startswith("same") or attrs["rounding_type"] != "floor"
    ):
        return True
    return any(attrs.get("pads_begin", ())) or any(attrs.get("pads_end", ()))
