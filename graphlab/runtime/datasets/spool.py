"""A list that moves from memory to a temporary file as it grows."""

import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from graphlab.errors import RunError
from graphlab.runtime.worker import ipc

T = TypeVar("T")

_IN_MEMORY = 8 << 20


@contextmanager
def no_room() -> Iterator[None]:
    """Reports that writing samples to a temporary file failed."""
    try:
        yield
    except OSError as error:
        raise RunError(
            f"Cannot keep the samples in a temporary file: {error.strerror}. "
            "Use fewer samples, or set TMPDIR to a folder with room for them."
        ) from error


class Spool(Generic[T]):
    """Holds copies of the items, so a generator may reuse its buffer. It can be read any number of times."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._offsets: list[int] = []
        weakref.finalize(self, self._file.close)
        for item in items:
            self.append(item)

    def append(self, item: T) -> None:
        offset = self._file.seek(0, os.SEEK_END)
        with no_room():
            ipc.send(self._file, item)
        self._offsets.append(offset)

    def __len__(self) -> int:
        return len(self._offsets)

    def __iter__(self) -> Iterator[T]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield ipc.receive(self._file)
