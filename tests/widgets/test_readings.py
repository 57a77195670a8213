"""Small outputs as numbers."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.widgets.panels.readings import as_numbers
from graphlab.widgets.vdom import flatten

BOX = [0.1, 0.2, 0.3, 0.4]
DETECTIONS = [[0, 1, 0.5, *BOX], [0, 2, 0.9, *BOX], [-1, 0, 0, *BOX], [0, 1, 1.0, *BOX]]


def read(values, labels=None, node="last"):
    array = np.array(values, np.float32)
    x = ops.parameter(array.shape, np.float32, name="x")
    model = ov.Model([ops.abs(x, name="last")], [x])
    if labels:
        model.set_rt_info(labels, ["model_info", "labels"])
    found = list(flatten(as_numbers(gl.load(model)._graph, (node, 0), array)))
    return (
        ["|".join(cell.text for cell in row.children) for row in found[0].children[1].children]
        if found
        else []
    )


@pytest.mark.parametrize(
    ("values", "labels", "expected"),
    [
        ([[0.1, 0.7, 0.2]], "a b c", ["b (1)|0.7", "c (2)|0.2", "a (0)|0.1"]),
        ([[[[0.1]], [[0.7]]]], ["a", "b"], ["b (1)|0.7", "a (0)|0.1"]),
        ([[0.1, 0.7]], "background a b", ["1|0.7", "0|0.1"]),
        ([[0.1, 0.9], [0.8, 0.2]], "a b", ["0|b (1)|0.9", "1|a (0)|0.8"]),
        ([[1, 2], [3, 4]], None, ["0|1|2", "1|3|4"]),
        ([[DETECTIONS]], "none a", ["2|0.900|0.10|0.20|0.30|0.40", "a (1)|0.500|0.10|0.20|0.30|0.40"]),
        (np.ones((1, 2, 3, 3)), "a b", []),
    ],
)
def test_an_output_reads_as_numbers(values, labels, expected):
    assert read(values, labels) == expected


def test_an_inner_tensor_gets_no_class_names():
    assert read([[0.1, 0.7]], "a b", node="x") == []
