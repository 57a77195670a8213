"""The models inside If, Loop and TensorIterator, which `get_ordered_ops` does not enter."""

from collections.abc import Iterator

import openvino as ov

from graphlab.errors import LoadError

CONTROL_FLOW = frozenset({"If", "Loop", "TensorIterator"})
MAX_NESTING = 64


def bodies(op: ov.Node) -> list[ov.Model]:
    """The operator's bodies: then and else for an If, one for a loop, none for the rest."""
    kind = op.get_type_name()
    if kind == "If":
        return [op.get_then_body(), op.get_else_body()]
    return [op.get_function()] if kind in CONTROL_FLOW else []


def all_ops(model: ov.Model, depth: int = 0) -> Iterator[ov.Node]:
    """Every operator in topological order, each followed by the operators of its bodies."""
    if depth > MAX_NESTING:
        raise LoadError(f"Cannot open this model: its If and Loop bodies nest more than {MAX_NESTING} deep.")
    for op in model.get_ordered_ops():
        yield op
        if op.get_type_name() in CONTROL_FLOW:
            for body in bodies(op):
                yield from all_ops(body, depth + 1)
