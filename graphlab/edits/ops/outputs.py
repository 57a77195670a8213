"""Adding, rewiring and removing model outputs."""

from typing import Any

from graphlab.edits.build import operands
from graphlab.edits.build.outputs import (
    expose,
    move,
    set_outputs,
)
from graphlab.edits.history import History
from graphlab.errors import EditError, EditRejected, NotFoundError, Suggestion
from graphlab.graph import lookup
from graphlab.graph.handles import Tensor
from graphlab.graph.names import output_name, serialize_result, serialize_tensor


def add_output(history: History, tensor: Any, name: str | None) -> Tensor:
    graph = history.graph
    with history.edit(f"make {lookup.tensor(graph, tensor).name!r} an output") as tx:
        ref = operands.tensor(tx, tensor)
        tx.record_call("add_output", serialize_tensor(graph, ref), *([] if name is None else [name]))
        before = graph.results
        if (result := expose(tx, ref, name)) not in before:
            set_outputs(tx, [*before, result])
    return Tensor(graph, graph.records[result].sources[0], result)


def connect_output(history: History, tensor: Any, output: Any) -> None:
    graph = history.graph
    try:
        result = lookup.result(graph, output)
    except NotFoundError as error:
        raise error._wrapped(EditError, "Cannot connect without a port: ") from None
    with history.edit(f"connect the output {output_name(graph, result)!r}") as tx:
        ref = operands.tensor(tx, tensor)
        if (parent := graph.records[ref[0]].parent) is not None:
            raise EditRejected(f"{ref[0]!r} is inside the body of {parent!r}", nodes=[ref[0]])
        tx.record_call("connect", serialize_tensor(graph, ref), serialize_result(graph, result))
        if graph.records[result].sources != [ref]:
            move(tx, result, ref)


def remove_output(history: History, output: Any) -> None:
    graph = history.graph
    result = lookup.result(graph, output)
    name = output_name(graph, result)
    with history.edit(f"remove the output {name!r}") as tx:
        if len(graph.results) == 1 and not tx.defer_checks:
            advice = Suggestion.of("cut_outputs", "Add another output first, or use cut.")
            raise EditRejected("it is the only one", suggestions=[advice])
        tx.mention(graph.records[result].sources[0][0])
        tx.record_call("remove_output", serialize_result(graph, result))
        set_outputs(tx, [each for each in graph.results if each != result])
