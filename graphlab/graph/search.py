"""Finding nodes by type, name, scope and connections."""

from fnmatch import fnmatchcase
from typing import Any

from graphlab.errors import NotFoundError, warn
from graphlab.graph import lookup
from graphlab.graph.graph import Graph
from graphlab.graph.handles import Node, Subgraph
from graphlab.graph.pattern import Pattern
from graphlab.graph.scopes import scopes
from graphlab.opset.aliases import openvino_type


def _matches(text: str, pattern: str) -> bool:
    # A name with brackets in it must find itself, though as a glob it means something else.
    return text == pattern or fnmatchcase(text, pattern)


def _inside(scope: str, pattern: str) -> bool:
    while scope and not _matches(scope, pattern):
        scope = scope.rpartition(".")[0]
    return bool(scope) or _matches("", pattern)


def _require_text(**given: object) -> None:
    for what, value in given.items():
        if not isinstance(value, str | None):
            raise NotFoundError(f"Cannot search for the {what} {value!r:.60}: give one string.")


def find(graph: Graph, op_type: str | None, name: str | None, scope: str | None) -> list[Node]:
    _require_text(type=op_type, name=name, scope=scope)
    records = [graph.records[each] for each in graph.all_nodes()]
    found = [
        record.name
        for record in records
        if record.type != "Result" and (op_type is None or record.type.lower() == op_type.lower())
    ]
    if op_type and not found:
        _warn_if_alias(graph, op_type)
    if name is not None:
        found = [each for each in found if _matches(each, name)]
    if scope is not None:
        paths = scopes(graph)
        wanted = {path for path in set(paths.values()) if (_inside(path, scope) if scope else not path)}
        found = [each for each in found if paths[each] in wanted]
    return [Node(graph, each) for each in found]


def _types(graph: Graph) -> set[str]:
    return {record.type.lower() for record in graph.records.values()} - {"result"}


def _warn_if_alias(graph: Graph, op_type: str) -> None:
    types = _types(graph)
    if op_type.lower() not in types and (meant := openvino_type(op_type)) and meant.lower() in types:
        warn(f"No node has the type {op_type!r}. OpenVINO's operator for it is {meant!r}.")


def match(graph: Graph, pattern: tuple[Any, ...]) -> list[Subgraph]:
    """`pattern` holds one `Subgraph`, one `Node` or one function, or else a chain of types."""
    if len(pattern) == 1 and isinstance(pattern[0], str) and pattern[0].lower() not in _types(graph):
        pattern = (lookup.expand(graph, pattern[0]),)
    if len(pattern) == 1 and isinstance(pattern[0], Node):
        pattern = (lookup.subgraph(pattern[0]._graph, pattern[0]),)
    if len(pattern) == 1 and isinstance(pattern[0], Subgraph):
        return [*Pattern.of_subgraph(pattern[0]).find_all(graph)]
    if len(pattern) == 1 and callable(pattern[0]):
        return [*Pattern.of_function(pattern[0]).find_all(graph)]
    return _chains(graph, pattern)


def _chains(graph: Graph, op_types: tuple[str, ...]) -> list[Subgraph]:
    """Every path whose nodes have these types, each a consumer of the one before."""
    if not op_types:
        return []
    for op_type in op_types:
        _require_text(type=op_type)
    for op_type in op_types[1:]:
        _warn_if_alias(graph, op_type)
    chains = [[node.name] for node in find(graph, op_types[0], None, None)]
    for op_type in op_types[1:]:
        chains = [
            [*chain, consumer]
            for chain in chains
            for consumer in graph.sorted(graph.successors(chain[-1]))
            if graph.records[consumer].type.lower() == op_type.lower() != "result"
        ]
    return [Subgraph(graph, chain) for chain in chains]


def between(graph: Graph, start: lookup.Target, end: lookup.Target) -> Subgraph:
    """The nodes after the tensor `start` on any path to the node `end`, including `end`."""
    first, last = lookup.tensor(graph, start), lookup.node(graph, end)
    after = graph.downstream(consumer for consumer, _ in graph.consumers(first._ref))
    if last.name not in after:
        raise NotFoundError(f"Nothing lies between {first.name!r} and {last.name!r}: no path leads that way.")
    return Subgraph(graph, graph.sorted(after & graph.upstream([last.name])))
