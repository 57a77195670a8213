"""`AsyncInference`: inferences that run while the worker takes other requests."""

from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack

import numpy as np

from graphlab.runtime.worker.compiled import Compiled
from graphlab.runtime.worker.job import Job

_REQUESTS = 32
"""A thread starts this many inferences before it waits, since waking up takes as long as a quick one."""

Arrays = list[np.ndarray]


class AsyncInference:
    """Starts one inference for each part of a job. `models` gives the model for each few of them."""

    def __init__(self, threads: Executor, models: Iterator[Compiled], job: Job) -> None:
        self._samples = len(job.inputs[0]) if job.batch_size else None
        parts = _parts(job.inputs, job.batch_size) if job.batch_size else [job.inputs]
        self._futures: list[Future[list[Arrays]]] = [
            threads.submit(_infer, next(models), parts[start : start + _REQUESTS])
            for start in range(0, len(parts), _REQUESTS)
        ]

    def result(self) -> Arrays:
        """The outputs of the parts, concatenated."""
        outputs = zip(*(each for future in self._futures for each in future.result()), strict=True)
        if self._samples is None:
            return [array for (array,) in outputs]
        return [np.concatenate(each)[: self._samples] for each in outputs]


def _parts(inputs: Arrays, size: int) -> list[Arrays]:
    """The last one is filled with repeated samples."""
    parts = [[array[start : start + size] for array in inputs] for start in range(0, len(inputs[0]), size)]
    if len(inputs[0]) % size:
        parts[-1] = [np.resize(array, (size, *array.shape[1:])) for array in parts[-1]]
    return parts


def _infer(compiled: Compiled, parts: list[Arrays]) -> list[Arrays]:
    requests = [compiled.with_idle_request() for _ in parts]
    # Also after an error, the inputs must not be freed while a request reads them.
    with ExitStack() as waits:
        for each, inputs in zip(requests, parts, strict=True):
            each.set_inputs(each.tensors(inputs))
            each.request.start_async()
            waits.callback(each.request.wait)
    outputs = [each.outputs(copy=True) for each in requests]
    compiled.idle.extend(each.request for each in requests)
    return outputs
