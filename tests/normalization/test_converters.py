"""The same normalization as PyTorch's converter, ONNX, PrePostProcessor and NNCF represent it."""

import io

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
import torch
from openvino.preprocess import ColorFormat, PrePostProcessor, ResizeAlgorithm
from torch import nn
from torch.nn import functional

import graphlab as gl
from tests.normalization.laws import (
    CORE,
    MEAN,
    STD,
    assert_close,
    assert_foldable,
    assert_numbers,
    assert_removable,
    build,
    conv,
    imagenet,
    infer,
    kinds,
    noise,
    pixels,
    reverse,
)

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning", "ignore::UserWarning"
)

M, S = (torch.tensor(values).view(1, 3, 1, 1) for values in (MEAN, STD))
GAMMA, BETA = torch.linspace(0.5, 2, 6), torch.linspace(-1, 1, 6)
BGR = (2, 1, 0)


class Pipeline(nn.Module):
    def __init__(self, *steps):
        super().__init__()
        self.steps = steps
        self.layers = nn.ModuleList(step for step in steps if isinstance(step, nn.Module))
        generator = torch.Generator().manual_seed(0)
        statistics = [each for each in self.buffers() if each.is_floating_point()]
        for parameter in *self.parameters(), *statistics:
            parameter.data.uniform_(0.5, 1.5, generator=generator)

    def forward(self, x):
        for step in self.steps:
            x = step(x)
        return x


def converted(module, way):
    example = torch.zeros(2, 3, 6, 6)
    if way.startswith("torch"):
        shape = list(example.shape) if way == "torch, static" else None
        return gl.load(ov.convert_model(module.eval(), example_input=example, input=shape))
    file, axes = io.BytesIO(), {"x": {0: "batch"}} if way == "onnx 18" else None
    options = {"opset_version": int(way[-2:]), "input_names": ["x"], "dynamic_axes": axes, "dynamo": False}
    torch.onnx.export(module.eval(), (example,), file, **options)
    return gl.load(CORE.read_model(file.getvalue()))


WAYS = ["torch, dynamic", "torch, static", "onnx 13", "onnx 18"]


def assign_each_channel(x):
    x = x.clone()
    for at in range(3):
        x[:, at] = (x[:, at] - MEAN[at]) / STD[at]
    return x


def assign_slices_in_place(x):
    x = x / 2
    for at in range(3):
        x[:, at : at + 1, :, :] -= MEAN[at] / 2
    return x


def swap_by_assignment(x):
    y = x.clone()
    y[:, 0] = x[:, 2]
    y[:, 2] = x[:, 0]
    return (y - M) / S


def assign_one_row(x):
    x = x.clone()
    x[:, 0, :4] = x[:, 0, :4] / 255
    return x


