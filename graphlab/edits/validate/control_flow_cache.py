"""Results of earlier shape inference that If and Loop cache, and that an edit or an undo makes stale."""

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
    """A snapshot of the element types and shapes of the Parameters in every If.

    With a constant condition, OpenVINO infers only the branch that is taken. The other branch keeps the
    shapes from the last time that it was inferred, and undo cannot compute those again. That branch must not
    be inferred anyway, because it is often invalid for the current shapes: that is why the If exists.
    """

    def __init__(self, graph: Graph) -> None:
        branches = [
            body for record in graph.control_flow if record.type == "If" for body in bodies(record.op)
        ]
        self._parameters = tuple(op for body in branches for op in body.get_parameters())
        self._before = _signatures(self._parameters)

    def change(self) -> SetBranchInputs | None:
        """The step from the snapshot to the current values, if they differ."""
        now = _signatures(self._parameters)
        changed = [
            each for each in zip(self._before, now, self._parameters, strict=True) if each[0] != each[1]
        ]
        return SetBranchInputs(*zip(*changed, strict=True)) if changed else None


def _signatures(parameters: Iterable[ov.Node]) -> list[tuple[ov.Type, ov.PartialShape]]:
    return [signature(op.output(0)) for op in parameters]


def forget_iteration_counts(graph: Graph) -> None:
    """Make each Loop compute its number of iterations again in the next shape inference.

    A Loop caches the number when its trip count and condition are constant, and keeps it when they no
    longer are. It then has the wrong shapes, and the CPU plugin runs it the wrong number of times.
    """
    for record in graph.control_flow:
        if record.type == "Loop" and record.op.get_num_iterations() != -1:
            with uninterrupted():
                _reset_iteration_count(record.op)


def _reset_iteration_count(loop: ov.Node) -> None:
    # Only shape inference sets the number, so it is run on an infinite loop with an empty body. It stores -1,
    # which means unknown, and then fails on the missing port map before it changes any shape.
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
