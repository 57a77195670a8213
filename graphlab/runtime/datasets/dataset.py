"""`Dataset`: every kind of `inputs`, as batches."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from graphlab.errors import RunError
from graphlab.runtime.datasets import array_file
from graphlab.runtime.datasets.batch import Batch, as_labels, batch_size
from graphlab.runtime.datasets.items import assign_arrays, is_stream, items_like, separate_labels
from graphlab.runtime.datasets.preprocessed import for_preprocessing
from graphlab.runtime.datasets.spool import Spool
from graphlab.runtime.datasets.text import texts_of, tokenize
from graphlab.runtime.inputs.images import Images
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.model import RunnableModel, SessionRuntime
from graphlab.text import plural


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
    def is_stream(self) -> bool:
        """Whether the batches are the items of an iterable, or texts. Their shapes may then differ."""
        return self.texts is not None or is_stream(self.model.graph, self.source.inputs)

    @property
    def is_lazy(self) -> bool:
        """Whether reading a batch runs the user's code, as a generator or a DataLoader does."""
        inputs = self.source.inputs
        return not isinstance(inputs, list | tuple) and is_stream(self.model.graph, inputs)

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
        if is_stream(graph, inputs):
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
            values, stored = assign_arrays(self.model.graph, arrays, path)
            yield from self._split(Batch.of(self.model.graph, values, stored if labels is None else labels))

    def _whole(self, inputs: Any, labels: Any) -> Batch:
        if self.images is not None:
            inputs = self.images
        takes_strings = any(port.element == ov.Type.string for port in ports(self.model.graph))
        if isinstance(inputs, str | os.PathLike) and not (
            takes_strings or Path(inputs).expanduser().exists()
        ):
            raise RunError(f"There is no file or folder '{inputs}'.")
        values, paired = separate_labels(self.model.graph, inputs)
        batch = Batch.of(self.model.graph, values)
        images = next((value for value in batch.samples.values() if isinstance(value, Images)), None)
        if images is not None and values is inputs and not isinstance(inputs, Mapping):
            self.images = images if len(batch.samples) + len(batch.shared) == 1 else None
        if labels is None:
            labels = images.labels if paired is None and images is not None else paired
        return batch.with_labels(labels)

    def _split(self, whole: Batch) -> Iterator[Batch]:
        graph = self.model.graph
        size = self._size or batch_size(graph, whole, stateful=bool(graph.model.get_variables()))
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
        like_first: Callable[[Any], Batch | None] | None = None
        for number, item in enumerate(items, 1):
            batch = like_first and like_first(item)
            if batch is None:
                batch = Batch.of(self.model.graph, *separate_labels(self.model.graph, item))
            elif labels is None and not self._size:
                yield batch
                continue
            if number == 1:
                labelled, like_first = batch.labels is not None, items_like(self.model.graph, item)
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
            if self._size and count > self._size:
                yield from self._preprocessed(batch.split(self._size))
            elif count:
                yield from [batch] if batch.form else self._preprocessed([batch])
        if labels is not None and 0 < seen < len(labels):
            counts = f"{plural(len(labels), 'label')} for {plural(seen, 'sample')}"
            raise RunError(f"The labels do not fit: got {counts}.", code="labels")
