"""Finds and classifies inner normalizations. Each search starts at one node, the anchor, and stays local."""

import re
from typing import NamedTuple

from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.inner.affine import (
    PASS_THROUGH,
    SCALES,
    Affine,
    affine_after,
    after_pass_through,
    as_affine_step,
    before_pass_through,
    match_batch_norm,
)
from graphlab.normalization.inner.decomposed import NormCore, Statistic, match_decomposed, reduced_axes
from graphlab.normalization.normalization import Kind
from graphlab.opset.traits import CONVOLUTIONS

_ROOTS = frozenset({"Sqrt", "Power", "ReduceL2"})
_FUSED: dict[str, Kind] = {"BatchNormInference": "batch", "GroupNormalization": "group", "RMS": "rms"}
_STATISTICS: dict[str, Statistic] = {"MVN": "variance", "NormalizeL2": "L2 norm", "GRN": "L2 norm"}
ANCHORS = _ROOTS | SCALES | _FUSED.keys() | _STATISTICS.keys()

_NORM_NAME = re.compile(r"(instance|layer)_?norm", re.IGNORECASE)


class Match(NamedTuple):
    kind: Kind
    names: tuple[str, ...]
    core: NormCore | None = None
    """None for a fused operator, and for a batch norm with fixed statistics."""


def match_at(query: GraphQuery, anchor: NodeRecord) -> Match | None:
    """The normalization around a node whose type is in `ANCHORS`. Matches may overlap."""
    if anchor.type in SCALES:
        names = match_batch_norm(query, anchor)
        return Match("batch", query.with_shapes(names)) if names else None
    if anchor.type in _FUSED:
        return Match(_FUSED[anchor.type], query.with_shapes([anchor.name, *_transposes(query, anchor)]))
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
    return Match(kind, query.with_shapes(names + _final_convert(query, core, names, affine.end)), core)


def _transposes(query: GraphQuery, record: NodeRecord) -> list[str]:
    """The Transposes that move the channels to axis 1 for a batch norm, and back."""
    before, after = query.producer(record.sources[0]), query.only_consumer((record.name, 0))
    if record.type != "BatchNormInference" or not after or {before.type, after.type} != {"Transpose"}:
        return []
    there, back = (query.integers(each.sources[1]) for each in (before, after))
    cancel = there and back == sorted(range(len(there)), key=there.__getitem__)
    return [before.name, after.name] if cancel and query.only_consumer((before.name, 0)) else []


def _match_operator(query: GraphQuery, record: NodeRecord) -> NormCore | None:
    if not record.op.get_attributes().get("normalize_variance", True):
        return None
    axes = operator_axes(query, record)
    return NormCore(_STATISTICS[record.type], record.sources[0], axes, [record.name], (record.name, 0))


def operator_axes(query: GraphQuery, record: NodeRecord) -> frozenset[int] | None:
    """The axes that an MVN, NormalizeL2 or GRN normalizes, counted from the end."""
    if len(record.sources) > 1:
        return reduced_axes(query, record)
    attrs, rank = record.op.get_attributes(), query.rank(record.sources[0]) or 0
    if record.type == "GRN":
        return frozenset([1 - rank])
    listed = attrs.get("reduction_axes") or range(1 if attrs["across_channels"] else 2, rank)
    return frozenset(axis - rank for axis in listed)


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
    producer = query.producer(_unquantized(query, core.source)[0])
    if step := as_affine_step(query, producer):
        producer = query.producer(before_pass_through(query, step.source)[0])
    return "instance" if producer.type in CONVOLUTIONS and axes == {-1} else "layer"


def _unquantized(query: GraphQuery, source: TensorRef) -> tuple[TensorRef, list[str]]:
    """Like `before_pass_through`, for the source of a normalization, which may have several consumers."""
    if (record := query.producer(source)).type not in PASS_THROUGH:
        return source, []
    earlier, names = before_pass_through(query, record.sources[0])
    return (earlier, [record.name, *names]) if query.only_consumer(earlier) else (source, [])


def _match_groups(query: GraphQuery, core: NormCore, affine: Affine) -> tuple[Kind, list[str]] | None:
    """Matches the Reshapes into groups and back, and the scale and shift after them."""
    source, leading = _unquantized(query, core.source)
    into, (back, end, trailing) = query.producer(source), after_pass_through(query, affine.end)
    if into.type != "Reshape" or not back or back.type != "Reshape" or back.sources[0] != end:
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
    names = [into.name, *leading, *trailing, back.name, *outer.names]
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
