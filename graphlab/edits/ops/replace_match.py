"""Turning the replacement of a match into that of a plain subgraph, which a script can repeat."""

from collections.abc import Callable, Sequence
from typing import Any

import openvino as ov

from graphlab.edits.build import replacement
from graphlab.edits.build.operands import SMALL, Operand
from graphlab.edits.ops import targets
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected
from graphlab.graph.constants import make_constant, read_value
from graphlab.graph.consumers import move_consumers
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.pattern import Match
from graphlab.graph.tracing import required_arguments, trace
from graphlab.graph.traversal import reachable
from graphlab.opset.dtypes import signature
from graphlab.opset.schema import OpSchema
from graphlab.text import plural


def is_plain(graph: Graph, match: Match, op: Any) -> bool:
    """Whether replacing the same nodes as a plain subgraph gives the same result."""
    if isinstance(op, OpSchema) and len(match) == 1:
        return True
    if callable(op) or len(match._outputs) != 1:
        return False
    return targets.inputs_and_outputs(graph, list(match._names)) == match._boundary()


def as_subgraph(
    tx: Transaction, match: Match, op: Any, given: Sequence[Operand]
) -> tuple[list[str], Any, list[Operand]]:
    """The nodes to replace, the operator or model to put there, and its operands."""
    graph, (sources, outputs) = tx.graph, match._boundary()
    inputs: list[Operand] = [*(given or sources)]
    if tx.inference.stale:
        tx.inference.infer_valid_shapes()
    if callable(op) and not given:
        weights = match._sources(match._weight_ports)
        if len(required_arguments(op)) == len(sources) + len(weights):
            sources += weights
        op, inputs = _trace_with_values(graph, op, sources), [*sources]
    elif not isinstance(op, OpSchema | ov.Model):
        op = replacement.convert(tx, op, inputs)
    if isinstance(op, OpSchema) or len(op.outputs) < len(outputs):
        # The example had an inner tensor with a consumer outside.
        consumed = {ref for name in match._names for ref in graph.records[name].sources}
        outputs = [ref for ref in outputs if ref not in consumed]
    names = _replaced_nodes(graph, match, outputs)
    used = targets.inputs_and_outputs(graph, names)[1]
    if strays := [ref for ref in used if ref not in outputs]:
        name, index = strays[0]
        raise EditRejected(f"output {index} of {name!r} is in use, and is not in the pattern", nodes=[name])
    order = [outputs.index(ref) for ref in used]
    if isinstance(op, OpSchema):
        if order != list(range(len(order))):
            raise EditRejected("the outputs of a match are in another order than its nodes. Pass a function")
        return names, op, inputs
    if len(op.outputs) < len(outputs):
        raise EditRejected(
            f"the pattern has {plural(len(outputs), 'output')}, and the replacement has {len(op.outputs)}"
        )
    if len(names) == 1 and used:
        # The outputs of a single node are paired by their index.
        order = [outputs.index(ref) if ref in used else order[0] for ref in graph.outputs(names[0])]
    results = [op.get_results()[number].input_value(0) for number in order or [0]]
    return names, ov.Model([ov.op.Result(each) for each in results], op.get_parameters()), inputs


def _replaced_nodes(graph: Graph, match: Match, outputs: list[TensorRef]) -> list[str]:
    """The match without the inner nodes that other nodes still need."""
    inner = set(match._names) - {name for name, _ in outputs}
    shared = [name for name in inner if not graph.successors(name).keys() <= set(match._names)]
    staying = reachable(shared, lambda name: inner.intersection(s for s, _ in graph.records[name].sources))
    names = [name for name in match._names if name not in staying]
    # A replay sorts the nodes, and their order decides that of the outputs.
    return graph.sorted(names) if len(outputs) > 1 else names


def _trace_with_values(graph: Graph, function: Callable[..., Any], sources: list[TensorRef]) -> ov.Model:
    """The function gets a Constant for each constant input, so that it can read the `data`."""

    def argument(ref: TensorRef, parameter: ov.Node) -> ov.Node:
        record = graph.records[ref[0]]
        value = read_value(record.op, ref[1]) if record.constant else None
        return parameter if value is None else make_constant(value, parameter.get_element_type())

    def with_values(*parameters: ov.Node) -> Any:
        arguments = [argument(ref, each) for ref, each in zip(sources, parameters, strict=True)]
        returned = function(*arguments)
        for given, parameter in zip(arguments, parameters, strict=True):
            # Weights stay the model's own nodes, compressed as they are. Shapes and axes must be known.
            if given is not parameter and (given.get_element_type().is_real() or given.data.size > SMALL):
                move_consumers(given.output(0), parameter.output(0))
        return returned

    return trace(with_values, [signature(graph.output(ref)) for ref in sources])
