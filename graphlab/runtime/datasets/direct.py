"""The inputs for a batch like an earlier one, without the checks that depend only on shapes and types."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from graphlab.edits.provenance import Converter
from graphlab.runtime.caches import remember
from graphlab.runtime.datasets.batch import Batch, Form
from graphlab.runtime.datasets.runner import Run, Runner, rows_of
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.validate import cast, masks_for_positions, ports, positions

_MAX_BYTES, _RUN_BYTES = 4 << 20, 1 << 10
"""The memory for what is kept about one model's runs, and about how much each takes besides its defaults."""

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
    """For a model that has no cut. `usual` gives the runs of a batch, with all checks."""

    def __init__(self, runner: Runner, usual: Callable[[Batch], list[Run]]) -> None:
        self._runner, self._usual, self._ports = runner, usual, ports(runner.model.graph)
        self._room = _MAX_BYTES
        self.known: dict[Form, list[DirectRun]] = {}
        """For the forms of earlier batches, except those with images."""
        self._for_any_size: dict[tuple[Any, ...], list[DirectRun]] = {}
        """By the number of samples, and the ranks and types. These have no defaults, which need the sizes."""

    def runs(self, batch: Batch, form: Form) -> list[Run]:
        """The same as `usual`. It adds the form to `known` if it can."""
        arrays = batch.arrays
        if not only_arrays(arrays):
            return self._usual(batch)
        kind = len(batch), *batch.shared, *[(name, x.ndim, x.dtype) for name, x in arrays.items()]
        direct = self.known.get(form) or self._for_any_size.get(kind)
        runs = direct and self._fed(direct, arrays)
        if not runs:
            direct = self._learn(batch, runs := self._usual(batch), kind)
        if direct:
            remember(self.known, form, direct)
        return runs

    def _fed(self, direct: list[DirectRun], arrays: Arrays) -> list[Run] | None:
        """None if an input has a shape that the model does not take."""
        runs = []
        for each in direct:
            feed = {}
            for port, array in zip(self._ports, each.inputs(arrays), strict=True):
                if not port.fits(array.shape):
                    return None
                feed[port.parameter] = array
            runs.append(Run(feed, *each.run[1:]))
        return runs

    def _learn(self, batch: Batch, runs: Sequence[Run], kind: tuple[Any, ...]) -> list[DirectRun] | None:
        defaults = [port.parameter for port in self._ports if self._runner.source(port) not in batch.arrays]
        size = len(runs) * _RUN_BYTES + sum(run.feed[name].nbytes for run in runs for name in defaults)
        if size > self._room:
            return None
        self._room -= size
        starts = accumulate((run.samples for run in runs), initial=0)
        direct = [
            DirectRun(
                run._replace(feed={}),
                input_sources(self._runner, batch, run, start),
                [x.dtype for x in run.feed.values()],
            )
            for run, start in zip(runs, starts, strict=False)
        ]
        return direct if defaults else remember(self._for_any_size, kind, direct)


def only_arrays(arrays: Arrays) -> bool:
    """False for a batch with images, and for one without inputs."""
    return {*map(type, arrays.values())} == {np.ndarray}


def input_sources(runner: Runner, batch: Batch, run: Run, start: int = 0) -> list[InputSource]:
    """For the run that starts at this sample. The batch must hold `only_arrays`."""
    arrays, known = batch.arrays, ports(runner.model.graph)
    whole = run.samples == run.size == len(batch)
    rows: list[Converter] = [] if whole else [itemgetter(rows_of(start, run.samples, run.size))]
    sources, preset = {}, []
    for port in known:
        if (name := runner.source(port)) and name in arrays:
            steps = *rows * (name in batch.samples), *_steps(runner, port, arrays[name], run)
            sources[port.parameter] = InputSource(name, steps)
        elif name in runner.preset:
            preset.append(port.parameter)
    # A default depends only on the shapes, except that positions follow a mask.
    for name, mask in masks_for_positions(known, [*sources, *preset]).items():
        if given := sources.get(mask):
            sources[name] = InputSource(
                given.name, (*given.steps, partial(positions, default=run.feed[name]))
            )
    some = next(iter(arrays))
    return [sources.get(name) or InputSource(some, (partial(_default, x),)) for name, x in run.feed.items()]


def _steps(runner: Runner, port: Port, array: np.ndarray, run: Run) -> Iterator[Converter]:
    value, converted = run.feed[port.parameter], runner.origins[port.parameter].converters
    if converted:
        yield runner.converter(port)
    if value.dtype.kind != "f" and (converted or not np.can_cast(array.dtype, value.dtype)):
        yield partial(cast, port)
    if run.stacked and array.ndim > value.ndim:
        yield itemgetter((0, ...))


def _default(value: np.ndarray, _: np.ndarray) -> np.ndarray:
    return value
