import copy
import inspect
import pickle
import subprocess
import sys

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
import torch
from torch import nn

import graphlab as gl

IMAGES = gl.example_data(5)[0]


def test_the_module_gives_what_openvino_gives_for_any_batch(judge):
    s = gl.example()
    for count in (1, 5):
        judge.agree(s, s.to_torch(), IMAGES[:count])


def test_a_fixed_batch_does_not_restrict_the_module_unless_an_operator_holds_it(judge):
    x = ops.parameter([1, 2, 3], np.float32)
    module = gl.load(ov.Model([ops.reshape(x, [1, -1], False)], [x])).to_torch()
    assert module(torch.zeros(4, 2, 3)).shape == (4, 6)


def test_weights_are_parameters_and_the_frozen_normalization_is_buffers():
    s = gl.example()
    module = s.to_torch()
    layers = ["conv1", "conv2", "conv3", "conv4", "dense"]
    assert list(dict(module.named_parameters())) == [
        f"{x}.{part}" for x in layers for part in ("weight", "bias")
    ]
    assert {"mean", "std"} <= set(dict(module.named_buffers()))
    s.unfreeze(s.normalizations[0])
    s.freeze("conv1", "bias2", lock=False)
    module = s.to_torch()
    assert {"conv1.weight", "conv2.bias"} <= set(dict(module.named_buffers()))
    assert {"mean", "std", "conv1.bias", "conv2.weight"} <= set(dict(module.named_parameters()))


def test_names_outputs_and_gradients_are_those_of_the_original_module(network):
    original, s, x = network
    module = s.to_torch()
    ours, theirs = dict(module.named_parameters()), dict(original.named_parameters())
    assert ours.keys() == theirs.keys()
    torch.testing.assert_close(module(x), original(x), rtol=1e-4, atol=1e-4)
    found = torch.autograd.grad(module(x).square().mean(), [ours[name] for name in theirs])
    expected = torch.autograd.grad(original(x).square().mean(), list(theirs.values()))
    for got, wanted in zip(found, expected, strict=True):
        torch.testing.assert_close(got.reshape(wanted.shape), wanted, rtol=0, atol=1e-4 * wanted.abs().max())


def test_the_module_follows_to(network):
    original, s, x = network
    wide = x.double() if x.is_floating_point() else x
    torch.testing.assert_close(
        s.to_torch().double()(wide), copy.deepcopy(original).double()(wide), rtol=1e-5, atol=1e-5
    )
    y = s.to_torch().to("meta", torch.bfloat16)(
        x.to("meta", torch.bfloat16 if x.is_floating_point() else None)
    )
    assert (y.device.type, y.dtype, y.shape) == ("meta", torch.bfloat16, original(x).shape)


def test_tensors_that_forward_makes_follow_to():
    x = ops.parameter([-1, 4], np.uint8)
    count = ops.gather(ops.shape_of(x), 0, 0)
    ramp = ops.unsqueeze(ops.range(np.int64(0), count, np.int64(1), "f32"), 1)
    y = ops.divide(ops.add(ops.convert(x, "f32"), ramp), ops.convert(count, "f32"))
    module = gl.load(ov.Model([y], [x])).to_torch()
    ones = torch.ones(2, 4, dtype=torch.uint8)
    assert module(ones)[:, 0].tolist() == [0.5, 1.0]
    found = module.to("meta", torch.float64)(ones.to("meta"))
    assert (found.device.type, found.dtype) == ("meta", torch.float64)


def test_the_module_shares_no_memory_with_the_session(judge):
    s = gl.example()
    before = judge.openvino(s.to_openvino(), IMAGES)
    module = s.to_torch()
    for tensor in (*module.parameters(), *module.buffers()):
        tensor.detach().zero_()
    judge.close(judge.openvino(s.to_openvino(), IMAGES), before, 0)
    judge.close(judge.pytorch(s.to_torch(), IMAGES), before)


def test_building_a_module_draws_no_random_numbers():
    before = torch.get_rng_state()
    gl.example().to_torch()
    assert torch.equal(torch.get_rng_state(), before)


