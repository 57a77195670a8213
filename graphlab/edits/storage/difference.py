"""The steps that turn one graph into another. A node that is equal in both, by name, stays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.steps import Attach
from graphlab.edits.storage.stored_steps import (
    StoredStep,
    StoredSteps,
    attach_steps,
    connect_step,
    free_names,
    header_step,
    layout_step,
    members_steps,
    names_step,
    store,
)
from graphlab.graph.constants import chain
from graphlab.graph.control_flow import port_map
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.graph.metadata import read_metadata
from graphlab.graph.traversal import reachable
from graphlab.opset.traits import CONTROL_FLOW, STATE


def difference(old: Graph, new: Graph, *, rt_info: bool = True) -> tuple[StoredSteps, set[str]]:
    """The steps, and the names of the nodes that stay. `rt_info` says whether that must be equal too."""
    kept = _equal_nodes(old, new, rt_info)
    added = [record for name, record in new.records.items() if name not in kept]
    steps, removed = free_names({r: name for name, r in old.records.items() if name not in kept}, new.records)
    for step in attach_steps(new, added):
        # A handle follows a node that keeps its name.
        steps.append(
            step | {"identity": old.records[step["name"]].identity} if step["name"] in old.records else step
        )
    for name, record in new.records.items():
        if name in kept:
            steps += _changes(old, new, record, kept)
        elif record.type == "Result" and record.parent is None and not record.op.get_layout().empty:
            steps.append(layout_step(record))
    kinds = ["parameter", "result", "sink", "variable"]
    for before, after in zip(members_steps(old, kinds), members_steps(new, kinds), strict=True):
        state_is_new = any(record.type in STATE for record in added)
        if before != after or (
            state_is_new if after["kind"] == "variable" else not kept.issuperset(after["names"])
        ):
            steps.append(after)
    if removed:
        steps.append({"step": "detach", "names": sorted(removed.values())})
    for name in new.records:
        if new.frozen.get(name) != (old.frozen.get(name) if name in kept else None):
            steps.append({"step": "mark", "name": name, "locked": new.frozen.get(name)})
    if (metadata := read_metadata(new.model)) != read_metadata(old.model):
        steps.append({"step": "metadata", "metadata": metadata})
    if header_step(new) != header_step(old):
        steps.append(header_step(new))
    nodes = store(new, [Attach(record) for record in added]).nodes
    return StoredSteps(steps, nodes), kept


def _changes(old: Graph, new: Graph, record: NodeRecord, kept: set[str]) -> list[StoredStep]:
    """The steps for a node that stays."""
    before = old.records[record.name].sources
    ports = [port for port, ref in enumerate(record.sources) if ref != before[port] or ref[0] not in kept]
    renamed = [ref for ref in new.outputs(record.name) if _names(old, ref) != _names(new, ref)]
    return [*(connect_step(record, port) for port in ports), *(names_step(new, ref) for ref in renamed)]


def _names(graph: Graph, ref: tuple[str, int]) -> set[str]:
    return set(graph.output(ref).get_names())


def _equal_nodes(old: Graph, new: Graph, rt_info: bool) -> set[str]:
    def equal(name: str) -> bool:
        first, second = old.records.get(name), new.records.get(name)
        return bool(first and second and _equal(first, second, rt_info))

    names = old.records.keys() | new.records.keys()
    differing = {name for name in names if not equal(name)}
    # These stay or go together: an If or loop with its bodies, all state, and a Result with its source.
    together: dict[str, list[str]] = {name: [] for name in names}
    state = sorted({name for graph in (old, new) for name, r in graph.records.items() if r.type in STATE})
    for first, second in zip(state, [*state[1:], *state[:1]], strict=True):
        together[first].append(second)
    for graph in (old, new):
        for name, record in graph.records.items():
            if record.parent:
                together[record.parent].append(name)
            # A dangling node is not part of a body's model.
            if record.parent and name not in graph.dangling:
                together[name].append(record.parent)
                for source, _ in record.sources:
                    together[source].append(name)
            if record.type == "Result":
                together[record.sources[0][0]].append(name)
    if _variables(old) != _variables(new):
        differing.update(state)
    return names - set(reachable(differing, together.__getitem__))


def _variables(graph: Graph) -> set[tuple[str, ...]]:
    infos = (variable.get_info() for variable in graph.model.get_variables())
    return {(info.variable_id, str(info.data_type), str(info.data_shape)) for info in infos}


def _equal(first: NodeRecord, second: NodeRecord, rt_info: bool) -> bool:
    if (first.type, first.parent, first.body) != (second.type, second.parent, second.body):
        return False
    # The inputs of other nodes can be connected again.
    if (first.parent or first.type == "Result") and first.sources != second.sources:
        return False
    if first.type != "Constant":
        return _describe(first.op, rt_info) == _describe(second.op, rt_info)
    ours, theirs = chain(first.op), chain(second.op)
    return [_describe(op, rt_info) for op in ours] == [_describe(op, rt_info) for op in theirs] and all(
        _same_bytes(a, b) for a, b in zip(ours, theirs, strict=True) if a.get_type_name() == "Constant"
    )


def _describe(op: ov.Node, rt_info: bool) -> str:
    op_type = op.get_type_name()
    facts: list[Any] = [op_type, op.get_type_info().version_id, op.get_input_size(), op.get_output_size()]
    if op_type in ("Constant", "Parameter"):
        facts += [op.get_element_type(), op.get_output_partial_shape(0)]
    elif op_type in CONTROL_FLOW:
        facts.append(port_map(op))
    elif op_type in STATE:
        facts.append(op.get_variable_id())
    else:
        facts.append(sorted(op.get_attributes().items()))
    if op_type in ("Parameter", "Result"):
        facts += [op.get_layout().to_string(), sorted(op.output(0).get_names())]
    if rt_info:
        facts += [_rt_info(each.get_rt_info()) for each in (op, *op.inputs(), *op.outputs())]
    return repr(facts)


def _rt_info(entries: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return sorted(
        (
            key,
            _rt_info(value)
            if isinstance(value, dict)
            else value.astype(str)
            if isinstance(value, ov.OVAny)
            else value,
        )
        for key, value in entries.items()
    )


def _same_bytes(first: ov.Node, second: ov.Node) -> bool:
    if first.get_element_type() == ov.Type.string:
        return bool(first.get_value_strings() == second.get_value_strings())
    ours, theirs = (np.ascontiguousarray(op.data).reshape(-1).view(np.uint8) for op in (first, second))
    return ours.ctypes.data == theirs.ctypes.data or bool(np.array_equal(ours, theirs))
