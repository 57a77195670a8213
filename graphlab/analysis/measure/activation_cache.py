"""The activations at a cut through the unedited model, so that a sweep runs only what follows each edit."""

import math
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openvino as ov

from graphlab.analysis.measure.parts import Part, Tensors, can_cut
from graphlab.graph.costs import multiply_adds
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.traversal import reachable
from graphlab.opset.dtypes import signature
from graphlab.runtime.datasets.runner import Run, RunSpool, join
from graphlab.runtime.datasets.spool import Spool
from graphlab.runtime.memory import amount
from graphlab.runtime.model import RunnableModel
from graphlab.runtime.worker.engine import Settings
from graphlab.runtime.worker.shared_arrays import SharedFile, Store

_MAX_CUTS = 24
"""Each move of the cut costs a compilation, so it moves at most this often."""

_MAX_BYTES = 2 << 30

_READ_MACS, _WRITE_MACS = 10, 20
"""Reading a cached byte, and its share of writing it, take about as long as this many MACs."""

_MIN_TAIL = 64
"""Fewer operators than this are compiled too quickly to be worth a part of their own."""


class _Tail(NamedTuple):
    """The unedited model from a position to the outputs. It is compiled once, for the edits before it."""

    start: int
    inputs: list[TensorRef]
    outputs: Sequence[TensorRef]
    part: Part


