"""Values that would crash the kernel or the worker, and a seeded sample of the sweep that finds them."""

import os
import signal
import sys
from collections import Counter

import numpy as np
import openvino as ov
import pytest
from openvino import opset13 as ops

import graphlab as gl
from tests.edits.laws import refused
from tests.edits.validate import typos
from tests.edits.validate.typo_cases import Case

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")
forks = pytest.mark.skipif(sys.platform != "linux", reason="the sweep forks")


@pytest.fixture
def s():
    x = ops.parameter([1, 4, 6, 6], np.float32, name="x")
    return gl.load(ov.Model([ops.relu(x, name="relu")], [x]))


def lstm(s, lengths=(2,), **attributes):
    x, state, *weights = (np.ones(shape) for shape in [(1, 2, 3), (1, 1, 4), (1, 16, 3), (1, 16, 4), (1, 16)])
    attributes = {"hidden_size": 4, "direction": "forward"} | attributes
    return s.add("LSTMSequence", x, state, state, list(lengths), *weights, **attributes)


POOL = {"pads_begin": [0, 0], "pads_end": [0, 0], "exclude_pad": True}
ROIS = {"pooled_h": 2, "pooled_w": 2, "spatial_scale": 1}
BAD = {
    "each of 'strides' must be 1 or more": lambda s: s.add(
        "AvgPool", "x", kernel=[2, 2], strides=[0, 1], **POOL
    ),
    "each of 'kernel' must be 1,000,000 or less": lambda s: s.add(
        "AvgPool", "x", kernel=[2**31 - 1] * 2, strides=[1, 1], auto_pad="same_upper", **POOL
    ),
    "'keep_top_k' cannot be empty": lambda s: s.add(
        "DetectionOutput", *"xxx", keep_top_k=[], nms_threshold=1
    ),
    "'output_roi' must be a list of 2": lambda s: s.add("ROIPooling", "x", [[0] * 5], output_roi=[], **ROIS),
    "'num_splits' must be 65,536 or less": lambda s: s.add("Split", "x", 1, num_splits=2**40),
    "must be a number, not nan": lambda s: s.add("Elu", "x", alpha=np.nan),
    "'activations' must be a list of 3": lambda s: lstm(s, activations=[]),
    "hidden_size of 5, and weights for 4": lambda s: lstm(s, hidden_size=5),
    "sequence lengths from 0 to 2": lambda s: lstm(s, lengths=[100_000]),
    "8 bits or more": lambda s: s.add("Range", 0, 4, 1, output_type="u2"),
    "cannot pad a constant": lambda s: s.add(
        "Interpolate",
        np.ones((4, 4)),
        [8, 8],
        mode="nearest",
        shape_calculation_mode="sizes",
        pads_end=[1, 1],
    ),
    "needs 5 channels and would get 4": lambda s: s.add(
        "RegionYolo", "x", axis=1, end_axis=1, coords=2, classes=2, num=1
    ),
    "input 1 cannot be empty": lambda s: s.add("RDFT", "x", []),
    "a scalar has no axis": lambda s: s.add("Unique", 2, 0),
    "do not fit": lambda s: s.add("opset1.Gather", 1.5, 2**40, s.add("ReduceSum", "x", [0, 1, 2, 3])),
    "divided by 0": lambda s: s.add("FloorMod", s.add("ShapeOf", "x"), 0),
    "outside the axis of size 4": lambda s: s.add("ScatterUpdate", s.add("ShapeOf", "x"), [9], [1], 0),
    "outside the axis of size 1": lambda s: s.add("GatherND", "x", [[7]]),
    "would read an empty tensor": lambda s: s.add("Gather", "x", [], 1),
    "'relu' would read an empty tensor": lambda s: s.reshape({"x": [1, 0, 6, 6]}),
    "an axis twice": lambda s: s.add("ReduceSum", "x", [1, -3]),
    "axes from -4 to 3": lambda s: s.add("CumSum", "x", 7),
    "a k from 1 to 4": lambda s: s.add("TopK", "x", 100_000, axis=1, mode="max", sort="value"),
    "sizes of 0 or more": lambda s: s.add("Broadcast", 1.5, [1, -7], mode="numpy"),
    "one 'density' for each": lambda s: s.add("PriorBox", [2, 2], [8, 8], fixed_size=[7]),
    "'Broadcast_1' would make a tensor that is too large": lambda s: s.add(
        "Broadcast", 1.5, [2**31 - 1], mode="numpy"
    ),
    "'Tile_1' would make a tensor that is too large": lambda s: s.add("Tile", "x", [100_000] * 2),
}


@pytest.mark.parametrize("reason", BAD)
def test_a_value_that_would_crash_is_rejected(s, reason):
    def edit(s):
        with s.transaction():
            BAD[reason](s)

    refused(s, edit, reason)


@pytest.mark.parametrize(
    ("operator", "operands", "value", "reason"),
    [
        ("RDFT", [[2, 3]], [], "cannot be empty"),
        ("VariadicSplit", [1, [2, 2]], [1, 1, 2], "number of outputs would change"),
        ("ScatterElementsUpdate", [[[[[0]]]], [[[[1.5]]]], 1], [], "cannot be empty"),
    ],
)
def test_a_constant_of_an_existing_node_is_checked_too(s, operator, operands, value, reason):
    node = s.add(operator, "x", *operands)
    refused(s, lambda s: s.set_value(node.inputs[-1], value), reason)
    assert len(node.outputs) <= 2


def test_an_average_pool_runs_without_dilations(s):
    s.replace("relu", "AvgPool", kernel=[6, 6], strides=[1, 1], **POOL)
    np.testing.assert_allclose(s.run(np.full((1, 4, 6, 6), 2)).popitem()[1].ravel(), [2] * 4)


def test_an_empty_cache_may_be_concatenated():
    past, new = (ops.parameter([1, -1, 2], np.float32, name=name) for name in ("past", "new"))
    s = gl.load(ov.Model([ops.concat([past, new], 1)], [past, new]))
    s.reshape({"past": [1, 0, 2], "new": [1, 1, 2]})
    assert s.run([np.ones((1, 0, 2)), [[[3, 4]]]]).popitem()[1].tolist() == [[[3, 4]]]


def test_a_fault_in_the_loaded_model_does_not_block_edits():
    x = ops.parameter([1, 4], np.float32, name="x")
    s = gl.load(ov.Model([ops.reduce_sum(x, [1, 1], name="twice")], [x]))
    s.reshape({"x": [2, 4]})
    assert s.outputs[0].shape == (2,)


@forks
def test_the_sweep_reports_a_crash_and_continues(s):
    cases = [Case("", "add", (lambda x: os.kill(os.getpid(), signal.SIGSEGV), "x"), {})]
    cases.append(Case("", "add", ("Sparkle", "x"), {}))
    outcomes = [outcome for _, outcome in typos.sweep([(s, case) for case in cases])]
    assert outcomes == ["the kernel died in the edit, with status -11", "rejected"]


@forks
@pytest.mark.sweep
@pytest.mark.parametrize(("part", "share"), [("real", 0.012), ("alone", 0.03), ("schemas", 0.04)])
def test_typos_are_rejected_or_run(part, share):
    outcomes = list(typos.sweep(typos.jobs_of(part, 0, share)))
    assert [f"{case} -> {outcome}" for case, outcome in outcomes if typos.is_fault(outcome)] == []
    counts = Counter(outcome for _, outcome in outcomes)
    assert counts["rejected"] and counts["ran"]
