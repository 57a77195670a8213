"""The net effect of an edit, as primitive steps that name their nodes. docs/sessions.md lists the steps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import openvino as ov

from graphlab.edits.calls import LazyModel
from graphlab.edits.provenance import InputChange
from graphlab.edits.steps import (
    Attach,
    Connect,
    Detach,
    Mark,
    Rename,
    SetBranchInputs,
    SetHeader,
    SetLayout,
    SetMembers,
    SetMetadata,
    SetNames,
    SetParameter,
    Step,
)
from graphlab.edits.validate.dry_run import may_set_shapes
from graphlab.graph.constants import make_constant, read_value
from graphlab.graph.control_flow import all_ops, bodies
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.metadata import read_header, read_metadata
from graphlab.graph.traversal import post_order
from graphlab.opset.dtypes import type_name
from graphlab.opset.traits import STATE
from graphlab.text import numbered_name

StoredStep = dict[str, Any]
"""JSON data. Its key `step` says what it does."""


@dataclass(frozen=True)
class StoredSteps:
    steps: Sequence[StoredStep]
    nodes: LazyModel | None = None
    """A model that has the operator of each `attach` step, under that step's name."""
    provenance: Sequence[Rename | InputChange] = ()


class _Effects:
    """The nodes that some steps changed. It reads the steps backwards, from the graph that they led to."""

    def __init__(self, graph: Graph, steps: Sequence[Step]) -> None:
        self.added: dict[NodeRecord, None] = {}
        self.removed: dict[NodeRecord, None] = {}
        self.old_names: dict[NodeRecord, str] = {}
        self.changes: dict[type, dict[Any, None]] = {}
        """For each type of step, what it changed: a record, a record with a port, or a list of the model."""
        self.provenance: list[Rename | InputChange] = []
        earlier: dict[str, NodeRecord] = {}

        def record(name: str) -> NodeRecord:
            return earlier.get(name) or graph.records[name]

        for step in reversed(steps):
            changed: list[Any] = []
            match step:
                case Attach():
                    self.added[step.record] = None
                case Detach():
                    earlier[step.record.name] = step.record
                    self.removed[step.record] = None
                    self.old_names[step.record] = step.record.name
                case Rename():
                    renamed = earlier[step.before] = record(step.after)
                    self.old_names[renamed] = step.before
                    if step.same_node or renamed.type == "Parameter":
                        self.provenance.insert(0, step)
                case InputChange():
                    self.provenance.insert(0, step)
                case Connect():
                    changed = [(record(step.consumer), step.port)]
                case SetNames():
                    changed = [(record(step.ref[0]), step.ref[1])]
                case SetLayout() | SetParameter() | Mark():
                    changed = [(record(step.name), 0)]
                case SetBranchInputs():
                    changed = [(each, 0) for op in step.parameters if (each := graph.record_of(op))]
                case SetMembers():
                    changed = [step.kind]
            self.changes.setdefault(type(step), {}).update(dict.fromkeys(changed))

    def changed(self, step: type) -> list[tuple[NodeRecord, int]]:
        found = [each for each in self.changes.get(step, ()) if each[0] not in self.removed]
        return sorted(found, key=lambda each: (each[0].name, each[1]))


def store(graph: Graph, steps: Sequence[Step]) -> StoredSteps:
    """The net effect of the steps that were last applied to the graph, which must be valid.

    A node that the steps added and removed again is left out, because it may never have been valid.
    """
    effects = _Effects(graph, steps)
    added = [record for record in reversed(effects.added) if record not in effects.removed]
    old_names = {record: name for record, name in effects.old_names.items() if record not in effects.added}
    stored, names = free_names(old_names, graph.records)
    for record, name in names.items():
        if record not in effects.removed and name != record.name:
            stored.append({"step": "rename", "name": name, "to": record.name})
    stored += attach_steps(graph, added)
    for record, port in effects.changed(Connect):
        if record not in effects.added:
            stored.append(connect_step(record, port))
    stored += [names_step(graph, (record.name, index)) for record, index in effects.changed(SetNames)]
    stored += [layout_step(record) for record, _ in effects.changed(SetLayout)]
    for record, _ in dict.fromkeys([*effects.changed(SetParameter), *effects.changed(SetBranchInputs)]):
        element, shape = type_name(record.op.get_element_type()), record.op.get_partial_shape().to_string()
        stored.append({"step": "parameter", "name": record.name, "element_type": element, "shape": shape})
    stored += members_steps(graph, effects.changes.get(SetMembers, {}))
    if removed := sorted(names[record] for record in effects.removed if record in names):
        stored.append({"step": "detach", "names": removed})
    for record, _ in effects.changed(Mark):
        stored.append({"step": "mark", "name": record.name, "locked": graph.frozen.get(record.name)})
    if SetMetadata in effects.changes:
        stored.append({"step": "metadata", "metadata": read_metadata(graph.model)})
    if SetHeader in effects.changes:
        stored.append(header_step(graph))
    nodes = LazyModel(_copy_operators(graph, added).clone) if added else None
    return StoredSteps(stored, nodes, effects.provenance)


