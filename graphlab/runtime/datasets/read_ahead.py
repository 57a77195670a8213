"""Reading several quick batches in advance, so that one request to the worker runs them all."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from graphlab.runtime.datasets.batch import Batch, copy_labels
from graphlab.runtime.datasets.spool import no_room
from graphlab.runtime.worker.shared_arrays import ALIGNMENT, SharedBuffer, SharedFile, can_share

_MAX_BYTES, _SECONDS = 32 << 20, 0.2

_FULL_BYTES, _FULL_SAMPLES = 3 << 20, 16
"""A group with both is worth a request to the worker, and more would only take memory."""


class Group(NamedTuple):
    batches: list[Batch]
    lasting: bool
    """Whether the batches stay valid while the next group is read."""


class ReadAhead:
    """Copies batches to two buffers in turn, since a generator may reuse its arrays."""

    def __init__(self) -> None:
        self._owner = os.getpid()
        with no_room():
            self._files = SharedFile(), SharedFile()
            self._buffers = deque(SharedBuffer.create(file.path, _MAX_BYTES) for file in self._files)

    @property
    def usable(self) -> bool:
        """A forked child has the same mappings, and a program may have cleaned the temporary folder."""
        return self._owner == os.getpid() and all(Path(file.path).exists() for file in self._files)

    def groups(
        self, batches: Iterable[Batch], size: Callable[[Batch], int], *, split: bool
    ) -> Iterator[Group]:
        """A group has at most as many bytes as the caller takes `_SECONDS` for, at its speed so far.

        Batches are joined to have up to `size` samples, which is at least their own. Images come alone and as
        they are. So does a batch that does not fit in a buffer, unless `split` allows parts of it.
        """
        waiting: list[_Joined] = []
        done, enough, start = 0, 0.0, time.perf_counter()
        self._buffers[0].clear()

        def hand_over() -> Iterator[Group]:
            nonlocal done, enough
            if waiting:
                yield Group([each.batch() for each in waiting], True)
                # This group may still be running, so it does not count yet.
                enough, done = done * _SECONDS / (time.perf_counter() - start), done + self._buffers[0].used
                waiting.clear()
                self._buffers.rotate()
                self._buffers[0].clear()

        def begin(batch: Batch) -> Iterator[Group]:
            samples, buffer = len(batch) if _form(batch) is None else size(batch), self._buffers[0]
            if samples > fitting(batch):
                yield from hand_over()
                yield Group([batch], False)
                return
            sizes = (each.nbytes // len(each) * samples for each in batch.samples.values())
            full = buffer.used >= _FULL_BYTES and sum(each.count for each in waiting) >= _FULL_SAMPLES
            if full or buffer.used >= enough or not buffer.has_room(sizes):
                yield from hand_over()
            with no_room():
                waiting.append(_Joined(self._buffers[0], batch, samples))

        for batch in batches:
            if waiting and waiting[-1].takes(batch):
                waiting[-1].add(batch)
            elif split and 0 < fitting(batch) < len(batch):
                for part in batch.split(fitting(batch)):
                    yield from begin(part)
            else:
                yield from begin(batch)
        yield from hand_over()


_kept: deque[ReadAhead] = deque(maxlen=1)


@contextmanager
def read_ahead() -> Iterator[ReadAhead]:
    """One that nobody else uses in the block. It is kept, since the first write to a buffer is slow."""
    try:
        found = _kept.pop()
    except IndexError:
        found = ReadAhead()
    yield (found := found if found.usable else ReadAhead())
    _kept.append(found)


def fitting(batch: Batch) -> int:
    """How many samples like these fit in a buffer. 0 if they are not arrays."""
    arrays = batch.samples.values()
    if not arrays or not all(map(can_share, arrays)):
        return 0
    return (_MAX_BYTES - ALIGNMENT * len(arrays)) // sum(each.nbytes // len(each) for each in arrays)


class _Joined:
    """A copy of `first`, with room for `size` samples in all."""

    def __init__(self, buffer: SharedBuffer, first: Batch, size: int) -> None:
        self._arrays = {
            name: buffer.empty((size, *x.shape[1:]), x.dtype) for name, x in first.samples.items()
        }
        self._shared, self._form = deepcopy(first.shared), _form(first)
        self._size, self.count = size, 0
        self._labels: list[Any] = []
        self._lengths: list[int] = []
        self.add(first)

    def takes(self, batch: Batch) -> bool:
        return self.count + len(batch) <= self._size and self._form is not None and _form(batch) == self._form

    def add(self, batch: Batch) -> None:
        self._lengths.append(length := len(batch))
        start, self.count = self.count, self.count + length
        for name, array in batch.samples.items():
            self._arrays[name][start : self.count] = array
        self._labels.append(copy_labels(batch.labels))

    def batch(self) -> Batch:
        first = self._labels[0]
        labels = first if first is None or len(self._labels) == 1 else np.concatenate(self._labels)
        samples = {name: array[: self.count] for name, array in self._arrays.items()}
        return Batch(samples, self._shared, labels, self._lengths)


def _form(batch: Batch) -> list[Any] | None:
    """What two batches must have in common to be joined. None if this one cannot be."""
    arrays = [*batch.samples.values(), *([] if batch.labels is None else [batch.labels])]
    if batch.shared or not all(map(can_share, arrays)):
        return None
    return [*batch.samples, *((each.shape[1:], each.dtype) for each in arrays)]
