"""`prune` and `coupled`."""

import numbers
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.build import operands
from graphlab.edits.history import History
from graphlab.edits.ops import targets
from graphlab.errors import EditError, EditRejected
from graphlab.graph import lookup
from graphlab.graph.costs import multiply_adds, parameter_count
from graphlab.graph.graph import Graph
from graphlab.graph.handles import Subgraph
from graphlab.graph.names import serialize_node
from graphlab.pruning.coupling import LAYER_TYPES, Coupling, coupling_of
from graphlab.pruning.ranking import importance, least_important, pools
from graphlab.pruning.removal import Removal
from graphlab.pruning.result import Pruning
from graphlab.pruning.slicing import remove_channels
from graphlab.text import format_bytes, join_names

Measure = Callable[[Coupling, np.ndarray], tuple[Mapping[str, np.ndarray], list[str]]]
"""`activations.input_energy` on the user's inputs."""


def layers_in(graph: Graph, target: Any) -> list[str]:
    """The nodes that the targets stand for. A subgraph stands for its layers, or else for its last node."""
    found = []
    for names in targets.subgraphs(graph, target):
        records = [graph.records[name] for name in names]
        layers = [each for each in records if each.type in LAYER_TYPES and not each.constant]
        weighted = [
            each for each in layers if any(graph.records[name].constant for name, _ in each.sources[:2])
        ]
        found += [each.name for each in weighted] or names[-1:]
    return list(dict.fromkeys(found))


def coupled(history: History, target: Any) -> Subgraph:
    history.require_valid(EditError, "follow channels")
    graph = history.graph
    coupling, units = coupling_of(graph), [np.arange(0)]
    for name in (names := layers_in(graph, target)):
        try:
            units.append(coupling.layer_units(name))
        except EditRejected as error:
            raise error._wrapped(EditError, f"Cannot follow the channels of {name!r}: ") from None
    return Subgraph(graph, graph.sorted([*names, *coupling.nodes_sharing(np.concatenate(units))]))


def prune(history: History, target: Any, keep: Any, measure: Measure | None = None) -> Pruning:
    graph = history.graph
    names = layers_in(graph, target)
    history.require_valid(EditError, "prune")
    with history.edit(f"prune {join_names(names) or 'an empty list'}") as tx:
        share = _share(keep)
        if not names:
            raise EditRejected("there is nothing to prune")
        if share is None and measure:
            raise EditRejected("the indices already say which channels stay, so there is no use for inputs")
        coupling, units, skipped = coupling_of(graph), {}, {}
        for name in names:
            try:
                units[name] = coupling.prunable_units(name)
            except EditRejected as error:
                if len(names) == 1:
                    raise
                skipped[name] = str(error).rstrip(".")
        conditions: list[str] = []
        if share is None:
            removal = Removal(coupling, _units_not_kept(coupling, units, _indices(graph, names, keep)))
        else:
            every = np.concatenate([np.arange(0), *units.values()])
            energy, conditions = measure(coupling, every) if measure and units else (None, [])
            scores = importance(coupling, every, energy)
            removal = Removal(coupling, least_important(pools(coupling, every), scores, share))
        kept = {name: np.flatnonzero(~removal.removed[each]) for name, each in units.items()}
        changed = {name: indices for name, indices in kept.items() if len(indices) < len(units[name])}
        for name in [each for each in kept if each not in changed] if share is not None and share < 1 else ():
            skipped[name] = _too_coarse(units[name], share)
            if len(names) == 1:
                raise EditRejected(skipped[name])
            del kept[name]
        before = after = _totals(graph)
        if changed:
            tx.mention(*changed)
            tx.record_call("prune", *_arguments(graph, changed))
            remove_channels(tx, removal)
            after = _totals(graph)
        if after[2] > before[2]:
            tx.warnings.append(
                f"The weights grew from {format_bytes(before[2])} to {format_bytes(after[2])}, because some "
                "are no longer shared, or could not stay compressed."
            )
    return Pruning(
        {name: indices.tolist() for name, indices in kept.items()},
        {name: skipped[name] for name in names if name in skipped},
        {name: len(units[name]) for name in kept},
        (before[0], after[0]),
        (before[1], after[1]),
        conditions,
    )


