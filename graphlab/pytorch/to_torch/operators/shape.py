"""Operators that move elements without computing: reshaping, concatenation, padding and shuffling."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from graphlab.pytorch.codegen.ir import Size, bare, literal
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.convolution import last_axis_first
from graphlab.pytorch.to_torch.operators.templates import Translation, calls


def arguments(sizes: list) -> str:
    return ", ".join(map(bare, sizes)) if sizes else "()"


def write_reshape(op: Op) -> str:
    sizes, before = op.items(1), op.shape(0)
    if sizes is None or 0 in (before or ()):
        return calls(reshape)(op)
    copies = op.attrs["special_zero"]
    # Unchanged leading axes are not written as numbers, so that the module accepts other batch sizes.
    kept = 0
    for size, old in zip(sizes, before or (), strict=False):
        if size not in (old, 0 if copies else None):
            break
        kept += 1
    rest = sizes[kept:]
    if before is not None and kept == len(before) == len(sizes):
        return op[0]
    if before and 0 < kept < len(before) and rest and 0 not in rest:
        if len(rest) == 1:
            return f"{op[0]}.flatten({kept})" if kept < len(before) - 1 else op[0]
        if kept == len(before) - 1:
            return f"{op[0]}.unflatten({kept}, ({arguments(rest)}))"
    measured = [axis < kept or (copies and size == 0) for axis, size in enumerate(sizes)]
    sizes = [Size(f"{op[0]}.shape[{axis}]") if measured[axis] else size for axis, size in enumerate(sizes)]
    return f"{op[0]}.reshape({arguments(sizes)})"


def reshape(x: Tensor, sizes: list[int], *, special_zero: bool = False) -> Tensor:
    copied = [axis for axis, size in enumerate(sizes) if size == 0 and special_zero]
    if -1 in sizes and x.numel() == 0:
        # PyTorch finds -1 ambiguous here; OpenVINO leaves the copied axes out of the division.
        total = math.prod(size for axis, size in enumerate(x.shape) if axis not in copied)
        sizes = [total // math.prod(s for s in sizes if s > 0) if size == -1 else size for size in sizes]
    return x.reshape([x.shape[axis] if axis in copied else size for axis, size in enumerate(sizes)])


def write_squeeze(op: Op) -> str:
    if op.count == 1 or op.shape(1) == (0,):
        return f"{op[0]}.squeeze()"
    if (axes := op.known(1)) is None:
        return calls(squeeze)(op)
    return f"{op[0]}.squeeze({op.number(1) if axes.size == 1 else op.numbers(1)})"


def squeeze(x: Tensor, axes: list[int]) -> Tensor:
    return x.squeeze(axes) if axes else x.squeeze()


def write_unsqueeze(op: Op) -> str:
    axes = op.known(1)
    is_single = axes is not None and axes.size == 1
    return f"{op[0]}.unsqueeze({op.number(1)})" if is_single else calls(unsqueeze)(op)


def unsqueeze(x: Tensor, axes: list[int]) -> Tensor:
    for axis in sorted({axis % (x.ndim + len(axes)) for axis in axes}):
        x = x.unsqueeze(axis)
    return x


def write_transpose(op: Op) -> str:
    order = op.items(1)
    moved = [axis for axis, source in enumerate(order or ()) if axis != source]
    if op.known(1) is not None and len(moved) == 2:
        return f"{op[0]}.transpose({arguments(moved)})"
    return f"{op[0]}.permute({arguments(order)})" if order else calls(transpose)(op)


def transpose(x: Tensor, order: list[int]) -> Tensor:
    return x.permute(order or list(range(x.ndim))[::-1])


def write_broadcast(op: Op) -> str:
    mode, sizes, shape = op.attrs["mode"].lower(), op.items(1), op.shape(0)
    if mode in ("explicit", "none"):
        return calls(broadcast_along)(op)
    if mode != "bidirectional":
        return f"{op[0]}.expand({op.numbers(1)})"
    if sizes is not None and shape is not None:
        rank = max(len(sizes), len(shape))
        pairs = list(zip([1] * (rank - len(sizes)) + sizes, (1,) * (rank - len(shape)) + shape, strict=True))
        # A dynamic size may be 1, and `expand` cannot shrink a longer axis to 1.
        if all(isinstance(size, int) or own is not None for size, own in pairs):
            keep = [own != 1 and (size == 1 or own is not None) for size, own in pairs]
            wanted = [-1 if kept else size for kept, (size, _) in zip(keep, pairs, strict=True)]
            return f"{op[0]}.expand({arguments(wanted)})"
    return op.call(broadcast, op[0], op.numbers(1))


def broadcast(x: Tensor, sizes: list[int]) -> Tensor:
    return x.expand(torch.broadcast_shapes(x.shape, sizes))


def broadcast_along(x: Tensor, sizes: list[int], axes: list[int]) -> Tensor:
    shape = [x.shape[axes.index(axis)] if axis in axes else 1 for axis in range(len(sizes))]
    return x.reshape(shape).expand(sizes)


def write_variadic_split(op: Op) -> str:
    lengths = op.known(2)
    if lengths is not None and lengths.min() >= 0:
        text = f"{op[0]}.split({op.numbers(2)}, {op.number(1)})"
    else:
        text = calls(split_by_lengths)(op)
    return text if op.output_count > 1 else op[0]


def split_by_lengths(x: Tensor, axis: int, lengths: list[int]) -> tuple[Tensor, ...]:
    rest = x.shape[axis] - sum(lengths) - 1
    return x.split([rest if length == -1 else length for length in lengths], axis)


def write_split(op: Op) -> str:
    return f"{op[0]}.chunk({op.output_count}, {op.number(1)})" if op.output_count > 1 else op[0]


def write_pad(op: Op) -> str:
    begin, end = op.items(1), op.items(2)
    is_known = op.count == 3 or op.known(3) is not None
    if op.attrs["pad_mode"] != "constant" or begin is None or end is None or not is_known:
        return calls(pad)(op)
    amounts = last_axis_first(begin, end)
    while amounts[-2:] == [0, 0]:
        del amounts[-2:]
    value = f", value={op.number(3)}" if op.count > 3 else ""
    return f"F.pad({op[0]}, {literal(amounts)}{value})" if amounts else op[0]


def pad(x: Tensor, begin: list[int], end: list[int], value: Tensor | None = None, *, pad_mode: str) -> Tensor:
    if pad_mode == "constant":
        amounts = last_axis_first(begin, end)
        if value is None:
            return F.pad(x, amounts)
        return torch.where(F.pad(torch.ones_like(x, dtype=torch.bool), amounts), F.pad(x, amounts), value)
    for axis, (before, after) in enumerate(zip(begin, end, strict=True)):
        if before or after:
            size = x.shape[axis]
            index = torch.arange(-before, size + after, device=x.device)
            if pad_mode == "reflect":
                index = size - 1 - (size - 1 - index.abs()).abs()
            elif pad_mode == "symmetric":
                index = torch.minimum(torch.maximum(index, -1 - index), 2 * size - 1 - index)
            x = x.index_select(axis, index.clamp(0, size - 1))
    return x


def write_reverse(op: Op) -> str:
    if op.attrs["mode"] == "mask":
        return f"{op[0]}.flip([axis for axis, chosen in enumerate({op.numbers(1)}) if chosen])"
    return f"{op[0]}.flip({op.numbers(1)})"


def reverse_sequences(x: Tensor, lengths: Tensor, *, batch_axis: int = 0, seq_axis: int = 1) -> Tensor:
    x = x.movedim((batch_axis, seq_axis), (0, 1))
    steps, lengths = torch.arange(x.shape[1], device=x.device), lengths.long()[:, None]
    index = torch.where(steps < lengths, lengths - 1 - steps, steps)
    batch = torch.arange(x.shape[0], device=x.device)[:, None]
    return x[batch, index].movedim((0, 1), (batch_axis, seq_axis))


def roll(x: Tensor, shifts: list[int], axes: list[int]) -> Tensor:
    return x.roll(shifts * len(axes) if len(shifts) == 1 else shifts, axes)


def depth_to_space(x: Tensor, *, block_size: int, mode: str) -> Tensor:
    batch, _, *sizes = x.shape
    count, blocks = len(sizes), [block_size] * len(sizes)
    if mode == "blocks_first":
        x = x.reshape(batch, *blocks, -1, *sizes).movedim(count + 1, 1)
    else:
        x = x.reshape(batch, -1, *blocks, *sizes)
    order = [axis for index in range(2, count + 2) for axis in (index + count, index)]
    return x.permute(0, 1, *order).reshape(batch, -1, *[size * block_size for size in sizes])


def space_to_depth(x: Tensor, *, block_size: int, mode: str) -> Tensor:
    sizes = [size // block_size for size in x.shape[2:]]
    x = x.reshape(*x.shape[:2], *[part for size in sizes for part in (size, block_size)])
    blocks = list(range(3, x.ndim, 2))
    channels = [*blocks, 1] if mode == "blocks_first" else [1, *blocks]
    return x.permute(0, *channels, *range(2, x.ndim, 2)).reshape(x.shape[0], -1, *sizes)


def space_to_batch(x: Tensor, blocks: list[int], begin: list[int], end: list[int]) -> Tensor:
    x = F.pad(x, last_axis_first(begin, end))
    sizes = [size // block for size, block in zip(x.shape[1:], blocks[1:], strict=True)]
    x = x.reshape(x.shape[0], *[part for pair in zip(sizes, blocks[1:], strict=True) for part in pair])
    return x.permute(*range(2, x.ndim, 2), 0, *range(1, x.ndim, 2)).reshape(-1, *sizes)


def batch_to_space(x: Tensor, blocks: list[int], begin: list[int], end: list[int]) -> Tensor:
    count = x.ndim - 1
    sizes = [size * block for size, block in zip(x.shape[1:], blocks[1:], strict=True)]
    order = [axis for index in range(count) for axis in (count + 1 + index, index)]
    x = x.reshape(*blocks[1:], -1, *x.shape[1:]).permute(count, *order).reshape(-1, *sizes)
    return F.pad(x, [-amount for amount in last_axis_first(begin, end)])


def shuffle_channels(x: Tensor, *, axis: int, group: int) -> Tensor:
    axis %= x.ndim
    return x.unflatten(axis, (group, -1)).transpose(axis, axis + 1).flatten(axis, axis + 1)


OPERATORS: dict[str, Translation] = {
    "BatchToSpace 2": calls(batch_to_space),
    "Broadcast 1 3": write_broadcast,
    "Concat 1": lambda op: (
        f"torch.cat({literal(op.tensors())}, {op.attrs['axis']})" if op.count > 1 else op[0]
    ),
    "DepthToSpace 1": calls(depth_to_space),
    "Identity 16": "{0}",
    "Pad 1 12": write_pad,
    "Reshape 1": write_reshape,
    "Reverse 1": write_reverse,
    "ReverseSequence 1": calls(reverse_sequences),
    "Roll 7": calls(roll),
    "ShuffleChannels 1 3": calls(shuffle_channels),
    "SpaceToBatch 2": calls(space_to_batch),
    "SpaceToDepth 1": calls(space_to_depth),
    "Split 1": write_split,
    "Squeeze 1 15": write_squeeze,
    "Tile 1": lambda op: f"{op[0]}.tile({op.numbers(1)})",
    "Transpose 1": write_transpose,
    "Unsqueeze 1": write_unsqueeze,
    "VariadicSplit 1": write_variadic_split,
}
