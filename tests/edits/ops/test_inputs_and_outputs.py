import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.examples import MODEL
from tests.edits.laws import close, compiled, edited, infer, noise, refused, reloaded
from tests.edits.sample_models import forked, model, named, parameter, reshaping, residual, stateful

IMAGE = noise(1, 3, 8, 8)


def names(ports):
    return [port.get_names() for port in ports]


def inner(source, name, x=IMAGE):
    return gl.load(source).run(x, tensors=[name])[name]


def test_a_feature_tensor_is_exposed():
    _, result = edited(residual(), lambda s: s.add_output("pool", "features"))
    assert names(result.outputs) == [{"y"}, {"features"}]
    close(infer(result, IMAGE)[1], inner(residual(), "pool"))


def test_one_tensor_can_be_two_outputs_and_an_input_can_be_one():
    _, result = edited(residual(), lambda s: (s.add_output("y", "again"), s.add_output("x", "echo")))
    assert names(result.inputs) + names(result.outputs) == [{"x"}, {"y"}, {"again"}, {"echo"}]
    y, again, echo = infer(result, IMAGE)
    close(again, y)
    close(echo, IMAGE)


def test_inputs_and_outputs_get_exactly_their_new_names():
    source = forked()
    source.input(0).get_tensor().add_names({"alias"})
    s, result = edited(source, lambda s: (s.rename("alias", "data, raw"), s.rename(s.outputs[1], '<"😀">')))
    assert names(result.inputs) + names(result.outputs) == [{"data, raw"}, {"flag"}, {"a"}, {'<"😀">'}]
    assert "b" not in s and "x" not in s


@pytest.mark.parametrize(
    ("old", "new"),
    [("a", "b"), ("a", "x"), ("x", "flag"), ("x", "b"), ("low", "high"), ("low", "a"), ("low", "")],
)
def test_a_duplicate_or_empty_name_is_rejected(old, new):
    refused(gl.load(forked()), lambda s: s.rename(old, new), "already|not empty")


def test_a_node_and_the_output_of_the_same_name_are_renamed_apart():
    x = parameter([2])
    source = model({"last": named(ops.relu(x), "last")}, [x])
    s, _ = edited(source, lambda s: s.rename(s["last"], "node"))
    assert (s.outputs[0].name, s.outputs[0].node.name) == ("last", "node")
    s, _ = edited(source, lambda s: s.rename("last", "output"))
    assert (s.outputs[0].name, s.outputs[0].node.name) == ("output", "last")


def test_an_unnamed_output_keeps_its_number_when_an_earlier_one_is_removed():
    source = forked()
    for output in source.outputs:
        output.get_tensor().set_names(set())
    s, _ = edited(source, lambda s: s.remove_output("output_0"))
    assert [tensor.name for tensor in s.outputs] == ["output_1"]


def test_an_outputs_layout_moves_with_it_while_it_fits():
    source = residual()
    source.get_results()[0].set_layout(ov.Layout("NC"))
    _, result = edited(source, lambda s: s.replace("softmax", "Sigmoid"))
    assert str(result.get_results()[0].get_layout()) == "[N,C]"
    _, result = edited(source, lambda s: s.insert("dense", "Unsqueeze", 0))
    assert result.get_results()[0].get_layout().empty


def test_the_middle_of_a_model_is_kept_with_nothing_left_over():
    s, result = edited(residual(), lambda s: s.cut(["relu1"], ["relu2"]))
    assert sorted(op.get_type_name() for op in result.get_ops()) == [
        *("Constant", "Convolution", "Parameter", "Relu", "Result")
    ]
    assert names(result.inputs) + names(result.outputs) == [{"relu1"}, {"relu2"}]
    close(infer(result, inner(residual(), "relu1"))[0], inner(residual(), "relu2"))
    assert s.compare().equal


def test_a_cut_keeps_the_inputs_that_are_still_needed():
    s, _ = edited(residual(), lambda s: s.cut(inputs=["relu2"]))
    assert [tensor.name for tensor in s.inputs] == ["relu2", "x"]


