"""`cut` and `split`: keeping a part of the model."""

from dataclasses import dataclass
from typing import Any

from graphlab.edits.build.outputs import (
    claim,
    expose,
    is_output,
    move,
    names_of,
    set_outputs,
)
from graphlab.edits.history import History
from graphlab.edits.ops import targets
from graphlab.edits.ops.set_metadata import forget_preprocessing
from graphlab.edits.provenance import InputChange
from graphlab.edits.transaction import Transaction
from graphlab.edits.validate.state import needed_by
from graphlab.errors import EditError, EditRejected
from graphlab.graph import lookup
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.handles import Tensor
from graphlab.graph.image_inputs import images_first
from graphlab.graph.names import output_name, serialize_result, serialize_tensor, tensor_name
from graphlab.text import join_names


def top_level_tensors(graph: Graph, given: Any) -> list[Tensor]:
    found = [lookup.tensor(graph, each) for each in (given if targets.is_list(given) else [given])]
    for tensor in found:
        if parent := graph.records[tensor._ref[0]].parent:
            raise EditRejected(f"{tensor.name!r} is inside the body of {parent!r}", nodes=[tensor._ref[0]])
    return list({(each._ref, each._result): each for each in found}.values())


def serialize_endpoint(graph: Graph, tensor: Tensor) -> str:
    return serialize_result(graph, tensor._result) if tensor._result else serialize_tensor(graph, tensor._ref)


def cut(history: History, inputs: Any, outputs: Any) -> None:
    graph = history.graph
    with history.edit("cut the model") as tx:
        if inputs is None and outputs is None:
            raise EditRejected("give inputs, outputs or both")
        tx.ignore_locks = True
        starts = [] if inputs is None else top_level_tensors(graph, inputs)
        ends = [] if outputs is None else top_level_tensors(graph, outputs)
        tx.mention(*(each._ref[0] for each in [*starts, *ends]))
        given = {"inputs": (inputs, starts), "outputs": (outputs, ends)}
        arguments = {key: found for key, (argument, found) in given.items() if argument is not None}
        tx.record_call(
            "cut", **{key: [serialize_endpoint(graph, each) for each in arguments[key]] for key in arguments}
        )
        frozen = list(graph.frozen)
        names = {each._ref: each.name for each in starts}
        if outputs is not None:
            set_outputs(tx, list(dict.fromkeys(each._result or expose(tx, each._ref) for each in ends)))
        described = [graph.records[name] for name in images_first(graph)[:1]]
        _set_inputs(tx, names)
        if described != [graph.records[name] for name in images_first(graph)[:1]]:
            forget_preprocessing(tx)
        if dropped := [name for name in frozen if name not in graph.frozen]:
            tx.warnings.append(f"The cut dropped the frozen {join_names(dropped)}.")


def _set_inputs(tx: Transaction, names: dict[TensorRef, str]) -> None:
    graph = tx.graph
    parameters = {ref: _new_input(tx, ref, name) for ref, name in names.items()}
    needed = needed_by(graph, graph.results)
    if unused := [names[ref] for ref, parameter in parameters.items() if parameter not in needed]:
        raise EditRejected(f"no output depends on {join_names(unused)}")
    tx.drop([name for name, record in graph.records.items() if record.parent is None and name not in needed])
    first = list(parameters.values())
    tx.set_members("parameter", [*first, *(name for name in graph.parameters if name not in first)])
    for ref, parameter in parameters.items():
        claim(tx, [names[ref]], (parameter, 0))
        if ref[0] != parameter and ref[0] in graph.records:
            tx.set_names(ref, graph.output(ref).get_names() - graph.output((parameter, 0)).get_names())
        if names[ref] not in graph.records and ref[0] != parameter:
            tx.rename(parameter, names[ref])


def _new_input(tx: Transaction, ref: TensorRef, name: str) -> str:
    graph = tx.graph
    if graph.records[ref[0]].type == "Parameter":
        return ref[0]
    parameter = tx.add_parameter(graph.output(ref))
    tx.do(InputChange(parameter, tensor=ref))
    tx.set_names((parameter, 0), {name})
    for consumer, port in graph.consumers(ref):
        if is_output(graph, consumer):
            own = names_of(graph, consumer)
            move(tx, consumer, (parameter, 0), {name} if name in own or not own else own)
        else:
            tx.connect(consumer, port, (parameter, 0))
    return parameter


@dataclass(frozen=True)
class SplitPlan:
    """The arguments of the two cuts that split a model."""

    head_outputs: list[str]
    tail_inputs: list[str]
    tail_outputs: list[str]


def plan_split(graph: Graph, at: Any) -> SplitPlan:
    try:
        refs = [tensor._ref for tensor in top_level_tensors(graph, at)]
    except EditRejected as reason:
        raise EditError(f"Cannot split the model: {reason}.") from None
    head = needed_by(graph, [name for name, _ in refs])
    tail_results = [name for name in graph.results if graph.records[name].sources[0][0] not in head]
    head_results = [name for name in graph.results if name not in tail_results]
    head_tensors = [ref for name in head if not graph.records[name].constant for ref in graph.outputs(name)]
    tail = needed_by(graph, tail_results, stop=head_tensors) - head
    consumed = {ref for name in tail for ref in graph.records[name].sources}.intersection(head_tensors)
    if not consumed or not consumed.issuperset(refs):
        unused = join_names(tensor_name(graph, ref) for ref in refs if ref not in consumed) or "an empty list"
        after = graph.downstream(name for name, _ in refs) & head
        why = "nothing that depends on the inputs comes after it"
        unconsumed = [ref[0] for ref in refs if ref not in consumed]
        beyond = graph.downstream(unconsumed).difference(unconsumed)
        if later := [tensor_name(graph, ref) for ref in refs if ref[0] in beyond]:
            why = f"it comes before {join_names(later)}, and only the first half uses it. Split at one place"
        if any(graph.records[name].type == "Assign" for name in after):
            why = "it lies between the reading and the writing of a state, which must stay in one half"
        raise EditError(f"Cannot split the model at {unused}: {why}.")
    others = sorted(consumed - set(refs), key=lambda ref: (graph.position()[ref[0]], ref[1]))
    crossing = [tensor_name(graph, ref) for ref in dict.fromkeys([*refs, *others])]
    outputs = [*crossing, *(output_name(graph, name) for name in head_results)]
    return SplitPlan(
        list(dict.fromkeys(outputs)), crossing, [output_name(graph, name) for name in tail_results]
    )
