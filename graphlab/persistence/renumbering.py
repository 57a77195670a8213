"""Journalled edits that were made after an export over the loaded file, as edits to the exported file.

A new node avoids the names that its model was loaded with. The session that exported keeps avoiding those
of the earlier file, so a session on the later file may call the same new node `Clamp_3` and not `Clamp_1`.
"""

import warnings
from collections.abc import Collection, Iterable
from typing import Any

from graphlab.edits.steps import Attach
from graphlab.edits.transaction import Transaction
from graphlab.errors import GraphlabWarning
from graphlab.graph.graph import NodeRecord
from graphlab.graph.handles import Node
from graphlab.graph.names import input_name
from graphlab.persistence.serialize import Recorded, recorded


def renumbered(source: Any, edits: Iterable[Recorded], reserved: Collection[str]) -> list[Recorded]:
    """The edits, with a `rename` wherever a new node would not get the name that later edits know it by."""
    then, now = source._as_loaded(), source._as_loaded()
    then._graph.reserved = set(reserved)
    with warnings.catch_warnings(action="ignore", category=GraphlabWarning):
        for label, calls in edits:
            with (
                then._history.edit("repeat an edit", group=label, accepted=True) as first,
                now._history.edit("repeat an edit", group=label, accepted=True) as second,
            ):
                for call in calls:
                    starts = len(first.steps), len(second.steps)
                    for session in (then, now):
                        session._replay([(label, [call])])
                    pairs = zip(_new_nodes(first, starts[0]), _new_nodes(second, starts[1]), strict=True)
                    _rename(then, now, [(wanted, got) for wanted, got in pairs if wanted.name != got.name])
    return recorded(now._history.edits)


def _new_nodes(tx: Transaction, start: int) -> list[NodeRecord]:
    made = (step.record for step in tx.steps[start:] if isinstance(step, Attach))
    return [each for each in made if each.type != "Result" and tx.graph.records.get(each.name) is each]


def _rename(then: Any, now: Any, pairs: list[tuple[NodeRecord, NodeRecord]]) -> None:
    graph = now._graph
    while pairs:
        # One of the others may still hold the name.
        wanted, got = min(pairs, key=lambda pair: pair[0].name in graph.records)
        pairs.remove((wanted, got))
        now.rename(Node(graph, got.name), wanted.name)
        if got.name in graph.parameters and (name := input_name(then._graph, wanted.name)) != got.name:
            now.rename(Node(graph, got.name), name)
