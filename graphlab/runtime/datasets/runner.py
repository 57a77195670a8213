"""Running one model on batches of any size."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphlab.edits.provenance import Origin
from graphlab.errors import RunError
from graphlab.graph.graph import TensorRef
from graphlab.runtime.compute import compute_each
from graphlab.runtime.datasets.batch import Batch, fixed_batch, with_any_batch
from graphlab.runtime.inputs.convert import InputConverter
from graphlab.runtime.inputs.images import Images
from graphlab.runtime.inputs.pixel_format import initial_format
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.validate import (
    as_array,
    complete_feed,
    ports,
    validate_array,
    without_default,
)
from graphlab.runtime.model import Feed, RunnableModel
from graphlab.runtime.worker.job import Settings


class Run(NamedTuple):
    """The inputs of one inference."""

    feed: Feed
    samples: int
    size: int
    """The size of the batch axis. It is larger than `samples` if some were repeated to fill it."""
    stacked: bool = False
    """Whether the model has no batch axis, so that its outputs need one."""

    @property
    def is_plain(self) -> bool:
        """Whether `trim` changes only a scalar."""
        return self.samples == self.size and not self.stacked

    def trim(self, array: np.ndarray) -> np.ndarray | None:
        """A tensor without the repeated samples, or None if its first axis is not the batch."""
        if self.samples == self.size:
            return array[None] if self.stacked or not array.ndim else array
        return array[: self.samples] if array.shape[:1] == (self.size,) else None


def rows_of(start: int, samples: int, size: int) -> slice | np.ndarray:
    """The index of a run's rows in its batch. Repeated samples fill it."""
    return slice(start, start + samples) if size == samples else start + np.arange(size) % samples


