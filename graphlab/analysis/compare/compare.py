"""Comparing the outputs of two models on equivalent inputs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from graphlab.analysis.compare.first_divergence import candidates, first_divergence, tensor_pairs
from graphlab.analysis.compare.match_inputs import match_inputs, with_normalization
from graphlab.analysis.compare.metrics import Distance, distance
from graphlab.analysis.compare.paired_run import Pair, PairedRun
from graphlab.analysis.compare.result import Comparison
from graphlab.analysis.diff import node_mapping
from graphlab.analysis.node_mapping import NodeMapping
from graphlab.errors import GraphlabError, RunError
from graphlab.graph.graph import ROOTS, Graph, TensorRef
from graphlab.graph.handles import Node
from graphlab.graph.names import input_name, interface, resolve_name
from graphlab.opset.traits import RANDOM
from graphlab.runtime.compute import settings_for
from graphlab.runtime.inputs.adapt import Origins, adapted, old_feed
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.progress import Progress, part_of, silent
from graphlab.runtime.run import named_outputs
from graphlab.text import join_names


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
    mapping = node_mapping(runtime, other)
    # An unedited model is its own original, so the worker needs no second copy.
    old = other or (runtime.original if runtime.edited else runtime)
    origins: Origins
    if other is None:
        origins = runtime.origins if adapt else match_inputs(mapping, cuts=False)
    else:
        origins = match_inputs(mapping, cuts=adapt)
    fixed = runtime.history.fixed_inputs() if adapt and other is None else {}
    feed = old_feed(old, runtime, origins, inputs, fixed)
    old = old.for_feed(feed)
    groups = _output_pairs(mapping, same_session=other is None)

    def attempt(origins: Origins) -> tuple[PairedRun, dict[str, Distance], Origins]:
        feeds = adapted(old, runtime, origins, feed, settings)
        run = PairedRun(old, runtime, mapping, feeds, settings, rtol, atol)
        return run, _distances(run, groups, part_of(progress, 0.1, 0.6)), origins

    run, outputs, origins = attempt(origins)
    # A file does not record whether its normalization was removed or folded, so both are tried.
    if adapt and other and not all(output.equal for output in outputs.values()):
        with suppress(GraphlabError):
            if (converted := with_normalization(old, runtime, origins)) != origins:
                tried = (run, outputs, origins), attempt(converted)
                run, outputs, origins = min(tried, key=lambda t: sum(d.mean_error for d in t[1].values()))
    pairs = {name: pair for group in groups for name, pair in group.items()}
    differing = [pairs[name] for name, output in outputs.items() if not output.equal]
    divergence = first_divergence(run, differing, part_of(progress, 0.6, 1)) if differing else None
    comparison = Comparison(
        outputs,
        divergence and Node(runtime.graph, divergence.name),
        divergence and divergence.cause,
        list(_notes(run, origins, pairs, differing)),
        run,
        (old.graph.revision, runtime.graph.revision),
    )
    progress(1.0, "Done")
    runtime.record_run(run.feeds.new, comparison, source=None if other else feed)
    return comparison


def _output_pairs(mapping: NodeMapping, *, same_session: bool) -> tuple[dict[str, Pair], dict[str, Pair]]:
    """The outputs of both models, and the pairs that need a separate run because they are inner tensors."""
    old, new = mapping.old, mapping.new
    shared, inner = {}, {}
    for result, (name, ref) in zip(new.results, named_outputs(new).items(), strict=True):
        named = (interface(old).get(alias) for alias in [name, *sorted(new.output((result, 0)).get_names())])
        was = next((found.result for found in named if found and found.result), None)
        old_tensor = _old_tensor(mapping, name, ref, same_session=same_session)
        if was is None and (was := mapping.pairs.get(result)) and old_tensor and not same_session:
            shape = old.output((was, 0)).get_partial_shape()
            was = was if shape.compatible(new.output(ref).get_partial_shape()) else None
        if was:
            shared[name] = Pair(old.records[was].sources[0], ref)
        elif old_tensor:
            inner[name] = Pair(old_tensor, ref)
    # Every run starts from the initial state, so the outputs do not show a change to the next state.
    for sink in new.model.get_sinks():
        name = sink.get_friendly_name()
        if name in mapping.affected and (was := mapping.pairs.get(name)):
            pair = Pair(old.records[was].sources[0], new.records[name].sources[0])
            inner[f"state {sink.get_variable_id()}"] = pair
    return shared, inner


def _old_tensor(mapping: NodeMapping, name: str, ref: TensorRef, *, same_session: bool) -> TensorRef | None:
    """The inner tensor of the old model that corresponds to an output of the new one."""
    old, new = mapping.old, mapping.new
    if (found := resolve_name(old, name)) and old.records[found.node].parent is None:
        return found.node, found.index or 0
    if ref[0] not in mapping.pairs and new.records[ref[0]].type == "Identity":
        ref = new.records[ref[0]].sources[0]
    return mapping.counterpart(ref) if same_session else None


def _distances(run: PairedRun, groups: Sequence[dict[str, Pair]], progress: Progress) -> dict[str, Distance]:
    found = {}
    for number, group in enumerate(groups):
        progress(number / 2, "Running the edited model")
        news = run.new_values([pair.new for pair in group.values()])
        progress(number / 2 + 0.25, "Running the original")
        refs = [pair.old for pair in group.values()]
        olds = news if run.old is run.new else run.old_values(refs)
        for name, old, new in zip(group, olds, news, strict=True):
            found[name] = distance(old, new, run.rtol, run.atol)
    return found


def _notes(run: PairedRun, origins: Origins, pairs: dict[str, Pair], differing: list[Pair]) -> Iterator[str]:
    old, new = run.old.graph, run.new.graph

    def inputs(parameters: Iterator[str]) -> str:
        return join_names([input_name(new, name) for name in parameters])

    if names := inputs(name for name, origin in origins.items() if origin.converters):
        yield f"The values for {names} were converted, to compensate for the changed normalization."
    if names := inputs(name for name, origin in origins.items() if origin.tensor in run.feeds.overrides):
        yield f"The values for {names} are the original's tensors at the cut."
    if names := inputs(name for name in new.parameters if name not in origins):
        yield f"The original has no input that matches {names}, so seeded random values were used."
    used = {pair.old for pair in pairs.values()}
    if names := join_names(name for name, ref in named_outputs(old).items() if ref not in used):
        yield f"Not compared, since only the original has it: {names}."
    if names := join_names([name for name in named_outputs(new) if name not in pairs]):
        yield f"Not compared, since the original lacks it: {names}."
    if not differing:
        edited = [*run.mapping.added, *run.mapping.changed]
        if names := join_names([name for name in edited if _in_a_branch(new, name)]):
            yield f"These inputs may not take the branch that holds {names}."
        if (old.model.get_sinks() or new.model.get_sinks()) and len(run.mapping):
            yield "Only the first step was run. An edit to the state may show only in later steps."
    elif names := join_names(name for name, record in new.records.items() if record.type in RANDOM):
        yield f"The model draws random numbers at {names}, so two runs may differ without any edit."


def _in_a_branch(graph: Graph, name: str) -> bool:
    parent = graph.records[name].parent
    return parent is not None and (graph.records[parent].type == "If" or _in_a_branch(graph, parent))


def node_errors(comparison: Comparison, progress: Progress | None = None) -> dict[str, float]:
    """The largest error at each node that has a corresponding tensor in the old model."""
    run = comparison._run
    mapping, graph = run.mapping, run.new.graph
    if comparison._revisions != (run.old.graph.revision, graph.revision):
        raise RunError("The model has changed since this comparison. Compare again.")
    live = (graph.records[name] for name in graph.all_nodes() if name not in graph.dangling)
    computed = [record.name for record in live if not record.constant and record.type not in ROOTS]
    pairs = {
        name: tensor_pairs(mapping, graph.outputs(name))
        for name in computed
        if name in mapping.affected and graph.records[name].type != "Parameter"
    }
    pairs |= {candidate.name: candidate.pairs for candidate in candidates(mapping) if candidate.name in pairs}
    measured = run.errors([pair for group in pairs.values() for pair in group], progress or silent)
    errors = {name: 0.0 for name in computed if name not in pairs}
    return errors | {name: max(measured[p].error for p in group) for name, group in pairs.items() if group}
