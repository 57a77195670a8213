"""Reading images, and converting them to an input's size, layout, channel order and range."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from graphlab.errors import RunError, Suggestion
from graphlab.normalization.normalization import Normalization
from graphlab.runtime.inputs.port import Port

_MODES = {1: "L", 3: "RGB", 4: "RGBA"}
_IMAGENET_RGB = np.array([123.7, 116.5, 103.7])


class PixelFormat(NamedTuple):
    """The range and channel order that a model expects, inferred from its input normalization."""

    max_value: float | None = None
    """255 or 1, or None if the normalization implies neither."""
    bgr: bool = False

    @classmethod
    def implied_by(cls, found: Normalization | None) -> Self:
        if found is None:
            return cls()
        mean, std = np.asarray(found.mean, float), np.abs(np.asarray(found.std, float))
        max_value = None
        # If a learned batch norm was fused into the normalization, the std can be several hundred.
        if mean.min() > -64 and mean.max() <= 255 and 32 < (mean + std).mean() < 1024:
            max_value = 255.0
        elif mean.min() > 0 and mean.max() < 1 and std.max() <= 1:
            max_value = 1.0
        # Models are trained on RGB, except Caffe models, which subtract the ImageNet means in BGR order.
        caffe = mean.size == 3 and np.allclose(mean[::-1] * 255 / (max_value or 255), _IMAGENET_RGB, atol=3)
        return cls(max_value, (found.channel_order == (2, 1, 0)) != caffe)


def is_image(value: Any) -> bool:
    return isinstance(value, str | os.PathLike | Image.Image)


def are_images(value: Any) -> bool:
    """Whether this is an image or a list of images."""
    items = value if isinstance(value, list | tuple) and value else [value]
    return all(map(is_image, items))


def channel_axis(port: Port) -> int | None:
    """The channel axis, -3 or -1, or None if the input's shape is not that of an image."""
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


def read_images(sources: Sequence[Any], port: Port, pixels: PixelFormat) -> np.ndarray:
    """The images as one batch. A single image is repeated to fill a static batch size."""
    axis = channel_axis(port)
    if axis is None or (len(sources) > 1 and port.bounds and len(port.bounds) == 3):
        what = "an image" if axis is None else "several images"
        reason = f"The input {port.name!r} takes {port}, which is not the shape of {what}."
        raise port.error(reason, Suggestion.of("pass_array", "Pass an array."))
    bounds = port.bounds or [(0, None)] * 4
    images = [_open(source) for source in sources]
    (channels, _), sides = bounds[axis], bounds[-2:] if axis == -3 else bounds[-3:-1]
    height, width = (
        max(low, min(own, high or own)) for own, (low, high) in zip(images[0].size[::-1], sides, strict=True)
    )
    mode = _MODES.get(channels, "RGB")
    resized = [image.convert(mode).resize((width, height), Image.Resampling.BILINEAR) for image in images]
    batch = np.stack([np.atleast_3d(np.asarray(image)) for image in resized])
    if pixels.bgr and mode == "RGB":
        batch = batch[..., ::-1]
    if port.dtype == np.int8:
        # Quantized models shift the range, with a zero point of -128.
        batch = batch.astype(np.int16) - 128
    elif port.dtype.kind == "f":
        batch = batch.astype(np.float32) / np.float32(255 / (pixels.max_value or 255))
    if axis == -3:
        batch = batch.transpose(0, 3, 1, 2)
    if len(bounds) == 3:
        return batch[0]
    return batch.repeat(max(bounds[0][0], 1), axis=0) if len(batch) == 1 else batch


def _open(source: Any) -> Image.Image:
    if isinstance(source, Image.Image):
        return _upright(source)
    try:
        with Image.open(Path(source).expanduser()) as image:
            return _upright(image)
    except UnidentifiedImageError as error:
        raise RunError(
            f"Cannot read '{source}': it is not an image in a format that Pillow reads, such as PNG or JPEG."
        ) from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or error
        raise RunError(f"Cannot read the image '{source}': {reason}.") from error


def _upright(image: Image.Image) -> Image.Image:
    rotated = ImageOps.exif_transpose(image)
    if rotated.mode.startswith("I"):
        # Pillow would clip 16-bit grayscale values at 255.
        return Image.fromarray((np.asarray(rotated) >> 8).astype(np.uint8))
    return rotated.convert("RGBA") if rotated.mode == "P" else rotated
