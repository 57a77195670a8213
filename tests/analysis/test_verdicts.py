"""What `run` and `compare` say is true of the exported file in plain OpenVINO."""

import random

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from PIL import Image

import graphlab as gl
from graphlab.edits.validate.quantized_consumers import second_consumer_warning
from graphlab.runtime.inputs import recent
from graphlab.runtime.inputs.images import images
from graphlab.runtime.run import tensor_values

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")

IMAGES = gl.example_data(4)[0]
PIXEL = Image.new("RGB", (32, 32), (200, 100, 10))


def int8_example():
    """The example, with quantizers on the data and the weights of each convolution."""
    s = gl.example()
    convolutions = s.find(type="Convolution")
    values = s.run(IMAGES, tensors=[node.inputs[0] for node in convolutions])
    model = s.to_openvino()
    by_name = {op.get_friendly_name(): op for op in model.get_ops()}
    for node in convolutions:
        data, weights = values[node.inputs[0].name], np.abs(node.inputs[1].value).max()
        for port, low, high, levels in (0, data.min(), data.max(), 256), (1, -2 * weights, 2 * weights, 255):
            target = by_name[node.name].input(port)
            quantizer = ops.fake_quantize(target.get_source_output(), *[low, high] * 2, levels)
            target.replace_source_output(quantizer.output(0))
    return gl.load(model)


def fed(s, inputs):
    return s.run(inputs, tensors=s.inputs)[s.inputs[0].name]


def random_edit(s, rng):
    node = s[f"{rng.choice(['conv', 'bias', 'relu'])}{rng.randint(1, 4)}"]
    edits = [
        lambda: s.add_output(node),
        lambda: s.add_output(f"conv{rng.randint(1, 4)}"),
        lambda: s.insert(node, "Multiply", rng.choice([1.0, 0.5])),
        lambda: s.replace(f"relu{rng.randint(1, 4)}", rng.choice(["Tanh", "Relu"])),
    ]
    rng.choice(edits)()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("load", [gl.example, int8_example])
def test_run_and_compare_agree_with_the_export_after_random_edits(load, seed, infer, tmp_path):
    s, rng, path = load(), random.Random(seed), tmp_path / "model.xml"
    (before,) = infer(s.to_openvino(), IMAGES)
    for _ in range(3):
        try:
            random_edit(s, rng)
        except gl.EditError:
            continue
        s.export(path)
        exported = infer(ov.Core().read_model(path, config={"ENABLE_MMAP": False}), IMAGES)
        for got, wanted in zip(s.run(IMAGES).values(), exported, strict=True):
            np.testing.assert_array_equal(got, wanted)
        error, comparison = np.abs(exported[0] - before).max(), s.compare(IMAGES)
        assert comparison.outputs["probabilities"].max_error == pytest.approx(error, abs=1e-7)
        assert error < 1e-3 or not (comparison.equal or comparison.drop_in)


def test_inner_tensors_of_a_quantized_model_do_not_depend_on_each_other(infer):
    s = int8_example()
    together = s.run(IMAGES, tensors=["conv1", "relu3", "probabilities"])
    np.testing.assert_array_equal(together["probabilities"], infer(s.to_openvino(), IMAGES)[0])
    s.cut(outputs=["relu3"])
    np.testing.assert_array_equal(together["relu3"], infer(s.to_openvino(), IMAGES)[0])


@pytest.mark.parametrize(
    ("load", "name"), [(int8_example, "conv1"), (int8_example, "bias1"), (gl.example, "conv1")]
)
def test_only_a_second_consumer_of_a_quantized_layer_gets_a_warning(load, name):
    s = load()
    dirty = s._graph.watch()
    s.add_output(name)
    warning = second_consumer_warning(s._graph, dirty, lambda: s._history.original)
    assert bool(warning) == (load is int8_example and name == "conv1")


def test_an_added_output_is_not_compared_with_another_tensor_of_its_name(s):
    s.add_output("conv1", "features")
    assert s.compare(IMAGES).outputs["features"].equal


def test_the_verdict_starts_with_a_conversion_and_its_code_works(s, infer):
    (before,) = infer(s.to_openvino(), IMAGES)
    norm = s.remove_normalization()
    s.add_normalization(0, 255, channel_order=(2, 1, 0))
    comparison, scope = s.compare(IMAGES), {}
    assert comparison.verdict.startswith("The models agree only after converting") and not comparison.drop_in
    exec(comparison.conversion, scope)
    np.testing.assert_allclose(infer(s.to_openvino(), scope["convert"](IMAGES))[0], before, atol=1e-5)
    np.testing.assert_allclose(tensor_values(s._runtime, [("image", 0)])[0], IMAGES, atol=1e-3)
    assert not s.compare(PIXEL).equal
    s.undo()
    s.add_normalization(norm.mean, norm.std, channel_order=norm.channel_order)
    assert s.compare(IMAGES).drop_in and s.compare(PIXEL).drop_in