def test_a_cut_rejects_an_input_that_no_output_needs():
    refused(gl.load(residual()), lambda s: s.cut(["pool"], ["relu2"]), "no output depends on 'pool'")


def test_an_assign_cannot_be_an_output():
    for edit in lambda s: s.cut(outputs=["write"]), lambda s: s.add_output("write"):
        refused(gl.load(stateful()), edit, "gives no tensor", gl.NotFoundError)


def test_halves_that_are_joined_again_have_their_old_names():
    head, tail = gl.example().split("conv3")
    head.append(tail)
    assert {node.name for node in head.nodes} == {node.name for node in gl.example().nodes}
    assert head.compare().equal and not head.diff().added


def test_a_script_tells_a_tensor_from_the_input_that_took_its_name():
    def edit(s):
        s.cut(inputs=["split:0"])
        s.add_output(s["split"].outputs[0], "left")

    s, _ = edited(forked(), edit)
    assert s.outputs[-1].node.name == "split"


def test_a_cut_drops_frozen_nodes_with_a_warning():
    s = gl.example()
    with pytest.warns(gl.GraphlabWarning, match="dropped the frozen"):
        s.cut(inputs=["pool1"])
    assert not s.normalizations
    s.undo()
    assert s.normalizations[0].frozen


def test_a_model_splits_across_a_skip_connection_and_the_halves_chain():
    s = gl.load(residual())
    head, tail = s.split("relu2")
    first, second = reloaded(head), reloaded(tail)
    assert names(first.outputs) == names(second.inputs) == [{"relu2"}, {"relu1"}]
    close(infer(second, *infer(first, IMAGE))[0], infer(residual(), IMAGE)[0])
    head.append(tail)
    close(infer(reloaded(head), IMAGE)[0], infer(residual(), IMAGE)[0])
    assert s.history == []


def test_a_model_input_that_both_halves_read_crosses_too():
    x = parameter([3])
    source = model({"y": ops.add(named(ops.exp(x), "exp"), x)}, [x])
    head, tail = gl.load(source).split("exp")
    close(tail.run(head.run(noise(3)))["y"], np.exp(noise(3)) + noise(3))
    close(infer(reloaded(tail), *infer(reloaded(head), noise(3)))[0], np.exp(noise(3)) + noise(3))


def test_state_stays_whole_in_one_half():
    head, tail = gl.load(stateful()).split("relu")
    assert (len(reloaded(head).get_sinks()), len(reloaded(tail).get_sinks())) == (0, 1)


def test_a_split_at_the_end_is_rejected():
    refused(gl.load(residual()), lambda s: s.split("y"), "nothing .* comes after it")


def test_appending_by_name_keeps_the_other_outputs_and_adds_the_other_inputs():
    left, right = parameter([2, 3], "left"), parameter([3], "x")
    other = model({"sum": named(ops.add(left, right), "low")}, [left, right])
    s, result = edited(forked(), lambda s: s.append(other, {"a": "left"}))
    assert [[t.name for t in side] for side in (s.inputs, s.outputs)] == [["x", "flag", "x_1"], ["b", "sum"]]
    a, b = infer(forked(), noise(2, 6), np.array(True))
    close(infer(result, noise(2, 6), np.array(True), noise(3)), [b, a + noise(3)])


def test_an_appended_models_state_is_its_own():
    _, result = edited(stateful(), lambda s: s.append(stateful(), {"y": "x"}))
    assert len({variable.get_info().variable_id for variable in result.get_variables()}) == 2
    request = compiled(result).create_infer_request()
    assert [request.infer([np.ones((1, 2), np.float32)])[2][0, 0] for _ in range(3)] == [1, 2, 3]


def test_an_appended_session_keeps_its_frozen_marks():
    x = parameter([-1, 3, 32, 32], "raw")
    s, _ = edited(model({"picture": ops.abs(x)}, [x]), lambda s: s.append(gl.load(MODEL)))
    assert s["subtract_mean"].frozen and len(s.history) == 1


