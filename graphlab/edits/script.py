"""The history as a readable Python module."""

from textwrap import indent

from graphlab.edits.edit import FormatLarge, format_value, wrap_items
from graphlab.edits.history import History

_EXPECT = '''\
def expect(s, types):
    """Stop before the first edit if this is not the model that the edits were made for."""
    for name, wanted in types.items():
        if s[name].type != wanted:
            raise gl.EditError(f"This script expects {name!r} to be a {wanted}, but it is a {s[name].type}.")
'''


def script(history: History, format_large: FormatLarge, here: str = "Path(__file__).parent") -> str:
    """The source of a module that defines `edit(s)`. `format_large` may use `HERE`, the folder `here`."""
    files: list[str] = []

    def reference(value: object) -> str:
        files.append(format_large(value))
        return files[-1]

    lines = [edit._python(reference, versions=True) for edit in history.edits] or ["pass"]
    loaded = history.original.records
    mentioned = (loaded[name] for edit in history.edits for name in edit._named if name in loaded)
    named = {record.name: record.type for record in mentioned if record.type != "Result"}
    if named:
        lines.insert(0, wrap_items("expect(", ["s", format_value(named)], ")"))
    body = indent("\n".join(lines), "    ")
    imports = [
        *(["from pathlib import Path\n"] if files else []),
        *(["import graphlab as gl"] if named or files else []),
        *(["import numpy as np"] if "np." in body else []),
        *([f"\nHERE = {here}"] if files else []),
    ]
    heading = '"""Edits made with graphlab. Call edit(session), or run: graphlab apply THIS_FILE MODEL OUT"""'
    parts = ["\n\n".join(filter(None, [heading, "\n".join(imports)])) + "\n", f"def edit(s):\n{body}\n"]
    return "\n\n".join([*parts, *([_EXPECT] if named else [])])
