"""Normalization inside the network. Each is found from one node, its anchor, by looking only nearby."""

import re
from typing import NamedTuple

from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.graph_view import Probe
from graphlab.normalization.inner.affine import SCALES, Affine, affine_after, as_step, batch_norm_at
from graphlab.normalization.inner.decomposed import Core, Statistic, core_at, reduced_axes
from graphlab.normalization.normalization import Kind
from graphlab.opset.traits import CONVOLUTIONS

_ROOTS = frozenset({"Sqrt", "Power", "ReduceL2"})
_COMPLETE: dict[str, Kind] = {"BatchNormInference": "batch", "GroupNormalization": "group", "RMS": "rms"}
_STATISTICS: dict[str, Statistic] = {"MVN": "variance", "NormalizeL2": "length"}
ANCHORS = _ROOTS | SCALES | _COMPLETE.keys() | _STATISTICS.keys()

_NAMED = re.compile(r"(instance|layer)_?norm", re.IGNORECASE)


class Match(NamedTuple):
    kind: Kind
    names: tuple[str, ...]


def match_at(probe: Probe, anchor: NodeRecord) -> Match | None:
    """The normalization around a node whose type is in `ANCHORS`. Matches may overlap."""
    if anchor.type in SCALES:
        names = batch_norm_at(probe, anchor)
        return Match("batch", probe.with_shapes(names)) if names else None
    if anchor.type in _COMPLETE:
        return Match(_COMPLETE[anchor.type], probe.with_shapes([anchor.name]))
    core = core_at(probe, anchor) if anchor.type in _ROOTS else _operator(probe, anchor)
    if core is None:
        return None
    affine = affine_after(probe, core.end, core.axes or ())
    names = core.names + affine.names
    kind: Kind
    if core.statistic != "variance":
        kind = "rms" if core.statistic == "mean square" else "l2"
    elif grouping := _grouping(probe, core, affine):
        kind, around = grouping
        names += around
    else:
        kind = _by_axes(probe, anchor, core, affine)
    return Match(kind, probe.with_shapes(names + _converted_back(probe, core, names, affine.end)))


def _operator(probe: Probe, record: NodeRecord) -> Core | None:
    attrs, source = record.op.get_attributes(), record.sources[0]
    if not attrs.get("normalize_variance", True):
        return None
    if len(record.sources) > 1:
        axes = reduced_axes(probe, record)
    else:
        rank = probe.rank(source) or 0
        listed = attrs.get("reduction_axes") or range(1 if attrs["across_channels"] else 2, rank)
        axes = frozenset(axis - rank for axis in listed)
    return Core(_STATISTICS[record.type], source, axes, [record.name], (record.name, 0))


def _by_axes(probe: Probe, anchor: NodeRecord, core: Core, affine: Affine) -> Kind:
    """Batch, instance and layer norm differ only in the axes that they average over."""
    rank, axes = probe.rank(core.source), core.axes
    if rank and axes:
        if -rank in axes and len(axes) == rank - 1 > 0 and not affine.along & axes:
            return "batch"
        spatial = [frozenset(range(2 - rank, 0)), frozenset(range(1 - rank, -1))]
        if axes not in spatial:
            return "layer"
    if affine.along and axes:
        return "layer" if affine.along <= axes else "instance"
    # Without a scale, a layer norm over the last axes and an instance norm are the same arithmetic.
    if named := _NAMED.search(anchor.name):
        return "instance" if named[1].lower() == "instance" else "layer"
    if axes is None or len(axes) > 1:
        return "instance"
    producer = probe.producer(core.source)
    if step := as_step(probe, producer):
        producer = probe.producer(step.source)
    return "instance" if producer.type in CONVOLUTIONS and axes == {-1} else "layer"


def _grouping(probe: Probe, core: Core, affine: Affine) -> tuple[Kind, list[str]] | None:
    """The Reshapes into groups and back, with the scale and shift after them."""
    into, back = probe.producer(core.source), probe.only_consumer(affine.end)
    if into.type != "Reshape" or not back or back.type != "Reshape" or back.sources[0] != affine.end:
        return None
    before, grouped, after = map(probe.shape, (into.sources[0], core.source, (back.name, 0)))
    if not before or not grouped or not after or len(before) != len(after) or len(grouped) < 3:
        return None
    if any(old != new and None not in (old, new) for old, new in zip(before, after, strict=True)):
        return None
    if any(consumer.name not in core.names for consumer in probe.consumers(core.source)):
        return None
    rank = len(grouped)
    channels_last = rank > 3 and core.axes == {*range(1 - rank, -2), -1}
    if not channels_last and core.axes not in (None, frozenset(range(2 - rank, 0))):
        return None
    outer = affine_after(probe, (back.name, 0), ())
    names = [into.name, back.name, *outer.names]
    if not channels_last and grouped[-1] == before[-1] and -1 in (outer.along or affine.along):
        return "layer", names
    return "group", names


def _converted_back(probe: Probe, core: Core, names: list[str], end: TensorRef) -> list[str]:
    """The Convert that ends a normalization computed in higher precision than the network's."""
    consumer = probe.only_consumer(end)
    if consumer and consumer.type == "Convert" and consumer.name not in names:
        element = probe.graph.output(core.source).get_element_type()
        if consumer.op.get_output_element_type(0) == element != consumer.op.get_input_element_type(0):
            return [consumer.name]
    return []
