import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.edits import laws
from tests.normalization.laws import assert_close, build, conv, f32, kinds, noise
from tests.normalization.test_inner import (
    CHANNEL,
    FORMS,
    affine,
    between_layers,
    mean,
    quantized,
    root,
    square,
    standardized,
)

X = noise(1, 3, 6, 6)


def fused(model, *inputs, targets=None):
    """Fuses, checks the laws and the outputs of the exported file, and returns the session and the report."""
    reports = []
    s, result = laws.edited(model, lambda s: reports.append(s.fuse_normalization(targets)))
    assert_close(laws.infer(result, *inputs or [X]), laws.infer(model, *inputs or [X]))
    return s, reports[0]


def types(s):
    return [node.type for node in s.nodes if node.type not in ("Parameter", "Constant")]


def unbiased(x):
    centered = ops.subtract(x, mean(x))
    variance = ops.divide(ops.reduce_sum(square(centered), [-1], True), f32(5))
    return ops.divide(centered, ops.add(ops.sqrt(variance), f32(0.1)))


def without_keep_dims(x):
    centered = ops.subtract(x, ops.unsqueeze(ops.reduce_mean(x, [-1], False), [-1]))
    return ops.divide(centered, ops.unsqueeze(root(ops.reduce_mean(square(centered), [-1], False)), [-1]))


def along_the_wrong_axis(x):
    centered = ops.subtract(x, mean(x))
    return ops.divide(centered, ops.unsqueeze(root(ops.reduce_mean(square(centered), [-1], False)), [-2]))


BECOMES = {
    "a batch norm, decomposed": ["BatchNormInference"],
    "a batch norm in training mode": ["MVN", "Multiply", "Add"],
    "a layer norm, decomposed": ["MVN", "Multiply", "Add"],
    "a layer norm over the channels": ["MVN", "Multiply", "Add"],
    "TensorFlow's layer norm": ["MVN", "Multiply", "Add"],
    "Flax's layer norm": ["MVN", "Multiply", "Add"],
    "MVN between Reshapes": ["GroupNormalization"],
    "an instance norm, channels last": ["MVN", "Multiply", "Add"],
    "ReduceL2": ["NormalizeL2"],
    "an L2 norm, decomposed": ["NormalizeL2"],
    unbiased: ["MVN", "Multiply"],
    without_keep_dims: ["MVN"],
}


@pytest.mark.parametrize("form", BECOMES)
def test_this_form_becomes_an_operator(form):
    middle = FORMS[form][1] if form in FORMS else form
    if form == "a batch norm, decomposed":
        middle = lambda x: affine(ops.divide(ops.subtract(x, CHANNEL), np.abs(CHANNEL)), CHANNEL)  # noqa: E731
    s, report = fused(between_layers(middle).to_openvino())
    assert types(s) == ["Convolution", "Sigmoid", *BECOMES[form], "Tanh"]
    assert [s[name].type for name in report.fused.values()] == BECOMES[form][:1]
    assert not s.fuse_normalization().fused


STAYS = {
    "public operator": FORMS["an RMS norm"][1],
    "a Sigmoid, and not a layer": lambda x: affine(x, CHANNEL),
    "quantizes": lambda x: ops.divide(x, quantized(root(ops.reduce_sum(square(x), [1], True)))),
    "after the square root": lambda x: ops.divide(x, ops.add(ops.reduce_l2(x, [1], True), f32(0.1))),
    "without subtracting the mean": lambda x: ops.divide(x, root(mean(square(ops.subtract(x, mean(x)))))),
    "includes the ReduceMean": lambda x: ops.divide(
        centered := ops.subtract(x, mean(x, [2])), root(mean(square(centered)))
    ),
    "includes the Divide": along_the_wrong_axis,
}


@pytest.mark.parametrize("reason", STAYS)
def test_what_no_operator_computes_stays_with_the_reason(reason):
    s = between_layers(STAYS[reason])
    report = s.fuse_normalization()
    assert reason in "".join(report.stayed.values()) and reason in repr(report)
    assert not s.history


def batch_norm(x, channels=4):
    gamma, beta, average, spread = noise(4, channels, seed=1)
    return ops.batch_norm_inference(x, gamma, beta, average, spread**2, 1e-3, name="norm")


