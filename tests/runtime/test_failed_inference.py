"""An inference that fails gives an error, and leaves no trace in later ones."""

import os

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.analysis.measure import streams
from graphlab.pytorch.compile import compile_here
from graphlab.runtime.worker import process


def ones(*lengths):
    return [np.ones((1, length), np.float32) for length in lengths]


@pytest.fixture
def model():
    """The sum of two inputs, which must have the same length."""
    a, b = inputs = [ops.parameter([-1, -1], np.float32) for _ in range(2)]
    x = ops.cum_sum(a, np.int64(1)) + ops.cum_sum(b, np.int64(1))
    for _ in range(10):
        x = ops.cum_sum(x, np.int64(0))
    return ov.Model([x], inputs)


@pytest.fixture(params=["all cores", "one core"])
def cores(request):
    if request.param == "all cores":
        yield
        return
    if not hasattr(os, "sched_setaffinity"):
        pytest.skip("limits the worker to one core")
    allowed = os.sched_getaffinity(0)
    process.stop()
    os.sched_setaffinity(0, {min(allowed)})
    with process.worker():
        os.sched_setaffinity(0, allowed)
    yield
    process.stop()


def test_a_failure_is_an_error_and_good_inputs_run_again(model, cores, monkeypatch):
    monkeypatch.setattr(streams, "_CORES_PER_STREAM", 1)
    s, good, bad = gl.load(model), ones(3, 3), ones(3, 2)

    def metric(outputs, _):
        return next(iter(outputs.values())).sum() + len(good) - 2

    batches = [ones(length, length) for length in (3, 2, 4, 3, 2)]
    for fail in (
        lambda: s.run(bad),
        lambda: s.evaluate(iter([*batches, bad]), metric=metric),
        lambda: s.evaluate(iter([*batches, bad]), metric=metric, prefetch=True),
    ):
        assert s.evaluate(iter([good] * 3), metric=metric).score == 12
        with pytest.raises(gl.RunError, match="Add"):
            fail()
        assert [each.tolist() for each in s.run(good).values()] == [[[2, 4, 6]]]


def test_a_value_may_be_the_cause_with_static_shapes(cores, monkeypatch):
    monkeypatch.setattr(streams, "_CORES_PER_STREAM", 1)
    shape = ops.parameter([1, 2], np.int64)
    table = ops.reshape(np.arange(6, dtype=np.float32), ops.squeeze(shape, [0]), False)
    s = gl.load(ov.Model([ops.reduce_sum(table, [0, 1], True)], [shape]))
    batches = np.array([[[2, 3]], [[3, 2]], [[1, 6]], [[4, 4]]])
    with pytest.raises(gl.RunError, match=r"[Rr]eshape"):
        s.evaluate(iter(batches), metric=lambda *_: len(batches))


def test_a_model_in_this_process_raises_too(model):
    compiled = compile_here(model, {"INFERENCE_NUM_THREADS": 1})
    assert compiled(ones(2, 2))[0].tolist() == [[2, 4]]
    with pytest.raises(RuntimeError, match="Add"):
        compiled(ones(3, 2))
