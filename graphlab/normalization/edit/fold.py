"""Moving an input's normalization into the first weights, as far as the results stay the same."""

from dataclasses import dataclass, replace

import numpy as np
import openvino as ov

from graphlab.edits.build.outputs import replace_all_uses_with
from graphlab.edits.transaction import Transaction
from graphlab.graph.graph import TensorRef
from graphlab.normalization.edit.first_layer import Layer, Obstacle, as_layer, way_to_layers
from graphlab.normalization.edit.rewrite import bypass, onlookers, operate, spell_out
from graphlab.normalization.graph_view import Probe
from graphlab.normalization.inner.affine import as_step
from graphlab.normalization.input.detect import Chain, find_chain
from graphlab.normalization.input.formula import NOTHING, Formula, Standardize
from graphlab.text import join_names


@dataclass(frozen=True, repr=False)
class Folding:
    """What became of `"channel_order"`, `"mean"` and `"std"`, where the normalization had them."""

    moved: tuple[str, ...]
    stayed: dict[str, str]
    """Each part that is still in the graph, with the reason."""
    into: tuple[str, ...] = ()
    """The names of the layers whose weights changed."""

    def __repr__(self) -> str:
        sentences = [
            f"Folded {_words(self.moved)} into {join_names(self.into)}." if self.moved else "Nothing moved."
        ]
        for reason in dict.fromkeys(self.stayed.values()):
            parts = _words(tuple(part for part in self.stayed if self.stayed[part] == reason))
            sentences.append(f"{parts.capitalize()} stayed: {reason}.")
        return "\n".join(sentences)


def _words(parts: tuple[str, ...]) -> str:
    *first, last = (part.replace("_", " ") for part in parts)
    return f"the {', '.join(first)} and {last}" if first else f"the {last}"


def fold(tx: Transaction, chain: Chain) -> Folding:
    formula = chain.formula
    mean, std = formula.overall
    present = {"channel_order": formula.order, "mean": mean.any(), "std": np.any(std != 1)}
    parts = [part for part, there in present.items() if there]
    try:
        layers, padding = _layers(tx, chain)
    except Obstacle as obstacle:
        return Folding((), dict.fromkeys(parts, str(obstacle)))
    reasons = {}
    if any(layer.source is None for layer in layers):
        mixed = formula.width == formula.channels and len(set(formula.order or ())) == formula.width
        reasons["channel_order"] = (
            "it moves values between parts of the input that the weights keep apart"
            if mixed
            else "it drops or repeats channels"
        )
    if padding:
        reasons["mean"] = f"{padding!r} pads with zeros, so a bias in its place would be wrong at the border"
    stayed = {part: reasons[part] for part in parts if part in reasons}
    moved = tuple(part for part in parts if part not in stayed)
    if not moved:
        return Folding((), stayed)

    marks = {tx.graph.frozen.get(name) for name in chain.names(tx.graph)}
    for layer in layers:
        _rewrite(tx, layer, formula, moved)
    _leave(tx, chain, _remainder(formula, stayed))
    tx.drop_dangling()
    tx.inference.infer_shapes()
    if marks != {None} and (rest := find_chain(tx.graph, chain.parameter)):
        for name in rest.names(tx.graph):
            tx.mark(name, True in marks)
    return Folding(moved, stayed, tuple(layer.record.name for layer in layers))


def _layers(tx: Transaction, chain: Chain) -> tuple[list[Layer], str | None]:
    """The layers that read the normalized input, and the first node on the way that pads it with zeros."""
    probe = Probe(tx.graph)
    if not chain.exact:
        raise Obstacle("the values are rounded on the way, at the scale that they have now")
    run, pad = way_to_layers(chain)
    outputs = [name for name, _ in tx.graph.consumers(run.end) if tx.graph.records[name].type == "Result"]
    if outputs or not run.consumers:
        raise Obstacle("the normalized values are an output of the model")
    if others := onlookers(tx.graph, run.links):
        raise Obstacle(f"{join_names(others)} would change too, for reading values on the way to the weights")
    layers = [as_layer(probe, chain, run, consumer) for consumer in run.consumers]
    return layers, pad or next((layer.record.name for layer in layers if layer.padded), None)


