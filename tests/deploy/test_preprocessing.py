"""`add_preprocessing`, checked against plain OpenVINO with preprocessing written by hand."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from PIL import Image

import graphlab as gl
from graphlab.runtime.inputs import recent
from graphlab.runtime.inputs.resize import ALGORITHMS
from tests.edits.laws import close, edited, infer, noise, refused, reloaded

# The warnings about metadata have their own tests.
pytestmark = pytest.mark.filterwarnings("error:(?!.*metadata):graphlab.GraphlabWarning")

MEAN, STD = [123.0, 116.0, 103.0], [58.0, 57.0, 60.0]
CAMERA = {"dtype": "u8", "layout": "NHWC", "color": "BGR", "mean": MEAN, "std": STD}


def network(shape=(-1, 3, 6, 8), channels=3, element=np.float32):
    x = ops.parameter(list(shape), element, name="image")
    x.output(0).set_names({"image"})
    first = ops.convert(x, np.float32) if element != np.float32 else x
    y = ops.convolution(first, noise(5, channels, 3, 3), [1, 1], [1, 1], [1, 1], [1, 1])
    y = ops.reduce_mean(ops.tanh(ops.multiply(ops.relu(y, name="relu"), np.float32(0.01))), [2, 3])
    y.output(0).set_names({"scores"})
    return ov.Model([y], [x])


def frames(*shape):
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8)


def by_hand(bgr):
    return ((bgr[..., ::-1] - np.float32(MEAN)) / np.float32(STD)).transpose(0, 3, 1, 2).copy()


def halved(x):
    """A linear resize to half the size is the mean of each 2 x 2 square."""
    n, h, w, c = x.shape
    return x.reshape(n, h // 2, 2, w // 2, 2, c).mean(axis=(2, 4), dtype=np.float32)


def scores(outputs, labels):
    return float(outputs["scores"].sum()) / len(outputs["scores"])


def mean_score(model, x):
    return pytest.approx(float(infer(model, x)[0].sum()) / len(x), abs=1e-4)


@pytest.fixture
def camera():
    s = gl.load(network())
    s.add_preprocessing(**CAMERA, resize="linear")
    return s


@pytest.mark.parametrize("shape", [(2, 3, 6, 8), (-1, 3, 6, 8)])
def test_the_export_takes_camera_frames_of_any_size(shape):
    s, model = edited(network(shape), lambda s: s.add_preprocessing(**CAMERA, resize="linear"))
    x = frames(2, 12, 16, 3)
    close(infer(model, x)[0], infer(network(shape), by_hand(halved(x)))[0])
    assert (model.input().any_name, model.input().element_type) == ("image", ov.Type.u8)
    assert str(model.get_parameters()[0].layout) == "[N,H,W,C]"
    assert len(s.history) == 1 and s.normalizations[0].frozen
    assert not [name for name in s.diff().changed if s[name].type == "Constant"]


def test_a_model_of_any_size_keeps_it_and_has_no_size_to_resize_to():
    s, model = edited(network([-1] * 4), lambda s: s.add_preprocessing(**CAMERA))
    x = frames(1, 5, 7, 3)
    close(infer(model, x)[0], infer(network([-1] * 4), by_hand(x))[0])
    assert s.compare().equal
    refused(s, lambda s: s.add_preprocessing(resize="linear"), "no size to resize to")


def test_gray_is_repeated_for_a_color_network_and_is_the_luma_for_a_gray_one():
    x = frames(1, 6, 8, 3)
    s, model = edited(network(), lambda s: s.add_preprocessing(**CAMERA | {"color": "GRAY"}))
    close(infer(model, x[..., :1])[0], infer(network(), by_hand(x[..., :1].repeat(3, -1)))[0])
    assert s.compare().equal and not s.compare(by_hand(x)).equal
    gray = network((1, 1, 6, 8), 1)
    s, model = edited(gray, lambda s: s.add_preprocessing(dtype="u8", layout="NHWC", color="BGR"))
    close(infer(model, x)[0], infer(gray, (x @ np.float32([0.114, 0.587, 0.299]))[:, None])[0])
    assert s.compare().equal


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_compare_resizes_as_openvino_does(algorithm):
    s = gl.load(network())
    s.add_preprocessing(resize=algorithm)
    for size in (13, 21), (4, 5), (12, 16):
        assert s.compare(noise(1, 3, *size) * 20).equal, size


def test_a_frozen_normalization_stays_and_decides_the_channel_order():
    s, x = gl.example(), frames(2, 32, 32, 3)
    original = s.to_openvino()
    expected = infer(original, x.transpose(0, 3, 1, 2).astype(np.float32))[0]
    for color, fed in ("BGR", x), ("RGB", x[..., ::-1].copy()):
        with pytest.warns(gl.GraphlabWarning, match="taken to expect BGR"):
            s.add_preprocessing(dtype="u8", layout="NHWC", color=color)
        close(infer(reloaded(s), fed)[0], expected)
        assert s.normalizations[0].frozen and s.compare().equal
        s.undo()
    with pytest.warns(gl.GraphlabWarning, match="normalized twice"):
        s.add_preprocessing(dtype="u8", mean=MEAN, std=STD)
    assert not s.compare().equal


def test_a_removed_normalization_can_come_back_and_a_wrong_one_is_found():
    s, (images, labels) = gl.example(), gl.example_data(8)
    norm = s.remove_normalization()
    with pytest.warns(gl.GraphlabWarning, match="give it other values"):
        s.add_preprocessing(dtype="u8")
    assert not s.compare().equal
    s.undo()
    s.add_preprocessing(dtype="u8", layout="NHWC", color="BGR", mean=norm.mean, std=norm.std)
    assert s.compare().equal and s.compare(images).equal
    assert s.evaluate(images, labels).score == 1
    again = s.remove_normalization()
    assert s.compare(images).equal and again.channel_order == (2, 1, 0)


def test_a_mean_for_the_wrong_range_is_a_warning():
    with pytest.warns(gl.GraphlabWarning, match="Multiply both by 255"):
        gl.load(network()).add_preprocessing(dtype="u8", mean=0.45, std=0.22)


def test_an_input_that_is_no_image_takes_a_type_and_a_scale():
    x = ops.parameter([-1, 16], np.float32, name="audio")
    source = ov.Model([ops.matmul(x, noise(16, 2), False, False)], [x])
    s, model = edited(source, lambda s: s.add_preprocessing(dtype=np.int16, std=32768))
    samples = (noise(3, 16) * 5000).astype(np.int16)
    close(infer(model, samples)[0], infer(source, samples / np.float32(32768))[0])
    assert s.compare().equal and s.compare(samples).equal and s.evaluate(samples).score > 90
    refused(s, lambda s: s.add_preprocessing(layout="NHWC"), "layout is for images")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({}, "change nothing"),
        ({"color": "RGB", "layout": "NCHW"}, "change nothing"),
        ({"dtype": "u3"}, "dtype must be 'u8'"),
        ({"layout": "HWC"}, "layout must be 'NCHW' or 'NHWC'"),
        ({"resize": True}, "resize must be 'linear'"),
        ({"color": "NV12"}, "color must be"),
        ({"mean": [1, 2]}, "2 channels, but 'image' has 3"),
        ({"std": 0}, "must not be zero"),
        ({"model_color": "BGR"}, "needs color"),
    ],
)
def test_bad_arguments_are_refused(arguments, reason):
    refused(gl.load(network()), lambda s: s.add_preprocessing(**arguments), reason)


def test_an_integer_input_is_never_truncated():
    s = gl.load(network(element=np.uint8))
    refused(s, lambda s: s.add_preprocessing(mean=MEAN), "cannot hold normalized values")
    refused(s, lambda s: s.add_preprocessing(dtype="f32"), "cannot hold all f32 values")
    s.add_preprocessing(layout="NHWC", color="BGR")
    assert s.compare().equal


def test_compare_says_first_what_it_converted(camera):
    x = frames(2, 12, 16, 3)
    for inputs in None, x, by_hand(x[:, :6, :8]), by_hand(halved(x)), Image.fromarray(x[0]):
        comparison = camera.compare(inputs)
        assert comparison.equal and not comparison.drop_in and comparison.converted == ["image"]
        assert comparison.verdict.startswith("The models agree only after converting 'image'")
    assert "changed by up to" in camera.compare(by_hand(halved(x))).verdict
    camera.replace("relu", "Abs")
    comparison = camera.compare(x)
    assert comparison.first_divergence.name == "relu" and next(iter(comparison.layers)) == "relu"


def test_an_image_is_fed_as_each_model_takes_it(camera, tmp_path):
    rgb = [frames(12, 16, 3), frames(24, 8, 3)]
    for number, pixels in enumerate(rgb):
        Image.fromarray(pixels).save(tmp_path / f"{number}.png")
    fed = camera.run(tmp_path / "0.png", tensors="image")["image"]
    assert fed.dtype == np.uint8 and np.array_equal(fed[0], rgb[0][..., ::-1])

    camera.checkpoint("camera")
    camera.checkout("original")
    camera.rename("relu", "activation")
    camera.checkpoint("plain")
    camera.checkout("camera")
    evaluation = camera.evaluate(tmp_path, metric=scores, checkpoints=True)
    small = np.stack([np.asarray(Image.fromarray(x).resize((8, 6), Image.Resampling.BILINEAR)) for x in rgb])
    assert evaluation["original"].score == mean_score(network(), by_hand(small[..., ::-1]))
    assert evaluation["plain"].score == evaluation["original"].score
    each = [infer(reloaded(camera), x[None, ..., ::-1].copy())[0].sum() for x in rgb]
    assert evaluation["camera"].score == evaluation.score == pytest.approx(np.mean(each), abs=1e-4)
    assert evaluation.verdict.startswith("The images were read as RGB from 0 to 255, normalized as")
    specified = gl.images(tmp_path, mean=np.divide(MEAN, 255), std=np.divide(STD, 255))
    again = camera.evaluate(specified, metric=scores)
    assert [again[name].score for name in again] == pytest.approx([evaluation[name].score for name in again])


@pytest.mark.parametrize("layout", ["NHWC", "NCHW"])
def test_evaluate_and_ablate_take_the_arrays_of_either_model(layout):
    s, x = gl.load(network()), frames(4, 6, 8, 3)
    s.add_preprocessing(**CAMERA | {"layout": layout})
    fed = x if layout == "NHWC" else x.transpose(0, 3, 1, 2)
    without = gl.load(network())
    without.remove("relu")
    for inputs in by_hand(x), fed:
        evaluation = s.evaluate(inputs, metric=scores)
        assert [row.score for row in evaluation.values()] == [mean_score(network(), by_hand(x))] * 2
        assert evaluation.verdict.startswith("The inputs were converted")
        assert s.ablate(["relu"], inputs, metric=scores)["relu"] == mean_score(reloaded(without), by_hand(x))
    assert s.ablate(["relu"]).baseline > 90


def test_a_reopened_session_and_an_exported_file_are_compared_with_the_original(camera, tmp_path):
    camera.save(tmp_path / "s.graphlab")
    camera.export(tmp_path / "m.xml")
    x = frames(1, 12, 16, 3)
    assert gl.load(tmp_path / "s.graphlab").compare(x).equal
    for inputs in None, x, Image.fromarray(x[0]):
        comparison = gl.load(tmp_path / "m.xml").compare(inputs, other=network())
        assert comparison.equal and comparison.converted == ["image"]


def test_the_editor_compares_on_the_last_inputs(camera):
    x = frames(1, 12, 16, 3)
    for inputs in x, Image.fromarray(x[0]):
        camera.run(inputs)
        assert camera.compare(recent.inputs_for_compare(camera._runtime)).equal
        assert camera._runtime.last_feed["image"].shape == x.shape


def test_a_quantized_detector_gives_the_same_boxes(shared):
    s = gl.load(shared / "opens/face-detection-adas-0001.v11-int8.xml")
    s.add_preprocessing(dtype="u8", layout="NHWC", resize="linear")
    assert s.compare().equal and not s.unsupported("CPU")


def test_two_preprocessings_add_up():
    s, x = gl.load(network()), frames(2, 12, 16, 3)
    s.add_preprocessing(layout="NHWC", color="BGR")
    s.add_preprocessing(dtype="u8", resize="linear", mean=MEAN[::-1], std=STD[::-1])
    close(infer(reloaded(s), x)[0], infer(network(), by_hand(halved(x)))[0])
    assert all(s.compare(each).equal for each in (None, x, Image.fromarray(x[0])))


def test_an_onnx_file_keeps_its_nodes(tmp_path):
    onnx, onnxruntime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    gl.load(network()).export(tmp_path / "a.onnx", opset=17)
    s, x = gl.load(tmp_path / "a.onnx"), frames(2, 12, 16, 3)
    s.add_preprocessing(**CAMERA, resize="linear")
    s.export(tmp_path / "b.onnx")
    before, after = (onnx.load(tmp_path / name).graph for name in ("a.onnx", "b.onnx"))
    assert {(n.name, n.op_type) for n in before.node} < {(n.name, n.op_type) for n in after.node}
    found = onnxruntime.InferenceSession(tmp_path / "b.onnx").run(None, {"image": x})[0]
    close(found, infer(network(), by_hand(halved(x)))[0])
