"""A metric function that is called before the next batch is read gets the outputs of the export."""

import os
import signal
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from PIL import Image

import graphlab as gl
from graphlab.analysis.measure import bound, bound_dynamic, streams
from graphlab.runtime.worker import process
from graphlab.runtime.worker.remote_model import RemoteModel

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    for name, value in {"_CORES_PER_STREAM": 1, "_BYTES_PER_CORE": 1, "_SAMPLES_PER_CORE": 2}.items():
        monkeypatch.setattr(streams, name, value)


@pytest.fixture
def unbound(monkeypatch):
    """The number of samples of each batch that did not run in the places of the first."""
    sizes, tensors = [], bound_dynamic.DynamicVariant.tensors
    monkeypatch.setattr(
        bound_dynamic.DynamicVariant, "tensors", lambda v, b, f: sizes.append(len(b)) or tensors(v, b, f)
    )
    return sizes


@pytest.fixture
def jobs(monkeypatch):
    """Those that were bound."""
    found, bind = [], RemoteModel.bind
    monkeypatch.setattr(RemoteModel, "bind", lambda *given: found.append(given[1]) or bind(*given))
    return found


def outputs_of(s, batches):
    """The outputs of each call. They are kept, so one that shares memory with a later call would be wrong."""
    calls = []
    s.evaluate(iter(batches), metric=lambda outputs, _: calls.append(list(outputs.values())) or 0)
    return calls


def assert_as_exported(s, batches, calls, infer, folder):
    s.export(folder / "model.xml")
    model = ov.Core().read_model(folder / "model.xml", config={"ENABLE_MMAP": False})
    for batch, outputs in zip(batches, calls, strict=True):
        for output, expected in zip(outputs, infer(model, batch), strict=True):
            np.testing.assert_array_equal(output, np.atleast_1d(expected), strict=True)


@pytest.mark.parametrize(
    ("batch", "size", "cores", "usual"),
    [
        (-1, 3, 1, [2]),
        (-1, 7, 1, [2]),
        (-1, 3, 0, [2]),
        (1, 1, 1, [2]),
        (1, 3, 1, [2]),
        (3, 3, 1, [2]),
        (4, 3, 1, [3, 2, 3]),
    ],
)
def test_each_model_gets_each_batch(s, data, exported, unbound, monkeypatch, batch, size, cores, usual):
    monkeypatch.setattr(streams, "_CORES_PER_STREAM", cores)
    sizes = size, size, 2, size
    images = data[0][: sum(sizes)]
    before = exported(s, images)
    s.remove("relu2")
    after = exported(s, images)
    s.reshape([batch, 3, 32, 32])
    calls = outputs_of(s, np.split(images, np.cumsum(sizes)[:-1]))
    for turn, expected in enumerate((after, before)):
        assert tuple(len(output) for (output,) in calls[turn::2]) == sizes
        np.testing.assert_allclose(np.concatenate([each for (each,) in calls[turn::2]]), expected, atol=1e-5)
    # The original has a dynamic batch size, so only the short batch does not fit it.
    assert sorted(unbound) == sorted([*usual, 2])


def test_scores_are_weighted_and_an_edited_input_is_converted(s, data, exported, unbound):
    def accuracy(outputs, labels):
        assert labels.tolist() == state["labels"]
        return (outputs["probabilities"].argmax(1) == labels).mean()

    def batches():
        for start in range(0, 44, 5):
            state["labels"] = data[1][start : start + 5].tolist()
            yield data[0][start : start + 5], data[1][start : start + 5]

    state = {}
    s.remove("relu2")
    expected = (exported(s, data[0]).argmax(1) == data[1]).mean()
    s.remove_normalization()
    evaluation = s.evaluate(batches(), metric=accuracy)
    assert (evaluation.samples, evaluation["original"].score) == (44, 1)
    assert evaluation.score == pytest.approx(expected) != 1
    assert unbound == [4, 4]


