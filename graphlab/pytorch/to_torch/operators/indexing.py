"""Slicing, gathering and scattering."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from graphlab.pytorch.codegen.ir import UnsupportedError, literal
from graphlab.pytorch.dtypes import is_float
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.templates import Translation, calls

# Converters write "to the end" as the largest 32-bit or 64-bit integer.
TO_THE_END = 2**31 - 1


def subscript(x: str, parts: list[Any]) -> str | None:
    """`x[parts]` as text, or None if a step may be negative, which PyTorch's slices do not support."""
    texts = []
    for part in parts:
        if not isinstance(part, slice):
            texts.append("..." if part is Ellipsis else str(literal(part)))
            continue
        if not isinstance(part.step or 1, int) or (part.step or 1) < 0:
            return None
        start = "" if part.start in (None, 0) else literal(part.start)
        endless = part.stop is None or (isinstance(part.stop, int) and part.stop >= TO_THE_END)
        step = "" if part.step in (None, 1) else f":{part.step}"
        texts.append(f"{start}:{'' if endless else literal(part.stop)}{step}")
    while texts and texts[-1] == ":" and "..." not in texts:
        texts.pop()
    return f"{x}[{', '.join(texts)}]" if texts else x


def axis_slices(rank: int, starts: Any, stops: Any, steps: Any, axes: Any) -> list[Any]:
    parts = [slice(None)] * rank
    for axis, start, stop, step in zip(axes or range(len(starts)), starts, stops, steps, strict=True):
        parts[axis] = slice(start, stop, step)
    return parts


def write_slice(op: Op) -> str:
    rank, bounds = op.rank(0), [op.items(port) for port in (1, 2, 3)]
    if rank and None not in bounds and (op.count == 4 or op.known(4) is not None):
        parts = axis_slices(rank, bounds[0], bounds[1], bounds[2], op.items(4) if op.count > 4 else None)
        if text := subscript(op[0], parts):
            return text
    return calls(slice_axes)(op)


def slice_axes(
    x: Tensor, starts: list[int], stops: list[int], steps: list[int], axes: list[int] | None = None
) -> Tensor:
    return take_slices(x, axis_slices(x.ndim, starts, stops, steps, axes))


def take_slices(x: Tensor, parts: list[Any]) -> Tensor:
    """`x[parts]`, with negative steps too."""
    named = sum(part is not None and part is not Ellipsis for part in parts)
    axis, forward = 0, []
    for part in parts:
        if isinstance(part, slice) and (part.step or 1) < 0:
            start, stop = (None if bound is None else -1 - bound for bound in (part.start, part.stop))
            # Going backwards from before the first element gives that element, where Python gives nothing.
            start = torch.sym_min(start, x.shape[axis] - 1) if start and start > 0 else start
            x, part = x.flip(axis), slice(start, stop, -part.step)
        forward.append(part)
        axis += x.ndim - named if part is Ellipsis else part is not None
    return x[tuple(forward)]


def masked_slices(starts: Any, stops: Any, steps: Any, masks: list[list[int]]) -> list[Any]:
    parts: list[Any] = []
    for index, (start, stop) in enumerate(zip(starts, stops, strict=True)):
        no_start, no_stop, new, shrink, ellipsis = (index < len(mask) and mask[index] for mask in masks)
        if ellipsis or new:
            parts.append(Ellipsis if ellipsis else None)
        elif shrink:
            parts.append(0 if no_start else start)
        else:
            step = steps[index] if steps else 1
            parts.append(slice(None if no_start else start, None if no_stop else stop, step))
    return parts


def write_strided_slice(op: Op) -> str:
    masks = [op.attrs[f"{name}_mask"] for name in ("begin", "end", "new_axis", "shrink_axis", "ellipsis")]
    bounds = [op.items(port) if port < op.count else [] for port in (1, 2, 3)]
    starts, stops, steps = bounds
    if None not in bounds and (text := subscript(op[0], masked_slices(starts, stops, steps, masks))):
        return text
    given = [op.numbers(port) if port < op.count else "None" for port in (1, 2, 3)]
    return op.call(take_slices, op[0], op.call(masked_slices, *given, literal(masks)))


