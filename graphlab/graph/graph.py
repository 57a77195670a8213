"""The index: the nodes of an `ov.Model` by name, and its topology as a networkx graph."""

import weakref
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import networkx as nx
import openvino as ov

from graphlab.errors import LoadError
from graphlab.graph.constants import Stage, stage
from graphlab.graph.control_flow import CONTROL_FLOW, all_ops, bodies
from graphlab.graph.garbage import collector_paused
from graphlab.graph.unique_names import assign_names

T = TypeVar("T")

Ref = tuple[str, int]
"""A tensor: the name of the node that makes it, and the output's index."""

Place = tuple[str | None, int]
"""Where a node lives: the enclosing If or loop (None at the top), and which of its bodies."""

TOP: Place = (None, 0)
MAX_OPERATORS = 2_000_000

ROOTS = frozenset({"Result", "Assign"})
"""Types that keep what they read in the model, though nothing reads them."""

_VARYING = ROOTS | CONTROL_FLOW | {"Parameter", "ReadValue", "RandomUniform", "Multinomial"}


@dataclass(slots=True, eq=False)
class Entry:
    """One node. A weight is one entry of type `Constant`, whose `op` ends its decompression chain."""

    name: str
    op: ov.Node
    type: str
    sources: list[Ref]
    parent: str | None = None
    body: int = 0
    constant: bool = False
    """Whether the outputs depend on constants alone, as a weight's do, or a Transpose of one."""

    @property
    def place(self) -> Place:
        return self.parent, self.body


class Touched(set[str]):
    """Names of the nodes that came, went, or changed their inputs, readers or shapes. Its owner clears it."""


