"""Random edits, valid and invalid, one after another. GRAPHLAB_SEEDS=200 makes a long run of it."""

import os
import random
import warnings
from collections import Counter

import numpy as np
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.examples import MODEL
from graphlab.opset.dtypes import shape_of
from tests.edits import sample_models
from tests.edits.laws import assert_history_is_sound, assert_index_is_true, reloaded, serialized

SEEDS = range(int(os.environ.get("GRAPHLAB_SEEDS", "3")))
REAL = [
    "SampLeNet.v10.xml",
    "landmarks-regression-retail-0009.v11-fp32.xml",
    "loop_2d_add.xml",
    "micro_speech_quantized.tflite",
    "point_history_classifier_lstm.onnx",
    "summator.xml",
]


class Surgeon:
    """Each `do_` method is one edit with random arguments."""

    def __init__(self, session, seed):
        self.s, self.random = session, random.Random(seed)
        self.verbs = sorted(name for name in dir(self) if name.startswith("do_"))

    def pick(self, *items):
        return self.random.choice(items)

    def node(self):
        if not (nodes := self.s.find()):
            raise gl.NotFoundError("This transaction has emptied the model.")
        return self.pick(*([n for n in nodes if n.type != "Constant"] * 2), *nodes)

    def tensor(self):
        return self.pick(*self.node().outputs)

    def output(self):
        return self.pick(*(self.s.outputs or [self.tensor()]))

    def name(self):
        return self.pick("x", "y", "new", 'a "b" <c>', "Relu_1", "😀\\", self.node().name, self.tensor().name)

    def piece(self):
        start = end = self.node()
        for _ in range(2):
            end = self.pick(*([n for t in end.outputs for n in t.consumers] or [end]))
        return self.pick(start, start, self.s.subgraph([start, end]), [start, end])

    def op(self):
        return self.pick(
            ("Gelu", (), {}),
            ("tanh", (), {}),
            ("Clamp", (), {"min": -1, "max": self.pick(2, "high")}),
            ("opset1.Softmax", (), {"axis": self.pick(0, 1, 7)}),
            ("Convert", (), {"destination_type": self.pick("f16", "f32", "i32")}),
            (lambda x: ops.multiply(x, ops.sigmoid(x)), (), {}),
            ("Multiply", (self.pick(2, [1.5, 2], np.ones((1, 100))),), {}),
            ("Add", (self.tensor(),), {}),
            ("ReduceSum", (self.pick(0, [1], [0, 1], [0, 1, 2, 3]),), {}),
            ("Unsqueeze", (0,), {}),
        )

    def do_remove(self):
        self.s.remove(self.piece(), **self.pick({}, {}, {"keep": self.tensor()}, {"downstream": True}))

    def do_replace(self):
        op, more, attrs = self.op()
        self.s.replace(self.piece(), op, *((self.tensor(), *more) if more else ()), **attrs)

    def do_insert(self):
        (op, more, attrs), after = self.op(), self.tensor()
        self.s.insert(after, op, *more, before=self.pick(None, None, *after.consumers), **attrs)

    def do_add(self):
        op, more, attrs = self.op()
        self.s.add(op, self.tensor(), *more, name=self.pick(None, self.name()), **attrs)

    def do_connect(self):
        self.s.connect(self.pick(self.tensor(), self.tensor(), 1, [0.5]), self.node(), self.pick(0, 0, 1, 2))

    def do_set_attrs(self):
        node = self.node()
        name, value = self.pick(*(node.attrs.items() or [("axis", 0)]))
        self.s.set_attrs(node, **{name: self.pick(value, value, 0, 1, [2, 2], True)})

    def do_set_value(self):
        tensor = self.pick(*(self.s.find(type="Constant") or [self.node()])).outputs[0]
        value = np.zeros(1) if tensor.value is None else tensor.value
        self.s.set_value(tensor, self.pick(value * 2, value * 0, 1, [1, 2]))

    def do_rename(self):
        self.s.rename(self.pick(self.node(), *self.s.inputs, *self.s.outputs), self.name())

    def do_add_output(self):
        self.s.add_output(self.tensor(), self.pick(None, self.name()))

    def do_remove_output(self):
        self.s.remove_output(self.output())

    def do_cut(self):
        self.s.cut(self.pick(None, [self.tensor()]), self.pick(None, [self.tensor(), *self.s.outputs]))

    def do_append(self):
        shape = list(self.output().shape or [])
        x = sample_models.parameter([-1 if size is None else size for size in shape])
        self.s.append(sample_models.model({"y": ops.relu(x)}, [x]), self.pick(None, {self.output(): "x"}))

    def do_reshape(self):
        tensor = self.pick(*(self.s.inputs or [self.output()]))
        shape = list(tensor.shape or [1])
        shape[self.pick(0, 0, -1)] = self.pick(1, 2, None)
        self.s.reshape({tensor: shape})

    def do_fix_input(self):
        if len(self.s.inputs) > 1:
            self.s.fix_input(self.pick(*self.s.inputs), 1)

    def do_tidy(self):
        self.pick(self.s.fold_constants, self.s.remove_unused)()

    def do_freeze(self):
        self.s.freeze(self.piece(), lock=self.pick(True, False))

    def do_unfreeze(self):
        self.s.unfreeze(self.pick(self.piece(), self.s.nodes))

    def do_set_metadata(self):
        key = self.pick("model_info/labels", "model_info", "a/b", *self.s.metadata)
        self.s.set_metadata(key, self.pick(None, 2, ["red fox", "owl"], self.name()))

    def do_normalization(self):
        self.pick(
            self.s.remove_normalization, self.s.fold_normalization, lambda: self.s.add_normalization(1, 2)
        )()

    def do_preprocessing(self):
        steps = self.pick(
            {"dtype": "f16"}, {"layout": "NHWC", "resize": "linear"}, {"color": "GRAY", "std": 2}
        )
        self.s.add_preprocessing(self.pick(*self.s.inputs), **steps)

    def do_travel(self):
        self.pick(self.s.undo, self.s.undo, self.s.redo)()

    def do_transaction(self):
        with self.s.transaction():
            for _ in range(3):
                try:
                    getattr(self, self.pick(*self.verbs))()
                except (gl.EditError, gl.NotFoundError):
                    if self.random.random() < 0.2:
                        raise


