import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.runtime.run import tensor_values

IMAGES = gl.example_data(4)[0]


def fed(s):
    return list(s.run(tensors=s.inputs).values())


def test_outputs_are_those_of_plain_openvino_in_f32(s, infer):
    outputs = s.run(IMAGES)
    assert list(outputs) == ["probabilities"]
    np.testing.assert_array_equal(outputs["probabilities"], infer(s.to_openvino(), IMAGES)[0])


@pytest.mark.parametrize(
    "name",
    [
        "SampLeNet.v10.xml",
        "loop_2d_add.xml",
        "micro_speech_quantized.tflite",
        "point_history_classifier_lstm.onnx",
        "samplenet.pb",
        "samplenet.pdmodel",
        "summator.xml",
    ],
)
def test_a_real_file_runs_on_default_inputs_as_in_plain_openvino(shared, infer, name):
    s = gl.load(shared / "opens" / name)
    expected = infer(shared / "opens" / name, *fed(s))
    assert list(s.run()) == [output.name for output in s.outputs]
    for got, wanted in zip(s.run().values(), expected, strict=True):
        np.testing.assert_array_equal(got, wanted)


def test_inputs_may_be_an_array_a_list_or_a_dict_in_any_memory_order(s):
    expected = s.run(IMAGES)["probabilities"]
    forms = [[IMAGES], (IMAGES,), {"image": IMAGES}, {s.inputs[0]: IMAGES}, {0: IMAGES}, IMAGES.tolist()]
    forms += [np.asfortranarray(IMAGES), IMAGES.astype(np.uint8), IMAGES.astype(">f8"), ov.Tensor(IMAGES)]
    for inputs in forms:
        np.testing.assert_array_equal(s.run(inputs)["probabilities"], expected)


def test_nested_lists_with_one_row_are_an_array(build):
    s = build(ops.negative, x=[1, 2])
    assert s.run([[1, 2]])["output_0"].tolist() == s.run([[[1, 2]]])["output_0"].tolist() == [[-1, -2]]


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        (IMAGES[0], "takes float32 [?, 3, 32, 32], and got float32 [3, 32, 32]. Add the batch axis"),
        (IMAGES.transpose(0, 2, 3, 1), "Move the channels: x.transpose(0, 3, 1, 2)"),
        (IMAGES.astype(complex), "takes float32 [?, 3, 32, 32], and got an array of complex128"),
        ([[1, 2], [3]], "takes float32 [?, 3, 32, 32], and got a list that is not an array"),
        (object(), "got a value of type object"),
        ({"imgae": IMAGES}, "no input 'imgae'. It takes 1 input: 'image' (float32 [?, 3, 32, 32])"),
        ({"relu1": IMAGES}, "no input 'relu1'"),
        ({}, "No value was given for the input 'image'"),
    ],
)
def test_a_wrong_input_gets_the_expected_shape_and_type(s, inputs, words):
    with pytest.raises(gl.RunError) as error:
        s.run(inputs)
    assert words in str(error.value)


def test_an_input_error_has_the_node_and_a_suggestion_even_through_compare(s):
    s.replace("relu1", "Tanh")
    for check in s.run, s.compare:
        for inputs, code in (IMAGES[0], "add_batch_axis"), (IMAGES.transpose(0, 2, 3, 1), "transpose_input"):
            with pytest.raises(gl.RunError) as error:
                check(inputs)
            assert (error.value.nodes, [each.code for each in error.value.suggestions]) == (["image"], [code])


def test_a_wrong_number_of_inputs_lists_them(build):
    with pytest.raises(gl.RunError, match=r"on 1 input. It takes 2 inputs: 'a' \(float32 \[2\]\), 'b'"):
        build(ops.add, a=[2], b=[2]).run(np.ones(2))


@pytest.mark.parametrize("value", [0.5, 256, -1, np.nan])
def test_an_integer_input_rejects_what_it_cannot_hold(build, value):
    s = build(lambda x: ops.convert(x, np.float32), x=([1], np.uint8))
    assert s.run([255.0])["output_0"] == 255
    with pytest.raises(gl.RunError, match="cannot hold"):
        s.run(np.array([value]))


