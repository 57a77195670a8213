"""`freeze` and `unfreeze`."""

from typing import Any

from graphlab.edits import script_queries
from graphlab.edits.calls import Query, QueryResult
from graphlab.edits.history import History
from graphlab.edits.ops.targets import current_label
from graphlab.graph import lookup
from graphlab.graph.names import serialize_node


def set_marks(history: History, targets: Any, locked: bool | None) -> None:
    """Freeze the nodes, locked or not; with None, unfreeze them."""
    graph = history.graph
    found = lookup.subgraph(graph, targets[0] if len(targets) == 1 else targets)
    names, label = found._names, current_label(found)
    verb = "unfreeze" if locked is None else "freeze"
    with history.edit(verb) as tx:
        serialized = [serialize_node(graph, name) for name in names]
        query = Query("subgraph", (label,), {}) if label else script_queries.of_set(graph, list(names))
        tx.mention(*((names[0], names[-1]) if query else names))
        if names:
            options = {"lock": False} if locked is False else {}
            tx.record_call(verb, *([QueryResult(serialized, query)] if query else serialized), **options)
        for name in names:
            tx.mark(name, locked)
