"""`evaluate` against a plain OpenVINO loop, for models with state and for batches that differ in shape.

The method and the target are those of `benchmarks.measure`. The small models are made here, with seeded
weights, in the sizes at which the work for each batch counts most.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13 as ops

import graphlab as gl
from benchmarks import models
from benchmarks.measure import CORE, F32, HEADING, impure_accuracy, race

RANDOM = np.random.default_rng(0)

Items = list[tuple[dict[str, np.ndarray], np.ndarray]]


def linear(x: Any, inputs: int, outputs: int) -> ov.Node:
    return ops.matmul(x, RANDOM.standard_normal((inputs, outputs), np.float32) / inputs**0.5, False, False)


def recurrent(width: int) -> tuple[gl.Session, Items]:
    """An RNN cell that keeps its hidden state."""
    x = ops.parameter([1, width], np.float32, name="x")
    hidden = ops.read_value(ops.constant(np.zeros((1, width), np.float32)), "hidden")
    hidden = ops.tanh(linear(x, width, width) + linear(hidden, width, width))
    model = ov.Model([ops.result(linear(hidden, width, 10))], [ops.assign(hidden, "hidden")], [x])
    samples = RANDOM.standard_normal((10_000, 1, width), np.float32)
    return gl.load(model), [({"x": each}, RANDOM.integers(10, size=1)) for each in samples]


def texts(count: int) -> Iterator[np.ndarray]:
    return (RANDOM.integers(1000, size=(1, length)) for length in RANDOM.integers(8, 64, count))


def text_classifier(width: int) -> tuple[gl.Session, Items]:
    """An embedding, one layer, and the mean of the tokens."""
    x = ops.parameter([-1, -1], np.int64, name="x")
    tokens = ops.gather(RANDOM.standard_normal((1000, width), np.float32), x, np.int64(0))
    mean = ops.reduce_mean(ops.relu(linear(tokens, width, width)), np.int64([1]))
    items = [({"x": each}, RANDOM.integers(10, size=1)) for each in texts(10_000)]
    return gl.load(ov.Model([linear(mean, width, 10)], [x])), items


def many_shapes(width: int) -> tuple[gl.Session, Items]:
    """Batches of 1 to 16 texts of 8 to 127 tokens, so about one in five has a new shape."""
    shapes = RANDOM.integers((1, 8), (17, 128), (10_000, 2))
    items = [({"x": RANDOM.integers(1000, size=each)}, RANDOM.integers(10, size=each[0])) for each in shapes]
    return text_classifier(width)[0], items


def masked_classifier(width: int, given: str) -> tuple[gl.Session, Items]:
    """With a mask, and a static batch size of 1. A batch has one text without its mask, or two texts."""
    ids, mask = (ops.parameter([1, -1], np.int64, name=name) for name in ("input_ids", "attention_mask"))
    tokens = ops.gather(RANDOM.standard_normal((1000, width), np.float32), ids, np.int64(0))
    kept = ops.relu(linear(tokens, width, width)) * ops.unsqueeze(ops.convert(mask, "f32"), np.int64([2]))
    s = gl.load(ov.Model([linear(ops.reduce_mean(kept, np.int64([1])), width, 10)], [ids, mask]))
    if given == "no mask":
        return s, [({"input_ids": each}, RANDOM.integers(10, size=1)) for each in texts(10_000)]
    pairs = (np.concatenate([each, each[:, ::-1]]) for each in texts(5000))
    return s, [
        ({"input_ids": x, "attention_mask": np.ones_like(x)}, RANDOM.integers(10, size=2)) for x in pairs
    ]


def example() -> tuple[gl.Session, Items]:
    s, (images, labels) = gl.example(), gl.example_data(7)
    return s, [({s.inputs[0].name: images[:n]}, labels[:n]) for n in RANDOM.integers(1, 8, 5000)]


def transformer(name: str, count: int) -> tuple[gl.Session, Items]:
    """Each token has a label."""
    s = gl.load(models.path(name))
    values = {
        "input_ids": lambda ids: ids,
        "attention_mask": np.ones_like,
        "token_type_ids": np.zeros_like,
        "position_ids": lambda ids: np.arange(ids.size)[None],
        "beam_idx": lambda _: np.zeros(1, np.int32),
    }
    feeds = ({each.name: values[each.name](ids) for each in s.inputs} for ids in texts(count))
    return s, [(feed, feed["input_ids"] % 10) for feed in feeds]


def token_accuracy(outputs: dict[str, np.ndarray], labels: np.ndarray) -> float:
    return (next(iter(outputs.values())).argmax(-1) == labels).mean()


def impure_token_accuracy(outputs: dict[str, np.ndarray], labels: np.ndarray) -> float:
    return token_accuracy(outputs, labels)


def plain(model: ov.Model, items: Items, metric: Callable[..., float] | None) -> float:
    request, total, count = CORE.compile_model(model, "CPU", F32).create_infer_request(), 0.0, 0
    stateful = bool(model.get_variables())
    masks = len(items[0][0]) < len(model.inputs)
    splits = not model.input(0).get_partial_shape()[0].compatible(ov.Dimension(len(items[0][1])))
    for inputs, labels in items:
        if stateful:
            request.reset_state()
        if masks:
            inputs = inputs | {"attention_mask": np.ones_like(inputs["input_ids"])}
        if splits:
            rows = ({name: x[row : row + 1] for name, x in inputs.items()} for row in range(len(labels)))
            output = np.concatenate([request.infer(each, share_inputs=True)[0] for each in rows])
        else:
            output = request.infer(inputs, share_inputs=True)[0]
        if metric:
            total, count = total + metric({"output": output}, labels) * len(labels), count + len(labels)
        else:
            total, count = total + int((output.argmax(-1) == labels).sum()), count + labels.size
    return total / count


CASES = {
    "an RNN cell with state, 128 wide": partial(recurrent, 128),
    "an RNN cell with state, 1,024 wide": partial(recurrent, 1024),
    "a text classifier, 64 wide": partial(text_classifier, 64),
    "a text classifier, 320 wide": partial(text_classifier, 320),
    "a text classifier, 448 wide": partial(text_classifier, 448),
    "a text classifier, 512 wide": partial(text_classifier, 512),
    "a text classifier, 1,024 wide": partial(text_classifier, 1024),
    "a text classifier in batches of 1,900 shapes, 64 wide": partial(many_shapes, 64),
    "a classifier with the mask left out, 64 wide": partial(masked_classifier, 64, "no mask"),
    "a classifier with the mask left out, 448 wide": partial(masked_classifier, 448, "no mask"),
    "a classifier with two inferences for a batch, 64 wide": partial(masked_classifier, 64, "two texts"),
    "a classifier with two inferences for a batch, 448 wide": partial(masked_classifier, 448, "two texts"),
    "the example in batches of 1 to 7": example,
    "a Llama of 8 layers": partial(transformer, "thousand", 2000),
    "a Llama of 24 layers with state": partial(transformer, "kvcache", 1000),
    "BERT": partial(transformer, "bert", 200),
}


def compare(label: str, s: gl.Session, items: Items, metric: Any) -> None:
    race(
        f"evaluate, {metric.__name__ + '()' if metric else 'accuracy'}, {label}",
        lambda: s.copy().evaluate(iter(items), metric=metric).score,
        lambda: plain(s.to_openvino(), items, metric),
        5,
    )


def main() -> None:
    """An argument selects the cases whose label holds it."""
    print(HEADING)
    for label, make in CASES.items():
        if any(word in label for word in sys.argv[1:] or [""]):
            s, items = make()
            per_token = items[0][1].ndim > 1
            for metric in (None, impure_token_accuracy if per_token else impure_accuracy):
                compare(label, s, items, metric)


if __name__ == "__main__":
    main()
