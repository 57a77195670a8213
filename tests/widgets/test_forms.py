from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.widgets.driver import infer


def gate():
    """Two thresholds that share a constant, and a flag."""
    x, flag = ops.parameter([3], np.float32, name="x"), ops.parameter([], bool, name="flag")
    limit = ops.constant(np.float32(0.5), name="limit")
    low, high = ops.minimum(x, limit, name="low"), ops.maximum(x, limit, name="high")
    return ov.Model([ops.select(flag, low, high, name="pick")], [x, flag])


def test_only_the_changed_attributes_are_set(desk):
    desk.select("pool1").fill(kernel="3 3").press("Apply")
    assert desk.edits == ['s.set_attrs("pool1", kernel=[3, 3])']
    desk.session.undo()
    assert desk.inspector.fields["kernel"] == "[2, 2]"


def test_applying_unchanged_attributes_is_no_edit(desk):
    for name in "conv1", "pool1", "dense", "image", "dense_b":
        desk.select(name).press("Apply")
    assert desk.edits == []


def test_a_flag_and_a_choice_are_attributes_too(desk):
    desk.select("conv2").fill(auto_pad="same_upper").press("Apply")
    desk.select("dense").fill(transpose_a=True).press("Apply")
    assert desk.edits == [
        's.set_attrs("conv2", auto_pad="same_upper")',
        's.set_attrs("dense", transpose_a=True)',
    ]


def test_a_bad_attribute_is_refused_in_the_status_line(desk):
    desk.select("conv1").fill(strides="[0, 0]").press("Apply")
    assert "Cannot change the attributes of 'conv1'" in desk.status.text
    assert desk.edits == []


def test_the_fields_of_a_frozen_node_are_disabled(desk):
    assert desk.select("subtract_mean").find("auto_broadcast")[1]["disabled"]
    assert desk.select("mean").find("Value")[1]["disabled"]


def test_a_constant_is_unfrozen_through_its_reader_and_edited_in_place(desk):
    desk.select("mean")
    desk.tool("Unfreeze").fill(Value="1, 2, 3").press("Apply")
    assert desk.session["mean"].outputs[0].shape == (1, 3, 1, 1)
    assert desk.session.normalizations[0].mean.tolist() == [1, 2, 3]


@pytest.mark.parametrize(("whose", "low", "high"), [("All", 2, 2), ("Only low", 2, 0.5)])
def test_a_shared_constant_changes_for_all_readers_or_one(open_desk, whose, low, high):
    desk = open_desk(gate())
    desk.select("limit").fill({"Value": "2", "Change for": whose}).press("Apply")
    assert [desk.session[name].inputs[1].value for name in ("low", "high")] == [low, high]


def test_a_weight_is_loaded_from_a_file(desk):
    weights = np.full((16, 3, 3, 3), 0.25, np.float32)
    np.save("weights.npy", weights)
    desk.select("conv1_w").press("Load from .npy…").fill(File="weights.npy").press("Load")
    np.testing.assert_array_equal(desk.session["conv1_w"].outputs[0].value, weights)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.npy", "No such file"),
        ("text.npy", "no whole .npy"),
        ("pickle.npy", "no whole .npy"),
        ("", "Give"),
    ],
)
def test_a_bad_array_file_is_refused_with_its_cause(desk, name, cause):
    Path("text.npy").write_text("1 2 3")
    np.save("pickle.npy", np.array([{}]))
    assert cause in desk.select("conv1_w").press("Load from .npy…").fill(File=name).press("Load").text
    assert desk.edits == []


def test_a_node_an_input_and_an_output_are_renamed(desk):
    desk.select("relu1").press("Rename…").fill({"New name": "first"}).press("Rename")
    assert desk.editor.selection == ["first"]
    desk.select("image").press("Rename…").fill({"New name": "pixels"}).press("Rename")
    desk.click_output().press("Rename…").fill({"New name": "scores"}).press("Rename")
    model = desk.session.to_openvino()
    assert (model.input().any_name, model.output().any_name) == ("pixels", "scores")
    assert desk.session.outputs[0].node.name == "softmax"


def test_a_name_that_is_taken_is_refused(desk):
    assert (
        "already taken"
        in desk.select("relu1").press("Rename…").fill({"New name": "relu2"}).press("Rename").text
    )


def test_outputs_are_marked_and_dropped(desk):
    desk.select("average").press("Mark as output")
    desk.click_output().press("Drop output")
    assert [each.node.name for each in desk.session.outputs] == ["average"]
    assert "dense" not in desk.session


