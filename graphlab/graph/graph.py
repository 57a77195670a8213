"""`Graph`: an index of the nodes of an `ov.Model` by name, with their edges as a networkx graph."""

import secrets
import weakref
import zlib
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Set
from dataclasses import dataclass
from typing import Any, TypeVar

import networkx as nx
import openvino as ov

from graphlab.errors import LoadError
from graphlab.graph.constants import Stage, stage
from graphlab.graph.control_flow import all_ops, bodies
from graphlab.graph.garbage import gc_paused
from graphlab.graph.traversal import reachable
from graphlab.graph.unique_names import assign_names
from graphlab.opset.traits import CONTROL_FLOW, RANDOM, STATE

T = TypeVar("T")

TensorRef = tuple[str, int]
"""A tensor: the name of its producer, and the output index."""

BodyRef = tuple[str | None, int]
"""The body that holds a node: the name of its If or loop (None at the top level), and the body index."""

TOP_LEVEL: BodyRef = (None, 0)
MAX_OPERATORS = 2_000_000

ROOTS = frozenset({"Result", "Assign"})
"""Types that have no consumers, and still keep their producers in the model."""

_NEVER_CONSTANT = ROOTS | CONTROL_FLOW | STATE | RANDOM | {"Parameter"}


@dataclass(slots=True, eq=False)
class NodeRecord:
    """One node. A weight is one record of type `Constant`. Its `op` is the last of its decompression."""

    name: str
    op: ov.Node
    type: str
    sources: list[TensorRef]
    parent: str | None = None
    body: int = 0
    constant: bool = False
    """Whether the outputs depend only on constants, like those of a weight or a Transpose of a weight."""
    identity: str = ""
    """Tells this node from others that have had its name. A replacement inherits it."""

    def __post_init__(self) -> None:
        self.identity = self.identity or self.name

    @property
    def place(self) -> BodyRef:
        return self.parent, self.body


def new_identity() -> str:
    """Random, because a restored session brings nodes that another process made."""
    return secrets.token_hex(6)


class DirtySet(set[str]):
    """The nodes that were added or removed, or whose edges or shapes changed. Its owner clears it."""


