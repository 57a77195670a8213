"""All families in one table, by type and version."""

from importlib import import_module

from graphlab.pytorch.codegen.ir import UnsupportedError
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.templates import Translation, fill
from graphlab.pytorch.to_torch.symbolic_shapes import Value

_FAMILY_NAMES = """
    activations arithmetic control convolution creation detection indexing matrices normalization pooling
    quantization recurrent reduction regions resampling shape signal suppression
"""
FAMILIES = [import_module(f"{__package__}.{name}") for name in _FAMILY_NAMES.split()]

# A version that is not listed may have different semantics, so it is unsupported.
TABLE: dict[tuple[str, int], Translation] = {
    (key.split()[0], int(version)): translation
    for family in FAMILIES
    for key, translation in family.OPERATORS.items()
    for version in key.split()[1:]
}


def write(op: Op) -> str | list[str] | Value:
    """An expression for all of the operator's outputs, or a list of expressions for its first outputs."""
    translation = TABLE.get((op.type, op.version))
    if translation is None:
        raise UnsupportedError
    return fill(translation, op) if isinstance(translation, str) else translation(op)
