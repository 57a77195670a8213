import numpy as np
import pytest

import graphlab as gl
from graphlab.opset import schema
from graphlab.opset.aliases import ALIASES
from tests.edits import sample_models
from tests.edits.laws import close, compiled, edited, infer, noise, refused, reloaded
from tests.edits.sample_models import compressed, forked, residual, stateful

X, YES = noise(2, 6), np.array(True)


def test_inserting_moves_all_consumers_or_only_those_named():
    s, _ = edited(residual(), lambda s: s.insert("relu1", "Abs"))
    assert [node.name for node in s["Abs_1"].outputs[0].consumers] == ["conv2", "skip"]
    s, _ = edited(residual(), lambda s: s.insert("relu1", "Abs", before="skip"))
    assert [node.name for node in s["Abs_1"].outputs[0].consumers] == ["skip"]


def test_inserting_after_an_output_moves_the_output_and_its_name():
    s, result = edited(forked(), lambda s: s.insert("a", "Multiply", 3))
    assert [(t.name, t.node.name) for t in s.outputs] == [("a", "Multiply_1"), ("b", "high")]
    close(infer(result, X, YES)[0], 3 * np.maximum(-X[:, :3], 0.5))


def test_inserting_before_an_output_leaves_the_other_consumers():
    s, _ = edited(forked(), lambda s: s.insert("high", "Abs", before="b"))
    assert (s.outputs[1].node.name, s["choose"].inputs[2].node.name) == ("Abs_1", "high")


@pytest.mark.parametrize(
    ("op", "operands", "attrs", "dtypes"),
    [
        ("Multiply", [2], {}, ["float32"]),
        ("ReduceSum", [[1]], {}, ["int64"]),
        ("Squeeze", [np.array([], np.int32)], {}, ["int32"]),
        ("Reshape", [[3.0, 4.0]], {"special_zero": False}, ["int64"]),
        ("Pad", [[0, 1], [0, 1], 7], {"pad_mode": "constant"}, ["int64", "int64", "float32"]),
        ("FakeQuantize", [0, 1, 0, 1], {"levels": 256}, ["float32"] * 4),
        ("MatMul", [np.ones((6, 20))], {}, ["float32"]),
    ],
)
def test_numbers_become_constants_of_the_type_that_the_operator_needs(op, operands, attrs, dtypes):
    s, _ = edited(forked(), lambda s: s.add_output(s.add(op, "x", *operands, name="new", **attrs)))
    assert [tensor.dtype.name for tensor in s["new"].inputs[1:]] == dtypes


def test_a_dangling_node_is_not_exported_until_it_has_a_consumer():
    s = gl.load(forked())
    dangling = s.add("Exp", "square")
    assert dangling in s.nodes and "Exp" not in {op.get_type_name() for op in reloaded(s).get_ops()}
    s.connect(dangling, "high", 0)
    close(infer(reloaded(s), X, YES)[1], np.exp(X[:, 3:] ** 2))


def test_heads_are_joined_with_a_concat():
    def edit(s):
        s.cut(outputs=[s.add_output(s.add("Concat", *s.outputs, axis=1), "both")])

    _, result = edited(forked(), edit)
    assert [out.get_names() for out in result.outputs] == [{"both"}]
    close(infer(result, X, YES)[0], np.concatenate(infer(forked(), X, YES), 1))


def test_connecting_an_array_changes_a_shared_threshold_for_one_consumer():
    _, result = edited(forked(), lambda s: s.connect(0.1, "low", 1))
    close(infer(result, X, YES), [np.maximum(-X[:, :3], 0.1), np.maximum(X[:, 3:] ** 2, 0.5)])


def test_setting_a_value_changes_it_for_all_consumers():
    _, result = edited(forked(), lambda s: s.set_value("limit", 0.1))
    close(infer(result, X, YES), [np.maximum(-X[:, :3], 0.1), np.maximum(X[:, 3:] ** 2, 0.1)])


def test_a_changed_weight_is_stored_decompressed_and_the_others_stay_compressed():
    s, result = edited(compressed(), lambda s: s.set_value("half", np.eye(4) / 3))
    stored = {
        op.get_element_type().get_type_name() for op in result.get_ops() if op.get_type_name() == "Constant"
    }
    assert "f16" not in stored and "i8" in stored
    close(s["half"].outputs[0].value, np.eye(4) / 3)


def test_the_callers_array_is_copied():
    s, array = gl.load(residual()), np.ones((4, 3, 3, 3), np.float32)
    s.set_value("conv1_w", array)
    array[:] = 0
    assert s["conv1_w"].outputs[0].value.all() and s.copy()["conv1_w"].outputs[0].value.all()


def test_a_new_constant_updates_shapes_that_are_computed_from_it():
    def edit(s):
        with s.transaction():
            s.set_value("eight", [2, 4])

    s, _ = edited(compressed(), edit)
    assert s.outputs[0].shape == (None, 2, 4)
    s.undo()
    assert s.outputs[0].shape == (None, 8)


def test_a_flag_input_is_fixed_to_a_value():
    _, result = edited(forked(), lambda s: s.fix_input("flag", False))
    assert len(result.inputs) == 1
    close(infer(result, X)[0], np.maximum(X[:, 3:] ** 2, 0.5))


