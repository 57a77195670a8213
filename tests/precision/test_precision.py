import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.examples import MODEL
from graphlab.precision.stored import bytes_for_fp32, quantized_layers
from tests.edits.laws import close, compiled, edited, infer, noise, refused, reloaded

IMAGES, LABELS = gl.example_data(32)
LAYERS = ["conv1", "conv2", "conv3", "conv4", "dense"]


@pytest.fixture(scope="module")
def quantized():
    session = gl.example()
    session.quantize(IMAGES)
    return session


@pytest.fixture(scope="module")
def int8_file(quantized, tmp_path_factory):
    quantized.export(path := tmp_path_factory.mktemp("int8") / "int8.xml")
    return path


def runs_in(model):
    """The precision that each layer's kernel computes in, and its weights' bytes."""
    found = {}
    for op in compiled(model).get_runtime_model().get_ops():
        info = op.get_rt_info()
        if info["layerType"].astype(str) in ("Convolution", "FullyConnected"):
            found |= dict.fromkeys(
                info["originalLayersNames"].astype(str).split(","), info["runtimePrecision"].astype(str)
            )
    # The CPU plugin names a fully connected kernel after the MatMul or after its bias.
    return {name: found.get(name) or found["bias5"] for name in LAYERS}


def test_quantize_gives_what_nncf_gives_alone(quantized):
    import nncf

    locked = nncf.IgnoredScope(
        names=[node.name for node in gl.example().normalizations[0] if node.type != "Constant"],
        validate=False,
    )
    alone = nncf.quantize(
        gl.example().to_openvino(), nncf.Dataset(IMAGES[:, None]), subset_size=32, ignored_scope=locked
    )
    np.testing.assert_array_equal(infer(reloaded(quantized), IMAGES)[0], infer(alone, IMAGES)[0])
    assert [edit.verb for edit in quantized.history] == ["quantize"] and quantized.normalizations[0].frozen
    assert quantized_layers(quantized._graph) == LAYERS


def test_ignored_nodes_and_those_set_to_f32_stay_in_float():
    def edit(s):
        s.set_precision("conv2", "f32")
        s.quantize(IMAGES[:4], ignore="dense")

    _, model = edited(MODEL, edit)
    assert [name for name, precision in runs_in(model).items() if precision == "f32"] == ["conv2", "dense"]


@pytest.mark.parametrize("layer", LAYERS)
def test_one_layer_returns_to_float_and_the_others_stay(quantized, layer):
    session, before = quantized.copy(), quantized.summary().weight_bytes
    session.set_precision(layer, "f32")
    model = reloaded(session)
    assert [name for name, precision in runs_in(model).items() if precision == "f32"] == [layer]
    (op,) = (op for op in model.get_ops() if op.get_friendly_name() == layer)
    np.testing.assert_array_equal(op.input_value(1).get_node().data, gl.example()[layer].inputs[1].value)
    assert any("Precision" in key or "precise" in key for key in op.get_rt_info().keys())  # noqa: SIM118
    assert abs(session.summary().weight_bytes - before - bytes_for_fp32(quantized._graph, layer)) < 300


def test_all_nodes_in_float_give_the_float_model_again():
    def edit(s):
        s.quantize(IMAGES[:4])
        s.set_precision([node for node in s.nodes if not node.frozen], "f32")

    session, model = edited(MODEL, edit)
    assert not session.find(type="FakeQuantize")
    close(infer(model, IMAGES)[0], infer(reloaded(gl.example()), IMAGES)[0], 1e-5)


def test_float_weights_are_those_from_just_before_quantizing():
    session = gl.example()
    session.set_value("conv2_w", edited_weights := session["conv2_w"].outputs[0].value * 1.01)
    session.quantize(IMAGES[:4])
    session.set_precision("conv2", "f32")
    np.testing.assert_array_equal(session["conv2"].inputs[1].value, edited_weights)


