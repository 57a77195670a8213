from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.widgets.commands import Place, available
from graphlab.widgets.commands.edits import COMMANDS
from graphlab.widgets.selection import Selection
from tests.widgets.driver import infer


def gate():
    """Two thresholds that share a constant, and a flag."""
    x, flag = ops.parameter([3], np.float32, name="x"), ops.parameter([], bool, name="flag")
    limit = ops.constant(np.float32(0.5), name="limit")
    low, high = ops.minimum(x, limit, name="low"), ops.maximum(x, limit, name="high")
    return ov.Model([ops.select(flag, low, high, name="pick")], [x, flag])


def test_only_the_changed_attributes_are_set(ui):
    ui.select("pool1").fill(kernel="3 3").press("Apply")
    assert ui.edits == ['s.set_attrs("pool1", kernel=[3, 3])']
    ui.session.undo()
    assert ui.inspector.fields["kernel"] == "[2, 2]"


def test_applying_unchanged_attributes_adds_no_edit(ui):
    for name in "conv1", "pool1", "dense", "image", "dense_b":
        ui.select(name).press("Apply")
    assert ui.edits == []


def test_a_flag_and_a_choice_are_attributes_too(ui):
    ui.select("conv2").fill(auto_pad="same_upper").press("Apply")
    ui.select("dense").fill(transpose_a=True).press("Apply")
    assert ui.edits == [
        's.set_attrs("conv2", auto_pad="same_upper")',
        's.set_attrs("dense", transpose_a=True)',
    ]


def test_a_bad_attribute_is_rejected_in_the_status_line(ui):
    ui.select("conv1").fill(strides="[0, 0]").press("Apply")
    assert "Cannot change the attributes of 'conv1'" in ui.status.text
    assert ui.edits == []


def test_the_fields_of_a_frozen_node_are_disabled(ui):
    assert ui.select("subtract_mean").find("auto_broadcast")[1]["disabled"]
    assert ui.select("mean").find("Value")[1]["disabled"]


def test_a_constant_is_unfrozen_through_its_consumer_and_edited_in_place(ui):
    ui.select("mean")
    ui.tool("Unfreeze").fill(Value="1, 2, 3").press("Apply")
    assert ui.session["mean"].outputs[0].shape == (1, 3, 1, 1)
    assert ui.session.normalizations[0].mean.tolist() == [1, 2, 3]


@pytest.mark.parametrize(("whose", "low", "high"), [("All", 2, 2), ("Only low", 2, 0.5)])
def test_a_shared_constant_changes_for_all_consumers_or_one(open_editor, whose, low, high):
    ui = open_editor(gate())
    ui.select("limit").fill({"Value": "2", "Change for": whose}).press("Apply")
    assert [ui.session[name].inputs[1].value for name in ("low", "high")] == [low, high]


def test_a_weight_is_loaded_from_a_file(ui):
    weights = np.full((16, 3, 3, 3), 0.25, np.float32)
    np.save("weights.npy", weights)
    ui.select("conv1_w").press("Load from .npy…").fill(File="weights.npy").press("Load")
    np.testing.assert_array_equal(ui.session["conv1_w"].outputs[0].value, weights)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.npy", "No such file"),
        ("text.npy", "not a complete .npy"),
        ("pickle.npy", "not a complete .npy"),
        ("", "Give"),
    ],
)
def test_a_bad_array_file_is_rejected_with_its_cause(ui, name, cause):
    Path("text.npy").write_text("1 2 3")
    np.save("pickle.npy", np.array([{}]))
    assert cause in ui.select("conv1_w").press("Load from .npy…").fill(File=name).press("Load").text
    assert ui.edits == []


def test_a_node_an_input_and_an_output_are_renamed(ui):
    ui.select("relu1").press("Rename…").fill({"New name": "first"}).press("Rename")
    assert ui.editor.selection == ["first"]
    ui.select("image").press("Rename…").fill({"New name": "pixels"}).press("Rename")
    ui.click_output().press("Rename…").fill({"New name": "scores"}).press("Rename")
    model = ui.session.to_openvino()
    assert (model.input().any_name, model.output().any_name) == ("pixels", "scores")
    assert ui.session.outputs[0].node.name == "softmax"


def test_a_name_that_is_taken_is_rejected(ui):
    assert (
        "already taken"
        in ui.select("relu1").press("Rename…").fill({"New name": "relu2"}).press("Rename").text
    )


def test_outputs_are_marked_and_dropped(ui):
    ui.select("average").press("Mark as output")
    ui.click_output().press("Drop output")
    assert [each.node.name for each in ui.session.outputs] == ["average"]
    assert "dense" not in ui.session


def test_one_of_several_outputs_is_marked(open_editor):
    x = ops.parameter([4], np.float32, name="x")
    halves = ops.split(x, 0, 2, name="halves")
    ui = open_editor(ov.Model([ops.add(*halves.outputs())], [x]))
    form = ui.select("halves").press("Mark as output")
    form.fill({"Tensor": "halves:1", "Output name": "second"}).press("Mark")
    assert ui.session.run(np.float32([1, 2, 3, 4]))["second"].tolist() == [3, 4]


