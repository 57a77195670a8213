"""What a choice of units means for each axis, constant and shape. It does not change the graph."""

from collections.abc import Iterator
from functools import cached_property, reduce

import numpy as np

from graphlab.edits.build.slice_constant import Indices
from graphlab.graph.graph import TensorRef
from graphlab.pruning.channels import Axis, Factor, Obstacle
from graphlab.pruning.coupling import Coupling


class Removal:
    def __init__(self, coupling: Coupling, units: np.ndarray) -> None:
        self.coupling = coupling
        self.removed = np.zeros(coupling.channels.count, bool)
        """Whether each unit is removed."""
        self.removed[units] = True
        self._masks: dict[Factor, tuple[np.ndarray | None, int]] = {}

    def _mask(self, factor: Factor) -> tuple[np.ndarray | None, int]:
        """Which positions stay, or None if all do, and their number."""
        if isinstance(factor.ids, Obstacle):
            return None, factor.size
        if factor not in self._masks:
            stays = ~self.removed[self.coupling.channels.units(factor.ids)]
            count = int(np.count_nonzero(stays))
            self._masks[factor] = stays if count < factor.size else None, count
        return self._masks[factor]

    def size(self, axis: Axis) -> int:
        size = 1
        for factor in axis:
            size *= self._mask(factor)[1]
        return size

    def kept(self, axis: Axis) -> np.ndarray | None:
        """The positions that stay, or None if all do."""
        masks = [self._mask(factor)[0] for factor in axis]
        if all(mask is None for mask in masks):
            return None
        full = [np.ones(f.size, bool) if mask is None else mask for f, mask in zip(axis, masks, strict=True)]
        return np.flatnonzero(reduce(np.logical_and.outer, full))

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
