"""Jobs that people report, on real models. Plain OpenVINO runs the exported files."""

import numpy as np
import openvino as ov
import pytest

import graphlab as gl
from benchmarks import models
from tests.edits.laws import CORE, close, compiled, edited, infer, noise, reloaded


def pixels(*shape):
    return np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)


def with_outputs(path, *names):
    """The file's model, ending at these nodes."""
    model = CORE.read_model(path)
    ops = {op.get_friendly_name(): op for op in model.get_ops()}
    return ov.Model([ops[name].output(0) for name in names], model.get_parameters())


@pytest.fixture
def detector(shared):
    return shared / "opens/face-detection-adas-0001.v11-fp16.xml"


def test_a_detectors_post_processing_is_cut_off_to_get_its_raw_heads(detector):
    heads = [tensor.node.name for tensor in gl.load(detector).find(type="DetectionOutput")[0].inputs[:2]]
    s, result = edited(detector, lambda s: s.cut(outputs=heads))
    assert not s.find(type="PriorBox") and not s.find(type="PriorBoxClustered")
    image = pixels(1, 3, 384, 672)
    for actual, expected in zip(
        infer(result, image), infer(with_outputs(detector, *heads), image), strict=True
    ):
        close(actual, expected)


def test_a_detectors_threshold_is_changed(detector):
    s = gl.load(detector)
    s.set_attrs(s.find(type="DetectionOutput")[0], confidence_threshold=0.0, keep_top_k=[5])
    with pytest.raises(gl.EditError, match="keep_top_k"):
        s.set_attrs(s.outputs[0].node, keep_top_k=[])
    assert infer(reloaded(s), pixels(1, 3, 384, 672))[0].shape == (1, 1, 5, 7)


@pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")
@pytest.mark.parametrize(
    "file",
    [
        "SampLeNet.v10.xml",
        "samplenet.onnx",
        "landmarks-regression-retail-0009.v11-fp32.xml",
        "person-reidentification-retail-0288.v11-fp16.xml",
        "micro_speech_quantized.tflite",
    ],
)
def test_a_real_model_takes_a_new_batch_size(shared, file):
    s = gl.load(shared / "opens" / file)
    one, shape = reloaded(s), (2, *s.inputs[0].shape[1:])
    s.reshape({s.inputs[0]: shape})
    x = (pixels(*shape) / 2).astype(s.inputs[0].dtype)
    close(infer(reloaded(s), x)[0], np.concatenate([infer(one, sample[None])[0] for sample in x]), 1e-3)


def test_a_real_stateful_model_still_accumulates(shared):
    path = shared / "opens/summator.xml"
    _, result = edited(path, lambda s: s.insert(s.inputs[0], "Multiply", 3))
    x = np.ones(list(result.input(0).shape), np.float32)
    new, old = compiled(result).create_infer_request(), compiled(CORE.read_model(path)).create_infer_request()
    sums = [(new.infer([x])[0].copy(), old.infer([3 * x])[0].copy()) for _ in range(3)]
    close(*zip(*sums, strict=True))
    assert sums[2][0].sum() > sums[0][0].sum()


@pytest.mark.network
def test_every_relu_of_resnet_50_is_replaced_as_one_undo():
    s = gl.load(models.path("resnet50"))
    image = pixels(1, 3, 224, 224)
    assert len(s.replace(s.find(type="Relu"), "Clamp", min=0, max=float("inf"))) == 49
    result = reloaded(s)
    assert "Relu" not in {op.get_type_name() for op in result.get_ops()}
    close(infer(result, image)[0], infer(CORE.read_model(models.path("resnet50")), image)[0], 1e-3)
    s.undo()
    assert len(s.find(type="Relu")) == 49 and s.history == []


@pytest.mark.network
def test_the_last_ten_layers_of_smollm_are_dropped():
    import torch
    import transformers

    s = gl.load(models.path("smollm"))

    def entering(scope):
        return next(t for t in s.subgraph(s.find(scope=scope)).inputs if t.shape[-1] == 576)

    s.remove(s.between(entering("*layers.20"), entering("*model.norm")), keep=entering("*layers.20"))
    assert not s.find(scope="*layers.2?") and s.find(scope="*layers.19")
    ids = np.array([[1, 504, 3575, 282, 4649, 314]])
    inputs = [ids, np.ones_like(ids)][: len(s.inputs)]
    reference = transformers.AutoModelForCausalLM.from_pretrained(
        "HuggingFaceTB/SmolLM2-135M-Instruct", num_hidden_layers=20, dtype=torch.float32
    )
    with torch.no_grad():
        close(infer(reloaded(s), *inputs)[0], reference(torch.tensor(ids)).logits.numpy(), 2e-2)


def test_a_torch_module_replaces_a_block():
    import torch

    from tests.edits.sample_models import residual

    torch.manual_seed(0)
    block = torch.nn.Sequential(torch.nn.Conv2d(4, 4, 1), torch.nn.SiLU())

    def edit(s):
        s.replace(s.between("relu1", "skip"), block)
        s.cut(["relu1"], ["skip"])

    _, result = edited(residual(), edit)
    close(infer(result, noise(1, 4, 8, 8))[0], block(torch.tensor(noise(1, 4, 8, 8))).detach().numpy())
