import copy
import json
import random

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")

ODD = [None, True, 0, 1, -1, 2, 7, 2**31 - 1, 2**63, 1e308, float("nan"), 0.5, "", "x", "\ud800", "\0", "<b>"]
ODD += [[], [0], [1], [1, 1], [2**31 - 1] * 2, [[]], {}, "int8", "boolean", "bfloat16", "double", "div"]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """One of every type of node."""
    x, ones = ops.parameter([1, 2, 4, 4], np.float32), np.ones((1, 2, 1, 1), np.float32)
    y = ops.convolution(x, np.ones((2, 2, 3, 3), np.float32), [1, 1], [1, 1], [1, 1], [1, 1])
    y = ops.batch_norm_inference(ops.clamp(y, -1, 6), *[ones.ravel()] * 4, 1e-5)
    y = ops.mvn((ops.swish(y) - ones) * ones * ones + ones, [3], True, 1e-5, "inside_sqrt")
    y = ops.matmul(y, np.ones((4, 3), np.float32), False, False) + np.float32([2])
    path = tmp_path_factory.mktemp("fuzz") / "case.json"
    gl.load(ov.Model([ops.result(y)], [x])).export(path)
    return path, json.loads(path.read_text())


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def opens(path):
    try:
        gl.load(path)
    except gl.LoadError as error:
        assert ".cpp" not in str(error) and ".hpp" not in str(error) and "\n" not in str(error)
        return False
    return True


@pytest.mark.parametrize("with_files", [True, False])
def test_a_graph_with_invalid_values_opens_or_is_rejected_with_a_reason(bundle, tmp_path, with_files):
    path, graph = bundle
    path, chance, opened = path if with_files else tmp_path / path.name, random.Random(with_files), 0
    assert len({node["type"] for node in graph["nodes"]}) == 6
    for _ in range(400):
        changed = copy.deepcopy(graph)
        for holder, key in chance.sample(list(slots(changed)), chance.choice([1, 1, 2, 3])):
            if isinstance(holder, dict) and chance.random() < 0.15:
                del holder[key]
            else:
                holder[key] = chance.choice(ODD)
        path.write_text(json.dumps(changed))
        opened += opens(path)
    assert 0 < opened < 400


def test_a_graph_with_damaged_bytes_opens_or_is_rejected_with_a_reason(bundle):
    path, graph = bundle
    chance, opened = random.Random(0), 0
    for _ in range(200):
        data = bytearray(json.dumps(graph).encode())
        data[chance.randrange(len(data))] = chance.randrange(256)
        path.write_bytes(data[: chance.choice([None, None, chance.randrange(len(data))])])
        opened += opens(path)
    assert 0 < opened < 200
