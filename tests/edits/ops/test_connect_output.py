import numpy as np
import openvino as ov
import openvino.opset13 as ops

import graphlab as gl
from tests.edits.laws import close, edited, noise, refused


def two_outputs():
    x = ops.parameter([1, 4], np.float32, name="x")
    inner = ops.abs(x, name="abs")
    outputs = [ops.exp(inner, name="exp"), ops.negative(x, name="negative")]
    for node, name in zip(outputs, ["first", "second"], strict=True):
        node.output(0).set_names({name})
    return ov.Model(outputs, [x])


def test_a_rewired_output_keeps_its_name_and_position():
    session, model = edited(two_outputs(), lambda s: s.connect("abs", "first"))
    assert [each.any_name for each in model.outputs] == ["first", "second"] and "exp" not in session
    x = noise(1, 4)
    close(ov.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(x)["first"], abs(x))


def test_only_an_output_is_connected_without_a_port():
    refused(gl.load(two_outputs()), lambda s: s.connect("x", "abs"), "without a port: 'abs' is not an output")
