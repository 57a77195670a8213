"""Running on streams, while the next batches are read, must not change any score."""

import os
import signal
from collections import deque
from copy import deepcopy
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.analysis.measure import quick_batches, streams
from graphlab.analysis.measure.variant import Variant
from graphlab.runtime.datasets import read_ahead
from graphlab.runtime.worker import process
from graphlab.runtime.worker.remote_model import RemoteModel


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    """Streams for any data set, with buffers of eight samples of the example, and parts of four."""
    for name, value in {"_CORES_PER_STREAM": 1, "_FEW_SAMPLES": 0, "_BYTES_PER_CORE": 1}.items():
        monkeypatch.setattr(streams, name, value)
    monkeypatch.setattr(streams, "_SAMPLES_PER_CORE", 4)
    monkeypatch.setattr(quick_batches, "_QUICK_WORK", 0)
    monkeypatch.setattr(read_ahead, "_MAX_BYTES", 100_000)
    monkeypatch.setattr(read_ahead, "_kept", deque(maxlen=1))


@pytest.fixture
def in_turn(monkeypatch):
    """The number of samples of each batch that did not run on streams."""
    sizes, tensors = [], Variant.tensors
    monkeypatch.setattr(Variant, "tensors", lambda self, b: sizes.extend(map(len, b)) or tensors(self, b))
    return sizes


def reused(images, labels, sizes):
    x, y, start = np.empty_like(images), np.empty_like(labels), 0
    for size in sizes:
        x[:size], y[:size] = images[start : start + size], labels[start : start + size]
        yield x[:size], y[:size]
        x[:], y[:], start = 0, 0, start + size


@pytest.mark.filterwarnings("ignore:This edit changed the output")
@pytest.mark.parametrize("batch", [-1, 1, 3])
def test_scores_are_those_of_the_export(s, data, exported, sqnr, in_turn, batch):
    images, labels = data
    before = exported(s, images)
    s.remove("relu2")
    after = exported(s, images)
    s.reshape([batch, 3, 32, 32])
    sizes = (1, 2, 3, 19, 2, 8, 9)
    evaluation = s.evaluate(reused(*data, sizes))
    assert (evaluation.samples, evaluation["original"].score) == (44, (before.argmax(1) == labels).mean())
    assert evaluation.score == (after.argmax(1) == labels).mean() < 1
    assert s.evaluate(reused(*data, sizes), metric="sqnr").score == pytest.approx(sqnr(before, after), 1e-4)
    # A batch is split for the buffer only if the runs stay the same.
    assert set(in_turn) == ({19, 9} if batch == 3 else set())


def test_a_metric_function_gets_the_batches_of_an_array_in_order(s, data, exported, in_turn):
    labels, calls = [[object()] * (number % 2) for number in range(44)], []
    before = exported(s, data[0])
    s.remove("relu2")
    s.evaluate(data[0], labels, metric=lambda *given: calls.append(given) or 0, batch_size=2)
    for turn, expected in enumerate((exported(s, data[0]), before)):
        outputs = np.concatenate([outputs["probabilities"] for outputs, _ in calls[turn::2]])
        np.testing.assert_allclose(outputs, expected, atol=1e-5)
        assert [each for _, given in calls[turn::2] for each in given] == labels
    assert not in_turn


@pytest.mark.filterwarnings("ignore:This edit changed the output")
@pytest.mark.parametrize("batch", [-1, 1])
@pytest.mark.parametrize("cores", [0, 1])
def test_with_prefetch_a_metric_function_gets_the_batches_as_given(
    s, data, exported, monkeypatch, batch, cores
):
    monkeypatch.setattr(streams, "_CORES_PER_STREAM", cores)
    before, sizes, calls = exported(s, data[0]), (1, 2, 3, 1, 19, 2, 2, 5, 9), []
    s.remove("relu2")
    after = exported(s, data[0])
    s.reshape([batch, 3, 32, 32])
    s.evaluate(reused(*data, sizes), metric=lambda *given: calls.append(deepcopy(given)) or 0, prefetch=True)
    for turn, expected in enumerate((after, before)):
        outputs = [outputs["probabilities"] for outputs, _ in calls[turn::2]]
        labels = [labels for _, labels in calls[turn::2]]
        assert tuple(map(len, outputs)) == tuple(map(len, labels)) == sizes
        np.testing.assert_allclose(np.concatenate(outputs), expected, atol=1e-5)
        np.testing.assert_array_equal(np.concatenate(labels), data[1])


def test_the_end_of_a_batch_is_filled_and_needs_no_other_compiled_model(s, data, exported, monkeypatch):
    """A dynamic model would take more memory with each larger remainder."""
    jobs, start, seen = [], RemoteModel.start_async, []
    monkeypatch.setattr(RemoteModel, "start_async", lambda self, *new: jobs.extend(new) or start(self, *new))
    s.evaluate(data[0][:16], metric=lambda outputs, _: seen.extend(outputs.values()) or 0, batch_size=7)
    assert [(len(job.inputs[0]), job.batch_size) for job in jobs] == [(7, 4), (7, 4), (2, 4)]
    np.testing.assert_allclose(np.concatenate(seen), exported(s, data[0][:16]), atol=1e-5)


@pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")
def test_no_model_is_compiled_again_for_each_batch(s, data):
    for name in ("relu1", "relu2", "relu3", "relu4"):
        s.replace(name, "Gelu")
        s.checkpoint(name)
        s.checkout("original")
    s.cut(inputs=["pool1"])
    s.checkpoint("cut")
    s.checkout("original")
    s.remove("bias1")
    s.checkpoint("bias")
    s.remove("bias4")
    counts, counter = [], gl.example()._runtime.remote()
    for batches in (2, 2, 4):
        counts.append(counter.compilations())
        s.evaluate(reused(*data, [7] * batches), checkpoints=True, metric=lambda *_: 0)
    assert counter.compilations() - counts[2] == counts[2] - counts[1]


def test_images_from_a_folder(s, folder, data, exported, in_turn):
    s.remove("relu2")
    right = exported(s, data[0][:16].astype(np.uint8).astype(np.float32)).argmax(1) == data[1][:16]
    assert s.evaluate(folder, batch_size=5).score == right.mean() < 1
    assert not in_turn


def test_converted_inputs_outlast_the_next_request(build, exported, sqnr, monkeypatch, in_turn):
    def overwriting(worker, request):
        if request[0] == "start_async" and worker._buffer:
            np.frombuffer(worker._buffer, np.uint8, 4096)[:] = 0
        return ask(worker, request)

    ask = process.Worker.ask
    monkeypatch.setattr(process.Worker, "ask", overwriting)
    monkeypatch.setattr(process, "_SMALL", 1)
    s, other = (build(op, x=[-1, 50]) for op in (ops.tanh, lambda x: ops.softmax(x, 0)))
    batches = np.random.default_rng(0).standard_normal((9, 3, 50))
    outputs = [np.array([exported(each, np.float32(x)) for x in batches]) for each in (other, s)]
    assert s.evaluate(iter(batches), other=other).score == pytest.approx(sqnr(*outputs), 1e-5)
    assert not in_turn


def test_a_quantized_model_keeps_all_threads(quantized, exported, sqnr, in_turn, monkeypatch):
    """With another number of threads, some values would be rounded to another step."""
    jobs, start = [], RemoteModel.start_async
    monkeypatch.setattr(RemoteModel, "start_async", lambda self, *new: jobs.extend(new) or start(self, *new))
    s, x = quantized
    before = exported(s, x)
    s.remove("relu1")
    assert s.evaluate(x, batch_size=2).score == pytest.approx(sqnr(before, exported(s, x)), abs=1e-9)
    assert {(job.settings.streams, job.alternate.streams) for job in jobs} == {(1, 1)}
    assert not in_turn


def test_outputs_whose_shape_differs_between_samples_are_not_joined(build):
    s = build(lambda x: ops.convert(ops.non_zero(x), "f32"), x=[1, 3])
    assert s.evaluate(iter(np.float32([[[1, 0, 0]], [[1, 1, 0]], [[1, 1, 1]]]))).samples == 3


def test_random_values_are_drawn_in_the_order_of_the_samples(build, in_turn):
    limits = np.float32(0), np.float32(1)
    s = build(lambda x: ops.add(x, ops.random_uniform([1, 3], *limits, "f32", 1, 2)), x=[1, 3])
    s.evaluate(np.zeros((5, 3), np.float32))
    assert in_turn == [5]


def test_a_worker_that_ends_between_batches_loses_nothing(s, data):
    def batches():
        for number, batch in enumerate(reused(*data, [4] * 11)):
            if number in (5, 9):
                process.stop()
            yield batch

    evaluation = s.evaluate(batches())
    assert (evaluation.samples, evaluation.score) == (44, 1)


def test_a_crash_is_blamed_on_the_model_that_caused_it(s, data, monkeypatch):
    s.remove("relu2")
    expected, call, running = s.evaluate(*data).score, RemoteModel._call, set()
    faulty = s._runtime.original.remote()

    def crashing(self, method, *rest, **named):
        with process.worker() as worker:
            if method == "infer" and (self is faulty or worker in running):
                monkeypatch.setattr(worker, "shared", lambda *_, **__: kill(worker) or ())
            if method == "wait" and worker in running:
                raise gl.RunError("The worker was restarted.")
            result = call(self, method, *rest, **named)
            if method == "start_async" and self is faulty:
                running.add(worker)
            return result

    def kill(worker):
        os.kill(worker.process.pid, signal.SIGKILL)

    monkeypatch.setattr(RemoteModel, "_call", crashing)
    evaluation = s.evaluate(reused(*data, [4] * 11))
    assert evaluation.score == expected
    assert "crashed" in evaluation["original"].error


def test_the_buffers_are_kept_but_never_shared():
    with read_ahead.read_ahead() as first:
        pass
    with read_ahead.read_ahead() as second, read_ahead.read_ahead() as third:
        assert first is second is not third
    Path(first._files[0].path).unlink()
    with read_ahead.read_ahead() as fourth:
        assert fourth is not first
    fourth._owner += 1
    with read_ahead.read_ahead() as in_forked_child:
        assert in_forked_child is not fourth


@pytest.mark.parametrize(("size", "usual"), [(10, False), (100_000, True)])
def test_a_large_state_is_not_copied_for_many_requests(in_turn, size, usual):
    x = ops.parameter([1, 1], np.float32)
    state = ops.read_value(ops.constant(np.ones((1, size), np.float32)), "state") + x
    model = ov.Model([ops.result(ops.reduce_max(state, [1], True))], [ops.assign(state, "state")], [x])
    score = (
        gl.load(model).evaluate(np.float32([[1], [5]]), metric=lambda out, _: sum(out.values()).mean()).score
    )
    assert (score, bool(in_turn)) == (4, usual)
