"""Matrix products and attention."""

import torch
import torch.nn.functional as F
from torch import Tensor

from graphlab.pytorch.codegen.ir import literal
from graphlab.pytorch.dtypes import is_float
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.templates import Translation


def flipped(x: Tensor) -> Tensor:
    return x.mT if x.ndim > 1 else x


def write_matmul(op: Op) -> str:
    def side(port: int, flip: bool) -> str:
        x = op.tensor(port, "weight")
        if not flip or op.rank(port) == 1:
            return x
        return f"{x}.mT" if op.rank(port) else op.call(flipped, x)

    left = side(0, op.attrs["transpose_a"])
    if op.rank(1) == 2 and op.is_constant(1) and is_float(op.element(0)):
        weight = op.tensor(1, "weight") if op.attrs["transpose_b"] else op.transposed(1, "weight")
        bias = op.fuse("Add", -1, "bias")
        rows, columns = (op.static_shape(1) or (0, 0))[:: 1 if op.attrs["transpose_b"] else -1]
        sizes = {"in_features": (columns, None), "out_features": (rows, None)}
        if layer := op.layer("Linear", {"weight": weight, "bias": bias}, **sizes, bias=(bool(bias), True)):
            return f"{layer}({left})"
        return f"F.linear({left}, {weight}{f', {bias}' if bias else ''})"
    return f"{left} @ {side(1, op.attrs['transpose_b'])}"


def write_einsum(op: Op) -> str:
    operands = ", ".join(op.tensor(port, "weight") for port in range(op.count))
    return f"torch.einsum({literal(op.attrs['equation'])}, {operands})"


def write_attention(op: Op) -> str:
    for port, name in enumerate(("query", "key", "value", "mask")[: op.count]):
        op.hint(port, name)
    query, keywords = str(op[0]), ""
    if op.attrs["causal"]:
        keywords += ", is_causal=True"
    elif op.count > 3 and op.rank(3) != 0:
        # PyTorch needs a mask of rank 2 or more.
        keywords += f", attn_mask={op[3] if (op.rank(3) or 0) > 1 else f'torch.atleast_2d({op[3]})'}"
    if op.count > 4 and op.known(4) is not None:
        keywords += f", scale={op.number(4)}"
    elif op.count > 4:
        query, keywords = f"{query} * {op[4]}", f"{keywords}, scale=1.0"
    if op.count > 5:
        mask = "None" if op.attrs["causal"] or op.rank(3) == 0 else op[3]
        query = f"{op[0]} * {op[4]}"
        return op.call(attention_with_sink, query, op[1], op[2], mask, op[5], causal=op.attrs["causal"])
    return f"F.scaled_dot_product_attention({query}, {op[1]}, {op[2]}{keywords})"


def attention_with_sink(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, sink: Tensor, *, causal: bool = False
) -> Tensor:
    scores = query @ key.mT
    if causal:
        mask = torch.ones(scores.shape[-2:], dtype=torch.bool, device=scores.device).tril()
    if mask is not None:
        scores = scores.masked_fill(~mask, -torch.inf) if mask.dtype == torch.bool else scores + mask
    scores = torch.cat([scores, sink.expand(*scores.shape[:-1], 1)], -1)
    return F.softmax(scores, -1)[..., :-1] @ value


def write_inverse(op: Op) -> str:
    # `adjoint` asks for the inverse of the transpose, and not for the adjugate.
    return f"torch.linalg.inv({op[0]}{'.mT' if op.attrs['adjoint'] else ''})"


OPERATORS: dict[str, Translation] = {
    "Einsum 7": write_einsum,
    "Inverse 14": write_inverse,
    "MatMul 1": write_matmul,
    "ScaledDotProductAttention 13": write_attention,
}
