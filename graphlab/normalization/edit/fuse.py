"""`fuse_normalization`: OpenVINO's operator in place of each decomposed inner normalization."""

from typing import Any, NamedTuple

import numpy as np

from graphlab.edits.history import History
from graphlab.edits.ops import targets as target_lists
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditError, EditRejected
from graphlab.graph.graph import TensorRef
from graphlab.normalization.cache import NormalizationCache
from graphlab.normalization.edit.fuse_batch_norm import fuse_batch_norm
from graphlab.normalization.edit.replacement import Replacement, data_ends
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.inner.decomposed import NormCore
from graphlab.normalization.inner.detect import Match
from graphlab.normalization.inner.formula import InnerFormula, NotFusable, inner_formula
from graphlab.normalization.normalization import Kind, Normalization
from graphlab.text import format_bytes


class Outcome(NamedTuple):
    """What became of one normalization, which is named by its last node."""

    name: str
    kind: Kind
    into: str | None
    """The node that computes it now."""
    text: str
    """What it became, or why it stayed."""


def fuse_normalization(history: History, cache: NormalizationCache, targets: Any = None) -> list[Outcome]:
    """If nothing can be fused, no edit is recorded."""
    history.require_valid(EditError, "fuse normalizations")
    graph = history.graph
    found = None if targets is None else target_lists.subgraphs(graph, targets)
    what = "the normalizations" if found is None else target_lists.title(found)
    with history.edit(f"fuse {what}") as tx:
        chosen = _chosen(tx, cache, found)
        args = [] if found is None else [target_lists.serialize(graph, found, target_lists.is_list(targets))]
        growth, outcomes = 0, []
        for match, names in [(cache.match_of(each), each._names) for each in chosen]:
            replacement = Replacement(tx, names)
            try:
                if done := _fuse(replacement, match):
                    outcomes.append(Outcome(names[-1], match.kind, *done))
            except NotFusable as obstacle:
                outcomes.append(Outcome(names[-1], match.kind, None, str(obstacle)))
            growth += replacement.growth
        if any(outcome.into for outcome in outcomes):
            tx.record_call("fuse_normalization", *args)
        if growth > 0:
            reason = "the changed weights or scales do not fit their compressed type exactly, or are shared"
            tx.warnings.append(f"The model grew by {format_bytes(growth)}: {reason}.")
    return outcomes


def _chosen(tx: Transaction, cache: NormalizationCache, found: list[list[str]] | None) -> list[Normalization]:
    """The inner normalizations that have a node among the targets."""
    inner = [each for each in cache.all() if each.kind != "input"]
    if found is None:
        return inner
    wanted = {name for names in found for name in names}
    tx.mention(*tx.graph.sorted(wanted))
    chosen = [each for each in inner if not wanted.isdisjoint(each._names)]
    if not chosen:
        is_input = any(cache.containing(name) for name in wanted)
        advice = ", but the input's. Fold that into the first layer instead" if is_input else ""
        raise EditRejected(f"there is no inner normalization there{advice}")
    if len(found) == len(chosen) == 1:
        tx.require_unlocked(*chosen[0]._names)
    return chosen


def _fuse(replacement: Replacement, match: Match) -> tuple[str, str] | None:
    """The node that computes the normalization now, and what it became. None if it is fused already."""
    graph, core, names = replacement.tx.graph, match.core, replacement.names
    types = {graph.records[name].type for name in names}
    if core is None and match.kind == "batch":
        replacement.require_unlocked(*names)
        return fuse_batch_norm(replacement)
    if core is None or (len(core.names) == 1 and match.kind != "group"):
        return None
    if match.kind == "rms":
        raise NotFusable("OpenVINO has no public operator for it, and fuses it when it compiles the model")
    replacement.require_unlocked(*names)
    if match.kind == "group" and "Reshape" in types:
        return _fuse_groups(replacement), "GroupNormalization"
    return _fuse_core(replacement, core)


def _fuse_core(replacement: Replacement, core: NormCore) -> tuple[str, str]:
    """Replaces the statistics and the division. The learned scale and shift after them stay as they are."""
    graph = replacement.tx.graph
    query, members = GraphQuery(graph), set(core.names)
    names = [name for name in replacement.names if name in members]
    # An earlier fusion may have replaced the producer, and the Converts and quantizers after it are members.
    source = data_ends(query, names)[0]
    formula = inner_formula(query, source, names, core.end)
    root, element = formula.root, query.element_type(core.end)
    if (root.floor, root.inside, root.outside or 0).count(0) < 2 or (root.centered and root.floor):
        raise NotFusable("no operator of OpenVINO applies its epsilon in that way")
    if not root.centered and root.outside:
        raise NotFusable("it adds its epsilon after the square root, and NormalizeL2 adds it before")
    data, axes = replacement.converted(source, element), replacement.integers(formula.axes)
    if root.centered:
        mode = "outside_sqrt" if root.outside else "inside_sqrt"
        epsilon = root.outside or root.inside
        fused = replacement.add("mvn", data, axes, normalize_variance=True, eps=epsilon, eps_mode=mode)
    else:
        mode = "max" if root.floor else "add"
        fused = replacement.add("normalize_l2", data, axes, eps=root.floor or root.inside, eps_mode=mode)
    record, output = graph.records[fused[0]], fused
    for operator, values, neutral in ("multiply", formula.scale, 1), ("add", formula.shift, 0):
        if values.size > 1 or not np.allclose(values, neutral, rtol=1e-6, atol=0):
            output = replacement.add(operator, output, replacement.constant(values, element))
    replacement.finish(source, core.end, output)
    return record.name, record.type


def _fuse_groups(replacement: Replacement) -> str:
    query, names = GraphQuery(replacement.tx.graph), replacement.names
    source, end = data_ends(query, names)
    formula = inner_formula(query, source, names, end)
    root, element = formula.root, query.element_type(source)
    if not root.centered or root.floor or root.outside or not root.inside:
        raise NotFusable("GroupNormalization needs an epsilon that is added under the square root")
    if any(
        query.element_type((name, 0)) != element
        for name in names
        if query.graph.records[name].type == "Convert"
    ):
        raise NotFusable("it changes its precision on the way")
    vectors = _per_channel(formula, query.shape(source) or ())
    learned = [_last_constant(query, names, types) for types in (("Multiply", "Divide"), ("Add", "Subtract"))]
    scale, shift = (replacement.constant(vectors[at], element, like=learned[at]) for at in (0, 1))
    attrs = {"num_groups": formula.groups, "epsilon": root.inside}
    return replacement.finish(
        source, end, replacement.add("group_normalization", source, scale, shift, **attrs)
    )


def _per_channel(formula: InnerFormula, shape: tuple[int | None, ...]) -> list[np.ndarray]:
    per_channel = (1, shape[1] or 0, *[1] * (len(shape) - 2))
    try:
        return [np.broadcast_to(values, per_channel).ravel() for values in (formula.scale, formula.shift)]
    except ValueError:
        raise NotFusable("its scale or shift varies within a channel") from None


def _last_constant(query: GraphQuery, names: list[str], types: tuple[str, ...]) -> TensorRef | None:
    records = (query.producer((name, 0)) for name in reversed(names))
    pairs = (query.operands(record) for record in records if record.type in types)
    return next((pair[1] for pair in pairs if pair), None)
