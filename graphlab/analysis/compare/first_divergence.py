"""The node where two models part.

Only a node that was edited can be blamed, whatever the numbers say: asking OpenVINO for inner tensors
changes its fusions, and in a quantized model that alone moves values by whole steps. Numbers only choose
among the edited nodes.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from graphlab.analysis.compare.paired_run import Gap, Pair, Trial
from graphlab.errors import RunError
from graphlab.graph.graph import ROOTS, Graph, NodeRecord, TensorRef
from graphlab.opset.traits import CONTROL_FLOW, RANDOM
from graphlab.runtime.node_equality import difference
from graphlab.runtime.node_mapping import Matching
from graphlab.runtime.progress import Progress


class Suspect(NamedTuple):
    name: str
    cause: str
    """Words that follow the name."""
    pairs: list[Pair]
    """The node's outputs, each with the old tensor that it should equal."""


def first_divergence(trial: Trial, differing: list[Pair], progress: Progress) -> Suspect | None:
    """The first edited node whose output differs, and whose difference lasts until one of these outputs."""
    graph, ends = trial.new.graph, [pair.new for pair in differing]
    reaching = _upstream(graph, ends, lambda ref: False)
    found = [suspect for suspect in suspects(trial.matching) if suspect.name in reaching]
    found = [suspect for suspect in found if graph.records[suspect.name].type != "Parameter"] or found
    if not found:
        return _unedited_cause(graph, reaching)
    if len(found) > 1:
        with suppress(RunError):
            return _weigh(trial, found, differing, progress)
    return found[0]


def suspects(matching: Matching) -> list[Suspect]:
    """The edited nodes that have something to be compared with. A changed weight counts for its consumers."""
    graph = matching.new
    found: dict[str, Suspect] = {}
    weights: dict[str, str] = {}
    for name in graph.sorted(matching.affected - graph.dangling):
        record = graph.records[name]
        through = next((weights[source] for source, _ in record.sources if source in weights), None)
        if record.constant:
            if own := matching.changed.get(name, "is new" if name not in matching.pairs else None):
                weights[name] = f"reads {name!r}, which {own}"
            elif through:
                weights[name] = through
        elif name in matching.pairs and (through or name in matching.changed):
            for suspect in _around(matching, record, through):
                found.setdefault(suspect.name, suspect)
    return [found[name] for name in graph.sorted(found)]


def _around(matching: Matching, record: NodeRecord, weight: str | None) -> Iterable[Suspect]:
    """A changed node itself; or, if it only reads new nodes in place of old tensors, those new nodes."""
    graph, was = matching.new, matching.old.records[matching.pairs[record.name]]
    cause = difference(was, record) or weight
    if not difference(was, record) and len(was.sources) == len(record.sources):
        for old, new in zip(was.sources, record.sources, strict=True):
            if matching.counterpart(new) == old:
                continue
            if new[0] not in matching.pairs and not graph.records[new[0]].constant:
                yield from _inserted(matching, Pair(old, new))
            elif record.type in ROOTS:
                yield Suspect(new[0], f"now gives the result that {old[0]!r} gave", [Pair(old, new)])
            else:
                cause = cause or matching.changed[record.name]
    elif not cause:
        cause = matching.changed[record.name]
    if cause and record.type in ROOTS:
        yield Suspect(record.sources[0][0], "has other values", [Pair(was.sources[0], record.sources[0])])
    elif cause:
        yield Suspect(record.name, cause, _own_pairs(matching, graph.outputs(record.name)))


def _inserted(matching: Matching, last: Pair) -> Iterable[Suspect]:
    """The new node that stands for an old tensor, and the chain of new nodes that leads to it from there."""
    graph, chain = matching.new, [last.new]
    while (sources := graph.records[chain[-1][0]].sources) and sources[0][0] not in matching.pairs:
        chain.append(sources[0])
    if not sources or matching.counterpart(sources[0]) != last.old:
        chain = chain[:1]
    for ref in chain:
        yield Suspect(ref[0], f"is a new {graph.records[ref[0]].type}", [Pair(last.old, ref)])


def _own_pairs(matching: Matching, refs: Iterable[TensorRef]) -> list[Pair]:
    return [Pair(old, ref) for ref in refs if (old := matching.counterpart(ref))]


