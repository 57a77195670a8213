"""Replacing nodes, and changing their attributes, which builds them anew."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import openvino as ov

from graphlab.edits.build import operands, replacement
from graphlab.edits.build.operands import Operand
from graphlab.edits.build.outputs import reroute
from graphlab.edits.history import History
from graphlab.edits.interrupts import uninterrupted
from graphlab.edits.ops import targets
from graphlab.edits.ops.reshape import change_inputs
from graphlab.edits.refusal import Refusal, listed
from graphlab.edits.transaction import Draft
from graphlab.graph import lookup
from graphlab.graph.graph import Entry, Graph, Ref
from graphlab.graph.handles import Node
from graphlab.graph.names import spell_node
from graphlab.opset import attributes, schema
from graphlab.opset.schema import Operator


def replace(
    history: History, target: Any, op: Any, given: Sequence[Any], attrs: Mapping[str, Any]
) -> Node | list[Node]:
    graph = history.graph
    found, many = targets.pieces(graph, target), targets.is_list(target)
    with history.edit(f"replace {targets.title(found)}") as draft:
        resolved = replacement.resolve(op, attrs)
        inputs = [operands.operand(draft, each) for each in given]
        # A function or module gives another graph for each piece, so each is a call of its own.
        together = isinstance(resolved, Operator | ov.Model)
        spelt = targets.spell(graph, found, True)
        last = []
        for number, names in enumerate(found):
            targets.require_editable(draft, names)
            # Once for all the steps of a piece is quicker. A user's function must stay interruptible.
            with uninterrupted() if together else nullcontext():
                made, name = _replace(draft, names, resolved, inputs, attrs)
            last.append(name)
            if not together or number == 0:
                what = spelt if together and many else spelt[number]
                draft.record("replace", what, made.op, *(made.operands if given else ()), **made.attrs)
    nodes = [Node(graph, name) for name in last]
    return nodes if many else nodes[0]


def _replace(
    draft: Draft, names: list[str], op: Any, given: Sequence[Operand], attrs: Mapping[str, Any]
) -> tuple[replacement.Made, str]:
    graph = draft.graph
    for name in names:
        if graph.entries[name].type in ("Parameter", "Assign") and graph.entries[name].parent not in names:
            what = "an input" if graph.entries[name].type == "Parameter" else "the writer of a state"
            raise Refusal(f"{name!r} is {what}, which no operator can stand in for")
    data, used = targets.edges(graph, names)
    old = graph.entries[
        used[-1][0] if used else [n for n in names if graph.entries[n].parent not in names][-1]
    ]
    inputs = list(given) or _inherited(graph, old, op, data, whole=len(names) > 1)
    tensors = [each for each in inputs if isinstance(each, tuple)]
    if any(name not in graph.entries for name, _ in tensors):
        raise Refusal("an operand went with a node that was replaced before")
    if given or len(names) > 1:
        draft.require_no_cycle(tensors, [name for name, _ in used] or [old.name])
    same = len(names) == 1 and isinstance(op, Operator) and op.type == old.type != "Constant"
    made = replacement.make(draft, op, inputs, attrs, old.place, _carried(draft, old, op) if same else None)
    if len(names) == 1 and all(index < len(made.outputs) for _, index in used):
        pairs = [(ref, made.outputs[ref[1]]) for ref in used]
    elif len(used) <= len(made.outputs):
        pairs = list(zip(used, made.outputs, strict=False))
    else:
        raise Refusal(f"{len(used)} of its outputs are in use, and the replacement has {len(made.outputs)}")
    last = (pairs[-1][1] if pairs else made.outputs[0])[0]
    if same:
        _copy_notes(old.op, graph.entries[last].op)
    return made, take_over(draft, names, old.name, pairs, last, made.new)


def take_over(
    draft: Draft, names: list[str], name: str, pairs: list[tuple[Ref, Ref]], last: str, new: list[str]
) -> str:
    """Move the readers of each (old, new) tensor, drop `names`, and give `last` the name and its mark."""
    graph = draft.graph
    members, mark = set(names), graph.frozen.get(name)
    for old, fresh in pairs:
        if fresh[0] in new:
            draft.set_names(fresh, graph.output(fresh).get_names() | graph.output(old).get_names())
        reroute(draft, old, fresh, [each for each in graph.readers(old) if each[0] not in members])
    draft.discard(*names, *(each for each in new if pairs or each != last))
    draft.prune()
    if last not in new or name in graph.entries:
        return last
    draft.rename(last, name)
    draft.mark(name, mark)
    return name


def _inherited(graph: Graph, old: Entry, op: Any, data: list[Ref], *, whole: bool) -> list[Operand]:
    if whole or not isinstance(op, Operator):
        return list(data)
    varying = [ref for ref in old.sources if not graph.entries[ref[0]].constant]
    fewer = op.counts is not None and max(op.counts) < len(old.sources)
    return list((varying if op.takes(len(varying)) else data) if fewer else old.sources)


def _carried(draft: Draft, old: Entry, new: Operator) -> dict[str, Any]:
    """The attributes that a node hands to another version of its operator."""
    values, was = old.op.get_attributes(), schema.operator_of(old.op)
    if was is None or was is new:
        return dict(values)
    neutral = {
        name: (each.default, [1] * len(values[name]) if each.many else None)
        for name, each in was.attributes.items()
    }
    if lost := [name for name in values if name not in new.attributes and values[name] not in neutral[name]]:
        draft.warnings.append(
            f"{new.spelling} has no {listed(lost)}, so {old.name!r} may give other results."
        )
    if (
        "axis" in values
        and values["axis"] < 0
        and (rank := old.op.get_input_partial_shape(0).rank).is_static
        and "axis" in new.attributes
        and new.attributes["axis"].unsigned
    ):
        values["axis"] += rank.get_length()
    shared = {name: value for name, value in values.items() if name in new.attributes}
    return attributes.checked(new, shared)


def _copy_notes(old: ov.Node, new: ov.Node) -> None:
    """Copy `rt_info`, which tells OpenVINO such things as that a node must stay in f32."""
    for source, target in [
        (old, new),
        *zip(old.inputs(), new.inputs(), strict=False),
        *zip(old.outputs(), new.outputs(), strict=False),
    ]:
        for key, value in source.get_rt_info().items():
            # A layout is the output's, and moves with it.
            if not key.startswith("layout"):
                target.set_rt_info(value, key)


def set_attrs(history: History, node: Any, attrs: Mapping[str, Any]) -> None:
    graph = history.graph
    entry = lookup.node(graph, node)._entry
    with history.edit(f"change the attributes of {entry.name!r}") as draft:
        operator = schema.operator_of(entry.op)
        if entry.type == "Constant":
            raise Refusal("it is a constant. Use set_value")
        if operator is None or (entry.type == "Parameter" and entry.parent):
            raise Refusal(f"a {entry.type} is kept as it is, and cannot be rebuilt from attributes")
        values = attributes.checked(operator, attrs)
        draft.mention(entry.name)
        draft.record("set_attrs", spell_node(graph, entry.name), **values)
        if entry.type == "Parameter":
            if "element_type" in values:
                draft.set_parameter(entry.name, element=attributes.element_type(values["element_type"]))
            if "shape" in values:
                change_inputs(draft, {entry.name: attributes.partial_shape(values["shape"])})
            return
        draft.require_unlocked(entry.name)
        _replace(draft, [entry.name], operator, [], values)
