"""The canvas's search: by name, type or scope, in any letter case."""

import re

from graphlab.graph.graph import Graph
from graphlab.graph.names import interface
from graphlab.graph.scopes import scopes


def search(graph: Graph, query: str) -> list[str]:
    """Exact names first, then exact types, other operators, and weights; each in topological order.

    `*` stands for any text. All other characters stand for themselves, since names are full of them.
    """
    query = query.strip().lower()
    if not query:
        return []
    # Atomic groups keep many stars from backtracking.
    fits = re.compile("".join(f"(?>.*?{re.escape(part)})" for part in query.split("*")), re.DOTALL).match
    paths = scopes(graph)
    aliases: dict[str, list[str]] = {}
    for alias, meaning in interface(graph).items():
        aliases.setdefault(meaning.node, []).append(alias.lower())
    ranks = {}
    for name in graph.all_nodes():
        kind, names = graph.records[name].type.lower(), [name.lower(), *aliases.get(name, ())]
        if kind == "result":
            continue
        if query in names or query == kind:
            ranks[name] = 0 if query in names else 1
        elif any(map(fits, names if kind == "constant" else [*names, kind, paths[name].lower()])):
            ranks[name] = 3 if kind == "constant" else 2
    return sorted(ranks, key=ranks.__getitem__)
