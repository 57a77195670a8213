import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.normalization.laws import assert_close, conv, f32, infer, kinds, load, noise

EPSILON, LAST = f32(1e-5), noise(6)
CHANNEL = noise(1, 4, 1, 1)


def one():
    return ops.constant(f32(1))


def mean(x, axes=(-1,)):
    return ops.reduce_mean(x, list(axes), True)


def square(x):
    return ops.multiply(x, x)


def root(x):
    return ops.sqrt(ops.add(x, EPSILON))


def affine(x, numbers=LAST):
    return ops.add(ops.multiply(x, numbers), numbers + 1)


def mvn(x, axes):
    return ops.mvn(x, axes, True, 1e-5, "inside_sqrt")


def standardized(x, axes=(-1,)):
    centred = ops.subtract(x, mean(x, axes))
    return ops.divide(centred, root(mean(ops.power(centred, f32(2)), axes)))


def tensorflow_layer_norm(x):
    centre = mean(x)
    variance = mean(ops.squared_difference(x, centre))
    factor = ops.multiply(ops.power(ops.add(variance, EPSILON), f32(-0.5)), LAST)
    return ops.add(ops.multiply(x, factor), ops.subtract(ops.constant(LAST), ops.multiply(centre, factor)))


def flax_layer_norm(x):
    centre = mean(x)
    variance = ops.maximum(ops.subtract(mean(square(x)), square(centre)), f32(0))
    return ops.add(
        ops.multiply(ops.subtract(x, centre), ops.multiply(ops.divide(one(), root(variance)), LAST)), LAST
    )


def wide_rms_norm(x):
    wide = ops.convert(x, np.float64)
    normalized = ops.multiply(
        wide, ops.power(ops.add(mean(square(wide)), np.float64(1e-6)), np.float64(-0.5))
    )
    return ops.multiply(ops.convert(normalized, np.float32), LAST)


def quantized(x):
    return ops.fake_quantize(x, f32(-4), f32(4), f32(-4), f32(4), 256)


def grouped(x):
    return affine(ops.reshape(mvn(ops.reshape(x, [0, 2, -1], True), [2]), ops.shape_of(x), False), CHANNEL)


def decomposed_batch_norm(x):
    return affine(ops.divide(ops.subtract(x, CHANNEL), root(ops.constant(CHANNEL**2))), CHANNEL)


FORMS = {
    "the batch norm operator": ("batch", lambda x: ops.batch_norm_inference(x, *[noise(4) ** 2] * 4, 1e-5)),
    "a per-channel Multiply and Add": ("batch", lambda x: affine(x, CHANNEL)),
    "a batch norm, decomposed": ("batch", decomposed_batch_norm),
    "a batch norm without a scale": (
        "batch",
        lambda x: ops.divide(ops.subtract(x, CHANNEL), CHANNEL**2, name="batch_norm"),
    ),
    "a batch norm in training mode": ("batch", lambda x: affine(standardized(x, (0, 2, 3)), CHANNEL)),
    "MVN": ("layer", lambda x: affine(mvn(x, [-1]))),
    "MVN alone": ("layer", lambda x: mvn(x, [3])),
    "MVN over a whole sample": ("layer", lambda x: ov.opset2.mvn(x, True, True)),
    "MVN over two axes with a scale on both": ("layer", lambda x: affine(mvn(x, [2, 3]), noise(6, 6))),
    "a quantized layer norm": ("layer", lambda x: affine(quantized(mvn(x, [-1])))),
    "a layer norm, decomposed": ("layer", lambda x: affine(standardized(x))),
    "a layer norm over the channels": ("layer", lambda x: affine(standardized(x, [1]), CHANNEL)),
    "TensorFlow's layer norm": ("layer", tensorflow_layer_norm),
    "Flax's layer norm": ("layer", flax_layer_norm),
    "an RMS norm": ("rms", lambda x: ops.multiply(ops.divide(x, root(mean(square(x)))), LAST)),
    "an RMS norm in higher precision": ("rms", wide_rms_norm),
    "an RMS norm by a sum": (
        "rms",
        lambda x: ops.divide(x, root(ops.divide(ops.reduce_sum(square(x), [-1], True), f32(6)))),
    ),
    "the group norm operator": ("group", lambda x: ops.group_normalization(x, noise(4), noise(4), 2, 1e-5)),
    "MVN between Reshapes": ("group", grouped),
    "MVN over a image": ("instance", lambda x: affine(mvn(x, [2, 3]), CHANNEL)),
    "the first version of MVN": ("instance", lambda x: ov.opset2.mvn(x, False, True)),
    "an instance norm, channels last": ("instance", lambda x: affine(standardized(x, (1, 2)))),
    "NormalizeL2": ("l2", lambda x: ops.multiply(ops.normalize_l2(x, [1], 1e-9, "add"), CHANNEL)),
    "GRN": ("l2", lambda x: affine(ops.grn(x, 1e-6), CHANNEL)),
    "ReduceL2": ("l2", lambda x: ops.divide(x, ops.maximum(ops.reduce_l2(x, [1], True), EPSILON))),
    "an L2 norm, decomposed": ("l2", lambda x: ops.divide(x, root(ops.reduce_sum(square(x), [1], True)))),
}


