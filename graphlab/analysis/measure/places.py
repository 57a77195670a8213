"""`Places`: the inputs of one inference, in a file that the worker has bound."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from graphlab.runtime.datasets.direct import Arrays, InputSource
from graphlab.runtime.model import Feed

MAX_BYTES = 32 << 20
"""The largest file."""

Outputs = list[np.ndarray] | None
"""Copies of the outputs, or None after any error."""


class Places(NamedTuple):
    inputs: list[np.ndarray]
    infer: Callable[[], Outputs]

    def run(self, feed: Feed) -> Outputs:
        """The feed must have the shapes of `inputs`."""
        for place, array in zip(self.inputs, feed.values(), strict=True):
            place[...] = array
        return self.infer()

    def runner(self, sources: Sequence[InputSource]) -> Callable[[Arrays], Outputs]:
        """Like `run`, for the arrays of a batch."""
        inputs, infer = [(*each, place) for each, place in zip(sources, self.inputs, strict=True)], self.infer

        def run(arrays: Arrays) -> Outputs:
            for name, steps, place in inputs:
                array = arrays[name]
                for step in steps:
                    array = step(array)
                place[...] = array
            return infer()

        return run
