"""Keeping the samples of a batch separate when an input's shape changes.

In OpenVINO, a Reshape to `[1, 6]` blocks a new batch size, and one to `[1, -1]` silently merges the batch. So
a dry run of shape inference tracks the batch axis. A Reshape with a constant target is repaired or reported.
A node that would keep the old batch size, or compute across merged samples, is reported too.
The same dry run applies `reshape_spatial` when the other axes change.
"""

import math

import numpy as np
import openvino as ov

from graphlab.edits.build.outputs import replace_all_uses_with
from graphlab.edits.ops.reshape_spatial import AmbiguousAxis, ConstantReshape, SpatialRepair
from graphlab.edits.transaction import Transaction
from graphlab.edits.validate import input_checks
from graphlab.edits.validate.dry_run_control_flow import ControlFlowDryRun
from graphlab.errors import EditRejected
from graphlab.graph.constants import make_constant, read_value
from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.opset import schema
from graphlab.opset.dtypes import Shape, format_shape, shape_of

_MAY_FIX_BATCH = frozenset({"Reshape", "Slice", "StridedSlice", "Gather", "Interpolate", "Concat"})
"""Operator types that may hold the old batch size in a constant, without failing on a new one."""
_AXIS_IN_ATTRIBUTE = frozenset({"Softmax", "LogSoftmax", "TopK"})
_AXES_IN_INPUT = ("Reduce", "MVN", "NormalizeL2", "CumSum")


def batch_axis(parameter: ov.Node) -> int | None:
    """The layout's N, or else the first of several axes."""
    layout, rank = parameter.get_layout(), parameter.get_partial_shape().rank
    if rank.is_dynamic or rank.get_length() < 2:
        return None
    return int(layout.get_index_by_name("N")) % rank.get_length() if layout.has_name("N") else 0


