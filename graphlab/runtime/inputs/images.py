"""Image files and folders as inputs, converted to an input's size, layout, channel order and range."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image

from graphlab.errors import RunError, Suggestion, warn
from graphlab.normalization.input.formula import Standardize
from graphlab.runtime.inputs.image_file import Source, decode, name_of
from graphlab.runtime.inputs.pixel_format import Overrides, PixelFormat, Range, initial_format, pixel_format
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.sizes import narrowed
from graphlab.runtime.model import RunnableModel, SessionRuntime
from graphlab.text import join_names, plural

# Pillow needs a plugin for HEIC. It is listed so that photos from a phone are not skipped silently.
_SUFFIXES = {".avif", ".bmp", ".gif", ".heic", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
_SUFFIXES |= {".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tga", ".tif", ".tiff", ".webp"}
_HIDDEN = (".", "__MACOSX", "__pycache__")


@dataclass(frozen=True, eq=False, repr=False)
class Images:
    """Images that are read when a model needs them. `gl.images` makes them, and a slice is a batch."""

    sources: tuple[Source, ...]
    labels: np.ndarray | None = None
    """For a folder with subfolders, each image's index in `classes`."""
    classes: tuple[str, ...] = ()
    overrides: Overrides = field(default_factory=Overrides)
    format: PixelFormat | None = None
    """If set, it is used for any model."""
    corrections: Mapping[tuple[str, str], PixelFormat] = field(default_factory=dict)
    """From a Parameter as loaded and the guess for it, as text, to what an added preprocessing implies."""

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, part: slice) -> Self:
        labels = None if self.labels is None else self.labels[part]
        return replace(self, sources=self.sources[part], labels=labels)

    def __str__(self) -> str:
        return name_of(self.sources[0]) + (f" and {len(self) - 1:,} more" if len(self) > 1 else "")

    def __repr__(self) -> str:
        classes = "" if self.labels is None else f" in {plural(len(np.unique(self.labels)), 'subfolder')}"
        return f"<{plural(len(self), 'image')}{classes}>"

    def not_in(self, classes: Sequence[str]) -> list[str]:
        """The subfolders with images that have the name of none of these classes, or of several."""
        counts = Counter(map(_class_key, classes))
        used = [] if self.labels is None else [self.classes[label] for label in np.unique(self.labels)]
        return [name for name in used if counts[_class_key(name)] != 1]

    def labels_in(self, classes: Sequence[str]) -> np.ndarray | None:
        """Each image's index in other classes, if they name all its subfolders."""
        if self.labels is None or self.not_in(classes):
            return None
        numbers = {_class_key(name): number for number, name in enumerate(classes)}
        return np.array([numbers.get(_class_key(name), -1) for name in self.classes])[self.labels]

    def format_for(self, model: RunnableModel, parameter: str) -> PixelFormat:
        if self.format:
            return self.format
        origin = model.origins.get(parameter) if isinstance(model, SessionRuntime) else None
        initial = initial_format(model, parameter)
        guess = origin.tensor[0] if origin else parameter, str(initial)
        return pixel_format(model, parameter, self.overrides, self.corrections.get(guess, initial))


def _class_key(name: str) -> str:
    """In `model_info`, an underscore stands for each space of a label."""
    return name.replace(" ", "_").casefold()


