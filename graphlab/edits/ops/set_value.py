"""`set_value`: changing a constant for all its consumers."""

from typing import Any

import numpy as np

from graphlab.edits.build import operands
from graphlab.edits.build.compressed import compressed_like
from graphlab.edits.build.slice_constant import ConstantSlicer
from graphlab.edits.history import History
from graphlab.edits.ops import targets
from graphlab.edits.ops.replace import replace_node
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected, Suggestion
from graphlab.graph.constants import stored_bytes, stored_constant
from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.graph.names import serialize_tensor
from graphlab.opset.dtypes import format_shape, shape_of, type_name
from graphlab.text import format_bytes


def set_value(history: History, tensor: Any, array: Any) -> None:
    graph = history.graph
    with history.edit(f"set the value of {targets.tensor_title(graph, tensor)}") as tx:
        ref = operands.tensor(tx, tensor)
        old = graph.records[ref[0]]
        new = graph.records[write_value(tx, ref, operands.numbers(array))]
        if old.type == "Constant" and not tx.accepted:
            _warn_if_decompressed(tx, old, new)


def _warn_if_decompressed(tx: Transaction, old: NodeRecord, new: NodeRecord) -> None:
    was, now = (stored_constant(each.op).get_element_type() for each in (old, new))
    if was != now:
        before, after = (format_bytes(stored_bytes(each.op)) for each in (old, new))
        effect = " Its layer is no longer quantized." if was.bitwidth <= 8 else ""
        tx.warnings.append(
            f"The weight {new.name!r} was stored as {type_name(was)}, which cannot hold these values. "
            f"It is now {type_name(now)}, and takes {after} instead of {before}.{effect}"
        )


def write_value(tx: Transaction, old: TensorRef, array: np.ndarray) -> str:
    """One recorded `set_value`, for an edit that makes many of them. Returns the constant's name."""
    graph = tx.graph
    if not graph.records[old[0]].constant:
        if graph.records[old[0]].type == "Parameter":
            advice = Suggestion.of("make_input_constant", "To make it one, use fix_input.")
        else:
            advice = Suggestion.of("make_constant", "To make it one, use connect or replace.")
        raise EditRejected("it is not a constant", nodes=[old[0]], suggestions=[advice])
    tx.mention(old[0])
    tx.require_unlocked(old[0])
    new = constant_like(tx, array, old, fill=True)
    was, now = (shape_of(graph.output(ref).get_partial_shape()) for ref in (old, new))
    if was != now:
        tx.hint = f"The constant has the shape {format_shape(was)}, and the new values {format_shape(now)}"
    tx.record_call("set_value", serialize_tensor(graph, old), operands.serialize(tx, array, new))
    return replace_node(tx, [old[0]], old[0], [(old, new)] if graph.consumers(old) else [], new[0], [new[0]])


def constant_like(tx: Transaction, array: np.ndarray, old: TensorRef, *, fill: bool) -> TensorRef:
    """A constant of the old tensor's type, which is compressed like the old one if that is exact.

    A flat list of the right length takes a constant's shape too.
    """
    record, output = tx.graph.records[old[0]], tx.graph.output(old)
    element, shape = output.get_element_type(), output.get_partial_shape()
    if record.constant and shape.is_static and array.ndim < 2 and len(shape) > array.ndim:
        sizes = tuple(shape.to_shape())
        if array.size == np.prod(sizes):
            array = array.reshape(sizes)
        elif fill and array.ndim == 0 and element.is_real():
            array = np.broadcast_to(array, sizes)
    is_compressed = record.type == "Constant" and record.op.get_type_name() != "Constant"
    if is_compressed and operands.fits(array, element):
        builder = ConstantSlicer(tx)
        if (new := compressed_like(builder, record.op, array)) and not tx.as_in_version_1():
            return builder.attach(new.output(0), record.place)
    return operands.constant(
        tx, array, operands.natural_type(array) if element.is_dynamic() else element, record.place
    )
