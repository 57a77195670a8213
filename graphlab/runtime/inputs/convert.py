"""Converting an input's values after edits to its normalization or preprocessing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import takewhile

import numpy as np

from graphlab.edits.provenance import Converter
from graphlab.errors import warn
from graphlab.normalization.input.formula import Formula, InverseFormula, Standardize
from graphlab.runtime.inputs.pixel_format import PixelFormat, compose, implied
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.preprocessing import GRAY, Preprocessing, preprocessings, recolored


@dataclass(frozen=True, eq=False)
class Undo:
    """As the first converter of an origin: the values are given for an input with these converters."""

    converters: tuple[Converter, ...]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return reduce(_undone, reversed(self.converters), values)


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
    if after and isinstance(after[0], Undo):
        before, after = after[0].converters, after[1:]
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(before, after, strict=False))))
    if preprocessings((*before[shared:], *after[shared:])):
        return _rounded(_through_preprocessing(value, before, after, shared, port, initial), port)
    added = any(isinstance(each, InverseFormula) for each in (*before[shared:], *after[shared:]))
    if initial and added and (axis := port.channel_axis):
        old, new = (reduce(PixelFormat.after, each, initial) for each in (before, after))
        has_channels = (
            value.ndim >= 3 and value.shape[axis] == len(old.order) and set(new.order) <= set(old.order)
        )
        if old.known and new.known and has_channels:
            pixels = np.take(old.decode(value), [old.order.index(letter) for letter in new.order], axis)
            return new.encode(pixels).round() if port.dtype.kind in "iu" else new.encode(pixels)
    return _exactly(value, before[shared:], after[shared:], port)


def _exactly(
    value: np.ndarray, undone: Sequence[Converter], done: Sequence[Converter], port: Port
) -> np.ndarray:
    if any(isinstance(each, Formula) and each.resized for each in undone):
        raise port.error(f"The values for {port.name!r} no longer have the channels that it needs.")
    value = Undo(tuple(undone))(value)
    for converter in done:
        value = converter(value)
    return value


def _undone(value: np.ndarray, converter: Converter) -> np.ndarray:
    if isinstance(converter, Preprocessing):
        return converter.apply(value)
    return converter.undo(value) if isinstance(converter, Formula) else _added(converter).apply(value)


def _through_preprocessing(
    value: np.ndarray,
    before: Sequence[Converter],
    after: Sequence[Converter],
    shared: int,
    port: Port,
    initial: PixelFormat | None,
) -> np.ndarray:
    undone, done = before[shared:], after[shared:]
    value = np.asarray(value)
    if value.ndim < 3 and any(each.axis for each in preprocessings((*undone, *done))):
        raise port.error(f"The input {port.name!r} takes images, and got an array of rank {value.ndim}.")
    implied_format = implied(initial or PixelFormat(), after if preprocessings(after) else before)
    old, new = (reduce(PixelFormat.after, each, implied_format) for each in (before, after))
    normalized = old.normalization if old.known else any(each.formula for each in preprocessings(done))
    if normalized and not undone and value.dtype == port.dtype and value.dtype.kind in "iu":
        raise port.error(f"The original takes normalized values for {port.name!r}, and got {value.dtype}.")
    axis = port.channel_axis
    if not (initial and axis and old.known and new.known and value.ndim >= 3):
        return _exactly(value, undone, done, port)
    pixels = old.decode(value)
    for steps in reversed(preprocessings(undone)):
        pixels = steps.to_model_shape(pixels)
    for steps in preprocessings(done):
        pixels = steps.to_fed_layout(pixels)
    available = {*old.order, GRAY, *("RGB" if GRAY in old.order else "")}
    if pixels.shape[axis] != len(old.order) or not available.issuperset(new.order):
        return _exactly(value, undone, done, port)
    return new.encode(recolored(pixels, old.order, new.order, axis))


def _rounded(values: np.ndarray, port: Port) -> np.ndarray:
    if port.dtype.kind not in "iu" or values.dtype == port.dtype:
        return values
    limits, rounded = np.iinfo(port.dtype), values.round()
    if rounded.size and (rounded.min() < limits.min - 1 or rounded.max() > limits.max + 1):
        warn(
            f"Converted for {port.name!r}, the values leave the range of {port.dtype}, and were clipped. "
            "Give what the original takes for real data, or what the edited model takes."
        )
    return rounded.clip(limits.min, limits.max).astype(port.dtype)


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
