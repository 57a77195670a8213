"""A dry run that continues through Ifs, loops, state and extensions, to follow a new batch size."""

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
    """Follows the first iteration of a loop. An axis that OpenVINO inferred as dynamic stays dynamic."""

    def __init__(
        self,
        graph: Graph,
        adjust: Callable[[NodeRecord, list[ov.Output]], ov.Node | None],
        crossed: Callable[[str, str], None],
    ) -> None:
        """`adjust` is called for each node except Ifs and loops. It may return a changed copy to use.

        `crossed(producer, consumer)` is called for each tensor that enters or leaves a body.
        """
        super().__init__(graph, keep_going=True)
        self._adjust, self._crossed = adjust, crossed

    def _outputs(self, record: NodeRecord, inputs: list[ov.Output]) -> list[ov.Output] | None:
        if record.type in ROOTS:
            return None
        if record.type in CONTROL_FLOW:
            return self._through_bodies(record, inputs)
        if copy := self._adjust(record, inputs):
            return list(copy.outputs())
        if record.type == "ReadValue":
            # Version 3 has the shape of its initial value, and later ones that of their variable.
            return inputs if record.op.get_type_info().version_id == "opset3" else record.op.outputs()
        return super()._outputs(record, inputs) or _cloned_outputs(record.op, inputs)

    def _through_bodies(self, record: NodeRecord, inputs: list[ov.Output]) -> list[ov.Output] | None:
        graph, branches = self._graph, [0]
        if record.type == "If":
            branches = [0, 1] if (taken := _scalar_value(inputs[0])) is None else [0 if taken else 1]
        shapes: dict[int, ov.PartialShape] = {}
        for body in branches:
            self._enter(record, body, inputs)
            for entry in output_descriptions(record.op, body):
                source = graph.records[entry.result.get_friendly_name()].sources[0]
                if source[0] in self._unknown:
                    return None
                self._crossed(source[0], record.name)
                shape = ov.PartialShape(self._output(source).get_partial_shape())
                if entry.slicing and shape.rank.is_static and len(shape):
                    iterations = self._iterations(record, inputs)
                    shape[entry.slicing.axis] = -1 if iterations is None else iterations * entry.slicing.part
                shapes[entry.output] = _common_shape(shapes.get(entry.output, shape), shape)
        return [_placeholder(record.op.output(index), shapes[index]) for index in sorted(shapes)]

    def _enter(self, record: NodeRecord, body: int, inputs: list[ov.Output]) -> None:
        consumers: set[str] = set()
        for entry in input_descriptions(record.op, body):
            name, old = entry.parameter.get_friendly_name(), entry.parameter.output(0)
            shape = ov.PartialShape(inputs[entry.port].get_partial_shape())
            if entry.slicing and shape.rank.is_static:
                shape[entry.slicing.axis] = entry.slicing.part
            self._crossed(record.sources[entry.port][0], name)
            if signature(new := _placeholder(old, shape)) != signature(old):
                self._copies[name, 0] = new
                consumers.update(self._graph.successors(name))
        self.run(consumers)

    def _iterations(self, loop: NodeRecord, inputs: list[ov.Output]) -> int | None:
        if loop.type == "TensorIterator":
            sliced = ((entry.slicing, inputs[entry.port]) for entry in input_descriptions(loop.op))
            return next(
                (slicing.iterations(given.get_partial_shape()) for slicing, given in sliced if slicing), None
            )
        iterations = loop.op.get_num_iterations()
        return (
            None
            if iterations < 0
            else _scalar_value(inputs[0])
            if inputs[0] != loop.op.input_value(0)
            else iterations
        )


def _placeholder(old: ov.Output, shape: ov.PartialShape) -> ov.Output:
    was = old.get_partial_shape()
    if was.rank.is_static and was.rank == shape.rank:
        shape = ov.PartialShape([a if a.is_dynamic else b for a, b in zip(was, shape, strict=True)])
    return ov.op.Parameter(old.get_element_type(), shape).output(0)


def _common_shape(first: ov.PartialShape, second: ov.PartialShape) -> ov.PartialShape:
    if first.rank.is_dynamic or first.rank != second.rank:
        return ov.PartialShape.dynamic()
    return ov.PartialShape([a if a == b else ov.Dimension() for a, b in zip(first, second, strict=True)])


def _scalar_value(output: ov.Output) -> int | None:
    """A scalar's value, if shapes and constants determine it. OpenVINO exposes it only as a dimension."""
    try:
        sizes = ops.reshape(ops.convert(output, ov.Type.i64), [1], False)
        size = ops.broadcast(ops.constant(0), sizes).get_output_partial_shape(0)[0]
    except input_checks.FAILURES:
        return None
    return int(size.get_length()) if size.is_static else None


def _cloned_outputs(op: ov.Node, inputs: list[ov.Output]) -> list[ov.Output]:
    """The outputs of a copy of an extension. Python can copy one only by cloning a model around it."""
    real = op.input_values()
    placeholders = {
        port: ov.op.Parameter(*signature(given))
        for port, given in enumerate(inputs)
        if given.get_node().get_type_name() != "Constant"
    }
    with uninterrupted():
        try:
            for port, placeholder in placeholders.items():
                op.input(port).replace_source_output(placeholder.output(0))
            copy = ov.Model(
                [ov.op.Result(each) for each in op.outputs()], list(placeholders.values())
            ).clone()
            copy.validate_nodes_and_infer_types()
        except input_checks.FAILURES as error:
            raise RuntimeError(str(error)) from error
        finally:
            for port in placeholders:
                op.input(port).replace_source_output(real[port])
    return [result.input_value(0) for result in copy.get_results()]