def test_an_image_keeps_its_meaning_through_remove_add_and_fold(s):
    before = s.run(PIXEL, tensors="dense")["dense"]
    norm = s.remove_normalization()
    assert s.compare(recent.inputs_for_compare(s._runtime)).equal
    s.add_normalization(norm.mean / 255, norm.std / 255)
    s.fold_normalization()
    assert "as RGB from 0 to 1" in recent.describe(s._runtime)
    np.testing.assert_allclose(tensor_values(s._runtime, [("dense", 0)])[0], before, atol=1e-3)
    np.testing.assert_allclose(fed(s, PIXEL)[0, :, 0, 0] * 255, [200, 100, 10], 1e-5)
    given = images(PIXEL, order="BGR", range=(0, 255), mean=10, std=2)
    assert fed(s, given)[0, :, 0, 0].tolist() == [0, 45, 95]


def test_the_subfolders_of_a_folder_are_its_classes(tmp_path):
    with pytest.raises(gl.RunError, match="no image files"):
        images(tmp_path)
    for name in "pear/1.png", "apple/2.PNG", "apple/._2.png", ".cache/3.png":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        PIXEL.save(tmp_path / name)
    (tmp_path / "lime").mkdir()
    assert images(tmp_path).classes == ("apple", "lime", "pear") and images(tmp_path).labels.tolist() == [
        0,
        2,
    ]


def test_transparent_and_deep_images_are_read_as_a_viewer_shows_them(build, tmp_path):
    s, ramp = build(ops.abs, x=[1, 1, 1, 3]), np.array([[0, 51, 255]])
    drawing = np.dstack([0 * ramp] * 3 + [255 - ramp]).astype("u1")
    for name, array in ("a.png", drawing), ("b.tif", ramp.astype("i4")), ("c.tif", np.float32(ramp / 255)):
        Image.fromarray(array).save(tmp_path / name)
        assert fed(build(ops.abs, x=[1, 3, 1, -1]), tmp_path / name)[0, 0].tolist() == ramp.tolist()
    with pytest.warns(gl.GraphlabWarning, match="read as black"):
        s.run(Image.fromarray(np.float32(ramp - 900)))


def test_no_node_is_blamed_if_the_inputs_are_not_equivalent(s):
    s.connect(s.add("Parameter", shape=[-1, 16, 16, 16], element_type="f32", name="raw"), "skip", 1)
    comparison = s.compare()
    assert comparison.first_divergence is None and comparison.verdict.startswith("The models could not")


def test_rounding_in_large_outputs_is_not_a_difference(build):
    s = build(lambda x: ops.relu(x, name="a"), x=[4])
    s.insert("a", "Add", 6e-5)
    assert s.compare([0, 2, 5, 16]).equal and not s.compare([0, 2, 5, 16], atol=1e-5).equal


def test_the_own_error_is_where_it_arises(s):
    old = s.run(IMAGES, tensors="conv4")["conv4"]
    s.replace("relu2", "Tanh")
    s.set_value("conv4_w", s["conv4_w"].outputs[0].value * 1.01)
    new, layers = s.run(IMAGES, tensors="conv4")["conv4"], s.compare(IMAGES).layers
    assert list(layers)[:2] == ["relu2", "conv4"] and layers["conv3"].own_sqnr > 100
    assert layers["conv4"].own_sqnr == pytest.approx(40, abs=0.01)
    assert layers["conv4"].sqnr == pytest.approx(
        10 * np.log10((old**2).sum() / ((old - new) ** 2).sum()), 1e-3
    )


def test_a_quantizers_error_counts_for_its_layer(s):
    assert set(list(int8_example().compare(IMAGES, other=s).layers)[:4]) == {f"conv{n}" for n in range(1, 5)}


def test_masks_and_positions_that_are_left_out_fit_the_given_tokens(build):
    ids = ([-1, -1], np.int64)
    s = build(lambda a, b, c: a + b + c, input_ids=ids, attention_mask=ids, position_ids=ids)
    assert s.run(np.zeros((2, 3), int))["output_0"].tolist() == [[1, 2, 3]] * 2


def test_a_dynamic_channel_axis_gets_the_size_of_the_first_convolution(build):
    def network(x):
        moved = ops.transpose(ops.relu(x), [0, 3, 1, 2])
        return ops.convolution(moved, np.ones((2, 1, 1, 1), "f"), [1, 1], [0, 0], [0, 0], [1, 1])

    s = build(network, x=[-1, -1, -1, -1])
    assert fed(s, None).shape[-1] == fed(s, PIXEL).shape[-1] == 1


def test_a_precision_that_the_device_lacks_gets_a_warning(s):
    if "FP16" in ov.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        pytest.skip("this processor has FP16")
    with pytest.warns(gl.GraphlabWarning, match="cannot compute in f16"):
        s.run(precision="f16")