def slice_scatter(
    x: Tensor,
    updates: Tensor,
    starts: list[int],
    stops: list[int],
    steps: list[int],
    axes: list[int] | None = None,
) -> Tensor:
    index = slice_axes(torch.arange(x.numel(), device=x.device).reshape(x.shape), starts, stops, steps, axes)
    return x.flatten().index_copy(0, index.flatten(), updates.flatten()).reshape(x.shape)


def write_gather(op: Op) -> str:
    axis, shape, indices = op.known(2), op.shape(0), op.known(1)
    batch_dims = op.attrs.get("batch_dims", 0)
    if axis is not None and shape and not batch_dims:
        along = axis.item() % len(shape)
        size = shape[along]
        if indices is not None and (size is None or ((indices >= -size) & (indices < size)).all()):
            if indices.ndim == 0:
                return f"{op[0]}[{':, ' * along}{indices.item()}]"
            if indices.ndim == 1 and (indices >= 0).all():
                return f"{op[0]}.index_select({along}, {op.indices(1)})"
        if along == 0 and len(shape) == 2 and op.is_constant(0) and is_float(op.element(0)):
            return op.call(embedding, op.tensor(0, "weight"), op.indices(1))
    return op.call(gather, op[0], op.indices(1), op.number(2), batch_dims=batch_dims)


def embedding(table: Tensor, indices: Tensor) -> Tensor:
    """Negative indices count from the end, and those out of range give zeros, as in OpenVINO."""
    size = table.shape[0]
    return F.embedding(indices % size, table) * ((indices >= -size) & (indices < size))[..., None]


def gather(x: Tensor, indices: Tensor, axis: int, *, batch_dims: int = 0) -> Tensor:
    """Negative indices count from the end, and those out of range give zeros, as in OpenVINO."""
    axis %= x.ndim
    batch_dims += indices.ndim if batch_dims < 0 else 0
    size, after = x.shape[axis], x.shape[axis + 1 :]
    shape = (*x.shape[:axis], *indices.shape[batch_dims:], *after)
    batch, before = math.prod(x.shape[:batch_dims]), math.prod(x.shape[batch_dims:axis])
    rows = x.reshape(batch, before, size, math.prod(after))
    index = indices.reshape(rows.shape[0], 1, math.prod(indices.shape[batch_dims:]), 1)
    taken = rows.gather(2, (index % size).expand(-1, rows.shape[1], -1, rows.shape[3]))
    return taken.masked_fill((index < -size) | (index >= size), 0).reshape(shape)


def gather_elements(x: Tensor, indices: Tensor, *, axis: int) -> Tensor:
    """Negative indices count from the end, and those out of range give zeros, as in OpenVINO."""
    size = x.shape[axis]
    return x.gather(axis, indices.long() % size).masked_fill((indices < -size) | (indices >= size), 0)


def gather_nd(x: Tensor, indices: Tensor, *, batch_dims: int = 0, version: int = 8) -> Tensor:
    rows = x.reshape(math.prod(x.shape[:batch_dims]), *x.shape[batch_dims:])
    index = indices.long().reshape(rows.shape[0], -1, indices.shape[-1])
    taken = rows[(torch.arange(rows.shape[0], device=x.device)[:, None], *index.unbind(-1))]
    taken = taken.reshape((*indices.shape[:-1], *taken.shape[2:]))
    return taken.flatten(0, batch_dims - 1) if version == 5 and batch_dims else taken


def scatter_elements(
    x: Tensor,
    indices: Tensor,
    updates: Tensor,
    axis: int,
    *,
    reduction: str = "none",
    use_init_val: bool = True,
) -> Tensor:
    index = torch.where(indices < 0, indices + x.shape[axis], indices).long()
    if reduction in ("none", "copy"):
        return x.scatter(axis, index, updates)
    method = {"min": "amin", "max": "amax"}.get(reduction, reduction)
    return x.scatter_reduce(axis, index, updates, method, include_self=use_init_val)


def write_scatter_elements(op: Op) -> str:
    if op.attrs.get("reduction") == "mean" and not is_float(op.element(0)):
        # OpenVINO's CPU plugin and its reference round these in different directions.
        raise UnsupportedError("with the mean of integers")
    return calls(scatter_elements)(op)


