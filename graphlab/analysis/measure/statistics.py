"""`statistics`: the range and moments of every node's activations on a data set."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from graphlab.analysis.measure.scorer import headline
from graphlab.analysis.tables import Report, Table
from graphlab.analysis.tensor_stats import chunks
from graphlab.errors import RunError
from graphlab.graph.graph import ROOTS, Graph, TensorRef
from graphlab.graph.handles import Node
from graphlab.graph.names import resolve_name
from graphlab.runtime.compute import compute
from graphlab.runtime.datasets.dataset import Dataset, Source
from graphlab.runtime.datasets.runner import Runner
from graphlab.runtime.inputs.feed import default_feed
from graphlab.runtime.inputs.images import Images
from graphlab.runtime.memory import amount
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.progress import Progress, silent
from graphlab.runtime.worker.job import Settings
from graphlab.text import join_names, plural

_FP16_MAX = float(np.finfo(np.float16).max)
_GROUP_BYTES = 128 << 20
_SHOWN = 40


@dataclass
class Row:
    """`min` and `max` leave out NaN, and `mean` and `std` also infinities. `zeros` and `nans` are counts."""

    min: float = math.nan
    max: float = math.nan
    mean: float = math.nan
    std: float = math.nan
    zeros: int = 0
    nans: int = 0
    size: int = 0
    """The number of values, over all samples and all outputs of the node."""

    def __post_init__(self) -> None:
        self._finite, self._largest_finite = 0, 0.0

    def _add(self, array: np.ndarray) -> None:
        for values in chunks(array):
            self.size += values.size
            self.zeros += int(np.count_nonzero(values == 0))
            low, high = values.min(), values.max()
            largest = max(high, -low)
            if not (math.isfinite(low) and math.isfinite(high)):
                self.nans += int(np.count_nonzero(np.isnan(values)))
                low, high = np.fmin.reduce(values), np.fmax.reduce(values)
                values = values[np.isfinite(values)]
                largest = np.abs(values).max(initial=0)
            self.min, self.max = float(np.fmin(self.min, low)), float(np.fmax(self.max, high))
            self._largest_finite = max(self._largest_finite, float(largest))
            if values.size:
                self._add_moments(values)

    def _add_moments(self, values: np.ndarray) -> None:
        """Chan's update, which stays accurate when the mean is much larger than the std."""
        before, mean = self._finite, float(values.mean())
        values -= mean
        squares, self._finite = float(np.einsum("i,i", values, values)), before + values.size
        if before:
            shift = mean - self.mean
            squares += self.std * self.std * before + shift * shift * before * values.size / self._finite
            mean = self.mean + shift * values.size / self._finite
        self.mean, self.std = mean, math.sqrt(squares / self._finite)


