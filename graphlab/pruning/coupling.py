"""The one question: what is coupled to these channels? One pass over the graph answers it for all layers."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from graphlab.errors import EditRejected, Suggestion
from graphlab.graph.garbage import gc_paused
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.graph.names import input_name, output_name
from graphlab.graph.traversal import reachable
from graphlab.opset.traits import CONVOLUTIONS
from graphlab.pruning.channels import Factor, Obstacle, fixed_axis, ids_of, size_of
from graphlab.pruning.rules.table import RULES
from graphlab.pruning.rules.visit import Axes, Findings, Visit
from graphlab.pruning.sample import ShapeValues, sample_shapes, shape_arithmetic

LAYER_TYPES = CONVOLUTIONS | {"MatMul"}


def coupling_of(graph: Graph) -> "Coupling":
    """Cached until the model or its locks change."""
    locked = frozenset(name for name, is_locked in graph.frozen.items() if is_locked)
    return graph.cached(("coupling", locked), lambda: Coupling(graph, locked))


class Coupling(Findings):
    """The unit that each position of each tensor axis belongs to, at the top level of a graph."""

    def __init__(self, graph: Graph, locked: frozenset[str]) -> None:
        self.input_sizes, shapes = sample_shapes(graph)
        self.arithmetic = shape_arithmetic(graph, shapes)
        super().__init__(graph, shapes, ShapeValues(graph, self.arithmetic, shapes))
        self._locked = locked
        self._unknown: dict[str, Obstacle] = {}
        with gc_paused():
            for name in graph.order():
                if not graph.records[name].constant:
                    self._visit(Visit(self, graph.records[name]))
        for name in locked:
            self._fix_locked(graph.records[name])
        self.channels.resolve()

    def _visit(self, node: Visit) -> None:
        graph, name = self.graph, node.name
        outputs: list[Axes] = []
        if node.type == "Parameter":
            obstacle = Obstacle(name, f"the model's input {input_name(graph, name)!r}")
        elif node.type == "Result":
            obstacle = Obstacle(name, f"the model's output {output_name(graph, name)!r}")
        else:
            condition = " for these shapes" if node.type in RULES else ""
            obstacle = node.obstacle(f"whose coupling of channels is unknown{condition}")
            outputs = self._apply_rule(node) if name not in self.arithmetic else []
        if not outputs and node.type != "ShapeOf":
            self._unknown[name] = obstacle
            self._fix(self.axes_at(name), obstacle)
        for ref in graph.outputs(name):
            sizes = self.shapes[ref] or ()
            self.tensors[ref] = outputs[ref[1]] if outputs else [fixed_axis(size, obstacle) for size in sizes]

    def _apply_rule(self, node: Visit) -> list[Axes]:
        """The axes of the outputs, or none if the rule does not cover this node."""
        try:
            outputs = RULES[node.type](node)
            for ref in self.graph.outputs(node.name):
                if ref[1] >= len(outputs):
                    # The indices of a MaxPool have the shape of its values, but they count the channels.
                    if self.graph.consumers(ref):
                        return []
                    outputs.append(outputs[0])
                if node.type != "Assign" and tuple(map(size_of, outputs[ref[1]])) != self.shapes[ref]:
                    return []
        except (LookupError, ValueError):
            return []
        return outputs

    def _fix_locked(self, record: NodeRecord) -> None:
        obstacle = Obstacle(record.name, f"the frozen {record.name!r}")
        if not record.constant:
            self._fix(self.axes_at(record.name), obstacle)
            return
        records, successors = self.graph.records, self.graph.successors
        for constant in reachable(
            [record.name], lambda name: [n for n in successors(name) if records[n].constant]
        ):
            for name, ports in successors(constant).items():
                used = self.constants.get(name, {})
                self._fix((used[port] for port in ports if port in used), obstacle)

    def _fix(self, tensors: Iterator[Axes], obstacle: Obstacle) -> None:
        for axes in tensors:
            self.channels.fix(sum(axes, ()), obstacle)

    def axes_at(self, name: str) -> Iterator[Axes]:
        """The axes of a node's inputs and outputs."""
        refs = [*self.graph.records[name].sources, *self.graph.outputs(name)]
        yield from (self.tensors[ref] for ref in refs if ref in self.tensors)
        yield from self.constants.get(name, {}).values()

    @cached_property
    def factors(self) -> list[Factor]:
        """The distinct factors of all tensors that are not constant."""
        found = dict.fromkeys(factor for axes in self.tensors.values() for axis in axes for factor in axis)
        return [factor for factor in found if isinstance(factor.ids, np.ndarray)]

    def layer_units(self, name: str) -> np.ndarray:
        """The unit of each output channel of a layer."""
        record = self.graph.records[name]
        if name in self.layers:
            return self.channels.units(self.layers[name].channels)
        if record.type not in LAYER_TYPES:
            reason = f"it is a node of type {record.type}, and not a convolution or a MatMul"
        elif record.parent:
            reason = f"it is inside the body of {record.parent!r}"
        elif name in self._unknown:
            reason = "the shapes of its inputs are unknown"
        else:
            reason = "its result is constant" if record.constant else "it has no constant weights"
        raise EditRejected(reason, code="not_a_layer", nodes=[name])

    def prunable_units(self, name: str) -> np.ndarray:
        """As `layer_units`, but it raises unless some of them can be removed."""
        units = self.layer_units(name)
        if len(units) == 1:
            raise EditRejected("it has only one output channel", nodes=[name])
        if obstacle := self.channels.obstacle(units):
            reason = f"its channels are coupled to {obstacle.text}"
            if obstacle.node in self._locked:
                advice = Suggestion.of("unfreeze", "Unfreeze it first.")
                raise EditRejected(reason, code="frozen", nodes=[obstacle.node], suggestions=[advice])
            raise EditRejected(reason, code="coupled", nodes=[name, obstacle.node])
        return units

    def nodes_sharing(self, units: np.ndarray) -> list[str]:
        """The nodes that produce or consume one of these units, and the constants that hold them."""
        wanted = np.zeros(self.channels.count, bool)
        wanted[units] = True
        verdicts: dict[Factor, bool] = {}

        def shares(axes: Axes) -> bool:
            for factor in sum(axes, ()):
                if factor not in verdicts:
                    verdicts[factor] = any(
                        wanted[self.channels.units(ids)].any() for ids in ids_of((factor,))
                    )
                if verdicts[factor]:
                    return True
            return False

        records = self.graph.records
        found = []
        for name in self.graph.order():
            record = records[name]
            if not record.constant and record.type not in ("ShapeOf", "Result"):
                found += [name] if any(map(shares, self.axes_at(name))) else []
                found += [record.sources[p][0] for p, a in self.constants.get(name, {}).items() if shares(a)]
        return self.graph.sorted(found)
