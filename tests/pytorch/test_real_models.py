import numpy as np
import pytest
import torch

import graphlab as gl
from benchmarks import models

FLOAT_MODELS = [
    "SampLeNet.v10.xml",
    "face-detection-adas-0001.v10-fp16.xml",
    "face-detection-adas-0001.v11-fp16.xml",
    "landmarks-regression-retail-0009.v11-fp32.xml",
    "loop_2d_add.xml",
    "person-reidentification-retail-0288.v11-fp16.xml",
    "point_history_classifier_lstm.onnx",
    "samplenet.onnx",
    "samplenet.pb",
    "samplenet.pdmodel",
    "summator.xml",
]
INT8_MODELS = ["face-detection-adas-0001.v11-int8.xml", "micro_speech_quantized.tflite"]


def inputs_for(session, high=255):
    random = np.random.default_rng(0)
    arrays = []
    for tensor in session.inputs:
        shape = [(7 if axis else 2) if size is None else size for axis, size in enumerate(tensor.shape)]
        if tensor.name == "attention_mask":
            arrays.append(np.tri(*shape, 4, tensor.dtype))
        else:
            arrays.append(np.asarray(random.uniform(0, high if shape else 0.1, shape)).astype(tensor.dtype))
    return arrays


def in_the_order_of(expected, found):
    """The detections of `found`, each matched once to its nearest row of `expected`."""
    rows = list(found[0, 0])
    matched = [rows.pop(np.abs(np.array(rows) - row).max(1).argmin()) for row in expected[0, 0]]
    return np.array(matched)[None, None]


def test_every_shared_model_is_covered(shared):
    names = {path.name for path in (shared / "opens").iterdir() if path.suffix not in (".bin", ".pdiparams")}
    assert names == {*FLOAT_MODELS, *INT8_MODELS}


@pytest.mark.parametrize("name", FLOAT_MODELS)
def test_a_shared_model_matches_openvino(name, shared, judge):
    s = gl.load(shared / "opens" / name)
    if "lstm" in name:
        s.add_output(s.find(type="Softmax")[0])
    inputs = inputs_for(s)
    found, expected = judge.pytorch(s.to_torch(), *inputs), judge.openvino(s.to_openvino(), *inputs)
    if "face-detection" in name:
        # Detections of almost equal score may swap rows. Images, labels and scores must still agree in order.
        judge.close([found[0][..., :3]], [expected[0][..., :3]], bound=1e-3)
        found = [in_the_order_of(expected[0], found[0])]
    judge.close(found, expected, bound=1e-3)


def test_an_int8_detector_matches_within_5_percent_and_all_its_weights_get_gradients(shared, judge):
    s = gl.load(shared / "opens" / INT8_MODELS[0])
    # One different rounding reorders the detections, so the tensors before those are compared.
    s.cut(outputs=s.find(type="DetectionOutput")[0].inputs[:2])
    module, (x,) = s.to_torch(), inputs_for(s)
    found = module(torch.from_numpy(x))
    for got, wanted in zip(found, judge.openvino(s.to_openvino(), x), strict=True):
        assert np.linalg.norm(got.detach().numpy() - wanted) < 0.05 * np.linalg.norm(wanted)
    sum(y.square().sum() for y in found).backward()
    assert all(parameter.grad is not None for parameter in module.parameters())
    assert module.conv1.conv1.weight.grad.any()


def test_an_int8_tflite_model_matches_within_one_step(shared, judge):
    s = gl.load(shared / "opens" / INT8_MODELS[1])
    (x,) = inputs_for(s, high=40)
    (found,), (expected,) = judge.pytorch(s.to_torch(), x - 100), judge.openvino(s.to_openvino(), x - 100)
    assert found.dtype == np.int8 and np.abs(found.astype(int) - expected).max() <= 1


@pytest.mark.parametrize("name", [FLOAT_MODELS[i] for i in (0, 3, 5, 6, 7, 9)])
def test_trained_weights_go_back_into_a_shared_model(name, shared, judge):
    s = gl.load(shared / "opens" / name)
    if "lstm" in name:
        s.add_output(s.find(type="Softmax")[0])
    module = s.to_torch()
    for parameter in module.parameters():
        parameter.data *= 1 + 0.05 * torch.randn_like(parameter)
    s.load_weights(module)
    judge.agree(s, module, *inputs_for(s), bound=1e-3)


@pytest.mark.network
@pytest.mark.parametrize(
    ("name", "parameters"),
    [("resnet50", 25_530_472), ("vit", 86_567_656), ("bert", 108_891_648), ("smollm", 134_515_008)],
)
def test_a_pretrained_model_matches_openvino(name, parameters, judge, exported):
    s = gl.load(models.path(name))
    inputs = inputs_for(s, high={"resnet50": 255, "vit": 1}.get(name, 20_000))
    expected, module = judge.openvino(s.to_openvino(), *inputs), s.to_torch()
    assert sum(parameter.numel() for parameter in module.parameters()) == parameters
    with torch.no_grad():
        judge.close(judge.pytorch(module, *inputs), expected, 1e-3)
        if name in ("resnet50", "smollm"):
            code = exported(s)
            judge.close(judge.pytorch(code.load(), *inputs), expected, 1e-3)
            assert len(code.text.splitlines()) < 250
