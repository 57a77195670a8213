"""What would become of the nodes after a change, worked out on throwaway twins of them."""

import math
from collections.abc import Iterable

import networkx as nx
import openvino as ov

from graphlab.edits.validate import input_checks
from graphlab.edits.validate.shape_errors import Mismatch, explain
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.opset import schema
from graphlab.opset.dtypes import min_shape, signature

_MOST_AXES = 64


def may_set_shapes(output: ov.Output) -> bool:
    """Whether the tensor is small enough for its values to decide a shape, as axes and sizes do."""
    shape = output.get_partial_shape()
    if shape.is_static:
        return math.prod(min_shape(shape)) <= _MOST_AXES
    return bool(shape.rank.is_dynamic or len(shape) <= 1)


class DryRun:
    """It stops at control flow, state and extensions, which cannot be built. `DeepForecast` goes on."""

    def __init__(self, graph: Graph, *, always: bool = False) -> None:
        """With `always`, go on past a mismatch, on the branches that do not depend on it."""
        self.passed: list[str] = []
        self._graph, self._always = graph, always
        self._twins: dict[TensorRef, ov.Output] = {}
        self._unknown: set[str] = set()

    def run(self, changed: Iterable[str]) -> Mismatch | None:
        """`changed` are the nodes whose inputs are not what their shapes were inferred from."""
        graph, unknown, dirty, first = self._graph, self._unknown, set(changed), None
        for name in nx.topological_sort(graph.nx.subgraph(graph.downstream(dirty))):
            record = graph.records[name]
            if any(source in unknown for source, _ in record.sources):
                unknown.add(name)
            if name in unknown or not (name in dirty or any(ref in self._twins for ref in record.sources)):
                continue
            inputs = [self._output(ref) for ref in record.sources]
            try:
                outputs = self._outputs(record, inputs) if inputs else None
                if outputs is not None and len(outputs) != record.op.get_output_size():
                    raise RuntimeError("its number of outputs would change. Add a new node instead")
            except RuntimeError as error:
                first, outputs = first or Mismatch(explain(record.op, inputs, error), error), None
                if not self._always:
                    break
            if outputs is None:
                unknown.add(name)
                continue
            self.passed.append(name)
            for index, output in enumerate(outputs):
                if may_set_shapes(output) or signature(output) != signature(record.op.output(index)):
                    self._twins[name, index] = output
        return first

    def _output(self, ref: TensorRef) -> ov.Output:
        return self._twins[ref] if ref in self._twins else self._graph.output(ref)

    def _outputs(self, record: NodeRecord, inputs: list[ov.Output]) -> list[ov.Output] | None:
        """Those of the node's twin on these inputs; None if there is no telling."""
        operator = schema.operator_of(record.op)
        return (
            input_checks.create(operator, inputs, record.op.get_attributes()).outputs() if operator else None
        )
