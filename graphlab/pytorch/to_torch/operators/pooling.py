"""Maximum and average pooling."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from graphlab.pytorch.dtypes import is_float
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.convolution import (
    fixed_padding,
    last_axis_first,
    options,
    same_padding,
)
from graphlab.pytorch.to_torch.operators.templates import Translation, calls


def pool_padding(
    x: Tensor,
    kernel: list[int],
    strides: list[int],
    dilations: list[int],
    pads: tuple[list[int], list[int]],
    auto_pad: str,
    rounding_type: str,
) -> tuple[list[int], list[int]]:
    """For `F.pad`: the operator's own padding, and the overhang of the windows that rounding up adds."""
    if auto_pad.startswith("same"):
        pads = same_padding(x.shape[2:], kernel, strides, dilations, auto_pad)
    elif auto_pad == "valid":
        pads = [0] * len(kernel), [0] * len(kernel)
    overhang = []
    axes = zip(x.shape[2:], kernel, strides, dilations, *pads, strict=True)
    for size, width, stride, dilation, begin, end in axes:
        room = size + begin + end - (width - 1) * dilation - 1
        last = (room if rounding_type == "floor" else room + stride - 1) // stride * stride
        if rounding_type == "ceil_torch" and last >= size + begin:
            last -= stride
        overhang.append(last - room)
    return last_axis_first(*pads), last_axis_first([0] * len(kernel), overhang)


def max_pool(
    x: Tensor,
    *,
    kernel: list[int],
    strides: list[int],
    pads_begin: list[int],
    pads_end: list[int],
    dilations: list[int] | None = None,
    auto_pad: str = "explicit",
    rounding_type: str = "floor",
    axis: int | None = None,
) -> Tensor | tuple[Tensor, Tensor]:
    """With `axis`, also the index of each maximum, flattened over that axis and the later ones."""
    dilations = dilations or [1] * len(kernel)
    explicit = pads_begin, pads_end
    own, overhang = pool_padding(x, kernel, strides, dilations, explicit, auto_pad, rounding_type)
    pads = [first + second for first, second in zip(own, overhang, strict=True)]
    lowest = (torch.finfo if x.is_floating_point() else torch.iinfo)(x.dtype).min
    padded = F.pad(x if x.is_floating_point() else x.double(), pads, value=lowest)
    pool = getattr(F, f"max_pool{len(kernel)}d")
    if axis is None:
        return pool(padded, kernel, strides, 0, dilations).to(x.dtype)
    values, index = pool(padded, kernel, strides, 0, dilations, return_indices=True)
    numbers = torch.arange(x.numel(), device=x.device).reshape(x.shape) % math.prod(x.shape[axis:])
    # A window that lies in the padding alone points at the first element of its channel.
    first = numbers.flatten(2)[..., :1]
    places = F.pad((numbers.flatten(2) - first).reshape(x.shape), pads)
    indices = places.flatten(2).gather(2, index.flatten(2)) + first
    return values.to(x.dtype), indices.reshape(index.shape)


def average_pool(
    x: Tensor,
    *,
    kernel: list[int],
    strides: list[int],
    pads_begin: list[int],
    pads_end: list[int],
    exclude_pad: bool,
    dilations: list[int] | None = None,
    auto_pad: str = "explicit",
    rounding_type: str = "floor",
) -> Tensor:
    dilations = dilations or [1] * len(kernel)
    explicit = pads_begin, pads_end
    own, overhang = pool_padding(x, kernel, strides, dilations, explicit, auto_pad, rounding_type)
    convolve, window = getattr(F, f"conv{len(kernel)}d"), x.new_ones(1, 1, *kernel)
    # The overhang counts as padding only if the operator has padding of its own.
    padding = 0 if exclude_pad or not any(own) else 1
    counted = F.pad(F.pad(x.new_ones(1, 1, *x.shape[2:]), own, value=padding), overhang, value=padding)
    counts = convolve(counted, window, None, strides, 0, dilations)
    channels = F.pad(F.pad(x, own), overhang).flatten(0, 1)[:, None]
    sums = convolve(channels, window, None, strides, 0, dilations)
    return (sums / counts.clamp(min=1)).reshape(*x.shape[:2], *sums.shape[2:])


