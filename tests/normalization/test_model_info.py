"""After a normalization edit, the real Model API gives the same results on the export as on the source."""

import warnings

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from PIL import Image

import graphlab as gl
from graphlab.normalization.input.report import explain
from tests.edits.laws import edited
from tests.normalization.laws import MEAN, STD, build, compiled, conv, f32, imagenet, reverse

pytestmark = pytest.mark.filterwarnings("error::graphlab.GraphlabWarning")

PIXELS = np.random.default_rng(0).integers(0, 256, (10, 16, 3), np.uint8)
SQUARE = np.ascontiguousarray(PIXELS[:6, :6])
DECLARED = {"mean_values": MEAN, "scale_values": STD, "reverse_input_channels": True}
TO_UNIT = {
    "intensity_mode": "scale_to_unit",
    "mean_values": [0.485, 0.456, 0.406],
    "scale_values": [0.229, 0.224, 0.225],
}
WINDOW = {"intensity_mode": "window", "intensity_window_center": 100, "intensity_window_width": 120}


def network(normalize=lambda x: x, shape=(1, 3, 6, 6), **settings):
    def head(x):
        scores = ops.reduce_mean(ops.relu(conv(normalize(x))), np.array([2, 3]))
        scores.output(0).get_tensor().set_names({"scores"})
        return scores

    s = gl.load(build(head, shape))
    for key, value in settings.items():
        s.set_metadata(f"model_info/{key}", value)
    return s.to_openvino()


def bgr_imagenet(x):
    return imagenet(reverse(x))


def wrapper(path, **configuration):
    models = pytest.importorskip("model_api.models")
    adapters = pytest.importorskip("model_api.adapters")
    precise = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    adapter = adapters.OpenvinoAdapter(ov.Core(), str(path), plugin_config=precise, max_num_requests=1)
    return models.ImageModel(adapter, configuration, preload=True)


def model_api(path, image=PIXELS):
    model = wrapper(path)
    return model.infer_sync(model.base_preprocess(image)[0])["scores"]


def exported(s, path):
    s.export(path)
    return path


def assert_same_results(s, source, path, tolerance=1e-4):
    expected = model_api(source)
    np.testing.assert_allclose(model_api(exported(s, path)), expected, rtol=tolerance, atol=tolerance)


def fed(s, folder, image=SQUARE):
    Image.fromarray(image).save(folder / "image.png")
    return next(iter(s.run(folder / "image.png", tensors=s.inputs).values()))


def remove(s):
    s.remove_normalization()


def add_declared(s):
    declared = s.declared_normalization
    s.add_normalization(declared.mean, declared.std, channel_order=declared.channel_order)


def remove_and_add(s):
    norm = s.remove_normalization()
    s.add_normalization(norm.mean, norm.std, channel_order=norm.channel_order)


CASES = {
    "remove": (bgr_imagenet, {}, remove),
    "remove after a declared step": (imagenet, {"scale_values": [2], "reverse_input_channels": True}, remove),
    "remove after a window": (lambda x: ops.multiply(x, f32(3)), WINDOW, remove),
    "remove and add": (bgr_imagenet, {"model_type": "ImageModel"}, remove_and_add),
    "add the declared": (lambda x: x, DECLARED, add_declared),
    "add the declared intensity": (lambda x: x, TO_UNIT, add_declared),
    "add without the order": (lambda x: x, DECLARED, lambda s: s.add_normalization(MEAN, STD)),
    "add for 0 to 1": (lambda x: x, DECLARED, lambda s: s.add_normalization(f32(MEAN) / 255, f32(STD) / 255)),
    "add a reversal": (imagenet, {"model_type": "a"}, lambda s: s.add_normalization(channel_order=(2, 1, 0))),
    "add and fold": (lambda x: x, DECLARED, lambda s: (add_declared(s), s.fold_normalization())),
}


@pytest.mark.parametrize(("normalize", "settings", "edit"), CASES.values(), ids=CASES)
def test_model_api_gets_the_same_results_after_the_edit(normalize, settings, edit, tmp_path):
    source = exported(gl.load(network(normalize, **settings)), tmp_path / "source.xml")
    s = gl.load(source)
    edit(s)
    assert_same_results(s, source, tmp_path / "edited.xml")


