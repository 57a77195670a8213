"""Which node of one model is which node of another, and what has changed between them."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cache, cached_property

from graphlab.graph.control_flow import bodies
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.names import input_name, output_name
from graphlab.opset.traits import CONTROL_FLOW
from graphlab.runtime.node_equality import difference, signature


class Matching:
    """`pairs` gives the old name of each new node that has one, Results included."""

    def __init__(self, old: Graph, new: Graph, pairs: dict[str, str]) -> None:
        self.old, self.new, self.pairs = old, new, pairs
        self.added = [name for name in new.all_nodes() if name not in pairs]
        kept = set(pairs.values())
        self.removed = [name for name in old.all_nodes() if name not in kept]
        self.changed: dict[str, str] = {}
        """What has become of each node that computes something else now, in words that follow its name."""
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
                return f"now reads {_spell(now)!r} in place of {_spell(was)!r}"
        return None

    def counterpart(self, ref: TensorRef) -> TensorRef | None:
        """The same output of the old node, if there is one."""
        old = self.pairs.get(ref[0])
        return (
            (old, ref[1]) if old is not None and ref[1] < self.old.records[old].op.get_output_size() else None
        )

    def __len__(self) -> int:
        return len(self.added) + len(self.removed) + len(self.changed)

    @cached_property
    def affected(self) -> set[str]:
        """The new nodes whose values may differ. All others provably compute what they did."""
        found = {*self.added, *self.changed}
        stack = list(found)
        while stack:
            record = self.new.records[stack.pop()]
            reached = set(self.new.successors(record.name))
            if record.type == "Result" and record.parent:
                reached.add(record.parent)
            if record.type in CONTROL_FLOW:
                reached.update(
                    n for n in self.new.order(record.name) if self.new.records[n].type == "Parameter"
                )
            stack += reached - found
            found |= reached
        return found


def _spell(ref: TensorRef) -> str:
    return f"{ref[0]}:{ref[1]}" if ref[1] else ref[0]


def match_history(old: Graph, new: Graph, loaded_names: Mapping[str, str]) -> Matching:
    """For a model and its own original, where names are identity."""
    pairs = {name: was for name, was in loaded_names.items() if name in new.records and was in old.records}
    return Matching(old, new, pairs)


def match_files(old: Graph, new: Graph) -> Matching:
    """Converters number their names, so equal names may mislead. The pairing that finds less change wins."""
    signatures = cache(signature)
    by_name = _Pairing(old, new, signatures).matching(trust_names=True)
    if not len(by_name):
        return by_name
    return min(by_name, _Pairing(old, new, signatures).matching(trust_names=False), key=len)


class _Pairing:
    """Pairs the nodes that are beyond doubt, and spreads from them along the edges."""

    def __init__(self, old: Graph, new: Graph, signatures: Callable[[NodeRecord], Hashable]) -> None:
        self._old, self._new, self._signature = old, new, signatures
        self._pairs: dict[str, str] = {}
        self._taken: set[str] = set()
        self._fresh: deque[str] = deque()

    def matching(self, *, trust_names: bool) -> Matching:
        self._interface()
        if trust_names:
            self._namesakes()
        else:
            self._unique_weights()
        self._spread(self._signature)
        self._spread(lambda record: record.type)
        self._namesakes()
        self._spread(self._signature)
        self._replacements()
        return Matching(self._old, self._new, self._pairs)

    def _pair(self, old: str, new: str) -> None:
        if new not in self._pairs and old not in self._taken:
            self._pairs[new] = old
            self._taken.add(old)
            self._fresh.append(new)

    def _interface(self) -> None:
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

    def _namesakes(self) -> None:
        for name, record in self._new.records.items():
            was = self._old.records.get(name)
            if was and "Result" not in (was.type, record.type):
                self._pair(name, name)

    def _unique_weights(self) -> None:
        olds, news = (
            _grouped((self._signature(e), e.name) for e in graph.records.values() if e.type == "Constant")
            for graph in (self._old, self._new)
        )
        for key, names in news.items():
            if len(names) == 1 and len(olds.get(key, ())) == 1:
                self._pair(olds[key][0], names[0])

    def _spread(self, likeness: Callable[[NodeRecord], Hashable]) -> None:
        """Pair like nodes that stand in the same place beside a pair. Where several do, only when stuck."""
        self._fresh = deque(self._pairs)
        doubtful: deque[tuple[list[str], list[str]]] = deque()
        while self._fresh or doubtful:
            if not self._fresh:
                olds, news = doubtful.popleft()
                olds = self._old.sorted(name for name in olds if name not in self._taken)
                news = self._new.sorted(name for name in news if name not in self._pairs)
                if olds and news:
                    self._pair(olds[0], news[0])
                    doubtful.append((olds, news))
                continue
            name = self._fresh.popleft()
            around = _neighbours(self._new, name)
            after = _grouped(((at, likeness(e)), e.name) for at, e in around if e.name not in self._pairs)
            around = _neighbours(self._old, self._pairs[name]) if after else iter(())
            before = _grouped(((at, likeness(e)), e.name) for at, e in around if e.name not in self._taken)
            for key, news in after.items():
                if len(olds := before.get(key, [])) == len(news) == 1:
                    self._pair(olds[0], news[0])
                elif olds:
                    doubtful.append((olds, news))

    def _replacements(self) -> None:
        """Pair nodes of different types that have the same first source, and a consumer in common."""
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
    """The nodes next to this one, each with the place where it stands."""
    record = graph.records[name]
    for port, (source, index) in enumerate(record.sources):
        yield ("source", port, index), graph.records[source]
    for consumer, ports in graph.successors(name).items():
        for port, edge in ports.items():
            yield ("reader", port, edge["out_port"]), graph.records[consumer]
    if record.type in CONTROL_FLOW:
        for number, body in enumerate(bodies(record.op)):
            for index, op in enumerate([*body.get_parameters(), *body.get_results()]):
                if inner := graph.records.get(op.get_friendly_name()):
                    yield ("body", number, index), inner
    if record.type == "ReadValue":
        for sink in graph.model.get_sinks():
            if sink.get_variable_id() == record.op.get_variable_id():
                yield "state", graph.records[sink.get_friendly_name()]
