"""Lays out one cluster (the direct children of a group) in rows. Equal clusters share one cached result."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from graphlab.layout.place.straighten import Rows, Segment

GAP = 30
"""The space between two rows, for a shape and an arrowhead."""


class Item(NamedTuple):
    """`kind` is box, auxiliary (a shape node), mark (a quantizer), frame, or entry or exit (of a frame)."""

    kind: str
    w: int = 0
    h: int = 0
    left: int = 0
    """Space beside the item, for stubs."""
    right: int = 0


class ClusterEdge(NamedTuple):
    """Items are numbered in topological order. `start` and `end` are offsets from an item's left side."""

    source: int
    start: int
    target: int
    end: int
    auxiliary: bool


class ClusterLayout(NamedTuple):
    w: int
    h: int
    corners: list[tuple[int, int]]
    """The top left of each item."""
    routes: list[list[tuple[int, int]]]
    """The points that each edge passes, after leaving its source."""


def rank(kinds: Sequence[str], pairs: Sequence[tuple[int, int]]) -> list[int]:
    """Each item's row. It is as high as possible, but inputs and shape nodes are next to their consumers."""
    sources, targets = defaultdict(list), defaultdict(list)
    for source, target in pairs:
        sources[target].append(source)
        targets[source].append(target)
    top = int("entry" in kinds)
    rows = [0] * len(kinds)
    inner = [item for item, kind in enumerate(kinds) if kind not in ("entry", "exit")]
    for item in inner:
        rows[item] = max([rows[source] + 1 for source in sources[item]], default=top)
    bottom = max(rows) + 1
    for item in reversed(inner):
        if below := [rows[target] for target in targets[item] if kinds[target] != "exit"]:
            rows[item] = min(below) - 1
    for item in inner:
        in_shape_chain = kinds[item] == "auxiliary" and any(kinds[s] == "auxiliary" for s in sources[item])
        if sources[item] and not in_shape_chain:
            rows[item] = max(rows[source] + 1 for source in sources[item])
    return [bottom if kind == "exit" else row for row, kind in zip(rows, kinds, strict=True)]


@lru_cache(maxsize=512)
def lay_out(items: tuple[Item, ...], edges: tuple[ClusterEdge, ...]) -> ClusterLayout:
    """Edges run straight past each row and bend only between rows, so that they never cross a box."""
    rows = Rows()
    ranks = rank([item.kind for item in items], [(edge.source, edge.target) for edge in edges])
    for item, row in zip(items, ranks, strict=True):
        rows.add(row, item.left, item.w, item.right, item.kind == "frame")

    # The edges of one tensor share a trunk.
    trunks: dict[tuple[int, int], list[int]] = defaultdict(list)
    passed = []
    for edge, bonus in zip(edges, _main_path_bonus(len(items), edges), strict=True):
        trunk, span = trunks[edge.source, edge.start], ranks[edge.target] - ranks[edge.source] - 1
        scale = 1 / 8 if edge.auxiliary else 1
        while len(trunk) < span:
            above = (trunk[-1], 0) if trunk else (edge.source, edge.start)
            trunk.append(rows.add(ranks[edge.source] + len(trunk) + 1))
            weight = (bonus + (4 if len(trunk) > 1 else 2)) * scale
            rows.segments.append(Segment(*above, trunk[-1], 0, weight))
        above = (trunk[span - 1], 0) if span else (edge.source, edge.start)
        rows.segments.append(Segment(*above, edge.target, edge.end, (bonus + (2 if span else 3)) * scale))
        passed.append(trunk[:span])
    xs, width = rows.place()
    entries = [edge.source for edge in edges if items[edge.source].kind == "entry" and not edge.auxiliary]
    if entries and [item.kind for item in items].count("exit") == 1:
        # An exit directly below the entry keeps a stack of layers aligned.
        xs[len(items) - 1] = xs[entries[0]]

    heights, shift = [0] * len(rows.rows), [0] * len(rows.rows)
    framed = [True] * len(rows.rows)
    for item, row in zip(items, ranks, strict=True):
        heights[row] = max(heights[row], item.h)
        framed[row] &= item.kind in ("frame", "entry", "mark")
    for upper, start, lower, end, _ in rows.segments:
        row = rows.row[upper]
        shift[row] = max(shift[row], abs(xs[upper] + start - xs[lower] - end))
    tops, bends = [0], []
    for row, height in enumerate(heights[:-1]):
        if shift[row] < 20:
            bends.append(tops[-1] + height)
            gap = (GAP if not framed[row] else 20 if height else 10) - (0 if heights[row + 1] else 6)
        else:
            # The bend starts below the shapes that are written under the boxes.
            bends.append(tops[-1] + height + (0 if framed[row] else 14))
            gap = min(64, 28 + shift[row] // 120 * 8)
        tops.append(bends[-1] + gap)

    routes = []
    for edge, trunk in zip(edges, passed, strict=True):
        row = ranks[edge.source]
        points = [(xs[edge.source] + edge.start, bends[row])]
        for slot in trunk:
            row += 1
            points += [(xs[slot], tops[row]), (xs[slot], bends[row])]
        routes.append([*points, (xs[edge.target] + edge.end, tops[row + 1])])
    corners = [(xs[item], tops[row]) for item, row in enumerate(ranks)]
    return ClusterLayout(width, tops[-1] + heights[-1], corners, routes)


def _main_path_bonus(count: int, edges: Sequence[ClusterEdge]) -> list[float]:
    """Extra weight that keeps a main path straight. It is coarse, so that an edit rarely changes it."""
    above, below = [0] * count, [0] * count
    for edge in (ordered := sorted(edge for edge in edges if not edge.auxiliary)):
        above[edge.target] = max(above[edge.target], above[edge.source] + 1)
    for edge in reversed(ordered):
        below[edge.source] = max(below[edge.source], below[edge.target] + 1)
    longest = max(above)
    return [0.5 * (above[edge.source] + 1 + below[edge.target] >= 0.75 * longest) for edge in edges]
