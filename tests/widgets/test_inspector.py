import json
import threading

import ipywidgets
import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from PIL import Image

import graphlab as gl
from graphlab.widgets import GraphView, Inspector
from graphlab.widgets.panels import tensor_preview
from tests.widgets.driver import PanelDriver


def inspecting(session, *names):
    return PanelDriver(Inspector(session, selection=list(names)))


def test_a_node_shows_its_type_attributes_and_shapes():
    screen = inspecting(gl.example(), "conv1")
    assert screen.text.startswith("Convolution opset1 conv1")
    assert screen.fields["strides"] == "[1, 1]"
    for shape in "f32 [?, 3, 32, 32]", "f32 [16, 3, 3, 3]", "f32 [?, 16, 32, 32]", "442k MACs":
        assert shape in screen.text


def test_links_lead_to_producers_and_consumers():
    screen = inspecting(gl.example(), "pool1")
    assert screen.press("skip").panel.selection == ["skip"]
    assert screen.press("bias3").panel.selection == ["bias3"]


def test_the_model_is_shown_when_nothing_is_selected():
    s = gl.example()
    screen = inspecting(s)
    assert "Operators 22" in screen.text
    assert "Weights that train 10 of 12" in screen.text
    s.freeze("conv1")
    assert "Weights that train 9 of 12" in screen.text


def test_a_compressed_weight_shows_both_types_and_decompressed_statistics():
    x = ops.parameter([1, 100], np.float32)
    stored = ops.constant(np.arange(-50, 50, dtype=np.int8))
    weight = ops.multiply(ops.convert(stored, "f32"), np.float32(0.5), name="weight")
    screen = inspecting(gl.load(ov.Model([ops.add(x, weight)], [x])), "weight")
    for figure in (
        "Stored as i8, 104 B",
        "to f32, 400 B",
        "Min -25",
        "Max 24.5",
        "Zeros 1%",
        "-25, -24.5",
    ):
        assert figure in screen.text
    histogram = next(node for node, _ in screen.elements if node[1].get("aria-label") == "Histogram")
    assert sum(int(each[1]["title"].split()[0]) for each in histogram[2:]) == 100


def test_a_large_weight_is_read_on_request_and_never_sent():
    x = ops.parameter([1, 2100], np.float32)
    weight = ops.constant(np.full((2100, 2100), 3, np.float32), name="weight")
    screen = inspecting(gl.load(ov.Model([ops.matmul(x, weight, False, False)], [x])), "weight")
    assert "Mean" not in screen.text
    assert "Mean 3" in screen.press("Show the values").text
    assert len(screen.panel._tree) < 10_000


@pytest.mark.parametrize(
    "values", [[np.nan] * 70, [np.inf, *range(70)], [], [True] * 70, np.array(["a", "b"])]
)
def test_odd_constants_are_shown(values):
    x = ops.parameter([1], np.float32)
    odd = ov.op.Constant(np.asarray(values))
    odd.set_friendly_name("odd")
    screen = inspecting(gl.load(ov.Model([x.output(0), odd.output(0)], [x])), "odd")
    assert "Stored as" in screen.text


def test_a_run_in_a_cell_gives_the_tensor_its_statistics_and_maps(images):
    s = gl.example()
    screen = inspecting(s, "relu1")
    assert "Max " not in screen.wait().text
    values = s.run(images, tensors="relu1")["relu1"]
    assert f"Max {values.max():.4g}" in screen.wait().text
    assert screen.find("Feature maps")[1]["src"].startswith("data:image/png")
    s.replace("relu1", "Clamp", min=0, max=1)
    assert "Max 1 " in screen.wait().text


def test_the_model_is_run_from_the_inspector_on_an_image(ui):
    Image.new("RGB", (50, 40), (200, 200, 200)).save("grey.png")
    form = ui.select("image").press("Run on a file…")
    assert "other.png" in form.fill(File="other.png").press("Run").text
    assert "Mean 200 Std 0" in form.fill(File="grey.png").press("Run").wait().text


@pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")
def test_a_selection_shows_its_boundary_and_the_bytes_that_cross_it():
    s = gl.example()
    s.reshape({"image": [1, 3, 32, 32]})
    text = inspecting(s, "conv2", "bias2", "relu2", "conv3", "bias3", "skip", "relu3", "pool2").text
    assert "Going in16.4 kB pool1f32 [1, 16, 16, 16]" in text
    assert "Coming out4.1 kB pool2f32 [1, 16, 8, 8]" in text


def test_a_normalization_shows_its_formula():
    s = gl.example()
    assert "[123.675, 116.28, 103.53]" in inspecting(s, *(node.name for node in s.normalizations[0])).text


def test_alone_it_has_the_main_commands_and_shows_its_own_errors():
    s = gl.example()
    screen = inspecting(s, "conv1").press("Remove")
    assert "Cannot remove 'conv1'" in screen.text
    assert "Cannot" not in screen.press("Freeze").text
    assert s["conv1"].frozen


@pytest.mark.parametrize("order", [1, -1])
def test_a_linked_selection_follows_renames_and_removals(order):
    s = gl.example()
    first, second = [make(s) for make in (GraphView, Inspector)[::order]]
    ipywidgets.link((first, "selection"), (second, "selection"))
    first.selection = ["relu1", "probabilities"]
    s.rename("relu1", "other")
    assert first.selection == second.selection == ["other", "softmax"]
    s.remove("other")
    assert first.selection == second.selection == ["softmax"]


def test_a_click_on_a_removed_control_does_nothing():
    s = gl.example()
    screen = inspecting(s, "relu1")
    key = next(node[1]["act"] for node, _ in screen.elements if node[2:] == ["Remove"])
    screen.panel.selection = []
    screen._send(key, None)
    assert s.history == []


def test_every_node_of_the_real_models_can_be_inspected(shared):
    names = (
        "face-detection-adas-0001.v11-int8.xml",
        "loop_2d_add.xml",
        "summator.xml",
        "micro_speech_quantized.tflite",
    )
    for name in (*names, "point_history_classifier_lstm.onnx"):
        s = gl.load(shared / "opens" / name)
        inspector = Inspector(s)
        for node in s.find()[-150:]:
            inspector.selection = [node.name]
            assert json.loads(inspector._tree)[0][2][0] == "header", (name, node, inspector._tree)
        inspector.close()


def test_a_cell_cannot_edit_while_the_panel_reads_the_model(monkeypatch):
    s, edits_seen = gl.example(), []
    s.run()
    screen, cell = inspecting(s, "relu1"), threading.Thread(target=s.remove, args=["relu2"])

    def slowly(_):
        cell.start()
        cell.join(0.2)
        edits_seen.append(len(s.history))

    monkeypatch.setattr(tensor_preview, "activation", slowly)
    screen.wait()
    cell.join()
    assert (edits_seen, len(s.history)) == ([0], 1)
