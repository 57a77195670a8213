"""Reading and making constants. A Constant and the operators that decompress it are one weight."""

import math
from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import openvino as ov

from graphlab.graph.placeholder import Placeholder
from graphlab.graph.traversal import post_order
from graphlab.opset.dtypes import holding_dtype, min_shape, numpy_dtype
from graphlab.opset.traits import WINDOWED

CRASH_ON_REVALIDATION = WINDOWED
"""Validating one of these again kills the process if its input's rank has dropped. A new one only raises."""


class Stage(IntEnum):
    """How far along a decompression chain an operator is."""

    STORED = 1
    WIDENED = 2
    QUANTIZED = 3
    SCALED = 4


def stage(op: ov.Node, op_type: str, sources: Sequence[Stage | None]) -> Stage | None:
    """The operator's stage in a weight, given those of its producers. None if it is not part of one."""
    if op_type == "Constant":
        return Stage.STORED
    if not sources or None in sources:
        return None
    if op_type == "Convert" and op.get_output_element_type(0).is_real():
        if sources[0] is not Stage.STORED:
            return sources[0]
        stored = op.get_input_element_type(0)
        if stored.bitwidth <= 8 or (stored.is_integral() and stored.bitwidth <= 32):
            return Stage.QUANTIZED
        return Stage.WIDENED if stored.bitwidth < op.get_output_element_type(0).bitwidth else None
    if op_type == "Subtract" and sources[0] is Stage.QUANTIZED:
        return Stage.QUANTIZED
    if op_type == "Multiply" and Stage.QUANTIZED in sources:
        return Stage.SCALED
    if op_type == "Reshape" and sources[0] is Stage.SCALED:
        return Stage.SCALED
    return None


def chain(op: ov.Node) -> list[ov.Node]:
    """`op` and all operators upstream of it, in topological order. Meant for constant tensors."""
    return post_order([op], lambda each: [source.get_node() for source in each.input_values()])


def stored_constant(op: ov.Node) -> ov.Node:
    """The Constant that holds the weight's values, and not its scales or zero points."""
    if op.get_type_name() == "Constant":
        return op
    return max((part for part in chain(op) if part.get_type_name() == "Constant"), key=_likelihood_of_values)


def _likelihood_of_values(constant: ov.Node) -> tuple[bool, int, int]:
    bits = constant.get_element_type().bitwidth
    # 64-bit constants in a chain are Reshape targets.
    return bits < 64, math.prod(min_shape(constant.get_output_partial_shape(0))), -bits


def stored_bytes(op: ov.Node) -> int:
    """The size of the weight in a file, with its scales and zero points."""
    if op.get_type_name() == "Constant":
        return int(op.get_byte_size())
    return sum(part.get_byte_size() for part in chain(op) if part.get_type_name() == "Constant")


def read_value(op: ov.Node, index: int = 0) -> np.ndarray | None:
    """The value of an output that depends only on constants. None if OpenVINO cannot evaluate it.

    The array is read-only. For a plain Constant it is a view, and costs nothing. Types that NumPy
    lacks are widened: `Constant.data` would label bf16 as float16 and leave u4 packed.
    """
    if isinstance(op, Placeholder):
        return None
    if op.get_type_name() == "Constant" and numpy_dtype(op.get_element_type()) is not None:
        array = op.data.reshape(min_shape(op.get_output_partial_shape(0)))
    elif op.get_type_name() == "Constant" and op.get_element_type() == ov.Type.string:
        array = np.array(op.get_value_strings()).reshape(min_shape(op.get_output_partial_shape(0)))
    else:
        tensor = _evaluate(op, index)
        if tensor is not None and numpy_dtype(tensor.element_type) is None:
            tensor = _widen(tensor)
        if tensor is None:
            return None
        array = tensor.data
    array.flags.writeable = False
    return array


def _evaluate(op: ov.Node, index: int) -> ov.Tensor | None:
    known: dict[int, list[ov.Tensor]] = {}
    for part in chain(op):
        if part.get_type_name() == "Constant":
            known[part.get_instance_id()] = [part.get_tensor_view()]
            continue
        # In a transaction shapes may be stale, and `evaluate` would write past the end of its output.
        if part.get_type_name() in CRASH_ON_REVALIDATION or not _is_valid(part):
            return None
        inputs = [known[s.get_node().get_instance_id()][s.get_index()] for s in part.input_values()]
        if (outputs := _evaluate_tensors(part, inputs)) is None:
            return None
        known[part.get_instance_id()] = outputs
    return known[op.get_instance_id()][index]


def evaluate_node(op: ov.Node, arrays: Sequence[np.ndarray]) -> list[np.ndarray] | None:
    """The outputs of one operator for these inputs. None if OpenVINO cannot evaluate it."""
    if any(numpy_dtype(port.get_element_type()) is None for port in op.inputs()):
        return None
    outputs = _evaluate_tensors(op, [ov.Tensor(np.array(array, order="C")) for array in arrays])
    return None if outputs is None else [tensor.data.copy() for tensor in outputs]


def _evaluate_tensors(op: ov.Node, inputs: list[ov.Tensor]) -> list[ov.Tensor] | None:
    divides = op.get_type_name() in ("Divide", "Mod", "FloorMod")
    # An integer division by zero kills the process.
    if divides and inputs[1].element_type.is_integral() and not inputs[1].data.all():
        return None
    outputs = [
        ov.Tensor(out.get_element_type(), out.get_shape() if out.get_partial_shape().is_static else [0])
        for out in op.outputs()
    ]
    try:
        return outputs if op.evaluate(outputs, inputs) else None
    except RuntimeError:
        return None


def _is_valid(op: ov.Node) -> bool:
    try:
        op.validate_and_infer_types()
    except RuntimeError:
        return False
    return True


def _widen(tensor: ov.Tensor) -> ov.Tensor | None:
    wider = ov.Type(holding_dtype(tensor.element_type))
    return _evaluate(ov.opset13.convert(ov.op.Constant(tensor), wider), 0)


def make_constant(array: np.ndarray, element: ov.Type) -> ov.Node:
    """A Constant of that element type, with its own copy of the array's values."""
    # OpenVINO converts to NF4 only from f16, which is close enough to tell its 16 values apart.
    held = np.asarray(
        array, dtype=np.float16 if element == ov.Type.nf4 else holding_dtype(element), order="C"
    )
    constant = ov.op.Constant(held)
    if numpy_dtype(element) is not None:
        return constant
    return ov.op.Constant(_evaluate(ov.opset13.convert(constant, element), 0), False)
