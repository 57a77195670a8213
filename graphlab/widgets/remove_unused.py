"""Cutting and tidying from a button, with a word on what was left as it was."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from graphlab.graph.handles import Tensor
from graphlab.graph.names import input_name, tensor_name
from graphlab.text import join_names
from graphlab.widgets.notifications import Message

if TYPE_CHECKING:
    from graphlab.session import Session


class _Idle(Exception):
    """Rolls back an edit that changed nothing."""


def tidy(session: "Session", what: str, verb: Callable[[], None], nothing: str) -> Message | None:
    """If the verb finds nothing to do, the history and what can be redone stay as they are."""
    try:
        with session._history.edit(what) as tx:
            verb()
            if not tx.steps:
                raise _Idle
    except _Idle:
        return Message("good", nothing)
    return None


def cut(session: "Session", starts: list[Tensor], ends: list[Tensor] | None = None) -> Message | None:
    """Says why an earlier input is still there."""
    graph = session._graph
    others = set(graph.parameters) - {each._ref[0] for each in starts}
    session.cut(inputs=starts, outputs=ends)
    if not (kept := [name for name in graph.parameters if name in others]):
        return None
    fresh = [name for name in graph.parameters if name not in others]
    below = {*fresh, *graph.downstream(fresh)}
    around = {*kept, *graph.downstream(kept)} - below
    bypasses = (
        f"{name!r} reads {tensor_name(graph, ref)!r}, which bypasses the cut"
        for name in graph.sorted(below)
        for ref in graph.records[name].sources
        if ref[0] in around
    )
    names = join_names(input_name(graph, name) for name in kept)
    who = f"The inputs {names} stay" if kept[1:] else f"The input {names} stays"
    return Message("warning", f"{who}: {next(bypasses, 'an output is reached without passing the cut')}.")
