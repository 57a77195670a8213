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
from graphlab.runtime.inputs.preprocessing import Preprocessing, preprocessings
from graphlab.runtime.inputs.sizes import narrowed
from graphlab.runtime.model import RunnableModel, SessionRuntime

Range = tuple[float, float]

_USUAL_RANGES: tuple[Range, ...] = ((0, 255), (0, 1), (-1, 1))
_IMAGENET_RGB = np.array([123.7, 116.5, 103.7])
_BASES = {
    "default": "the default, since the model does not say",
    "normalization": "guessed from the normalization",
    "preprocessing": "as the added preprocessing implies",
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
    basis: Literal["default", "normalization", "preprocessing", "type", "user"] = "default"
    resize: str | None = None
    """The algorithm with which the model resizes the image."""

    @property
    def known(self) -> bool:
        return self.basis != "default"

    def __str__(self) -> str:
        order = "gray" if set(self.order) == {"L"} else self.order
        normalized = f", normalized as {self.normalization}" if self.normalization else ""
        resized = " at full size" if self.resize else ""
        values = f"{order} from {self.range[0]:g} to {self.range[1]:g}{normalized}"
        return f"{values} ({_BASES[self.basis]}){resized}"

    def encode(self, pixels: np.ndarray) -> np.ndarray:
        """The input's values for pixels from 0 to 255, which are already in its order and layout."""
        low, high = self.range
        values = np.divide(pixels, np.float32(255 / (high - low)), dtype=np.float32)
        values += np.float32(low)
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
            case Preprocessing():
                return self._after_preprocessing(converter)
        raise TypeError(f"unknown converter {converter!r}")

    def _after_preprocessing(self, steps: Preprocessing) -> Self:
        result = replace(self, order=steps.order or self.order, resize=steps.resize or self.resize)
        if steps.dtype.kind in "iu":
            ends: tuple[float, float] = (-128, 127) if steps.dtype == np.int8 else (0, 255)
            if steps.dtype.itemsize > 1:
                # Wider integers have no usual range. Pixels of 10, 12 and 16 bits are all stored in them.
                ends = _white_of(steps.formula.overall) if steps.formula else self.range
            return replace(result, range=ends, normalization=None, basis="preprocessing")
        if steps.formula:
            added = steps.formula.overall
            found = self._equivalent_range(added) if self.known else None
            if found := found or _implied_range(added):
                result = replace(result, range=found, basis="preprocessing")
            return replace(result, normalization=None)
        if formula := self.normalization:
            if steps.order and steps.model_order and formula.axis:
                # Gray takes the values of the green channel.
                positions = [steps.model_order.find(letter) for letter in steps.order]
                formula = formula.select([1 if at < 0 else at for at in positions])
            formula = _without_selection(replace(formula, axis=formula.axis and (steps.axis or formula.axis)))
        return replace(result, normalization=formula)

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


def suits(before: PixelFormat, steps: Preprocessing) -> bool:
    """Whether pixels that pass through the preprocessing give the input the values that it took before."""
    found = before._equivalent_range(steps.formula.overall if steps.formula else IDENTITY)
    return found is not None and found == before.after(steps).range


def implied(initial: PixelFormat, converters: Sequence[Converter]) -> PixelFormat:
    """What an input expected before its converters, with what an added preprocessing says about that."""
    if initial.basis == "user" or not (added := preprocessings(converters)):
        return initial
    steps = added[0]
    earlier = converters[: converters.index(steps)]
    if steps.model_order and reduce(PixelFormat.after, earlier, initial).order == steps.model_order[::-1]:
        initial = replace(initial, order=initial.order[::-1])
    if initial.known:
        return initial
    if earlier and isinstance(first := earlier[0], InverseFormula):
        return initial.after(first).after(first.formula)
    normalizes = next((each for each in added if each.formula), None)
    if earlier or normalizes is None or normalizes.formula is None:
        return initial
    fed = reduce(PixelFormat.after, added[: added.index(normalizes) + 1], initial)
    formula = normalizes.formula
    if normalizes is not steps:
        # Its mean and std are for the layout and order that the earlier preprocessing takes.
        was = reduce(PixelFormat.after, added[: added.index(normalizes)], initial).order
        axis = next((each.model_axis for each in added if each.model_axis), formula.axis)
        if formula.axis:
            formula = formula.select([max(was.find(letter), 0) for letter in initial.order])
            formula = replace(formula, axis=axis, selected=None, channels=len(initial.order))
    return replace(initial, range=fed.range, normalization=formula, basis=fed.basis)


def pixel_format(
    model: RunnableModel, parameter: str, given: Overrides | None = None, initial: PixelFormat | None = None
) -> PixelFormat:
    """What this input expects now. `initial` replaces the guess for what it expected when it was loaded."""
    port = narrowed(model.graph, Port.of(model.graph, parameter))
    origin = model.origins.get(parameter) if isinstance(model, SessionRuntime) else None
    converters = origin.converters if origin else ()
    initial = initial or initial_format(model, parameter)
    return initial.following(converters, given or Overrides(), port).fitted(port)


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


def _white_of(stage: Standardize) -> Range:
    """The range of the fewest bits, from 8, that holds the mean and one std above it."""
    top = float((stage.mean + np.abs(stage.std)).max())
    return 0, next((white for white in (255, 1023, 4095) if top <= white + 1), 65535)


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
