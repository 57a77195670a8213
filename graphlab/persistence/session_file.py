"""The .graphlab file: a ZIP archive of the model as loaded and of the edits made to it."""

import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import openvino as ov

from graphlab.errors import ExportError, LoadError
from graphlab.formats.atomic_write import destination, staged
from graphlab.formats.load.error_messages import FormatError, impostor
from graphlab.persistence.serialize import FILE_NAME, Decoder, Encoder, Recorded, expect, parse, recorded

VERSION = 1
MAX_UNPACKED = 256 << 30
MAX_TEXT = 2 << 30
MAX_MANIFEST = 256 << 20
MAX_PARTS = 200_000
MAX_GROWTH = 100
"""How many times its own size a file may unpack to, beyond `_ALWAYS_UNPACKED`. graphlab does not compress."""

_ALWAYS_UNPACKED = 64 << 20
_MANIFEST = "session.json"
_FORMAT = "graphlab-session"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)


@dataclass(frozen=True)
class Stored:
    """What a session file holds."""

    model: ov.Model
    """The model as loaded, before any edit."""
    frozen: dict[str, bool]
    """The nodes that were frozen then, each with whether it was locked."""
    edits: Sequence[Recorded]
    position: int
    """How many of the edits are in force. The rest were undone, and can be redone."""


def save(path: str | os.PathLike[str], stored: Stored, extensions: Any = ()) -> Path:
    """Write the file whole, or raise `ExportError` and leave an earlier one as it was."""
    target = destination(path)
    with staged(target) as temporary, tempfile.TemporaryDirectory(dir=temporary.parent) as parts:
        encoder = Encoder(Path(parts), extensions)
        try:
            manifest = {
                "format": _FORMAT,
                "version": VERSION,
                "model": encoder.model(stored.model),
                "frozen": dict(stored.frozen),
                "edits": [
                    {"label": label, "calls": [encoder.call(call) for call in calls]}
                    for label, calls in recorded(stored.edits)
                ],
                "position": stored.position,
            }
            Path(parts, _MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")
            files = [Path(parts, _MANIFEST), *encoder.files]
            if excess := _beyond_limits({file.name: file.stat().st_size for file in files}):
                raise ExportError(excess)
        except ExportError as error:
            raise ExportError(f"Cannot save '{target}': {error}. Nothing was written.") from error
        _pack(files, temporary)
    return target


def load(path: str | os.PathLike[str], extensions: Any = ()) -> Stored:
    """Read the file, running no code from it, or raise `LoadError`."""
    file = Path(path)
    try:
        if fake := impostor(file):
            raise LoadError(f"Cannot load '{file}': it is {fake}.")
        with zipfile.ZipFile(file) as archive, tempfile.TemporaryDirectory() as folder:
            parts = _parts(archive, file)
            manifest = _manifest(archive, parts, file)
            _unpack(archive, parts, Path(folder), file)
            return _decode(manifest, Decoder(Path(folder), extensions))
    except FormatError as error:
        raise error._wrapped(LoadError, f"Cannot load '{file}': ") from error
    except _ZIP_ERRORS as error:
        raise LoadError(
            f"Cannot load '{file}': it is damaged or cut short, or is not a graphlab session ({error})."
        ) from error
    except OSError as error:
        raise LoadError(f"Cannot load '{file}': {error.strerror or error}.") from error


def _pack(files: list[Path], path: Path) -> None:
    with path.open("wb") as stream:
        with zipfile.ZipFile(stream, "w") as archive:
            for file in files:
                # A ZipInfo of our own has no date, so equal sessions give equal files.
                part = zipfile.ZipInfo(file.name)
                part.file_size = file.stat().st_size
                with file.open("rb") as source, archive.open(part, "w") as sink:
                    shutil.copyfileobj(source, sink, 1 << 22)
                file.unlink()
        stream.flush()
        os.fsync(stream.fileno())


def _beyond_limits(sizes: dict[str, int]) -> str | None:
    largest_xml = max((size for name, size in sizes.items() if name.endswith(".xml")), default=0)
    for what, found, limit in (
        ("the number of its parts", len(sizes), MAX_PARTS),
        ("its unpacked size in bytes", sum(sizes.values()), MAX_UNPACKED),
        ("the size of its list of edits", sizes.get(_MANIFEST, 0), MAX_MANIFEST),
        ("the size of a model's XML", largest_xml, MAX_TEXT),
    ):
        if found > limit:
            return f"{what} is {found:,}, and the limit is {limit:,}"
    return None


def _parts(archive: zipfile.ZipFile, file: Path) -> dict[str, zipfile.ZipInfo]:
    parts = {part.filename: part for part in archive.infolist()}
    sizes = {name: part.file_size for name, part in parts.items()}
    if excess := _beyond_limits(sizes):
        raise FormatError(excess)
    if sum(sizes.values()) > max(_ALWAYS_UNPACKED, MAX_GROWTH * file.stat().st_size):
        raise FormatError(
            f"it would unpack to {sum(sizes.values()):,} bytes, and the limit is {MAX_GROWTH} times its size"
        )
    # The other methods unpack without a bound on memory.
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts.values()):
        raise FormatError("it is damaged, or was packed again with another method than deflate")
    if any(part.header_offset < 0 for part in parts.values()):
        raise FormatError("it is damaged: its start is missing")
    return parts


def _manifest(archive: zipfile.ZipFile, parts: dict[str, zipfile.ZipInfo], file: Path) -> dict[str, Any]:
    if _MANIFEST not in parts:
        raise FormatError(f"it is a ZIP archive, but not a graphlab session: it has no {_MANIFEST}")
    with archive.open(parts[_MANIFEST]) as stream:
        manifest = expect(parse(stream.read(parts[_MANIFEST].file_size)), dict, _MANIFEST)
    if manifest.get("format") != _FORMAT:
        raise FormatError("it is a ZIP archive, but not a graphlab session")
    version = expect(manifest.get("version"), int, "its version")
    if version > VERSION:
        raise LoadError(
            f"Cannot load '{file}': a newer graphlab saved it, in version {version} of the format, "
            f"and this one reads up to version {VERSION}. Upgrade graphlab."
        )
    if version < 1:
        raise FormatError("its version is malformed")
    return manifest


def _unpack(archive: zipfile.ZipFile, parts: dict[str, zipfile.ZipInfo], folder: Path, file: Path) -> None:
    wanted = {name: part for name, part in parts.items() if FILE_NAME.fullmatch(name)}
    needed = sum(part.file_size for part in wanted.values())
    if needed > shutil.disk_usage(folder).free:
        raise LoadError(
            f"Cannot load '{file}': unpacking takes {needed:,} bytes, and '{folder.parent}' has less free. "
            "Set TMPDIR to a folder with more room."
        )
    for name, part in wanted.items():
        with archive.open(part) as source, (folder / name).open("wb") as sink:
            shutil.copyfileobj(source, sink, 1 << 22)


def _decode(manifest: dict[str, Any], decoder: Decoder) -> Stored:
    frozen = expect(manifest.get("frozen"), dict, "its list of frozen nodes")
    for locked in frozen.values():
        expect(locked, bool, "a frozen mark")
    edits = decoder.edits(manifest.get("edits"))
    if not all(calls for _, calls in edits):
        raise FormatError("one of its edits is empty")
    position = expect(manifest.get("position"), int, "its position in the history")
    if not 0 <= position <= len(edits):
        raise FormatError("its position in the history is malformed")
    return Stored(decoder.model(manifest.get("model")), frozen, edits, position)
