"""Builds the nodes that take the place of an inner normalization."""

from collections.abc import Sequence

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.edits.build.outputs import replace_all_uses_with
from graphlab.edits.build.weights import ConstantBuilder
from graphlab.edits.transaction import Transaction
from graphlab.graph.constants import make_constant, read_value, stored_bytes, stored_constant
from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.inner.formula import NotFusable
from graphlab.opset.dtypes import holding_dtype
from graphlab.opset.traits import ELEMENTWISE, RESHAPES


def data_ends(query: GraphQuery, names: Sequence[str]) -> tuple[TensorRef, TensorRef]:
    """The input and the output of a normalization's nodes, which are in topological order."""
    members, sources = set(names), (ref for name in names for ref in query.graph.records[name].sources)
    outside = (ref for ref in sources if ref[0] not in members)
    data = (ref for ref in outside if not query.is_from_shapes(ref) and not query.is_broadcast_constant(ref))
    reads_values = (ref for ref in data if any(each.name in members for each in query.consumers(ref)))
    return next(reads_values), (names[-1], 0)


class Replacement:
    """New nodes in the body of the old ones. New constants get the old ones' names and marks."""

    def __init__(self, tx: Transaction, names: Sequence[str]) -> None:
        self.tx, self.names = tx, list(names)
        self.growth = 0
        """The bytes by which the layer's weights grew."""
        self._place = tx.graph.records[names[-1]].place
        self._new: list[str] = []
        self._successors: list[tuple[str, str, bool | None]] = []

    def require_unlocked(self, *names: str) -> None:
        if locked := next((name for name in names if self.tx.locks(name)), None):
            raise NotFusable(f"{locked!r} is frozen")

    def add(self, operator: str, *sources: TensorRef, **attrs: object) -> TensorRef:
        op = getattr(ops, operator)(*map(self.tx.graph.output, sources), **attrs)
        self._new.append(self.tx.attach(op, sources, self._place))
        return self._new[-1], 0

    def converted(self, ref: TensorRef, element: ov.Type) -> TensorRef:
        same = self.tx.graph.output(ref).get_element_type() == element
        return ref if same else self.add("convert", ref, destination_type=element)

    def integers(self, values: Sequence[int]) -> TensorRef:
        return self.tx.constant(np.array(values), ov.Type.i64, self._place)

    def constant(self, values: np.ndarray, element: ov.Type, like: TensorRef | None = None) -> TensorRef:
        """With `like`, it is stored as that weight is if that is exact, and takes its name."""
        old = like and self.weight(like)
        if not old or old.op.get_element_type() != element:
            return self.tx.constant(values, element, self._place)
        if self._is_shared(old):
            return self._succeeding(old, self.tx.constant(values, element, self._place))
        builder = ConstantBuilder(self.tx)
        stored = builder.stored_like(old.op, values.astype(holding_dtype(element)), element)
        return self._succeeding(old, builder.attach(stored.output(0), self._place))

    def rescaled(self, old: NodeRecord, factors: np.ndarray) -> TensorRef | None:
        """A quantized weight times `factors`, with the same integers. None unless its scales are float32."""
        parts = [old.op]
        while parts[-1].get_type_name() == "Reshape":
            parts.append(parts[-1].input_value(0).get_node())
        product = parts.pop()
        if product.get_type_name() != "Multiply" or product.get_element_type().bitwidth < 32:
            return None
        operands = product.input_values()
        integers = stored_constant(old.op).get_instance_id()
        port = int(stored_constant(operands[0].get_node()).get_instance_id() == integers)
        scale = operands[port].get_node()
        if self._is_shared(old) or (values := read_value(scale)) is None:
            return None
        factors = factors.reshape(tuple(product.get_output_shape(0)))
        for axis in range(factors.ndim):
            first = factors.take([0], axis)
            factors = first if np.all(factors == first) else factors
        builder = ConstantBuilder(self.tx)
        new_scale = make_constant(values * factors, product.get_element_type())
        # Other weights may use the old scales, so the new ones cannot have their name.
        new_scale.set_friendly_name(self.tx.unique_name(f"{old.name}/scale"))
        operands[port] = new_scale.output(0)
        new = builder.rebuild(product, operands)
        for reshape in reversed(parts):
            new = builder.rebuild(reshape, [new.output(0), reshape.input_value(1)])
        return self._succeeding(old, builder.attach(new.output(0), self._place))

    def _is_shared(self, weight: NodeRecord) -> bool:
        graph = self.tx.graph
        while len(consumers := graph.consumers((weight.name, 0))) == 1:
            weight = graph.records[consumers[0][0]]
            if weight.type not in RESHAPES:
                return False
        return True

    def _succeeding(self, old: NodeRecord, new: TensorRef) -> TensorRef:
        self._successors.append((new[0], old.name, self.tx.graph.frozen.get(old.name)))
        return new

    def weight(self, ref: TensorRef) -> NodeRecord | None:
        """The constant of which the tensor is a reshaped view."""
        record = self.tx.graph.records[ref[0]]
        while record.type in RESHAPES:
            record = self.tx.graph.records[record.sources[0][0]]
        return record if record.type == "Constant" else None

    def set_operand(self, record: NodeRecord, port: int, new: TensorRef) -> None:
        tx, old = self.tx, self.weight(record.sources[port])
        tx.connect(record.name, port, new)
        tx.drop_dangling()
        if old and record.type != "Add":
            freed = 0 if old.name in tx.graph.records else stored_bytes(old.op)
            self.growth += stored_bytes(tx.graph.records[new[0]].op) - freed

    def finish(self, source: TensorRef, old: TensorRef, new: TensorRef) -> str:
        """Moves the consumers of `old` to `new`, and returns its name. A new node takes the old name."""
        tx, graph = self.tx, self.tx.graph
        self._read_shapes_from(source, old)
        mark, tensor_names = graph.frozen.get(old[0]), graph.output(old).get_names()
        tx.set_names(new, graph.output(new).get_names() | tensor_names)
        replace_all_uses_with(tx, old, new)
        tx.discard(old[0])
        tx.drop_dangling()
        for name in self._new:
            tx.mark(name, mark)
        for name, earlier, earlier_mark in self._successors:
            tx.mark(name, earlier_mark)
            if earlier not in graph.records:
                tx.rename(name, earlier)
        if new[0] not in self._new:
            return new[0]
        tx.rename(new[0], old[0])
        return old[0]

    def _read_shapes_from(self, source: TensorRef, end: TensorRef) -> None:
        """A ShapeOf must not keep the old nodes alive, if their input has the same shape."""
        graph = self.tx.graph
        shape = graph.output(source).get_partial_shape()
        for ref in ((name, 0) for name in self.names if name in graph.records and name != end[0]):
            if graph.output(ref).get_partial_shape() == shape and graph.records[ref[0]].type in ELEMENTWISE:
                readers = [each for each in graph.consumers(ref) if graph.records[each[0]].type == "ShapeOf"]
                replace_all_uses_with(self.tx, ref, source, readers)
