"""Horizontal positions within rows. Graphviz orders the items, and then chains are made straight."""

import threading
from bisect import bisect
from collections import defaultdict
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import pygraphviz

BETWEEN_BOXES, BETWEEN_WIRES = 22, 14
MAX_DOT_SEGMENTS = 900
"""With more segments than this, or with many crossings, dot is too slow."""
MAX_EXTRA_SEGMENTS = 120
GRAPHVIZ_LOCK = threading.Lock()
"""Graphviz has global state, and widget callbacks run on a different thread from cells."""


class Segment(NamedTuple):
    """The part of an edge between two adjacent rows."""

    upper: int
    start: int
    lower: int
    end: int
    weight: float


class Rows:
    """Slots in rows: boxes, frames, and the points where an edge passes a row."""

    def __init__(self) -> None:
        self.rows: list[list[int]] = []
        self.row: list[int] = []
        self.segments: list[Segment] = []
        self._left: list[int] = []
        self._width: list[int] = []
        self._right: list[int] = []
        self._framed: list[bool] = []

    def add(self, row: int, left: int = 0, width: int = 0, right: int = 0, framed: bool = False) -> int:
        self.rows += [[] for _ in range(row + 1 - len(self.rows))]
        self.rows[row].append(len(self.row))
        self.row.append(row)
        self._left.append(left)
        self._width.append(width)
        self._right.append(right)
        self._framed.append(framed)
        return len(self.row) - 1

    def place(self) -> tuple[list[int], int]:
        """The left side of each slot, and the total width."""
        if all(len(row) < 2 for row in self.rows):
            centres = [0.0] * len(self.row)
        elif len(self.segments) <= min(MAX_DOT_SEGMENTS, len(self.row) + MAX_EXTRA_SEGMENTS):
            centres = self._run_dot()
        else:
            centres = self._barycentres()
        if self._crossings([-centre for centre in centres]) < self._crossings(centres):
            centres = [-centre for centre in centres]
        for row in self.rows:
            row.sort(key=centres.__getitem__)
        xs = self._straighten(centres)
        low = min(x - left for x, left in zip(xs, self._left, strict=True))
        xs = [x - low for x in xs]
        return xs, max(map(sum, zip(xs, self._width, self._right, strict=True)))

    def _side(self, slot: int, x: int) -> str:
        offset = x - self._width[slot] / 2
        return "" if abs(offset) < 4 else "w" if offset < 0 else "e"

    def _run_dot(self) -> list[float]:
        lines = [
            f"splines=none nodesep={BETWEEN_BOXES / 72} nslimit=4",
            'node [shape=box label="" fixedsize=true]',
        ]
        for slot, sizes in enumerate(zip(self._left, self._width, self._right, strict=True)):
            lines.append(f"{slot} [width={max(sum(sizes), 2) / 72:.2f}]")
        for upper, start, lower, end, weight in self.segments:
            ends = f"{upper}:s{self._side(upper, start)} -> {lower}:n{self._side(lower, end)}"
            lines.append(f"{ends} [weight={max(1, int(weight))}]")
        source = "digraph {\n" + "\n".join(lines) + "\n}"
        with GRAPHVIZ_LOCK:
            plain = pygraphviz.AGraph(string=source).draw(format="plain", prog="dot").decode()
        nodes = [line.split() for line in plain.splitlines() if line.startswith("node ")]
        found = {int(words[1]): float(words[2]) * 72 for words in nodes}
        return [found[slot] for slot in range(len(self.row))]

    def _barycentres(self) -> list[float]:
        """The barycentre method, which is faster than dot: put each slot near the mean of its neighbours."""
        above, below = defaultdict(list), defaultdict(list)
        for upper, start, lower, end, _ in self.segments:
            above[lower].append((upper, start - self._width[upper] / 2))
            below[upper].append((lower, end - self._width[lower] / 2))
        centres = [0.0] * len(self.row)
        for rows, neighbours in [(self.rows, above), (self.rows[::-1], below), (self.rows, above)]:
            for row in rows:
                for slot in row:
                    if near := neighbours.get(slot):
                        centres[slot] = sum(centres[other] + x for other, x in near) / len(near)
                row.sort(key=centres.__getitem__)
                packed = [0.0]
                for one, other in pairwise(row):
                    halves = (self._width[other] - self._width[one]) / 2
                    packed.append(packed[-1] + self._min_distance(one, other) + halves)
                for slot, x in zip(row, packed, strict=False):
                    centres[slot] = x - packed[-1] / 2
        return centres

    def _crossings(self, centres: list[float]) -> int:
        """How often two edges at the same box cross. Mirroring the layout changes only these crossings."""
        fans = defaultdict(list)
        for upper, start, lower, end, _ in self.segments:
            fans[lower, "in"].append((end, centres[upper]))
            fans[upper, "out"].append((start, centres[lower]))
        return sum(a < b and x > y for fan in fans.values() for (a, x), (b, y) in pairwise(sorted(fan)))

    def _min_distance(self, one: int, other: int) -> int:
        """The minimum distance between the left sides of two neighbours."""
        gap = BETWEEN_BOXES if self._width[one] and self._width[other] else BETWEEN_WIRES
        return self._width[one] + self._right[one] + gap + self._left[other]

    def _offset(self, segment: Segment) -> int:
        """The preferred offset of the lower slot from the upper. Boxes are aligned by their centres."""
        start = segment.start if self._framed[segment.upper] else self._width[segment.upper] // 2
        return start - (segment.end if self._framed[segment.lower] else self._width[segment.lower] // 2)

    def _columns(self) -> tuple[list[int], list[int]]:
        """Chain slots along the heaviest segments that do not cross. Returns their columns and offsets."""
        order = {slot: index for row in self.rows for index, slot in enumerate(row)}
        below = defaultdict(list)
        for segment in self.segments:
            below[segment.upper].append(order[segment.lower])
        middle = {slot: median(places) for slot, places in below.items()}

        def preference(segment: Segment) -> tuple[float, float, float]:
            """Break ties by the middle port and then the middle branch, because an edit changes neither."""
            upper, _, lower, end, weight = segment
            off_centre = 0 if self._framed[lower] else abs(end - self._width[lower] // 2)
            return -weight, off_centre, abs(order[lower] - middle[upper])

        chosen: dict[int, list[tuple[int, int]]] = defaultdict(list)
        attached: dict[int, Segment] = {}
        for segment in sorted(self.segments, key=preference):
            others, pair = chosen[self.row[segment.upper]], (order[segment.upper], order[segment.lower])
            at = bisect(others, pair)
            fits = [*others[max(0, at - 1) : at], pair, *others[at : at + 1]]
            if all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(fits)):
                others.insert(at, pair)
                attached[segment.lower] = segment
        top, shift = list(range(len(self.row))), [0] * len(self.row)
        for slot in order:
            if slot in attached:
                upper = attached[slot].upper
                top[slot], shift[slot] = top[upper], shift[upper] + self._offset(attached[slot])
        return top, shift

    def _straighten(self, centres: list[float]) -> list[int]:
        top, shift = self._columns()
        lefts: dict[int, dict[int, int]] = {column: {} for column in top}
        rights: dict[int, dict[int, int]] = {column: {} for column in top}
        for row in self.rows:
            for one, other in pairwise(row):
                least = self._min_distance(one, other) + shift[one] - shift[other]
                least = max(least, lefts[top[other]].get(top[one], least))
                lefts[top[other]][top[one]] = rights[top[one]][top[other]] = least
        preferred = defaultdict(list)
        for segment in self.segments:
            upper, lower = top[segment.upper], top[segment.lower]
            if upper != lower:
                offset = self._offset(segment) + shift[segment.upper] - shift[segment.lower]
                preferred[lower].append((upper, offset, segment.weight))
                preferred[upper].append((lower, -offset, segment.weight))

        columns = list(TopologicalSorter(lefts).static_order())
        x: dict[int, int] = {}
        for column in columns:
            wanted = round(centres[column] - self._width[column] / 2)
            x[column] = max([wanted, *(x[other] + least for other, least in lefts[column].items())])
        middle = sum(x.values()) / len(x)
        for sweep in range(8):
            for column in columns[:: 1 if sweep % 2 else -1]:
                weighted = [(x[other] + offset, weight) for other, offset, weight in preferred[column]]
                total = sum(weight for _, weight in weighted)
                wanted = round(sum(at * weight for at, weight in weighted) / total if weighted else middle)
                wanted = min([wanted, *(x[other] - least for other, least in rights[column].items())])
                x[column] = max([wanted, *(x[other] + least for other, least in lefts[column].items())])
        return [x[column] + offset for column, offset in zip(top, shift, strict=True)]