class Graph:
    """An `ov.Model` with an index that is kept in step with it, and never rebuilt.

    Every operator's friendly name is its unique name here, so clones and saved files carry the same
    names. The index covers bodies and Results too. Only `graphlab.edits.steps` may change it.
    """

    def __init__(self, model: ov.Model, generated: Collection[str] = ()) -> None:
        self.model = model
        self.entries: dict[str, Entry] = {}
        self.nx = nx.MultiDiGraph()
        """One edge for each input port, keyed by that port."""
        self.control_flow: set[Entry] = set()
        """The Ifs and loops."""
        self.frozen: dict[str, bool] = {}
        """The frozen nodes, each with whether it is locked."""
        self.revision = 0
        """Grows with every change to the model. Frozen marks are no part of the model."""
        self._unread: set[str] = set()
        self._watchers: list[weakref.ref[Touched]] = []
        self._memo: dict[Hashable, Any] = {}

        # OpenVINO parses metadata when it is first read, and saves it differently from then on.
        list(model.get_rt_info().items())
        ops = list(all_ops(model))
        if len(ops) > MAX_OPERATORS:
            raise LoadError(f"Cannot open a model of {len(ops):,} operators: the limit is {MAX_OPERATORS:,}.")
        self.reserved = assign_names(ops, generated)
        """Every name at load, hidden parts of weights included. New nodes get none of them."""
        with collector_paused():
            self._add_all(read_entries(ops))

    def _add_all(self, entries: list[Entry]) -> None:
        self.entries.update((entry.name, entry) for entry in entries)
        self.control_flow.update(entry for entry in entries if entry.type in CONTROL_FLOW)
        self.nx.add_nodes_from(self.entries)
        add_edge = self.nx.add_edge
        for entry in entries:
            for port, (source, index) in enumerate(entry.sources):
                add_edge(source, entry.name, port, in_port=port, out_port=index)
        self._memo["everything"] = list(self.entries)

    # Reading

    @property
    def parameters(self) -> list[str]:
        return [op.get_friendly_name() for op in self.model.get_parameters()]

    @property
    def results(self) -> list[str]:
        return [op.get_friendly_name() for op in self.model.get_results()]

    def output(self, ref: Ref) -> ov.Output:
        return self.entries[ref[0]].op.output(ref[1])

    def outputs(self, name: str) -> list[Ref]:
        return [(name, index) for index in range(self.entries[name].op.get_output_size())]

    def readers(self, ref: Ref) -> list[tuple[str, int]]:
        """The (node, port) pairs that read a tensor, Results included, sorted.

        OpenVINO's `get_target_inputs` is no substitute: it also lists detached nodes that undo holds.
        """
        return sorted(
            (reader, port)
            for reader, ports in self.successors(ref[0]).items()
            for port in ports
            if self.entries[reader].sources[port] == ref
        )

    def successors(self, name: str) -> dict[str, dict[int, Any]]:
        """The nodes that read any output of this one, each with its ports. Do not change it."""
        # The public view costs several times as much, and this is the hottest call in the package.
        return self.nx._succ[name]

    def model_at(self, place: Place) -> ov.Model:
        parent, body = place
        return self.model if parent is None else bodies(self.entries[parent].op)[body]

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, remembered until the model next changes."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]

    def everything(self) -> list[str]:
        """All names in topological order, each If or loop followed by its bodies. Do not change it."""
        return self.cached("everything", lambda: list(self._walk(None)))

    def order(self, parent: str | None = None) -> list[str]:
        """The names directly inside `parent`, or at the top, in topological order. Do not change it."""

        def by_parent() -> dict[str | None, list[str]]:
            names: dict[str | None, list[str]] = {}
            for name in self.everything():
                names.setdefault(self.entries[name].parent, []).append(name)
            return names

        return self.cached("order", by_parent).get(parent, [])

    def position(self) -> dict[str, int]:
        """Each name's index in `everything()`."""
        return self.cached("position", lambda: {name: i for i, name in enumerate(self.everything())})

    def sorted(self, names: Iterable[str]) -> list[str]:
        """The distinct names in topological order."""
        distinct = set(names)
        return list(distinct) if len(distinct) < 2 else sorted(distinct, key=self.position().__getitem__)

    def _walk(self, parent: str | None) -> Iterator[str]:
        models = [self.model] if parent is None else bodies(self.entries[parent].op)
        entries = self.entries
        found = [
            entry
            for model in models
            for op in model.get_ordered_ops()
            if (entry := entries.get(op.get_friendly_name())) and entry.op is op
        ]
        found += [entries[name] for name in self.loose_order() if entries[name].parent == parent]
        for entry in found:
            yield entry.name
            if entry.type in CONTROL_FLOW:
                yield from self._walk(entry.name)

    @property
    def loose(self) -> set[str]:
        """Nodes that no output or state depends on, so that they are not exported. Inputs never are."""

        def spread() -> set[str]:
            found = set(self._unread)
            stack = list(found)
            while stack:
                for source, _ in self.entries[stack.pop()].sources:
                    anchored = self.entries[source].type in ROOTS or self.entries[source].type == "Parameter"
                    if not anchored and source not in found and found.issuperset(self.successors(source)):
                        found.add(source)
                        stack.append(source)
            return found

        return self.cached("loose", spread)

    def loose_order(self) -> list[str]:
        """The loose nodes in topological order."""
        if not self._unread:
            return []
        return self.cached(
            "loose order", lambda: list(nx.lexicographical_topological_sort(self.nx.subgraph(self.loose)))
        )

    def upstream(self, names: Iterable[str], stop: Collection[Ref] = ()) -> set[str]:
        """The nodes themselves and all that they depend on, not following the tensors in `stop`."""
        found = set(names)
        stack = list(found)
        while stack:
            for ref in self.entries[stack.pop()].sources:
                if ref[0] not in found and ref not in stop:
                    found.add(ref[0])
                    stack.append(ref[0])
        return found

    def downstream(self, names: Iterable[str]) -> set[str]:
        """The nodes themselves and all that depend on them."""
        found = set(names)
        queue, readers = list(found), self.nx._succ
        for name in queue:
            for reader in readers[name]:
                if reader not in found:
                    found.add(reader)
                    queue.append(reader)
        return found

    def with_bodies(self, names: Iterable[str]) -> set[str]:
        """The nodes themselves and all that lies inside them."""
        found = inner = set(names)
        while parents := {entry.name for entry in self.control_flow if entry.name in inner}:
            inner = {name for name, entry in self.entries.items() if entry.parent in parents}
            found = found | inner
        return found

    def holders(self, name: str) -> list[str]:
        """The frozen nodes that make this one frozen: itself, an enclosing node, or a constant's readers."""
        if not self.frozen:
            return []
        found, stack = {name}, [name]
        while stack:
            entry = self.entries[stack.pop()]
            around = {entry.parent} if entry.parent else set()
            fresh = around.union(self.successors(entry.name) if entry.constant else ()) - found
            found |= fresh
            stack += fresh
        return sorted(found & self.frozen.keys())

    def watch(self) -> Touched:
        """A set that collects touched names from now on, for as long as the caller keeps it."""
        touched = Touched()
        self._watchers = [*(ref for ref in self._watchers if ref() is not None), weakref.ref(touched)]
        return touched

    # Changing

    def touch(self, *names: str) -> None:
        """Note that the model has changed at these nodes."""
        self.revision += 1
        self._memo.clear()
        for ref in self._watchers:
            if (touched := ref()) is not None:
                touched.update(names)

    def attach(self, entry: Entry) -> None:
        """Index a node whose operator already reads `entry.sources`."""
        entry.op.set_friendly_name(entry.name)
        entry.constant = _is_constant(entry, self.entries)
        self.entries[entry.name] = entry
        if entry.type in CONTROL_FLOW:
            self.control_flow.add(entry)
        self.nx.add_node(entry.name)
        for port, (source, index) in enumerate(entry.sources):
            self.nx.add_edge(source, entry.name, port, in_port=port, out_port=index)
        self._changed(entry.name, *(source for source, _ in entry.sources))

    def detach(self, entry: Entry) -> None:
        """Forget a node that nothing reads."""
        self.entries.pop(entry.name, None)
        self.control_flow.discard(entry)
        if entry.name in self.nx:
            self.nx.remove_node(entry.name)
        self._changed(entry.name, *(source for source, _ in entry.sources))

    def rewire(self, name: str, port: int, ref: Ref) -> None:
        entry = self.entries[name]
        old = entry.sources[port][0]
        entry.op.input(port).replace_source_output(self.output(ref))
        entry.sources[port] = ref
        if self.nx.has_edge(old, name, port):
            self.nx.remove_edge(old, name, port)
        self.nx.add_edge(ref[0], name, port, in_port=port, out_port=ref[1])
        stack = [entry]
        while stack:
            reader = stack.pop()
            if reader.constant != _is_constant(reader, self.entries):
                reader.constant = not reader.constant
                self.touch(reader.name)
                stack += [self.entries[after] for after in self.successors(reader.name)]
        self._changed(name, old, ref[0])

    def rename(self, old: str, new: str) -> None:
        entry = self.entries[new] = self.entries.pop(old)
        entry.name = new
        entry.op.set_friendly_name(new)
        readers = list(self.successors(old))
        self._relabel(old, entry)
        if entry.type in CONTROL_FLOW:
            for inner in self.entries.values():
                if inner.parent == old:
                    inner.parent = new
        if old in self.frozen:
            self.frozen[new] = self.frozen.pop(old)
        self._changed(old, new, *readers, *(source for source, _ in entry.sources))

    def _relabel(self, old: str, entry: Entry) -> None:
        # networkx's relabel_nodes visits the whole graph, which replacing every node of a type cannot afford.
        self.nx.add_node(entry.name)
        for port, (source, index) in enumerate(entry.sources):
            self.nx.add_edge(source, entry.name, port, in_port=port, out_port=index)
        for reader, ports in self.successors(old).items():
            for port, data in ports.items():
                self.entries[reader].sources[port] = (entry.name, data["out_port"])
                self.nx.add_edge(entry.name, reader, port, **data)
        self.nx.remove_node(old)

    def _changed(self, *names: str) -> None:
        for name in names:
            entry = self.entries.get(name)
            if entry and entry.type not in ROOTS and entry.type != "Parameter" and not self.successors(name):
                self._unread.add(name)
            else:
                self._unread.discard(name)
        self.touch(*names)


