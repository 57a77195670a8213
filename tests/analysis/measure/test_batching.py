"""Reading batches ahead and splitting them must not change any score."""

from collections import deque

import numpy as np
import openvino.opset13 as ops
import pytest

from graphlab.analysis.measure import quick_batches, streams
from graphlab.analysis.measure.scorer import Scorer
from graphlab.runtime.datasets import read_ahead, split


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(read_ahead, "_SECONDS", 1e6)
    monkeypatch.setattr(split, "_BYTES_PER_CORE", 1)
    monkeypatch.setattr(split, "_CORES", 1)
    monkeypatch.setattr(quick_batches, "_QUICK_WORK", 0)
    monkeypatch.setattr(read_ahead, "_kept", deque(maxlen=1))


@pytest.mark.parametrize("room", [10 << 20, 100_000])
def test_a_generator_may_reuse_its_arrays(s, data, exported, monkeypatch, room):
    def batches():
        x, y, start = np.empty_like(images), np.empty_like(labels), 0
        for size in (1, 2, 3, 9, 2, 4, 3):
            x[:size], y[:size] = images[start : start + size], labels[start : start + size]
            yield x[:size], y[:size]
            x[:], y[:], start = 0, 0, start + size

    monkeypatch.setattr(read_ahead, "_MAX_BYTES", room)
    monkeypatch.setattr(streams, "_CORES_PER_STREAM", 0)
    images, labels = data[0][:24], data[1][:24]
    s.remove("relu2")
    evaluation = s.evaluate(batches())
    assert evaluation["original"].score == 1
    assert evaluation.score == (exported(s, images).argmax(1) == labels).mean() < 1


@pytest.mark.parametrize(("axis", "joined"), [(1, [6, 4, 2]), (0, [2] * 6)])
def test_small_batches_of_one_shape_are_joined_unless_samples_are_combined(
    build, exported, sqnr, monkeypatch, axis, joined
):
    sizes, add = [], Scorer.add
    monkeypatch.setattr(Scorer, "add", lambda *given: sizes.append(given[3].samples) or add(*given))
    other = build(lambda x: ops.softmax(x, axis), x=[-1, -1])
    s = build(lambda x: ops.sigmoid(x), x=[-1, -1])
    random = np.random.default_rng(0)
    batches = [random.standard_normal((2, width), np.float32) for width in (3, 3, 3, 5, 5, 3)]
    outputs = (np.concatenate([exported(each, x).ravel() for x in batches]) for each in (other, s))
    assert s.evaluate(iter(batches), other=other).score == pytest.approx(sqnr(*outputs), abs=1e-4)
    assert sizes == joined


def test_a_generator_may_run_the_model_itself(s, data):
    def batches():
        for start in range(0, 24, 4):
            images = data[0][start : start + 4]
            assert s.evaluate(images, data[1][start : start + 4]).score == 1
            yield images, s.run(np.tile(images, (4, 1, 1, 1)))["probabilities"][:4].argmax(1)

    assert s.evaluate(batches()).score == 1


def test_a_metric_function_gets_each_whole_batch_before_the_next_is_read(s, data):
    events = []

    def batches():
        for _ in range(3):
            events.append("read")
            yield np.tile(data[0][:8], (5, 1, 1, 1))

    s.evaluate(batches(), metric=lambda outputs, _: events.append(len(outputs["probabilities"])) or 0)
    assert events == ["read", 40] * 3


def test_with_prefetch_a_generator_is_read_before_the_metric_function_is_called(s, data):
    events = []
    batches = (events.append("read") or data[0][:8] for _ in range(3))
    s.evaluate(
        batches, metric=lambda outputs, _: events.append(len(outputs["probabilities"])) or 0, prefetch=True
    )
    assert events == ["read"] * 3 + [8] * 3


def test_the_buffers_are_as_full_after_1000_samples_as_after_more(s, data, monkeypatch):
    monkeypatch.setattr(streams, "_CORES_PER_STREAM", 1)
    used = []
    for count in (1000, 4000):
        s.evaluate(data[0][:25] for _ in range(count // 25))
        used.append([buffer._allocated for buffer in read_ahead._kept[0]._buffers])
    assert used[0] == used[1] and sum(used[1]) < 13e6


def test_batches_that_cannot_be_joined_take_only_their_own_room(s, data):
    s.evaluate(((data[0][:2], [{}, {}]) for _ in range(3)), metric=lambda *_: 0, prefetch=True)
    assert max(buffer._allocated for buffer in read_ahead._kept[0]._buffers) <= data[0][:6].nbytes


def dense(x):
    return ops.matmul(
        ops.reshape(x, [0, -1], True), np.arange(64, dtype=np.float32).reshape(32, 2), False, False
    )


def pooled(x):
    return ops.max_pool(x, [1, 1], [1, 1], [0, 0], [0, 0], [2, 2])


@pytest.mark.parametrize(
    ("network", "apart"),
    [
        (dense, True),
        (lambda x: ops.concat([x, ops.relu(x)], -3), True),
        (lambda x: ops.subtract(x, ops.reduce_mean(x, [-1, 2], True)), True),
        (lambda x: ops.gather(pooled(x).output(0), [1, 0], 1), True),
        (lambda x: ops.convert(pooled(x).output(1), "f32"), False),
        (lambda x: ops.subtract(x, ops.reduce_mean(x, [-4], True)), False),
        (lambda x: ops.softmax(x, -4), False),
        (lambda x: ops.concat([x, x], 0), False),
        (lambda x: ops.reshape(x, [-1, 16], False), False),
        (lambda x: ops.cum_sum(x, 0), False),
        (lambda x: ops.mvn(x, [0, 2, 3], True, 1e-5, "inside_sqrt"), False),
        (lambda x: ops.add(ops.reduce_sum(x, [2, 3], True), ops.reshape(x, [-1, 32], False)), False),
        (lambda x: ops.matmul(dense(x), dense(x), False, True), False),
    ],
)
def test_only_a_model_that_keeps_samples_apart_gets_parts_of_a_batch(build, exported, network, apart):
    s, x = (
        build(network, x=[-1, 2, 4, 4]),
        np.random.default_rng(0).standard_normal((50, 2, 4, 4), np.float32),
    )
    assert split.keeps_samples_apart(s._graph, [s.outputs[0]._ref]) == apart
    seen = []
    s.evaluate(iter([x]), metric=lambda outputs, _: seen.extend(outputs.values()) or 0)
    np.testing.assert_allclose(seen[0], exported(s, x), rtol=1e-5, atol=1e-4)
