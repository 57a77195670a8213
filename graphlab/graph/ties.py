"""How the ports of an If or a loop are tied to the Parameters and Results of its bodies."""

from typing import Any, NamedTuple

import openvino as ov

from graphlab.graph.control_flow import bodies


class Slicing(NamedTuple):
    """A loop takes an input apart, or puts an output together, `part` steps along `axis` in each round."""

    axis: int
    part: int
    start: int
    end: int

    def rounds(self, shape: ov.PartialShape) -> int | None:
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
    """The Result that the Parameter reads from the second round on."""


class OutputDescription(NamedTuple):
    output: int
    result: ov.Node
    slicing: Slicing | None


def input_descriptions(op: ov.Node, body: int = 0) -> list[InputDescription]:
    model = bodies(op)[body]
    parameters, results = model.get_parameters(), model.get_results()
    return [
        InputDescription(
            tie.input_index,
            parameters[tie.body_parameter_index],
            _slicing(tie),
            results[tie.body_value_index] if hasattr(tie, "body_value_index") else None,
        )
        for tie in op.get_input_descriptions(*_which(op, body))
    ]


def output_descriptions(op: ov.Node, body: int = 0) -> list[OutputDescription]:
    results = bodies(op)[body].get_results()
    return [
        OutputDescription(tie.output_index, results[tie.body_value_index], _slicing(tie))
        for tie in op.get_output_descriptions(*_which(op, body))
    ]


def _which(op: ov.Node, body: int) -> list[int]:
    return [body] if op.get_type_name() == "If" else []


def _slicing(tie: Any) -> Slicing | None:
    return Slicing(tie.axis, tie.part_size, tie.start, tie.end) if hasattr(tie, "part_size") else None
