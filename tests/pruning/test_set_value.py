import numpy as np
import pytest

import graphlab as gl
from benchmarks.zeroed import compiled
from tests.edits.laws import close, edited, noise
from tests.pruning import networks
from tests.pruning.networks import Net
from tests.pruning.test_prune import stored

X = noise(3, 3, 4, 4)

CHANGES = {
    "zeroed": lambda w: w * (np.arange(64) % 3 > 0),
    "doubled": lambda w: w * np.float32([[2], [0.5]]),
    "rows swapped": lambda w: w[::-1],
}


@pytest.mark.parametrize("storage", ["f16", "i8", "u4", "nf4"])
@pytest.mark.parametrize("change", CHANGES)
def test_values_that_the_stored_type_holds_stay_compressed(storage, change):
    original = networks.mlp(Net(storage=storage))
    value = CHANGES[change](gl.load(original)["last.weight"].outputs[0].value)
    s, model = edited(original, lambda s: s.set_value("last.weight", value))
    assert np.array_equal(s["last.weight"].outputs[0].value, value)
    assert stored(model)[storage] == stored(original)[storage]
    (bias,) = (node.inputs[1].value for node in s["last"].outputs[0].consumers)
    model.add_outputs([(s["last"].inputs[0].node.name, 0)])
    y, hidden = compiled(model)([X]).to_tuple()
    close(y, hidden @ value.T + bias, 5e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("storage", ["f16", "i8", "u4"])
def test_slimming_by_hand_makes_a_compressed_model_smaller(storage):
    s = gl.load(networks.mlp(Net(storage=storage)))
    before, bias = s.summary().weight_bytes, s["target"].outputs[0].consumers[0].inputs[1]
    with s.transaction():
        for tensor, axis in (s["target"].inputs[1], 0), (bias, 0), (s["last"].inputs[1], 1):
            s.set_value(tensor, np.delete(tensor.value, [*range(8), *range(40, 48)], axis))
    assert s.summary().weight_bytes < 0.8 * before


@pytest.mark.parametrize(
    ("storage", "message"), [("f16", "takes 512 B instead of 256 B"), ("i8", "no longer quantized")]
)
def test_other_values_are_stored_in_full_with_a_warning(storage, message):
    s, value = gl.load(networks.mlp(Net(storage=storage))), noise(2, 64)
    with pytest.warns(gl.GraphlabWarning, match=message):
        s.set_value("last.weight", value)
    assert np.array_equal(s["last.weight"].outputs[0].value, value)
