"""The ONNX file that a model was loaded from, kept so that an export can patch it."""

import io
import json
import struct
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from graphlab.formats.load.source_files import Source
from graphlab.formats.registry import FORMATS, SESSION, format_of
from graphlab.opset.attributes import partial_shape

MODEL = ""
"""The key of the model file in `OnnxSource.contents`. The other keys are locations of external data."""

_READ_AT_ONCE = 256 << 20
_INDEX = "onnx/index.json"
_ZIP_LENGTHS_AT = 26
"""A ZIP member's header ends with two lengths: of its name and of its extra field. Its data follows those."""


@dataclass
class OnnxSource:
    """Files above 256 MB are read at the first export or save, and only if they have not changed by then."""

    files: Source
    shapes: dict[str, str] = field(default_factory=dict)
    _contents: dict[str, bytes] | None = None

    @classmethod
    def of(cls, file: Path, files: Source, shapes: Mapping[str, Any] | None = None) -> "OnnxSource | None":
        """The source of what was just loaded from an ONNX or session file. `files` predates the loading."""
        if format_of(file, [SESSION]):
            with zipfile.ZipFile(file) as archive:
                if _INDEX not in archive.namelist():
                    return None
        elif not format_of(file, [FORMATS["onnx"]]):
            return None
        source = cls(files, {str(name): partial_shape(s).to_string() for name, s in (shapes or {}).items()})
        if sum(stamp[0] for stamp in files.stamps.values() if stamp) <= _READ_AT_ONCE:
            source.contents()
        return source

    def contents(self) -> dict[str, bytes] | None:
        """The bytes as they were loaded. None if they are lost."""
        if self._contents is None:
            try:
                contents = self._read()
            except (OSError, ValueError, KeyError, TypeError, RuntimeError, zipfile.BadZipFile):
                return None
            self._contents = None if self.files.changed() else contents
        return self._contents

    @contextmanager
    def model_bytes(self) -> Iterator[tuple[BinaryIO, int, int]]:
        """An open file, and where the model starts and ends in it. Nothing is read into memory."""
        path = self.files.files[0]
        if self._contents is not None or self.files.changed():
            content = (self._contents or {}).get(MODEL, b"")
            yield io.BytesIO(content), 0, len(content)
            return
        with path.open("rb") as file:
            start, size = 0, path.stat().st_size
            if format_of(path, [SESSION]):
                with zipfile.ZipFile(file) as archive:
                    member = archive.getinfo("onnx/0.bin")
                # It is stored uncompressed. Seeking in zipfile's own reader would read all that it skips.
                file.seek(member.header_offset + _ZIP_LENGTHS_AT)
                start = sum(struct.unpack("<HH", file.read(4))) + file.tell()
                size = member.file_size if member.compress_type == zipfile.ZIP_STORED else 0
            yield file, start, start + size

    def _read(self) -> dict[str, bytes]:
        model, *data = self.files.files
        if not format_of(model, [SESSION]):
            locations = {file.relative_to(model.parent).as_posix(): file for file in data}
            return {key: file.read_bytes() for key, file in {MODEL: model, **locations}.items()}
        with zipfile.ZipFile(model) as archive:
            index = json.loads(archive.read(_INDEX))
            self.shapes = dict(index["shapes"])
            return {key: archive.read(f"onnx/{number}.bin") for number, key in enumerate(index["files"])}

    def write_to(self, archive: zipfile.ZipFile) -> None:
        """Add the files to a session file. If they are lost, only that fact is stored."""
        contents = self.contents() or {}
        archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps({"files": [*contents], "shapes": self.shapes}))
        for number, content in enumerate(contents.values()):
            archive.writestr(zipfile.ZipInfo(f"onnx/{number}.bin"), content)
