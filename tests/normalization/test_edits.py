import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.normalization.laws import (
    MEAN,
    STD,
    assert_close,
    assert_foldable,
    assert_numbers,
    compiled,
    conv,
    f32,
    imagenet,
    infer,
    load,
    noise,
    pixels,
    reverse,
)

EVERYTHING = ("channel_order", "mean", "std")


def types(s):
    return [node.type for node in s.nodes if node.type not in ("Constant", "Parameter")]


def serialized(s, folder):
    ov.save_model(s.to_openvino(), folder / "model.xml", compress_to_fp16=False)
    return (folder / "model.xml").read_text(), (folder / "model.bin").read_bytes()


@pytest.mark.parametrize(
    "edit",
    [
        lambda s: s.remove_normalization(),
        lambda s: s.remove_normalization(s.inputs[0]),
        lambda s: s.fold_normalization("image"),
        lambda s: s.add_normalization(f32([0.1, 0.2, 0.3]), 2, channel_order=np.array([1, 2, 0])),
        lambda s: s.add_normalization(noise(1, 3, 1, 1), input="image"),
    ],
)
def test_an_edit_is_undone_exactly_replays_from_its_script_and_compares_equal(edit, tmp_path):
    s, fresh, names = gl.example(), gl.example(), {}
    before = serialized(s, tmp_path)
    edit(s)
    after, marks = serialized(s, tmp_path), [node.name for node in s.nodes if node.frozen]
    assert s.compare(gl.example_data(4)[0]).equal
    exec(s.script(), names)
    names["edit"](fresh)
    assert serialized(fresh, tmp_path) == after
    assert [node.name for node in fresh.nodes if node.frozen] == marks
    s.undo()
    assert serialized(s, tmp_path) == before
    assert s.normalizations[0].frozen
    s.redo()
    assert serialized(s, tmp_path) == after


def test_removal_keeps_transposes_and_resizes_and_makes_bytes_float():
    def network(x):
        x = ops.interpolate(reverse(ops.convert(x, np.float32), 3), [6, 6], "linear", "sizes", axes=[1, 2])
        return conv(imagenet(ops.transpose(x, [0, 3, 1, 2])))

    s = load(network, (1, 9, 9, 3), np.uint8)
    norm = s.remove_normalization()
    assert types(s) == ["Interpolate", "Transpose", "Convolution"]
    assert (s.inputs[0].name, s.inputs[0].dtype, s.inputs[0].shape) == ("x", np.float32, (1, 9, 9, 3))
    assert (norm.channel_axis, norm.frozen, norm.input) == (3, False, s.inputs[0])


def test_removing_or_folding_when_none_is_visible_is_rejected():
    for edit in load(conv).remove_normalization, load(conv).fold_normalization:
        with pytest.raises(gl.EditError, match=r"none is visible.*folded into the first weights"):
            edit()


def test_removal_names_an_output_that_shows_half_normalized_values():
    s = gl.example()
    s.add_output("subtract_mean", "centred")
    assert_numbers(s.normalizations[0], MEAN, STD, (2, 1, 0))
    with pytest.raises(gl.EditError, match="'centred' would change too"):
        s.remove_normalization()


def test_removal_is_rejected_for_an_output_named_after_its_node_unless_it_is_restored(tmp_path):
    s = gl.example()
    s.add_output("subtract_mean")
    with pytest.raises(gl.EditError, match="'subtract_mean' would change too") as caught:
        s.remove_normalization()
    assert caught.value.nodes == ["subtract_mean"]
    with s._history.edit("repeat an edit", group="remove_normalization", accepted=True):
        s.remove_normalization()
    s.save(tmp_path / "old.graphlab")
    assert gl.load(tmp_path / "old.graphlab").normalizations == []


