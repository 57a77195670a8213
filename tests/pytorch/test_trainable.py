import subprocess
import sys

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.graph.graph import Graph
from graphlab.pytorch.to_torch.trainable import trainable

LEARNED = np.random.default_rng(0).normal(size=(4, 4)).astype("f")
ANGLES = np.arange(4, dtype="f")[:, None] * np.float32([1, 0.1, 0.01, 0.001])


def rotary(x, c):
    angles = ops.multiply(x, c)
    return ops.add(ops.sin(angles), ops.cos(angles))


def after_one_unit(x, c):
    return ops.add(ops.matmul(x, ops.transpose(ops.slice(x, [0], [1], [1]), [1, 0]), False, False), c)


@pytest.mark.parametrize(
    ("use", "value", "trains"),
    [
        pytest.param(ops.add, np.zeros(4), True, id="a new bias"),
        pytest.param(ops.multiply, np.ones(4), True, id="a new scale"),
        pytest.param(ops.add, LEARNED, True, id="a position embedding"),
        pytest.param(after_one_unit, np.zeros(1), True, id="the bias of one unit"),
        pytest.param(
            lambda x, c: ops.matmul(x, ops.transpose(c, [1, 0]), False, False), LEARNED, True, id="transposed"
        ),
        pytest.param(lambda x, c: ops.concat([c, x], 0), LEARNED[:1], True, id="a class token"),
        pytest.param(ops.prelu, [0.1734], True, id="a learned slope"),
        pytest.param(ops.prelu, [0.1], False, id="a leaky slope"),
        pytest.param(ops.add, 1e-5, False, id="an epsilon"),
        pytest.param(ops.multiply, 0.125, False, id="a temperature"),
        pytest.param(ops.power, LEARNED[0], False, id="exponents"),
        pytest.param(ops.add, np.triu(np.full((4, 4), -np.inf), 1), False, id="a causal mask"),
        pytest.param(ops.add, [0, 0, -1e4, -1e4], False, id="a padding mask"),
        pytest.param(ops.add, np.arange(16).reshape(4, 4) + 0.5, False, id="a grid of anchors"),
        pytest.param(rotary, ANGLES[1], False, id="rotary frequencies"),
        pytest.param(ops.multiply, np.cos(ANGLES), False, id="a rotary table"),
        pytest.param(lambda x, c: ops.concat([c, x], 0), np.zeros((1, 4)), False, id="padding"),
    ],
)
def test_a_constant_is_classified_by_its_use(use, value, trains):
    x = ops.parameter([4, 4], np.float32)
    graph = Graph(ov.Model([use(x, ops.constant(np.array(value, "f"), name="c"))], [x]))
    assert trainable(graph) == ({"c": np.size(value)} if trains else {})


def test_the_count_is_that_of_the_modules_parameters(network):
    _, s, _ = network
    s.freeze(s.find(type="MatMul")[-1], lock=False)
    assert sum(trainable(s._graph).values()) == sum(p.numel() for p in s.to_torch().parameters())


def test_a_shared_constant_is_frozen_if_any_consumer_is():
    x, weight = ops.parameter([4, 4], np.float32), ops.constant(LEARNED, name="shared")
    s = gl.load(
        ov.Model([ops.matmul(ops.matmul(x, weight, False, False), weight, False, False, name="last")], [x])
    )
    assert trainable(s._graph) == {"shared": 16}
    s.freeze("last")
    assert trainable(s._graph) == {}


def test_it_needs_no_torch():
    code = "import sys; sys.modules['torch'] = None; import graphlab.pytorch.to_torch.trainable"
    subprocess.run([sys.executable, "-c", code], check=True)