def operate(source, seed, steps):
    session = gl.load(source)
    original = before = serialized(session)
    surgeon, outcomes = Surgeon(session, seed), Counter()
    warnings.simplefilter("ignore", gl.GraphlabWarning)
    for _ in range(steps):
        verb = surgeon.pick(*surgeon.verbs)
        try:
            getattr(surgeon, verb)()
        except (gl.EditError, gl.NotFoundError) as error:
            assert serialized(session) == before, (verb, error)
            assert ".cpp" not in str(error) and ".hpp" not in str(error)
            outcomes["refused"] += 1
        else:
            before = serialized(session)
            outcomes["done"] += 1
            model = reloaded(session)
            assert [t.name for t in session.outputs] == [
                min(out.get_names(), default=f"output_{n}") for n, out in enumerate(model.outputs)
            ]
            assert [t.shape for t in session.outputs] == [shape_of(o.partial_shape) for o in model.outputs]
            assert all(t.name in p.get_names() for t, p in zip(session.inputs, model.inputs, strict=True))
        assert_index_is_true(session)
    assert_history_is_sound(session, source, original)
    assert serialized(session.copy()) == before
    assert outcomes["done"] and outcomes["refused"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "make", [*sample_models.ALL, lambda: MODEL], ids=lambda make: make.__name__.strip("<>")
)
def test_generated_models_stay_valid_and_their_history_replays(make, seed):
    operate(make(), seed, steps=30)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", SEEDS[: (len(SEEDS) + 2) // 3])
@pytest.mark.parametrize("name", REAL)
def test_real_models_stay_valid_and_their_history_replays(shared, name, seed):
    operate(shared / "opens" / name, seed, steps=25)
