"""Running one batch at a time, with little work for each, when the batches differ in shape."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from operator import is_not, le

import numpy as np

from graphlab.analysis.measure.places import MAX_BYTES, Outputs, Places
from graphlab.analysis.measure.streams import is_independent, settings_for_any_shape
from graphlab.analysis.measure.variant import Variant
from graphlab.errors import RunError
from graphlab.runtime.compute import job_for
from graphlab.runtime.datasets.batch import Batch
from graphlab.runtime.datasets.direct import Arrays, DirectInputs, Form, form_of
from graphlab.runtime.datasets.runner import Run, Runner, join
from graphlab.runtime.model import Feed
from graphlab.runtime.worker.dynamic_binding import SHAPE_BYTES, Slots
from graphlab.runtime.worker.job import Settings
from graphlab.runtime.worker.shared_arrays import ALIGNMENT, SharedBuffer, SharedFile


class DynamicVariant:
    """Each input and output has room for twice its size. A batch that needs more runs in the usual way."""

    def __init__(self, variant: Variant, *, streams: bool) -> None:
        """`streams` is whether the model may be compiled again, with other threads."""
        self._variant, self._direct, self._streams = variant, DirectInputs(variant.runner), streams
        self._binds, self._first = is_independent(variant), True
        self._file: _BoundFile | None = None
        self._room: list[int] = []
        """How many values each input and then each output may have."""
        self.known: dict[Form, Callable[[Arrays], Outputs]] = {}
        """What to try before `tensors`, for a batch like an earlier one."""

    def tensors(self, batch: Batch) -> list[np.ndarray]:
        variant, runs = self._variant, self._variant.runs(batch)
        places = [each for run in runs if (each := self._file and self._file.places(run.feed))]
        if len(places) == len(runs):
            outputs = [each.run(run.feed) for each, run in zip(places, runs, strict=True)]
            if tensors := _joined(runs, outputs):
                self._learn(batch, runs, places, joins=any(map(is_not, tensors, outputs[0] or ())))
                return tensors
        (tensors,) = variant.runner.tensors_of([runs], variant.refs)
        # Often only the last batch differs.
        if self._binds and not self._first:
            self._file = None
            self.known.clear()
            with suppress(RunError, OSError):
                self._bind(runs, tensors)
            self._binds = self._file is not None
        self._first = False
        return tensors

    def _learn(self, batch: Batch, runs: list[Run], places: list[Places], *, joins: bool) -> None:
        """`joins` is whether the outputs of the first run are not yet those of the batch."""
        if direct := self._direct.learn(batch, runs):
            parts = [each.runner(run.sources) for each, run in zip(places, direct, strict=True)]
            bare = [each.run for each in direct]
            self.known[form_of(batch.arrays)] = (
                (lambda arrays: _joined(bare, [each(arrays) for each in parts])) if joins else parts[0]
            )

    def _bind(self, runs: list[Run], tensors: Sequence[np.ndarray]) -> None:
        runner, feed = self._variant.runner, runs[0].feed
        dtypes, share = (
            [x.dtype for x in (*feed.values(), *tensors)],
            runs[0].size / sum(r.samples for r in runs),
        )
        sizes = [*(x.size for x in feed.values()), *(math.ceil(x.size * share) for x in tensors)]
        before = self._room or [0] * len(sizes)
        # If there was room, the binding failed for a reason that a new one would not remove.
        if all(map(le, sizes, before)) or any(each.kind not in "biuf" for each in dtypes):
            return
        self._room = [max(1, 2 * size, old) for size, old in zip(sizes, before, strict=True)]
        if sum(size * dtype.itemsize for size, dtype in zip(self._room, dtypes, strict=True)) <= MAX_BYTES:
            settings = settings_for_any_shape(runner, feed) if self._streams else runner.settings
            self._file = _BoundFile(runner, settings, feed, list(zip(self._room, dtypes, strict=True)))


def _joined(runs: Sequence[Run], outputs: list[Outputs]) -> Outputs:
    results = [(run, arrays) for run, arrays in zip(runs, outputs, strict=True) if arrays]
    return join(results) if len(results) == len(runs) else None


class _BoundFile:
    """For inputs with the ranks and types of `feed`. `arrays` has the room and the type of each slot."""

    def __init__(
        self, runner: Runner, settings: Settings, feed: Feed, arrays: list[tuple[int, np.dtype]]
    ) -> None:
        self._file, self._types, count = SharedFile(), _types(feed), len(feed)
        size = sum(room * dtype.itemsize + SHAPE_BYTES + ALIGNMENT for room, dtype in arrays)
        buffer = SharedBuffer.create(self._file.path, size)
        self._inputs, self._outputs = Slots.of(buffer, arrays[:count]), Slots.of(buffer, arrays[count:])
        job = job_for(runner.model.graph, feed, settings)
        self._infer_bound = runner.model.remote().bind_dynamic(job, self._inputs, self._outputs)

    def places(self, feed: Feed) -> Places | None:
        """None if the feed does not fit."""
        found = _types(feed) == self._types and self._inputs.places(tuple(x.shape for x in feed.values()))
        return Places(found[1], partial(self._infer, found[0])) if found else None

    def _infer(self, header: bytes) -> Outputs:
        self._inputs.header[:] = header
        if not self._infer_bound():
            return None
        return [*map(np.ndarray.copy, self._outputs.views(self._outputs.header.tobytes()))]


def _types(feed: Feed) -> list[tuple[int, np.dtype]]:
    return [(array.ndim, array.dtype) for array in feed.values()]
