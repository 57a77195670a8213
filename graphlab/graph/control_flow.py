"""The bodies and port maps of If, Loop and TensorIterator. `get_ordered_ops` does not enter bodies."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import openvino as ov

from graphlab.errors import LoadError
from graphlab.opset.traits import CONTROL_FLOW

MAX_NESTING = 64
_DESCRIPTION_FIELDS = (
    *("input_index", "output_index", "body_parameter_index", "body_value_index"),
    *("iteration", "axis", "start", "end", "stride", "part_size"),
)


def bodies(op: ov.Node) -> list[ov.Model]:
    """The operator's bodies: then and else for an If, one for a loop, none for the rest."""
    op_type = op.get_type_name()
    if op_type == "If":
        return [op.get_then_body(), op.get_else_body()]
    return [op.get_function()] if op_type in CONTROL_FLOW else []


def port_map(op: ov.Node) -> list[tuple[object, ...]]:
    """The operator's input and output descriptions, as values that can be compared."""
    op_type = op.get_type_name()
    rows: list[tuple[object, ...]] = [("special", *op.get_special_body_ports())] if op_type == "Loop" else []
    for body in [(0,), (1,)] if op_type == "If" else [()]:
        for each in (*op.get_input_descriptions(*body), *op.get_output_descriptions(*body)):
            rows.append(
                (type(each).__name__, *body, *(getattr(each, field, None) for field in _DESCRIPTION_FIELDS))
            )
    return sorted(rows, key=repr)


def all_ops(model: ov.Model, depth: int = 0) -> Iterator[ov.Node]:
    """Every operator in topological order, each followed by the operators of its bodies."""
    if depth > MAX_NESTING:
        raise LoadError(f"Cannot open this model: its If and Loop bodies nest more than {MAX_NESTING} deep.")
    for op in model.get_ordered_ops():
        yield op
        if op.get_type_name() in CONTROL_FLOW:
            for body in bodies(op):
                yield from all_ops(body, depth + 1)


class Slicing(NamedTuple):
    """A loop slices an input, or concatenates an output: `part` elements of `axis` in each iteration."""

    axis: int
    part: int
    start: int
    end: int

    def iterations(self, shape: ov.PartialShape) -> int | None:
        """How many parts a tensor of this shape has, if that is known."""
        if shape.rank.is_dynamic or shape[self.axis].is_dynamic:
            return None
        size = shape[self.axis].get_length()
        start, end = (at + size if at < 0 else at for at in (self.start, self.end))
        return int((abs(end - start) + 1) // self.part) if size else 0


class InputDescription(NamedTuple):
    port: int
    parameter: ov.Node
    slicing: Slicing | None
    carried: ov.Node | None
    """The Result that feeds the Parameter from the second iteration on: the back edge."""


class OutputDescription(NamedTuple):
    output: int
    result: ov.Node
    slicing: Slicing | None


def input_descriptions(op: ov.Node, body: int = 0) -> list[InputDescription]:
    model = bodies(op)[body]
    parameters, results = model.get_parameters(), model.get_results()
    return [
        InputDescription(
            each.input_index,
            parameters[each.body_parameter_index],
            _slicing(each),
            results[each.body_value_index] if hasattr(each, "body_value_index") else None,
        )
        for each in op.get_input_descriptions(*_which(op, body))
    ]


def output_descriptions(op: ov.Node, body: int = 0) -> list[OutputDescription]:
    results = bodies(op)[body].get_results()
    return [
        OutputDescription(each.output_index, results[each.body_value_index], _slicing(each))
        for each in op.get_output_descriptions(*_which(op, body))
    ]


def _which(op: ov.Node, body: int) -> list[int]:
    return [body] if op.get_type_name() == "If" else []


def _slicing(each: Any) -> Slicing | None:
    return Slicing(each.axis, each.part_size, each.start, each.end) if hasattr(each, "part_size") else None
