"""Keeping part of a model, and joining two."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import openvino as ov

from graphlab.edits.build import operands
from graphlab.edits.build.inline_model import inline
from graphlab.edits.build.outputs import (
    claim,
    expose,
    is_output,
    make,
    move,
    names_of,
    set_outputs,
    unused_name,
)
from graphlab.edits.history import History
from graphlab.edits.ops import targets
from graphlab.edits.provenance import Note
from graphlab.edits.transaction import Transaction
from graphlab.edits.validate.state import needed_by
from graphlab.errors import EditError, EditRejected, NotFoundError
from graphlab.graph import lookup
from graphlab.graph.graph import TOP_LEVEL, Graph, TensorRef
from graphlab.graph.handles import Tensor
from graphlab.graph.names import output_name, serialize_result, serialize_tensor, tensor_name
from graphlab.opset.dtypes import format_output
from graphlab.text import join_names, plural


def _tensors(graph: Graph, given: Any) -> list[Tensor]:
    found = [lookup.tensor(graph, each) for each in (given if targets.is_list(given) else [given])]
    for tensor in found:
        if parent := graph.records[tensor._ref[0]].parent:
            raise EditRejected(f"{tensor.name!r} is inside the body of {parent!r}")
    return list({(each._ref, each._result): each for each in found}.values())


def _spell(graph: Graph, tensor: Tensor) -> str:
    return serialize_result(graph, tensor._result) if tensor._result else serialize_tensor(graph, tensor._ref)


def cut(history: History, inputs: Any, outputs: Any) -> None:
    graph = history.graph
    with history.edit("cut the model") as tx:
        if inputs is None and outputs is None:
            raise EditRejected("give inputs, outputs or both")
        tx.ignore_locks = True
        starts = [] if inputs is None else _tensors(graph, inputs)
        ends = [] if outputs is None else _tensors(graph, outputs)
        tx.mention(*(each._ref[0] for each in [*starts, *ends]))
        spelt = {"inputs": (inputs, starts), "outputs": (outputs, ends)}
        tx.record_call(
            "cut",
            **{
                key: [_spell(graph, each) for each in tensors]
                for key, (given, tensors) in spelt.items()
                if given is not None
            },
        )
        frozen = list(graph.frozen)
        names = {each._ref: each.name for each in starts}
        if outputs is not None:
            set_outputs(tx, list(dict.fromkeys(each._result or expose(tx, each._ref) for each in ends)))
        _start_from(tx, names)
        if dropped := [name for name in frozen if name not in graph.frozen]:
            tx.warnings.append(f"The cut dropped the frozen {join_names(dropped)}.")


def _start_from(tx: Transaction, names: dict[TensorRef, str]) -> None:
    graph = tx.graph
    parameters = {ref: _new_input(tx, ref, name) for ref, name in names.items()}
    needed = needed_by(graph, graph.results)
    if idle := [names[ref] for ref, parameter in parameters.items() if parameter not in needed]:
        raise EditRejected(f"no output depends on {join_names(idle)}")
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
    output = graph.output(ref)
    parameter = tx.attach(ov.op.Parameter(output.get_element_type(), output.get_partial_shape()), [])
    tx.set_members("parameter", [*graph.parameters, parameter])
    tx.do(Note(parameter, tensor=ref))
    tx.set_names((parameter, 0), {name})
    for consumer, port in graph.consumers(ref):
        if is_output(graph, consumer):
            own = names_of(graph, consumer)
            move(tx, consumer, (parameter, 0), {name} if name in own or not own else own)
        else:
            tx.connect(consumer, port, (parameter, 0))
    return parameter


@dataclass(frozen=True)
class Halves:
    """The arguments of the two cuts that split a model."""

    head_outputs: list[str]
    tail_inputs: list[str]
    tail_outputs: list[str]


def halves(graph: Graph, at: Any) -> Halves:
    try:
        refs = [tensor._ref for tensor in _tensors(graph, at)]
    except EditRejected as reason:
        raise EditError(f"Cannot split the model: {reason}.") from None
    head = needed_by(graph, [name for name, _ in refs])
    late = [name for name in graph.results if graph.records[name].sources[0][0] not in head]
    early = [name for name in graph.results if name not in late]
    made_in_head = [ref for name in head if not graph.records[name].constant for ref in graph.outputs(name)]
    tail = needed_by(graph, late, stop=made_in_head) - head
    read = {ref for name in tail for ref in graph.records[name].sources}.intersection(made_in_head)
    if not read or not read.issuperset(refs):
        idle = join_names(tensor_name(graph, ref) for ref in refs if ref not in read) or "an empty list"
        after = graph.downstream(name for name, _ in refs) & head
        why = "nothing that depends on the inputs comes after it"
        unread = [ref[0] for ref in refs if ref not in read]
        beyond = graph.downstream(unread).difference(unread)
        if later := [tensor_name(graph, ref) for ref in refs if ref[0] in beyond]:
            why = f"it comes before {join_names(later)}, and only the first half reads it. Split at one place"
        if any(graph.records[name].type == "Assign" for name in after):
            why = "it lies between the reading and the writing of a state, which must stay in one half"
        raise EditError(f"Cannot split the model at {idle}: {why}.")
    others = sorted(read - set(refs), key=lambda ref: (graph.position()[ref[0]], ref[1]))
    crossing = [tensor_name(graph, ref) for ref in dict.fromkeys([*refs, *others])]
    outputs = [*crossing, *(output_name(graph, name) for name in early)]
    return Halves(list(dict.fromkeys(outputs)), crossing, [output_name(graph, name) for name in late])


def append(history: History, other: ov.Model, connect: Mapping[Any, Any] | None) -> dict[str, str]:
    """Returns the name that each of the other model's nodes has here."""
    graph, other = history.graph, other.clone()
    with history.edit("append that model") as tx:
        ports = [min(each.get_names(), default=each.get_node().get_friendly_name()) for each in other.inputs]
        links = _links(tx, other, ports, connect)
        spelt = {_spell(graph, tensor): ports[number] for number, tensor in links.items()}
        tx.record_call("append", other, *([] if connect is None else [spelt]))
        for number, tensor in links.items():
            ours, theirs = tensor._output, other.input(number)
            if not ours.get_partial_shape().compatible(
                theirs.get_partial_shape()
            ) or not ours.get_element_type().compatible(theirs.get_element_type()):
                raise EditRejected(
                    f"its input {ports[number]!r} takes {format_output(theirs)}, "
                    f"and {tensor.name!r} is {format_output(ours)}"
                )
        used = {tensor._ref for tensor in links.values()}
        gone = {
            each: names_of(graph, each) for each in graph.results if graph.records[each].sources[0] in used
        }
        sources = [
            links[number]._ref if number in links else _spare_input(tx, other.input(number), ports[number])
            for number in range(len(ports))
        ]
        grafted = inline(tx, other, sources, TOP_LEVEL, keep_names=True)
        set_outputs(tx, [each for each in graph.results if each not in gone])
        for output, ref in zip(other.outputs, grafted.outputs, strict=True):
            names = {unused_name(graph, name) for name in output.get_names()}
            claim(tx, names, ref)
            tx.set_members("result", [*graph.results, make(tx, ref, names)])
    return grafted.renamed


