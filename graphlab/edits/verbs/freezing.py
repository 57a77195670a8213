"""Freezing and unfreezing."""

from typing import Any

from graphlab.edits.history import History
from graphlab.graph import lookup
from graphlab.graph.names import spell_node


def set_marks(history: History, targets: Any, locked: bool | None) -> None:
    """Freeze the nodes, locked or not; with None, unfreeze them."""
    graph = history.graph
    names = lookup.subgraph(graph, targets)._names
    verb = "unfreeze" if locked is None else "freeze"
    with history.edit(verb) as draft:
        draft.mention(*names)
        if names:
            options = {"lock": False} if locked is False else {}
            draft.record(verb, *(spell_node(graph, name) for name in names), **options)
        for name in names:
            draft.mark(name, locked)
