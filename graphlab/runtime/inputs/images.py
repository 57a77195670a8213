"""Picture files, fitted to an input's size, layout, channel order and range."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from graphlab.errors import RunError

if TYPE_CHECKING:
    from graphlab.normalization.normalization import Normalization
    from graphlab.runtime.inputs.validate import Port

_MODES = {1: "L", 3: "RGB", 4: "RGBA"}
_IMAGENET_RGB = np.array([123.7, 116.5, 103.7])


class Pixels(NamedTuple):
    """How a model wants its pixels, as far as its normalization tells."""

    white: float | None = None
    """255 or 1; None if the normalization implies neither."""
    bgr: bool = False

    @classmethod
    def implied_by(cls, found: "Normalization | None") -> Self:
        if found is None:
            return cls()
        mean, std = np.asarray(found.mean, float), np.abs(np.asarray(found.std, float))
        white = None
        # A learned batch norm that was fused in can leave a std of several hundred.
        if mean.min() > -64 and mean.max() <= 255 and 32 < (mean + std).mean() < 1024:
            white = 255.0
        elif mean.min() > 0 and mean.max() < 1 and std.max() <= 1:
            white = 1.0
        # Networks are trained on RGB, except those from Caffe, which subtract ImageNet's means in reverse.
        caffe = mean.size == 3 and np.allclose(mean[::-1] * 255 / (white or 255), _IMAGENET_RGB, atol=3)
        return cls(white, (found.channel_order == (2, 1, 0)) != caffe)


def is_picture(value: Any) -> bool:
    return isinstance(value, str | os.PathLike | Image.Image)


def are_pictures(value: Any) -> bool:
    """Whether this is a picture, or a list of them."""
    return is_picture(value) or (
        isinstance(value, list | tuple) and bool(value) and all(map(is_picture, value))
    )


def channel_axis(port: "Port") -> int | None:
    """Of the last three axes, -3 or -1; None if the input does not look like a picture."""
    bounds = port.bounds
    if bounds is None:
        return -3
    if len(bounds) not in (3, 4):
        return None
    fixed = [low if low == high else None for low, high in bounds]
    for channels in ((3,), (1, 4), (None,) * (len(bounds) == 4)):
        for axis in (-3, -1):
            if fixed[axis] in channels:
                return axis
    return None


def read_pictures(sources: Sequence[Any], port: "Port", pixels: Pixels) -> np.ndarray:
    """The pictures as one batch. A single one is repeated to fill a fixed batch."""
    axis = channel_axis(port)
    if axis is None or (len(sources) > 1 and port.bounds and len(port.bounds) == 3):
        what = "a picture" if axis is None else "several pictures"
        raise RunError(
            f"The input {port.name!r} takes {port}, which is not the shape of {what}. Pass an array."
        )
    bounds = port.bounds or [(0, None)] * 4
    pictures = [_open(source) for source in sources]
    (channels, _), sides = bounds[axis], bounds[-2:] if axis == -3 else bounds[-3:-1]
    height, width = (
        max(low, min(own, high or own))
        for own, (low, high) in zip(pictures[0].size[::-1], sides, strict=True)
    )
    mode = _MODES.get(channels, "RGB")
    fitted = [
        picture.convert(mode).resize((width, height), Image.Resampling.BILINEAR) for picture in pictures
    ]
    batch = np.stack([np.atleast_3d(np.asarray(picture)) for picture in fitted])
    if pixels.bgr and mode == "RGB":
        batch = batch[..., ::-1]
    if port.dtype == np.int8:
        # Quantized models shift the range, with a zero point of -128.
        batch = batch.astype(np.int16) - 128
    elif port.dtype.kind == "f":
        batch = batch.astype(np.float32) / np.float32(255 / (pixels.white or 255))
    if axis == -3:
        batch = batch.transpose(0, 3, 1, 2)
    if len(bounds) == 3:
        return batch[0]
    return batch.repeat(max(bounds[0][0], 1), axis=0) if len(batch) == 1 else batch


def _open(source: Any) -> Image.Image:
    if isinstance(source, Image.Image):
        return _upright(source)
    try:
        with Image.open(Path(source).expanduser()) as picture:
            return _upright(picture)
    except UnidentifiedImageError as error:
        raise RunError(
            f"Cannot read '{source}': it is not a picture in a format that Pillow knows, such as PNG or JPEG."
        ) from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or error
        raise RunError(f"Cannot read the picture '{source}': {reason}.") from error


def _upright(picture: Image.Image) -> Image.Image:
    turned = ImageOps.exif_transpose(picture)
    if turned.mode.startswith("I"):
        # Pillow would clip 16-bit greys at 255.
        return Image.fromarray((np.asarray(turned) >> 8).astype(np.uint8))
    return turned.convert("RGBA") if turned.mode == "P" else turned
