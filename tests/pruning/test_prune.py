import numpy as np
import openvino.opset14 as ops
import pytest

import graphlab as gl
from benchmarks.zeroed import worst_error
from graphlab.pruning.coupling import LAYER_TYPES
from tests.edits.laws import close, edited, infer, noise, refused, reloaded
from tests.pruning import networks
from tests.pruning.networks import Net

X = noise(3, 3, 4, 4)


def stored(model):
    """The bytes of the constants, by element type."""
    found = {}
    for op in model.get_ops():
        if op.get_type_name() == "Constant":
            kind = op.get_element_type().get_type_name()
            found[kind] = found.get(kind, 0) + op.get_byte_size()
    return found


def test_channels_with_small_weights_on_either_side_go_first():
    own, consumer = noise(64, 8), noise(2, 64)
    own[:16] *= 1e-3
    consumer[:, 48:] *= 1e-3
    s = gl.load(networks.mlp(Net(weights={"target": own, "last": consumer})))
    assert s.prune("target", 0.5).kept == {"target": list(range(16, 48))}


def test_inputs_rank_channels_by_their_effect_and_the_script_needs_no_data():
    """The channels with the largest weights are never active on positive inputs."""
    own = np.abs(noise(64, 8)) * np.repeat(np.float32([-10, 1]), 32)[:, None]
    original, x = (
        networks.mlp(Net(weights={"target": own, "last": np.ones((2, 64), np.float32)})),
        1 + np.abs(X),
    )
    assert gl.load(original).prune("target", 0.5).kept["target"] == list(range(32))
    s, model = edited(original, lambda s: s.prune("target", 0.5, inputs=iter([x, x])))
    close(infer(model, x)[0], infer(original, x)[0])
    refused(s, lambda s: s.prune("target", 0.5, inputs=x * np.inf), "NaN or infinity")
    refused(s, lambda s: s.prune("target", [0], inputs=x), "no use for inputs")


@pytest.mark.parametrize(
    ("storage", "keep"),
    [
        *((each, 0.7) for each in ("f16", "bf16", "i8", "u4", "i4", "nf4")),
        ("u4", [*range(8), *range(40, 64)]),
    ],
)
def test_compressed_weights_stay_compressed(storage, keep):
    original, results = networks.mlp(Net(storage=storage)), []
    s, model = edited(original, lambda s: results.append(s.prune("target", keep)))
    kept, before = results[0].kept["target"], gl.load(original)
    for name, axis in ("target.weight", 0), ("last.weight", 1):
        assert np.array_equal(s[name].outputs[0].value, before[name].outputs[0].value.take(kept, axis))
    assert stored(model).keys() == stored(original).keys()
    assert stored(model)[storage] < 0.8 * stored(original)[storage]
    assert stored(model)["f32"] <= stored(original)["f32"]
    assert worst_error(original, model, results[0].kept, [X]) < 2e-3
    assert infer(model, X)[0].shape == (3, 6, 2)


def test_each_quantization_group_keeps_the_share():
    own = noise(64, 8) * np.linspace(0.1, 10, 64, dtype=np.float32)[:, None]
    s = gl.load(networks.mlp(Net(storage="u4", weights={"target": own})))
    assert np.bincount(np.array(s.prune("target", 0.75).kept["target"]) // 32).tolist() == [24, 24]


def test_shared_weights_stay_shared_and_other_consumers_keep_their_constant():
    n = Net()
    weight, bias, x = n.weight("shared", 8, 8), n.values(8), networks.tokens(n)
    first, second = (
        ops.matmul(each, weight, False, True, name=name) for name, each in (("a", x), ("b", ops.abs(x)))
    )
    original = n.model(n.dense(first + bias, 8) + n.dense(ops.relu(second), 8) + bias)
    s, model = edited(original, lambda s: s.prune("a", [1, 2, 3]))
    assert s["a"].inputs[1] == s["b"].inputs[1] == s["shared.weight"].outputs[0]
    assert worst_error(original, model, {"a": [1, 2, 3]}, [X]) < 1e-5


@pytest.mark.parametrize("frozen", ["conv3", "relu2", "conv3_w"])
def test_a_locked_node_is_never_changed(frozen):
    s = gl.example()
    s.freeze(frozen)
    refused(s, lambda s: s.prune("conv2", 0.5), "coupled to the frozen", gl.FrozenError)
    assert list(s.prune(["conv2", "conv4"], 0.5).skipped) == ["conv2"]
    s.unfreeze(frozen)
    assert list(s.prune("conv2", 0.5).kept) == ["conv2"]


def test_weights_keep_their_names_marks_and_handles():
    s = gl.example()
    names, weight = [node.name for node in s.nodes], s["conv3_w"]
    s.freeze("conv3_w", lock=False)
    s.prune("conv2", [0, 1])
    assert [node.name for node in s.nodes] == names
    assert weight.frozen and weight.outputs[0].shape[1] == 2


@pytest.mark.parametrize(
    ("target", "keep", "message"),
    [
        ("conv2", 0, "above 0 and at most 1"),
        ("conv2", 8, "above 0 and at most 1"),
        ("conv2", float("nan"), "above 0 and at most 1"),
        ("conv2", [], "at least one channel"),
        ("conv2", [0.5, 1.5], "integer indices"),
        ("conv2", "half", "share, or a list"),
        ("conv2", [0, 99], "and no 99"),
        ("conv2", [-1], "and no -1"),
        ("conv2", 0.999, "keeps them all"),
        (["conv1", "conv2"], [0], "fits only one layer"),
        (["conv1", "conv2"], {"conv1": [0]}, "no indices for 'conv2'"),
        ("relu1", 0.5, "not a convolution or a MatMul"),
        ([], 0.5, "nothing to prune"),
    ],
)
def test_bad_arguments_change_nothing(target, keep, message):
    refused(gl.example(), lambda s: s.prune(target, keep), message)


def test_keeping_everything_is_no_edit():
    s = gl.example()
    assert len(s.prune("conv2", 1).kept["conv2"]) == s["conv2"].outputs[0].shape[1]
    assert not s.history


def test_kept_repeats_the_edit_on_another_session():
    first, second = gl.example(), gl.example()
    kept = first.prune(first.match("Convolution", "Add", "Relu"), 0.5).kept
    second.prune(list(kept), kept)
    images = gl.example_data(4)[0]
    close(infer(reloaded(second), images)[0], infer(reloaded(first), images)[0], 0)


@pytest.mark.parametrize(
    "file",
    [
        "face-detection-adas-0001.v11-int8.xml",
        "SampLeNet.v10.xml",
        "samplenet.onnx",
        "micro_speech_quantized.tflite",
    ],
)
def test_real_files_are_halved(shared, file):
    s = gl.load(shared / "opens" / file)
    original = reloaded(s)
    pruning = s.prune([node for node in s.nodes if node.type in LAYER_TYPES], 0.5)
    model = reloaded(s)
    assert sum(stored(model).values()) < 0.55 * sum(stored(original).values())
    assert stored(model).keys() <= stored(original).keys() | {"i64"}
    port = original.input()
    x = (
        np.random.default_rng(0)
        .integers(100, size=port.partial_shape.get_min_shape())
        .astype(port.element_type.to_dtype())
    )
    assert worst_error(original, model, pruning.kept, [x]) < 1e-4
