"""The edges between what is in sight, once groups are folded: each is either wired or a pair of stubs."""

import heapq
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from graphlab.graph.graph import TensorRef
from graphlab.layout.display_graph import Link
from graphlab.layout.groups.group import Group, Outline
from graphlab.layout.place.graphviz import rank

Shown = str | Group
"""A node's box, a folded group's box, or an unfolded group's frame."""

MOST_THROUGH = 24
"""Wired tensors into one group, or out of it."""
MOST_PASSINGS = 4000
"""How often the edges of one piece may pass a row. The longest beyond that become stubs."""


@dataclass(slots=True, eq=False)
class VisibleEdge:
    tensor: TensorRef
    source: Shown
    target: Shown
    port: int | None
    quiet: bool
    stub: bool
    links: list[Link]
    up: list[Shown] = field(default_factory=list)
    """The source, and then each frame that the edge leaves."""
    down: list[Shown] = field(default_factory=list)
    """The target, and then each frame that it is entered through, from the inside out."""


class Sight:
    """The frames, boxes and edges that are drawn when the groups in `opened` are unfolded."""

    def __init__(self, outline: Outline, opened: set[str], hiding: bool) -> None:
        self.outline = outline
        self.children: dict[Group, list[Shown]] = {}
        """Of each frame, in topological order. A frame comes after the one that holds it."""
        self.parent: dict[Shown, Group] = {}
        self.box: dict[str, Shown] = {}
        """The box that stands for each node, unless it is hidden."""
        self._unfold(opened, outline.flow.quiet if hiding else set())
        self.strands = self._gather()
        levels = defaultdict(list)
        for strand in self.strands:
            if not strand.stub:
                levels[self._climb(strand)].append(strand)
        for frame, strands in levels.items():
            self._order(frame, strands)
            self._shorten(frame, strands)
        self._thin_out()

    def _unfold(self, opened: set[str], hidden: set[str]) -> None:
        frames = [self.outline.root]
        for frame in frames:
            shown = self.children[frame] = []
            for child in frame.children:
                if child in hidden if isinstance(child, str) else hidden.issuperset(child.members):
                    continue
                shown.append(child)
                self.parent[child] = frame
                if isinstance(child, str):
                    self.box[child] = child
                elif child.id in opened:
                    frames.append(child)
                else:
                    self.box.update((name, child) for name in child.members if name not in hidden)

    def _gather(self) -> list[VisibleEdge]:
        flow, box, home = self.outline.flow, self.box, self.outline.home
        strands: dict[tuple, VisibleEdge] = {}
        for name in flow.names:
            target = box.get(name)
            for link in flow.incoming[name] if target is not None else ():
                source = box.get(link.tensor[0])
                if source is None or source == target or target is None:
                    continue
                port = link.port if target == link.consumer else None
                quiet = name in flow.quiet or link.tensor[0] in flow.quiet
                # Masks and tables are sized after some layer's tensor, but do not belong below that layer.
                aside = name in flow.quiet and _side(home[name]) not in (None, _side(home[link.tensor[0]]))
                stub = aside or link in flow.stubs
                if known := strands.get((link.tensor, target, port)):
                    known.links.append(link)
                    known.quiet &= quiet
                    known.stub &= stub
                else:
                    strands[link.tensor, target, port] = VisibleEdge(
                        link.tensor, source, target, port, quiet, stub, [link]
                    )
        return list(strands.values())

    def _climb(self, strand: VisibleEdge) -> Group:
        """Fill in the frames on the way, and return the one that holds both ends."""
        strand.up, strand.down = up, down = [strand.source], [strand.target]
        while (high := self.parent[up[-1]]) is not (low := self.parent[down[-1]]):
            if high.nest.depth >= low.nest.depth:
                up.append(high)
            else:
                down.append(low)
        return high

    def _order(self, frame: Group, strands: list[VisibleEdge]) -> None:
        """Groups can feed each other after an edit. An edge that would then point up becomes a stub."""
        children = self.children[frame]
        index = {child: number for number, child in enumerate(children)}
        pairs = [(index[strand.up[-1]], index[strand.down[-1]]) for strand in strands]
        if all(source < target for source, target in pairs):
            return
        waiting, after = Counter(target for _, target in pairs), defaultdict(list)
        for source, target in pairs:
            after[source].append(target)
        ready = [number for number in range(len(children)) if not waiting[number]]
        placed: dict[int, int] = {}
        unplaced = (number for number in range(len(children)) if number not in placed)
        while len(placed) < len(children):
            number = heapq.heappop(ready) if ready else next(unplaced)
            placed[number] = len(placed)
            for target in after[number]:
                waiting[target] -= 1
                if not waiting[target] and target not in placed:
                    heapq.heappush(ready, target)
        self.children[frame] = [children[number] for number in placed]
        for strand, (source, target) in zip(strands, pairs, strict=True):
            strand.stub = placed[source] > placed[target]

    def _shorten(self, frame: Group, strands: list[VisibleEdge]) -> None:
        children = self.children[frame]
        if len(children) * len(strands) <= MOST_PASSINGS:
            return
        index = {child: number for number, child in enumerate(children)}
        wired = [strand for strand in strands if not strand.stub]
        pairs = [(index[strand.up[-1]], index[strand.down[-1]]) for strand in wired]
        rows = rank(["box"] * len(children), pairs)
        spans = [rows[target] - rows[source] - 1 for source, target in pairs]
        passings = 0
        for number in sorted(range(len(wired)), key=spans.__getitem__):
            passings += spans[number]
            wired[number].stub = passings > MOST_PASSINGS

    def _thin_out(self) -> None:
        through: dict[tuple[Shown, bool], set[TensorRef]] = defaultdict(set)
        for strand in self.strands:
            if strand.stub:
                continue
            doors = [
                through[group, leaving]
                for leaving, path in ((True, strand.up), (False, strand.down))
                for group in path
                if isinstance(group, Group)
            ]
            strand.stub = any(len(door) >= MOST_THROUGH and strand.tensor not in door for door in doors)
            for door in () if strand.stub else doors:
                door.add(strand.tensor)


def _side(group: Group) -> Group | None:
    return next((around for around in group.provenance() if around.nest.kind == "side"), None)
