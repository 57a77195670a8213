"""The metrics of `evaluate` and `ablate`. Each gives sums for a batch, and a score for their total."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from graphlab.analysis.tensor_stats import chunks
from graphlab.errors import RunError
from graphlab.runtime.datasets.batch import copy_labels
from graphlab.text import join_names

_IGNORED_LABEL = -100
"""PyTorch's default `ignore_index`."""


class Prediction(NamedTuple):
    """What a model gave for one batch, and what it is scored against."""

    outputs: dict[str, np.ndarray]
    output: np.ndarray
    samples: int
    labels: Any
    reference: Any
    """The reference model's output, or the token ids and their mask for `perplexity`."""


class Metric(NamedTuple):
    name: str
    label: str
    sums: Callable[[Prediction], tuple[float, ...]]
    score: Callable[..., float]
    format: Callable[[float], str]
    needs: str = ""
    """"labels", "reference", "tokens" or nothing."""
    higher_is_better: bool = True


def metric_for(metric: Any, *, labelled: bool, text: bool) -> Metric:
    if callable(metric):
        name = getattr(metric, "__name__", "").strip("<>").replace("lambda", "") or "score"
        return Metric(name, name, partial(_custom, metric), _ratio, "{:.4g}".format)
    name = metric or ("accuracy" if labelled else "perplexity" if text else "sqnr")
    if not isinstance(name, str) or name not in METRICS:
        raise RunError(
            f"There is no metric {name!r}. The metrics are {join_names(METRICS, 8)}, or a function."
        )
    if METRICS[name].needs == "labels" and not labelled:
        raise RunError(f"The metric {name!r} needs labels, and the inputs have none.", code="labels")
    return METRICS[name]


def _ratio(total: float, count: float) -> float:
    return total / count if count else math.nan


def _custom(function: Callable[..., Any], batch: Prediction) -> tuple[float, float]:
    return function_sums(function, batch.outputs, batch.labels, batch.samples)


def function_sums(
    function: Callable[..., Any], outputs: dict[str, np.ndarray], labels: Any, samples: int
) -> tuple[float, float]:
    # The function may change the labels, and the next model needs them too.
    value = function(outputs, copy_labels(labels))
    try:
        number = value if isinstance(value, float) else np.asarray(value).item()
        return float(number) * samples, samples
    except (TypeError, ValueError) as error:
        got = f"a value of shape {list(value.shape)}" if hasattr(value, "shape") else repr(value)[:40]
        raise TypeError(
            f"A metric must return one number for the batch, and this one returned {got}."
        ) from error


def _labels_error(reason: str) -> RunError:
    return RunError(f"The labels do not fit: {reason}.", code="labels")


def _without_unit_axes(array: np.ndarray) -> np.ndarray:
    return array.reshape(len(array), *(size for size in array.shape[1:] if size != 1))


def _class_indices(labels: Any) -> np.ndarray:
    if not isinstance(labels, np.ndarray) or labels.dtype.kind not in "biuf":
        example = np.asarray(labels[0]).tolist()
        raise _labels_error(f"they must be class indices of one shape, and the first is {example!r:.40}")
    if labels.dtype.kind == "f" and (fractions := labels[labels != np.round(labels)]).size:
        raise _labels_error(f"they must be class indices, and one is {fractions[0]:g}")
    return _without_unit_axes(labels).astype(np.int64)


def _class_axis(scores: np.ndarray) -> int:
    """The last axis, except in channels-first feature maps."""
    return 1 if scores.ndim >= 4 and not scores.shape[1] == scores.shape[2] != scores.shape[-1] else -1


def _without(shape: tuple[int, ...], axis: int) -> tuple[int, ...]:
    return shape[:axis] + shape[axis:][1:]


def _top_k(k: int, batch: Prediction) -> tuple[float, float]:
    labels, scores = _class_indices(batch.labels), _without_unit_axes(batch.output)
    if scores.shape == labels.shape and scores.dtype.kind in "biu" and k == 1:
        return int(np.count_nonzero(scores == labels)), labels.size
    if (
        scores.shape == labels.shape
        and labels.ndim == 2
        and (np.sort(labels) == np.eye(1, labels.shape[1])[:, ::-1]).all()
    ):
        labels = labels.argmax(1)
    axes = (_class_axis(scores), -1, 1) if scores.ndim > 1 else ()
    axis = next((axis for axis in axes if _without(scores.shape, axis) == labels.shape), None)
    if axis is None or scores.dtype.kind not in "iuf":
        raise _labels_error(
            f"the output has the shape {list(batch.output.shape)} for labels of shape "
            f"{list(batch.labels.shape)}, so it does not hold a score for each class. Choose another output, "
            "or another metric, such as SQNR or a function"
        )
    classes = scores.shape[axis]
    if (outside := labels[(labels < 0) | (labels >= classes)]).size:
        raise _labels_error(
            f"one is {outside[0]}, and the output has {classes:,} classes, from 0 to {classes - 1}"
        )
    if k == 1:
        return int(np.count_nonzero(scores.argmax(axis) == labels)), labels.size
    best = np.argsort(-np.moveaxis(scores, axis, -1).astype(np.float64), axis=-1, kind="stable")[..., :k]
    return int(np.count_nonzero(best == labels[..., None])), labels.size


