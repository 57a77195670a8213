"""Finds the nodes that the last edit, undo or redo changed, so that the canvas can mark them."""

from typing import NamedTuple

from graphlab.graph.graph import Graph
from graphlab.opset.dtypes import format_output


class Changes(NamedTuple):
    nodes: list[str]
    """The new and replaced nodes; if there are none, those that were rewired, reshaped or renamed."""
    renamed: dict[str, str]
    """From the old name to the new."""


class Snapshot:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.revision = graph.revision
        self._frozen = dict(graph.frozen)
        self._nodes = {name: (record.op, record.sources.copy()) for name, record in graph.records.items()}
        self._interface = _interface(graph)

    @property
    def stale(self) -> bool:
        return self.revision != self._graph.revision or self._frozen != self._graph.frozen

    def new_inputs(self) -> list[str]:
        """The inputs that a cut added. Such an input may have the name of the node that it replaces."""
        graph = self._graph
        known = {id(self._nodes[name][0]) for name in self._interface}
        return [name for name in graph.parameters if id(graph.records[name].op) not in known]

    def changes(self) -> Changes:
        records, before = self._graph.records, self._nodes
        removed = {id(before[name][0]): name for name in before.keys() - records.keys()}
        added, rewired, renamed = [], [], {}
        for name, record in records.items():
            op, sources = before.get(name, (None, None))
            if op is not record.op:
                added.append(name)
                if id(record.op) in removed:
                    renamed[removed[id(record.op)]] = name
            elif sources != record.sources:
                rewired.append(name)
        now = _interface(self._graph)
        interface = [name for name in now if self._interface.get(name, now[name]) != now[name]]
        return Changes(added or rewired or interface, renamed)


def _interface(graph: Graph) -> dict[str, tuple[str, set[str]]]:
    """The shapes and names of the model's inputs and outputs. An edit changes them in place."""
    outputs = {name: graph.output((name, 0)) for name in graph.parameters + graph.results}
    return {name: (format_output(output), output.get_names()) for name, output in outputs.items()}
