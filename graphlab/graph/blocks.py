"""The repeated units of a network: a transformer's layers, or a CNN's residual blocks.

Blocks are found from the wiring. Where a numbered scope holds a block, the block is that scope. A network
without skip connections has the items of its module lists as blocks, or else its separable convolutions, or
else the sequences of operators that repeat.
"""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from graphlab.graph.graph import Graph
from graphlab.graph.names import resolve_name
from graphlab.graph.repeats import MIN_BLOCK, repeated_ranges
from graphlab.graph.residuals import Residual, data_sources, has_attention, is_layer, residual_blocks
from graphlab.graph.scopes import common_scope, enclosing_scopes, scope_members, scopes, scopes_named
from graphlab.graph.traversal import boundary, reachable
from graphlab.opset.traits import ACTIVATIONS, ELEMENTWISE

PREFIX = "block "
"""A block without a scope is named after one of its nodes. A number would change when a block is removed."""
SCOPE, REPEATED = "scope", "Repeated block"
_AFTER_LAYER = ELEMENTWISE | ACTIVATIONS | {"BatchNormInference"}
_NUMBERED = re.compile(r".*\d[a-z]?")


class Block(NamedTuple):
    name: str
    names: list[str]
    """The nodes in topological order, with the constants that only they consume."""
    kind: str
    """`SCOPE`, or for a block that was found from the wiring alone, what it is in words."""


def blocks(graph: Graph) -> list[Block]:
    """The blocks of the top level in topological order. No two share a node."""
    return graph.cached("blocks", lambda: _find(graph))


def _find(graph: Graph) -> list[Block]:
    if not any(is_layer(graph, name) for name in graph.records):
        return []
    residuals = residual_blocks(graph)
    scope_of = _scopes_of(graph, residuals)
    paths = _with_siblings(graph, set(scope_of.values())) if residuals else _listed_scopes(graph)
    paths = {path for path in paths if paths.isdisjoint(enclosing_scopes(path)[:-1])}
    members = scope_members(graph) if paths else {}
    found = [Block(name, members[path], SCOPE) for path, name in _short_names(graph, paths).items()]
    taken = {name for block in found for name in block.names}
    unnamed = [
        Block(
            each.join, each.names, "Attention block" if has_attention(graph, each.names) else "Residual block"
        )
        for each in residuals
        if taken.isdisjoint(each.names)
    ]
    if not found and not unnamed:
        unnamed = [
            Block(names[0], names, "Separable convolution") for names in _separable_convolutions(graph)
        ]
        unnamed = unnamed or [Block(names[0], names, REPEATED) for names in _repeats(graph)]
    taken.update(name for block in unnamed for name in block.names)
    found += [
        Block(PREFIX + key, _with_own_producers(graph, names, taken), kind) for key, names, kind in unnamed
    ]
    data, position = data_sources(graph), graph.position()
    return sorted(found, key=lambda block: position[next(n for n in reversed(block.names) if n in data)])


def _layers(graph: Graph, path: str) -> int:
    return sum(is_layer(graph, name) for name in scope_members(graph)[path])


def _parent(path: str) -> str:
    return path.rpartition(".")[0]


def _is_listed(path: str) -> bool:
    return path.rpartition(".")[2].isdecimal()


def _scopes_of(graph: Graph, residuals: list[Residual]) -> dict[Residual, str]:
    """For each residual block that has one, the innermost numbered scope with its layers and its Add."""
    scope_of = scopes(graph)
    around = {
        block: enclosing_scopes(
            common_scope({scope_of[n] for n in block.names if n == block.join or is_layer(graph, n)})
        )
        for block in residuals
    }
    held = Counter(path for paths in around.values() for path in paths)
    lists = Counter(_parent(path) for path in held if _is_listed(path))
    found = {}
    for block, paths in around.items():
        numbered = [path for path in paths if _NUMBERED.fullmatch(path)]
        for path in [*numbered[-1:], *paths[-1:]]:
            is_alone = held[path] == 1 and (_is_listed(path) or _is_whole(graph, path, block))
            is_part = lists[_parent(path)] > 1 or (path == paths[-1] and held[path] < len(residuals))
            if is_alone or (_is_listed(path) and is_part):
                found[block] = path
                break
    return found


