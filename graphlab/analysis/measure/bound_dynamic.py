"""Running one batch at a time, with little work for each, when the batches differ in shape."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import le
from statistics import fmean

import numpy as np

from graphlab.analysis.measure.places import MAX_BYTES, Outputs, Places
from graphlab.analysis.measure.streams import is_independent, settings_for_any_shape, work_of
from graphlab.analysis.measure.variant import Variant
from graphlab.errors import RunError
from graphlab.opset.dtypes import shape_of
from graphlab.runtime.compute import job_for
from graphlab.runtime.datasets.batch import Batch, Form
from graphlab.runtime.datasets.direct import Arrays, DirectInputs, DirectRun
from graphlab.runtime.datasets.runner import Run, Runner, join
from graphlab.runtime.worker.dynamic_binding import views
from graphlab.runtime.worker.job import Job
from graphlab.runtime.worker.shared_arrays import ALIGNMENT, SharedBuffer, SharedFile

_RECENT = 32
"""The threads are chosen for the mean size of this many batches, since one that needs more room is large."""


class DynamicVariant:
    """Each input and output has room for twice its size. A batch that needs more runs in the usual way."""

    def __init__(
        self, variant: Variant, known: dict[Form, Callable[[Arrays], Outputs]], *, streams: bool
    ) -> None:
        """It adds to `known` what runs a batch like an earlier one. `streams` is as for a `BoundVariant`."""
        self._variant, self._known, self._streams = variant, known, streams
        self._direct, self._added = DirectInputs(variant.runner, variant.runs), set[Form]()
        self._binds, self._first = is_independent(variant), True
        self._slots: _Slots | None = None
        self._room: list[int] = []
        """How many values each input and then each output may have."""
        self._sizes: deque[int] = deque(maxlen=_RECENT)
        """How many values the inputs of recent batches had."""
        outputs = (variant.runner.model.graph.output(ref) for ref in variant.refs)
        self._no_scalars = all(shape_of(each.get_partial_shape()) for each in outputs)

    def tensors(self, batch: Batch, form: Form) -> list[np.ndarray]:
        variant = self._variant
        runs = self._direct.runs(batch, form) if self._slots else variant.runs(batch)
        self._sizes.append(sum([array.size for array in runs[0].feed.values()]))
        if self._slots and (places := self._slots.places(runs)):
            if direct := self._direct.known.get(form):
                self._added.add(form)
                self._known[form] = self._runner(direct, places)
                tensors = self._known[form](batch.arrays)
            else:
                tensors = _joined(runs, [each.run(run.feed) for each, run in zip(places, runs, strict=True)])
            if tensors:
                return tensors
        (tensors,) = variant.runner.tensors_of([runs], variant.refs)
        # Often only the last batch differs.
        if self._binds and not self._first:
            self._slots = None
            while self._added:
                self._known.pop(self._added.pop(), None)
            with suppress(RunError, OSError):
                self._bind(runs, tensors)
            self._binds = self._slots is not None
        self._first = False
        return tensors

    def _runner(self, direct: list[DirectRun], places: list[Places]) -> Callable[[Arrays], Outputs]:
        runs = [each.run for each in direct]
        parts = [each.runner(run.sources) for each, run in zip(places, direct, strict=True)]
        if len(runs) == 1 and runs[0].is_plain and self._no_scalars:
            return parts[0]
        return lambda arrays: _joined(runs, [part(arrays) for part in parts])

    def _bind(self, runs: list[Run], tensors: Sequence[np.ndarray]) -> None:
        runner, feed, share = self._variant.runner, runs[0].feed, runs[0].size / sum(r.samples for r in runs)
        dtypes = [each.dtype for each in (*feed.values(), *tensors)]
        sizes = [*(each.size for each in feed.values()), *(math.ceil(each.size * share) for each in tensors)]
        before = self._room or [0] * len(sizes)
        # If there was room, the binding failed for a reason that a new one would not remove.
        if all(map(le, sizes, before)) or any(each.kind not in "biuf" for each in dtypes):
            return
        self._room = [max(1, 2 * size, old) for size, old in zip(sizes, before, strict=True)]
        work = work_of(runner.model.graph, feed) * fmean(self._sizes) / max(1, self._sizes[-1])
        settings = settings_for_any_shape(runner, work) if self._streams else runner.settings
        slots = list(zip(self._room, dtypes, strict=True))
        if (total := sum(size * dtype.itemsize + ALIGNMENT for size, dtype in slots)) <= MAX_BYTES:
            self._slots = _Slots(runner, job_for(runner.model.graph, feed, settings), slots, total)


class _Slots:
    """A bound file of `total` bytes, with these sizes and types, for inputs of the job's ranks and types."""

    def __init__(self, runner: Runner, job: Job, slots: list[tuple[int, np.dtype]], total: int) -> None:
        self._file, self._ranks = SharedFile(), [array.ndim for array in job.inputs]
        buffer = SharedBuffer.create(self._file.path, total)
        arrays = [buffer.empty((size,), dtype) for size, dtype in slots]
        self._inputs, self._bound = arrays[: len(job.inputs)], runner.model.remote().bind_dynamic(job, arrays)

    def places(self, runs: list[Run]) -> list[Places] | None:
        """None if the inputs of a run do not fit."""
        places = []
        for run in runs:
            for array, rank, slot in zip(run.feed.values(), self._ranks, self._inputs, strict=True):
                if array.ndim != rank or array.dtype != slot.dtype or array.size > slot.size:
                    return None
            places.append(Places(views(self._inputs, [x.shape for x in run.feed.values()]), self._bound))
        return places


def _joined(runs: Sequence[Run], outputs: list[Outputs]) -> Outputs:
    results = [(run, arrays) for run, arrays in zip(runs, outputs, strict=True) if arrays]
    return join(results) if len(results) == len(runs) else None
