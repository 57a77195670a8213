"""Finds and classifies inner normalizations. Each search starts at one node, the anchor, and stays local."""

import re
from typing import NamedTuple

from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.inner.affine import SCALES, Affine, affine_after, as_affine_step, match_batch_norm
from graphlab.normalization.inner.decomposed import NormCore, Statistic, match_decomposed, reduced_axes
from graphlab.normalization.normalization import Kind
from graphlab.opset.traits import CONVOLUTIONS

_ROOTS = frozenset({"Sqrt", "Power", "ReduceL2"})
_FUSED: dict[str, Kind] = {"BatchNormInference": "batch", "GroupNormalization": "group", "RMS": "rms"}
_STATISTICS: dict[str, Statistic] = {"MVN": "variance", "NormalizeL2": "L2 norm"}
ANCHORS = _ROOTS | SCALES | _FUSED.keys() | _STATISTICS.keys()

_NORM_NAME = re.compile(r"(instance|layer)_?norm", re.IGNORECASE)


class Match(NamedTuple):
    kind: Kind
    names: tuple[str, ...]


def match_at(query: GraphQuery, anchor: NodeRecord) -> Match | None:
    """The normalization around a node whose type is in `ANCHORS`. Matches may overlap."""
    if anchor.type in SCALES:
        names = match_batch_norm(query, anchor)
        return Match("batch", query.with_shapes(names)) if names else None
    if anchor.type in _FUSED:
        return Match(_FUSED[anchor.type], query.with_shapes([anchor.name]))
    core = match_decomposed(query, anchor) if anchor.type in _ROOTS else _match_operator(query, anchor)
    if core is None:
        return None
    affine = affine_after(query, core.end, core.axes or ())
    names = core.names + affine.names
    kind: Kind
    if core.statistic != "variance":
        kind = "rms" if core.statistic == "mean square" else "l2"
    elif grouping := _match_groups(query, core, affine):
        kind, around = grouping
        names += around
    else:
        kind = _kind_from_axes(query, anchor, core, affine)
    return Match(kind, query.with_shapes(names + _final_convert(query, core, names, affine.end)))


def _match_operator(query: GraphQuery, record: NodeRecord) -> NormCore | None:
    attrs, source = record.op.get_attributes(), record.sources[0]
    if not attrs.get("normalize_variance", True):
        return None
    if len(record.sources) > 1:
        axes = reduced_axes(query, record)
    else:
        rank = query.rank(source) or 0
        listed = attrs.get("reduction_axes") or range(1 if attrs["across_channels"] else 2, rank)
        axes = frozenset(axis - rank for axis in listed)
    return NormCore(_STATISTICS[record.type], source, axes, [record.name], (record.name, 0))


def _kind_from_axes(query: GraphQuery, anchor: NodeRecord, core: NormCore, affine: Affine) -> Kind:
    """Distinguishes batch, instance and layer norm, which differ only in the reduced axes."""
    rank, axes = query.rank(core.source), core.axes
    if rank and axes:
        if -rank in axes and len(axes) == rank - 1 > 0 and not affine.axes & axes:
            return "batch"
        spatial = [frozenset(range(2 - rank, 0)), frozenset(range(1 - rank, -1))]
        if axes not in spatial:
            return "layer"
    if affine.axes and axes:
        return "layer" if affine.axes <= axes else "instance"
    # Without a scale, a layer norm over the last axes and an instance norm are the same arithmetic.
    if named := _NORM_NAME.search(anchor.name):
        return "instance" if named[1].lower() == "instance" else "layer"
    if axes is None or len(axes) > 1:
        return "instance"
    producer = query.producer(core.source)
    if step := as_affine_step(query, producer):
        producer = query.producer(step.source)
    return "instance" if producer.type in CONVOLUTIONS and axes == {-1} else "layer"


def _match_groups(query: GraphQuery, core: NormCore, affine: Affine) -> tuple[Kind, list[str]] | None:
    """Matches the Reshapes into groups and back, and the scale and shift after them."""
    into, back = query.producer(core.source), query.only_consumer(affine.end)
    if into.type != "Reshape" or not back or back.type != "Reshape" or back.sources[0] != affine.end:
        return None
    before, grouped, after = map(query.shape, (into.sources[0], core.source, (back.name, 0)))
    if not before or not grouped or not after or len(before) != len(after) or len(grouped) < 3:
        return None
    if any(old != new and None not in (old, new) for old, new in zip(before, after, strict=True)):
        return None
    if any(consumer.name not in core.names for consumer in query.consumers(core.source)):
        return None
    rank = len(grouped)
    channels_last = rank > 3 and core.axes == {*range(1 - rank, -2), -1}
    if not channels_last and core.axes not in (None, frozenset(range(2 - rank, 0))):
        return None
    outer = affine_after(query, (back.name, 0), ())
    names = [into.name, back.name, *outer.names]
    if not channels_last and grouped[-1] == before[-1] and -1 in (outer.axes or affine.axes):
        return "layer", names
    return "group", names


def _final_convert(query: GraphQuery, core: NormCore, names: list[str], end: TensorRef) -> list[str]:
    """The final Convert of a normalization that is computed in higher precision than the network."""
    consumer = query.only_consumer(end)
    if consumer and consumer.type == "Convert" and consumer.name not in names:
        element = query.element_type(core.source)
        if consumer.op.get_output_element_type(0) == element != consumer.op.get_input_element_type(0):
            return [consumer.name]
    return []
