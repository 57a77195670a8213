"""The resize algorithms of OpenVINO's PrePostProcessor, in NumPy."""

import numpy as np
from PIL import Image

ALGORITHMS = ("linear", "nearest", "cubic", "bilinear_pillow")

_CUBIC = -0.75


def resized(values: np.ndarray, size: tuple[int, int], algorithm: str) -> np.ndarray:
    """The values as float32, with this height and width on their last two axes."""
    values = values.astype(np.float32, copy=False)
    if values.shape[-2:] == size:
        return values
    if algorithm == "bilinear_pillow":
        planes = map(Image.fromarray, values.reshape(-1, *values.shape[-2:]))
        done = [np.asarray(plane.resize(size[::-1], Image.Resampling.BILINEAR)) for plane in planes]
        return np.reshape(done, (*values.shape[:-2], *size))
    rows, columns = (_weights(old, new, algorithm) for old, new in zip(values.shape[-2:], size, strict=True))
    return rows @ values @ columns.T


def _weights(old: int, new: int, algorithm: str) -> np.ndarray:
    """The matrix that resizes one axis, with half-pixel centres and no antialiasing."""
    # Float32, as in OpenVINO, since its rounding decides the ties of `nearest`.
    half = np.float32(0.5)
    centres = (np.arange(new, dtype=np.float32) + half) / (np.float32(new) / np.float32(old)) - half
    if algorithm == "nearest":
        taps, weights = np.ceil(centres - half)[:, None], np.ones((new, 1))
    else:
        taps = np.floor(centres)[:, None] + np.arange(-1, 3)
        x = np.abs(taps - centres[:, None])
        near, far = ((_CUBIC + 2) * x - _CUBIC - 3) * x * x + 1, _CUBIC * (((x - 5) * x + 8) * x - 4)
        weights = (1 - x).clip(0) if algorithm == "linear" else np.where(x <= 1, near, far)
    matrix = np.zeros((new, old), np.float32)
    np.add.at(matrix, (np.arange(new)[:, None], taps.clip(0, old - 1).astype(int)), weights)
    return matrix
