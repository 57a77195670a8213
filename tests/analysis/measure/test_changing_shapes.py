"""Batches that differ in shape, and models with state, give the outputs of the export on each quick path."""

import os
import signal
from collections import UserDict

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.analysis.measure import bound_dynamic
from graphlab.analysis.measure.scorer import Scorer
from graphlab.runtime.datasets.runner import Runner
from graphlab.runtime.worker import process

pytestmark = [
    pytest.mark.usefixtures("small_groups"),
    pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning"),
]

both_ways = pytest.mark.parametrize("prefetch", [False, True])

SHAPES = [(1, 4), (2, 3), (1, 5), (1, 2), (2, 4), (3, 9), (1, 4), (2, 1), (3, 8)]


@pytest.fixture
def usual(monkeypatch):
    """The shape of the first input of each batch that ran in the usual way."""
    shapes, tensors_of = [], Runner.tensors_of

    def counted(runner, batches, refs):
        shapes.extend(next(iter(runs[0].feed.values())).shape for runs in batches)
        return tensors_of(runner, batches, refs)

    monkeypatch.setattr(Runner, "tensors_of", counted)
    return shapes


def arrays(shapes=SHAPES):
    random = np.random.default_rng(0)
    return [random.integers(-3, 4, shape).astype(np.float32) for shape in shapes]


def reused(batches):
    memory = np.empty(max(each.size for each in batches), batches[0].dtype)
    for each in batches:
        memory[: each.size] = each.ravel()
        yield memory[: each.size].reshape(each.shape)
        memory[:] = 99


def outputs_of(s, batches, prefetch):
    calls = []
    s.evaluate(iter(batches), metric=lambda outputs, _: calls.append(outputs) or 0, prefetch=prefetch)
    return [[each.tolist() for each in outputs.values()] for outputs in calls]


@both_ways
def test_outputs_of_any_shape(usual, infer, prefetch):
    x = ops.parameter([-1, -1], np.float32)
    y = ops.cum_sum(x, np.int64(0))
    ends = y, y, x, ops.reduce_sum(y, [0, 1]), ops.non_zero(x), ops.less(x, y)
    model = ov.Model([ops.result(each) for each in ends], [x])
    batches = [*arrays(), np.zeros((2, 2), np.float32)]
    expected = [[np.atleast_1d(each).tolist() for each in infer(model, batch)] for batch in batches]
    assert outputs_of(gl.load(model), reused(batches), prefetch) == expected
    # Without prefetch: the first, the next two, and each that needs more room.
    assert usual == ([] if prefetch else [(1, 4), (2, 3), (1, 5), (3, 9)])


@both_ways
def test_an_output_may_outgrow_its_room_alone(build, prefetch):
    batches = [np.float32([[1] * ones + [0] * (20 - ones)]) for ones in (1, 2, 1, 1, 9, 3, 20, 0, 20)]
    found = outputs_of(build(ops.non_zero, x=[1, 20]), batches, prefetch)
    assert found == [[np.array(each.nonzero()).tolist()] for each in batches]


def test_batches_that_need_too_much_room_run_in_the_usual_way(build, usual, monkeypatch):
    monkeypatch.setattr(bound_dynamic, "MAX_BYTES", 300)
    assert outputs_of(build(ops.negative, x=[-1, -1]), arrays(), False) == [[(-x).tolist()] for x in arrays()]
    assert usual == [(1, 4), (2, 3), (1, 5), (3, 9), (2, 1), (3, 8)]


@both_ways
@pytest.mark.parametrize("batch", [1, 2, (1, 2), (2, 8)])
def test_batches_are_split_and_filled_to_fit_the_model(prefetch, batch):
    x = ops.parameter(ov.PartialShape([batch, -1]), np.float32)
    found = outputs_of(gl.load(ov.Model([ops.negative(x)], [x])), arrays(), prefetch)
    assert found == [[(-each).tolist()] for each in arrays()]


@both_ways
def test_types_may_change_and_inputs_may_be_left_out(build, prefetch):
    s = build(lambda x, mask: ops.add(x, mask), x=[-1, -1], mask=[-1, -1])
    types = [np.float32] * 5 + [np.float64, np.int8, np.float32, np.float32]
    items = [UserDict(x=x.astype(kind), mask=x) for x, kind in zip(arrays(), types, strict=True)]
    del items[7]["mask"]
    assert outputs_of(s, items, prefetch) == [[(each["x"] + each.get("mask", 1)).tolist()] for each in items]