class Graph:
    """An `ov.Model` with an index that every step updates.

    Every operator's friendly name is its unique name here, so clones and saved files carry the same
    names. The index covers bodies and Results too. Only `graphlab.edits.steps` may change it.
    """

    def __init__(
        self,
        model: ov.Model,
        generated: Collection[str] = (),
        *,
        constant_operators: Collection[str] = (),
        taken: Collection[str] = (),
    ) -> None:
        """Nodes in `generated` get new names, which avoid `taken`. See also `constant_operators()`."""
        self.model = model
        self.records: dict[str, NodeRecord] = {}
        self.nx = nx.MultiDiGraph()
        """One edge for each input port. The port is the key of the edge."""
        self.control_flow: set[NodeRecord] = set()
        """The Ifs and loops."""
        self.frozen: dict[str, bool] = {}
        """The frozen nodes, each with whether it is locked."""
        self.revision = 0
        """Increases with every change to the model. Frozen marks are not part of the model."""
        self._without_consumers: set[str] = set()
        self._watchers: list[weakref.ref[DirtySet]] = []
        self._memo: dict[Hashable, Any] = {}

        # OpenVINO parses metadata when it is first read, and saves it differently from then on.
        list(model.get_rt_info().items())
        ops = list(all_ops(model))
        if len(ops) > MAX_OPERATORS:
            raise LoadError(f"Cannot open a model of {len(ops):,} operators: the limit is {MAX_OPERATORS:,}.")
        self.reserved: Set[str] = assign_names(ops, generated, taken)
        """The name of every operator as loaded, decompression included. New nodes avoid these names."""
        with gc_paused():
            self._add_all(read_records(ops, constant_operators))

    def _add_all(self, records: list[NodeRecord]) -> None:
        self.records.update((record.name, record) for record in records)
        self.control_flow.update(record for record in records if record.type in CONTROL_FLOW)
        self.nx.add_nodes_from(self.records)
        # Private in networkx. This is what its `add_edge` does, in a third of the time.
        successors, predecessors = self.nx._succ, self.nx._pred
        for record in records:
            producers = predecessors[record.name]
            for port, (source, index) in enumerate(record.sources):
                if source not in producers:
                    producers[source] = successors[source][record.name] = {}
                producers[source][port] = {"in_port": port, "out_port": index}
        self._memo["all nodes"] = list(self.records)

    # Queries

    @property
    def parameters(self) -> list[str]:
        return [op.get_friendly_name() for op in self.model.get_parameters()]

    @property
    def results(self) -> list[str]:
        return [op.get_friendly_name() for op in self.model.get_results()]

    def output(self, ref: TensorRef) -> ov.Output:
        return self.records[ref[0]].op.output(ref[1])

    def outputs(self, name: str) -> list[TensorRef]:
        return [(name, index) for index in range(self.records[name].op.get_output_size())]

    def consumers(self, ref: TensorRef) -> list[tuple[str, int]]:
        """The (node, port) pairs that consume a tensor, Results included, sorted.

        OpenVINO's `get_target_inputs` is not usable: it also lists the removed nodes that are kept for undo.
        """
        return sorted(
            (consumer, port)
            for consumer, ports in self.successors(ref[0]).items()
            for port in ports
            if self.records[consumer].sources[port] == ref
        )

    def successors(self, name: str) -> dict[str, dict[int, Any]]:
        """The consumers of all outputs of a node, each with its ports. Do not change the result."""
        # Private in networkx. Its public view is several times slower, and this is our most frequent call.
        return self.nx._succ[name]

    def record_of(self, op: ov.Node) -> NodeRecord | None:
        record = self.records.get(op.get_friendly_name())
        return record if record and record.op is op else None

    def constant_operators(self) -> frozenset[str]:
        """The nodes that compute on constants. A new index could take one for part of a compressed weight."""
        return frozenset(name for name, each in self.records.items() if each.constant and each.sources)

    def structure_checksum(self) -> int:
        """A checksum of the names, types and edges of all nodes. Stored steps rely on exactly these."""
        return sum(
            zlib.crc32(f"{name} {each.type} {each.parent} {each.sources}".encode(errors="replace"))
            for name, each in self.records.items()
        )

    def model_at(self, place: BodyRef) -> ov.Model:
        parent, body = place
        return self.model if parent is None else bodies(self.records[parent].op)[body]

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, cached until the model changes."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]

    def all_nodes(self) -> list[str]:
        """All names in topological order, each If or loop followed by its bodies. Do not change it."""
        return self.cached("all nodes", lambda: list(self._walk(None)))

    def order(self, parent: str | None = None) -> list[str]:
        """The names directly inside `parent`, or at the top, in topological order. Do not change it."""

        def by_parent() -> dict[str | None, list[str]]:
            names: dict[str | None, list[str]] = {}
            for name in self.all_nodes():
                names.setdefault(self.records[name].parent, []).append(name)
            return names

        return self.cached("order", by_parent).get(parent, [])

    def position(self) -> dict[str, int]:
        """Each name's index in `everything()`."""
        return self.cached("position", lambda: {name: i for i, name in enumerate(self.all_nodes())})

    def sorted(self, names: Iterable[str]) -> list[str]:
        """The distinct names in topological order."""
        distinct = set(names)
        return list(distinct) if len(distinct) < 2 else sorted(distinct, key=self.position().__getitem__)

    def _walk(self, parent: str | None) -> Iterator[str]:
        models = [self.model] if parent is None else bodies(self.records[parent].op)
        records = self.records
        found = [
            record
            for model in models
            for op in model.get_ordered_ops()
            if (record := records.get(op.get_friendly_name())) and record.op is op
        ]
        found += [records[name] for name in self.dangling_order() if records[name].parent == parent]
        for record in found:
            yield record.name
            if record.type in CONTROL_FLOW:
                yield from self._walk(record.name)

    @property
    def dangling(self) -> set[str]:
        """Nodes that no output or state depends on. They are not exported. An input is never dangling."""

        def collect() -> set[str]:
            found = set(self._without_consumers)

            def producers(name: str) -> Iterator[str]:
                for source, _ in self.records[name].sources:
                    if not self.is_anchored(source) and found.issuperset(self.successors(source)):
                        found.add(source)
                        yield source

            return set(reachable(self._without_consumers, producers))

        return self.cached("dangling", collect)

    def is_anchored(self, name: str) -> bool:
        """Whether the node stays in the model without consumers, as inputs, Results and Assigns do."""
        return self.records[name].type in ROOTS or self.records[name].type == "Parameter"

    def dangling_order(self) -> list[str]:
        """The dangling nodes in topological order."""
        if not self._without_consumers:
            return []
        return self.cached(
            "dangling order",
            lambda: list(nx.lexicographical_topological_sort(self.nx.subgraph(self.dangling))),
        )

    def upstream(self, names: Iterable[str], stop: Collection[TensorRef] = ()) -> set[str]:
        """The nodes themselves and all that they depend on, not following the tensors in `stop`."""
        records = self.records
        return set(
            reachable(names, lambda name: [ref[0] for ref in records[name].sources if ref not in stop])
        )

    def downstream(self, names: Iterable[str]) -> set[str]:
        """The nodes themselves and all that depend on them."""
        return set(reachable(names, self.nx._succ.__getitem__))

    def with_bodies(self, names: Iterable[str]) -> set[str]:
        """The nodes themselves and all nodes in their bodies."""
        found = inner = set(names)
        while parents := {record.name for record in self.control_flow if record.name in inner}:
            inner = {name for name, record in self.records.items() if record.parent in parents}
            found = found | inner
        return found

    def frozen_by(self, name: str) -> list[str]:
        """The marked nodes that freeze this one: itself, an enclosing node, or a constant's consumers."""
        if not self.frozen:
            return []

        def owners(name: str) -> list[str]:
            record = self.records[name]
            return [
                *([record.parent] if record.parent else ()),
                *(self.successors(name) if record.constant else ()),
            ]

        return sorted(self.frozen.keys() & reachable([name], owners))

    def watch(self) -> DirtySet:
        """A set that collects the names of changed nodes, for as long as the caller keeps it."""
        dirty = DirtySet()
        self._watchers = [*(ref for ref in self._watchers if ref() is not None), weakref.ref(dirty)]
        return dirty

    # Changes

    def mark_dirty(self, *names: str) -> None:
        """Record that the model has changed at these nodes."""
        self.revision += 1
        self._memo.clear()
        for ref in self._watchers:
            if (dirty := ref()) is not None:
                dirty.update(names)

    def take_over(self, other: "Graph") -> None:
        """Use the model and nodes of an equal graph, which must not be used afterwards."""
        self.model, self.records, self.control_flow = other.model, other.records, other.control_flow
        self.mark_dirty(*self.records)

    def attach(self, record: NodeRecord) -> None:
        """Add a node whose operator is already connected to `record.sources`."""
        record.op.set_friendly_name(record.name)
        record.constant = _is_constant(record, self.records)
        self.records[record.name] = record
        if record.type in CONTROL_FLOW:
            self.control_flow.add(record)
        self.nx.add_node(record.name)
        for port, (source, index) in enumerate(record.sources):
            self.nx.add_edge(source, record.name, port, in_port=port, out_port=index)
        self._changed(record.name, *(source for source, _ in record.sources))

    def detach(self, record: NodeRecord) -> None:
        """Remove a node that has no consumers."""
        self.records.pop(record.name, None)
        self.control_flow.discard(record)
        if record.name in self.nx:
            self.nx.remove_node(record.name)
        self._changed(record.name, *(source for source, _ in record.sources))

    def rewire(self, name: str, port: int, ref: TensorRef) -> None:
        record = self.records[name]
        old = record.sources[port][0]
        record.op.input(port).replace_source_output(self.output(ref))
        record.sources[port] = ref
        if self.nx.has_edge(old, name, port):
            self.nx.remove_edge(old, name, port)
        self.nx.add_edge(ref[0], name, port, in_port=port, out_port=ref[1])
        stack = [record]
        while stack:
            consumer = stack.pop()
            if consumer.constant != _is_constant(consumer, self.records):
                consumer.constant = not consumer.constant
                self.mark_dirty(consumer.name)
                stack += [self.records[after] for after in self.successors(consumer.name)]
        self._changed(name, old, ref[0])

    def rename(self, old: str, new: str) -> None:
        record = self.records[new] = self.records.pop(old)
        record.name = new
        record.op.set_friendly_name(new)
        consumers = list(self.successors(old))
        self._relabel(old, record)
        if record.type in CONTROL_FLOW:
            for inner in self.records.values():
                if inner.parent == old:
                    inner.parent = new
        if old in self.frozen:
            self.frozen[new] = self.frozen.pop(old)
        self._changed(old, new, *consumers, *(source for source, _ in record.sources))

    def _relabel(self, old: str, record: NodeRecord) -> None:
        # networkx's relabel_nodes visits the whole graph, which is too slow for an edit of many nodes.
        self.nx.add_node(record.name)
        for port, (source, index) in enumerate(record.sources):
            self.nx.add_edge(source, record.name, port, in_port=port, out_port=index)
        for consumer, ports in self.successors(old).items():
            for port, data in ports.items():
                self.records[consumer].sources[port] = (record.name, data["out_port"])
                self.nx.add_edge(record.name, consumer, port, **data)
        self.nx.remove_node(old)

    def _changed(self, *names: str) -> None:
        for name in names:
            if name in self.records and not self.is_anchored(name) and not self.successors(name):
                self._without_consumers.add(name)
            else:
                self._without_consumers.discard(name)
        self.mark_dirty(*names)