class BatchChange:
    """Create this before the inputs change, and call `apply` afterwards."""

    def __init__(self, tx: Transaction, parameters: list[str], batches: set[int], *, repair: bool) -> None:
        """With `repair` only the batch changes, and without it only the other axes."""
        graph = tx.graph
        self._transaction, self._batches, self._repair = tx, batches, repair
        self._consumers = {consumer for name in parameters for consumer in graph.successors(name)}
        self._inputs = {name: shape_of(graph.output((name, 0)).get_partial_shape()) for name in parameters}
        self._reshapes: dict[str, ConstantReshape] = {}
        self._repairs: dict[str, tuple[list[int], bool]] = {}
        self._merged: dict[str, str] = {}
        """Nodes whose output holds the batch merged with another axis, each with the Reshape that did it."""
        self._spatial = SpatialRepair()
        for name in graph.with_bodies(graph.downstream(parameters)):
            record = graph.records[name]
            if record.type == "Reshape" and graph.records[record.sources[1][0]].constant:
                source, index = record.sources[1]
                pattern = read_value(graph.records[source].op, index)
                before = shape_of(record.op.get_input_partial_shape(0))
                after = shape_of(record.op.get_output_partial_shape(0))
                if pattern is not None and before is not None and after is not None:
                    special_zero = record.op.get_attributes()["special_zero"]
                    self._reshapes[name] = ConstantReshape(
                        pattern.reshape(-1).tolist(), special_zero, before, after
                    )

    def apply(self) -> None:
        if not self._reshapes and not self._repair:
            return
        tx, graph = self._transaction, self._transaction.graph
        ControlFlowDryRun(graph, self._adjust, self._cross_body).run(self._consumers)
        for name in graph.sorted(self._reshapes.keys() - self._repairs.keys()):
            if self._spatial.may_split_swapped_axes(self._reshapes[name]) and not tx.as_in_version_1():
                self._report_reshape(name, "does not say which axis follows when two axes swap their sizes")
        for result in graph.results:
            if culprit := self._merged.get(graph.records[result].sources[0][0]):
                self._report_reshape(culprit, "merges the batch with other axes")
        ignored, tx.ignore_locks = tx.ignore_locks, True
        old_targets = {}
        for name, (pattern, special_zero) in self._repairs.items():
            record = graph.records[name]
            target = tx.constant(np.array(pattern), record.op.get_input_element_type(1), record.place)
            old_targets[record.sources[1][0]] = target[0]
            if special_zero == self._reshapes[name].special_zero:
                tx.connect(name, 1, target)
            else:
                self._rebuild(record, target)
        tx.drop_dangling()
        for old, new in () if self._repair else old_targets.items():
            # A transaction may go on to set the target by its name.
            if old not in graph.records:
                tx.rename(new, old)
        tx.ignore_locks = ignored

    def _rebuild(self, record: NodeRecord, target: TensorRef) -> None:
        """Give a Reshape `special_zero`. Its input shape is stale, so it is built on a placeholder."""
        tx, graph = self._transaction, self._transaction.graph
        placeholder = ov.op.Parameter(record.op.get_input_element_type(0), ov.PartialShape.dynamic())
        op = schema.factory("opset1").create(
            "Reshape", [placeholder, graph.output(target)], {"special_zero": True}
        )
        op.input(0).replace_source_output(graph.output(record.sources[0]))
        name, mark = record.name, graph.frozen.get(record.name)
        fresh = tx.attach(op, [record.sources[0], target], record.place)
        tx.inference.invalidate([fresh], same_rank=True)
        tx.set_names((fresh, 0), graph.output((name, 0)).get_names())
        replace_all_uses_with(tx, (name, 0), (fresh, 0))
        tx.drop([name])
        tx.rename(fresh, name)
        tx.mark(name, mark)

    def _report_reshape(self, name: str, what: str) -> None:
        known = self._reshapes.get(name)
        target = known.pattern if known else "a target with a fixed batch size in it"
        self._report(f"{name!r} reshapes to {target}, which {what}", "its target", name)

    def _report(self, reason: str, culprit: str, name: str) -> None:
        if not self._transaction.defer_checks:
            raise EditRejected(
                f"{reason}. Change {culprit} and the input's shape in one transaction", nodes=[name]
            )
        self._transaction.warnings.append(f"{reason}. Make sure that the transaction changes {culprit}.")

    def _cross_body(self, source: str, target: str) -> None:
        if source in self._merged:
            self._merged[target] = self._merged[source]

    def _adjust(self, record: NodeRecord, inputs: list[ov.Output]) -> ov.Node | None:
        merged = next((self._merged[name] for name, _ in record.sources if name in self._merged), None)
        if merged and record.type != "ShapeOf":
            self._merged[record.name] = merged
        known, now = self._reshapes.get(record.name), shape_of(inputs[0].get_partial_shape())
        if known is None:
            return self._check_node(record, inputs, merged) if self._repair else None
        if now is None or len(now) != len(known.before):
            # As after `x.squeeze()`, which dropped a batch of 1.
            if self._repair and known.pattern[:1] != [-1]:
                self._report_reshape(record.name, "has no axis that is clearly the batch")
            return None
        if now == known.before:
            return None
        try:
            repair = self._repaired_target if self._repair else self._spatial_target
            repaired = repair(record.name, known, now)
        except AmbiguousAxis:
            self._report_reshape(record.name, "has no axis that is clearly the batch")
            return None
        if repaired is None:
            return None
        self._repairs[record.name] = repaired
        target = make_constant(np.array(repaired[0]), ov.Type.i64)
        return schema.factory("opset1").create("Reshape", [inputs[0], target], {"special_zero": repaired[1]})

    def _check_node(self, record: NodeRecord, inputs: list[ov.Output], merged: str | None) -> ov.Node | None:
        """Check a node other than a Reshape with a constant target. `record.op` still has the old shapes."""
        if record.type == "Reshape":
            self._merged.pop(record.name, None)
        if not merged and record.type not in _MAY_FIX_BATCH:
            return None
        before, now, moved = self._shape_change(record, inputs)
        if merged and moved and any(axis % len(now) in moved for axis in _combined_axes(record)):
            self._report_reshape(merged, f"merges the batch before {record.name!r} computes across it")
        operator = schema.operator_of(record.op)
        only_batch_changes = len(moved) == 1 and before[moved[0]] in self._batches
        if not operator or record.type not in _MAY_FIX_BATCH or not only_batch_changes:
            return None
        clone = input_checks.create(operator, inputs, record.op.get_attributes())
        was, made = (shape_of(op.get_output_partial_shape(0)) for op in (record.op, clone))
        if was is None or made is None or None in was:
            return clone
        if record.type != "Reshape":
            # Where the batch is dynamic, a slice of its first sample has the size `0..1`.
            if tuple(clone.get_output_partial_shape(0).get_max_shape()) == was:
                reason = f"{record.name!r} would still give {format_shape(was)}, whatever the batch"
                self._report(reason, "its constants", record.name)
        elif (outer := _product(before[: moved[0]])) is not None:
            starts = [axis for axis in range(len(made)) if _product(made[:axis]) == outer]
            follows = any((was[axis], made[axis]) == (before[moved[0]], now[moved[0]]) for axis in starts)
            # In `x.view(1, -1, x.size(3))` the 1 stays, and the batch goes where the -1 is.
            if starts and made[starts[0]] == was[starts[0]] and not follows:
                self._merged[record.name] = record.name
        return clone

    def _shape_change(self, record: NodeRecord, inputs: list[ov.Output]) -> tuple[Shape, Shape, list[int]]:
        """The old and new shape of the first input that changes, and the axes that change."""
        for port, ((source, _), given) in enumerate(zip(record.sources, inputs, strict=True)):
            before = self._inputs.get(source) or shape_of(record.op.get_input_partial_shape(port)) or ()
            now = shape_of(given.get_partial_shape()) or ()
            if len(before) == len(now) and before != now:
                return before, now, [axis for axis in range(len(now)) if now[axis] != before[axis]]
        return (), (), []

    def _spatial_target(self, name: str, known: ConstantReshape, now: Shape) -> tuple[list[int], bool] | None:
        try:
            repaired = self._spatial.target(known, now)
        except AmbiguousAxis:
            if not self._transaction.as_in_version_1():
                change = f"from {format_shape(known.before)} to {format_shape(now)}"
                self._report_reshape(name, f"does not say which axis follows when its input goes {change}")
            return None
        return None if repaired and self._transaction.as_in_version_1() else repaired

    def _repaired_target(
        self, name: str, known: ConstantReshape, now: Shape
    ) -> tuple[list[int], bool] | None:
        """A new (target, special_zero) that keeps the batch axis, or None if no repair is needed."""
        moved = [axis for axis in range(len(now)) if now[axis] != known.before[axis]]
        source = moved[0]
        size, outer = known.before[source], _product(known.before[:source])
        starts = [axis for axis in range(len(known.after)) if _product(known.after[:axis]) == outer]
        batch_axes = [axis for axis in starts if known.after[axis] in self._batches]
        if len(moved) > 1 or size is None or outer is None:
            raise AmbiguousAxis
        if not batch_axes:
            # Only a target of -1, or a 0 that copies the axis, allows the batch to merge with another axis.
            if not any(known.pattern[axis] == -1 or self._copies(known, axis, source) for axis in starts):
                raise AmbiguousAxis
            if size in self._batches:
                self._merged.setdefault(name, name)
            return None
        axis = source if source in batch_axes else batch_axes[0]
        if len(batch_axes) > 1 and source not in batch_axes:
            raise AmbiguousAxis
        self._merged.pop(name, None)
        if known.pattern[axis] == -1 or (self._copies(known, axis, source) and size == known.after[axis]):
            return None
        pattern = list(known.pattern)
        if (count := now[source]) is not None:
            pattern[axis] = count * (known.after[axis] or 1) // size
        elif axis == source and size == known.after[axis] and (known.special_zero or 0 not in pattern):
            pattern[axis] = 0
            return pattern, True
        else:
            others = [known.after[at] if value == -1 else value for at, value in enumerate(pattern)]
            if None in others:
                raise AmbiguousAxis
            pattern = [-1 if at == axis else value or 0 for at, value in enumerate(others)]
        return pattern, known.special_zero

    @staticmethod
    def _copies(known: ConstantReshape, axis: int, source: int) -> bool:
        return known.special_zero and known.pattern[axis] == 0 and axis == source


def _combined_axes(record: NodeRecord) -> list[int]:
    """The axes of its first input along which a node combines values."""
    if record.type in _AXIS_IN_ATTRIBUTE:
        return [record.op.get_attributes()["axis"]]
    if record.type.startswith(_AXES_IN_INPUT) and len(record.sources) > 1:
        return input_checks.constant_values(record.op.input_value(1)).astype(int).ravel().tolist()
    return []


def _product(sizes: Shape) -> int | None:
    return None if None in sizes else math.prod(size or 0 for size in sizes)
