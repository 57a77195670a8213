"""Buttons that measure use the inputs that the user gave, keep them, and say so."""

import numpy as np
import pytest

from graphlab.runtime.inputs.feed import recent_feed

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.errors.GraphlabWarning")


def colour_by(desk, kind):
    desk.editor._toolbar.colour_by.value = kind
    return desk.status


MEASURES = {
    "compare": lambda desk: desk.tab("Compare").press("Compare"),
    "profile": lambda desk: desk.tab("Compare").press("Profile"),
    "error": lambda desk: colour_by(desk, "error"),
    "time": lambda desk: colour_by(desk, "time"),
}


@pytest.mark.parametrize("measure", MEASURES)
def test_measuring_uses_the_last_inputs_and_says_so(desk, images, measure):
    desk.session.run(images)
    desk.session.replace("relu2", "Tanh")
    assert "your inputs: image [4, 3, 32, 32]" in MEASURES[measure](desk).text
    assert np.array_equal(recent_feed(desk.session._runtime)["image"], images)


def test_the_button_repeats_a_typed_comparison_also_after_a_profile(desk, images):
    desk.session.remove_normalization()
    desk.session.replace("relu2", "Tanh")
    verdict = desk.session.compare(images).verdict
    assert verdict in desk.tab("Compare").press("Profile").press("Compare").text


@pytest.mark.parametrize(
    "edit", [lambda s: None, lambda s: s.remove_normalization(), lambda s: s.cut("relu3")]
)
def test_inputs_that_were_made_up_are_called_random(desk, edit):
    edit(desk.session)
    desk.session.run()
    assert "On random inputs" in desk.select("relu4").wait().text
    assert "On random inputs" in desk.tab("Compare").press("Compare").press("Compare").text


def test_inputs_that_no_longer_fit_are_reported_and_kept(desk, images):
    desk.session.run(images)
    desk.session.reshape({"image": [1, 3, 32, 32]})
    assert "On random inputs" in desk.tab("Compare").press("Compare").text
    assert "Your last inputs do not fit" in desk.status.text
    desk.session.undo()
    assert "On your inputs" in desk.tab("Compare").press("Compare").text
