"""The inputs for a batch that needs no splitting, filling or defaults, without the usual checks."""

from collections.abc import Sequence

import numpy as np

from graphlab.runtime.datasets.batch import Batch
from graphlab.runtime.datasets.runner import Run, Runner
from graphlab.runtime.inputs.validate import ports


class DirectInputs:
    """For batches with the types and ranks of `example`, which has these `runs`. The worker checks shapes."""

    def __init__(self, runner: Runner, example: Batch, runs: Sequence[Run]) -> None:
        whole = len(runs) == 1 and runs[0].size == len(example)
        sources = (runner.sources(example) if whole else None) or ()
        self._inputs = [(*source, x.dtype) for source, x in zip(sources, runs[0].feed.values(), strict=False)]
        counts = (
            port.bounds and port.bounds[0]
            for port, source in zip(ports(runner.model.graph), sources, strict=False)
            if source.name in example.samples
        )
        # Each sample of a stateful model needs a state of its own.
        any_count = not runner.stateful and all(each == (0, None) for each in counts)
        self._count = None if any_count else len(example)

    def __call__(self, batch: Batch) -> list[np.ndarray] | None:
        """The inputs in order. None or empty if the batch needs `Runner.runs`."""
        if self._count and len(batch) != self._count:
            return None
        arrays, inputs = batch.shared | batch.samples if batch.shared else batch.samples, []
        for name, shape, given, steps, wanted in self._inputs:
            array = arrays.get(name)
            if type(array) is not np.ndarray or array.ndim != len(shape) or array.dtype != given:
                return None
            for step in steps:
                array = step(array)
            inputs.append(array.astype(wanted, copy=False))
        return inputs
