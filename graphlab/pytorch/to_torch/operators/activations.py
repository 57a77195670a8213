"""Activation functions."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from graphlab.pytorch.codegen.ir import literal
from graphlab.pytorch.dtypes import DTYPES, is_float
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.templates import Translation, calls


def write_clamp(op: Op) -> str:
    low, high = op.attrs["min"], op.attrs["max"]
    if is_float(op.element(0)):
        # PyTorch rejects a bound that the tensor's type cannot hold.
        low, high = (math.copysign(math.inf, bound) if abs(bound) > 3e38 else bound for bound in (low, high))
    else:
        limits = torch.iinfo(DTYPES[op.element(0)])
        low, high = math.ceil(max(low, limits.min)), math.floor(min(high, limits.max))
    return f"torch.clamp({op[0]}, {literal(low)}, {literal(high)})"


def write_gelu(op: Op) -> str:
    approximate = op.attrs.get("approximation_mode", "erf").lower() == "tanh"
    return f'F.gelu({op[0]}, approximate="tanh")' if approximate else f"F.gelu({op[0]})"


def write_swish(op: Op) -> str:
    beta = op.known(1) if op.count > 1 else 1
    return f"F.silu({op[0]})" if beta == 1 else f"{op[0]} * torch.sigmoid({op[0]} * {op[1]})"


def write_prelu(op: Op) -> str:
    slope = op.known(1)
    if slope is not None and op.is_scalar_for(1, 0):
        return f"F.leaky_relu({op[0]}, {literal(slope.item())})"
    return op.call(prelu, op[0], op.tensor(1, "weight"))


def prelu(x: Tensor, slope: Tensor) -> Tensor:
    if slope.ndim == 1 and x.ndim > 1 and slope.shape[0] == x.shape[1]:
        return F.prelu(x, slope)
    return torch.where(x >= 0, x, x * slope)


def selu(x: Tensor, alpha: Tensor, scale: Tensor) -> Tensor:
    return scale.reshape(()) * torch.where(x > 0, x, alpha.reshape(()) * torch.expm1(x.clamp(max=0)))


OPERATORS: dict[str, Translation] = {
    "Clamp 1": write_clamp,
    "Elu 1": "F.elu({0}, {alpha})",
    "Gelu 2 7": write_gelu,
    "HardSigmoid 1": "torch.clamp({0} * {1} + {2}, 0, 1)",
    "HSigmoid 5": "F.hardsigmoid({0})",
    "HSwish 4": "F.hardswish({0})",
    "LogSoftmax 5": "F.log_softmax({0}, {axis})",
    "Mish 4": "F.mish({0})",
    "PRelu 1": write_prelu,
    "Relu 1": "F.relu({0})",
    "Selu 1": calls(selu),
    "Sigmoid 1": "torch.sigmoid({0})",
    "Softmax 1 8": "F.softmax({0}, {axis})",
    "SoftPlus 4": "F.softplus({0})",
    "SoftSign 9": "F.softsign({0})",
    "Swish 4": write_swish,
}
