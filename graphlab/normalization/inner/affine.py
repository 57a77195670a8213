"""Finds the learned scale and shift that end a normalization. Alone, they are an inference batch norm."""

import re
from collections.abc import Collection
from itertools import permutations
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


def before_pass_through(query: GraphQuery, ref: TensorRef) -> tuple[TensorRef, list[str]]:
    """The tensor before the pass-through operators that only lead to one consumer, and their names."""
    names = []
    while (record := query.producer(ref)).type in PASS_THROUGH and query.only_consumer(ref):
        names.append(record.name)
        ref = record.sources[0]
    return ref, names


def after_pass_through(query: GraphQuery, ref: TensorRef) -> tuple[NodeRecord | None, TensorRef, list[str]]:
    """A tensor's only consumer past any pass-through operators, the tensor that it reads, and their names."""
    names = []
    while (consumer := query.only_consumer(ref)) and consumer.type in PASS_THROUGH:
        names.append(consumer.name)
        ref = (consumer.name, 0)
    return consumer, ref, names


def next_step(
    query: GraphQuery, ref: TensorRef, types: Collection[str]
) -> tuple[AffineStep, list[str]] | None:
    """A tensor's only consumer, and the names of the pass-through operators and of that consumer."""
    consumer, ref, names = after_pass_through(query, ref)
    step = as_affine_step(query, consumer) if consumer and consumer.type in types else None
    return (step, [*names, step.record.name]) if step and step.source == ref else None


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

    between: list[str] = []

    def previous(step: AffineStep, types: Collection[str]) -> AffineStep | None:
        source, passed = before_pass_through(query, step.source)
        producer = query.producer(source)
        earlier = as_affine_step(query, producer) if producer.type in types else None
        if not (earlier and earlier.axes == step.axes and query.only_consumer(source)):
            return None
        between.extend(passed)
        return earlier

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
    producer = query.producer(before_pass_through(query, scale.source)[0])
    on_tokens = len(shape) > 2 and axis == -1 and producer.type == "MatMul"
    if (on_tokens and not any(map(_BATCH_NORM_NAME.search, names))) or _is_global_response(query, scale):
        return None
    return names + between if per_channel and record.op.get_output_element_type(0).is_real() else None


def _is_global_response(query: GraphQuery, scale: AffineStep) -> bool:
    """Whether the scale is that of ConvNeXt V2's GRN, `gamma * x * g / mean(g)`. `g` is an L2 norm of x."""

    def origin(ref: TensorRef) -> NodeRecord:
        """The producer, past an epsilon, a reciprocal and quantizers."""
        record = query.producer(ref)
        if record.type not in (*PASS_THROUGH, "Add", "Power"):
            return record
        varying = [each for each in record.sources if not query.producer(each).constant]
        return origin(varying[0]) if len(varying) == 1 else record

    product = query.producer(before_pass_through(query, scale.source)[0])
    for ratio in map(origin, product.sources if product.type == "Multiply" else ()):
        for norm, mean in permutations(map(origin, ratio.sources if ratio.type in SCALES else ()), 2):
            if mean.type == "ReduceMean" and origin(mean.sources[0]) is norm:
                return True
    return False
