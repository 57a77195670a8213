"""A small session whose history has many edits, and every kind of argument."""

import warnings

import numpy as np
import openvino as ov
from openvino import opset13 as ops

import graphlab as gl


def _model():
    x, flag = ops.parameter([1, 3, 4, 4], np.float32, name="x"), ops.parameter([], np.float32, name="flag")
    weights = ops.constant(np.linspace(-1, 1, 72, dtype=np.float32).reshape(24, 3, 1, 1), name="weights")
    y = ops.divide(ops.subtract(x, np.float32(2)), np.float32(4))
    y = ops.convolution(y, weights, [1, 1], [0, 0], [0, 0], [1, 1], name="conv")
    y = ops.multiply(ops.tanh(ops.relu(y, name="relu"), name="tanh"), flag, name="gate")
    y = ops.sigmoid(ops.negative(ops.absolute(y, name="abs"), name="minus"), name="last")
    y.output(0).set_names({"y"})
    return ov.Model([y], [x, flag], "lesson")


def _head():
    x = ops.parameter([-1, 24, 4, 4], np.float32, name="features")
    y = ops.reduce_mean(x, ops.constant([2, 3], name="axes"), name="pool")
    y.output(0).set_names({"pooled"})
    return ov.Model([ops.result(y, name="result")], [x], "head")


def lesson():
    s = gl.load(_model())
    with warnings.catch_warnings(action="ignore", category=gl.GraphlabWarning):
        s.remove_normalization()
        s.add_normalization([1, 2, 3], 2, input="x", channel_axis=1, channel_order=(2, 1, 0))
        s.fold_normalization()
        s.unfreeze(s.nodes)
        s.replace("relu", "Clamp", min=-0.5, max=float("inf"))
        s.set_attrs("relu", min=-0.25)
        s.replace("tanh", lambda x: ops.multiply(x, ops.sigmoid(x)))
        s.remove(s.subgraph(["abs", "minus"]))
        with s.transaction():
            s.insert("gate", "Add", np.linspace(0, 1, 96, dtype=np.float16).reshape(24, 4, 1))
            s.set_value(s["conv"].inputs[1], s["conv"].inputs[1].value[::-1])
        s.fix_input("flag", 3)
        s.connect(s.add("Sqrt", "flag", name="root"), "gate", 1)
        s.fold_constants()
        s.add("Relu", "x")
        s.remove_unused()
        s.add_output("conv", "features")
        s.remove_output("features")
        s.cut(outputs=s["last"].inputs)
        s.reshape({"x": [(1, 8), 3, 4, 4]})
        s.append(_head())
        s.rename(s.outputs[0], "scores")
        s.freeze("gate", lock=False)
        s.rename("scores", "undone 😀")
        s.undo()
    return s
