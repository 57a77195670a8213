"""The normalizations of a graph. After an edit, only the changed region is searched again."""

from collections import defaultdict

from graphlab.graph.graph import Graph
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.inner.detect import ANCHORS, Match, match_at
from graphlab.normalization.input.detect import find_chain
from graphlab.normalization.normalization import Normalization


class NormalizationCache:
    """Gives the same results as a full search. Inner normalizations are searched for on first use."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._dirty = graph.watch()
        self._dirty.update(graph.records)
        self._matches: dict[str, Match] = {}
        self._visited: dict[str, set[str]] = {}
        """For each anchor, the nodes that its search visited, even if it found nothing."""
        self._visited_by: defaultdict[str, set[str]] = defaultdict(set)

    def inputs(self) -> list[Normalization]:
        """The input normalizations, in the order of the model's inputs."""
        return list(self._graph.cached((self, "inputs"), self._find_inputs))

    def all(self) -> list[Normalization]:
        """The input normalizations, and then the inner ones in topological order."""
        return list(self._graph.cached((self, "all"), self._find_all))

    def containing(self, name: str) -> Normalization | None:
        """The normalization that contains a node. Normalizations never overlap."""
        owners = self._graph.cached(
            (self, "owners"), lambda: {member: found for found in self.all() for member in found._names}
        )
        return owners.get(name)

    def _find_inputs(self) -> list[Normalization]:
        graph = self._graph
        chains = filter(None, (find_chain(graph, parameter) for parameter in graph.parameters))
        return [Normalization(graph, chain.names(graph), "input", chain) for chain in chains]

    def _find_all(self) -> list[Normalization]:
        self._update()
        inputs, inner = self.inputs(), []
        if not self._matches:
            return inputs
        position = self._graph.position()
        claimed = {name for found in inputs for name in found._names}
        # The scale and shift of a layer norm also match a batch norm, so longer matches have priority.
        anchors = sorted(self._matches, key=lambda name: (-len(self._matches[name].names), position[name]))
        for anchor in anchors:
            kind, names = self._matches[anchor]
            if claimed.isdisjoint(names):
                claimed.update(names)
                inner.append(Normalization(self._graph, sorted(names, key=position.__getitem__), kind))
        return inputs + sorted(inner, key=lambda found: position[found._names[0]])

    def _update(self) -> None:
        stale = set(self._dirty)
        for name in self._dirty & self._visited_by.keys():
            stale |= self._visited_by[name]
        for anchor in stale & self._visited.keys():
            self._matches.pop(anchor, None)
            for name in self._visited.pop(anchor):
                self._visited_by[name].discard(anchor)
        # If the search is interrupted, all of these must be searched again next time.
        self._dirty.update(stale)
        records = self._graph.records
        for anchor in stale:
            record = records.get(anchor)
            if record is None or record.type not in ANCHORS or record.constant:
                continue
            query = GraphQuery(self._graph)
            match = match_at(query, record)
            self._visited[anchor] = query.visited
            for name in query.visited:
                self._visited_by[name].add(anchor)
            if match:
                self._matches[anchor] = match
        self._dirty.clear()