def native_arguments(op: Op) -> str | None:
    """The arguments with which PyTorch's own pooling has the same windows, if there are any."""
    kernel, strides = op.attrs["kernel"], op.attrs["strides"]
    pads = fixed_padding(op, kernel)
    if not is_float(op.element(0)) or pads is None or pads[0] != pads[1]:
        return None
    if any(pad > width // 2 for pad, width in zip(pads[0], kernel, strict=True)):
        return None
    rounding = op.attrs["rounding_type"]
    # Plain `ceil` keeps a last window that starts in the padding, where PyTorch drops it.
    if rounding == "ceil" and any(s + p > k for s, p, k in zip(strides, pads[0], kernel, strict=True)):
        return None
    rest = options(stride=(strides, 0), padding=(pads[0], 0), dilation=(op.attrs.get("dilations") or 1, 1))
    return f"{op[0]}, {kernel}{rest}{'' if rounding == 'floor' else ', ceil_mode=True'}"


def write_max_pool(op: Op) -> list[str]:
    if op.is_used(1):
        pair = op.let(calls(max_pool)(op))
        return [f"{pair}[0]", f"{pair}[1].to({op.dtype(1)})"]
    if arguments := native_arguments(op):
        return [f"F.max_pool{len(op.attrs['kernel'])}d({arguments})"]
    op.attrs.pop("axis", None)
    return [calls(max_pool)(op)]


def write_average_pool(op: Op) -> str:
    # Beside padding, OpenVINO also counts the overhang of the last window, and PyTorch does not.
    pads = fixed_padding(op, op.attrs["kernel"])
    unpadded = pads is not None and not any(pads[0] + pads[1])
    counts_alike = unpadded or op.attrs["exclude_pad"] or op.attrs["rounding_type"] == "floor"
    if counts_alike and set(op.attrs.get("dilations") or [1]) == {1} and (arguments := native_arguments(op)):
        counting = ", count_include_pad=False" if op.attrs["exclude_pad"] else ""
        return f"F.avg_pool{len(op.attrs['kernel'])}d({arguments}{counting})"
    return calls(average_pool)(op)


def adaptive_average_pool(x: Tensor, sizes: list[int]) -> Tensor:
    return getattr(F, f"adaptive_avg_pool{len(sizes)}d")(x, sizes)


def bin_members(size: int, bins: int, device: torch.device) -> Tensor:
    """For each place and each window of an adaptive pooling, whether the place is in the window."""
    edges = torch.arange(bins + 1, device=device) * size
    places = torch.arange(size, device=device)[:, None] * bins
    return (places + bins > edges[:-1]) & (places < edges[1:])


def average_in_bins(x: Tensor, sizes: list[int]) -> Tensor:
    for axis, bins in enumerate(sizes, 2):
        inside = bin_members(x.shape[axis], bins, x.device).to(x.dtype)
        x = (x.movedim(axis, -1) @ (inside / inside.sum(0))).movedim(-1, axis)
    return x


def maximum_in_bins(x: Tensor, sizes: list[int], *, index_element_type: str = "i64") -> tuple[Tensor, Tensor]:
    index = torch.arange(math.prod(x.shape[2:]), device=x.device).reshape(x.shape[2:]).expand_as(x)
    for axis in range(x.ndim - 1, 1, -1):
        inside = bin_members(x.shape[axis], sizes[axis - 2], x.device)
        x, best = torch.where(inside, x.movedim(axis, -1)[..., None], -math.inf).max(-2)
        x, index = x.movedim(-1, axis), index.movedim(axis, -1).gather(-1, best).movedim(-1, axis)
    return x, index.int() if index_element_type == "i32" else index


def write_adaptive_pool(op: Op) -> str:
    # PyTorch's exporter writes the windows for the size that it traces, which is wrong at other sizes.
    is_static = None not in (op.shape(0) or (None,) * 3)[2:] and op.known(1) is not None
    if op.type == "AdaptiveMaxPool":
        return calls(adaptive_max_pool if is_static else maximum_in_bins)(op)
    return calls(adaptive_average_pool if is_static or op.uniform(1) == "1" else average_in_bins)(op)


def adaptive_max_pool(
    x: Tensor, sizes: list[int], *, index_element_type: str = "i64"
) -> tuple[Tensor, Tensor]:
    values, index = getattr(F, f"adaptive_max_pool{len(sizes)}d")(x, sizes, return_indices=True)
    return values, index.int() if index_element_type == "i32" else index


OPERATORS: dict[str, Translation] = {
    "AdaptiveAvgPool 8": write_adaptive_pool,
    "AdaptiveMaxPool 8": write_adaptive_pool,
    "AvgPool 1 14 16": write_average_pool,
    "MaxPool 1 8 14": write_max_pool,
}
