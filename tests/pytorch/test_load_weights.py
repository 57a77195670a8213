import runpy

import numpy as np
import openvino as ov
import pytest
import torch
from safetensors.torch import load_file

import graphlab as gl

IMAGES = gl.example_data(4)[0]


def nudge(module):
    with torch.no_grad():
        for parameter in module.parameters():
            parameter += torch.randn_like(parameter) * 0.02
    return module


def files(session, folder):
    session.export(folder / "now.xml")
    return (folder / "now.xml").read_bytes(), (folder / "now.bin").read_bytes()


def test_the_exported_model_gives_the_trained_modules_outputs(network, judge, tmp_path):
    _, s, x = network
    before = files(s, tmp_path)
    module = nudge(s.to_torch())
    s.load_weights(module)
    assert [edit.verb for edit in s.history] == ["load_weights"]
    s.export(tmp_path / "trained.xml")
    judge.agree(gl.load(tmp_path / "trained.xml"), module, x.numpy())
    s.undo()
    assert files(s, tmp_path) == before


def test_further_training_does_not_change_the_session_and_can_be_loaded_again(judge):
    s = gl.example()
    module = nudge(s.to_torch())
    s.load_weights(module)
    first = judge.pytorch(module, IMAGES)
    nudge(module)
    judge.close(judge.openvino(s.to_openvino(), IMAGES), first)
    s.load_weights(module)
    judge.agree(s, module, IMAGES)


def test_unchanged_weights_keep_their_bytes_and_precision(tmp_path):
    gl.example().export(tmp_path / "half.xml", precision="fp16")
    s = gl.load(tmp_path / "half.xml")
    before = files(s, tmp_path)
    for module in (s.to_torch(), s.to_torch().double(), s.to_torch().bfloat16()):
        s.load_weights(module)
    assert not s.history and files(s, tmp_path) == before
    module = s.to_torch()
    nudge(module.dense)
    s.load_weights(module)
    stored = {
        op.friendly_name: op.get_element_type()
        for op in s.to_openvino().get_ops()
        if op.get_type_name() == "Constant"
    }
    assert (stored["dense_w"], stored["conv1_w_compressed"]) == (ov.Type.f32, ov.Type.f16)


def test_the_script_and_the_session_file_replay_it(judge, tmp_path):
    s = gl.example()
    module = nudge(s.to_torch())
    s.load_weights(module)
    s.save(tmp_path / "trained.graphlab")
    s.script(tmp_path / "trained.py")
    replayed = gl.example()
    runpy.run_path(str(tmp_path / "trained.py"))["edit"](replayed)
    for again in (replayed, gl.load(tmp_path / "trained.graphlab")):
        judge.agree(again, module, IMAGES)
        assert len(again.history) == 1


@pytest.mark.parametrize("wrap", [torch.nn.DataParallel, torch.nn.Module.state_dict])
def test_a_wrapped_module_or_a_state_dict_is_accepted(wrap, judge):
    s = gl.example()
    module = nudge(s.to_torch())
    s.load_weights(wrap(module))
    judge.agree(s, module, IMAGES)


def test_weights_come_back_from_exported_source(network, exported, judge):
    _, s, x = network
    code = exported(s)
    s.load_weights(load_file(code.WEIGHTS))
    assert not s.history
    module = nudge(code.load())
    s.load_weights(module)
    judge.agree(s, module, x.numpy())


def test_a_module_that_does_not_fit_is_rejected_with_the_names():
    s = gl.example()
    module = nudge(s.to_torch())
    module.dense = torch.nn.Linear(32, 3)
    module.extra = module.conv4
    del module.conv4
    with pytest.raises(gl.EditError) as caught:
        s.load_weights(module)
    for part in (
        "lacks 'conv4.weight'",
        "has no 'extra.weight'",
        "'dense.weight' is [3, 32] and should be [8, 32]",
    ):
        assert part in str(caught.value)
    assert not s.history


@pytest.mark.parametrize(
    ("make", "reason"), [(lambda m: "model.pt", "not this str"), (lambda m: m.to("meta"), "meta")]
)
def test_an_object_without_weights_is_rejected(make, reason):
    s = gl.example()
    with pytest.raises(gl.EditError, match=reason):
        s.load_weights(make(s.to_torch()))


def test_a_change_to_a_locked_constant_rejects_the_whole_edit():
    s = gl.example()
    module = nudge(s.to_torch())
    weight = s["conv1_w"].outputs[0].value.copy()
    s.freeze("dense")
    with pytest.raises(gl.FrozenError, match="dense"):
        s.load_weights(module)
    assert np.array_equal(s["conv1_w"].outputs[0].value, weight)


def test_weights_that_were_untied_are_rejected(network):
    _, s, _ = network
    module = s.to_torch()
    if not hasattr(module, "words"):
        pytest.skip("only the transformer ties weights")
    module.head.weight = torch.nn.Parameter(module.head.weight + 1)
    with pytest.raises(gl.EditError, match="one weight in the model"):
        s.load_weights(module)


def test_nan_is_loaded_with_a_warning():
    s = gl.example()
    module = s.to_torch()
    module.dense.bias.data[0] = torch.nan
    with pytest.warns(gl.GraphlabWarning, match="NaN in 'dense.bias'"):
        s.load_weights(module)
    s.load_weights(module)
    assert len(s.history) == 1
