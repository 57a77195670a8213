"""Changes of element type, and quantization. Gradients pass straight through every rounding."""

import math

import torch
from torch import Tensor

from graphlab.pytorch.codegen.ir import UnsupportedError, literal
from graphlab.pytorch.dtypes import DTYPES, is_float
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.templates import Translation, calls
from graphlab.pytorch.to_torch.symbolic_shapes import Value

# Mantissa bits, the smallest exponent, the largest value, and what a larger one becomes.
SMALL_FLOATS = {
    "f8e4m3": (3, -6, 448.0, math.nan),
    "f8e5m2": (2, -14, 57344.0, math.inf),
    "f4e2m1": (1, 0, 6.0, 6.0),
}


def convert(op: Op, port: int) -> str:
    x, source, target = op[port], op.element(port), op.output_element(port)
    if source == target:
        return x
    if target == "bf16":
        return f"{x}.to(torch.bfloat16).to({op.dtype(port)})"
    if target in SMALL_FLOATS:
        return op.call(round_to_float, f"{x}.to({op.dtype(port)})", *map(literal, SMALL_FLOATS[target]))
    if target in ("u16", "u32"):
        return f"{x}.to({op.dtype(port)}) & {2 ** int(target[1:]) - 1}"
    if target == "u4":
        return f"{x}.to(torch.int8).to(torch.uint8) & 15"
    if target == "i4":
        return f"(({x}.to(torch.int8) + 8) & 15) - 8"
    if target in ("f8e8m0", "nf4", "u1", "u2", "u3", "u6"):
        raise UnsupportedError(f"to {target}")
    return x if is_float(source) and DTYPES[source] == DTYPES[target] else f"{x}.to({op.dtype(port)})"


def write_convert(op: Op) -> str | Value:
    # Quantized activations pass through an integer type, which would cut off the gradient.
    if is_float(op.output_element()) and op.output_element() != "f64" and op.inputs[0].unrounded:
        return op.inputs[0].unrounded
    if op.output_element() in ("i8", "u8", "i16", "u16") and has_integer_levels(op):
        return Value(op.let(convert(op, 0)), unrounded=op.inputs[0])
    return convert(op, 0)


def has_integer_levels(op: Op) -> bool:
    """Whether the producer is a FakeQuantize whose output values are all integers."""
    if (quantizer := op.source(0)).type != "FakeQuantize":
        return False
    low, high = quantizer.known(3), quantizer.known(4)
    if low is None or high is None:
        return False
    return not (low % 1).any() and bool((high - low == quantizer.attrs["levels"] - 1).all())


def straight_through(x: Tensor, rounded: Tensor) -> Tensor:
    """Exactly `rounded`, with the gradient of `x`."""
    return rounded.detach() + (x - x.detach()) if x.requires_grad else rounded


def round_to_float(x: Tensor, fraction: int, smallest: int, largest: float, overflow: float) -> Tensor:
    x = x.clamp(-2 * largest, 2 * largest)
    step = 2.0 ** (x.detach().abs().log2().floor().clamp(min=smallest) - fraction)
    rounded = torch.round(x / step) * step
    return straight_through(x, torch.where(rounded.abs() > largest, rounded.sign() * overflow, rounded))


def fake_quantize(
    x: Tensor, low: Tensor, high: Tensor, out_low: Tensor, out_high: Tensor, *, levels: int
) -> Tensor:
    bottom, top = torch.minimum(low, high), torch.maximum(low, high)
    span = torch.where(high == low, 1, high - low)
    steps = (x.clamp(bottom, top) - low) / span * (levels - 1)
    inside = straight_through(steps, steps.round()) * ((out_high - out_low) / (levels - 1)) + out_low
    return torch.where(x <= bottom, out_low, torch.where(x > top, out_high, inside))


def write_fake_quantize(op: Op) -> str:
    roles = ("input_low", "input_high", "output_low", "output_high")
    ranges = [op.tensor(port, role) for port, role in enumerate(roles, 1)]
    return op.call(fake_quantize, op.tensor(0, "weight"), *ranges, levels=op.attrs["levels"])


def fake_convert(x: Tensor, scale: Tensor, shift: Tensor | None = None, *, destination_type: str) -> Tensor:
    limits = (3, -6, 448.0, 448.0) if destination_type == "f8e4m3" else (2, -14, 57344.0, 57344.0)
    offset = 0 if shift is None else shift
    x = (x * scale - offset).clamp(-limits[2], limits[2])
    # OpenVINO rounds twice: to f16 first.
    return (round_to_float(straight_through(x, x.half().to(x.dtype)), *limits) + offset) / scale


OPERATORS: dict[str, Translation] = {
    "Convert 1": write_convert,
    "ConvertLike 1": lambda op: convert(op, 0),
    "ConvertPromoteTypes 14": lambda op: [convert(op, 0), convert(op, 1)],
    "FakeConvert 13": calls(fake_convert),
    "FakeQuantize 1": write_fake_quantize,
}
