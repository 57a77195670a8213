"""The normalizations of a graph. After an edit, only the changed region is searched again."""

from collections import defaultdict

from graphlab.graph.graph import Graph
from graphlab.graph.placeholder import Placeholder
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.inner.detect import ANCHORS, Match, match_at
from graphlab.normalization.input.detect import find_chain, unrecognized_arithmetic
from graphlab.normalization.normalization import Normalization

NEEDS_WEIGHTS = "Normalizations cannot be found without the weights."


class NormalizationCache:
    """Gives the same results as a full search. Inner normalizations are searched for on first use."""

    def __init__(self, graph: Graph, *, version_1: bool = False) -> None:
        self._graph, self.version_1 = graph, version_1
        self.without_weights = any(isinstance(record.op, Placeholder) for record in graph.records.values())
        """Whether the model is open for viewing only, so that nothing can be found."""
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

    def match_of(self, found: Normalization) -> Match:
        """The match behind one of the present inner normalizations."""
        matches = (self._matches[name] for name in found._names if name in self._matches)
        return next(match for match in matches if set(match.names) == set(found._names))

    def unrecognized(self, parameter: str) -> str | None:
        """A clause that names arithmetic on an input that belongs to no normalization, if there is some."""
        chains = (each._chain for each in self.inputs() if each._chain)
        chain = next((each for each in chains if each.parameter == parameter), None)

        def is_inner(name: str) -> bool:
            found = self.containing(name)
            # Without another one, a scale and a shift here may well be the input's normalization.
            return found is not None and found.kind != "input" and bool(chain or found.kind != "batch")

        return unrecognized_arithmetic(self._graph, parameter, chain, is_inner)

    def _find_inputs(self) -> list[Normalization]:
        graph = self._graph
        parameters = [] if self.without_weights else graph.parameters
        chains = (find_chain(graph, name, version_1=self.version_1) for name in parameters)
        return [Normalization(graph, chain.names(graph), "input", chain) for chain in chains if chain]

    def _find_all(self) -> list[Normalization]:
        if self.without_weights:
            return []
        self._update()
        inputs, inner = self.inputs(), []
        if not self._matches:
            return inputs
        position = self._graph.position()
        claimed = {name for found in inputs for name in found._names}
        # The scale and shift of a layer norm also match a batch norm, so longer matches have priority.
        anchors = sorted(self._matches, key=lambda name: (-len(self._matches[name].names), position[name]))
        for anchor in anchors:
            kind, names, _ = self._matches[anchor]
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
