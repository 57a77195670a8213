"""Returning nodes to float: their weights, their inputs, and the mark that keeps them in FP32."""

from collections.abc import Mapping

import numpy as np

from graphlab.edits.history import History
from graphlab.edits.ops.replace import replace_node
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected, GraphlabWarning, Suggestion
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.opset.traits import QUANTIZERS, WEIGHTS
from graphlab.precision.float_inputs import FloatInputs, copy_operator
from graphlab.precision.float_weights import (
    FloatWeights,
    bias_of,
    earlier_graphs,
    edited_since_quantizing,
    find_weights,
    similarity,
    smoothing_scale,
)
from graphlab.precision.stored import (
    computes_on_integers,
    fp32_mark,
    is_quantized,
    keeps_fp32,
    stored_precision,
    unrounded_value,
    weight_ports,
    weight_record,
)
from graphlab.text import join_names

_ROUNDING = {"int8": 0.99, "int4": 0.95, "f16": 0.9999}
"""The least similarity to the float weights that rounding alone explains."""


class ToFloat:
    def __init__(
        self, tx: Transaction, history: History, source: Graph | Mapping[str, np.ndarray] | None
    ) -> None:
        """`source` has the float weights: a model, or arrays by the name of their consumer."""
        self._tx, self._graph, self._history, self._source = tx, tx.graph, history, source
        self._inputs = FloatInputs(tx, self._was_inserted)
        self._replaced: dict[NodeRecord, str] = {}
        self._rounded: list[str] = []
        self._unlike: list[str] = []
        self.taken: dict[str, np.ndarray] = {}
        """The arrays that were taken from `source`, by the name of their consumer."""

    def run(self, names: list[str]) -> None:
        tx, graph = self._tx, self._graph
        for name in names:
            if name in graph.records:
                self._convert(graph.records[name])
        tx.drop_dangling()
        for old, new in (self._replaced | self._inputs.copies).items():
            if old.name not in graph.records and new in graph.records:
                tx.rename(new, old.name)
                for index, output in enumerate(old.op.outputs()):
                    tx.set_names((old.name, index), output.get_names())
        if self._rounded:
            advice = Suggestion.of("weights_from", "Give the float model as weights_from=.")
            reason = f"No float weights were found for {join_names(self._rounded)}, so they stay rounded."
            tx.warnings.append(
                GraphlabWarning(reason, code="rounded", nodes=self._rounded, suggestions=[advice])
            )
        if self._unlike:
            reason = (
                f"The float weights for {join_names(self._unlike)} differ from the quantized ones by more "
                "than rounding. Check that they are from the same model."
            )
            tx.warnings.append(GraphlabWarning(reason, code="other_weights", nodes=self._unlike))

    def _was_inserted(self, quantizer: NodeRecord) -> bool:
        graphs = earlier_graphs(self._history)
        return any(
            quantizer.name not in each.records and quantizer.sources[0][0] in each.records for each in graphs
        )

    def _was_edited(self, ref: TensorRef) -> bool:
        return edited_since_quantizing(self._history, weight_record(self._graph, ref).name)

    def _convert(self, record: NodeRecord) -> None:
        tx, graph = self._tx, self._graph
        if computes_on_integers(record):
            raise EditRejected(
                f"{record.name!r} computes on integers, and has no quantizer to remove", nodes=[record.name]
            )
        sources, ports = list(record.sources), weight_ports(graph, record)
        data = [port for port in range(len(sources)) if port not in ports]
        for port in ports:
            if stored_precision(graph, sources[port]) != "f32":
                sources[port], unscaled = self._weights(record, port)
                if unscaled:
                    sources[0], data = self._inputs.of(unscaled), [each for each in data if each]
        for port in data:
            sources[port] = self._inputs.of(sources[port])
        if keeps_fp32(record.op) or (op := copy_operator(tx, record, sources)) is None:
            for port, ref in enumerate(sources):
                tx.connect(record.name, port, ref)
            return
        for key, value in fp32_mark().items():
            op.set_rt_info(value, key)
        new = tx.attach(op, sources, record.place)
        pairs = list(zip(graph.outputs(record.name), graph.outputs(new), strict=True))
        replace_node(tx, [record.name], record.name, pairs, new, [new])

    def _weights(self, record: NodeRecord, port: int) -> tuple[TensorRef, TensorRef | None]:
        """The float constant for a port, and the first input without SmoothQuant's scale, if any."""
        graph, ref = self._graph, record.sources[port]
        if (own := read_value(graph.records[ref[0]].op, ref[1])) is None:
            return ref, None
        smoothed = smoothing_scale(graph, record) if port == 1 else None
        found = self._find(record, port, own * smoothed[1] if smoothed else own)
        if found is None:
            exact = unrounded_value(graph, ref)
            if exact is None and record.type in WEIGHTS:
                self._rounded.append(record.name)
            return self._constant(record, ref, own if exact is None else exact), None
        if found.similarity < _ROUNDING.get(stored_precision(graph, ref), 0):
            self._unlike.append(record.name)
        if self._source is not None:
            self.taken[record.name] = found.values
        bias = bias_of(graph, record) if is_quantized(graph, ref) else None
        if (
            bias
            and found.bias is not None
            and not self._tx.locks(bias[0].name)
            and not self._was_edited(bias[0].sources[bias[1]])
        ):
            self._restore_bias(*bias, found.bias)
        return self._constant(record, ref, found.values), smoothed[0] if smoothed else None

    def _find(self, record: NodeRecord, port: int, values: np.ndarray) -> FloatWeights | None:
        source = self._source
        if isinstance(source, Mapping):
            if (given := source.get(record.name)) is None:
                return None
            if given.shape != values.shape:
                reason = f"the weights for {record.name!r} must have the shape {list(values.shape)}"
                raise EditRejected(reason, nodes=[record.name])
            bias = bias_of(self._graph, record)
            return FloatWeights(given, source.get(bias[0].name) if bias else None, similarity(values, given))
        quantized = is_quantized(self._graph, record.sources[port])
        if source is None and self._was_edited(record.sources[port]):
            return None
        for graph in earlier_graphs(self._history) if source is None else [source]:
            found = find_weights(graph, record, port, values)
            # FP16 weights that are unlike the earlier ones were changed by `apply`, and stay.
            if found and (quantized or source is not None or found.similarity >= _ROUNDING["f16"]):
                return found
        if source is not None and quantized and record.type in WEIGHTS:
            raise EditRejected(
                f"the other model has no float weights like those of {record.name!r}", nodes=[record.name]
            )
        return None

    def _restore_bias(self, add: NodeRecord, port: int, values: np.ndarray) -> None:
        ref = add.sources[port]
        own = read_value(self._graph.records[ref[0]].op, ref[1])
        if own is not None and own.size == values.size and not np.array_equal(own.ravel(), values.ravel()):
            self._tx.connect(add.name, port, self._constant(add, ref, values.reshape(own.shape)))
            if self._source is not None:
                self.taken[add.name] = values

    def _constant(self, consumer: NodeRecord, old: TensorRef, values: np.ndarray) -> TensorRef:
        new = self._tx.constant(values, self._graph.output(old).get_element_type(), consumer.place)
        self._replaced.setdefault(self._graph.records[old[0]], new[0])
        return new


def convertible(graph: Graph, name: str) -> bool:
    """Whether a node computes in floating point, or has weights."""
    record = graph.records[name]
    if record.constant or record.type in (*QUANTIZERS, "Parameter", "Result", "Assign"):
        return False
    return record.type in WEIGHTS or any(
        output.get_element_type().is_real() for output in record.op.outputs()
    )