def _upstream(graph: Graph, refs: Iterable[TensorRef], stops: Callable[[TensorRef], bool]) -> set[str]:
    """The nodes that these tensors depend on, bodies included, without passing a tensor that `stops`."""
    found: set[str] = set()
    stack = list(refs)
    while stack:
        ref = stack.pop()
        if ref[0] in found or stops(ref):
            continue
        found.add(ref[0])
        record = graph.records[ref[0]]
        stack += record.sources
        if record.type in CONTROL_FLOW:
            inner = (graph.records[name] for name in graph.order(record.name))
            stack += [root.sources[0] for root in inner if root.type in ROOTS]
    return found


def _entering(matching: Matching, name: str) -> list[Pair]:
    """The nearest tensors before a node that both models have, where an earlier edit may have moved them."""
    graph, found, seen = matching.new, [], set()
    stack = list(graph.records[name].sources)
    while stack:
        ref = stack.pop()
        if ref in seen or graph.records[ref[0]].constant or ref[0] not in matching.affected:
            continue
        seen.add(ref)
        if old := matching.counterpart(ref):
            found.append(Pair(old, ref))
        else:
            stack += graph.records[ref[0]].sources
    return [pair for pair in found if graph.records[pair.new[0]].type != "Parameter"]


def _weigh(trial: Trial, found: list[Suspect], differing: list[Pair], progress: Progress) -> Suspect:
    graph = trial.new.graph
    entering = {suspect.name: _entering(trial.matching, suspect.name) for suspect in found}
    pairs = dict.fromkeys(pair for suspect in found for pair in (*entering[suspect.name], *suspect.pairs))
    gaps = trial.gaps(list(pairs), progress)
    # One edit may make up for another, as folding does. Behind a tensor that agrees, nothing is to blame.
    parted = {pair.new for pair, gap in gaps.items() if not gap.agree}
    agreed = {pair.new for pair in gaps} - parted
    reaching = _upstream(graph, [pair.new for pair in differing], agreed.__contains__)
    apart = [s for s in found if s.name in reaching and not all(gaps[pair].agree for pair in s.pairs)]
    if apart and all(gaps[pair].agree for pair in entering[apart[0].name]):
        return apart[0]
    if guilty := _differing_by_themselves(trial, apart, entering, gaps):
        return guilty[0]
    # Every edit is within the tolerance by itself. Blame the first whose error is of the largest order.
    close = [s for s in found if s.pairs and all(gaps[pair].agree for pair in s.pairs)]
    sizes = [max(gaps[pair].relative for pair in suspect.pairs) for suspect in close]
    return next((s for s, size in zip(close, sizes, strict=True) if size >= max(sizes) / 10), found[0])


def _differing_by_themselves(
    trial: Trial, apart: list[Suspect], entering: dict[str, list[Pair]], gaps: dict[Pair, Gap]
) -> list[Suspect]:
    """Rounding may have grown on the way. So feed each stretch of edited nodes the old model's values."""
    names = {suspect.name for suspect in apart}
    levelled = [
        [
            pair
            for pair in entering[s.name]
            if pair.new[0] not in names and _can_level(trial, pair, gaps[pair])
        ]
        for s in apart
    ]
    local: dict[Pair, Gap] = {}
    for batch in trial.batches([[*s.pairs, *before] for s, before in zip(apart, levelled, strict=True)]):
        local |= trial.measure(
            [pair for number in batch for pair in apart[number].pairs],
            [pair for number in batch for pair in levelled[number]],
        )
    guilty: set[str] = set()
    for suspect in reversed(apart):
        lasts = any(
            consumer in guilty or consumer not in names
            for consumer in trial.new.graph.successors(suspect.name)
        )
        if lasts and not all(local[pair].agree for pair in suspect.pairs):
            guilty.add(suspect.name)
    return [suspect for suspect in apart if suspect.name in guilty]


def _can_level(trial: Trial, pair: Pair, gap: Gap) -> bool:
    at_top = trial.new.graph.records[pair.new[0]].parent is None
    return at_top and gap.error != float("inf")


def _unedited_cause(graph: Graph, reaching: set[str]) -> Suspect | None:
    for name in graph.sorted(reaching):
        if graph.records[name].type in RANDOM:
            return Suspect(name, "draws random numbers", [])
    return None
