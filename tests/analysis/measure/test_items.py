"""The later items of an iterable, which skip some checks, reach the same inputs as the first."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl

FORMS = {
    "tuple": lambda a, b, y: (a, b, y),
    "list": lambda a, b, y: [a, b, y],
    "dict": lambda a, b, y: {"labels": y, "b": b, "a": a},
    "nested": lambda a, b, y: ((a, b), y),
    "nested dict": lambda a, b, y: [{"b": b, "a": a}, y],
    "tensors": lambda *arrays: tuple(map(ov.Tensor, arrays)),
}


@pytest.fixture
def subtract(build):
    return build(lambda a, b: ops.subtract(a, b), a=[-1, 1], b=[-1, 1])


def seen(s, items, *labels):
    calls = []

    def metric(outputs, labels):
        calls.append((*(each.item() for each in outputs.values()), None if labels is None else labels.item()))
        return 0

    s.evaluate(iter(items), *labels, metric=metric)
    return calls


def arrays(*numbers):
    return [np.float32([[number]]) for number in numbers]


@pytest.mark.parametrize("first", FORMS)
def test_items_of_any_form_may_follow_one_that_repeats_an_array(subtract, first):
    items = [FORMS[first](*arrays(7) * 3), *(form(*arrays(5, 2, 9)) for form in FORMS.values())]
    assert seen(subtract, items) == [(0, 7), *[(3, 9)] * len(FORMS)]


def test_a_dict_may_change_its_keys(subtract):
    a, b, y = arrays(5, 2, 9)
    first = {"a": a, "b": b, "labels": y}
    assert seen(subtract, [first, {"y": a, "b": y, "a": b}]) == [(3, 9), (-7, 5)]
    with pytest.raises(gl.RunError, match="no input 'c'"):
        seen(subtract, [first, {"a": a, "c": b, "labels": y}])


@pytest.mark.parametrize("form", FORMS)
def test_later_labels_are_counted(subtract, form):
    a, b, y = arrays(5, 2, 9)
    with pytest.raises(gl.RunError, match="2 labels for 1 sample"):
        seen(subtract, [FORMS[form](a, b, each) for each in (y, y, np.zeros((2, 1)))])


def test_bare_arrays_with_and_without_separate_labels(build):
    s, items = build(ops.negative, x=[-1, 1]), arrays(1, 2, 3)
    assert seen(s, items) == [(-1, None), (-2, None), (-3, None)]
    assert seen(s, items, [7, 8, 9]) == [(-1, 7), (-2, 8), (-3, 9)]


@pytest.mark.parametrize("kind", [int, float, np.float32, np.array])
def test_a_scalar_input_may_change(build, kind):
    s = build(lambda x, scale: ops.multiply(x, scale), x=[-1, 1], scale=[])
    items = [(np.float32([[2]]), scale, np.array([7])) for scale in (*map(kind, (1, 2, 3)), 0.5)]
    assert seen(s, items) == [(2, 7), (4, 7), (6, 7), (1, 7)]


@pytest.mark.parametrize("good", [0, 2])
def test_an_input_with_too_few_axes_is_not_blamed_on_the_labels(s, data, good):
    images, labels = data[0][:1], data[1][:1]
    with pytest.raises(gl.RunError, match=r"takes float32 \[\?, 3, 32, 32\], and got float32 \[32, 32\]"):
        s.evaluate(iter([*[(images, labels)] * good, (images[0, 0], labels)]))
