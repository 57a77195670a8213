import sys

import numpy as np
import openvino as ov
import pytest
from openvino import opset13 as ops

import graphlab as gl
from graphlab.graph import control_flow, graph


def test_a_chain_of_100_000_nodes_meets_no_recursion_limit(tmp_path):
    y = x = ops.parameter([1], np.float32, name="x")
    for _ in range(100_000):
        y = ov.opset1.relu(y)
    ov.serialize(ov.Model([y], [x]), tmp_path / "chain.xml", tmp_path / "chain.bin")
    assert sys.getrecursionlimit() < 100_000

    s = gl.load(tmp_path / "chain.xml")
    nodes = s.nodes
    assert len(s.between(nodes[0], nodes[-1])) == 100_000
    with pytest.raises(gl.EditError, match="cycle"):
        s.connect(nodes[-1], nodes[1], 0)
    s.replace(nodes[1], "Abs")
    assert len(s.to_openvino().get_ops()) == 100_002


def nested(depth):
    x = ops.parameter([1], np.float32)
    model = ov.Model([ops.relu(x, name="innermost")], [x])
    for _ in range(depth):
        x, other = ops.parameter([1], np.float32), ops.parameter([1], np.float32)
        branch, otherwise = ops.if_op(ops.constant(True).output(0)), ov.Model([ops.negative(other)], [other])
        branch.set_then_body(model)
        branch.set_else_body(otherwise)
        branch.set_input(x.output(0), model.get_parameters()[0], other)
        model = ov.Model([branch.set_output(model.get_results()[0], otherwise.get_results()[0])], [x])
    return model


def test_bodies_nested_to_the_limit_can_be_edited_saved_and_exported(tmp_path):
    s = gl.load(nested(control_flow.MAX_NESTING))
    s.replace("innermost", "Abs")
    s.save(tmp_path / "deep.graphlab")
    # Not run: the time that OpenVINO takes to compile these doubles with each level.
    gl.load(tmp_path / "deep.graphlab").export(tmp_path / "deep.xml")
    assert gl.load(tmp_path / "deep.xml")["innermost"].type == "Abs"


def test_bodies_nested_deeper_are_rejected(tmp_path):
    ov.save_model(model := nested(control_flow.MAX_NESTING + 1), tmp_path / "deep.xml")
    for source in (model, tmp_path / "deep.xml"):
        with pytest.raises(gl.LoadError, match="nest more than 64 deep"):
            gl.load(source)


def test_too_many_operators_are_rejected(fruit, monkeypatch):
    monkeypatch.setattr(graph, "MAX_OPERATORS", 10)
    with pytest.raises(gl.LoadError, match="the limit is 10"):
        gl.load(fruit)
