import numpy as np
import openvino as ov
import openvino.opset13 as ops

import graphlab as gl
from graphlab.edits.validate import shape_inference
from tests.edits.laws import edited


def test_an_edit_on_a_small_data_tensor_infers_no_shapes(monkeypatch):
    x = ops.parameter([1, 64], np.float32)
    s = gl.load(ov.Model([ops.reshape(ops.abs(ops.relu(x, name="relu")), [8, 8], False)], [x]))
    monkeypatch.delattr(shape_inference, "validate")
    s.insert("relu", "Multiply", 2)
    assert s.outputs[0].shape == (8, 8)


def test_a_float_that_comes_to_decide_a_shape_is_followed():
    x = ops.parameter([1, 1], np.float32, name="x")
    size = ops.constant(np.float32([1, 3]), name="size")
    for _ in range(20):
        size = ops.floor(size)
    size = ops.convert(size, "i64", name="repeats")

    def edit(s):
        s.insert("x", "Abs")
        s.add_output(s.add("Tile", "x", "repeats"))
        s.insert("size", "Multiply", 2)

    s, _ = edited(ov.Model([ops.relu(x), size], [x]), edit)
    assert s.outputs[-1].shape == (2, 6)
