"""A batch like an earlier one skips the usual checks. It still gets the inputs that the export would get."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.runtime import caches
from graphlab.runtime.datasets import direct
from graphlab.runtime.datasets.runner import Runner

pytestmark = [
    pytest.mark.usefixtures("small_groups"),
    pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning"),
    pytest.mark.parametrize("prefetch", [False, True]),
]

NAMES = "input_ids", "attention_mask", "position_ids"


@pytest.fixture
def checked(monkeypatch):
    """The length of each batch that got the usual checks."""
    lengths, runs = [], Runner.runs
    monkeypatch.setattr(
        Runner, "runs", lambda runner, batch: lengths.append(len(batch)) or runs(runner, batch)
    )
    return lengths


def text_model(shape, dtype=np.int64):
    """Each digit of the output shows one input."""
    ids, mask, positions = inputs = [
        ops.parameter(ov.PartialShape(shape), dtype, name=name) for name in NAMES
    ]
    ten = ops.constant(10, dtype)
    return gl.load(ov.Model([(ids * ten + mask) * ten + positions], inputs))


def texts(random, count, most_samples=3):
    """Padded on the left."""
    for samples, length in random.integers((1, 2), (most_samples + 1, 5), (count, 2)):
        mask = np.arange(length) >= random.integers(length, size=(samples, 1))
        yield random.integers(1, 10, mask.shape), mask.astype(np.int64), random.integers(10, size=mask.shape)


def outputs_of(s, items, prefetch, *labels, **options):
    calls = []

    def metric(outputs, labels):
        calls.append(
            [each.tolist() for each in outputs.values()] + ([] if labels is None else [labels.tolist()])
        )
        return 0

    s.evaluate(iter(items), *labels, metric=metric, prefetch=prefetch, **options)
    return calls


@pytest.mark.parametrize("seed", range(12))
def test_inputs_are_split_filled_cast_and_completed(prefetch, seed, checked):
    random = np.random.default_rng(seed)
    batch, given = [-1, 1, 2, (2, 3)][seed % 4], 1 + seed % 3
    s = text_model([batch, -1], random.choice([np.int32, np.int64]))
    items, expected, dtype = [], [], random.choice([np.uint8, np.int32, np.int64, np.float64])
    for ids, mask, positions in texts(random, 80):
        items.append(
            {name: x.astype(dtype) for name, x in zip(NAMES[:given], (ids, mask, positions), strict=False)}
        )
        mask = mask if given > 1 else np.ones_like(ids)
        positions = positions if given > 2 else (mask.cumsum(1) - 1).clip(0)
        expected.append([(ids * 100 + mask * 10 + positions).tolist()])
    assert outputs_of(s, items, prefetch) == expected
    assert len(checked) < 40


def test_fixed_positions_do_not_follow_the_mask(prefetch):
    s = text_model([1, 3])
    s.fix_input("position_ids", np.array([[7, 8, 9]]))
    masks = np.array([[[1, 1, 1]], [[0, 1, 1]], [[0, 0, 1]]] * 3)
    found = outputs_of(s, [{"input_ids": mask * 0, "attention_mask": mask} for mask in masks], prefetch)
    assert found == [[(mask * 10 + [7, 8, 9]).tolist()] for mask in masks for _ in ("original", "current")]


@pytest.mark.parametrize("width", [3, -1])
def test_a_model_without_a_batch_axis_and_with_a_scalar_output(build, prefetch, width):
    x = ops.parameter([width], np.float32)
    s = gl.load(ov.Model([ops.negative(x), ops.reduce_sum(x, [0])], [x]))
    batches = [np.arange(n * 3, dtype=np.float32).reshape(n, 3) + k for k, n in enumerate([1, 2, 3] * 4)]
    assert outputs_of(s, batches, prefetch) == [[(-x).tolist(), x.sum(1).tolist()] for x in batches]


def test_an_edited_input_is_converted_for_each_inference(s, data, exported, prefetch):
    fed = s.remove_normalization().apply(data[0][:18])
    expected = exported(s, fed)
    s.reshape([2, 3, 32, 32])
    calls = outputs_of(s, np.split(data[0][:18], np.cumsum([1, 3, 1, 3, 3, 1, 3])), prefetch)
    np.testing.assert_allclose(np.concatenate([each for (each,) in calls[::2]]), expected, atol=1e-5)


def test_many_inputs_and_outputs_make_long_messages(prefetch):
    inputs = [ops.parameter([-1, -1, 1, 1], np.float32) for _ in range(60)]
    s = gl.load(ov.Model([ops.negative(x) for x in inputs], inputs))
    items = [[np.full((1, 2 + n % 2, 1, 1), n * k, np.float32) for k in range(60)] for n in range(8)]
    assert outputs_of(s, items, prefetch) == [[(-x).tolist() for x in item] for item in items]


@pytest.mark.parametrize("size", [None, 2])
def test_separate_labels_and_a_batch_size(build, prefetch, size):
    batches = [np.full((samples, 2), n, np.float32) for n, samples in enumerate([1, 3, 2] * 3)]
    found = outputs_of(build(ops.negative, x=[-1, -1]), batches, prefetch, np.arange(18), batch_size=size)
    assert [len(labels) for _, labels in found] == ([1, 2, 1, 2] if size else [1, 3, 2]) * 3
    outputs, labels = map(np.concatenate, zip(*found, strict=True))
    assert (outputs == -np.concatenate(batches)).all() and (labels == np.arange(18)).all()


@pytest.mark.parametrize(("module", "limit"), [(caches, "_MAX_ENTRIES"), (direct, "_MAX_BYTES")])
def test_forms_beyond_the_limits_run_too(prefetch, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    batches = [ids for ids, _, _ in texts(np.random.default_rng(0), 30)]
    found = outputs_of(text_model([-1, -1]), [{"input_ids": ids} for ids in batches], prefetch)
    assert found == [[(ids * 100 + 10 + np.arange(ids.shape[1])).tolist()] for ids in batches]
