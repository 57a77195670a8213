"""Which nodes were added, removed and changed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from operator import eq

from graphlab.analysis.node_mapping import NodeMapping, match_files, match_history
from graphlab.analysis.tables import Report, Table
from graphlab.graph.names import input_name, is_node, output_name
from graphlab.runtime.model import SessionRuntime

_SHOWN = 40


@dataclass(frozen=True, repr=False)
class Diff(Report):
    """The names of the nodes that differ between two models, in topological order. It is false if none do.

    A node has `changed` if its type, attributes, values or inputs have, or if it is a model input or output
    that has changed. `reasons` says how.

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


def node_mapping(runtime: SessionRuntime, other: SessionRuntime | None) -> NodeMapping:
    if other is not None:
        return match_files(other.graph, runtime.graph)
    graph, history = runtime.graph, runtime.history
    return graph.cached("mapping", lambda: match_history(history.original, graph, history.loaded_names()))


def diff(runtime: SessionRuntime, other: SessionRuntime | None = None) -> Diff:
    """Compare with the original model, where a rename is a change, or with `other`, where it is not."""
    mapping = node_mapping(runtime, other)
    old, new, pairs = mapping.old, mapping.new, mapping.pairs
    added = [name for name in mapping.added if is_node(new, name)]
    reasons = {name: f"was named {was!r}" for name, was in pairs.items() if other is None and name != was}
    reasons |= _interface_changes(mapping, eq if other is None else _equal_without_digits) | mapping.changed
    changed = new.sorted(name for name in reasons if is_node(new, name) and name in pairs)
    removed = [name for name in mapping.removed if is_node(old, name)]
    groups = ("added", added, new), ("removed", removed, old), ("changed", changed, new)
    types = {(kind, name): graph.records[name].type for kind, names, graph in groups for name in names}
    return Diff(added, removed, changed, {name: reasons[name] for name in changed}, types)


def _interface_changes(mapping: NodeMapping, same_name: Callable[[str, str], bool]) -> dict[str, str]:
    """Users do not see Results as nodes, so a change to a Result is reported for its producer."""
    old, new, pairs = mapping.old, mapping.new, mapping.pairs
    reasons = {}
    present = {was: name for name, was in pairs.items()}
    for result in old.results:
        if result not in present and (producer := present.get(old.records[result].sources[0][0])):
            reasons[producer] = f"is no longer the output {output_name(old, result)!r}"
    for result in new.results:
        producer, name = new.records[result].sources[0][0], output_name(new, result)
        named = new.output((result, 0)).get_names()
        if result not in pairs or result in mapping.changed:
            reasons[producer] = f"is now the output {name!r}"
        elif named and not same_name(was := output_name(old, pairs[result]), name):
            reasons[producer] = f"is now the output {name!r}, which was named {was!r}"
    for parameter in new.parameters:
        if pairs.get(parameter) in old.parameters:
            was, name = input_name(old, pairs[parameter]), input_name(new, parameter)
            if not same_name(was, name):
                reasons[parameter] = f"is now the input {name!r}, which was named {was!r}"
    return reasons


def _equal_without_digits(old: str, new: str) -> bool:
    digits = str.maketrans("", "", "0123456789")
    return old.translate(digits) == new.translate(digits)
