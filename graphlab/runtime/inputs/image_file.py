"""Decoding an image as a viewer shows it: upright, opaque and with 8 bits for each channel."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from graphlab.errors import RunError, warn

Source = Path | Image.Image


def name_of(source: Source) -> str:
    path = source if isinstance(source, Path) else getattr(source, "filename", "")
    return repr(Path(path).name) if path else "a Pillow image"


def decode(source: Source, *, alpha: bool) -> Image.Image:
    """The image in the mode RGB, or with `alpha` in RGBA."""
    try:
        if isinstance(source, Image.Image):
            return _converted(ImageOps.exif_transpose(source), source, alpha)
        # Given a path, Pillow maps an uncompressed TIFF with the size that it has after its rotation.
        with source.open("rb") as file, Image.open(file) as image:
            ImageOps.exif_transpose(image, in_place=True)
            return _converted(image, source, alpha)
    except UnidentifiedImageError as error:
        raise RunError(
            f"Cannot read '{source}': it is not an image in a format that Pillow reads, such as PNG or JPEG."
        ) from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or error
        raise RunError(f"Cannot read the image '{source}': {reason}.") from error


def _converted(image: Image.Image, source: Source, alpha: bool) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = _with_8_bits(np.asarray(image), name_of(source))
    if alpha or not image.has_transparency_data:
        return image.convert("RGBA" if alpha else "RGB")
    layer = image.convert("RGBA")
    opaque = _on_background(layer, "white")
    # A white drawing on a transparent background would be invisible on white.
    return _on_background(layer, "black") if np.asarray(opaque).min() == 255 else opaque


def _on_background(layer: Image.Image, colour: str) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", layer.size, colour), layer).convert("RGB")


def _with_8_bits(values: np.ndarray, name: str) -> Image.Image:
    """Pillow would clip the values at 255. These files do not say which value is white."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    if low >= 0 and (high <= 255 or 4095 < high <= 65535) and finite.size == values.size:
        low, high = 0, next(white for white in (1, 255, 65535) if high <= white)
    else:
        warn(
            f"The values of {name} are not from 0 to 1, 255 or 65,535, so {low:g} was read as black and "
            f"{high:g} as white. For another scale, convert the image first."
        )
    scaled = (np.nan_to_num(values.astype(np.float64), nan=low).clip(low, high) - low) / (high - low or 1)
    return Image.fromarray((scaled * 255).round().astype(np.uint8))