ONES, ZEROS = [1, 1], [0, 0]
LAYERS = {
    "convolution": lambda x: batch_norm(conv(x, pad=1)),
    "with a bias": lambda x: batch_norm(ops.add(conv(x), CHANNEL)),
    "two in a row": lambda x: affine(batch_norm(conv(x)), CHANNEL),
    "groups": lambda x: batch_norm(ops.group_convolution(x, noise(3, 2, 1, 3, 3), ONES, ONES, ONES, ONES), 6),
    "transposed": lambda x: batch_norm(ops.convolution_backprop_data(x, noise(3, 4, 2, 2), ONES)),
    "transposed groups": lambda x: batch_norm(
        ops.group_convolution_backprop_data(x, noise(3, 1, 2, 2, 2), ONES), 6
    ),
    "rows": lambda x: batch_norm(ops.matmul(ops.reshape(x, [-1, 4], False), noise(4, 4), False, True)),
    "columns": lambda x: batch_norm(ops.matmul(ops.reshape(x, [-1, 4], False), noise(4, 4), False, False)),
}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_batch_norm_goes_into_the_layer_before_it(layer):
    s, report = fused(build(LAYERS[layer]))
    assert (kinds(s), report.stayed, types(s)[-1], types(s).count("Add")) == ([], {}, "Add", 1)


def test_a_batch_norm_stays_if_another_consumer_would_change():
    def network(x):
        layer = conv(x)
        return [batch_norm(layer), layer]

    assert "consumes 'conv'" in fused(build(network))[1].stayed["norm"]


def test_a_batch_norm_along_another_axis_than_the_layers_outputs_stays():
    model = build(lambda x: batch_norm(ops.matmul(x, noise(6, 3), False, False), 3))
    assert "not the output channels" in fused(model)[1].stayed["norm"]


def test_a_layer_that_shares_the_weights_keeps_them():
    def network(x):
        weights = ops.constant(noise(4, 3, 1, 1))
        first, second = (ops.convolution(x, weights, ONES, ZEROS, ZEROS, ONES) for _ in range(2))
        return ops.multiply(batch_norm(first), second)

    assert list(fused(build(network))[1].fused) == ["norm"]


def test_locked_nodes_stay_and_a_locked_target_raises():
    s = gl.load(build(LAYERS["convolution"]))
    s.freeze("conv")
    assert s.fuse_normalization().stayed == {"norm": "'conv' is frozen"}
    s.freeze("norm")
    laws.refused(s, lambda s: s.fuse_normalization("norm"), "frozen", gl.FrozenError)
    laws.refused(s, lambda s: s.fuse_normalization("conv"), "no inner normalization")


def test_only_the_targets_are_fused():
    def network(x):
        return standardized(ops.tanh(batch_norm(conv(x))))

    s, report = fused(build(network), targets=["norm"])
    assert (list(report.fused), "MVN" in types(s)) == (["norm"], False)


def test_normalizations_in_a_row_on_dynamic_sizes_keep_the_outputs_name():
    def network(x):
        last = standardized(standardized(ops.tanh(x)), (2, 3))
        last.output(0).set_names({"y"})
        return last

    s, _ = fused(build(network, (-1, 3, -1, -1)))
    assert (types(s), s.outputs[0].name) == (["Tanh", "MVN", "MVN"], "y")


def test_a_normalization_in_a_body_is_fused():
    def network(x):
        inner = [ops.parameter([1, 3, 6, 6], np.float32) for _ in range(2)]
        bodies = [ov.Model([f(p)], [p]) for f, p in zip((standardized, ops.relu), inner, strict=True)]
        branch = ops.if_op(ops.less(ops.reduce_min(x, [0, 1, 2, 3]), f32(0)).output(0))
        branch.set_then_body(bodies[0])
        branch.set_else_body(bodies[1])
        branch.set_input(x.output(0), *inner)
        return [branch.set_output(*(each.get_results()[0] for each in bodies))]

    s, report = fused(build(network))
    assert [s[name].parent.type for name in report.fused.values()] == ["If"]


def test_a_batch_norm_goes_into_the_scales_of_int8_weights():
    def network(x):
        integers = ops.convert(ops.constant((noise(4, 3, 3, 3) * 30).astype(np.int8)), np.float32)
        weights = ops.multiply(integers, np.abs(CHANNEL).reshape(4, 1, 1, 1), name="weights")
        return batch_norm(ops.convolution(x, weights, ONES, ZEROS, ZEROS, ONES))

    s, report = fused(build(network))
    assert (list(report.fused), s["weights"].type) == (["norm"], "Constant")
    assert s.summary().weight_bytes == 4 * 27 + 4 * 4 + 4 * 4
