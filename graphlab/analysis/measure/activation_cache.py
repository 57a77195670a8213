"""The activations at a cut through the unedited model, so that a sweep runs only what follows each edit."""

import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.graph.costs import multiply_adds
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.traversal import reachable
from graphlab.opset.traits import RANDOM
from graphlab.runtime.datasets.runner import Run, join
from graphlab.runtime.datasets.spool import Spool
from graphlab.runtime.memory import amount
from graphlab.runtime.model import RunnableModel
from graphlab.runtime.worker.engine import Job, Settings
from graphlab.runtime.worker.remote_model import RemoteModel

_MAX_CUTS = 24
"""Each move of the cut costs a compilation, so it moves at most this often."""

_MAX_BYTES = 2 << 30

_MACS_PER_BYTE = 100
"""Storing a byte and sending it to the worker takes about as long as this many MACs."""

_NOT_CUT = RANDOM | {"FakeQuantize", "FakeConvert"}
"""A cut changes which integer kernels a quantized model gets, and so its results."""

Tensors = dict[TensorRef, np.ndarray]


class ActivationCache:
    """Holds, for each run of the data set, the tensors that cross one position in the topological order.

    The position only moves forward, so the edits should come in that order. Any order gives right results.
    """

    def __init__(self, model: RunnableModel, runs: Spool[list[Run]], settings: Settings) -> None:
        self._model, self._graph, self._runs, self._settings = model, model.graph, runs, settings
        graph = self._graph
        computed = [name for name in graph.order() if not graph.records[name].constant]
        self._position = {name: number for number, name in enumerate(computed) if name not in graph.dangling}
        self._cut, self._step = 0, len(computed) / _MAX_CUTS
        self._refs: list[TensorRef] = []
        self._stored: Spool[list[tuple[Run, Tensors]]] = Spool()
        self._movable = can_cut(graph)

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
        if first >= self._cut + self._step:
            self._move_to(first)
        known = [ref for ref in self._refs if ref[0] in edited.records and ref[0] not in affected]
        return (join(batch) for batch in self._compute(edited, known, refs)) if known else None

    def _move_to(self, cut: int) -> None:
        graph = self._graph

        def crosses(ref: TensorRef) -> bool:
            # Shapes are computed again, since shape inference needs their values. A CPU computes f16 in f32.
            output = graph.output(ref)
            plain = output.get_element_type() == ov.Type.f32 and output.get_partial_shape().rank.is_static
            return self._position.get(ref[0], cut) < cut and (
                plain or graph.records[ref[0]].type == "Parameter"
            )

        later = [
            name
            for name, number in self._position.items()
            if number >= cut or graph.records[name].type == "Result"
        ]
        inside = reachable(later, lambda name: [r[0] for r in graph.records[name].sources if not crosses(r)])
        refs = list(dict.fromkeys(r for name in inside for r in graph.records[name].sources if crosses(r)))
        passed = (name for name, number in self._position.items() if self._cut <= number < cut)
        saved = sum(multiply_adds(graph.records[name]) for name in passed)
        if saved < _MACS_PER_BYTE * amount(graph, refs).bytes:
            return
        stored: Spool[list[tuple[Run, Tensors]]] = Spool()
        room = min(_MAX_BYTES, shutil.disk_usage(tempfile.gettempdir()).free // 4)
        self._cut = cut
        for batch in self._compute(graph, self._refs, refs):
            if len(self._runs) * sum(array.nbytes for _, arrays in batch for array in arrays) > room:
                return
            stored.append(
                [(run._replace(feed={}), dict(zip(refs, arrays, strict=True))) for run, arrays in batch]
            )
        self._refs, self._stored = refs, stored

    def _compute(
        self, graph: Graph, known: Sequence[TensorRef], refs: Sequence[TensorRef]
    ) -> Iterator[list[tuple[Run, list[np.ndarray]]]]:
        """`refs` for each run of each batch, computed from the cached tensors in `known`."""
        wanted = [ref for ref in dict.fromkeys(refs) if ref not in known]
        needed = graph.upstream([name for name, _ in wanted], stop=set(known))
        consumed = {ref for name in needed for ref in graph.records[name].sources}
        fed = [(name, 0) for name in graph.parameters if name in needed]
        inputs = [*(ref for ref in known if ref in consumed), *fed]
        inputs = list(dict.fromkeys(inputs))
        remote = RemoteModel(lambda: _part(graph, inputs, wanted), self._model._extensions)
        for batch in self._inputs(bool(known), bool(fed)):
            results = []
            for run, values in batch:
                if wanted:
                    arrays = remote.infer(Job([values[ref] for ref in inputs], self._settings))
                    values = values | dict(zip(wanted, arrays, strict=True))
                results.append((run, [values[ref] for ref in refs]))
            yield results

    def _inputs(self, cached: bool, fed: bool) -> Iterator[list[tuple[Run, Tensors]]]:
        if cached and not fed:
            yield from self._stored
            return
        stored = iter(self._stored)
        for runs in self._runs:
            values = [tensors for _, tensors in next(stored)] if cached else [{}] * len(runs)
            yield [
                (run, {(name, 0): array for name, array in run.feed.items()} | tensors)
                for run, tensors in zip(runs, values, strict=True)
            ]


def can_cut(graph: Graph) -> bool:
    return not graph.model.get_variables() and not any(
        each.type in _NOT_CUT for each in graph.records.values()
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
    return ov.Model(results, parameters)
