"""The .graphlab file: the edited model, and the history that led to it. docs/sessions.md has the format."""

import hashlib
import json
import os
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from graphlab.edits.edit import Edit
from graphlab.edits.history import History
from graphlab.edits.storage.snapshot import Snapshot
from graphlab.errors import ExportError, LoadError, warn
from graphlab.formats.atomic_write import destination
from graphlab.formats.folder.companions import ModelFolder, is_companion_name, is_model_name
from graphlab.formats.load.error_messages import FormatError, impostor
from graphlab.formats.load.isolated_read import core_with
from graphlab.formats.load.source_files import Source
from graphlab.formats.onnx.source import OnnxSource
from graphlab.formats.overwrite import replacing
from graphlab.formats.registry import SESSION
from graphlab.persistence import archive as parts
from graphlab.persistence import version_1
from graphlab.persistence.serialize import (
    VERSION,
    Decoder,
    edits_to,
    encode_edit,
    encode_snapshot,
    malformed_as_format_error,
)
from graphlab.persistence.values import expect, parse
from graphlab.persistence.weights import WeightsWriter

_MODEL, _WEIGHTS, _ORIGINAL, _HISTORY = "model.xml", "model.bin", "original.xml", "history.json"
_FOLDER, _COMPANIONS = "folder.json", "folder/"


class SessionFile(NamedTuple):
    history: History
    folder: ModelFolder


def stored_edits(history: History) -> list[Edit]:
    """The edits that a session file holds, in the order in which it numbers them."""
    return edits_to([history.last, *history.undone[:1], *history.checkpoints.values()], {})


def save(
    path: str | os.PathLike[str],
    history: History,
    extensions: Sequence[Any] = (),
    source: Source | None = None,
    onnx_source: OnnxSource | None = None,
    folder: ModelFolder | None = None,
) -> bool:
    """Write the file completely, or raise `ExportError` and leave an earlier one as it was.

    Returns False, with a warning, if the history cannot be stored. Such a file never replaces another.
    """
    target = destination(path)
    with replacing(target, SESSION, source) as temporary, temporary.open("wb") as file:
        try:
            with zipfile.ZipFile(file, "w") as archive:
                with archive.open(zipfile.ZipInfo(_WEIGHTS), "w", force_zip64=True) as stream:
                    weights = WeightsWriter(stream.write, temporary.parent, extensions)
                    texts = _encode(history, weights, target)
                parts.write_texts(archive, texts, weights.size)
                if onnx_source:
                    onnx_source.write_to(archive)
                if folder and folder.files:
                    _write_folder(archive, folder)
                if excess := parts.beyond_limits(archive):
                    raise ExportError(excess)
        except ExportError as error:
            raise ExportError(f"Cannot save '{target}': {error}. Nothing was written.") from error
        file.flush()
        os.fsync(file.fileno())
    return _HISTORY in texts or not (stored_edits(history) or history.checkpoints)


def _write_folder(archive: zipfile.ZipFile, folder: ModelFolder) -> None:
    names = json.dumps({"model": folder.model, "other_models": folder.other_models})
    archive.writestr(zipfile.ZipInfo(_FOLDER), names)
    for name, content in folder.files.items():
        archive.writestr(zipfile.ZipInfo(_COMPANIONS + name), content)


def _read_folder(archive: zipfile.ZipFile, file: Path) -> ModelFolder:
    if _FOLDER not in archive.namelist():
        return ModelFolder()
    try:
        with malformed_as_format_error(_FOLDER):
            stored = parse(parts.read_part(archive, _FOLDER))
            model, others = stored["model"], tuple(stored["other_models"])
            names = [n.removeprefix(_COMPANIONS) for n in archive.namelist() if n.startswith(_COMPANIONS)]
            names = [name for name in names if name]  # A ZIP program adds an entry for the folder itself.
            if not (is_model_name(model) and all(map(is_companion_name, names))):
                raise FormatError("one has a name that a model folder does not have")
            files = {name: parts.read_part(archive, _COMPANIONS + name) for name in names}
            return ModelFolder(model, files, tuple(map(str, others)))
    except (FormatError, *parts.ZIP_ERRORS) as error:
        warn(f"The tokenizer and configuration files in '{file.name}' cannot be read: {error}.")
        return ModelFolder()


