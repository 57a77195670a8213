"""Assignments to channels, as in `x[:, i] = (x[:, i] - mean[i]) / std[i]`, which converters make scatters.

Each converter computes the scatter's indices in its own way. So these nodes are not matched but run, on
elements that record where they came from and how they were scaled and shifted.
"""

import math
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from graphlab.graph.constants import evaluate_node
from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.graph.traversal import post_order, reachable
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.input.formula import Standardize
from graphlab.normalization.input.slices import axis_slices, origin
from graphlab.opset.traits import ARITHMETIC, RESHAPES, SELECTIONS

_SCATTERS = frozenset({"ScatterNDUpdate", "ScatterUpdate", "SliceScatter"})
_SELECTIONS = frozenset({"Gather", "Slice", "StridedSlice"})
_STEPS = _SCATTERS | _SELECTIONS | ARITHMETIC | RESHAPES | {"Broadcast", "Identity", "Transpose"}
_MAX_NODES = 256
_MAX_ELEMENTS = 2**23
_ELEMENT = np.dtype([("index", np.int32), ("scale", np.float64), ("shift", np.float64)])

Effect = tuple[list[int], Standardize]
"""For each channel of the result, the channel that it comes from. And what is then done to the values."""

_EFFECTS: WeakKeyDictionary[object, dict[str, tuple[object, Effect | None]]] = WeakKeyDictionary()


def assignment_nodes(query: GraphQuery, source: TensorRef) -> list[str]:
    """The longest run of assignments to a tensor, in order. Only the last node has consumers outside it."""
    graph, reached = query.graph, set[str]()

    def consumers(ref: TensorRef) -> list[NodeRecord]:
        return [each for each in query.consumers(ref) if each.name not in graph.dangling]

    def steps(name: str) -> list[str]:
        reached.add(name)
        after = consumers(source if name == source[0] else (name, 0)) if len(reached) < _MAX_NODES else []
        return [each.name for each in after if each.type in _STEPS]

    found = set(reachable([source[0]], steps)) - {source[0]}
    if not any(graph.records[name].type in _SCATTERS for name in found):
        return []
    names, longest = graph.sorted(found), 0
    waiting, scattered = {each.name for each in consumers(source)}, False
    for count, name in enumerate(names, 1):
        record, output = graph.records[name], (name, 0)
        waiting.discard(name)
        scattered = record.type in _SCATTERS or (scattered and record.type in (*RESHAPES, "Transpose"))
        if scattered and not waiting and _same_shape(query, source, output):
            longest, scattered = count, False
        waiting.update(each.name for each in consumers(output))
    return names[:longest]


def _same_shape(query: GraphQuery, first: TensorRef, second: TensorRef) -> bool:
    old, new = query.shape(first), query.shape(second)
    if not old or not new or len(old) != len(new):
        return False
    return all(None in sizes or sizes[0] == sizes[1] for sizes in zip(old, new, strict=True))


def assigned_axis(query: GraphQuery, source: TensorRef, names: Sequence[str]) -> int | None:
    """The axis along which the assignments read the tensor, counted from the end, if there is only one."""
    rank, records = query.rank(source) or 0, [query.producer((name, 0)) for name in names]
    reads = [each for each in records if each.type in _SELECTIONS and query.rank(each.sources[0]) == rank]
    axes = {axis for each in reads for axis in axis_slices(query, each) or ()}
    return axes.pop() - rank if len(axes) == 1 else None


def assigned_channels(
    query: GraphQuery, source: TensorRef, names: Sequence[str], dim: int, width: int
) -> Effect | None:
    """What the assignments do. None unless they treat all elements of each channel alike."""
    graph = query.graph
    # The run takes as long as a few copies of the input, which is too long to repeat after every edit.
    records = [graph.records[name] for name in graph.sorted(graph.upstream(names))]
    key = (dim, width, query.shape(source), [(each, tuple(each.sources)) for each in records])
    known = _EFFECTS.setdefault(graph, {})
    if known.get(names[-1], (None,))[0] != key:
        try:
            with np.errstate(all="ignore"):
                known[names[-1]] = key, _effect(query, source, names, dim, width)
        except (LookupError, ValueError):
            known[names[-1]] = key, None
    return known[names[-1]][1]


