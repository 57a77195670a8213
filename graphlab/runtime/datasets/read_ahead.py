"""Reading several quick batches in advance, so that one request to the worker runs them all."""

import time
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from typing import Any

import numpy as np

from graphlab.runtime.datasets.batch import Batch
from graphlab.runtime.datasets.spool import no_room
from graphlab.runtime.worker.shared_arrays import SharedBuffer, SharedFile, can_share

_MAX_BYTES, _SECONDS = 10 << 20, 0.2


def read_ahead(batches: Iterable[Batch], best_size: Callable[[Batch], int]) -> Iterator[list[Batch]]:
    """Lists of batches, each valid until the next is asked for. Small batches are joined up to `best_size`.

    A list has as many bytes as the caller takes `_SECONDS` for, at its speed on the list before.
    The batches are copied, since a generator may reuse its arrays. Images and large batches come alone.
    """
    with no_room():
        file = SharedFile()
        buffer = SharedBuffer.create(file.path, _MAX_BYTES)
    waiting: list[_Joined] = []
    enough, start = 0.0, time.perf_counter()

    def hand_over() -> Iterator[list[Batch]]:
        nonlocal enough, start
        if waiting:
            yield [each.batch() for each in waiting]
            now = time.perf_counter()
            enough, start = buffer.used * _SECONDS / (now - start), now
            waiting.clear()
            buffer.clear()

    for batch in batches:
        if not (waiting and waiting[-1].takes(batch)):
            samples = _room_for(batch, best_size(batch))
            sizes = (each.nbytes // len(batch) * samples for each in batch.samples.values())
            if not samples or buffer.used >= enough or not buffer.has_room(sizes):
                yield from hand_over()
            if not samples:
                yield [batch]
                continue
            with no_room():
                waiting.append(_Joined(buffer, batch, samples))
        waiting[-1].add(batch)
    yield from hand_over()


def _room_for(batch: Batch, best_size: int) -> int:
    """The samples to reserve for this batch and those that join it. 0 if it does not go in the buffer."""
    arrays = batch.samples.values()
    if not arrays or not all(map(can_share, arrays)):
        return 0
    fitting = _MAX_BYTES // 2 // sum(each.nbytes for each in arrays)
    return min(fitting, max(1, best_size // len(batch))) * len(batch)


class _Joined:
    """Room for `size` samples like those of `first`."""

    def __init__(self, buffer: SharedBuffer, first: Batch, size: int) -> None:
        self._arrays = {
            name: buffer.empty((size, *x.shape[1:]), x.dtype) for name, x in first.samples.items()
        }
        self._shared, self._form = deepcopy(first.shared), _form(first)
        self._size, self._count = size, 0
        self._labels: list[Any] = []

    def takes(self, batch: Batch) -> bool:
        return (
            self._count + len(batch) <= self._size and self._form is not None and _form(batch) == self._form
        )

    def add(self, batch: Batch) -> None:
        start, self._count = self._count, self._count + len(batch)
        for name, array in batch.samples.items():
            self._arrays[name][start : self._count] = array
        self._labels.append(deepcopy(batch.labels))

    def batch(self) -> Batch:
        first = self._labels[0]
        labels = first if first is None or len(self._labels) == 1 else np.concatenate(self._labels)
        return Batch({name: x[: self._count] for name, x in self._arrays.items()}, self._shared, labels)


def _form(batch: Batch) -> list[Any] | None:
    """What two batches must have in common to be joined. None if this one cannot be."""
    arrays = [*batch.samples.values(), *([] if batch.labels is None else [batch.labels])]
    if batch.shared or not all(map(can_share, arrays)):
        return None
    return [*batch.samples, *((each.shape[1:], each.dtype) for each in arrays)]
