"""Comparing the outputs of two models on equivalent inputs."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from graphlab.analysis.compare.equivalent_inputs import (
    EquivalentInputs,
    equivalent_inputs,
    without_converters,
)
from graphlab.analysis.compare.first_divergence import candidates, first_divergence, tensor_pairs
from graphlab.analysis.compare.match_inputs import match_inputs, with_normalization, with_preprocessing
from graphlab.analysis.compare.match_outputs import OutputPairs, match_outputs
from graphlab.analysis.compare.metrics import Distance
from graphlab.analysis.compare.notes import caveats, input_notes, output_notes
from graphlab.analysis.compare.paired_run import PairedRun
from graphlab.analysis.compare.result import Comparison
from graphlab.analysis.diff import node_mapping
from graphlab.errors import GraphlabError, RunError
from graphlab.graph.graph import ROOTS
from graphlab.graph.handles import Node
from graphlab.runtime.compute import settings_for
from graphlab.runtime.inputs.adapt import Origins, adapted
from graphlab.runtime.inputs.validate import given_images
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.progress import Progress, part_of, silent
from graphlab.text import plural


class _Attempt(NamedTuple):
    inputs: EquivalentInputs
    run: PairedRun
    """At the last step that was run."""
    outputs: dict[str, Distance]

    @property
    def equal(self) -> bool:
        return all(output.equal for output in self.outputs.values())

    @property
    def error(self) -> tuple[bool, float]:
        return not self.equal, sum(output.mean_error for output in self.outputs.values())


def compare(
    runtime: SessionRuntime,
    inputs: Any = None,
    *,
    other: SessionRuntime | None = None,
    adapt: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    steps: int = 3,
    device: str = "CPU",
    progress: Progress | None = None,
) -> Comparison:
    _check_arguments(rtol, atol, steps)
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
        origins = with_preprocessing(other, runtime, origins) if adapt else origins
    fixed = runtime.history.fixed_inputs() if adapt and other is None else {}
    pairs = match_outputs(mapping, None if other else runtime.history)

    def attempt(origins: Origins, report: Progress) -> _Attempt:
        both = equivalent_inputs(old, runtime, origins, inputs, fixed, settings)
        run = PairedRun(both.old, runtime, mapping, both.feeds, settings, rtol, atol)
        return _Attempt(both, *_run_steps(run, pairs, steps, report))

    best, second = attempt(origins, part_of(progress, 0.1, 0.5)), part_of(progress, 0.5, 0.6)
    with suppress(GraphlabError):
        if best.inputs.converted:
            # Values that pass a preprocessing unchanged, such as integers, say nothing about other values.
            if not best.inputs.with_preprocessing:
                same = attempt(without_converters(origins), second)
                best = same if same.equal else best
        elif adapt and other and not best.equal:
            # A file does not record whether its normalization was removed or folded, so both are tried.
            converted = with_normalization(old, runtime, origins, images=best.inputs.images)
            if converted != origins:
                best = min(best, attempt(converted, second), key=lambda each: each.error)
    comparison = _conclude(best, pairs, reshaped=best.run.old is not old, progress=part_of(progress, 0.6, 1))
    progress(1.0, "Done")
    _record(runtime, comparison, best.inputs, inputs, own_original=other is None and adapt)
    return comparison


def _check_arguments(rtol: Any, atol: Any, steps: Any) -> None:
    given = [value for value in (rtol, atol) if value is not None]
    if not all(isinstance(value, int | float | np.number) and value >= 0 for value in given):
        raise RunError(f"Cannot compare with rtol={rtol!r} and atol={atol!r}: both must be 0 or more.")
    if not isinstance(steps, int | np.integer) or steps < 1:
        raise RunError(f"Cannot compare over {steps!r} steps: it must be an integer, 1 or more.")


def _is_stateful(run: PairedRun) -> bool:
    return bool(run.old.graph.model.get_sinks() or run.new.graph.model.get_sinks())


def _run_steps(
    run: PairedRun, pairs: OutputPairs, steps: int, progress: Progress
) -> tuple[PairedRun, dict[str, Distance]]:
    """The largest errors, up to the first step at which an output differs."""
    # The tensors at a cut are known for the first step only.
    count = steps if _is_stateful(run) and not run.feeds.overrides else 1
    found = run.distances(pairs.shared, pairs.inner, part_of(progress, 0, 1 / count))
    for step in range(1, count):
        if not all(each.equal for each in found.values()):
            break
        later = replace(run, step=step)
        try:
            later.old_values([pair.old for pair in pairs.shared.values()])
        except RunError:
            break
        now = later.distances(pairs.shared, pairs.inner, part_of(progress, step / count, (step + 1) / count))
        found = {
            name: max(found[name], now[name], key=lambda d: (not d.equal, d.max_error)) for name in found
        }
        run = later
    # A change to the state may reach an output only after more steps than were run.
    if all(each.equal for each in found.values()):
        found |= run.distances({}, pairs.states, silent)
    return run, found


def _conclude(best: _Attempt, pairs: OutputPairs, *, reshaped: bool, progress: Progress) -> Comparison:
    inputs, run, outputs = best
    graph, compared = run.new.graph, pairs.shared | pairs.inner | pairs.states
    differing = [compared[name] for name, output in outputs.items() if not output.equal]
    blame = differing and graph.upstream(pair.new[0] for pair in differing).isdisjoint(inputs.unmatched)
    divergence = first_divergence(run, differing, progress) if blame else None
    notes = [*input_notes(inputs), *output_notes(run, compared, equal=best.equal)]
    if _is_stateful(run) and len(run.mapping):
        if best.equal:
            notes.append(
                f"The comparison ran {plural(run.step + 1, 'step')}. An edit may show only in later steps."
            )
        elif run.step:
            notes.append(f"The difference shows at step {run.step + 1}, counted from 1.")
    same = not (inputs.converted or inputs.at_cuts or inputs.unmatched or reshaped)
    # Images were converted exactly as the code says only if the models agree.
    has_code = inputs.converted and (best.equal or inputs.images.keys().isdisjoint(inputs.converted))
    return Comparison(
        outputs=outputs,
        first_divergence=divergence and Node(graph, divergence.name),
        cause=divergence and divergence.cause,
        notes=notes,
        drop_in=bool(outputs) and best.equal and same,
        converted=inputs.names(inputs.converted),
        unmatched=inputs.names(inputs.unmatched),
        conversion=inputs.code() if has_code and not inputs.with_preprocessing else None,
        _caveats=list(caveats(inputs, reshaped=reshaped)),
        _differs="preprocessing" if inputs.with_preprocessing else "normalization",
        _run=run,
        _revisions=(run.old.graph.revision, graph.revision),
    )


def _record(
    runtime: SessionRuntime,
    comparison: Comparison,
    both: EquivalentInputs,
    inputs: Any,
    *,
    own_original: bool,
) -> None:
    """Keep the inputs for the editor, which shows values for real pixels even if the comparison did not."""
    feed, run = both.feeds.new, comparison._run
    given = given_images(both.old.graph, inputs)
    images = {name: pair[1] for name, pair in both.images.items()}
    if own_original:
        for name in images:
            each = given[both.origins[name].tensor[0]]
            images[name] = replace(
                each, overrides=each.overrides._replace(converters=each.overrides.converters or ())
            )
        if arrays := set(both.converted) - images.keys() - both.preprocessed.keys():
            real = adapted(
                both.old, runtime, both.origins, both.feeds.old, run.settings, real_pixels=True
            ).new
            feed = feed | {name: real[name] for name in arrays}
    source = both.feeds.old if own_original else None
    runtime.record_run(feed, comparison, source, given=inputs is not None, images=images)


def node_errors(comparison: Comparison, progress: Progress | None = None) -> dict[str, float]:
    """The largest error at each node that has a corresponding tensor in the old model."""
    run = replace(comparison._current_run(), step=0)
    mapping, graph = run.mapping, run.new.graph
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
