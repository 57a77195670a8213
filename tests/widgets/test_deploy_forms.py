"""The forms for preprocessing and for devices."""

import numpy as np

import graphlab as gl
from tests.widgets.driver import infer


def test_the_preprocessing_form_shows_the_new_input_and_makes_one_edit(ui):
    form = ui.select("image").press("Add preprocessing…")
    form.fill(Type="u8", Layout="NHWC", Colour="RGB", Resize="linear", Mean="5")
    assert "u8 [?, ?, ?, 3]" in form.text and "normalized twice" in form.text
    assert form.fields["The model takes"] == "BGR"
    form.fill(Mean="").press("Add")
    assert [str(edit).split("(")[0] for edit in ui.session.history] == ["s.add_preprocessing"]
    bgr = np.floor(gl.example_data(2)[0])
    rgb = bgr[:, ::-1].transpose(0, 2, 3, 1).astype(np.uint8).copy()
    np.testing.assert_allclose(infer(ui.session, rgb)[0], infer(gl.example(), bgr)[0], atol=1e-5)


def test_an_empty_preprocessing_form_is_refused(ui):
    assert "would change nothing" in ui.select().press("Add preprocessing…").press("Add").text


def test_the_nodes_that_a_device_refuses_are_outlined(ui):
    node = ui.session.insert("relu1", "LRN", [0, 2], alpha=1, beta=1, bias=1, size=3)
    form = ui.select().press("Check a device…").press("Check")
    assert ui.editor.view._highlighted == ui.editor.view._focus[1] == [node.name]
    assert "across channels" in form.text and "cannot compile 1 node" in ui.status.text
    assert "this machine has CPU" in form.fill(Device="TPU").press("Check").text
    assert not ui.editor.view._highlighted
