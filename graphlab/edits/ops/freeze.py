"""Freezing and unfreezing."""

from typing import Any

from graphlab.edits import script_queries
from graphlab.edits.edit import QueryResult
from graphlab.edits.history import History
from graphlab.graph import lookup
from graphlab.graph.names import serialize_node


def set_marks(history: History, targets: Any, locked: bool | None) -> None:
    """Freeze the nodes, locked or not; with None, unfreeze them."""
    graph = history.graph
    names = lookup.subgraph(graph, targets)._names
    verb = "unfreeze" if locked is None else "freeze"
    with history.edit(verb) as tx:
        spelt, query = (
            [serialize_node(graph, name) for name in names],
            script_queries.of_set(graph, list(names)),
        )
        tx.mention(*((names[0], names[-1]) if query else names))
        if names:
            options = {"lock": False} if locked is False else {}
            tx.record_call(verb, *([QueryResult(spelt, query)] if query else spelt), **options)
        for name in names:
            tx.mark(name, locked)
