"""`Dataset`: every kind of `inputs`, as batches."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from graphlab.errors import RunError
from graphlab.graph.graph import Graph
from graphlab.graph.names import interface
from graphlab.runtime.datasets import array_file
from graphlab.runtime.datasets.batch import Batch, as_labels, batch_size, to_numpy
from graphlab.runtime.datasets.preprocessed import for_preprocessing
from graphlab.runtime.datasets.spool import Spool
from graphlab.runtime.datasets.text import texts_of, tokenize
from graphlab.runtime.inputs.images import Images, as_images
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.model import RunnableModel, SessionRuntime
from graphlab.text import join_names, plural

_LABEL_KEYS = ("labels", "label", "y", "targets", "target")


class Source:
    """The `inputs` and `labels` that a user gave. The first item of an iterator can be read in advance."""

    def __init__(self, inputs: Any, labels: Any = None, variants: Sequence[SessionRuntime] = ()) -> None:
        self.inputs, self.labels = inputs, labels
        self.variants = variants
        """The edited models that will get these inputs, which are for the model as loaded."""
        self.one_shot = isinstance(inputs, Iterator)
        self._started: Iterator[Any] | None = None
        self._first: list[Any] = []

    def items(self, *, peek: bool) -> Iterator[Any]:
        """With `peek`, only the first item. The next full pass starts with the same one."""
        if self._started is None:
            self._started = iter(self.inputs)
            self._first = [item for _, item in zip([0], self._started, strict=False)]
        if peek:
            return iter(self._first)
        started, first, self._started, self._first = self._started, self._first, None, []
        return chain(first, started)

    def __str__(self) -> str:
        """A short name, such as the file's."""
        if isinstance(self.inputs, str | os.PathLike):
            return Path(self.inputs).name
        shape = getattr(self.inputs, "shape", None)
        return type(self.inputs).__name__ + ("" if shape is None else f" {list(shape)}")


