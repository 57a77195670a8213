import numpy as np
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.analysis import profile as profiling
from graphlab.runtime.worker.engine import Kernel


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(profiling, "_ROUND_SECONDS", 0)
    monkeypatch.setattr(profiling, "_COUNTER_SECONDS", 0)


def test_every_operator_has_a_time_and_fused_ones_name_their_main_node(s):
    profile = s.profile(gl.example_data(16)[0])
    assert set(profile) == {node.name for node in s.nodes if node.type not in ("Constant", "Parameter")}
    assert list(profile.values()) == sorted(profile.values(), reverse=True)
    assert profile.fused["bias1"] == profile.fused["relu1"] == "conv1"
    assert profile["relu1"] == 0 < profile[s["conv1"]]
    assert profile.latency > 0 and profile.original_latency is None
    assert "Add, Relu" in str(profile)


def test_after_an_edit_the_model_as_loaded_is_timed_too(s):
    s.remove_normalization()
    profile = s.profile()
    assert profile.original_latency > 0 and "before the edits" in profile.verdict


def test_a_quantized_convolution_is_the_main_node_of_its_fusion(shared):
    s = gl.load(shared / "opens/face-detection-adas-0001.v11-int8.xml")
    profile = s.profile()
    assert all(profile[node] > 0 for node in s.find(type="Convolution")[:10])
    assert profile.fused[s.find(type="Relu")[0].name] == "conv1"
    assert not set(profile.fused) & set(profile.fused.values())


def test_added_kernels_count_for_the_node_that_needs_them_and_no_time_is_lost(build):
    s = build(lambda x: ops.exp(ops.abs(ops.relu(x, name="a"), name="b"), name="c"), x=[2])
    kernels = [
        Kernel("in", "Input", "", ["x"], [], 0),
        Kernel("first", "Eltwise", "jit", ["a"], ["in"], 1),
        Kernel("reorder", "Reorder", "jit", [], ["first"], 2),
        Kernel("second", "Fusion", "jit", ["c"], ["reorder"], 4),
        Kernel("reorder back", "Reorder", "jit", [], ["second"], 8),
    ]
    profile = profiling.Profile(s._graph, kernels, 1.0, 2.0)
    assert (dict(profile), profile.fused) == ({"c": 14, "a": 1, "b": 0}, {"b": "c"})
    assert "2.00 times as fast" in profile.verdict


def test_a_name_with_a_comma_keeps_its_time(build):
    weights = np.ones((256, 256), np.float32)
    s = build(lambda x: ops.matmul(x, weights, False, False, name="a,b"), x=[64, 256])
    assert s.profile()["a,b"] > 0
