"""The tensor that a node would get without the quantizers before it. Other consumers keep theirs."""

from collections.abc import Callable

import numpy as np
import openvino as ov

from graphlab.edits.build import node as nodes
from graphlab.edits.build.weights import copy_rt_info
from graphlab.edits.transaction import Transaction
from graphlab.edits.validate import input_checks
from graphlab.graph.constants import read_value
from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.opset import schema
from graphlab.opset.traits import QUANTIZERS, RESHAPES, SELECTIONS, WEIGHTS

_MOVES_VALUES = (
    RESHAPES
    | SELECTIONS
    | {
        *("Transpose", "Concat", "MaxPool", "AdaptiveMaxPool", "ReduceMax", "Pad", "Broadcast", "Tile"),
        *("DepthToSpace", "SpaceToDepth", "ShuffleChannels", "Identity"),
    }
)
"""A quantizer before one of these also quantizes its output, so NNCF often puts it there."""


def copy_operator(tx: Transaction, record: NodeRecord, sources: list[TensorRef]) -> ov.Node | None:
    """The same operator on other inputs, not yet in the graph. None if it cannot be built from attributes."""
    if (operator := schema.operator_of(record.op)) is None:
        return None
    op = input_checks.create(operator, [tx.graph.output(ref) for ref in sources], record.op.get_attributes())
    copy_rt_info(record.op, op)
    return op


class FloatInputs:
    def __init__(self, tx: Transaction, was_inserted: Callable[[NodeRecord], bool]) -> None:
        """`was_inserted` says whether a quantizer is known to have been added to a float model."""
        self._tx, self._graph, self._was_inserted = tx, tx.graph, was_inserted
        self._found: dict[TensorRef, TensorRef] = {}
        self.copies: dict[NodeRecord, str] = {}
        """The name of the copy of each node between a quantizer and its consumer."""

    def of(self, ref: TensorRef) -> TensorRef:
        if ref not in self._found:
            self._found[ref] = self._find(ref)
        return self._found[ref]

    def _find(self, ref: TensorRef) -> TensorRef:
        graph, record = self._graph, self._graph.records[ref[0]]
        if record.constant or not graph.output(ref).get_element_type().is_real():
            return ref
        if record.type not in _MOVES_VALUES:
            return self._before_quantizer(record) or ref
        if record not in self.copies:
            sources = [self.of(each) for each in record.sources]
            if sources == record.sources or (op := copy_operator(self._tx, record, sources)) is None:
                return ref
            self.copies[record] = self._tx.attach(op, sources, record.place)
        return self.copies[record], ref[1]

    def _before_quantizer(self, last: NodeRecord) -> TensorRef | None:
        """For a quantizer, or the end of ONNX's QuantizeLinear and DequantizeLinear."""
        record, scale, shift, integers = last, np.float32(1), np.float32(0), False
        while record.type in ("Multiply", "Subtract", "Convert") and not (
            integers and record.type != "Convert"
        ):
            values = self._constants(record)
            if values is None:
                return None
            if record.type == "Multiply":
                scale = scale * values[0]
            elif record.type == "Subtract":
                shift = shift - scale * values[0]
            integers |= record.op.get_input_element_type(0).is_integral()
            record = self._graph.records[record.sources[0][0]]
        if record.type not in QUANTIZERS or (record is not last and not integers):
            return None
        source = record.sources[0]
        if record.type == "FakeConvert" or self._was_inserted(record):
            return source
        if (limits := self._constants(record)) is None:
            return None
        low, high, new_low, new_high = (np.asarray(each, np.float64) for each in limits)
        slope = scale * np.divide(
            new_high - new_low, high - low, where=high != low, out=np.ones(np.broadcast(*limits).shape)
        )
        offset = shift + scale * new_low - slope * low
        # Converters drop a Relu or Relu6 before a quantizer, since its range clips the same values.
        if not low.any() and self._graph.records[source[0]].type in ("Add", *WEIGHTS):
            relu6 = np.allclose(high, 6, atol=0.05)
            source = self._build(
                "Clamp" if relu6 else "Relu", source, last, {"min": 0, "max": 6} if relu6 else {}
            )
        # A quantizer may also scale: its two ranges differ then.
        if not np.allclose(slope, 1, atol=2e-3):
            source = self._build("Multiply", source, last, {}, slope)
        if not np.all(np.abs(offset) <= 2e-3 * np.abs(slope * (high - low))):
            source = self._build("Add", source, last, {}, offset)
        same_type = self._graph.output(source).get_element_type() == last.op.get_output_element_type(0)
        return source if same_type else None

    def _constants(self, record: NodeRecord) -> list[np.ndarray] | None:
        records = self._graph.records
        values = [
            read_value(records[name].op, index)
            for name, index in record.sources[1:]
            if records[name].constant
        ]
        known = [value for value in values if value is not None]
        return known if len(known) == len(record.sources) - 1 else None

    def _build(
        self,
        op_type: str,
        source: TensorRef,
        beside: NodeRecord,
        attrs: dict[str, int],
        *operands: np.ndarray,
    ) -> TensorRef:
        return nodes.build(self._tx, op_type, [source, *operands], attrs, beside.place)[0]
