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
from graphlab.formats.atomic import staged
from graphlab.formats.ir import export_ir


def script_text(history: History) -> str:
    def refuse(value: np.ndarray | ov.Model) -> str:
        what = "a graph" if isinstance(value, ov.Model) else f"an array of {value.size:,} values"
        raise ExportError(
            f"Cannot give the script as text alone: an edit needs {what}. "
            'Give a path, as in script("edits.py"), and it will be written beside that file.'
        )

    return script(history, refuse)


def write_script(history: History, path: str | os.PathLike[str], extensions: Any = ()) -> str:
    with staged(path) as temporary:
        written: list[Path] = []

        def store(value: np.ndarray | ov.Model) -> str:
            is_model = isinstance(value, ov.Model)
            file = temporary.with_name(f"{temporary.stem}_{len(written) + 1}.{'xml' if is_model else 'npy'}")
            written.append(file)
            place = f"HERE / {json.dumps(file.name, ensure_ascii=False)}"
            if isinstance(value, np.ndarray):
                np.save(file, value)
                return f"np.load({place})"
            export_ir(value, file, precision=None, extensions=extensions)
            return f"gl.load({place}).to_openvino()"

        text = script(history, store)
        temporary.write_text(text, encoding="utf-8")
    return text
