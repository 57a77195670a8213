"""Reading several quick batches in advance, so that one request to the worker runs them all."""

import time
from collections.abc import Iterable, Iterator
from copy import deepcopy

from graphlab.runtime.datasets.batch import Batch
from graphlab.runtime.datasets.spool import no_room
from graphlab.runtime.worker.shared_arrays import SharedBuffer, SharedFile, can_share

_MAX_BYTES, _SECONDS = 10 << 20, 0.2


def read_ahead(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    """Lists of batches, each valid until the next is asked for.

    A list has as many bytes as the caller takes `_SECONDS` for, at its speed on the list before.
    The batches are copied, since a generator may reuse its arrays. Images and large batches come alone.
    """
    with no_room():
        file = SharedFile()
        buffer = SharedBuffer.create(file.path, _MAX_BYTES)
    waiting: list[Batch] = []
    enough, start = 0.0, time.perf_counter()

    def hand_over() -> Iterator[list[Batch]]:
        nonlocal waiting, enough, start
        if waiting:
            yield waiting
            enough = buffer.used * _SECONDS / (time.perf_counter() - start)
            waiting, start = [], time.perf_counter()
            buffer.clear()

    def fits(batch: Batch) -> bool:
        arrays = batch.samples.values()
        return bool(arrays) and all(map(can_share, arrays)) and buffer.has_room(arrays)

    for batch in batches:
        if not fits(batch):
            yield from hand_over()
            if not fits(batch):
                yield [batch]
                continue
        with no_room():
            samples = {name: buffer.copy(array) for name, array in batch.samples.items()}
        waiting.append(Batch(samples, deepcopy(batch.shared), deepcopy(batch.labels)))
        if buffer.used >= enough:
            yield from hand_over()
    yield from hand_over()
