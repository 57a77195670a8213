"""Operands: a tensor of the model, or numbers that become a constant."""

from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected
from graphlab.graph import lookup
from graphlab.graph.constants import read_value
from graphlab.graph.graph import BodyRef, TensorRef
from graphlab.graph.handles import Node, Subgraph, Tensor
from graphlab.graph.names import serialize_tensor
from graphlab.opset.dtypes import holding_dtype, type_name

Operand = TensorRef | np.ndarray

SMALL = 64
"""The largest number of values that a script writes as a literal."""


def tensor(tx: Transaction, target: Any) -> TensorRef:
    ref = lookup.tensor(tx.graph, target)._ref
    tx.mention(ref[0])
    return ref


def operand(tx: Transaction, value: Any) -> Operand:
    if isinstance(value, Node) and value._graph is not tx.graph and value.type == "Constant":
        value = value.outputs[0]
    # A constant of another session stands for its value. This session's node of that name may differ.
    foreign = isinstance(value, Tensor) and value._graph is not tx.graph and value.node._record.constant
    if isinstance(value, str | Node | Tensor | Subgraph) and not foreign:
        return tensor(tx, value)
    return numbers(value)


def numbers(value: Any) -> np.ndarray:
    """An array of the user's numbers. It may be a view of their array, so it must not be kept."""
    if isinstance(value, Tensor) and (constant := value.value) is not None:
        value = constant
    if hasattr(value, "detach"):
        value = value.detach().cpu()
    try:
        array = np.asarray(value.data if isinstance(value, ov.Tensor) else value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise EditRejected("the numbers do not form an array: do all rows have the same length?") from error
    if array.dtype.kind not in "biuf":
        raise EditRejected(
            f"expected a tensor, a number, a list of numbers or an array, and got {value!r:.60}"
        )
    return array


def fits(array: np.ndarray, element: ov.Type) -> bool:
    """Whether the element type can represent these numbers. A floating-point type may round them."""
    if element.is_dynamic() or element == ov.Type.string:
        return False
    dtype = holding_dtype(element)
    if not array.size or (array.dtype == dtype and element.bitwidth >= 8):
        return True
    with np.errstate(all="ignore"):
        cast = array.astype(dtype)
        if dtype.kind == "f":
            return bool(np.array_equal(np.isinf(cast), np.isinf(array)))
        if dtype.kind != "b" and element.bitwidth < 8:
            low = -(2 ** (element.bitwidth - 1)) if element.is_signed() else 0
            if cast.min() < low or cast.max() >= low + 2**element.bitwidth:
                return False
        return bool(np.array_equal(cast, array))


def constant(tx: Transaction, array: np.ndarray, element: ov.Type, place: BodyRef) -> TensorRef:
    if not fits(array, element):
        shown = array.tolist() if array.size <= 8 else "these numbers"
        raise EditRejected(f"the type there is {type_name(element)}, which cannot hold {shown}")
    return tx.constant(array, element, place)


def natural_type(array: np.ndarray) -> ov.Type:
    """The array's own element type, except that f64 becomes f32, as users expect of Python floats."""
    is_double = array.dtype.kind == "f" and array.itemsize > 4
    return ov.Type.f32 if is_double else ov.Type(array.dtype.newbyteorder("="))


def into_body(tx: Transaction, ref: TensorRef, place: BodyRef) -> TensorRef:
    """The tensor for a consumer in the body `place`. A constant from another body is copied."""
    record = tx.graph.records[ref[0]]
    if record.place == place:
        return ref
    if record.constant and (value := read_value(record.op, ref[1])) is not None:
        return tx.constant(value, tx.graph.output(ref).get_element_type(), place)
    where = f"inside a body of {record.parent!r}" if record.parent else f"outside {place[0]!r}"
    reason = f"{record.name!r} is {where}, and a tensor cannot cross the boundary of a body"
    raise EditRejected(reason, nodes=[record.name])


def serialize(tx: Transaction, value: Operand, made: TensorRef | None = None) -> Any:
    """The operand as an argument of a `Call`. A large array becomes a view of its Constant, `made`."""
    if not isinstance(value, np.ndarray):
        return serialize_tensor(tx.graph, value)
    if value.size > SMALL:
        view = read_value(tx.graph.records[made[0]].op) if made else None
        return value.copy() if view is None else view.reshape(value.shape)
    return value.tolist() if value.size and value.dtype.name in ("float64", "int64", "bool") else value.copy()
