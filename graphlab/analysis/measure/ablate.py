"""`ablate`: the score after one edit, for each of many targets."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from statistics import median_low
from typing import Any, NamedTuple

from graphlab.analysis.measure.branches import Edited
from graphlab.analysis.measure.metrics import Metric
from graphlab.analysis.measure.scorer import Options, Scorer, headline
from graphlab.analysis.measure.sweep import Sweep, Trial
from graphlab.analysis.tables import Report, Table
from graphlab.errors import GraphlabError, GraphlabWarning, RunError, warn
from graphlab.graph import lookup
from graphlab.graph.graph import Graph
from graphlab.graph.handles import Node, Subgraph, Tensor
from graphlab.runtime.datasets.dataset import Source
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.progress import Progress
from graphlab.text import join_names, plural

_SHOWN, _SHOWN_REFUSALS = 40, 3


class Ablation(Report, Mapping[str, float]):
    """The score after each target's edit, by the target's name, the best first.

    `baseline` is the score without an edit. `refused` gives the reason for each target that could not be
    edited or run. After an interrupt, `remaining` lists the targets that were not tried.

    >>> ablation = gl.example().ablate(["relu1", "skip"], *gl.example_data(8))
    >>> list(ablation), list(ablation.refused), ablation.baseline
    (['relu1'], ['skip'], 1.0)
    """

    def __init__(
        self,
        scores: Mapping[str, float],
        baseline: float,
        refused: dict[str, str],
        nodes: dict[str, tuple[str, ...]],
        metric: Metric,
        verdict: str,
        notes: list[str],
    ) -> None:
        sign = -1 if metric.higher_is_better else 1
        order = sorted(scores, key=lambda name: (math.isnan(scores[name]), sign * scores[name]))
        self._scores, self._metric = {name: scores[name] for name in order}, metric
        self.baseline, self.refused, self.verdict, self.notes = baseline, refused, verdict, notes
        self.metric, self.higher_is_better = metric.name, metric.higher_is_better
        self.nodes = nodes
        """The names of each target's nodes."""
        self.remaining = [name for name in nodes if name not in scores and name not in refused]

    def __getitem__(self, target: Any) -> float:
        return self._scores[getattr(target, "name", target)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._scores)

    def __len__(self) -> int:
        return len(self._scores)

    def _parts(self) -> list[str | Table]:
        shown = [*list(self)[: _SHOWN - 10], *list(self)[-10:]] if len(self) > _SHOWN else list(self)
        text, relative = self._metric.format, math.isfinite(self.baseline)
        changes = [self[name] - self.baseline for name in shown]
        rows = [
            [name, text(self[name]), *[("+" if change > 0 else "") + text(change)] * relative]
            for name, change in zip(shown, changes, strict=True)
        ]
        harm = [max(0, -c if self.higher_is_better else c) if math.isfinite(c) else 0 for c in changes]
        headings = ["Target", self._metric.label, *["Change"] * relative]
        parts: list[str | Table] = [self.verdict]
        if rows:
            parts.append(Table(headings, "<>" + ">" * relative, rows, harm if relative else ()))
        if len(shown) < len(self):
            parts.append(
                f"The table leaves out {plural(len(self) - len(shown), 'target')} before the worst 10."
            )
        refusals = list(self.refused.items())
        parts += [f"{name!r} has no score. {reason}" for name, reason in refusals[:_SHOWN_REFUSALS]]
        if rest := [name for name, _ in refusals[_SHOWN_REFUSALS:]]:
            parts.append(f"Also without a score: {join_names(rest)}.")
        return [*parts, *self.notes]


class Target(NamedTuple):
    name: str
    nodes: tuple[str, ...]
    resolve: Callable[[Graph], Any]
    """The target as a handle of another session's graph."""


def resolve_targets(graph: Graph, targets: Any) -> list[Target]:
    """The distinct targets. A list among them is one target, named after all its members."""
    several = isinstance(targets, Iterable) and not isinstance(targets, str | Subgraph)
    found: dict[str, Target] = {}
    for target in (_target(graph, each) for each in (targets if several else [targets])):
        if found.setdefault(target.name, target).nodes != target.nodes:
            raise RunError(f"Cannot ablate: two different targets have the name {target.name!r}.")
    if not found:
        raise RunError("Cannot ablate: there are no targets.")
    return list(found.values())


