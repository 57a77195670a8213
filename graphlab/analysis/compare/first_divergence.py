"""Finding the node where two models first diverge.

Only edited nodes are candidates. Requesting inner tensors changes OpenVINO's fusions, and in a quantized
model that alone changes values by whole quantization steps. Measured errors only choose among the candidates.
"""

from collections.abc import Container, Iterable
from contextlib import suppress
from typing import NamedTuple

from graphlab.analysis.compare.paired_run import Pair, PairedRun, TensorError
from graphlab.analysis.node_equality import difference
from graphlab.analysis.node_mapping import NodeMapping
from graphlab.edits.validate.quantized_consumers import shared_quantized_layers
from graphlab.edits.validate.state import assigns_by_variable
from graphlab.errors import RunError
from graphlab.graph.graph import ROOTS, NodeRecord, TensorRef
from graphlab.graph.traversal import reachable
from graphlab.opset.traits import RANDOM
from graphlab.runtime.progress import Progress


class Candidate(NamedTuple):
    name: str
    cause: str
    """A phrase that follows the name."""
    pairs: list[Pair]
    """The node's outputs, each with the old tensor that it should equal."""


def first_divergence(run: PairedRun, differing: list[Pair], progress: Progress) -> Candidate | None:
    """The first edited node whose output differs and whose error reaches a `differing` output."""
    graph = run.new.graph
    reaching = _upstream(run, [pair.new for pair in differing])
    found = [candidate for candidate in candidates(run.mapping) if candidate.name in reaching]
    found = [candidate for candidate in found if graph.records[candidate.name].type != "Parameter"] or found
    if not found:
        before = shared_quantized_layers(run.old.graph, run.old.graph.records)
        for name in shared_quantized_layers(graph, graph.sorted(reaching)):
            if run.mapping.pairs.get(name) not in before:
                return Candidate(
                    name, "is quantized, and a second consumer makes OpenVINO compute it wrongly", []
                )
        random = (name for name in graph.sorted(reaching) if graph.records[name].type in RANDOM)
        return next((Candidate(name, "draws random numbers", []) for name in random), None)
    if len(found) > 1:
        with suppress(RunError):
            return _choose(run, found, differing, progress)
    return found[0]


def candidates(mapping: NodeMapping) -> list[Candidate]:
    """The edited nodes that have an old tensor to compare with. A changed weight marks its consumers."""
    graph = mapping.new
    found: dict[str, Candidate] = {}
    weights: dict[str, str] = {}
    for name in graph.sorted(mapping.affected - graph.dangling):
        record = graph.records[name]
        through = next((weights[source] for source, _ in record.sources if source in weights), None)
        if record.constant:
            if own := mapping.changed.get(name, "is new" if name not in mapping.pairs else None):
                weights[name] = f"reads {name!r}, which {own}"
            elif through:
                weights[name] = through
        elif name in mapping.pairs and (through or name in mapping.changed):
            for candidate in _candidates_at(mapping, record, through):
                found.setdefault(candidate.name, candidate)
    return [found[name] for name in graph.sorted(found)]


def _candidates_at(mapping: NodeMapping, record: NodeRecord, weight: str | None) -> Iterable[Candidate]:
    """The changed node, or the inserted nodes if its only change is that it consumes them."""
    graph, was = mapping.new, mapping.old.records[mapping.pairs[record.name]]
    cause = difference(was, record) or weight
    if not difference(was, record) and len(was.sources) == len(record.sources):
        for old, new in zip(was.sources, record.sources, strict=True):
            if mapping.counterpart(new) == old:
                continue
            if new[0] not in mapping.pairs and not graph.records[new[0]].constant:
                yield from _inserted(mapping, Pair(old, new))
            elif record.type in ROOTS:
                yield Candidate(new[0], f"now gives the result that {old[0]!r} gave", [Pair(old, new)])
            else:
                cause = cause or mapping.changed[record.name]
    elif not cause:
        cause = mapping.changed[record.name]
    if cause and record.type in ROOTS:
        yield Candidate(record.sources[0][0], "has other values", [Pair(was.sources[0], record.sources[0])])
    elif cause:
        yield Candidate(record.name, cause, tensor_pairs(mapping, graph.outputs(record.name)))


def _inserted(mapping: NodeMapping, last: Pair) -> Iterable[Candidate]:
    """The new node that replaces an old tensor, and the chain of new nodes between the two."""
    graph, chain = mapping.new, [last.new]
    while (sources := graph.records[chain[-1][0]].sources) and sources[0][0] not in mapping.pairs:
        chain.append(sources[0])
    if not sources or mapping.counterpart(sources[0]) != last.old:
        chain = chain[:1]
    for ref in chain:
        yield Candidate(ref[0], f"is a new {graph.records[ref[0]].type}", [Pair(last.old, ref)])