def test_one_of_several_outputs_is_marked(open_desk):
    x = ops.parameter([4], np.float32, name="x")
    halves = ops.split(x, 0, 2, name="halves")
    desk = open_desk(ov.Model([ops.add(*halves.outputs())], [x]))
    form = desk.select("halves").press("Mark as output")
    form.fill({"Tensor": "halves:1", "Output name": "second"}).press("Mark")
    assert desk.session.run(np.float32([1, 2, 3, 4]))["second"].tolist() == [3, 4]


def test_cutting_above_and_below_keeps_the_middle(desk, images):
    before = desk.session.run(images, tensors=["pool2", "relu4"])
    desk.select("conv4").press("Cut above")
    assert "dropped the frozen" in desk.status.text
    desk.select("relu4").press("Cut below")
    np.testing.assert_allclose(infer(desk.session, before["pool2"])[0], before["relu4"], atol=1e-4)


def test_an_edge_can_be_cut(desk):
    desk.click_edge("pool2", "conv4").press("Cut above")
    assert desk.edits == ['s.cut(inputs=["pool2"])']


def test_a_selection_can_be_all_that_is_kept(desk):
    desk.select("conv4", "bias4").press("Keep only this")
    assert [node.type for node in desk.session.nodes if node.type != "Constant"] == [
        "Parameter",
        "Convolution",
        "Add",
    ]


def test_an_input_gets_another_shape(desk):
    form = desk.select().press("Change shape…")
    assert form.fields == {"image": "[?, 3, 32, 32]"}
    assert "is no shape" in form.fill(image="wide").press("Change").text
    form.fill(image="2x3x64x64").press("Change")
    assert desk.session["pool1"].outputs[0].shape == (2, 16, 32, 32)
    assert "changed the output 'probabilities'" in desk.status.text


def test_an_input_is_fixed_and_constants_are_folded(open_desk):
    desk = open_desk(gate())
    desk.select("flag").press("Fix to a value…").fill(Value="true").press("Fix")
    desk.select("x").press("Fix to a value…").fill(Value="0 1 2").press("Fix")
    desk.select().press("Fold constants")
    assert desk.session.outputs[0].node.type == "Constant"
    assert desk.session.outputs[0].value.tolist() == [0, 0.5, 0.5]


def test_unused_nodes_are_removed(desk):
    desk.select().press("Remove unused")
    assert "Nothing was unused" in desk.status.text
    desk.session.add("Abs", "conv1")
    desk.select().press("Remove unused")
    assert desk.session.find(type="Abs") == []


def test_a_port_is_rewired(desk):
    form = desk.select("skip").press("More").press("Rewire…").fill(Port="1")
    assert form.fields["Reads"] == "pool1"
    form.fill(Reads="relu2").press("Connect")
    assert desk.edits == ['s.connect("relu2", "skip", 1)']


def test_an_ambiguous_removal_asks_what_passes_through(desk):
    desk.select("skip")
    form = desk.tool("Remove")
    assert "more than one input could pass through. Choose one." in desk.status.text
    form.fill({"What takes its place": "Let pool1"}).press("Remove")
    assert desk.edits == ['s.remove("skip", keep="pool1")']


def test_all_that_follows_can_be_removed_too(desk):
    form = desk.select("dense").press("More").press("Remove with options…")
    form.fill({"What takes its place": "Remove all"}).press("Remove")
    assert [each.node.name for each in desk.session.outputs] == ["average"]


def test_weights_are_kept_from_training_without_a_lock(desk):
    desk.select("conv1").press("More").press("Don't train")
    assert desk.edits == ['s.freeze("conv1", lock=False)']
    assert "Won't train" in desk.inspector.text


def test_a_form_closes_when_its_node_is_gone_or_left(desk):
    desk.select("relu1").press("Rename…")
    desk.session.remove("relu1")
    assert "New name" not in desk.inspector.fields
    desk.select("relu2").press("Rename…")
    assert "New name" not in desk.select("relu3").fields


def test_cancelling_changes_nothing(desk):
    desk.select("relu1").press("Rename…").fill({"New name": "other"}).press("Cancel")
    assert desk.edits == []
    assert desk.inspector.text.startswith("Relu")


def test_every_verb_of_every_node_edits_or_answers_in_words(open_desk, shared):
    for desk in open_desk(gl.example()), open_desk(shared / "opens" / "loop_2d_add.xml"):
        desk.editor._inspector._show_all = True
        for name in [node.name for node in desk.session.find()][-16:]:
            footer = [node for node, _ in desk.select(name).elements if node[1].get("aria-label") == "Edit"]
            for label in [each[2] for group in footer for each in group[2:] if each[2] != "Less"]:
                desk.select(name).press(label)
                if "Cancel" in desk.inspector.buttons:
                    desk.inspector.press("Cancel")
                else:
                    assert desk.edits or "Cannot" in desk.status.text, (name, label)
                if desk.edits:
                    desk.session.undo()