@pytest.mark.parametrize("edit", [remove, remove_and_add])
def test_the_metadata_follows_undo_scripts_and_session_files(edit):
    s, _ = edited(network(bgr_imagenet), edit)
    assert bool(s.metadata) == (edit is remove)


@pytest.mark.parametrize("suffix", ["onnx", "xml"])
def test_the_flat_keys_of_an_onnx_source_are_kept_true(suffix, tmp_path):
    source = exported(gl.load(network(**DECLARED, labels=["a", "b"])), tmp_path / "source.onnx")
    s = gl.load(source)
    s.add_normalization(MEAN, STD)
    assert s.metadata["model_info mean_values"] == ""
    assert_same_results(s, source, tmp_path / f"edited.{suffix}")


def test_adding_another_normalization_keeps_the_results_and_says_so(tmp_path):
    source = exported(gl.load(network(**DECLARED)), tmp_path / "source.xml")
    s = gl.load(source)
    with pytest.warns(gl.GraphlabWarning, match="now tells the application to apply"):
        s.add_normalization(127.5, 127.5)
    assert_same_results(s, source, tmp_path / "edited.xml")
    assert "only part" in explain(s._graph, s._normalizations)[0].headline


def test_adding_a_missing_normalization_declares_no_inverse():
    s = gl.load(network(model_type="Classification"))
    with pytest.warns(gl.GraphlabWarning, match="Its results change"):
        s.add_normalization(MEAN, STD)
    assert s.declared_normalization is None


def test_the_defaults_of_a_model_type_count_as_declared():
    # Model API is not asked, because its YOLO classes change the defaults of all other classes.
    s = gl.load(network(model_type="YOLOv8"))
    assert s.declared_normalization.formula == "x[2, 1, 0] / 255"
    add_declared(s)
    assert s.declared_normalization is None


def test_a_declaration_that_repeats_the_graph_is_not_applied_twice(tmp_path):
    s = gl.load(network(bgr_imagenet, **DECLARED))
    assert "normalize twice" in explain(s._graph, s._normalizations)[0].notes[-1]
    assert np.array_equal(fed(s, tmp_path)[0].transpose(1, 2, 0), SQUARE[..., ::-1])
    with pytest.warns(gl.GraphlabWarning, match="now does it once"):
        s.remove_normalization()
    assert np.allclose(s.declared_normalization.std, STD)


@pytest.mark.parametrize("suffix", ["xml", "onnx"])
def test_a_model_without_its_normalization_reopens_saying_what_to_feed(suffix, tmp_path):
    model = network(bgr_imagenet)
    model.set_rt_info("[1,2,3]", ["conversion_parameters", "mean_values"])
    s = gl.load(model)
    norm = s.remove_normalization()
    again = gl.load(exported(s, tmp_path / f"edited.{suffix}"))
    declared = again.declared_normalization
    assert (declared.source, declared.embedded, declared.channel_order) == ("model_info", False, (2, 1, 0))
    assert np.allclose([declared.mean, declared.std], [MEAN, STD])
    assert "normalize before feeding" in explain(again._graph, again._normalizations)[0].notes[-1]
    expected = norm.apply(SQUARE[None, ..., ::-1].transpose(0, 3, 1, 2))
    np.testing.assert_allclose(fed(again, tmp_path), expected, atol=1e-5)


