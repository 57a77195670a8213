"""Adding nodes, rewiring ports, and changing constants."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphlab.edits.build import operands, replacement
from graphlab.edits.build.outputs import claim, is_output, require_free, reroute
from graphlab.edits.history import History
from graphlab.edits.ops import targets
from graphlab.edits.ops.rename import require_node_name
from graphlab.edits.ops.replace import take_over
from graphlab.edits.refusal import Refusal, counted, listed
from graphlab.edits.transaction import Draft
from graphlab.graph import lookup
from graphlab.graph.graph import TOP, Ref
from graphlab.graph.handles import Node, Subgraph
from graphlab.graph.names import spell_node, spell_result, spell_tensor
from graphlab.opset.dtypes import shape_of, spell_shape


def insert(
    history: History, after: Any, op: Any, given: Sequence[Any], before: Any, attrs: Mapping[str, Any]
) -> Node:
    graph = history.graph
    with history.edit(f"insert after {targets.tensor_title(graph, after)}") as draft:
        ref = operands.tensor(draft, after)
        resolved = replacement.resolve(op, attrs)
        inputs = [ref, *(operands.operand(draft, each) for each in given)]
        readers = graph.readers(ref) if before is None else _readers_among(draft, ref, before)
        for reader, port in readers:
            draft.require_open(reader, port)
        writers = [name for name, _ in readers if graph.entries[name].type == "Assign"]
        if writers and before is None and any(is_output(graph, name) for name, _ in readers):
            draft.warnings.append(
                f"{listed(writers)} will store the new values too. "
                "To change the output alone, name it with before=."
            )
        try:
            draft.require_no_cycle([each for each in inputs[1:] if isinstance(each, tuple)], dict(readers))
        except Refusal as cycle:
            raise Refusal(f"{cycle}. Name the readers that should move with before=") from None
        spelt = [
            spell_result(graph, n) if is_output(graph, n) else spell_node(graph, n) for n in dict(readers)
        ]
        options = {} if before is None else {"before": spelt[0] if len(spelt) == 1 else spelt}
        made = replacement.make(draft, resolved, inputs, attrs, graph.entries[ref[0]].place)
        draft.record("insert", made.operands[0], made.op, *made.operands[1:], **options, **made.attrs)
        last = _require_new(made)
        reroute(draft, ref, made.outputs[0], readers)
        draft.discard(*(name for name in made.new if name != last))
    return Node(graph, last)


def _require_new(made: replacement.Made) -> str:
    if made.outputs[0][0] not in made.new:
        raise Refusal("that would add no node: the input comes straight out")
    return made.outputs[0][0]


def _readers_among(draft: Draft, ref: Ref, before: Any) -> list[tuple[str, int]]:
    """The ports at which these nodes, or model outputs, read the tensor."""
    graph = draft.graph
    found = []
    for item in before if targets.is_list(before) else [before]:
        if isinstance(item, Subgraph):
            names = set(lookup.subgraph(graph, item)._names)
        else:
            name, _, result = lookup.resolve(graph, item)
            names = {result if result and name == ref[0] else name}
        if not (ports := [each for each in graph.readers(ref) if each[0] in names]):
            raise Refusal(f"{min(names, default='')!r} does not read it")
        draft.mention(*(name for name, _ in ports if not is_output(graph, name)))
        found += ports
    if not found:
        raise Refusal("before= names no reader")
    return sorted(set(found))


def add(history: History, op: Any, given: Sequence[Any], name: str | None, attrs: Mapping[str, Any]) -> Node:
    graph = history.graph
    with history.edit(f"add {op if isinstance(op, str) else 'these nodes'}") as draft:
        resolved = replacement.resolve(op, attrs)
        inputs = [operands.operand(draft, each) for each in given]
        entries = [graph.entries[each[0]] for each in inputs if isinstance(each, tuple)]
        place = min(entries, key=lambda entry: entry.constant).place if entries else TOP
        made = replacement.make(draft, resolved, inputs, attrs, place)
        draft.record("add", made.op, *made.operands, **({} if name is None else {"name": name}), **made.attrs)
        last = _require_new(made)
        if name is not None and name != last:
            require_node_name(graph, name, last)
            draft.rename(last, name)
            last = name
        if graph.entries[last].type == "Parameter":
            require_free(graph, last, (last, 0), own=[last])
            claim(draft, [last], (last, 0))
            draft.set_names((last, 0), {last})
    return Node(graph, last)


def connect(history: History, operand: Any, node: Any, port: int) -> None:
    graph = history.graph
    entry = lookup.node(graph, node)._entry
    with history.edit(f"connect port {port!r} of {entry.name!r}") as draft:
        if (
            isinstance(port, bool)
            or not isinstance(port, int | np.integer)
            or not 0 <= port < len(entry.sources)
        ):
            raise Refusal(f"it has {counted(len(entry.sources), 'input port')}, counted from 0")
        draft.mention(entry.name)
        draft.require_open(entry.name, port)
        value, old = operands.operand(draft, operand), entry.sources[port]
        if isinstance(value, np.ndarray):
            ref = _constant_like(draft, value, old, fill=False)
        else:
            draft.require_no_cycle([value], [entry.name])
            ref = operands.bring(draft, value, entry.place)
        draft.record("connect", operands.spell(draft, value, ref), spell_node(graph, entry.name), int(port))
        draft.connect(entry.name, int(port), ref)


def _constant_like(draft: Draft, array: np.ndarray, old: Ref, *, fill: bool) -> Ref:
    """A constant of the old tensor's type. A flat list of the right length takes a constant's shape too."""
    entry, output = draft.graph.entries[old[0]], draft.graph.output(old)
    element, shape = output.get_element_type(), output.get_partial_shape()
    if entry.constant and shape.is_static and array.ndim < 2 and len(shape) > array.ndim:
        sizes = tuple(shape.to_shape())
        if array.size == np.prod(sizes):
            array = array.reshape(sizes)
        elif fill and array.ndim == 0 and element.is_real():
            array = np.broadcast_to(array, sizes)
    return operands.constant(
        draft, array, operands.natural_type(array) if element.is_dynamic() else element, entry.place
    )


def set_value(history: History, tensor: Any, array: Any) -> None:
    graph = history.graph
    with history.edit(f"set the value of {targets.tensor_title(graph, tensor)}") as draft:
        write_value(draft, operands.tensor(draft, tensor), operands.numbers(array))


def write_value(draft: Draft, old: Ref, array: np.ndarray) -> None:
    """One recorded `set_value`, for an edit that makes many of them and infers shapes once."""
    graph = draft.graph
    if not graph.entries[old[0]].constant:
        advice = "fix_input" if graph.entries[old[0]].type == "Parameter" else "connect or replace"
        raise Refusal(f"it is no constant. To make it one, use {advice}")
    draft.mention(old[0])
    draft.require_unlocked(old[0])
    new = _constant_like(draft, array, old, fill=True)
    was, now = (shape_of(graph.output(ref).get_partial_shape()) for ref in (old, new))
    if was != now:
        draft.hint = f"The constant has the shape {spell_shape(was)}, and the new values {spell_shape(now)}"
    draft.record("set_value", spell_tensor(graph, old), operands.spell(draft, array, new))
    take_over(draft, [old[0]], old[0], [(old, new)] if graph.readers(old) else [], new[0], [new[0]])