def _is_constant(entry: Entry, entries: dict[str, Entry]) -> bool:
    if entry.type == "Constant":
        return True
    if entry.type in _VARYING or not entry.sources:
        return False
    return all(entries[source].constant for source, _ in entry.sources)


def read_entries(ops: Iterable[ov.Node], place: Place = TOP) -> list[Entry]:
    """Entries for uniquely named operators in the order of `all_ops`, with each weight folded into one."""
    entries: dict[str, Entry] = {}
    stages: dict[str, Stage] = {}
    places: dict[str, Place] = {}
    shown: set[str] = set()
    for op in ops:
        name, kind = op.get_friendly_name(), op.get_type_name()
        parent, body = places.get(name, place)
        if kind == "Constant":
            stages[name] = Stage.STORED
            entries[name] = Entry(name, op, kind, [], parent, body, True)
            continue
        sources = [(out.get_node().get_friendly_name(), out.get_index()) for out in op.input_values()]
        if sources and sources[0][0] in stages:
            reached = stage(op, kind, [stages.get(source) for source, _ in sources])
            if reached:
                stages[name] = reached
                entries[name] = Entry(name, op, "Constant", [], parent, body, True)
                continue
        entry = entries[name] = Entry(name, op, kind, sources, parent, body)
        entry.constant = _is_constant(entry, entries)
        shown.add(name)
        shown.update([source for source, _ in sources])
        if kind in CONTROL_FLOW:
            for number, model in enumerate(bodies(op)):
                places.update(
                    (inner.get_friendly_name(), (name, number)) for inner in model.get_ordered_ops()
                )
    return [entry for name, entry in entries.items() if name in shown]
