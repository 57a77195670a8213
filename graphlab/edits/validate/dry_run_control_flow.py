"""A forecast that goes through Ifs, loops, state and extensions, so that a new batch size is never lost."""

from collections.abc import Callable

import openvino as ov
import openvino.opset13 as ops

from graphlab.edits.interrupts import uninterrupted
from graphlab.edits.validate import input_checks
from graphlab.edits.validate.dry_run import DryRun
from graphlab.graph.control_flow import input_descriptions, output_descriptions
from graphlab.graph.graph import ROOTS, Graph, NodeRecord
from graphlab.opset.dtypes import signature
from graphlab.opset.traits import CONTROL_FLOW


class ControlFlowDryRun(DryRun):
    """It follows the first round of a loop, and leaves dynamic every axis that OpenVINO found dynamic."""

    def __init__(
        self,
        graph: Graph,
        adjust: Callable[[NodeRecord, list[ov.Output]], ov.Node | None],
        crossed: Callable[[str, str], None],
    ) -> None:
        """`adjust` sees each node but the Ifs and loops, and may give a twin in place of a faithful one.

        `crossed` is told which node's tensor crosses the edge of a body, and at which node it arrives.
        """
        super().__init__(graph, always=True)
        self._adjust, self._crossed = adjust, crossed

    def _outputs(self, record: NodeRecord, inputs: list[ov.Output]) -> list[ov.Output] | None:
        if record.type in ROOTS:
            return None
        if record.type in CONTROL_FLOW:
            return self._through_bodies(record, inputs)
        if twin := self._adjust(record, inputs):
            return list(twin.outputs())
        if record.type == "ReadValue":
            # Version 3 has the shape of its initial value, and later ones that of their variable.
            return inputs if record.op.get_type_info().version_id == "opset3" else record.op.outputs()
        return super()._outputs(record, inputs) or _cloned(record.op, inputs)

    def _through_bodies(self, record: NodeRecord, inputs: list[ov.Output]) -> list[ov.Output] | None:
        graph, live = self._graph, [0]
        if record.type == "If":
            live = [0, 1] if (taken := _number(inputs[0])) is None else [0 if taken else 1]
        shapes: dict[int, ov.PartialShape] = {}
        for body in live:
            self._enter(record, body, inputs)
            for outlet in output_descriptions(record.op, body):
                source = graph.records[outlet.result.get_friendly_name()].sources[0]
                if source[0] in self._unknown:
                    return None
                self._crossed(source[0], record.name)
                shape = ov.PartialShape(self._output(source).get_partial_shape())
                if outlet.slicing and shape.rank.is_static and len(shape):
                    rounds = self._rounds(record, inputs)
                    shape[outlet.slicing.axis] = -1 if rounds is None else rounds * outlet.slicing.part
                shapes[outlet.output] = _either(shapes.get(outlet.output, shape), shape)
        return [_stand_in(record.op.output(index), shapes[index]) for index in sorted(shapes)]

    def _enter(self, record: NodeRecord, body: int, inputs: list[ov.Output]) -> None:
        consumers: set[str] = set()
        for inlet in input_descriptions(record.op, body):
            name, old = inlet.parameter.get_friendly_name(), inlet.parameter.output(0)
            shape = ov.PartialShape(inputs[inlet.port].get_partial_shape())
            if inlet.slicing and shape.rank.is_static:
                shape[inlet.slicing.axis] = inlet.slicing.part
            self._crossed(record.sources[inlet.port][0], name)
            if signature(new := _stand_in(old, shape)) != signature(old):
                self._twins[name, 0] = new
                consumers.update(self._graph.successors(name))
        self.run(consumers)

    def _rounds(self, loop: NodeRecord, inputs: list[ov.Output]) -> int | None:
        if loop.type == "TensorIterator":
            sliced = ((inlet.slicing, inputs[inlet.port]) for inlet in input_descriptions(loop.op))
            return next((how.rounds(given.get_partial_shape()) for how, given in sliced if how), None)
        rounds = loop.op.get_num_iterations()
        return None if rounds < 0 else _number(inputs[0]) if inputs[0] != loop.op.input_value(0) else rounds


def _stand_in(old: ov.Output, shape: ov.PartialShape) -> ov.Output:
    was = old.get_partial_shape()
    if was.rank.is_static and was.rank == shape.rank:
        shape = ov.PartialShape([a if a.is_dynamic else b for a, b in zip(was, shape, strict=True)])
    return ov.op.Parameter(old.get_element_type(), shape).output(0)


def _either(first: ov.PartialShape, second: ov.PartialShape) -> ov.PartialShape:
    if first.rank.is_dynamic or first.rank != second.rank:
        return ov.PartialShape.dynamic()
    return ov.PartialShape([a if a == b else ov.Dimension() for a, b in zip(first, second, strict=True)])


def _number(output: ov.Output) -> int | None:
    """The one value of a tensor, if shapes and constants decide it. OpenVINO tells it only as a size."""
    try:
        sizes = ops.reshape(ops.convert(output, ov.Type.i64), [1], False)
        size = ops.broadcast(ops.constant(0), sizes).get_output_partial_shape(0)[0]
    except input_checks.FAILURES:
        return None
    return int(size.get_length()) if size.is_static else None


def _cloned(op: ov.Node, inputs: list[ov.Output]) -> list[ov.Output]:
    """A twin of an extension, which Python can only make by cloning a model that holds it."""
    real = op.input_values()
    blanks = {
        port: ov.op.Parameter(*signature(given))
        for port, given in enumerate(inputs)
        if given.get_node().get_type_name() != "Constant"
    }
    with uninterrupted():
        try:
            for port, blank in blanks.items():
                op.input(port).replace_source_output(blank.output(0))
            twin = ov.Model([ov.op.Result(each) for each in op.outputs()], list(blanks.values())).clone()
            twin.validate_nodes_and_infer_types()
        except input_checks.FAILURES as error:
            raise RuntimeError(str(error)) from error
        finally:
            for port in blanks:
                op.input(port).replace_source_output(real[port])
    return [result.input_value(0) for result in twin.get_results()]
