"""Read access to a graph that records which nodes were visited."""

from collections.abc import Iterable

import numpy as np
import openvino as ov

from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.shape_subgraphs import depends_only_on_shapes, with_shape_subgraphs
from graphlab.opset.dtypes import Shape, shape_of
from graphlab.opset.traits import ARITHMETIC, RESHAPES

_REPEATS = frozenset({"Broadcast", "ConvertLike", "Tile"})


class GraphQuery:
    """A result that was found through one query stays valid until a node in `visited` changes."""

    __slots__ = ("graph", "version_1", "visited")

    def __init__(self, graph: Graph, *, version_1: bool = False) -> None:
        self.graph = graph
        self.version_1 = version_1
        """Whether to find only what edits stored in format version 1 did. They did not follow an input
        through `x[:, i] = ...`, an If, a Range, or the channels of a Pad whose margins are computed."""
        self.visited: set[str] = set()

    def producer(self, ref: TensorRef) -> NodeRecord:
        self.visited.add(ref[0])
        return self.graph.records[ref[0]]

    def consumers(self, ref: TensorRef) -> list[NodeRecord]:
        """The consumers of a tensor, sorted by name. ShapeOf and Result do not count."""
        records, names = self.graph.records, self.graph.successors(ref[0])
        self.visited.add(ref[0])
        self.visited.update(names)
        return [
            record
            for name in sorted(names)
            if (record := records[name]).type not in ("ShapeOf", "Result") and ref in record.sources
        ]

    def only_consumer(self, ref: TensorRef) -> NodeRecord | None:
        consumers = self.consumers(ref)
        return consumers[0] if len(consumers) == 1 else None

    def shape(self, ref: TensorRef) -> Shape | None:
        return shape_of(self.producer(ref).op.get_output_partial_shape(ref[1]))

    def rank(self, ref: TensorRef) -> int | None:
        rank = self.producer(ref).op.get_output_partial_shape(ref[1]).rank
        return rank.get_length() if rank.is_static else None

    def element_type(self, ref: TensorRef) -> ov.Type:
        return self.producer(ref).op.get_output_element_type(ref[1])

    def value(self, ref: TensorRef) -> np.ndarray | None:
        """The tensor's values, if they depend on constants alone."""
        record = self.producer(ref)
        if not record.constant:
            return None
        if record.sources:
            self.visited |= self.graph.upstream([record.name])
        return read_value(record.op, ref[1])

    def integers(self, ref: TensorRef) -> list[int] | None:
        value = self.value(ref)
        return None if value is None else [int(number) for number in value.flat]

    def known_integers(self, ref: TensorRef) -> list[int | None] | None:
        """The elements of a 1-D tensor, with None for each that is computed at run time."""
        record, shape = self.producer(ref), self.shape(ref)
        if record.constant or shape is None or len(shape) != 1 or shape[0] is None:
            return None if (numbers := self.integers(ref)) is None else list(numbers)
        if record.type in ("Concat", "Convert"):
            parts = [self.known_integers(each) for each in record.sources]
            if None not in parts:
                return [number for part in parts for number in part or ()]
        return [None] * shape[0]

    def axes(self, ref: TensorRef, rank: int) -> list[int] | None:
        """A constant list of axes, with negative axes made non-negative."""
        axes = self.integers(ref)
        return None if axes is None or not rank else [axis % rank for axis in axes]

    def is_from_shapes(self, ref: TensorRef) -> bool:
        return depends_only_on_shapes(self.graph, ref, self.visited)

    def with_shapes(self, names: Iterable[str]) -> tuple[str, ...]:
        return with_shape_subgraphs(self.graph, names, self.visited)

    def is_broadcast_constant(self, ref: TensorRef, depth: int = 4) -> bool:
        """Whether a tensor is a constant, possibly broadcast or reshaped to a run-time shape."""
        record = self.producer(ref)
        if record.constant or not depth:
            return record.constant
        if record.type in ARITHMETIC:
            return all(self.is_broadcast_constant(each, depth - 1) for each in record.sources[::-1])
        reshapes = record.type in RESHAPES or record.type in _REPEATS
        return reshapes and self.is_broadcast_constant(record.sources[0], depth - 1)

    def broadcast_value(self, ref: TensorRef) -> np.ndarray | None:
        """The values of such a constant, in a shape that broadcasts in the same way as the tensor."""
        record = self.producer(ref)
        if record.constant:
            return self.value(ref)
        values = self.broadcast_value(record.sources[0])
        if values is None or (record.type == "Broadcast" and len(record.sources) > 2):
            return None
        if record.type in ARITHMETIC:
            other = self.broadcast_value(record.sources[1])
            with np.errstate(all="ignore"):
                return None if other is None else getattr(np, record.type.lower())(values, other)
        shape = self.shape(ref)
        if record.type == "Tile":
            # Tiling is the same as broadcasting only along an axis of size 1.
            sizes = zip(values.shape[::-1], (shape or ())[::-1], strict=False)
            return values if shape is not None and all(old in (1, new) for old, new in sizes) else None
        if record.type in _REPEATS or values.size == 1:
            return values
        if shape is None or shape.count(None) > 1 or self.shape(record.sources[0]) != values.shape:
            return None
        return values.reshape([size or -1 for size in shape])

    def operands(self, record: NodeRecord) -> tuple[TensorRef, TensorRef] | None:
        """The data operand and the constant operand, if there is one of each. None for `1 / x`."""
        first, second = record.sources
        left, right = self.is_broadcast_constant(first), self.is_broadcast_constant(second)
        if left == right or (left and record.type == "Divide"):
            return None
        return (first, second) if right else (second, first)
