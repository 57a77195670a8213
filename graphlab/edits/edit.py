"""The record of an edit, from which undo, the script, the session file and the journal all come."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from textwrap import indent
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import openvino as ov

if TYPE_CHECKING:
    from graphlab.edits.steps import Step

VERBS = frozenset(
    {
        *("remove", "replace", "insert", "add", "connect", "set_attrs", "set_value", "rename"),
        *("add_output", "remove_output", "cut", "append", "reshape", "fix_input"),
        *("fold_constants", "remove_unused", "freeze", "unfreeze"),
        *("remove_normalization", "add_normalization", "fold_normalization"),
    }
)
"""The `Session` methods that a `Call` may name. Nothing else is ever replayed from a file."""


class Query(NamedTuple):
    """A call of `find` or `between` that gives the same nodes. Scripts show it; files store the names."""

    method: str
    args: tuple[str, ...]
    kwargs: dict[str, str]


class QueryResult(list[str]):
    """A list of nodes' names, all that one query gives."""

    def __init__(self, names: list[str], query: Query) -> None:
        super().__init__(names)
        self.query = query


@dataclass(frozen=True)
class SubgraphArgument:
    """A `Subgraph` as an argument: its nodes' names."""

    names: tuple[str, ...]
    query: Query | None = field(default=None, compare=False)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)


@dataclass(frozen=True, eq=False)
class Call:
    """One call of a `Session` method.

    Arguments are plain data: None, bool, int, float, str, list, tuple, dict with str keys, a NumPy array,
    an `ov.Model` or a `SubgraphArgument`.
    """

    verb: str
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)


def _describe(value: Any) -> str:
    if isinstance(value, ov.Model):
        return "<model>"
    return f"<{value.dtype} array {list(value.shape)}>"


@dataclass(frozen=True, eq=False, repr=False)
class Edit:
    """One entry of the history, and one undo. `str(edit)` is the edit as Python.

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
    _steps: tuple["Step", ...]
    _named: dict[str, str]
    """The nodes that the calls name, each with the type that it had then."""
    _reach: int

    def __str__(self) -> str:
        return self._python(_describe)

    def _python(self, spell_large: Callable[[np.ndarray | ov.Model], str]) -> str:
        from graphlab.edits.script import format_call

        lines = [format_call(call, spell_large) for call in self._calls]
        if len(lines) == 1:
            return lines[0]
        return "with s.transaction():\n" + indent("\n".join(lines), "    ")

    def __repr__(self) -> str:
        return f"<Edit {self}>" if len(self._calls) == 1 else f"<Edit {self.verb}: {len(self._calls)} calls>"
