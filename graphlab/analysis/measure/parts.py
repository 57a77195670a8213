"""`Part`: the nodes between some tensors of a float model, run as a model of their own."""

from collections.abc import Collection, Sequence
from typing import Any

import openvino as ov
import openvino.opset13 as ops

from graphlab.graph.graph import Graph, TensorRef
from graphlab.opset.traits import QUANTIZERS, RANDOM
from graphlab.runtime.worker.engine import Job, Settings
from graphlab.runtime.worker.remote_model import RemoteModel
from graphlab.runtime.worker.shared_arrays import Store

_NOT_CUT = RANDOM | QUANTIZERS
"""A cut changes which integer kernels a quantized model gets, and so its results."""

Tensors = dict[TensorRef, Any]
"""Arrays, or `SharedArray`s."""


class Part:
    """Computes `refs` from the model's inputs and the `known` tensors."""

    def __init__(
        self, graph: Graph, known: Collection[TensorRef], refs: Sequence[TensorRef], extensions: Sequence[Any]
    ) -> None:
        self._outputs = outputs = [ref for ref in dict.fromkeys(refs) if ref not in known]
        self.nodes = graph.upstream([name for name, _ in outputs], stop=set(known))
        consumed = {ref for name in self.nodes for ref in graph.records[name].sources}
        fed = [(name, 0) for name in graph.parameters if name in self.nodes]
        self._inputs = inputs = [*(ref for ref in known if ref in consumed), *fed]
        self._remote = RemoteModel(lambda: _model(graph, inputs, outputs), extensions)

    def run(self, values: Tensors, settings: Settings, store: Store | None = None) -> Tensors:
        """`values` and the results. With `store`, the results stay in that file."""
        if not self._outputs:
            return values
        job = Job([values[ref] for ref in self._inputs], settings, store=store)
        return values | dict(zip(self._outputs, self._remote.infer(job), strict=True))


def can_cut(graph: Graph) -> bool:
    """A state must be outside all bodies and have an initial value, which a part can read in its place."""
    return not any(
        each.type in _NOT_CUT or (each.type == "ReadValue" and (each.parent or not each.sources))
        for each in graph.records.values()
    )


def _model(graph: Graph, inputs: Sequence[TensorRef], outputs: Sequence[TensorRef]) -> ov.Model:
    """A model that computes `outputs` from `inputs`. It holds only the weights between them."""
    copy = graph.model.clone()
    found = {op.get_friendly_name(): op for op in copy.get_ordered_ops()}
    results = [ops.result(found[name].output(index)) for name, index in outputs]
    parameters = []
    for name, index in inputs:
        output = found[name].output(index)
        parameters.append(ops.parameter(output.get_partial_shape(), output.get_element_type()))
        for consumer in output.get_target_inputs():
            consumer.replace_source_output(parameters[-1].output(0))
    # A state stays if the part computes its next value, since plugins have quicker kernels for that pattern.
    # Each sample starts from the initial state, so the initial value can stand in for any other.
    inside = graph.upstream([name for name, _ in outputs], stop=set(inputs))
    reads = {op.get_variable_id(): op for op in found.values() if op.get_type_name() == "ReadValue"}
    sinks = []
    for sink in (sink for sink in copy.get_sinks() if sink.get_type_name() == "Assign"):
        ends = sink.input_value(0).get_node(), reads[sink.get_variable_id()]
        if all(op.get_friendly_name() in inside for op in ends):
            sinks.append(sink)
    for variable in reads.keys() - {sink.get_variable_id() for sink in sinks}:
        for consumer in reads[variable].output(0).get_target_inputs():
            consumer.replace_source_output(reads[variable].input_value(0))
    return ov.Model(results, sinks, parameters)