def between_layers(middle):
    def network(x):
        return ops.tanh(middle(ops.sigmoid(conv(x, pad=1), name="before")), name="after")

    return load(network)


@pytest.mark.parametrize("form", FORMS)
def test_this_form_is_one_subgraph_that_can_be_removed(form):
    kind, middle = FORMS[form]
    s = between_layers(middle)
    (norm,) = s.normalizations
    assert (norm.kind, norm.frozen, norm.mean, norm.input) == (kind, False, None, None)
    assert (norm.inputs, norm.outputs) == (s["before"].outputs, s["after"].inputs)
    s.remove(norm)
    assert [node.type for node in s.nodes] == [node.type for node in between_layers(lambda x: x).nodes]


def with_quantizers(s):
    """The model with a FakeQuantize before its normalization, and between all nodes of that."""
    model, names = s.to_openvino(), {"before", *(node.name for node in s.normalizations[0].nodes[:-1])}
    for op in model.get_ordered_ops():
        is_data = op.get_element_type() == ov.Type.f32 and len(op.get_output_partial_shape(0)) > 1
        if op.get_friendly_name() in names and is_data:
            consumers, quantizer = op.output(0).get_target_inputs(), quantized(op)
            for port in consumers:
                port.replace_source_output(quantizer.output(0))
    return gl.load(model)


@pytest.mark.parametrize("form", FORMS)
def test_this_form_is_found_through_quantizers(form):
    kind, middle = FORMS[form]
    plain = between_layers(middle)
    (norm,) = with_quantizers(plain).normalizations
    types = [
        sorted(n.type for n in each if n.type != "FakeQuantize") for each in (norm, *plain.normalizations)
    ]
    assert (norm.kind, types[0]) == (kind, types[1])


NOT_NORMALIZATION = {
    "a bias": lambda x: ops.add(x, CHANNEL),
    "a bias and then a layer scale": lambda x: ops.multiply(
        ops.add(conv(x, 4, name="second"), CHANNEL), CHANNEL
    ),
    "a layer scale and then a bias": lambda x: affine(ops.matmul(x, noise(6, 6), False, False)),
    "a layer scale and a skip": lambda x: ops.add(ops.multiply(x, CHANNEL), x),
    "hard sigmoid": lambda x: ops.clamp(ops.add(ops.multiply(x, f32(0.2)), f32(0.5)), 0, 1),
    "a scale and a position embedding": lambda x: ops.add(ops.multiply(x, LAST), noise(6, 6)),
    "a scale and shift by row": lambda x: affine(x, noise(6, 1)),
    "centring alone": lambda x: ops.subtract(x, mean(x)),
    "MVN without the variance": lambda x: ops.mvn(x, [-1], False, 1e-5, "inside_sqrt"),
    "softmax, decomposed": lambda x: ops.divide(ops.exp(x), ops.reduce_sum(ops.exp(x), [-1], True)),
    "squeeze and excitation": lambda x: ops.multiply(x, ops.sigmoid(mean(x, (2, 3)))),
    "a standard deviation as a feature": lambda x: root(mean(square(ops.subtract(x, mean(x))))),
    "the spread of another tensor": lambda x: ops.divide(ops.exp(x), root(mean(square(x)))),
    "multiplying by the spread": lambda x: ops.multiply(x, root(mean(square(x)))),
    "the spread over the tensor": lambda x: ops.divide(root(mean(square(x))), x),
    "a cube": lambda x: ops.divide(x, root(mean(ops.power(x, f32(3))))),
    "no reduction": lambda x: ops.divide(x, root(square(x))),
    "attention's scale": lambda x: ops.divide(
        x, ops.sqrt(ops.convert(ops.gather(ops.shape_of(x), 3, 0), np.float32))
    ),
}


