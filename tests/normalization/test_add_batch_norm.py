import numpy as np
import openvino.opset13 as ops
import pytest
import torch
from torch import nn

import graphlab as gl
from tests.edits import laws
from tests.normalization.laws import assert_close, build, conv, kinds, noise

IMAGES, LABELS = gl.example_data(10)


def statistics_of(node):
    return np.array([tensor.value for tensor in node.inputs[3:]])


def test_the_outputs_stay_and_the_statistics_are_those_of_all_samples():
    model, x = build(lambda x: ops.relu(conv(x)), (4, 3, 6, 6)), noise(7, 3, 6, 6) + 3
    s, result = laws.edited(model, lambda s: s.add_batch_norm("conv", x))
    assert_close(laws.infer(result, x[:4]), laws.infer(model, x[:4]))
    (values,) = laws.infer(build(conv, (7, 3, 6, 6)), x)
    laws.close(statistics_of(s["conv_bn"]), [values.mean((0, 2, 3)), values.var((0, 2, 3))])


def test_batches_give_the_statistics_of_the_whole():
    whole, parts = gl.example(), gl.example()
    batches = iter([(IMAGES[:3], LABELS[:3]), (IMAGES[3:], LABELS[3:])])
    expected = statistics_of(whole.add_batch_norm("bias2", IMAGES))
    laws.close(statistics_of(parts.add_batch_norm(["bias2"], batches)[0]), expected)


def test_after_a_matmul_the_channels_are_last_and_fusing_takes_the_norm_out_again():
    model = build(lambda x: ops.matmul(x, noise(6, 5), False, False, name="fc"), (-1, 3, 6))
    x = noise(4, 3, 6)
    s, result = laws.edited(model, lambda s: s.add_batch_norm("fc", x))
    assert (statistics_of(s["fc_bn"]).shape, len(s.normalizations[0])) == ((2, 5), 3)
    assert_close(laws.infer(result, x), laws.infer(model, x))
    s.fuse_normalization()
    assert not s.find(type="Transpose")
    assert_close(laws.infer(laws.reloaded(s), x), laws.infer(model, x))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"targets": "bias1"}, "either inputs"),
        ({"targets": "bias1", "statistics": [[0], [1]]}, "for each of its"),
        ({"targets": ["bias1"], "statistics": []}, "an entry for 1 target"),
        ({"targets": "bias1", "inputs": IMAGES, "channel_axis": 4}, "cannot be its channel axis"),
        ({"targets": "bias1", "inputs": IMAGES * np.nan}, "must be finite"),
        ({"targets": "subtract_mean", "inputs": IMAGES}, "frozen"),
    ],
)
def test_bad_arguments_change_nothing(arguments, reason):
    laws.refused(gl.example(), lambda s: s.add_batch_norm(**arguments), reason)


def test_a_model_goes_from_deployed_to_trainable_and_back():
    s, x = gl.example(), torch.from_numpy(IMAGES)
    nodes = [node.type for node in s.nodes]
    s.add_batch_norm(["conv1", "bias2", "dense"], IMAGES)
    module = s.to_torch(batch_norm=True)
    layers = [each for each in module.modules() if isinstance(each, nn.BatchNorm1d | nn.BatchNorm2d)]
    assert len(layers) == 3
    # The batch has the statistics that were measured, so training starts from the model's own outputs.
    laws.close(module.train()(x).detach(), laws.infer(gl.example().to_openvino(), IMAGES)[0], 1e-3)
    module(x.flip(1))[:, 0].sum().backward()
    torch.optim.SGD(module.parameters(), lr=0.01).step()
    s.load_weights(module)
    laws.close(statistics_of(s["conv1_bn"]), [layers[0].running_mean, layers[0].running_var])
    assert s.fuse_normalization().fused == {"conv1_bn": "conv1", "bias2_bn": "conv2", "dense_bn": "dense"}
    assert (sorted(node.type for node in s.nodes), kinds(s)) == (sorted(nodes), ["input"])
    laws.close(laws.infer(laws.reloaded(s), IMAGES)[0], module.eval()(x).detach())


def test_frozen_batch_norms_keep_their_statistics_and_the_counters_are_optional():
    s = gl.example()
    s.freeze(s.add_batch_norm(["bias1", "bias2"], IMAGES)[0])
    module = s.to_torch(batch_norm=True)
    module(torch.from_numpy(IMAGES[:2]))
    before = [statistics_of(s[name]) for name in ("bias1_bn", "bias2_bn")]
    s.load_weights({name: value for name, value in module.state_dict().items() if "tracked" not in name})
    after = [statistics_of(s[name]) for name in ("bias1_bn", "bias2_bn")]
    assert list(map(np.array_equal, before, after)) == [True, False]


def test_statistics_that_cannot_follow_training_are_named():
    def network(x):
        ones = ops.constant(np.ones(4, np.float32))
        return ops.batch_norm_inference(conv(x), ones, noise(4), noise(4), ones, 1e-5, name="norm")

    with pytest.warns(gl.GraphlabWarning, match="'norm' stay fixed"):
        gl.load(build(network)).to_torch(batch_norm=True)
    with pytest.warns(gl.GraphlabWarning, match="add_batch_norm"):
        gl.example().to_torch(batch_norm=True)
