"""Reading format version 1, whose session files and journals hold the model as loaded and only calls.

The calls are made again. An edit whose result has changed since then asks `Transaction.as_in_version_1`.
"""

import re
import shutil
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Sequence, Set
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import openvino as ov

from graphlab.edits.calls import Call
from graphlab.edits.history import History
from graphlab.errors import GraphlabWarning
from graphlab.formats.load.error_messages import FormatError
from graphlab.formats.load.load import read_with_openvino
from graphlab.persistence.values import ValueDecoder, expect
from graphlab.persistence.weights import with_ir_version

_FILE_NAME = re.compile(r"model-\d{1,9}\.(xml|bin)|array-\d{1,9}\.bin")
_VERBS = {
    *("remove", "replace", "insert", "add", "connect", "set_attrs", "set_value", "rename", "add_output"),
    *("remove_output", "cut", "append", "reshape", "fix_input", "fold_constants", "remove_unused", "freeze"),
    *("unfreeze", "remove_normalization", "add_normalization", "fold_normalization"),
}


class StoredCalls(NamedTuple):
    label: str
    calls: list[Call]
    """In a journal, an empty list undoes an edit of the session file that was loaded."""


class SessionFile(NamedTuple):
    model: ov.Model
    frozen: dict[str, bool]
    edits: list[StoredCalls]
    position: int
    """How many of the edits are applied. The others can be redone."""


class Decoder(ValueDecoder):
    """Each array and each model has its own files, in one folder."""

    def __init__(self, folder: Path, extensions: Sequence[Any]) -> None:
        super().__init__(self._bytes, self._model)
        self._folder, self._extensions = folder, list(extensions)
        self._used: set[str] = set()

    def edits(self, data: Any) -> list[StoredCalls]:
        return [
            StoredCalls(
                expect(expect(edit, dict, "an edit").get("label"), str, "an edit's label"),
                [self.call(call) for call in expect(edit.get("calls"), list, "an edit's list of calls")],
            )
            for edit in expect(data, list, "the list of edits")
        ]

    def call(self, data: Any) -> Call:
        call = super().call(data)
        if call.verb not in _VERBS:
            raise FormatError(f"{call.verb!r} is not an edit of format version 1")
        # Given a string, it would open that file.
        if call.verb == "append" and not (call.args and isinstance(call.args[0], ov.Model)):
            raise FormatError("the model to append is missing or malformed")
        return call

    def _model(self, data: Any) -> ov.Model:
        xml = self._file(expect(data, dict, "a model").get("file"), ".xml")
        weights = self._file(xml.with_suffix(".bin").name, ".bin")
        try:
            model = read_with_openvino(xml, weights, self._extensions, mmap=False).model
        except FormatError as error:
            raise error._wrapped(FormatError, "a model in it cannot be read: ") from error.__cause__
        return with_ir_version(model, data.get("ir_version"))

    def _bytes(self, data: dict[str, Any]) -> np.ndarray:
        file = self._file(data.get("file"), ".bin")
        content = np.fromfile(file, np.uint8)
        if zlib.crc32(content.data) != data.get("crc32"):
            raise FormatError(f"its part '{file.name}' does not match its checksum")
        return content

    def _file(self, name: Any, suffix: str) -> Path:
        if not _FILE_NAME.fullmatch(expect(name, str, "a file's name")) or not name.endswith(suffix):
            raise FormatError(f"{name[:60]!r} is not a name that its parts can have")
        # Or a small file could fill the memory by naming one array a million times.
        if name in self._used:
            raise FormatError(f"its part '{name}' is used twice")
        self._used.add(name)
        if not (self._folder / name).is_file():
            raise FormatError(f"its part '{name}' is missing")
        return self._folder / name


def read_session_file(
    archive: zipfile.ZipFile, manifest: dict[str, Any], extensions: Sequence[Any]
) -> SessionFile:
    with tempfile.TemporaryDirectory() as folder:
        wanted = [part for part in archive.infolist() if _FILE_NAME.fullmatch(part.filename)]
        if (needed := sum(part.file_size for part in wanted)) > shutil.disk_usage(folder).free:
            raise FormatError(
                f"unpacking takes {needed:,} bytes, and '{Path(folder).parent}' has less free. "
                "Set TMPDIR to a folder with more room"
            )
        archive.extractall(folder, wanted)
        decoder = Decoder(Path(folder), extensions)
        frozen = expect(manifest.get("frozen"), dict, "its list of frozen nodes")
        for locked in frozen.values():
            expect(locked, bool, "a frozen mark")
        edits = decoder.edits(manifest.get("edits"))
        if not all(edit.calls for edit in edits):
            raise FormatError("one of its edits is empty")
        position = expect(manifest.get("position"), int, "its position in the history")
        if not 0 <= position <= len(edits):
            raise FormatError("its position in the history is malformed")
        return SessionFile(decoder.model(manifest.get("model")), frozen, edits, position)


def replay(session: Any, edits: Sequence[StoredCalls], reserved: Set[str] | None = None) -> None:
    """Make the calls on a `Session`. `reserved` are the names that new nodes avoided then."""
    history: History = session._history
    for number, (label, calls) in enumerate(edits, 1):
        try:
            if not calls:
                history.undo()
                continue
            with (
                warnings.catch_warnings(action="ignore", category=GraphlabWarning),
                history.edit("repeat an edit", group=label, accepted=True, reserved=reserved),
            ):
                for call in calls:
                    getattr(session, call.verb)(*call.args, **call.kwargs)
        except Exception as error:  # The arguments in a damaged file may be anything.
            raise FormatError(f"edit {number} of {len(edits)} does not fit. {error}") from error
