from contextlib import nullcontext

import pytest

import graphlab as gl
from tests.edits.laws import reloaded


@pytest.mark.parametrize("handle", [lambda s, n: n, lambda s, n: n.outputs[0], lambda s, n: s.subgraph([n])])
@pytest.mark.parametrize("one_edit", [False, True])
def test_a_handle_of_a_removed_node_never_means_the_next_node_of_its_name(handle, one_edit):
    s = gl.example()
    first = s.insert("bias1", "Abs")
    stale = handle(s, first)
    with s.transaction() if one_edit else nullcontext():
        s.remove(first)
        second = s.insert("bias5", "Abs")
    assert second.name == first.name and second != first and first not in s
    with pytest.raises(gl.NotFoundError, match="another node has its name"):
        s.remove(stale)
    assert s["softmax"].inputs[0].node == second
    while len(s.history) > 1:
        s.undo()
    assert first.inputs[0].node.name == "bias1"
    s.remove(stale)
    assert not s.find(type="Abs")


def test_a_handle_follows_a_replacement_and_a_rebuilt_node():
    s = gl.example()
    relu, weight = s["relu1"], s["dense_w"].outputs[0]
    s.replace(relu, "Clamp", min=0, max=6)
    s.set_attrs(relu, max=3)
    s.set_value(weight, 2.0)
    assert relu.attrs["max"] == 3 and (weight.value == 2).all()


def test_a_node_that_is_renamed_to_a_free_name_is_not_the_node_that_had_it():
    s = gl.example()
    relu = s["relu1"]
    s.remove(relu)
    s.rename("relu2", "relu1")
    with pytest.raises(gl.NotFoundError):
        s.remove(relu)


def test_a_handle_of_another_session_resolves_by_name_but_its_constant_is_a_value():
    s, other = gl.example(), gl.example()
    other.set_value("dense_w", 3.0)
    other.set_value("dense_b", 4.0)
    s.remove(other["relu1"])
    s.connect(other["dense_w"].outputs[0], "dense", 1)
    s.set_value("dense_b", other["dense_b"].outputs[0])
    ops = {op.get_friendly_name(): op for op in reloaded(s).get_ops()}
    assert "relu1" not in ops
    assert (ops["dense"].input_value(1).get_node().data == 3).all() and (ops["dense_b"].data == 4).all()