def test_a_dangling_node_neither_hides_the_normalization_nor_keeps_it_alive():
    s = gl.example()
    dangling = s.add("Relu", "subtract_mean")
    assert_numbers(s.remove_normalization(), MEAN, STD, (2, 1, 0))
    assert dangling.inputs == s.inputs


def test_adding_is_the_inverse_of_removing():
    s, images = gl.example(), gl.example_data(4)[0]
    expected, norm = infer(s, images), s.remove_normalization()
    added = s.add_normalization(norm.mean, norm.std, channel_order=norm.channel_order)
    assert s.normalizations == [added]
    assert_numbers(added, MEAN, STD, (2, 1, 0))
    assert_close(infer(s, images), expected)
    assert "mean=[123.675, 116.28, 103.53]" in str(s.history[-1])
    with pytest.raises(gl.FrozenError):
        s.remove(added.nodes[1])


def test_adding_before_an_existing_normalization_combines_the_two():
    s = gl.example()
    s.unfreeze(s.normalizations)
    s.add_normalization(std=1 / 255, channel_order=(2, 1, 0))
    (norm,) = s.normalizations
    assert_numbers(norm, np.divide(MEAN, 255), np.divide(STD, 255))
    assert norm.frozen


@pytest.mark.parametrize("order", [(1, 2, 0), (2, 0, 1), (1, 0, 2)])
def test_any_added_order_is_compiled_correctly_before_a_convolution(order):
    s, x = load(conv), pixels()
    expected = infer(s, np.take(x, order, 1) / 255)
    assert s.add_normalization(std=255, channel_order=order).channel_order == order
    assert_close(compiled(s.to_openvino())(x).values(), expected)


@pytest.mark.parametrize(
    ("network", "shape", "dtype", "name", "arguments"),
    [
        (ops.relu, (1, 9), np.float32, "x", {"channel_order": range(8, -1, -1)}),
        (conv, (1, 3, 3, 3), np.float32, "x", {"mean": MEAN, "channel_axis": 3}),
        (lambda x: ops.relu(ops.convert(x, np.float32)), (1, 9), np.int32, "x", {"std": 255}),
        (ops.relu, (1, 9), np.float32, "mask", {"std": 255}),
        (ops.relu, (), np.float32, "x", {"std": 2}),
    ],
)
def test_an_added_normalization_is_found_however_unlikely_its_input(
    network, shape, dtype, name, arguments, tmp_path
):
    s = load(network, shape, dtype, name)
    assert s.add_normalization(**arguments).frozen
    s.save(tmp_path / "model.graphlab")
    assert repr(gl.load(tmp_path / "model.graphlab").normalizations) == repr(s.normalizations)
    assert repr(s.copy().normalizations) == repr(s.normalizations)


def test_adding_rejects_numbers_that_half_precision_cannot_hold():
    with pytest.raises(gl.EditError, match="too large or too small"):
        load(ops.relu, dtype=np.float16).add_normalization(std=1e6)


def test_compare_says_when_no_u8_input_matches_the_original_input():
    s = load(lambda x: conv(ops.convert(x, np.float32)), dtype=np.uint8)
    s.add_normalization(channel_order=(2, 1, 0))
    assert s.compare().equal
    s.add_normalization(MEAN, STD)
    with pytest.raises(gl.RunError, match="adapt=False"):
        s.compare()


def to_channels_first(x):
    return ops.transpose(x, [0, 3, 1, 2])