def test_appending_what_does_not_fit_is_rejected():
    refused(gl.load(residual()), lambda s: s.append(residual()), r"takes f32 \[1, 3, 8, 8\], and 'y' is")
    refused(gl.load(residual()), lambda s: s.append(forked()), "connect=")


@pytest.mark.parametrize("batch", [3, None])
@pytest.mark.parametrize(
    "source",
    [
        residual(),
        reshaping([1, 2, 3], [1, -1]),
        reshaping([1, 2, 3], [-1, 6]),
        reshaping([1, 6], [1, 1, 2, 3], [1, 3, 2]),
        reshaping([1, 2, 3], [-1, 3], [1, 6]),
    ],
    ids=["fixed", "rest", "leading", "twice", "merged and parted"],
)
def test_a_new_batch_size_gives_each_sample_its_own_result(source, batch):
    shape = list(source.input(0).shape)[1:]
    s, result = edited(source, lambda s: s.reshape({"x": [batch, *shape]}))
    x = noise(3, *shape)
    assert s.outputs[0].shape[0] == batch
    close(infer(result, x)[0], np.concatenate([infer(source, sample[None])[0] for sample in x]))


@pytest.mark.parametrize("target", [[6], [-1], [2, 3], [-1, 3], [3, -1]])
def test_a_reshape_with_no_clear_batch_axis_is_reported(target):
    refused(gl.load(reshaping([1, 6], target)), lambda s: s.reshape({"x": [2, 6]}), "'reshape1' reshapes to")


def view(x, batch):
    """`x.view(batch, -1, x.size(3))`"""
    return ops.reshape(x, ops.concat([batch, np.array([-1]), ops.gather(ops.shape_of(x), [3], 0)], 0), False)


MIXING = {
    "merges the batch with": lambda x: view(x, np.array([1])),
    "computes across it": lambda x: ops.reshape(ops.softmax(ops.reshape(x, [-1], False), 0), [1, -1], False),
    "would still give .1, 2, 3, 4.": lambda x: ops.slice(x, [0], [1], [1], [0]),
    "would still give .2, 3, 4.": lambda x: ops.gather(x, 0, 0),
    "would still give .1, 2, 6, 8.": lambda x: ops.interpolate(x, np.array([1, 2, 6, 8]), "nearest", "sizes"),
}


@pytest.mark.parametrize("batch", [2, None])
@pytest.mark.parametrize("reason", MIXING)
def test_a_node_that_would_mix_or_drop_samples_is_reported(reason, batch):
    x = parameter([1, 2, 3, 4])
    refused(gl.load(model({"y": MIXING[reason](x)}, [x])), lambda s: s.reshape([batch, 2, 3, 4]), reason)


@pytest.mark.parametrize("batch", [2, None])
def test_a_target_that_reads_the_batch_size_follows_it(batch):
    x = parameter([1, 2, 3, 4])
    source = model({"y": ops.softmax(view(x, ops.gather(ops.shape_of(x), [0], 0)), 1)}, [x])
    _, result = edited(source, lambda s: s.reshape([batch, 2, 3, 4]))
    values = noise(2, 2, 3, 4)
    close(infer(result, values)[0], np.concatenate([infer(source, one[None])[0] for one in values]))


def test_a_larger_image_is_not_spread_over_the_batch():
    s, _ = edited(reshaping([1, 2, 3], [-1, 6]), lambda s: s.reshape({"x": [1, 4, 3]}))
    assert s.outputs[0].shape == (1, 12)
    refused(
        gl.load(reshaping([1, 1, 6], [-1, 6])), lambda s: s.reshape({"x": [1, 4, 6]}), "which axis follows"
    )


def test_batch_and_image_size_change_together():
    s, _ = edited(reshaping([1, 2, 3], [1, -1]), lambda s: s.reshape({"x": [5, 4, 3]}))
    assert s.outputs[0].shape == (5, 12)


