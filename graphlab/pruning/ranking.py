"""The importance of each unit of channels, and the choice of those to remove for a share."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import openvino as ov

from graphlab.edits.build.slice_constant import input_indices, matching_axes
from graphlab.graph.constants import read_value
from graphlab.opset.dtypes import min_shape
from graphlab.pruning.channels import Axis, ids_of
from graphlab.pruning.coupling import Coupling

_MIN_UNITS_IN_GROUP = 16


def layers_sharing(coupling: Coupling, units: np.ndarray) -> Iterator[tuple[str, bool, bool]]:
    """Each layer that holds some of these units, with whether it produces them, and consumes them."""
    wanted = np.zeros(coupling.channels.count, bool)
    wanted[units] = True
    for name, layer in coupling.layers.items():
        axes = coupling.constants[name][layer.weight_port]
        produces, consumes = (
            any(wanted[coupling.channels.units(ids)].any() for number in side for ids in ids_of(axes[number]))
            for side in (layer.output_axes, layer.input_axes)
        )
        if produces or consumes:
            yield name, produces, consumes


def importance(
    coupling: Coupling, units: np.ndarray, activations: Mapping[str, np.ndarray] | None = None
) -> np.ndarray:
    """A score for each of these units, in an array over all units.

    It is the L2 norm of the weights that produce the unit, times that of the weights that consume it. So it
    is 0 if either is 0, and it stays the same if a scale is moved from one layer to the next. `activations`
    has the sum of squares of each input channel of the consuming layers, which then replaces the first norm.
    """
    produced, consumed, depthwise = np.zeros((3, coupling.channels.count))
    has_producer, has_consumer = np.zeros((2, coupling.channels.count), bool)
    for name, produces, consumes in layers_sharing(coupling, units):
        layer = coupling.layers[name]
        axes = coupling.constants[name][layer.weight_port]
        source = coupling.graph.records[name].sources[layer.weight_port]
        if (weights := read_value(coupling.graph.records[source[0]].op, source[1])) is None:
            continue
        outputs, inputs = (sum((axes[n] for n in side), ()) for side in (layer.output_axes, layer.input_axes))
        if outputs == inputs and len(layer.output_axes) > 1:
            _add(coupling, depthwise, outputs, sum_of_squares(weights, layer.output_axes))
            continue
        if produces:
            has_producer[_add(coupling, produced, outputs, sum_of_squares(weights, layer.output_axes))] = True
        if consumes:
            energy = sum_of_squares(weights, layer.input_axes)
            energy = energy * activations[name] if activations else energy
            has_consumer[_add(coupling, consumed, inputs, energy)] = True
    produced = np.where(has_producer, produced, depthwise)
    if activations:
        produced[has_consumer] = 1
    return np.sqrt(produced * np.where(has_consumer, consumed, 1))


def sum_of_squares(weights: np.ndarray, axes: Sequence[int]) -> np.ndarray:
    weights, labels = weights.astype(np.float32, copy=False), list(range(weights.ndim))
    return np.einsum(weights, labels, weights, labels, list(axes)).ravel().astype(np.float64)


def _add(coupling: Coupling, scores: np.ndarray, axis: Axis, energy: np.ndarray) -> np.ndarray:
    """Add a layer's share to the scores, and return its units. Each layer counts the same."""
    energy = (energy / (energy.mean() or 1)).reshape([factor.size for factor in axis])
    found = [np.arange(0)]
    for number, factor in enumerate(axis):
        if isinstance(factor.ids, np.ndarray):
            found.append(coupling.channels.units(factor.ids))
            np.add.at(scores, found[-1], np.einsum(energy, list(range(len(axis))), [number]))
    return np.concatenate(found)


def pools(coupling: Coupling, units: np.ndarray) -> list[np.ndarray]:
    """The units that can be removed, divided into the sets that each keep the share.

    Units compete only if the same tensors hold them, so each part of a Concat or a Split keeps the share
    too. So does each group of a weight that is quantized in groups, because the groups must stay equal.
    """
    channels, rng = coupling.channels, np.random.default_rng(0)
    units = np.unique(units[~channels.is_fixed(units)])
    signatures = np.zeros(channels.count, np.uint64)
    layers = (layer.channels for layer in coupling.layers.values())
    sets = [*ids_of(tuple(coupling.factors)), *layers, *_quantization_groups(coupling)]
    for ids, number in zip(sets, rng.integers(2**63, size=len(sets), dtype=np.uint64), strict=True):
        signatures[channels.units(ids)] += number
    order = np.argsort(signatures[units], kind="stable")
    return np.split(units[order], np.flatnonzero(np.diff(signatures[units][order])) + 1)


def _quantization_groups(coupling: Coupling) -> Iterable[np.ndarray]:
    for name, layer in coupling.layers.items():
        port = layer.weight_port
        op = coupling.graph.records[coupling.graph.records[name].sources[port][0]].op
        for number, axis in enumerate(coupling.constants[name][port]):
            if (
                len(axis) == 1
                and axis[0].size > _MIN_UNITS_IN_GROUP
                and ids_of(axis)
                and (width := _group_size(op, number))
            ):
                groups = coupling.channels.units(ids_of(axis)[0]).reshape(-1, width)
                # A group that holds only a few heads would leave no choice. It is cut into smaller groups.
                yield from groups if len(np.unique(groups[0])) >= _MIN_UNITS_IN_GROUP else ()


def _group_size(op: ov.Node, axis: int) -> int | None:
    """The size of the groups, if a Reshape of the stored values merges them into this axis."""
    while op.get_type_name() != "Reshape":
        needed = input_indices(op, {axis: np.arange(1)})
        if not needed or not needed[0]:
            return None
        op, (axis,) = op.input_value(0).get_node(), needed[0]
    before, after = (
        min_shape(shape) for shape in (op.get_input_partial_shape(0), op.get_output_partial_shape(0))
    )
    merged = [sources for sources, targets in matching_axes(before, after) if targets == [axis]]
    return before[merged[0][1]] if merged and len(merged[0]) == 2 else None


def least_important(pools: list[np.ndarray], scores: np.ndarray, share: float) -> np.ndarray:
    """The units to remove. Each pool keeps the nearest number to the share, and at least one unit."""
    removed = [np.arange(0)]
    for pool in pools:
        kept = max(1, math.floor(share * len(pool) + 0.5))
        removed.append(pool[np.argsort(-scores[pool], kind="stable")[kept:]])
    return np.concatenate(removed)