def _encode(history: History, weights: WeightsWriter, target: Path) -> dict[str, str]:
    model = encode_snapshot(Snapshot.of(history.graph), weights)
    texts = {_MODEL: model.pop("xml")}
    numbers = {edit: number for number, edit in enumerate(stored_edits(history))}
    if numbers or history.checkpoints:
        try:
            original = encode_snapshot(history.loaded, weights)
            stored = {
                "original": original,
                "edits": [encode_edit(edit, numbers, weights) for edit in numbers],
                "current": history.last and numbers[history.last],
                "redo": numbers[history.undone[0]] if history.undone else None,
                "checkpoints": {name: edit and numbers[edit] for name, edit in history.checkpoints.items()},
            }
            texts |= {_ORIGINAL: original.pop("xml"), _HISTORY: json.dumps(stored)}
        except ExportError as error:
            if target.exists():
                raise ExportError(
                    f"the history and checkpoints cannot be stored ({error}), and the existing file may have "
                    "some. Save under a new name, which keeps the edited model"
                ) from error
            warn(f"'{target.name}' gets the edited model, but not its history and checkpoints: {error}.")
    checksum = (
        _checksum(*(texts[name].encode() for name in (_ORIGINAL, _HISTORY))) if _HISTORY in texts else None
    )
    manifest = {"format": parts.FORMAT, "version": VERSION, "model": model, "history_sha256": checksum}
    return texts | {parts.MANIFEST: json.dumps(manifest)}


def _checksum(original: bytes, history: bytes) -> str:
    digest = hashlib.sha256(original)
    digest.update(history)
    return digest.hexdigest()


def load(file: Path, extensions: Sequence[Any] = ()) -> SessionFile | version_1.SessionFile:
    """Read the file, running no code from it, or raise `LoadError`."""
    try:
        if problem := impostor(file):
            raise FormatError(f"it is {problem}")
        with zipfile.ZipFile(file) as archive:
            manifest = parts.read_manifest(archive, file)
            version = expect(manifest.get("version"), int, "its version")
            if version > VERSION:
                raise FormatError(
                    f"a newer graphlab saved it, in version {version} of the format, and this one reads up "
                    f"to version {VERSION}. Upgrade graphlab"
                )
            if version == 1:
                return version_1.read_session_file(archive, manifest, extensions)
            if version < 1:
                raise FormatError("its version is malformed")
            return SessionFile(_decode(archive, manifest, extensions, file), _read_folder(archive, file))
    except FormatError as error:
        raise error._wrapped(LoadError, f"Cannot load '{file}': ") from error
    except parts.ZIP_ERRORS as error:
        raise LoadError(
            f"Cannot load '{file}': it is damaged or cut short, or is not a graphlab session ({error})."
        ) from error
    except OSError as error:
        raise LoadError(f"Cannot load '{file}': {error.strerror or error}.") from error


def _decode(
    archive: zipfile.ZipFile, manifest: dict[str, Any], extensions: Sequence[Any], file: Path
) -> History:
    decoder = Decoder(parts.read_tensor(archive, _WEIGHTS), core_with(extensions))
    snapshot = decoder.snapshot(manifest.get("model"), parts.read_part(archive, _MODEL))
    with malformed_as_format_error("its description of the model"):
        graph = snapshot.new_graph()
    if checksum := manifest.get("history_sha256"):
        try:
            original, text = (parts.read_part(archive, name) for name in (_ORIGINAL, _HISTORY))
            if _checksum(original, text) != checksum:
                raise FormatError("it does not match its checksum")
            with malformed_as_format_error("it"):
                stored = parse(text)
                edits: dict[int | None, Edit | None] = {None: None}
                for number, data in enumerate(stored["edits"]):
                    edits[number] = decoder.edit(data, edits[data["parent"]])
                history = History(graph, decoder.snapshot(stored["original"], original))
                checkpoints = {name: edits[number] for name, number in stored["checkpoints"].items()}
                history.resume(edits[stored["current"]], edits[stored["redo"]], checkpoints)
            return history
        except (FormatError, *parts.ZIP_ERRORS) as error:
            warn(
                f"The history of '{file.name}' cannot be read: {error}. The edited model is complete, but it "
                "opens without undo and checkpoints."
            )
    return History(graph, snapshot)
