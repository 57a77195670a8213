"""Edits to Ifs and loops. Undo and rollback must also restore what they cache from shape inference."""

import numpy as np
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.edits.laws import close, edited, infer, noise, refused, serialized
from tests.edits.ops.test_reshape_batch import in_if, in_loop
from tests.edits.sample_models import branching, deciding, model, parameter, residual, stacking

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")


@pytest.mark.parametrize("batch", [3, None])
def test_undo_restores_the_shapes_of_a_branch_that_is_dead_again(batch):
    _, result = edited(deciding(), lambda s: s.reshape({"x": [batch, 4]}))
    x = noise(3, 4)
    close(infer(result, x)[0], np.tanh(abs(x)))


def test_redo_restores_the_last_inferred_shapes_of_a_dead_branch():
    def edit(s):
        with s.transaction():
            s.reshape({"x": [3, 4]})
            s.reshape({"x": [1, 4]})

    edited(deciding(), edit)


def test_a_rejected_edit_leaves_a_dead_branch_as_it_was():
    def edit(s):
        with s.transaction():
            s.reshape({"x": [3, 4]})
            s.remove_output("y")

    refused(gl.load(deciding()), edit, "no outputs|only output")


def test_an_inner_transaction_that_fails_leaves_a_dead_branch_as_it_was():
    s = gl.load(deciding())
    before = serialized(s)
    with s.transaction():
        with pytest.raises(ZeroDivisionError), s.transaction():
            s.reshape({"x": [3, 4]})
            raise ZeroDivisionError
        assert serialized(s) == before


def test_a_loop_forgets_a_trip_count_that_is_no_longer_constant():
    s, result = edited(stacking(), lambda s: s.reshape({"x": [None, 4]}))
    assert s.outputs[0].shape == (None, None, 4)
    x = noise(5, 4)
    for each in (result, s.to_openvino()):
        close(infer(each, x)[0], -np.stack([x + n for n in range(1, 6)]))


def test_a_loop_forgets_the_trip_count_of_an_undone_edit():
    s = gl.load(stacking())
    s.reshape({"x": [None, 4]})
    before = serialized(s)
    s.reshape({"x": [3, 4]})
    assert s.outputs[0].shape == (3, 3, 4)
    s.undo()
    assert serialized(s) == before


def test_a_loop_forgets_its_trip_count_when_the_body_may_stop_it():
    def edit(s):
        largest = s.add("ReduceMax", "body_add", [0, 1], keep_dims=False)
        s.replace("again", "Less", largest, 1)

    s, _ = edited(stacking(), edit)
    assert s.outputs[0].shape == (None, 2, 4)
    close(infer(s.to_openvino(), np.zeros((2, 4), np.float32))[0], -np.ones((1, 2, 4)))


@pytest.mark.parametrize(("flag", "kept"), [(True, ["then_relu", "then_double"]), (False, ["else_abs"])])
def test_folding_puts_the_branch_of_a_fixed_flag_in_place_of_its_if(flag, kept):
    s, result = edited(branching(), lambda s: (s.fix_input("flag", flag), s.fold_constants()))
    assert [node.name for node in s.nodes if node.type != "Constant"] == ["x", "negate", *kept, "tanh"]
    close(infer(result, noise(1, 4))[0], infer(branching(), noise(1, 4), np.array(flag))[0])
    assert s.compare().equal


def test_folding_inlines_an_if_whose_condition_is_a_static_shape():
    s, result = edited(deciding(), lambda s: (s.reshape([3, 4]), s.fold_constants()))
    assert [node.type for node in s.nodes] == ["Parameter", "Abs", "Tanh"]
    close(infer(result, noise(3, 4))[0], np.tanh(abs(noise(3, 4))))


@pytest.mark.parametrize("inner", [ops.negative, lambda x: x], ids=["computing", "passing on"])
@pytest.mark.parametrize("around", [lambda x, body: body(x), in_loop], ids=["at the top", "in a loop"])
def test_folding_inlines_nested_ifs_and_keeps_the_name_of_the_output(around, inner):
    def decided(x, then):
        return in_if(x, then, ops.abs, ops.constant(True))

    x = parameter([1, 4])
    source = model({"y": around(x, lambda a: decided(a, lambda b: decided(b, inner)))}, [x])
    s, result = edited(source, lambda s: s.fold_constants())
    assert not s.find(type="If") and [each.name for each in s.inputs + s.outputs] == ["x", "y"]
    close(infer(result, noise(1, 4))[0], infer(source, noise(1, 4))[0])


def test_folding_leaves_an_if_that_holds_a_frozen_node():
    s = gl.load(branching())
    s.freeze("else_abs")
    s.fix_input("flag", True)
    s.fold_constants()
    assert s["else_abs"].parent.name == "branch"


def test_an_inlined_loop_drops_the_tensor_names_of_its_body():
    def looped(x):
        loop = in_loop(x, ops.abs)
        for result in loop.get_function().get_results():
            result.output(0).set_names({"y"})
        return loop

    s, _ = edited(residual(), lambda s: s.replace("relu1", looped))
    body = s._graph.records["relu1"].op.get_function()
    assert not any(output.get_names() for output in body.outputs)
