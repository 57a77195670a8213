import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from PIL import Image

import graphlab as gl
from graphlab.normalization.input.data_path import MAX_PATH_LENGTH
from tests.normalization.laws import (
    MEAN,
    STD,
    assert_close,
    assert_numbers,
    assert_removable,
    build,
    conv,
    f32,
    imagenet,
    infer,
    kinds,
    load,
    noise,
    pixels,
    reverse,
)

HALF = f32(0.5)


def as_float(x):
    return ops.convert(x, np.float32)


NOT_NORMALIZATION = {
    "a bias after a convolution": lambda x: ops.add(conv(x), noise(1, 4, 1, 1)),
    "x * x": lambda x: conv(ops.multiply(x, x)),
    "1 / x": lambda x: conv(ops.divide(ops.constant(f32(1)), x)),
    "x * 0": lambda x: conv(ops.multiply(x, f32(0))),
    "x + 0": lambda x: conv(ops.add(x, f32(0))),
    "a position embedding": lambda x: conv(ops.add(x, noise(1, 3, 6, 6))),
    "a ramp along the width": lambda x: conv(ops.add(x, noise(1, 1, 1, 6))),
    "a mirror image": lambda x: conv(ops.slice(x, [-1], [-99], [-1], [3])),
    "a choice of channels": lambda x: conv(ops.slice(x, [0], [2], [1], [1]), 2),
    "a Transpose": lambda x: conv(ops.transpose(x, [0, 1, 3, 2])),
    "a FakeQuantize": lambda x: conv(ops.fake_quantize(x, f32(0), f32(255), f32(0), f32(1), 256)),
    "a FakeQuantize to one value": lambda x: conv(
        imagenet(ops.fake_quantize(x, f32(0), HALF, HALF, HALF, 2))
    ),
    "Gelu, decomposed": lambda x: conv(
        ops.multiply(ops.multiply(x, HALF), ops.add(ops.erf(ops.divide(x, f32(1.414))), f32(1)))
    ),
    "leaky Relu, decomposed": lambda x: conv(ops.maximum(x, ops.multiply(x, f32(0.1)))),
    "a Pad and a Clamp": lambda x: conv(ops.clamp(ops.pad(x, [0, 0, 1, 1], [0, 0, 1, 1], "constant"), 0, 1)),
    "arithmetic after an average that takes in zeros": lambda x: imagenet(
        ops.avg_pool(x, [1, 1], [1, 1], [1, 1], [3, 3], False)
    ),
    "arithmetic after a bound that varies": lambda x: imagenet(ops.maximum(x, noise(6, 6))),
    "arithmetic after a clamp of a flat input": lambda x: imagenet(
        ops.reshape(ops.clamp(ops.reshape(x, [1, 108], False), 0, 1), [1, 3, 6, 6], False)
    ),
    "a bias on patches": lambda x: ops.relu(ops.add(ops.reshape(x, [1, 9, 12], False), noise(12))),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", NOT_NORMALIZATION)
def test_this_is_not_an_input_normalization(case):
    assert "input" not in kinds(load(NOT_NORMALIZATION[case]))


def additive_mask(x):
    inverted = ops.subtract(ops.constant(f32(1)), as_float(ops.unsqueeze(x, [1, 2])))
    return ops.softmax(ops.multiply(inverted, f32(-10000)), -1)


@pytest.mark.parametrize(
    ("network", "dtype", "name"),
    [
        (lambda x: ops.gather(noise(9, 4), ops.add(x, np.int64(2)), 0), np.int64, "x"),
        (lambda x: ops.gather(noise(9, 4), ops.convert(ops.add(x, f32(2)), np.int64), 0), np.float32, "x"),
        (lambda x: ops.sin(ops.divide(as_float(x), f32(8))), np.int32, "x"),
        (additive_mask, np.int64, "x"),
        (additive_mask, np.float32, "x"),
        (additive_mask, bool, "x"),
        (lambda x: ops.relu(ops.subtract(ops.constant(f32(1)), x)), np.float32, "x"),
        (lambda x: ops.relu(ops.multiply(x, f32(3))), np.float32, "attention_mask"),
        (lambda x: as_float(ops.subtract(x, np.uint8(128))), np.uint8, "x"),
    ],
)
def test_ids_masks_and_arithmetic_that_wraps_around_are_not_normalization(network, dtype, name):
    assert load(network, (1, 8), dtype, name).normalizations == []


def test_the_example_has_its_numbers_and_is_frozen():
    s = gl.example()
    (norm,) = s.normalizations
    assert_numbers(norm, MEAN, STD, (2, 1, 0))
    assert (norm.input, norm.channel_axis, norm.exact, norm.frozen) == (s.inputs[0], 1, True, True)
    assert [node.name for node in norm.nodes] == ["bgr_to_rgb", "subtract_mean", "divide_std"]
    assert "(x[2, 1, 0] - [123.675, 116.28, 103.53]) / [58.395, 57.12, 57.375], frozen" in repr(norm)


def spectrogram(x):
    return conv(ops.divide(ops.subtract(x, noise(6, 1)), f32(4)), 1)


def widened(x):
    return conv(ops.multiply(as_float(ops.subtract(ops.convert(x, np.int32), np.int32(128))), HALF))


def strided(x):
    return ops.strided_slice(x, [0, 0], [0, 0], [1, -1], [0, 1], [0, 1], ellipsis_mask=[1, 0])


def dense(x, features):
    return ops.matmul(x, noise(features, 2), False, False)


BGR = (2, 1, 0)
FORMS = {
    "16-bit audio": (
        lambda x: ops.relu(ops.divide(as_float(x), f32(32768))),
        (1, 50),
        np.int16,
        0,
        32768,
        None,
    ),
    "a spectrogram, by frequency": (spectrogram, (1, 1, 6, 9), np.float32, noise(6), 4, None),
    "a table": (lambda x: dense(ops.subtract(x, noise(40)), 40), (2, 40), np.float32, noise(40), 1, None),
    "whole-number arithmetic": (widened, (1, 3, 6, 6), np.uint8, 128, 2, None),
    "a flattened image": (
        lambda x: dense(ops.divide(ops.reshape(x, [1, -1], False), f32(255)), 108),
        (1, 3, 6, 6),
        np.float32,
        0,
        255,
        None,
    ),
    "no batch axis": (lambda x: conv(imagenet(ops.unsqueeze(x, 0))), (3, 6, 6), np.float32, MEAN, STD, None),
    "a batch axis from the constants": (lambda x: conv(imagenet(x)), (3, 6, 6), np.float32, MEAN, STD, None),
    "gray, broadcast": (lambda x: conv(imagenet(x)), (1, 1, 6, 6), np.float32, MEAN, STD, (0, 0, 0)),
    "gray, repeated": (
        lambda x: conv(imagenet(ops.concat([x, x, x], 1))),
        (1, 1, 6, 6),
        np.float32,
        MEAN,
        STD,
        (0, 0, 0),
    ),
    "BGRA": (lambda x: conv(imagenet(reverse(x))), (1, 4, 6, 6), np.float32, MEAN, STD, BGR),
    "one channel of three": (
        lambda x: conv(ops.add(ops.gather(x, [1], 1), HALF), 1),
        (1, 3, 6, 6),
        np.float32,
        -0.5,
        1,
        None,
    ),
    "reordering alone": (lambda x: conv(reverse(x)), (1, 3, 6, 6), np.float32, 0, 1, BGR),
    "reordering bytes": (lambda x: conv(as_float(reverse(x))), (1, 3, 6, 6), np.uint8, 0, 1, BGR),
    "x[..., ::-1]": (
        lambda x: ops.relu(ops.subtract(strided(x), f32(MEAN))),
        (1, 6, 6, 3),
        np.float32,
        MEAN,
        1,
        BGR,
    ),
    "Roll": (lambda x: conv(ops.roll(x, 1, 1)), (1, 3, 6, 6), np.float32, 0, 1, (2, 0, 1)),
    "Negative": (lambda x: conv(ops.negative(x)), (1, 3, 6, 6), np.float32, 0, -1, None),
    "a crop and a mirror": (
        lambda x: conv(imagenet(ops.slice(x, [1, 4], [5, 0], [1, -1], [2, 3]))),
        (1, 3, 6, 6),
        np.float32,
        MEAN,
        STD,
        None,
    ),
    "reflected padding": (
        lambda x: conv(imagenet(ops.pad(x, [0, 0, 1, 1], [0, 0, 1, 1], "reflect"))),
        (1, 3, 6, 6),
        np.float32,
        MEAN,
        STD,
        None,
    ),
    "a mean as large as the image": (
        lambda x: conv(ops.subtract(x, np.tile(f32(MEAN, 1, 3, 1, 1), (6, 6)))),
        (1, 3, 6, 6),
        np.float32,
        MEAN,
        1,
        None,
    ),
    "nothing after it": (imagenet, (1, 3, 6, 6), np.float32, MEAN, STD, None),
    "half precision": (
        lambda x: ops.relu(ops.multiply(x, np.float16(0.25))),
        (1, 3, 6, 6),
        np.float16,
        0,
        4,
        None,
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_this_form_is_found_and_removed(form):
    network, shape, dtype, *numbers = FORMS[form]
    norm = assert_removable(load(network, shape, dtype), pixels(*shape, dtype=dtype))
    assert_numbers(norm, *numbers)
    assert norm.exact


def test_an_input_of_unknown_rank_has_its_channels_counted_from_the_end():
    s = load(lambda x: ops.relu(imagenet(x)), None)
    assert s.normalizations[0].channel_axis == -3
    assert_numbers(s.remove_normalization(), MEAN, STD)
    assert [node.type for node in s.nodes] == ["Parameter", "Relu"]


def test_the_first_version_of_batch_norm_takes_its_data_last():
    def network(x):
        inputs = [ops.constant(f32([v] * 3)).output(0) for v in (2, 1)] + [x.output(0)]
        inputs += [ops.constant(f32([v] * 3)).output(0) for v in (10, 16)]
        factory = ov.utils.node_factory.NodeFactory("opset1")
        return conv(factory.create("BatchNormInference", inputs, {"epsilon": 0.0}))

    (norm,) = load(network).normalizations
    assert_numbers(norm, 8, 2)


def test_a_quantizer_before_the_last_arithmetic_is_removed_and_one_after_it_stays():
    def rounded(x, top):
        return ops.fake_quantize(x, f32(-top), f32(top), f32(-top), f32(top), 16)

    s = load(
        lambda x: conv(reverse(rounded(ops.divide(rounded(ops.subtract(x, f32(100.3)), 90), f32(50)), 3)))
    )
    norm = assert_removable(s, pixels())
    assert_numbers(norm, 100.3, 50, BGR)
    assert not norm.exact
    s.redo()
    assert len(s.find(type="FakeQuantize")) == 1


def test_a_quantizer_that_rescales_counts_in_the_numbers():
    s = load(lambda x: conv(ops.subtract(ops.fake_quantize(x, f32(0), f32(255), f32(0), f32(1), 256), HALF)))
    assert_numbers(assert_removable(s, pixels()), 127.5, 255)


def test_resizing_integers_rounds_so_removal_is_not_exact():
    def network(x):
        return conv(imagenet(as_float(ops.interpolate(x, [9, 9], "linear_onnx", "sizes", axes=[2, 3]))))

    s = load(network, dtype=np.uint8)
    assert not assert_removable(s, pixels(dtype=np.uint8), 0.02).exact


def test_a_very_long_path_is_followed_only_up_to_the_limit():
    def network(x):
        for _ in range(1000):
            x = ops.add(x, HALF)
        return x

    assert_numbers(load(network).normalizations[0], -MAX_PATH_LENGTH / 2, 1)


def two_inputs():
    left, right = (ops.parameter([1, 3, 6, 6], np.float32, name=name) for name in ("left", "right"))
    return gl.load(
        ov.Model([conv(ops.concat([imagenet(left), ops.divide(right, f32(255))], 1), 6)], [left, right])
    )


def test_each_input_has_its_own_normalization():
    s, x = two_inputs(), pixels()
    expected = infer(s, x, x)
    left, right = s.normalizations
    assert_numbers(left, MEAN, STD)
    assert_numbers(right, 0, 255)
    assert s.remove_normalization("right").input.name == "right"
    assert_close(infer(s, x, right.apply(x)), expected)
    assert s.remove_normalization().input.name == "left"
    assert_close(infer(s, left.apply(x), right.apply(x)), expected)


@pytest.mark.parametrize("edit", ["remove_normalization", "fold_normalization", "add_normalization"])
def test_an_edit_asks_which_of_several_inputs_is_meant(edit):
    with pytest.raises(gl.EditError, match=r"'left' and 'right'.*input='left'"):
        getattr(two_inputs(), edit)()


def test_a_normalization_that_raw_values_bypass_is_found_and_not_removed():
    s = load(lambda x: ops.concat([conv(imagenet(x), pad=1), x], 1, name="skip"))
    assert_numbers(s.normalizations[0], MEAN, STD)
    with pytest.raises(gl.EditError, match="'skip' would change too"):
        s.remove_normalization()
    assert "'skip'" in s.fold_normalization().stayed["std"]
    assert s.history == []


def test_apply_takes_one_image_or_a_list_and_leaves_it_alone():
    norm, image = gl.example().normalizations[0], pixels(3, 4, 4)
    kept = image.copy()
    np.testing.assert_array_equal(norm.apply(image), norm.apply([image.tolist()])[0])
    np.testing.assert_array_equal(image, kept)


def test_apply_names_the_axis_when_the_layout_is_wrong():
    with pytest.raises(gl.GraphlabError, match=r"\[1, 32, 32, 3\]: axis -3 must hold the 3 channels"):
        gl.example().normalizations[0].apply(pixels(1, 32, 32, 3))


@pytest.mark.parametrize("given", ["x", "12", None, {}, [[1], [1, 2]], np.ones((3, 2, 2), complex)])
def test_apply_rejects_anything_but_an_array_of_numbers(given):
    with pytest.raises(gl.GraphlabError, match="give an array of real numbers"):
        gl.example().normalizations[0].apply(given)


@pytest.mark.parametrize(("narrow", "wide"), [(np.float16, np.float32), (np.float32, np.float64)])
def test_an_input_takes_the_wider_type_that_its_normalization_computed_in(narrow, wide):
    def network(x):
        x = ops.convert(ops.pad(x, [0, 0, 1, 1], [0, 0, 1, 1], "constant"), wide)
        return ops.relu(ops.divide(ops.subtract(x, wide(120)), wide(58)))

    s = load(network, dtype=narrow)
    assert assert_removable(s, pixels(dtype=narrow), 1e-6).exact
    s.redo()
    assert (s.inputs[0].dtype, s.find(type="Convert")) == (wide, [])
    assert s.compare().equal


@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.float32])
def test_normalizing_in_half_precision_is_not_exact(dtype):
    s = load(lambda x: ops.relu(ops.divide(ops.convert(x, np.float16), np.float16(255))), dtype=dtype)
    assert not assert_removable(s, pixels(dtype=dtype), 2e-3).exact


def test_apply_rounds_as_the_device_does_except_on_the_boundary_between_two_steps():
    s = load(
        lambda x: ops.negative(ops.fake_quantize(x, *[f32(-166.4), f32(165.1)] * 2, 256)), (1, 3, 99, 99)
    )
    x, step = noise(1, 3, 99, 99) * 60, 1.3
    apart = np.abs(s.normalizations[0].apply(x) - infer(s, x)[0]) / step
    on_edge = np.abs((x + 166.4) / step % 1 - 0.5) < 1e-3
    assert apart[~on_edge].max() < 1e-3 and apart.max() < 1.001


@pytest.mark.parametrize("shape", [(1, 108), (-1, 108)])
@pytest.mark.parametrize("last", [False, True])
def test_a_flat_input_has_the_numbers_of_the_image_that_it_is_reshaped_to(shape, last):
    def network(x):
        x = ops.reshape(ops.multiply(x, HALF), [-1, 6, 6, 3] if last else [-1, 3, 6, 6], False)
        return conv(imagenet(reverse(ops.transpose(x, [0, 3, 1, 2]) if last else x)))

    s = load(network, shape)
    norm = assert_removable(s, pixels(1, 108))
    assert_numbers(norm, np.multiply(MEAN, 2), np.multiply(STD, 2), BGR)
    assert norm.channel_axis is None
    assert s.fold_normalization().moved == ()
    with pytest.raises(gl.GraphlabError, match="reshapes each sample"):
        norm.apply(pixels(1, 100))
    s.remove_normalization()
    assert s.compare().equal and load(network, shape).compare(other=s).equal


@pytest.mark.filterwarnings("ignore:This edit changed the output")
@pytest.mark.parametrize("side", [6, -1])
@pytest.mark.parametrize(("channels", "front"), [(1, imagenet), (4, lambda x: imagenet(reverse(x)))])
def test_compare_follows_a_removal_that_changes_the_number_of_channels(channels, front, side):
    s, original = (load(lambda x: conv(front(x)), (1, channels, side, side)) for _ in range(2))
    s.remove_normalization()
    assert s.inputs[0].shape[1] == 3
    assert s.compare().equal and s.compare(pixels(1, channels, 6, 6)).equal
    assert s.compare(other=original).equal
    s.reshape({"x": [2, 3, 7, 7]})
    assert s.compare().equal


def test_a_image_is_read_with_the_channels_that_the_removed_normalization_took():
    s, image = load(lambda x: conv(imagenet(x)), (1, 1, 6, 6)), Image.fromarray(pixels(6, 6, dtype="u1"))
    expected = list(s.run(image).values())
    s.remove_normalization()
    assert_close(s.run(image).values(), expected)


def test_a_layout_decides_which_axis_holds_the_channels():
    model = build(lambda x: ops.relu(reverse(x)), (1, 3, 3, 3))
    assert kinds(gl.load(model)) == ["input"]
    model.get_parameters()[0].set_layout(ov.Layout("NHWC"))
    assert kinds(gl.load(model)) == []


@pytest.mark.parametrize("layer", ["conv1", "conv3", "conv4", "dense"])
def test_the_bias_at_the_start_of_a_cut_model_is_not_a_normalization(layer):
    tail = gl.example().split(layer)[1]
    assert tail.normalizations == [] == gl.load(tail.to_openvino()).normalizations
