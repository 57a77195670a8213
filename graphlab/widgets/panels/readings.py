"""A small output as numbers that a person can read: top classes, detections, or its rows."""

from typing import Any

import numpy as np

from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.metadata import labels_of
from graphlab.text import plural
from graphlab.widgets.panels.table import table
from graphlab.widgets.vdom import muted

_TOP, _ROWS, _COLUMNS = 5, 10, 6
_DETECTION = 7
"""The image, the class, the confidence and two corners, as in the output of DetectionOutput."""


def as_numbers(graph: Graph, ref: TensorRef, array: np.ndarray | None) -> list[Any]:
    """Empty unless the tensor is a model output or a DetectionOutput's, and has one of these forms."""
    if array is None or array.dtype.kind not in "iuf" or not array.size:
        return []
    if graph.records[ref[0]].type == "DetectionOutput":
        return _detections(array.reshape(-1, _DETECTION), labels_of(graph.model))
    if all(graph.records[name].sources[0] != ref for name in graph.results):
        return []
    labels, matrix = labels_of(graph.model), np.atleast_2d(array.squeeze())
    if matrix.ndim > 2 or matrix.size == 1:
        return []
    if array.shape[:2] == (1, 1) and array.shape[3:] == (_DETECTION,):
        return _detections(matrix, labels)
    has_classes = array.dtype.kind == "f" and matrix.shape[1] == len(labels)
    if len(matrix) == 1:
        return _largest(matrix[0], labels if has_classes else []) if array.dtype.kind == "f" else []
    if has_classes or (array.ndim == 2 and matrix.shape[1] > _COLUMNS and array.dtype.kind == "f"):
        return _largest_of_each(matrix, labels if has_classes else [])
    return _rows(matrix) if matrix.shape[1] <= _COLUMNS else []


def _name(index: int, labels: list[str]) -> str:
    return f"{labels[index]} ({index})" if 0 <= index < len(labels) else str(index)


def _first_of(count: int, noun: str) -> Any:
    return count > _ROWS and muted(f"The first {_ROWS} of {plural(count, noun)}.")


def _largest(scores: np.ndarray, labels: list[str]) -> list[Any]:
    rows = ([_name(at, labels), f"{scores[at]:.4g}"] for at in np.argsort(-scores, kind="stable")[:_TOP])
    headings = ["Top classes", "Score"] if labels else ["Index of the largest", "Value"]
    return [table("Largest values", headings, rows)]


def _largest_of_each(scores: np.ndarray, labels: list[str]) -> list[Any]:
    rows = (
        [str(number), _name(int(each.argmax()), labels), f"{each.max():.4g}"]
        for number, each in enumerate(scores[:_ROWS])
    )
    headings = ["Row", "Top class", "Score"] if labels else ["Row", "Index of the largest", "Value"]
    return [table("Largest values", headings, rows), _first_of(len(scores), "row")]


def _detections(found: np.ndarray, labels: list[str]) -> list[Any]:
    # An image number of -1 ends the list, and the rows after it hold no values.
    found = found[: next(iter(np.flatnonzero(found[:, 0] < 0)), len(found))]
    if not len(found):
        return [muted("There are no detections.")]
    batch = bool(found[:, 0].any())
    rows = (
        [
            _name(int(np.nan_to_num(label)), labels) + f" in image {image:.0f}" * batch,
            f"{confidence:.3f}",
            *(f"{each:.2f}" if abs(each) < 10 else f"{each:.0f}" for each in box),
        ]
        for image, label, confidence, *box in found[np.argsort(-found[:, 2], kind="stable")[:_ROWS]]
    )
    return [
        table("Detections", ["Class", "Score", "x1", "y1", "x2", "y2"], rows),
        len(found) > _ROWS and muted(f"The best {_ROWS} of {len(found):,} detections."),
    ]


def _rows(matrix: np.ndarray) -> list[Any]:
    text = "{:.4g}".format if matrix.dtype.kind == "f" else str
    rows = ([str(number), *map(text, each)] for number, each in enumerate(matrix[:_ROWS]))
    return [table("Rows", ["Row", *map(str, range(matrix.shape[1]))], rows), _first_of(len(matrix), "row")]
