"""The range and channel order that an input expects. They are decided on loading, and edits update them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal, NamedTuple, Self

import numpy as np

from graphlab.edits.provenance import Converter
from graphlab.normalization.input.feeding import Feeding, feeding
from graphlab.normalization.input.formula import IDENTITY, Formula, InverseFormula, Standardize
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.sizes import narrowed
from graphlab.runtime.model import RunnableModel, SessionRuntime

Range = tuple[float, float]

_USUAL_RANGES: tuple[Range, ...] = ((0, 255), (0, 1), (-1, 1))
_IMAGENET_RGB = np.array([123.7, 116.5, 103.7])
_BASES = {
    "default": "the default, since the model does not say",
    "normalization": "guessed from the normalization",
    "type": "guessed from the input's type",
    "user": "as you specified",
}


class Overrides(NamedTuple):
    """The arguments of `gl.images`."""

    order: str | None = None
    range: Range | None = None
    standardize: Standardize | None = None
    converters: tuple[Converter, ...] | None = None
    """The input's converters when these were given. None means those of the model that is run."""


@dataclass(frozen=True)
class PixelFormat:
    order: str = "RGB"
    """A letter for each channel of the input: R, G, B, A, or L for gray."""
    range: Range = (0, 255)
    """The values of black and white."""
    normalization: Formula | None = None
    """What the application applies to those pixels, after it was removed from the model."""
    basis: Literal["default", "normalization", "type", "user"] = "default"

    @property
    def known(self) -> bool:
        return self.basis != "default"

    def __str__(self) -> str:
        order = "gray" if set(self.order) == {"L"} else self.order
        normalized = f", normalized as {self.normalization}" if self.normalization else ""
        return f"{order} from {self.range[0]:g} to {self.range[1]:g}{normalized} ({_BASES[self.basis]})"

    def encode(self, pixels: np.ndarray) -> np.ndarray:
        """The input's values for pixels from 0 to 255, which are already in its order and layout."""
        low, high = self.range
        values = pixels.astype(np.float32) / np.float32(255 / (high - low)) + np.float32(low)
        return self.normalization.apply(values) if self.normalization else values

    def decode(self, values: np.ndarray) -> np.ndarray:
        low, high = self.range
        values = self.normalization.undo(values) if self.normalization else values.astype(np.float32)
        return (values - np.float32(low)) * np.float32(255 / (high - low))

    def fitted(self, port: Port) -> Self:
        """With as many channels as the input has."""
        channels = port.channels
        if channels == len(self.order):
            return self
        colours = self.order[:3] if len(set(self.order)) >= 3 else "RGB"
        return replace(self, order={1: "L", 4: colours + "A"}.get(channels, colours))

    def after(self, converter: Converter) -> Self:
        """The format after an edit. Each kind of converter has its case here."""
        match converter:
            case Formula():
                return self._after_removing(converter)
            case InverseFormula():
                return self._after_adding(converter.formula, integers=converter.dtype.kind in "iu")
        raise TypeError(f"unknown converter {converter!r}")

    def _after_removing(self, removed: Formula) -> Self:
        formula = compose(self.normalization, removed) if self.normalization else removed
        order = _selected(self.order, removed.order)
        return replace(self, order=order, normalization=_without_selection(formula))

    def _after_adding(self, added: Formula, *, integers: bool) -> Self:
        """The input takes real pixels, whether or not the new normalization suits the network."""
        inverse = None if added.order is None else np.argsort(added.order).tolist()
        order = "BGR" if not self.known and self.order == "RGB" and _is_caffe(added.overall) else self.order
        result = replace(self, order=_selected(order, inverse))
        if set(added.parts) <= {"channel_order"}:
            moved = self.normalization and inverse and _without_selection(self.normalization.select(inverse))
            return replace(result, normalization=moved or self.normalization)
        found = None if integers else self._equivalent_range(added.overall) or _implied_range(added.overall)
        if found is None:
            return replace(result, normalization=None)
        return replace(result, range=found, normalization=None, basis="normalization")

    def _equivalent_range(self, added: Standardize) -> Range | None:
        """The usual range, if any, that gives the network the same values as before."""
        mean, std = self.normalization.overall if self.normalization else IDENTITY
        ends = (np.array(self.range)[:, None] - mean) / std * added.std + added.mean
        close = (r for r in _USUAL_RANGES if np.allclose(ends.T, r, rtol=0, atol=(r[1] - r[0]) / 100))
        return next(close, None)

    def overridden(self, given: Overrides, port: Port) -> Self:
        result = self
        if given.order:
            result = replace(result, order=given.order, basis="user").fitted(port)
        if given.range:
            result = replace(result, range=given.range, normalization=None, basis="user")
        if stage := given.standardize:
            formula = Formula(np.dtype(np.float32), port.channel_axis, port.channels, stages=(stage,))
            values = given.range or _implied_range(stage) or result.range
            result = replace(result, range=values, normalization=formula, basis="user")
        return result

    def following(self, converters: Sequence[Converter], given: Overrides, port: Port) -> Self:
        """The format after these edits. The overrides apply at the point where they were given."""
        earlier = tuple(converters) if given.converters is None else given.converters
        result = self
        for count in range(len(converters) + 1):
            if tuple(converters[:count]) == earlier:
                result = result.overridden(given, port)
            if count < len(converters):
                result = result.after(converters[count])
        return result


