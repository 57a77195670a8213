"""Batches are read in advance only for a metric function that cannot tell."""

import math
from functools import partial
from types import ModuleType

import numpy as np
import pytest

from graphlab.analysis.measure.pure_function import is_pure

_VARIABLES = {
    "np": np,
    "math": math,
    "argmax": np.argmax,
    "module": pytest,
    "k": 1,
    "seen": [],
    "choose": np.max,
}


def function(body, arguments="", **variables):
    exec(f"def metric(outputs, labels{arguments}):\n    {body}", scope := _VARIABLES | variables)
    return scope["metric"]


@pytest.mark.parametrize(
    "body",
    [
        "return (next(iter(outputs.values())).argmax(1) == labels).mean()",
        "return -math.sqrt(np.mean((outputs['y'] - labels) ** 2))",
        "return sum(argmax(row) == label for row, label in zip(outputs['y'], labels)) / len(labels)",
        "labels -= 1; return np.linalg.norm(labels)",
    ],
)
def test_pure(body):
    assert is_pure(function(body))
    assert is_pure(function(body, ", top=5, *, name='y'"))
    assert not is_pure(function(body, ", state=seen"))
    assert not is_pure(function(body, ", *, state=seen"))
    assert not is_pure(partial(function(body)))


@pytest.mark.parametrize(
    "body",
    [
        "return k",
        "return defined_later",
        "return choose(labels)",
        "return module.state",
        "return sum(seen[-1] for _ in labels)",
        "return (lambda: k)()",
        "global count; count = 1",
        "np.state = 1",
        "import data; return data.state",
        "return globals()['k']",
        "return print(labels)",
        "return np.random.rand()",
        "return np.load('truth.npy')",
        "return np.genfromtxt('truth.csv')",
        "return np.__builtins__",
    ],
)
def test_impure(body):
    assert not is_pure(function(body))


def test_a_name_of_a_library_or_a_built_in_function_may_have_another_value():
    assert not is_pure(function("return len(labels)", len=lambda _: 0))
    assert not is_pure(function("return np.mean(labels)", np=pytest))
    assert not is_pure(function("return torch.empty(1).uniform_()", torch=ModuleType("torch")))
    assert not is_pure(function("return normal()", normal=np.random.normal))


def test_closures_and_objects():
    import numpy as local

    number = 1
    assert is_pure(lambda outputs, labels: local.mean(labels))
    assert not is_pure(lambda outputs, labels: number)
    assert not is_pure(lambda outputs, labels: later)
    assert not is_pure([].append)
    later = 1


@pytest.mark.parametrize(("label", "ahead"), [(0, True), ({}, False)])
def test_a_pure_function_is_called_after_reading_ahead_unless_labels_are_objects(s, data, label, ahead):
    batches = ((data[0][:1], [label]) for _ in range(4))
    with pytest.raises(ZeroDivisionError):
        s.evaluate(batches, metric=lambda outputs, labels: 1 / 0)
    assert (len(list(batches)) < 3) == ahead