def test_weights_come_from_a_file_whose_nodes_have_other_names(int8_file):
    other = gl.example()
    for number, name in enumerate(reversed(LAYERS)):
        other.rename(name, f"layer {number}")
    session, _ = edited(int8_file, lambda s: s.set_precision(["conv2", "conv3"], "f32", weights_from=other))
    for name in "conv2", "conv3":
        np.testing.assert_array_equal(session[name].inputs[1].value, gl.example()[name].inputs[1].value)
    other.set_value("conv4_w", noise(*other["conv4_w"].outputs[0].shape))
    refused(session, lambda s: s.set_precision("conv4", "f32", weights_from=other), "no float weights like")
    with pytest.warns(gl.GraphlabWarning, match="'conv4', so they stay rounded.*weights_from"):
        session.set_precision("conv4", "f32")


def test_a_file_that_others_quantized_returns_to_float(shared):
    half = shared / "opens/face-detection-adas-0001.v11-fp16.xml"
    session, expected = gl.load(half.with_name("face-detection-adas-0001.v11-int8.xml")), gl.load(half)
    x = np.random.default_rng(0).uniform(0, 255, session.inputs[0].shape).astype(np.float32)
    for each in session, expected:
        each.cut(outputs=each.find(type="DetectionOutput")[0].inputs[:1])
    wanted = infer(reloaded(expected), x)[0]
    before = np.linalg.norm(infer(reloaded(session), x)[0] - wanted)
    session.unfreeze(session.nodes)
    session.set_precision(session.nodes, "f32", weights_from=half)
    assert not session.find(type="FakeQuantize")
    assert np.linalg.norm(infer(reloaded(session), x)[0] - wanted) < before / 4


def test_a_relu_that_a_quantizer_absorbed_comes_back():
    x = ops.parameter([1, 8], np.float32, name="x")
    scale, weights = np.float32(0.05), noise(8, 8)
    first = ops.matmul(x, weights, False, False)
    integers = ops.convert(ops.fake_quantize(first, *np.float32([0, 255 * scale, 0, 255]), 256), "u8")
    y = ops.matmul(ops.multiply(ops.convert(integers, "f32"), scale), weights, False, False, name="second")
    _, model = edited(ov.Model([y], [x]), lambda s: s.set_precision("second", "f32"))
    close(infer(model, noise(1, 8))[0], np.maximum(noise(1, 8) @ weights, 0) @ weights)


def two_layers():
    x = ops.parameter([-1, 4, 128], np.float32, name="x")
    first = ops.matmul(
        ops.gelu(x, "erf"), ops.constant(noise(128, 128), name="w1"), False, True, name="first"
    )
    y = ops.matmul(
        ops.gelu(first, "erf"), ops.constant(noise(128, 64, seed=1), name="w2"), False, False, name="second"
    )
    y.output(0).set_names({"y"})
    return ov.Model([ops.result(y, name="result")], [x], "two")


def test_the_scale_of_smooth_quant_goes_with_the_quantized_weights():
    import nncf

    session, x = gl.load(two_layers()), noise(4, 4, 128) * np.linspace(0.1, 20, 128, dtype=np.float32)
    session.quantize(x, model_type=nncf.ModelType.TRANSFORMER)
    assert session.find(name="*smooth_quant")
    session.set_precision(["first", "second"], "f32")
    close(infer(reloaded(session), x)[0], infer(two_layers(), x)[0], 1e-3)


@pytest.mark.parametrize(("precision", "element"), [("f16", "f16"), ("int8", "u8"), ("int4", "u4")])
def test_only_the_targets_are_compressed_and_f32_brings_them_back(precision, element):
    session, model = edited(two_layers(), lambda s: s.set_precision("second", precision))
    large = {
        op.get_element_type().get_type_name(): np.prod(op.shape)
        for op in model.get_ops()
        if op.get_type_name() == "Constant" and np.prod(op.shape) > 1000
    }
    assert large == {"f32": 128 * 128, element: 128 * 64}
    assert str(session.history[0]) == f's.set_precision("second", "{precision}")'
    session.set_precision("second", "f32")
    np.testing.assert_array_equal(session["second"].inputs[1].value, noise(128, 64, seed=1))


def test_what_cannot_be_stored_is_named():
    session = gl.example()
    session.set_value("dense_w", 1e6)
    with pytest.warns(gl.GraphlabWarning, match="'dense_w' are outside the range of FP16"):
        session.set_precision("dense_w", "f16")
    with pytest.warns(gl.GraphlabWarning, match="cannot store the weights of 'conv2' in int4"):
        session.set_precision("conv2", "int4")


