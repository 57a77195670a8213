"""The index: the nodes of an `ov.Model` by name, and its topology as a networkx graph."""

import weakref
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import networkx as nx
import openvino as ov

from graphlab.errors import LoadError
from graphlab.graph.constants import Stage, stage
from graphlab.graph.control_flow import all_ops, bodies
from graphlab.graph.garbage import gc_paused
from graphlab.graph.unique_names import assign_names
from graphlab.opset.traits import CONTROL_FLOW

T = TypeVar("T")

TensorRef = tuple[str, int]
"""A tensor: the name of the node that makes it, and the output's index."""

BodyRef = tuple[str | None, int]
"""Where a node lives: the enclosing If or loop (None at the top), and which of its bodies."""

TOP_LEVEL: BodyRef = (None, 0)
MAX_OPERATORS = 2_000_000

ROOTS = frozenset({"Result", "Assign"})
"""Types that keep what they read in the model, though nothing reads them."""

_VARYING = ROOTS | CONTROL_FLOW | {"Parameter", "ReadValue", "RandomUniform", "Multinomial"}


@dataclass(slots=True, eq=False)
class NodeRecord:
    """One node. A weight is one entry of type `Constant`, whose `op` ends its decompression chain."""

    name: str
    op: ov.Node
    type: str
    sources: list[TensorRef]
    parent: str | None = None
    body: int = 0
    constant: bool = False
    """Whether the outputs depend on constants alone, as a weight's do, or a Transpose of one."""

    @property
    def place(self) -> BodyRef:
        return self.parent, self.body


class DirtySet(set[str]):
    """The nodes that were added or removed, or whose edges or shapes changed. Its owner clears it."""


class Graph:
    """An `ov.Model` with an index that is kept in step with it, and never rebuilt.

    Every operator's friendly name is its unique name here, so clones and saved files carry the same
    names. The index covers bodies and Results too. Only `graphlab.edits.steps` may change it.
    """

    def __init__(self, model: ov.Model, generated: Collection[str] = ()) -> None:
        self.model = model
        self.records: dict[str, NodeRecord] = {}
        self.nx = nx.MultiDiGraph()
        """One edge for each input port, keyed by that port."""
        self.control_flow: set[NodeRecord] = set()
        """The Ifs and loops."""
        self.frozen: dict[str, bool] = {}
        """The frozen nodes, each with whether it is locked."""
        self.revision = 0
        """Grows with every change to the model. Frozen marks are no part of the model."""
        self._unread: set[str] = set()
        self._watchers: list[weakref.ref[DirtySet]] = []
        self._memo: dict[Hashable, Any] = {}

        # OpenVINO parses metadata when it is first read, and saves it differently from then on.
        list(model.get_rt_info().items())
        ops = list(all_ops(model))
        if len(ops) > MAX_OPERATORS:
            raise LoadError(f"Cannot open a model of {len(ops):,} operators: the limit is {MAX_OPERATORS:,}.")
        self.reserved = assign_names(ops, generated)
        """Every name at load, hidden parts of weights included. New nodes get none of them."""
        with gc_paused():
            self._add_all(read_records(ops))

    def _add_all(self, records: list[NodeRecord]) -> None:
        self.records.update((record.name, record) for record in records)
        self.control_flow.update(record for record in records if record.type in CONTROL_FLOW)
        self.nx.add_nodes_from(self.records)
        add_edge = self.nx.add_edge
        for record in records:
            for port, (source, index) in enumerate(record.sources):
                add_edge(source, record.name, port, in_port=port, out_port=index)
        self._memo["everything"] = list(self.records)

    # Reading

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
        """The (node, port) pairs that read a tensor, Results included, sorted.

        OpenVINO's `get_target_inputs` is no substitute: it also lists detached nodes that undo holds.
        """
        return sorted(
            (consumer, port)
            for consumer, ports in self.successors(ref[0]).items()
            for port in ports
            if self.records[consumer].sources[port] == ref
        )

    def successors(self, name: str) -> dict[str, dict[int, Any]]:
        """The nodes that read any output of this one, each with its ports. Do not change it."""
        # The public view costs several times as much, and this is the hottest call in the package.
        return self.nx._succ[name]

    def model_at(self, place: BodyRef) -> ov.Model:
        parent, body = place
        return self.model if parent is None else bodies(self.records[parent].op)[body]

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, remembered until the model next changes."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]

    def all_nodes(self) -> list[str]:
        """All names in topological order, each If or loop followed by its bodies. Do not change it."""
        return self.cached("everything", lambda: list(self._walk(None)))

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
        """Nodes that no output or state depends on, so that they are not exported. Inputs never are."""

        def spread() -> set[str]:
            found = set(self._unread)
            stack = list(found)
            while stack:
                for source, _ in self.records[stack.pop()].sources:
                    anchored = self.records[source].type in ROOTS or self.records[source].type == "Parameter"
                    if not anchored and source not in found and found.issuperset(self.successors(source)):
                        found.add(source)
                        stack.append(source)
            return found

        return self.cached("loose", spread)

    def dangling_order(self) -> list[str]:
        """The loose nodes in topological order."""
        if not self._unread:
            return []
        return self.cached(
            "loose order", lambda: list(nx.lexicographical_topological_sort(self.nx.subgraph(self.dangling)))
        )

    def upstream(self, names: Iterable[str], stop: Collection[TensorRef] = ()) -> set[str]:
        """The nodes themselves and all that they depend on, not following the tensors in `stop`."""
        found = set(names)
        stack = list(found)
        while stack:
            for ref in self.records[stack.pop()].sources:
                if ref[0] not in found and ref not in stop:
                    found.add(ref[0])
                    stack.append(ref[0])
        return found

    def downstream(self, names: Iterable[str]) -> set[str]:
        """The nodes themselves and all that depend on them."""
        found = set(names)
        queue, consumers = list(found), self.nx._succ
        for name in queue:
            for consumer in consumers[name]:
                if consumer not in found:
                    found.add(consumer)
                    queue.append(consumer)
        return found

    def with_bodies(self, names: Iterable[str]) -> set[str]:
        """The nodes themselves and all that lies inside them."""
        found = inner = set(names)
        while parents := {record.name for record in self.control_flow if record.name in inner}:
            inner = {name for name, record in self.records.items() if record.parent in parents}
            found = found | inner
        return found

    def frozen_by(self, name: str) -> list[str]:
        """The marked nodes that freeze this one: itself, an enclosing node, or a constant's consumers."""
        if not self.frozen:
            return []
        found, stack = {name}, [name]
        while stack:
            record = self.records[stack.pop()]
            around = {record.parent} if record.parent else set()
            fresh = around.union(self.successors(record.name) if record.constant else ()) - found
            found |= fresh
            stack += fresh
        return sorted(found & self.frozen.keys())

    def watch(self) -> DirtySet:
        """A set that collects touched names from now on, for as long as the caller keeps it."""
        touched = DirtySet()
        self._watchers = [*(ref for ref in self._watchers if ref() is not None), weakref.ref(touched)]
        return touched

    # Changing

    def mark_dirty(self, *names: str) -> None:
        """Note that the model has changed at these nodes."""
        self.revision += 1
        self._memo.clear()
        for ref in self._watchers:
            if (touched := ref()) is not None:
                touched.update(names)

    def attach(self, record: NodeRecord) -> None:
        """Index a node whose operator already reads `entry.sources`."""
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
        """Forget a node that nothing reads."""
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
        # networkx's relabel_nodes visits the whole graph, which replacing every node of a type cannot afford.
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
            record = self.records.get(name)
            if (
                record
                and record.type not in ROOTS
                and record.type != "Parameter"
                and not self.successors(name)
            ):
                self._unread.add(name)
            else:
                self._unread.discard(name)
        self.mark_dirty(*names)