@pytest.mark.parametrize(
    ("network", "shape", "dtype", "given", "axis"),
    [
        (ops.relu, (1, 3, 6, 6), np.float32, None, 1),
        (ops.relu, (1, 6, 6, 3), np.float32, None, 3),
        (ops.relu, (4, 3), np.float32, None, 1),
        (ops.relu, (1, 3, 3, 3), np.float32, -2, 2),
        (conv, (-1, -1, -1, -1), np.float32, None, 1),
        (lambda x: conv(to_channels_first(x)), (1, 3, 3, 3), np.float32, None, 3),
        (lambda x: conv(ops.convert(x, np.float32)), (1, 3, 6, 6), np.uint8, None, 1),
        (lambda x: conv(ops.convert(to_channels_first(x), np.float32)), (1, 6, 6, 3), np.uint8, None, 3),
    ],
)
def test_adding_finds_the_channel_axis_and_keeps_the_input_as_it_is(network, shape, dtype, given, axis):
    s = load(network, shape, dtype)
    reference, x = load(network, shape), pixels(*(3 if size < 0 else size for size in shape), dtype=dtype)
    norm = s.add_normalization(MEAN, STD, channel_axis=given, channel_order=[2, 1, 0])
    assert (norm.channel_axis, norm.frozen, s.inputs[0].dtype) == (axis, True, dtype)
    expected = np.moveaxis((np.moveaxis(x, axis, -1)[..., ::-1] - f32(MEAN)) / f32(STD), -1, axis)
    assert_close(infer(s, x), infer(reference, expected))


@pytest.mark.parametrize(
    ("shape", "arguments", "message"),
    [
        ((1, 3, 3, 3), {"mean": MEAN}, "unclear which axis.*channel_axis"),
        ((-1, -1, -1), {"mean": MEAN}, "unclear which axis"),
        ((1, 4, 6, 6), {"mean": MEAN}, r"3 channels, but 'x' has the shape \[1, 4, 6, 6\]"),
        ((1, 3, 6, 6), {"mean": MEAN, "channel_axis": 2}, "axis 2 of 'x' has 6"),
        ((1, 3, 6, 6), {"mean": MEAN, "channel_axis": 4}, "no axis 4"),
        ((1, 3, 6, 6), {"mean": MEAN, "channel_axis": "C"}, "must be an integer"),
        ((1, 3, 6, 6), {"mean": MEAN, "std": [1, 2]}, "mean has 3 and std has 2"),
        ((1, 3, 6, 6), {"std": [1, 0, 1]}, "must not be zero"),
        ((1, 3, 6, 6), {"mean": float("nan")}, "finite"),
        ((1, 3, 6, 6), {"mean": "imagenet"}, "must be a number"),
        ((1, 3, 6, 6), {"mean": None}, "must be a number"),
        ((1, 3, 6, 6), {"mean": []}, "must be a number"),
        ((1, 3, 6, 6), {"mean": noise(3, 6, 6)}, "along the channels only"),
        ((1, 3, 6, 6), {"channel_order": (0, 0, 1)}, "each channel once"),
        ((1, 3, 6, 6), {"channel_order": "BGR"}, "each channel once"),
        ((1, 3, 6, 6), {}, "would change nothing"),
    ],
)
def test_adding_rejects_bad_arguments_with_a_reason(shape, arguments, message):
    s = load(ops.relu, shape)
    with pytest.raises(gl.EditError, match=f"Cannot add a normalization: .*{message}"):
        s.add_normalization(**arguments)
    assert (types(s), s.history) == (["Relu"], [])


def flat(x):
    return ops.reshape(x, [0, -1], True)


def patches(x):
    x = ops.transpose(ops.reshape(x, [1, 3, 3, 2, 3, 2], False), [0, 2, 4, 3, 5, 1])
    return ops.matmul(ops.reshape(x, [1, 9, 12], False), noise(5, 12), False, True)


def depthwise(x):
    return ops.group_convolution(x, noise(3, 2, 1, 3, 3), [1, 1], [0, 0], [0, 0], [1, 1])


def same(x, kernel):
    return ops.convolution(x, noise(4, 3, kernel, kernel), [1, 1], [0, 0], [0, 0], [1, 1], "same_upper")


