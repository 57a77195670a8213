"""Walking a graph: what is reachable from some nodes, and which tensors cross their boundary."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from graphlab.graph.graph import Graph, TensorRef

T = TypeVar("T", bound=Hashable)


def reachable(start: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> list[T]:
    """`start`, and all that repeated steps to `neighbours` reach. Each comes once, the nearest first."""
    found = list(dict.fromkeys(start))
    seen = set(found)
    for item in found:
        for neighbour in neighbours(item):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
    return found


def post_order(start: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> list[T]:
    """The items of `reachable`, each after its neighbours. With producers, this is a topological order."""
    found: list[T] = []
    seen: set[T] = set()
    stack = [(item, False) for item in reversed(list(start))]
    while stack:
        item, expanded = stack.pop()
        if expanded:
            found.append(item)
        elif item not in seen:
            seen.add(item)
            stack.append((item, True))
            stack += [(neighbour, False) for neighbour in reversed(list(neighbours(item)))]
    return found


def boundary(graph: "Graph", names: Sequence[str]) -> tuple[list["TensorRef"], list["TensorRef"]]:
    """The inputs and outputs of nodes given in topological order, each in order of first use.

    Inputs are the non-constant tensors that come from outside. Outputs are the tensors that have a
    consumer outside, which may be a Result.
    """
    inside = set(names)
    inputs = dict.fromkeys(
        ref
        for name in names
        for ref in graph.records[name].sources
        if ref[0] not in inside and not graph.records[ref[0]].constant
    )
    outputs = [
        ref
        for name in names
        if not inside.issuperset(graph.successors(name))
        for ref in graph.outputs(name)
        if any(consumer not in inside for consumer, _ in graph.consumers(ref))
    ]
    return list(inputs), outputs
