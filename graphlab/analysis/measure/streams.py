"""Running a small model on two of OpenVINO's streams, since one inference cannot keep all cores busy."""

import os
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from graphlab.analysis.measure.variant import Variant
from graphlab.analysis.summary import summarize
from graphlab.errors import RunError
from graphlab.opset.traits import RANDOM, STATE
from graphlab.runtime.compute import job_for, output_refs
from graphlab.runtime.datasets.batch import Batch, activation_bytes
from graphlab.runtime.datasets.dataset import Dataset
from graphlab.runtime.datasets.runner import Run, join
from graphlab.runtime.worker.job import Job

_STREAMS = 2
"""Two groups of batches run at a time, and each may be a single inference. More streams could be idle."""

_CORES_PER_STREAM = (os.cpu_count() or 1) // _STREAMS

_MAX_BYTES, _FEW_SAMPLES = 128 << 20, 256
"""Streams need a second compiled model, which takes memory and time."""

_BYTES_PER_CORE, _SAMPLES_PER_CORE = 4 << 20, 16
"""A run is split only if it has more than both."""

Tensors = list[list[np.ndarray]]
"""For each batch, the values of a variant's `refs`."""


def suit_streams(variants: Sequence[Variant], dataset: Dataset) -> bool:
    """Whether to run all these variants on streams. They round in the same way only if all or none do."""
    samples = dataset.estimated_samples
    many = samples is None or samples > _FEW_SAMPLES
    return many and _CORES_PER_STREAM > 0 and all(_suits(variant, dataset.first) for variant in variants)


def _suits(variant: Variant, batch: Batch) -> bool:
    runner, graph = variant.runner, variant.runner.model.graph
    if runner.settings.device != "CPU" or not set(variant.refs) <= set(output_refs(graph)):
        return False
    # The results of these operators may depend on the inferences before.
    if runner.model.extensions or any(each.type in RANDOM | STATE for each in graph.records.values()):
        return False
    try:
        run = next(runner.runs(batch[:1]))
    except RunError:
        return False
    samples = 1 if variant.joins else len(batch) / run.size
    return summarize(graph).weight_bytes + activation_bytes(graph, run.feed) * max(1, samples) <= _MAX_BYTES


class Streams:
    """Compiles a variant for batches like `first`."""

    def __init__(self, variant: Variant, first: Batch) -> None:
        self._variant, self._runner, self._graph = variant, variant.runner, variant.runner.model.graph
        self._columns = list(map(output_refs(self._graph).index, variant.refs))
        run = next(self._runner.runs(first[:1]))
        self._size = int(variant.joins)
        """The static batch size on streams, or 0 if the batches run as they are."""
        if variant.splits:
            cached = _BYTES_PER_CORE // max(1, int(activation_bytes(self._graph, run.feed)))
            self._size = power_of_two(min(len(first), _CORES_PER_STREAM * max(_SAMPLES_PER_CORE, cached)))
        # The latency is timed on one stream. Compiling takes one core, so the second model adds little time.
        self._runner.model.remote().compile(self._job(run), self._job(run, streams=False))

    def start(self, batches: Sequence[Batch]) -> Callable[[], Tensors]:
        """Returns a function that waits for the tensors."""
        runs = [list(self._runs(batch)) for batch in batches]
        wait = self._runner.model.remote().start_async(*(job for each in runs for _, job in each))

        def tensors() -> Tensors:
            results = ([outputs[column] for column in self._columns] for outputs in wait())
            return [join([(run, next(results)) for run, _ in each]) for each in runs]

        return tensors

    def _runs(self, batch: Batch) -> Iterator[tuple[Run, Job]]:
        whole = len(batch) - len(batch) % self._size if self._size else 0
        if feed := self._runner.whole_feed(batch[:whole]) if whole else None:
            run, batch = Run(feed, whole, whole), batch[whole:]
            yield run, self._job(run)
        # If the variant splits, its model on streams has a static batch size, and the other one takes any.
        for run in self._runner.runs(batch) if len(batch) else ():
            yield run, self._job(run, streams=not self._variant.splits)._replace(batch_size=0)

    def _job(self, run: Run, *, streams: bool = True) -> Job:
        job = job_for(self._graph, run.feed, self._runner.settings)
        if streams:
            return job._replace(settings=job.settings._replace(streams=_STREAMS), batch_size=self._size)
        return job


def power_of_two(number: int) -> int:
    """The largest that is at most `number`, or 0. Of two such sizes, one divides the other."""
    return 1 << number.bit_length() >> 1
