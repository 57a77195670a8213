"""Finds the learned scale and shift that end a normalization. Alone, they are an inference batch norm."""

import re
from collections.abc import Collection
from typing import NamedTuple

from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.graph_query import GraphQuery
from graphlab.opset.traits import ARITHMETIC

SCALES = frozenset({"Multiply", "Divide"})
SHIFTS = frozenset({"Add", "Subtract"})
PASS_THROUGH = frozenset({"Convert", "FakeQuantize", "Identity"})
"""Operators that may appear between the steps of a normalization, and keep the scale of the values."""

_BATCH_NORM_NAME = re.compile(r"batch_?norm", re.IGNORECASE)


class AffineStep(NamedTuple):
    """Arithmetic between a tensor and a learned constant."""

    record: NodeRecord
    source: TensorRef
    axes: frozenset[int]
    """The axes along which the constant varies, counted from the end."""


def as_affine_step(query: GraphQuery, record: NodeRecord) -> AffineStep | None:
    operands = query.operands(record) if record.type in ARITHMETIC else None
    if not operands or (record.type == "Subtract" and operands[0] != record.sources[0]):
        return None
    source, constant = operands
    while (producer := query.producer(constant)).type == "Broadcast":
        constant = producer.sources[0]
    shape = query.shape(constant)
    if shape is None:
        return None
    return AffineStep(record, source, frozenset(axis for axis in range(-len(shape), 0) if shape[axis] != 1))


def next_step(
    query: GraphQuery, ref: TensorRef, types: Collection[str]
) -> tuple[AffineStep, list[str]] | None:
    """A tensor's only consumer, and the names of the pass-through operators and of that consumer."""
    names = []
    while consumer := query.only_consumer(ref):
        names.append(consumer.name)
        if consumer.type not in PASS_THROUGH:
            step = as_affine_step(query, consumer) if consumer.type in types else None
            return (step, names) if step and step.source == ref else None
        ref = (consumer.name, 0)
    return None


class Affine(NamedTuple):
    names: list[str]
    end: TensorRef
    axes: frozenset[int]


def affine_after(query: GraphQuery, ref: TensorRef, normalized: Collection[int]) -> Affine:
    """A scale, a shift, or both. They must vary along one axis, or only along the normalized axes.

    A position embedding varies along more axes, so it does not match as a shift.
    """
    names: list[str] = []
    axes: frozenset[int] = frozenset()
    for types in (SCALES, SHIFTS):
        if found := next_step(query, ref, types):
            step, passed = found
            both = axes | step.axes
            if len(both) > 1 and not both.issubset(normalized):
                break
            names, axes, ref = names + passed, both, (step.record.name, 0)
    return Affine(names, ref, axes)


def match_batch_norm(query: GraphQuery, record: NodeRecord) -> list[str] | None:
    """A per-channel scale and shift, and a decomposed `(x - mean) / std` before them if there is one."""
    scale = as_affine_step(query, record)
    if not scale or len(scale.axes) != 1:
        return None

    def previous(step: AffineStep, types: Collection[str]) -> AffineStep | None:
        producer = query.producer(step.source)
        earlier = as_affine_step(query, producer) if producer.type in types else None
        same_axes = earlier and earlier.axes == step.axes
        return earlier if same_axes and query.only_consumer(step.source) else None

    shift, after = next_step(query, (record.name, 0), SHIFTS) or (None, [])
    if shift and shift.axes == scale.axes:
        divide = previous(scale, SCALES)
        # With a single scale, an Add before it is the bias of a convolution.
        center = previous(divide, SHIFTS) if divide else previous(scale, ["Subtract"])
        names = [step.record.name for step in (center, divide, scale) if step] + after
    elif _BATCH_NORM_NAME.search(record.name) and (center := previous(scale, SHIFTS)):
        # Only the name distinguishes this from a bias followed by a layer scale.
        names = [center.record.name, record.name]
    else:
        return None
    shape, (axis,) = query.shape(scale.source) or (), scale.axes
    per_channel = len(shape) > 1 and axis in (-1, 1 - len(shape)) and shape[axis] != 1
    # The converter also turns a transformer's bias and layer scale into a scale and a shift.
    on_tokens = len(shape) > 2 and axis == -1 and query.producer(scale.source).type == "MatMul"
    if on_tokens and not any(map(_BATCH_NORM_NAME.search, names)):
        return None
    return names if per_channel and record.op.get_output_element_type(0).is_real() else None
