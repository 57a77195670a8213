"""Small models, and the checks that every normalization must pass."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops

import graphlab as gl
from graphlab.normalization.cache import NormalizationCache

CORE = ov.Core()
MEAN, STD = [123.675, 116.28, 103.53], [58.395, 57.12, 57.375]


def f32(values, *shape):
    array = np.array(values, np.float32)
    return array.reshape(shape) if shape else array


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def imagenet(x):
    return ops.divide(ops.subtract(x, f32(MEAN, 1, 3, 1, 1)), f32(STD, 1, 3, 1, 1))


def reverse(x, axis=1):
    return ops.gather(x, np.array([2, 1, 0]), axis)


def conv(x, channels=3, pad=0, kernel=3, name="conv"):
    weights = noise(4, channels, kernel, kernel) / 4
    return ops.convolution(x, weights, [1, 1], [pad, pad], [pad, pad], [1, 1], name=name)


def build(network, shape=(1, 3, 6, 6), dtype=np.float32, name="x"):
    x = ops.parameter(ov.PartialShape.dynamic() if shape is None else list(shape), dtype, name=name)
    x.output(0).get_tensor().set_names({name})
    outputs = network(x)
    return ov.Model(outputs if isinstance(outputs, list) else [outputs], [x])


def load(*args, **kwargs):
    return gl.load(build(*args, **kwargs))


def compiled(model):
    return CORE.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1})


def infer(s, *inputs):
    """The outputs by plain OpenVINO."""
    model = s.to_openvino()
    # OpenVINO fuses a rotation of the channels into a Convolution wrongly, unless it is also an output.
    nodes = [node for each in s.normalizations if each.kind == "input" for node in each.nodes]
    moves = [node for node in nodes if node.type in ("Gather", "Concat")]
    names = {node.name for node in moves if len(node.outputs[0].shape) > 2}
    model.add_outputs([op.output(0) for op in model.get_ops() if op.get_friendly_name() in names])
    return list(compiled(model)(list(inputs)).values())[: len(s.outputs)]


def pixels(*shape, dtype=np.float32):
    return np.random.default_rng(0).integers(0, 256, shape or (1, 3, 6, 6)).astype(dtype)


def assert_close(actual, expected, tolerance=1e-4):
    """The tolerance is relative to each output's largest value."""
    for new, old in zip(actual, expected, strict=True):
        assert (new.shape, new.dtype) == (old.shape, old.dtype)
        np.testing.assert_allclose(new, old, rtol=0, atol=tolerance * max(np.abs(old).max(), 1e-3))


def assert_numbers(norm, mean, std, order=None, tolerance=1e-4):
    assert norm.kind == "input"
    assert norm.channel_order == order
    for found, expected in (norm.mean, mean), (norm.std, std):
        assert found.ndim == 1
        np.testing.assert_allclose(*np.broadcast_arrays(found, expected), rtol=tolerance, atol=tolerance / 10)


def facts(normalizations):
    return [(each.kind, each._names, each.frozen, repr(each)) for each in normalizations]


def assert_cache_is_current(s):
    assert facts(s.normalizations) == facts(NormalizationCache(s._graph).all())


def assert_removable(s, x, tolerance=1e-4):
    """Removes the normalization, and checks `apply`, `code` and undo. Returns the normalization."""
    before, expected = facts(s.normalizations), infer(s, x)
    norm = s.remove_normalization()
    assert "input" not in [each.kind for each in s.normalizations]
    assert not [node for node in s.nodes if node.frozen]
    assert norm.apply(x).dtype == s.inputs[0].dtype
    assert_close(infer(s, norm.apply(x)), expected, tolerance)
    names = {}
    exec(norm.code(), names)
    np.testing.assert_array_equal(names["normalize"](x), norm.apply(x), strict=True)
    s.undo()
    assert facts(s.normalizations) == before
    return norm


def assert_foldable(s, x, tolerance=1e-4):
    """Folds, checks that the outputs are as they were, and returns the report."""
    expected, inputs = infer(s, x), [(each.name, each.dtype, each.shape) for each in s.inputs]
    report = s.fold_normalization()
    assert [(each.name, each.dtype, each.shape) for each in s.inputs] == inputs
    assert_close(infer(s, x), expected, tolerance)
    left = [each for each in s.normalizations if each.kind == "input"]
    assert len(left) == bool(report.stayed)
    for norm in left:
        there = {"channel_order": norm.channel_order, "mean": norm.mean.any(), "std": np.any(norm.std != 1)}
        assert [part for part in there if there[part]] == list(report.stayed)
        assert norm.frozen
    return report


def kinds(s):
    return [each.kind for each in s.normalizations]