def _effect(
    query: GraphQuery, source: TensorRef, names: Sequence[str], dim: int, width: int
) -> Effect | None:
    declared = list(query.shape(source) or ())
    declared[dim] = width
    # Distinct arbitrary sizes show whether every dynamic axis returns to its position.
    shape = [size or 5 + 2 * axis for axis, size in enumerate(declared)]
    if math.prod(shape) > _MAX_ELEMENTS:
        return None
    x = np.zeros(shape, _ELEMENT)
    x["index"], x["scale"] = np.arange(x.size).reshape(shape), 1
    run = _Run(query, source, x, {5 + 2 * axis for axis, size in enumerate(declared) if not size} - {width})
    y = run.result(names)
    if y.shape != x.shape:
        return None
    x, y = (np.moveaxis(each, dim, 0).reshape(width, -1) for each in (x, y))
    order = [x["index"][:, 0].tolist().index(index) for index in y["index"][:, 0]]
    scale, shift = y["scale"][:, 0], y["shift"][:, 0]
    alike = np.all(scale == y["scale"].T) and np.all(shift == y["shift"].T)
    mean, std = -shift / scale, 1 / scale
    if not (alike and np.array_equal(y["index"], x["index"][order])):
        return None
    if not (np.isfinite(np.array([mean, std], np.float32)).all() and std.all()):
        return None
    return order, Standardize(*(each[:1] if np.all(each == each[0]) else each for each in (mean, std)))


