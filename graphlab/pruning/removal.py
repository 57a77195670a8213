"""What a choice of units means for each axis, constant and shape. It does not change the graph."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from graphlab.edits.build.slice_constant import Indices
from graphlab.graph.graph import TensorRef
from graphlab.pruning.channels import Axis, Factor, Obstacle, size_of
from graphlab.pruning.coupling import Coupling


class Removal:
    def __init__(self, coupling: Coupling, units: np.ndarray) -> None:
        self.coupling = coupling
        self.removed = np.zeros(coupling.channels.count, bool)
        """Whether each unit is removed."""
        self.removed[units] = True
        self._known: dict[Factor, np.ndarray | None] = {}

    def _kept(self, factor: Factor) -> np.ndarray | None:
        if isinstance(factor.ids, Obstacle):
            return None
        if factor not in self._known:
            (stay,) = (~self.removed[self.coupling.channels.units(factor.ids)]).nonzero()
            self._known[factor] = stay if len(stay) < factor.size else None
        return self._known[factor]

    def size(self, axis: Axis) -> int:
        size = 1
        for factor in axis:
            size *= factor.size if (kept := self._kept(factor)) is None else len(kept)
        return size

    def kept(self, axis: Axis) -> np.ndarray | None:
        """The positions that stay, or None if all do."""
        if len(axis) == 1:
            return self._kept(axis[0])
        if self.size(axis) == size_of(axis):
            return None
        each = [np.arange(f.size) if (kept := self._kept(f)) is None else kept for f in axis]
        return np.ravel_multi_index(np.ix_(*each), [factor.size for factor in axis]).ravel()

    def indices(self, axes: list[Axis]) -> Indices:
        return {number: kept for number, axis in enumerate(axes) if (kept := self.kept(axis)) is not None}

    def constants(self) -> Iterator[tuple[str, int, Indices]]:
        """Each node and port whose constant loses positions, with those that stay."""
        for name, ports in self.coupling.constants.items():
            for port, axes in ports.items():
                if indices := self.indices(axes):
                    yield name, port, indices

    @cached_property
    def shapes(self) -> dict[TensorRef, tuple[int, ...]]:
        """The new shape of each tensor that changes, for the input sizes of the coupling."""
        old = self.coupling.shapes
        sized = ((ref, tuple(map(self.size, axes))) for ref, axes in self.coupling.tensors.items() if axes)
        records = self.coupling.graph.records
        return {ref: shape for ref, shape in sized if shape != old[ref] and records[ref[0]].type != "Assign"}
