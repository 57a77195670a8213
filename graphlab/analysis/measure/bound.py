"""Running one batch at a time, with little work for each.

If a metric function is called before the next batch is read, the worker waits while the kernel works. So the
inputs and outputs of the first batch get a place in a shared file, which later batches use again.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from graphlab.analysis.measure.bound_dynamic import DynamicVariant
from graphlab.analysis.measure.places import MAX_BYTES, Outputs, Places
from graphlab.analysis.measure.streams import MAX_REQUESTS, compile_for, is_independent
from graphlab.analysis.measure.variant import Variant
from graphlab.errors import RunError
from graphlab.runtime.compute import job_for
from graphlab.runtime.datasets.batch import Batch, Form, form_of
from graphlab.runtime.datasets.direct import Arrays, input_sources, only_arrays
from graphlab.runtime.datasets.runner import Run
from graphlab.runtime.worker.job import Job
from graphlab.runtime.worker.shared_arrays import ALIGNMENT, SharedBuffer, SharedFile


class BoundVariant:
    """A `DynamicVariant` runs a batch of other shapes than the first, and all batches after an error."""

    def __init__(self, variant: Variant, *, streams: bool) -> None:
        """`streams` is whether the model may be compiled again, with other streams or threads."""
        self.variant, self._streams = variant, streams
        self._known: dict[Form, Callable[[Arrays], Outputs]] = {}
        """What runs a batch of arrays that is like an earlier one."""
        self._dynamic = DynamicVariant(variant, self._known, streams=streams)
        self._form: Form | None = None
        self._places: Places | None = None

    def tensors(self, batch: Batch) -> list[np.ndarray]:
        arrays = batch.arrays if batch.shared else batch.samples
        form = batch.form or form_of(arrays)
        run = self._known.get(form)
        if run and (tensors := run(arrays)):
            return tensors
        if self._form is None:
            self._form = form
            return self._first(batch, form)
        if self._places and form == self._form:
            if not run and (tensors := self._run_feed(self._places, batch)):
                return tensors
            self._places = None
        self._known.pop(form, None)
        return self._dynamic.tensors(batch, form)

    def _run_feed(self, places: Places, batch: Batch) -> Outputs:
        """None also if the images have other sizes than the first."""
        runner = self.variant.runner
        feed = runner.whole_feed(batch) or next(runner.runs(batch)).feed
        fits = [array.shape for array in feed.values()] == [place.shape for place in places.inputs]
        return places.run(feed) if fits else None

    def _first(self, batch: Batch, form: Form) -> list[np.ndarray]:
        variant, runner, count = self.variant, self.variant.runner, len(batch)
        runs, job = variant.runs(batch), None
        run = runs[0] if len(runs) == 1 and runs[0].size == count else None
        if self._streams and (feed := runner.whole_feed(batch) if variant.joins else run and run.feed):
            with suppress(RunError):
                job, run = compile_for(variant, batch, feed), run or Run(feed, count, count)
        (tensors,) = runner.tensors_of([runs], variant.refs)
        if run and is_independent(variant):
            with suppress(RunError, OSError):
                job = job or job_for(runner.model.graph, run.feed, runner.settings)
                self._places = self._bind(job, tensors)
            if self._places and only_arrays(batch.arrays):
                self._known[form] = self._places.runner(input_sources(runner, batch, run))
        return tensors

    def _bind(self, job: Job, tensors: Sequence[np.ndarray]) -> Places | None:
        arrays, count = [*job.inputs, *tensors], len(job.inputs)
        if not all(each.size and each.dtype.kind in "biuf" for each in arrays):
            return None
        if (part := job.batch_size) and len(arrays[0]) > part * MAX_REQUESTS:
            return None
        shapes = [(len(x) + -len(x) % part, *x.shape[1:]) if part else x.shape for x in arrays]
        size = sum(math.prod(shape) * x.itemsize + ALIGNMENT for shape, x in zip(shapes, arrays, strict=True))
        if size > MAX_BYTES:
            return None
        self._file = SharedFile()
        buffer = SharedBuffer.create(self._file.path, size)
        shared = [buffer.empty(shape, x.dtype) for shape, x in zip(shapes, arrays, strict=True)]
        for place, array in zip(shared, arrays, strict=True):
            # Repeated samples fill the last part.
            place[...] = np.resize(array, place.shape)
        used = [place[: len(array)] if part else place for place, array in zip(shared, arrays, strict=True)]
        job, remote = job._replace(inputs=shared[:count]), self.variant.runner.model.remote()
        return Places(used[:count], remote.bind(job, shared[count:], used[count:]))
