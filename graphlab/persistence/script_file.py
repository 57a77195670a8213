"""A script, with the large arrays and the graphs that it needs in files beside it."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from graphlab.edits.calls import LazyModel
from graphlab.edits.edit import Edit
from graphlab.edits.history import History
from graphlab.edits.script import script
from graphlab.errors import ExportError
from graphlab.formats.atomic_write import destination
from graphlab.formats.ir.export import export_ir
from graphlab.formats.load.source_files import Source
from graphlab.formats.overwrite import replacing
from graphlab.formats.registry import FORMATS
from graphlab.persistence import session_file


def script_text(history: History) -> str:
    def reject(value: Any) -> str:
        what = f"an array of {value.size:,} values" if isinstance(value, np.ndarray) else "a graph"
        raise ExportError(
            f"Cannot give the script as text alone: an edit needs {what}. "
            'Give a path, as in script("edits.py"), and it will be written beside that file.'
        )

    return script(history, reject)


def side_file(stem: str, number: int, value: Any) -> str:
    """A name that is unlikely to overwrite one of the user's files, as `model_1.xml` could."""
    suffix = "npy" if isinstance(value, np.ndarray) else "graphlab" if isinstance(value, Edit) else "xml"
    return f"{stem}.operand-{number}.{suffix}"


def read_expression(file: str) -> str:
    """The expression that reads a side file."""
    place = f"HERE / {json.dumps(file, ensure_ascii=False)}"
    if file.endswith(".npy"):
        return f"np.load({place})"
    return f"gl.load({place})" + (".to_openvino()" if file.endswith(".xml") else "")


def write_script(
    history: History, path: str | os.PathLike[str], extensions: Any = (), source: Source | None = None
) -> str:
    if destination(path).suffix.lower() != ".py":
        raise ExportError(f"Cannot write the script to '{path}': the name must end in .py.")
    with replacing(path, FORMATS["script"], source) as temporary:
        written: list[Path] = []

        def store(value: Any) -> str:
            written.append(file := temporary.with_name(side_file(temporary.stem, len(written) + 1, value)))
            if isinstance(value, np.ndarray):
                np.save(file, value)
            elif isinstance(value, Edit):
                session_file.save(file, History(history.graph_at(value)), extensions)
            else:
                export_ir(
                    value.new() if isinstance(value, LazyModel) else value,
                    file,
                    precision=None,
                    extensions=extensions,
                )
            return read_expression(file.name)

        text = script(history, store)
        temporary.write_text(text, encoding="utf-8")
    return text
