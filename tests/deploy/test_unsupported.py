"""`unsupported`, checked against compiling the exported file in plain OpenVINO."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.edits.laws import CORE, reloaded


def compiles(session):
    try:
        CORE.compile_model(reloaded(session), "CPU")
    except RuntimeError:
        return False
    return True


def lrn(x, axes, name):
    """The CPU has an LRN across the channels, and none across the batch."""
    return ops.lrn(x, axes, 1.0, 1.0, 1.0, 3, name=name)


def test_each_refused_node_has_a_reason_until_it_is_removed():
    x, alpha = ops.parameter([-1, 3, 8, 8], np.float32), ops.parameter([1], np.float32)
    y = lrn(ops.relu(lrn(ops.abs(x), [0, 2], "<first>, here")), [1], "fine")
    y = ops.selu(lrn(ops.relu(y), [0, 2], "second"), alpha, np.float32([1]), name="selu")
    s = gl.load(ov.Model([ops.relu(y)], [x, alpha]))
    found = s.unsupported("cpu")
    assert list(found) == ["<first>, here", "second", "selu"]
    assert "across channels" in found["second"] and "Constant expected" in found["selu"]
    assert ".cpp" not in str(found) and "<first>" not in found._repr_html_()
    for name in found:
        assert not compiles(s)
        s.replace(name, lambda x, *_: ops.abs(x)) if name == "selu" else s.remove(name)
    assert compiles(s) and s.unsupported("CPU") == {}


def test_a_type_that_query_model_accepts_is_found():
    x = ops.parameter([8], ov.Type.nf4)
    s = gl.load(ov.Model([ops.add(x, x, name="add")], [x]))
    assert not compiles(s) and "nf4" in s.unsupported("CPU")["add"]


def test_a_dynamic_rank_is_refused_although_graphlab_runs_it():
    x = ops.parameter(ov.PartialShape.dynamic(), np.float32, name="x")
    s = gl.load(ov.Model([ops.relu(x, name="relu")], [x]))
    s.run(np.ones(3))
    assert not compiles(s)
    assert s.unsupported("CPU") == {
        "x": "its output has a dynamic rank",
        "relu": "its input has a dynamic rank",
    }


def test_a_node_in_a_body_is_named_with_its_if():
    x, a, b = (ops.parameter([-1, 3, 8, 8], np.float32) for _ in range(3))
    condition = ops.parameter([], bool)
    branches = ov.Model([lrn(a, [0, 2], "inner")], [a]), ov.Model([ops.relu(b)], [b])
    node = ops.if_op(condition.output(0))
    node.set_friendly_name("if")
    node.set_then_body(branches[0])
    node.set_else_body(branches[1])
    node.set_input(x.output(0), a, b)
    y = node.set_output(*(branch.get_results()[0] for branch in branches))
    found = gl.load(ov.Model([ops.relu(y)], [x, condition])).unsupported("CPU")
    assert set(found) == {"if", "inner"} and found["if"] == "its body has 'inner'"


def test_a_missing_device_lists_those_there_are():
    with pytest.raises(gl.RunError, match=r"no device 'TPU'; this machine has CPU"):
        gl.example().unsupported("TPU")


@pytest.mark.parametrize("file", ["opens/loop_2d_add.xml", "opens/micro_speech_quantized.tflite"])
def test_a_real_model_gives_an_empty_answer(shared, file):
    assert not gl.load(shared / file).unsupported("CPU")
