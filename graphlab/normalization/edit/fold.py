"""Moving an input's normalization into the first weights, as far as the results stay the same."""

from dataclasses import dataclass, replace

import numpy as np
import openvino as ov

from graphlab.edits.build.outputs import reroute
from graphlab.edits.refusal import listed
from graphlab.edits.transaction import Draft
from graphlab.graph.graph import Ref
from graphlab.normalization.edit.first_layer import Layer, Obstacle, as_layer, way_to_layers
from graphlab.normalization.edit.rewrite import bypass, onlookers, operate, spell_out
from graphlab.normalization.graph_view import Probe
from graphlab.normalization.inner.affine import as_step
from graphlab.normalization.input.detect import Chain, find_chain
from graphlab.normalization.input.formula import NOTHING, Formula, Standardize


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
            f"Folded {_words(self.moved)} into {listed(self.into)}." if self.moved else "Nothing moved."
        ]
        for reason in dict.fromkeys(self.stayed.values()):
            parts = _words(tuple(part for part in self.stayed if self.stayed[part] == reason))
            sentences.append(f"{parts.capitalize()} stayed: {reason}.")
        return "\n".join(sentences)


def _words(parts: tuple[str, ...]) -> str:
    *first, last = (part.replace("_", " ") for part in parts)
    return f"the {', '.join(first)} and {last}" if first else f"the {last}"


def fold(draft: Draft, chain: Chain) -> Folding:
    formula = chain.formula
    mean, std = formula.overall
    present = {"channel_order": formula.order, "mean": mean.any(), "std": np.any(std != 1)}
    parts = [part for part, there in present.items() if there]
    try:
        layers, padding = _layers(draft, chain)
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

    marks = {draft.graph.frozen.get(name) for name in chain.names(draft.graph)}
    for layer in layers:
        _rewrite(draft, layer, formula, moved)
    _leave(draft, chain, _remainder(formula, stayed))
    draft.prune()
    draft.inference.settle()
    if marks != {None} and (rest := find_chain(draft.graph, chain.parameter)):
        for name in rest.names(draft.graph):
            draft.mark(name, True in marks)
    return Folding(moved, stayed, tuple(layer.entry.name for layer in layers))


def _layers(draft: Draft, chain: Chain) -> tuple[list[Layer], str | None]:
    """The layers that read the normalized input, and the first node on the way that pads it with zeros."""
    probe = Probe(draft.graph)
    if not chain.exact:
        raise Obstacle("the values are rounded on the way, at the scale that they have now")
    run, pad = way_to_layers(chain)
    outputs = [name for name, _ in draft.graph.readers(run.end) if draft.graph.entries[name].type == "Result"]
    if outputs or not run.readers:
        raise Obstacle("the normalized values are an output of the model")
    if others := onlookers(draft.graph, run.links):
        raise Obstacle(f"{listed(others)} would change too, for reading values on the way to the weights")
    layers = [as_layer(probe, chain, run, reader) for reader in run.readers]
    return layers, pad or next((layer.entry.name for layer in layers if layer.padded), None)


def _remainder(formula: Formula, stayed: dict[str, str]) -> Formula:
    mean = formula.overall.mean if "mean" in stayed else NOTHING.mean
    if formula.order and "channel_order" not in stayed:
        mean = mean[np.argsort(formula.order)] if mean.size > 1 else mean
        formula = replace(formula, picked=None)
    return replace(formula, stages=(Standardize(mean, NOTHING.std),))


def _leave(draft: Draft, chain: Chain, remainder: Formula) -> None:
    """Puts what stays where the normalization began."""
    graph = draft.graph
    at, first = next((at, link) for at, link in enumerate(chain.links) if link.output in chain.taken)
    labels, others = chain.run.labels[at], graph.readers(first.source)
    stays = bool(remainder.order or remainder.overall.mean.any())
    integer = graph.output(first.source).get_element_type().is_integral()
    bypass(draft, chain, ov.Type.f32 if stays and integer else None, start=at)
    if stays:
        readers = [each for each in graph.readers(first.source) if each not in others]
        place = labels.index(remainder.axis) - len(labels) if remainder.axis in labels else None
        reroute(
            draft, first.source, spell_out(draft, first.source, replace(remainder, axis=place))[-1], readers
        )


def _rewrite(draft: Draft, layer: Layer, formula: Formula, moved: tuple[str, ...]) -> None:
    groups, _, each, _ = layer.weights.shape
    mean, std = (
        part[layer.channel if part.size > 1 else 0 * layer.channel].reshape(groups, 1, each, 1)
        for part in formula.overall
    )
    weights = layer.weights / std
    if "mean" in moved:
        _add_bias(draft, layer, -(weights * mean).sum(axis=(2, 3)).ravel())
    if "channel_order" in moved and layer.source is not None:
        back = np.argsort(layer.source).reshape(groups, 1, each, 1) % each
        weights = np.take_along_axis(weights, back, axis=2)
    if moved != ("mean",):
        shape = tuple(draft.graph.output(layer.entry.sources[1]).get_shape())
        _set_constant(draft, layer.entry.name, 1, layer.stored(weights, shape))


def _add_bias(draft: Draft, layer: Layer, bias: np.ndarray) -> None:
    graph, probe, made = draft.graph, Probe(draft.graph), (layer.entry.name, 0)
    if layer.entry.type != "MatMul":
        kernel_axes = (probe.rank(layer.entry.sources[1]) or 0) - 2 - (layer.entry.type == "GroupConvolution")
        bias = bias.reshape(1, -1, *[1] * kernel_axes)
    readers = [each for each in graph.readers(made) if graph.entries[each[0]].type != "ShapeOf"]
    if len(readers) == 1 and (after := graph.entries[readers[0][0]]).type == "Add" and as_step(probe, after):
        port = 1 - readers[0][1]
        if (old := probe.value(after.sources[port])) is not None:
            return _set_constant(draft, after.name, port, old + bias)
    biased = operate(draft, "add", made, draft.constant(bias, graph.output(made).get_element_type()))
    return reroute(draft, made, biased, readers)


def _set_constant(draft: Draft, reader: str, port: int, values: np.ndarray) -> None:
    """Gives one port new numbers. They take the old ones' name and mark, unless others still read those."""
    graph = draft.graph
    old: Ref = graph.entries[reader].sources[port]
    was_weight, mark = graph.entries[old[0]].type == "Constant", graph.frozen.get(old[0])
    new = draft.constant(values, graph.output(old).get_element_type())
    draft.connect(reader, port, new)
    draft.prune()
    draft.mark(new[0], mark)
    if was_weight and old[0] not in graph.entries:
        draft.rename(new[0], old[0])
