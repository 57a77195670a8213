"""Operators that move or average values without changing their scale, and their effect on the axes."""

import math
from itertools import takewhile

from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.input.slices import axis_slices
from graphlab.opset.dtypes import Shape
from graphlab.opset.traits import RESHAPES, SELECTIONS

POOLS = frozenset({"AvgPool", "AdaptiveAvgPool"})
RESIZES = POOLS | {"Interpolate"}
MOVES = SELECTIONS | RESHAPES | RESIZES | {"Transpose", "Identity", "Pad"}

Labels = tuple[int | None, ...]
"""For each axis of a tensor, the corresponding axis of the model input (counted from the end), or None."""


def propagate_labels(query: GraphQuery, record: NodeRecord, labels: Labels) -> Labels | None:
    """The labels of the operator's output. An axis that is merged, split or resized loses its label."""
    before, after = query.shape(record.sources[0]), query.shape((record.name, 0))
    if before is None or after is None:
        return None
    if record.type == "Transpose":
        order = query.axes(record.sources[1], len(labels))
        return None if order is None else tuple(labels[axis] for axis in order) or labels[::-1]
    if record.type == "Interpolate":
        resized = _resized(query, record, before, after)
        return tuple(None if axis in resized else label for axis, label in enumerate(labels))
    if record.type in POOLS:
        return labels[:2] + (None,) * (len(labels) - 2)
    if record.type == "Pad":
        sides = [_padded_axes(query, ref, before, after) for ref in record.sources[1:3]]
        return tuple(None if any(more) else label for label, *more in zip(labels, *sides, strict=False))
    if record.type in SELECTIONS:
        if (slices := axis_slices(query, record)) is None:
            return (None,) * len(after)
        dropped = [axis for axis in slices if slices[axis].drops_axis]
        return tuple(label for axis, label in enumerate(labels) if axis not in dropped)
    if record.type == "Unsqueeze" and (new := query.axes(record.sources[1], len(after))):
        old = iter(labels)
        return tuple(None if axis in new else next(old) for axis in range(len(after)))
    if record.type == "Squeeze" and len(record.sources) > 1:
        removed = query.axes(record.sources[1], len(before)) or []
        if len(before) - len(removed) == len(after):
            return tuple(label for axis, label in enumerate(labels) if axis not in removed)
    if record.type not in RESHAPES:
        return labels
    copied = record.type == "Reshape" and record.op.get_attributes()["special_zero"]
    target = query.integers(record.sources[1]) if copied else None
    zeros = len(list(takewhile(lambda size: size == 0, target or ())))
    return labels[:zeros] + _reshaped(labels[zeros:], before[zeros:], after[zeros:])


def _padded_axes(query: GraphQuery, margins: TensorRef, before: Shape, after: Shape) -> list[bool]:
    """A letterbox computes some margins from the image size. For those, only the shapes can tell."""
    grown = [old is None or old != new for old, new in zip(before, after, strict=True)]
    known = query.integers(margins) if query.version_1 else query.known_integers(margins)
    pairs = zip(known or [None] * len(grown), grown, strict=False)
    return [changes if margin is None else margin != 0 for margin, changes in pairs]


def _resized(query: GraphQuery, record: NodeRecord, before: Shape, after: Shape) -> set[int]:
    """The axes that an Interpolate changes. It may list all of them, with a scale of 1 for some."""
    attrs = record.op.get_attributes()
    axes_port = 2 if record.op.get_type_info().version_id == "opset11" else 3
    listed = query.axes(record.sources[axes_port], len(before)) if len(record.sources) > axes_port else None
    axes = listed or attrs.get("axes") or list(range(len(before)))
    if attrs.get("shape_calculation_mode") == "scales":
        scales = query.value(record.sources[axes_port - 1])
        if scales is not None:
            axes = [axis for axis, scale in zip(axes, scales.flat, strict=False) if scale != 1]
    elif len(axes) == len(before) > 2 and None in (before[1], after[1]):
        # ONNX gives sizes for all axes, and takes those of batch and channels from the input.
        axes = axes[2:]
    return {axis for axis in axes if before[axis] is None or before[axis] != after[axis]}


def _product(sizes: Shape) -> int | None:
    return None if None in sizes else math.prod(size or 0 for size in sizes)


def _reshaped(labels: Labels, before: Shape, after: Shape) -> Labels:
    """An axis keeps its label if its size is unchanged, and so is the product of the sizes on one side."""

    def positions(shape: Shape, axis: int) -> set[tuple[str, int | None, int]]:
        sides = {"before": _product(shape[:axis]), "after": _product(shape[axis + 1 :])}
        return {(side, shape[axis], size) for side, size in sides.items() if size and shape[axis]}

    free = {axis: positions(before, axis) for axis in range(len(before))}
    found = []
    for axis in range(len(after)):
        source = next((old for old, known in free.items() if known & positions(after, axis)), None)
        found.append(None if source is None else labels[source])
        free.pop(-1 if source is None else source, None)
    return tuple(found)


def pads(query: GraphQuery, record: NodeRecord) -> bool:
    """Whether an operator pads its input with a fixed value, which does not shift with the data."""
    attrs = record.op.get_attributes()
    if record.type == "Pad":
        sides = [query.integers(ref) for ref in record.sources[1:3]]
        return attrs["pad_mode"] == "constant" and any(side is None or max(side) > 0 for side in sides)
    pool = record.type == "AvgPool"
    if pool and (attrs["auto_pad"].startswith("same") or attrs["rounding_type"] != "floor"):
        return True
    return any(attrs.get("pads_begin", ())) or any(attrs.get("pads_end", ()))
