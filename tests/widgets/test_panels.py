"""The panels for normalization, history and comparison, each alone."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.widgets import ComparePanel, Editor, HistoryPanel, Inspector, NormalizationPanel
from tests.widgets.driver import PanelDriver, infer


def run_code(screen, label):
    names = {}
    exec(screen.find(label)[1]["text"], names)
    return names


def two_layer_norms():
    x = last = ops.parameter([1, 4, 8], np.float32, name="x")
    for name in "first", "second":
        last = ops.mvn(ops.tanh(last), np.int64([-1]), True, 1e-5, "inside_sqrt", name=name)
    return gl.load(ov.Model([last], [x]))


@pytest.mark.parametrize("widget", [Editor, Inspector, NormalizationPanel, HistoryPanel, ComparePanel])
def test_a_widget_says_that_it_needs_a_session(widget):
    with pytest.raises(TypeError, match=f"{widget.__name__} takes a Session"):
        widget("model.xml")


def test_the_formula_is_explained_and_shown_on_the_canvas():
    s = gl.example()
    screen = PanelDriver(NormalizationPanel(s))
    for words in "[123.675, 116.28, 103.53]", "ImageNet", "0 to 255, in BGR order", "frozen":
        assert words in screen.text
    assert screen.press("Show").panel.selection == [node.name for node in s.normalizations[0]]
    screen.press("Unfreeze")
    assert not s.normalizations[0].frozen


def test_the_code_of_a_removed_normalization_stays_to_be_copied(images):
    s = gl.example()
    s.remove_normalization()
    normalize = run_code(PanelDriver(NormalizationPanel(s)), "Copy the code")["normalize"]
    np.testing.assert_allclose(infer(s, normalize(images)), infer(gl.example(), images), atol=1e-5)


def test_adding_starts_from_the_numbers_that_were_removed(images):
    s = gl.example()
    screen = PanelDriver(NormalizationPanel(s)).press("Remove").press("Add…")
    assert "Cannot" in screen.fill(Std="0").press("Add").text
    screen.press("Cancel").press("Add…").press("Add")
    assert s.normalizations[0].frozen
    np.testing.assert_allclose(infer(s, images), infer(gl.example(), images), atol=1e-5)


def test_folding_says_what_stayed_and_why():
    s = gl.example()
    assert "The mean stayed: 'conv1' pads with zeros" in PanelDriver(NormalizationPanel(s)).press("Fold").text
    assert s.history[0].verb == "fold_normalization"


def test_inner_normalizations_are_counted_shown_and_frozen_singly_or_together():
    s = two_layer_norms()
    screen = PanelDriver(NormalizationPanel(s))
    assert "No normalization of 'x' is visible" in screen.text
    assert screen.press("Layer norm").panel.selection == ["first", "second"]
    assert screen.press("second").panel.selection == ["second"]
    assert "1 of 2 frozen" in screen.press("Freeze first").text
    screen.press("Freeze all Layer norm")
    assert [each.frozen for each in s.normalizations] == [True, True]


def test_many_plain_inputs_share_one_card():
    inputs = [ops.parameter([1, 3], np.float32, name=f"past{number}") for number in range(5)]
    s = gl.load(ov.Model([ops.concat(inputs, 0)], inputs))
    screen = PanelDriver(NormalizationPanel(s))
    assert "5 inputs" in screen.text
    screen.press("Add…").fill(Input="past3", Mean="2").press("Add")
    assert s.normalizations[0].input.name == "past3"


def test_the_history_jumps_to_any_point_with_one_redraw():
    s, heard = gl.example(), []
    screen = PanelDriver(HistoryPanel(s))
    for name in "relu1", "relu2", "relu3":
        s.replace(name, "Tanh")
    s._history.observe(lambda: heard.append(len(s.history)))
    screen.press("Go to 0: As loaded")
    screen.press('Go to 2: s.replace("relu2", "Tanh")')
    assert heard == [0, 2]
    assert [node.name for node in s.find(type="Tanh")] == ["relu1", "relu2"]
    assert "2 edits, 1 undone" in screen.text
    assert screen.panel.selection == ["relu2"]


def test_the_script_is_the_sessions_own():
    s = gl.example()
    s.remove("relu1")
    assert PanelDriver(HistoryPanel(s)).find("Copy the script")[1]["text"] == s.script()


def test_a_script_with_a_large_array_runs_once_it_is_saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    s, fresh = gl.example(), gl.example()
    s.set_value("conv1_w", np.ones((16, 3, 3, 3)))
    screen = PanelDriver(HistoryPanel(s)).press("Save it").press("Export")
    run_code(screen, "Copy the script")["edit"](fresh)
    assert not fresh.diff(s)


def test_the_history_says_when_a_restart_would_lose_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    s = gl.example()
    s.remove("relu1")
    PanelDriver(HistoryPanel(s)).press("Save the session").press("Export")
    again = gl.load("fruit-edited.graphlab")
    assert len(again.history) == 1 and "a restart loses" not in PanelDriver(HistoryPanel(again)).text


def test_the_verdict_links_to_the_first_divergence_and_goes_stale():
    s = gl.example()
    screen = PanelDriver(ComparePanel(s))
    assert "The outputs are identical." in screen.press("Compare").text
    s.replace("relu2", "Tanh")
    assert "has changed since" in screen.text
    assert (
        "The outputs first diverge at relu2, which is now Tanh, and was Relu." in screen.press("Compare").text
    )
    assert f"Largest error {s.compare().max_error:.3g}" in screen.text
    assert screen.press("relu2").panel.selection == ["relu2"]


def test_a_comparison_takes_inputs_another_model_and_tolerances(tmp_path, images):
    s = gl.example()
    s.replace("relu2", "Tanh")
    s.export(tmp_path / "same.xml")
    np.save(tmp_path / "images.npy", images)
    screen = PanelDriver(ComparePanel(s)).fill(Inputs=str(tmp_path / "images.npy"), atol="1")
    assert "The outputs agree" in screen.press("Compare").text
    assert "[4, 8]" in screen.text
    assert "identical" in screen.fill({"Other model": str(tmp_path / "same.xml")}).press("Compare").text
    assert "Cannot read rtol" in screen.fill(rtol="small").press("Compare").text


def test_long_work_shows_its_progress_and_the_profile_links_to_nodes():
    screen, seen = PanelDriver(ComparePanel(gl.example())), []
    screen.panel.observe(lambda _: seen.append(screen.text), "_tree")
    screen.press("Profile")
    assert any("Timing the whole model" in text for text in seen)
    assert "One run takes" in screen.text
    assert "Timing" not in screen.text
    assert screen.press("conv2").panel.selection == ["conv2"]


def test_a_panel_reads_as_text_where_widgets_do_not_run():
    s = gl.example()
    s.remove("relu1")
    said = {each: each(s)._repr_mimebundle_()[0]["text/plain"] for each in (NormalizationPanel, HistoryPanel)}
    assert "feed it raw values.\n(x[2, 1, 0] - [123.675" in said[NormalizationPanel]
    assert "Unfreeze" not in said[NormalizationPanel]
    assert '1  s.remove("relu1")' in said[HistoryPanel]
