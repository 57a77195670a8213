"""Finding the subgraphs that are like an example, or like a function written with `openvino.opset*`.

OpenVINO's `Matcher` is not used. It does not go back on the order that it chose for commutative operands,
ignores attributes, tells versions of one operator apart, and does not see a compressed constant as one.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any, Self

import openvino as ov

from graphlab.errors import EditRejected, NotFoundError
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.handles import Subgraph, Tensor
from graphlab.graph.pattern_conditions import (
    AnyConstant,
    Numbers,
    attributes_agree,
    compared_attributes,
    compared_sources,
    element_count,
    holds_sizes,
    is_weight,
)
from graphlab.graph.tracing import required_arguments, trace
from graphlab.graph.traversal import boundary, reachable
from graphlab.opset.traits import CONTROL_FLOW

Port = tuple[str, int]
"""An input port: the name of the node, and the number of the port."""

_MAX_ATTEMPTS = 256
_COMMUTATIVE = frozenset(
    {"Add", "Multiply", "Maximum", "Minimum", "SquaredDifference", "Equal", "NotEqual"}
    | {kind + operation for kind in ("Logical", "Bitwise") for operation in ("And", "Or", "Xor")}
)


class Match(Subgraph):
    """A `Subgraph` that `Session.match` found. Its inputs and outputs are in the order of the pattern's."""

    def __init__(
        self,
        graph: Graph,
        names: Sequence[str],
        inputs: Sequence[Port],
        weights: Sequence[Port],
        outputs: Sequence[TensorRef],
    ) -> None:
        super().__init__(graph, names)
        # Ports and not tensors, because replacing one match changes the tensor that the next one consumes.
        self._input_ports, self._weight_ports, self._outputs = inputs, weights, outputs

    @property
    def weights(self) -> list[Tensor]:
        """This match's tensors in the places where the example `Subgraph` has weights."""
        return [Tensor(self._graph, ref) for ref in self._sources(self._weight_ports)]

    def _sources(self, ports: Sequence[Port]) -> list[TensorRef]:
        records = {node.name: node._record for node in self.nodes}
        return [records[name].sources[port] for name, port in ports]

    def _boundary(self) -> tuple[list[TensorRef], list[TensorRef]]:
        return self._sources(self._input_ports), list(self._outputs)


@dataclass(frozen=True, eq=False)
class _Step:
    """One node of a pattern. The search binds them in order."""

    record: NodeRecord
    sources: tuple[TensorRef, ...]
    attributes: dict[str, Any]
    constants: dict[int, Numbers | AnyConstant]
    consumes: TensorRef | None
    """A tensor of an earlier step that leads to this node. None if an earlier step consumes the node."""


