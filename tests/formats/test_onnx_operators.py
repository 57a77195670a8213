import numpy as np
import onnxruntime
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.pytorch.operator_cases import Fed, f32, w, x
from tests.pytorch.test_operators import build
from tests.releases import skip_if_divide_truncates

WINDOW = {"strides": [2, 1], "pads_begin": [1, 0], "pads_end": [0, 1]}
SLICE = {
    "begin_mask": [1, 0],
    "end_mask": [0, 1],
    "new_axis_mask": [],
    "shrink_axis_mask": [],
    "ellipsis_mask": [],
}
POOL = {**WINDOW, "kernel": [2, 3], "rounding_type": "floor"}
CONVOLUTION = {**WINDOW, "dilations": [1, 2]}
CASES = [
    ("AvgPool 1", [x(1, 2, 5, 5)], POOL | {"exclude-pad": True}),
    ("AvgPool 1", [x(1, 2, 5, 5)], POOL | {"exclude-pad": False}),
    ("MaxPool 1", [x(1, 2, 5, 5)], POOL),
    ("Convolution 1", [x(1, 2, 5, 5), w(3, 2, 2, 2)], CONVOLUTION),
    (
        "Convolution 1",
        [x(1, 2, 5, 5), w(3, 2, 2, 2)],
        WINDOW | {"dilations": [1, 1], "auto_pad": "same_lower"},
    ),
    ("GroupConvolution 1", [x(1, 4, 5, 5), w(2, 3, 2, 2, 2)], CONVOLUTION),
    ("BatchNormInference 5", [x(2, 3, 4), w(3), w(3), w(3), abs(w(3))], {"epsilon": 0.1}),
    ("Broadcast 3", [x(3, 1), [2, 3, 4]], {"mode": "numpy"}),
    ("Clamp 1", [x(9)], {"min": -0.5, "max": 0.25}),
    ("Divide 1", [Fed([7, -7, 7, -7, -6]), [2, 2, -2, -2, 3]], {}),
    ("Elu 1", [x(9)], {"alpha": 0.5}),
    ("FakeQuantize 1", [x(99), f32(-1.27), f32(1.27), f32(-1.27), f32(1.27)], {"levels": 255}),
    ("FakeQuantize 1", [x(99), f32(0), f32(1.5), f32(-1), f32(14)], {"levels": 16}),
    ("Gather 8", [x(3, 4), [1, -1], -1], {}),
    ("Gelu 7", [x(9)], {"approximation_mode": "TANH"}),
    ("Gelu 7", [x(9)], {"approximation_mode": "ERF"}),
    ("LogSoftmax 5", [x(2, 3, 4)], {"axis": 1}),
    ("MVN 6", [x(2, 3, 4), [-1]], {"eps": 0.1, "normalize_variance": True, "eps_mode": "OUTSIDE_SQRT"}),
    ("MVN 6", [x(2, 3, 4), [1, 2]], {"eps": 0.1, "normalize_variance": True, "eps_mode": "INSIDE_SQRT"}),
    ("MatMul 1", [x(2, 3, 4), w(5, 3)], {"transpose_a": True, "transpose_b": True}),
    ("NotEqual 1", [Fed([1, 2]), [1, 1]], {}),
    ("PRelu 1", [x(2, 3, 3), w(3)], {}),
    ("ReduceL2 4", [x(2, 3, 4), [-1, 0]], {"keep_dims": False}),
    ("Reshape 1", [x(2, 3, 4), [0, -1]], {"special_zero": True}),
    ("Select 1", [Fed([True, False]), [True, True], [False, False]], {}),
    ("Slice 8", [x(5, 4), [3], [0], [-2], [0]], {}),
    ("Softmax 8", [x(2, 3, 4)], {"axis": -3}),
    ("Split 1", [x(2, 6), 1], {"num_splits": 3}),
    ("Squeeze 1", [x(1, 3, 1), [-1]], {}),
    ("StridedSlice 1", [x(5, 4), [2, 1], [-1, 2], [1, 1]], SLICE),
    ("Swish 4", [x(9), f32(2)], {}),
    ("Transpose 1", [x(2, 3, 4), [2, 0, 1]], {}),
    ("Unsqueeze 1", [x(2, 3), [-1, 0]], {}),
    ("VariadicSplit 1", [x(2, 6), -1, [-1, 2]], {}),
]


@pytest.fixture(autouse=True)
def without_tracing(monkeypatch):
    monkeypatch.setattr("graphlab.pytorch.onnx.export.trace", None)


def check(model, inputs, opset, path):
    gl.load(model).export(path, opset=opset)
    expected = ov.Core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(inputs).to_tuple()
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    runtime = onnxruntime.InferenceSession(path, settings)
    feed = {port.name: array for port, array in zip(runtime.get_inputs(), inputs, strict=True)}
    for result, wanted in zip(runtime.run(None, feed), expected, strict=True):
        np.testing.assert_allclose(result, wanted, atol=1e-4, strict=True)


@pytest.mark.parametrize(("operator", "operands", "attrs"), CASES, ids=[case[0] for case in CASES])
def test_an_operator_gives_what_openvino_does(operator, operands, attrs, tmp_path):
    skip_if_divide_truncates(operator)
    inputs = [each.array for each in operands if isinstance(each, Fed)]
    for opset in (11, 20):
        check(build(operator, operands, attrs, False), inputs, opset, tmp_path / "model.onnx")


def test_activations_give_what_openvino_does(tmp_path):
    data = ops.parameter([9], np.float32)
    unary = [
        getattr(ops, name) for name in ("hsigmoid", "hswish", "mish", "softplus", "ceiling", "sign", "erf")
    ]
    model = ov.Model([op(data) for op in unary], [data])
    check(model, [3 * w(9)], 13, tmp_path / "model.onnx")


@pytest.mark.parametrize("layout", ["NHWC", "NCHW"])
@pytest.mark.parametrize("resize", ["linear", "nearest", "cubic", "bilinear_pillow"])
def test_an_added_resize_takes_any_size(resize, layout, tmp_path):
    data = ops.parameter([1, 3, 8, 10], np.float32, name="x")
    s = gl.load(ov.Model([ops.multiply(data, np.float32(1 / 255))], [data]))
    s.add_preprocessing(dtype="u8", layout=layout, resize=resize)
    random = np.random.default_rng(0)
    for size in (16, 20), (5, 7), (8, 33), (48, 15):
        image = random.integers(
            256, size=(1, *size, 3) if layout == "NHWC" else (1, 3, *size), dtype=np.uint8
        )
        check(s.to_openvino(), [image], None, tmp_path / "model.onnx")
