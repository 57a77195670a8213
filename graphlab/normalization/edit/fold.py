"""Folds an input's normalization into the first weights, as far as the results stay the same."""

from dataclasses import dataclass, replace

import numpy as np
import openvino as ov

from graphlab.edits.build.outputs import replace_all_uses_with
from graphlab.edits.transaction import Transaction
from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.edit import rewrite
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.inner.affine import as_affine_step
from graphlab.normalization.input.compose import selected_channels
from graphlab.normalization.input.detect import Chain, find_chain
from graphlab.normalization.input.formula import IDENTITY, Formula, Standardize
from graphlab.normalization.input.layout_ops import pads
from graphlab.opset.dtypes import type_name
from graphlab.opset.traits import GROUPED, RESHAPES
from graphlab.text import join_names


@dataclass(frozen=True, repr=False)
class Folding:
    """Which of the normalization's `"channel_order"`, `"mean"` and `"std"` were folded into the weights."""

    moved: tuple[str, ...]
    stayed: dict[str, str]
    """Each part that is still in the graph, with the reason."""
    into: tuple[str, ...] = ()
    """The names of the layers whose weights changed."""

    def __repr__(self) -> str:
        moved = self.moved and f"Folded {_join_parts(self.moved)} into {join_names(self.into)}."
        sentences = [moved or "Nothing moved."]
        for reason in dict.fromkeys(self.stayed.values()):
            parts = _join_parts(tuple(part for part in self.stayed if self.stayed[part] == reason))
            sentences.append(f"{parts.capitalize()} stayed: {reason}.")
        return "\n".join(sentences)


def _join_parts(parts: tuple[str, ...]) -> str:
    *first, last = (part.replace("_", " ") for part in parts)
    return f"the {', '.join(first)} and {last}" if first else f"the {last}"


class NotFoldable(Exception):
    """No part of the normalization can be folded. The message is the reason."""


