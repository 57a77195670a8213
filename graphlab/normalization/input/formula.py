"""The formula of an input normalization. It can be composed, run in NumPy and printed as code."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from graphlab.errors import GraphlabError, RunError, Suggestion


class Standardize(NamedTuple):
    """`(x - mean) / std`. Each array in this module has one value, or one for each channel."""

    mean: np.ndarray
    std: np.ndarray

    def then(self, after: "Standardize") -> "Standardize":
        mean = self.mean + after.mean * self.std if after.mean.any() else self.mean
        return Standardize(mean, self.std * after.std)


class Quantize(NamedTuple):
    """A FakeQuantize."""

    low: np.ndarray
    high: np.ndarray
    new_low: np.ndarray
    new_high: np.ndarray
    steps: np.ndarray

    def only_rounds(self) -> bool:
        return bool(np.all(self.low == self.new_low) and np.all(self.high == self.new_high))

    def unrounded(self) -> Standardize:
        """The effect without clipping and rounding. It is the identity unless the two ranges differ."""
        if self.only_rounds():
            return IDENTITY
        std = (self.high - self.low) / (self.new_high - self.new_low)
        return Standardize(self.low - self.new_low * std, std)


IDENTITY = Standardize(np.zeros(1), np.ones(1))
FormulaStage = Standardize | Quantize


def _format_numbers(values: Sequence[float] | np.ndarray, *, brackets: bool = False) -> str:
    """Six significant digits. Equal values are shown once, and a long list is shortened."""
    texts = [f"{value + 0.0:.6g}" for value in values]
    if len(set(texts)) == 1 and not brackets:
        return texts[0]
    return "[" + ", ".join(texts if len(texts) <= 8 else [*texts[:3], "...", *texts[-2:]]) + "]"


def _as_array(data: Any) -> np.ndarray:
    message = f"Cannot normalize this {type(data).__name__}: give an array of real numbers."
    try:
        array = np.asarray(data.detach().cpu() if hasattr(data, "detach") else data)
    except (TypeError, ValueError, RuntimeError) as error:
        raise GraphlabError(message) from error
    if array.dtype.kind not in "biuf":
        raise GraphlabError(message)
    return array


def _wrong_layout(x: np.ndarray, reason: str) -> GraphlabError:
    advice = "Give it in the layout of the model's input."
    return GraphlabError(f"Cannot normalize an array of shape {list(x.shape)}: {reason}. {advice}")


@dataclass(frozen=True, eq=False)
class Formula:
    """A selection of channels, followed by stages: a `Standardize`, and one more after each `Quantize`."""

    dtype: np.dtype
    """The type of the result."""
    axis: int | None = None
    """The input's channel axis, counted from the end so that the batch axis is optional."""
    channels: int | None = None
    """How many channels the input has, if that is known."""
    selected: tuple[int, ...] | None = None
    stages: tuple[FormulaStage, ...] = (IDENTITY,)
    view: tuple[int, ...] | None = None
    """For a flat input, the shape that the model gives it, from the channel axis on. `axis` refers to it."""

    @cached_property
    def order(self) -> tuple[int, ...] | None:
        """For each output channel, the input channel. None if the order is unchanged."""
        return None if self.selected == tuple(range(self.channels or 0)) else self.selected

    @property
    def width(self) -> int | None:
        """The number of output channels."""
        return self.channels if self.selected is None else len(self.selected)

    @property
    def resized(self) -> bool:
        """Whether the numbers of input and output channels differ."""
        return self.width != self.channels

    @property
    def quantized(self) -> bool:
        return len(self.stages) > 1

    @property
    def overall(self) -> Standardize:
        total = IDENTITY
        for stage in self.stages:
            total = total.then(stage if isinstance(stage, Standardize) else stage.unrounded())
        return total

    @property
    def parts(self) -> list[str]:
        """Which of `"channel_order"`, `"mean"` and `"std"` have an effect."""
        mean, std = self.overall
        effects = {"channel_order": self.order, "mean": mean.any(), "std": np.any(std != 1)}
        return [part for part, effect in effects.items() if effect]

    def then(self, stage: FormulaStage) -> "Formula":
        *earlier, last = self.stages
        assert isinstance(last, Standardize)
        tail = (last.then(stage),) if isinstance(stage, Standardize) else (last, stage, IDENTITY)
        return replace(self, stages=(*earlier, *tail))

    def select(self, positions: Sequence[int]) -> "Formula":
        """The formula that keeps only these output channels."""
        selected = tuple(self.selected[at] if self.selected else at for at in positions)
        stages = tuple(
            type(stage)(*(part if part.size == 1 else part[list(positions)] for part in stage))
            for stage in self.stages
        )
        return replace(self, selected=selected, stages=stages)

    def followed_by(self, second: "Formula") -> "Formula | None":
        """Both as one formula, without the rounding of `second`. None if their channels do not fit."""
        if None not in (self.width, second.channels) and self.width != second.channels:
            return None
        layout = second if second.axis else self
        first = replace(self, axis=layout.axis, view=layout.view, channels=self.channels or second.channels)
        return (first.select(second.order) if second.order else first).then(second.overall)

    @staticmethod
    def join(branches: Sequence["Formula"]) -> "Formula | None":
        """Concatenates the channels. None if the branches have different numbers of quantizers."""
        if len({len(branch.stages) for branch in branches}) > 1:
            return None
        widths = [branch.width or 1 for branch in branches]

        def concatenate(parts: Sequence[np.ndarray]) -> np.ndarray:
            joined = np.concatenate(list(map(np.broadcast_to, parts, widths)))
            return joined[:1] if np.all(joined == joined[0]) else joined

        stages = tuple(
            type(same_stage[0])(*map(concatenate, zip(*same_stage, strict=True)))
            for same_stage in zip(*(branch.stages for branch in branches), strict=True)
        )
        selected = tuple(index for each in branches for index in each.selected or range(each.width or 0))
        return replace(branches[0], selected=selected, stages=stages)

    @cached_property
    def working_dtype(self) -> np.dtype:
        return np.promote_types(self.dtype, np.float32)

    def shaped(self, values: np.ndarray) -> np.ndarray:
        """Per-channel values in the shape that broadcasts over the input."""
        shape = () if values.size == 1 else (-1, *[1] * (-(self.axis or -1) - 1))
        return values.astype(self.working_dtype).reshape(shape)

    @cached_property
    def _shaped_stages(self) -> list[FormulaStage]:
        return [type(stage)(*map(self.shaped, stage)) for stage in self.stages]

    @cached_property
    def _per_channel(self) -> bool:
        return bool(self.order) or any(part.size > 1 for stage in self.stages for part in stage)

    def apply(self, data: Any) -> np.ndarray:
        return self._in_view(self._forward, _as_array(data).astype(self.working_dtype, copy=False))

    __call__ = apply

    def _in_view(self, function: Callable[[np.ndarray], np.ndarray], x: np.ndarray) -> np.ndarray:
        if self.view is None:
            return function(x)
        if x.size % math.prod(self.view):
            raise _wrong_layout(x, f"the model reshapes each sample to {list(self.view)}")
        return function(x.reshape(-1, *self.view)).reshape(x.shape)

    def _forward(self, x: np.ndarray) -> np.ndarray:
        self._check(x)
        if self.order:
            x = x.take(self.order, axis=self.axis)
        for stage in self._shaped_stages:
            if isinstance(stage, Standardize):
                x = (x - stage.mean) / stage.std
            else:
                low, high, new_low, new_high, steps = stage
                x = np.round((np.clip(x, low, high) - low) / (high - low) * steps)
                x = x / steps * (new_high - new_low) + new_low
        return np.asarray(x, self.dtype, order="C")

    def undo(self, data: Any) -> np.ndarray:
        """The inverse of `apply`, for a formula that does not round or drop channels."""
        return self._in_view(self._backward, np.asarray(data, self.working_dtype))

    def _backward(self, x: np.ndarray) -> np.ndarray:
        mean, std = map(self.shaped, self.overall)
        x = x * std + mean
        return np.take(x, np.argsort(self.order), axis=self.axis) if self.order else x

    def _check(self, x: np.ndarray) -> None:
        if self._per_channel and self.axis and (x.ndim < -self.axis or x.shape[self.axis] != self.channels):
            raise _wrong_layout(x, f"axis {self.axis} must hold the {self.channels} channels")

    def __str__(self) -> str:
        """The formula on one line, such as `(x[2, 1, 0] - [124, 116, 104]) / 58`."""
        mean, std = self.overall
        text = "x" + (_format_numbers(self.order, brackets=True) if self.order else "")
        if mean.any():
            text += f" + {_format_numbers(-mean)}" if np.all(mean < 0) else f" - {_format_numbers(mean)}"
        if np.any(std != 1):
            text = (f"({text})" if mean.any() else text) + f" / {_format_numbers(std)}"
        return text

    def code(self) -> str:
        """Python source for `normalize(x)`, which is equivalent to `apply`."""
        lines = [f"x = np.asarray(x, np.{self.working_dtype})"]
        if self.view:
            lines += ["shape = x.shape", f"x = x.reshape{(-1, *self.view)}"]
        if self.order:
            lines.append(f"x = np.take(x, {list(self.order)}, axis={self.axis})")
        for stage in self.stages:
            lines += self._stage_code(stage)
        if self.view:
            lines.append("x = x.reshape(shape)")
        lines.append("return x" if self.dtype == self.working_dtype else f"return x.astype(np.{self.dtype})")
        return "import numpy as np\n\n\ndef normalize(x):\n" + "".join(f"    {line}\n" for line in lines)

    def _stage_code(self, stage: FormulaStage) -> Iterable[str]:
        if isinstance(stage, Quantize):
            yield from (f"{name} = {self._literal(part)}" for name, part in stage._asdict().items())
            yield "x = np.round((np.clip(x, low, high) - low) / (high - low) * steps)"
            yield "x = x / steps * (new_high - new_low) + new_low"
            return
        shifts, scales = stage.mean.any(), np.any(stage.std != 1)
        if shifts:
            yield f"mean = {self._literal(stage.mean)}"
        if scales:
            yield f"std = {self._literal(stage.std)}"
        if shifts or scales:
            yield "x = " + ("(x - mean) / std" if shifts and scales else "x - mean" if shifts else "x / std")

    def _literal(self, values: np.ndarray) -> str:
        array = self.shaped(values)
        numbers = ", ".join(map(str, array.flat))
        if not array.ndim:
            return f"np.{array.dtype}({numbers})"
        reshape = f".reshape{array.shape}" if array.ndim > 1 else ""
        return f"np.array([{numbers}], np.{array.dtype}){reshape}"


@dataclass(frozen=True, eq=False)
class InverseFormula:
    """Gives the raw input for which the network receives these values, after `formula` was added to it."""

    formula: Formula
    name: str
    """The input's name."""
    dtype: np.dtype
    """The input's type."""

    def __call__(self, values: np.ndarray) -> np.ndarray:
        raw = self.formula.undo(values)
        if self.dtype.kind not in "iu":
            return raw
        limits = np.iinfo(self.dtype)
        rounded = raw.round().clip(limits.min, limits.max)
        if not np.allclose(rounded, raw, rtol=0, atol=1e-3):
            raise RunError(
                f"Cannot compare through the normalization added to {self.name!r}: no {self.dtype} values "
                "normalize to those that the original gets.",
                suggestions=[
                    Suggestion.of("same_inputs", "With adapt=False, both models get the same values.")
                ],
            )
        return rounded.astype(self.dtype)