@pytest.mark.parametrize(
    ("layer", "moved", "reason"),
    [
        (conv, EVERYTHING, None),
        (lambda x: ops.add(conv(x), noise(1, 4, 1, 1)), EVERYTHING, None),
        (lambda x: [conv(x), conv(x, kernel=1, name="other")], EVERYTHING, None),
        (lambda x: same(x, 1), EVERYTHING, None),
        (lambda x: conv(ops.pad(x, [0, 0, 1, 1], [0, 0, 1, 1], "edge")), EVERYTHING, None),
        (lambda x: ops.matmul(flat(x), noise(108, 5), False, False), EVERYTHING, None),
        (lambda x: ops.matmul(ops.transpose(x, [0, 2, 3, 1]), noise(5, 3), False, True), EVERYTHING, None),
        (patches, EVERYTHING, None),
        (lambda x: conv(x, pad=1), ("channel_order", "std"), "'conv' pads with zeros"),
        (lambda x: same(x, 3), ("channel_order", "std"), "pads with zeros"),
        (
            lambda x: conv(ops.pad(x, [0, 0, 0, 0], [0, 0, 1, 1], "constant")),
            ("channel_order", "std"),
            "pads with zeros",
        ),
        (depthwise, ("mean", "std"), "separate weights"),
        (lambda x: conv(ops.relu(x)), (), "a Relu, consumes the normalized values"),
        (lambda x: conv(ops.add(x, noise(1, 3, 6, 6))), (), "comes before the first weights"),
        (lambda x: [conv(x), x], (), "an output of the model"),
        (lambda x: ops.matmul(x, noise(6, 5), False, False), (), "cannot be matched"),
    ],
)
def test_folding_moves_what_is_exact_and_says_why_the_rest_stays(layer, moved, reason):
    s = load(lambda x: layer(imagenet(ops.gather(x, [1, 2, 0], 1))))
    report = assert_foldable(s, pixels())
    assert report.moved == moved
    assert list(report.stayed) == [part for part in EVERYTHING if part not in moved]
    assert reason is None or reason in str(report)
    assert len(s.history) == bool(moved)


def test_folding_the_example_keeps_the_names_and_leaves_the_mean_frozen():
    s = gl.example()
    report = assert_foldable(s, gl.example_data(4)[0])
    assert str(report) == (
        "Folded the channel order and std into 'conv1'.\n"
        "The mean stayed: 'conv1' pads with zeros, so a bias in its place would be wrong at the border."
    )
    assert_numbers(s.normalizations[0], MEAN[::-1], 1)
    assert s["conv1"].inputs[1].node.name == "conv1_w"


def test_folding_uses_the_existing_bias_and_ignores_locks():
    s = load(lambda x: ops.add(conv(imagenet(x)), noise(1, 4, 1, 1)))
    s.freeze(s.nodes)
    assert_foldable(s, pixels())
    assert types(s) == ["Convolution", "Add"]


def test_folding_leaves_a_shared_weight_as_it_is_for_its_other_consumer():
    def network(x):
        weights = ops.constant(noise(3, 3))
        return ops.matmul(
            ops.relu(ops.matmul(ops.divide(x, f32(STD)), weights, False, False)), weights, False, False
        )

    assert assert_foldable(load(network, (2, 3)), pixels(2, 3)).moved == ("std",)


def test_folding_leaves_repeated_channels_in_the_graph():
    s = load(lambda x: conv(imagenet(ops.concat([x, x, x], 1))), (1, 1, 6, 6))
    expected = infer(s, pixels(1, 1, 6, 6))
    assert s.fold_normalization().stayed == {"channel_order": "it drops or repeats channels"}
    assert_close(infer(s, pixels(1, 1, 6, 6)), expected)


def test_the_edits_work_in_one_transaction():
    s, images = gl.example(), gl.example_data(4)[0]
    expected = infer(s, images)
    with s.transaction():
        norm = s.remove_normalization()
        s.add_normalization(norm.mean / 255, norm.std / 255)
        s.fold_normalization()
    assert len(s.history) == 1
    assert_close(infer(s, images[:, ::-1] / 255), expected)