@dataclass(frozen=True)
class FirstLayer:
    record: NodeRecord
    weights: np.ndarray
    """In the layout [groups, outputs, features, kernel elements]."""
    padded: bool
    channel: np.ndarray
    """For each input feature, the channel of the normalized tensor."""
    source: np.ndarray | None
    """For each feature, its index without the reordering. None if the weights cannot do the reordering."""

    def stored(self, weights: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Weights in the operator's own layout."""
        return weights[0, :, :, 0].T.reshape(shape) if _by_columns(self.record) else weights.reshape(shape)


def fold(tx: Transaction, chain: Chain, *, version_1: bool) -> Folding:
    formula, parts = chain.formula, chain.formula.parts
    try:
        layers, padding = _layers(tx, chain)
    except NotFoldable as obstacle:
        return Folding((), dict.fromkeys(parts, str(obstacle)))
    reasons = {}
    if any(layer.source is None for layer in layers):
        mixed = formula.width == formula.channels and len(set(formula.order or ())) == formula.width
        change = "moves values between groups with separate weights" if mixed else "drops or repeats channels"
        reasons["channel_order"] = f"it {change}"
    if padding:
        reasons["mean"] = f"{padding!r} pads with zeros, so a bias in its place would be wrong at the border"
    stayed = {part: reasons[part] for part in parts if part in reasons}
    moved = tuple(part for part in parts if part not in stayed)
    if not moved:
        return Folding((), stayed)

    marks = {tx.graph.frozen.get(name) for name in chain.names(tx.graph)}
    for layer in layers:
        _fold_into(tx, layer, formula, moved)
    _keep_remainder(tx, chain, _remainder(formula, stayed))
    tx.drop_dangling()
    tx.inference.infer_shapes()
    if marks != {None} and (rest := find_chain(tx.graph, chain.parameter, version_1=version_1)):
        for name in rest.names(tx.graph):
            tx.mark(name, True in marks)
    return Folding(moved, stayed, tuple(layer.record.name for layer in layers))


def _layers(tx: Transaction, chain: Chain) -> tuple[list[FirstLayer], str | None]:
    """The layers that consume the normalized input, and the first node that pads it with zeros."""
    query = GraphQuery(tx.graph)
    if not chain.exact:
        raise NotFoldable("intermediate values are rounded, and the rounding depends on their scale")
    path, pad = chain.path, _check_path(chain)
    is_output = any(tx.graph.records[name].type == "Result" for name, _ in tx.graph.consumers(path.end))
    if is_output or not path.consumers:
        raise NotFoldable("the normalized values are an output of the model")
    if others := rewrite.outside_consumers(tx.graph, path.nodes):
        names = join_names(rewrite.display_name(tx.graph, name) for name in others)
        raise NotFoldable(f"{names} would change too, by consuming intermediate values")
    layers = [_as_layer(query, chain, consumer) for consumer in path.consumers]
    return layers, pad or next((layer.record.name for layer in layers if layer.padded), None)


def _remainder(formula: Formula, stayed: dict[str, str]) -> Formula:
    mean = formula.overall.mean if "mean" in stayed else IDENTITY.mean
    if formula.order and "channel_order" not in stayed:
        mean = mean[np.argsort(formula.order)] if mean.size > 1 else mean
        formula = replace(formula, selected=None)
    return replace(formula, stages=(Standardize(mean, IDENTITY.std),))


def _keep_remainder(tx: Transaction, chain: Chain, remainder: Formula) -> None:
    """Replaces the normalization by the parts that were not folded, at the position of its first node."""
    graph = tx.graph
    at, first = next((at, node) for at, node in enumerate(chain.nodes) if node.output in chain.absorbed)
    labels, others = chain.path.labels[at], graph.consumers(first.source)
    stays = bool(remainder.parts)
    integer = graph.output(first.source).get_element_type().is_integral()
    rewrite.bypass(tx, chain, ov.Type.f32 if stays and integer else None, start=at)
    if stays:
        consumers = [each for each in graph.consumers(first.source) if each not in others]
        channel_axis = labels.index(remainder.axis) - len(labels) if remainder.axis in labels else None
        built = rewrite.build_formula(tx, first.source, replace(remainder, axis=channel_axis))
        replace_all_uses_with(tx, first.source, built[-1], consumers)


def _fold_into(tx: Transaction, layer: FirstLayer, formula: Formula, moved: tuple[str, ...]) -> None:
    groups, _, each, _ = layer.weights.shape
    mean, std = (
        part[layer.channel if part.size > 1 else 0 * layer.channel].reshape(groups, 1, each, 1)
        for part in formula.overall
    )
    weights = layer.weights / std
    if "mean" in moved:
        _add_bias(tx, layer, -(weights * mean).sum(axis=(2, 3)).ravel())
    if "channel_order" in moved and layer.source is not None:
        inverse = np.argsort(layer.source).reshape(groups, 1, each, 1) % each
        weights = np.take_along_axis(weights, inverse, axis=2)
    if moved != ("mean",):
        shape = tuple(tx.graph.output(layer.record.sources[1]).get_shape())
        _set_constant(tx, layer.record.name, 1, layer.stored(weights, shape))


def _add_bias(tx: Transaction, layer: FirstLayer, bias: np.ndarray) -> None:
    graph, query, output = tx.graph, GraphQuery(tx.graph), (layer.record.name, 0)
    if layer.record.type != "MatMul":
        spatial_rank = (query.rank(layer.record.sources[1]) or 0) - 2 - (layer.record.type in GROUPED)
        bias = bias.reshape(1, -1, *[1] * spatial_rank)
    consumers = rewrite.value_consumers(graph, output)
    after = graph.records[consumers[0][0]] if len(consumers) == 1 else None
    if after and after.type == "Add" and as_affine_step(query, after):
        port = 1 - consumers[0][1]
        if (old := query.value(after.sources[port])) is not None:
            return _set_constant(tx, after.name, port, old + bias)
    biased = rewrite.add_node(tx, "add", output, tx.constant(bias, graph.output(output).get_element_type()))
    return replace_all_uses_with(tx, output, biased, consumers)


def _set_constant(tx: Transaction, consumer: str, port: int, values: np.ndarray) -> None:
    """Gives a port a new constant, with the old one's frozen mark, and its name if that is now free."""
    graph = tx.graph
    old: TensorRef = graph.records[consumer].sources[port]
    was_weight, mark = graph.records[old[0]].type == "Constant", graph.frozen.get(old[0])
    new = tx.constant(values, graph.output(old).get_element_type())
    tx.connect(consumer, port, new)
    tx.drop_dangling()
    tx.mark(new[0], mark)
    if was_weight and old[0] not in graph.records:
        tx.rename(new[0], old[0])


def _by_columns(record: NodeRecord) -> bool:
    return record.type == "MatMul" and not record.op.get_attributes()["transpose_b"]


def _check_path(chain: Chain) -> str | None:
    """Checks that the path to the layers allows folding. Returns a Pad that adds zeros after the chain."""
    if chain.formula.view:
        raise NotFoldable("the input has no channel axis")
    padded, raw = None, True
    for at, node in enumerate(chain.path.nodes):
        raw = raw and node.output not in chain.absorbed
        if node.fixed_values == (0,) and at >= chain.length:
            padded = node.record.name
        elif node.output not in chain.absorbed and (
            node.role not in ("move", "convert") or (node.fixed_values and not raw)
        ):
            raise NotFoldable(f"{node.record.name!r}, a {node.record.type}, comes before the first weights")
    return padded


def _as_layer(query: GraphQuery, chain: Chain, record: NodeRecord) -> FirstLayer:
    supported = record.type in ("Convolution", "GroupConvolution", "MatMul")
    if not (supported and record.sources[0] == chain.path.end and query.producer(record.sources[1]).constant):
        raise NotFoldable(f"{record.name!r}, a {record.type}, consumes the normalized values without weights")
    element = query.element_type(record.sources[1])
    if element.bitwidth < 32:
        raise NotFoldable(f"{record.name!r} would round the new weights to {type_name(element)}")
    weights, attrs = query.value(record.sources[1]), record.op.get_attributes()
    if weights is None or (record.type == "MatMul" and (weights.ndim != 2 or attrs["transpose_a"])):
        raise NotFoldable(f"the weights of {record.name!r} are not a single matrix")
    if record.type == "MatMul":
        axis, padded = -1, False
        weights = (weights.T if _by_columns(record) else weights)[None, :, :, None]
    else:
        weights = weights if record.type == "GroupConvolution" else weights[None]
        axis = 2 - weights.ndim
        weights = weights.reshape(*weights.shape[:3], -1)
        padded = weights.shape[3] > 1 if attrs["auto_pad"].startswith("same") else pads(query, record)
        padded = padded and attrs["auto_pad"] != "valid"
    groups, _, each, _ = weights.shape
    channel, source = _features(query, chain, axis, groups * each, record.name)
    if source is not None and np.any(source // each != np.arange(source.size) // each):
        source = None
    return FirstLayer(record, weights.astype(np.float64), padded, channel, source)


def _features(
    query: GraphQuery, chain: Chain, axis: int, count: int, name: str
) -> tuple[np.ndarray, np.ndarray | None]:
    path, formula, order = chain.path, chain.formula, chain.formula.order
    if not order and all(np.all(part == part[0]) for part in formula.overall):
        return np.zeros(count, int), np.arange(count)
    permutes = sorted(order or range(formula.width or 0)) == list(range(formula.channels or 0))
    selected = any(
        selected_channels(query, node, at - len(labels), formula.width) != list(range(formula.width or 0))
        for node, labels in zip(path.nodes, path.labels, strict=False)
        for at in node.slices or ()
        if labels[at] == formula.axis and node.output not in chain.absorbed
    )
    if path.labels[-1][axis] == formula.axis and count == formula.width and not selected:
        return np.arange(count), np.array(order or range(count)) if permutes else None

    # The channels were flattened or split into patches, so trace every element of one sample.
    unclear = NotFoldable(f"the weights of {name!r} cannot be matched to the channels")
    first = sum(formula.axis in labels for labels in path.labels) - 1
    if first == len(path.nodes) or selected:
        raise unclear
    shape = _one_sample(query, path.nodes[first].source)
    channel_axis = path.labels[first].index(formula.axis)
    if shape is None or shape[channel_axis] != formula.width:
        raise unclear
    numbered = np.arange(np.prod(shape)).reshape(shape)
    channels = np.indices(shape, sparse=True)[channel_axis] + np.zeros(shape, int)
    arrays = [channels, numbered, numbered.take(order, channel_axis) if order and permutes else numbered]
    for node in path.nodes[first:]:
        if node.role == "move" and node.output not in chain.absorbed:
            after = _one_sample(query, node.output)
            op_type = None if node.preceding else node.record.type
            if op_type == "Transpose":
                arrays = [array.transpose(query.integers(node.record.sources[1]) or None) for array in arrays]
            elif op_type in RESHAPES and after and np.prod(after) == numbered.size:
                arrays = [array.reshape(after) for array in arrays]
            else:
                raise unclear
    channel, original, reordered = (np.moveaxis(array, axis, -1).reshape(-1, count) for array in arrays)
    if np.any(channel != channel[0]):
        raise unclear
    source = np.empty(count, int)
    source[np.argsort(reordered[0])] = np.argsort(original[0])
    return channel[0], source if permutes and np.array_equal(original[:, source], reordered) else None


def _one_sample(query: GraphQuery, ref: TensorRef) -> tuple[int, ...] | None:
    """The shape with a batch size of 1, if no other dimension is dynamic."""
    shape = query.shape(ref)
    return None if not shape or None in shape[1:] else tuple(size or 1 for size in shape)
