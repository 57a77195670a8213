import numpy as np
import pytest
import torch
from torch import nn

import graphlab as gl
from graphlab.errors import GraphlabWarning

IMAGES = gl.example_data(3)[0]
pytestmark = pytest.mark.filterwarnings("error::graphlab.errors.GraphlabWarning")


class Of(nn.Module):
    """A module of a function and its parts. Plain tensors become buffers."""

    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            (self.register_buffer if type(part) is torch.Tensor else self.__setattr__)(name, part)

    def forward(self, x):
        return self.function(self, x)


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


def test_initial_weights_are_kept_though_they_are_all_zeros_or_ones(judge):
    module = nn.Sequential(nn.Linear(4, 4), nn.LayerNorm(4), nn.Linear(4, 4))
    nn.init.zeros_(module[0].bias)
    s = gl.load(module, example_input=torch.randn(2, 4))
    back = s.to_torch()
    torch.testing.assert_close(back.state_dict(), module.state_dict(), rtol=0, atol=0)
    assert len(list(back.parameters())) == 6


class Optional(nn.Module):
    def forward(self, a, b=None, c=None):
        return a - (0 if b is None else b) + (0 if c is None else 10 * c)


class Spectral(nn.Module):
    def forward(self, x):
        return torch.linalg.eigvalsh(x)


@pytest.mark.parametrize(
    ("module", "example", "reason"),
    [
        (nn.Linear(4, 2), None, "example_input="),
        (nn.Linear(4, 2), torch.zeros(1, 5), "fails on that input.*cannot be multiplied"),
        (Optional(), {"a": torch.ones(1), "bb": torch.ones(1)}, r"forward\(a, b, c\).*no argument 'bb'"),
        (Of(lambda _, x: object()), torch.ones(1), "returns no tensor, only 'output'"),
        (Spectral(), torch.eye(3), "no conversion for aten::linalg_eigvalsh"),
    ],
)
def test_a_module_that_cannot_be_opened_says_why(module, example, reason):
    with pytest.raises(gl.LoadError, match=reason):
        gl.load(module, example_input=example)


def test_a_module_replaces_a_block(judge, tmp_path):
    s, block = gl.example(), nn.Sequential(nn.Conv2d(16, 16, 3, padding=1), nn.SiLU())
    expected = s.to_torch()
    expected.conv2, expected.conv3 = nn.Identity(), block
    s.replace(s.between("pool1", "bias3"), block)
    s.export(tmp_path / "new.xml")
    judge.agree(gl.load(tmp_path / "new.xml"), expected, IMAGES)
    assert any(torch.equal(parameter, block[0].weight) for parameter in s.to_torch().parameters())


def test_a_module_of_another_precision_gets_converts_around_it(judge):
    s = gl.example()
    s.insert("average", nn.Linear(32, 32).double())
    assert s.outputs[0].dtype == np.float32
    judge.agree(s, s.to_torch(), IMAGES)


def test_a_module_that_does_not_fit_is_rejected():
    s = gl.example()
    with pytest.raises(gl.EditError, match=r"Conv2d on f32 \[\?, 16, 32, 32\].*channels"):
        s.replace("relu1", nn.Conv2d(5, 16, 1))
    assert not s.history


# Inputs and outputs


def test_inputs_are_named_after_their_arguments_even_after_a_none():
    x = torch.ones(1, 2)
    s = gl.load(Optional(), example_input=(x, None, x))
    assert [each.name for each in s.inputs] == ["a", "c"]
    assert s.to_torch()(x, 2 * x).tolist() == [[21, 21]]


def test_an_unused_example_key_gives_a_warning():
    class Lenient(nn.Module):
        def forward(self, x, **rest):
            return x + 1

    with pytest.warns(GraphlabWarning, match="depends on 'msak'"):
        gl.load(Lenient(), example_input={"x": torch.ones(1), "msak": torch.ones(1)})


def test_outputs_keep_their_keys_and_omit_non_tensors():
    module = Of(lambda _, x: {"u": x + 1, "cache": object(), "loss": None, "v": x * 2 + 0, "w": (-x,)})
    with pytest.warns(GraphlabWarning, match="leaves out.*'cache'"):
        s = gl.load(module, example_input=torch.randn(1, 4))
    assert [each.name for each in s.outputs] == ["u", "v", "w_0"]


def test_a_module_that_works_in_place_does_not_change_the_example():
    x = torch.ones(1, 2)
    gl.load(Of(lambda _, x: x.mul_(2)), example_input=x)
    assert x.tolist() == [[1, 1]]


