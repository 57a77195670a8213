import math
import random
import tracemalloc

import numpy as np
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.analysis.compare import paired_run
from graphlab.analysis.compare.compare import node_errors
from graphlab.analysis.compare.metrics import distance
from tests.edits.laws import noise
from tests.edits.sample_models import branching, reshaping, stateful

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")

IMAGES = gl.example_data(16)[0]
REAL = {
    "fp32": "landmarks-regression-retail-0009.v11-fp32.xml",
    "fp16": "person-reidentification-retail-0288.v11-fp16.xml",
    "int8": "face-detection-adas-0001.v11-int8.xml",
}


def scale_weights(s, node, factor):
    s.set_value(node.inputs[1], node.inputs[1].value * factor)
    return node


def same_as_relu(s, node):
    return s.replace(node, "Maximum", node.inputs[0], 0.0)


def test_an_unedited_model_is_identical(s):
    comparison = s.compare()
    assert (comparison.equal, comparison.max_error, comparison.first_divergence) == (True, 0, None)
    assert s.compare(other=gl.example()).verdict == "The outputs are identical."


def test_the_metrics_are_those_of_numpy(s, infer):
    (old,) = infer(s.to_openvino(), IMAGES)
    s.replace("relu3", "Tanh")
    (new,) = infer(s.to_openvino(), IMAGES)
    got = s.compare(IMAGES).outputs["probabilities"]
    cosine = (old * new).sum() / np.linalg.norm(old) / np.linalg.norm(new)
    top1 = np.mean(old.argmax(1) == new.argmax(1))
    assert 0 < top1 < 1 and not got.equal
    assert (got.max_error, got.mean_error, got.cosine, got.top1) == pytest.approx(
        (np.abs(old - new).max(), np.abs(old - new).mean(), cosine, top1), 1e-5
    )
    assert s.compare(IMAGES, atol=1).equal


@pytest.mark.parametrize(
    ("old", "new", "equal", "error"),
    [
        ([np.nan, np.inf, 1], [np.nan, np.inf, 1], True, 0),
        ([1.0, 2], [np.nan, 2], False, math.inf),
        ([np.inf], [1.0], False, math.inf),
        ([1.0], [1.0, 1], False, math.inf),
        ([], [], True, 0),
        ([50_000], [50_001], False, 1),
        (np.uint8([0]), np.uint8([255]), False, 255),
        ([True], [False], False, 1),
        (["a"], ["a"], True, 0),
    ],
)
def test_special_values_are_measured_correctly(old, new, equal, error):
    found = distance(np.array(old), np.array(new), 1e-4, 1e-5)
    assert (found.equal, found.max_error) == (equal, error)


@pytest.mark.parametrize(
    ("edit", "name", "cause"),
    [
        (lambda s: s.replace("relu2", "Gelu"), "relu2", "is now Gelu, and was Relu"),
        (lambda s: s.insert("relu2", "Multiply", 1.5), "Multiply_1", "is a new Multiply"),
        (lambda s: s.remove("relu4"), "average", "now reads 'bias4' in place of 'relu4'"),
        (lambda s: s.remove("softmax"), "bias5", "now gives the result that 'softmax' gave"),
        (lambda s: s.insert("softmax", "Sqrt"), "Sqrt_1", "is a new Sqrt"),
        (lambda s: scale_weights(s, s["conv3"], 2), "conv3", "reads 'conv3_w', which has other values"),
        (lambda s: s.connect("bias3", "skip", 1), "skip", "now reads 'bias3' in place of"),
        (lambda s: s.set_attrs("softmax", axis=0), "softmax", "now has axis=0, and had"),
        (lambda s: s.replace("relu2", lambda x: ops.tanh(ops.abs(x))), "relu2", "is now Tanh"),
    ],
)
@pytest.mark.parametrize("among_harmless_edits", [False, True])
def test_each_kind_of_edit_is_the_first_divergence(s, edit, name, cause, among_harmless_edits):
    if among_harmless_edits:
        s.fold_normalization()
        same_as_relu(s, s["relu1"])
        same_as_relu(s, s["relu3"])
        s.rename("conv2", "second")
        assert s.compare(IMAGES).equal
    edit(s)
    comparison = s.compare(IMAGES)
    assert not comparison.equal
    assert comparison.first_divergence.name.rstrip("0123456789_") == name.rstrip("0123456789_")
    assert comparison.first_divergence == s[name] or name not in gl.example().graph
    assert comparison.cause.startswith(cause)


def test_of_two_faults_the_earlier_in_the_graph_is_the_first_divergence(s):
    s.replace("relu4", "Tanh")
    s.replace("relu1", "Tanh")
    assert s.compare().first_divergence.name == "relu1"


def test_edits_that_cancel_each_other_are_not_reported(s):
    s.insert("relu3", "Multiply", 4.0)
    scale_weights(s, s["conv4"], 0.25)
    assert s.compare(IMAGES).first_divergence is None
    s.replace("relu4", "Tanh")
    assert s.compare(IMAGES).first_divergence.name == "relu4"