def test_a_transaction_can_change_a_target_that_reshape_will_not_guess():
    def edit(s):
        with s.transaction():
            s.reshape({"x": [2, 6]})
            s.set_value("target1", [4, 3])

    assert edited(reshaping([1, 6], [2, 3]), edit)[0].outputs[0].shape == (4, 3)


@pytest.mark.parametrize(
    "shape", ["wide", [1, -3, 8, 8], [1.5], 7, [[4, 2]], "1,-2,8,8", ["8..1", 3, 8, 8], "1,,8,8"]
)
def test_an_invalid_shape_is_rejected(shape):
    refused(gl.load(residual()), lambda s: s.reshape({"x": shape}), "is not a shape")


@pytest.mark.parametrize("text", ["[?, 3, 8..64, 4..]", "-1,3,8..64,4..?", "..,3, 8 .. 64,4..-1"])
@pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")
def test_a_shape_may_be_given_as_openvino_prints_it(text):
    s = gl.load(residual())
    s.reshape(text)
    assert str(s.to_openvino().input(0).partial_shape) == "[?,3,8..64,4..]"


def test_a_gather_must_not_read_past_its_axis():
    s = gl.example()
    s.unfreeze(s.normalizations[0])
    gather = s.find(type="Gather")[0]
    refused(s, lambda s: s.set_value(gather.inputs[1], [5, 1, 0]), "needs indices from -3 to 2")
    refused(s, lambda s: s.reshape([1, 1, 32, 32]), "needs indices from -1 to 0")


def test_an_input_that_is_an_output_too_is_renamed_alone():
    s, _ = edited(residual(), lambda s: (s.add_output("x"), s.rename("x", "picture")))
    assert [tensor.name for tensor in s.inputs + s.outputs] == ["picture", "y", "x"]


def test_a_batch_that_the_state_cannot_hold_is_rejected(shared):
    s = gl.load(shared / "opens/summator.xml")
    refused(
        s, lambda s: s.reshape({"input": [2, 1]}), r"holds f32 \[1, 1\], and 'save' would write f32 \[2, 1\]"
    )


def test_a_shape_of_another_rank_is_rejected_with_the_old_one():
    refused(
        gl.example(), lambda s: s.reshape([1, 3, 32]), r"input is \[\?, 3, 32, 32\], and the new shape has"
    )


def test_a_model_is_not_split_between_the_reading_and_writing_of_a_state():
    with pytest.raises(gl.EditError, match="between the reading and the writing of a state"):
        gl.load(stateful()).split("read")


def test_a_split_at_two_places_in_a_row_says_which_comes_first():
    with pytest.raises(gl.EditError, match="at 'pool1': it comes before 'pool2'"):
        gl.example().split(["pool1", "pool2"])


def test_a_image_with_its_channels_last_is_rejected_with_that_cause():
    refused(gl.example(), lambda s: s.reshape({"image": [1, 64, 64, 3]}), "channels on another axis")


def test_a_dynamic_batch_warns_if_the_state_has_a_fixed_one(shared):
    with pytest.warns(gl.GraphlabWarning) as caught:
        gl.load(shared / "opens/summator.xml").reshape({"input": [-1, 1]})
    assert any("A state keeps its shape" in str(each.message) for each in caught)


@pytest.mark.parametrize(("order", "crossed"), [("ab", False), ("ba", True)])
def test_appending_in_order_warns_if_equal_names_are_not_connected(order, crossed, recwarn):
    head = gl.example()
    head.add_output(head.add("Abs", "probabilities"), "a")
    head.add_output(head.add("Negative", "probabilities"), "b")
    head.remove_output("probabilities")
    first, second = (parameter([-1, head.outputs[0].shape[1]], name) for name in order)
    head.append(ov.Model([ops.subtract(first, second)], [first, second]))
    assert any("joined in order" in str(each.message) for each in recwarn) == crossed
