"""Arithmetic, activations, conversions, normalizations and reductions."""

import numpy as np

from tests.pytorch.random_cases.draw import F32, Fixed, generates

_DOMAINS = {"Acos": (-1, 1), "Asin": (-1, 1), "Atanh": (-0.9, 0.9), "ErfInv": (-0.9, 0.9), "Tan": (-1.4, 1.4)}
_DOMAINS |= {"Acosh": (1, 9), "Log": (0.1, 9), "Sqrt": (0, 90)}


@generates("Acos Acosh Asin Asinh Atan Atanh Cos Cosh Erf ErfInv Exp Log Sin Sinh Sqrt Tan Tanh")
@generates("HSigmoid HSwish Mish Sigmoid SoftPlus SoftSign")
def real_function(r):
    return [r.uniform(*_DOMAINS.get(r.type, (-6, 6)), *r.shape(0))], {}


@generates("Abs Ceiling Floor Identity Negative Relu Sign")
def signed_function(r):
    return [r.data(*r.shape(0))], {}


@generates("Round")
def rounding(r):
    halves = r.integers(-9, 9, *r.shape()).astype(F32) / r.pick(2, 4)
    return [halves], {"mode": r.pick("half_to_even", "half_away_from_zero")}


@generates("IsFinite IsInf IsNaN")
def special_values(r):
    attrs = {"detect_negative": r.flag(), "detect_positive": r.flag()} if r.type == "IsInf" else {}
    return [r.random.choice(F32([0, -1, np.inf, -np.inf, np.nan]), r.shape())], attrs


def pair(r):
    """Two shapes, and the broadcasting that joins them."""
    shape, mode = r.shape(0), r.pick("numpy", "numpy", "numpy", "none")
    shapes = [shape, shape if mode == "none" else r.broadcastable(shape)]
    return shapes[:: r.pick(1, 1, -1)], {"auto_broadcast": mode}


@generates("Add Subtract Multiply Maximum Minimum SquaredDifference")
@generates("Equal NotEqual Less LessEqual Greater GreaterEqual")
def binary(r):
    shapes, attrs = pair(r)
    dtype = r.pick(F32, F32, np.int32, np.int64)
    return [(r.integers(-6, 6, *shape) / 2).astype(dtype) for shape in shapes], attrs


@generates("Divide Mod FloorMod")
def division(r):
    (first, second), attrs = pair(r)
    dtype = r.pick(F32, np.int32, np.int64)
    divisor = r.random.choice([-4, -2.5, -1, 2, 3, 5], second)
    attrs |= {"m_pythondiv": r.flag()} if r.type == "Divide" else {}
    return [(r.integers(-40, 40, *first) / 2).astype(dtype), np.asarray(divisor, dtype)], attrs


@generates("Power")
def power(r):
    (first, second), attrs = pair(r)
    if r.flag(0.3):
        return [r.integers(-3, 3, *first, dtype=np.int32), r.integers(0, 3, *second, dtype=np.int32)], attrs
    if r.flag():
        return [r.uniform(0.5, 2, *first) * r.pick(1, -1), r.integers(-2, 3, *second, dtype=F32)], attrs
    return [r.uniform(0.5, 3, *first), r.normal(*second)], attrs


@generates("LogicalAnd LogicalOr LogicalXor Xor LogicalNot")
def logical(r):
    shapes, attrs = pair(r)
    operands = [r.normal(*shape) > 0 for shape in shapes]
    return (operands[:1], {}) if r.type == "LogicalNot" else (operands, attrs)


@generates("BitwiseAnd BitwiseOr BitwiseXor BitwiseNot BitwiseLeftShift BitwiseRightShift")
def bitwise(r):
    (first, second), attrs = pair(r)
    dtype, shifts = r.pick(np.int32, np.int8, np.uint8, np.int16, np.uint16), "Shift" in r.type
    other = r.integers(0, 3, *second) if shifts else r.integers(-99, 99, *second)
    operands = [r.integers(0 if shifts else -99, 15, *first).astype(dtype), other.astype(dtype)]
    return (operands[:1], {}) if r.type == "BitwiseNot" else (operands, attrs)


@generates("Select")
def select(r):
    shape = r.shape(0)
    return [r.normal(*r.broadcastable(shape)) > 0, r.normal(*shape), r.normal(*r.broadcastable(shape))], {}