class _Run:
    """Runs the nodes. Whatever cannot be followed raises `LookupError` or `ValueError`."""

    def __init__(self, query: GraphQuery, source: TensorRef, x: np.ndarray, arbitrary: set[int]) -> None:
        self.query, self.values, self.arbitrary = query, {source: x}, arbitrary
        self.shapes = {source: x.shape}
        self.sizes = {origin(query, source, axis): size for axis, size in enumerate(x.shape)}

    def result(self, names: Sequence[str]) -> np.ndarray:
        records = [self.query.producer((name, 0)) for name in names]
        last_use = {ref: record for record in records for ref in record.sources}
        for record in records:
            output = self.values[record.name, 0] = self._step(record, list(map(self._value, record.sources)))
            self.shapes[record.name, 0] = output.shape
            for ref in record.sources:
                if last_use[ref] is record and ref in self.shapes:
                    self.values.pop(ref, None)
        return output

    def _value(self, ref: TensorRef) -> np.ndarray:
        """A tensor of the run, or one that is computed from shapes and constants."""
        query, values = self.query, self.values

        def missing(ref: TensorRef) -> list[TensorRef]:
            record = query.producer(ref)
            return [] if ref in values or record.constant or record.type == "ShapeOf" else record.sources

        for each in post_order([ref], missing):
            if each not in values:
                values[each] = self._from_shapes(query.producer(each), each[1])
        return values[ref]

    def _from_shapes(self, record: NodeRecord, index: int) -> np.ndarray:
        if record.type == "ShapeOf":
            return np.array(self._shape(record.sources[0]), record.op.get_element_type().to_dtype())
        if record.constant:
            value = self.query.value((record.name, index))
        else:
            inputs = [self.values[ref] for ref in record.sources]
            if not inputs or any(each.dtype == _ELEMENT for each in inputs):
                raise LookupError(record.name)
            if record.type in SELECTIONS and inputs[0].ndim > 1:
                self._require_fixed_axes(record, inputs[0])
            outputs = evaluate_node(record.op, inputs)
            value = outputs[index] if outputs else None
        if value is None:
            raise LookupError(record.name)
        return value

    def _shape(self, ref: TensorRef) -> tuple[int, ...]:
        if ref in self.shapes:
            return self.shapes[ref]
        if (shape := self.query.shape(ref)) is not None and None not in shape:
            return tuple(size or 0 for size in shape)
        if shape and all(origin(self.query, ref, axis) in self.sizes for axis in range(len(shape))):
            return tuple(self.sizes[origin(self.query, ref, axis)] for axis in range(len(shape)))
        return self._value(ref).shape

    def _require_fixed_axes(self, record: NodeRecord, x: np.ndarray) -> None:
        """A selection along a dynamic axis may take all of it at the size tried, and not at others."""
        slices = axis_slices(self.query, record)
        if slices is None or any(x.shape[axis] in self.arbitrary for axis in slices):
            raise LookupError(record.name)

    def _step(self, record: NodeRecord, inputs: list[np.ndarray]) -> np.ndarray:
        x, *others = inputs
        attrs = record.op.get_attributes()
        if record.type in ARITHMETIC and attrs["auto_broadcast"] != "pdpd":
            return _arithmetic(record.type, *inputs)
        updates = {"ScatterNDUpdate": 2, "ScatterUpdate": 2, "SliceScatter": 1}.get(record.type, 0)
        if [port for port, each in enumerate(inputs) if each.dtype == _ELEMENT] != sorted({0, updates}):
            raise LookupError(record.name)
        if record.type in _SCATTERS and attrs.get("reduction", "none") == "none":
            result = x.copy()
            result[self._written(record, x, others)] = inputs[updates]
            return result
        if record.type in _SELECTIONS:
            self._require_fixed_axes(record, x)
            for axis, part in sorted((axis_slices(self.query, record) or {}).items(), reverse=True):
                operands = (self._value(ref).ravel().tolist() for ref in part.operands)
                positions = np.ravel(part.take(np.arange(x.shape[axis]), *operands))
                x = x.take(positions[0] if part.drops_axis else positions, axis)
            return x
        return _rearranged(record, x, others[0].ravel().tolist() if others else None)

    def _written(self, record: NodeRecord, x: np.ndarray, others: list[np.ndarray]) -> tuple[Any, ...]:
        """The NumPy index of the elements that a scatter writes."""
        if record.type == "ScatterNDUpdate":
            return tuple(np.moveaxis(others[0], -1, 0))
        index: list[Any] = [slice(None)] * x.ndim
        if record.type == "ScatterUpdate":
            index[others[2].item()] = others[0]
            return tuple(index)
        axes = others[4] if len(others) > 4 else range(others[1].size)
        for axis, *bounds in zip(axes, *(each.tolist() for each in others[1:4]), strict=True):
            if x.shape[axis] in self.arbitrary and not (bounds[::2] == [0, 1] and bounds[1] >= 2**31 - 1):
                raise LookupError(record.name)
            index[axis] = slice(*bounds)
        return tuple(index)


def _rearranged(record: NodeRecord, x: np.ndarray, numbers: list[int] | None) -> np.ndarray:
    attrs = record.op.get_attributes()
    match record.type, numbers:
        case "Identity", _:
            return x
        case "Transpose", _:
            return x.transpose(numbers or None)
        case "Squeeze", _:
            return x.squeeze(tuple(numbers) if numbers else None)
        case "Unsqueeze", list(axes):
            return np.expand_dims(x, tuple(axes))
        case "Reshape", list(sizes):
            copies = attrs["special_zero"]
            return x.reshape([x.shape[at] if copies and not size else size for at, size in enumerate(sizes)])
        case "Broadcast", list(sizes) if attrs["mode"] in ("numpy", "bidirectional"):
            return np.broadcast_to(x, np.broadcast_shapes(x.shape, tuple(sizes)))
    raise LookupError(record.name)


def _arithmetic(op_type: str, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    x, constant = (left, right) if left.dtype == _ELEMENT else (right, left)
    if constant.dtype == _ELEMENT or (op_type == "Divide" and x is right):
        raise LookupError(op_type)
    result = np.broadcast_to(x, np.broadcast_shapes(x.shape, constant.shape)).copy()
    function = getattr(np, op_type.lower())
    operands = (result["shift"], constant) if x is left else (constant, result["shift"])
    result["shift"] = function(*operands)
    if op_type in ("Multiply", "Divide"):
        result["scale"] = function(result["scale"], constant)
    elif op_type == "Subtract" and x is right:
        result["scale"] *= -1
    return result