class Runner:
    """Splits and fills batches to fit `model`. `preset` has values for inputs that a batch may lack."""

    def __init__(
        self,
        model: RunnableModel,
        settings: Settings = Settings(),  # noqa: B008
        preset: Feed | None = None,
    ) -> None:
        self.model, self.settings, self.preset = model, settings, preset or {}
        self.origins: Mapping[str, Origin] = {name: Origin((name, 0)) for name in model.graph.parameters}
        self._source, self._same_pixels = self, False
        self._converters: dict[str, InputConverter] = {}
        self.random: dict[str, None] = {}
        """The names of the inputs that got random values so far."""
        self.stateful = bool(model.graph.model.get_variables())

    def for_model(
        self, model: RunnableModel, origins: Mapping[str, Origin], *, same_pixels: bool
    ) -> "Runner":
        """A runner that takes this one's batches. `origins` says which tensor each input of `model` gets."""
        runner = Runner(model, self.settings, self.preset)
        runner.origins, runner._source, runner._same_pixels = origins, self, same_pixels
        return runner

    @property
    def _cuts(self) -> list[TensorRef]:
        """The inner tensors of the source model that are inputs of this one."""
        records = self._source.model.graph.records
        return [each.tensor for each in self.origins.values() if records[each.tensor[0]].type != "Parameter"]

    @property
    def models(self) -> set[RunnableModel]:
        """Those that run for each batch."""
        return {self.model, self._source.model} if self._cuts else {self.model}

    def images(self, images: Images, parameter: str) -> Images:
        """The images, with the range and channel order that an input gets."""
        reader = (
            (self._source.model, self.origins[parameter].tensor[0])
            if self._same_pixels
            else (self.model, parameter)
        )
        return replace(images, format=images.format_for(*reader))

    def runs(self, batch: Batch) -> Iterator[Run]:
        known = ports(self.model.graph)
        samples, shared = self._arrays(batch)
        missing = (port for port in known if port.parameter not in samples and port.parameter not in shared)
        self.random |= {port.name: None for port in without_default(self.model, missing)}
        count, stacked = next(map(len, samples.values()), 1), set()
        limits: list[tuple[int, int | None]] = []
        for port in (port for port in known if port.parameter in samples and port.bounds is not None):
            if samples[port.parameter].ndim > len(port.shape):
                stacked.add(port.parameter)
                limits.append((1, 1))
            else:
                low, high = (port.bounds or [])[0]
                # Each sample needs a state of its own, and not every state has a batch axis.
                limits.append((low, high if fixed_batch(port) or not self.stateful else 1))
        fewest = max((low for low, _ in limits), default=1)
        most = max(1, min((high for _, high in limits if high), default=count))
        for start in range(0, count, most):
            used = min(most, count - start)
            size = max(used, fewest)
            rows = rows_of(start, used, size)
            values = {name: array[start if name in stacked else rows] for name, array in samples.items()}
            yield Run(complete_feed(self.model, values | shared, known), used, size, bool(stacked))

    def whole_feed(self, batch: Batch) -> Feed | None:
        """The inputs, not split to fit the model. None unless the batch gives each with a batch axis."""
        samples, _ = self._arrays(batch)
        known = ports(self.model.graph)
        fit = all(p.parameter in samples and samples[p.parameter].ndim == len(p.bounds or ()) for p in known)
        return samples if fit else None

    def source(self, port: Port) -> str | None:
        """The name of the input's array in a batch, if the model has no cut."""
        return origin.tensor[0] if (origin := self._origin(port)) else None

    def _origin(self, port: Port) -> Origin | None:
        """None if the input gets its default, whatever a batch holds."""
        return None if self.stateful and port.name == "beam_idx" else self.origins.get(port.parameter)

    def converter(self, port: Port) -> InputConverter:
        name = port.parameter
        if name not in self._converters:
            initial = initial_format(self.model, name)
            self._converters[name] = InputConverter((), self.origins[name].converters, port, initial)
        return self._converters[name]

    def _arrays(self, batch: Batch) -> tuple[Feed, Feed]:
        """The arrays with a batch axis, and those that all samples share."""
        source, given = self._source, self.preset | batch.shared | batch.samples
        inner = self._cuts
        at_cuts = source.tensors_of([list(source.runs(batch))], inner)[0] if inner else []
        cuts = dict(zip(inner, at_cuts, strict=True))
        samples, shared = {}, {}
        for port in ports(self.model.graph):
            if (origin := self._origin(port)) is None:
                continue
            name = origin.tensor[0]
            value = cuts.get(origin.tensor, given.get(name))
            if isinstance(value, Images):
                samples[port.parameter] = as_array(
                    self.model, with_any_batch(port, 4), self.images(value, port.parameter)
                )
            elif value is not None:
                if origin.converters:
                    value = self.converter(port)(value)
                if name in given and name not in batch.samples:
                    shared[port.parameter] = value
                else:
                    samples[port.parameter] = validate_array(with_any_batch(port, value.ndim), value)
        return samples, shared

    def tensors_of(
        self, batches: Sequence[Sequence[Run]], refs: Sequence[TensorRef]
    ) -> list[list[np.ndarray]]:
        """For the runs of each batch, the tensors of all its samples."""
        feeds = [run.feed for runs in batches for run in runs]
        results = iter(compute_each(self.model, feeds, refs, self.settings))
        return [join([(run, next(results)) for run in runs]) for runs in batches]


def join(results: Sequence[tuple[Run, Sequence[np.ndarray]]]) -> list[np.ndarray]:
    """The tensors of a batch, from those of its runs."""
    if len(results) == 1 and results[0][0].is_plain:
        return [array if array.ndim else array[None] for array in results[0][1]]
    joined = []
    for arrays in zip(*(arrays for _, arrays in results), strict=True):
        parts = []
        for (run, _), array in zip(results, arrays, strict=True):
            if (part := run.trim(array)) is None:
                raise RunError(
                    f"The model takes {run.size} samples at a time, and an output of shape "
                    f"{list(array.shape)} does not keep them apart. Give a multiple of {run.size} samples."
                )
            parts.append(part)
        if len({part.shape[1:] for part in parts}) > 1:
            size = results[0][0].size
            raise RunError(f"The shape of an output differs between inferences. Pass batch_size={size}.")
        joined.append(parts[0] if len(parts) == 1 else np.concatenate(parts))
    return joined
