import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.layout.style.color_by import by_weight_bytes
from tests.layout.samples import state_of


def sliced_weight():
    x, packed = ops.parameter([1, 4], name="x"), ops.constant(np.ones((4, 8), np.float32))
    halves = [ops.slice(packed, [start], [start + 4], [1], [1]) for start in (0, 4)]
    first = ops.matmul(x, halves[0], False, False, name="first")
    return ov.Model([ops.matmul(first, halves[1], False, False, name="second")], [x])


def test_a_weight_counts_once_however_many_nodes_it_passes():
    summary = gl.load(sliced_weight()).summary()
    assert {row.name: row.parameters for row in summary.layers if row.parameters} == {"first": 32}
    assert sum(row.weight_bytes for row in summary.layers) == summary.weight_bytes == 32 * 4 + 8 * 8
    state = state_of(sliced_weight())
    state.scene()
    texts = {key: text for key, (_, text) in by_weight_bytes(state)["items"].items()}
    assert texts == {"nfirst": "160 B", "nsecond": "32 B"}


def test_the_summary_names_the_heaviest_layer():
    assert "'first' has the most parameters: 32." in str(gl.load(sliced_weight()).summary())


def test_pandas_takes_the_records():
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame(gl.load(sliced_weight()).summary().layers).set_index("name")
    assert table.loc["second", ["type", "shape", "multiply_adds"]].tolist() == ["MatMul", (1, 4), 16]
