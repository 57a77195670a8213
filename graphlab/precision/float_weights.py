"""Finding the float weights of a quantized layer, in an earlier state of the session or in another model."""

import weakref
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphlab.edits.edit import Edit
from graphlab.edits.history import History
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.opset.dtypes import shape_of
from graphlab.opset.traits import QUANTIZERS, WEIGHTS
from graphlab.precision.stored import unrounded_value, weight_ports

SAME_WEIGHTS = 0.5
"""The least cosine similarity between quantized weights and their float original."""

_before: weakref.WeakKeyDictionary[Edit, Graph] = weakref.WeakKeyDictionary()


class FloatWeights(NamedTuple):
    values: np.ndarray
    bias: np.ndarray | None
    """NNCF corrects the bias for the rounding of the weights, so the two belong together."""
    similarity: float


def _lowers_precision(edit: Edit) -> bool:
    return any(c.verb == "apply" or (c.verb == "set_precision" and c.args[1] != "f32") for c in edit._calls)


def edited_since_quantizing(history: History, constant: str) -> bool:
    """Whether the constant's present values were set later, so that earlier float values would undo that."""
    for edit in reversed(history.edits):
        steps = edit._stored.steps if edit._stored else ()
        if any(step["step"] == "attach" and step["name"] == constant for step in steps):
            return not _lowers_precision(edit)
    return False


def earlier_graphs(history: History) -> Iterator[Graph]:
    """The model before each edit that may have lowered a precision, the latest first, and then as loaded."""
    for edit in reversed(history.edits):
        if edit._parent and _lowers_precision(edit):
            if edit not in _before:
                _before[edit] = history.graph_at(edit._parent)
            yield _before[edit]
    yield history.original


def bias_of(graph: Graph, record: NodeRecord) -> tuple[NodeRecord, int] | None:
    """The Add that is a layer's only consumer, and the port of its constant."""
    consumers = [graph.records[name] for name in graph.successors(record.name)]
    consumers = [each for each in consumers if each.type != "ShapeOf"]
    if record.type in WEIGHTS and [each.type for each in consumers] == ["Add"]:
        return next(((consumers[0], port) for port in weight_ports(graph, consumers[0])), None)
    return None


def similarity(first: np.ndarray, second: np.ndarray) -> float:
    """The cosine of the angle between two arrays of one shape."""
    a, b = (np.asarray(each, np.float32).ravel() for each in (first, second))
    norms = float(np.linalg.norm(a)) * float(np.linalg.norm(b))
    return float(a @ b) / norms if norms else float(not a.any() and not b.any())


def find_weights(source: Graph, record: NodeRecord, port: int, values: np.ndarray) -> FloatWeights | None:
    """The float weights in `source` that are most like `values`. A node of the same name is tried first."""
    named = source.records.get(record.name)
    found = _weights_of(source, named, record, port, values) if named else None
    if found is None and record.type in WEIGHTS:
        others = (_weights_of(source, each, record, port, values) for each in source.records.values())
        found = max(filter(None, others), key=lambda each: each.similarity, default=None)
    return found


def _weights_of(
    source: Graph, other: NodeRecord, record: NodeRecord, port: int, values: np.ndarray
) -> FloatWeights | None:
    if other.type != record.type or port not in weight_ports(source, other):
        return None
    flag = "transpose_b" if port else "transpose_a"
    transposed = (
        record.type == "MatMul" and other.op.get_attributes()[flag] != record.op.get_attributes()[flag]
    )
    shape = shape_of(source.output(other.sources[port]).get_partial_shape()) or ()
    if (shape[:-2] + shape[-2:][::-1] if transposed else shape) != values.shape:
        return None
    if (theirs := unrounded_value(source, other.sources[port])) is None:
        return None
    theirs = np.swapaxes(theirs, -1, -2) if transposed and theirs.ndim > 1 else theirs
    if not (likeness := similarity(values, theirs)) >= SAME_WEIGHTS:
        return None
    bias = bias_of(source, other)
    return FloatWeights(theirs, unrounded_value(source, bias[0].sources[bias[1]]) if bias else None, likeness)


def smoothing_scale(graph: Graph, record: NodeRecord) -> tuple[TensorRef, np.ndarray] | None:
    """If NNCF's SmoothQuant scaled a layer's input: the input before that, and the factor for its weights.

    SmoothQuant divides the weights by the same scale, so the float weights do not fit the scaled input.
    """
    scaled = graph.records[record.sources[0][0]]
    while scaled.type in QUANTIZERS:
        scaled = graph.records[scaled.sources[0][0]]
    if record.type not in ("MatMul", "Convolution") or not scaled.name.endswith("nncf_smooth_quant"):
        return None
    if (scale := read_value(graph.records[scaled.sources[1][0]].op)) is None:
        return None
    rank = len(graph.output(record.sources[1]).get_partial_shape())
    last = record.type == "MatMul" and record.op.get_attributes()["transpose_b"]
    trailing = 0 if last else 1 if record.type == "MatMul" else rank - 2
    return scaled.sources[0], scale.reshape(-1, *[1] * trailing)
