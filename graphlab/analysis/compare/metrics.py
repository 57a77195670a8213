"""Error metrics between two arrays."""

import math
from dataclasses import dataclass

import numpy as np

from graphlab.analysis.tensor_stats import chunks


@dataclass(frozen=True)
class Distance:
    """The errors of one output. They are absolute, and infinite if shapes or NaNs differ."""

    equal: bool
    max_error: float
    mean_error: float
    cosine: float
    top1: float | None
    """The fraction of predictions with the same top class, or None if the output has no classes."""
    shape: tuple[int, ...]
    original_shape: tuple[int, ...]
    sqnr: float
    """The ratio of the original's signal to the error, in dB. It is infinite if there is no error."""


def distance(old: np.ndarray, new: np.ndarray, rtol: float, atol: float) -> Distance:
    """`equal` is `numpy.allclose` with `equal_nan`. Integers get no `rtol`, since they are often ids."""
    shapes = new.shape, old.shape
    if old.shape != new.shape:
        return Distance(False, math.inf, math.inf, math.nan, None, *shapes, -math.inf)
    if old.dtype.kind not in "biuf" or new.dtype.kind not in "biuf":
        same = bool(np.array_equal(old, new))
        error = 0.0 if same else math.inf
        return Distance(same, error, error, math.nan, None, *shapes, math.inf if same else -math.inf)
    rtol = rtol if old.dtype.kind == "f" else 0
    equal, largest, total, products = True, 0.0, 0.0, np.zeros(4)
    with np.errstate(all="ignore"):
        for a, b in zip(chunks(old), chunks(new), strict=True):
            error = np.abs(a - b)
            if not (finite := np.isfinite(error)).all():
                error[~finite] = np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0, np.inf)[~finite]
                a, b = np.where(finite, a, 0), np.where(finite, b, 0)
            equal = equal and bool((error <= atol + rtol * np.abs(a)).all())
            largest, total = max(largest, float(error.max())), total + float(error.sum())
            products += [np.einsum("i,i", x, y) for x, y in ((a, b), (a, a), (b, b), (error, error))]
        norms = math.sqrt(products[1]) * math.sqrt(products[2])
        cosine = 1.0 if largest == 0 else float(np.clip(products[0] / norms, -1, 1)) if norms else 0.0
        sqnr = float(10 * np.log10(products[1] / products[3])) if products[3] else math.inf
    return Distance(equal, largest, total / max(old.size, 1), cosine, _top1(old, new), *shapes, sqnr)


def _top1(old: np.ndarray, new: np.ndarray) -> float | None:
    if old.dtype.kind != "f" or not old.ndim or not old.size:
        return None
    # The class axis is the last one, except in channels-first feature maps.
    axis = 1 if old.ndim >= 4 and not old.shape[1] == old.shape[2] != old.shape[-1] else -1
    return float(np.mean(old.argmax(axis) == new.argmax(axis))) if old.shape[axis] > 1 else None


def typical_size(array: np.ndarray) -> float:
    """The median magnitude of the distinct nonzero values. The very large values in masks must not count."""
    if array.dtype.kind != "f":
        return 0.0
    sample = np.abs(array.reshape(-1)[:: max(1, array.size // 4096) | 1].astype(np.float64))
    sample = np.unique(sample[(sample > 0) & (sample < 1e30)])
    return float(sample[(sample.size - 1) // 2]) if sample.size else 0.0