def pixel_format(model: RunnableModel, parameter: str, given: Overrides | None = None) -> PixelFormat:
    """What this input expects now."""
    port = narrowed(model.graph, Port.of(model.graph, parameter))
    origin = model.origins.get(parameter) if isinstance(model, SessionRuntime) else None
    converters = origin.converters if origin else ()
    return initial_format(model, parameter).following(converters, given or Overrides(), port).fitted(port)


def initial_format(model: RunnableModel, parameter: str) -> PixelFormat:
    """What this input expected before its converters."""
    if isinstance(model, SessionRuntime) and model.edited and (origin := model.origins.get(parameter)):
        if origin.tensor[0] in model.original.graph.parameters:
            # Without converters, only `set_metadata` can have changed what the metadata says about it.
            edited = None if origin.converters else (model, parameter)
            return _as_loaded(model.original, origin.tensor[0], edited)
        if origin.converters:
            return PixelFormat()
    return _as_loaded(model, parameter)


def _as_loaded(
    model: RunnableModel, parameter: str, edited: tuple[RunnableModel, str] | None = None
) -> PixelFormat:
    """The only place where the format is guessed from a model. The metadata of `edited` replaces its own."""
    port, result = narrowed(model.graph, Port.of(model.graph, parameter)), PixelFormat()
    found = model.normalization(parameter)
    inside = found._chain.formula if found is not None and found._chain else None
    described, name = edited or (model, parameter)
    declared = feeding(described.graph, name, inside) if port.channel_axis else Feeding(whole=inside)
    if formula := declared.whole:
        order = "BGR" if _is_caffe(formula.overall) else "RGB"
        if formula.order and sorted(formula.order) == [0, 1, 2]:
            order = _selected(order, np.argsort(formula.order).tolist())
        implied = _implied_range(formula.overall)
        result = PixelFormat(order, implied, basis="normalization") if implied else PixelFormat(order)
    if declared.order:
        result = replace(result, order=declared.order, basis="normalization")
    if declared.range:
        result = replace(result, range=declared.range, basis="normalization")
    if asked := declared.asked:
        result = replace(
            result, order=(result.order + "A")[: max(asked.channels or 3, 3)], basis="normalization"
        )
        result = result.after(asked)
    if port.dtype.kind in "iu":
        # Quantized models shift the range, with a zero point of -128.
        result = replace(result, range=(-128, 127) if port.dtype == np.int8 else (0, 255), basis="type")
    return result.fitted(port)


def _implied_range(stage: Standardize) -> Range | None:
    mean, std = stage.mean, np.abs(stage.std)
    # If a learned batch norm was fused into the normalization, the std can be several hundred.
    if mean.min() > -64 and mean.max() <= 255 and 32 < (mean + std).mean() < 1024:
        return 0, 255
    return (0, 1) if mean.min() > 0 and mean.max() < 1 and std.max() <= 1 else None


def _is_caffe(stage: Standardize) -> bool:
    """Models are trained on RGB, except Caffe models, which subtract the ImageNet means in BGR order."""
    scale = 255 if _implied_range(stage) == (0, 1) else 1
    return stage.mean.size == 3 and np.allclose(stage.mean[::-1] * scale, _IMAGENET_RGB, atol=3)


def _selected(order: str, positions: Sequence[int] | None) -> str:
    return "".join(order[at] for at in positions) if positions and max(positions) < len(order) else order


def _without_selection(formula: Formula) -> Formula | None:
    """The arithmetic alone, for values whose channels are already selected."""
    rest = replace(formula, selected=None, channels=formula.width)
    return rest if rest.parts or rest.quantized else None


def compose(first: Formula, second: Formula) -> Formula:
    """The formula that applies `first` and then `second`."""
    layout = first if first.axis else second
    formula = replace(first, dtype=second.dtype, axis=layout.axis, channels=layout.channels, view=layout.view)
    return reduce(Formula.then, second.stages, formula.select(second.order) if second.order else formula)