@generates("Clamp")
def clamp(r):
    return [r.data(*r.shape()) * 2], {"min": r.pick(r.real(-4, -1), -3.4e38), "max": r.real(1, 4)}


@generates("Elu Gelu HardSigmoid Selu Swish")
def activation(r):
    numbers = {"HardSigmoid": [(), ()], "Selu": [(1,), (1,)], "Swish": [()] * r.int(0, 1)}.get(r.type, [])
    attrs = {"alpha": r.real(-2, 2)} if r.type == "Elu" else {}
    attrs |= {"approximation_mode": r.pick("erf", "tanh")} if r.version == 7 else {}
    return [r.normal(*r.shape()) * 3, *(Fixed(r.uniform(0.1, 2, *shape)) for shape in numbers)], attrs


@generates("PRelu")
def prelu(r):
    shape = r.shape(1, 4, 2, 3)
    return [r.normal(*shape), r.normal(*r.pick([1], shape[1:2], shape[-1:], r.broadcastable(shape)))], {}


@generates("Softmax LogSoftmax")
def softmax(r):
    shape = r.shape()
    axis = r.axis(len(shape))
    return [r.normal(*shape) * 3], {"axis": axis % len(shape) if r.version == 1 else axis}


@generates("Convert ConvertLike ConvertPromoteTypes")
def convert(r):
    types = [F32, np.float16, np.int32, np.int64, np.int16, np.int8, np.uint8, np.uint16, bool]
    x, like = (np.asarray(r.integers(0, 400, 5) / 4, r.pick(*types)) for _ in range(2))
    x = -x if x.dtype.kind in "fi" and like.dtype.kind != "u" and r.flag() else x
    if r.type == "Convert":
        name = "boolean" if like.dtype == bool else f"{like.dtype.kind}{like.dtype.itemsize * 8}"
        return [x], {"destination_type": name}
    promotion = {"promote_unsafe": True, "pytorch_scalar_promotion": r.flag()}
    return [x, like], {} if r.type == "ConvertLike" else promotion


@generates("FakeQuantize")
def fake_quantize(r):
    shape = r.shape(2)
    ranges = r.pick([], [1, shape[1], *[1] * (len(shape) - 2)], r.broadcastable(shape))
    bounds = [r.uniform(*span, *ranges) for span in ((-2, -0.1), (0.1, 2), (-3, 3), (-3, 3))]
    return [r.normal(*shape), *map(Fixed, bounds)], {"levels": r.pick(2, 3, 16, 255, 256)}


@generates("FakeConvert")
def fake_convert(r):
    operands = r.some([r.normal(*r.shape()) * r.pick(0.01, 1, 300), F32(r.pick(0.5, 4))], F32(0.25))
    return operands, {"destination_type": r.pick("f8e4m3", "f8e5m2")}


@generates("BatchNormInference")
def batch_norm(r):
    shape = r.shape(2, 5)
    x, (gamma, beta, mean) = r.normal(*shape), r.normal(3, shape[1])
    first = [x, gamma, beta] if r.version == 5 else [gamma, beta, x]
    return [*first, mean, r.uniform(0.1, 2, shape[1])], {"epsilon": r.pick(0.0, 1e-5, 0.3)}


@generates("MVN")
def mvn(r):
    shape = r.shape(3 if r.version == 2 else 1, 5, 3)
    attrs = {"normalize_variance": r.flag(0.7), "eps": r.pick(1e-3, 0.3)}
    if r.version == 2:
        return [r.normal(*shape)], {**attrs, "across_channels": r.flag()}
    attrs["eps_mode"] = r.pick("inside_sqrt", "outside_sqrt")
    return [r.normal(*shape), Fixed(r.axes(len(shape)))], attrs


@generates("GroupNormalization")
def group_norm(r):
    groups, each = r.ints(2, 1, 3)
    x = r.normal(r.int(1, 2), groups * each, *r.shape(1, 3, 3))
    return [x, *r.normal(2, groups * each)], {"num_groups": groups, "epsilon": r.pick(1e-4, 0.3)}


@generates("NormalizeL2")
def normalize_l2(r):
    shape = r.shape()
    attrs = {"eps": r.pick(1e-6, 1.5), "eps_mode": r.pick("add", "max")}
    return [r.normal(*shape), Fixed(r.axes(len(shape), 0))], attrs


