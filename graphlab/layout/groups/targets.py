"""The block or scope that a group on the canvas stands for."""

from collections.abc import Iterable

from graphlab.graph import lookup
from graphlab.graph.blocks import blocks
from graphlab.graph.graph import Graph
from graphlab.graph.residuals import data_sources, is_layer
from graphlab.graph.scopes import common_scope, enclosing_scopes, scopes


def name_of(graph: Graph, members: Iterable[str]) -> str | None:
    """The name of the block or scope that computes what these nodes do. None if there is none."""
    if not (wanted := _computing(graph, members)):
        return None
    for block in blocks(graph):
        if not wanted.isdisjoint(block.names) and _covers(graph, wanted, block.names):
            return block.name
    scope_of = scopes(graph)
    for path in enclosing_scopes(common_scope({scope_of[name] for name in wanted}))[-1:]:
        parts = path.split(".")
        for ending in (".".join(parts[at:]) for at in reversed(range(len(parts)))):
            found = (
                lookup.named_subgraph(graph, ending) if ending == path or not ending[0].isdecimal() else None
            )
            if found and _covers(graph, wanted, found._names):
                return ending
    return None


def _covers(graph: Graph, wanted: set[str], names: Iterable[str]) -> bool:
    """Whether `wanted` is all of `names` but what other layers share, such as a rotary table."""
    data, own = data_sources(graph), _computing(graph, names)

    def is_shared(name: str) -> bool:
        is_read_outside = any(to in data and to not in own for to in graph.successors(name))
        return is_read_outside and own.isdisjoint(data[name]) and not is_layer(graph, name)

    return wanted <= own and all(map(is_shared, own - wanted))


def _computing(graph: Graph, names: Iterable[str]) -> set[str]:
    """Without weights, shapes and the reading of state, which the canvas puts beside their first consumer."""
    data, records = data_sources(graph), graph.records

    def reads_state(name: str) -> bool:
        return records[name].type == "Gather" and records[data[name][0]].type == "ReadValue"

    return {name for name in names if data.get(name) and not reads_state(name)}
