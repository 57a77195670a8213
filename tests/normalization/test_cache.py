import contextlib
import random

import numpy as np
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.normalization import cache
from tests.normalization.laws import (
    MEAN,
    STD,
    assert_cache_is_current,
    assert_numbers,
    conv,
    f32,
    imagenet,
    kinds,
    load,
    noise,
    reverse,
)
from tests.normalization.test_inner import FORMS, standardized

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")


def random_edit(s, rng):
    nodes = [node for node in s.nodes if node.type not in ("Constant", "Parameter")] or s.nodes
    node, other = rng.choice(nodes), rng.choice(s.nodes)
    constant = rng.choice(s.find(type="Constant") or s.nodes).outputs[0]
    numbers = rng.choice([f32(2), noise(6), noise(1, 4, 1, 1), noise(1, 3, 1, 1)])
    found = rng.choice(s.normalizations or [node])
    edits = [
        lambda: s.remove(node),
        lambda: s.remove(found),
        lambda: s.replace(node, rng.choice(["Relu", "Sqrt", "Add", "Multiply", "Divide", "Subtract"])),
        lambda: s.replace(found, standardized),
        lambda: s.insert(other.outputs[0], rng.choice(["Add", "Multiply", "Divide"]), numbers),
        lambda: s.insert(node.outputs[0], "Relu"),
        lambda: s.insert(node.outputs[0], "Transpose", [0, 1, 3, 2]),
        lambda: s.connect(other.outputs[0], node, 0),
        lambda: s.connect(numbers, node, 1),
        lambda: s.set_value(constant, np.ones(constant.shape or (), constant.dtype) * rng.choice([1, 2])),
        lambda: s.rename(other, f"renamed{rng.randrange(1000)}"),
        lambda: s.add("Relu", node.outputs[0]),
        lambda: s.add_output(node.outputs[0]),
        lambda: s.cut(inputs=[node.outputs[0]]) if rng.random() < 0.3 else s.remove_unused(),
        lambda: s.reshape({"x": [rng.choice([1, 2, -1]), 3, 6, 6]}),
        lambda: s.freeze(found),
        lambda: s.unfreeze(s.nodes),
        lambda: s.add_normalization(1, 2),
        s.remove_normalization,
        s.fold_normalization,
        s.fold_constants,
    ]
    with contextlib.suppress(gl.EditError, gl.NotFoundError):
        rng.choice(edits)()


@pytest.mark.parametrize("seed", range(8))
def test_the_cache_equals_a_full_search_through_random_edits_undo_and_redo(seed):
    rng = random.Random(seed)

    def network(x):
        x = conv(imagenet(reverse(x)), pad=1)
        for _, form in rng.sample(list(FORMS.values()), 5):
            x = ops.tanh(form(x))
        return x

    s = load(network)
    assert len(s.normalizations) == 6
    for _ in range(30):
        with contextlib.suppress(gl.EditError):
            if (way := rng.random()) < 0.3:
                s.undo() if way < 0.2 else s.redo()
            elif way < 0.45:
                with s.transaction():
                    random_edit(s, rng)
                    random_edit(s, rng)
            else:
                random_edit(s, rng)
        assert_cache_is_current(s)
        assert s._graph.frozen.keys() <= s._graph.records.keys()
    while s.history:
        s.undo()
    assert_cache_is_current(s)
    assert [each.frozen for each in s.normalizations] == [True] + [False] * 5


def test_an_edit_makes_the_cache_search_only_near_it(monkeypatch):
    def network(x):
        for number in range(50):
            x = ops.tanh(standardized(x), name=f"tanh{number}")
        return x

    s, searched, match_at = load(network), [], cache.match_at
    assert kinds(s) == ["layer"] * 50
    monkeypatch.setattr(cache, "match_at", lambda *args: searched.append(args) or match_at(*args))
    s.replace("tanh20", "Relu")
    assert kinds(s) == ["layer"] * 50
    assert 0 < len(searched) < 10


def test_new_constants_give_new_numbers_and_an_earlier_answer_keeps_its_own():
    s = gl.example()
    (earlier,) = s.normalizations
    s.unfreeze(earlier)
    s.set_value("mean", f32([1, 2, 3], 1, 3, 1, 1))
    assert_numbers(s.normalizations[0], [1, 2, 3], STD, (2, 1, 0))
    assert_numbers(earlier, MEAN, STD, (2, 1, 0))
