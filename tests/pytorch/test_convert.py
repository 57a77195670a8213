import numpy as np
import pytest
import torch
from torch import nn

import graphlab as gl

IMAGES = gl.example_data(3)[0]


class Pair(nn.Module):
    def forward(self, left, right):
        return left - right, left * 2


def test_loading_leaves_the_module_as_it_was_and_shares_no_memory(judge):
    module = nn.Sequential(
        nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.Dropout(), nn.Flatten(), nn.Linear(16, 2)
    )
    module[2].eval()
    x = torch.randn(2, 3, 4, 4)
    s = gl.load(module, example_input=x.numpy())
    assert [part.training for part in module] == [True, True, False, True, True]
    assert module[1].num_batches_tracked == 0
    assert s.inputs[0].shape == (None, 3, 4, 4)
    expected = judge.pytorch(module.eval(), x)
    nn.init.zeros_(module[4].weight)
    judge.close(judge.openvino(s.to_openvino(), x.numpy()), expected)


def test_example_inputs_may_be_given_by_name(judge):
    s = gl.load(Pair(), example_input={"right": torch.ones(2, 3), "left": torch.zeros(2, 3)})
    found = judge.compiled(s.to_openvino())({"left": np.full((1, 3), 5, "f"), "right": np.ones((1, 3), "f")})
    assert [y[0, 0] for y in found.to_tuple()] == [4, 10]


def test_freshly_made_weights_survive_though_they_are_all_zeros_or_ones(judge):
    module = nn.Sequential(nn.Linear(4, 4), nn.LayerNorm(4), nn.Linear(4, 4))
    nn.init.zeros_(module[0].bias)
    s = gl.load(module, example_input=torch.randn(2, 4))
    back = s.to_torch()
    torch.testing.assert_close(back.state_dict(), module.state_dict(), rtol=0, atol=0)
    assert len(list(back.parameters())) == 6


class Spectral(nn.Module):
    def forward(self, x):
        return torch.linalg.eigvalsh(x)


@pytest.mark.parametrize(
    ("module", "example", "reason"),
    [
        (nn.Linear(4, 2), None, "example_input="),
        (nn.Linear(4, 2), torch.zeros(1, 5), "fails on that input.*cannot be multiplied"),
        (Spectral(), torch.eye(3), "no conversion for aten::linalg_eigvalsh"),
    ],
)
def test_a_module_that_cannot_be_opened_says_why(module, example, reason):
    with pytest.raises(gl.LoadError, match=reason):
        gl.load(module, example_input=example)


def test_a_module_takes_the_place_of_a_block(judge, tmp_path):
    s, block = gl.example(), nn.Sequential(nn.Conv2d(16, 16, 3, padding=1), nn.SiLU())
    expected = s.to_torch()
    expected.conv2, expected.conv3 = nn.Identity(), block
    s.replace(s.between("pool1", "bias3"), block)
    s.export(tmp_path / "new.xml")
    judge.agree(gl.load(tmp_path / "new.xml"), expected, IMAGES)
    assert any(torch.equal(parameter, block[0].weight) for parameter in s.to_torch().parameters())


def test_a_module_of_another_precision_is_fitted_in(judge):
    s = gl.example()
    s.insert("average", nn.Linear(32, 32).double())
    assert s.outputs[0].dtype == np.float32
    judge.agree(s, s.to_torch(), IMAGES)


def test_a_module_that_does_not_fit_is_refused():
    s = gl.example()
    with pytest.raises(gl.EditError, match=r"Conv2d on f32 \[\?, 16, 32, 32\].*channels"):
        s.replace("relu1", nn.Conv2d(5, 16, 1))
    assert not s.history
