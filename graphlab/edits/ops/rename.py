"""Renaming nodes, inputs and outputs, and choosing what the outputs are."""

from typing import Any

from graphlab.edits.build import operands
from graphlab.edits.build.outputs import (
    claim,
    expose,
    is_output,
    move,
    names_of,
    require_free,
    require_text,
    set_outputs,
)
from graphlab.edits.history import History
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected, Suggestion
from graphlab.graph import lookup
from graphlab.graph.graph import Graph
from graphlab.graph.names import input_name, interface, output_name, serialize_result, serialize_tensor


def rename(history: History, target: Any, name: str) -> None:
    graph = history.graph
    node, index, result = lookup.resolve(graph, target)
    # "name:0" is how a script says "the node", where an output has the node's name.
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
            passes = graph.records[node].type == "Parameter"
            require_free(graph, name, ref, own=() if passes else names_of(graph, result) or [old])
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
    passing = {each: names_of(graph, each) for each, _ in graph.consumers(ref) if is_output(graph, each)}
    claim(tx, [name], ref)
    tx.set_names(ref, {name})
    for result, names in passing.items():
        move(tx, result, ref, names)
    if name not in graph.records:
        tx.rename(node, name, same_node=True)


def add_output(history: History, tensor: Any, name: str | None) -> str:
    """Returns the name of the Result."""
    graph = history.graph
    with history.edit(f"make {lookup.tensor(graph, tensor).name!r} an output") as tx:
        ref = operands.tensor(tx, tensor)
        tx.record_call("add_output", serialize_tensor(graph, ref), *([] if name is None else [name]))
        before = graph.results
        if (result := expose(tx, ref, name)) not in before:
            set_outputs(tx, [*before, result])
    return result


def remove_output(history: History, output: Any) -> None:
    graph = history.graph
    result = lookup.result(graph, output)
    name = output_name(graph, result)
    with history.edit(f"remove the output {name!r}") as tx:
        if len(graph.results) == 1 and not tx.defer_checks:
            raise EditRejected(
                "it is the only one",
                suggestions=[Suggestion.of("cut_outputs", "Add another output first, or use cut.")],
            )
        tx.mention(graph.records[result].sources[0][0])
        tx.record_call("remove_output", serialize_result(graph, result))
        set_outputs(tx, [each for each in graph.results if each != result])
