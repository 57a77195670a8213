"""Every translated operator against OpenVINO on the CPU, with seeded random attributes, shapes and types.

`GRAPHLAB_RANDOM_CASES=20` draws twenty times as many cases. `GRAPHLAB_RANDOM_ONNX=3` also exports the first
three of each operator, and runs them in onnxruntime. An option may be refused, but never wrong.
"""

import os

import numpy as np
import onnxruntime
import openvino as ov
import openvino.opset14 as ops
import pytest

import graphlab as gl
from graphlab.graph.graph import Graph
from graphlab.opset import schema
from graphlab.opset.traits import CONTROL_FLOW, RANDOM, STATE
from graphlab.pytorch.onnx.export import trace
from graphlab.pytorch.to_torch.module import to_torch
from graphlab.pytorch.to_torch.operators.table import TABLE
from tests.pytorch.random_cases import detection, elementwise, layers, movement  # noqa: F401
from tests.pytorch.random_cases.draw import GENERATORS, Draw, draw_case
from tests.releases import older_than, skip_if_divide_truncates

REPEATS = int(os.environ.get("GRAPHLAB_RANDOM_CASES", "1"))
EXPORTS = int(os.environ.get("GRAPHLAB_RANDOM_ONNX", "0"))


def assert_same(found, expected, description):
    assert [(y.shape, y.dtype) for y in found] == [(y.shape, y.dtype) for y in expected], description
    for got, wanted in zip(found, expected, strict=True):
        bound = 1e-4 * (wanted.dtype.kind == "f")
        np.testing.assert_allclose(got.astype(float), wanted.astype(float), bound, bound, err_msg=description)


def in_onnx(model, inputs, path):
    path.write_bytes(trace(Graph(model)).SerializeToString())
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    return session.run(None, {port.name: x for port, x in zip(session.get_inputs(), inputs, strict=True)})


def test_every_translation_has_random_cases():
    assert {key[0] for key in TABLE.keys() - GENERATORS.keys()} <= CONTROL_FLOW | RANDOM | STATE


@pytest.mark.parametrize(("op_type", "version"), GENERATORS)
def test_random_cases_give_what_openvino_gives(op_type, version, judge, tmp_path):
    skip_if_divide_truncates(op_type)
    if op_type == "ScaledDotProductAttention" and older_than("2026.4"):
        pytest.skip("with a scalar mask, this CPU plugin computes only the first sample")
    if older_than("2026.5") and op_type not in schema.types():
        pytest.skip("this OpenVINO lacks the operator")
    _, attributes = GENERATORS[op_type, version](Draw(op_type, version, 0))
    wanted, ran = REPEATS * max(len(attributes) // 3, 1), 0
    for seed in range(wanted + 50):
        if ran == wanted:
            break
        if not (case := draw_case(op_type, version, seed)):
            continue
        try:
            expected = judge.openvino(case.model, *case.inputs)
        except RuntimeError:
            continue
        ran += 1
        try:
            found = judge.pytorch(to_torch(Graph(case.model.clone())), *case.inputs)
            assert_same(found, expected, case.description)
            if ran <= EXPORTS:
                found = in_onnx(case.model, case.inputs, tmp_path / "model.onnx")
                assert_same(found, expected, f"In ONNX: {case.description}")
        except gl.ExportError as refusal:
            # Only an option may be refused, and only ONNX may lack the operator.
            assert "ONNX" in str(refusal) or f"{op_type} (opset" not in str(refusal)
    assert ran


def line(length):
    return np.arange(length, dtype=np.float32).reshape(1, 1, 1, -1)


ONCE_WRONG = {
    "the corner of a ceil AvgPool": (
        lambda x: ops.avg_pool(x, [2, 2], [0, 0], [0, 0], [2, 2], False, "ceil"),
        np.ones((1, 1, 5, 5), np.float32),
    ),
    "a Slice from before the start": (lambda x: ops.slice(x, [-100], [-(2**63)], [-1], [3]), line(5)),
    "a resize to the same size": (
        lambda x: ops.interpolate(x, np.float32([1.05]), "linear_onnx", "scales", axes=np.array([3])),
        line(7),
    ),
    "the nearest of 100 for 30": (
        lambda x: ops.interpolate(
            x, [1, 30], "nearest", "sizes", None, None, "asymmetric", "floor", axes=[2, 3]
        ),
        line(100),
    ),
}


def test_border_cases_are_right_in_pytorch_and_in_onnx(judge, tmp_path):
    networks, inputs = zip(*ONCE_WRONG.values(), strict=True)
    parameters = [ops.parameter(x.shape, x.dtype) for x in inputs]
    outputs = [network(parameter).output(0) for network, parameter in zip(networks, parameters, strict=True)]
    # Adaptive pooling must be right at other sizes than the traced one.
    dynamic, sizes = ops.parameter([1, 1, 1, -1], np.float32), ops.constant(np.int32([1, 4]))
    outputs += ops.adaptive_avg_pool(dynamic, sizes).outputs()
    outputs += ops.adaptive_max_pool(dynamic, sizes, "i32").outputs()
    model, inputs = ov.Model(outputs, [*parameters, dynamic]), [*inputs, line(13)]
    expected = judge.openvino(model, *inputs)
    assert_same(judge.pytorch(to_torch(Graph(model.clone())), *inputs), expected, "In PyTorch")
    assert_same(in_onnx(model, inputs, tmp_path / "model.onnx"), expected, "In ONNX")


def test_a_range_of_floats_is_counted_in_float32(judge):
    start = ops.parameter([], np.float32)
    model = ov.Model([ops.range(start, np.float32(1.3), np.float32(0.1), "f32")], [start])
    judge.close(judge.pytorch(to_torch(Graph(model)), np.float32(1)), [np.float32([1, 1.1, 1.2])])
