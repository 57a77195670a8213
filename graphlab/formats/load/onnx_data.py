"""The external data files of an ONNX model. Finding them needs no onnx package, and reads no weights."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from graphlab.formats.atomic_write import link_or_copy

# For each message of onnx.proto, the numbers of the fields that can lead to a tensor's external_data.
_FIELDS = {
    "model": {7: "graph", 25: "function"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {13: "entry"},
}
_VARINT, _LENGTH_PREFIXED, _FIXED_SIZES = 0, 2, {1: 8, 5: 4}
_SEARCHED_WHOLE = 4096
"""Searching the bytes of a message up to this size is much faster than parsing it."""


def external_data_files(model: Path) -> list[Path]:
    """The files that the model's tensors refer to. For a damaged model, those found before the damage."""
    try:
        status = model.stat()
    except OSError:
        return []
    return [model.parent / name for name in _locations(model, status.st_size, status.st_mtime_ns)]


# One load asks several times, and a search takes a quarter of the time that OpenVINO takes to read the model.
@lru_cache(maxsize=4)
def _locations(model: Path, size: int, _modified: int) -> list[str]:
    locations = set[str]()
    with suppress(OSError, ValueError), model.open("rb") as file:
        pending = [("model", 0, size)]
        while pending:
            message, start, end = pending.pop()
            if message == "entry":
                entry = {n: _read(file, a, b) for n, a, b in _fields(file, start, end)}
                if entry.get(1) == b"location":
                    locations.add(os.fsdecode(entry.get(2, b"")))
            elif end - start > _SEARCHED_WHOLE or b"location" in _read(file, start, end):
                wanted = _FIELDS[message]
                pending += [(wanted[n], a, b) for n, a, b in _fields(file, start, end) if n in wanted]
    return [name for name in sorted(locations) if name and "\0" not in name]


@contextmanager
def with_data_beside(model: Path) -> Iterator[Path]:
    """A path to the model in a folder that holds its data. OpenVINO follows no link out of that folder.

    In the Hugging Face cache, each file is such a link. A location that itself leaves the folder, such as
    `../secret`, is left for OpenVINO to refuse.
    """
    folder = model.parent
    data = [
        file
        for file in external_data_files(model)
        if file.is_relative_to(folder) and ".." not in file.relative_to(folder).parts and file.is_file()
    ]
    outside = [file.resolve() for file in data if not file.resolve().is_relative_to(folder.resolve())]
    if not outside:
        yield model
        return
    # On the disk of the data, a hard link takes the place of a copy.
    place = outside[0].parent if os.access(outside[0].parent, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix=".graphlab-", dir=place, ignore_cleanup_errors=True) as name:
        for file in {model, *data}:
            (copy := name / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            link_or_copy(file.resolve(), copy)
        yield Path(name, model.name)


def _fields(file: BinaryIO, position: int, end: int) -> Iterator[tuple[int, int, int]]:
    """The number, start and end of each length-prefixed field of a protobuf message."""
    while position < end:
        file.seek(position)
        number, wire_type = divmod(_varint(file), 8)
        if wire_type in _FIXED_SIZES:
            position = file.tell() + _FIXED_SIZES[wire_type]
        elif wire_type == _VARINT:
            _varint(file)
            position = file.tell()
        elif wire_type == _LENGTH_PREFIXED and (position := _varint(file) + file.tell()) <= end:
            yield number, file.tell(), position
        else:
            raise ValueError("not a protobuf message")


def _varint(file: BinaryIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        if not (byte := file.read(1)):
            break
        value |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return value
    raise ValueError("not a protobuf integer")


def _read(file: BinaryIO, start: int, end: int) -> bytes:
    file.seek(start)
    return file.read(min(end - start, _SEARCHED_WHOLE))