def _target(graph: Graph, target: Any) -> Target:
    if isinstance(target, Iterable) and not isinstance(target, str | Subgraph):
        members = resolve_targets(graph, target)
        nodes = tuple(graph.sorted(node for member in members for node in member.nodes))
        name = ", ".join(member.name for member in members)
        return Target(name, nodes, lambda other: [member.resolve(other) for member in members])
    nodes = lookup.subgraph(graph, target)._names
    if isinstance(target, Tensor):
        return Target(target.name, nodes, lambda other: lookup.tensor(other, target))
    if isinstance(target, Subgraph):
        return Target(target.name, nodes, lambda other: lookup.subgraph(other, target))
    name = target if isinstance(target, str) else target.name
    if len(nodes) > 1:
        return Target(name, nodes, lambda other: lookup.subgraph(other, name))
    return Target(name, nodes, lambda other: Node(other, nodes[0]))


def ablate(
    runtime: SessionRuntime,
    targets: list[Target],
    edit: Callable[[Target], Edited],
    source: Source,
    options: Options,
    progress: Progress,
) -> Ablation:
    """`edit` gives a copy of the model that is edited at a target."""
    progress(0.0, "Reading the inputs")
    scorer = Scorer(runtime, source, options)
    sweep = Sweep(scorer, len(targets), progress)
    totals, refused = sweep.totals, sweep.refused
    converted: dict[str, list[str]] = {}
    position = runtime.graph.position()
    try:
        for number, target in enumerate(
            sorted(targets, key=lambda target: _place(runtime.graph, target, position)), 1
        ):
            sweep.report(f"Trying {target.name!r} ({number} of {len(targets)})")
            try:
                with warnings.catch_warnings(action="ignore", category=GraphlabWarning):
                    edited = edit(target)
                    variant = scorer.variant(edited.runtime)
                    if variant.runner.origins != scorer.current.runner.origins:
                        converted[target.name] = list(scorer.conditions({target.name: variant}))
            except GraphlabError as error:
                refused[target.name] = str(error)
            else:
                sweep.add(Trial(target.name, variant, edited))
        sweep.finish()
        progress(1.0, "Done")
    except KeyboardInterrupt:
        with suppress(KeyboardInterrupt):
            sweep.finish_if_quick()
    conditions = dict.fromkeys([*scorer.state_conditions(), *scorer.conditions({"current": scorer.current})])
    conditions |= {text: None for name in totals for text in converted.get(name, ())}
    baseline = scorer.score(sweep.baseline)
    subject = scorer.subject(sweep.baseline.samples)
    if math.isinf(baseline) and scorer.reference:
        result = f"{subject}, after each edit. Before these edits, the outputs are identical."
    else:
        result = f"{subject} is {scorer.metric.format(baseline)} before any of these edits."
    if interrupted := (tried := len(totals) + len(refused)) < len(targets):
        result += f" The sweep was interrupted after {tried:,} of {plural(len(targets), 'target')}."
    scores = {target.name: scorer.score(totals[target.name]) for target in targets if target.name in totals}
    if len(scores) > 1 and len(set(scores.values())) == 1:
        result += " All edits give the same score, so their order means nothing."
        result += " The metric SQNR shows smaller differences." * (scorer.metric.needs == "labels")
    notes = list(scorer.notes({"current": sweep.baseline} | totals))
    nodes = {target.name: target.nodes for target in targets}
    ablation = Ablation(
        scores,
        baseline,
        refused,
        nodes,
        scorer.metric,
        headline([*scorer.nan_conditions({"current": sweep.baseline} | totals), *conditions], result),
        notes,
    )
    if interrupted:
        warn(
            GraphlabWarning(
                f"The sweep was interrupted. Not tried: {join_names(ablation.remaining)}.", code="interrupted"
            )
        )
    return ablation


def _place(graph: Graph, target: Target, position: Mapping[str, int]) -> int:
    """Where most of the target is. Weights and states may come anywhere before their consumers."""
    names = [name for name in target.nodes if not graph.records[name].constant]
    names = (
        names or graph.sorted(n for n in graph.downstream(target.nodes) if not graph.records[n].constant)[:1]
    )
    return median_low([position[name] for name in names] or [0])