def test_a_failure_inside_the_model_names_the_node_without_source_paths(build):
    s = build(lambda a, b: ops.add(a, b, name="the, sum"), a=[-1], b=[-1])
    with pytest.raises(gl.RunError, match="the, sum") as error:
        s.run([np.ones(2), np.ones(3)])
    assert ".cpp" not in str(error.value) and error.value.__cause__
    assert error.value.nodes == ["the, sum"]


def test_a_tensor_too_large_for_memory_is_rejected_by_name(build):
    s = build(lambda x: ops.broadcast(ops.abs(x, name="small"), [2**24, 2**24], name="vast"), x=[1])
    for check in s.run, s.compare, s.profile:
        with pytest.raises(gl.RunError, match=r"'vast' takes .* TB, and only"):
            check()
    assert s.run([-2], tensors="small")["small"] == 2
    with pytest.raises(gl.RunError, match="'x' takes"):
        build(ops.abs, x=[2**24, 2**24]).run()


def test_an_unknown_device_or_precision_is_named(s):
    with pytest.raises(gl.RunError, match=r"no device 'TOASTER'.*CPU"):
        s.run(device="toaster")
    with pytest.raises(gl.RunError, match="no precision 'f7'"):
        s.run(precision="f7")


@pytest.mark.parametrize("device", ["AUTO", "hetero:cpu"])
def test_a_device_that_delegates_computes_in_f32_too(s, device):
    np.testing.assert_array_equal(*s.run(IMAGES, device=device).values(), *s.run(IMAGES).values())


def test_a_lower_precision_must_be_asked_for(s):
    if "BF16" not in ov.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        pytest.skip("this processor computes in f32 anyway")
    exact, rough = (s.run(IMAGES, tensors="dense", precision=each)["dense"] for each in ("f32", "bf16"))
    assert 1e-4 < np.abs(exact - rough).max() < 1


def test_inner_tensors_weights_and_inputs_come_under_the_names_asked_for(s):
    got = s.run(IMAGES, tensors=["bias1", s["relu1"], "conv1_w", "image", "softmax"])
    assert list(got) == ["bias1", "relu1", "conv1_w", "image", "softmax"]
    np.testing.assert_array_equal(got["relu1"], np.maximum(got["bias1"], 0))
    np.testing.assert_array_equal(got["conv1_w"], s["conv1_w"].outputs[0].value)
    np.testing.assert_array_equal(got["image"], IMAGES)
    assert len(s.outputs) == 1 and not s.history


def test_a_node_with_several_outputs_gives_them_all(build):
    s = build(lambda x: ops.add(*ops.split(x, 0, 2, name="halves").outputs()), x=[4])
    got = s.run([1, 2, 3, 4], tensors="halves")
    assert {name: array.tolist() for name, array in got.items()} == {"halves:0": [1, 2], "halves:1": [3, 4]}


def test_a_dangling_node_can_be_computed_and_stays_out_of_the_model(s):
    node = s.add("Negative", "relu1")
    got = s.run(IMAGES, tensors=[node, "relu1"])
    np.testing.assert_array_equal(got[node.name], -got["relu1"])
    assert "Negative" not in [op.get_type_name() for op in s.to_openvino().get_ops()]


def test_a_tensor_in_a_branch_comes_only_if_the_branch_ran(branching):
    x = np.arange(3.0)
    assert branching.run([x, False], tensors=["grow", "flip"]).keys() == {"flip"}
    np.testing.assert_allclose(branching.run([x, True], tensors=["grow", "flip"])["grow"], np.exp(x), 1e-6)


def test_a_tensor_in_a_loop_comes_from_the_last_iteration(shared):
    s = gl.load(shared / "opens/loop_2d_add.xml")
    (add,) = [node for node in s.find(type="Add") if node.parent and node.outputs[0].shape == (1, 2)]
    np.testing.assert_array_equal(s.run(tensors=add)[add.outputs[0].name], s.run()["a_final"])


def test_every_run_of_a_stateful_model_starts_from_the_initial_state(accumulator):
    assert [accumulator.run([1, 2])["output_0"].tolist() for _ in range(2)] == [[2, 3], [2, 3]]
    assert accumulator.run([1, 2], tensors="double")["double"].tolist() == [4, 6]


