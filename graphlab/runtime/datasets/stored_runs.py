"""`StoredRuns`: batches and their runs in a temporary file, so that running them again copies nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from graphlab.runtime.datasets.batch import Batch
from graphlab.runtime.datasets.runner import Run
from graphlab.runtime.datasets.spool import Spool, no_room
from graphlab.runtime.worker.shared_arrays import SharedArray, SharedFile, append_arrays, offset_in


class StoredRuns:
    """Iterating gives the runs of each batch. Their inputs are `SharedArray`s."""

    def __init__(self) -> None:
        self._file = SharedFile()
        self._batches: Spool[Batch] = Spool()
        self._runs: Spool[list[Run]] = Spool()

    def append(self, batch: Batch, runs: Sequence[Run]) -> list[Run]:
        """The stored runs."""

        def stored(array: np.ndarray) -> Any:
            for name, whole in batch.samples.items():
                if (offset := offset_in(whole, array)) is not None:
                    start = samples[name].offset + offset
                    return SharedArray(self._file.path, start, array.shape, array.dtype)
            return append_arrays(self._file.path, [array])[0]

        with no_room():
            arrays = append_arrays(self._file.path, batch.samples.values())
            samples = dict(zip(batch.samples, arrays, strict=True))
            runs = [run._replace(feed={name: stored(x) for name, x in run.feed.items()}) for run in runs]
        self._batches.append(replace(batch, samples=samples))
        self._runs.append(runs)
        return runs

    def __iter__(self) -> Iterator[list[Run]]:
        return iter(self._runs)

    def batches(self) -> Iterator[Batch]:
        for batch in self._batches:
            mapped = {name: np.asarray(x) for name, x in batch.samples.items() if isinstance(x, SharedArray)}
            yield replace(batch, samples=batch.samples | mapped)
