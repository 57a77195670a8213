"""The arithmetic of an input normalization, as a value that composes, runs in NumPy and prints as code."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from graphlab.errors import GraphlabError


class Standardize(NamedTuple):
    """`(x - mean) / std`. Here and below, an array has one value, or one for each channel."""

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
        """What remains without the clipping and rounding: nothing, unless the two ranges differ."""
        if self.only_rounds():
            return NOTHING
        std = (self.high - self.low) / (self.new_high - self.new_low)
        return Standardize(self.low - self.new_low * std, std)


NOTHING = Standardize(np.zeros(1), np.ones(1))
Stage = Standardize | Quantize


def spell_numbers(values: Sequence[float] | np.ndarray, *, brackets: bool = False) -> str:
    """Numbers for people: six digits, one number if all are alike, and only the ends of a long list."""
    words = [f"{value + 0.0:.6g}" for value in values]
    if len(set(words)) == 1 and not brackets:
        return words[0]
    return "[" + ", ".join(words if len(words) <= 8 else [*words[:3], "...", *words[-2:]]) + "]"


def _numbers(data: Any) -> np.ndarray:
    refusal = f"Cannot normalize this {type(data).__name__}: give an array of real numbers."
    try:
        array = np.asarray(data.detach().cpu() if hasattr(data, "detach") else data)
    except (TypeError, ValueError, RuntimeError) as error:
        raise GraphlabError(refusal) from error
    if array.dtype.kind not in "biuf":
        raise GraphlabError(refusal)
    return array


@dataclass(frozen=True, eq=False)
class Formula:
    """Channels taken in some order, and then stages: a `Standardize`, and another after each `Quantize`."""

    dtype: np.dtype
    """The type of the result."""
    axis: int | None = None
    """The input's channel axis, counted from the end so that a batch axis makes no difference."""
    channels: int | None = None
    """How many channels the input has, if that is known."""
    picked: tuple[int, ...] | None = None
    stages: tuple[Stage, ...] = (NOTHING,)
    view: tuple[int, ...] | None = None
    """The shape, from the channels on, that the model gives to a flat input. `axis` then counts in it."""

    @property
    def order(self) -> tuple[int, ...] | None:
        """The input channel behind each of the network's; None if they are the same."""
        return None if self.picked == tuple(range(self.channels or 0)) else self.picked

    @property
    def width(self) -> int | None:
        """How many channels come out."""
        return self.channels if self.picked is None else len(self.picked)

    @property
    def resized(self) -> bool:
        """Whether it drops or repeats channels, so that another number comes out."""
        return self.width != self.channels

    @property
    def quantized(self) -> bool:
        return len(self.stages) > 1

    @property
    def overall(self) -> Standardize:
        total = NOTHING
        for stage in self.stages:
            total = total.then(stage if isinstance(stage, Standardize) else stage.unrounded())
        return total

    def then(self, stage: Stage) -> "Formula":
        *earlier, last = self.stages
        assert isinstance(last, Standardize)
        tail = (last.then(stage),) if isinstance(stage, Standardize) else (last, stage, NOTHING)
        return replace(self, stages=(*earlier, *tail))

    def pick(self, positions: Sequence[int]) -> "Formula":
        """The formula for these of its outgoing channels."""
        picked = tuple(self.picked[at] if self.picked else at for at in positions)
        stages = tuple(
            type(stage)(*(part if part.size == 1 else part[list(positions)] for part in stage))
            for stage in self.stages
        )
        return replace(self, picked=picked, stages=stages)

    @staticmethod
    def join(pieces: Sequence["Formula"]) -> "Formula | None":
        """The pieces' channels side by side; None unless they are quantized equally often."""
        if len({len(piece.stages) for piece in pieces}) > 1:
            return None

        def side_by_side(parts: Sequence[np.ndarray]) -> np.ndarray:
            whole = np.concatenate(
                [np.broadcast_to(part, piece.width or 1) for part, piece in zip(parts, pieces, strict=True)]
            )
            return whole[:1] if np.all(whole == whole[0]) else whole

        stages = tuple(
            type(alike[0])(*map(side_by_side, zip(*alike, strict=True)))
            for alike in zip(*(piece.stages for piece in pieces), strict=True)
        )
        picked = tuple(channel for piece in pieces for channel in piece.picked or range(piece.width or 0))
        return replace(pieces[0], picked=picked, stages=stages)

    @property
    def working_dtype(self) -> np.dtype:
        return np.promote_types(self.dtype, np.float32)

    def shaped(self, values: np.ndarray) -> np.ndarray:
        """Per-channel values in the shape that broadcasts over the input."""
        shape = () if values.size == 1 else (-1, *[1] * (-(self.axis or -1) - 1))
        return values.astype(self.working_dtype).reshape(shape)

    def apply(self, data: Any) -> np.ndarray:
        return self._in_view(self._forward, _numbers(data).astype(self.working_dtype, copy=False))

    __call__ = apply

    def _in_view(self, function: Callable[[np.ndarray], np.ndarray], x: np.ndarray) -> np.ndarray:
        if self.view is None:
            return function(x)
        if x.size % math.prod(self.view):
            raise GraphlabError(
                f"Cannot normalize an array of shape {list(x.shape)}: the model reshapes each sample to "
                f"{list(self.view)}. Give it in the layout of the model's input."
            )
        return function(x.reshape(-1, *self.view)).reshape(x.shape)

    def _forward(self, x: np.ndarray) -> np.ndarray:
        self._check(x)
        if self.order:
            x = np.take(x, self.order, axis=self.axis)
        for stage in self.stages:
            if isinstance(stage, Standardize):
                x = (x - self.shaped(stage.mean)) / self.shaped(stage.std)
            else:
                low, high, new_low, new_high, steps = map(self.shaped, stage)
                x = np.round((np.clip(x, low, high) - low) / (high - low) * steps)
                x = x / steps * (new_high - new_low) + new_low
        return np.asarray(x, self.dtype, order="C")

    def undo(self, data: Any) -> np.ndarray:
        """The values that `apply` turns into these, for a formula that neither rounds nor drops channels."""
        return self._in_view(self._backward, np.asarray(data, self.working_dtype))

    def _backward(self, x: np.ndarray) -> np.ndarray:
        mean, std = map(self.shaped, self.overall)
        x = x * std + mean
        return np.take(x, np.argsort(self.order), axis=self.axis) if self.order else x

    def _check(self, x: np.ndarray) -> None:
        per_channel = self.order or any(part.size > 1 for stage in self.stages for part in stage)
        if per_channel and self.axis and (x.ndim < -self.axis or x.shape[self.axis] != self.channels):
            raise GraphlabError(
                f"Cannot normalize an array of shape {list(x.shape)}: axis {self.axis} must hold the "
                f"{self.channels} channels. Give it in the layout of the model's input."
            )

    def __str__(self) -> str:
        """The formula on one line, such as `(x[2, 1, 0] - [124, 116, 104]) / 58`."""
        mean, std = self.overall
        text = "x" + (spell_numbers(self.order, brackets=True) if self.order else "")
        if mean.any():
            text += f" + {spell_numbers(-mean)}" if np.all(mean < 0) else f" - {spell_numbers(mean)}"
        if np.any(std != 1):
            text = (f"({text})" if mean.any() else text) + f" / {spell_numbers(std)}"
        return text

    def code(self) -> str:
        """The source of `normalize(x)`, which does what `apply` does."""
        lines = [f"x = np.asarray(x, np.{self.working_dtype})"]
        if self.view:
            lines += ["shape = x.shape", f"x = x.reshape{(-1, *self.view)}"]
        if self.order:
            lines.append(f"x = np.take(x, {list(self.order)}, axis={self.axis})")
        for stage in self.stages:
            lines += self._spell(stage)
        if self.view:
            lines.append("x = x.reshape(shape)")
        lines.append("return x" if self.dtype == self.working_dtype else f"return x.astype(np.{self.dtype})")
        return "import numpy as np\n\n\ndef normalize(x):\n" + "".join(f"    {line}\n" for line in lines)

    def _spell(self, stage: Stage) -> Iterable[str]:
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
        return f"np.array([{numbers}], np.{array.dtype})" + (
            f".reshape{array.shape}" if array.ndim > 1 else ""
        )