def images(
    source: Any,
    *,
    order: str | None = None,
    range: Any = None,
    mean: Any = None,
    std: Any = None,
    classes: Sequence[str] | str | None = None,
) -> Images:
    """Image files, Pillow images or a folder as `inputs`, with graphlab's guesses overridden.

    The arguments describe the values that the model's input gets: the channel `order`, `"RGB"` or `"BGR"`;
    the `range` from black to white; and then `(x - mean) / std`, with the channels in that order.
    A folder's subfolders are the classes, in sorted order. With `classes`, each has the number of its name in
    that list, or in a text such as `s.metadata["model_info/labels"]`.

    >>> from PIL import Image
    >>> s, red = gl.example(), Image.new("RGB", (32, 32), "red")
    >>> s.run(red, tensors="image")["image"][0, :, 0, 0].tolist()
    [0.0, 0.0, 255.0]
    >>> s.run(gl.images(red, order="RGB", range=(0, 1)), tensors="image")["image"][0, :, 0, 0].tolist()
    [1.0, 0.0, 0.0]
    """
    if not is_image(source) and isinstance(source, Iterable) and not hasattr(source, "shape"):
        source = list(source)
    if (found := as_images(source)) is None:
        got = "an empty list" if isinstance(source, list) and not source else f"this {type(source).__name__}"
        raise RunError(f"Cannot read images from {got}. Give a folder, image files or Pillow images.")
    before = found.overrides
    given = Overrides(
        before.order if order is None else _parse_order(order),
        before.range if range is None else _parse_range(range),
        before.standardize if mean is None and std is None else _parse_standardize(mean, std),
    )
    if classes is not None:
        found = _numbered_as(found, classes.split() if isinstance(classes, str) else list(map(str, classes)))
    return replace(found, overrides=given)


def _numbered_as(found: Images, classes: list[str]) -> Images:
    if found.labels is None:
        raise RunError("The classes are for a folder with a subfolder for each class.", code="labels")
    if unknown := found.not_in(classes):
        raise RunError(
            f"Each subfolder's name must be in the classes exactly once. Not so for {join_names(unknown)}.",
            code="labels",
        )
    return replace(found, labels=found.labels_in(classes), classes=tuple(classes))


def _parse_order(order: Any) -> str:
    if sorted(letters := str(order).upper().removesuffix("A")) != ["B", "G", "R"]:
        raise RunError(f"There is no channel order {order!r}. Use 'RGB' or 'BGR'.")
    return letters


def _numbers(name: str, value: Any) -> np.ndarray:
    try:
        array = np.asarray(value, np.float64).ravel()
    except (TypeError, ValueError):
        array = np.empty(0)
    if not array.size or not np.isfinite(array).all():
        raise RunError(f"Cannot read images with the {name} {value!r}: it must be finite numbers.")
    return array


def _parse_range(value: Any) -> Range:
    ends = _numbers("range", value).tolist()
    if len(ends) != 2 or ends[0] == ends[1]:
        raise RunError(f"The range must be the values of black and white, such as (0, 1), and not {value!r}.")
    return ends[0], ends[1]


def _parse_standardize(mean: Any, std: Any) -> Standardize:
    stage = Standardize(
        _numbers("mean", 0 if mean is None else mean), _numbers("std", 1 if std is None else std)
    )
    if not stage.std.all():
        raise RunError("Cannot read images with a std of 0.")
    if len({part.size for part in stage} - {1}) > 1:
        raise RunError(f"The mean has {stage.mean.size} values and the std has {stage.std.size}.")
    return stage


def is_image(value: Any) -> bool:
    return isinstance(value, str | os.PathLike | Image.Image | Images)


def as_images(value: Any) -> Images | None:
    """The images, if this is an image, a list of images or a folder."""
    items = value if isinstance(value, list | tuple) and value else [value]
    if not all(map(is_image, items)):
        return None
    if len(items) == 1 and isinstance(items[0], Images):
        return items[0]
    if any(isinstance(item, Images) for item in items):
        raise RunError(
            "One input cannot take several results of gl.images. Give it all the files in one call."
        )
    sources = tuple(item if isinstance(item, Image.Image) else Path(item).expanduser() for item in items)
    if len(sources) == 1 and isinstance(sources[0], Path) and _is_folder(sources[0]):
        return _in_folder(sources[0])
    return Images(sources)


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:
        # For example, the name is too long. Reading it as a file gives the reason.
        return False


