"""Inferences that run while the worker takes other requests."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack

import numpy as np

from graphlab.runtime.worker.compiled import Compiled
from graphlab.runtime.worker.job import Job

_REQUESTS = 32
"""A thread starts this many inferences before it waits, since waking up takes as long as a quick one."""

Arrays = list[np.ndarray]


def start_each(
    threads: Executor, models: Iterator[Compiled], feeds: list[Arrays]
) -> Callable[[], list[Arrays]]:
    """Returns a function that waits for the outputs of each. `models` gives the model for each few feeds."""
    futures = [
        threads.submit(_infer, next(models), feeds[start : start + _REQUESTS])
        for start in range(0, len(feeds), _REQUESTS)
    ]
    return lambda: [each for future in futures for each in future.result()]


def start_job(threads: Executor, models: Iterator[Compiled], job: Job) -> Callable[[], Arrays]:
    """One inference for each part of the job. The function returns their outputs, concatenated."""
    if not job.batch_size:
        whole = start_each(threads, models, [job.inputs])
        return lambda: whole()[0]
    samples, parts = len(job.inputs[0]), start_each(threads, models, _parts(job.inputs, job.batch_size))
    return lambda: [np.concatenate(each)[:samples] for each in zip(*parts(), strict=True)]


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
            each.request.reset_state()
            each.request.start_async()
            waits.callback(each.request.wait)
    outputs = [each.outputs(copy=True) for each in requests]
    compiled.idle.extend(each.request for each in requests)
    return outputs
