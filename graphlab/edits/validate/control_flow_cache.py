"""What an If and a Loop remember from earlier inferences, and would otherwise carry through an edit."""

from collections.abc import Iterable
from contextlib import suppress

import openvino as ov

from graphlab.edits.interrupts import uninterrupted
from graphlab.edits.steps import SetBranchInputs
from graphlab.edits.validate.input_checks import FAILURES
from graphlab.graph.control_flow import bodies
from graphlab.graph.graph import Graph
from graphlab.opset.dtypes import signature


class BranchInputs:
    """The types and shapes of the Parameters in every If, as they are now.

    With a constant condition, OpenVINO infers only the branch that is taken. The other keeps the shapes of
    the last inference that reached it, which no step can work out again. It cannot be inferred all the
    same, as it is often invalid for the present shapes: that is why the If is there.
    """

    def __init__(self, graph: Graph) -> None:
        branches = [body for entry in graph.control_flow if entry.type == "If" for body in bodies(entry.op)]
        self._parameters = tuple(op for body in branches for op in body.get_parameters())
        self._then = _signatures(self._parameters)

    def change(self) -> SetBranchInputs | None:
        """The step from then to now, if they differ."""
        now = _signatures(self._parameters)
        moved = [each for each in zip(self._then, now, self._parameters, strict=True) if each[0] != each[1]]
        return SetBranchInputs(*zip(*moved, strict=True)) if moved else None


def _signatures(parameters: Iterable[ov.Node]) -> list[tuple[ov.Type, ov.PartialShape]]:
    return [signature(op.output(0)) for op in parameters]


def forget_iteration_counts(graph: Graph) -> None:
    """Have each Loop work out its number of iterations anew when it is next inferred.

    A Loop notes the number when its trip count and condition are constant, and keeps it when they no
    longer are. It then has the wrong shapes, and the CPU plugin runs it the wrong number of times.
    """
    for entry in graph.control_flow:
        if entry.type == "Loop" and entry.op.get_num_iterations() != -1:
            with uninterrupted():
                _forget(entry.op)


def _forget(loop: ov.Node) -> None:
    # Only inference sets the number, so it is shown an endless, empty loop. It notes -1, which means
    # unknown, and then refuses the loop for its ports before it has touched any shape.
    trips, body, ports = loop.input_value(0), loop.get_function(), loop.get_special_body_ports()
    inputs, outputs = loop.get_input_descriptions(), loop.get_output_descriptions()
    try:
        loop.input(0).replace_source_output(ov.opset13.constant(-1, ov.Type.i64).output(0))
        loop.set_function(ov.Model([ov.opset13.constant(True)], []))
        loop.set_special_body_ports([-1, 0])
        loop.set_input_descriptions([])
        loop.set_output_descriptions([])
        with suppress(*FAILURES):
            loop.validate_and_infer_types()
    finally:
        loop.input(0).replace_source_output(trips)
        loop.set_function(body)
        loop.set_special_body_ports(ports)
        loop.set_input_descriptions(inputs)
        loop.set_output_descriptions(outputs)
