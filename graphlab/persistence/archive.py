"""The ZIP archive of a session file, and its limits."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import openvino as ov

from graphlab.formats.load.error_messages import FormatError
from graphlab.persistence.values import expect, parse

MAX_UNPACKED = 256 << 30
MAX_TEXT = 2 << 30
MAX_MANIFEST = 256 << 20
MAX_PARTS = 200_000
MAX_GROWTH = 100
"""How many times its own size a file may unpack to, once that is more than `_ALWAYS_UNPACKED`."""

MANIFEST = "session.json"
FORMAT = "graphlab-session"
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)
_ALWAYS_UNPACKED = 64 << 20
_CHUNK = 1 << 20


def beyond_limits(archive: zipfile.ZipFile) -> str | None:
    sizes = {part.filename: part.file_size for part in archive.infolist()}
    largest_text = max((size for name, size in sizes.items() if not name.endswith(".bin")), default=0)
    for what, found, limit in (
        ("the number of its parts", len(sizes), MAX_PARTS),
        ("its unpacked size in bytes", sum(sizes.values()), MAX_UNPACKED),
        (f"the size of its {MANIFEST}", sizes.get(MANIFEST, 0), MAX_MANIFEST),
        ("the size of its largest text", largest_text, MAX_TEXT),
    ):
        if found > limit:
            return f"{what} is {found:,}, and the limit is {limit:,}"
    return None


def write_texts(archive: zipfile.ZipFile, texts: dict[str, str], weights_size: int) -> None:
    contents = {name: text.encode() for name, text in texts.items()}
    size = sum(map(len, contents.values()))
    # Text with almost no weights beside it could shrink by more than the limit allows.
    compress = size + weights_size <= max(_ALWAYS_UNPACKED, MAX_GROWTH * weights_size)
    for name, content in contents.items():
        # A ZipInfo of our own has no date, so saving again gives the same bytes.
        archive.writestr(
            zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
        )


def read_manifest(archive: zipfile.ZipFile, file: Path) -> dict[str, Any]:
    """Check the archive, before anything in it is unpacked, and return its manifest."""
    parts = archive.infolist()
    if excess := beyond_limits(archive):
        raise FormatError(excess)
    if (size := sum(part.file_size for part in parts)) > max(
        _ALWAYS_UNPACKED, MAX_GROWTH * file.stat().st_size
    ):
        raise FormatError(f"it would unpack to {size:,} bytes, and the limit is {MAX_GROWTH} times its size")
    # The other methods unpack without a bound on memory.
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise FormatError("it is damaged, or was packed again with another method than deflate")
    if any(part.header_offset < 0 for part in parts):
        raise FormatError("it is damaged: its start is missing")
    if MANIFEST not in archive.namelist():
        raise FormatError(f"it is a ZIP archive, but not a graphlab session: it has no {MANIFEST}")
    manifest: dict[str, Any] = expect(parse(read_part(archive, MANIFEST)), dict, MANIFEST)
    if manifest.get("format") != FORMAT:
        raise FormatError("it is a ZIP archive, but not a graphlab session")
    return manifest


def _info(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    if name not in archive.namelist():
        raise FormatError(f"its part '{name}' is missing")
    return archive.getinfo(name)


def read_part(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(part := _info(archive, name)) as stream:
        return stream.read(part.file_size)


def read_tensor(archive: zipfile.ZipFile, name: str) -> ov.Tensor:
    part = _info(archive, name)
    tensor = ov.Tensor(ov.Type.u8, [part.file_size])
    memory = tensor.data.data
    with archive.open(part) as stream:
        for start in range(0, part.file_size, _CHUNK):
            memory[start : start + _CHUNK] = stream.read(_CHUNK)
    return tensor