def tensor_pairs(mapping: NodeMapping, refs: Iterable[TensorRef]) -> list[Pair]:
    return [Pair(old, ref) for ref in refs if (old := mapping.counterpart(ref))]


def _upstream(run: PairedRun, refs: Iterable[TensorRef], stop: Container[TensorRef] = ()) -> set[str]:
    """The nodes that these tensors depend on, including bodies. Tensors in `stop` are not followed."""
    graph = run.new.graph
    assigns = assigns_by_variable(graph) if run.step else {}

    def producers(name: str) -> list[str]:
        if graph.records[name].type == "ReadValue" and assigns:
            initial = [source for source, _ in graph.records[name].sources]
            return [*initial, *assigns.get(graph.records[name].op.get_variable_id(), ())]
        roots = [inner for inner in graph.order(name) if graph.records[inner].type in ROOTS]
        return [ref[0] for each in (name, *roots) for ref in graph.records[each].sources if ref not in stop]

    return set(reachable((ref[0] for ref in refs if ref not in stop), producers))


def _input_pairs(mapping: NodeMapping, name: str) -> list[Pair]:
    """The nearest tensors before a node that both models have and that an earlier edit may have changed."""
    records = mapping.new.records

    def affected_inputs(node: str) -> list[TensorRef]:
        return [r for r in records[node].sources if not records[r[0]].constant and r[0] in mapping.affected]

    refs = reachable(affected_inputs(name), lambda r: () if mapping.counterpart(r) else affected_inputs(r[0]))
    return tensor_pairs(mapping, (ref for ref in refs if records[ref[0]].type != "Parameter"))


def _choose(run: PairedRun, found: list[Candidate], differing: list[Pair], progress: Progress) -> Candidate:
    inputs = {candidate.name: _input_pairs(run.mapping, candidate.name) for candidate in found}
    pairs = dict.fromkeys(pair for candidate in found for pair in (*inputs[candidate.name], *candidate.pairs))
    errors = run.errors(list(pairs), progress)
    # One edit may cancel another, as in folding. Nodes before a tensor that agrees are ruled out.
    disagreed = {pair.new for pair, error in errors.items() if not error.agree}
    agreed = {pair.new for pair in errors} - disagreed
    reaching = _upstream(run, [pair.new for pair in differing], () if run.step else agreed)
    diverging = [c for c in found if c.name in reaching and not all(errors[pair].agree for pair in c.pairs)]
    if diverging and all(errors[pair].agree for pair in inputs[diverging[0].name]):
        return diverging[0]
    if confirmed := _diverging_in_isolation(run, diverging, inputs, errors):
        return confirmed[0]
    # Each edit alone is within the tolerance. Take the first whose error is within 10x of the largest.
    close = [c for c in found if c.pairs and all(errors[pair].agree for pair in c.pairs)]
    sizes = [max(errors[pair].relative for pair in candidate.pairs) for candidate in close]
    return next((c for c, size in zip(close, sizes, strict=True) if size >= max(sizes) / 10), found[0])


def _diverging_in_isolation(
    run: PairedRun, diverging: list[Candidate], inputs: dict[str, list[Pair]], errors: dict[Pair, TensorError]
) -> list[Candidate]:
    """Earlier rounding errors may have grown, so measure each chain of edited nodes on the old values."""
    names = {candidate.name for candidate in diverging}

    def can_override(pair: Pair) -> bool:
        top_level = run.new.graph.records[pair.new[0]].parent is None
        return top_level and pair.new[0] not in names and errors[pair].error != float("inf")

    shared = [list(filter(can_override, inputs[c.name])) for c in diverging]
    local: dict[Pair, TensorError] = {}
    for batch in run.batches([[*c.pairs, *before] for c, before in zip(diverging, shared, strict=True)]):
        local |= run.measure(
            [pair for number in batch for pair in diverging[number].pairs],
            [pair for number in batch for pair in shared[number]],
        )
    confirmed: set[str] = set()
    for candidate in reversed(diverging):
        consumers = run.new.graph.successors(candidate.name)
        propagates = any(consumer in confirmed or consumer not in names for consumer in consumers)
        if propagates and not all(local[pair].agree for pair in candidate.pairs):
            confirmed.add(candidate.name)
    return [candidate for candidate in diverging if candidate.name in confirmed]
