"""The error at each node, and how much of it arises there."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from graphlab.analysis.compare.metrics import Distance, distance
from graphlab.analysis.compare.paired_run import Pair, PairedRun
from graphlab.analysis.tables import Report, Table
from graphlab.graph.graph import ROOTS, Graph, TensorRef
from graphlab.graph.shape_subgraphs import shape_nodes
from graphlab.graph.traversal import reachable
from graphlab.runtime.progress import Progress

_SHOWN = 15


class LayerError(NamedTuple):
    sqnr: float
    """The ratio of the original's signal to the error, in dB. It is infinite if there is no error."""
    cosine: float
    max_error: float
    own_sqnr: float
    """The SQNR if the node gets the original's inputs, so that earlier errors do not count."""


class Layers(Report, Mapping[str, LayerError]):
    """The errors by node name, with the worst `own_sqnr` first."""

    def __init__(self, graph: Graph, errors: dict[str, LayerError]) -> None:
        self._errors = dict(sorted(errors.items(), key=lambda item: item[1].own_sqnr))
        self._types = {name: graph.records[name].type for name in errors}

    def __getitem__(self, node: Any) -> LayerError:
        return self._errors[getattr(node, "name", node)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._errors)

    def __len__(self) -> int:
        return len(self._errors)

    def _parts(self) -> list[str | Table]:
        adding = [(name, error) for name, error in self.items() if error.own_sqnr < math.inf]
        if not adding:
            return ["No node adds an error of its own."]
        rows = [
            [
                name,
                self._types[name],
                _decibels(e.own_sqnr),
                _decibels(e.sqnr),
                f"{e.cosine:.6f}",
                f"{e.max_error:.3g}",
            ]
            for name, e in adding[:_SHOWN]
        ]
        table = Table(["Node", "Type", "Own SQNR", "SQNR", "Cosine", "Largest error"], "<<>>>>", rows)
        more = [f"And {len(adding) - _SHOWN:,} more that add an error."] if adding[_SHOWN:] else []
        return [
            f"The largest error arises at {adding[0][0]!r}. A lower SQNR is a larger error.",
            table,
            *more,
        ]


def _decibels(value: float) -> str:
    return f"{value:.1f} dB"


def layer_errors(run: PairedRun, progress: Progress) -> Layers:
    """The errors of the top-level nodes that compute a tensor which both models have, at the first step."""
    run, graph = replace(run, step=0), run.new.graph
    live = (graph.records[name] for name in graph.order() if name not in graph.dangling)
    computed = [r.name for r in live if not r.constant and r.type not in ROOTS and r.type != "Parameter"]
    pairs = {name: found for name in computed if (found := _comparable(run, graph.outputs(name)))}
    names, sizes = list(pairs), shape_nodes(graph)
    replaceable = {pair.new: pair for name in pairs.keys() - sizes for pair in pairs[name]}
    inputs = {name: _nearest(graph, name, replaceable) for name in names}
    errors: dict[str, LayerError] = {}
    for batch in run.batches([[*pairs[name], *inputs[name]] for name in names]):
        progress(len(errors) / len(names), "Comparing inner tensors")
        nodes = [names[number] for number in batch]
        wanted = [pair for name in nodes for pair in pairs[name]]
        total, own = _measure(run, wanted, [pair for name in nodes for pair in inputs[name]])
        for name in nodes:
            worst = min((total[pair] for pair in pairs[name]), key=lambda each: each.sqnr)
            own_sqnr = min(own[pair].sqnr for pair in pairs[name])
            errors[name] = LayerError(worst.sqnr, worst.cosine, worst.max_error, own_sqnr)
    progress(1.0, "Done")
    return Layers(graph, errors)


def _comparable(run: PairedRun, refs: list[TensorRef]) -> list[Pair]:
    old = run.old.graph
    pairs = (Pair(was, ref) for ref in refs if (was := run.mapping.counterpart(ref)))
    return [pair for pair in pairs if old.records[pair.old[0]].parent is None]


def _nearest(graph: Graph, name: str, among: dict[TensorRef, Pair]) -> list[Pair]:
    """The nearest of these tensors before a node. A new node's error thus counts for its consumer."""
    refs = reachable(
        graph.records[name].sources, lambda ref: () if ref in among else graph.records[ref[0]].sources
    )
    return [among[ref] for ref in refs if ref in among]


def _measure(run: PairedRun, wanted: list[Pair], inputs: list[Pair]) -> list[dict[Pair, Distance]]:
    """The errors in the whole models, and those when the `inputs` have the old values in both."""

    def values(pairs: list[Pair], shared: dict[Pair, Any]) -> dict[Pair, tuple[Any, Any]]:
        return dict(zip(pairs, zip(*run.values(pairs, shared), strict=True), strict=True))

    def distances(found: dict[Pair, tuple[Any, Any]]) -> dict[Pair, Distance]:
        return {pair: distance(*found[pair], 0, 0) for pair in wanted}

    whole = values(list(dict.fromkeys([*wanted, *inputs])), {})
    total = distances(whole)
    if not any(each.max_error for each in total.values()) and all(
        distance(*whole[p], 0, 0).equal for p in inputs
    ):
        return [total, total]
    shared = {
        pair: old
        for pair in inputs
        for old, new in [whole[pair]]
        if old.shape == new.shape and old.dtype.kind == new.dtype.kind
    }
    del whole
    return [total, distances(values(wanted, shared))]
