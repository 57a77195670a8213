"""Reductions, cumulative sums, sorting and searching."""

import math

import torch
from torch import Tensor

from graphlab.pytorch.codegen.ir import literal
from graphlab.pytorch.dtypes import is_float
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.templates import Translation, Writer, calls


def reduction(method: str) -> Writer:
    def write(op: Op) -> str:
        axes, keep, shape = op.known(1), op.attrs["keep_dims"], op.shape(0)
        # PyTorch rejects the maximum over an empty axis, and a dynamic axis may be empty.
        filled = shape and axes is not None and None not in [shape[axis] for axis in axes.flat]
        is_native = method in ("sum", "mean") or (method in ("amax", "amin") and filled)
        is_empty = not shape or 0 in shape
        if is_native and is_float(op.element(0)) and axes is not None and axes.size and not is_empty:
            distinct = list(dict.fromkeys(axes.ravel().tolist()))
            return f"{op[0]}.{method}({distinct}{', keepdim=True' if keep else ''})"
        return op.call(reduce_axes, op[0], op.numbers(1), literal(method), keep_dims=keep)

    return write


def reduce_axes(x: Tensor, axes: list[int], method: str, *, keep_dims: bool = False) -> Tensor:
    """Unlike PyTorch's reductions, this reduces nothing if `axes` is empty, and keeps integer types."""
    axes = sorted({axis % x.ndim for axis in axes}) if x.ndim else []
    others = [axis for axis in range(x.ndim) if axis not in axes]
    count = math.prod([x.shape[axis] for axis in axes])
    rows = x.permute(others + axes).reshape(*[x.shape[axis] for axis in others], count)
    if method in ("amax", "amin") and count == 0:
        low, high = (-math.inf, math.inf) if x.is_floating_point() else (False, True)
        if not x.is_floating_point() and x.dtype != torch.bool:
            low, high = torch.iinfo(x.dtype).min, torch.iinfo(x.dtype).max
        result = x.new_full(rows.shape[:-1], low if method == "amax" else high)
    elif method == "l1":
        result = rows.abs().sum(-1)
    elif method == "l2":
        result = torch.linalg.vector_norm(rows if x.is_floating_point() else rows.double(), dim=-1)
    elif method == "mean" and not x.is_floating_point():
        result = torch.div(rows.sum(-1), count, rounding_mode="trunc")
    else:
        result = getattr(rows, method)(-1)
    if keep_dims:
        result = result.reshape([1 if axis in axes else size for axis, size in enumerate(x.shape)])
    return result.to(x.dtype)


def running_sum(x: Tensor, axis: int = 0, *, exclusive: bool = False, reverse: bool = False) -> Tensor:
    x = x.flip(axis) if reverse else x
    if exclusive:
        x = torch.cat([torch.zeros_like(x.narrow(axis, 0, 1)), x], axis).narrow(axis, 0, x.shape[axis])
    sums = x.cumsum(axis, dtype=x.dtype)
    return sums.flip(axis) if reverse else sums


def ranking(x: Tensor, count: int, axis: int = -1, largest: bool = True) -> Tensor:
    """The indices of the top values. Ties go to the first, which `torch.topk` does not guarantee."""
    if count == 1:
        return x.argmax(axis, keepdim=True) if largest else x.argmin(axis, keepdim=True)
    return x.argsort(dim=axis, descending=largest, stable=True).narrow(axis, 0, count)


def top_k(
    x: Tensor, k: int, *, axis: int, mode: str = "max", sort: str = "value", index_element_type: str = "i64"
) -> tuple[Tensor, Tensor]:
    index = ranking(x, torch.sym_min(k, x.shape[axis]), axis, mode == "max")
    if sort == "index":
        index = index.sort(axis).values
    return x.gather(axis, index), index.int() if index_element_type == "i32" else index


def unique(
    x: Tensor,
    axis: int | None = None,
    *,
    sorted: bool = True,
    index_element_type: str = "i64",
    count_element_type: str = "i64",
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    if axis is None:
        x, axis = x.flatten(), 0
    _, inverse, counts = torch.unique(x.detach(), dim=axis, return_inverse=True, return_counts=True)
    rows = torch.arange(len(inverse), device=x.device)
    first = torch.zeros_like(counts).scatter_reduce(0, inverse, rows, "amin", include_self=False)
    if not sorted:
        first, order = first.sort()
        inverse, counts = order.argsort()[inverse], counts[order]
    types = {"i32": torch.int32, "i64": torch.int64}
    index, count = types[index_element_type], types[count_element_type]
    return x.index_select(axis, first), first.to(index), inverse.to(index), counts.to(count)


def write_bucketize(op: Op) -> str:
    return f"torch.bucketize({op[0]}, {op[1]}, right={not op.attrs['with_right_bound']}).to({op.dtype()})"


OPERATORS: dict[str, Translation] = {
    "Bucketize 3": write_bucketize,
    "CumSum 3": calls(running_sum),
    "NonZero 3": lambda op: f"torch.atleast_1d({op[0]}).nonzero().T.to({op.dtype()})",
    "ReduceL1 4": reduction("l1"),
    "ReduceL2 4": reduction("l2"),
    "ReduceLogicalAnd 1": reduction("all"),
    "ReduceLogicalOr 1": reduction("any"),
    "ReduceMax 1": reduction("amax"),
    "ReduceMean 1": reduction("mean"),
    "ReduceMin 1": reduction("amin"),
    "ReduceProd 1": reduction("prod"),
    "ReduceSum 1": reduction("sum"),
    "SearchSorted 15": lambda op: (
        f"torch.searchsorted({op[0]}, {op[1]}, right={op.attrs['right_mode']}).to({op.dtype()})"
    ),
    "TopK 1 3 11": calls(top_k),
    "Unique 10": calls(unique),
}
