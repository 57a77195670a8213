"""Adding nodes, rewiring ports, and changing constants."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphlab.edits.build import operands, replacement
from graphlab.edits.build.outputs import claim, is_output, replace_all_uses_with, require_free
from graphlab.edits.history import History
from graphlab.edits.ops import targets
from graphlab.edits.ops.rename import require_node_name
from graphlab.edits.ops.replace import replace_node
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected, GraphlabWarning, Suggestion
from graphlab.graph import lookup
from graphlab.graph.graph import TOP_LEVEL, TensorRef
from graphlab.graph.handles import Node, Subgraph
from graphlab.graph.names import serialize_node, serialize_result, serialize_tensor
from graphlab.opset.dtypes import format_shape, shape_of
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
            tx.require_open(consumer, port)
        writers = [name for name, _ in consumers if graph.records[name].type == "Assign"]
        if writers and before is None and any(is_output(graph, name) for name, _ in consumers):
            advice = Suggestion.of(
                "insert_before_output", "To change the output alone, name it with before=."
            )
            tx.warnings.append(
                GraphlabWarning(f"{join_names(writers)} will store the new values too.", suggestions=[advice])
            )
        try:
            tx.require_no_cycle([each for each in inputs[1:] if isinstance(each, tuple)], dict(consumers))
        except EditRejected as cycle:
            advice = Suggestion.of("insert_before", "Name the consumers that should move with before=.")
            raise EditRejected(cycle, code=cycle.code, nodes=cycle.nodes, suggestions=[advice]) from None
        spelt = [
            serialize_result(graph, n) if is_output(graph, n) else serialize_node(graph, n)
            for n in dict(consumers)
        ]
        options = {} if before is None else {"before": spelt[0] if len(spelt) == 1 else spelt}
        made = replacement.make(tx, resolved, inputs, attrs, graph.records[ref[0]].place)
        tx.record_call("insert", made.operands[0], made.op, *made.operands[1:], **options, **made.attrs)
        last = _require_new(made)
        replace_all_uses_with(tx, ref, made.outputs[0], consumers)
        tx.discard(*(name for name in made.new if name != last))
    return Node(graph, last)


def _require_new(made: replacement.BuildResult) -> str:
    if made.outputs[0][0] not in made.new:
        raise EditRejected("that would add no node: the input comes straight out")
    return made.outputs[0][0]


def _consumers_among(tx: Transaction, ref: TensorRef, before: Any) -> list[tuple[str, int]]:
    """The ports at which these nodes, or model outputs, read the tensor."""
    graph = tx.graph
    found = []
    for item in before if targets.is_list(before) else [before]:
        if isinstance(item, Subgraph):
            names = set(lookup.subgraph(graph, item)._names)
        else:
            name, _, result = lookup.resolve(graph, item)
            names = {result if result and name == ref[0] else name}
        if not (ports := [each for each in graph.consumers(ref) if each[0] in names]):
            raise EditRejected(f"{min(names, default='')!r} does not read it")
        tx.mention(*(name for name, _ in ports if not is_output(graph, name)))
        found += ports
    if not found:
        raise EditRejected("before= names no reader")
    return sorted(set(found))


def add(history: History, op: Any, given: Sequence[Any], name: str | None, attrs: Mapping[str, Any]) -> Node:
    graph = history.graph
    with history.edit(f"add {op if isinstance(op, str) else 'these nodes'}") as tx:
        resolved = replacement.resolve(op, attrs)
        inputs = [operands.operand(tx, each) for each in given]
        records = [graph.records[each[0]] for each in inputs if isinstance(each, tuple)]
        place = min(records, key=lambda record: record.constant).place if records else TOP_LEVEL
        made = replacement.make(tx, resolved, inputs, attrs, place)
        tx.record_call(
            "add", made.op, *made.operands, **({} if name is None else {"name": name}), **made.attrs
        )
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


def connect(history: History, operand: Any, node: Any, port: int) -> None:
    graph = history.graph
    record = lookup.node(graph, node)._record
    with history.edit(f"connect port {port!r} of {record.name!r}") as tx:
        if (
            isinstance(port, bool)
            or not isinstance(port, int | np.integer)
            or not 0 <= port < len(record.sources)
        ):
            raise EditRejected(f"it has {plural(len(record.sources), 'input port')}, counted from 0")
        tx.mention(record.name)
        tx.require_open(record.name, port)
        value, old = operands.operand(tx, operand), record.sources[port]
        if isinstance(value, np.ndarray):
            ref = _constant_like(tx, value, old, fill=False)
        else:
            tx.require_no_cycle([value], [record.name])
            ref = operands.bring(tx, value, record.place)
        tx.record_call(
            "connect", operands.serialize(tx, value, ref), serialize_node(graph, record.name), int(port)
        )
        tx.connect(record.name, int(port), ref)


def _constant_like(tx: Transaction, array: np.ndarray, old: TensorRef, *, fill: bool) -> TensorRef:
    """A constant of the old tensor's type. A flat list of the right length takes a constant's shape too."""
    record, output = tx.graph.records[old[0]], tx.graph.output(old)
    element, shape = output.get_element_type(), output.get_partial_shape()
    if record.constant and shape.is_static and array.ndim < 2 and len(shape) > array.ndim:
        sizes = tuple(shape.to_shape())
        if array.size == np.prod(sizes):
            array = array.reshape(sizes)
        elif fill and array.ndim == 0 and element.is_real():
            array = np.broadcast_to(array, sizes)
    return operands.constant(
        tx, array, operands.natural_type(array) if element.is_dynamic() else element, record.place
    )


def set_value(history: History, tensor: Any, array: Any) -> None:
    graph = history.graph
    with history.edit(f"set the value of {targets.tensor_title(graph, tensor)}") as tx:
        write_value(tx, operands.tensor(tx, tensor), operands.numbers(array))


def write_value(tx: Transaction, old: TensorRef, array: np.ndarray) -> None:
    """One recorded `set_value`, for an edit that makes many of them and infers shapes once."""
    graph = tx.graph
    if not graph.records[old[0]].constant:
        if graph.records[old[0]].type == "Parameter":
            advice = Suggestion.of("make_input_constant", "To make it one, use fix_input.")
        else:
            advice = Suggestion.of("make_constant", "To make it one, use connect or replace.")
        raise EditRejected("it is no constant", nodes=[old[0]], suggestions=[advice])
    tx.mention(old[0])
    tx.require_unlocked(old[0])
    new = _constant_like(tx, array, old, fill=True)
    was, now = (shape_of(graph.output(ref).get_partial_shape()) for ref in (old, new))
    if was != now:
        tx.hint = f"The constant has the shape {format_shape(was)}, and the new values {format_shape(now)}"
    tx.record_call("set_value", serialize_tensor(graph, old), operands.serialize(tx, array, new))
    replace_node(tx, [old[0]], old[0], [(old, new)] if graph.consumers(old) else [], new[0], [new[0]])
