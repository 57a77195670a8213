"""An edit in progress. Edit operations call these primitives, and `History` validates the result."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

import networkx as nx
import numpy as np
import openvino as ov

from graphlab.edits.calls import Call
from graphlab.edits.interrupts import uninterrupted
from graphlab.edits.provenance import Converter, InputChange
from graphlab.edits.steps import (
    Attach,
    Connect,
    Detach,
    Mark,
    Rename,
    SetLayout,
    SetMembers,
    SetNames,
    SetParameter,
    Step,
)
from graphlab.edits.validate.shape_inference import ShapeInference
from graphlab.errors import EditRejected, GraphlabWarning, Suggestion
from graphlab.graph.constants import make_constant
from graphlab.graph.graph import ROOTS, TOP_LEVEL, BodyRef, Graph, NodeRecord, TensorRef, new_identity
from graphlab.text import join_names

_UNFREEZE = Suggestion.of("unfreeze", "Unfreeze it first.")
_REMOVE_NORMALIZATION = Suggestion.of(
    "remove_normalization", "Unfreeze it first, or use remove_normalization."
)


class Transaction:
    """The steps of one edit so far. Each changes the graph immediately.

    Nodes that lose their last consumer are dropped when the operation ends. Create operators with
    `build/node.py`, and rewire anything that may be a model output with `build/outputs.py`.
    """

    def __init__(self, graph: Graph, same_normalization: Callable[[str, str], bool]) -> None:
        self.graph = graph
        self.same_normalization = same_normalization
        """Whether two nodes belong to one normalization."""
        self.steps: list[Step] = []
        self.calls: list[Call] = []
        self.named: dict[str, str] = {}
        self.warnings: list[str | GraphlabWarning] = []
        self.hint = ""
        """A sentence that is added to a shape error, by an operation that knows the likely cause."""
        self.inference = ShapeInference(graph)
        self.defer_checks = False
        """True in `Session.transaction`, where shapes and types are checked only at the end."""
        self.accepted = False
        """True while an edit is replayed that was accepted before. Newer checks must not reject it."""
        self.ignore_locks = False
        """Set by an operation that may change locked nodes. It is reset when the operation ends."""
        self.freed_names: dict[str, str] = {}
        """The identity of each node that lost its name in this operation, for the node that replaces it."""
        self.reserved = graph.reserved
        """The names that new nodes avoid."""
        self.new_names: dict[str, bool] = {}
        """Each name that was tried for a new node, with whether it was free or reserved."""
        self._maybe_dangling: set[str] = set()
        self._added: set[NodeRecord] = set()
        self._counters: dict[str, int] = {}

    def do(self, step: Step, identity: str = "") -> None:
        """`identity` is for an `Attach` of a node that takes the place of another."""
        with uninterrupted():
            if isinstance(step, Attach):
                step.record.identity = identity or new_identity()
                self._added.add(step.record)
            step.apply(self.graph)
            self.steps.append(step)

    def roll_back(self, to: int) -> None:
        """Undo all but the first `to` steps. The caller must infer the shapes again."""
        while len(self.steps) > to:
            self.steps.pop().inverse().apply(self.graph)
        self._maybe_dangling.clear()
        self._counters.clear()

    # Recording

    def record_call(self, verb: str, /, *args: Any, **kwargs: Any) -> None:
        """Record the `Session` call that repeats this operation. `Call` lists the allowed arguments."""
        self.calls.append(Call(verb, args, kwargs))

    def as_in_version_1(self) -> bool:
        """Whether the edit is replayed from a file of format version 1, and must give the result of then.

        Ask only at a point where that result differs from today's.
        """
        return self.accepted

    def mention(self, *names: str) -> None:
        """Record the nodes that the call relies on, so that its script can check their types."""
        for name in names:
            self.named.setdefault(name, self.graph.records[name].type)

    def record_input_converter(self, parameter: str, converter: Converter) -> None:
        """Record for `compare` that this input now expects `converter(x)` where it expected `x`."""
        self.do(InputChange(parameter, converter=converter))

    # Nodes

    def unique_name(self, stem: str) -> str:
        """The stem with the smallest free counter. It depends on the graph alone, so replays agree."""
        count = self._counters.get(stem, 1)
        while (name := f"{stem}_{count}") in self.graph.records or name in self.reserved:
            if name not in self.graph.records:
                self.new_names[name] = False
            count += 1
        self._counters[stem], self.new_names[name] = count, True
        return name

    def attach(self, op: ov.Node, sources: Iterable[TensorRef], place: BodyRef = TOP_LEVEL) -> str:
        """Add an operator that was built on the outputs of `sources`, and return its name."""
        op_type = op.get_type_name()
        record = NodeRecord(self.unique_name(op_type), op, op_type, list(sources), *place)
        self.do(Attach(record))
        return record.name

    def constant(self, array: np.ndarray, element: ov.Type, place: BodyRef = TOP_LEVEL) -> TensorRef:
        return self.attach(make_constant(array, element), [], place), 0

    def rename(self, old: str, new: str, *, same_node: bool = False) -> None:
        if old != new:
            record = self.graph.records[old]
            self.do(Rename(old, new, same_node))
            if not same_node and new in self.freed_names and record in self._added:
                record.identity = self.freed_names[new]
            self.freed_names[old] = record.identity
            self.inference.renamed(old, new)
            self._free_name(old)
            if old in self._maybe_dangling:
                self._maybe_dangling.add(new)

    def discard(self, *names: str) -> None:
        """Drop these nodes when the operation ends, if they have no consumers then."""
        self._maybe_dangling.update(names)

    def drop_dangling(self) -> None:
        """Drop the nodes that have lost their last consumer. Model inputs stay."""
        graph = self.graph
        while self._maybe_dangling:
            record = graph.records.get(self._maybe_dangling.pop())
            if record and record.type not in (*ROOTS, "Parameter") and not graph.successors(record.name):
                self.drop([record.name])

    def drop(self, names: Collection[str]) -> None:
        """Drop nodes that have no other consumers, with their bodies, and update the model's lists."""
        graph = self.graph
        dropped = graph.with_bodies(names)
        locked = [name for name in dropped if graph.frozen.get(name)]
        if locked and not self.ignore_locks:
            nodes = graph.sorted(locked)
            reason = f"that would drop {join_names(nodes)}, which you must unfreeze first"
            raise EditRejected(reason, code="frozen", nodes=nodes)
        top = {graph.records[name].type for name in dropped if graph.records[name].parent is None}
        for op_type, members in (("Parameter", "parameter"), ("Result", "result"), ("Assign", "sink")):
            if op_type in top:
                self.set_members(members, [name for name in self.members(members) if name not in dropped])
        order = list(nx.topological_sort(graph.nx.subgraph(dropped)) if len(dropped) > 1 else dropped)
        for name in reversed(order):
            record = graph.records[name]
            self.mark(name, None)
            self.do(Detach(record))
            self.freed_names[name] = record.identity
            self._free_name(name)
            self._maybe_dangling.update(source for source, _ in record.sources)

    def _free_name(self, name: str) -> None:
        stem, _, count = name.rpartition("_")
        if stem in self._counters and count.isdecimal():
            self._counters[stem] = max(1, min(self._counters[stem], int(count)))

    # Wiring

    def connect(self, consumer: str, port: int, ref: TensorRef) -> None:
        """Rewire one port of any node but a model output."""
        old = self.graph.records[consumer].sources[port]
        if old != ref:
            self.inference.rewired(consumer, self.graph.output(old), self.graph.output(ref))
            self.do(Connect(old, ref, consumer, port))
            self._maybe_dangling.add(old[0])

    def add_parameter(self, like: ov.Output) -> str:
        """Add a model input with the type and shape of `like`, and return its name."""
        name = self.attach(ov.op.Parameter(like.get_element_type(), like.get_partial_shape()), [])
        self.set_members("parameter", [*self.graph.parameters, name])
        return name

    def set_names(self, ref: TensorRef, names: Iterable[str]) -> None:
        before, after = frozenset(self.graph.output(ref).get_names()), frozenset(names)
        if before != after:
            self.do(SetNames(before, after, ref))

    def set_parameter(
        self, name: str, *, element: ov.Type | None = None, shape: ov.PartialShape | None = None
    ) -> None:
        """Change a model input's element type or shape."""
        op = self.graph.records[name].op
        before = op.get_element_type(), ov.PartialShape(op.get_partial_shape())
        after = before[0] if element is None else element, before[1] if shape is None else shape
        if before != after:
            self.drop_layout_unless_it_fits(name, after[1])
            self.inference.retyped(name, same_rank=before[1].rank == after[1].rank)
            self.do(SetParameter(before, after, name))

    def drop_layout_unless_it_fits(self, name: str, shape: ov.PartialShape) -> bool:
        """OpenVINO rejects an input or output whose layout, such as NCHW, has another rank."""
        layout = self.graph.records[name].op.get_layout()
        try:
            ov.op.Parameter(ov.Type.f32, shape).set_layout(layout)
        except RuntimeError:
            self.do(SetLayout(layout, ov.Layout(), name))
            self.warnings.append(f"The layout {layout} no longer fits, and was dropped.")
            return True
        return False

    def members(self, kind: str) -> list[str]:
        """The names of the model's Parameters, Results or sinks, by `"parameter"`, `"result"` or `"sink"`."""
        return [op.get_friendly_name() for op in getattr(self.graph.model, f"get_{kind}s")()]

    def set_members(self, kind: Any, names: Iterable[str]) -> None:
        before = getattr(self.graph.model, f"get_{kind}s")()
        self.do(SetMembers(before, [self.graph.records[name].op for name in names], kind))

    # Frozen marks

    def mark(self, name: str, locked: bool | None) -> None:
        """Freeze a node, locked or not; with None, unfreeze it."""
        if self.graph.frozen.get(name) != locked:
            self.do(Mark(self.graph.frozen.get(name), locked, name))

    def locks(self, name: str) -> list[str]:
        """The locked nodes that forbid changing this one."""
        return [locker for locker in self.graph.frozen_by(name) if self.graph.frozen[locker]]

    def require_unlocked(self, *names: str) -> None:
        for name in () if self.ignore_locks else names:
            if lockers := self.locks(name):
                owner = "is frozen" if name in lockers else f"belongs to the frozen {join_names(lockers)}"
                advice = (
                    _REMOVE_NORMALIZATION if self.same_normalization(lockers[0], lockers[0]) else _UNFREEZE
                )
                raise EditRejected(f"{name!r} {owner}", code="frozen", nodes=lockers, suggestions=[advice])

    def require_rewirable(self, consumer: str, port: int) -> None:
        """Raise if the port holds a locked node's constant, or is inside a locked normalization or body."""
        graph = self.graph
        record = graph.records[consumer]
        source = graph.records[record.sources[port][0]]
        if self.ignore_locks or not self.locks(consumer):
            return
        if source.constant or (record.parent and self.locks(record.parent)):
            self.require_unlocked(consumer)
        if self.locks(source.name) and self.same_normalization(source.name, consumer):
            reason = f"{source.name!r} and {consumer!r} are inside a frozen normalization"
            raise EditRejected(reason, code="frozen", nodes=[source.name, consumer], suggestions=[_UNFREEZE])

    def require_no_cycle(self, operands: Iterable[TensorRef], consumers: Iterable[str]) -> None:
        """Raise if the operands depend on `consumers`, which are about to consume them."""
        if looped := self.graph.upstream(name for name, _ in operands).intersection(consumers):
            first = self.graph.sorted(looped)[0]
            raise EditRejected(
                f"{first!r} would depend on its own output, which makes a cycle", code="cycle", nodes=[first]
            )
