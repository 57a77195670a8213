"""Shape inference after the steps of an edit. It runs only when needed, and reports the first mismatch."""

from collections.abc import Iterable
from contextlib import suppress
from enum import IntEnum

import openvino as ov

from graphlab.edits.validate import input_checks
from graphlab.edits.validate.control_flow_cache import forget_iteration_counts
from graphlab.edits.validate.control_flow_checks import with_parents
from graphlab.edits.validate.dry_run import DryRun, may_set_shapes
from graphlab.edits.validate.shape_errors import Mismatch
from graphlab.edits.validate.shape_values import value_decides_shape
from graphlab.errors import plain_reason
from graphlab.graph.constants import CRASH_ON_REVALIDATION
from graphlab.graph.control_flow import bodies
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.graph.shape_subgraphs import depends_only_on_shapes
from graphlab.graph.traversal import reachable
from graphlab.opset.dtypes import signature


class Invalidation(IntEnum):
    """What the steps of an edit invalidated. Undo and redo must infer the same again."""

    NONE = 0
    VALUES = 1
    SHAPES = 2


class ShapeInference:
    """Tracks the nodes whose shapes an edit has made stale.

    Most edits replace a tensor whose values decide no shape by one of the same shape and type, and need no
    inference. The rest cost one `validate_nodes_and_infer_types`, the only call that also refreshes values
    computed from shapes.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.invalidation = Invalidation.NONE
        self.stale = False
        """Whether a shape or type has changed, so that new nodes would see stale shapes."""
        self._dirty: set[str] = set()
        self.ranks_changed = False

    def rewired(self, consumer: str, old: ov.Output, new: ov.Output) -> None:
        if signature(old) != signature(new):
            self.invalidate(
                [consumer], same_rank=old.get_partial_shape().rank == new.get_partial_shape().rank
            )
        elif may_set_shapes(new) and self._reads_value(consumer, old, new):
            self._dirty.add(consumer)
            self.invalidation = max(self.invalidation, Invalidation.VALUES)

    def _reads_value(self, consumer: str, old: ov.Output, new: ov.Output) -> bool:
        """Whether a shape, or a value that OpenVINO has cached, may depend on the rewired tensor's value."""
        graph = self.graph
        return depends_only_on_shapes(graph, (consumer, 0), set()) or any(
            value_decides_shape(graph, consumer, port)
            for port, ref in enumerate(graph.records[consumer].sources)
            if graph.output(ref) in (old, new)
        )

    def retyped(self, parameter: str, *, same_rank: bool) -> None:
        self.invalidate(self.graph.successors(parameter), same_rank=same_rank)

    def invalidate(self, names: Iterable[str], *, same_rank: bool = False) -> None:
        """Mark nodes whose inputs have changed since their shapes were inferred."""
        self._dirty.update(names)
        self.ranks_changed |= not same_rank
        self.stale, self.invalidation = True, Invalidation.SHAPES

    def renamed(self, old: str, new: str) -> None:
        if old in self._dirty:
            self._dirty.add(new)

    def infer_shapes(self) -> Mismatch | None:
        """Infer all shapes. After a mismatch, the nodes from the change onward stay marked as stale."""
        graph = self.graph
        dirty = self._dirty = {name for name in self._dirty if name in graph.records}
        if not dirty and not self.stale:
            return None
        watched = {name: _signatures(graph.records[name]) for name in _first_affected(graph, dirty)}
        unsafe = any(input_checks.needs_dry_run(graph.records[name].op) for name in dirty)
        dry_run_first = self.ranks_changed or unsafe or _may_crash_on_validation(graph)
        mismatch = (DryRun(graph).run(dirty) if dry_run_first else None) or validate(graph)
        if mismatch or any(_signatures(graph.records[name]) != old for name, old in watched.items()):
            self.invalidation = Invalidation.SHAPES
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
        """Infer all shapes, or after a mismatch those that do not depend on it."""
        if self.infer_shapes():
            dry_run = DryRun(self.graph, keep_going=True)
            dry_run.run(self._dirty)
            for name in dry_run.passed:
                # Values computed from shapes may be stale here, so this can fail where the copy did not.
                with suppress(*input_checks.FAILURES):
                    self.graph.records[name].op.validate_and_infer_types()


def _signatures(record: NodeRecord) -> list[tuple[ov.Type, ov.PartialShape]]:
    return [signature(output) for output in record.op.outputs()]


def _may_crash_on_validation(graph: Graph) -> bool:
    op_types = CRASH_ON_REVALIDATION | input_checks.RANK_SENSITIVE
    return any(
        record.type not in CRASH_ON_REVALIDATION
        or record.op.get_attributes().get("auto_pad", "").startswith("same")
        for record in graph.records.values()
        if record.type in op_types
    )


def _first_affected(graph: Graph, names: set[str]) -> list[str]:
    """These nodes, and those that get a shape from their values. Any change of shape shows in one of them."""

    def affected(name: str) -> list[str]:
        record = graph.records[name]
        parent = [record.parent] if record.parent else []
        return [*parent, *graph.successors(name)] if any(map(may_set_shapes, record.op.outputs())) else parent

    return reachable(names, affected)


def mark_dirty_after(graph: Graph, names: Iterable[str]) -> None:
    """Mark these nodes as dirty, and every node whose shape may depend on them."""
    graph.mark_dirty(*graph.with_bodies(graph.downstream(with_parents(graph, names))))


def validate(graph: Graph) -> Mismatch | None:
    """Run OpenVINO's shape inference on the whole model, and then on the nodes that it skips."""
    forget_iteration_counts(graph)
    try:
        graph.model.validate_nodes_and_infer_types()
    except input_checks.FAILURES as error:
        return _first_failure(graph.model.get_ordered_ops()) or Mismatch(plain_reason(error), error)
    # In an If with a constant condition, OpenVINO infers only the branch that is taken.
    ifs = [record.op for record in graph.records.values() if record.type == "If"]
    branches = [body for op in ifs for body in bodies(op)]
    dangling = [graph.records[name].op for name in graph.dangling_order()]
    return _first_failure([*(op for body in branches for op in body.get_ordered_ops()), *dangling])


def _first_failure(ops: Iterable[ov.Node]) -> Mismatch | None:
    for op in ops:
        try:
            op.validate_and_infer_types()
        except input_checks.FAILURES as error:
            inside = _first_failure(inner for body in bodies(op) for inner in body.get_ordered_ops())
            return inside or Mismatch.at(op, op.input_values(), error)
    return None