def test_the_module_and_its_parts_can_be_copied_pickled_and_inspected(network):
    _, s, x = network
    module = s.to_torch()
    for twin in (copy.deepcopy(module), pickle.loads(pickle.dumps(module))):
        assert torch.equal(twin(x), module(x))
        assert len(list(twin.parameters())) == len(list(module.parameters()))
        assert not {p.data_ptr() for p in twin.parameters()} & {p.data_ptr() for p in module.parameters()}
    for part in module.modules():
        assert type(pickle.loads(pickle.dumps(part))) is type(part)
    assert "def forward(self" in inspect.getsource(type(module))


def test_the_names_in_pickles_of_the_first_release_still_load():
    blank = pickle.loads(b"cgraphlab.pytorch.module\nblank\n.")
    assert isinstance(blank("from torch import nn\nclass Model(nn.Module): ...", "Model"), nn.Module)
    assert issubclass(pickle.loads(b"cgraphlab.pytorch.fallback\nInOpenVINO\n."), nn.Module)


def test_a_saved_module_runs_in_another_process(tmp_path):
    module, x = gl.example().to_torch(), torch.from_numpy(IMAGES)
    torch.save((module, x, module(x).detach()), tmp_path / "saved.pt")
    check = (
        "import torch; m, x, y = torch.load('saved.pt', weights_only=False); assert torch.allclose(m(x), y)"
    )
    subprocess.run([sys.executable, "-c", check], cwd=tmp_path, check=True)


@pytest.mark.parametrize("element", ["f16", "bf16", "i8", "u4"])
def test_compressed_weights_train_as_floats(element, judge):
    x = ops.parameter([-1, 4], np.float32)
    weight = ops.convert(ops.constant(np.arange(8).reshape(2, 4), getattr(ov.Type, element)), "f32")
    if element in ("i8", "u4"):
        weight = ops.multiply(ops.subtract(weight, np.float32(3)), np.float32([[0.5], [0.25]]))
    s = gl.load(ov.Model([ops.matmul(x, weight, False, True)], [x]))
    module = s.to_torch()
    assert [(p.dtype, p.shape) for p in module.parameters()] == [(torch.float32, (2, 4))]
    judge.agree(s, module, np.eye(4, dtype="f"))


def test_epsilons_exponents_statistics_and_ranges_are_buffers():
    x, vectors = (
        ops.parameter([-1, 3], np.float32),
        np.random.default_rng(0).uniform(1, 2, (6, 3)).astype("f"),
    )
    y = ops.batch_norm_inference(ops.relu(x), *vectors[:4], 1e-3)
    y = ops.fake_quantize(y, -vectors[4], vectors[5], np.float32(-3), np.float32(3), 256)
    y = ops.add(ops.power(y, np.float32(2)), np.float32(1e-5))
    module = gl.load(ov.Model([y], [x])).to_torch()
    assert [p.tolist() for p in module.parameters()] == vectors[:2].tolist()
    names = {
        "running_mean",
        "running_var",
        "input_low",
        "input_high",
        "output_low",
        "output_high",
        "exponent",
        "eps",
    }
    assert set(dict(module.named_buffers())) == names
    assert torch.equal(module.train()(torch.ones(2, 3)), module.eval()(torch.ones(2, 3)))


def test_a_weight_used_in_two_layouts_is_one_parameter(judge):
    x, weight = ops.parameter([-1, 3], np.float32), ops.constant(np.arange(6, dtype="f").reshape(3, 2))
    s = gl.load(ov.Model([ops.matmul(ops.matmul(x, weight, False, False), weight, False, True)], [x]))
    module = s.to_torch()
    assert len(list(module.parameters())) == 1
    judge.agree(s, module, np.eye(3, dtype="f"))


@pytest.mark.parametrize("through_integers", [False, True])
def test_gradients_pass_straight_through_quantization_inside_its_range(through_integers):
    x = ops.parameter([4], np.float32)
    y = ops.fake_quantize(x, *np.float32([0, 2.55, 0, 255]), 256)
    y = ops.convert(ops.convert(y, "u8"), "f32") if through_integers else y
    module = gl.load(ov.Model([ops.multiply(y, np.float32(0.01))], [x])).to_torch()
    values = torch.tensor([-1, 0.503, 2.0, 3.0], requires_grad=True)
    y = module(values)
    torch.testing.assert_close(y, torch.tensor([0, 0.5, 2.0, 2.55]))
    torch.testing.assert_close(torch.autograd.grad(y.sum(), values)[0], torch.tensor([0.0, 1, 1, 0]))


