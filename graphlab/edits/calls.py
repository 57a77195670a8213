"""A recorded call of a `Session` method, and the arguments that stand for several nodes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import openvino as ov

RESULT_OF_EDIT = object()
"""As the argument of `apply`: the state after the edit. A script gets that from a session file."""


class LazyModel:
    """A model that is read or cloned only when it is needed."""

    def __init__(self, make: Callable[[], ov.Model]) -> None:
        self._make = make

    def new(self) -> ov.Model:
        """A copy that the caller may change. It shares the weights."""
        return self._make()

    @classmethod
    def new_of_each(cls, models: Sequence[Any]) -> list[ov.Model]:
        """`new()` of each of these models of this class. A subclass may have a faster way."""
        return [model.new() for model in models]


class Query(NamedTuple):
    """A call of `find` or `between` that gives the same nodes. Scripts show it; files store the names."""

    method: str
    args: tuple[str, ...]
    kwargs: dict[str, str]


class QueryResult(list[str]):
    """The names of all nodes that one query returns."""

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
    an `ov.Model` or `LazyModel`, a `SubgraphArgument`, or `RESULT_OF_EDIT`.
    """

    verb: str
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
