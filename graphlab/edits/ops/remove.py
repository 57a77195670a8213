"""Removing nodes."""

from typing import Any

from graphlab.edits.build import operands
from graphlab.edits.build.outputs import expose, is_output, replace_all_uses_with, set_outputs
from graphlab.edits.history import History
from graphlab.edits.ops import targets
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected, Suggestion
from graphlab.graph.graph import TensorRef
from graphlab.graph.names import serialize_tensor, tensor_name
from graphlab.opset.dtypes import signature
from graphlab.text import join_names


def remove(history: History, target: Any, keep: Any, downstream: bool) -> None:
    graph = history.graph
    found = targets.pieces(graph, target)
    with history.edit(f"remove {targets.title(found)}") as tx:
        kept = None if keep is None else operands.tensor(tx, keep)
        if kept and downstream:
            raise EditRejected("with downstream=True nothing passes through, so keep= has no meaning")
        options = (
            {"keep": serialize_tensor(graph, kept)} if kept else {"downstream": True} if downstream else {}
        )
        if found:
            tx.record_call("remove", targets.serialize(graph, found, targets.is_list(target)), **options)
        for names in found:
            # An earlier piece of the list may have taken these along.
            if names := [name for name in names if name in graph.records]:
                if tx.inference.stale:
                    tx.inference.infer_valid_shapes()
                targets.require_editable(tx, names)
                _remove_downstream(tx, names) if downstream else _bridge(tx, names, kept)
                tx.drop_dangling()


def _bridge(tx: Transaction, names: list[str], keep: TensorRef | None) -> None:
    graph = tx.graph
    inputs, outputs = targets.edges(graph, names)
    for name in names:
        record = graph.records[name]
        if record.type == "Assign":
            raise EditRejected(
                f"{name!r} writes a state. Remove the ReadValue that reads it, and both will go"
            )
        if record.type == "Parameter" and record.parent not in names:
            if record.parent or graph.successors(name) or len(names) > 1:
                advice = [Suggestion.of("fix_input", "Use fix_input to give it a value, or cut.")]
                raise EditRejected(
                    f"{name!r} is an input that is still in use", suggestions=[] if record.parent else advice
                )
            tx.drop([name])
            return
    if outputs:
        if keep is None:
            keep = _passing(tx, names, inputs, outputs)
        else:
            tx.require_no_cycle([keep], [name for name, _ in outputs])
        keep = operands.bring(tx, keep, graph.records[outputs[0][0]].place)
        members = set(names)
        for ref in outputs:
            consumers = [each for each in graph.consumers(ref) if each[0] not in members]
            if len(names) > 1:
                tx.require_no_cycle([keep], [name for name, _ in consumers])
            replace_all_uses_with(tx, ref, keep, consumers)
    tx.discard(*names)


def _passing(
    tx: Transaction, names: list[str], inputs: list[TensorRef], outputs: list[TensorRef]
) -> TensorRef:
    graph = tx.graph
    inputs = inputs or [ref for ref in graph.records[names[-1]].sources if ref[0] not in names][:1]
    if not inputs:
        consumers = join_names(dict.fromkeys(name for name, _ in graph.consumers(outputs[0])))
        raise EditRejected(f"it has no input that could take its place for {consumers}")
    alike = [ref for ref in inputs if signature(graph.output(ref)) == signature(graph.output(outputs[0]))]
    if len(inputs) == 1 or len(alike) == 1:
        return (alike or inputs)[0]
    candidates = " or ".join(repr(tensor_name(graph, ref)) for ref in alike or inputs)
    advice = Suggestion.of("keep", f"Say which with keep=: {candidates}.")
    raise EditRejected("more than one input could pass through", code="ambiguous_keep", suggestions=[advice])


def _remove_downstream(tx: Transaction, names: list[str]) -> None:
    graph = tx.graph
    if parent := graph.records[names[0]].parent:
        raise EditRejected(f"the body of {parent!r} must keep its outputs")
    doomed = graph.downstream(
        names
        if all(graph.records[n].constant for n in names)
        else [n for n in names if not graph.records[n].constant]
    )
    fed = [ref for ref in targets.edges(graph, names)[0] if ref[0] not in doomed]
    before = graph.results
    first = next((number for number, name in enumerate(before) if name in doomed), None)
    kept = [name for name in before if name not in doomed]
    if first is not None:
        inner = [ref for ref in fed if graph.records[ref[0]].type != "Parameter"]
        fresh = [expose(tx, ref) for ref in (inner if inner or kept else fed)]
        kept[first:first] = [name for name in fresh if name not in kept]
        set_outputs(tx, kept)
    tx.drop([name for name in doomed if name in graph.records and not is_output(graph, name)])
