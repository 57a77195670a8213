"""`append`: feeding this model's outputs to another model."""

from collections.abc import Mapping
from typing import Any

import openvino as ov

from graphlab.edits.build import operands
from graphlab.edits.build.inline_model import inline
from graphlab.edits.build.outputs import (
    claim,
    make,
    names_of,
    set_outputs,
    unused_name,
)
from graphlab.edits.history import History
from graphlab.edits.ops.cut import serialize_endpoint, top_level_tensors
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected, GraphlabWarning, NotFoundError, Suggestion
from graphlab.graph.graph import TOP_LEVEL, TensorRef
from graphlab.graph.handles import Tensor
from graphlab.opset.dtypes import format_output
from graphlab.text import join_names, plural

_CONNECT_BY_NAME = Suggestion.of("connect_by_name", "To join by name, undo and give connect={output: input}.")


def append(history: History, other: ov.Model, connect: Mapping[Any, Any] | None) -> dict[str, str]:
    """Returns the name that each of the other model's nodes has here."""
    graph, other = history.graph, other.clone()
    with history.edit("append that model") as tx:
        ports = [min(each.get_names(), default=each.get_node().get_friendly_name()) for each in other.inputs]
        connections = _connections(tx, other, ports, connect)
        serialized = {
            serialize_endpoint(graph, tensor): ports[number] for number, tensor in connections.items()
        }
        tx.record_call("append", other, *([] if connect is None else [serialized]))
        for number, tensor in connections.items():
            ours, theirs = tensor._output, other.input(number)
            shape_fits = ours.get_partial_shape().compatible(theirs.get_partial_shape())
            if not shape_fits or not ours.get_element_type().compatible(theirs.get_element_type()):
                raise EditRejected(
                    f"its input {ports[number]!r} takes {format_output(theirs)}, "
                    f"and {tensor.name!r} is {format_output(ours)}"
                )
        used = {tensor._ref for tensor in connections.values()}
        consumed = {
            each: names_of(graph, each) for each in graph.results if graph.records[each].sources[0] in used
        }
        sources = [
            connections[number]._ref
            if number in connections
            else _unconnected_input(tx, other.input(number), ports[number])
            for number in range(len(ports))
        ]
        inlined = inline(tx, other, sources, TOP_LEVEL, keep_names=True)
        set_outputs(tx, [each for each in graph.results if each not in consumed])
        for output, ref in zip(other.outputs, inlined.outputs, strict=True):
            names = {unused_name(graph, name) for name in output.get_names()}
            claim(tx, names, ref)
            tx.set_members("result", [*graph.results, make(tx, ref, names)])
    return inlined.renamed


def _connections(
    tx: Transaction, other: ov.Model, ports: list[str], connect: Mapping[Any, Any] | None
) -> dict[int, Tensor]:
    """From the index of each connected input of the other model to the tensor that feeds it."""
    graph = tx.graph
    numbers = {
        name: number
        for number, each in enumerate(other.inputs)
        for name in [*each.get_names(), ports[number]]
    }
    if connect is None:
        outputs = [Tensor(graph, graph.records[each].sources[0], each) for each in graph.results]
        if len(outputs) == len(ports):
            if crossed := [each.name for at, each in enumerate(outputs) if numbers.get(each.name, at) != at]:
                where = f"{join_names(crossed)} did not go to the input of the same name"
                reason = f"Outputs were joined in order, so {where}."
                tx.warnings.append(GraphlabWarning(reason, suggestions=[_CONNECT_BY_NAME]))
            return dict(enumerate(outputs))
        if same_named := {numbers[each.name]: each for each in outputs if each.name in numbers}:
            return same_named
        advice = "Say which go together with connect={output: input}."
        raise EditRejected(
            f"this model has {plural(len(outputs), 'output')} and that one {plural(len(ports), 'input')}",
            suggestions=[Suggestion.of("connect_inputs", advice, inputs=join_names(ports, 20))],
        )
    if not isinstance(connect, Mapping) or not connect:
        raise EditRejected("connect= must be a dict of at least one {output: input}")
    connections = {}
    for output, given in connect.items():
        name = getattr(given, "name", given)
        if not isinstance(name, str) or name not in numbers:
            raise NotFoundError(
                f"The other model has no input {name!r}. Its inputs are {join_names(ports, 20)}."
            )
        if numbers[name] in connections:
            raise EditRejected(f"two tensors would feed {name!r}")
        operands.tensor(tx, output)
        connections[numbers[name]] = top_level_tensors(graph, output)[0]
    return connections


def _unconnected_input(tx: Transaction, port: ov.Output, wanted: str) -> TensorRef:
    graph = tx.graph
    name = unused_name(graph, wanted, graph.records)
    tx.rename(tx.add_parameter(port), name)
    claim(tx, [name], (name, 0))
    tx.set_names((name, 0), {name})
    return name, 0