class Dataset:
    """The batches of a `Source`, for the inputs of `model`. Only one batch is in memory at a time.

    The batches of an iterable stay as they are. Arrays and files are split into batches of `size` samples.
    """

    def __init__(self, model: RunnableModel, source: Source, size: int | None = None) -> None:
        if size is not None and not (isinstance(size, int | np.integer) and size > 0):
            raise RunError(f"The batch size must be a positive integer, and is {size!r}.")
        self.model, self.source, self._size = model, source, size
        self.texts = texts_of(model, source.inputs)
        self._count: int | None = None
        self._spool: Spool[Batch] | None = None
        self.images: Images | None = None
        """All the images, if the source is a folder or a list of images."""
        first = next(self._batches(peek=True), None)
        if first is None:
            used = " An iterator can be read only once." if source.one_shot else ""
            raise RunError(f"The inputs hold no samples.{used}", code="no_samples")
        self.first = first

    def __iter__(self) -> Iterator[Batch]:
        return self._batches(peek=False) if self._spool is None else iter(self._spool)

    @property
    def may_predate_edits(self) -> bool:
        """Whether an input gets arrays, and an edit has changed the values that it takes."""
        origins = self.model.origins if isinstance(self.model, SessionRuntime) else {}
        arrays = (name for name, value in self.first.samples.items() if not isinstance(value, Images))
        return any(name in origins and origins[name].converters for name in arrays)

    @property
    def estimated_samples(self) -> int | None:
        """The samples, if all batches are like the first. None if the number of batches is unknown."""
        return None if self._count is None else self._count * len(self.first)

    @property
    def is_lazy(self) -> bool:
        """Whether reading a batch runs the user's code, as a generator or a DataLoader does."""
        inputs = self.source.inputs
        return not isinstance(inputs, list | tuple) and _is_stream(self.model.graph, inputs)

    @property
    def is_spooled(self) -> bool:
        """Whether `make_repeatable` has read an iterator to its end."""
        return self._spool is not None

    def make_repeatable(self) -> None:
        """Allow more than one pass. An iterator is read now, into a temporary file."""
        if self.source.one_shot and self._spool is None:
            self._spool = Spool(self)

    def fraction(self, batches: int) -> float:
        """The part of a pass that this many batches make. It approaches 1 if the length is unknown."""
        return min(1.0, batches / self._count) if self._count else batches / (batches + 100)

    def _batches(self, *, peek: bool) -> Iterator[Batch]:
        graph, inputs, labels = self.model.graph, self.source.inputs, self.source.labels
        if self.texts is not None:
            self._count = len(self.texts)
            return self._stream(tokenize(self.model, self.texts), labels)
        if isinstance(inputs, str | os.PathLike) and Path(inputs).suffix.lower() in array_file.SUFFIXES:
            return self._file(Path(inputs), labels)
        if _is_stream(graph, inputs):
            if labels is not None and "Random" in type(getattr(inputs, "sampler", None)).__name__:
                raise RunError(
                    "The DataLoader shuffles its samples, so separate labels would not match them. "
                    "Put the labels in its data set, or turn shuffling off.",
                    code="labels",
                )
            # The DataLoader of an IterableDataset has `__len__`, and it raises.
            with suppress(TypeError):
                self._count = len(inputs)
            return self._stream(self.source.items(peek=peek), labels)
        return self._split(self._whole(inputs, labels))

    def _file(self, path: Path, labels: Any) -> Iterator[Batch]:
        with array_file.open_arrays(path.expanduser()) as arrays:
            values, stored = _assign_arrays(self.model.graph, arrays, path)
            yield from self._split(Batch.of(self.model.graph, values, stored if labels is None else labels))

    def _whole(self, inputs: Any, labels: Any) -> Batch:
        if self.images is not None:
            inputs = self.images
        takes_strings = any(port.element == ov.Type.string for port in ports(self.model.graph))
        if isinstance(inputs, str | os.PathLike) and not (
            takes_strings or Path(inputs).expanduser().exists()
        ):
            raise RunError(f"There is no file or folder '{inputs}'.")
        values, paired = _separate_labels(self.model.graph, inputs)
        batch = Batch.of(self.model.graph, values)
        images = next((value for value in batch.samples.values() if isinstance(value, Images)), None)
        if images is not None and values is inputs and not isinstance(inputs, Mapping):
            self.images = images if len(batch.samples) + len(batch.shared) == 1 else None
        if labels is None:
            labels = images.labels if paired is None and images is not None else paired
        return batch.with_labels(labels)

    def _split(self, whole: Batch) -> Iterator[Batch]:
        size = self._size or batch_size(self.model.graph, whole)
        self._count = -(-len(whole) // size)
        return self._preprocessed(whole.split(size))

    def _preprocessed(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            parts = for_preprocessing(batch, self.model, self.source.variants)
            if self._count and len(parts) > 1 and self.images:
                self._count = len(self.images)
            yield from parts

    def _stream(self, items: Iterable[Any], labels: Any) -> Iterator[Batch]:
        labels, seen, number = None if labels is None else as_labels(labels), 0, 0
        pair: Callable[[Any], Batch | None] | None = None
        for number, item in enumerate(items, 1):
            if pair and (batch := pair(item)) is not None:
                yield batch
                continue
            batch = Batch.of(self.model.graph, *_separate_labels(self.model.graph, item))
            if number == 1:
                labelled = batch.labels is not None
                pair = None if self._size else _pairs_like(item, batch)
            if labelled != (batch.labels is not None):
                raise RunError(
                    f"Only some batches have labels: batch {number} differs from the first.", code="labels"
                )
            count = len(batch)
            if labels is not None:
                if labelled:
                    raise RunError("The batches hold labels already, and more were given.", code="labels")
                if seen + count > len(labels):
                    reason = f"The labels do not fit: there are more samples than the {len(labels):,} labels."
                    raise RunError(reason, code="labels")
                batch = batch.with_labels(labels[seen : seen + count])
            seen += count
            if count:
                yield from self._preprocessed(batch.split(self._size) if self._size else [batch])
        if labels is not None and 0 < seen < len(labels):
            counts = f"{plural(len(labels), 'label')} for {plural(seen, 'sample')}"
            raise RunError(f"The labels do not fit: got {counts}.", code="labels")


def _pairs_like(first: Any, batch: Batch) -> Callable[[Any], Batch | None] | None:
    """If `first` is a pair of arrays, a function that makes a batch of each pair with its types and shapes.

    It leaves out the other checks, which take as long as the inference of a small model.
    """
    if type(first) not in (tuple, list) or len(first) != 2 or not all(map(_is_array, first)):
        return None
    if batch.labels is None or len(batch.samples) != 1 or not len(batch):
        return None
    ((name, array),) = batch.samples.items()
    sequence, kind, shape, label_shape = type(first), type(first[0]), first[0].shape, first[1].shape
    if (array.shape, batch.labels.shape) != (shape, label_shape):
        return None

    def pair(item: Any) -> Batch | None:
        if type(item) is sequence and len(item) == 2:
            x, y = item
            if type(x) is type(y) is kind and x.shape == shape and y.shape == label_shape:
                if kind is not np.ndarray:
                    x, y = np.asarray(to_numpy(x)), to_numpy(y)
                return Batch({name: x}, {}, y)
        return None

    return pair


def _is_array(value: Any) -> bool:
    return isinstance(value, (np.ndarray, ov.Tensor)) or hasattr(value, "detach")


def _is_plain(value: Any) -> bool:
    """Whether this is a number or a string, or nested lists of them."""
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return bool(np.isscalar(value))


def _is_stream(graph: Graph, inputs: Any) -> bool:
    """Whether `inputs` is an iterable of batches, and not the values of the inputs."""
    if _is_array(inputs) or isinstance(inputs, Mapping | str | os.PathLike | Images | np.generic):
        return False
    if not isinstance(inputs, list | tuple):
        # A map-style torch Dataset has no `__iter__`.
        return isinstance(inputs, Iterable) or (isinstance(inputs, Sized) and hasattr(inputs, "__getitem__"))
    if not inputs:
        return True
    first, count = inputs[0], len(ports(graph))
    if isinstance(first, Mapping) or (isinstance(first, list | tuple) and not _is_plain(first)):
        return not (isinstance(inputs, tuple) and len(inputs) == 2 and _is_array(inputs[1]))
    if isinstance(first, tuple) and first and isinstance(first[0], str):
        return True
    if not _is_array(first):
        return False
    if count > 1:
        return len(inputs) not in (count, count + isinstance(inputs, tuple))
    return not (len(inputs) == 2 and len(first.shape) != _rank(inputs[1]))


def _rank(value: Any) -> int:
    return len(value.shape) if _is_array(value) else 1


def _separate_labels(graph: Graph, item: Any) -> tuple[Any, Any]:
    """(inputs, labels or None), from a pair, a dict with labels, or the inputs followed by the labels."""
    count = len(ports(graph))
    if isinstance(item, Mapping):
        key = next((key for key in _LABEL_KEYS if key in item and key not in interface(graph)), None)
        return _first_input(graph, {k: v for k, v in item.items() if k != key}), item[key] if key else None
    if isinstance(item, list | tuple) and len(item) > 1 and not _is_one_value(item):
        if len(item) == count + 1:
            return (item[0] if count == 1 else list(item[:-1])), item[-1]
        nested = isinstance(item[0], Mapping | list | tuple) and not _is_plain(item[0])
        if len(item) == 2 and (count > 2 or nested):
            return _first_input(graph, item[0]), item[1]
    return _first_input(graph, item), None


def _is_one_value(item: Sequence[Any]) -> bool:
    """Whether this is a list of images or strings, or an array written as nested lists."""
    if any(map(_is_array, item)):
        return False
    if all(isinstance(each, str) for each in item) or all(np.isscalar(each) for each in item):
        return True
    if isinstance(item, list) and all(isinstance(each, list) and _is_plain(each) for each in item):
        return True
    return not _is_plain(item[-1]) and as_images(item) is not None


def _first_input(graph: Graph, value: Any) -> Any:
    """A lone array goes to `input_ids`, or else to the first input. The other inputs get their defaults."""
    known = ports(graph)
    if len(known) > 1 and not isinstance(value, Mapping | list | tuple):
        return {next((n for n, port in enumerate(known) if port.name == "input_ids"), 0): value}
    return value


def _assign_arrays(graph: Graph, arrays: dict[str, Any], path: Path) -> tuple[dict[Any, Any], Any]:
    """The inputs and labels of a file. Arrays go by name, or in order if no array has an input's name."""
    known, names = ports(graph), interface(graph)
    inputs = {port.parameter for port in known}
    named = {key for key in arrays if key in names and names[key].node in inputs}
    label_key = next((k for k in (*_LABEL_KEYS, f"arr_{len(known)}") if k in arrays and k not in named), None)
    rest = [key for key in arrays if key != label_key]
    labels = arrays[label_key] if label_key else None
    if named:
        return {key: arrays[key] for key in named}, labels
    if len(rest) == 1:
        return _first_input(graph, arrays[rest[0]]), labels
    if rest and rest == [f"arr_{number}" for number in range(len(known))]:
        return dict(enumerate(arrays[key] for key in rest)), labels
    raise RunError(
        f"Cannot tell the inputs in '{path}', which holds {join_names(arrays, 8) or 'no arrays'}. Name the "
        f"arrays after the model's inputs ({join_names(port.name for port in known)}), "
        "and the labels 'labels'."
    )
