import numpy as np
import openvino as ov
import openvino.opset13 as ops

import graphlab as gl
from tests.language_model import write_small_language_model
from tests.widgets.driver import infer


def parameters(session):
    constants = (op for op in session.to_openvino().get_ops() if op.get_type_name() == "Constant")
    return sum(op.data.size for op in constants if op.data.dtype.kind == "f")


def two_layers(activation):
    x = y = ops.parameter([1, 4], np.float32, name="x")
    for number in range(2):
        y = activation(y, number)
        y.set_friendly_name(f"out{number}")
    return ov.Model([y], [x])


X = np.array([[-2, -0.5, 0.5, 3]], np.float32)


def test_all_matches_are_outlined_and_replaced_as_one_edit(open_editor):
    ui = open_editor(two_layers(lambda y, n: ops.multiply(y, ops.sigmoid(y, name=f"gate{n}"))))
    form = ui.select("gate0", "out0").press("Find all like this…")
    assert "2 matches" in form.text
    assert set(ui.editor.view._highlighted) == {"gate0", "out0", "gate1", "out1"}
    form.fill(Operator="Relu").press("Replace all")
    assert len(ui.edits) == 1
    np.testing.assert_allclose(infer(ui.session, X)[0], X.clip(0))


def test_each_match_gets_its_own_weight(open_editor):
    def scaled(y, number):
        weight = ops.constant(np.arange(4, dtype=np.float32) + number, name=f"w{number}")
        return ops.relu(ops.multiply(y, weight, name=f"scale{number}"))

    ui = open_editor(two_layers(scaled))
    form = ui.select("scale0", "out0").press("Find all like this…").fill(Operator="Add")
    form.fill({list(form.fields)[2]: "w0"}).press("Replace all")
    assert len(ui.edits) == 1
    np.testing.assert_allclose(infer(ui.session, X)[0], X + 2 * np.arange(4) + 1)


def test_prune_saves_what_its_form_shows(ui):
    before, channels = parameters(ui.session), ui.session["conv2"].outputs[0].shape[1]
    form = ui.select("conv2").press("Prune…").fill(Keep="50")
    assert {"conv2", "conv3"} <= set(ui.editor.view._highlighted)
    bars = [node[1].get("class") for node, _ in form.elements if node[0] == "rect"]
    assert bars == [None] * (channels // 2) + ["glp-dropped"] * (channels // 2)
    shown = form.text
    form.press("Prune")
    assert f"{channels // 2} of {channels}" in shown
    assert f"({1 - parameters(ui.session) / before:.1%} of the model)" in shown


def test_the_whole_model_is_pruned_by_the_effect_on_a_data_set(ui, images):
    np.savez("data.npz", images)
    form = ui.select().press("Prune…").fill({"Keep": "50", "Rank by": "Effect"})
    form.fill({"Data set": "data.npz"}).press("Prune")
    scripts = []
    for inputs in images, None:
        s = gl.example()
        s.prune(s.find(type="Convolution"), 0.5, inputs=inputs)
        scripts.append([str(edit) for edit in s.history])
    assert ui.edits == scripts[0] != scripts[1]


def test_prune_says_why_a_layer_stays(ui):
    ui.select("dense").press("Prune…")
    assert "Cannot prune 'dense'" in ui.status.text
    ui.select("conv2", "dense").press("Prune…").press("Prune")
    assert "Pruned 1 layer, and skipped 1" in ui.status.text


def test_a_batch_norm_is_added_and_fused_without_changing_the_outputs(ui, images):
    np.savez("data.npz", images)
    before = infer(ui.session, images[:1])[0]
    form = ui.select("bias1").press("Add batch norm…").press("Add")
    assert "Give a data set" in form.text
    form.fill({"Data set": "data.npz"}).press("Add")
    assert ui.editor.selection == ["bias1_bn"]
    ui.inspector.press("Fuse normalization")
    assert "Fused 1 of 1" in ui.status.text
    np.testing.assert_allclose(infer(ui.session, images[:1])[0], before, atol=1e-4)


def test_reinitialize_takes_a_seed(ui):
    ui.select("conv2").press("Reinitialize…").fill(Seed="3").press("Reinitialize")
    assert "reinitialize" in ui.edits[0] and "seed=3" in ui.edits[0]


def test_a_language_model_is_pruned_by_its_texts_unless_the_user_says_otherwise(open_editor, tmp_path):
    write_small_language_model(tmp_path)
    ui = open_editor(tmp_path)
    ui.tab("Layers").fill(Filter="up_proj").press("Select all")
    form = ui.tab("Inspector").press("Prune…").press("Prune")
    assert "Give a data set: a .txt file" in form.text
    (tmp_path / "texts.txt").write_text("One text.\nAnother.")
    form.fill({"Data set": "texts.txt"}).press("Prune")
    s = gl.load(tmp_path)
    s.prune(s.find(type="MatMul", scope="*up_proj"), 0.75, inputs=["One text.", "Another."])
    assert ui.edits == [str(s.history[0])]
