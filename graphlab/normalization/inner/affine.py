"""The learned scale and shift that end a normalization, and that alone are a batch norm's inference form."""

import re
from collections.abc import Collection
from typing import NamedTuple

from graphlab.graph.graph import Entry, Ref
from graphlab.normalization.graph_view import ARITHMETIC, Probe

SCALES = frozenset({"Multiply", "Divide"})
SHIFTS = frozenset({"Add", "Subtract"})
NEUTRAL = frozenset({"Convert", "FakeQuantize", "Identity"})
"""Operators that stand between the steps of a formula without being one."""

_NAMED = re.compile(r"batch_?norm", re.IGNORECASE)


class Step(NamedTuple):
    """Arithmetic between a tensor and learned numbers."""

    entry: Entry
    source: Ref
    along: frozenset[int]
    """The axes, counted from the end, along which the numbers vary."""


def as_step(probe: Probe, entry: Entry) -> Step | None:
    operands = probe.operands(entry) if entry.type in ARITHMETIC else None
    if not operands or (entry.type == "Subtract" and operands[0] != entry.sources[0]):
        return None
    source, numbers = operands
    while (maker := probe.maker(numbers)).type == "Broadcast":
        numbers = maker.sources[0]
    shape = probe.shape(numbers)
    if shape is None:
        return None
    return Step(entry, source, frozenset(axis for axis in range(-len(shape), 0) if shape[axis] != 1))


def next_step(probe: Probe, ref: Ref, types: Collection[str]) -> tuple[Step, list[str]] | None:
    """The step that alone reads a tensor, with its name and those of the neutral operators before it."""
    names = []
    while reader := probe.only_reader(ref):
        names.append(reader.name)
        if reader.type not in NEUTRAL:
            step = as_step(probe, reader) if reader.type in types else None
            return (step, names) if step and step.source == ref else None
        ref = (reader.name, 0)
    return None


class Affine(NamedTuple):
    names: list[str]
    end: Ref
    along: frozenset[int]


def affine_after(probe: Probe, ref: Ref, normalized: Collection[int]) -> Affine:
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
            names, along, ref = names + passed, both, (step.entry.name, 0)
    return Affine(names, ref, along)


def batch_norm_at(probe: Probe, entry: Entry) -> list[str] | None:
    """A per-channel scale and then shift, with the `(x - mean) / std` before them if that is spelt out."""
    scale = as_step(probe, entry)
    if not scale or len(scale.along) != 1:
        return None

    def before(step: Step, types: Collection[str]) -> Step | None:
        earlier = as_step(probe, maker) if (maker := probe.maker(step.source)).type in types else None
        return earlier if earlier and earlier.along == step.along and probe.only_reader(step.source) else None

    shift, after = next_step(probe, (entry.name, 0), SHIFTS) or (None, [])
    if shift and shift.along == scale.along:
        divide = before(scale, SCALES)
        # With a single scale, an Add before it is the bias of a convolution.
        centre = before(divide, SHIFTS) if divide else before(scale, ["Subtract"])
        names = [step.entry.name for step in (centre, divide, scale) if step] + after
    elif _NAMED.search(entry.name) and (centre := before(scale, SHIFTS)):
        # Without the name, this could as well be a bias and a layer scale.
        names = [centre.entry.name, entry.name]
    else:
        return None
    shape, (axis,) = probe.shape(scale.source) or (), scale.along
    per_channel = len(shape) > 1 and axis in (-1, 1 - len(shape)) and shape[axis] != 1
    # A transformer's bias and layer scale come out of the converter as a scale and a shift too.
    on_tokens = len(shape) > 2 and axis == -1 and probe.maker(scale.source).type == "MatMul"
    if on_tokens and not any(map(_NAMED.search, names)):
        return None
    return names if per_channel and entry.op.get_output_element_type(0).is_real() else None
