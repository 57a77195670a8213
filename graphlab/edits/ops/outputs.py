"""`add_output` and `remove_output`."""

from typing import Any

from graphlab.edits.build import operands
from graphlab.edits.build.outputs import (
    expose,
    set_outputs,
)
from graphlab.edits.history import History
from graphlab.errors import EditRejected, Suggestion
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