class Statistics(Report, Mapping[str, Row]):
    """The `min`, `max`, `mean`, `std`, `zeros` and `nans` of each input and operator, in topological order.

    `first_nan` is the first node that gives NaN, or None. `overflow` lists the nodes with finite values that
    do not fit in FP16. Constants and the nodes inside If and Loop bodies are left out.

    >>> statistics = gl.example().statistics(gl.example_data(8)[0])
    >>> statistics["relu1"].min, statistics.first_nan, statistics.overflow
    (0.0, None, [])
    """

    def __init__(self, graph: Graph, rows: dict[str, Row], samples: int, conditions: list[str]) -> None:
        self._graph, self._rows, self.samples = graph, rows, samples
        self._conditions = conditions
        self._types = {name: graph.records[name].type for name in rows}
        nans = [name for name, row in rows.items() if row.nans]
        large = [
            name
            for name, row in rows.items()
            if row._largest_finite > _FP16_MAX and graph.output((name, 0)).get_element_type().is_real()
        ]
        self.first_nan = Node(graph, nans[0]) if nans else None
        self.overflow = [Node(graph, name) for name in large]
        self._flagged = [*nans[:1], *large]
        nan = f"NaN first appears at {nans[0]!r}" if nans else "no value is NaN"
        fp16 = f"the values of {join_names(large)} do not fit in FP16" if large else "all values fit in FP16"
        self.verdict = headline(conditions, f"On {plural(samples, 'sample')}, {nan}, and {fp16}.")
        if infinite := [name for name, row in rows.items() if math.isinf(row.min) or math.isinf(row.max)]:
            self.verdict += f" Some values of {join_names(infinite)} are infinite even in FP32."

    def __getitem__(self, node: Any) -> Row:
        name = getattr(node, "name", node)
        found = None if name in self._rows or not isinstance(name, str) else resolve_name(self._graph, name)
        return self._rows[found.node if found else name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def _parts(self) -> list[str | Table]:
        largest = sorted(self, key=lambda name: -np.nan_to_num(max(self[name].max, -self[name].min)))
        shown = set(list(dict.fromkeys([*self._flagged, *largest]))[:_SHOWN])
        rows = [
            [
                name,
                self._types[name],
                *(f"{value:.4g}" for value in (row.min, row.max, row.mean, row.std)),
                f"{row.zeros / (row.size or 1):.0%}",
                f"{row.nans:,}" if row.nans else "",
            ]
            for name, row in self.items()
            if name in shown
        ]
        table = Table(["Node", "Type", "Min", "Max", "Mean", "Std", "Zeros", "NaNs"], "<<>>>>>>", rows)
        rest = f"The table leaves out {plural(len(self) - len(rows), 'node')} with smaller values."
        return [self.verdict, table, *[rest] * (len(rows) < len(self))]


class Activations:
    """The values of any tensors of the current model on a data set, in bounded memory."""

    def __init__(self, runtime: SessionRuntime, inputs: Any, settings: Settings = Settings()) -> None:  # noqa: B008
        self.conditions: list[str] = []
        """What was guessed, as clauses."""
        if random := inputs is None:
            self.conditions.append("the inputs are seeded random values")
            feed = default_feed(runtime)
            inputs = [dict(enumerate(feed[name] for name in runtime.graph.parameters))]
        self._runner, self.dataset = Runner(runtime, settings), Dataset(runtime, Source(inputs))
        self.samples = 0
        if self.dataset.may_predate_edits and not random:
            self.conditions.append("the inputs were used as they are, although an edit has changed the input")
        for name, value in self.dataset.first.samples.items():
            if isinstance(value, Images):
                self.conditions.append(f"the images were read as {value.format_for(runtime, name)}")

    def read(
        self, refs: Sequence[TensorRef], progress: Progress = silent
    ) -> Iterator[tuple[TensorRef, np.ndarray]]:
        """Each tensor's value for each run. The samples that only fill a static batch are left out."""
        runner, groups = self._runner, self._groups(refs)
        if runner.model.quantized and len(refs) > 1:
            self._note("the inner tensors of a quantized model may be off by some quantization steps")
        if len(groups) > 1:
            self.dataset.make_repeatable()
        for done, group in enumerate(groups):
            self.samples = 0
            for number, batch in enumerate(self.dataset):
                progress((done + self.dataset.fraction(number)) / len(groups), "Computing the activations")
                self.samples += len(batch)
                for run in runner.runs(batch):
                    arrays = compute(runner.model, run.feed, group, runner.settings, together=True)
                    for ref, array in zip(group, arrays, strict=True):
                        if array is not None and array.dtype.kind in "biuf":
                            trimmed = run.trim(array)
                            if trimmed is None and array.dtype.kind == "f" and array.size > run.size:
                                self._note(
                                    "the last samples count more than once, since they fill a static batch"
                                )
                            yield ref, array if trimmed is None else trimmed

    def _note(self, condition: str) -> None:
        if condition not in self.conditions:
            self.conditions.append(condition)

    def _groups(self, refs: Sequence[TensorRef]) -> list[list[TensorRef]]:
        """Runs of tensors that fit in memory together. Each costs a compilation and a pass over the data."""
        graph, feed = self._runner.model.graph, next(self._runner.runs(self.dataset.first)).feed
        counts: dict[TensorRef, int] = {}
        if len(refs) > 1 and not amount(graph, refs).exact:
            with suppress(RunError):
                counts = self._runner.model.remote().sizes([feed[name].shape for name in graph.parameters])
        typical = float(np.mean([counts[ref] for ref in refs if ref in counts] or [0]))
        groups: list[list[TensorRef]] = []
        total = math.inf
        for ref in refs:
            size = max(amount(graph, [ref]).bytes, 4 * counts.get(ref, typical))
            if total + size > _GROUP_BYTES:
                groups.append([])
                total = 0
            groups[-1].append(ref)
            total += size
        return groups


def statistics(runtime: SessionRuntime, inputs: Any, settings: Settings, progress: Progress) -> Statistics:
    graph = runtime.graph
    progress(0.0, "Reading the inputs")
    records = (graph.records[name] for name in graph.order() if name not in graph.dangling)
    names = [record.name for record in records if not record.constant and record.type not in ROOTS]
    activations = Activations(runtime, inputs, settings)
    refs = [ref for name in names for ref in graph.outputs(name)]
    rows: dict[str, Row] = {}
    with np.errstate(all="ignore"):
        for ref, array in activations.read(refs, progress):
            rows.setdefault(ref[0], Row())._add(array)
    progress(1.0, "Done")
    return Statistics(graph, rows, activations.samples, activations.conditions)


class Histogram(NamedTuple):
    counts: np.ndarray
    edges: np.ndarray
    """As from `numpy.histogram`: equal bins from the least to the greatest finite value."""
    conditions: list[str]


def histogram(runtime: SessionRuntime, ref: TensorRef, inputs: Any = None, bins: int = 64) -> Histogram:
    """The distribution of one tensor's finite values. It reads the data set twice."""
    activations = Activations(runtime, inputs)
    activations.dataset.make_repeatable()

    def finite() -> Iterator[np.ndarray]:
        parts = (part for _, array in activations.read([ref]) for part in chunks(array))
        return (kept for part in parts if (kept := part[np.isfinite(part)]).size)

    edges = np.histogram_bin_edges([end for part in finite() for end in (part.min(), part.max())], bins)
    counts = np.zeros(bins, np.int64)
    for part in finite():
        # Random augmentation may give other values in the second pass.
        counts += np.histogram(part.clip(edges[0], edges[-1]), edges)[0]
    return Histogram(counts, edges, activations.conditions)
