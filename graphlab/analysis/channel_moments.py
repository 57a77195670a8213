"""The mean and variance of each channel of some tensors, over a data set."""

from typing import Any

import numpy as np

from graphlab.errors import RunError
from graphlab.graph.graph import TensorRef
from graphlab.runtime.compute import compute
from graphlab.runtime.datasets.dataset import Dataset, Source
from graphlab.runtime.datasets.runner import Runner, join
from graphlab.runtime.model import RunnableModel
from graphlab.runtime.progress import Progress, displayed


def channel_moments(
    model: RunnableModel, inputs: Any, axes: dict[TensorRef, int], *, progress: Progress | None = None
) -> dict[TensorRef, np.ndarray]:
    """For each tensor, the mean and biased variance of each channel, as an array [2, channels]."""
    refs, runner, dataset = list(axes), Runner(model), Dataset(model, Source(inputs))
    if inner := [name for name, _ in refs if model.graph.records[name].parent]:
        raise RunError(f"Cannot measure {inner[0]!r} over a data set: it is inside a body.", nodes=inner[:1])
    from_end = {ref: axis - len(model.graph.output(ref).get_partial_shape()) for ref, axis in axes.items()}
    moments = {ref: _Moments(ref[0]) for ref in refs}
    with displayed(progress) as report:
        for number, batch in enumerate(dataset, 1):
            for run in runner.runs(batch):
                arrays = join([(run, compute(model, run.feed, refs, runner.settings))])
                for ref, array in zip(refs, arrays, strict=True):
                    moments[ref].add(np.moveaxis(array, from_end[ref], 0))
            report(dataset.fraction(number), "Measuring the statistics")
    return {ref: each.result() for ref, each in moments.items()}


class _Moments:
    """Chan's update, which stays exact if the mean is large beside the spread."""

    def __init__(self, name: str) -> None:
        self.name, self.count = name, 0
        self.mean = self.squares = np.zeros(1)

    def add(self, channels_first: np.ndarray) -> None:
        if not channels_first.size:
            return
        if self.count and len(channels_first) != len(self.mean):
            raise RunError(
                f"The number of channels of {self.name!r} differs between samples.", nodes=[self.name]
            )
        values = channels_first.reshape(len(channels_first), -1).astype(np.float64)
        count, total = values.shape[1], self.count + values.shape[1]
        with np.errstate(all="ignore"):
            step = values.mean(1) - self.mean
            self.squares = self.squares + values.var(1) * count + step**2 * self.count * count / total
            self.mean, self.count = self.mean + step * count / total, total

    def result(self) -> np.ndarray:
        if not self.count:
            raise RunError(f"{self.name!r} is empty for all of these inputs.", nodes=[self.name])
        return np.stack([self.mean, self.squares / self.count])
