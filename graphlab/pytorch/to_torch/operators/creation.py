"""Operators that make a tensor from sizes."""

import torch
from torch import Tensor

from graphlab.pytorch.codegen.ir import UnsupportedError
from graphlab.pytorch.dtypes import is_float
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.templates import Translation, calls


def write_range(op: Op) -> str:
    if not is_float(op.output_element()) and all(op.items(port) for port in range(3)):
        start, stop, step = (op.items(port)[0] for port in range(3))  # type: ignore[index]
        if start == 0 and step == 1 and getattr(stop, "nonnegative", False):
            return f"torch.arange({stop}, dtype={op.dtype()}, device={op.device})"
    fractional = any((value := op.known(port)) is not None and (value % 1).any() for port in range(3))
    if fractional and not is_float(op.output_element()):
        # OpenVINO truncates them first if all three are constants, and otherwise it does not.
        raise UnsupportedError("from fractions to integers")
    if is_float(op.output_element()) and (shape := op.output_shape()) and shape[0] is not None:
        steps = f"torch.arange({shape[0]}, dtype={op.dtype()}, device={op.device})"
        return f"{steps} * {op.number(2)} + {op.number(0)}"
    return calls(number_range)(op)


def number_range(
    start: float, stop: float, step: float, *, dtype: torch.dtype, device: torch.device
) -> Tensor:
    if any(isinstance(number, float) for number in (start, stop, step)):
        # OpenVINO counts the elements in float32, and PyTorch in float64.
        first, last, stride = torch.tensor([start, stop, step], dtype=torch.float32, device="cpu")
        count = int(((last - first) / stride).ceil().clamp(min=0))
        wide = dtype if dtype.is_floating_point else torch.float64
        return (torch.arange(count, dtype=wide, device=device) * step + start).to(dtype)
    if not dtype.is_floating_point:
        start, stop, step = torch.sym_int(start), torch.sym_int(stop), torch.sym_int(step)
    # PyTorch rejects a step that points away from `stop`, where OpenVINO gives an empty range.
    stop = max(stop, start) if step > 0 else min(stop, start)
    return torch.arange(start, stop, step, dtype=dtype, device=device)


def eye(
    rows: int,
    columns: int,
    diagonal: int,
    batch: list[int] | None = None,
    *,
    dtype: torch.dtype,
    device: torch.device,
) -> Tensor:
    ones = torch.arange(rows, device=device)[:, None] + diagonal == torch.arange(columns, device=device)
    return ones.to(dtype).expand(*batch or [], rows, columns)


def random_uniform(
    sizes: list[int], low: float, high: float, *, dtype: torch.dtype, device: torch.device
) -> Tensor:
    """Draws from PyTorch's generator, so the numbers are not OpenVINO's."""
    if dtype.is_floating_point:
        return torch.rand(sizes, dtype=dtype, device=device) * (high - low) + low
    return torch.randint(int(low), int(high), sizes, dtype=dtype, device=device)


OPERATORS: dict[str, Translation] = {
    "Eye 9": calls(eye),
    "RandomUniform 8": calls(random_uniform),
    "Range 1 4": write_range,
    "ShapeOf 1 3": lambda op: f"torch.tensor({op[0]}.shape, dtype={op.dtype()}, device={op.device})",
}
