"""Arrays in temporary files, which the worker maps into memory. They are not copied through the pipe."""

import os
import secrets
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

_PREFIX = "graphlab-run-"

_ALIGNMENT = 64


@dataclass(frozen=True)
class SharedArray:
    """Where an array is in a file. `np.asarray` maps it. Writing to that array does not change the file."""

    path: str
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.memmap(self.path, self.dtype, "c", self.offset, self.shape).view(np.ndarray)


class Store(NamedTuple):
    """The file to which the worker writes the results of a job. They come back as `SharedArray`s."""

    path: str
    append: bool


def write_arrays(path: str, arrays: Iterable[Any], *, append: bool) -> list[Any]:
    """A `SharedArray` for each array. One that is in a file already, or cannot be mapped, is passed on."""
    found = []
    with Path(path).open("r+b") as file:
        end = file.seek(0, os.SEEK_END) if append else 0
        for array in arrays:
            if isinstance(array, np.ndarray) and array.ndim and array.size and not array.dtype.hasobject:
                offset = file.seek(end + -end % _ALIGNMENT)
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


def remove_stale_folders() -> None:
    """Remove the folders that remain when a kernel is killed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*-*"):
        owner = folder.name.removeprefix(_PREFIX).partition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)
