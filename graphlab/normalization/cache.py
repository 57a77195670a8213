"""The normalizations of a graph, kept true through edits by looking again only where they touched it."""

from collections import defaultdict

from graphlab.graph.graph import Graph
from graphlab.normalization.graph_view import Probe
from graphlab.normalization.inner.detect import ANCHORS, Match, match_at
from graphlab.normalization.input.detect import find_chain
from graphlab.normalization.normalization import Normalization


class NormalizationCache:
    """Answers as a fresh search would. Inner kinds are first searched when they are first asked for."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._touched = graph.watch()
        self._touched.update(graph.records)
        self._matches: dict[str, Match] = {}
        self._seen: dict[str, set[str]] = {}
        """For each anchor, the nodes that its search looked at, whether or not it found anything."""
        self._seen_by: defaultdict[str, set[str]] = defaultdict(set)

    def inputs(self) -> list[Normalization]:
        """The input normalizations, in the order of the model's inputs."""
        return list(self._graph.cached((self, "inputs"), self._find_inputs))

    def all(self) -> list[Normalization]:
        """The input normalizations, and then the inner ones in topological order."""
        return list(self._graph.cached((self, "all"), self._list))

    def containing(self, name: str) -> Normalization | None:
        """The normalization that a node belongs to. No node belongs to two."""
        owners = self._graph.cached(
            (self, "owners"), lambda: {member: found for found in self.all() for member in found._names}
        )
        return owners.get(name)

    def _find_inputs(self) -> list[Normalization]:
        graph = self._graph
        chains = filter(None, (find_chain(graph, parameter) for parameter in graph.parameters))
        return [Normalization(graph, chain.names(graph), "input", chain) for chain in chains]

    def _list(self) -> list[Normalization]:
        self._catch_up()
        inputs, inner = self.inputs(), []
        if not self._matches:
            return inputs
        position = self._graph.position()
        claimed = {name for found in inputs for name in found._names}
        # A layer norm's scale and shift would pass for a batch norm, so the longer match goes first.
        for anchor in sorted(
            self._matches, key=lambda name: (-len(self._matches[name].names), position[name])
        ):
            kind, names = self._matches[anchor]
            if claimed.isdisjoint(names):
                claimed.update(names)
                inner.append(Normalization(self._graph, sorted(names, key=position.__getitem__), kind))
        return inputs + sorted(inner, key=lambda found: position[found._names[0]])

    def _catch_up(self) -> None:
        stale = set(self._touched)
        for name in self._touched & self._seen_by.keys():
            stale |= self._seen_by[name]
        for anchor in stale & self._seen.keys():
            self._matches.pop(anchor, None)
            for name in self._seen.pop(anchor):
                self._seen_by[name].discard(anchor)
        # Until the search is through, an interrupt must leave all of these to be searched again.
        self._touched.update(stale)
        records = self._graph.records
        for anchor in stale:
            record = records.get(anchor)
            if record is None or record.type not in ANCHORS or record.constant:
                continue
            probe = Probe(self._graph)
            match = match_at(probe, record)
            self._seen[anchor] = probe.seen
            for name in probe.seen:
                self._seen_by[name].add(anchor)
            if match:
                self._matches[anchor] = match
        self._touched.clear()
