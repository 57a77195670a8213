"""Normalization layers."""

import torch
import torch.nn.functional as F
from torch import Tensor

from graphlab.pytorch.codegen.ir import UnsupportedError, literal
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.templates import Translation, calls

_BATCH_NORMS = {2: "BatchNorm1d", 3: "BatchNorm1d", 4: "BatchNorm2d", 5: "BatchNorm3d"}


def write_batch_norm(op: Op) -> str:
    # In version 1 the data is the third input.
    x, weight, bias = (2, 0, 1) if op.version == 1 else (0, 1, 2)
    ports = {"running_mean": 3, "running_var": 4, "weight": weight, "bias": bias}
    tensors = {role: op.tensor(port, role) for role, port in ports.items()}
    eps, kind = op.attrs["epsilon"], _BATCH_NORMS.get(op.rank(x) or 0)
    if not (eps > 0 and op.is_constant(3) and op.is_constant(4)):
        return op.call(batch_norm, op[x], *tensors.values(), literal(eps))
    if kind and op.updates_statistics():
        arguments = {"num_features": ((op.static_shape(3) or (0,))[0], None), "eps": (eps, 1e-5)}
        if layer := op.layer(kind, {**tensors}, **arguments):
            return f"{layer}({op[x]})"
    return f"F.batch_norm({op[x]}, {', '.join(tensors.values())}, eps={literal(eps)})"


def batch_norm(x: Tensor, mean: Tensor, variance: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Tensor:
    return ((x.movedim(1, -1) - mean) * torch.rsqrt(variance + eps) * weight + bias).movedim(-1, 1)


def write_mvn(op: Op) -> str:
    shape, eps = op.shape(0), literal(op.attrs["eps"])
    if op.version == 2:
        first = 1 if op.attrs["across_channels"] else 2
        axes = literal(op.attrs.get("reduction_axes") or None)
        over = f"list(range({first}, {op[0]}.ndim))" if axes == "None" else axes
        return op.call(standardize, op[0], over, eps=eps, normalize_variance=op.attrs["normalize_variance"])
    known = op.known(1)
    if shape and known is not None and known.size and op.attrs["normalize_variance"]:
        first = len(shape) - known.size
        trailing = sorted(known.ravel() % len(shape)) == list(range(first, len(shape)))
        if trailing and op.attrs["eps_mode"].lower() == "inside_sqrt":
            sizes = f"{op[0]}.shape[{first}:]" if None in shape[first:] else literal(shape[first:])
            weight = op.fuse("Multiply", -1, "weight") if known.size == 1 else None
            bias = op.fuse("Add", -1, "bias") if weight else None
            arguments = {"normalized_shape": (shape[-1], None), "eps": (op.attrs["eps"], 1e-5)}
            arguments["bias"] = bool(bias), True
            if weight and (layer := op.layer("LayerNorm", {"weight": weight, "bias": bias}, **arguments)):
                return f"{layer}({op[0]})"
            return f"F.layer_norm({', '.join(filter(None, [op[0], sizes, weight, bias]))}, eps={eps})"
    return calls(standardize)(op)


def standardize(
    x: Tensor, axes: list[int], *, eps: float, normalize_variance: bool = True, eps_mode: str = "inside_sqrt"
) -> Tensor:
    if not axes:
        return x * 0
    x = x - x.mean(axes, keepdim=True)
    if not normalize_variance:
        return x
    variance = x.square().mean(axes, keepdim=True)
    return x / (torch.sqrt(variance + eps) if eps_mode.lower() == "inside_sqrt" else variance.sqrt() + eps)


def write_group_norm(op: Op) -> str:
    weight, bias = op.tensor(1, "weight"), op.tensor(2, "bias")
    groups, eps = op.attrs["num_groups"], op.attrs["epsilon"]
    channels = (op.static_shape(1) or (0,))[0]
    arguments = {"num_groups": (groups, None), "num_channels": (channels, None), "eps": (eps, 1e-5)}
    if layer := op.layer("GroupNorm", {"weight": weight, "bias": bias}, **arguments):
        return f"{layer}({op[0]})"
    return f"F.group_norm({op[0]}, {groups}, {weight}, {bias}, eps={literal(eps)})"


def write_normalize_l2(op: Op) -> str:
    if op.shape(1) == (0,):
        # OpenVINO's result then depends on the rank of the input.
        raise UnsupportedError("without axes")
    return calls(normalize_l2)(op)


def normalize_l2(x: Tensor, axes: list[int], *, eps: float, eps_mode: str) -> Tensor:
    squares = x.square().sum(axes, keepdim=True)
    return x * torch.rsqrt(squares + eps if eps_mode == "add" else squares.clamp(min=eps))


def write_local_response_norm(op: Op) -> str:
    # For these, OpenVINO's CPU plugin does not follow the specification: it rounds both down.
    if op.attrs["bias"] % 1 or op.attrs["size"] % 2 == 0:
        raise UnsupportedError("with an even size or a fractional bias")
    return calls(local_response_norm)(op)


def local_response_norm(
    x: Tensor, axes: list[int], *, alpha: float, beta: float, bias: float, size: int
) -> Tensor:
    squares = x.square()
    for axis in axes:
        padded = F.pad(squares.movedim(axis, -1), [size // 2, size // 2])
        squares = padded.unfold(-1, size // 2 * 2 + 1, 1).sum(-1).movedim(-1, axis)
    return x / (bias + alpha / size ** len(axes) * squares) ** beta


OPERATORS: dict[str, Translation] = {
    "BatchNormInference 1 5": write_batch_norm,
    "GRN 1": "{0} * torch.rsqrt({0}.square().sum(1, keepdim=True) + {bias})",
    "GroupNormalization 12": write_group_norm,
    "LRN 1": write_local_response_norm,
    "MVN 2 6": write_mvn,
    "NormalizeL2 1": write_normalize_l2,
}
