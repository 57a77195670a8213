"""`Edit`, one entry of the history, and how its calls are written as Python."""

import json
import keyword
import math
from collections.abc import Callable, Iterable, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from textwrap import indent
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.build.operands import SMALL
from graphlab.edits.calls import RESULT_OF_EDIT, Call, LazyModel, QueryResult, SubgraphArgument
from graphlab.edits.registry import EDIT_OPS
from graphlab.edits.storage.stored_steps import StoredSteps
from graphlab.errors import EditError
from graphlab.opset import schema

FormatLarge = Callable[[Any], str]
"""Returns the text for a model, for an array that is too large to write inline, or for an `Edit`'s result."""

_WIDTH = 92


def format_placeholder(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return "<model>"
    return f"<{value.dtype} array {list(value.shape)}>"


@dataclass(frozen=True, eq=False, repr=False)
class Edit:
    """One entry of the history, and one undo step. `str(edit)` is the edit as Python.

    >>> s = gl.example()
    >>> _ = s.replace("relu1", "Gelu")
    >>> s.history[0].verb
    'replace'
    >>> print(s.history[0])
    s.replace("relu1", "Gelu")
    """

    verb: str
    """The name of the `Session` method, or `"transaction"`."""
    _calls: tuple[Call, ...]
    _stored: StoredSteps | None
    """None if OpenVINO could not copy the new nodes."""
    _named: dict[str, str]
    """The nodes that the calls name, each with the type that it had then."""
    _parent: "Edit | None"
    """The edit before this one."""
    _reserved: list[str] | None = None
    """The names that its new nodes avoided, if those of the model as loaded would give them other names."""
    _new_names: dict[str, bool] = field(default_factory=dict)
    """Each name that it tried for a new node, with whether it was free or reserved."""

    def _with_reserved(self, reserved: Set[str]) -> "Edit":
        """This edit for a model with other reserved names, such that its calls give the same node names."""
        if self._reserved is not None or all(
            free != (name in reserved) for name, free in self._new_names.items()
        ):
            return self
        return replace(self, _reserved=sorted(name for name, free in self._new_names.items() if not free))

    def __str__(self) -> str:
        return self._python(format_placeholder)

    def _python(self, format_large: FormatLarge, *, versions: bool = False) -> str:
        def large(value: Any) -> str:
            return format_large(self if value is RESULT_OF_EDIT else value)

        lines = [format_call(call, large, versions=versions) for call in self._calls]
        if self._calls[0].verb == "apply" and self.verb == "quantize":
            lines[0] += "  # The result of quantize."
        if len(lines) == 1 and self._reserved is None:
            return lines[0]
        options = "" if self._reserved is None else f"reserved={format_value(self._reserved)}"
        return f"with s.transaction({options}):\n" + indent("\n".join(lines), "    ")

    def __repr__(self) -> str:
        return f"<Edit {self}>" if len(self._calls) == 1 else f"<Edit {self.verb}: {len(self._calls)} calls>"


def path_to(last: Edit | None) -> list[Edit]:
    """The edits from the model as loaded up to this one."""
    path = []
    while last:
        path.append(last)
        last = last._parent
    return path[::-1]


def format_call(call: Call, format_large: FormatLarge, *, versions: bool = False) -> str:
    """With `versions`, an operator that has several is always written with its opset."""
    args = list(call.args)
    parameters = EDIT_OPS[call.verb]
    if "op" in parameters and isinstance(args[position := parameters.index("op")], str):
        # A stored edit may use an operator that the installed OpenVINO lacks.
        with suppress(EditError):
            operator = schema.operator(args[position])
            plain = len(schema.versions(operator.type)) == 1 if versions else schema.is_newest(operator)
            args[position] = operator.type if plain else operator.qualified_name
    items = [format_value(each, format_large) for each in args]
    for key, value in call.kwargs.items():
        name = key.replace("-", "_")
        usable = name.isidentifier() and not keyword.iskeyword(name)
        items.append(
            f"{name}={format_value(value, format_large)}"
            if usable
            else f"**{format_value({key: value}, format_large)}"
        )
    return wrap_items(f"s.{call.verb}(", items, ")")


def wrap_items(opening: str, items: Iterable[str], closing: str) -> str:
    items = list(items)
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    return f"{opening}\n" + "".join(indent(item, "    ") + ",\n" for item in items) + closing


def format_value(value: Any, format_large: FormatLarge = format_placeholder) -> str:
    if isinstance(value, str):
        # JSON gives double quotes, but its strings are equal to Python's only for printable text.
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else ascii(value)
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if isinstance(value, SubgraphArgument | QueryResult) and value.query:
        method, args, kwargs = value.query
        if method == "subgraph":  # The name of a block or scope stands for it.
            return format_value(args[0])
        items = [format_value(each, format_large) for each in args]
        items += [f"{key}={format_value(each, format_large)}" for key, each in kwargs.items()]
        search = wrap_items(f"s.{method}(", items, ")")
        return f"s.subgraph({search})" if isinstance(value, SubgraphArgument) and method == "find" else search
    if isinstance(value, SubgraphArgument):
        return f"s.subgraph({format_value(list(value), format_large)})"
    if (
        value is RESULT_OF_EDIT
        or isinstance(value, ov.Model | LazyModel)
        or (isinstance(value, np.ndarray) and value.size > SMALL)
    ):
        return format_large(value)
    if isinstance(value, np.ndarray):
        if not value.size:
            return f'np.zeros({list(value.shape)}, "{value.dtype.name}")'
        return wrap_items(
            "np.array(", [format_value(_shortest_decimals(value), format_large), f'"{value.dtype.name}"'], ")"
        )
    if isinstance(value, dict):
        return wrap_items(
            "{",
            (f"{format_value(k, format_large)}: {format_value(v, format_large)}" for k, v in value.items()),
            "}",
        )
    if isinstance(value, list):
        return wrap_items("[", (format_value(each, format_large) for each in value), "]")
    if isinstance(value, tuple):
        return wrap_items(
            "(", (format_value(each, format_large) for each in value), ",)" if len(value) == 1 else ")"
        )
    return repr(value)


def _shortest_decimals(array: np.ndarray) -> Any:
    """The numbers with the fewest digits that give the same array: 0.1, and not 0.10000000149011612."""
    if array.dtype.kind != "f":
        return array.tolist()
    short = np.array([float(str(each)) for each in array.reshape(-1)]).reshape(array.shape)
    return (short if short.astype(array.dtype).tobytes() == array.tobytes() else array).tolist()
