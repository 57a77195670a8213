"""`remove` and `remove_unused`."""

from typing import Any

from graphlab.edits.build import operands
from graphlab.edits.build.outputs import expose, is_output, replace_all_uses_with, set_outputs
from graphlab.edits.history import History
from graphlab.edits.ops import targets
from graphlab.edits.ops.remove_shapes import release_shared
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected, Suggestion
from graphlab.graph import lookup
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.names import serialize_tensor, tensor_name
from graphlab.opset.dtypes import format_output, signature
from graphlab.text import join_names

_FIX_INPUT = Suggestion.of("fix_input", "Use fix_input to give it a value, or cut.")


def remove(history: History, target: Any, keep: Any, downstream: bool) -> None:
    graph = history.graph
    found = [targets.without_last_quantizer(graph, names) for names in targets.subgraphs(graph, target)]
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
            # An earlier target may have removed some of these nodes already.
            if names := [name for name in names if name in graph.records]:
                if tx.inference.stale:
                    tx.inference.infer_valid_shapes()
                targets.require_editable(tx, names)
                _remove_downstream(tx, names) if downstream else _bypass(tx, names, kept)
                tx.drop_dangling()


def _bypass(tx: Transaction, names: list[str], keep: TensorRef | None) -> None:
    graph, members = tx.graph, set(names)
    inputs, used = targets.inputs_and_outputs(graph, names)
    for name in names:
        record = graph.records[name]
        if record.type == "Assign" and len(names) == 1:
            raise EditRejected(
                f"{name!r} writes a state. Remove its ReadValue, which removes both", nodes=[name]
            )
        if record.type == "Parameter" and record.parent not in members:
            if record.parent or graph.successors(name) or len(names) > 1:
                advice = [] if record.parent else [_FIX_INPUT]
                raise EditRejected(
                    f"{name!r} is an input that is still in use", nodes=[name], suggestions=advice
                )
            tx.drop([name])
            return
    if not used and any(graph.records[name].type == "Assign" for name in names):
        raise EditRejected("these nodes only write a state. Remove its ReadValue, which removes them too")
    outputs = used
    if len({name for name, _ in used}) > 1 and not tx.as_in_version_1():
        outputs = [_main_output(graph, members, used, keep)]
    if outputs:
        if keep is None:
            keep = _default_keep(tx, names, inputs, outputs)
        else:
            tx.require_no_cycle([keep], [name for name, _ in outputs])
        keep = operands.into_body(tx, keep, graph.records[outputs[0][0]].place)
        for ref in outputs:
            consumers = [each for each in graph.consumers(ref) if each[0] not in members]
            if len(names) > 1:
                tx.require_no_cycle([keep], [name for name, _ in consumers])
            replace_all_uses_with(tx, ref, keep, consumers)
        if outputs != used or any(graph.records[name].type == "Assign" for name in names):
            release_shared(tx, names, keep)
    tx.discard(*names)


def _main_output(graph: Graph, members: set[str], used: list[TensorRef], keep: TensorRef | None) -> TensorRef:
    """The output that the kept input stands in for. The other outputs stay."""
    found = lookup.main_outputs(graph, members, used)
    if keep and len(found) > 1:
        found = [
            ref for ref in found if signature(graph.output(ref)) == signature(graph.output(keep))
        ] or found
    if len(found) > 1:
        listed = join_names(tensor_name(graph, ref) for ref in found)
        advice = Suggestion.of("remove_branches", "Remove the branches one by one.")
        reason = f"it ends in the outputs {listed}, and one input cannot stand in for them all"
        raise EditRejected(reason, nodes=[name for name, _ in found], suggestions=[advice])
    return found[0]


def _default_keep(
    tx: Transaction, names: list[str], inputs: list[TensorRef], outputs: list[TensorRef]
) -> TensorRef:
    graph = tx.graph
    inputs = inputs or [ref for ref in graph.records[names[-1]].sources if ref[0] not in names][:1]
    if not inputs:
        consumers = join_names(dict.fromkeys(name for name, _ in graph.consumers(outputs[0])))
        raise EditRejected(f"it has no input that could take its place for {consumers}")
    matching = [ref for ref in inputs if signature(graph.output(ref)) == signature(graph.output(outputs[0]))]
    main = targets.main_inputs(graph, names, inputs, outputs[0]) if len(inputs) > 1 < len(names) else []
    if len(main) == 1 and (len(matching) != 1 or matching == main or not tx.as_in_version_1()):
        return main[0]
    if len(inputs) == 1 or len(matching) == 1:
        return (matching or inputs)[0]
    choices = {tensor_name(graph, ref): format_output(graph.output(ref)) for ref in matching or inputs}
    shapes = ", ".join(f"{name!r} is {shape}" for name, shape in choices.items())
    advice = Suggestion.of("keep", f"Say which with keep=: {' or '.join(map(repr, choices))}. Here {shapes}.")
    raise EditRejected("more than one input could pass through", code="ambiguous_keep", suggestions=[advice])


def _remove_downstream(tx: Transaction, names: list[str]) -> None:
    graph = tx.graph
    if parent := graph.records[names[0]].parent:
        raise EditRejected(f"the body of {parent!r} must keep its outputs")
    removed = graph.downstream([name for name in names if not graph.records[name].constant] or names)
    inputs = [ref for ref in targets.inputs_and_outputs(graph, names)[0] if ref[0] not in removed]
    before = graph.results
    first = next((number for number, name in enumerate(before) if name in removed), None)
    kept = [name for name in before if name not in removed]
    if first is not None:
        inner = [ref for ref in inputs if graph.records[ref[0]].type != "Parameter"]
        exposed = [expose(tx, ref) for ref in (inner if inner or kept else inputs)]
        kept[first:first] = [name for name in exposed if name not in kept]
        set_outputs(tx, kept)
    tx.drop([name for name in removed if name in graph.records and not is_output(graph, name)])


def remove_unused(history: History) -> None:
    graph = history.graph
    with history.edit("remove what is unused") as tx:
        before = len(tx.steps)
        tx.drop(list(graph.dangling))
        tx.drop([name for name in graph.parameters if not graph.successors(name)])
        if len(tx.steps) > before or tx.as_in_version_1():
            tx.record_call("remove_unused")