def test_a_result_is_a_copy_that_the_caller_may_change(s):
    first, kept = s.run(), s.run()["probabilities"].copy()
    fed(s)[0][:] = 0
    s.run(IMAGES[:1])
    np.testing.assert_array_equal(first["probabilities"], kept)
    first["probabilities"][:] = 0
    np.testing.assert_array_equal(s.run()["probabilities"], kept)


def test_types_that_numpy_lacks_are_widened(build):
    s = build(ops.negative, x=([2], ov.Type.bf16))
    assert s.run([1.5, -3])["output_0"].tolist() == [-1.5, 3]


def test_an_input_of_dynamic_rank_takes_any_array(build):
    s = build(ops.negative, x=ov.PartialShape.dynamic())
    assert [s.run(np.ones(shape))["output_0"].shape for shape in ((2,), (1, 2, 3))] == [(2,), (1, 2, 3)]


def test_an_edit_and_its_undo_both_reach_the_next_run(s):
    before = s.run(IMAGES)["probabilities"]
    s.replace("relu1", "Tanh")
    assert not np.allclose(s.run(IMAGES)["probabilities"], before)
    s.undo()
    np.testing.assert_array_equal(s.run(IMAGES)["probabilities"], before)


def test_default_inputs_are_seeded_pixels_where_the_normalization_implies_them(s):
    (image,) = fed(s)
    assert image.shape == (1, 3, 32, 32) and (image.min(), image.max()) == (0, 255)
    np.testing.assert_array_equal(fed(gl.example())[0], image)


def test_default_inputs_run_from_0_to_1_where_the_normalization_implies_that(build):
    s = build(lambda x: ops.relu((x - np.float32([0.45])) / np.float32([0.22])), x=[1, 3, 16, 16])
    assert 0 <= fed(s)[0].min() < 0.1 < 0.9 < fed(s)[0].max() <= 1


@pytest.mark.parametrize(
    "edit",
    [gl.Session.remove_normalization, gl.Session.fold_normalization, lambda s: s.cut(inputs=["pool1"])],
)
def test_default_inputs_mean_the_same_after_an_edit_at_the_input(s, edit):
    before = s.run(tensors="dense")["dense"]
    s.unfreeze(s.normalizations[0])
    edit(s)
    np.testing.assert_allclose(s.run(tensors="dense")["dense"], before, atol=1e-4)


def test_default_token_ids_are_valid_and_masks_are_ones(build):
    table = np.zeros((7, 2), np.float32)
    tokens = ([-1, -1], np.int64)
    s = build(
        lambda ids, mask, at: [ops.gather(table, ops.convert(ids, np.int32), 0), ops.add(mask, at)],
        input_ids=([-1, 64], np.int64),
        attention_mask=tokens,
        position_ids=tokens,
    )
    ids, mask, positions = fed(s)
    assert set(ids.flat) == set(range(7))
    assert mask.tolist() == [[1] * 8] and positions.tolist() == [list(range(8))]


def test_default_sizes_satisfy_the_weights_and_the_bounds(build):
    def network(x, y):
        features = ops.convolution(x, np.ones((1, 5, 1, 1), np.float32), [1, 1], [0, 0], [0, 0], [1, 1])
        return [ops.reshape(features, [1, 28 * 28], False), ops.relu(y)]

    s = build(network, x=[-1, -1, -1, -1], y=ov.PartialShape("[2..4, 10..20]"))
    assert [array.shape for array in fed(s)] == [(1, 5, 28, 28), (2, 10)]


def test_default_inputs_are_positive_where_they_must_be(build):
    assert np.isfinite(build(ops.log, x=[100]).run()["output_0"]).all()


def test_the_inspector_sees_the_last_inputs_through_later_edits(s):
    expected = s.run(IMAGES, tensors="relu3")["relu3"]
    s.remove_normalization()
    np.testing.assert_allclose(tensor_values(s._runtime, [("relu3", 0)])[0], expected, atol=1e-4)


def test_observers_get_each_result_until_they_unsubscribe(s):
    received = []
    unsubscribe = s._runtime.observe(received.append)
    results = [s.run(), s.compare()]
    unsubscribe()
    s.run()
    assert [id(result) for result in received] == [id(result) for result in results]


def test_a_data_set_is_sent_to_evaluate(s):
    with pytest.raises(gl.RunError, match=r"use evaluate\(\)"):
        s.compare(iter([gl.example_data(2)]))
