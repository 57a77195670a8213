"""The statistics, histogram and feature maps of an array, for the inspector."""

import io
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

_CHUNK = 1 << 20
_MAX_MAPS, _COLUMNS, _TILE_PIXELS = 16, 4, 64
_NEGATIVE, _ZERO, _POSITIVE = np.array([(33, 102, 172), (247, 247, 247), (178, 24, 43)], np.float32)


class Statistics(NamedTuple):
    """The statistics cover only the finite values, and are NaN if there are none."""

    size: int
    zeros: int
    not_finite: int
    minimum: float
    maximum: float
    mean: float
    std: float
    counts: list[int]
    """A histogram, of equal bins from `minimum` to `maximum`."""


def chunks(array: np.ndarray) -> Iterator[np.ndarray]:
    """The values as float64, a few megabytes at a time."""
    flat = array.reshape(-1)
    for start in range(0, flat.size, _CHUNK):
        yield flat[start : start + _CHUNK].astype(np.float64)


def statistics(array: np.ndarray, bins: int = 32) -> Statistics | None:
    """The statistics of a numeric array, or None for strings."""
    if array.dtype.kind not in "biuf":
        return None

    def finite() -> Iterator[np.ndarray]:
        return (kept for chunk in chunks(array) if (kept := chunk[np.isfinite(chunk)]).size)

    with np.errstate(all="ignore"):
        parts = np.array([(x.size, np.count_nonzero(x), x.sum(), x.min(), x.max()) for x in finite()])
        if not parts.size:
            return Statistics(array.size, 0, array.size, math.nan, math.nan, math.nan, math.nan, [0] * bins)
        count, nonzero, total = parts[:, :3].sum(axis=0).tolist()
        low, high, mean = float(parts[:, 3].min()), float(parts[:, 4].max()), total / count
        squares, counts = 0.0, np.zeros(bins, np.int64)
        for x in finite():
            squares += float(np.square(x - mean).sum())
            # Halved, since the range of float64 values may itself overflow.
            share = (x / 2 - low / 2) / (high / 2 - low / 2) if high / 2 > low / 2 else np.full(x.size, 0.5)
            counts += np.bincount((share * bins).astype(np.int64).clip(0, bins - 1), minlength=bins)
    zeros, not_finite, std = int(count - nonzero), array.size - int(count), math.sqrt(squares / count)
    return Statistics(array.size, zeros, not_finite, low, high, mean, std, counts.tolist())


class FeatureMaps(NamedTuple):
    png: bytes
    shown: int
    channels: int


def feature_maps(array: np.ndarray) -> FeatureMaps | None:
    """The first channels of the first sample as one image, on one scale: red is positive, blue negative.

    A tensor of rank 3 is one map, such as tokens by features. None if there is nothing to draw.
    """
    if array.ndim not in (3, 4, 5) or array.dtype.kind not in "biuf" or not array.size:
        return None
    maps = array[0] if array.ndim > 3 else array[:1]
    if maps.ndim == 4:
        maps = maps[:, maps.shape[1] // 2]
    if array.ndim == 4 and _channels_last(*maps.shape):
        maps = maps.transpose(2, 0, 1)
    channels, height, width = maps.shape
    if height * width == 1:
        return None
    shown = min(channels, _MAX_MAPS)
    tile = _TILE_PIXELS * _COLUMNS // min(_COLUMNS, shown)
    scale = tile / max(height, width)
    size = (max(round(width * scale), tile // 8), max(round(height * scale), tile // 8))
    rows, cols = (np.arange(new) * old // new for new, old in zip(size[::-1], (height, width), strict=True))
    with np.errstate(all="ignore"):
        values = np.nan_to_num(maps[:shown, rows[:, None], cols].astype(np.float32))
        # Scaling by the maximum would let a few outliers make all other values invisible.
        peak = np.percentile(np.abs(values), 99.5) or np.abs(values).max() or 1
        level = (values / peak).clip(-1, 1)[..., None]
    colours = _ZERO + np.abs(level) * (np.where(level < 0, _NEGATIVE, _POSITIVE) - _ZERO)
    across, step = min(_COLUMNS, shown), (size[0] + 2, size[1] + 2)
    sheet = Image.new("RGBA", (across * step[0] - 2, math.ceil(shown / across) * step[1] - 2))
    for number, colour in enumerate(colours.astype(np.uint8)):
        sheet.paste(Image.fromarray(colour), (number % across * step[0], number // across * step[1]))
    file = io.BytesIO()
    sheet.save(file, "PNG")
    return FeatureMaps(file.getvalue(), shown, channels)


def _channels_last(first: int, second: int, third: int) -> bool:
    """Inner tensors have no layout. Feature maps are usually square, and images have few channels."""
    return second != third and (first == second or third <= 4 < first)
