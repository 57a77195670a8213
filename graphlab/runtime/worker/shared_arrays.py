"""Arrays in temporary files, which the worker maps into memory. They are not copied through the pipe."""

import math
import mmap
import os
import secrets
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import psutil

_PREFIX = "graphlab-run-"

ALIGNMENT = 64

_mappings: dict[str, mmap.mmap] = {}


@dataclass(frozen=True)
class SharedArray:
    """Where an array is in a file. `np.asarray` maps it."""

    path: str
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype
    in_buffer: bool = False

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if self.in_buffer:
            return np.ndarray(self.shape, self.dtype, _mapped(self.path), self.offset)
        return np.memmap(self.path, self.dtype, "c", self.offset, self.shape).view(np.ndarray)


def _mapped(path: str) -> mmap.mmap:
    """A buffer stays mapped, since the page faults of a new mapping take longer than copying the array."""
    if path not in _mappings:
        for old in [each for each in _mappings if os.name != "posix" or not Path(each).exists()]:
            del _mappings[old]
        with Path(path).open("r+b") as file:
            _mappings[path] = mmap.mmap(file.fileno(), 0)
    return _mappings[path]


class SharedBuffer(mmap.mmap):
    """A mapped file of a fixed size, which is filled with arrays and then cleared."""

    path: str
    used: int
    _allocated: int

    @classmethod
    def create(cls, path: str, size: int) -> Self:
        with Path(path).open("w+b") as file:
            file.truncate(size)
            buffer = cls(file.fileno(), size)
        buffer.path, buffer.used, buffer._allocated = path, 0, 0
        return buffer

    def clear(self) -> None:
        self.used = 0

    def has_room(self, sizes: Iterable[int]) -> bool:
        """Whether arrays of these numbers of bytes fit."""
        return self.used + sum(map(_aligned, sizes)) <= len(self)

    def empty(self, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
        """An array that is valid until `clear`. `location` finds it, and its contiguous parts."""
        start, self.used = self.used, self.used + _aligned(math.prod(shape) * dtype.itemsize)
        if self.used > self._allocated:
            # On a full disk, `write` raises an error, while writing to the mapping ends the process.
            with Path(self.path).open("r+b") as file:
                file.seek(self._allocated)
                self._allocated += file.write(bytes(self.used - self._allocated))
        return np.ndarray(shape, dtype, self, start)


def _aligned(size: int) -> int:
    return size + -size % ALIGNMENT


def can_share(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim > 0 and value.size > 0 and not value.dtype.hasobject


def offset_in(whole: Any, part: Any) -> int | None:
    """At which byte of one contiguous array another starts. None if it is not a part of that array."""
    if not all(can_share(each) and each.flags.c_contiguous for each in (whole, part)):
        return None
    offset: int = part.ctypes.data - whole.ctypes.data
    return offset if 0 <= offset <= whole.nbytes - part.nbytes else None


def location(value: Any) -> Any:
    """The `SharedArray` for an array in a `SharedBuffer`. Any other value is passed on."""
    owner = value
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if not isinstance(owner, SharedBuffer):
        return value
    offset = offset_in(np.frombuffer(owner, np.uint8), np.atleast_1d(value))
    return value if offset is None else SharedArray(owner.path, offset, value.shape, value.dtype, True)


def append_arrays(path: str, arrays: Iterable[Any]) -> list[Any]:
    """A `SharedArray` for each array. One that cannot be mapped is passed on."""
    found = []
    with Path(path).open("r+b") as file:
        end = file.seek(0, os.SEEK_END)
        for array in arrays:
            if can_share(array):
                offset = file.seek(_aligned(end))
                end = offset + file.write(np.ascontiguousarray(array).data)
                array = SharedArray(path, offset, array.shape, array.dtype)
            found.append(array)
    return found


class SharedFile:
    """An empty file in a private folder. Both are removed with this object."""

    def __init__(self) -> None:
        folder = private_folder()
        weakref.finalize(self, _remove, folder, os.getpid())
        folder.mkdir(mode=0o700)
        (folder / "arrays").touch()
        self.path = str(folder / "arrays")


def _remove(folder: Path, owner: int) -> None:
    # A forked child, such as a DataLoader's worker, must leave its parent's files.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def private_folder() -> Path:
    """A new name for a temporary folder, which `remove_stale_folders` knows."""
    return Path(tempfile.gettempdir(), f"{_PREFIX}{os.getpid()}-{secrets.token_hex(8)}")


def remove_stale_folders(ended: int | None = None) -> None:
    """Remove the folders that remain when a kernel is killed. The process `ended` may still have its id."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*-*"):
        owner = folder.name.removeprefix(_PREFIX).partition("-")[0]
        if owner.isdecimal() and (int(owner) == ended or not psutil.pid_exists(int(owner))):
            shutil.rmtree(folder, ignore_errors=True)
