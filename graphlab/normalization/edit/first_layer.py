"""The first layers of a network, seen as matrices that an input's normalization can be folded into."""

from dataclasses import dataclass

import numpy as np

from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.graph_view import Probe
from graphlab.normalization.input.chain import Run
from graphlab.normalization.input.detect import Chain
from graphlab.normalization.input.formula_steps import selected_channels
from graphlab.normalization.input.layout_ops import pads
from graphlab.opset.dtypes import type_name
from graphlab.opset.traits import RESHAPES


class Obstacle(Exception):
    """Why nothing of a normalization can move."""


@dataclass(frozen=True)
class Layer:
    record: NodeRecord
    weights: np.ndarray
    """Laid out as [groups, outputs, features, the rest]."""
    padded: bool
    channel: np.ndarray
    """For each feature that it reads, the channel of the normalization's result."""
    source: np.ndarray | None
    """For each feature, where it would be without the reordering; None if outside the layer's reach."""

    def stored(self, weights: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Weights in the operator's own layout."""
        return weights[0, :, :, 0].T.reshape(shape) if _by_columns(self.record) else weights.reshape(shape)


def _by_columns(record: NodeRecord) -> bool:
    return record.type == "MatMul" and not record.op.get_attributes()["transpose_b"]


def way_to_layers(chain: Chain) -> tuple[Run, str | None]:
    """The run from the input up to its layers, and a Pad on it that adds zeros to the normalized values."""
    if chain.formula.view:
        raise Obstacle("the channels are no axis of the input")
    padded, raw = None, True
    for at, link in enumerate(chain.run.links):
        raw = raw and link.output not in chain.taken
        if link.levels == (0,) and at >= chain.length:
            padded = link.record.name
        elif link.output not in chain.taken and (
            link.role not in ("move", "convert") or (link.levels and not raw)
        ):
            raise Obstacle(f"{link.record.name!r}, a {link.record.type}, comes before the first weights")
    return chain.run, padded


def as_layer(probe: Probe, chain: Chain, run: Run, record: NodeRecord) -> Layer:
    kinds = ("Convolution", "GroupConvolution", "MatMul")
    if (
        record.type not in kinds
        or record.sources[0] != run.end
        or not probe.producer(record.sources[1]).constant
    ):
        raise Obstacle(f"{record.name!r}, a {record.type}, reads the normalized values without weights")
    element = probe.graph.output(record.sources[1]).get_element_type()
    if element.bitwidth < 32:
        raise Obstacle(f"{record.name!r} computes in {type_name(element)}, which would round the new weights")
    weights, attrs = probe.value(record.sources[1]), record.op.get_attributes()
    if weights is None or (record.type == "MatMul" and (weights.ndim != 2 or attrs["transpose_a"])):
        raise Obstacle(f"the weights of {record.name!r} are not one plain matrix")
    if record.type == "MatMul":
        axis, padded = -1, False
        weights = (weights.T if _by_columns(record) else weights)[None, :, :, None]
    else:
        weights = weights if record.type == "GroupConvolution" else weights[None]
        axis = 2 - weights.ndim
        weights = weights.reshape(*weights.shape[:3], -1)
        padded = weights.shape[3] > 1 if attrs["auto_pad"].startswith("same") else pads(probe, record)
        padded = padded and attrs["auto_pad"] != "valid"
    groups, _, each, _ = weights.shape
    channel, source = _features(probe, chain, run, axis, groups * each, record.name)
    if source is not None and np.any(source // each != np.arange(source.size) // each):
        source = None
    return Layer(record, weights.astype(np.float64), padded, channel, source)


def _features(
    probe: Probe, chain: Chain, run: Run, axis: int, count: int, name: str
) -> tuple[np.ndarray, np.ndarray | None]:
    formula, order = chain.formula, chain.formula.order
    if not order and all(np.all(part == part[0]) for part in formula.overall):
        return np.zeros(count, int), np.arange(count)
    permutes = sorted(order or range(formula.width or 0)) == list(range(formula.channels or 0))
    selected = any(
        selected_channels(probe, link, at - len(labels), formula.width) != list(range(formula.width or 0))
        for link, labels in zip(run.links, run.labels, strict=False)
        for at in link.chosen or ()
        if labels[at] == formula.axis and link.output not in chain.taken
    )
    if run.labels[-1][axis] == formula.axis and count == formula.width and not selected:
        return np.arange(count), np.array(order or range(count)) if permutes else None

    # The channels were flattened or cut into patches, so follow every single value of one input.
    unclear = Obstacle(f"the weights of {name!r} do not line up with the channels")
    first = sum(formula.axis in labels for labels in run.labels) - 1
    if first == len(run.links) or selected:
        raise unclear
    shape = _one_sample(probe, run.links[first].source)
    place = run.labels[first].index(formula.axis)
    if shape is None or shape[place] != formula.width:
        raise unclear
    numbered = np.arange(np.prod(shape)).reshape(shape)
    channels = np.indices(shape, sparse=True)[place] + np.zeros(shape, int)
    arrays = [channels, numbered, numbered.take(order, place) if order and permutes else numbered]
    for link in run.links[first:]:
        if link.role == "move" and link.output not in chain.taken:
            after = _one_sample(probe, link.output)
            if link.record.type == "Transpose" and not link.before:
                arrays = [array.transpose(probe.integers(link.record.sources[1]) or None) for array in arrays]
            elif (
                link.record.type in RESHAPES and not link.before and after and np.prod(after) == numbered.size
            ):
                arrays = [array.reshape(after) for array in arrays]
            else:
                raise unclear
    channel, plain, reordered = (np.moveaxis(array, axis, -1).reshape(-1, count) for array in arrays)
    if np.any(channel != channel[0]):
        raise unclear
    source = np.empty(count, int)
    source[np.argsort(reordered[0])] = np.argsort(plain[0])
    return channel[0], source if permutes and np.array_equal(plain[:, source], reordered) else None


def _one_sample(probe: Probe, ref: TensorRef) -> tuple[int, ...] | None:
    """The shape with a batch of one, if nothing else about it is dynamic."""
    shape = probe.shape(ref)
    return None if not shape or None in shape[1:] else tuple(size or 1 for size in shape)
