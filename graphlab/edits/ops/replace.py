"""`replace` and `set_attrs`. Changing an attribute rebuilds the node."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import openvino as ov

from graphlab.edits.build import operands, replacement
from graphlab.edits.build.inherited_operands import inherited_operands
from graphlab.edits.build.operands import Operand
from graphlab.edits.build.outputs import replace_all_uses_with
from graphlab.edits.calls import SubgraphArgument
from graphlab.edits.history import History
from graphlab.edits.interrupts import uninterrupted
from graphlab.edits.ops import targets
from graphlab.edits.ops.remove_shapes import release_shared
from graphlab.edits.ops.replace_match import as_subgraph, is_plain
from graphlab.edits.ops.reshape import change_inputs
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected, Suggestion
from graphlab.graph import lookup
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.handles import Node
from graphlab.graph.names import serialize_node
from graphlab.graph.pattern import Match
from graphlab.graph.traversal import reachable
from graphlab.opset import attributes, schema
from graphlab.opset.schema import OpSchema
from graphlab.text import join_names


def replace(
    history: History, target: Any, op: Any, given: Sequence[Any], attrs: Mapping[str, Any]
) -> Node | list[Node]:
    graph = history.graph
    many = targets.is_list(target)
    target = list(target) if many else target
    found = [targets.without_last_quantizer(graph, names) for names in targets.subgraphs(graph, target)]
    with history.edit(f"replace {targets.title(found)}") as tx:
        resolved = replacement.resolve(op, attrs)
        inputs = [operands.operand(tx, each) for each in given]
        matches = {
            frozenset(each._names): each
            for each in (target if many else [target])
            if isinstance(each, Match) and each._graph is graph and not is_plain(graph, each, resolved)
        }
        # A function or module gives a different graph for each target, so each target gets its own call.
        one_call = isinstance(resolved, OpSchema | ov.Model) and not matches
        serialized = targets.serialize(graph, found, True)
        last = []
        for number, names in enumerate(found):
            targets.require_editable(tx, names)
            if match := matches.get(frozenset(names)):
                last.append(_replace_match(tx, match, resolved, inputs, attrs))
                continue
            # One block for all steps is faster. A user's function must stay interruptible.
            with uninterrupted() if one_call else nullcontext():
                made, name = _replace(tx, names, resolved, inputs, attrs)
            last.append(name)
            if not one_call or number == 0:
                what = serialized if one_call and many else serialized[number]
                tx.record_call("replace", what, made.op, *(made.operands if given else ()), **made.attrs)
    nodes = [Node(graph, name) for name in last]
    return nodes if many else nodes[0]


def _replace_match(
    tx: Transaction, match: Match, op: Any, given: Sequence[Operand], attrs: Mapping[str, Any]
) -> str:
    graph = tx.graph
    names, op, inputs = as_subgraph(tx, match, op, given)
    serialized = SubgraphArgument(tuple(serialize_node(graph, name) for name in names))
    staying = [graph.records[name] for name in match._names if name not in names]
    made, last = _replace(tx, names, op, inputs, attrs)
    tx.record_call("replace", serialized, made.op, *made.operands, **made.attrs)
    if any(graph.records.get(record.name) is record for record in staying):
        tx.warnings.append("Some nodes inside the matches stay, because other nodes consume them.")
    return last


def _replace(
    tx: Transaction, names: list[str], op: Any, given: Sequence[Operand], attrs: Mapping[str, Any]
) -> tuple[replacement.BuildResult, str]:
    graph = tx.graph
    for name in names:
        if graph.records[name].type in ("Parameter", "Assign") and graph.records[name].parent not in names:
            what = "an input" if graph.records[name].type == "Parameter" else "the Assign of a state"
            raise EditRejected(f"{name!r} is {what}, which no operator can replace", nodes=[name])
    data, used = targets.inputs_and_outputs(graph, names)
    if main := targets.main_path(graph, names):
        data, used = [main[0]], [main[1]]
    old = graph.records[
        used[-1][0] if used else [n for n in names if graph.records[n].parent not in names][-1]
    ]
    inputs = list(given) or _default_operands(tx, old, op, data, is_subgraph=len(names) > 1)
    tensors = [each for each in inputs if isinstance(each, tuple)]
    if any(name not in graph.records for name, _ in tensors):
        raise EditRejected("an operand was removed when an earlier target was replaced")
    ends = [name for name, _ in used] or [old.name]
    if (given or len(names) > 1) and not all(_depends_on(graph, names, end, tensors) for end in ends):
        tx.require_no_cycle(tensors, ends)
    same = len(names) == 1 and isinstance(op, OpSchema) and op.type == old.type != "Constant"
    made = replacement.make(tx, op, inputs, attrs, old.place, _kept_attributes(tx, old, op) if same else None)
    if len(names) == 1 and all(index < len(made.outputs) for _, index in used):
        pairs = [(ref, made.outputs[ref[1]]) for ref in used]
    elif len(used) <= len(made.outputs):
        pairs = list(zip(used, made.outputs, strict=False))
    else:
        raise EditRejected(
            f"{len(used)} of its outputs are in use, and the replacement has {len(made.outputs)}"
        )
    last = (pairs[-1][1] if pairs else made.outputs[0])[0]
    if same:
        _copy_rt_info(old.op, graph.records[last].op)
    name = replace_node(tx, names, old.name, pairs, last, made.new)
    if main:
        release_shared(tx, [each for each in names if each in graph.records and each != name], main[0])
    return made, name


def replace_node(
    tx: Transaction,
    names: list[str],
    name: str,
    pairs: list[tuple[TensorRef, TensorRef]],
    last: str,
    new: list[str],
) -> str:
    """Move the consumers of each (old, new) tensor, drop `names`, and give `last` the name and its mark."""
    graph = tx.graph
    members, mark = set(names), graph.frozen.get(name)
    for old, fresh in pairs:
        if fresh[0] in new:
            tx.set_names(fresh, graph.output(fresh).get_names() | graph.output(old).get_names())
        replace_all_uses_with(
            tx, old, fresh, [each for each in graph.consumers(old) if each[0] not in members]
        )
    tx.discard(*names, *(each for each in new if pairs or each != last))
    tx.drop_dangling()
    if last not in new or name in graph.records:
        return last
    tx.rename(last, name)
    tx.mark(name, mark)
    return name


def _depends_on(graph: Graph, names: list[str], end: str, tensors: list[TensorRef]) -> bool:
    """Whether `end` depends on the tensors through `names`. That rules out a cycle without a search."""
    members = set(names)
    inside = reachable([end], lambda name: members.intersection(graph.nx.pred[name]))
    return {ref for name in inside for ref in graph.records[name].sources}.issuperset(tensors)


def _default_operands(
    tx: Transaction, old: NodeRecord, op: Any, data: list[TensorRef], *, is_subgraph: bool
) -> list[Operand]:
    if is_subgraph or not isinstance(op, OpSchema):
        return list(data)
    was, by_position = schema.operator_of(old.op), _operands_by_position(tx.graph, old, op, data)
    if was is None or was is op or not old.sources or op.type in ("Constant", "Parameter"):
        return by_position
    try:
        inherited: list[Operand] = [*inherited_operands(tx.graph, old, was, op)]
    except EditRejected:
        if tx.as_in_version_1():
            return by_position
        raise
    return by_position if inherited != by_position and tx.as_in_version_1() else inherited


def _operands_by_position(
    graph: Graph, old: NodeRecord, op: OpSchema, data: list[TensorRef]
) -> list[Operand]:
    varying = [ref for ref in old.sources if not graph.records[ref[0]].constant]
    fewer = op.counts is not None and max(op.counts) < len(old.sources)
    return list((varying if op.takes(len(varying)) else data) if fewer else old.sources)


def _kept_attributes(tx: Transaction, old: NodeRecord, new: OpSchema) -> dict[str, Any]:
    """The attributes that a node keeps when it is replaced by another version of its operator."""
    values, was = old.op.get_attributes(), schema.operator_of(old.op)
    if was is None or was is new:
        return dict(values)
    neutral = {
        name: (each.default, [1] * len(values[name]) if each.many else None)
        for name, each in was.attributes.items()
    }
    if lost := [name for name in values if name not in new.attributes and values[name] not in neutral[name]]:
        tx.warnings.append(
            f"{new.qualified_name} has no {join_names(lost)}, so {old.name!r} may give other results."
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


def _copy_rt_info(old: ov.Node, new: ov.Node) -> None:
    """Copy `rt_info`, which tells OpenVINO such things as that a node must stay in f32."""
    for source, target in [
        (old, new),
        *zip(old.inputs(), new.inputs(), strict=False),
        *zip(old.outputs(), new.outputs(), strict=False),
    ]:
        for key, value in source.get_rt_info().items():
            # A layout belongs to the model output, and moves with that output.
            if not key.startswith("layout"):
                target.set_rt_info(value, key)


def set_attrs(history: History, node: Any, attrs: Mapping[str, Any]) -> None:
    graph = history.graph
    record = lookup.node(graph, node)._record
    with history.edit(f"change the attributes of {record.name!r}") as tx:
        operator = schema.operator_of(record.op)
        if record.type == "Constant":
            advice = (
                Suggestion.of("set_precision", "Use set_precision to store it in another type.")
                if "element_type" in attrs
                else Suggestion.of("set_value", "Use set_value.")
            )
            raise EditRejected("it is a constant", suggestions=[advice])
        if operator is None:
            raise EditRejected(schema.no_schema_reason(record.op), nodes=[record.name])
        if record.type == "Parameter" and record.parent:
            raise EditRejected("a Parameter of a body cannot be rebuilt from attributes", nodes=[record.name])
        values = attributes.checked(operator, attrs)
        tx.mention(record.name)
        tx.record_call("set_attrs", serialize_node(graph, record.name), **values)
        if record.type == "Parameter":
            if "element_type" in values:
                tx.set_parameter(record.name, element=attributes.element_type(values["element_type"]))
            if "shape" in values:
                change_inputs(tx, {record.name: attributes.partial_shape(values["shape"])})
            return
        tx.require_unlocked(record.name)
        _replace(tx, [record.name], operator, [], values)
