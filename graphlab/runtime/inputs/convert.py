"""Converting an input's values after edits to its normalization."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import takewhile

import numpy as np

from graphlab.edits.provenance import Converter
from graphlab.normalization.input.formula import Formula, InverseFormula, Standardize
from graphlab.runtime.inputs.pixel_format import PixelFormat, compose
from graphlab.runtime.inputs.port import Port


def converted(
    value: np.ndarray,
    before: Sequence[Converter],
    after: Sequence[Converter],
    port: Port,
    initial: PixelFormat | None = None,
) -> np.ndarray:
    """The equivalent, for an input with the converters `after`, of a value for one with `before`.

    The exact equivalent cancels an added normalization, even a wrong one. With the input's `initial` format,
    an image stays the same image, in real pixels.
    """
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(before, after, strict=False))))
    added = any(isinstance(each, InverseFormula) for each in (*before[shared:], *after[shared:]))
    if initial and added and (axis := port.channel_axis):
        old, new = (reduce(PixelFormat.after, each, initial) for each in (before, after))
        has_channels = (
            value.ndim >= 3 and value.shape[axis] == len(old.order) and set(new.order) <= set(old.order)
        )
        if old.known and new.known and has_channels:
            pixels = np.take(old.decode(value), [old.order.index(letter) for letter in new.order], axis)
            return new.encode(pixels).round() if port.dtype.kind in "iu" else new.encode(pixels)
    for converter in reversed(before[shared:]):
        if isinstance(converter, Formula) and converter.resized:
            raise port.error(f"The values for {port.name!r} no longer have the channels that it needs.")
        value = converter.undo(value) if isinstance(converter, Formula) else _added(converter).apply(value)
    for converter in after[shared:]:
        value = converter(value)
    return value


def _added(converter: Converter) -> Formula:
    assert isinstance(converter, InverseFormula)
    return converter.formula


def as_formula(converters: Sequence[Converter]) -> Formula:
    """All the converters as one formula, which can be printed as code."""
    return reduce(
        compose, (each if isinstance(each, Formula) else _inverse(_added(each)) for each in converters)
    )


def _inverse(formula: Formula) -> Formula:
    mean, std = formula.overall
    inverse = replace(formula, selected=None, stages=(Standardize(-mean / std, 1 / std),))
    return inverse.select(np.argsort(formula.order).tolist()) if formula.order else inverse