class Skip(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(4, 4)

    def forward(this, x):
        return this.layer(x) * 2 + x


def test_a_script_module_takes_its_type_from_the_example(judge):
    module, x = Skip(), torch.randn(2, 4)
    s = gl.load(torch.jit.script(module), example_input=x)
    assert (s.inputs[0].dtype, s.inputs[0].shape) == (np.float32, (None, 4))
    judge.agree(s, module, x.numpy())
    assert len(list(s.to_torch().parameters())) == 2
    with pytest.raises(gl.ExportError, match=r"no known type.*example_input"):
        gl.load(torch.jit.script(module)).to_torch()


def test_the_weights_of_a_frozen_script_module_are_inferred_from_their_use():
    s = gl.load(torch.jit.freeze(torch.jit.script(Skip().eval())), example_input=torch.randn(2, 4))
    assert len(list(s.to_torch().parameters())) == 2


def test_the_length_of_a_waveform_stays_dynamic():
    module = Of(lambda m, x: m.conv(x[:, None]), conv=nn.Conv1d(1, 4, 3))
    assert gl.load(module, example_input=torch.randn(1, 40)).inputs[0].shape == (None, None)


def test_the_only_length_that_a_module_takes_is_fixed():
    module = Of(lambda m, x: m.conv(x) + m.places, conv=nn.Conv1d(2, 4, 1), places=torch.randn(4, 30))
    assert gl.load(module, example_input=torch.randn(1, 2, 30)).inputs[0].shape == (None, 2, 30)


# What a trace keeps


@pytest.mark.parametrize(
    "function",
    [
        lambda _, x: x.view(len(x), -1).softmax(-1).view(x.shape),
        lambda _, x: x / int(x.shape[0]),
        lambda _, x: torch.stack([x[row] + 1 for row in range(x.shape[0])]),
    ],
    ids=["len", "int", "range"],
)
def test_a_size_that_the_trace_keeps_is_not_shown_as_dynamic(function):
    with pytest.warns(GraphlabWarning, match="axis 0 of 'x', which is therefore fixed"):
        assert gl.load(Of(function), example_input=torch.zeros(1, 3, 4, 4)).inputs[0].shape == (1, 3, 4, 4)
    s = gl.example()
    with pytest.raises(gl.EditError, match="keeps one size for axis 0"):
        s.insert("pool1", Of(function))
    with pytest.warns(GraphlabWarning, match="changed the output"):
        s.reshape([3, 3, 32, 32])
    s.insert("pool1", Of(function))


@pytest.mark.parametrize(
    "function", [lambda _, x: x - x.max().item(), lambda _, x: x if x.sum() >= 0 else -x], ids=["item", "if"]
)
def test_values_that_the_trace_keeps_are_reported(function):
    with pytest.warns(GraphlabWarning, match="wrong for other inputs"):
        gl.load(Of(function), example_input=torch.zeros(1, 4))
    with pytest.raises(gl.EditError, match="into Python values"):
        gl.example().insert("pool1", Of(function))


def test_a_harmless_condition_on_a_shape_passes():
    module = Of(lambda _, x: x + 1 if x.shape[1] == 4 else x)
    assert gl.load(module, example_input=torch.zeros(1, 4)).inputs[0].shape == (None, 4)


# Parameters


def zeros(*shape):
    return nn.Parameter(torch.zeros(shape))


def sizes(module):
    return sorted(parameter.numel() for parameter in module.parameters() if parameter.requires_grad)


BLOCKS = {
    "a new slope": nn.PReLU,
    "a norm over three axes": lambda: nn.LayerNorm([16, 16, 16]),
    "a new batch norm": lambda: nn.BatchNorm2d(16),
    "a closed gate": lambda: Of(lambda m, x: x + m.gate * x.tanh(), gate=zeros(16, 1, 1)),
    "a lone number": lambda: Of(lambda m, x: x * m.scale, scale=nn.Parameter(torch.tensor(1.0))),
    "a zero token": lambda: Of(
        lambda m, x: torch.cat([m.token.expand(x.shape[0], -1, -1, -1), x[:, 1:]], 1),
        token=zeros(1, 1, 16, 16),
    ),
    "a table of zero biases": lambda: Of(
        lambda m, x: x + m.table[m.index], table=zeros(7), index=torch.arange(256).view(16, 16) % 7
    ),
    "a buffer": lambda: Of(lambda m, x: x + m.table, table=torch.randn(16, 16)),
    "a frozen layer": lambda: nn.Conv2d(16, 16, 1).requires_grad_(False),
    "zeros like a parameter": lambda: Of(
        lambda m, x: x * m.p + (torch.zeros_like(m.p) + x).cos(), p=zeros(16)
    ),
    "a transposed tie": lambda: Of(
        lambda m, x: nn.functional.linear(m.inner(x).tanh(), m.inner.weight.t()), inner=nn.Linear(16, 3)
    ),
    "half precision": lambda: nn.Sequential(nn.PReLU(), nn.LayerNorm(16)).half(),
}


@pytest.mark.parametrize("name", BLOCKS)
def test_the_trainable_constants_are_the_modules_parameters(name):
    block, s = BLOCKS[name](), gl.example()
    before = sizes(s.to_torch())
    s.insert("pool1", block)
    assert sizes(s.to_torch()) == sorted(before + sizes(block))


def test_recorded_roles_survive_training_and_saving(tmp_path):
    module = nn.Sequential(nn.Linear(4, 4).requires_grad_(False), nn.PReLU(), nn.LayerNorm([2, 4]))
    s = gl.load(module, example_input=torch.randn(3, 2, 4))
    assert list(s.to_torch().state_dict())[:3] == ["0.weight", "0.bias", "1.weight"]
    s.load_weights({name: value.numpy() * 2 for name, value in s.to_torch().state_dict().items()})
    s.save(tmp_path / "saved.graphlab")
    s.export(tmp_path / "half.xml", precision="fp16")
    for each in (s, gl.load(tmp_path / "saved.graphlab"), gl.load(tmp_path / "half.xml")):
        assert sizes(each.to_torch()) == sizes(module)
        assert each.to_torch().state_dict()["1.weight"] == 0.5


@pytest.mark.parametrize(
    ("layer", "norm", "shape"),
    [
        (nn.Conv2d(4, 4, 3, bias=False), nn.BatchNorm2d(4), (2, 4, 5, 5)),
        (nn.Conv2d(4, 4, 3, groups=2), nn.BatchNorm2d(4), (2, 4, 5, 5)),
        (nn.ConvTranspose2d(4, 4, 3), nn.BatchNorm2d(4), (2, 4, 5, 5)),
        (nn.Linear(4, 4), nn.BatchNorm1d(4), (2, 4)),
    ],
)
def test_a_batch_norm_is_folded_into_the_layer_before_it_and_keeps_its_names(judge, layer, norm, shape):
    module, x = nn.Sequential(layer, norm, nn.ReLU()).eval(), torch.randn(shape)
    assert list(dict(gl.load(module, example_input=x).to_torch().named_parameters())) == [
        "0.weight",
        "0.bias",
    ]
    for tensor in (norm.weight, norm.bias, norm.running_mean, norm.running_var):
        nn.init.uniform_(tensor, 0.5, 2)
    judge.agree(gl.load(module, example_input=x), module, x.numpy())


def test_a_bias_has_the_rank_of_its_data():
    assert gl.load(nn.Linear(4, 2), example_input=torch.zeros(1, 4))["self.bias"].outputs[0].shape == (1, 2)


def test_a_layer_and_its_batch_norm_stay_tied_over_two_calls():
    module = Of(lambda m, x: m.block(m.block(x)), block=nn.Sequential(nn.Conv2d(2, 2, 1), nn.BatchNorm2d(2)))
    assert sizes(gl.load(module, example_input=torch.randn(1, 2, 3, 3)).to_torch()) == sizes(module)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_a_mask_of_the_lowest_float_works_in_half_precision(exported, dtype):
    module, mask = (
        Of(lambda _, x: ((1 - x) * torch.finfo(x.dtype).min).softmax(-1)),
        torch.tensor([[1.0, 1, 0]]),
    )
    s = gl.load(module, example_input=mask)
    for half in (s.to_torch().to(dtype), exported(s).load().to(dtype)):
        assert half(mask.to(dtype)).tolist() == [[0.5, 0.5, 0]]
    s.load_weights(s.to_torch().to(dtype).float())
    assert s.to_torch()(mask).tolist() == [[0.5, 0.5, 0]]


def test_an_inserted_module_trains_the_same_in_a_saved_session(tmp_path):
    s = gl.example()
    s.insert("pool1", nn.Sequential(nn.PReLU(), nn.Conv2d(16, 16, 1).requires_grad_(False)))
    s.save(tmp_path / "saved.graphlab")
    assert sizes(gl.load(tmp_path / "saved.graphlab").to_torch()) == sorted(
        [1, *sizes(gl.example().to_torch())]
    )
