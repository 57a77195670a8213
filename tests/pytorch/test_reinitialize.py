import numpy as np
import openvino.opset13 as ops
import pytest
import torch
from torch import nn

import graphlab as gl
from tests.edits import laws
from tests.normalization.laws import build, conv, noise


class Layers(nn.Module):
    def __init__(self):
        super().__init__()
        self.image = nn.Sequential(
            nn.Conv2d(8, 96, 3),
            nn.PReLU(96),
            nn.Conv2d(96, 128, 3, groups=4),
            nn.GroupNorm(4, 128),
            nn.ConvTranspose2d(128, 64, 2),
        )
        self.text = nn.Sequential(nn.Embedding(50, 24), nn.Linear(24, 200), nn.LayerNorm(200))

    def forward(self, x, ids):
        return self.image(x), self.text(ids)


def test_each_weight_follows_the_distribution_of_its_pytorch_layer():
    torch.manual_seed(0)
    fresh, trained = Layers(), Layers()
    for parameter in trained.parameters():
        parameter.data.uniform_(5, 6)
    s = gl.load(trained, example_input=(torch.rand(1, 8, 6, 6), torch.zeros(1, 4, dtype=torch.long)))
    s.reinitialize(s.nodes)
    for name, expected in fresh.state_dict().items():
        values, expected = s[f"self.{name}"].outputs[0].value, expected.numpy()
        assert values.std() == pytest.approx(expected.std(), rel=0.2), name
        assert np.abs(values).max() == pytest.approx(np.abs(expected).max(), rel=0.3), name


def weights(s, *names):
    return [s[name].inputs[1].value for name in names]


def test_the_seed_decides_and_frozen_and_other_nodes_stay():
    def edit(s):
        s.freeze("conv2", lock=False)
        s.reinitialize(["conv1", "conv2"], seed=3)

    old, (new, _) = gl.example(), laws.edited(gl.example().to_openvino(), edit)
    names = "conv1", "conv2", "conv3", "bias1"
    assert list(map(np.array_equal, weights(old, *names), weights(new, *names))) == [False, True, True, True]
    for seed in 3, 4:
        old.reinitialize("conv1", seed=seed)
        assert np.array_equal(*weights(old, "conv1"), *weights(new, "conv1")) == (seed == 3)


def test_a_batch_norm_forgets_its_statistics():
    s = gl.load(build(lambda x: ops.batch_norm_inference(conv(x), *noise(4, 4) ** 2, 1e-5, name="norm")))
    s.reinitialize("norm")
    assert [set(each.value) for each in s["norm"].inputs[1:]] == [{1}, {0}, {0}, {1}]


def test_what_cannot_be_drawn_is_reported():
    s = gl.load(
        build(lambda x: ops.multiply(ops.relu(conv(x), name="relu"), noise(1, 4, 1, 1), name="scale"))
    )
    with pytest.warns(gl.GraphlabWarning, match="no default"):
        s.reinitialize("scale")
    laws.refused(s, lambda s: s.reinitialize("relu"), "no weights")
    laws.refused(s, lambda s: s.reinitialize("conv", seed=0.5), "seed")


def test_fp16_weights_stay_fp16(tmp_path):
    gl.example().export(tmp_path / "half.xml", precision="fp16")
    s, _ = laws.edited(tmp_path / "half.xml", lambda s: s.reinitialize(s.nodes))
    assert s.summary().weight_bytes == gl.load(tmp_path / "half.xml").summary().weight_bytes