def _too_coarse(units: np.ndarray, share: float | None) -> str:
    count = len(np.unique(units))
    if count == 1:
        return "its channels can only be removed all together"
    return f"its channels go in {count:,} whole heads or groups, and a share of {share:g} keeps them all"


def _totals(graph: Graph) -> tuple[int, int, int]:
    """The parameters, multiply-adds and bytes of the weights."""
    dangling = graph.dangling
    records = [record for name, record in graph.records.items() if name not in dangling]
    return (
        sum(map(parameter_count, records)),
        sum(map(multiply_adds, records)),
        sum(op.get_byte_size() for op in graph.model.get_ops() if isinstance(op, ov.op.Constant)),
    )


def _share(keep: Any) -> float | None:
    if not isinstance(keep, numbers.Real):
        return None
    if isinstance(keep, bool) or not 0 < float(keep) <= 1:
        raise EditRejected(f"the share to keep must be above 0 and at most 1, and not {keep}")
    return float(keep)


def _indices(graph: Graph, names: list[str], keep: Any) -> dict[str, np.ndarray]:
    if not isinstance(keep, Mapping):
        if len(names) > 1:
            raise EditRejected(
                "one list of indices fits only one layer. Give a share, or a list for each name"
            )
        keep = {names[0]: keep}
    found = {}
    for target, given in keep.items():
        array = np.asarray(list(given) if isinstance(given, set | frozenset) else given)
        if not array.size:
            raise EditRejected("at least one channel must stay")
        if array.ndim != 1 or array.dtype.kind not in "iu":
            raise EditRejected("keep must be a share, or a list of the integer indices of channels")
        found[lookup.node(graph, target).name] = array
    if extra := [name for name in found if name not in names]:
        raise EditRejected(f"there are indices for {join_names(extra)}, which is not among the targets")
    return found


def _units_not_kept(
    coupling: Coupling, units: Mapping[str, np.ndarray], indices: Mapping[str, np.ndarray]
) -> np.ndarray:
    stays = {}
    for name, own in units.items():
        if name not in indices:
            raise EditRejected(f"there are no indices for {name!r}", nodes=[name])
        if wrong := [index for index in indices[name].tolist() if not 0 <= index < len(own)]:
            raise EditRejected(
                f"{name!r} has the channels 0 to {len(own) - 1}, and no {wrong[0]}", nodes=[name]
            )
        stays[name] = np.zeros(len(own), bool)
        stays[name][indices[name]] = True
    removed = np.zeros(coupling.channels.count, bool)
    for name, own in units.items():
        removed[own[~stays[name]]] = True
        for channel in np.flatnonzero(~stays[name] & coupling.channels.is_fixed(own))[:1]:
            obstacle = coupling.channels.obstacle(own[channel : channel + 1])
            assert obstacle
            reason = f"channel {channel} of {name!r} is coupled to {obstacle.text}"
            raise EditRejected(reason, code="coupled", nodes=[name, obstacle.node])
    for name, own in units.items():
        for channel in np.flatnonzero(stays[name] & removed[own])[:1]:
            other, partner = next(
                (other, int(each))
                for other in units
                for each in np.flatnonzero(~stays[other] & (units[other] == own[channel]))
            )
            reason = (
                f"channel {channel} of {name!r} would stay and channel {partner} of {other!r} would go, but "
                "they are coupled, as the channels of one head or group are"
            )
            raise EditRejected(reason, code="coupled", nodes=[name, other])
    return np.flatnonzero(removed)


def _arguments(graph: Graph, kept: Mapping[str, np.ndarray]) -> tuple[Any, Any]:
    """The decided indices, so that a script replays without the inputs."""
    plain = {
        serialize_node(graph, name): each.tolist() if len(each) <= operands.SMALL else each
        for name, each in kept.items()
    }
    return next(iter(plain.items())) if len(plain) == 1 else (list(plain), plain)
