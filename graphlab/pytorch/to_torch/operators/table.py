"""All families in one table, by type and version."""

from graphlab.pytorch.codegen.ir import NoFormError
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators import (
    activations,
    arithmetic,
    control,
    convolution,
    creation,
    detection,
    indexing,
    matrices,
    normalization,
    pooling,
    quantization,
    recurrent,
    reduction,
    resampling,
    shape,
    signal,
)
from graphlab.pytorch.to_torch.operators.templates import Form, fill
from graphlab.pytorch.to_torch.symbolic_shapes import Value

FAMILIES = (
    activations,
    arithmetic,
    control,
    convolution,
    creation,
    detection,
    indexing,
    matrices,
    shape,
    normalization,
    pooling,
    quantization,
    recurrent,
    reduction,
    resampling,
    signal,
)

# A version that is not listed may mean something new, so it is refused and not taken for an older one.
TABLE: dict[tuple[str, int], Form] = {
    (key.split()[0], int(version)): form
    for family in FAMILIES
    for key, form in family.OPERATORS.items()
    for version in key.split()[1:]
}


def write(op: Op) -> str | list[str] | Value:
    """An expression for all of the operator's outputs, or a list of expressions for its first outputs."""
    form = TABLE.get((op.type, op.version))
    if form is None:
        raise NoFormError
    return fill(form, op) if isinstance(form, str) else form(op)
