"""Removing nodes."""

from typing import Any

from graphlab.edits.build import operands
from graphlab.edits.build.outputs import expose, is_output, reroute, set_outputs
from graphlab.edits.history import History
from graphlab.edits.ops import targets
from graphlab.edits.refusal import Refusal, listed
from graphlab.edits.transaction import Draft
from graphlab.graph.graph import Ref
from graphlab.graph.names import spell_tensor, tensor_name
from graphlab.opset.dtypes import signature


def remove(history: History, target: Any, keep: Any, downstream: bool) -> None:
    graph = history.graph
    found = targets.pieces(graph, target)
    with history.edit(f"remove {targets.title(found)}") as draft:
        kept = None if keep is None else operands.tensor(draft, keep)
        if kept and downstream:
            raise Refusal("with downstream=True nothing passes through, so keep= has no meaning")
        options = {"keep": spell_tensor(graph, kept)} if kept else {"downstream": True} if downstream else {}
        if found:
            draft.record("remove", targets.spell(graph, found, targets.is_list(target)), **options)
        for names in found:
            # An earlier piece of the list may have taken these along.
            if names := [name for name in names if name in graph.entries]:
                if draft.inference.stale:
                    draft.inference.settle_what_fits()
                targets.require_editable(draft, names)
                _remove_downstream(draft, names) if downstream else _bridge(draft, names, kept)
                draft.prune()


def _bridge(draft: Draft, names: list[str], keep: Ref | None) -> None:
    graph = draft.graph
    inputs, outputs = targets.edges(graph, names)
    for name in names:
        entry = graph.entries[name]
        if entry.type == "Assign":
            raise Refusal(f"{name!r} writes a state. Remove the ReadValue that reads it, and both will go")
        if entry.type == "Parameter" and entry.parent not in names:
            if entry.parent or graph.successors(name) or len(names) > 1:
                advice = "" if entry.parent else " Use fix_input to give it a value, or cut."
                raise Refusal(f"{name!r} is an input that is still in use.{advice}".rstrip("."))
            draft.drop([name])
            return
    if outputs:
        if keep is None:
            keep = _passing(draft, names, inputs, outputs)
        else:
            draft.require_no_cycle([keep], [name for name, _ in outputs])
        keep = operands.bring(draft, keep, graph.entries[outputs[0][0]].place)
        members = set(names)
        for ref in outputs:
            readers = [each for each in graph.readers(ref) if each[0] not in members]
            if len(names) > 1:
                draft.require_no_cycle([keep], [name for name, _ in readers])
            reroute(draft, ref, keep, readers)
    draft.discard(*names)


def _passing(draft: Draft, names: list[str], inputs: list[Ref], outputs: list[Ref]) -> Ref:
    graph = draft.graph
    inputs = inputs or [ref for ref in graph.entries[names[-1]].sources if ref[0] not in names][:1]
    if not inputs:
        readers = listed(dict.fromkeys(name for name, _ in graph.readers(outputs[0])))
        raise Refusal(f"it has no input that could take its place for {readers}")
    alike = [ref for ref in inputs if signature(graph.output(ref)) == signature(graph.output(outputs[0]))]
    if len(inputs) == 1 or len(alike) == 1:
        return (alike or inputs)[0]
    candidates = " or ".join(repr(tensor_name(graph, ref)) for ref in alike or inputs)
    raise Refusal(f"more than one input could pass through. Say which with keep=: {candidates}")


def _remove_downstream(draft: Draft, names: list[str]) -> None:
    graph = draft.graph
    if parent := graph.entries[names[0]].parent:
        raise Refusal(f"the body of {parent!r} must keep its outputs")
    doomed = graph.downstream(
        names
        if all(graph.entries[n].constant for n in names)
        else [n for n in names if not graph.entries[n].constant]
    )
    fed = [ref for ref in targets.edges(graph, names)[0] if ref[0] not in doomed]
    before = graph.results
    first = next((number for number, name in enumerate(before) if name in doomed), None)
    kept = [name for name in before if name not in doomed]
    if first is not None:
        inner = [ref for ref in fed if graph.entries[ref[0]].type != "Parameter"]
        fresh = [expose(draft, ref) for ref in (inner if inner or kept else fed)]
        kept[first:first] = [name for name in fresh if name not in kept]
        set_outputs(draft, kept)
    draft.drop([name for name in doomed if name in graph.entries and not is_output(graph, name)])
