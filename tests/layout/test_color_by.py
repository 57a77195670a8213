import math

import pytest

from graphlab.errors import NotFoundError
from graphlab.layout.style import color_by
from tests.layout.samples import chain, state_of, transformer


def drawn(model):
    state = state_of(model)
    state.scene()
    return state


def test_numbers_for_scopes_colour_their_groups_and_lead_to_the_largest():
    state = drawn(transformer())
    overlay = color_by.by_values(state, {"layers.0": -2, "layers.1": 0, "layers.5": 6, "gone": 9})
    shown = {state.tree.groups[key].title: value for key, value in overlay["items"].items()}
    assert {title: text for title, (_, text) in shown.items()} == {
        "layers.0": "-2",
        "layers.1": "0",
        "layers.5": "6",
    }
    assert (shown["layers.0"][0], shown["layers.5"][0]) == (color_by.RAMP[0], color_by.RAMP[-1])
    assert state.tree.groups[overlay["highest"]].title == "layers.5"


def test_a_group_with_several_numbers_shows_their_range():
    overlay = color_by.by_values(drawn(transformer()), {"layers.3.mlp": 1, "layers.3.attention": 2.5})
    assert [text for _, text in overlay["items"].values()] == ["1 to 2.5"]


def test_close_numbers_get_their_own_colours_and_digits():
    values = {"a": 20.001, "b": 20.009, "c": 20.01, "d": math.nan}
    items = color_by.by_values(drawn(chain("abcd")), values)["items"]
    assert [text for _, text in items.values()] == ["20.001", "20.009", "20.01", "nan"]
    assert len({items[key][0] for key in ("na", "nb", "nc")}) == 3


def test_unknown_names_and_other_values_are_reported():
    graph = drawn(chain("ab")).graph
    with pytest.raises(NotFoundError, match="'c'"):
        color_by.named_values(graph, {"c": 1})
    with pytest.raises(ValueError, match="give one number"):
        color_by.named_values(graph, {"a": "1"})
