"""`AsyncInference`: inferences that run while the worker takes other requests."""

from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack

import numpy as np

from graphlab.runtime.worker.compiled import Compiled

_REQUESTS = 32
"""A thread starts this many inferences before it waits, since waking up takes as long as a quick one."""

Arrays = list[np.ndarray]


class AsyncInference:
    """Starts one inference for each of `parts`. `models` gives the model for each few of them."""

    def __init__(self, threads: Executor, models: Iterator[Compiled], parts: list[Arrays]) -> None:
        self._futures: list[Future[list[Arrays]]] = [
            threads.submit(_infer, next(models), parts[start : start + _REQUESTS])
            for start in range(0, len(parts), _REQUESTS)
        ]

    def result(self) -> Arrays:
        """The outputs of the parts, concatenated."""
        outputs = zip(*(each for future in self._futures for each in future.result()), strict=True)
        return [each[0] if len(each) == 1 else np.concatenate(each) for each in outputs]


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