def test_a_fault_too_small_to_see_at_its_node_is_still_found(build):
    s = build(lambda x: ops.sin(ops.abs(ops.relu(x, name="a"), name="b") * np.float32([1e4])), x=[64])
    same_as_relu(s, s["a"])
    fault = s.insert("b", "Multiply", 1.00002)
    assert s.compare().first_divergence == fault


def faulty_edits(s, rng):
    nodes = [node for node in s.nodes if not node.frozen]
    activations = [node for node in nodes if node.type in ("Relu", "PRelu")]
    convolutions = [node for node in nodes if node.type == "Convolution"]
    return [
        lambda: s.replace(rng.choice(activations), "Tanh"),
        lambda: s.insert(rng.choice(convolutions), "Multiply", -1.5),
        lambda: scale_weights(s, rng.choice(convolutions), -1.5),
    ]


@pytest.mark.parametrize("precision", REAL)
def test_one_edit_at_a_random_place_in_a_real_model_is_named(shared, precision):
    path = shared / "opens" / REAL[precision]
    s, other = gl.load(path), gl.load(path)
    assert s.compare(other=other).max_error == 0
    for edit in faulty_edits(s, random.Random(precision)):
        node = edit()
        assert s.compare().first_divergence == node
        assert s.compare(other=other).first_divergence == node
        s.undo()


def test_harmless_edits_to_a_quantized_model_are_not_reported(shared):
    s = gl.load(shared / "opens" / REAL["int8"])
    relus = s.find(type="Relu")
    for relu in relus[1:8:2]:
        s.insert(s.insert(relu, "Multiply", 1.7), "Divide", 1.7)
    fault = s.replace(relus[9], "Abs")
    assert s.compare().first_divergence == fault


def test_rounding_to_half_precision_is_not_reported(build):
    def network(x):
        half = ops.abs(ops.convert(x, np.float16), name="first")
        return ops.convert(ops.sqrt(ops.exp(half), name="last"), np.float32)

    s = build(network, x=[256])
    s.insert("first", "Multiply", 1.001)
    fault = s.replace("last", "Log")
    assert s.compare().first_divergence == fault


def test_an_extra_output_or_a_cut_leaves_a_quantized_model_equal(shared):
    s = gl.load(shared / "opens" / REAL["int8"])
    convolutions = s.find(type="Convolution")
    s.add_output(convolutions[2])
    comparison = s.compare()
    assert len(comparison.outputs) == 2 and comparison.max_error == 0
    s.cut(inputs=[convolutions[1]], outputs=[convolutions[6]])
    assert s.compare().max_error == 0


def test_the_edited_model_gets_the_equivalent_of_the_originals_inputs(s):
    norm = s.remove_normalization()
    assert s.compare(IMAGES).equal and "converted" in s.compare().notes[0]
    assert s.compare(IMAGES, adapt=False).first_divergence.name == "conv1"
    s.add_normalization(norm.mean / 255, norm.std / 255)
    assert s.compare(IMAGES).equal


def test_the_edits_of_an_open_transaction_count(s):
    with s.transaction():
        s.remove_normalization()
        assert s.compare(IMAGES).equal
        fault = s.replace("relu2", "Tanh")
        assert s.compare(IMAGES).first_divergence == fault


def test_a_cut_model_gets_the_originals_tensors(s):
    s.cut(inputs=["pool1"], outputs=["relu3"])
    assert s.compare(IMAGES).outputs["relu3"].shape == (16, *s.outputs[0].shape[1:])
    assert s.compare(IMAGES).equal
    with pytest.raises(gl.RunError, match="input 'pool1'"):
        s.run(IMAGES)
    s.replace("relu2", "Tanh")
    assert s.compare(IMAGES).first_divergence.name == "relu2"


def test_both_halves_of_a_split_equal_the_whole(s):
    assert [half.compare(IMAGES, other=s).equal for half in s.split("pool1")] == [True, True]


@pytest.mark.parametrize("edit", [gl.Session.remove_normalization, gl.Session.fold_normalization])
def test_a_file_without_its_normalization_equals_the_one_with_it(s, tmp_path, edit):
    edit(s)
    s.export(tmp_path / "bare.xml")
    bare, whole = gl.load(tmp_path / "bare.xml"), gl.example()
    assert bare.compare(IMAGES, other=whole).equal
    assert whole.compare(other=bare).equal


def test_a_file_with_a_wrong_mean_differs(s, tmp_path):
    s.unfreeze(s.normalizations[0])
    s.set_value("mean", s["mean"].outputs[0].value + 30)
    assert s.compare(IMAGES, other=gl.example()).first_divergence.name == "subtract_mean"


def test_renamed_inputs_and_outputs_still_match(s):
    s.rename("image", "picture")
    s.rename("probabilities", "scores")
    comparison = s.compare({"image": IMAGES})
    assert comparison.equal and list(comparison.outputs) == ["scores"]


