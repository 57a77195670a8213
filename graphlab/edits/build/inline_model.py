"""Putting a whole `ov.Model` into the graph: a function's, a module's, or one to append."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import openvino as ov

from graphlab.edits.refusal import Refusal, counted
from graphlab.edits.steps import Attach, SetMembers
from graphlab.edits.transaction import Draft
from graphlab.errors import plain_reason
from graphlab.graph.constants import chain
from graphlab.graph.control_flow import all_ops
from graphlab.graph.graph import Entry, Place, Ref, read_entries
from graphlab.graph.names import tensor_names


def trace(function: Callable[..., Any], inputs: Sequence[tuple[ov.Type, ov.PartialShape]]) -> ov.Model:
    """The model that a function written with `openvino.opset*` builds."""
    parameters = [ov.op.Parameter(element, shape) for element, shape in inputs]
    try:
        returned = function(*parameters)
    except Exception as error:
        reason = (
            plain_reason(error) if isinstance(error, RuntimeError) else f"{type(error).__name__}: {error}"
        )
        raise Refusal(f"the function failed on {counted(len(inputs), 'input')}: {reason}") from error
    outputs: list[ov.Output] = []
    for item in returned if isinstance(returned, list | tuple) else [returned]:
        if not isinstance(item, ov.Node | ov.Output):
            raise Refusal(f"the function must return OpenVINO nodes or outputs, not {type(item).__name__}")
        outputs += item.outputs() if isinstance(item, ov.Node) else [item]
    if not outputs:
        raise Refusal("the function returned nothing")
    try:
        return ov.Model([ov.op.Result(each) for each in outputs], parameters)
    except RuntimeError as error:
        raise Refusal("the function must build on its arguments alone, without state") from error


@dataclass(frozen=True)
class Graft:
    outputs: list[Ref]
    names: list[str]
    """The new nodes."""
    renamed: dict[str, str]
    """Each node's name here, by its name in the model that it came from."""


def graft(
    draft: Draft, model: ov.Model, sources: Sequence[Ref], place: Place, *, keep_names: bool = False
) -> Graft:
    """Add a copy of the model's nodes, with `sources` for its inputs. The weights are shared."""
    graph = draft.graph
    if len(sources) != len(model.get_parameters()):
        expected = counted(len(model.get_parameters()), "input")
        raise Refusal(f"the new model takes {expected}, and would get {len(sources)}")
    copy = model.clone()
    ops = list(all_ops(copy))
    wanted = {str(position): op.get_friendly_name() for position, op in enumerate(ops)}
    for number, op in zip(wanted, ops, strict=True):
        op.set_friendly_name(number)
    outside = {op.get_friendly_name(): ref for op, ref in zip(copy.get_parameters(), sources, strict=True)}
    results = [op.get_friendly_name() for op in copy.get_results()]
    entries = {entry.name: entry for entry in read_entries(ops)}
    shown = {entry.op.get_instance_id() for entry in entries.values()}
    _adopt_variables(draft, copy, place)
    taken = set(tensor_names(graph)) if keep_names else set()
    weights = [entry.op for entry in graph.entries.values() if entry.type == "Constant"] if keep_names else []
    hidden = {part.get_friendly_name() for weight in weights for part in chain(weight)}
    names: dict[str, str] = {}

    def here(ref: Ref) -> Ref:
        return outside.get(ref[0]) or (names[ref[0]], ref[1])

    for number, entry in entries.items():
        if number in outside or number in results:
            continue
        for port, (source, _) in enumerate(entry.sources):
            if source in outside:
                entry.op.input(port).replace_source_output(graph.output(outside[source]))
        entry.name = names[number] = _name(draft, entry, wanted[number] if keep_names else None, hidden)
        entry.sources = [here(ref) for ref in entry.sources]
        entry.parent, entry.body = place if entry.parent is None else (names[entry.parent], entry.body)
        for output in entry.op.outputs():
            output.get_tensor().set_names(output.get_names() - taken if keep_names else set())
        for count, part in enumerate(chain(entry.op)[:-1] if entry.type == "Constant" else ()):
            if part.get_instance_id() not in shown:
                part.set_friendly_name(f"{entry.name}/part{count}")
        draft.do(Attach(entry))

    if sinks := [op.get_friendly_name() for op in copy.get_sinks()]:
        draft.set_members("sink", [*draft.members("sink"), *sinks])
    added = set(names.values())
    for parameter, ref in zip(copy.get_parameters(), sources, strict=True):
        for reader, _ in graph.readers(ref):
            if reader in added:
                draft.inference.rewired(reader, parameter.output(0), graph.output(ref))
    outputs = [here(entries[result].sources[0]) for result in results]
    return Graft(outputs, list(names.values()), {wanted[number]: name for number, name in names.items()})


def _name(draft: Draft, entry: Entry, wanted: str | None, hidden: set[str]) -> str:
    if wanted is None or re.fullmatch(rf"{entry.op.get_type_name()}_\d+", wanted):
        return draft.fresh_name(entry.type)
    return draft.fresh_name(wanted) if wanted in draft.graph.entries or wanted in hidden else wanted


def _adopt_variables(draft: Draft, model: ov.Model, place: Place) -> None:
    if not (variables := model.get_variables()):
        return
    if place[0] is not None:
        raise Refusal("a model with state cannot go inside a body")
    before = draft.graph.model.get_variables()
    taken = {each.get_info().variable_id for each in before}
    for variable in variables:
        info = variable.get_info()
        while info.variable_id in taken:
            info.variable_id += "_1"
        taken.add(info.variable_id)
        variable.update(info)
    draft.do(SetMembers(before, [*before, *variables], "variable"))