@pytest.mark.parametrize("case", NOT_NORMALIZATION)
def test_this_is_not_an_inner_normalization(case):
    assert between_layers(NOT_NORMALIZATION[case]).normalizations == []


def test_a_position_embedding_after_a_layer_norm_is_not_part_of_it():
    s = between_layers(lambda x: ops.add(ops.multiply(mvn(x, [-1]), LAST), noise(6, 6)))
    assert [node.type for node in s.normalizations[0].nodes] == ["MVN", "Multiply"]


def test_a_convolutions_bias_is_not_part_of_the_batch_norm_after_it():
    s = between_layers(lambda x: affine(ops.add(conv(x, 4, name="second"), CHANNEL), CHANNEL))
    assert [node.type for node in s.normalizations[0].nodes] == ["Multiply", "Add"]


def test_normalizations_in_a_row_and_side_by_side_stay_apart():
    def middle(x):
        shared = quantized(affine(mvn(x, [-1])))
        return ops.add(standardized(shared), affine(ops.divide(shared, root(mean(square(shared))))))

    assert sorted(kinds(between_layers(middle))) == ["layer", "layer", "rms"]


def test_an_inner_normalization_is_replaced_as_one_subgraph():
    s, x = between_layers(standardized), noise(1, 3, 6, 6)
    expected = infer(s, x)
    s.replace(s.normalizations[0], lambda x: mvn(x, [-1]))
    assert [(each.kind, len(each)) for each in s.normalizations] == [("layer", 1)]
    assert_close(infer(s, x), expected)


def test_an_inner_normalization_is_locked_only_on_request():
    s = between_layers(lambda x: affine(standardized(x)))
    s.freeze(s.normalizations)
    (norm,) = s.normalizations
    assert norm.frozen
    with pytest.raises(gl.FrozenError):
        s.insert(norm.nodes[1], "Relu")
    s.undo()
    assert not norm.frozen


def test_an_inner_normalization_has_nothing_to_apply():
    s = between_layers(standardized)
    with pytest.raises(gl.GraphlabError, match="layer normalization: only input normalization"):
        s.normalizations[0].apply(noise(3))
    with pytest.raises(gl.EditError, match="Use remove or replace"):
        s.remove_normalization(s.normalizations[0])


def test_a_normalization_inside_a_body_is_found():
    def body(network):
        x = ops.parameter([1, 6], np.float32)
        return ov.Model([network(x)], [x])

    def network(x):
        branch, bodies = (
            ops.if_op(ops.greater(ops.reduce_sum(x, [0, 1]), f32(0)).output(0)),
            (body(standardized), body(ops.relu)),
        )
        branch.set_then_body(bodies[0])
        branch.set_else_body(bodies[1])
        branch.set_input(x.output(0), *(each.get_parameters()[0] for each in bodies))
        return [branch.set_output(*(each.get_results()[0] for each in bodies))]

    (norm,) = load(network, (1, 6)).normalizations
    assert (norm.kind, norm.nodes[0].parent.type) == ("layer", "If")
