"""`set_value`: changing a constant for all its consumers."""

from typing import Any

import numpy as np

from graphlab.edits.build import operands
from graphlab.edits.history import History
from graphlab.edits.ops import targets
from graphlab.edits.ops.replace import replace_node
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected, Suggestion
from graphlab.graph.graph import TensorRef
from graphlab.graph.names import serialize_tensor
from graphlab.opset.dtypes import format_shape, shape_of


def set_value(history: History, tensor: Any, array: Any) -> None:
    graph = history.graph
    with history.edit(f"set the value of {targets.tensor_title(graph, tensor)}") as tx:
        write_value(tx, operands.tensor(tx, tensor), operands.numbers(array))


def write_value(tx: Transaction, old: TensorRef, array: np.ndarray) -> None:
    """One recorded `set_value`, for an edit that makes many of them and infers shapes once."""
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
    replace_node(tx, [old[0]], old[0], [(old, new)] if graph.consumers(old) else [], new[0], [new[0]])


def constant_like(tx: Transaction, array: np.ndarray, old: TensorRef, *, fill: bool) -> TensorRef:
    """A constant of the old tensor's type. A flat list of the right length takes a constant's shape too."""
    record, output = tx.graph.records[old[0]], tx.graph.output(old)
    element, shape = output.get_element_type(), output.get_partial_shape()
    if record.constant and shape.is_static and array.ndim < 2 and len(shape) > array.ndim:
        sizes = tuple(shape.to_shape())
        if array.size == np.prod(sizes):
            array = array.reshape(sizes)
        elif fill and array.ndim == 0 and element.is_real():
            array = np.broadcast_to(array, sizes)
    return operands.constant(
        tx, array, operands.natural_type(array) if element.is_dynamic() else element, record.place
    )
