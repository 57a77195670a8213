"""The main job by mouse and keyboard, in JupyterLab. Plain OpenVINO then checks the exported file."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from playwright.sync_api import expect

import graphlab as gl
from benchmarks import models
from graphlab.examples import MODEL
from tests.browser.editing import EditorPage
from tests.widgets.driver import infer


def operate(lab, source, *, replaced, removed, needed, file):
    """Returns the `normalize` that the editor gives its user in place of the normalization."""
    editor = EditorPage(lab, f"s = gl.load({str(source)!r})\ns")
    canvas, keyboard = editor.canvas, lab.page.keyboard
    region = canvas.group("Input normalization")

    canvas.click(region)
    expect(region.locator(".glc-lock")).to_be_visible()
    canvas.press("Delete")
    expect(editor.alert).to_contain_text("frozen")
    editor.tool("Unfreeze").click()
    expect(region.locator(".glc-lock")).to_have_count(0)
    editor.tool("Freeze").click()
    expect(region.locator(".glc-lock")).to_be_visible()

    editor.tool("Remove normalization").click()
    expect(editor.status).to_contain_text("s.remove_normalization()")
    expect(region).to_have_count(0)
    code = editor.copy("Copy the code")

    editor.find(replaced)
    editor.tool("Replace").click()
    editor.choose("gelu")
    keyboard.press("Enter")
    expect(canvas.node(replaced)).to_contain_text("Gelu")
    expect(editor.status).to_contain_text(f's.replace("{replaced}", "Gelu")')

    editor.find(removed).press("Delete")
    expect(canvas.node(removed)).to_have_count(0)

    editor.find(needed)
    editor.tool("Remove").click()
    expect(editor.alert).to_contain_text(f"Cannot remove {needed!r}")
    expect(canvas.node(needed)).to_be_visible()

    editor.find(replaced)
    editor.tool("Remove").click()
    expect(editor.status).to_contain_text("6 edits")
    keyboard.press("Control+z")
    expect(canvas.node(replaced)).to_contain_text("Gelu")
    editor.tool("Undo").click()
    expect(editor.status).to_contain_text("4 edits")
    editor.tool("Redo").click()
    expect(editor.status).to_contain_text("5 edits")

    editor.tool("Export").click()
    expect(editor.field("File")).to_be_focused()
    keyboard.insert_text(file)
    keyboard.press("Enter")
    expect(editor.alert).to_contain_text("Wrote")

    names = {}
    exec(code, names)
    return names["normalize"]


def by_hand(source, replaced, removed):
    """The same two edits in plain OpenVINO, with the normalization left in."""
    model = ov.Core().read_model(source)
    nodes = {op.get_friendly_name(): op for op in model.get_ops()}
    for name, stand_in in (replaced, lambda x: ops.gelu(x, "ERF").output(0)), (removed, lambda x: x):
        new = stand_in(nodes[name].input_value(0))
        for consumer in nodes[name].output(0).get_target_inputs():
            consumer.replace_source_output(new)
    model.validate_nodes_and_infer_types()
    return model


def names_of(source, kind):
    ordered = ov.Core().read_model(source).get_ordered_ops()
    return [op.get_friendly_name() for op in ordered if op.get_type_name() == kind]


def check_job(lab, source, pixels):
    (replaced, _, removed, *_), (needed, *_) = names_of(source, "Relu"), names_of(source, "Convolution")
    file = f"{source.stem}-out.xml"
    normalize = operate(lab, source, replaced=replaced, removed=removed, needed=needed, file=file)

    [got] = infer(lab.folder / file, normalize(pixels))
    [expected] = infer(by_hand(source, replaced, removed), pixels)
    np.testing.assert_allclose(got, expected, atol=2e-3 * np.abs(expected).max())
    assert not np.allclose(got, infer(source, pixels)[0], atol=2e-3 * np.abs(expected).max())


def noise(*shape):
    return np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)


def test_the_main_job_on_the_bundled_model(lab):
    check_job(lab, MODEL, gl.example_data(16)[0])


def test_the_main_job_on_a_face_detector(lab, shared):
    check_job(lab, shared / "opens" / "face-detection-adas-0001.v11-fp16.xml", noise(1, 3, 384, 672))


@pytest.mark.network
def test_the_main_job_on_resnet_50(lab):
    check_job(lab, models.path("resnet50"), noise(1, 3, 224, 224))
