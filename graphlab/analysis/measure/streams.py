"""The streams and threads for a small model, of which one inference cannot keep all cores busy.

A float model gets two of OpenVINO's streams. Each has half of the threads, which changes the FP32 rounding.
A quantized model would turn that into whole steps, so it is compiled twice with one stream and all threads.
"""

import math
import os
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from graphlab.analysis.measure.rounding import quantizers, rounds_alike
from graphlab.analysis.measure.variant import Variant
from graphlab.analysis.summary import summarize
from graphlab.errors import RunError
from graphlab.graph.graph import Graph
from graphlab.opset.traits import RANDOM
from graphlab.runtime.compute import job_for, output_refs
from graphlab.runtime.datasets.batch import Batch, activation_bytes, input_growth
from graphlab.runtime.datasets.dataset import Dataset
from graphlab.runtime.datasets.runner import Run, Runner, join
from graphlab.runtime.model import Feed
from graphlab.runtime.worker.job import Job, Settings

_STREAMS = 2
"""Two groups of batches run at a time, and each may be a single inference. More streams could be idle."""

_CORES_PER_STREAM = (os.cpu_count() or 1) // _STREAMS

_MAX_BYTES, _FEW_SAMPLES = 128 << 20, 256
"""Either way needs a second compiled model, which takes memory and time."""

MAX_REQUESTS = 512
"""The most infer requests that a model gets."""

_BYTES_PER_CORE, _SAMPLES_PER_CORE = 3 << 20, 16
"""A run is split only if it has more than both."""

_TINY, _SMALL = 8e6, 30e6
"""Limits for the `work_of` a run. Up to the first, one thread is quicker than several that
wait for the kernel. Up to the second, pinning the threads takes a noticeable part of the run."""

Tensors = list[list[np.ndarray]]
"""For each batch, the values of a variant's `refs`."""


def suit_streams(variants: Sequence[Variant], dataset: Dataset) -> bool:
    """Whether to run all these variants in this way. They get the same batches, so it is all or none."""
    samples = dataset.estimated_samples
    many = samples is None or samples > _FEW_SAMPLES
    return many and _CORES_PER_STREAM > 0 and all(_suits(variant, dataset.first) for variant in variants)


def is_independent(variant: Variant) -> bool:
    """Whether the variant is a whole model on a CPU, whose outputs do not depend on earlier inferences."""
    runner, graph = variant.runner, variant.runner.model.graph
    # The worker keeps two compilations of a model, and a cut would need a third of the source model.
    if runner.settings.device != "CPU" or variant.refs != output_refs(graph) or len(runner.models) > 1:
        return False
    # The results of a random operator depend on the inferences before, and those of an extension may.
    return not runner.model.extensions and not any(each.type in RANDOM for each in graph.records.values())


def _suits(variant: Variant, batch: Batch) -> bool:
    runner, graph = variant.runner, variant.runner.model.graph
    if not is_independent(variant):
        return False
    try:
        run = next(runner.runs(batch[:1]))
    except RunError:
        return False
    most = _SAMPLES_PER_CORE if variant.splits else 1 if variant.joins else len(batch)
    activations = activation_bytes(graph, run.feed) * max(1, min(most, len(batch)) / run.size)
    return summarize(graph).weight_bytes + activations + _state_bytes(graph) * MAX_REQUESTS <= _MAX_BYTES


def _state_bytes(graph: Graph) -> int:
    """The least size of the state, of which each infer request has a copy."""
    states = (graph.output(each.sources[0]) for each in graph.records.values() if each.type == "Assign")
    return sum(math.prod(x.get_partial_shape().get_min_shape()) * x.element_type.size for x in states)


def _parts(variant: Variant, batch: Batch) -> int:
    """In how many inferences to run a batch of a variant that joins."""
    if not variant.splits:
        return len(batch)
    runner = variant.runner
    sample = activation_bytes(runner.model.graph, next(runner.runs(batch[:1])).feed)
    cached = _BYTES_PER_CORE // max(1, int(sample))
    return math.ceil(len(batch) / (_CORES_PER_STREAM * max(_SAMPLES_PER_CORE, cached)))


def _on_streams(variant: Variant, size: int) -> Job:
    """A job without inputs, for two inferences at a time with this batch size. 0 leaves the size as it is."""
    usual = variant.runner.settings
    if not variant.splits and quantizers(variant.runner.model.graph):
        # The threads of two pinned models would be bound to the same cores.
        return Job([], usual, batch_size=size, alternate=usual._replace(pinning=False))
    return Job([], usual._replace(streams=_STREAMS), batch_size=size)


