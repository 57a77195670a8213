"""Mapping the nodes of one model to those of another, and finding what has changed."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cache, cached_property

from graphlab.analysis.node_equality import difference, signature
from graphlab.graph.control_flow import bodies
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.names import input_name, output_name
from graphlab.graph.traversal import reachable
from graphlab.opset.traits import CONTROL_FLOW


class NodeMapping:
    """`pairs` maps the name of each matched new node to its old name. Results are included."""

    def __init__(self, old: Graph, new: Graph, pairs: dict[str, str]) -> None:
        self.old, self.new, self.pairs = old, new, pairs
        self.added = [name for name in new.all_nodes() if name not in pairs]
        kept = set(pairs.values())
        self.removed = [name for name in old.all_nodes() if name not in kept]
        self.changed: dict[str, str] = {}
        """For each node whose computation has changed, a phrase that follows its name and says how."""
        for name in new.all_nodes():
            if name in pairs and (how := self._change(old.records[pairs[name]], new.records[name])):
                self.changed[name] = how

    def _change(self, old: NodeRecord, new: NodeRecord) -> str | None:
        if how := difference(old, new):
            return how
        if len(old.sources) != len(new.sources):
            return f"now has {len(new.sources)} inputs, and had {len(old.sources)}"
        for was, now in zip(old.sources, new.sources, strict=True):
            if self.counterpart(now) != was:
                return f"now reads {_tensor_name(now)!r} in place of {_tensor_name(was)!r}"
        return None

    def counterpart(self, ref: TensorRef) -> TensorRef | None:
        """The corresponding tensor of the old model, if there is one."""
        old = self.pairs.get(ref[0])
        exists = old is not None and ref[1] < self.old.records[old].op.get_output_size()
        return (self.pairs[ref[0]], ref[1]) if exists else None

    def __len__(self) -> int:
        return len(self.added) + len(self.removed) + len(self.changed)

    @cached_property
    def affected(self) -> set[str]:
        """The new nodes whose values may differ. All other nodes compute the same values as before."""

        def dependents(name: str) -> Iterator[str]:
            record = self.new.records[name]
            yield from self.new.successors(name)
            if record.type == "Result" and record.parent:
                yield record.parent
            if record.type in CONTROL_FLOW:
                yield from (n for n in self.new.order(name) if self.new.records[n].type == "Parameter")

        return set(reachable([*self.added, *self.changed], dependents))


def _tensor_name(ref: TensorRef) -> str:
    return f"{ref[0]}:{ref[1]}" if ref[1] else ref[0]


def match_history(old: Graph, new: Graph, loaded_names: Mapping[str, str]) -> NodeMapping:
    """Map a model to its own original, by the names that the nodes had when it was loaded."""
    pairs = {name: was for name, was in loaded_names.items() if name in new.records and was in old.records}
    return NodeMapping(old, new, pairs)


def match_files(old: Graph, new: Graph) -> NodeMapping:
    """Match by name and by structure, and keep the mapping with fewer changes: generated names mislead."""
    signatures = cache(signature)
    by_name = _Matcher(old, new, signatures).match(trust_names=True)
    if not len(by_name):
        return by_name
    return min(by_name, _Matcher(old, new, signatures).match(trust_names=False), key=len)


class _Matcher:
    """Matches the unambiguous nodes first, and then propagates the matches along the edges."""

    def __init__(self, old: Graph, new: Graph, signatures: Callable[[NodeRecord], Hashable]) -> None:
        self._old, self._new, self._signature = old, new, signatures
        self._pairs: dict[str, str] = {}
        self._taken: set[str] = set()
        self._queue: deque[str] = deque()

    def match(self, *, trust_names: bool) -> NodeMapping:
        self._match_inputs_and_outputs()
        if trust_names:
            self._match_names()
        else:
            self._match_unique_weights()
        self._propagate(self._signature)
        self._propagate(lambda record: record.type)
        self._match_names()
        self._propagate(self._signature)
        self._match_replacements()
        return NodeMapping(self._old, self._new, self._pairs)

    def _pair(self, old: str, new: str) -> None:
        if new not in self._pairs and old not in self._taken:
            self._pairs[new] = old
            self._taken.add(old)
            self._queue.append(new)

    def _match_inputs_and_outputs(self) -> None:
        old, new = self._old, self._new
        for olds, news, name_of in (
            (old.parameters, new.parameters, input_name),
            (old.results, new.results, output_name),
        ):
            named = {name_of(old, name): name for name in olds}
            for name in news:
                if (was := named.get(name_of(new, name))) is not None:
                    self._pair(was, name)
            if len(olds) == len(news):
                left = [name for name in olds if name not in self._taken]
                for was, name in zip(left, [name for name in news if name not in self._pairs], strict=True):
                    self._pair(was, name)

    def _match_names(self) -> None:
        for name, record in self._new.records.items():
            was = self._old.records.get(name)
            if was and "Result" not in (was.type, record.type):
                self._pair(name, name)

    def _match_unique_weights(self) -> None:
        olds, news = (
            _grouped((self._signature(r), r.name) for r in graph.records.values() if r.type == "Constant")
            for graph in (self._old, self._new)
        )
        for key, names in news.items():
            if len(names) == 1 and len(olds.get(key, ())) == 1:
                self._pair(olds[key][0], names[0])

    def _propagate(self, key_of: Callable[[NodeRecord], Hashable]) -> None:
        """Match similar neighbours of matched nodes. Ambiguous ones wait until no others remain."""
        self._queue = deque(self._pairs)
        ambiguous: deque[tuple[list[str], list[str]]] = deque()
        while self._queue or ambiguous:
            if not self._queue:
                olds, news = ambiguous.popleft()
                olds = self._old.sorted(name for name in olds if name not in self._taken)
                news = self._new.sorted(name for name in news if name not in self._pairs)
                if olds and news:
                    self._pair(olds[0], news[0])
                    ambiguous.append((olds, news))
                continue
            name = self._queue.popleft()
            around = _neighbours(self._new, name)
            after = _grouped(((at, key_of(r)), r.name) for at, r in around if r.name not in self._pairs)
            around = _neighbours(self._old, self._pairs[name]) if after else iter(())
            before = _grouped(((at, key_of(r)), r.name) for at, r in around if r.name not in self._taken)
            for key, news in after.items():
                if len(olds := before.get(key, [])) == len(news) == 1:
                    self._pair(olds[0], news[0])
                elif olds:
                    ambiguous.append((olds, news))

    def _match_replacements(self) -> None:
        """Match nodes of different types that have the same first producer and a common consumer."""
        for name in list(self._pairs):
            sources = zip(
                self._old.records[self._pairs[name]].sources, self._new.records[name].sources, strict=False
            )
            for (was, _), (now, _) in sources:
                old, new = self._old.records[was].sources, self._new.records[now].sources
                if old and new and self._pairs.get(new[0][0]) == old[0][0]:
                    self._pair(was, now)


def _grouped(items: Iterable[tuple[Hashable, str]]) -> dict[Hashable, list[str]]:
    groups = defaultdict(list)
    for key, name in items:
        groups[key].append(name)
    return groups


def _neighbours(graph: Graph, name: str) -> Iterator[tuple[Hashable, NodeRecord]]:
    """The adjacent nodes, each with a key that says how it is connected."""
    record = graph.records[name]
    for port, (source, index) in enumerate(record.sources):
        yield ("source", port, index), graph.records[source]
    for consumer, ports in graph.successors(name).items():
        for port, edge in ports.items():
            yield ("consumer", port, edge["out_port"]), graph.records[consumer]
    if record.type in CONTROL_FLOW:
        for number, body in enumerate(bodies(record.op)):
            for index, op in enumerate([*body.get_parameters(), *body.get_results()]):
                if inner := graph.records.get(op.get_friendly_name()):
                    yield ("body", number, index), inner
    if record.type == "ReadValue":
        for sink in graph.model.get_sinks():
            if sink.get_variable_id() == record.op.get_variable_id():
                yield "state", graph.records[sink.get_friendly_name()]