@pytest.mark.parametrize("name", ["if", "loop", "forward", "backward"])
def test_control_flow_follows_the_data(name, flow, judge):
    s, inputs = flow(name)
    module = s.to_torch()
    for arrays in inputs:
        judge.agree(s, module, *arrays)


@pytest.mark.parametrize("name", ["if", "forward"])
def test_weights_in_and_around_bodies_train(name, flow):
    s, inputs = flow(name)
    module = s.to_torch()
    outputs = module(*map(torch.from_numpy, inputs[0]))
    outputs[0].sum().backward()
    (weight,) = module.parameters()
    assert weight.shape == (3, 3) and weight.grad.abs().sum() > 0


def test_state_accumulates_until_it_is_reset(shared):
    module = gl.load(shared / "opens" / "summator.xml").to_torch()
    assert [module(torch.tensor([[value]])).item() for value in (1.0, 2.0, 4.0)] == [1, 3, 7]
    assert pickle.loads(pickle.dumps(module))(torch.ones(1, 1)).item() == 8
    module.reset_state()
    assert module.double()(torch.ones(1, 1, dtype=torch.float64)).item() == 1


def test_state_is_read_before_it_is_written_and_can_train_call_after_call():
    x = ops.parameter([1, 2], np.float32)
    before = ops.read_value(ops.constant(np.zeros((1, 2), "f")), "last")
    y = ops.matmul(x, np.eye(2, dtype="f"), False, False)
    module = gl.load(ov.Model([ops.result(ops.subtract(y, before))], [ops.assign(y, "last")], [x])).to_torch()
    for value, change in ((1.0, 2), (4.0, 6)):
        total = module(torch.full((1, 2), value)).sum()
        total.backward()
        assert total.item() == change


def with_rare_operators():
    x = ops.parameter([1, 4, 4, 4], np.float32, name="x")
    y = ops.convolution(x, np.eye(4, dtype="f").reshape(4, 4, 1, 1), [1, 1], [0, 0], [0, 0], [1, 1])
    box = np.float32([[0, 0, 0, 3, 3]])
    pooled = ops.deformable_psroi_pooling(y, box, 1, 1.0, 2, name="pooled")
    sensitive = ops.psroi_pooling(y, box, 1, 2, 1.0, 1, 1, "average", name="sensitive")
    return gl.load(ov.Model([ops.add(pooled, sensitive), y], [x]))


def test_operators_without_a_translation_are_all_listed_at_once():
    with pytest.raises(gl.ExportError, match="fallback=True") as caught:
        with_rare_operators().to_torch()
    assert "DeformablePSROIPooling (opset1) at 'pooled'" in str(caught.value)
    assert "PSROIPooling (opset1) at 'sensitive'" in str(caught.value)


@pytest.mark.parametrize("name", ["model.py", "model.onnx"])
def test_an_export_does_not_advise_the_fallback(tmp_path, name):
    with pytest.raises(gl.ExportError, match=r"Cut or replace these nodes\.$"):
        with_rare_operators().export(tmp_path / name)


def test_with_fallback_they_run_in_openvino_and_the_rest_trains(judge):
    s, x = with_rare_operators(), np.random.default_rng(0).normal(size=(1, 4, 4, 4)).astype("f")
    module = pickle.loads(pickle.dumps(s.to_torch(fallback=True)))
    judge.agree(s, module, x)
    pooled, convolved = module.double()(torch.from_numpy(x).double())
    assert (pooled.dtype, pooled.requires_grad, convolved.requires_grad) == (torch.float64, False, True)
    nn.init.ones_(next(module.parameters()))
    s.load_weights(module)
    judge.agree(s, module.float(), x)


def test_dangling_nodes_are_left_out():
    s = gl.example()
    channels, box = s["relu4"].outputs[0].shape[1], np.float32([[0, 0, 0, 3, 3]])
    s.add("PSROIPooling", "relu4", box, output_dim=channels, spatial_scale=1.0)
    assert len(list(s.to_torch().parameters())) == 10


def test_changing_a_constant_output_does_not_change_the_module():
    x = ops.parameter([2], np.float32)
    module = gl.load(ov.Model([ops.result(x), ops.result(ops.constant(np.float32([1, 2])))], [x])).to_torch()
    module(torch.zeros(2))[1].zero_()
    assert module(torch.zeros(2))[1].tolist() == [1, 2]
