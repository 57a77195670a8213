import numpy as np
import pytest

import graphlab as gl
from graphlab.formats.load.isolated_read import Reader
from tests.formats.facts import FRUIT, nodes, outputs, plain_read

SILERO = {"input": [1, 576], "state": [2, 1, 128], "sr": []}


def test_an_onnx_file_that_needs_shapes_says_so_and_then_matches_onnxruntime(shared):
    onnxruntime = pytest.importorskip("onnxruntime")
    path = shared / "more/silero_vad_16k_op15.onnx"
    with pytest.raises(gl.LoadError, match=r"shapes=\{'input': \[\?, \?\], 'state': \[2, \?, 128\]\}"):
        gl.load(path)
    random = np.random.default_rng(0)
    feed = {name: random.normal(size=shape).astype(np.float32) for name, shape in SILERO.items()}
    feed["sr"] = np.array(16000)
    got = gl.load(path, shapes=SILERO).run(feed)
    wanted = onnxruntime.InferenceSession(path).run(list(got), feed)
    for ours, theirs in zip(got.values(), wanted, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "input"), [("samplenet.onnx", "data"), ("samplenet.pb", "data"), ("samplenet.pdmodel", "x")]
)
def test_the_shape_that_a_model_has_anyway_changes_nothing(shared, name, input):
    path = shared / "opens" / name
    plain, shaped = gl.load(path), gl.load(path, shapes={input: [1, 3, 32, 32]})
    assert shaped.inputs[0].shape == (1, 3, 32, 32) and not shaped.history
    assert nodes(shaped.to_openvino()) == nodes(plain.to_openvino())
    np.testing.assert_allclose(outputs(shaped.to_openvino()), outputs(plain_read(path)), atol=1e-5)


def test_an_ir_or_a_model_in_memory_is_reshaped_without_an_edit():
    for source in (FRUIT, plain_read(FRUIT)):
        s = gl.load(source, shapes={"image": [2, 3, 64, 64]})
        assert s["pool1"].outputs[0].shape == (2, 16, 32, 32) and not s.history and s.normalizations[0].frozen


@pytest.mark.parametrize("name", ["samplenet.onnx", "SampLeNet.v10.xml"])
@pytest.mark.parametrize(
    ("shapes", "reason"),
    [
        ({"dta": [1]}, "'dta'.*'data'"),
        ({"data": "wide"}, "not a shape"),
        ([1, 3], "input: shape"),
        ({"data": [1]}, ""),
    ],
)
def test_wrong_shapes_are_a_load_error(shared, name, shapes, reason):
    with pytest.raises(gl.LoadError, match=f"Cannot load.*{reason}"):
        gl.load(shared / "opens" / name, shapes=shapes)


def test_shapes_reach_a_spawned_reader(shared):
    reader = Reader(shared / "opens/samplenet.onnx", shapes={"other": "[1]"})
    assert b"a shape is given for 'other'" in reader._spawn(0)
