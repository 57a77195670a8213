"""Edits as JSON, with arrays and models in files of one folder. Session files and journals share it."""

import json
import math
import re
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.calls import Call, SubgraphArgument
from graphlab.edits.edit import Edit
from graphlab.edits.registry import EDIT_OPS
from graphlab.errors import ExportError
from graphlab.formats.ir.export import upgrade, write_checked
from graphlab.formats.load.error_messages import FormatError
from graphlab.formats.load.isolated_read import extension_list
from graphlab.formats.load.load import read_with_openvino

Recorded = tuple[str, Sequence[Call]]
"""An edit as it is stored: its label and its calls."""

FILE_NAME = re.compile(r"model-\d{1,9}\.(xml|bin)|array-\d{1,9}\.bin")
MAX_DEPTH = 80
_DTYPE = re.compile(r"[<>|]([biuf][1248]|[US][1-9]\d{0,5})")


def recorded(edits: Iterable[Edit | Recorded]) -> list[Recorded]:
    return [(edit.verb, edit._calls) if isinstance(edit, Edit) else edit for edit in edits]


def parse(text: bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FormatError("its list of edits is not valid JSON") from error


def expect(value: Any, kind: type, what: str) -> Any:
    """The value, if it has exactly that JSON type."""
    if type(value) is not kind:
        raise FormatError(f"{what} is missing or malformed")
    return value


class Encoder:
    """Turns calls into JSON values, and writes what is too large for JSON into `folder`."""

    def __init__(self, folder: Path, extensions: Any = ()) -> None:
        self.folder = folder
        self.files: list[Path] = []
        self._extensions = extensions

    def call(self, call: Call) -> dict[str, Any]:
        return {
            "verb": call.verb,
            "args": [self._value(value) for value in call.args],
            "kwargs": {key: self._value(value) for key, value in call.kwargs.items()},
        }

    def model(self, model: ov.Model) -> dict[str, Any]:
        xml = self.folder / f"model-{len(self.files)}.xml"
        self.files += [xml, xml.with_suffix(".bin")]
        copy = model.clone()
        version = 10 if upgrade(copy) else 11 if copy.has_rt_info("version") else None
        if problem := write_checked(copy, xml, self._extensions):
            raise ExportError(problem)
        return {"file": xml.name, "ir_version": version}

    def _array(self, array: np.ndarray) -> dict[str, Any]:
        if not _DTYPE.fullmatch(array.dtype.str):
            raise ExportError(f"an edit holds an array of {array.dtype}, which cannot be stored")
        file = self.folder / f"array-{len(self.files)}.bin"
        self.files.append(file)
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        file.write_bytes(data)
        return {
            "file": file.name,
            "dtype": array.dtype.str,
            "shape": [*array.shape],
            "crc32": zlib.crc32(data),
        }

    def _value(self, value: Any) -> Any:
        match value:
            case np.ndarray():
                return {"array": self._array(value)}
            case np.generic():
                return self._value(value.item())
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | bool() | int() | float() | str():
                return value
            case list():
                return [self._value(item) for item in value]
            case tuple():
                return {"tuple": [self._value(item) for item in value]}
            case dict() if all(isinstance(key, str) for key in value):
                return {"dict": {key: self._value(item) for key, item in value.items()}}
            case SubgraphArgument():
                return {"subgraph": list(value.names)}
            case ov.Model():
                return {"model": self.model(value)}
        raise ExportError(f"an edit holds a {type(value).__name__}, which cannot be stored")


class Decoder:
    """The inverse of `Encoder`, for data that may be anything. It raises only `FormatError` and `OSError`."""

    def __init__(self, folder: Path, extensions: Any = ()) -> None:
        self._folder = folder
        self._extensions = extension_list(extensions)
        self._used: set[str] = set()

    def edits(self, data: Any) -> list[Recorded]:
        edits: list[Recorded] = []
        for edit in expect(data, list, "the list of edits"):
            label = expect(expect(edit, dict, "an edit").get("label"), str, "an edit's label")
            calls = [self._call(call) for call in expect(edit.get("calls"), list, "an edit's list of calls")]
            edits.append((label, calls))
        return edits

    def model(self, data: Any) -> ov.Model:
        xml = self._file(expect(data, dict, "a model").get("file"), ".xml")
        weights = self._file(xml.with_suffix(".bin").name, ".bin")
        try:
            model = read_with_openvino(xml, weights, self._extensions, mmap=False).model
        except FormatError as error:
            raise error._wrapped(FormatError, "a model in it cannot be read: ") from error.__cause__
        if data.get("ir_version") == 10:
            model.set_rt_info(10, "version")
        elif data.get("ir_version") is None and model.has_rt_info("version"):
            del model.get_rt_info()["version"]
        return model

    def _call(self, data: Any) -> Call:
        verb = expect(expect(data, dict, "a call").get("verb"), str, "a call's verb")
        if verb not in EDIT_OPS:
            raise FormatError(f"{verb[:60]!r} is not an edit that this version of graphlab knows")
        args = expect(data.get("args"), list, f"the argument list of {verb}")
        kwargs = expect(data.get("kwargs"), dict, f"the keyword list of {verb}")
        call = Call(verb, tuple(self._value(args, 0)), self._value({"dict": kwargs}, 0))
        # Given a string, it would open that file.
        if verb == "append" and not (call.args and isinstance(call.args[0], ov.Model)):
            raise FormatError("the model to append is missing or malformed")
        return call

    def _file(self, name: Any, suffix: str) -> Path:
        if not FILE_NAME.fullmatch(expect(name, str, "a file's name")) or not name.endswith(suffix):
            raise FormatError(f"{name[:60]!r} is not a name that its parts can have")
        # Or a small file could fill the memory by naming one array a million times.
        if name in self._used:
            raise FormatError(f"its part '{name}' is used twice")
        self._used.add(name)
        if not (self._folder / name).is_file():
            raise FormatError(f"its part '{name}' is missing")
        return self._folder / name

    def _array(self, data: dict[str, Any]) -> np.ndarray:
        file = self._file(data.get("file"), ".bin")
        dtype = expect(data.get("dtype"), str, "an array's type")
        shape = [expect(axis, int, "an array's shape") for axis in expect(data.get("shape"), list, "a shape")]
        content = np.fromfile(file, np.uint8)
        if zlib.crc32(content.data) != data.get("crc32"):
            raise FormatError(f"its part '{file.name}' does not match its checksum")
        if not _DTYPE.fullmatch(dtype) or min(shape, default=0) < 0:
            raise FormatError(f"its part '{file.name}' has a type or shape that no array has")
        try:
            return content.view(dtype).reshape(shape)
        except (TypeError, ValueError, OverflowError) as error:
            raise FormatError(f"its part '{file.name}' does not fit its type and shape") from error

    def _value(self, data: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise FormatError(f"an argument is nested more than {MAX_DEPTH} deep")
        if isinstance(data, list):
            return [self._value(item, depth + 1) for item in data]
        if not isinstance(data, dict):
            return data
        match [*data.items()]:
            case [("float", "nan" | "inf" | "-inf" as text)]:
                return float(text)
            case [("tuple", list() as items)]:
                return tuple(self._value(items, depth))
            case [("dict", dict() as items)]:
                return {key: self._value(item, depth + 1) for key, item in items.items()}
            case [("subgraph", list() as names)]:
                return SubgraphArgument(tuple(expect(name, str, "a node's name") for name in names))
            case [("array", dict() as array)]:
                return self._array(array)
            case [("model", model)]:
                return self.model(model)
        raise FormatError("an argument is of no known kind")
