"""`insert`, `add` and `connect`: adding nodes and rewiring ports."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphlab.edits.build import operands, replacement
from graphlab.edits.build.outputs import claim, is_output, replace_all_uses_with, require_free
from graphlab.edits.history import History
from graphlab.edits.ops import targets
from graphlab.edits.ops.outputs import connect_output
from graphlab.edits.ops.rename import require_node_name
from graphlab.edits.ops.set_value import constant_like
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected, GraphlabWarning, Suggestion
from graphlab.graph import lookup
from graphlab.graph.graph import TOP_LEVEL, TensorRef
from graphlab.graph.handles import Node, Subgraph
from graphlab.graph.names import serialize_node, serialize_result
from graphlab.text import join_names, plural


def insert(
    history: History, after: Any, op: Any, given: Sequence[Any], before: Any, attrs: Mapping[str, Any]
) -> Node:
    graph = history.graph
    with history.edit(f"insert after {targets.tensor_title(graph, after)}") as tx:
        ref = operands.tensor(tx, after)
        resolved = replacement.resolve(op, attrs)
        inputs = [ref, *(operands.operand(tx, each) for each in given)]
        consumers = graph.consumers(ref) if before is None else _consumers_among(tx, ref, before)
        for consumer, port in consumers:
            tx.require_rewirable(consumer, port)
        assigns = [name for name, _ in consumers if graph.records[name].type == "Assign"]
        if assigns and before is None and any(is_output(graph, name) for name, _ in consumers):
            advice = Suggestion.of(
                "insert_before_output", "To change the output alone, name it with before=."
            )
            tx.warnings.append(
                GraphlabWarning(f"{join_names(assigns)} will store the new values too.", suggestions=[advice])
            )
        try:
            tx.require_no_cycle([each for each in inputs[1:] if isinstance(each, tuple)], dict(consumers))
        except EditRejected as cycle:
            advice = Suggestion.of("insert_before", "Name the consumers that should move with before=.")
            raise EditRejected(cycle, code=cycle.code, nodes=cycle.nodes, suggestions=[advice]) from None
        serialized = [
            serialize_result(graph, n) if is_output(graph, n) else serialize_node(graph, n)
            for n in dict(consumers)
        ]
        options = {} if before is None else {"before": serialized[0] if len(serialized) == 1 else serialized}
        made = replacement.make(tx, resolved, inputs, attrs, graph.records[ref[0]].place)
        tx.record_call("insert", made.operands[0], made.op, *made.operands[1:], **options, **made.attrs)
        last = _require_new(made)
        replace_all_uses_with(tx, ref, made.outputs[0], consumers)
        tx.discard(*(name for name in made.new if name != last))
    return Node(graph, last)


def _require_new(made: replacement.BuildResult) -> str:
    if made.outputs[0][0] not in made.new:
        raise EditRejected("that would add no node, because it returns its input unchanged")
    return made.outputs[0][0]


def _consumers_among(tx: Transaction, ref: TensorRef, before: Any) -> list[tuple[str, int]]:
    """The input ports of these nodes, or model outputs, that consume the tensor."""
    graph = tx.graph
    found = []
    for given in before if targets.is_list(before) else [before]:
        item = lookup.expand(graph, given)
        if isinstance(item, Subgraph):
            names = set(lookup.subgraph(graph, item)._names)
        else:
            name, _, result = lookup.resolve(graph, item)
            names = {result if result and name == ref[0] else name}
        if not (ports := [each for each in graph.consumers(ref) if each[0] in names]):
            raise EditRejected(f"{min(names, default='')!r} does not consume it", nodes=sorted(names))
        tx.mention(*(name for name, _ in ports if not is_output(graph, name)))
        found += ports
    if not found:
        raise EditRejected("before= names no consumer")
    return sorted(set(found))


def add(history: History, op: Any, given: Sequence[Any], name: str | None, attrs: Mapping[str, Any]) -> Node:
    graph = history.graph
    with history.edit(f"add {op if isinstance(op, str) else 'these nodes'}") as tx:
        resolved = replacement.resolve(op, attrs)
        inputs = [operands.operand(tx, each) for each in given]
        records = [graph.records[each[0]] for each in inputs if isinstance(each, tuple)]
        place = min(records, key=lambda record: record.constant).place if records else TOP_LEVEL
        made = replacement.make(tx, resolved, inputs, attrs, place)
        options = {} if name is None else {"name": name}
        tx.record_call("add", made.op, *made.operands, **options, **made.attrs)
        last = _require_new(made)
        if name is not None and name != last:
            require_node_name(graph, name, last)
            tx.rename(last, name)
            last = name
        if graph.records[last].type == "Parameter":
            require_free(graph, last, (last, 0), own=[last])
            claim(tx, [last], (last, 0))
            tx.set_names((last, 0), {last})
    return Node(graph, last)


def connect(history: History, operand: Any, node: Any, port: int | None) -> None:
    if port is None:
        connect_output(history, operand, node)
        return
    graph = history.graph
    record = lookup.node(graph, node)._record
    with history.edit(f"connect port {port!r} of {record.name!r}") as tx:
        is_integer = isinstance(port, int | np.integer) and not isinstance(port, bool)
        if not is_integer or not 0 <= port < len(record.sources):
            raise EditRejected(f"it has {plural(len(record.sources), 'input port')}, counted from 0")
        tx.mention(record.name)
        tx.require_rewirable(record.name, port)
        value, old = operands.operand(tx, operand), record.sources[port]
        if isinstance(value, np.ndarray):
            ref = constant_like(tx, value, old, fill=False)
        else:
            tx.require_no_cycle([value], [record.name])
            ref = operands.into_body(tx, value, record.place)
        tx.record_call(
            "connect", operands.serialize(tx, value, ref), serialize_node(graph, record.name), int(port)
        )
        tx.connect(record.name, int(port), ref)
