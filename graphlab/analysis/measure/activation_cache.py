"""The activations at a cut through the unedited model, so that a sweep runs only what follows each edit."""

import math
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.graph.costs import multiply_adds
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.traversal import reachable
from graphlab.opset.traits import RANDOM
from graphlab.runtime.datasets.runner import Run, RunSpool, join
from graphlab.runtime.datasets.spool import Spool
from graphlab.runtime.memory import amount
from graphlab.runtime.model import RunnableModel
from graphlab.runtime.worker.engine import Job, Settings
from graphlab.runtime.worker.remote_model import RemoteModel
from graphlab.runtime.worker.shared_arrays import SharedFile

_MAX_CUTS = 24
"""Each move of the cut costs a compilation, so it moves at most this often."""

_MAX_BYTES = 2 << 30

_READ_MACS, _WRITE_MACS = 10, 20
"""Reading a cached byte, and its share of writing it, take about as long as this many MACs."""

_NOT_CUT = RANDOM | {"FakeQuantize", "FakeConvert"}
"""A cut changes which integer kernels a quantized model gets, and so its results."""

Tensors = dict[TensorRef, Any]


class ActivationCache:
    """Holds, for each run of the data set, the tensors that cross one position in the topological order.

    The position only moves forward, so the edits should come in that order. Any order gives right results.
    The worker writes the tensors to a file, and maps them from there.
    """

    def __init__(self, model: RunnableModel, runs: RunSpool, settings: Settings) -> None:
        self._model, self._graph, self._runs, self._settings = model, model.graph, runs, settings
        graph = self._graph
        computed = [n for n in graph.order() if not graph.records[n].constant and n not in graph.dangling]
        self._position = {name: number for number, name in enumerate(computed)}
        self._cut, self._step = 0, len(computed) / _MAX_CUTS
        self._files: dict[TensorRef, SharedFile] = {}
        """The cached tensors, and the file of each."""
        self._stored: Spool[list[tuple[Run, Tensors]]] = Spool()
        self._movable = can_cut(graph)
        self._saved, self._bytes = self._savings()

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
        if (nearest := self._cut + math.ceil(self._step)) <= first:
            gains = (self._saved - _WRITE_MACS * self._bytes)[nearest : first + 1]
            if gains.max() >= self._saved[self._cut]:
                self._move_to(first - int(gains[::-1].argmax()))
        known = [ref for ref in self._files if ref[0] in edited.records and ref[0] not in affected]
        if not known:
            return None
        batches = self._compute(edited, known, refs)
        return (join([(run, list(map(np.asarray, arrays))) for run, arrays in batch]) for batch in batches)

    def _move_to(self, cut: int) -> None:
        graph = self._graph

        def crosses(ref: TensorRef) -> bool:
            return self._position.get(ref[0], cut) < cut and self._cacheable(ref)

        later = [
            name
            for name, number in self._position.items()
            if number >= cut or graph.records[name].type == "Result"
        ]
        inside = reachable(later, lambda name: [r[0] for r in graph.records[name].sources if not crosses(r)])
        refs = list(dict.fromkeys(r for name in inside for r in graph.records[name].sources if crosses(r)))
        stored: Spool[list[tuple[Run, Tensors]]] = Spool()
        file, room = SharedFile(), min(_MAX_BYTES, shutil.disk_usage(tempfile.gettempdir()).free // 4)
        self._cut = cut
        for batch in self._compute(graph, list(self._files), refs, file.path):
            stored.append([(run, dict(zip(refs, arrays, strict=True))) for run, arrays in batch])
            if Path(file.path).stat().st_size / len(stored) * len(self._runs) > room:
                return
        self._files, self._stored = {ref: self._files.get(ref, file) for ref in refs}, stored

    def _compute(
        self, graph: Graph, known: Sequence[TensorRef], refs: Sequence[TensorRef], store: str | None = None
    ) -> Iterator[list[tuple[Run, list[Any]]]]:
        """`refs` for each run of each batch, computed from the cached tensors in `known`."""
        wanted = [ref for ref in dict.fromkeys(refs) if ref not in known]
        needed = graph.upstream([name for name, _ in wanted], stop=set(known))
        consumed = {ref for name in needed for ref in graph.records[name].sources}
        fed = [(name, 0) for name in graph.parameters if name in needed]
        inputs = [*(ref for ref in known if ref in consumed), *fed]
        remote = RemoteModel(lambda: _part(graph, inputs, wanted), self._model._extensions)
        for batch in self._stored if known else ([(run, {}) for run in runs] for runs in self._runs):
            results = []
            for run, cached in batch:
                values = {(name, 0): array for name, array in run.feed.items()} | cached
                if wanted:
                    job = Job([values[ref] for ref in inputs], self._settings, store=store)
                    values |= dict(zip(wanted, remote.infer(job), strict=True))
                results.append((run, [values[ref] for ref in refs]))
            yield results


def can_cut(graph: Graph) -> bool:
    """A state must be outside all bodies and have an initial value, which a part can read in its place."""
    return not any(
        each.type in _NOT_CUT or (each.type == "ReadValue" and (each.parent or not each.sources))
        for each in graph.records.values()
    )


def _part(graph: Graph, inputs: Sequence[TensorRef], outputs: Sequence[TensorRef]) -> ov.Model:
    """A model that computes `outputs` from `inputs`. It holds only the weights between them."""
    copy = graph.model.clone()
    found = {op.get_friendly_name(): op for op in copy.get_ordered_ops()}
    results = [ops.result(found[name].output(index)) for name, index in outputs]
    parameters = []
    for name, index in inputs:
        output = found[name].output(index)
        parameters.append(ops.parameter(output.get_partial_shape(), output.get_element_type()))
        for consumer in output.get_target_inputs():
            consumer.replace_source_output(parameters[-1].output(0))
    # A state stays if the part computes its next value, since plugins have quicker kernels for that pattern.
    # Each sample starts from the initial state, so the initial value can stand in for any other.
    inside = graph.upstream([name for name, _ in outputs], stop=set(inputs))
    reads = {op.get_variable_id(): op for op in found.values() if op.get_type_name() == "ReadValue"}
    sinks = []
    for sink in (sink for sink in copy.get_sinks() if sink.get_type_name() == "Assign"):
        ends = sink.input_value(0).get_node(), reads[sink.get_variable_id()]
        if all(op.get_friendly_name() in inside for op in ends):
            sinks.append(sink)
    for variable in reads.keys() - {sink.get_variable_id() for sink in sinks}:
        for consumer in reads[variable].output(0).get_target_inputs():
            consumer.replace_source_output(reads[variable].input_value(0))
    return ov.Model(results, sinks, parameters)