def _is_constant(record: NodeRecord, records: dict[str, NodeRecord]) -> bool:
    if record.type == "Constant":
        return True
    if record.type in _NEVER_CONSTANT or not record.sources:
        return False
    return all(records[source].constant for source, _ in record.sources)


def read_records(ops: Iterable[ov.Node], constant_operators: Collection[str] = ()) -> list[NodeRecord]:
    """Records for uniquely named operators in the order of `all_ops`. Each weight gets one record."""
    records: dict[str, NodeRecord] = {}
    stages: dict[str, Stage] = {}
    places: dict[str, BodyRef] = {}
    shown: set[str] = set()
    for op in ops:
        name, op_type = op.get_friendly_name(), op.get_type_name()
        parent, body = places.get(name, TOP_LEVEL)
        if op_type == "Constant":
            stages[name] = Stage.STORED
            records[name] = NodeRecord(name, op, op_type, [], parent, body, True)
            continue
        sources = [(out.get_node().get_friendly_name(), out.get_index()) for out in op.input_values()]
        if sources and sources[0][0] in stages and name not in constant_operators:
            reached = stage(op, op_type, [stages.get(source) for source, _ in sources])
            if reached:
                stages[name] = reached
                records[name] = NodeRecord(name, op, "Constant", [], parent, body, True)
                continue
        record = records[name] = NodeRecord(name, op, op_type, sources, parent, body)
        record.constant = _is_constant(record, records)
        shown.add(name)
        shown.update([source for source, _ in sources])
        if op_type in CONTROL_FLOW:
            for number, model in enumerate(bodies(op)):
                places.update(
                    (inner.get_friendly_name(), (name, number)) for inner in model.get_ordered_ops()
                )
    return [record for name, record in records.items() if name in shown]
