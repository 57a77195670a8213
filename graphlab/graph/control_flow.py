"""The models inside If, Loop and TensorIterator, which `get_ordered_ops` does not enter."""

from collections.abc import Iterator

import openvino as ov

from graphlab.errors import LoadError

CONTROL_FLOW = frozenset({"If", "Loop", "TensorIterator"})
MAX_NESTING = 64
_TIE_FIELDS = (
    *("input_index", "output_index", "body_parameter_index", "body_value_index"),
    *("iteration", "axis", "start", "end", "stride", "part_size"),
)


def bodies(op: ov.Node) -> list[ov.Model]:
    """The operator's bodies: then and else for an If, one for a loop, none for the rest."""
    kind = op.get_type_name()
    if kind == "If":
        return [op.get_then_body(), op.get_else_body()]
    return [op.get_function()] if kind in CONTROL_FLOW else []


def port_map(op: ov.Node) -> list[tuple[object, ...]]:
    """How the operator's inputs and outputs are tied to those of its bodies, as values to compare."""
    kind = op.get_type_name()
    ties: list[tuple[object, ...]] = [("special", *op.get_special_body_ports())] if kind == "Loop" else []
    for body in [(0,), (1,)] if kind == "If" else [()]:
        for tie in (*op.get_input_descriptions(*body), *op.get_output_descriptions(*body)):
            ties.append((type(tie).__name__, *body, *(getattr(tie, field, None) for field in _TIE_FIELDS)))
    return sorted(ties, key=repr)


def all_ops(model: ov.Model, depth: int = 0) -> Iterator[ov.Node]:
    """Every operator in topological order, each followed by the operators of its bodies."""
    if depth > MAX_NESTING:
        raise LoadError(f"Cannot open this model: its If and Loop bodies nest more than {MAX_NESTING} deep.")
    for op in model.get_ordered_ops():
        yield op
        if op.get_type_name() in CONTROL_FLOW:
            for body in bodies(op):
                yield from all_ops(body, depth + 1)
