"""What a rule sees of one node, and what it can record about it."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.pruning.channels import Axis, Channels, Obstacle, fixed_axis
from graphlab.pruning.sample import Shapes, ShapeValues

Axes = list[Axis]
"""The axes of one tensor."""

Labels = Sequence[Hashable | None]
"""A label for each axis of a tensor, as in `einsum`. None is for an axis that must keep its size."""


class Size(NamedTuple):
    """A number in the model that must equal the size of an axis: an element of an input, or an attribute."""

    where: int | str
    """A port, or the name of an attribute."""
    element: int
    axis: Axis


class Layer(NamedTuple):
    """A convolution or matrix product with constant weights."""

    channels: np.ndarray
    """The id of each output channel."""
    weight_port: int
    output_axes: tuple[int, ...]
    """The axes of the weights that stand for the output channels."""
    input_axes: tuple[int, ...]
    data_axis: int
    """The channel axis of the other input."""


@dataclass
class Findings:
    """All that the rules record about a graph."""

    graph: Graph
    shapes: Shapes
    values: ShapeValues
    channels: Channels = field(default_factory=Channels)
    tensors: dict[TensorRef, Axes] = field(default_factory=dict)
    """The axes of each tensor that is not constant."""
    constants: dict[str, dict[int, Axes]] = field(default_factory=dict)
    """The axes of the constants at each node's ports. Two consumers may need different slices of one."""
    sizes: dict[str, list[Size]] = field(default_factory=dict)
    layers: dict[str, Layer] = field(default_factory=dict)
    shared: dict[Hashable, Axes] = field(default_factory=dict)
    """The axes of what several nodes share: a layer's weights, or a state variable."""


class Visit:
    """One node. Methods raise `LookupError` for what is not known, which makes its coupling unknown."""

    def __init__(self, findings: Findings, record: NodeRecord) -> None:
        self.findings, self.record, self.channels = findings, record, findings.channels
        self.name, self.type, self.ports = record.name, record.type, range(len(record.sources))

    @cached_property
    def attrs(self) -> dict[str, Any]:
        return dict(self.record.op.get_attributes())

    def shape(self, port: int) -> tuple[int, ...]:
        return self._shape(self.record.sources[port])

    def output_shape(self, index: int = 0) -> tuple[int, ...]:
        return self._shape((self.name, index))

    def _shape(self, ref: TensorRef) -> tuple[int, ...]:
        if (shape := self.findings.shapes[ref]) is None:
            raise LookupError(ref)
        return shape

    def rank(self, port: int) -> int:
        return len(self.shape(port))

    def is_constant(self, port: int) -> bool:
        return self.findings.graph.records[self.record.sources[port][0]].constant

    def integers(self, port: int) -> list[int]:
        """The elements of an input that is constant, or computed from shapes."""
        if (value := self.findings.values(self.record.sources[port])) is None:
            raise LookupError(port)
        return [int(number) for number in value.flat]

    def axis_list(self, port: int) -> list[int]:
        """The axes of input 0 that this input lists, counted from the front."""
        return [axis % max(self.rank(0), 1) for axis in self.integers(port)]

    def obstacle(self, what: str = "which cannot change them") -> Obstacle:
        return Obstacle(self.name, f"the {self.type} {self.name!r}, {what}")

    def input(self, port: int, coupled: Mapping[int, Axis] | None = None) -> Axes:
        """The axes of an input, after they were joined to those in `coupled`."""
        coupled = coupled or {}
        if self.is_constant(port):
            used = self.findings.constants.setdefault(self.name, {})
            if port not in used:
                sizes = enumerate(self.shape(port))
                used[port] = [coupled[n] if n in coupled else self.channels.new(size) for n, size in sizes]
            axes = used[port]
        else:
            axes = self.findings.tensors[self.record.sources[port]]
        return [
            self.channels.join(coupled[number], axis, self.name) if number in coupled else axis
            for number, axis in enumerate(axes)
        ]

    def match(self, inputs: Mapping[int, Labels], output: Labels, what: str = "") -> Axes:
        """Couple the axes that have the same label, and return those of the output.

        An axis of size 1 is broadcast. `what` says why the axes without a label must keep their size.
        """
        obstacle = self.obstacle(what) if what else self.obstacle()
        known: dict[Hashable, Axis] = {}
        for port in sorted(inputs, key=self.is_constant):
            labels, shape = inputs[port], self.shape(port)
            if len(labels) != len(shape):
                raise LookupError(port)
            coupled = {n: known[label] for n, label in enumerate(labels) if label in known and shape[n] != 1}
            for label, axis in zip(labels, self.input(port, coupled), strict=True):
                if label is None:
                    self.channels.fix(axis, obstacle)
                elif axis:
                    known[label] = axis
        sizes = zip(output, self.output_shape(), strict=True)
        return [known[label] if label in known else fixed_axis(size, obstacle) for label, size in sizes]

    def holds_size(self, where: int | str, element: int, axis: Axis) -> None:
        """Record that this number is the size of the axis, and must change with it."""
        self.findings.sizes.setdefault(self.name, []).append(Size(where, element, axis))

    def share(self, key: Hashable, axes: Axes) -> None:
        """Couple these axes to those of every other node that gives the same key."""
        for first, second in zip(self.findings.shared.setdefault(key, axes), axes, strict=True):
            self.channels.join(first, second, self.name)
