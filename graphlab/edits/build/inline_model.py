"""Inlining an `ov.Model` into the graph: a traced function, a converted module or a model to append."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import openvino as ov

from graphlab.edits.steps import Attach, SetMembers
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected
from graphlab.graph.constants import chain
from graphlab.graph.control_flow import all_ops
from graphlab.graph.graph import BodyRef, NodeRecord, TensorRef, read_records
from graphlab.graph.names import tensor_names
from graphlab.text import plural


@dataclass(frozen=True)
class InlinedModel:
    outputs: list[TensorRef]
    names: list[str]
    """The new nodes."""
    renamed: dict[str, str]
    """From each node's name in the inlined model to its name in the graph."""


def require_input_count(model: ov.Model, count: int) -> None:
    if count != len(model.inputs):
        raise EditRejected(f"the new model takes {plural(len(model.inputs), 'input')}, and would get {count}")


def inline(
    tx: Transaction,
    model: ov.Model,
    sources: Sequence[TensorRef],
    place: BodyRef,
    *,
    keep_names: bool = False,
) -> InlinedModel:
    """Add a copy of the model's nodes, with `sources` for its inputs. The weights are shared."""
    graph = tx.graph
    require_input_count(model, len(sources))
    copy = model.clone()
    ops = list(all_ops(copy))
    # Friendly names may repeat, so the nodes are identified by position until they get their final names.
    wanted = {str(position): op.get_friendly_name() for position, op in enumerate(ops)}
    for number, op in zip(wanted, ops, strict=True):
        op.set_friendly_name(number)
    bound_inputs = {
        op.get_friendly_name(): ref for op, ref in zip(copy.get_parameters(), sources, strict=True)
    }
    results = [op.get_friendly_name() for op in copy.get_results()]
    records = {record.name: record for record in read_records(ops)}
    node_ids = {record.op.get_instance_id() for record in records.values()}
    _add_variables(tx, copy, place)
    taken = set(tensor_names(graph)) if keep_names else set()
    weights = (record.op for record in graph.records.values() if record.type == "Constant")
    weight_names = {part.get_friendly_name() for op in weights for part in chain(op)} if keep_names else set()
    names: dict[str, str] = {}

    def mapped(ref: TensorRef) -> TensorRef:
        return bound_inputs.get(ref[0]) or (names[ref[0]], ref[1])

    for number, record in records.items():
        if number in bound_inputs or number in results:
            continue
        for port, (source, _) in enumerate(record.sources):
            if source in bound_inputs:
                record.op.input(port).replace_source_output(graph.output(bound_inputs[source]))
        record.name = names[number] = _node_name(
            tx, record, wanted[number] if keep_names else None, weight_names
        )
        record.sources = [mapped(ref) for ref in record.sources]
        record.parent, record.body = place if record.parent is None else (names[record.parent], record.body)
        for output in record.op.outputs():
            output.get_tensor().set_names(output.get_names() - taken if keep_names else set())
        for count, part in enumerate(chain(record.op)[:-1] if record.type == "Constant" else ()):
            if part.get_instance_id() not in node_ids:
                part.set_friendly_name(f"{record.name}/part{count}")
        tx.do(Attach(record))

    if sinks := [op.get_friendly_name() for op in copy.get_sinks()]:
        tx.set_members("sink", [*tx.members("sink"), *sinks])
    added = set(names.values())
    for parameter, ref in zip(copy.get_parameters(), sources, strict=True):
        for consumer, _ in graph.consumers(ref):
            if consumer in added:
                tx.inference.rewired(consumer, parameter.output(0), graph.output(ref))
    outputs = [mapped(records[result].sources[0]) for result in results]
    return InlinedModel(
        outputs, list(names.values()), {wanted[number]: name for number, name in names.items()}
    )


def _node_name(tx: Transaction, record: NodeRecord, wanted: str | None, weight_names: set[str]) -> str:
    if wanted is None or re.fullmatch(rf"{record.op.get_type_name()}_\d+", wanted):
        return tx.unique_name(record.type)
    return tx.unique_name(wanted) if wanted in tx.graph.records or wanted in weight_names else wanted


def _add_variables(tx: Transaction, model: ov.Model, place: BodyRef) -> None:
    if not (variables := model.get_variables()):
        return
    if place[0] is not None:
        raise EditRejected("a model with state cannot go inside a body")
    before = tx.graph.model.get_variables()
    taken = {each.get_info().variable_id for each in before}
    for variable in variables:
        info = variable.get_info()
        while info.variable_id in taken:
            info.variable_id += "_1"
        taken.add(info.variable_id)
        variable.update(info)
    tx.do(SetMembers(before, [*before, *variables], "variable"))