class Pattern:
    """Connected operators with their attributes and constants. It can be searched for in any graph."""

    def __init__(
        self,
        graph: Graph,
        names: list[str],
        inputs: list[TensorRef],
        outputs: list[TensorRef],
        *,
        is_example: bool,
    ) -> None:
        """In an example, weights and sizes are free, and the inputs are distinct and not constant."""
        self._graph, self._inputs, self._outputs, self._is_example = graph, inputs, outputs, is_example
        self._members = set(names)
        self._weights: list[Port] = []
        self._first_use: dict[TensorRef, Port] = {}
        constants = {name: self._read_constants(graph.records[name]) for name in names}
        self._steps: list[_Step] = []
        for name, consumes in self._search_order(names).items():
            record = graph.records[name]
            sources = tuple(compared_sources(graph, record))
            self._steps.append(_Step(record, sources, compared_attributes(record), constants[name], consumes))

    @classmethod
    def of_subgraph(cls, subgraph: Subgraph) -> Self:
        graph = subgraph._graph
        records = [node._record for node in subgraph if node.type not in ("Constant", "Parameter")]
        names = [record.name for record in records if not record.constant] or [r.name for r in records]
        inputs, outputs = boundary(graph, names)
        unused = [(name, 0) for name in names if not graph.successors(name)]
        return cls(graph, names, inputs, outputs or unused, is_example=True)

    @classmethod
    def of_function(cls, function: Callable[..., Any]) -> Self:
        arguments = required_arguments(function)
        graph = Graph(_trace_on_any_tensors(function, len(arguments)))
        names = [
            name for name in graph.order() if not graph.records[name].constant and not graph.is_anchored(name)
        ]
        outputs = [graph.records[name].sources[0] for name in graph.results]
        if any(name not in names for name, _ in outputs):
            raise NotFoundError("Cannot match the function: it must return operators on its parameters.")
        for argument, name in zip(arguments, graph.parameters, strict=True):
            if not graph.successors(name):
                raise NotFoundError(f"Cannot match the function: it does not use its parameter {argument!r}.")
        return cls(graph, names, [(name, 0) for name in graph.parameters], outputs, is_example=False)

    def _read_constants(self, record: NodeRecord) -> dict[int, Numbers | AnyConstant]:
        graph = self._graph
        if record.type in CONTROL_FLOW:
            raise NotFoundError(f"Cannot match a pattern that has a {record.type} in it.")
        found: dict[int, Numbers | AnyConstant] = {}
        for port, ref in enumerate(compared_sources(graph, record)):
            if ref[0] in self._members or not graph.records[ref[0]].constant:
                self._first_use.setdefault(ref, (record.name, port))
            elif self._is_example and is_weight(graph, record, port):
                found[port] = AnyConstant()
                self._weights.append((record.name, port))
            elif self._is_example and holds_sizes(graph, record, port):
                found[port] = AnyConstant(element_count(graph, ref))
            else:
                found[port] = Numbers.at(graph, record, port)
        return found

    def _search_order(self, names: list[str]) -> dict[str, TensorRef | None]:
        """From the last node to its producers, the nearest first, so that a wrong choice fails early."""
        if not names:
            raise NotFoundError("Cannot match a pattern that has no operators.")
        graph, order = self._graph, dict[str, TensorRef | None]()

        def producers(name: str) -> list[str]:
            sources = (source for source, _ in graph.records[name].sources)
            return [source for source in sources if source in self._members and source not in order]

        start, consumes = names[-1], None
        while True:
            order |= dict.fromkeys(reachable([start], producers)) | {start: consumes}
            if len(order) == len(names):
                return order
            known = {ref for name in order for ref in graph.records[name].sources if ref in self._first_use}
            links = [
                (name, ref)
                for name in names
                if name not in order
                for ref in graph.records[name].sources
                if ref[0] in order or ref in known
            ]
            if not links:
                apart = next(name for name in names if name not in order)
                which = f"{apart!r} is not connected to {start!r}" if self._is_example else "it has two parts"
                raise NotFoundError(f"Cannot match a pattern that is not connected: {which}.")
            # An input, such as an attention mask, may have a consumer in every layer.
            start, consumes = min(links, key=lambda link: link[1][0] not in order)

    def find_all(self, graph: Graph) -> list[Match]:
        """The matches in topological order. They do not overlap, and an example is one of its own."""
        last = self._steps[0].record
        ends = [name for name in graph.all_nodes() if graph.records[name].type == last.type]
        taken: set[str] = set()
        found: dict[str, Match] = {}
        for name in [last.name, *ends] if graph is self._graph else ends:
            if match := self.match_at(graph, name, taken):
                found[name] = match
                taken.update(match._names)
        return [found[name] for name in ends if name in found]

    def match_at(self, graph: Graph, last: str, excluded: Collection[str] = ()) -> Match | None:
        """The match that ends in the node `last` and has none of the excluded nodes, if there is one."""
        search = _Search(self, graph, excluded)
        search.nodes[self._steps[0].record.name] = last
        # A stack of generators and not recursion, because a pattern may have thousands of nodes.
        stack = [search.bind(self._steps[0])]
        while stack:
            if not next(stack[-1], False):
                stack.pop()
            elif len(stack) < len(self._steps):
                stack.append(search.bind(self._steps[len(stack)]))
            elif match := search.result():
                return match
        return None


