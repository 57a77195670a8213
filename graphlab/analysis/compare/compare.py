"""Running two models on equivalent inputs, and comparing what they give."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from graphlab.analysis.compare.first_divergence import first_divergence, suspects
from graphlab.analysis.compare.metrics import Distance, distance
from graphlab.analysis.compare.paired_run import Pair, Trial
from graphlab.analysis.compare.result import Comparison
from graphlab.analysis.diff import matching_of
from graphlab.errors import GraphlabError, RunError
from graphlab.graph.graph import ROOTS, Graph, TensorRef
from graphlab.graph.handles import Node
from graphlab.graph.names import input_name, interface, resolve_name
from graphlab.opset.traits import RANDOM
from graphlab.runtime.compute import output_refs, settings_for
from graphlab.runtime.inputs.adapt import Origins, adapted, old_feed, same_inputs, through_normalization
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.node_mapping import Matching
from graphlab.runtime.progress import Progress, part_of, silent
from graphlab.runtime.run import output_names

__all__ = ["Comparison", "compare", "node_errors"]


def compare(
    runtime: SessionRuntime,
    inputs: Any = None,
    *,
    other: SessionRuntime | None = None,
    adapt: bool = True,
    rtol: float = 1e-4,
    atol: float = 1e-5,
    device: str = "CPU",
    progress: Progress | None = None,
) -> Comparison:
    if not all(isinstance(value, int | float | np.number) and value >= 0 for value in (rtol, atol)):
        raise RunError(f"Cannot compare with rtol={rtol!r} and atol={atol!r}: both must be 0 or more.")
    for each in (runtime, other or runtime):
        each.history.require_valid(RunError, "compare")
    progress, settings = progress or silent, settings_for(device)
    progress(0.0, "Preparing the inputs")
    matching = matching_of(runtime, other)
    # Unedited, the model is its own original, and needs no second copy in the worker.
    old = other or (runtime.original if runtime.edited else runtime)
    origins: Origins
    if other is None:
        origins = runtime.origins if adapt else same_inputs(matching, cuts=False)
    else:
        origins = same_inputs(matching, cuts=adapt)
    fixed = runtime.history.fixed_inputs() if adapt and other is None else {}
    feed = old_feed(old, runtime, origins, inputs, fixed)
    old = old.taking(feed)
    groups = _output_pairs(matching, own=other is None)

    def attempt(origins: Origins) -> tuple[Trial, dict[str, Distance], Origins]:
        trial = Trial(
            old, runtime, matching, adapted(old, runtime, origins, feed, settings), settings, rtol, atol
        )
        return trial, dict(_distances(trial, groups, part_of(progress, 0.1, 0.6))), origins

    trial, outputs, origins = attempt(origins)
    # A file does not say whether its normalization was removed, or folded into the weights. The numbers do.
    if adapt and other and not all(output.equal for output in outputs.values()):
        with suppress(GraphlabError):
            if (converted := through_normalization(old, runtime, origins)) != origins:
                trial, outputs, origins = min(
                    (trial, outputs, origins), attempt(converted), key=lambda tried: _total_error(tried[1])
                )
    pairs = {name: pair for group in groups for name, pair in group.items()}
    differing = [pairs[name] for name, output in outputs.items() if not output.equal]
    blamed = first_divergence(trial, differing, part_of(progress, 0.6, 1)) if differing else None
    comparison = Comparison(
        outputs,
        blamed and Node(runtime.graph, blamed.name),
        blamed and blamed.cause,
        list(_notes(trial, origins, pairs, differing)),
        trial,
        (old.graph.revision, runtime.graph.revision),
    )
    progress(1.0, "Done")
    runtime.ran(trial.feeds.new, comparison, source=None if other else feed)
    return comparison


def _total_error(outputs: dict[str, Distance]) -> float:
    return sum(output.mean_error for output in outputs.values())


def _output_pairs(matching: Matching, *, own: bool) -> tuple[dict[str, Pair], dict[str, Pair]]:
    """The outputs that both models have; and, for a run of their own, tensors that one keeps inside."""
    old, new = matching.old, matching.new
    shared, inner = {}, {}
    for result, name, ref in zip(new.results, output_names(new), output_refs(new), strict=True):
        named = (interface(old).get(alias) for alias in [name, *sorted(new.output((result, 0)).get_names())])
        was = next((found.result for found in named if found and found.result), None)
        within = _old_tensor(matching, name, ref, own=own)
        if was is None and (was := matching.pairs.get(result)) and within and not own:
            shape = old.output((was, 0)).get_partial_shape()
            was = was if shape.compatible(new.output(ref).get_partial_shape()) else None
        if was:
            shared[name] = Pair(old.records[was].sources[0], ref)
        elif within:
            inner[name] = Pair(within, ref)
    # Every run starts from fresh state, so an edit on the way to the next state reaches no output.
    for sink in new.model.get_sinks():
        name = sink.get_friendly_name()
        if name in matching.affected and (was := matching.pairs.get(name)):
            pair = Pair(old.records[was].sources[0], new.records[name].sources[0])
            inner[f"state {sink.get_variable_id()}"] = pair
    return shared, inner


def _old_tensor(matching: Matching, name: str, ref: TensorRef, *, own: bool) -> TensorRef | None:
    """The inner tensor of the old model that an output was made from."""
    old, new = matching.old, matching.new
    if (found := resolve_name(old, name)) and old.records[found.node].parent is None:
        return found.node, found.index or 0
    if ref[0] not in matching.pairs and new.records[ref[0]].type == "Identity":
        ref = new.records[ref[0]].sources[0]
    return matching.counterpart(ref) if own else None


def _distances(
    trial: Trial, groups: tuple[dict[str, Pair], ...], progress: Progress
) -> Iterator[tuple[str, Distance]]:
    for number, group in enumerate(groups):
        progress(number / 2, "Running the edited model")
        news = trial.new_values([pair.new for pair in group.values()], keep=True)
        progress(number / 2 + 0.25, "Running the original")
        olds = (
            news if trial.old is trial.new else trial.old_values([p.old for p in group.values()], keep=True)
        )
        for name, old, new in zip(group, olds, news, strict=True):
            yield name, distance(old, new, trial.rtol, trial.atol)


def _notes(trial: Trial, origins: Origins, pairs: dict[str, Pair], differing: list[Pair]) -> Iterator[str]:
    old, new = trial.old.graph, trial.new.graph

    def listed(names: list[str]) -> str:
        return ", ".join(map(repr, names[:4])) + (f" and {len(names) - 4} more" if names[4:] else "")

    def inputs(parameters: Iterator[str]) -> str:
        return listed([input_name(new, name) for name in parameters])

    if names := inputs(name for name, origin in origins.items() if origin.converters):
        yield f"The values for {names} were converted, to make up for the change of normalization."
    if names := inputs(name for name, origin in origins.items() if origin.tensor in trial.feeds.pins):
        yield f"The values for {names} are the original's tensors at the cut."
    if names := inputs(name for name in new.parameters if name not in origins):
        yield f"The original has nothing like the input {names}, which got seeded values."
    used = {pair.old for pair in pairs.values()}
    if names := listed(
        [n for n, ref in zip(output_names(old), output_refs(old), strict=True) if ref not in used]
    ):
        yield f"Not compared, since only the original has it: {names}."
    if names := listed([name for name in output_names(new) if name not in pairs]):
        yield f"Not compared, since the original lacks it: {names}."
    if not differing:
        edited = [*trial.matching.added, *trial.matching.changed]
        if names := listed([name for name in edited if _in_a_branch(new, name)]):
            yield f"These inputs may not take the branch that holds {names}."
        if (old.model.get_sinks() or new.model.get_sinks()) and len(trial.matching):
            yield "This is one step from fresh state. An edit to the state may show only in later steps."
    if differing and (
        names := listed([name for name, record in new.records.items() if record.type in RANDOM])
    ):
        yield f"The model draws random numbers at {names}, so two runs may differ without any edit."


def _in_a_branch(graph: Graph, name: str) -> bool:
    parent = graph.records[name].parent
    return parent is not None and (graph.records[parent].type == "If" or _in_a_branch(graph, parent))


def node_errors(comparison: Comparison, progress: Progress | None = None) -> dict[str, float]:
    """The largest error at each node that both models have, or that stands for an old tensor."""
    trial = comparison._trial
    matching, graph = trial.matching, trial.new.graph
    if comparison._revisions != (trial.old.graph.revision, graph.revision):
        raise RunError("The model has changed since this comparison. Compare again.")
    computed = [
        record.name
        for name in graph.all_nodes()
        if not (record := graph.records[name]).constant
        and record.type not in ROOTS
        and name not in graph.dangling
    ]
    pairs = {
        name: [Pair(old, ref) for ref in graph.outputs(name) if (old := matching.counterpart(ref))]
        for name in computed
        if name in matching.affected and graph.records[name].type != "Parameter"
    }
    pairs |= {suspect.name: suspect.pairs for suspect in suspects(matching) if suspect.name in pairs}
    gaps = trial.gaps([pair for its in pairs.values() for pair in its], progress or silent)
    errors = {name: 0.0 for name in computed if name not in pairs}
    return errors | {name: max(gaps[pair].error for pair in its) for name, its in pairs.items() if its}