class ActivationCache:
    """Holds, for each run of the data set, the tensors that cross one position in the topological order.

    The position only moves forward, so the edits should come in that order. Any order gives right results.
    The worker writes the tensors to a file, and maps them from there.
    """

    def __init__(self, model: RunnableModel, runs: RunSpool, settings: Settings, edits: int) -> None:
        self._model, self._graph, self._runs, self._settings = model, model.graph, runs, settings
        graph = self._graph
        computed = [n for n in graph.order() if not graph.records[n].constant and n not in graph.dangling]
        self._position = {name: number for number, name in enumerate(computed)}
        self._cut, self._step = 0, math.ceil(len(computed) / _MAX_CUTS)
        self._files: dict[TensorRef, SharedFile] = {}
        """The cached tensors, and the file of each."""
        self._stored: Spool[list[tuple[Run, Tensors]]] = Spool()
        self._movable = can_cut(graph)
        self._saved, self._bytes = self._savings()
        self._tail: _Tail | None = None
        # This distance between tails makes the least to compile: the tails, and each edit up to its tail.
        self._span = int(len(computed) / math.sqrt(edits))

    def _savings(self) -> tuple[np.ndarray, np.ndarray]:
        """For a cut at each position, the MACs that a run saves, and the bytes that cross it."""
        graph, position = self._graph, self._position
        last_use = {ref: n for name, n in position.items() for ref in graph.records[name].sources}
        change = np.zeros(len(position) + 1)
        for ref, last in last_use.items():
            if self._cacheable(ref):
                size = amount(graph, [ref]).bytes
                change[position[ref[0]] + 1] += size
                change[last + 1] -= size
        before = np.cumsum([0, *(multiply_adds(graph.records[name]) for name in position)], dtype=float)
        return before - _READ_MACS * change.cumsum(), change.cumsum()

    def _cacheable(self, ref: TensorRef) -> bool:
        # Shapes are computed again, since shape inference needs their values. A CPU computes f16 in f32.
        output, records = self._graph.output(ref), self._graph.records
        plain = output.get_element_type() == ov.Type.f32 and output.get_partial_shape().rank.is_static
        record = records[ref[0]]
        of_state = any(records[name].type == "ReadValue" for name, _ in (ref, *record.sources))
        return plain and ref[0] in self._position and record.type != "Parameter" and not of_state

    def outputs(
        self, edited: Graph, changed: Collection[str], refs: Sequence[TensorRef]
    ) -> Iterator[list[np.ndarray]] | None:
        """The tensors of each batch, for a copy of the model whose `changed` nodes are new or rewired.

        None if the cache saves nothing.
        """
        if not self._movable or not can_cut(edited):
            return None
        affected = edited.downstream(changed)
        first = min(
            (n for name, n in self._position.items() if name in affected or name not in edited.records),
            default=0,
        )
        if (nearest := self._cut + self._step) <= first:
            gains = (self._saved - _WRITE_MACS * self._bytes)[nearest : first + 1]
            if gains.max() >= self._saved[self._cut]:
                self._move_to(first - int(gains[::-1].argmax()))
        known = [ref for ref in self._files if ref[0] in edited.records and ref[0] not in affected]
        last = max(self._position.get(name, first) for name in changed) if changed else first
        if tail := self._tail_after(last, edited, changed, refs):
            return self._through(self._part(edited, known, tail.inputs), tail.part, refs)
        return self._through(None, self._part(edited, known, refs), refs) if known else None

    def _through(
        self, head: Part | None, last: Part, refs: Sequence[TensorRef]
    ) -> Iterator[list[np.ndarray]]:
        between = SharedFile()
        for batch in self._batches():
            results = []
            for run, values in batch:
                if head:
                    values = head.run(values, self._settings, Store(between.path, append=False))
                values = last.run(values, self._settings)
                results.append((run, [np.asarray(values[ref]) for ref in refs]))
            yield join(results)

    def _tail_after(
        self, last: int, edited: Graph, changed: Collection[str], refs: Sequence[TensorRef]
    ) -> _Tail | None:
        """A tail that the edit leaves as it was, with inputs of the same shapes and types."""
        graph = self._graph
        if not self._tail or self._tail.start <= last:
            nearest = last + 1 + self._span * 3 // 4
            sizes = self._bytes[nearest : nearest + self._span // 2]
            start = nearest + int(sizes.argmin() if sizes.size else 0)
            if len(self._position) - start < _MIN_TAIL or any(name not in self._position for name, _ in refs):
                return None
            inputs = self._crossing(start)
            self._tail = _Tail(start, inputs, refs, self._part(graph, inputs, refs))
        tail = self._tail

        def same(ref: TensorRef) -> bool:
            exists = ref[0] in edited.records and ref[1] < len(edited.outputs(ref[0]))
            return exists and signature(edited.output(ref)) == signature(graph.output(ref))

        untouched = all(name in edited.records and name not in changed for name in tail.part.nodes)
        apart = tail.outputs == refs and not set(refs).intersection(tail.inputs)
        return tail if untouched and apart and all(map(same, tail.inputs)) else None

    def _crossing(self, cut: int) -> list[TensorRef]:
        """The tensors that the nodes from this position on need of the nodes before it."""
        graph = self._graph

        def crosses(ref: TensorRef) -> bool:
            return self._position.get(ref[0], cut) < cut and self._cacheable(ref)

        later = [
            name
            for name, number in self._position.items()
            if number >= cut or graph.records[name].type == "Result"
        ]
        inside = reachable(later, lambda name: [r[0] for r in graph.records[name].sources if not crosses(r)])
        return list(dict.fromkeys(r for name in inside for r in graph.records[name].sources if crosses(r)))

    def _move_to(self, cut: int) -> None:
        refs, file = self._crossing(cut), SharedFile()
        part, store = self._part(self._graph, list(self._files), refs), Store(file.path, append=True)
        stored: Spool[list[tuple[Run, Tensors]]] = Spool()
        room = min(_MAX_BYTES, shutil.disk_usage(tempfile.gettempdir()).free // 4)
        self._cut = cut
        for batch in self._batches():
            results = [(run, part.run(values, self._settings, store)) for run, values in batch]
            stored.append([(run, {ref: values[ref] for ref in refs}) for run, values in results])
            if Path(file.path).stat().st_size / len(stored) * len(self._runs) > room:
                return
        self._files, self._stored = {ref: self._files.get(ref, file) for ref in refs}, stored

    def _part(self, graph: Graph, known: Sequence[TensorRef], refs: Sequence[TensorRef]) -> Part:
        return Part(graph, known, refs, self._model._extensions)

    def _batches(self) -> Iterator[list[tuple[Run, Tensors]]]:
        """For each run of each batch, the inputs and the cached tensors."""
        nothing: Tensors = {}
        uncached = ([(run, nothing) for run in runs] for runs in self._runs)
        for batch in self._stored if self._files else uncached:
            yield [(run, {(name, 0): x for name, x in run.feed.items()} | cached) for run, cached in batch]