def scatter_nd(x: Tensor, indices: Tensor, updates: Tensor, *, reduction: str = "none") -> Tensor:
    depth = indices.shape[-1]
    rows = x.reshape(math.prod(x.shape[:depth]), math.prod(x.shape[depth:]))
    index = torch.zeros(indices.shape[:-1], dtype=torch.int64, device=x.device)
    for axis in range(depth):
        index = index * x.shape[axis] + indices[..., axis] % x.shape[axis]
    index = index.reshape(-1, 1).expand(-1, rows.shape[1])
    updates = updates.reshape(index.shape)
    if reduction == "sub":
        updates, reduction = -updates, "sum"
    return scatter_elements(rows, index, updates, 0, reduction=reduction).reshape(x.shape)


def scatter_slices(x: Tensor, indices: Tensor, updates: Tensor, axis: int) -> Tensor:
    axis %= x.ndim
    updates = updates.reshape(*x.shape[:axis], indices.numel(), *x.shape[axis + 1 :])
    return x.index_copy(axis, indices.long().flatten() % x.shape[axis], updates)


def one_hot(
    indices: Tensor,
    depth: int,
    on: Tensor,
    off: Tensor,
    *,
    axis: int,
    negative_indices_mode: str = "ignore_negative",
) -> Tensor:
    if negative_indices_mode == "normalize":
        indices = torch.where(indices < 0, indices + depth, indices)
    hot = indices[..., None] == torch.arange(depth, device=indices.device)
    return torch.where(hot, on, off).movedim(-1, axis)


def packed_bags(
    table: Tensor, indices: Tensor, weights: Tensor | None = None, *, reduction: str = "sum"
) -> Tensor:
    rows = table[indices.long()]
    if weights is not None:
        rows = (rows.movedim((0, 1), (-2, -1)) * weights).movedim((-2, -1), (0, 1))
    return rows.mean(1) if reduction == "mean" else rows.sum(1)


def segment_bags(
    table: Tensor,
    indices: Tensor,
    segments: Tensor,
    count: int,
    default: int = -1,
    weights: Tensor | None = None,
    *,
    reduction: str = "sum",
) -> Tensor:
    rows = table.flatten(1)[indices.long()]
    if weights is not None:
        rows = rows * weights[:, None]
    bags = rows.new_zeros(count, rows.shape[1]).index_add(0, segments.long(), rows)
    members = torch.bincount(segments, minlength=count)[:, None]
    if reduction == "mean":
        bags = bags / members.clamp(min=1)
    if default >= 0:
        bags = torch.where(members == 0, table[default].flatten(), bags)
    return bags.reshape(count, *table.shape[1:])


def offset_bags(
    table: Tensor,
    indices: Tensor,
    offsets: Tensor,
    default: int = -1,
    weights: Tensor | None = None,
    *,
    reduction: str = "sum",
) -> Tensor:
    # Indices before the first offset belong to no bag, so they go into an extra bag, which is dropped.
    segments = torch.bucketize(torch.arange(len(indices), device=table.device), offsets.long(), right=True)
    return segment_bags(table, indices, segments, len(offsets) + 1, default, weights, reduction=reduction)[1:]


OPERATORS: dict[str, Translation] = {
    "EmbeddingBagOffsets 15": calls(offset_bags),
    "EmbeddingBagOffsetsSum 3": calls(offset_bags),
    "EmbeddingBagPacked 15": calls(packed_bags),
    "EmbeddingBagPackedSum 3": calls(packed_bags),
    "EmbeddingSegmentsSum 3": calls(segment_bags),
    "Gather 1 7 8": write_gather,
    "GatherElements 6": calls(gather_elements),
    "GatherND 5 8": calls(gather_nd),
    "OneHot 1 16": calls(one_hot),
    "ScatterElementsUpdate 3 12": write_scatter_elements,
    "ScatterNDUpdate 4 15": calls(scatter_nd),
    "ScatterUpdate 3": calls(scatter_slices),
    "Slice 8": write_slice,
    "SliceScatter 15": calls(slice_scatter),
    "StridedSlice 1": write_strided_slice,
}
