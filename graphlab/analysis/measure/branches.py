"""Several edited copies of a float model, run together.

What comes before the edits runs once, as the trunk of one model with a branch for each copy. If much comes
after all the edits, that tail is a second model, which is compiled once and runs for each branch.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.graph.consumers import move_consumers
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.traversal import reachable
from graphlab.opset.dtypes import signature
from graphlab.opset.traits import QUANTIZERS, RANDOM
from graphlab.runtime.compute import job_for
from graphlab.runtime.datasets.runner import Run, join
from graphlab.runtime.memory import require_memory
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.worker.job import Settings
from graphlab.runtime.worker.remote_model import RemoteModel

_NO_BRANCHES = RANDOM | QUANTIZERS
"""A second consumer changes which integer kernels a quantized model gets, and so its results."""

_MIN_TAIL = 300
"""Fewer operators are compiled too quickly to be worth moving their inputs between two models."""


class Edited:
    """A copy of a model. Create this before the edit."""

    def __init__(self, runtime: SessionRuntime) -> None:
        self.runtime, self.graph = runtime, runtime.graph
        self._before = {name: (each.op, list(each.sources)) for name, each in self.graph.records.items()}

    @cached_property
    def changed(self) -> set[str]:
        """The top-level nodes that are new, have other inputs, or hold such a node in a body."""
        records, changed = self.graph.records, set()
        for name, record in records.items():
            op, sources = self._before.get(name, (None, None))
            if op is not record.op or sources != record.sources:
                while record.parent:
                    record = records[record.parent]
                changed.add(record.name)
        return changed


def can_branch(graph: Graph) -> bool:
    """A state must be outside all bodies and have an initial value, which can stand in for it."""
    return not any(
        each.type in _NO_BRANCHES or (each.type == "ReadValue" and (each.parent or not each.sources))
        for each in graph.records.values()
    )


Copies = Sequence[tuple[Edited, Sequence[TensorRef]]]


class Branches:
    """Computes the given tensors of each copy. The copies must have the inputs of `trunk`."""

    def __init__(self, trunk: SessionRuntime, copies: Copies, settings: Settings) -> None:
        graph, self._settings = trunk.graph, settings
        for copy, refs in copies:
            require_memory(copy.graph, (name for name, _ in refs))
        self._graph, self._tail = graph, None
        if cut := _cut(graph, copies):
            outputs = copies[0][1]
            self._tail = RemoteModel(lambda: _tail(graph, cut, outputs), trunk.extensions)
            copies = [(copy, cut) for copy, _ in copies]
        self._counts = [len(refs) for _, refs in copies]
        self._head = RemoteModel(lambda: _head(graph, copies), trunk.extensions)

    def start_compiling(self, run: Run) -> None:
        self._head.start_compiling(job_for(self._graph, run.feed, self._settings))

    def tensors(self, runs: Sequence[Run]) -> list[list[np.ndarray]]:
        """For each copy, the tensors of the batch that these runs make."""
        jobs = [job_for(self._graph, run.feed, self._settings) for run in runs]
        results, found = [iter(arrays) for arrays in self._head.infer(*jobs)], []
        for count in self._counts:
            own = [list(islice(arrays, count)) for arrays in results]
            if self._tail:
                pairs = zip(jobs, own, strict=True)
                own = self._tail.infer(*(job._replace(inputs=job.inputs + at_cut) for job, at_cut in pairs))
            found.append(join(list(zip(runs, own, strict=True))))
        return found


def _cut(trunk: Graph, copies: Copies) -> list[TensorRef]:
    """The inputs of a tail that every copy has unchanged, or none if there is no long one."""
    records, position, outputs = trunk.records, trunk.position(), copies[0][1]
    if any(refs != outputs for _, refs in copies) or any(name not in records for name, _ in outputs):
        return []
    changed = set().union(*(copy.changed for copy, _ in copies))
    last = max((position.get(name, -1) for name in changed), default=-1)

    def crosses(ref: TensorRef) -> bool:
        # Shapes are computed again, since shape inference needs their values. A CPU computes f16 in f32.
        record, output = records[ref[0]], trunk.output(ref)
        plain = output.get_element_type() == ov.Type.f32 and output.get_partial_shape().rank.is_static
        computed = not record.constant and record.type not in ("Parameter", "ReadValue")
        return plain and computed and position[ref[0]] <= last

    tail = reachable(
        [name for name, _ in outputs], lambda name: [r[0] for r in records[name].sources if not crosses(r)]
    )
    cut = sorted({ref for name in tail for ref in records[name].sources if crosses(ref)})

    def has_tail(graph: Graph) -> bool:
        return all(name in graph.records for name in (*tail, *(name for name, _ in cut))) and all(
            ref in graph.outputs(ref[0]) and signature(graph.output(ref)) == signature(trunk.output(ref))
            for ref in cut
        )

    long = sum(not records[name].constant for name in tail) >= _MIN_TAIL
    return cut if long and changed.isdisjoint(tail) and all(has_tail(c.graph) for c, _ in copies) else []


def _head(trunk: Graph, copies: Copies) -> ov.Model:
    common, results = _stateless_ops(trunk), []
    for copy, refs in copies:
        own = _stateless_ops(copy.graph)
        affected = copy.graph.downstream(copy.changed) - set(trunk.parameters)
        results += [ops.result(own[name].output(index)) for name, index in refs]
        for name in (own.keys() & common.keys()) - affected:
            for output, shared in zip(own[name].outputs(), common[name].outputs(), strict=True):
                move_consumers(output, shared)
    return ov.Model(results, [common[name] for name in trunk.parameters])


def _tail(trunk: Graph, cut: Sequence[TensorRef], outputs: Sequence[TensorRef]) -> ov.Model:
    """Its inputs are those of the model, and then the tensors at the cut."""
    own = _stateless_ops(trunk)
    results = [ops.result(own[name].output(index)) for name, index in outputs]
    parameters = [own[name] for name in trunk.parameters]
    for output in (own[name].output(index) for name, index in cut):
        parameters.append(ops.parameter(output.get_partial_shape(), output.get_element_type()))
        move_consumers(output, parameters[-1].output(0))
    return ov.Model(results, parameters)


def _stateless_ops(graph: Graph) -> dict[str, ov.Node]:
    """A copy of each node, by name. Each sample starts from the initial state, so that replaces the state."""
    found, model = {}, graph.model.clone()
    for op, copy in zip(graph.model.get_ordered_ops(), model.get_ordered_ops(), strict=True):
        # A part of a compressed weight may have a node's name.
        if record := graph.record_of(op):
            found[record.name] = copy
            if record.type == "ReadValue":
                move_consumers(copy.output(0), copy.input_value(0))
    return found
