"""The history as Python, written as a person would write it."""

import json
import keyword
import math
from collections.abc import Callable, Iterable
from textwrap import indent
from typing import TYPE_CHECKING, Any

import numpy as np
import openvino as ov

from graphlab.edits.build.operands import SMALL
from graphlab.edits.edit import Call, QueryResult, SubgraphArgument
from graphlab.opset import schema

if TYPE_CHECKING:
    from graphlab.edits.history import History

SpellLarge = Callable[[np.ndarray | ov.Model], str]

_WIDTH = 92
_OP_POSITION = {"replace": 1, "insert": 1, "add": 0}
_EXPECT = '''\
def expect(s, types):
    """Stop before the first edit if this is not the model that the edits were made for."""
    for name, wanted in types.items():
        if s[name].type != wanted:
            raise gl.EditError(f"This script expects {name!r} to be a {wanted}, but it is a {s[name].type}.")
'''


def script(history: "History", spell_large: SpellLarge, here: str = "Path(__file__).parent") -> str:
    """The source of a module that defines `edit(s)`. `spell_large` may use `HERE`, the folder `here`."""
    files: list[str] = []

    def note(value: np.ndarray | ov.Model) -> str:
        files.append(spell_large(value))
        return files[-1]

    lines = [edit._python(note) for edit in history.edits] or ["pass"]
    loaded = history.original.records
    named: dict[str, str] = {}
    for edit in history.edits:
        named |= {name: loaded[name].type for name in edit._named if name in loaded}
    named = {name: kind for name, kind in named.items() if kind != "Result"}
    if named:
        lines.insert(0, _wrap("expect(", ["s", _spell(named, spell_large)], ")"))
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


def format_call(call: Call, spell_large: SpellLarge) -> str:
    args = list(call.args)
    if (position := _OP_POSITION.get(call.verb)) is not None and isinstance(args[position], str):
        operator = schema.operator(args[position])
        args[position] = operator.type if schema.is_newest(operator) else operator.qualified_name
    items = [_spell(each, spell_large) for each in args]
    for key, value in call.kwargs.items():
        plain = key.replace("-", "_")
        usable = plain.isidentifier() and not keyword.iskeyword(plain)
        items.append(
            f"{plain}={_spell(value, spell_large)}" if usable else f"**{_spell({key: value}, spell_large)}"
        )
    return _wrap(f"s.{call.verb}(", items, ")")


def _wrap(opening: str, items: Iterable[str], closing: str) -> str:
    items = list(items)
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    return f"{opening}\n" + "".join(f"{_indented(item)},\n" for item in items) + closing


def _indented(text: str) -> str:
    return "    " + text.replace("\n", "\n    ")


def _spell(value: Any, spell_large: SpellLarge) -> str:
    if isinstance(value, str):
        # JSON's double quotes are Python's too, but only printable text means the same in both.
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else ascii(value)
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if isinstance(value, SubgraphArgument | QueryResult) and value.query:
        method, args, kwargs = value.query
        items = [_spell(each, spell_large) for each in args]
        items += [f"{key}={_spell(each, spell_large)}" for key, each in kwargs.items()]
        search = _wrap(f"s.{method}(", items, ")")
        return f"s.subgraph({search})" if isinstance(value, SubgraphArgument) and method == "find" else search
    if isinstance(value, SubgraphArgument):
        return f"s.subgraph({_spell(list(value), spell_large)})"
    if isinstance(value, ov.Model) or (isinstance(value, np.ndarray) and value.size > SMALL):
        return spell_large(value)
    if isinstance(value, np.ndarray):
        if not value.size:
            return f'np.zeros({list(value.shape)}, "{value.dtype.name}")'
        return _wrap("np.array(", [_spell(_short(value), spell_large), f'"{value.dtype.name}"'], ")")
    if isinstance(value, dict):
        return _wrap(
            "{", (f"{_spell(k, spell_large)}: {_spell(v, spell_large)}" for k, v in value.items()), "}"
        )
    if isinstance(value, list):
        return _wrap("[", (_spell(each, spell_large) for each in value), "]")
    if isinstance(value, tuple):
        return _wrap("(", (_spell(each, spell_large) for each in value), ",)" if len(value) == 1 else ")")
    return repr(value)


def _short(array: np.ndarray) -> Any:
    """The numbers with the fewest digits that give the same array: 0.1, and not 0.10000000149011612."""
    if array.dtype.kind != "f":
        return array.tolist()
    short = np.array([float(str(each)) for each in array.reshape(-1)]).reshape(array.shape)
    return (short if short.astype(array.dtype).tobytes() == array.tobytes() else array).tolist()
