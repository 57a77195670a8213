"""Which nodes were added, removed and changed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from operator import eq

from graphlab.analysis.tables import Report, Table
from graphlab.graph.names import input_name, is_node, output_name
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.node_mapping import Matching, match_files, match_history

_SHOWN = 40


@dataclass(frozen=True, repr=False)
class Diff(Report):
    """The names of the nodes that differ between two models, in topological order. It is false if none do.

    A node has `changed` if its type, attributes, values or inputs have, or a model input or output that it
    stands for. `reasons` says which.

    >>> s = gl.example()
    >>> _ = s.replace("relu1", "Gelu")
    >>> s.diff().changed, s.diff().reasons["relu1"]
    (['relu1'], 'is now Gelu, and was Relu')
    """

    added: list[str]
    removed: list[str]
    changed: list[str]
    reasons: dict[str, str] = field(default_factory=dict)
    _types: dict[tuple[str, str], str] = field(default_factory=dict, compare=False)

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.changed)

    def _parts(self) -> list[str | Table]:
        if not self:
            return ["No node differs."]
        kinds = {"added": self.added, "removed": self.removed, "changed": self.changed}
        rows = [
            [kind, name, self._types.get((kind, name), ""), self.reasons[name] if kind == "changed" else ""]
            for kind, names in kinds.items()
            for name in names[:_SHOWN]
        ]
        hidden = sum(map(len, kinds.values())) - len(rows)
        headline = ", ".join(f"{len(names):,} {kind}" for kind, names in kinds.items() if names)
        more = [f"And {hidden:,} more, in `added`, `removed` and `changed`."] if hidden else []
        return [headline, Table(["Change", "Node", "Type", "How"], "<<<<", rows), *more]


def matching_of(runtime: SessionRuntime, other: SessionRuntime | None) -> Matching:
    if other is not None:
        return match_files(other.graph, runtime.graph)
    history = runtime.history
    return runtime.graph.cached(
        "matching", lambda: match_history(history.original, runtime.graph, history.loaded_names())
    )


def diff(runtime: SessionRuntime, other: SessionRuntime | None = None) -> Diff:
    """Against the model as loaded, where a rename counts too; or against `other`, where names do not."""
    matching = matching_of(runtime, other)
    old, new, pairs = matching.old, matching.new, matching.pairs
    added = [name for name in matching.added if is_node(new, name)]
    reasons = {name: f"was named {was!r}" for name, was in pairs.items() if other is None and name != was}
    reasons |= _interface_changes(matching, eq if other is None else _renumbered) | matching.changed
    changed = new.sorted(name for name in reasons if is_node(new, name) and name in pairs)
    removed = [name for name in matching.removed if is_node(old, name)]
    types = {
        (kind, name): graph.records[name].type
        for kind, names, graph in (
            ("added", added, new),
            ("removed", removed, old),
            ("changed", changed, new),
        )
        for name in names
    }
    return Diff(added, removed, changed, {name: reasons[name] for name in changed}, types)


def _interface_changes(matching: Matching, alike: Callable[[str, str], bool]) -> dict[str, str]:
    """Results are not nodes to the user, so a change to one is laid on the node that feeds it."""
    old, new, pairs = matching.old, matching.new, matching.pairs
    reasons = {}
    present = {was: name for name, was in pairs.items()}
    for result in old.results:
        if result not in present and (producer := present.get(old.records[result].sources[0][0])):
            reasons[producer] = f"is no longer the output {output_name(old, result)!r}"
    for result in new.results:
        producer, name = new.records[result].sources[0][0], output_name(new, result)
        named = new.output((result, 0)).get_names()
        if result not in pairs or result in matching.changed:
            reasons[producer] = f"is now the output {name!r}"
        elif named and not alike(was := output_name(old, pairs[result]), name):
            reasons[producer] = f"is now the output {name!r}, which was named {was!r}"
    for parameter in new.parameters:
        if pairs.get(parameter) in old.parameters:
            was, name = input_name(old, pairs[parameter]), input_name(new, parameter)
            if not alike(was, name):
                reasons[parameter] = f"is now the input {name!r}, which was named {was!r}"
    return reasons


def _renumbered(old: str, new: str) -> bool:
    digits = str.maketrans("", "", "0123456789")
    return old.translate(digits) == new.translate(digits)
