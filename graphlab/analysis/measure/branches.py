"""Several edited copies of a float model as one model, in which what comes before the edits runs once."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.graph.graph import Graph, TensorRef
from graphlab.opset.traits import QUANTIZERS, RANDOM
from graphlab.runtime.compute import job_for
from graphlab.runtime.datasets.runner import Run, join
from graphlab.runtime.memory import require_memory
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.worker.engine import Settings
from graphlab.runtime.worker.remote_model import RemoteModel

_NO_BRANCHES = RANDOM | QUANTIZERS
"""A second consumer changes which integer kernels a quantized model gets, and so its results."""


class Edited:
    """A copy of a model. Create this before the edit."""

    def __init__(self, runtime: SessionRuntime) -> None:
        self.runtime, self.graph = runtime, runtime.graph
        self._before = {name: (each.op, list(each.sources)) for name, each in self.graph.records.items()}

    def affected(self) -> set[str]:
        """The nodes that are new or have other inputs, those that hold them in a body, and all after them."""
        records, changed = self.graph.records, set()
        for name, record in records.items():
            op, sources = self._before.get(name, (None, None))
            if op is not record.op or sources != record.sources:
                while record.parent:
                    record = records[record.parent]
                changed.add(record.name)
        return self.graph.downstream(changed)


def can_branch(graph: Graph) -> bool:
    """A state must be outside all bodies and have an initial value, which can stand in for it."""
    return not any(
        each.type in _NO_BRANCHES or (each.type == "ReadValue" and (each.parent or not each.sources))
        for each in graph.records.values()
    )


class Branches:
    """Computes the given tensors of each copy. The copies must have the inputs of `trunk`."""

    def __init__(
        self, trunk: SessionRuntime, copies: Sequence[tuple[Edited, Sequence[TensorRef]]], settings: Settings
    ) -> None:
        self._graph, self._copies, self._settings = trunk.graph, copies, settings
        self._remote = RemoteModel(lambda: _model(trunk.graph, copies), trunk._extensions)

    def start_compiling(self, run: Run) -> None:
        self._remote.start_compiling(job_for(self._graph, run.feed, self._settings))

    def tensors(self, runs: Sequence[Run]) -> list[list[np.ndarray]]:
        """For each copy, the tensors of the batch that these runs make."""
        results = self._remote.infer(*(job_for(self._graph, run.feed, self._settings) for run in runs))
        tensors = iter(join(list(zip(runs, results, strict=True))))
        return [list(islice(tensors, len(refs))) for _, refs in self._copies]


def _model(trunk: Graph, copies: Sequence[tuple[Edited, Sequence[TensorRef]]]) -> ov.Model:
    common, results = _stateless_ops(trunk), []
    for copy, refs in copies:
        require_memory(copy.graph, (name for name, _ in refs))
        own, affected = _stateless_ops(copy.graph), copy.affected() - set(trunk.parameters)
        results += [ops.result(own[name].output(index)) for name, index in refs]
        for name in (own.keys() & common.keys()) - affected:
            for output, shared in zip(own[name].outputs(), common[name].outputs(), strict=True):
                _redirect(output, shared)
    return ov.Model(results, [common[name] for name in trunk.parameters])


def _stateless_ops(graph: Graph) -> dict[str, ov.Node]:
    """A copy of each node, by name. Each sample starts from the initial state, so that replaces the state."""
    found, model = {}, graph.model.clone()
    for op, copy in zip(graph.model.get_ordered_ops(), model.get_ordered_ops(), strict=True):
        # A part of a compressed weight may have a node's name.
        if (record := graph.records.get(op.get_friendly_name())) and record.op is op:
            found[record.name] = copy
            if record.type == "ReadValue":
                _redirect(copy.output(0), copy.input_value(0))
    return found


def _redirect(output: ov.Output, source: ov.Output) -> None:
    for consumer in output.get_target_inputs():
        consumer.replace_source_output(source)
