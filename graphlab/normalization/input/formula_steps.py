"""What one link does to a formula."""

import numpy as np

from graphlab.normalization.graph_view import Probe
from graphlab.normalization.input.chain import Link
from graphlab.normalization.input.channel_axis import varying
from graphlab.normalization.input.formula import NOTHING, Formula, Quantize, Standardize
from graphlab.opset.traits import RESHAPES


def is_real(probe: Probe, link: Link) -> bool:
    element = probe.graph.output(link.output).get_element_type()
    return bool(element.is_real() or element.is_dynamic())


def selected_channels(probe: Probe, link: Link, place: int | None, width: int | None) -> list[int] | None:
    """The channels that a link takes, if it selects from them alone. `place` counts from the last axis."""
    if link.chosen is None or place is None or not width:
        return None
    axis = place + (probe.rank(link.source) or 0)
    if link.chosen.keys() != {axis}:
        return None
    return link.chosen[axis].positions(probe, link.source, axis, width) or None


def through(probe: Probe, link: Link, formula: Formula, place: int | None, *, narrow: bool) -> Formula | None:
    """The formula after arithmetic, a FakeQuantize or a join; None if it cannot say what they do."""
    if link.role == "join":
        if place is None or not formula.width:
            return None
        rank = probe.rank(link.source) or 0
        if link.record.op.get_attributes()["axis"] % rank != place + rank:
            return None
        pieces = [_strand(probe, strand, formula, place, narrow) for strand in link.strands]
        return None if None in pieces else Formula.join([piece for piece in pieces if piece])
    if not is_real(probe, link):
        # Whole numbers round when divided, and wrap around unless they have room to spare.
        roomy = narrow and probe.graph.output(link.output).get_element_type().bitwidth > 16
        if link.record.type == "Divide" or not roomy:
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
                after = through(probe, link, formula, None if flat else place, narrow=narrow)
        elif link.record.type in RESHAPES:
            after = formula if _toggles_axis(probe, link, place, flat) else None
            flat = not flat
        elif link.chosen == {}:
            continue
        elif link.chosen and not flat and (positions := selected_channels(probe, link, place, formula.width)):
            after, flat = formula.pick(positions), any(pick.drops for pick in link.chosen.values())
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
    if link.record.type != "Reshape" and len(link.record.sources) > 1:
        return probe.axes(link.record.sources[1], len(full)) == [axis]
    return full[:axis] + full[axis + 1 :] == bare and bare.count(None) < 2


def _vectors(probe: Probe, link: Link, place: int | None) -> list[np.ndarray] | None:
    """The link's constants, each as one value or one a channel; None if one varies in any other way."""
    record = link.record
    if record.type == "Negative":
        return [np.array([-1.0])]
    before, after = probe.shape(link.source) or (), probe.shape(link.output) or ()
    for axis in range(-len(after), 0):
        old = before[axis] if -axis <= len(before) else 1
        if old == 1 and after[axis] != 1 and axis != place:
            return None
    vectors = []
    for ref in record.sources:
        if ref == link.source:
            continue
        values = probe.given(ref)
        if values is None or not values.size:
            return None
        if record.type == "BatchNormInference":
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
    record, (zero, one), first = link.record, NOTHING, vectors[0]
    if record.type == "FakeQuantize":
        return Quantize(*vectors, np.array([record.op.get_attributes()["levels"] - 1.0]))  # type: ignore[call-arg]
    if record.type == "BatchNormInference":
        gamma, beta, mean, variance = vectors
        std = np.sqrt(variance + record.op.get_attributes()["epsilon"]) / gamma
        return Standardize(mean - beta * std, std)
    if record.type == "Add":
        return Standardize(-first, one)
    if record.type == "Subtract":
        return Standardize(first, one if record.sources[0] == link.source else -one)
    return Standardize(zero, first if record.type == "Divide" else 1 / first)


def plain_quantizer(probe: Probe, link: Link) -> Quantize | None:
    """The FakeQuantize, if it only rounds, and all channels alike, so that reordering them can pass it."""
    vectors = _vectors(probe, link, None)
    if vectors is None:
        return None
    stage = _stage(link, vectors)
    assert isinstance(stage, Quantize)
    return stage if stage.low < stage.high and stage.only_rounds() else None
