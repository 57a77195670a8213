"""A view of the graph that notes each node it is asked about."""

import numpy as np

from graphlab.graph.constants import read_value
from graphlab.graph.graph import Entry, Graph, Ref
from graphlab.opset.dtypes import Shape, shape_of

ARITHMETIC = frozenset({"Add", "Subtract", "Multiply", "Divide"})
CONVOLUTIONS = frozenset(
    {"Convolution", "GroupConvolution", "ConvolutionBackpropData", "GroupConvolutionBackpropData"}
)
RESHAPES = frozenset({"Reshape", "Squeeze", "Unsqueeze"})
_REPEATS = frozenset({"Broadcast", "ConvertLike", "Tile"})


class Probe:
    """What a search finds through a probe stays true until a node in `seen` changes."""

    __slots__ = ("graph", "seen")

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.seen: set[str] = set()

    def maker(self, ref: Ref) -> Entry:
        self.seen.add(ref[0])
        return self.graph.entries[ref[0]]

    def readers(self, ref: Ref) -> list[Entry]:
        """The nodes that compute with a tensor's values, by name. ShapeOf and Result only look on."""
        entries, names = self.graph.entries, self.graph.successors(ref[0])
        self.seen.add(ref[0])
        self.seen.update(names)
        return [
            entry
            for name in sorted(names)
            if (entry := entries[name]).type not in ("ShapeOf", "Result") and ref in entry.sources
        ]

    def only_reader(self, ref: Ref) -> Entry | None:
        readers = self.readers(ref)
        return readers[0] if len(readers) == 1 else None

    def shape(self, ref: Ref) -> Shape | None:
        return shape_of(self.maker(ref).op.get_output_partial_shape(ref[1]))

    def rank(self, ref: Ref) -> int | None:
        rank = self.maker(ref).op.get_output_partial_shape(ref[1]).rank
        return rank.get_length() if rank.is_static else None

    def value(self, ref: Ref) -> np.ndarray | None:
        """The tensor's values, if they depend on constants alone."""
        entry = self.maker(ref)
        if not entry.constant:
            return None
        if entry.sources:
            self.seen |= self.graph.upstream([entry.name])
        return read_value(entry.op, ref[1])

    def integers(self, ref: Ref) -> list[int] | None:
        value = self.value(ref)
        return None if value is None else [int(number) for number in value.flat]

    def axes(self, ref: Ref, rank: int) -> list[int] | None:
        """A constant list of axes, with the negative ones counted from the front."""
        axes = self.integers(ref)
        return None if axes is None or not rank else [axis % rank for axis in axes]

    def is_given(self, ref: Ref, depth: int = 4) -> bool:
        """Whether a tensor is a constant, even one that is put in a shape known only at run time."""
        entry = self.maker(ref)
        if entry.constant or not depth:
            return entry.constant
        if entry.type in ARITHMETIC:
            return all(self.is_given(each, depth - 1) for each in entry.sources[::-1])
        shapes = entry.type in RESHAPES or entry.type in _REPEATS
        return shapes and self.is_given(entry.sources[0], depth - 1)

    def given(self, ref: Ref) -> np.ndarray | None:
        """The values of a tensor that `is_given`, in a shape that broadcasts as it does."""
        entry = self.maker(ref)
        if entry.constant:
            return self.value(ref)
        values = self.given(entry.sources[0])
        if values is None or (entry.type == "Broadcast" and len(entry.sources) > 2):
            return None
        if entry.type in ARITHMETIC:
            other = self.given(entry.sources[1])
            with np.errstate(all="ignore"):
                return None if other is None else getattr(np, entry.type.lower())(values, other)
        shape = self.shape(ref)
        if entry.type == "Tile":
            # Only along an axis of length 1 is tiling the same as broadcasting.
            sizes = zip(values.shape[::-1], (shape or ())[::-1], strict=False)
            return values if shape is not None and all(old in (1, new) for old, new in sizes) else None
        if entry.type in _REPEATS or values.size == 1:
            return values
        if shape is None or shape.count(None) > 1 or self.shape(entry.sources[0]) != values.shape:
            return None
        return values.reshape([size or -1 for size in shape])

    def operands(self, entry: Entry) -> tuple[Ref, Ref] | None:
        """The data and the constant of an operator that combines one of each. `1 / x` is not such a one."""
        first, second = entry.sources
        left, right = self.is_given(first), self.is_given(second)
        if left == right or (left and entry.type == "Divide"):
            return None
        return (first, second) if right else (second, first)
