"""Weights: a Constant and the chain that decompresses it count as one thing."""

import math
from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import openvino as ov

from graphlab.opset.dtypes import holding_dtype, min_shape, numpy_dtype

CRASH_ON_REVALIDATION = frozenset(
    {"Convolution", "GroupConvolution", "BinaryConvolution", "DeformableConvolution"}
    | {"ConvolutionBackpropData", "GroupConvolutionBackpropData", "MaxPool", "AvgPool"}
)
"""Validating one of these again kills the process if its input has lost axes. A new twin only raises."""


class Stage(IntEnum):
    """How far along a decompression chain an operator is."""

    STORED = 1
    WIDENED = 2
    QUANTIZED = 3
    SCALED = 4


def stage(op: ov.Node, kind: str, sources: Sequence[Stage | None]) -> Stage | None:
    """The operator's place in a weight, given those of its sources; None if it is no part of one."""
    if kind == "Constant":
        return Stage.STORED
    if not sources or None in sources:
        return None
    if kind == "Convert" and op.get_output_element_type(0).is_real():
        if sources[0] is not Stage.STORED:
            return sources[0]
        stored = op.get_input_element_type(0)
        if stored.bitwidth <= 8 or (stored.is_integral() and stored.bitwidth <= 32):
            return Stage.QUANTIZED
        return Stage.WIDENED if stored.bitwidth < op.get_output_element_type(0).bitwidth else None
    if kind == "Subtract" and sources[0] is Stage.QUANTIZED:
        return Stage.QUANTIZED
    if kind == "Multiply" and Stage.QUANTIZED in sources:
        return Stage.SCALED
    if kind == "Reshape" and sources[0] is Stage.SCALED:
        return Stage.SCALED
    return None


def chain(op: ov.Node) -> list[ov.Node]:
    """`op` and all the operators above it, in topological order. Meant for constant tensors."""
    ordered: dict[int, ov.Node] = {}
    stack = [op]
    while stack:
        sources = [source.get_node() for source in stack[-1].input_values()]
        if waiting := [source for source in sources if source.get_instance_id() not in ordered]:
            stack.extend(reversed(waiting))
        else:
            top = stack.pop()
            ordered[top.get_instance_id()] = top
    return list(ordered.values())


def stored_constant(op: ov.Node) -> ov.Node:
    """The Constant that holds the weight's numbers, as opposed to its scales and zero points."""
    if op.get_type_name() == "Constant":
        return op
    return max((part for part in chain(op) if part.get_type_name() == "Constant"), key=_rank_as_payload)


def _rank_as_payload(constant: ov.Node) -> tuple[bool, int, int]:
    bits = constant.get_element_type().bitwidth
    # 64-bit constants in a chain are Reshape targets.
    return bits < 64, math.prod(min_shape(constant.get_output_partial_shape(0))), -bits


def stored_bytes(op: ov.Node) -> int:
    """What the weight takes in a file, with its scales and zero points."""
    if op.get_type_name() == "Constant":
        return int(op.get_byte_size())
    return sum(part.get_byte_size() for part in chain(op) if part.get_type_name() == "Constant")


def read_value(op: ov.Node, index: int = 0) -> np.ndarray | None:
    """The value of an output that depends on constants alone; None if OpenVINO cannot work it out.

    The array is read-only. For a plain Constant it is a view, and costs nothing. Types that NumPy
    lacks are widened: `Constant.data` would label bf16 as float16 and leave u4 packed.
    """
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
        outputs = [
            ov.Tensor(out.get_element_type(), out.get_shape() if out.get_partial_shape().is_static else [0])
            for out in part.outputs()
        ]
        try:
            if not part.evaluate(outputs, inputs):
                return None
        except RuntimeError:
            return None
        known[part.get_instance_id()] = outputs
    return known[op.get_instance_id()][index]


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
    held = np.asarray(array, dtype=holding_dtype(element), order="C")
    constant = ov.op.Constant(held)
    if numpy_dtype(element) is not None:
        return constant
    return ov.op.Constant(_evaluate(ov.opset13.convert(constant, element), 0), False)
