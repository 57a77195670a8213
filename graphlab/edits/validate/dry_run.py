"""Dry-run shape inference on temporary copies of the nodes."""

import math
from collections.abc import Iterable

import networkx as nx
import openvino as ov

from graphlab.edits.validate import input_checks
from graphlab.edits.validate.shape_errors import Mismatch
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.opset import schema
from graphlab.opset.dtypes import min_shape, signature

_MAX_RANK = 64


def may_set_shapes(output: ov.Output) -> bool:
    """Whether the tensor is small enough for its values to determine a shape, as axes and sizes do."""
    shape = output.get_partial_shape()
    if shape.is_static:
        return math.prod(min_shape(shape)) <= _MAX_RANK
    return bool(shape.rank.is_dynamic or len(shape) <= 1)


class DryRun:
    """Stops at nodes without a schema: control flow, state and extensions. See `ControlFlowDryRun`."""

    def __init__(self, graph: Graph, *, keep_going: bool = False) -> None:
        """With `keep_going`, continue after a mismatch with the nodes that do not depend on it."""
        self.passed: list[str] = []
        self._graph, self._keep_going = graph, keep_going
        self._copies: dict[TensorRef, ov.Output] = {}
        self._unknown: set[str] = set()

    def run(self, changed: Iterable[str]) -> Mismatch | None:
        """`changed` are the nodes whose inputs have changed since their shapes were inferred."""
        graph, unknown, dirty, first = self._graph, self._unknown, set(changed), None
        for name in nx.topological_sort(graph.nx.subgraph(graph.downstream(dirty))):
            record = graph.records[name]
            if any(source in unknown for source, _ in record.sources):
                unknown.add(name)
            if name in unknown or not (name in dirty or any(ref in self._copies for ref in record.sources)):
                continue
            inputs = [self._output(ref) for ref in record.sources]
            try:
                outputs = self._outputs(record, inputs) if inputs else None
                if outputs is not None and len(outputs) != record.op.get_output_size():
                    raise RuntimeError("its number of outputs would change. Add a new node instead")
            except RuntimeError as error:
                first, outputs = first or Mismatch.at(record.op, inputs, error), None
                if not self._keep_going:
                    break
            if outputs is None:
                unknown.add(name)
                continue
            self.passed.append(name)
            for index, output in enumerate(outputs):
                if may_set_shapes(output) or signature(output) != signature(record.op.output(index)):
                    self._copies[name, index] = output
        return first

    def _output(self, ref: TensorRef) -> ov.Output:
        return self._copies[ref] if ref in self._copies else self._graph.output(ref)

    def _outputs(self, record: NodeRecord, inputs: list[ov.Output]) -> list[ov.Output] | None:
        """The outputs of a copy of the node on these inputs. None if they cannot be inferred."""
        if operator := schema.operator_of(record.op):
            return list(input_checks.create(operator, inputs, record.op.get_attributes()).outputs())
        return None