def _visible(folder: Path) -> list[tuple[Path, bool]]:
    """The entries in sorted order, and whether each is a folder."""
    try:
        with os.scandir(folder) as entries:
            visible = [entry for entry in entries if not entry.name.startswith(_HIDDEN)]
        found = sorted((entry.name, entry.is_dir()) for entry in visible)
    except OSError as error:
        raise RunError(f"Cannot read the folder '{folder}': {error.strerror}.") from error
    for link in (Path(entry) for entry in visible if entry.is_symlink()):
        if link.suffix.lower() not in _SUFFIXES and not link.exists():
            warn(f"The link '{link}' was left out, since its target is missing. It may have been a class.")
    return [(folder / name, is_folder) for name, is_folder in found]


def _image_files(entries: list[tuple[Path, bool]]) -> list[Path]:
    found = []
    for path, is_folder in entries:
        if is_folder:
            found += _image_files(_visible(path))
        elif path.suffix.lower() in _SUFFIXES:
            found.append(path)
    return found


def _in_folder(folder: Path) -> Images:
    entries = _visible(folder)
    # An empty subfolder is a class too, so that the later classes keep their numbers.
    classes = {path.name: _image_files(_visible(path)) for path, is_folder in entries if is_folder}
    unlabelled = _image_files([(path, False) for path, is_folder in entries if not is_folder])
    if not any(classes.values()):
        if not unlabelled:
            raise RunError(f"The folder '{folder}' has no image files, such as PNG or JPEG.")
        return Images(tuple(unlabelled))
    if unlabelled:
        warn(
            f"The subfolders of '{folder}' are the classes. Left out, since no subfolder holds it: "
            f"{Images(tuple(unlabelled))}."
        )
    labels = np.repeat(np.arange(len(classes)), [len(files) for files in classes.values()])
    return Images(tuple(file for files in classes.values() for file in files), labels, tuple(classes))


def read_images(given: Images, model: RunnableModel, port: Port) -> np.ndarray:
    """The images as one batch. A single image is repeated to fill a static batch size."""
    port = narrowed(model.graph, port)
    axis = port.channel_axis
    if axis is None or (len(given) > 1 and port.bounds and len(port.bounds) == 3):
        what = "an image" if axis is None else "several images"
        reason = f"The input {port.name!r} takes {port}, which is not the shape of {what}."
        raise port.error(reason, Suggestion.of("pass_array", "Pass an array."))
    if (stage := given.overrides.standardize) and max(part.size for part in stage) not in (1, port.channels):
        channels = plural(port.channels, "channel")
        raise port.error(f"The input {port.name!r} has {channels}. Give one mean and std, or one for each.")
    pixels, bounds = given.format_for(model, port.parameter), port.bounds or [(0, None)] * 4
    sides, images, size = bounds[-2:] if axis == -3 else bounds[-3:-1], [], None
    for source in given.sources:
        image = decode(source, alpha="A" in pixels.order)
        size = size or _fitted_size(image, sides[::-1])
        if pixels.resize and size != _fitted_size(image, sides[::-1]):
            warn(
                "The images of one batch must have one size, so they were first resized to that of the "
                "first. To leave the resizing to the model, run them one by one."
            )
        images.append(image if image.size == size else image.resize(size, Image.Resampling.BILINEAR))
    batch = _channels(images, pixels.order)
    batch = pixels.encode(batch if axis == -3 else batch.transpose(0, 2, 3, 1))
    if len(bounds) == 3:
        return batch[0]
    return batch.repeat(max(bounds[0][0], 1), axis=0) if len(batch) == 1 else batch


def _fitted_size(image: Image.Image, sides: list[tuple[int, int | None]]) -> tuple[int, int]:
    width, height = (
        max(low, min(own, high or own)) for own, (low, high) in zip(image.size, sides, strict=True)
    )
    return width, height


def _channels(images: list[Image.Image], order: str) -> np.ndarray:
    """The images, which have one size, in the layout NCHW."""
    pixels = np.stack([np.asarray(image) for image in images])
    planes = [
        np.stack([np.asarray(image.convert("L")) for image in images])
        if c == "L"
        else pixels[..., "RGBA".index(c)]
        for c in order
    ]
    return np.stack(planes, axis=1)