INPUTS = {
    "assignments": (assign_each_channel, MEAN, STD, None),
    "assignments in place": (assign_slices_in_place, MEAN, 2, None),
    "a swap by assignment": (swap_by_assignment, MEAN, STD, BGR),
    "in two steps": (lambda x: (x / 255 - M / 255) / (S / 255), MEAN, STD, None),
    "flip": (lambda x: (x.flip(1) - M) / S, MEAN, STD, BGR),
    "indexing": (lambda x: (x[:, [2, 1, 0]] - M) / S, MEAN, STD, BGR),
    "indexing last": (lambda x: (x / 255)[:, [2, 0, 1], :, :], 0, 255, (2, 0, 1)),
    "chunks": (lambda x: torch.cat(x.chunk(3, 1)[::-1], 1) / 255, 0, 255, BGR),
    "unbind and stack": (lambda x: torch.stack(x.unbind(1)[::-1], 1) - M, MEAN, 1, BGR),
    "Inception's slices": (
        lambda x: torch.cat(
            [x[:, at].unsqueeze(1) * (1 / STD[at]) - MEAN[at] / STD[at] for at in range(3)], 1
        ),
        MEAN,
        STD,
        None,
    ),
    "a letterbox first": (lambda x: (functional.pad(x, (1, 1, 0, 2), value=114.0) - M) / S, MEAN, STD, None),
    "a clamp first": (lambda x: (x.clamp(10, 200) - M) / S, MEAN, STD, None),
    "a lower bound first": (lambda x: (x.clamp(min=10) - M) / S, MEAN, STD, None),
    "an area resize first": (
        lambda x: (functional.interpolate(x, (3, 3), mode="area") - M) / S,
        MEAN,
        STD,
        None,
    ),
    "a repeated mean": (lambda x: (x - M.repeat(x.shape[0], 1, 1, 1)) / S, MEAN, STD, None),
    "a resize between": (
        lambda x: functional.interpolate(x - M.expand_as(x), (8, 8), mode="bilinear") / S,
        MEAN,
        STD,
        None,
    ),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("form", INPUTS)
def test_input_normalization_from_pytorch_is_found_removed_and_folded(form, way):
    function, *numbers = INPUTS[form]
    s = converted(Pipeline(function, nn.Conv2d(3, 4, 3)), way)
    assert_numbers(assert_removable(s, pixels(2, 3, 6, 6)), *numbers)
    assert assert_foldable(s, pixels(2, 3, 6, 6)).stayed == {}


@pytest.mark.parametrize("way", ["torch, dynamic", "onnx 18"])
def test_arithmetic_that_is_not_recognized_is_named_in_the_error(way):
    s = converted(Pipeline(assign_one_row, nn.Conv2d(3, 4, 3)), way)
    with pytest.raises(
        gl.EditError, match="does arithmetic with constants before the first weights"
    ) as caught:
        s.remove_normalization()
    assert "folded" not in str(caught.value)


def test_an_edit_from_a_version_1_file_leaves_the_assignments_that_it_did_not_see():
    s = converted(Pipeline(assign_slices_in_place, nn.Conv2d(3, 4, 3)), "torch, static")
    with s._history.edit("replay", accepted=True):
        assert_numbers(s.remove_normalization(), 0, 2)
    assert_numbers(s.normalizations[0], np.divide(MEAN, 2), 1)


class GlobalResponseNorm(nn.Module):
    def __init__(self):
        super().__init__()
        self.gamma, self.beta = nn.Parameter(torch.ones(1, 1, 1, 6)), nn.Parameter(torch.ones(1, 1, 1, 6))

    def forward(self, x):
        norm = torch.linalg.vector_norm(x, ord=2, dim=(1, 2), keepdim=True)
        return self.gamma * (x * (norm / (norm.mean(dim=-1, keepdim=True) + 1e-6))) + self.beta + x


@pytest.mark.parametrize("way", ["torch, dynamic", "onnx 18"])
def test_a_global_response_norm_is_not_a_batch_norm(way):
    assert kinds(converted(Pipeline(nn.Conv2d(3, 4, 1), torch.tanh, GlobalResponseNorm()), way)) == []


@pytest.mark.parametrize("way", WAYS)
def test_a_batch_norm_directly_on_the_input_is_input_normalization(way):
    norm = nn.BatchNorm2d(3, affine=False)
    module = Pipeline(norm, nn.Conv2d(3, 4, 3))
    norm.running_mean, norm.running_var = M.flatten(), S.flatten() ** 2
    s = converted(module, way)
    assert kinds(s) == ["input"]
    assert_numbers(assert_removable(s, pixels(2, 3, 6, 6)), MEAN, STD)


def annotated_transformer_norm(x):
    return GAMMA * (x - x.mean(-1, keepdim=True)) / (x.std(-1, keepdim=True) + 1e-6) + BETA


@pytest.mark.parametrize("way", WAYS)
def test_every_inner_kind_from_pytorch_is_found_with_all_its_nodes(way):
    forms = [
        ("batch", nn.BatchNorm2d(4)),
        ("batch", nn.BatchNorm2d(4, affine=False)),
        ("layer", nn.LayerNorm(6)),
        ("layer", nn.LayerNorm([6, 6])),
        ("layer", annotated_transformer_norm),
        ("rms", lambda x: GAMMA * (x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6))),
        ("rms", lambda x: x / (x.norm(2, dim=-1, keepdim=True) * 6**-0.5 + 1e-8) * GAMMA),
        ("group", nn.GroupNorm(2, 4)),
        ("group", nn.GroupNorm(2, 4, affine=False)),
        ("instance", nn.InstanceNorm2d(4, affine=True)),
        ("instance", nn.InstanceNorm2d(4)),
        ("l2", functional.normalize),
    ]
    steps = [step for _, form in forms for step in (torch.tanh, form)]
    s = converted(Pipeline(nn.Conv2d(3, 4, 1, bias=False), *steps, torch.tanh), way)
    assert kinds(s) == [kind for kind, _ in forms]
    x = noise(2, 3, 6, 6)
    expected, report = infer(s, x), s.fuse_normalization()
    assert_close(infer(s, x), expected)
    assert kinds(s) == [kind for kind, _ in forms]
    assert all("a Tanh" in reason or "public operator" in reason for reason in report.stayed.values())
    assert len(s.find(type="GroupNormalization")) == 2
    assert len(s.find(type="NormalizeL2")) == 1
    s.remove(s.normalizations)
    assert {node.type for node in s.nodes} == {"Parameter", "Constant", "Convolution", "Tanh"}


def test_prepostprocessor_on_bgr_bytes_with_a_resize():
    steps = PrePostProcessor(build(conv))
    tensor = steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    tensor.set_color_format(ColorFormat.BGR).set_spatial_dynamic_shape()
    before = steps.input().preprocess().convert_element_type(ov.Type.f32).convert_color(ColorFormat.RGB)
    before.resize(ResizeAlgorithm.RESIZE_LINEAR).mean(MEAN).scale(STD)
    steps.input().model().set_layout(ov.Layout("NCHW"))
    s, x = gl.load(steps.build()), pixels(1, 9, 11, 3, dtype=np.uint8)
    assert_numbers(assert_removable(s, x), MEAN, STD, BGR)
    assert assert_foldable(s, x).stayed == {}


def test_prepostprocessor_leaves_only_the_mean_visible():
    steps = PrePostProcessor(build(conv))
    steps.input().tensor().set_layout(ov.Layout("NCHW"))
    steps.input().preprocess().mean(MEAN).scale(STD)
    assert_numbers(assert_removable(gl.load(steps.build()), pixels()), MEAN, 1)


def test_a_model_quantized_by_nncf(monkeypatch):
    monkeypatch.setenv("NNCF_CI", "1")
    import nncf

    model, x = (
        build(lambda x: ops.relu(conv(imagenet(reverse(x)), pad=1)), (1, 3, 16, 16)),
        pixels(1, 3, 16, 16),
    )
    s = gl.load(nncf.quantize(model, nncf.Dataset([x]), subset_size=1, fast_bias_correction=False))
    assert s.find(type="FakeQuantize")
    assert_numbers(assert_removable(s, x, 0.01), MEAN, STD, BGR, tolerance=0.01)
    assert assert_foldable(s, x).moved == ()
