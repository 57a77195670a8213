"""Input normalization, found by following an input's values and composing what is done to them."""

import re
from dataclasses import dataclass

import numpy as np

from graphlab.graph.dtypes import numpy_dtype, type_name
from graphlab.graph.index import Graph, Ref
from graphlab.graph.names import input_name
from graphlab.normalization.channels import find_channels, varying
from graphlab.normalization.formula import NOTHING, Formula, Quantize, Standardize
from graphlab.normalization.links import Link, Run, follow, input_labels, is_layer
from graphlab.normalization.movement import SELECTIONS, Labels, picks
from graphlab.normalization.probe import RESHAPES, Probe

_NOT_A_SIGNAL = re.compile(r"mask|(?<![a-z])(ids?|tokens?|positions?|lengths?)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Chain:
    """The links from a model input to the end of its normalization."""

    parameter: str
    rank: int | None
    links: tuple[Link, ...]
    taken: frozenset[str]
    """The links, by their last node, whose work the formula does. The others convert or move values."""
    labels: Labels
    """The axes at the end."""
    formula: Formula
    exact: bool

    @property
    def end(self) -> Ref:
        return self.links[-1].output

    @property
    def names(self) -> list[str]:
        """The nodes from the first that converts or normalizes."""
        acts = [link.role == "convert" or link.entry.name in self.taken for link in self.links]
        return [name for link in self.links[acts.index(True) :] for name in link.names]


def find_chain(graph: Graph, parameter: str) -> Chain | None:
    """The normalization of one model input, if one is visible."""
    probe, start = Probe(graph), (parameter, 0)
    element = graph.output(start).get_element_type()
    if type_name(element) in ("boolean", "string") or probe.rank(start) == 0:
        return None
    run = follow(probe, start, input_labels(probe, start))
    if (chain := _compose(probe, parameter, run)) or len(run.readers) < 2:
        return chain
    # The raw values may also go round the network, as in super-resolution. A branch that leads straight
    # into a layer is then still the normalization; any other is more likely part of an activation.
    found = []
    for reader in run.readers:
        rest = follow(probe, run.end, run.labels[-1], reader)
        whole = Run(run.links + rest.links, run.labels + rest.labels[1:], rest.end, rest.readers)
        if _feeds_layer(probe, whole):
            found.append(_compose(probe, parameter, whole))
    return found[0] if len(found) == 1 else None


def _feeds_layer(probe: Probe, run: Run) -> bool:
    return any(is_layer(probe, reader, run.end) for reader in run.readers)


def _compose(probe: Probe, parameter: str, run: Run) -> Chain | None:
    if all(link.role in ("convert", "quantize") for link in run.links):
        return None
    element = probe.graph.output((parameter, 0)).get_element_type()
    dtype = (numpy_dtype(element) if element.is_real() else None) or np.dtype(np.float32)
    formula = Formula(*find_channels(probe, parameter, run), dtype=dtype)
    rank = probe.rank((parameter, 0))
    chain, exact, lost = None, True, False
    taken: set[str] = set()
    waiting: dict[str, Quantize] = {}
    for count, (link, labels) in enumerate(zip(run.links, run.labels, strict=False), 1):
        place = labels.index(formula.axis) - len(labels) if formula.axis and formula.axis in labels else None
        place = None if lost else place
        if link.role == "convert":
            continue
        if link.role == "move":
            if link.entry.type == "Interpolate" and not _is_real(probe, link):
                exact = False
            positions = _reordering(probe, link, place, formula.width)
            if positions is None:
                lost = lost or _selects_from(probe, link, place)
                continue
            after: Formula | None = formula.pick(positions)
        elif link.role == "quantize" and (plain := _plain_quantizer(probe, link)):
            # It belongs to the normalization only if more arithmetic follows.
            waiting[link.entry.name] = plain
            continue
        else:
            for quantize in waiting.values():
                formula = formula.then(quantize)
            taken.update(waiting)
            waiting = {}
            after = _through(probe, link, formula, place, narrow=element.bitwidth <= 16)
        if after is None:
            break
        formula = after
        taken.add(link.entry.name)
        if link.role != "quantize" and _is_real_or_reorders(probe, link) and _normalizes(formula, link):
            links, whole = tuple(run.links[:count]), exact and not formula.quantized
            chain = Chain(parameter, rank, links, frozenset(taken), run.labels[count], formula, whole)
    return chain if chain and _does_something(chain.formula) and _is_signal(probe, chain, run) else None


def _is_real(probe: Probe, link: Link) -> bool:
    element = probe.graph.output(link.output).get_element_type()
    return bool(element.is_real() or element.is_dynamic())


def _is_real_or_reorders(probe: Probe, link: Link) -> bool:
    return link.role != "arithmetic" or _is_real(probe, link)


def _normalizes(formula: Formula, link: Link) -> bool:
    """Whether a normalization can end here. Dropping or repeating channels is one only with arithmetic after."""
    computes = any(step.role == "arithmetic" for strand in (*link.strands, [link]) for step in strand)
    return computes or sorted(formula.picked or ()) == list(range(formula.channels or 0))


def _does_something(formula: Formula) -> bool:
    mean, std = formula.overall
    return bool(formula.order or mean.any() or np.any(std != 1))


def _is_signal(probe: Probe, chain: Chain, run: Run) -> bool:
    """False for token ids and masks, whose arithmetic looks the same."""
    mean, std = chain.formula.overall
    if _feeds_layer(probe, run) or mean.size > 1 or std.size > 1:
        return True
    element = probe.graph.output((chain.parameter, 0)).get_element_type()
    counts = element.is_integral() and element.bitwidth > 16
    at_zero, at_one = -mean[0] / std[0], (1 - mean[0]) / std[0]
    masks = (at_zero, at_one) == (1, 0) or (max(at_zero, at_one) == 0 and min(at_zero, at_one) <= -1000)
    indexes = bool(run.readers) and all(reader.type == "Convert" for reader in run.readers)
    indexes = indexes and all(reader.op.get_output_element_type(0).bitwidth > 16 for reader in run.readers)
    return not (counts or masks or indexes or _NOT_A_SIGNAL.search(input_name(probe.graph, chain.parameter)))


def _selects_from(probe: Probe, link: Link, place: int | None) -> bool:
    if place is None or link.entry.type not in SELECTIONS:
        return False
    return place + (probe.rank(link.source) or 0) in (picks(probe, link.entry) or {})


def _reordering(probe: Probe, link: Link, place: int | None, width: int | None) -> list[int] | None:
    """The channels that a selection takes, if it takes whole channels and does nothing else."""
    if link.entry.type not in SELECTIONS or place is None or not width:
        return None
    chosen, axis = picks(probe, link.entry, link.output[1]) or {}, place + (probe.rank(link.source) or 0)
    return (
        chosen[axis].positions(width) or None if list(chosen) == [axis] and not chosen[axis].drops else None
    )


def _through(
    probe: Probe, link: Link, formula: Formula, place: int | None, *, narrow: bool
) -> Formula | None:
    """The formula after arithmetic, a FakeQuantize or a join; None if it cannot say what they do."""
    if link.role == "join":
        if place is None or not formula.width:
            return None
        rank = probe.rank(link.source) or 0
        if link.entry.op.get_attributes()["axis"] % rank != place + rank:
            return None
        pieces = [_strand(probe, strand, formula, place, narrow) for strand in link.strands]
        return None if None in pieces else Formula.join([piece for piece in pieces if piece])
    if not _is_real(probe, link):
        # Whole numbers round when divided, and wrap around unless they have room to spare.
        roomy = narrow and probe.graph.output(link.output).get_element_type().bitwidth > 16
        if link.entry.type == "Divide" or not roomy:
            return None
    vectors = _vectors(probe, link, place)
    if vectors is None:
        return None
    width = max(vector.size for vector in vectors)
    if width > 1 and formula.width != width:
        if formula.width != 1:
            return None
        formula = formula.pick([0] * width)
    with np.errstate(all="ignore"):
        stage = _stage(link, vectors)
        mean, std = formula.then(stage).overall
        usable = np.isfinite(np.float32(mean)).all() and np.isfinite(np.float32(std)).all() and std.all()
    if isinstance(stage, Quantize) and np.any(stage.low >= stage.high):
        return None
    return formula.then(stage) if usable else None


def _strand(
    probe: Probe, strand: tuple[Link, ...], formula: Formula, place: int, narrow: bool
) -> Formula | None:
    """One input of a join. On the way, a single channel may be without its axis."""
    flat = False
    for link in strand:
        if link.role == "convert":
            continue
        after: Formula | None = None
        if link.role != "move":
            if probe.rank(link.source) == probe.rank(link.output):
                after = _through(probe, link, formula, None if flat else place, narrow=narrow)
        elif link.entry.type in RESHAPES:
            after = formula if _toggles_axis(probe, link, place, flat) else None
            flat = not flat
        elif (
            link.entry.type in SELECTIONS and (chosen := picks(probe, link.entry, link.output[1])) is not None
        ):
            pick = None if flat else chosen.pop(place + (probe.rank(link.source) or 0), None)
            positions = pick.positions(formula.width or 0) if pick else [*range(formula.width or 0)]
            after = formula.pick(positions) if positions and not chosen else None
            flat = flat or bool(pick and pick.drops)
        if after is None:
            return None
        formula = after
    return None if flat else formula


def _toggles_axis(probe: Probe, link: Link, place: int, flat: bool) -> bool:
    """Whether a change of shape does nothing but drop the axis of a single channel, or put it back."""
    before, after = probe.shape(link.source), probe.shape(link.output)
    full, bare = (after, before) if flat else (before, after)
    if not full or bare is None or len(full) != len(bare) + 1:
        return False
    axis = place + len(full)
    if link.entry.type != "Reshape" and len(link.entry.sources) > 1:
        return probe.axes(link.entry.sources[1], len(full)) == [axis]
    return full[:axis] + full[axis + 1 :] == bare and bare.count(None) < 2


def _vectors(probe: Probe, link: Link, place: int | None) -> list[np.ndarray] | None:
    """The link's constants, each as one value or one a channel; None if one varies in any other way."""
    entry = link.entry
    if entry.type == "Negative":
        return [np.array([-1.0])]
    before, after = probe.shape(link.source) or (), probe.shape(link.output) or ()
    for axis in range(-len(after), 0):
        old = before[axis] if -axis <= len(before) else 1
        if old == 1 and after[axis] != 1 and axis != place:
            return None
    vectors = []
    for ref in entry.sources:
        if ref == link.source:
            continue
        values = probe.value(probe.constant(ref) or ref)
        if values is None or not values.size:
            return None
        if entry.type == "BatchNormInference":
            values = values.reshape(-1, *[1] * (len(before) - 2))
        axes = varying(values)
        if axes == [place] or (place and -place <= values.ndim and not axes):
            vector = np.moveaxis(values, place or 0, 0).reshape(values.shape[place or 0], -1)[:, 0]
        elif np.all(values == values.flat[0]):
            vector = values.ravel()[:1]
        else:
            return None
        vectors.append(vector.astype(np.float64))
    return vectors


def _stage(link: Link, vectors: list[np.ndarray]) -> Standardize | Quantize:
    entry, (zero, one), first = link.entry, NOTHING, vectors[0]
    if entry.type == "FakeQuantize":
        return Quantize(*vectors, np.array([entry.op.get_attributes()["levels"] - 1.0]))  # type: ignore[call-arg]
    if entry.type == "BatchNormInference":
        gamma, beta, mean, variance = vectors
        std = np.sqrt(variance + entry.op.get_attributes()["epsilon"]) / gamma
        return Standardize(mean - beta * std, std)
    if entry.type == "Add":
        return Standardize(-first, one)
    if entry.type == "Subtract":
        return Standardize(first, one if entry.sources[0] == link.source else -one)
    return Standardize(zero, first if entry.type == "Divide" else 1 / first)


def _plain_quantizer(probe: Probe, link: Link) -> Quantize | None:
    """The FakeQuantize, if it only rounds, and all channels alike, so that reordering them can pass it."""
    vectors = _vectors(probe, link, None)
    if vectors is None:
        return None
    stage = _stage(link, vectors)
    plain = isinstance(stage, Quantize) and stage.low < stage.high and stage.unrounded() is NOTHING
    return stage if plain and isinstance(stage, Quantize) else None
