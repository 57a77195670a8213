"""Convolutions: plain, grouped, transposed and deformable; and the patch operators related to them."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from graphlab.opset.traits import GROUPED
from graphlab.pytorch.codegen.ir import Code, UnsupportedError, literal
from graphlab.pytorch.dtypes import is_float
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.templates import Translation, calls


def same_padding(
    sizes: Any, window: Any, strides: list[int], dilations: list[int], auto_pad: str
) -> tuple[list[int], list[int]]:
    """The padding before and after each axis that gives `ceil(size / stride)` outputs."""
    begin, end = [], []
    for size, width, stride, dilation in zip(sizes, window, strides, dilations, strict=True):
        total = max((size - 1) // stride * stride + (width - 1) * dilation + 1 - size, 0)
        begin.append(total // 2 if auto_pad == "same_upper" else total - total // 2)
        end.append(total - begin[-1])
    return begin, end


def last_axis_first(begin: list, end: list) -> list:
    """Padding in the order of `F.pad`."""
    return [amount for pair in zip(begin[::-1], end[::-1], strict=True) for amount in pair]


def pad_same(x: Tensor, window: Any, strides: list[int], dilations: list[int], auto_pad: str) -> Tensor:
    return F.pad(x, last_axis_first(*same_padding(x.shape[2:], window, strides, dilations, auto_pad)))


def fixed_padding(op: Op, window: Any) -> tuple[list[int], list[int]] | None:
    """The operator's padding, or None if it depends on sizes that are not known yet."""
    strides, auto_pad = op.attrs["strides"], op.attrs["auto_pad"]
    if auto_pad == "valid":
        return [0] * len(strides), [0] * len(strides)
    if not auto_pad.startswith("same"):
        return op.attrs["pads_begin"] or [0] * len(strides), op.attrs["pads_end"] or [0] * len(strides)
    shape = op.shape(0)
    known = shape[2:] if shape else [None] * len(strides)
    sizes = [1 if stride == 1 else size for size, stride in zip(known, strides, strict=True)]
    if None in sizes or None in window:
        return None
    return same_padding(sizes, window, strides, op.attrs.get("dilations") or [1] * len(strides), auto_pad)


def options(**given: tuple[Any, int]) -> str:
    """Keyword arguments from pairs of a value and its default, without those that equal the default."""
    text = ""
    for name, (value, default) in given.items():
        brief = value[0] if isinstance(value, list) and len(set(value)) == 1 else value
        if brief != default:
            text += f", {name}={literal(brief)}"
    return text


def filters(op: Op) -> tuple[Code, int | Code, tuple[int | None, ...]]:
    """The weight with its groups merged into the first axis, the number of groups, and the window."""
    axes, shape = len(op.attrs["strides"]), op.shape(1)
    if not 1 <= axes <= 3 or shape is None:
        raise UnsupportedError(f"over {axes} axes" if shape else "with filters of unknown rank")
    if op.type not in GROUPED:
        return op.tensor(1, "weight"), 1, shape[2:]
    if (fixed := op.static_shape(1)) is None:
        return Code(f"{op[1]}.flatten(0, 1)"), Code(f"{op[1]}.shape[0]"), shape[3:]
    return op.tensor(1, "weight", (fixed[0] * fixed[1], *fixed[2:])), fixed[0], shape[3:]


def write_convolution(op: Op) -> str:
    weight, groups, window = filters(op)
    strides, dilations = op.attrs["strides"], op.attrs["dilations"]
    x, padding = str(op[0]), [0]
    if (pads := fixed_padding(op, window)) is None:
        arguments = map(literal, (strides, dilations, op.attrs["auto_pad"]))
        x = op.call(pad_same, x, f"{weight}.shape[2:]", *arguments)
    elif pads[0] == pads[1] and min(pads[0]) >= 0:
        padding = pads[0]
    else:
        x = f"F.pad({x}, {last_axis_first(*pads)})"
    rest = options(stride=(strides, 1), padding=(padding, 0), dilation=(dilations, 1), groups=(groups, 1))
    if not is_float(op.element(0)):
        return f"F.conv{len(strides)}d({x}.double(), {weight}.double(){rest}).to({op.dtype()})"
    bias = op.fuse("Add", 1, "bias")
    if layer := convolution_layer(op, "Conv", weight, bias, groups, padding=(padding, 0)):
        return f"{layer}({x})"
    return f"F.conv{len(strides)}d({x}, {weight}{f', {bias}' if bias else ''}{rest})"


def convolution_layer(
    op: Op, kind: str, weight: Code, bias: Code | None, groups: int | Code, **padding: tuple[list[int], int]
) -> Code | None:
    shape, axes = op.static_shape(1), len(op.attrs["strides"])
    if shape is None or not isinstance(groups, int):
        return None
    first, second = (groups * channels for channels in shape[-axes - 2 : -axes])
    return op.layer(
        f"{kind}{axes}d",
        {"weight": weight, "bias": bias},
        in_channels=(second if kind == "Conv" else first, None),
        out_channels=(first if kind == "Conv" else second, None),
        kernel_size=(shape[-axes:], None),
        stride=(op.attrs["strides"], 1),
        **padding,
        dilation=(op.attrs["dilations"], 1),
        groups=(groups, 1),
        bias=(bias is not None, True),
    )


