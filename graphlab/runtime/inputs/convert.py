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


class InputConverter:
    """Gives the equivalent, for an input with the converters `after`, of a value for one with `before`.

    The exact equivalent cancels an added normalization, even a wrong one. With the input's `initial` format,
    an image stays the same image, in real pixels.
    """

    def __init__(
        self,
        before: Sequence[Converter],
        after: Sequence[Converter],
        port: Port,
        initial: PixelFormat | None = None,
    ) -> None:
        if after and isinstance(after[0], Undo):
            before, after = after[0].converters, after[1:]
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(before, after, strict=False))))
        self._port, self._undone, self._done = port, before[shared:], after[shared:]
        self._steps = preprocessings((*self._undone, *self._done))
        self._axis = port.channel_axis if initial else None
        added = any(isinstance(each, InverseFormula) for each in (*self._undone, *self._done))
        start = initial or PixelFormat()
        if self._steps:
            start = implied(start, after if preprocessings(after) else before)
        self._old = self._new = PixelFormat()
        if self._steps or (added and self._axis):
            self._old, self._new = (reduce(PixelFormat.after, each, start) for each in (before, after))
        self._as_pixels = self._old.known and self._new.known

    def __call__(self, value: np.ndarray) -> np.ndarray:
        if self._steps:
            return _rounded(self._through_preprocessing(np.asarray(value)), self._port)
        if (new := self.image_format(value.shape)) and (axis := self._axis):
            old = self._old
            pixels = np.take(old.decode(value), [old.order.index(letter) for letter in new.order], axis)
            return new.encode(pixels).round() if self._port.dtype.kind in "iu" else new.encode(pixels)
        return self._exactly(value)

    def image_format(self, shape: tuple[int, ...]) -> PixelFormat | None:
        """The result's format, if values of this shape stay real pixels despite an added normalization."""
        if self._steps or not (self._as_pixels and self._axis and len(shape) >= 3):
            return None
        old, new = self._old, self._new
        return new if shape[self._axis] == len(old.order) and set(new.order) <= set(old.order) else None

    def _exactly(self, value: np.ndarray) -> np.ndarray:
        if self._undone:
            if any(isinstance(each, Formula) and each.resized for each in self._undone):
                port = self._port
                raise port.error(f"The values for {port.name!r} no longer have the channels that it needs.")
            value = Undo(tuple(self._undone))(value)
        for converter in self._done:
            value = converter(value)
        return value

    def _through_preprocessing(self, value: np.ndarray) -> np.ndarray:
        port, old, new, axis = self._port, self._old, self._new, self._axis
        if value.ndim < 3 and any(each.axis for each in self._steps):
            raise port.error(f"The input {port.name!r} takes images, and got an array of rank {value.ndim}.")
        done = preprocessings(self._done)
        normalized = old.normalization if old.known else any(each.formula for each in done)
        if normalized and not self._undone and value.dtype == port.dtype and value.dtype.kind in "iu":
            raise port.error(
                f"The original takes normalized values for {port.name!r}, and got {value.dtype}."
            )
        if not (self._as_pixels and axis and value.ndim >= 3):
            return self._exactly(value)
        pixels = old.decode(value)
        for steps in reversed(preprocessings(self._undone)):
            pixels = steps.to_model_shape(pixels)
        for steps in done:
            pixels = steps.to_fed_layout(pixels)
        available = {*old.order, GRAY, *("RGB" if GRAY in old.order else "")}
        if pixels.shape[axis] != len(old.order) or not available.issuperset(new.order):
            return self._exactly(value)
        return new.encode(recolored(pixels, old.order, new.order, axis))


def _undone(value: np.ndarray, converter: Converter) -> np.ndarray:
    if isinstance(converter, Preprocessing):
        return converter.apply(value)
    return converter.undo(value) if isinstance(converter, Formula) else _added(converter).apply(value)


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
