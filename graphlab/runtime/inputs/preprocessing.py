"""What `add_preprocessing` put after an input, in NumPy and in both directions."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import openvino as ov

from graphlab.edits.provenance import Converter
from graphlab.normalization.input.formula import Formula
from graphlab.runtime.inputs.resize import resized

GRAY = "L"
_LUMA = {"R": 0.299, "G": 0.587, "B": 0.114}


@dataclass(frozen=True, eq=False)
class Preprocessing:
    """The input now takes what the application feeds. Each `model_` field describes what it took before."""

    dtype: np.dtype
    axis: int | None = None
    """The channel axis, -3 or -1. None if the input is not an image."""
    model_axis: int | None = None
    order: str | None = None
    """`"RGB"`, `"BGR"` or `GRAY`. None if the channels stay as they are."""
    model_order: str | None = None
    resize: str | None = None
    model_size: tuple[int, int] | None = None
    """The height and width to which the image is resized."""
    formula: Formula | None = None
    """The mean and std, for the model's layout and order."""

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """The values, not yet rounded, for which the network receives these."""
        values = self.formula.undo(values) if self.formula else values
        if self.order and self.model_order and self.model_axis:
            values = recolored(values, self.model_order, self.order, self.model_axis)
        return self.to_fed_layout(values)

    def apply(self, values: np.ndarray) -> np.ndarray:
        """What the network receives when the application feeds these values."""
        values = self.to_model_shape(values)
        if self.order and self.model_order and self.model_axis:
            values = recolored(values, self.order, self.model_order, self.model_axis)
        return self.formula.apply(values) if self.formula else values

    def to_fed_layout(self, values: np.ndarray) -> np.ndarray:
        return np.moveaxis(values, self.model_axis, self.axis) if self.axis and self.model_axis else values

    def to_model_shape(self, values: np.ndarray) -> np.ndarray:
        """The values in the model's layout and size. The channels stay as they are."""
        if not (self.axis and self.model_axis):
            return values
        values = np.moveaxis(values, self.axis, -3)
        if self.resize and self.model_size:
            values = resized(values, self.model_size, self.resize)
        return np.moveaxis(values, -3, self.model_axis)

    def shape_before(self, shape: ov.PartialShape) -> ov.PartialShape:
        if not (self.axis and self.model_axis) or shape.rank.is_dynamic or len(shape) < 3:
            return shape
        axes = list(shape)
        channels = axes.pop(self.axis)
        if self.model_size:
            axes[-2:] = map(ov.Dimension, self.model_size)
        position = len(shape) + self.model_axis
        axes.insert(position, ov.Dimension(len(self.model_order)) if self.model_order else channels)
        return ov.PartialShape(axes)


def preprocessings(converters: Iterable[Converter]) -> list[Preprocessing]:
    return [each for each in converters if isinstance(each, Preprocessing)]


def recolored(pixels: np.ndarray, order: str, new_order: str, axis: int) -> np.ndarray:
    """The pixels with other channels. Gray is the luma of ITU-R BT.601, as in OpenCV and Pillow."""
    if order == new_order:
        return pixels
    planes = dict(zip(order, np.moveaxis(pixels, axis, 0), strict=True))
    if GRAY in new_order and GRAY not in planes:
        planes[GRAY] = sum(np.float32(weight) * planes[letter] for letter, weight in _LUMA.items())
    return np.stack([planes[letter if letter in planes else GRAY] for letter in new_order], axis)