def write_transposed(op: Op) -> str:
    weight, groups, _ = filters(op)
    strides, dilations, auto_pad = op.attrs["strides"], op.attrs["dilations"], op.attrs["auto_pad"]
    zeros = [0] * len(strides)
    explicit = auto_pad in ("explicit", "notset")
    begin, end = (op.attrs[name] if explicit else zeros for name in ("pads_begin", "pads_end"))
    extra = op.attrs["output_padding"] or zeros
    function = f"F.conv_transpose{len(strides)}d"
    rest = options(stride=(strides, 1), dilation=(dilations, 1), groups=(groups, 1))
    if op.count == 2 and begin == end and all(e < s for e, s in zip(extra, strides, strict=True)):
        bias = op.fuse("Add", 1, "bias")
        padding = {"padding": (begin, 0), "output_padding": (extra, 0)}
        if layer := convolution_layer(op, "ConvTranspose", weight, bias, groups, **padding):
            return f"{layer}({op[0]})"
        rest += options(**padding)
        return f"{function}({op[0]}, {weight}{f', {bias}' if bias else ''}{rest})"
    full = f"{function}({op[0]}, {weight}{rest})"
    if op.count == 2:
        trim = last_axis_first([-b for b in begin], [x - e for x, e in zip(extra, end, strict=True)])
        return f"F.pad({full}, {trim})"
    return op.call(trim_to, full, op.numbers(2), literal(begin), literal(extra), literal(auto_pad))


def trim_to(x: Tensor, sizes: list[int], begin: list[int], extra: list[int], auto_pad: str) -> Tensor:
    """Crop or pad the full result of a transposed convolution to the requested sizes."""
    if auto_pad.startswith("same"):
        totals = [
            max(full + more - size, 0) for full, more, size in zip(x.shape[2:], extra, sizes, strict=True)
        ]
        begin = [total // 2 if auto_pad == "same_lower" else total - total // 2 for total in totals]
    end = [size + first - full for size, first, full in zip(sizes, begin, x.shape[2:], strict=True)]
    return F.pad(x, last_axis_first([-first for first in begin], end))


def deformable_convolution(
    x: Tensor,
    offsets: Tensor,
    weight: Tensor,
    mask: Tensor | None = None,
    *,
    strides: list[int],
    dilations: list[int],
    pads_begin: list[int],
    auto_pad: str = "explicit",
    group: int = 1,
    deformable_group: int = 1,
    bilinear_interpolation_pad: bool = False,
) -> Tensor:
    batch, channels, height, width = x.shape
    window, sizes = weight.shape[2:], offsets.shape[2:]
    if auto_pad.startswith("same"):
        pads_begin = same_padding(x.shape[2:], window, strides, dilations, auto_pad)[0]
    elif auto_pad == "valid":
        pads_begin = [0, 0]
    rows, columns = (
        torch.arange(window[axis], device=x.device)[:, None] * dilations[axis]
        + torch.arange(sizes[axis], device=x.device) * strides[axis]
        - pads_begin[axis]
        for axis in range(2)
    )
    offsets = offsets.reshape(batch * deformable_group, *window, 2, *sizes)
    down = offsets[:, :, :, 0] + rows[:, None, :, None]
    across = offsets[:, :, :, 1] + columns[None, :, None, :]
    inside = (down >= 0) & (down < height) & (across >= 0) & (across < width)
    grid = torch.stack([(2 * across + 1) / width - 1, (2 * down + 1) / height - 1], -1)
    samples = F.grid_sample(
        x.reshape(batch * deformable_group, -1, height, width),
        grid.reshape(batch * deformable_group, math.prod(window), -1, 2),
        padding_mode="zeros" if bilinear_interpolation_pad else "border",
        align_corners=False,
    )
    if not bilinear_interpolation_pad:
        samples = samples * inside.reshape(samples[:, :1].shape)
    if mask is not None:
        samples = samples * mask.reshape(samples[:, :1].shape)
    samples = samples.reshape(batch, group, channels // group * math.prod(window), -1)
    return (weight.reshape(group, weight.shape[0] // group, -1) @ samples).reshape(batch, -1, *sizes)


def image_patches(
    x: Tensor, *, sizes: list[int], strides: list[int], rates: list[int], auto_pad: str
) -> Tensor:
    if auto_pad.startswith("same"):
        x = pad_same(x, sizes, strides, rates, auto_pad)
    for axis in range(2):
        x = x.unfold(axis + 2, (sizes[axis] - 1) * rates[axis] + 1, strides[axis])[..., :: rates[axis]]
    return x.permute(0, 4, 5, 1, 2, 3).flatten(1, 3)


def columns_to_image(
    x: Tensor,
    sizes: list[int],
    window: list[int],
    *,
    strides: list[int],
    dilations: list[int],
    pads_begin: list[int],
    pads_end: list[int],
) -> Tensor:
    padded = [sum(parts) for parts in zip(sizes, pads_begin, pads_end, strict=True)]
    image = F.fold(x, padded, window, dilation=dilations, stride=strides)  # type: ignore[arg-type]
    return F.pad(image, [-amount for amount in last_axis_first(pads_begin, pads_end)])


OPERATORS: dict[str, Translation] = {
    "Col2Im 15": calls(columns_to_image),
    "Convolution 1": write_convolution,
    "ConvolutionBackpropData 1": write_transposed,
    "DeformableConvolution 1 8": calls(deformable_convolution),
    "ExtractImagePatches 3": calls(image_patches),
    "GroupConvolution 1": write_convolution,
    "GroupConvolutionBackpropData 1": write_transposed,
}