def test_outputs_that_one_model_lacks_are_noted(build):
    s = build(lambda x: [ops.abs(x), ops.exp(x)], x=[3])
    s.remove_output("output_0")
    comparison = s.compare()
    assert list(comparison.outputs) == ["output_1"] and "only the original has it: 'output_0'" in str(
        comparison
    )


def test_models_with_no_output_in_common_are_not_equal(build):
    s = build(ops.abs, x=[3])
    s.add_output(s.add("Exp", "x"), "fresh")
    s.remove_output("output_0")
    assert not s.compare().equal and "no output in common" in s.compare().verdict


def test_a_changed_shape_is_a_difference(s):
    node = s.insert("softmax", "Unsqueeze", [0])
    comparison = s.compare()
    assert (comparison.max_error, comparison.first_divergence) == (math.inf, node)
    assert "[1, 1, 8], was [1, 8]" in str(comparison)


def test_after_reshape_both_models_run_in_the_new_size(s):
    s.reshape({"image": [3, 3, 48, 48]})
    assert s.compare().equal and s.compare().outputs["probabilities"].shape == (3, 8)


@pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")
@pytest.mark.parametrize("target", [[1, -1], [1, 6]])
@pytest.mark.parametrize("batch", [2, None])
def test_after_a_change_of_batch_the_original_does_not_mix_samples(batch, target):
    s, x = gl.load(reshaping([1, 2, 3], target)), noise(2, 2, 3)
    s.reshape([batch, 2, 3])
    assert s.compare().equal and s.compare(x).equal and s.compare(x).outputs["y"].shape == (2, 6)
    s.insert("reshape1", "Abs", before="softmax")
    assert s.compare(x).first_divergence.type == "Abs"


def test_the_original_gets_the_value_of_a_fixed_input(build):
    s = build(ops.multiply, a=[2], b=[2])
    s.fix_input("b", [3, 4])
    assert s.compare().equal and s.compare({"a": [1, 2]}).equal
    assert not s.compare([[1, 2], [5, 6]]).equal


def test_an_edit_that_one_run_may_not_exercise_gets_a_note():
    s = gl.load(stateful())
    assert s.compare().notes == []
    s.insert("read", "Multiply", 0)
    assert "later steps" in s.compare(steps=1).notes[0]
    s = gl.load(branching())
    s.replace("else_abs", "Negative")
    assert "branch that holds 'else_abs'" in s.compare([np.ones((1, 4)), True]).notes[0]


def test_an_edit_that_affects_only_the_next_state_is_found(accumulator):
    accumulator.set_value(accumulator["double"].inputs[1], 3)
    comparison = accumulator.compare(steps=1)
    assert comparison.outputs["output_0"].equal and not comparison.outputs["state total"].equal
    assert comparison.first_divergence.name == "double"
    comparison = accumulator.compare([1, 2])
    assert comparison.outputs["output_0"].max_error == 3 and "step 2" in comparison.notes[0]
    assert comparison.first_divergence.name == "double"


def test_an_edit_in_a_branch_is_the_first_divergence_when_the_branch_runs(branching):
    branching.replace("grow", "Sin")
    branching.replace("flip", "Cos")
    x = np.arange(3.0)
    assert [branching.compare([x, flag]).first_divergence.name for flag in (True, False)] == ["grow", "flip"]


def test_one_network_from_two_formats_agrees(shared):
    onnx, tensorflow = (gl.load(shared / "opens" / name) for name in ("samplenet.onnx", "samplenet.pb"))
    assert tensorflow.compare(other=onnx).equal


def test_errors_by_node_are_zero_before_the_edit_and_true_after_it(s):
    before = s.run(IMAGES, tensors=["relu2", "dense"])
    s.replace("relu2", "Tanh")
    after, comparison = s.run(IMAGES, tensors=["relu2", "dense"]), s.compare(IMAGES)
    errors = node_errors(comparison)
    assert errors["conv1"] == errors["bias2"] == 0
    for name in before:
        assert errors[name] == pytest.approx(np.abs(before[name] - after[name]).max(), 1e-4)
    s.undo()
    with pytest.raises(gl.RunError, match="Compare again"):
        node_errors(comparison)


def test_inner_tensors_are_held_a_batch_at_a_time(build, monkeypatch):
    def chain(x):
        for _ in range(40):
            x = ops.relu(x)
        return x

    s, x = build(chain, x=[-1, 1024]), np.ones((64, 1024), np.float32)
    for relu in s.find(type="Relu")[:-1]:
        same_as_relu(s, relu)
    fault = s.replace(s.find(type="Relu")[0], "Tanh")
    monkeypatch.setattr(paired_run, "BATCH_BYTES", 5 * x.nbytes)
    reports = []
    tracemalloc.start()
    try:
        assert s.compare(x, progress=lambda done, doing: reports.append(done)).first_divergence == fault
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 30 * x.nbytes  # All at once, the two models' tensors would take 80.
    assert reports == sorted(reports) and reports[-1] == 1 and len(reports) > 8


def test_a_negative_tolerance_is_rejected(s):
    with pytest.raises(gl.RunError, match="0 or more"):
        s.compare(atol=-1)
