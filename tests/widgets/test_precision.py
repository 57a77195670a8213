import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.precision.stored import keeps_fp32
from tests.widgets.driver import infer

DATA = np.random.default_rng(0).uniform(-1, 1, (6, 4, 8, 8)).astype(np.float32)


def network(ranges=None):
    """Two convolutions. `ranges` has the limit of the quantizer before each."""
    x = y = ops.parameter([1, 4, 8, 8], np.float32, name="x")
    for number in range(2):
        weight = ops.constant(np.random.default_rng(number).normal(0, 0.5, (4, 4, 1, 1)).astype(np.float32))
        if ranges:
            low, high = np.float32(-ranges[number]), np.float32(ranges[number])
            y = ops.fake_quantize(y, low, high, low, high, 256, name=f"fq{number}")
            weight = ops.fake_quantize(weight, *np.float32([-2, 2, -2, 2]), 255)
        y = ops.convolution(y, weight, [1, 1], [0, 0], [0, 0], [1, 1], name=f"conv{number}")
    return ov.Model([y], [x])


@pytest.fixture
def ruined(open_editor):
    """The second quantizer clips many of its values."""
    np.savez("data.npz", DATA)
    ov.save_model(network(), "float.xml", compress_to_fp16=False)
    return open_editor(network([1, 0.2]))


def colours(ui, kind):
    ui.editor._toolbar.colour_by.value = kind
    return {key[1:]: text for key, (_, text) in ui.editor.view._overlay()["items"].items()}


def test_the_ruined_layer_is_first_and_a_click_mends_it(ruined):
    def error():
        return np.abs(infer(ruined.session, DATA[:1])[0] - infer("float.xml", DATA[:1])[0]).max()

    form = ruined.inspector.press("Find sensitive layers…").fill({"Data set": "data.npz"}).press("Find")
    assert "no float model to compare with" in form.text
    form.fill({"Float weights from": "float.xml"}).press("Find")
    assert ruined.shown_tab == "Compare" and not ruined.edits
    tab, before = ruined.tab("Compare"), error()
    assert [each for each in tab.buttons if each.startswith("conv")] == ["conv1", "conv0"]
    tab.press("conv1")
    assert ruined.editor.selection == ["conv1"]
    tab.press("Return conv1 to FP32")
    assert error() < before / 10


def test_a_quantizer_shows_the_share_that_it_clips(open_editor):
    np.savez("data.npz", DATA)
    page = open_editor(network([0.5, 9])).select("fq0")
    page.press("Choose a data set…").fill({"Data set": "data.npz"}).press("Choose").press(
        "Show the histogram"
    )
    assert f"({np.count_nonzero(np.abs(DATA) > 0.5):,} of {DATA.size:,})" in page.text
    assert "-0.5 to 0.5" in page.text and "On 6 samples" in page.text


def test_colours_tell_the_stored_and_the_runtime_precision(ruined):
    ruined.select("conv1").press("Set precision…").fill({"Float weights from": "float.xml"}).press("Set")
    for kind in ("stored precision", "runtime precision"):
        found = colours(ruined, kind)
        assert (found["conv0"], found["conv1"]) == ("int8", "f32")


def test_the_whole_model_takes_a_precision(open_editor):
    ui = open_editor(network())
    ui.inspector.press("Set precision…").fill(Precision="FP16").press("Set")
    constants = [op for op in ui.session.to_openvino().get_ops() if op.get_type_name() == "Constant"]
    assert {op.get_element_type() for op in constants} == {ov.Type.f16}


def test_quantize_leaves_the_selection_in_float(open_editor):
    pytest.importorskip("nncf")
    np.savez("data.npz", DATA)
    ui = open_editor(network())
    ui.select("conv1").press("Quantize…").fill({"Data set": "data.npz"}).press("Quantize")
    nodes = {op.get_friendly_name(): op for op in ui.session.to_openvino().get_ops()}
    sources = [nodes[name].input_value(0).get_node().get_type_name() for name in ("conv0", "conv1")]
    assert sources == ["FakeQuantize", "Convolution"]
    assert 's.quantize("data.npz", ignore=selection)' in ui.status.text


def test_nodes_that_overflow_are_outlined_and_kept_in_fp32_with_their_consumers(open_editor):
    x = ops.parameter([1, 64], np.float32, name="x")
    large = ops.multiply(ops.abs(x), np.float32(1e7), name="large")
    ui = open_editor(ov.Model([ops.relu(ops.tanh(large, name="small"), name="last")], [x]))
    form = ui.inspector.press("Check FP16 range…").press("Check")
    assert ui.editor.view._highlighted == ["large"]
    form.press("Keep 2 nodes in FP32")
    ui.session.export("marked.xml")
    marked = ov.Core().read_model("marked.xml").get_ops()
    assert {op.get_friendly_name() for op in marked if keeps_fp32(op)} == {"large", "small"}
    ui.inspector.press("Check FP16 range…").press("Check")
    assert "They are marked to stay in FP32" in ui.status.text


def test_a_model_that_fits_in_fp16_gets_no_offer(open_editor):
    ui = open_editor(gl.example())
    ui.session.run(gl.example_data(3)[0])
    ui.inspector.press("Check FP16 range…").press("Check")
    assert "On 3 samples" in ui.status.text and ui.session._last_dataset is None
    assert "all values fit in FP16" in ui.status.text and not ui.edits


def test_a_group_has_the_precision_of_its_layers_and_not_of_their_biases(open_editor, shared):
    ui = open_editor(gl.load(shared / "opens/face-detection-adas-0001.v11-int8.xml"))
    found = list(colours(ui, "stored precision").values())
    assert found.count("int8") > 10 and not any("," in each for each in found)


def test_quantize_can_treat_the_model_as_a_transformer(open_editor):
    pytest.importorskip("nncf")
    np.savez("data.npz", DATA)
    x = ops.parameter([1, 4, 8, 8], np.float32, name="x")
    ui = open_editor(ov.Model([ops.matmul(ops.gelu(x, "erf"), DATA[0, 0], False, True)], [x]))
    form = ui.inspector.press("Quantize…").fill({"Data set": "data.npz", "It is a transformer": True})
    form.press("Quantize")
    assert any("smooth_quant" in op.get_friendly_name() for op in ui.session.to_openvino().get_ops())
