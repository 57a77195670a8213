"""`apply`: one edit that makes the model become another, such as the result of NNCF."""

from collections.abc import Callable
from typing import Any

import openvino as ov

from graphlab.edits.history import History
from graphlab.edits.steps import Attach, Connect
from graphlab.edits.storage.difference import difference
from graphlab.edits.storage.replay import live_steps
from graphlab.edits.storage.stored_steps import store
from graphlab.edits.transaction import Transaction
from graphlab.edits.validate.shape_inference import validate
from graphlab.errors import EditError, EditRejected, plain_reason
from graphlab.graph.control_flow import all_ops
from graphlab.graph.graph import Graph, new_identity
from graphlab.graph.metadata import read_header, write_header
from graphlab.graph.traversal import reachable
from graphlab.text import join_names


def apply(history: History, function: Callable[[ov.Model], Any] | ov.Model | Graph) -> None:
    history.require_valid(EditError, "apply that")
    with history.edit("apply that") as tx:
        if isinstance(function, ov.Model | Graph):
            result = function
        elif callable(function):
            copy = tx.graph.model.clone()
            result = copy if (returned := function(copy)) is None else returned
            if not isinstance(result, ov.Model):
                raise EditRejected(f"the function must change its ov.Model or return one, not {result!r:.60}")
        else:
            raise EditRejected(f"expected a function that takes an ov.Model, and got {function!r:.60}")
        replace_model(history, result)


def replace_model(
    history: History, model: ov.Model | Graph, *, rt_info: bool = True, record_call: bool = True
) -> None:
    """Make the model equal to another, as one recorded `apply`. A `Graph` also brings its frozen marks."""
    with history.edit("apply that") as tx:
        graph = tx.graph
        target = model if isinstance(model, Graph) else _graph_of(tx, model)
        stored, kept = difference(graph, target, rt_info=rt_info)
        if isinstance(model, ov.Model):
            _warn_of_locks(tx, target, kept)
        changed = []
        for step in live_steps(graph, stored):
            tx.do(step, step.record.identity if isinstance(step, Attach) else "")
            if isinstance(step, Attach | Connect):
                changed.append(step.record.name if isinstance(step, Attach) else step.consumer)
        if changed:
            tx.inference.invalidate(changed, same_rank=True)
            # Both models are valid, so this is safe. The checks that follow need the new shapes.
            validate(graph)
        if record_call:
            tx.record_call("apply", target.model if isinstance(model, ov.Model) else graph.model.clone())


def _graph_of(tx: Transaction, model: ov.Model) -> Graph:
    """A copy of the model, with the frozen marks and dangling nodes of the present one."""
    graph = tx.graph
    unnamed = {op.get_name() for op in all_ops(model) if op.get_friendly_name() == op.get_name()}
    try:
        copy = model.clone()
        copy.validate_nodes_and_infer_types()
    except RuntimeError as error:
        raise EditRejected(f"the new model is not valid: {plain_reason(error)}") from error
    write_header(copy, copy.get_friendly_name(), read_header(graph.model)[1])
    taken = graph.reserved | graph.records.keys()
    target = Graph(copy, unnamed - taken, constant_operators=graph.constant_operators(), taken=taken)
    for record in target.records.values():
        record.identity = new_identity()
    _copy_dangling_nodes(tx, target)
    target.frozen.update({name: locked for name, locked in graph.frozen.items() if name in target.records})
    return target


def _copy_dangling_nodes(tx: Transaction, target: Graph) -> None:
    graph = tx.graph
    dangling = graph.with_bodies(graph.dangling)
    tensors = {ref for name in target.records for ref in target.outputs(name)} if dangling else set()

    def fits(name: str) -> bool:
        record = graph.records[name]
        outside = [ref for ref in record.sources if ref[0] not in dangling]
        placed = record.parent is None or record.parent in dangling or record.parent in target.records
        return name not in target.records and placed and tensors.issuperset(outside)

    def dependents(name: str) -> list[str]:
        parent = graph.records[name].parent
        return [
            *graph.successors(name),
            *graph.with_bodies([name]),
            *([parent] if parent in dangling else []),
        ]

    lost = set(reachable([name for name in dangling if not fits(name)], dependents))
    stored = store(graph, [Attach(graph.records[name]) for name in sorted(dangling - lost)])
    for step in live_steps(target, stored):
        step.apply(target)
    if lost:
        tx.warnings.append(
            f"The dangling {join_names(sorted(lost))} had no place in the new model, and went."
        )


def _warn_of_locks(tx: Transaction, target: Graph, kept: set[str]) -> None:
    graph = tx.graph
    locked = {locker for name in graph.records.keys() - kept for locker in tx.locks(name)}
    for name in (name for name in kept if graph.frozen.get(name)):
        pairs = zip(graph.records[name].sources, target.records[name].sources, strict=True)
        if any(old != new and graph.records[old[0]].constant for old, new in pairs):
            locked.add(name)
    if locked:
        tx.warnings.append(f"This changed or removed the locked {join_names(graph.sorted(locked))}.")