def test_an_input_can_be_added():
    s, result = edited(forked(), lambda s: s.connect(s.add("Parameter", shape=[], name="floor"), "low", 1))
    assert [tensor.name for tensor in s.inputs] == ["x", "flag", "floor"]
    close(infer(result, X, YES, np.array(0, np.float32))[0], np.maximum(-X[:, :3], 0))


def test_folding_constants_computes_static_shapes_and_keeps_compressed_weights():
    def edit(s):
        s.reshape({"x": [3, 2, 4]})
        s.fold_constants()

    s, result = edited(compressed(), edit)
    assert s["target"].type == "Constant" and not s.find(type="ShapeOf")
    stored = {
        op.get_element_type().get_type_name() for op in result.get_ops() if op.get_type_name() == "Constant"
    }
    assert {"f16", "i8"} <= stored
    close(infer(result, noise(3, 2, 4))[0], infer(compressed(), noise(3, 2, 4))[0])


def test_an_input_stays_until_remove_unused_drops_it():
    s = gl.load(forked())
    s.remove_output("a")
    s.add("Abs", "x")
    assert len(s.inputs) == 2 and "low" not in s
    s.remove_unused()
    assert [tensor.name for tensor in s.inputs] == ["x"] and "Abs_1" not in s


def test_a_stateful_model_still_accumulates_after_an_edit():
    _, result = edited(
        stateful(), lambda s: (s.replace("relu", "Abs"), s.insert("sum", "Multiply", 2, before="negate"))
    )
    request, x = compiled(result).create_infer_request(), np.array([[-1, 2]], np.float32)
    close([request.infer([x])["y"].copy() for _ in range(3)], [-2 * n * abs(x) for n in (1, 2, 3)])


def test_state_is_removed_with_the_last_output_that_needs_it():
    s, result = edited(stateful(), lambda s: s.remove_output("y"))
    assert [node.name for node in s.nodes] == ["x", "abs"]
    assert not result.get_sinks() and not result.get_variables()


def test_a_body_takes_new_nodes_and_constants():
    def edit(s):
        s.insert("body_add", "Multiply", 2)
        s.set_value("one", 0.5)

    _, result = edited(sample_models.looping(), edit)
    close(infer(result, np.zeros((1, 4), np.float32))[0], np.full((1, 4), -7))


@pytest.mark.parametrize(
    ("make", "edit", "words"),
    [
        (residual, lambda s: s.connect("skip", "conv2", 0), "cycle"),
        (residual, lambda s: s.connect("x", "relu1", 1), "1 input port"),
        (residual, lambda s: s.insert("relu1", "Add", "conv3"), "before="),
        (residual, lambda s: s.insert("relu1", "Abs", before="pool"), "does not consume it"),
        (residual, lambda s: s.set_value("axes", [0.5, 1]), "i64, which cannot hold"),
        (residual, lambda s: s.set_value("axes", "two"), "expected a tensor, a number"),
        (residual, lambda s: s.set_value("axes", [[1], [2, 3]]), "do not form an array"),
        (residual, lambda s: s.set_value("relu1", 0), "not a constant"),
        (residual, lambda s: s.set_value("target", [1, 5]), r"'flat' reshapes to \[1, 5\]"),
        (residual, lambda s: s.insert("relu1", "Convert", destination_type=np.int32), "one type"),
        (forked, lambda s: s.fix_input("x", [1, 2]), r"shape \[2, 6\]"),
        (stateful, lambda s: s.remove("write"), "writes a state"),
        (stateful, lambda s: s.set_attrs("read", variable_id="other"), "cannot be rebuilt"),
        (sample_models.branching, lambda s: s.connect("x", "then_relu", 0), "boundary of a body"),
        (sample_models.branching, lambda s: s.add_output("then_relu"), "inside the body"),
    ],
)
def test_a_mistake_is_rejected_with_a_clear_message(make, edit, words):
    refused(gl.load(make()), edit, words)


def test_an_insertion_that_reaches_both_an_output_and_a_state_says_so():
    s = gl.load(stateful())
    s.add_output("sum", "total")
    with pytest.warns(gl.GraphlabWarning, match="'write' will store the new values too"):
        s.insert("total", "Tanh")


def test_an_error_of_new_values_gives_both_shapes():
    shapes = r"has the shape \[8, 32\], and the new values \[5, 3\]"
    refused(gl.example(), lambda s: s.set_value("dense_w", np.zeros((5, 3))), shapes)


@pytest.mark.parametrize(("theirs", "ours"), [("SiLU", "Swish"), ("leaky_relu", "PRelu"), ("Relu6", "Clamp")])
def test_another_frameworks_name_for_an_operator_leads_to_openvinos(theirs, ours):
    refused(gl.example(), lambda s: s.insert("relu1", theirs), f"Did you mean {ours}\\?")


def test_aliases_name_operators_and_are_not_operator_types():
    known = {kind.lower() for kind in schema.types()}
    assert set(ALIASES) <= set(schema.types())
    assert known.isdisjoint(other.lower() for others in ALIASES.values() for other in others)