class _Search:
    """The choices of one attempt. Keys are the pattern's nodes and tensors, and values the graph's."""

    def __init__(self, pattern: Pattern, graph: Graph, excluded: Collection[str]) -> None:
        self._pattern, self._graph, self._excluded = pattern, graph, excluded
        self.nodes: dict[str, str] = {}
        self._tensors: dict[TensorRef, TensorRef] = {}
        self._swapped: dict[str, bool] = {}
        self._used: set[str] = set()

    def bind(self, step: _Step) -> Iterator[bool]:
        """Make each possible choice for the step in turn, and undo it when the next one is asked for."""
        like, nodes, tensors = step.record, self.nodes, self._tensors
        for name in self._candidates(step):
            record = self._graph.records[name]
            if name in self._used or name in self._excluded or record.type != like.type:
                continue
            given = record.sources
            if len(given) != len(step.sources):
                given = compared_sources(self._graph, record)
            if len(given) != len(step.sources):
                continue
            sizes = len(nodes), len(tensors)
            for swapped in (False, True) if like.type in _COMMUTATIVE else (False,):
                nodes[like.name], self._swapped[like.name] = name, swapped
                sources = given[::-1] if swapped else given
                if self._bind_sources(step, record, sources):
                    self._used.add(name)
                    yield True
                    self._used.remove(name)
                while len(nodes) > sizes[0]:
                    nodes.popitem()
                while len(tensors) > sizes[1]:
                    tensors.popitem()

    def _candidates(self, step: _Step) -> list[str]:
        if step.consumes is None:
            return [self.nodes[step.record.name]]
        producer = self.nodes.get(step.consumes[0]) or self._tensors[step.consumes][0]
        # The example's own node comes first, so that the example matches itself.
        return sorted(self._graph.successors(producer), key=lambda name: (name != step.record.name, name))

    def _bind_sources(self, step: _Step, record: NodeRecord, sources: list[TensorRef]) -> bool:
        graph, pattern = self._graph, self._pattern
        for port, (wanted, found) in enumerate(zip(step.sources, sources, strict=True)):
            producer = graph.records[found[0]]
            if port in step.constants:
                fits = producer.constant
            elif wanted[0] in pattern._members:
                fits = (
                    wanted[1] == found[1]
                    and producer.type == pattern._graph.records[wanted[0]].type
                    and self.nodes.setdefault(wanted[0], found[0]) == found[0]
                )
            else:
                fits = self._tensors.setdefault(wanted, found) == found
                fits &= not (pattern._is_example and producer.constant)
            if not fits:
                return False
        return all(
            constant.accepts(graph, record, sources[port]) for port, constant in step.constants.items()
        ) and attributes_agree(step.record, step.attributes, record)

    def result(self) -> Match | None:
        pattern, graph, inputs = self._pattern, self._graph, list(self._tensors.values())
        if any(name in self._used for name, _ in inputs):
            return None
        if pattern._is_example and len(set(inputs)) < len(inputs):
            return None

        def port_of(name: str, port: int) -> Port:
            return self.nodes[name], 1 - port if self._swapped[name] else port

        outputs = [(self.nodes[name], index) for name, index in pattern._outputs]
        return Match(
            graph,
            graph.sorted(self._used),
            [port_of(*pattern._first_use[ref]) for ref in pattern._inputs],
            [port_of(*port) for port in pattern._weights],
            # An older version of an operator may have fewer outputs, as MaxPool has.
            [ref for ref in outputs if ref in graph.outputs(ref[0])],
        )


def _trace_on_any_tensors(function: Callable[..., Any], count: int) -> ov.Model:
    """The parameters are f32 where possible. Python's floats need f64, and shapes and axes need integers."""
    others = (chosen for size in range(1, count) for chosen in combinations(range(1, count), size))
    attempts = [
        [ov.Type.f32] * count,
        [ov.Type.f64] * count,
        *(
            [ov.Type.dynamic if number in chosen else ov.Type.f32 for number in range(count)]
            for chosen in islice(others, _MAX_ATTEMPTS)
        ),
        [ov.Type.boolean, *[ov.Type.dynamic] * (count - 1)],
    ]
    errors = []
    for elements in attempts:
        try:
            return trace(function, [(element, ov.PartialShape.dynamic()) for element in elements[:count]])
        except EditRejected as error:
            errors.append(error)
    raise errors[0]._wrapped(NotFoundError, "Cannot match the pattern: ") from errors[0].__cause__
