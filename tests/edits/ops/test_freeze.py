import pytest

import graphlab as gl
from tests.edits.laws import edited, refused
from tests.edits.sample_models import branching, forked, residual


@pytest.mark.parametrize(
    "edit",
    [
        lambda s: s.remove("divide_std"),
        lambda s: s.remove(s.normalizations[0]),
        lambda s: s.replace("subtract_mean", "Add"),
        lambda s: s.set_attrs("subtract_mean", auto_broadcast="numpy"),
        lambda s: s.set_value("mean", 0),
        lambda s: s.connect(1, "divide_std", 1),
        lambda s: s.insert("subtract_mean", "Abs"),
        lambda s: s.insert("std", "Abs"),
        lambda s: s.connect("image", "divide_std", 0),
        lambda s: s.connect("image", "conv1", 0),
    ],
)
def test_a_locked_normalization_cannot_be_changed_until_it_is_unfrozen(edit):
    s = gl.example()
    refused(s, edit, "(?i)unfreeze", gl.FrozenError)
    s.unfreeze(s.normalizations[0])
    edit(s)
    assert len(s.history) == 2


def test_the_boundary_of_a_locked_normalization_stays_open():
    s = gl.example()
    s.insert("divide_std", "Abs")
    s.reshape({"image": [None, 3, 64, 64]})
    s.insert("image", "Abs")
    assert s["subtract_mean"].frozen


def test_a_node_frozen_without_a_lock_can_be_edited_and_stays_frozen():
    s, _ = edited(
        residual(), lambda s: (s.freeze("conv1", lock=False), s.set_attrs("conv1", auto_pad="same_upper"))
    )
    assert s["conv1"].frozen and s["conv1_w"].frozen


def test_a_shared_constant_is_frozen_if_any_consumer_is_but_another_consumer_may_leave_it():
    s = gl.load(forked())
    s.freeze("low")
    refused(s, lambda s: s.set_value("limit", 1), "belongs to the frozen 'low'", gl.FrozenError)
    s.connect(1, "high", 1)
    assert s["limit"].frozen and not s["high"].inputs[1].node.frozen


def test_freezing_an_if_locks_its_bodies():
    s = gl.load(branching())
    s.freeze("branch")
    refused(s, lambda s: s.remove("then_relu"), "frozen 'branch'", gl.FrozenError)
    refused(s, lambda s: s.insert("then_relu", "Abs"), "frozen 'branch'", gl.FrozenError)


def test_a_mark_follows_a_rename():
    s, _ = edited(residual(), lambda s: (s.freeze(s.match("Convolution", "Relu")), s.rename("conv1", "stem")))
    assert [node.name for node in s.nodes if node.frozen and node.type == "Convolution"] == ["stem", "conv2"]
