"""Finding a `find` or `between` call that a script can show in place of a long list of names."""

from graphlab.edits.calls import Query
from graphlab.graph import search
from graphlab.graph.graph import Graph
from graphlab.graph.names import serialize_node, serialize_tensor
from graphlab.graph.scopes import common_scope, stated_scope
from graphlab.graph.traversal import boundary

_MAX_NAMES = 4
"""Up to this many names are as easy to read as a query."""


def of_list(graph: Graph, names: list[str]) -> Query | None:
    """`find(type=...)`, if it gives these nodes in this order."""
    if len(names) <= _MAX_NAMES:
        return None
    op_type = graph.records[names[0]].type
    found = {name for name, record in graph.records.items() if record.type == op_type}
    if len(found) != len(names) or found != set(names):
        return None
    in_order = _each_feeds_the_next(graph, names) or graph.sorted(found) == names
    return Query("find", (), {"type": op_type}) if in_order else None


def _each_feeds_the_next(graph: Graph, names: list[str]) -> bool:
    """Then every topological order agrees. To sort a model after an edit takes as long as to validate it."""
    records, seen = graph.records, set[str]()
    for previous, name in zip([None, *names], names, strict=False):
        stack, reached = [name], previous is None
        seen.add(name)
        while stack:
            for source, _ in records[stack.pop()].sources:
                reached = reached or source == previous
                if source not in seen:
                    seen.add(source)
                    stack.append(source)
        if not reached:
            return False
    return True


def of_set(graph: Graph, names: list[str]) -> Query | None:
    """Any query that gives exactly these nodes, which are in topological order."""
    if len(names) <= _MAX_NAMES:
        return None
    if len(names) == sum(record.type != "Result" for record in graph.records.values()):
        return Query("find", (), {})
    return of_list(graph, names) or of_subgraph(graph, names, exact=True)


def of_subgraph(graph: Graph, names: list[str], *, exact: bool = False) -> Query | None:
    """`find(scope=...)` or `between`, if one gives these nodes, ignoring constants that only they consume."""
    operators = {name for name in names if graph.records[name].type != "Constant"}
    if len(operators) <= _MAX_NAMES:
        return None

    def same(found: set[str]) -> bool:
        return all(
            not exact
            and graph.records[name].type == "Constant"
            and operators.issuperset(graph.successors(name))
            for name in found.symmetric_difference(names)
        )

    stated = {scope for name in operators if (scope := stated_scope(name))}
    scope = common_scope(stated) if stated else ""
    if scope and same({node.name for node in search.find(graph, None, None, scope)}):
        return Query("find", (), {"scope": scope})
    inputs, end = boundary(graph, names)[0], names[-1]
    if len(inputs) == 1:
        after = graph.downstream(consumer for consumer, _ in graph.consumers(inputs[0]))
        if same(after & graph.upstream([end])):
            return Query("between", (serialize_tensor(graph, inputs[0]), serialize_node(graph, end)), {})
    return None
