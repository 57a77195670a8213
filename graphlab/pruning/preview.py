"""What pruning one layer would do, for a form that shows it before the edit is made."""

import math
from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np
import openvino as ov

from graphlab.edits.build.slice_constant import Indices, input_indices, key_of, shape_after
from graphlab.errors import EditError, EditRejected
from graphlab.graph.costs import multiply_adds, parameter_count
from graphlab.graph.graph import Graph
from graphlab.graph.traversal import reachable
from graphlab.opset.dtypes import shape_of
from graphlab.pruning.coupling import coupling_of
from graphlab.pruning.ranking import importance, least_important, pools
from graphlab.pruning.removal import Removal


class Savings(NamedTuple):
    kept: list[int]
    """The output channels that stay."""
    parameters: int
    """How many fewer the model would have."""
    multiply_adds: int


class PrunePreview:
    """Valid until the next edit. It raises an `EditError` if the layer cannot be pruned."""

    def __init__(self, graph: Graph, name: str, activations: Mapping[str, np.ndarray] | None = None) -> None:
        self._graph, self._coupling = graph, coupling_of(graph)
        try:
            self._units = self._coupling.prunable_units(name)
        except EditRejected as error:
            raise error._wrapped(EditError, f"Cannot prune {name!r}: ") from None
        self._scores = importance(self._coupling, self._units, activations)
        self._pools = pools(self._coupling, self._units)
        self.coupled = self._coupling.nodes_sharing(self._units)
        """The names of the nodes that share the channels, in topological order."""
        self.importance = self._scores[self._units] / (self._scores[self._units].max() or 1)
        """A score from 0 to 1 for each output channel. The channels of one head have the same."""
        self.units = len(np.unique(self._units))
        """The number of channels, heads or groups that can be chosen among."""

    def savings(self, share: float) -> Savings:
        """The result of `prune(name, share)`."""
        removal = Removal(self._coupling, least_important(self._pools, self._scores, share))
        records = self._graph.records
        sliced: dict[Hashable, tuple[str, int]] = {}
        released: set[tuple[str, int]] = set()
        for name in self.coupled:
            for port, axes in self._coupling.constants.get(name, {}).items():
                if indices := removal.indices(axes):
                    released.add((name, port))
                    self._slice(self._graph.output(records[name].sources[port]), indices, sliced, released)
        old = {name for name, _ in sliced.values() if not self._stays(name, released)}
        parameters = sum(parameter_count(records[name]) for name in old) - sum(n for _, n in sliced.values())
        macs = sum(self._multiply_adds_saved(name, removal) for name in self.coupled)
        return Savings(np.flatnonzero(~removal.removed[self._units]).tolist(), parameters, macs)

    def _slice(
        self,
        output: ov.Output,
        indices: Indices,
        sliced: dict[Hashable, tuple[str, int]],
        released: set[tuple[str, int]],
    ) -> None:
        """Record each new weight with its number of parameters, and the ports that would use new ones."""
        record = self._graph.records[output.get_node().get_friendly_name()]
        needed = None if record.type == "Constant" else input_indices(record.op, indices)
        if needed is None:
            count = math.prod(shape_after(output, indices)) if output.get_element_type().is_real() else 0
            sliced[key_of(output, indices)] = record.name, count if count > 1 else 0
        for port, own in (needed or {}).items():
            if own:
                self._slice(record.op.input_value(port), own, sliced, released)

    def _stays(self, name: str, released: set[tuple[str, int]]) -> bool:
        """Whether some node would still use the whole constant."""
        graph = self._graph

        def derived(each: str) -> list[str]:
            records = map(graph.records.__getitem__, graph.successors(each))
            return [record.name for record in records if record.constant and record.type != "ShapeOf"]

        return any(
            not graph.records[consumer].constant and (consumer, port) not in released
            for each in reachable([name], derived)
            for consumer, ports in graph.successors(each).items()
            for port in ports
        )

    def _multiply_adds_saved(self, name: str, removal: Removal) -> int:
        record, coupling = self._graph.records[name], self._coupling
        if not (before := multiply_adds(record)):
            return 0
        if layer := coupling.layers.get(name):
            ref = record.sources[layer.weight_port]
            new = [removal.size(axis) for axis in coupling.constants[name][layer.weight_port]]
        else:
            ref = name, 0
            new = [removal.size(axis) for axis in coupling.tensors[ref]]
        # A dynamic axis counts as 1 before and after.
        declared = shape_of(self._graph.output(ref).get_partial_shape()) or ()
        static = [(size, after) for size, after in zip(declared, new, strict=False) if size]
        return before - before * math.prod(after for _, after in static) // math.prod(
            size for size, _ in static
        )