def free_names(
    names: dict[NodeRecord, str], wanted: dict[str, NodeRecord]
) -> tuple[list[StoredStep], dict[NodeRecord, str]]:
    """Steps that rename each node whose name another node wants, and the name of each node after them."""
    steps: list[StoredStep] = []
    after, taken = dict(names), set(names.values())
    for record, name in sorted(names.items(), key=lambda item: item[1]):
        if wanted.get(name, record) is not record:
            after[record] = numbered_name(f"{name}/replaced", wanted, taken)
            steps.append({"step": "rename", "name": name, "to": after[record]})
    return steps, after


def attach_steps(graph: Graph, records: Iterable[NodeRecord]) -> Iterator[StoredStep]:
    added = {record.name: record for record in records}
    for name in post_order(added, lambda name: [each for each, _ in added[name].sources if each in added]):
        record = added[name]
        yield {
            "step": "attach",
            "name": name,
            "type": record.type,
            "inputs": [list(ref) for ref in record.sources],
            "tensor_names": [sorted(output.get_names()) for output in record.op.outputs()],
            "parent": record.parent,
            "body": record.body,
            "identity": record.identity,
        }


def connect_step(record: NodeRecord, port: int) -> StoredStep:
    return {"step": "connect", "name": record.name, "port": port, "to": list(record.sources[port])}


def names_step(graph: Graph, ref: TensorRef) -> StoredStep:
    return {"step": "names", "name": ref[0], "output": ref[1], "names": sorted(graph.output(ref).get_names())}


def layout_step(record: NodeRecord) -> StoredStep:
    return {"step": "layout", "name": record.name, "layout": record.op.get_layout().to_string()}


def header_step(graph: Graph) -> StoredStep:
    name, version = read_header(graph.model)
    return {"step": "header", "name": name, "ir_version": version}


def members_steps(graph: Graph, kinds: Iterable[str]) -> Iterator[StoredStep]:
    for kind in sorted(kinds):
        members = getattr(graph.model, f"get_{kind}s")()
        names = [m.get_info().variable_id if kind == "variable" else m.get_friendly_name() for m in members]
        yield {"step": "members", "kind": kind, "names": names}


def copy_result(result: ov.Node, source: ov.Output) -> ov.Node:
    """A new Result with the same runtime info. Rewiring one would change the names of two tensors."""
    copy = ov.op.Result(source)
    copy.set_friendly_name(result.get_friendly_name())
    for old, new in ((result, copy), (result.input(0), copy.input(0))):
        for key, value in old.get_rt_info().items():
            new.set_rt_info(value, key)
    return copy


def _copy_operators(graph: Graph, records: list[NodeRecord]) -> ov.Model:
    """A model of copies of these nodes. A placeholder stands for each tensor from another node.

    OpenVINO copies an operator completely only as part of a model. So the live operators are connected to
    the placeholders while that model is cloned.
    """
    in_bodies = {op for record in records for body in bodies(record.op) for op in all_ops(body)}
    own = {record.name: record for record in records if record.op not in in_bodies}
    operators = [record for record in own.values() if record.type != "Result"]
    consumed = {source for record in operators for source, _ in record.sources}
    parameters = [record.op for record in operators if record.type == "Parameter"]
    placeholders: list[ov.Node] = []

    def named(op: ov.Node) -> ov.Node:
        op.set_friendly_name(numbered_name("placeholder", graph.records, start=len(placeholders)))
        placeholders.append(op)
        return op

    def placeholder(ref: TensorRef) -> ov.Output:
        output, source = graph.output(ref), graph.records[ref[0]]
        known = source.constant and may_set_shapes(output) and output.get_element_type() != ov.Type.string
        if known and (value := read_value(source.op, ref[1])) is not None:
            return named(make_constant(value, output.get_element_type())).output(0)
        parameters.append(named(ov.op.Parameter(output.get_element_type(), output.get_partial_shape())))
        return parameters[-1].output(0)

    ports = [
        (r.op.input(port), ref) for r in operators for port, ref in enumerate(r.sources) if ref[0] not in own
    ]
    state = {record.op.get_variable_id() for record in operators if record.type in STATE}
    ends = [r.op for r in operators if r.name not in consumed and r.type not in ("Parameter", "Assign")]
    try:
        for port, ref in ports:
            port.replace_source_output(placeholder(ref))
        # The constructor of Model would give names to unnamed inputs and outputs.
        model = ov.Model([], [])
        model.set_friendly_name("nodes")
        model.add_results([named(ov.op.Result(op.output(0))) for op in ends])
        model.add_results(
            [copy_result(r.op, placeholder(r.sources[0])) for r in own.values() if r.type == "Result"]
        )
        model.add_parameters(parameters)
        if state:
            model.add_variables([v for v in graph.model.get_variables() if v.get_info().variable_id in state])
            model.add_sinks([record.op for record in operators if record.type == "Assign"])
        return model.clone()
    finally:
        for port, ref in ports:
            port.replace_source_output(graph.output(ref))