def _pair(batch: Prediction) -> tuple[np.ndarray, np.ndarray]:
    if batch.reference.shape != batch.output.shape:
        shapes = list(batch.output.shape), list(batch.reference.shape)
        raise RunError(f"The output has the shape {shapes[0]}, and that of the reference has {shapes[1]}.")
    if batch.output.dtype.kind not in "biuf":
        raise RunError("The output does not hold numbers. Give a function as the metric.")
    return batch.reference, batch.output


def _products(batch: Prediction) -> tuple[float, ...]:
    """The sums of reference², output², their product, and error²."""
    total = np.zeros(4)
    with np.errstate(all="ignore"):
        for a, b in zip(*map(chunks, _pair(batch)), strict=True):
            if not np.isfinite(a).all():
                # Masked logits are -inf in both models.
                kept = np.isfinite(a) | (a != b)
                a, b = a[kept], b[kept]
            error = a - b
            total += [np.einsum("i,i", x, y) for x, y in ((a, a), (b, b), (a, b), (error, error))]
    return tuple(total)


def _sqnr(signal: float, _output: float, _product: float, noise: float) -> float:
    with np.errstate(all="ignore"):
        return math.inf if noise == 0 else float(10 * np.log10(signal / noise))


def _cosine(signal: float, output: float, product: float, noise: float) -> float:
    norms = math.sqrt(signal) * math.sqrt(output)
    return 1.0 if noise == 0 else float(np.clip(product / norms, -1, 1)) if norms else 0.0


def _agreement(batch: Prediction) -> tuple[float, float]:
    reference, output = map(_without_unit_axes, _pair(batch))
    if output.dtype.kind == "f":
        if output.ndim < 2:
            raise RunError("The output has one value for each sample, so it has no top class. Use 'sqnr'.")
        reference, output = reference.argmax(_class_axis(output)), output.argmax(_class_axis(output))
    return int(np.count_nonzero(reference == output)), output.size


def _log_loss(batch: Prediction) -> tuple[float, float]:
    """The negative log-likelihood of each token after the first, given the tokens before it."""
    (tokens, mask), logits = batch.reference, batch.output
    if logits.ndim != 3 or logits.shape[:2] != tokens.shape:
        raise RunError(
            f"Perplexity needs logits for each token. The output has the shape {list(logits.shape)}, "
            f"and the tokens have {list(tokens.shape)}."
        )
    targets = tokens if batch.labels is None else np.asarray(batch.labels)
    if targets.shape != tokens.shape:
        raise _labels_error(
            f"they have the shape {list(targets.shape)}, and the tokens have {list(tokens.shape)}"
        )
    scored = (targets[:, 1:] != _IGNORED_LABEL) & mask[:, 1:] & mask[:, :-1]
    samples, positions = np.nonzero(scored)
    wanted, vocabulary = targets[:, 1:][scored].astype(np.int64), logits.shape[-1]
    if (outside := wanted[(wanted < 0) | (wanted >= vocabulary)]).size:
        raise RunError(
            f"The token {outside[0]} is not among the {vocabulary:,} that the output has logits for."
        )
    total, step = 0.0, max(1, (1 << 20) // vocabulary)
    with np.errstate(all="ignore"):
        for part in (slice(start, start + step) for start in range(0, len(wanted), step)):
            rows = logits[samples[part], positions[part]].astype(np.float32, copy=False)
            rows -= rows.max(axis=1, keepdims=True)
            total -= rows[np.arange(len(rows)), wanted[part]].sum(dtype=np.float64)
            total += np.log(np.exp(rows, out=rows).sum(axis=1), dtype=np.float64).sum()
    return total, len(wanted)


def _perplexity(loss: float, tokens: float) -> float:
    if not tokens:
        raise RunError("Perplexity needs a sample with two tokens or more.")
    with np.errstate(over="ignore"):
        return float(np.exp(loss / tokens))


_PERCENT = "{:.2%}".format

METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "Accuracy", partial(_top_k, 1), _ratio, _PERCENT, "labels"),
        Metric("top5", "Top-5 accuracy", partial(_top_k, 5), _ratio, _PERCENT, "labels"),
        Metric("perplexity", "Perplexity", _log_loss, _perplexity, "{:.4g}".format, "tokens", False),
        Metric("sqnr", "SQNR", _products, _sqnr, "{:.1f} dB".format, "reference"),
        Metric("cosine", "Cosine similarity", _products, _cosine, "{:.6f}".format, "reference"),
        Metric("agreement", "Top-1 agreement", _agreement, _ratio, _PERCENT, "reference"),
    )
}