@pytest.mark.parametrize("settings", [DECLARED, TO_UNIT, WINDOW, {"scale_values": 255}])
def test_images_are_fed_as_model_api_feeds_them(settings, tmp_path):
    s = gl.load(network())
    for key, value in settings.items():
        s.set_metadata(f"model_info/{key}", value)
    image = SQUARE[..., ::-1] if settings is DECLARED else SQUARE
    expected = model_api(exported(s, tmp_path / "model.xml"), np.ascontiguousarray(image))
    np.testing.assert_allclose(compiled(s.to_openvino())(fed(s, tmp_path))[0], expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("suffix", ["xml", "onnx"])
def test_what_model_info_cannot_express_has_its_own_section(suffix, tmp_path):
    s = gl.load(network(lambda x: imagenet(ops.gather(x, np.array([1, 0, 2]), 1)), model_type="ImageModel"))
    with pytest.warns(gl.GraphlabWarning, match="Model API will not apply"):
        s.remove_normalization()
    s.rename("x", "new name")
    again = gl.load(exported(s, tmp_path / f"edited.{suffix}"))
    declared = again.declared_normalization
    assert (declared.source, declared.input) == ("input_normalization", "new name")
    assert declared.channel_order == (1, 0, 2)
    np.testing.assert_allclose(fed(again, tmp_path), fed(s, tmp_path), atol=1e-5)
    add_declared(again)
    assert again.declared_normalization is None


def saved_by_model_api(folder, **configuration):
    source = exported(gl.load(network(**DECLARED)), folder / "source.xml")
    wrapper(source, pad_value=114, **configuration).save(str(folder / "embedded.xml"))
    return folder / "embedded.xml"


@pytest.mark.parametrize("resize", ["standard", "crop", "fit_to_window", "fit_to_window_letterbox"])
@pytest.mark.parametrize(
    ("more", "tolerance"), [(TO_UNIT, 5e-3), ({"input_dtype": "f32"}, 1e-5)], ids=["u8", "f32"]
)
def test_the_normalization_that_model_api_embeds_is_found_and_removed(resize, more, tolerance, tmp_path):
    source = saved_by_model_api(tmp_path, resize_type=resize, **more)
    s = gl.load(source)
    declared, (norm,) = s.declared_normalization, s.normalizations
    assert declared.embedded and np.allclose([declared.mean, declared.std], [MEAN, STD])
    # The reversal may be in the weights, so compare the values for the blue, green and red of the input.
    assert np.allclose(norm.apply(f32(MEAN[::-1], 1, 1, 1, 3)), 0, atol=1e-5)
    assert "feed it raw values" in explain(s._graph, s._normalizations)[0].headline
    s.remove_normalization()
    # Model API's resize of u8 values rounds them.
    assert_same_results(s, source, tmp_path / "edited.xml", tolerance)
    assert not gl.load(tmp_path / "edited.xml").declared_normalization.embedded


def test_a_color_order_that_is_hidden_in_the_weights_stays_known(tmp_path):
    s = gl.load(saved_by_model_api(tmp_path, mean_values=[127.5] * 3, scale_values=[127.5] * 3))
    assert np.array_equal(fed(s, tmp_path)[0], SQUARE[..., ::-1])
    s.remove_normalization()
    again = gl.load(exported(s, tmp_path / "edited.xml"))
    np.testing.assert_allclose(fed(again, tmp_path)[0], SQUARE[..., ::-1] / 127.5 - 1, atol=1e-5)


def test_removing_it_from_a_detector_warns_of_the_coordinates(tmp_path):
    s = gl.load(saved_by_model_api(tmp_path, resize_type="crop"))
    s.set_metadata("model_info/model_type", "SSD")
    with pytest.warns(gl.GraphlabWarning, match="coordinates"):
        s.remove_normalization()


def test_an_edit_from_a_version_1_file_finds_what_it_found_then(tmp_path):
    s = gl.load(saved_by_model_api(tmp_path, resize_type="fit_to_window", **TO_UNIT))
    before = dict(s.metadata)
    with s._history.edit("replay", accepted=True):
        assert s.remove_normalization().std == pytest.approx(255)
    assert dict(s.metadata) == before


def test_a_cut_deletes_the_declaration_only_with_its_input():
    s = gl.load(network(**DECLARED, labels=["a"]))
    s.cut(outputs=["conv"])
    assert s.declared_normalization
    s.undo()
    with pytest.warns(gl.GraphlabWarning, match="was for the old input"):
        s.cut(inputs=["conv"])
    assert dict(s.metadata) == {"model_info/labels": "a"}


def test_an_input_of_integers_cannot_take_a_declared_normalization():
    model = build(lambda x: conv(imagenet(ops.convert(x, "f32"))), dtype=np.uint8)
    model.set_rt_info("YES", ["model_info", "embedded_processing"])
    with pytest.warns(gl.GraphlabWarning, match="cannot be updated"):
        gl.load(model).add_normalization(std=1 / 255)


@pytest.mark.parametrize("text", ["1 2", "0", "1e99", "nan", "{}"])
def test_a_declaration_that_cannot_be_applied_does_not_stop_the_work(text, tmp_path):
    s = gl.load(network(imagenet, scale_values=text))
    s.set_metadata("input_normalization/x", text)
    assert explain(s._graph, s._normalizations)[0].answer == "graph"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gl.GraphlabWarning)
        s.remove_normalization()
    assert s.compare().equal
