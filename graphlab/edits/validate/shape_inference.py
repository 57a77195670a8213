"""Bringing shapes up to date after some steps, at the least cost, and finding what no longer fits."""

from collections.abc import Iterable
from enum import IntEnum

import openvino as ov

from graphlab.edits.validate import input_checks
from graphlab.edits.validate.control_flow_cache import forget_iteration_counts
from graphlab.edits.validate.dry_run import DryRun, may_set_shapes
from graphlab.edits.validate.shape_errors import Mismatch, explain
from graphlab.errors import plain_reason
from graphlab.graph.constants import CRASH_ON_REVALIDATION
from graphlab.graph.control_flow import bodies
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.opset.dtypes import signature


class Invalidation(IntEnum):
    """How far the effect of some steps went, which is how much undoing them has to infer."""

    NONE = 0
    VALUES = 1
    SHAPES = 2


class ShapeInference:
    """What the steps of one edit have left to infer.

    Most edits swap a large tensor for one of the same shape and type, and need nothing. The rest cost
    one `validate_nodes_and_infer_types`, the only call that also refreshes values computed from shapes.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.reach = Invalidation.NONE
        self.stale = False
        """Whether a shape or type has changed, so that nodes after it must not be built on yet."""
        self._dirty: set[str] = set()
        self.ranks_changed = False

    def rewired(self, consumer: str, old: ov.Output, new: ov.Output) -> None:
        if signature(old) != signature(new):
            self.suspect([consumer], same_rank=old.get_partial_shape().rank == new.get_partial_shape().rank)
        elif may_set_shapes(new):
            self._dirty.add(consumer)
            self.reach = max(self.reach, Invalidation.VALUES)

    def retyped(self, parameter: str, *, same_rank: bool) -> None:
        self.suspect(self.graph.successors(parameter), same_rank=same_rank)

    def suspect(self, names: Iterable[str], *, same_rank: bool = False) -> None:
        """Note nodes whose inputs are not what their shapes were inferred from."""
        self._dirty.update(names)
        self.ranks_changed |= not same_rank
        self.stale, self.reach = True, Invalidation.SHAPES

    def renamed(self, old: str, new: str) -> None:
        if old in self._dirty:
            self._dirty.add(new)

    def infer_shapes(self) -> Mismatch | None:
        """Infer all shapes. After a mismatch, infer those that do not depend on it, and stay unsettled."""
        graph = self.graph
        dirty = self._dirty = {name for name in self._dirty if name in graph.records}
        if not dirty and not self.stale:
            return None
        watched = {name: _outputs(graph.records[name]) for name in _within_reach_of_values(graph, dirty)}
        risky = any(input_checks.needs_twin(graph.records[name].op) for name in dirty)
        careful = self.ranks_changed or risky or _is_fragile(graph)
        mismatch = (DryRun(graph).run(dirty) if careful else None) or validate(graph)
        if mismatch or any(_outputs(graph.records[name]) != old for name, old in watched.items()):
            self.reach = Invalidation.SHAPES
            mark_dirty_after(graph, dirty)
        elif self.stale:
            graph.mark_dirty(*dirty)
        if mismatch is None:
            self._dirty, self.stale, self.ranks_changed = set(), False, False
        else:
            # A later step may drop the nodes where the change began, and leave the mismatch.
            self._dirty, self.stale = graph.downstream(dirty), True
        return mismatch

    def infer_valid_shapes(self) -> None:
        if self.infer_shapes():
            forecast = DryRun(self.graph, always=True)
            forecast.run(self._dirty)
            for name in forecast.passed:
                # Values computed from shapes may be stale here, so this can fail where the twin did not.
                try:
                    self.graph.records[name].op.validate_and_infer_types()
                except input_checks.FAILURES:
                    continue


def _outputs(record: NodeRecord) -> list[tuple[ov.Type, ov.PartialShape]]:
    return [signature(output) for output in record.op.outputs()]


def _is_fragile(graph: Graph) -> bool:
    kinds = CRASH_ON_REVALIDATION | input_checks.RANK_SENSITIVE
    return any(
        record.type not in CRASH_ON_REVALIDATION
        or record.op.get_attributes().get("auto_pad", "").startswith("same")
        for record in graph.records.values()
        if record.type in kinds
    )


def _within_reach_of_values(graph: Graph, names: set[str]) -> set[str]:
    """The nodes through which any change of shape would have to pass."""
    found, stack = set(names), list(names)
    while stack:
        record = graph.records[stack.pop()]
        fresh = {record.parent} if record.parent else set()
        if any(may_set_shapes(output) for output in record.op.outputs()):
            fresh.update(graph.successors(record.name))
        stack += fresh - found
        found |= fresh
    return found


def mark_dirty_after(graph: Graph, names: Iterable[str]) -> None:
    """Tell the graph's watchers that shapes may have changed from these nodes on."""
    found: set[str] = set()
    fresh = {name for name in names if name in graph.records}
    while fresh:
        found |= graph.downstream(fresh)
        fresh = {parent for name in fresh if (parent := graph.records[name].parent)} - found
    graph.mark_dirty(*graph.with_bodies(found))


def validate(graph: Graph) -> Mismatch | None:
    """Have OpenVINO infer the whole model, and then the nodes that it leaves out."""
    forget_iteration_counts(graph)
    try:
        graph.model.validate_nodes_and_infer_types()
    except input_checks.FAILURES as error:
        return _first_failure(graph.model.get_ordered_ops()) or Mismatch(plain_reason(error), error)
    # Of an If with a constant condition, OpenVINO infers only the branch that is taken.
    branches = [
        body for record in graph.records.values() if record.type == "If" for body in bodies(record.op)
    ]
    dangling = [graph.records[name].op for name in graph.dangling_order()]
    return _first_failure([*(op for body in branches for op in body.get_ordered_ops()), *dangling])


def _first_failure(ops: Iterable[ov.Node]) -> Mismatch | None:
    for op in ops:
        try:
            op.validate_and_infer_types()
        except input_checks.FAILURES as error:
            inside = _first_failure(inner for body in bodies(op) for inner in body.get_ordered_ops())
            return inside or Mismatch(explain(op, op.input_values(), error), error)
    return None