@generates("GRN")
def grn(r):
    return [r.normal(*r.shape(2, 4))], {"bias": r.real(0.01, 2)}


@generates("LRN")
def lrn(r):
    attrs = {"alpha": r.real(0.1, 2), "beta": r.real(0.3, 1), "bias": r.pick(1.0, 1.0, 2.0, 2.0, 1.5)}
    attrs["size"] = r.pick(1, 3, 3, 5, 5, 4)
    return [r.normal(*r.ints(4, 1, 6)), Fixed(r.pick([1], [2, 3]))], attrs


@generates("ReduceL1 ReduceL2 ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum")
@generates("ReduceLogicalAnd ReduceLogicalOr")
def reduction(r):
    shape = r.shape(1, 4, 1, 3)
    x = r.normal(*shape) if r.type == "ReduceProd" else r.data(*shape)
    return [x > 0 if "Logical" in r.type else x, Fixed(r.axes(len(shape), 0))], {"keep_dims": r.flag()}


@generates("CumSum")
def cum_sum(r):
    shape = r.shape()
    return [r.data(*shape), r.axis(len(shape))], {"exclusive": r.flag(), "reverse": r.flag()}


@generates("TopK")
def top_k(r):
    shape, stable = r.shape(), r.version == 11 and r.flag()
    axis = r.axis(len(shape))
    attrs = {"axis": axis, "mode": r.pick("max", "min"), "sort": r.pick("value", "index")}
    attrs |= {"index_element_type": r.pick("i32", "i64")} | ({"stable": stable} if r.version == 11 else {})
    x = r.integers(0, 2, *shape, dtype=F32) if stable else r.distinct(*shape)
    return [x, r.int(1, shape[axis])], attrs


@generates("Unique")
def unique(r):
    shape = r.shape(1, 3, 1, 4)
    attrs = {key: r.pick("i32", "i64") for key in ("index_element_type", "count_element_type")}
    x = r.integers(0, r.pick(1, 4), *shape, dtype=r.pick(F32, np.int32))
    return r.some([x], Fixed(r.axis(len(shape)))), {**attrs, "sorted": r.flag()}


@generates("Bucketize SearchSorted")
def search(r):
    leading = r.shape(0, 2) if r.type == "SearchSorted" else []
    borders, x = np.sort(r.integers(0, 9, *leading, 4, dtype=F32)), r.integers(-1, 10, *leading, 5, dtype=F32)
    attrs = {"output_type": r.pick("i32", "i64")}
    if r.type == "Bucketize":
        return [x, np.unique(borders)], {**attrs, "with_right_bound": r.flag()}
    return [borders, x], {**attrs, "right_mode": r.flag()}


@generates("NonZero")
def non_zero(r):
    return [r.integers(0, 1, *r.shape(0), dtype=r.pick(F32, bool))], {"output_type": r.pick("i32", "i64")}


@generates("Range")
def number_range(r):
    # The CPU plugin ignores the sign of a step that points away from the end, so none is drawn.
    if r.flag(0.3):
        start, step = r.int(-9, 9), r.pick(-3, -1, 1, 2)
        bounds = np.array([start, start + np.sign(step) * r.int(0, 9), step], np.int32)
    else:
        start, step = r.int(-20, 20) / 10, r.pick(0.1, 0.3, 0.7, 1, 1.5, -0.1, -1.2)
        bounds = F32([start, start + step * r.pick(r.int(0, 12), r.real(0, 9)), step])
    wanted = r.pick("f32", "i32", "i64") if abs(bounds[2]) >= 1 else "f32"
    bounds[1] = bounds[1].round() if wanted != "f32" else bounds[1]
    bounds[1] = bounds[0] if (bounds[1] - bounds[0]) * bounds[2] < 0 else bounds[1]
    return list(bounds), {"output_type": wanted} if r.version == 4 else {}


@generates("Eye")
def eye(r):
    operands = r.some([r.int(1, 4), r.int(1, 4), r.int(-4, 4)], r.shape(1, 2))
    return operands, {"output_type": r.pick("f32", "i32")}


@generates("ShapeOf")
def shape_of(r):
    return [r.normal(*r.shape())], {"output_type": r.pick("i32", "i64")} if r.version == 3 else {}
