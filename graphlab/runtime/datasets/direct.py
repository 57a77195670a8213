"""The inputs for a batch like an earlier one, without the checks that depend only on shapes and types."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from graphlab.edits.provenance import Converter
from graphlab.runtime.datasets.batch import Batch, Form, form_of
from graphlab.runtime.datasets.runner import Run, Runner, rows_of
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.validate import cast, masks_for_positions, ports, positions

_MAX_BYTES, _SOURCE_BYTES = 4 << 20, 1 << 10
"""The memory for the sources of one model, and about how much each takes besides its default."""

Arrays = Mapping[str, Any]


class InputSource(NamedTuple):
    """An input gets the array `name` of a batch, after `steps` and a cast that needs no check."""

    name: str
    steps: Sequence[Converter]


class DirectRun(NamedTuple):
    """A run without its feed, and the source and the type of each input."""

    run: Run
    sources: list[InputSource]
    dtypes: list[np.dtype]

    def inputs(self, arrays: Arrays) -> list[np.ndarray]:
        inputs = []
        for (name, steps), dtype in zip(self.sources, self.dtypes):  # noqa: B905
            array = arrays[name]
            for step in steps:
                array = step(array)
            inputs.append(array.astype(dtype, copy=False))
        return inputs


class DirectInputs:
    """For a model that has no cut. `known` has the runs for each form of batch, up to a limit on memory."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._ports, self._room = runner, ports(runner.model.graph), _MAX_BYTES
        self.known: dict[Form, list[DirectRun]] = {}

    def learn(self, batch: Batch, runs: Sequence[Run]) -> list[DirectRun] | None:
        """From the usual `runs` of a batch. None if it holds images, or if the memory is used up."""
        arrays = batch.arrays
        if (form := batch.form or form_of(arrays)) in self.known:
            return self.known[form]
        origins = ((port.parameter, self._runner.origin(port)) for port in self._ports)
        names = {name: each.tensor[0] for name, each in origins if each and each.tensor[0] in arrays}
        size = sum(_SOURCE_BYTES + x.nbytes * (name not in names) for r in runs for name, x in r.feed.items())
        if not names or size > self._room or any(type(each) is not np.ndarray for each in arrays.values()):
            return None
        self._room -= size
        start, found = 0, []
        for run in runs:
            whole = run.samples == run.size == len(batch)
            rows: list[Converter] = [] if whole else [itemgetter(rows_of(start, run.samples, run.size))]
            given = {}
            for port in self._ports:
                if name := names.get(port.parameter):
                    steps = [*rows * (name in batch.samples), *self._steps(port, arrays[name], run)]
                    given[port.parameter] = InputSource(name, tuple(steps))
            dtypes = [array.dtype for array in run.feed.values()]
            found.append(DirectRun(run._replace(feed={}), self._with_defaults(given, run), dtypes))
            start += run.samples
        self.known[form] = found
        return found

    def _steps(self, port: Port, array: np.ndarray, run: Run) -> Iterator[Converter]:
        value, converted = run.feed[port.parameter], self._runner.origins[port.parameter].converters
        if converted:
            yield self._runner.converter(port)
        if value.dtype.kind != "f" and (converted or not np.can_cast(array.dtype, value.dtype)):
            yield partial(cast, port)
        if run.stacked and array.ndim > value.ndim:
            yield itemgetter((0, ...))

    def _with_defaults(self, given: dict[str, InputSource], run: Run) -> list[InputSource]:
        """A default depends only on the shapes, except that positions follow a mask."""
        sources, some = dict(given), next(iter(given.values())).name
        for name, mask in masks_for_positions(self._ports, given).items():
            steps: list[Converter] = [*given[mask].steps, partial(positions, default=run.feed[name])]
            sources[name] = InputSource(given[mask].name, steps)
        return [
            sources.get(name) or InputSource(some, [partial(_default, x)]) for name, x in run.feed.items()
        ]


def _default(value: np.ndarray, _: np.ndarray) -> np.ndarray:
    return value