def test_bad_requests_are_refused(quantized):
    refused(quantized, lambda s: s.quantize(IMAGES), "quantized already")
    refused(quantized, lambda s: s.set_precision("conv2", "int4"), 'Set "f32" first')
    refused(quantized, lambda s: s.set_precision("conv2", "int2"), "must be")
    refused(quantized, lambda s: s.set_precision("relu1", "int8"), "no weights")
    refused(quantized, lambda s: s.set_precision("subtract_mean", "f32"), "frozen", gl.FrozenError)
    refused(gl.example(), lambda s: s.quantize(None), "needs inputs")


def test_a_ruined_layer_is_ranked_first_and_mended(quantized):
    session = quantized.copy()
    quantizer = session["conv4"].inputs[0].node
    while quantizer.type != "FakeQuantize":
        quantizer = quantizer.inputs[0].node
    for port in 2, 4:
        session.connect(quantizer.inputs[port].value * 300, quantizer, port)
    ranking = session.ablate(LAYERS, IMAGES, edit=lambda s, layer: s.set_precision(layer, "f32"))
    assert next(iter(ranking)) == "conv4"
    assert (infer(reloaded(session), IMAGES)[0].argmax(1) == LABELS).mean() < 0.7
    session.set_precision("conv4", "f32")
    assert (infer(reloaded(session), IMAGES)[0].argmax(1) == LABELS).mean() > 0.9


def test_values_that_were_set_after_quantizing_stay(quantized):
    session = quantized.copy()
    bias, weights = session["bias5"].inputs[1].value + 20, session["conv3"].inputs[1].value * 0
    session.set_value(session["bias5"].inputs[1], bias)
    session.set_value(session["conv3"].inputs[1], weights)
    session.set_precision(["dense", "conv3"], "f32")
    np.testing.assert_array_equal(session["bias5"].inputs[1].value, bias)
    np.testing.assert_array_equal(session["conv3"].inputs[1].value, weights)
    np.testing.assert_array_equal(session["dense"].inputs[1].value, gl.example()["dense"].inputs[1].value)


def test_quantize_says_that_it_does_not_convert_inputs():
    session = gl.example()
    normalization = session.remove_normalization()
    with pytest.warns(gl.GraphlabWarning, match="used as they are"):
        session.quantize(normalization.apply(IMAGES[:2]))


def test_quantize_refuses_nan_and_takes_nncfs_options_as_text():
    session = gl.example()
    with pytest.raises(gl.EditError, match="hold NaN"):
        session.quantize(IMAGES[:2] * np.nan)
    session.quantize(IMAGES[:2], preset="mixed", target_device="CPU")
    assert session.find(type="FakeQuantize")


def test_a_score_with_compressed_weights_names_the_setting_that_gives_it(tmp_path):
    session = gl.example()
    assert not session.evaluate(IMAGES[:2]).notes
    session.set_precision("dense", "int8")
    assert "DYNAMIC_QUANTIZATION_GROUP_SIZE=0" in str(session.evaluate(IMAGES[:2]))
    session.export(tmp_path / "a.xml", precision="f16")
    session.export(tmp_path / "b.xml", precision="fp16")
    assert (tmp_path / "a.bin").read_bytes() == (tmp_path / "b.bin").read_bytes()


def test_float_weights_do_not_stay_for_the_sake_of_their_shape():
    x, weights = ops.parameter([1, 4, 32], np.float32, name="x"), ops.constant(noise(64, 128), name="w")
    shape = ops.concat([ops.constant([-1]), ops.gather(ops.shape_of(weights), [1], 0)], 0)
    y = ops.matmul(ops.reshape(x, shape, False), weights, False, True, name="layer")
    _, model = edited(ov.Model([y], [x]), lambda s: s.quantize(noise(4, 4, 32)))
    constants = [op for op in model.get_ops() if op.get_type_name() == "Constant"]
    assert sum(op.get_byte_size() for op in constants) < 64 * 128 * 1.1
    close(infer(model, noise(1, 4, 32))[0], noise(1, 128) @ noise(64, 128).T, 0.5)
