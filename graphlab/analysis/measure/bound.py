"""Running one batch at a time, with little work for each.

If a metric function is called before the next batch is read, the worker waits while the kernel works. So the
inputs and outputs of the first batch get a place in a shared file, which later batches use again.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from graphlab.analysis.measure.bound_dynamic import MAX_BYTES, DynamicVariant
from graphlab.analysis.measure.streams import MAX_REQUESTS, compile_for, is_independent
from graphlab.analysis.measure.variant import Variant
from graphlab.errors import RunError
from graphlab.runtime.compute import job_for
from graphlab.runtime.datasets.batch import Batch
from graphlab.runtime.datasets.runner import InputSource
from graphlab.runtime.worker.job import Job
from graphlab.runtime.worker.shared_arrays import ALIGNMENT, SharedBuffer, SharedFile


class BoundVariant:
    """A `DynamicVariant` runs a batch of other shapes than the first, and all batches after an error."""

    def __init__(self, variant: Variant, *, streams: bool) -> None:
        """`streams` is whether the model may be compiled again, with other streams or threads."""
        self.variant, self._streams = variant, streams
        self._dynamic = DynamicVariant(variant, streams=streams)
        self._form: list[Any] | None = None
        self._infer: Callable[[], bool] | None = None
        self._direct = False
        """Whether `_inputs` names arrays of the batch, and not those of the model's feed."""
        self._inputs: list[tuple[InputSource, np.ndarray]] = []
        self._outputs: list[tuple[str, np.ndarray]] = []
        self._scored = ""

    def outputs(self, batch: Batch) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The outputs by name, and the tensor that is scored."""
        arrays = batch.shared | batch.samples if batch.shared else batch.samples
        if self._infer and (self._fill(arrays) if self._direct else self._fill_from_feed(batch)):
            if self._infer():
                outputs = {name: place.copy() for name, place in self._outputs}
                return outputs, outputs[self._scored]
            self._infer = None
        tensors = self._first(batch) if self._form is None else self._dynamic.tensors(batch)
        return dict(zip(self.variant.names, tensors, strict=False)), tensors[self.variant.scored]

    def _fill(self, arrays: Mapping[str, Any]) -> bool:
        """Copy the inputs to their places, if they fit."""
        for (name, shape, dtype, steps), place in self._inputs:
            array = arrays.get(name)
            if type(array) is not np.ndarray or array.shape != shape or array.dtype != dtype:
                return False
            for step in steps:
                array = step(array)
            place[...] = array
        return True

    def _fill_from_feed(self, batch: Batch) -> bool:
        """`_fill` with what the model gets for a batch of images, or for one that leaves inputs out."""
        if _form(batch) != self._form:
            return False
        runner = self.variant.runner
        if self._fill(runner.whole_feed(batch) or next(runner.runs(batch)).feed):
            return True
        # The images have different sizes, and each would be decoded twice.
        self._infer = None
        return False

    def _first(self, batch: Batch) -> list[np.ndarray]:
        variant, runner, graph = self.variant, self.variant.runner, self.variant.runner.model.graph
        self._form, runs, job = _form(batch), variant.runs(batch), None
        single = runs[0].feed if len(runs) == 1 and runs[0].size == len(batch) else None
        if self._streams and (feed := runner.whole_feed(batch) if variant.joins else single):
            with suppress(RunError):
                job = compile_for(variant, batch, feed)
        (tensors,) = runner.tensors_of([runs], variant.refs)
        if job is None and single and is_independent(variant):
            job = job_for(graph, single, runner.settings)
        if job is not None:
            with suppress(RunError, OSError):
                self._bind(job, tensors, runner.sources(batch))
        return tensors

    def _bind(self, job: Job, tensors: Sequence[np.ndarray], sources: list[InputSource] | None) -> None:
        arrays, count = [*job.inputs, *tensors], len(job.inputs)
        if not all(each.size and each.dtype.kind in "biuf" for each in arrays):
            return
        if (part := job.batch_size) and len(arrays[0]) > part * MAX_REQUESTS:
            return
        shapes = [(len(x) + -len(x) % part, *x.shape[1:]) if part else x.shape for x in arrays]
        size = sum(math.prod(shape) * x.itemsize + ALIGNMENT for shape, x in zip(shapes, arrays, strict=True))
        if size > MAX_BYTES:
            return
        self._file = SharedFile()
        buffer = SharedBuffer.create(self._file.path, size)
        shared = [buffer.empty(shape, x.dtype) for shape, x in zip(shapes, arrays, strict=True)]
        for place, array in zip(shared, arrays, strict=True):
            # Repeated samples fill the last part.
            place[...] = np.resize(array, place.shape)
        model = self.variant.runner.model
        self._infer = model.remote().bind(job._replace(inputs=shared[:count]), shared[count:])
        used = [place[: len(array)] if part else place for place, array in zip(shared, arrays, strict=True)]
        self._direct = bool(sources)
        feed = zip(model.graph.parameters, job.inputs, strict=True)
        sources = sources or [InputSource(name, x.shape, x.dtype) for name, x in feed]
        self._inputs = list(zip(sources, used[:count], strict=True))
        names = self.variant.names
        self._outputs, self._scored = list(zip(names, used[count:], strict=True)), names[self.variant.scored]


def _form(batch: Batch) -> list[Any]:
    """What a batch must have in common with the first."""
    return [
        (name, each.shape, each.dtype) if type(each) is np.ndarray else (name, len(each))
        for name, each in batch.samples.items()
    ]
