"""A script, with the large arrays and the graphs that it needs in files beside it."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.history import History
from graphlab.edits.script import script
from graphlab.errors import ExportError
from graphlab.formats.atomic_write import destination, staged
from graphlab.formats.ir.export import export_ir


def script_text(history: History) -> str:
    def reject(value: np.ndarray | ov.Model) -> str:
        what = "a graph" if isinstance(value, ov.Model) else f"an array of {value.size:,} values"
        raise ExportError(
            f"Cannot give the script as text alone: an edit needs {what}. "
            'Give a path, as in script("edits.py"), and it will be written beside that file.'
        )

    return script(history, reject)


def side_file(stem: str, number: int, value: np.ndarray | ov.Model) -> str:
    """A name that is unlikely to overwrite one of the user's files, as `model_1.xml` could."""
    return f"{stem}.operand-{number}.{'npy' if isinstance(value, np.ndarray) else 'xml'}"


def read_expression(file: str) -> str:
    """The expression that reads a side file."""
    place = f"HERE / {json.dumps(file, ensure_ascii=False)}"
    return f"np.load({place})" if file.endswith(".npy") else f"gl.load({place}).to_openvino()"


def write_script(history: History, path: str | os.PathLike[str], extensions: Any = ()) -> str:
    if destination(path).suffix.lower() != ".py":
        raise ExportError(f"Cannot write the script to '{path}': the name must end in .py.")
    with staged(path) as temporary:
        written: list[Path] = []

        def store(value: np.ndarray | ov.Model) -> str:
            written.append(file := temporary.with_name(side_file(temporary.stem, len(written) + 1, value)))
            if isinstance(value, np.ndarray):
                np.save(file, value)
            else:
                export_ir(value, file, precision=None, extensions=extensions)
            return read_expression(file.name)

        text = script(history, store)
        temporary.write_text(text, encoding="utf-8")
    return text