def _is_whole(graph: Graph, path: str, block: Residual) -> bool:
    """Whether the scope has no layers but the block's. It may otherwise be a whole network."""
    return _layers(graph, path) == sum(is_layer(graph, name) for name in block.names)


def _with_siblings(graph: Graph, paths: set[str]) -> set[str]:
    """Adds the items of the same lists that have as many layers. One with a stride has no skip connection."""
    sizes = {(_parent(path), _layers(graph, path)) for path in paths if _is_listed(path)}
    parents = {parent for parent, _ in sizes}
    listed = (path for path in (scope_members(graph) if sizes else ()) if _parent(path) in parents)
    return paths | {p for p in listed if _is_listed(p) and (_parent(p), _layers(graph, p)) in sizes}


def _listed_scopes(graph: Graph) -> set[str]:
    """The items of all lists in which several items have layers."""
    data, lists = data_sources(graph), defaultdict(list)
    for path, names in scope_members(graph).items():
        inside = [name for name in names if name in data] if _is_listed(path) else []
        layers = sum(is_layer(graph, name) for name in inside)
        if layers > 1 or (layers and len(inside) > 2):
            lists[_parent(path)].append(path)
    return {path for items in lists.values() if len(items) > 1 for path in items}


def _short_names(graph: Graph, paths: set[str]) -> dict[str, str]:
    """The paths without as much of their common start as can go, as in `layers.20`."""

    def stands_for(text: str, path: str) -> bool:
        return scopes_named(graph, text) == [path] and not resolve_name(graph, text)

    start = common_scope({_parent(path) for path in paths}) if paths else ""
    for length in range(len(enclosing_scopes(start)), 0, -1):
        endings = {path: path.split(".", length)[-1] for path in paths}
        if all(not text[0].isdecimal() and stands_for(text, path) for path, text in endings.items()):
            return endings
    # A node or a tensor may have the whole path as its name.
    return {path: path if stands_for(path, path) else PREFIX + path for path in paths}


def _separable_convolutions(graph: Graph) -> list[list[str]]:
    """Each depthwise convolution with the convolution after it, and the bias and activation of both."""
    data, records = data_sources(graph), graph.records

    def following(name: str) -> list[str]:
        after = [to for to in graph.successors(name) if to in data]
        return after if len(after) == 1 and data[after[0]] == [name] else []

    def in_unit(name: str) -> list[str]:
        return [to for to in following(name) if records[to].type in _AFTER_LAYER]

    found = []
    for name in data:
        if records[name].type == "GroupConvolution":
            first = reachable([name], in_unit)
            after = [to for to in following(first[-1]) if records[to].type == "Convolution"]
            found += [first + reachable(after, in_unit)] if after else []
    return found if len(found) > 1 else []


def _repeats(graph: Graph) -> list[list[str]]:
    data = data_sources(graph)
    names = [name for name, sources in data.items() if sources]
    # A block starts with a layer, and not with the bias or the activation of the layer before.
    no_split = {index for index, name in enumerate(names) if not is_layer(graph, name)}
    if len(names) < 2 * MIN_BLOCK or len(no_split) == len(names):
        return []
    at = {name: index for index, name in enumerate(names)}
    last_use = [max((at[to] for to in graph.successors(name) if to in at), default=0) for name in names]
    types = [graph.records[name].type for name in names]
    spans = [names[span.start : span.stop] for span in repeated_ranges(types, last_use, no_split)]
    return [
        span for span in spans if sum(ref[0] in data for side in boundary(graph, span) for ref in side) == 2
    ]


def _with_own_producers(graph: Graph, names: list[str], taken: set[str]) -> list[str]:
    """Adds the weights and shapes that nothing else consumes, and an attention's keys and values."""
    data, records, members = data_sources(graph), graph.records, set(names)
    main = data[names[0]]
    attention = has_attention(graph, names)
    stack = list(names)
    while stack:
        for source, _ in records[stack.pop()].sources:
            if source in members or source in taken or source in main or records[source].type == "Parameter":
                continue
            if (attention or source not in data) and members.issuperset(graph.successors(source)):
                members.add(source)
                stack.append(source)
    return graph.sorted(members)
