"""`Places`: the inputs of one inference, in a file that the worker has bound."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from graphlab.runtime.datasets.direct import Arrays, InputSource
from graphlab.runtime.worker.remote_model import Bound

MAX_BYTES = 32 << 20
"""The largest file."""

Outputs = list[np.ndarray] | None
"""Copies of the outputs, or None after any error."""


class Places(NamedTuple):
    inputs: list[np.ndarray]
    bound: Bound

    def run(self, feed: Arrays) -> Outputs:
        """The feed must have the shapes of `inputs`."""
        return self.runner([InputSource(name, ()) for name in feed])(feed)

    def runner(self, sources: Sequence[InputSource]) -> Callable[[Arrays], Outputs]:
        """Like `run`, for the arrays of a batch."""
        inputs = tuple((*each, place) for each, place in zip(sources, self.inputs, strict=True))
        request, ask = self.bound.request(tuple(place.shape for place in self.inputs)), self.bound.ask

        def run(arrays: Arrays) -> Outputs:
            for name, steps, place in inputs:
                array = arrays[name]
                for step in steps:
                    array = step(array)
                place[...] = array
            if (views := ask(request)) is None:
                return None
            # In Python 3.11 a comprehension is a call, which is slow just after an inference.
            outputs = []
            for view in views:
                outputs.append(view.copy())
            return outputs

        return run
