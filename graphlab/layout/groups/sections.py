"""Divides a level with too many boxes into sections. No path leaves a section and enters it again."""

import heapq
from collections.abc import Collection, Iterable, Sequence

from graphlab.graph.traversal import reachable

_LARGEST = 0.7
"""The share of a level beyond which a section grows only if the level would have too many boxes."""
_PENALTY = {(False, False): 1, (False, True): 3, (True, False): 6, (True, True): 12}
"""By whether the upper section has other consumers, and the lower one other producers."""


def contract(
    sizes: Sequence[int],
    edges: Iterable[tuple[int, int]],
    fixed: Collection[int],
    together: Iterable[tuple[int, int]],
    followers: Collection[int],
    most: int,
    wanted: int,
) -> list[list[int]]:
    """Merge neighbouring items, and return each section's items. Items are numbered in topological order.

    The pairs in `together`, the nodes of one normalization, merge first. `followers`, such as a bias or an
    activation, then join their producer. If over `most` sections are left, the smallest neighbours merge
    until `wanted` are left: chains first, then branches. `fixed` items stay alone.
    """
    size, members = list(sizes), {item: [item] for item in range(len(sizes))}
    total = sum(sizes)
    above: list[set[int]] = [set() for _ in sizes]
    below: list[set[int]] = [set() for _ in sizes]
    for source, target in edges:
        below[source].add(target)
        above[target].add(source)

    def merge(upper: int, lower: int) -> None:
        members[upper] += members.pop(lower)
        size[upper] += size[lower]
        for sides, opposite in ((above, below), (below, above)):
            for other in sides[lower]:
                opposite[other].discard(lower)
                if other != upper:
                    opposite[other].add(upper)
                    sides[upper].add(other)

    def cost(upper: int, lower: int) -> int | None:
        """None if the two are no neighbours that may merge."""
        if upper in fixed or lower in fixed or upper not in members or lower not in below[upper]:
            return None
        return (size[upper] + size[lower]) * _PENALTY[len(below[upper]) > 1, len(above[lower]) > 1]

    def would_make_cycle(upper: int, lower: int) -> bool:
        if len(below[upper]) == 1 or len(above[lower]) == 1:
            return False
        return lower in reachable(below[upper] - {lower}, below.__getitem__)

    for upper, lower in together:
        if cost(upper, lower) is not None and not would_make_cycle(upper, lower):
            merge(upper, lower)
    for item in sorted(followers):
        if item in members and len(above[item]) == 1:
            (upper,) = above[item]
            is_small = size[upper] < max(8, total / wanted)
            if is_small and len(below[upper]) == 1 and cost(upper, item) is not None:
                merge(upper, item)
    if len(members) > most:
        queue = sorted((c, a, b) for a in members for b in below[a] if (c := cost(a, b)) is not None)
        while queue and len(members) > wanted:
            known, upper, lower = heapq.heappop(queue)
            if len(members) <= most and size[upper] + size[lower] > total * _LARGEST:
                continue
            if (now := cost(upper, lower)) is not None and now != known:
                heapq.heappush(queue, (now, upper, lower))
            elif now is not None and not would_make_cycle(upper, lower):
                merge(upper, lower)
                pairs = {(a, upper) for a in above[upper]} | {(upper, b) for b in below[upper]}
                for a, b in pairs:
                    if (now := cost(a, b)) is not None:
                        heapq.heappush(queue, (now, a, b))
    return sorted((sorted(items) for items in members.values()), key=lambda items: items[-1])


def runs(
    count: int, counted: Sequence[int], step: int, skipped: Collection[int], breaks: Collection[int]
) -> list[list[int]]:
    """Sections of consecutive items, each from one of `counted` to the `step`th after it.

    `skipped` items stay alone. So do `breaks`, which also end a section.
    """
    found: list[list[int]] = []
    alone = set(range(count))
    for start in range(0, len(counted), step):
        found.append([])
        for item in range(counted[start], counted[min(start + step, len(counted)) - 1] + 1):
            if item in breaks:
                found.append([])
            elif item not in skipped:
                found[-1].append(item)
                alone.remove(item)
    return sorted([*filter(None, found), *([item] for item in alone)], key=lambda items: items[-1])