def _compile(runner: Runner, job: Job, first: Batch) -> None:
    # The usual model is needed for the latency too. Compiling takes one core, so both take little longer.
    usual = job_for(runner.model.graph, next(runner.runs(first[:1])).feed, runner.settings)
    own = job._replace(inputs=usual.inputs, settings=job.alternate or job.settings)
    is_usual = not own.batch_size and own.settings == usual.settings
    runner.model.remote().compile(*([usual] if is_usual else [own, usual]))


def compile_on_streams(variant: Variant, first: Batch, size: int) -> Job:
    _compile(variant.runner, job := _on_streams(variant, size), first)
    return job


def work_of(graph: Graph, feed: Feed) -> float:
    """The MACs, and the bytes that a run reads. Most of an embedding table is not read."""
    summary, growth = summarize(graph), input_growth(graph, feed)
    weights = min(summary.weight_bytes, 4 * summary.multiply_adds)
    return (summary.multiply_adds + summary.activation_bytes) * growth + weights


def _in_one_thread(usual: Settings) -> Settings:
    return usual._replace(threads=1, pinning=False)


def _in_all_threads(usual: Settings, work: float) -> Settings:
    return usual._replace(pinning=work > _SMALL)


def settings_for_any_shape(runner: Runner, work: float) -> Settings:
    """The quickest for one inference at a time, if this is their mean `work_of`."""
    # `rounds_alike` holds only for the shapes that it was given.
    if work <= _TINY and not quantizers(runner.model.graph):
        return _in_one_thread(runner.settings)
    return _in_all_threads(runner.settings, work)


def compile_for(variant: Variant, batch: Batch, feed: Feed) -> Job:
    """The job that is quickest for one such batch at a time. `feed` has the inputs for all its samples."""
    graph, usual, count = variant.runner.model.graph, variant.runner.settings, len(batch)
    work, size = work_of(graph, feed), count if variant.splits else 0
    one_by_one = variant.joins and not variant.splits and count > 1
    alone = _in_one_thread(usual)
    if (
        work <= _TINY
        and not one_by_one
        and (not quantizers(graph) or rounds_alike(variant.runner.model, feed, usual, alone))
    ):
        job = Job([], alone, batch_size=size)
    # An odd batch is filled with a repeated sample, which would be too much of a small one.
    elif one_by_one or (variant.splits and (count % _STREAMS == 0 or count > _SAMPLES_PER_CORE)):
        parts = _parts(variant, batch)
        job = _on_streams(variant, math.ceil(count / (parts + -parts % _STREAMS)))
    else:
        job = Job([], _in_all_threads(usual, work), batch_size=size)
    _compile(variant.runner, job, batch)
    return job._replace(inputs=job_for(graph, feed, usual).inputs)


class Streams:
    """Compiles a variant for batches like `first`."""

    def __init__(self, variant: Variant, first: Batch) -> None:
        self._runner, self._graph = variant.runner, variant.runner.model.graph
        size = math.ceil(len(first) / _parts(variant, first)) if variant.joins else 0
        self._whole = compile_on_streams(variant, first, size)
        # A variant that splits has a static batch size only on the streams.
        self._rest = Job([], self._runner.settings) if variant.splits else self._whole._replace(batch_size=0)

    def start(self, batches: Sequence[Batch]) -> Callable[[], Tensors]:
        """Returns a function that waits for the tensors."""
        runs = [list(self._runs(batch)) for batch in batches]
        wait = self._runner.model.remote().start_async(*(job for each in runs for _, job in each))

        def tensors() -> Tensors:
            results = iter(wait())
            return [join([(run, next(results)) for run, _ in each]) for each in runs]

        return tensors

    def _runs(self, batch: Batch) -> Iterator[tuple[Run, Job]]:
        """One job that the worker splits, unless the batch fills less than half of the static batch size."""
        if 0 < self._whole.batch_size <= 2 * len(batch) and (feed := self._runner.whole_feed(batch)):
            run = Run(feed, len(batch), len(batch))
            yield run, self._fed(self._whole, run)
        else:
            yield from ((run, self._fed(self._rest, run)) for run in self._runner.runs(batch))

    def _fed(self, job: Job, run: Run) -> Job:
        return job._replace(inputs=job_for(self._graph, run.feed, job.settings).inputs)