def _links(
    tx: Transaction, other: ov.Model, ports: list[str], connect: Mapping[Any, Any] | None
) -> dict[int, Tensor]:
    """For each of the other model's inputs that is fed from here, the tensor."""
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
                tx.warnings.append(
                    f"Outputs were joined in order, so {join_names(crossed)} did not go to the input of the "
                    "same name. To join by name, undo and give connect={output: input}."
                )
            return dict(enumerate(outputs))
        if namesakes := {numbers[each.name]: each for each in outputs if each.name in numbers}:
            return namesakes
        raise EditRejected(
            f"this model has {plural(len(outputs), 'output')} and that one {plural(len(ports), 'input')}. "
            "Say which go together with connect={output: input}"
        )
    if not isinstance(connect, Mapping) or not connect:
        raise EditRejected("connect= must be a dict of at least one {output: input}")
    links = {}
    for output, given in connect.items():
        name = getattr(given, "name", given)
        if not isinstance(name, str) or name not in numbers:
            raise NotFoundError(
                f"The other model has no input {name!r}. Its inputs are {join_names(ports, 20)}."
            )
        if numbers[name] in links:
            raise EditRejected(f"two tensors would feed {name!r}")
        operands.tensor(tx, output)
        links[numbers[name]] = _tensors(graph, output)[0]
    return links


def _spare_input(tx: Transaction, port: ov.Output, wanted: str) -> TensorRef:
    graph = tx.graph
    name = unused_name(graph, wanted, graph.records)
    parameter = tx.attach(ov.op.Parameter(port.get_element_type(), port.get_partial_shape()), [])
    tx.rename(parameter, name)
    claim(tx, [name], (name, 0))
    tx.set_names((name, 0), {name})
    tx.set_members("parameter", [*graph.parameters, name])
    return name, 0
