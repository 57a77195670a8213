"""Nodes that OpenVINO finds valid, and that then crash a run or read memory that is not theirs."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from graphlab.edits.guards import is_empty
from graphlab.graph.dtypes import Shape, shape_of, spell_output
from graphlab.graph.index import Entry, Graph
from graphlab.graph.weights import read_value

MAX_TENSOR_BYTES = 1 << 40
_MAX_COMPUTED_CONSTANT = 1 << 30
_MOST_VALUES = 1 << 20

_TAKE_EMPTY = frozenset(
    {"Concat", "ShapeOf", "Reshape", "Result", "Assign", "ReadValue", "If", "Loop", "TensorIterator"}
    | {"Squeeze", "Unsqueeze"}
)
_EMPTY_MEANS_NO_AXES = ("Reduce", "Transpose")


class _View:
    """A node as the rules look at it."""

    def __init__(self, graph: Graph, entry: Entry) -> None:
        self._graph, self.entry, self.op = graph, entry, entry.op

    @property
    def attrs(self) -> dict[str, Any]:
        return dict(self.op.get_attributes())

    def shape(self, port: int) -> Shape:
        """Empty if the number of axes is unknown."""
        return shape_of(self.op.get_input_partial_shape(port)) or ()

    def values(self, port: int) -> np.ndarray:
        """Empty if there is no such port, or it reads no small constant."""
        for name, _ in self.entry.sources[port : port + 1]:
            source = self._graph.entries[name]
            stored = self._graph.entries[source.sources[0][0]] if source.type == "Convert" else source
            if stored.type == "Constant" and math.prod(stored.op.get_output_shape(0)) <= _MOST_VALUES:
                return np.zeros(0) if (value := read_value(source.op)) is None else value
        return np.zeros(0)


Rule = Callable[[_View], str | None]


def _at_least(port: int, low: int, what: str) -> Rule:
    def rule(node: _View) -> str | None:
        return None if (node.values(port) >= low).all() else f"needs {what} of {low} or more"

    return rule


def _distinct_axes(port: int) -> Rule:
    def rule(node: _View) -> str | None:
        axes, rank = node.values(port).ravel().tolist(), len(node.shape(0))
        repeated = rank and len({axis % rank for axis in axes}) < len(axes)
        return f"would get an axis twice, in {axes}" if repeated else None

    return rule


def _hidden_size(node: _View) -> str | None:
    weights, stated = (
        node.shape(
            node.op.get_input_size() - 2 - (node.entry.type == "LSTMCell" and node.op.get_input_size() == 7)
        ),
        node.attrs["hidden_size"],
    )
    if weights and weights[-1] not in (None, stated):
        return f"has a hidden_size of {stated}, and weights for {weights[-1]}"
    return None


def _prior_sizes(node: _View) -> str | None:
    attrs = node.attrs
    if len(attrs["density"]) != len(attrs["fixed_size"]):
        return "needs one 'density' for each 'fixed_size'"
    return None


_RULES: dict[str, list[Rule]] = {
    "Broadcast": [_at_least(1, 0, "sizes")],
    "PriorBox": [_at_least(0, 1, "sizes"), _prior_sizes],
    "PriorBoxClustered": [_at_least(0, 1, "sizes")],
    **{kind: [_hidden_size] for kind in ("LSTMSequence", "GRUSequence", "RNNSequence")},
    **{
        f"Reduce{kind}": [_distinct_axes(1)]
        for kind in ("Sum", "Mean", "Prod", "Min", "Max", "L1", "L2", "LogicalAnd", "LogicalOr")
    },
}


def _sizes(node: _View) -> str | None:
    entry, op = node.entry, node.op
    if entry.type not in _TAKE_EMPTY:
        for port, source in enumerate(op.input_values()):
            if is_empty(source) and not (port and entry.type.startswith(_EMPTY_MEANS_NO_AXES)):
                return f"would read an empty tensor, {spell_output(source)}"
    for output in op.outputs():
        shape = output.get_partial_shape()
        if shape.rank.is_static:
            size = math.prod(axis or 1 for axis in shape.get_min_shape()) * output.element_type.size
            grown = entry.constant and size > _MAX_COMPUTED_CONSTANT and entry.type in _GROWING
            if size > MAX_TENSOR_BYTES or grown:
                return f"would make a tensor that is too large, {spell_output(output)}"
    return None


_GROWING = frozenset({"Broadcast", "Tile", "Range", "Pad", "OneHot", "Eye", "PriorBox", "PriorBoxClustered"})


def _of(graph: Graph, entry: Entry) -> Iterator[str]:
    node = _View(graph, entry)
    return (reason for rule in (_sizes, *_RULES.get(entry.type, ())) if (reason := rule(node)))


def hazard(graph: Graph, names: Iterable[str], original: Callable[[], Graph] | None = None) -> str | None:
    """Why one of these nodes must not stay as it is. What the model was loaded with is let through."""
    for name in sorted(names):
        entry = graph.entries.get(name)
        for reason in _of(graph, entry) if entry and entry.type != "Constant" else ():
            loaded = original().entries.get(name) if original else None
            if not (original and loaded and any(_of(original(), loaded))):
                return f"{name!r} {reason}"
    return None
