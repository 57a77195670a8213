"""Running one batch at a time, with little work for each, when the batches differ in shape."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np

from graphlab.analysis.measure.streams import is_independent, settings_for_any_shape
from graphlab.analysis.measure.variant import Variant
from graphlab.errors import RunError
from graphlab.runtime.compute import job_for
from graphlab.runtime.datasets.batch import Batch
from graphlab.runtime.datasets.direct import DirectInputs
from graphlab.runtime.datasets.runner import Run, join
from graphlab.runtime.worker.dynamic_binding import SHAPE_BYTES, Slot
from graphlab.runtime.worker.shared_arrays import ALIGNMENT, SharedBuffer, SharedFile

MAX_BYTES = 32 << 20


class DynamicVariant:
    """Each input and output has room for twice its size. A batch that needs more runs in the usual way."""

    def __init__(self, variant: Variant, *, streams: bool) -> None:
        """`streams` is whether the model may be compiled again, with other threads."""
        self._variant, self._streams = variant, streams
        self._binds, self._first = is_independent(variant), True
        self._infer: Callable[[], bool] | None = None
        self._direct: DirectInputs | None = None
        self._inputs: list[Slot] = []
        self._outputs: list[Slot] = []

    def tensors(self, batch: Batch) -> list[np.ndarray]:
        inputs = self._direct and self._direct(batch)
        if inputs and self._run(inputs):
            return [np.array(slot.read(), ndmin=1) for slot in self._outputs]
        runner, runs = self._variant.runner, self._variant.runs(batch)
        if not inputs and len(runs) == 1 and self._run(runs[0].feed.values()):
            return join([(runs[0], [slot.read().copy() for slot in self._outputs])])
        (tensors,) = runner.tensors_of([runs], self._variant.refs)
        # Often only the last batch differs.
        if self._binds and not self._first and len(runs) == 1:
            self._infer = self._direct = None
            with suppress(RunError, OSError):
                self._bind(batch, runs[0], tensors)
            self._binds = self._infer is not None
        self._first = False
        return tensors

    def _run(self, inputs: Iterable[np.ndarray]) -> bool:
        return self._infer is not None and all(map(Slot.write, self._inputs, inputs)) and self._infer()

    def _bind(self, batch: Batch, run: Run, tensors: Sequence[np.ndarray]) -> None:
        runner, arrays = self._variant.runner, [*run.feed.values(), *tensors]
        slots, count = [*self._inputs, *self._outputs], len(run.feed)
        # If there was room, the binding failed for a reason that a new one would not remove.
        if (slots and all(map(Slot.fits, slots, arrays))) or any(x.dtype.kind not in "biuf" for x in arrays):
            return
        sizes = [SHAPE_BYTES + 2 * array.nbytes for array in arrays]
        sizes = [max(size, len(slot.memory)) for size, slot in zip(sizes, slots, strict=False)] or sizes
        if (total := sum(sizes) + ALIGNMENT * len(sizes)) > MAX_BYTES:
            return
        self._file = SharedFile()
        buffer = SharedBuffer.create(self._file.path, total)
        slots = [
            Slot(buffer.empty((n,), np.dtype(np.uint8)), x.dtype) for n, x in zip(sizes, arrays, strict=True)
        ]
        settings = settings_for_any_shape(runner, run.feed) if self._streams else runner.settings
        self._inputs, self._outputs = slots[:count], slots[count:]
        job = job_for(runner.model.graph, run.feed, settings)
        self._infer = runner.model.remote().bind_dynamic(job, slots)
        self._direct = DirectInputs(runner, batch, [run])