@pytest.mark.parametrize("element", ["f32", "f16", "bf16", "f64", "i64", "u8", "boolean"])
@pytest.mark.parametrize("shape", [[1, 3], [-1, -1]])
def test_element_types_and_outputs_that_are_inputs_or_twins(unbound, element, shape):
    x = ops.parameter(shape, getattr(ov.Type, element))
    y = ops.negative(ops.convert(x, "f32"))
    ends = [y, y, ops.reduce_sum(y, [0, 1]), *[x] * (element != "bf16")]
    s = gl.load(ov.Model([ops.result(each) for each in ends], [x]))
    batches = np.eye(3, dtype=np.float32)[:, None]
    calls = outputs_of(s, batches)
    for batch, (first, second, total, *same) in zip(batches, calls, strict=True):
        assert first.tolist() == second.tolist() == (-batch).tolist() and total.tolist() == [-1]
        assert all(each.dtype == x.get_element_type().to_dtype() and (each == batch).all() for each in same)
    assert unbound == ([1, 1] if element == "bf16" else [])


def test_an_output_that_changes_its_shape(build, infer, tmp_path, unbound):
    s = build(lambda x: ops.non_zero(x), x=[1, 3])
    batches = np.float32([[[1, 1, 0]], [[0, 1, 1]], [[0, 0, 1]], [[1, 1, 1]], [[1, 0, 1]]])
    assert_as_exported(s, batches, outputs_of(s, batches), infer, tmp_path)
    assert unbound == [1, 1, 1]


def test_a_quantized_model_gives_the_exact_values(quantized, infer, tmp_path, unbound):
    s, x = quantized
    assert_as_exported(s, np.split(x, 3), outputs_of(s, np.split(x, 3)), infer, tmp_path)
    assert not unbound


def test_an_input_that_is_left_out_gets_its_default(build, unbound):
    s = build(lambda x, mask: ops.add(x, mask), x=[-1, -1], mask=[-1, -1])
    batches = [np.full((2, width), number, np.float32) for number, width in enumerate((3, 3, 4, 3))]
    assert [each.tolist() for (each,) in outputs_of(s, batches)] == [(x + 1).tolist() for x in batches]
    assert unbound == [2]


def test_inputs_without_a_batch_axis_may_change(build, unbound):
    s = build(
        lambda x, scale, table: ops.matmul(x * scale, table, False, False), x=[-1, 2], scale=[], table=[2, 1]
    )
    batches = [{"x": np.ones((3, 2)), "scale": n, "table": np.full((2, 1), n)} for n in (1.0, 2.0, 3.0)]
    assert [each.tolist() for (each,) in outputs_of(s, batches)] == [[[2 * n * n]] * 3 for n in (1, 2, 3)]
    assert not unbound


def test_images_of_several_sizes(build, unbound):
    s = build(lambda x: ops.reduce_sum(x, [1, 2, 3]), x=[1, 3, -1, -1])
    images = [Image.new("RGB", (size, size), (51, 51, 51)) for size in (4, 4, 5, 4)]
    calls = outputs_of(s, [gl.images([each], range=(0, 255)) for each in images])
    assert [each.item() for (each,) in calls] == [51 * 3 * size**2 for size in (4, 4, 5, 4)]
    assert unbound == [1, 1]


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_REQUESTS"])
def test_a_large_batch_is_not_bound(build, unbound, monkeypatch, limit):
    monkeypatch.setattr(bound, limit, 2)
    calls = outputs_of(build(ops.negative, x=[1, 2]), np.ones((2, 3, 2), np.float32))
    assert np.array_equal(calls, -np.ones((2, 1, 3, 2))) and unbound == [3]


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
@pytest.mark.parametrize("end", [lambda pid: process.stop(), lambda pid: os.kill(pid, signal.SIGKILL)])
def test_a_worker_that_ends_between_batches_loses_nothing(build, end):
    def batches():
        for number in range(5):
            if number == 3:
                end(process._worker.process.pid)
            yield np.float32([[number]])

    assert [each.item() for (each,) in outputs_of(build(ops.negative, x=[1, 1]), batches())] == [
        0,
        -1,
        -2,
        -3,
        -4,
    ]


