"""The search field of the canvas: it matches names, operator types and scopes, and ignores case."""

import re

from graphlab.graph.graph import Graph
from graphlab.graph.names import interface
from graphlab.graph.scopes import scopes


def search(graph: Graph, query: str) -> list[str]:
    """Exact names come first, then exact types, other operators, and constants, each in topological order.

    `*` matches any text. All other characters match literally, because names contain many symbols.
    """
    query = query.strip().lower()
    if not query:
        return []
    # Atomic groups prevent slow backtracking in a query with many stars.
    matches = re.compile("".join(f"(?>.*?{re.escape(part)})" for part in query.split("*")), re.DOTALL).match
    paths = scopes(graph)
    aliases: dict[str, list[str]] = {}
    for alias, resolved in interface(graph).items():
        aliases.setdefault(resolved.node, []).append(alias.lower())
    ranks = {}
    for name in graph.all_nodes():
        op_type, names = graph.records[name].type.lower(), [name.lower(), *aliases.get(name, ())]
        if op_type == "result":
            continue
        if query in names or query == op_type:
            ranks[name] = 0 if query in names else 1
        elif any(map(matches, names if op_type == "constant" else [*names, op_type, paths[name].lower()])):
            ranks[name] = 3 if op_type == "constant" else 2
    return sorted(ranks, key=ranks.__getitem__)
