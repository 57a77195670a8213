"""Building constant tensors like the model's own, with their decompression, and adding them to the graph."""

from collections.abc import Hashable, Sequence
from itertools import islice

import numpy as np
import openvino as ov

from graphlab.edits.steps import Attach
from graphlab.edits.transaction import Transaction
from graphlab.edits.validate import input_checks
from graphlab.errors import EditRejected
from graphlab.graph.constants import Stage, make_constant, read_value, stage, stored_constant
from graphlab.graph.graph import TOP_LEVEL, BodyRef, NodeRecord, TensorRef
from graphlab.opset import schema
from graphlab.text import unique_name


def copy_rt_info(old: ov.Node, new: ov.Node) -> None:
    """`rt_info` marks a Convert as decompression, which stops OpenVINO from folding it into f32 weights."""
    info = old.get_rt_info()
    # Iterating to the end raises a C++ exception, which takes longer than all the rest.
    for key, value in islice(info.items(), len(info)):
        new.set_rt_info(value, key)


class ConstantBuilder:
    """Makes new operators in place of old ones. They join the graph only in `attach`."""

    def __init__(self, tx: Transaction) -> None:
        self.tx = tx
        self.memo: dict[Hashable, ov.Output] = {}
        self._origins: dict[int, ov.Node] = {}
        """The old operator for each new one, by instance id."""
        self._attached: dict[int, str] = {}
        self.replaced: dict[str, tuple[NodeRecord, bool | None, str]] = {}
        """For the name of each old node: its record, its frozen mark, and the name of the first new node."""

    def in_place_of(self, old: ov.Node, new: ov.Node) -> ov.Node:
        self._origins[new.get_instance_id()] = old
        # A part of a decompression keeps its name, unless a node of the graph has that name too.
        new.set_friendly_name(unique_name(old.get_friendly_name(), self.tx.graph.records))
        return new

    def rebuild(self, old: ov.Node, inputs: Sequence[ov.Output]) -> ov.Node:
        """The same operator on other inputs."""
        if (operator := schema.operator_of(old)) is None:
            raise EditRejected(schema.no_schema_reason(old))
        new = input_checks.create(operator, inputs, old.get_attributes())
        copy_rt_info(old, new)
        return self.in_place_of(old, new)

    def stored_like(self, old: ov.Node, value: np.ndarray, element: ov.Type) -> ov.Node:
        """A constant with these values. It is stored in 16 bits if `old` is, and if that is exact."""
        if old.get_type_name() == "Constant":
            copy_rt_info(old, new := make_constant(value, element))
            return self.in_place_of(old, new)
        stored = stored_constant(old)
        narrow = stored.get_element_type()
        if narrow.is_real() and element.is_real() and narrow.bitwidth < element.bitwidth:
            with np.errstate(over="ignore"):
                constant = self.in_place_of(stored, make_constant(value, narrow))
            if holds(constant, value):
                new = ov.opset13.convert(constant, element)
                new.set_rt_info("", "decompression_0")
                return self.in_place_of(old, new)
        return self.in_place_of(old, make_constant(value, element))

    def attach(self, output: ov.Output, place: BodyRef = TOP_LEVEL) -> TensorRef:
        """Add the new operators behind a tensor to the graph. A weight's decompression is one node."""
        op, graph = output.get_node(), self.tx.graph
        number = op.get_instance_id()
        if number not in self._origins:
            return op.get_friendly_name(), output.get_index()
        if number not in self._attached:
            old = graph.records.get(self._origins[number].get_friendly_name())
            inputs = op.input_values()
            stages = [
                Stage.STORED if each.get_node().get_type_name() == "Constant" else None for each in inputs
            ]
            is_decompression = op.get_type_name() == "Convert" and stage(op, "Convert", stages)
            if not inputs or is_decompression or old is None or old.type == "Constant":
                op_type, sources = "Constant", []
            else:
                op_type, sources = old.type, [self.attach(source, place) for source in inputs]
            record = NodeRecord(self.tx.unique_name(op_type), op, op_type, sources, *place)
            self.tx.do(Attach(record))
            self._attached[number] = record.name
            if old is not None:
                self.replaced.setdefault(old.name, (old, graph.frozen.get(old.name), record.name))
        return self._attached[number], output.get_index()

    def take_names(self) -> None:
        """Drop the old nodes that are no longer used, and give their names and marks to the new ones."""
        tx = self.tx
        tx.drop_dangling()
        for name, (old, mark, new) in self.replaced.items():
            if name not in tx.graph.records and new in tx.graph.records:
                tx.rename(new, name)
                tx.mark(name, mark)
                tx.set_names((name, 0), old.op.output(0).get_names())


def holds(op: ov.Node, value: np.ndarray) -> bool:
    """Whether a constant operator gives exactly these values."""
    actual = read_value(op)
    return actual is not None and np.array_equal(actual, value, equal_nan=True)