def test_the_function_may_run_other_models_and_the_file_is_removed(build, unbound, monkeypatch):
    paths, create = [], bound.SharedBuffer.create
    monkeypatch.setattr(bound.SharedBuffer, "create", lambda *given: paths.append(given[0]) or create(*given))
    others = [build(ops.negative, x=[1, 1]) for _ in range(4)]

    def metric(outputs, _):
        for other in others:
            outputs = other.run(*outputs.values())
        return next(iter(outputs.values())).item()

    batches = iter(np.float32([[[1]], [[2]], [[6]]]))
    assert build(ops.negative, x=[1, 1]).evaluate(batches, metric=metric).score == -3
    assert paths and not unbound and not any(Path(each).exists() for each in paths)


def test_a_later_batch_is_checked_like_the_first(build):
    s, y = build(ops.negative, x=[-1, 2]), np.zeros(1)
    good = np.ones((1, 2), np.float32), y
    for bad, message in [
        ((np.ones((1, 3), np.float32), y), r"got float32 \[1, 3\]"),
        ((np.array([["a", "b"]]), y), "got an array of str"),
        ((good[0], np.zeros(2)), "2 labels for 1 sample"),
        (good[0], "batch 3 differs"),
    ]:
        with pytest.raises(gl.RunError, match=message):
            s.evaluate(iter([good, good, bad]), metric=lambda *_: len(good))
    nan = np.float32([[1, np.nan]]), y
    assert "holds NaN" in s.evaluate(iter([good, nan, good]), metric=lambda *_: len(good)).verdict


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.uint8])
@pytest.mark.parametrize("edit", ["remove", "remove and add", "preprocess"])
def test_each_batch_is_converted_for_an_edited_input(s, data, exported, unbound, edit, dtype):
    images = data[0][:6].round().astype(np.float32)
    fed = images.transpose(0, 2, 3, 1).astype(np.uint8)
    if edit == "preprocess":
        s.add_preprocessing(dtype="u8", layout="NHWC")
    else:
        norm = s.remove_normalization()
        fed = norm.apply(images)
    if edit == "remove and add":
        s.add_normalization(norm.mean, norm.std)
        fed = images[:, ::-1]
    calls = outputs_of(s, np.split(images.astype(dtype), 3))
    np.testing.assert_allclose(np.concatenate([each for (each,) in calls[::2]]), exported(s, fed), atol=1e-5)
    assert not unbound


def test_a_later_value_that_an_integer_input_cannot_hold():
    x = ops.parameter([1, 1], np.uint8)
    s = gl.load(ov.Model([ops.convert(x, "f32")], [x]))
    assert [each.item() for (each,) in outputs_of(s, np.array([[[1]], [[255]]]))] == [1, 255]
    with pytest.raises(gl.RunError, match="cannot hold the int64 value 256"):
        outputs_of(s, np.array([[[1]], [[255]], [[256]]], np.int64))


@pytest.mark.parametrize(
    ("batch", "size", "expected"),
    [(-1, 2, (1, 1)), (1, 1, (1, 1)), (2, 2, (1, 1)), (1, 2, (2, 0)), (-1, 4, (2, 0)), (-1, 5, (1, 0))],
)
def test_the_streams_and_threads_suit_the_batch(s, data, exported, jobs, monkeypatch, batch, size, expected):
    monkeypatch.setattr(streams, "_SAMPLES_PER_CORE", 16)
    images = data[0][: 2 * size]
    s.reshape([batch, 3, 32, 32])
    loaded = gl.load(s.to_openvino())
    calls = outputs_of(loaded, np.split(images, 2))
    assert [(job.settings.streams, job.settings.threads) for job in jobs] == [expected]
    s.reshape([-1, 3, 32, 32])
    np.testing.assert_allclose(np.concatenate([each for (each,) in calls]), exported(s, images), atol=1e-5)


def test_a_tiny_quantized_model_gets_one_thread_only_if_it_rounds_alike(quantized, jobs, monkeypatch):
    s, x = quantized
    for alike in (True, False):
        monkeypatch.setattr(streams, "rounds_alike", lambda *_, alike=alike: alike)
        outputs_of(s, np.split(x, 6))
    assert [(job.settings.streams, job.settings.threads) for job in jobs] == [(1, 1), (1, 0)]
