import numpy as np
import openvino as ov
import pytest
from openvino.preprocess import PrePostProcessor

import graphlab as gl
from graphlab.examples import MODEL
from tests.edits import sample_models
from tests.edits.laws import close, edited, infer, refused, reloaded, serialized
from tests.releases import skip_before

IMAGES, _ = gl.example_data(4)


def test_every_checkpoint_comes_back_after_any_other_edits(tmp_path):
    s = gl.example()
    states = {"original": serialized(s)}
    for name, start, edit in [
        ("a", "original", lambda: s.replace("relu1", "Gelu")),
        ("b", "a", lambda: s.reshape({"image": [2, 3, 64, 64]})),
        ("c", "a", lambda: s.set_value("dense_b", 1)),
        ("d", "original", s.remove_normalization),
    ]:
        s.checkout(start)
        edit()
        s.checkpoint(name)
        states[name] = serialized(s)
    s.undo()
    s.remove("relu2")
    s.undo()
    s.save(tmp_path / "variants.graphlab")
    for session in s, s.copy(), gl.load(tmp_path / "variants.graphlab"):
        assert session.checkpoints == ["original", "a", "b", "c", "d"]
        for name in ["b", "original", "a", "d", "c", "b", "d"]:
            session.checkout(name)
            assert serialized(session) == states[name]
        session.checkout("c")
        assert [edit.verb for edit in session.history] == ["replace", "set_value"]
        assert "reshape" not in session.script() and "set_value" in session.script()


def test_checkpoints_and_copies_share_the_weights():
    s = gl.example()
    address = s["conv4_w"].outputs[0].value.ctypes.data
    s.remove("relu1")
    s.checkpoint("a")
    other = s.copy()
    other.checkout("original")
    assert other["conv4_w"].outputs[0].value.ctypes.data == address


def test_a_checkout_never_loses_edits():
    s = gl.example()
    s.remove("relu1")
    s.checkpoint("a")
    s.undo()
    s.remove("relu2")
    left = serialized(s)
    s.checkout("original")
    assert s.checkpoints == ["original", "a"]
    with pytest.warns(gl.GraphlabWarning, match="'before checkout' now"):
        s.checkout("a")
    s.checkout("before checkout")
    assert serialized(s) == left


def test_a_name_that_is_used_again_keeps_edits_that_would_be_lost():
    s = gl.example()
    s.remove("relu1")
    s.checkpoint("a")
    s.remove("relu2")
    s.checkpoint("a")
    assert s.checkpoints == ["original", "a"]
    s.checkout("original")
    with pytest.warns(gl.GraphlabWarning, match="earlier"):
        s.checkpoint("a")
    s.checkout("a (earlier)")
    assert len(s.history) == 2
    s.checkpoint("a", delete=True)
    assert s.checkpoints == ["original", "a (earlier)"]


def test_bad_names_are_explained():
    s = gl.example()
    for name in "original", "current", " ", None:
        with pytest.raises(gl.EditError):
            s.checkpoint(name)
    with pytest.raises(gl.NotFoundError, match="The checkpoints are 'original'"):
        s.checkout("absent")
    with s.transaction(), pytest.raises(gl.EditError, match="inside a transaction"):
        s.checkpoint("a")


def take_bytes(model):
    processor = PrePostProcessor(model)
    processor.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    processor.input().model().set_layout(ov.Layout("NCHW"))
    return processor.build()


def test_apply_takes_the_result_of_the_pre_post_processor():
    session, model = edited(MODEL, lambda s: (s.freeze("conv2"), s.apply(take_bytes)))
    pixels = IMAGES.astype(np.uint8)
    close(
        infer(model, pixels.transpose(0, 2, 3, 1).copy())[0],
        infer(reloaded(gl.example()), pixels.astype("f"))[0],
    )
    assert session["conv2"].frozen
    assert str(session.history[-1]) == "s.apply(<model>)"


@skip_before("2026.4", "the NNCF of the tests does not import")
def test_apply_takes_the_result_of_nncf_and_warns_of_locked_nodes():
    import nncf

    def quantize(model):
        results.append(nncf.quantize(model, nncf.Dataset(IMAGES[:, None]), subset_size=4))
        return results[-1]

    results = []
    _, model = edited(MODEL, lambda s: s.apply(quantize))
    np.testing.assert_array_equal(infer(model, IMAGES)[0], infer(results[0], IMAGES)[0])
    s = gl.example()
    s.freeze("conv2")
    with pytest.warns(gl.GraphlabWarning, match="locked.*'conv2'"):
        s.apply(results[0])


def test_apply_keeps_equal_weights_handles_and_dangling_nodes(tmp_path):
    s = gl.example()
    relu, address = s["relu1"], s["conv4_w"].outputs[0].value.ctypes.data
    spare = s.add("Abs", "relu1")
    other = gl.example()
    other.replace("relu1", "Tanh")
    other.export(tmp_path / "other.xml")
    s.apply(lambda _: ov.Core().read_model(tmp_path / "other.xml"))
    assert s["conv4_w"].outputs[0].value.ctypes.data == address
    assert relu.type == "Tanh" and spare.inputs[0].node == relu
    assert s.diff().changed == ["relu1"]


@pytest.mark.parametrize("make", sample_models.ALL)
def test_apply_turns_any_model_into_any_other(make):
    def rename_and_note(model):
        model.get_results()[0].input_value(0).get_node().set_friendly_name("renamed")
        model.set_rt_info("pear plum", ["model_info", "labels"])

    for source, target in (make, sample_models.stateful), (sample_models.branching, make):
        session, model = edited(
            source(), lambda s, target=target: (s.apply(target()), s.apply(rename_and_note))
        )
        assert model.get_rt_info(["model_info", "labels"]).astype(str) == "pear plum" and "renamed" in session
        assert [op.get_type_name() for op in model.get_ordered_ops()] == [
            op.get_type_name() for op in reloaded(gl.load(target())).get_ordered_ops()
        ]


def test_a_function_that_fails_changes_nothing():
    def break_it(model):
        model.get_parameters()[0].set_partial_shape(ov.PartialShape([1, 5, 32, 32]))
        model.get_ops()[0].set_friendly_name("changed")
        raise ZeroDivisionError("mine")

    s = gl.example()
    refused(s, lambda s: s.apply(break_it), "mine", ZeroDivisionError)
    refused(s, lambda s: s.apply(lambda model: 5), "return one, not 5")
    refused(
        s, lambda s: s.apply(lambda m: m.get_parameters()[0].set_element_type(ov.Type.boolean)), "not valid"
    )
