"""Pads and clamps before and between the steps of a normalization."""

import numpy as np
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.normalization.cache import NormalizationCache
from graphlab.normalization.input.report import explain
from tests.normalization.laws import (
    MEAN,
    STD,
    assert_close,
    assert_foldable,
    assert_numbers,
    assert_removable,
    conv,
    f32,
    imagenet,
    infer,
    load,
    pixels,
    reverse,
)
from tests.normalization.test_edits import serialized, types


def pad(x, value=None):
    return ops.pad(x, [0, 0, 1, 0], [0, 0, 2, 1], "constant", value, name="pad")


def random_steps(x, random):
    def numbers(low, high):
        return f32(random.uniform(low, high, (1, random.choice([1, 3]), 1, 1)))

    steps = [
        lambda x: ops.subtract(x, numbers(-30, 30)),
        lambda x: ops.divide(x, numbers(0.7, 1.5) * np.sign(numbers(-1, 2))),
        reverse,
        lambda x: ops.pad(x, [0, 0, 1, 0], [0, 0, 0, 1], "constant", f32(random.uniform(-99, 99))),
        lambda x: ops.clamp(x, random.uniform(-90, -30), random.uniform(30, 90)),
        lambda x: ops.maximum(ops.constant(f32(random.uniform(-90, -30))), x),
        lambda x: ops.minimum(x, f32(random.uniform(30, 90))),
        lambda x: ops.avg_pool(x, [1, 1], [0, 0], [0, 0], [2, 2], False),
        lambda x: ops.interpolate(x, [8, 8], "cubic", "sizes", axes=[2, 3]),
    ]
    for at in random.permutation(len(steps))[:7]:
        x = steps[at](x)
    return conv(imagenet(x))


@pytest.mark.parametrize("seed", range(12))
def test_pads_and_clamps_anywhere_among_the_steps_are_removed_and_folded_exactly(seed):
    s, x = load(lambda x: random_steps(x, np.random.default_rng(seed))), pixels() - 128
    assert assert_removable(s, x).exact
    assert_close(infer(s, x), (s.fold_normalization(), infer(s, x))[1])


def test_a_pad_between_two_steps_does_not_hide_the_second():
    s = load(lambda x: conv(imagenet(pad(ops.divide(x, f32(2))))))
    assert_numbers(assert_removable(s, pixels()), np.multiply(MEAN, 2), np.multiply(STD, 2))
    assert "'pad', a Pad, comes before" in assert_foldable(s, pixels()).stayed["std"]


def test_one_value_for_all_channels_keeps_the_nodes_and_their_names():
    s = load(lambda x: conv(ops.divide(ops.clamp(pad(x, f32(51)), 0, 255, name="clamp"), f32(255))))
    s.remove_normalization()
    assert types(s) == ["Pad", "Clamp", "Convolution"]
    assert s["clamp"].attrs == {"min": 0, "max": 1}
    assert s.run(tensors=["pad"])["pad"][0, 0, 0, 0] == pytest.approx(0.2)


@pytest.mark.parametrize(
    "network",
    [
        lambda x: imagenet(ops.convert(pad(x, np.uint8(114)), np.float32)),
        lambda x: imagenet(ops.convert(ops.clamp(x, 20, 200), np.float32)),
        lambda x: ops.convert(ops.maximum(pad(reverse(x), np.uint8(114)), np.uint8(50)), np.float32),
    ],
)
def test_pads_and_clamps_on_bytes_become_float(network):
    s = load(lambda x: conv(network(x)), dtype=np.uint8)
    assert_removable(s, pixels(dtype=np.uint8))


def test_a_pad_on_gray_gets_a_value_for_each_color():
    s = load(lambda x: conv(imagenet(pad(x, f32(114)))), (1, 1, 6, 6))
    assert_numbers(assert_removable(s, pixels(1, 1, 6, 6)), MEAN, STD, (0, 0, 0))


@pytest.mark.parametrize("order", [1, -1])
def test_a_pad_is_rounded_only_by_the_quantizers_after_it(order):
    def network(x):
        ends = [f32(0), f32(255)] * 2
        for step in [lambda x: pad(x, f32(114)), lambda x: ops.fake_quantize(x, *ends, 4)][::order]:
            x = step(x)
        return conv(imagenet(x))

    assert_removable(load(network), pixels())


def test_a_pad_keeps_its_channels_through_a_quantizer_and_a_choice_of_them():
    def network(x):
        return conv(imagenet(reverse(ops.fake_quantize(pad(x, f32(114)), *[f32(0), f32(255)] * 2, 4))))

    assert_removable(load(network, (1, 4, 6, 6)), pixels(1, 4, 6, 6))


def test_a_letterbox_whose_margins_depend_on_the_size_is_followed():
    def network(x):
        margins = ops.subtract(ops.constant(np.array([9, 9])), ops.gather(ops.shape_of(x), [2, 3], 0))
        ends = ops.concat([ops.constant(np.array([0, 0])), margins], 0)
        return conv(imagenet(ops.pad(x, [0, 0, 0, 0], ends, "constant", f32(114))))

    assert_numbers(assert_removable(load(network, (1, 3, -1, -1)), pixels(1, 3, 5, 7)), MEAN, STD)


def test_a_tiled_pattern_is_not_mistaken_for_a_repeated_mean():
    def network(x):
        repeats = ops.concat([ops.gather(ops.shape_of(x), [0], 0), ops.constant(np.array([2, 1, 1]))], 0)
        return conv(ops.subtract(x, ops.tile(f32(MEAN, 1, 3, 1, 1), repeats)), 6)

    assert load(network, (-1, 6, 6, 6)).normalizations == []


def test_rebuilt_pads_and_clamps_are_undone_exactly_and_replay(tmp_path):
    s, fresh = (
        load(lambda x: conv(imagenet(ops.convert(ops.clamp(pad(x), 9, 200), np.float32))), dtype=np.uint8)
        for _ in range(2)
    )
    before, names = serialized(s, tmp_path), {}
    s.remove_normalization()
    after = serialized(s, tmp_path)
    assert s.compare().equal
    exec(s.script(), names)
    names["edit"](fresh)
    assert types(fresh) == types(s) and fresh.compare().equal
    s.undo()
    assert serialized(s, tmp_path) == before
    s.redo()
    assert serialized(s, tmp_path) == after


def test_a_pad_value_that_the_type_cannot_hold_is_rejected():
    s = load(lambda x: ops.multiply(pad(x, np.float16(6e4)), np.float16(8)), dtype=np.float16)
    with pytest.raises(gl.EditError, match="'pad' would have to pad with a value too large for f16"):
        s.remove_normalization()
    assert s.history == [] and s.normalizations[0].frozen


def test_the_explanation_names_arithmetic_that_the_formula_leaves_out():
    s = load(lambda x: conv(ops.subtract(ops.abs(ops.divide(x, f32(255))), f32(0.5), name="centre")))
    (answer,) = explain(s._graph, NormalizationCache(s._graph))
    assert "may be incomplete: 'centre' does arithmetic" in answer.notes[-1]