def test_cutting_above_and_below_keeps_the_middle(ui, images):
    before = ui.session.run(images, tensors=["pool2", "relu4"])
    ui.select("conv4").press("Cut above")
    assert "dropped the frozen" in ui.status.text
    ui.select("relu4").press("Cut below")
    np.testing.assert_allclose(infer(ui.session, before["pool2"])[0], before["relu4"], atol=1e-4)


def test_an_edge_can_be_cut(ui):
    ui.click_edge("pool2", "conv4").press("Cut above")
    assert ui.edits == ['s.cut(inputs=["pool2"])']


def test_a_selection_can_be_all_that_is_kept(ui):
    ui.select("conv4", "bias4").press("Keep only this")
    assert [node.type for node in ui.session.nodes if node.type != "Constant"] == [
        "Parameter",
        "Convolution",
        "Add",
    ]


def test_an_input_gets_another_shape(ui):
    form = ui.select().press("Change shape…")
    assert form.fields == {"image": "[?, 3, 32, 32]"}
    assert "is not a shape" in form.fill(image="wide").press("Change").text
    form.fill(image="2x3x64x64").press("Change")
    assert ui.session["pool1"].outputs[0].shape == (2, 16, 32, 32)
    assert "changed the output 'probabilities'" in ui.status.text


def test_an_input_is_fixed_and_constants_are_folded(open_editor):
    ui = open_editor(gate())
    ui.select("flag").press("Fix to a value…").fill(Value="true").press("Fix")
    ui.select("x").press("Fix to a value…").fill(Value="0 1 2").press("Fix")
    ui.select().press("Fold constants")
    assert ui.session.outputs[0].node.type == "Constant"
    assert ui.session.outputs[0].value.tolist() == [0, 0.5, 0.5]


def test_unused_nodes_are_removed(ui):
    ui.select().press("Remove unused")
    assert "Nothing was unused" in ui.status.text
    ui.session.add("Abs", "conv1")
    ui.select().press("Remove unused")
    assert ui.session.find(type="Abs") == []


def test_a_port_is_rewired(ui):
    form = ui.select("skip").press("More").press("Rewire…").fill(Port="1")
    assert form.fields["Reads"] == "pool1"
    form.fill(Reads="relu2").press("Connect")
    assert ui.edits == ['s.connect("relu2", "skip", 1)']


def test_an_ambiguous_removal_asks_what_passes_through(ui):
    ui.select("skip")
    form = ui.tool("Remove")
    assert "more than one input could pass through. Choose one." in ui.status.text
    form.fill({"What takes its place": "Let pool1"}).press("Remove")
    assert ui.edits == ['s.remove("skip", keep="pool1")']


def test_all_that_follows_can_be_removed_too(ui):
    form = ui.select("dense").press("More").press("Remove with options…")
    form.fill({"What takes its place": "Remove all"}).press("Remove")
    assert [each.node.name for each in ui.session.outputs] == ["average"]


def test_weights_are_kept_from_training_without_a_lock(ui):
    ui.select("conv1").press("More").press("Don't train")
    assert ui.edits == ['s.freeze("conv1", lock=False)']
    assert "Won't train" in ui.inspector.text


def test_a_form_closes_when_its_node_is_removed_or_deselected(ui):
    ui.select("relu1").press("Rename…")
    ui.session.remove("relu1")
    assert "New name" not in ui.inspector.fields
    ui.select("relu2").press("Rename…")
    assert "New name" not in ui.select("relu3").fields


def test_cancelling_changes_nothing(ui):
    ui.select("relu1").press("Rename…").fill({"New name": "other"}).press("Cancel")
    assert ui.edits == []
    assert ui.inspector.text.startswith("Relu")


def test_every_command_of_every_node_edits_or_shows_a_message(open_editor, shared):
    for ui in open_editor(gl.example()), open_editor(shared / "opens" / "loop_2d_add.xml"):
        for name in [node.name for node in ui.session.find()][-16:]:
            rows = [
                each for each in available(Selection(ui.session, [name]), Place.INSPECTOR) if each in COMMANDS
            ]
            for label in [each.label for each in rows if Place.TOOLBAR not in each.places]:
                ui.select(name).press(label)
                if "Cancel" in ui.inspector.buttons:
                    ui.inspector.press("Cancel")
                else:
                    assert ui.edits or "Cannot" in ui.status.text, (name, label)
                if ui.edits:
                    ui.session.undo()


def test_mark_as_output_names_the_output_after_its_node(open_editor):
    model = gl.example().to_openvino()
    next(op for op in model.get_ops() if op.friendly_name == "relu1").output(0).set_names({"969"})
    ui = open_editor(model)
    ui.select("relu1").press("Mark as output")
    ui.session.export("marked.xml")
    assert ov.Core().read_model("marked.xml").outputs[-1].get_names() == {"relu1"}
