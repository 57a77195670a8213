"""What the last edit, undo or redo did, as far as a drawing shows it."""

from typing import NamedTuple

from graphlab.graph.index import Graph


class Changes(NamedTuple):
    touched: list[str]
    """The new and replaced nodes; if there are none, those that now read something else."""
    renamed: dict[str, str]
    """From the old name to the new."""


class Snapshot:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._revision = graph.revision
        self._frozen = dict(graph.frozen)
        self._nodes = {name: (entry.op, entry.sources.copy()) for name, entry in graph.entries.items()}

    @property
    def stale(self) -> bool:
        return self._revision != self._graph.revision or self._frozen != self._graph.frozen

    def changes(self) -> Changes:
        entries, before = self._graph.entries, self._nodes
        gone = {id(before[name][0]): name for name in before.keys() - entries.keys()}
        made, rewired, renamed = [], [], {}
        for name, entry in entries.items():
            op, sources = before.get(name, (None, None))
            if op is not entry.op:
                made.append(name)
                if id(entry.op) in gone:
                    renamed[gone[id(entry.op)]] = name
            elif sources != entry.sources:
                rewired.append(name)
        return Changes(made or rewired, renamed)
