"""Running two inferences of a small model at a time, since one cannot keep all cores busy.

A float model gets two of OpenVINO's streams. Each has half of the threads, which changes the FP32 rounding.
A quantized model would turn that into whole steps, so it is compiled twice with one stream and all threads.
"""

import math
import os
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from graphlab.analysis.measure.variant import Variant
from graphlab.analysis.summary import summarize
from graphlab.errors import RunError
from graphlab.graph.graph import Graph
from graphlab.opset.traits import QUANTIZERS, RANDOM, STATE
from graphlab.runtime.compute import job_for, output_refs
from graphlab.runtime.datasets.batch import Batch, activation_bytes
from graphlab.runtime.datasets.dataset import Dataset
from graphlab.runtime.datasets.runner import Run, join
from graphlab.runtime.worker.job import Job

_STREAMS = 2
"""Two groups of batches run at a time, and each may be a single inference. More streams could be idle."""

_CORES_PER_STREAM = (os.cpu_count() or 1) // _STREAMS

_MAX_BYTES, _FEW_SAMPLES = 128 << 20, 256
"""Either way needs a second compiled model, which takes memory and time."""

_BYTES_PER_CORE, _SAMPLES_PER_CORE = 3 << 20, 16
"""A run is split only if it has more than both."""

_ORDERED = RANDOM | STATE
"""Their results depend on the inferences before, and those of an extension may."""

_ROUNDING = QUANTIZERS | {"Round"}
"""Dynamic quantization from ONNX is arithmetic with a Round."""

Tensors = list[list[np.ndarray]]
"""For each batch, the values of a variant's `refs`."""


def suit_streams(variants: Sequence[Variant], dataset: Dataset) -> bool:
    """Whether to run all these variants in this way. They get the same batches, so it is all or none."""
    samples = dataset.estimated_samples
    many = samples is None or samples > _FEW_SAMPLES
    return many and _CORES_PER_STREAM > 0 and all(_suits(variant, dataset.first) for variant in variants)


def _suits(variant: Variant, batch: Batch) -> bool:
    runner, graph = variant.runner, variant.runner.model.graph
    if runner.settings.device != "CPU" or not set(variant.refs) <= set(output_refs(graph)):
        return False
    # The worker keeps two compilations of a model, and a cut would need a third of the source model.
    if len(runner.models) > 1:
        return False
    if runner.model.extensions or any(each.type in _ORDERED for each in graph.records.values()):
        return False
    try:
        run = next(runner.runs(batch[:1]))
    except RunError:
        return False
    most = _SAMPLES_PER_CORE if variant.splits else 1 if variant.joins else len(batch)
    activations = activation_bytes(graph, run.feed) * max(1, min(most, len(batch)) / run.size)
    return summarize(graph).weight_bytes + activations <= _MAX_BYTES


class Streams:
    """Compiles a variant for batches like `first`."""

    def __init__(self, variant: Variant, first: Batch) -> None:
        self._variant, self._runner, self._graph = variant, variant.runner, variant.runner.model.graph
        self._columns = list(map(output_refs(self._graph).index, variant.refs))
        run = next(self._runner.runs(first[:1]))
        usual, size = self._runner.settings, int(variant.joins)
        if variant.splits:
            cached = _BYTES_PER_CORE // max(1, int(activation_bytes(self._graph, run.feed)))
            parts = math.ceil(len(first) / (_CORES_PER_STREAM * max(_SAMPLES_PER_CORE, cached)))
            size = math.ceil(len(first) / parts)
        self._whole = Job([], usual._replace(streams=_STREAMS), batch_size=size)
        if not variant.splits and _quantizes(self._graph):
            # The threads of two pinned models would be bound to the same cores.
            self._whole = self._whole._replace(settings=usual, alternate=usual._replace(pinning=False))
        # A variant that splits has a static batch size only on the streams.
        self._rest = Job([], usual) if variant.splits else self._whole._replace(batch_size=0)
        # The usual model is needed for the latency too. Compiling takes one core, so both take little longer.
        second = self._whole._replace(settings=self._whole.alternate or self._whole.settings)
        self._runner.model.remote().compile(self._fed(second, run), self._fed(Job([], usual), run))

    def start(self, batches: Sequence[Batch]) -> Callable[[], Tensors]:
        """Returns a function that waits for the tensors."""
        runs = [list(self._runs(batch)) for batch in batches]
        wait = self._runner.model.remote().start_async(*(job for each in runs for _, job in each))

        def tensors() -> Tensors:
            results = ([outputs[column] for column in self._columns] for outputs in wait())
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


def _quantizes(graph: Graph) -> bool:
    return any(each.type in _ROUNDING and not each.constant for each in graph.records.values())
