"""Resolving a string: model inputs and outputs first, then nodes, `node:index`, and other tensor names."""

import difflib
import re
from typing import NamedTuple

from graphlab.errors import NotFoundError, Suggestion
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.scopes import scope_members


class ResolvedName(NamedTuple):
    """A node; with `index` if the string named a tensor, and `result` if it named a model output."""

    node: str
    index: int | None = None  # type: ignore[assignment]
    result: str | None = None


def input_name(graph: Graph, parameter: str) -> str:
    """The name by which users feed a model input."""
    names = graph.output((parameter, 0)).get_names()
    return parameter if not names or parameter in names else min(names)


def output_name(graph: Graph, result: str) -> str:
    """The name by which users read a model output."""
    names = graph.output((result, 0)).get_names()
    return min(names) if names else f"output_{graph.results.index(result)}"


def interface(graph: Graph) -> dict[str, ResolvedName]:
    """Every name of every model input and output."""

    def collect() -> dict[str, ResolvedName]:
        resolved: dict[str, ResolvedName] = {}
        for parameter in graph.parameters:
            for name in graph.output((parameter, 0)).get_names() or [parameter]:
                resolved.setdefault(name, ResolvedName(parameter, 0))
        for number, result in enumerate(graph.results):
            for name in graph.output((result, 0)).get_names() or [f"output_{number}"]:
                resolved.setdefault(name, ResolvedName(*graph.records[result].sources[0], result))
        return resolved

    return graph.cached("interface", collect)


def tensor_names(graph: Graph) -> dict[str, TensorRef]:
    """Every tensor name that OpenVINO holds. Where a body repeats one, the outer tensor wins."""

    def collect() -> dict[str, TensorRef]:
        refs: dict[str, TensorRef] = {}
        for record in graph.records.values():
            if record.type == "Result":
                continue
            for index, output in enumerate(record.op.outputs()):
                for name in output.get_names():
                    if record.parent is None or name not in refs:
                        refs[name] = (record.name, index)
        return refs

    return graph.cached("tensor names", collect)


def is_node(graph: Graph, name: str) -> bool:
    """Whether users can see a node of this name. Results are hidden."""
    return name in graph.records and graph.records[name].type != "Result"


def resolve_name(graph: Graph, text: str) -> ResolvedName | None:
    if found := interface(graph).get(text):
        return found
    if is_node(graph, text):
        return ResolvedName(text)
    name, _, index = text.rpartition(":")
    if index.isdecimal() and is_node(graph, name) and int(index) < len(graph.outputs(name)):
        return ResolvedName(name, int(index))
    if ref := tensor_names(graph).get(text):
        return ResolvedName(*ref)
    result = {f"output_{number}": each for number, each in enumerate(graph.results)}.get(text)
    return ResolvedName(*graph.records[result].sources[0], result) if result else None


def not_found(graph: Graph, text: str) -> NotFoundError:
    """The error for a string that names nothing, with the most similar names."""
    known = [*interface(graph), *(name for name in graph.records if is_node(graph, name))]
    known += [path for path in scope_members(graph) if path not in graph.records]
    lowered = text.lower()
    containing = sorted((name for name in known if lowered and lowered in name.lower()), key=len)
    near = containing[:3] or difflib.get_close_matches(text, known[:20_000], n=3)
    if near:
        advice = Suggestion.of("did_you_mean", f"Did you mean {' or '.join(map(repr, dict.fromkeys(near)))}?")
    else:
        advice = Suggestion.of("find", "`find` lists the nodes.")
    return NotFoundError(f"There is no node or tensor named {text!r}.", suggestions=[advice])


def serialize_node(graph: Graph, name: str) -> str:
    """A string that resolves to this node, even where a model output has the same name."""
    found = interface(graph).get(name)
    return name if found is None or found.node == name else _indexed(graph, name, 0)


def _indexed(graph: Graph, name: str, index: int) -> str:
    """`node:index`. After a cut there, an input has this name, and `node:00` is then the tensor."""
    digits = str(index)
    while (text := f"{name}:{digits}") in graph.records or (
        (found := interface(graph).get(text)) and (found.node, found.index or 0) != (name, index)
    ):
        digits = f"0{digits}"
    return text


def serialize_result(graph: Graph, result: str) -> str:
    """A string that resolves to this model output, even where an input or another output has its name."""
    name, numbered = output_name(graph, result), f"output_{graph.results.index(result)}"
    # `ov.Model(...)` names outputs from a counter of the whole process, so a script cannot rely on that.
    generated = re.fullmatch(r"Result_\d+", name) and numbered not in interface(graph)
    return numbered if generated or interface(graph)[name].result != result else name


def serialize_tensor(graph: Graph, ref: TensorRef) -> str:
    """The shortest string that resolves to this tensor and is made from its node's name."""
    name, index = ref
    if len(graph.outputs(name)) == 1:
        return serialize_node(graph, name)
    return _indexed(graph, name, index)


def tensor_name(graph: Graph, ref: TensorRef) -> str:
    """The tensor's own name if that resolves to it, or else a name made from its producer's."""
    if graph.records[ref[0]].type == "Parameter" and graph.records[ref[0]].parent is None:
        return input_name(graph, ref[0])
    for consumer, _ in graph.consumers(ref):
        if graph.records[consumer].type == "Result" and graph.records[consumer].parent is None:
            return output_name(graph, consumer)
    spelling = serialize_tensor(graph, ref)
    for name in sorted(graph.output(ref).get_names()):
        if name == spelling or ((found := resolve_name(graph, name)) and found[:2] == ref):
            return name
    return spelling
