"""Applying stored steps to a graph. It decides nothing: every name and attribute is in the steps."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import openvino as ov

from graphlab.edits.calls import LazyModel
from graphlab.edits.steps import (
    Attach,
    Connect,
    Detach,
    Mark,
    Rename,
    SetHeader,
    SetLayout,
    SetMembers,
    SetMetadata,
    SetNames,
    SetParameter,
    Step,
)
from graphlab.edits.storage.stored_steps import StoredStep, StoredSteps, copy_result
from graphlab.graph.control_flow import all_ops
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.graph.metadata import metadata_entries, read_header
from graphlab.graph.traversal import post_order
from graphlab.opset.dtypes import TYPES, signature


def new_nodes(edits: Iterable[StoredSteps]) -> dict[LazyModel | None, ov.Model]:
    """The `nodes` of many edits, for `live_steps`."""
    made: dict[LazyModel | None, ov.Model] = {}
    for _, group in groupby((stored.nodes for stored in edits if stored.nodes), type):
        models = list(group)
        made.update(zip(models, models[0].new_of_each(models), strict=True))
    return made


def live_steps(graph: Graph, stored: StoredSteps, nodes: ov.Model | None = None) -> Iterator[Step]:
    """The steps for this graph. Apply each before asking for the next, and infer the shapes afterwards."""
    if nodes is None:
        nodes = stored.nodes.new() if stored.nodes else ov.Model([], [])
    operators = {op.get_friendly_name(): op for op in all_ops(nodes)}
    for step in stored.steps:
        name = step.get("name", "")
        match step["step"]:
            case "rename":
                yield Rename(name, _free(graph, step["to"]))
            case "attach":
                yield Attach(_record(graph, step, operators[_free(graph, name)]))
            case "connect":
                yield Connect(
                    graph.records[name].sources[step["port"]], tuple(step["to"]), name, step["port"]
                )
            case "names":
                ref = name, step["output"]
                yield SetNames(frozenset(graph.output(ref).get_names()), frozenset(step["names"]), ref)
            case "layout":
                layout = ov.Layout() if step["layout"] == "[...]" else ov.Layout(step["layout"])
                yield SetLayout(graph.records[name].op.get_layout(), layout, name)
            case "parameter":
                after = TYPES.get(step["element_type"], ov.Type.dynamic), ov.PartialShape(step["shape"])
                yield SetParameter(signature(graph.output((name, 0))), after, name)
            case "members":
                yield _members(graph, step, nodes)
            case "detach":
                for each in post_order(step["names"], graph.successors):
                    if each in graph.frozen:
                        yield Mark(graph.frozen[each], None, each)
                    yield Detach(graph.records[each])
            case "mark":
                if graph.frozen.get(name) != step["locked"]:
                    yield Mark(graph.frozen.get(name), step["locked"], graph.records[name].name)
            case "metadata":
                yield SetMetadata(metadata_entries(graph.model), step["metadata"])
            case "header":
                yield SetHeader(read_header(graph.model), (name, step["ir_version"]))
            case unknown:
                raise ValueError(f"the step {unknown!r} is unknown")


def _free(graph: Graph, name: str) -> str:
    if name in graph.records:
        raise ValueError(f"the name {name!r} is taken")
    return name


def _record(graph: Graph, step: StoredStep, op: ov.Node) -> NodeRecord:
    sources = [(name, index) for name, index in step["inputs"]]
    if step["type"] != "Result":
        for port, ref in enumerate(sources):
            op.input(port).replace_source_output(graph.output(ref))
        for output, names in zip(op.outputs(), step["tensor_names"], strict=True):
            output.get_tensor().set_names(set(names))
    elif step["parent"] is None:
        source = graph.output(sources[0])
        before, names = source.get_names(), set(step["tensor_names"][0])
        # A name that a Result gives to its source cannot be taken away again, so the source gets it first.
        source.get_tensor().set_names(before | names)
        op = copy_result(op, source)
        op.output(0).get_tensor().set_names(names)
        # The source's names are left to a step, which can be undone.
        source.get_tensor().set_names(before)
    place = step["parent"], step["body"]
    return NodeRecord(step["name"], op, step["type"], sources, *place, identity=step["identity"])


def _members(graph: Graph, step: StoredStep, nodes: ov.Model) -> Step:
    before = getattr(graph.model, f"get_{step['kind']}s")()
    if step["kind"] != "variable":
        return SetMembers(before, [graph.records[name].op for name in step["names"]], step["kind"])
    # A new ReadValue and its Assign come together, with a new variable.
    variables = {each.get_info().variable_id: each for each in (*before, *nodes.get_variables())}
    return SetMembers(before, [variables[name] for name in step["names"]], "variable")
