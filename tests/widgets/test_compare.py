"""The Compare tab. Its numbers are checked against plain OpenVINO."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import graphlab as gl
from graphlab.examples import MODEL
from graphlab.examples.fruit import CLASSES
from graphlab.widgets import ComparePanel
from tests.widgets.driver import PanelDriver, infer, text_of

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.errors.GraphlabWarning")
IMAGES, LABELS = gl.example_data(16)


def save_image(image, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image[::-1].transpose(1, 2, 0).astype(np.uint8)).save(path)


def accuracy(model, images=IMAGES):
    return f"{(infer(model, images)[0].argmax(1) == LABELS).mean():.2%}"


def tone(screen):
    return next(node[1]["key"] for node, _ in screen.elements if "glp-message" in node[1].get("class", ""))


def rows(screen):
    return [[text_of(cell).strip() for cell in node[2:]] for node, _ in screen.elements if node[0] == "tr"]


def without(name):
    s = gl.example()
    s.remove(name)
    return s


@pytest.fixture
def data(ui):
    np.savez("data.npz", image=IMAGES, labels=LABELS)
    return ui.tab("Compare").press("On a data set")


def test_agreement_after_converting_is_not_green_and_has_the_code(ui):
    screen = ui.tab("Compare")
    assert (screen.fields["rtol"], screen.fields["atol"], tone(screen.press("Compare"))) == ("", "", "good")
    ui.session.remove_normalization()
    assert "The models agree only after converting" in screen.press("Compare").text
    assert tone(screen) == "warning"
    exec(screen.find("Copy the conversion")[1]["text"], names := {})
    [got], [expected] = infer(ui.session, names["convert"](IMAGES)), infer(MODEL, IMAGES)
    np.testing.assert_allclose(got, expected, atol=1e-4)
    assert "The outputs differ" in screen.fill({"Convert inputs": False}).press("Compare").text


def test_an_image_is_named_takes_overrides_and_survives_a_normalization_edit(ui):
    save_image(IMAGES[0], "apple.png")
    screen = ui.tab("Compare").fill(Inputs="apple.png")
    assert "On 'apple.png' as BGR from 0 to 255" in screen.press("Compare").text
    screen.fill({"Channel order": "RGB", "Pixel range": "0,1"}).press("Compare")
    assert "On 'apple.png' as RGB from 0 to 1 (as you specified)" in screen.text
    assert screen.fill(Inputs="").press("Compare") and "are for images" in ui.status.text
    ui.session.remove_normalization()
    screen.fill({"Channel order": "Automatic", "Pixel range": ""})
    assert "On 'apple.png' as BGR from 0 to 1, normalized" in screen.press("Compare").text


def test_errors_by_layer_against_a_file_colour_the_graph(ui):
    ui.session.export("before.xml")
    ui.session.replace("relu2", "Tanh")
    screen = ui.tab("Compare").fill({"Other model": "before.xml"}).press("Compare").press("Errors by layer")
    own = ui.editor.view.colour_by
    assert [name for name, error in own.items() if error] == ["relu2"] == [row[0] for row in rows(screen)[1:]]
    assert own.text(own["relu2"]) == rows(screen)[1][1]
    screen.press("SQNR")
    assert ui.editor.view.colour_by["conv3"] > 0 == ui.editor.view.colour_by["conv1"]


def test_one_table_has_the_original_each_checkpoint_and_the_present_model(ui, data):
    ui.session.remove("relu1")
    ui.session.checkpoint("first")
    ui.session.remove("relu2")
    found = rows(data.fill({"Data set": "data.npz"}).press("Evaluate"))
    expected = {"original": MODEL, "first": without("relu1"), "current": ui.session}
    assert "On data.npz." in data.text
    assert found[0] == ["Model", "Accuracy", "Weights", "Latency"]
    assert [(row[0], float(row[1][:-1])) for row in found[1:]] == [
        (name, float(accuracy(model)[:-1])) for name, model in expected.items()
    ]
    points = [node[1] for node, _ in data.elements if node[0] == "circle"]
    scores = [float(row[1][:-1]) for row in found[1:]]
    assert np.argsort([-point["cy"] for point in points], stable=True).tolist() == np.argsort(scores).tolist()


def test_the_data_set_is_a_folder_or_the_last_one_used_in_code(ui, data):
    data.press("Evaluate")
    assert "Give a data set" in ui.status.text
    ui.session.remove("relu1")
    ui.session.ablate("relu2", IMAGES[:8], LABELS[:8])
    assert "8 samples" in data.press("Evaluate").text
    for number, label in enumerate(LABELS):
        save_image(IMAGES[number], f"fruit/{label} {CLASSES[label]}/{number}.png")
    data.fill({"Data set": "fruit", "Channel order": "RGB"}).press("Evaluate")
    swapped = accuracy(MODEL, np.floor(IMAGES[:, ::-1]))
    assert float(rows(data)[1][1][:-1]) == float(swapped[:-1]) < 100


def test_subfolders_with_the_names_of_the_labels_are_numbered_by_name(ui, data):
    for number, label in enumerate(LABELS):
        save_image(IMAGES[number], f"fruit/{CLASSES[label]}/{number}.png")
    data.fill({"Data set": "fruit"}).press("Evaluate")
    assert float(rows(data)[1][1][:-1]) == float(accuracy(MODEL, np.floor(IMAGES))[:-1]) > 90


def test_an_evaluation_from_a_cell_shows_in_the_tab(ui):
    ui.session.evaluate(IMAGES, LABELS)
    ui.session.evaluate(iter([IMAGES[:2]]))
    assert "On ndarray [16, 3, 32, 32]. Accuracy on 16 samples" in ui.tab("Compare").text


def test_without_labels_the_plot_has_room_for_a_model_with_no_error(ui, data):
    np.savez("data.npz", IMAGES)
    ui.session.remove("relu1")
    data.fill({"Data set": "data.npz"}).press("Evaluate")
    assert rows(data)[1][:2] == ["original", "no error"]
    assert not re.search("NaN|Infinity", json.dumps([node[1] for node, _ in data.elements]))


def test_try_removing_each_colours_by_harm_and_two_clicks_make_the_edit(ui):
    np.savez("data.npz", image=IMAGES, labels=LABELS)
    steps = []
    ui.editor._status.observe(lambda _: steps.append(ui.status.text), "_tree")
    form = ui.select("relu2").press("Try removing each…")
    form.fill({"Data set": "data.npz"}).press("Try")
    assert any("(2 of 4)" in step for step in steps)
    assert (ui.shown_tab, ui.edits) == ("Compare", [])
    harm, screen = ui.editor.view.colour_by, ui.tab("Compare")
    scores = {name: float(accuracy(without(name))[:-1]) for name in ("relu1", "relu2", "relu3", "relu4")}
    assert {name: float(harm.text(value)[:-1]) for name, value in harm.items()} == scores
    assert scores[max(harm, key=harm.get)] == min(scores.values())
    assert [scores[name] for name in screen.buttons if name in scores] == sorted(scores.values())[::-1]
    screen.press("relu3")
    assert (ui.editor.selection, ui.shown_tab) == (["relu3"], "Compare")
    screen.press("Remove relu3")
    assert ui.edits == ['s.remove("relu3")']
    assert "the model has changed since" in screen.text
    assert "relu3" not in screen.buttons


def test_a_selection_is_swept_without_a_data_set_and_refusals_have_reasons(ui):
    ui.select("relu1", "conv1").press("Try removing each…").press("Try")
    assert list(ui.editor.view.colour_by) == ["relu1"]
    assert "1 removal refused conv1 Cannot remove 'conv1'" in ui.tab("Compare").text.replace("1Can", "1 Can")
    assert ui.session._last_dataset is None


def test_a_panel_alone_sweeps_blocks():
    s = gl.example()
    screen = PanelDriver(ComparePanel(s)).press("On a data set").press("Try removing each…")
    screen.fill({"Remove, one at a time": "All blocks"}).press("Try").press("block skip")
    assert "skip" in screen.panel.selection
    screen.press("Remove block skip")
    assert "skip" not in s