@both_ways
def test_an_input_of_any_type_and_rank(prefetch):
    x = ops.parameter(ov.PartialShape.dynamic(), ov.Type.dynamic)
    batches = [
        *(each.astype(np.int32) for each in arrays()),
        np.float32([[0.5]]),
        np.ones((1, 2, 2), np.int32),
    ]
    found = outputs_of(gl.load(ov.Model([ops.negative(x)], [x])), batches, prefetch)
    assert found == [[(-each).tolist()] for each in batches]


@both_ways
def test_a_later_batch_is_checked_like_the_first(prefetch):
    x = ops.parameter(ov.PartialShape([-1, (1, 9)]), np.uint8)
    s = gl.load(ov.Model([ops.convert(x, "f32")], [x]))
    good = [(np.ones(shape, np.int64), np.zeros(shape[0])) for shape in SHAPES]
    for bad, message in [
        ((np.ones((1, 10), np.int64), np.zeros(1)), r"got int64 \[1, 10\]"),
        ((np.full((1, 3), 256), np.zeros(1)), "cannot hold the int64 value 256"),
        ((np.ones((2, 3), np.int64), np.zeros(3)), "3 labels for 2 samples"),
    ]:
        with pytest.raises(gl.RunError, match=message):
            outputs_of(s, [*good, bad], prefetch)


def test_named_metrics_score_batches_together(build, usual, exported, sqnr, monkeypatch):
    def network(x):
        y = ops.relu(x, name="relu")
        return ops.concat(
            [reduce(y, [1], True) for reduce in (ops.reduce_mean, ops.reduce_min)], 1
        ) * np.float32([1, -1])

    sizes, add = [], Scorer.add
    monkeypatch.setattr(Scorer, "add", lambda *given: sizes.append(given[3].samples) or add(*given))
    s, batches, labels = build(network, x=[-1, -1]), arrays(), np.arange(16) % 3 % 2
    before = np.concatenate([exported(s, x) for x in batches])
    s.remove("relu")
    after = np.concatenate([exported(s, x) for x in batches])
    evaluation = s.evaluate(reused(batches), labels)
    expected = [(each.argmax(1) == labels).mean() for each in (before, after)]
    assert [row.score for row in evaluation.values()] == expected and expected[0] != expected[1]
    assert sizes == [5, 5, 8, 8, 3, 3]
    assert s.evaluate(reused(batches)).score == pytest.approx(sqnr(before, after))
    assert not usual


def test_a_model_that_fails_on_a_later_batch_loses_only_its_own_score(build):
    other, s = build(ops.negative, x=[-1, 4]), build(ops.relu, x=[-1, -1])
    batches = arrays([(2, 4)] * 5 + SHAPES[:6])
    labels = np.concatenate([np.maximum(x, 0).argmax(1) for x in batches])
    evaluation = s.evaluate(iter(batches), labels, other=other)
    assert (evaluation.score, evaluation.samples, evaluation["other"].score) == (1, 20, None)
    assert "[2, 3]" in evaluation["other"].error


def test_a_quantized_model_gives_the_exact_values(quantized, exported, usual):
    s, x = quantized
    batches = [x[:size] for size in (1, 2, 3, 1, 2, 4)]
    expected = [[exported(s, each).tolist()] for each in batches]
    assert outputs_of(s, batches, True) == expected and not usual
    assert outputs_of(s, batches, False) == expected and len(usual) == 3


@both_ways
@pytest.mark.parametrize("shape", [[1, 4], [1, -1], [-1, -1]])
@pytest.mark.parametrize("count", [1, 2])
def test_each_sample_of_a_stateful_model_starts_from_the_initial_state(usual, prefetch, shape, count):
    x = ops.parameter(shape, np.float32)
    state = ops.read_value(ops.constant(np.ones((1, 1), np.float32)), "total")
    total = state + ops.reduce_sum(x, [0, 1], True)
    s = gl.load(ov.Model([ops.result(total)], [ops.assign(total, "total")], [x]))
    batches = arrays([(count, 4 if shape[1] > 0 else 3 + number % 3) for number in range(80)])
    assert outputs_of(s, batches, prefetch) == [[(1 + x.sum(1, keepdims=True)).tolist()] for x in batches]
    assert len(usual) <= 3 or (count > 1 and shape[1] < 0 and not prefetch)


@both_ways
@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_a_worker_that_ends_between_batches_loses_nothing(build, prefetch):
    def batches():
        for number, each in enumerate(arrays()):
            if number == 4:
                os.kill(process._worker.process.pid, signal.SIGKILL)
            yield each

    found = outputs_of(build(ops.negative, x=[-1, -1]), batches(), prefetch)
    assert found == [[(-each).tolist()] for each in arrays()]
