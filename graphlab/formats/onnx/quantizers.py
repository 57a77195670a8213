"""Writing quantizers and 8-bit weights as QuantizeLinear and DequantizeLinear."""

from typing import Any

import numpy as np
import openvino as ov

from graphlab.formats.onnx.match import key
from graphlab.formats.onnx.writer import Writer, known_value


def fake_quantize(w: Writer) -> str:
    """A pair of nodes for 8 bits with an integer zero point. Other quantizers are left to the exporter."""
    levels = w.attrs["levels"]
    low, high, out_low, out_high = np.broadcast_arrays(
        *(w.known(port).astype(float) for port in (1, 2, 3, 4))
    )
    w.require(levels <= 256 and w.op.get_input_element_type(0) == ov.Type.f32)
    w.require((high > low).all() and (out_high > out_low).all())
    scale, out_scale = (high - low) / (levels - 1), (out_high - out_low) / (levels - 1)
    zero, out_zero = -low / scale, -out_low / out_scale
    for each in (zero, out_zero):
        w.require(
            np.abs(each - each.round()).max() < 0.02 and 0 <= each.round().min() <= each.round().max() <= 255
        )
    axis = _axis(w, scale.shape, w.rank())
    w.require(axis is not None)
    assert axis is not None

    def operands(step: np.ndarray, offset: np.ndarray) -> list[str]:
        shape = [-1] if axis else []
        return [
            w.constant(step.reshape(shape), np.float32),
            w.constant(offset.round().reshape(shape), np.uint8),
        ]

    if (weight := known_value(w.op.input_value(0))) is not None:
        stored = w.constant(((weight.clip(low, high) - low) / scale).round(), np.uint8)
        return w.add("DequantizeLinear", stored, *operands(out_scale, out_zero), **axis)
    data = w[0] if levels == 256 else w.add("Min", w[0], w.like_input(high))
    first = operands(scale, zero)
    same = np.array_equal(low, out_low) and np.array_equal(high, out_high)
    stored = w.add("QuantizeLinear", data, *first, **axis)
    return w.add("DequantizeLinear", stored, *(first if same else operands(out_scale, out_zero)), **axis)


def multiply(w: Writer) -> str:
    """DequantizeLinear if the Multiply scales an 8-bit weight, for each tensor or along one axis."""
    return _dequantized_weight(w) or w.add("Mul", w[0], w[1])


def _dequantized_weight(w: Writer) -> str | None:
    op, zero = w.op.input_value(0).get_node(), np.zeros(())
    if op.get_type_name() == "Subtract" and (offset := known_value(op.input_value(1))) is not None:
        op, zero = op.input_value(0).get_node(), offset
    if op.get_type_name() != "Convert" or op.get_element_type() != ov.Type.f32 or w.opset < 10:
        return None
    stored = op.input_value(0)
    if stored.get_node().get_type_name() != "Constant" or stored.get_element_type() not in (
        ov.Type.i8,
        ov.Type.u8,
    ):
        return None
    scale, dtype = known_value(w.op.input_value(1)), stored.get_element_type().to_dtype()
    if (
        scale is None
        or key(stored) not in w.names
        or stored.get_partial_shape() != w.op.get_output_partial_shape(0)
    ):
        return None
    scale, zero = np.broadcast_arrays(scale, zero)
    axis = _axis(w, scale.shape, len(stored.get_shape()))
    if axis is None or not np.array_equal(zero, zero.astype(dtype)):
        return None
    shape = [-1] if axis else []
    operands = w.constant(scale.reshape(shape), np.float32), w.constant(zero.reshape(shape), dtype)
    return w.add("DequantizeLinear", w.names[key(stored)], *operands, **axis)


def _axis(w: Writer, shape: tuple[int, ...], rank: int) -> dict[str, Any] | None:
    """The `axis` attribute for scales of this shape, or None if ONNX cannot take them."""
    axes = [rank - len(shape) + axis for axis, size in enumerate(shape) if size > 1]
    if len(shape) > rank or len(axes) > 1 or (axes and w.opset < 13):
        return None
    return {"axis": axes[0]} if axes else {}