def _remainder(formula: Formula, stayed: dict[str, str]) -> Formula:
    mean = formula.overall.mean if "mean" in stayed else NOTHING.mean
    if formula.order and "channel_order" not in stayed:
        mean = mean[np.argsort(formula.order)] if mean.size > 1 else mean
        formula = replace(formula, picked=None)
    return replace(formula, stages=(Standardize(mean, NOTHING.std),))


def _leave(tx: Transaction, chain: Chain, remainder: Formula) -> None:
    """Puts what stays where the normalization began."""
    graph = tx.graph
    at, first = next((at, link) for at, link in enumerate(chain.links) if link.output in chain.taken)
    labels, others = chain.run.labels[at], graph.consumers(first.source)
    stays = bool(remainder.order or remainder.overall.mean.any())
    integer = graph.output(first.source).get_element_type().is_integral()
    bypass(tx, chain, ov.Type.f32 if stays and integer else None, start=at)
    if stays:
        consumers = [each for each in graph.consumers(first.source) if each not in others]
        place = labels.index(remainder.axis) - len(labels) if remainder.axis in labels else None
        replace_all_uses_with(
            tx, first.source, spell_out(tx, first.source, replace(remainder, axis=place))[-1], consumers
        )


def _rewrite(tx: Transaction, layer: Layer, formula: Formula, moved: tuple[str, ...]) -> None:
    groups, _, each, _ = layer.weights.shape
    mean, std = (
        part[layer.channel if part.size > 1 else 0 * layer.channel].reshape(groups, 1, each, 1)
        for part in formula.overall
    )
    weights = layer.weights / std
    if "mean" in moved:
        _add_bias(tx, layer, -(weights * mean).sum(axis=(2, 3)).ravel())
    if "channel_order" in moved and layer.source is not None:
        back = np.argsort(layer.source).reshape(groups, 1, each, 1) % each
        weights = np.take_along_axis(weights, back, axis=2)
    if moved != ("mean",):
        shape = tuple(tx.graph.output(layer.record.sources[1]).get_shape())
        _set_constant(tx, layer.record.name, 1, layer.stored(weights, shape))


def _add_bias(tx: Transaction, layer: Layer, bias: np.ndarray) -> None:
    graph, probe, made = tx.graph, Probe(tx.graph), (layer.record.name, 0)
    if layer.record.type != "MatMul":
        kernel_axes = (
            (probe.rank(layer.record.sources[1]) or 0) - 2 - (layer.record.type == "GroupConvolution")
        )
        bias = bias.reshape(1, -1, *[1] * kernel_axes)
    consumers = [each for each in graph.consumers(made) if graph.records[each[0]].type != "ShapeOf"]
    if (
        len(consumers) == 1
        and (after := graph.records[consumers[0][0]]).type == "Add"
        and as_step(probe, after)
    ):
        port = 1 - consumers[0][1]
        if (old := probe.value(after.sources[port])) is not None:
            return _set_constant(tx, after.name, port, old + bias)
    biased = operate(tx, "add", made, tx.constant(bias, graph.output(made).get_element_type()))
    return replace_all_uses_with(tx, made, biased, consumers)


def _set_constant(tx: Transaction, consumer: str, port: int, values: np.ndarray) -> None:
    """Gives one port new numbers. They take the old ones' name and mark, unless others still read those."""
    graph = tx.graph
    old: TensorRef = graph.records[consumer].sources[port]
    was_weight, mark = graph.records[old[0]].type == "Constant", graph.frozen.get(old[0])
    new = tx.constant(values, graph.output(old).get_element_type())
    tx.connect(consumer, port, new)
    tx.drop_dangling()
    tx.mark(new[0], mark)
    if was_weight and old[0] not in graph.records:
        tx.rename(new[0], old[0])