def _is_constant(record: NodeRecord, records: dict[str, NodeRecord]) -> bool:
    if record.type == "Constant":
        return True
    if record.type in _VARYING or not record.sources:
        return False
    return all(records[source].constant for source, _ in record.sources)


def read_records(ops: Iterable[ov.Node], place: BodyRef = TOP_LEVEL) -> list[NodeRecord]:
    """Entries for uniquely named operators in the order of `all_ops`, with each weight folded into one."""
    records: dict[str, NodeRecord] = {}
    stages: dict[str, Stage] = {}
    places: dict[str, BodyRef] = {}
    shown: set[str] = set()
    for op in ops:
        name, kind = op.get_friendly_name(), op.get_type_name()
        parent, body = places.get(name, place)
        if kind == "Constant":
            stages[name] = Stage.STORED
            records[name] = NodeRecord(name, op, kind, [], parent, body, True)
            continue
        sources = [(out.get_node().get_friendly_name(), out.get_index()) for out in op.input_values()]
        if sources and sources[0][0] in stages:
            reached = stage(op, kind, [stages.get(source) for source, _ in sources])
            if reached:
                stages[name] = reached
                records[name] = NodeRecord(name, op, "Constant", [], parent, body, True)
                continue
        record = records[name] = NodeRecord(name, op, kind, sources, parent, body)
        record.constant = _is_constant(record, records)
        shown.add(name)
        shown.update([source for source, _ in sources])
        if kind in CONTROL_FLOW:
            for number, model in enumerate(bodies(op)):
                places.update(
                    (inner.get_friendly_name(), (name, number)) for inner in model.get_ordered_ops()
                )
    return [record for name, record in records.items() if name in shown]
