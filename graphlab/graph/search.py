"""Finding nodes by type, name, scope and neighbourhood."""

from fnmatch import fnmatchcase

from graphlab.errors import NotFoundError
from graphlab.graph import lookup
from graphlab.graph.graph import Graph
from graphlab.graph.handles import Node, Subgraph
from graphlab.graph.scopes import scopes


def _fits(text: str, pattern: str) -> bool:
    # A name with brackets in it must find itself, though as a glob it means something else.
    return text == pattern or fnmatchcase(text, pattern)


def _inside(scope: str, pattern: str) -> bool:
    while scope and not _fits(scope, pattern):
        scope = scope.rpartition(".")[0]
    return bool(scope) or _fits("", pattern)


def _require_text(**given: object) -> None:
    for what, value in given.items():
        if not isinstance(value, str | None):
            raise NotFoundError(f"Cannot search for the {what} {value!r:.60}: give one string.")


def find(graph: Graph, kind: str | None, name: str | None, scope: str | None) -> list[Node]:
    _require_text(type=kind, name=name, scope=scope)
    records = [graph.records[each] for each in graph.all_nodes()]
    found = [
        record.name
        for record in records
        if record.type != "Result" and (kind is None or record.type.lower() == kind.lower())
    ]
    if name is not None:
        found = [each for each in found if _fits(each, name)]
    if scope is not None:
        paths = scopes(graph)
        wanted = {path for path in set(paths.values()) if (_inside(path, scope) if scope else not path)}
        found = [each for each in found if paths[each] in wanted]
    return [Node(graph, each) for each in found]


def match(graph: Graph, kinds: tuple[str, ...]) -> list[Subgraph]:
    """Every path whose nodes have these types, each reading the one before."""
    if not kinds:
        return []
    for kind in kinds:
        _require_text(type=kind)
    chains = [[node.name] for node in find(graph, kinds[0], None, None)]
    for kind in kinds[1:]:
        chains = [
            [*chain, consumer]
            for chain in chains
            for consumer in graph.sorted(graph.successors(chain[-1]))
            if graph.records[consumer].type.lower() == kind.lower() != "result"
        ]
    return [Subgraph(graph, chain) for chain in chains]


def between(graph: Graph, start: lookup.Target, end: lookup.Target) -> Subgraph:
    """The nodes on any path from tensor `start` to node `end`, with `end` and without `start`'s producer."""
    first, last = lookup.tensor(graph, start), lookup.node(graph, end)
    after = graph.downstream(consumer for consumer, _ in graph.consumers(first._ref))
    if last.name not in after:
        raise NotFoundError(f"Nothing lies between {first.name!r} and {last.name!r}: no path leads that way.")
    return Subgraph(graph, graph.sorted(after & graph.upstream([last.name])))
