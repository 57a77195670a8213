"""The Compare and Profile buttons use the inputs that the user gave, keep them, and say so."""

import numpy as np
import pytest

from graphlab.runtime.inputs.feed import recent_feed

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.errors.GraphlabWarning")


def colour_by(ui, kind):
    ui.editor._toolbar.colour_by.value = kind
    return ui.status


MEASURES = {
    "compare": lambda ui: ui.tab("Compare").press("Compare"),
    "profile": lambda ui: ui.tab("Compare").press("Profile"),
    "error": lambda ui: colour_by(ui, "error"),
    "time": lambda ui: colour_by(ui, "time"),
}


@pytest.mark.parametrize("measure", MEASURES)
def test_measuring_uses_the_last_inputs_and_says_so(ui, images, measure):
    ui.session.run(images)
    ui.session.replace("relu2", "Tanh")
    assert "your inputs: image [4, 3, 32, 32]" in MEASURES[measure](ui).text
    assert np.array_equal(recent_feed(ui.session._runtime)["image"], images)


def test_the_button_repeats_a_typed_comparison_also_after_a_profile(ui, images):
    ui.session.remove_normalization()
    ui.session.replace("relu2", "Tanh")
    verdict = ui.session.compare(images).verdict
    assert verdict in ui.tab("Compare").press("Profile").press("Compare").text


@pytest.mark.parametrize(
    "edit", [lambda s: None, lambda s: s.remove_normalization(), lambda s: s.cut("relu3")]
)
def test_default_inputs_are_called_random(ui, edit):
    edit(ui.session)
    ui.session.run()
    assert "On random inputs" in ui.select("relu4").wait().text
    assert "On random inputs" in ui.tab("Compare").press("Compare").press("Compare").text


def test_inputs_that_no_longer_fit_are_reported_and_kept(ui, images):
    ui.session.run(images)
    ui.session.reshape({"image": [1, 3, 32, 32]})
    assert "On random inputs" in ui.tab("Compare").press("Compare").text
    assert "Your last inputs do not fit" in ui.status.text
    ui.session.undo()
    assert "On your inputs" in ui.tab("Compare").press("Compare").text
