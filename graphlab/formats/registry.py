"""The table of file formats, which serves loading, export, the Export form and the command line.

To add a format, write its reader or writer in a new file, and add a row to `FORMATS`.
"""

import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from graphlab.errors import ExportError


class Format(NamedTuple):
    """A file format. Functions are given as `module:name`, so that torch and pydantic are imported on use."""

    label: str
    suffixes: tuple[str, ...]
    read: str = ""
    """A function `(file, weights, extensions, *, mmap)` that returns `Loaded` or raises `FormatError`."""
    write: str = ""
    """A function `(graph, path, **options)`. `path` is in an empty folder, which also takes companions."""
    options: tuple[str, ...] = ()
    """The arguments of `export` that `write` takes."""
    method: str = "export"
    """The `Session` method that writes the format. Only `export` uses `write`."""
    weights: str = ""
    """The suffix of the separate weights file, for which `weights=` can name another."""
    companions: tuple[str, ...] = ()
    """Glob patterns, after the stem, of the files that are written with the main one."""
    refers_to: str = ""
    """A function `(file)` that lists the companions that belong to an existing main file."""
    takes_shapes: bool = False
    """Whether `read` takes `shapes`, and applies them while it converts. Other models are reshaped after."""
    needs_torch: bool = False
    found_in_folders: bool = True
    """Whether the suffix alone makes a file count as a model when a folder is loaded."""
    about: str = ""

    def existing_files(self, path: Path) -> list[Path]:
        """The files that writing `path` in this format may replace."""
        patterns = [glob.escape(path.name), *(glob.escape(path.stem) + end for end in self.companions)]
        return [file for pattern in patterns for file in sorted(path.parent.glob(pattern))]


_OPENVINO = "graphlab.formats.load.load:read_with_openvino"

FORMATS = {
    "ir": Format(
        "OpenVINO IR",
        (".xml",),
        read=_OPENVINO,
        write="graphlab.formats.ir.export:write_ir",
        options=("precision", "extensions"),
        weights=".bin",
        companions=(".bin",),
        refers_to="graphlab.formats.companions:of_ir",
        about="The weights go in a .bin file beside it.",
    ),
    "onnx": Format(
        "ONNX",
        (".onnx",),
        read=_OPENVINO,
        write="graphlab.formats.onnx.export:write_onnx",
        options=("precision", "opset", "extensions", "onnx_source"),
        companions=(".onnx.data",),
        refers_to="graphlab.formats.load.onnx_data:external_data_files",
        takes_shapes=True,
        needs_torch=True,
        about="A model from ONNX keeps the nodes that you did not edit.",
    ),
    "tflite": Format("TFLite", (".tflite",), read=_OPENVINO),
    "tensorflow": Format("TensorFlow", (".pb",), read=_OPENVINO, takes_shapes=True),
    "paddle": Format("Paddle", (".pdmodel",), read=_OPENVINO, weights=".pdiparams"),
    "torch": Format(
        "PyTorch source",
        (".py",),
        write="graphlab.pytorch.codegen.export:export_source",
        companions=(".safetensors",),
        refers_to="graphlab.formats.companions:of_torch_source",
        needs_torch=True,
        about="Trainable source and a .safetensors file. They need neither graphlab nor OpenVINO.",
    ),
    "hipdnn": Format(
        "hipDNN bundle",
        (".json",),
        read="graphlab.formats.hipdnn.read:read_hipdnn",
        write="graphlab.formats.hipdnn.write:export_bundle",
        options=("run",),
        companions=(".meta.json", ".tensor*.bin"),
        refers_to="graphlab.formats.companions:of_hipdnn",
        found_in_folders=False,
        about="A test case for kernel authors: the graph, its inputs and the expected outputs.",
    ),
    # Higher layers read and write the rest, so their rows name no functions.
    "session": Format(
        "Session",
        (".graphlab",),
        method="save",
        about="The model, its history and its frozen marks. gl.load opens it.",
    ),
    "script": Format(
        "Script of the edits",
        (".py",),
        method="script",
        companions=(".operand-*",),
        refers_to="graphlab.formats.companions:of_script",
        about="Python that repeats the edits on a freshly loaded model.",
    ),
    "image": Format(
        "Image", (".svg", ".png", ".pdf"), method="draw", about="SVG, PNG or PDF, by the suffix."
    ),
}
SESSION = FORMATS["session"]
READABLE = [each for each in FORMATS.values() if each.read or each is SESSION]
EXPORTABLE = [each for each in FORMATS.values() if each.write]
WRITABLE = {key: each for key, each in FORMATS.items() if each.write or each.method != "export"}


def format_of(path: str | os.PathLike[str], among: Iterable[Format]) -> Format | None:
    """The first of these formats that has the path's suffix, in any letter case."""
    return next((each for each in among if Path(path).suffix.lower() in each.suffixes), None)


def list_formats(formats: Iterable[Format]) -> str:
    """`ONNX (.onnx), TFLite (.tflite) or Paddle (.pdmodel)`."""
    *others, last = (f"{each.label} ({', '.join(each.suffixes)})" for each in formats)
    return f"{', '.join(others)} or {last}" if others else last


def check_option(path: Path, chosen: Format, option: str) -> None:
    """Raise `ExportError` unless the format takes this option of `export`."""
    if option not in chosen.options:
        supported = list_formats(each for each in EXPORTABLE if option in each.options)
        raise ExportError(f"Cannot export '{path}': the {option} option is only for {supported}.")
