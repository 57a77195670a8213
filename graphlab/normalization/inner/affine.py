"""The learned scale and shift that end a normalization, and that alone are a batch norm's inference form."""

import re
from collections.abc import Collection
from typing import NamedTuple

from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.graph_view import Probe
from graphlab.opset.traits import ARITHMETIC

SCALES = frozenset({"Multiply", "Divide"})
SHIFTS = frozenset({"Add", "Subtract"})
NEUTRAL = frozenset({"Convert", "FakeQuantize", "Identity"})
"""Operators that stand between the steps of a formula without being one."""

_NAMED = re.compile(r"batch_?norm", re.IGNORECASE)


class Step(NamedTuple):
    """Arithmetic between a tensor and learned numbers."""

    record: NodeRecord
    source: TensorRef
    along: frozenset[int]
    """The axes, counted from the end, along which the numbers vary."""


def as_step(probe: Probe, record: NodeRecord) -> Step | None:
    operands = probe.operands(record) if record.type in ARITHMETIC else None
    if not operands or (record.type == "Subtract" and operands[0] != record.sources[0]):
        return None
    source, numbers = operands
    while (producer := probe.producer(numbers)).type == "Broadcast":
        numbers = producer.sources[0]
    shape = probe.shape(numbers)
    if shape is None:
        return None
    return Step(record, source, frozenset(axis for axis in range(-len(shape), 0) if shape[axis] != 1))


def next_step(probe: Probe, ref: TensorRef, types: Collection[str]) -> tuple[Step, list[str]] | None:
    """The step that alone reads a tensor, with its name and those of the neutral operators before it."""
    names = []
    while consumer := probe.only_consumer(ref):
        names.append(consumer.name)
        if consumer.type not in NEUTRAL:
            step = as_step(probe, consumer) if consumer.type in types else None
            return (step, names) if step and step.source == ref else None
        ref = (consumer.name, 0)
    return None


class Affine(NamedTuple):
    names: list[str]
    end: TensorRef
    along: frozenset[int]


def affine_after(probe: Probe, ref: TensorRef, normalized: Collection[int]) -> Affine:
    """A scale, a shift, or one after the other. They vary along one axis, or along the normalized ones.

    A position embedding, which varies along more, is therefore not taken for a shift.
    """
    names: list[str] = []
    along: frozenset[int] = frozenset()
    for types in (SCALES, SHIFTS):
        if found := next_step(probe, ref, types):
            step, passed = found
            both = along | step.along
            if len(both) > 1 and not both.issubset(normalized):
                break
            names, along, ref = names + passed, both, (step.record.name, 0)
    return Affine(names, ref, along)


def batch_norm_at(probe: Probe, record: NodeRecord) -> list[str] | None:
    """A per-channel scale and then shift, with the `(x - mean) / std` before them if that is spelt out."""
    scale = as_step(probe, record)
    if not scale or len(scale.along) != 1:
        return None

    def before(step: Step, types: Collection[str]) -> Step | None:
        earlier = (
            as_step(probe, producer) if (producer := probe.producer(step.source)).type in types else None
        )
        return (
            earlier if earlier and earlier.along == step.along and probe.only_consumer(step.source) else None
        )

    shift, after = next_step(probe, (record.name, 0), SHIFTS) or (None, [])
    if shift and shift.along == scale.along:
        divide = before(scale, SCALES)
        # With a single scale, an Add before it is the bias of a convolution.
        centre = before(divide, SHIFTS) if divide else before(scale, ["Subtract"])
        names = [step.record.name for step in (centre, divide, scale) if step] + after
    elif _NAMED.search(record.name) and (centre := before(scale, SHIFTS)):
        # Without the name, this could as well be a bias and a layer scale.
        names = [centre.record.name, record.name]
    else:
        return None
    shape, (axis,) = probe.shape(scale.source) or (), scale.along
    per_channel = len(shape) > 1 and axis in (-1, 1 - len(shape)) and shape[axis] != 1
    # A transformer's bias and layer scale come out of the converter as a scale and a shift too.
    on_tokens = len(shape) > 2 and axis == -1 and probe.producer(scale.source).type == "MatMul"
    if on_tokens and not any(map(_NAMED.search, names)):
        return None
    return names if per_channel and record.op.get_output_element_type(0).is_real() else None
