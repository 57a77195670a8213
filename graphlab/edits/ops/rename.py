"""`rename`, for nodes, model inputs and model outputs."""

from typing import Any

from graphlab.edits.build.outputs import (
    claim,
    is_output,
    move,
    names_of,
    require_free,
    require_text,
)
from graphlab.edits.history import History
from graphlab.edits.ops.set_metadata import update_section
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected
from graphlab.graph import lookup
from graphlab.graph.graph import Graph
from graphlab.graph.metadata import INPUT_NORMALIZATION, read_metadata, section
from graphlab.graph.names import input_name, interface, output_name, serialize_result


def rename(history: History, target: Any, name: str) -> None:
    graph = history.graph
    node, index, result = lookup.resolve(graph, target)
    # Where an output has the same name as a node, a script writes "name:0" for the node.
    means_node = index is None or (target == f"{node}:0" and node in interface(graph))
    if result is None and not means_node and node not in graph.parameters:
        result = next(
            (each for each, _ in graph.consumers((node, index or 0)) if is_output(graph, each)), None
        )
    is_input = result is None and node in graph.parameters
    old = output_name(graph, result) if result else input_name(graph, node) if is_input else node
    with history.edit(f"rename {old!r} to {name!r}") as tx:
        tx.mention(node)
        shadowed = not is_input and node in interface(graph)
        tx.record_call(
            "rename", serialize_result(graph, result) if result else f"{node}:0" if shadowed else old, name
        )
        if name == old and len(graph.output((result or node, 0)).get_names()) < 2:
            return
        if result:
            ref = graph.records[result].sources[0]
            from_input = graph.records[node].type == "Parameter"
            require_free(graph, name, ref, own=() if from_input else names_of(graph, result) or [old])
            claim(tx, [name], ref)
            move(tx, result, ref, {name})
        elif is_input:
            _rename_input(tx, node, name)
        elif name != node:
            require_node_name(graph, name, node)
            tx.rename(node, name, same_node=True)


def require_node_name(graph: Graph, name: str, node: str) -> None:
    require_text(name)
    if name in graph.records:
        raise EditRejected(f"the name {name!r} is already taken by a {graph.records[name].type} node")
    if (found := interface(graph).get(name)) and found.node != node:
        raise EditRejected(f"the model already has an {'output' if found.result else 'input'} named {name!r}")


def _rename_input(tx: Transaction, node: str, name: str) -> None:
    graph, ref = tx.graph, (node, 0)
    require_free(graph, name, ref, own=graph.output(ref).get_names() or [node])
    outputs = {each: names_of(graph, each) for each, _ in graph.consumers(ref) if is_output(graph, each)}
    claim(tx, [name], ref)
    old = input_name(graph, node)
    tx.set_names(ref, {name})
    if text := section(read_metadata(graph.model), INPUT_NORMALIZATION).get(old):
        update_section(tx, INPUT_NORMALIZATION, {old: None, name: text})
    for result, names in outputs.items():
        move(tx, result, ref, names)
    if name not in graph.records:
        tx.rename(node, name, same_node=True)
