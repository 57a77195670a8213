"""The operators that are written as ONNX nodes directly. Each translation returns the name of its result."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import openvino as ov

from graphlab.formats.onnx import quantizers
from graphlab.formats.onnx.match import key
from graphlab.formats.onnx.writer import Writer, known_value, onnx_type
from graphlab.opset.dtypes import numpy_dtype

Translation = Callable[[Writer], str]

_SAME_NAME = (
    "Abs Acos Acosh Add Asin Asinh Atan Atanh Ceiling:Ceil Cos Cosh Equal Erf Exp Floor Greater Identity "
    "GreaterEqual:GreaterOrEqual LessEqual:LessOrEqual Log LogicalAnd:And LogicalNot:Not LogicalOr:Or "
    "LogicalXor:Xor Maximum:Max Minimum:Min Negative:Neg Power:Pow Relu Sigmoid Sign Sin Sinh "
    "Less SoftPlus:Softplus SoftSign:Softsign Sqrt Subtract:Sub Tan Tanh"
)
_RESIZES: dict[str, dict[str, Any]] = {
    "nearest": {"mode": "nearest"},
    "linear": {"mode": "linear"},
    "cubic": {"mode": "cubic"},
    "bilinear_pillow": {"mode": "linear", "antialias": 1, "exclude_outside": 1},
}


def _plain(op_type: str) -> Translation:
    def write(w: Writer) -> str:
        # Old opsets take no integers in Max and Min, and do not broadcast them.
        w.require(w.opset >= 12 or op_type not in ("Max", "Min") or (w.opset >= 8 and _is_float(w)))
        return w.add(op_type, *w.inputs)

    return write


def _is_float(w: Writer) -> bool:
    return bool(w.op.get_input_element_type(0).is_real())


def _convert(w: Writer) -> str:
    source, target = w.op.get_input_element_type(0), w.op.get_output_element_type(0)
    w.require(numpy_dtype(source) or w.op.input_value(0).get_node().get_type_name() == "Constant")
    return w[0] if source == target else w.add("Cast", w[0], to=onnx_type(target))


def _divide(w: Writer) -> str:
    if _is_float(w) or not w.attrs["m_pythondiv"]:
        return w.add("Div", w[0], w[1])
    # ONNX rounds toward zero, which is one too high if the remainder and the divisor differ in sign.
    quotient = w.add("Div", w[0], w[1])
    remainder = w.add("Sub", w[0], w.add("Mul", quotient, w[1]))
    too_high = w.add("Less", w.add("Mul", remainder, w[1]), w.like_input(0))
    return w.add("Sub", quotient, w.add("Cast", too_high, to=onnx_type(w.op.get_input_element_type(0))))


def _clamp(w: Writer) -> str:
    w.require(_is_float(w))
    limit = float(np.finfo(numpy_dtype(w.op.get_input_element_type(0)) or np.float32).max)
    low, high = (min(max(float(w.attrs[name]), -limit), limit) for name in ("min", "max"))
    if w.opset < 11:
        return w.add("Clip", w[0], min=low, max=high)
    return w.add("Clip", w[0], w.like_input(low), w.like_input(high))


def _hard_sigmoid(w: Writer) -> str:
    return w.add("HardSigmoid", w[0], alpha=1 / 6, beta=0.5)


def _swish(w: Writer) -> str:
    scaled = w.add("Mul", *w.inputs) if len(w.inputs) == 2 else w[0]
    return w.add("Mul", w[0], w.add("Sigmoid", scaled))


def _gelu(w: Writer) -> str:
    tanh = str(w.attrs.get("approximation_mode")).lower() == "tanh"
    if w.opset >= 20:
        return w.add("Gelu", w[0], approximate="tanh" if tanh else "none")
    if tanh:
        cube = w.add("Mul", w.add("Pow", w[0], w.like_input(3)), w.like_input(0.044715))
        curve = w.add("Tanh", w.add("Mul", w.add("Add", w[0], cube), w.like_input(math.sqrt(2 / math.pi))))
    else:
        curve = w.add("Erf", w.add("Div", w[0], w.like_input(math.sqrt(2))))
    return w.add("Mul", w.add("Mul", w[0], w.add("Add", curve, w.like_input(1))), w.like_input(0.5))


def _prelu(w: Writer) -> str:
    slope = w.known(1)
    if slope.size == 1:
        return w.add("LeakyRelu", w[0], alpha=float(slope.item()))
    if slope.ndim == 1 and w.rank() > 2:
        w.require(w.op.get_input_partial_shape(0)[1] == ov.Dimension(slope.size))
        return w.add("PRelu", w[0], w.like_input(slope.reshape(-1, *[1] * (w.rank() - 2))))
    return w.add("PRelu", w[0], w[1])


def _softmax(op_type: str) -> Translation:
    def write(w: Writer) -> str:
        axis, last = w.attrs["axis"] % w.rank(), w.rank() - 1
        if w.opset >= 13 or axis == last:
            return w.add(op_type, w[0], axis=axis)
        order = _swapped(w.rank(), axis, last)
        return w.add("Transpose", w.add(op_type, w.add("Transpose", w[0], perm=order), axis=last), perm=order)

    return write


def _swapped(rank: int, first: int, second: int) -> list[int]:
    return [{first: second, second: first}.get(axis, axis) for axis in range(rank)]


def _matmul(w: Writer) -> str:
    def operand(port: int, transposed: bool) -> str:
        if not transposed or (rank := w.rank(port)) < 2:
            return w[port]
        return w.add("Transpose", w[port], perm=_swapped(rank, rank - 2, rank - 1))

    return w.add("MatMul", operand(0, w.attrs["transpose_a"]), operand(1, w.attrs["transpose_b"]))


def _window(w: Writer) -> dict[str, Any]:
    mode, strides = str(w.attrs["auto_pad"]).lower(), list(w.attrs["strides"])
    found: dict[str, Any] = {"strides": strides}
    if any(each != 1 for each in w.attrs.get("dilations", ())):
        found["dilations"] = list(w.attrs["dilations"])
    if mode.startswith("same"):
        w.require("dilations" not in found)
        found["auto_pad"] = mode.upper()
    elif mode != "valid":
        found["pads"] = [*w.attrs["pads_begin"], *w.attrs["pads_end"]]
        w.require(len(found["pads"]) == 2 * len(strides) and min(found["pads"]) >= 0)
    return found


def _group_convolution(w: Writer) -> str:
    w.require(w.op.get_input_partial_shape(1).is_static)
    groups, rows, *rest = w.op.get_input_shape(1)
    weight = w.add("Reshape", w[1], w.constant([groups * rows, *rest]))
    return w.add("Conv", w[0], weight, group=groups, **_window(w))


def _pool(op_type: str, w: Writer, **attributes: Any) -> str:
    window, kernel = _window(w), list(w.attrs["kernel"])
    w.require(str(w.attrs["rounding_type"]).lower() == "floor" and "auto_pad" not in window and _is_float(w))
    w.require(not any(key(indices) in w.read for indices in w.op.outputs()[1:]))
    w.require(all(pad < size for pad, size in zip(window.get("pads", ()), kernel * 2, strict=False)))
    return w.add(op_type, w[0], kernel_shape=kernel, **window, **attributes)


def _reduce(op_type: str) -> Translation:
    def write(w: Writer) -> str:
        w.require(_is_float(w) or op_type in ("ReduceSum", "ReduceProd"))
        return w.with_axes(op_type, w[0], w.axes(1), keepdims=int(w.attrs["keep_dims"]))

    return write


def _mvn(w: Writer) -> str:
    w.require(len(w.inputs) == 2)
    axes, eps = w.axes(1), w.like_input(w.attrs["eps"])
    centered = w.add("Sub", w[0], w.with_axes("ReduceMean", w[0], axes))
    if not w.attrs["normalize_variance"]:
        return centered
    variance = w.with_axes("ReduceMean", w.add("Pow", centered, w.like_input(2)), axes)
    if str(w.attrs["eps_mode"]).lower() == "inside_sqrt":
        return w.add("Div", centered, w.add("Sqrt", w.add("Add", variance, eps)))
    return w.add("Div", centered, w.add("Add", w.add("Sqrt", variance), eps))


def _batch_norm(w: Writer) -> str:
    w.require(w.op.get_type_info().version_id == "opset5")
    return w.add("BatchNormalization", *w.inputs, epsilon=float(w.attrs["epsilon"]))


def _reshape(w: Writer) -> str:
    w.require(w.rank(1) == 1)
    target = known_value(w.op.input_value(1))
    if w.attrs["special_zero"] or (target is not None and target.all()) or (target is None and w.opset < 14):
        return w.add("Reshape", w[0], w.int64(1))
    return w.add("Reshape", w[0], w.int64(1), allowzero=1)


def _squeeze(w: Writer) -> str:
    if len(w.inputs) == 1:
        return w.add("Squeeze", w[0])
    rank = w.op.get_output_partial_shape(0).rank
    w.require(rank.is_static and rank.get_length() == w.rank() - len(set(w.axes(1))))
    return w.with_axes("Squeeze", w[0], sorted(set(w.axes(1))))


def _transpose(w: Writer) -> str:
    return w.add("Transpose", w[0], perm=w.axes(1) or list(range(w.rank()))[::-1])


def _gather(w: Writer) -> str:
    w.require(not w.attrs.get("batch_dims"))
    return w.add("Gather", w[0], w.int64(1), axis=w.axes(2)[0])


def _slice(w: Writer) -> str:
    if w.opset < 10:
        w.require(set(w.integers(3)) == {1} and len(w.inputs) == 5)
        return w.add("Slice", w[0], starts=w.integers(1), ends=w.integers(2), axes=w.axes(4))
    return w.add("Slice", w[0], w.int64(1), w.int64(2), w.int64(4) if len(w.inputs) == 5 else "", w.int64(3))


def _strided_slice(w: Writer) -> str:
    w.require(not any(any(w.attrs[f"{kind}_mask"]) for kind in ("new_axis", "shrink_axis", "ellipsis")))
    starts, ends = w.integers(1), w.integers(2)
    w.require(len(w.inputs) == 3 or set(w.integers(3)) == {1})
    for limits, mask, whole in ((starts, "begin_mask", 0), (ends, "end_mask", 2**63 - 1)):
        for axis in np.flatnonzero(w.attrs[mask][: len(limits)]):
            limits[axis] = whole
    if w.opset < 10:
        return w.add("Slice", w[0], starts=starts, ends=ends)
    return w.add("Slice", w[0], w.constant(starts), w.constant(ends))


def _split(w: Writer) -> str:
    (axis,) = w.axes(1)
    lengths = [output.get_partial_shape()[axis] for output in w.op.outputs()]
    w.require(all(each.is_static for each in lengths))
    sizes = [each.get_length() for each in lengths]
    if w.opset < 13:
        result = w.add("Split", w[0], axis=axis, split=sizes)
    else:
        result = w.add("Split", w[0], w.constant(sizes), axis=axis)
    w.nodes[-1].output.extend(w.names[key(output)] for output in w.op.outputs()[1:])
    return result


def _broadcast(w: Writer) -> str:
    w.require(str(w.attrs["mode"]).lower() in ("numpy", "bidirectional"))
    return w.add("Expand", w[0], w.int64(1))


def _select(w: Writer) -> str:
    element = w.op.get_output_element_type(0)
    if element.bitwidth >= 32 or element.is_real():
        return w.add("Where", *w.inputs)
    # ONNX Runtime has no Where for booleans and narrow integers.
    wide = [w.add("Cast", name, to=onnx_type(ov.Type.i32)) for name in w.inputs[1:]]
    return w.add("Cast", w.add("Where", w[0], *wide), to=onnx_type(element))


def _range(w: Writer) -> str:
    w.require(all(port.get_element_type().is_integral() for port in w.op.inputs()))
    return w.as_output_type(w.add("Range", w.int64(0), w.int64(1), w.int64(2)))


def _interpolate(w: Writer) -> str:
    """The resize that `add_preprocessing` makes. Unlike a traced one, it takes images of any size."""
    mode, attrs = str(w.attrs["mode"]).lower(), w.attrs
    w.require(w.op.get_type_info().version_id == "opset11" and len(w.inputs) == 3 and mode in _RESIZES)
    w.require(w.opset >= 13 and w.rank() == 4 and w.op.get_input_element_type(0) == ov.Type.f32)
    w.require(attrs["shape_calculation_mode"] == "sizes" and not attrs["antialias"])
    w.require(attrs["coordinate_transformation_mode"] == "half_pixel")
    w.require(attrs["nearest_mode"] == "round_prefer_floor" and w.axes(2) in ([1, 2], [2, 3]))
    w.require(not any([*attrs["pads_begin"], *attrs["pads_end"]]))
    options = dict(_RESIZES[mode])
    if mode == "cubic":
        options["cubic_coeff_a"] = float(attrs["cube_coeff"])
    # ONNX Runtime has every mode only for channels-first images.
    channels_last = w.axes(2) == [1, 2]
    data = w.add("Transpose", w[0], perm=[0, 3, 1, 2]) if channels_last else w[0]
    kept = w.add("Slice", w.add("Shape", data), w.constant([0]), w.constant([2]))
    result = w.add("Resize", data, "", "", w.add("Concat", kept, w.int64(1), axis=0), **options)
    return w.add("Transpose", result, perm=[0, 2, 3, 1]) if channels_last else result


OPERATORS: dict[str, Translation] = {
    **{names.split(":")[0]: _plain(names.split(":")[-1]) for names in _SAME_NAME.split()},
    **{
        f"Reduce{kind}": _reduce(f"Reduce{kind}")
        for kind in ("L1", "L2", "Max", "Mean", "Min", "Prod", "Sum")
    },
    "AvgPool": lambda w: _pool("AveragePool", w, count_include_pad=int(not w.attrs["exclude-pad"])),
    "BatchNormInference": _batch_norm,
    "Broadcast": _broadcast,
    "Clamp": _clamp,
    "Concat": lambda w: w.add("Concat", *w.inputs, axis=w.attrs["axis"] % w.rank()),
    "Convert": _convert,
    "ConvertLike": _convert,
    "Convolution": lambda w: w.add("Conv", w[0], w[1], **_window(w)),
    "Divide": _divide,
    "Elu": lambda w: w.add("Elu", w[0], alpha=float(w.attrs["alpha"])),
    "FakeQuantize": quantizers.fake_quantize,
    "Gather": _gather,
    "Gelu": _gelu,
    "GroupConvolution": _group_convolution,
    "HSigmoid": _hard_sigmoid,
    "HSwish": lambda w: w.add("Mul", w[0], _hard_sigmoid(w)),
    "Interpolate": _interpolate,
    "LogSoftmax": _softmax("LogSoftmax"),
    "MVN": _mvn,
    "MatMul": _matmul,
    "MaxPool": lambda w: _pool("MaxPool", w),
    "Mish": lambda w: w.add("Mul", w[0], w.add("Tanh", w.add("Softplus", w[0]))),
    "Multiply": quantizers.multiply,
    "NotEqual": lambda w: w.add("Not", w.add("Equal", w[0], w[1])),
    "PRelu": _prelu,
    "Range": _range,
    "Reshape": _reshape,
    "Select": _select,
    "ShapeOf": lambda w: w.as_output_type(w.add("Shape", w[0])),
    "Slice": _slice,
    "Softmax": _softmax("Softmax"),
    "Split": _split,
    "Squeeze": _squeeze,
    "StridedSlice": _strided_slice,
    "Swish": _swish,
    "Transpose": _transpose,
    "Unsqueeze": lambda w: w.with_axes("Unsqueeze", w[0], sorted(w.axes(1, w.rank() + len(w.integers(1))))),
    "VariadicSplit": _split,
}
