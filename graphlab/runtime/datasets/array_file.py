"""Reading the arrays of an .npy or .npz file a few rows at a time."""

import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy

from graphlab.errors import RunError

SUFFIXES = (".npy", ".npz")


class StoredArray:
    """Supports `len` and slices of the first axis. `numpy.load` would read a member of an .npz file whole."""

    def __init__(self, path: Path, file: IO[bytes], shape: tuple[int, ...], dtype: np.dtype) -> None:
        self._path, self._file, self._start = path, file, file.tell()
        self.shape, self.ndim, self.dtype = shape, len(shape), dtype

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> np.ndarray:
        start, stop, _ = rows.indices(len(self))
        row_bytes = math.prod(self.shape[1:]) * self.dtype.itemsize
        with _reading(self._path):
            self._file.seek(self._start + start * row_bytes)
            data = self._file.read((stop - start) * row_bytes)
            return np.frombuffer(data, self.dtype).reshape(stop - start, *self.shape[1:])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)


@contextmanager
def open_arrays(path: Path) -> Iterator[dict[str, Any]]:
    """The arrays by name, valid in the block. The array of an .npy file is named `arr_0`."""
    with _reading(path):
        file = path.open("rb")
    with file:
        with _reading(path):
            if path.suffix.lower() == ".npy":
                arrays = {"arr_0": _open_array(path, file)}
            else:
                archive = ZipFile(file)
                arrays = {
                    name.removesuffix(".npy"): _open_array(path, archive.open(name))
                    for name in archive.namelist()
                }
        yield arrays


def _open_array(path: Path, file: IO[bytes]) -> StoredArray | np.ndarray:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, fortran_order, dtype = read_header(file)
    if shape and not fortran_order and not dtype.hasobject:
        return StoredArray(path, file, shape, dtype)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(f"Cannot read '{path}': {error.strerror or error}.") from error
    except (ValueError, EOFError, BadZipFile, zlib.error) as error:
        raise RunError(f"'{path}' does not hold arrays of numbers from numpy.save or savez.") from error
