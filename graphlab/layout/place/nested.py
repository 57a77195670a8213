"""A place for all that is in sight: frames are laid out one by one from the inside, and then stitched."""

from collections import Counter
from dataclasses import dataclass, field

from graphlab.graph.graph import TensorRef
from graphlab.layout.groups.group import Group
from graphlab.layout.place.graphviz import Edge, Item, Piece, lay_out
from graphlab.layout.style.node_labels import HEADER, PAD, TITLE_SIZE, Card, Cards
from graphlab.layout.style.text_metrics import width
from graphlab.layout.visible_edges import Shown, Sight, VisibleEdge

INSET = 14
MARGIN = 24
STUB, MOST_STUBS = 17, 8
MOST_SPARE = 4


@dataclass(slots=True)
class Spot:
    """A box or frame. Ports count from its left side."""

    w: int = 0
    h: int = 0
    x: int = 0
    y: int = 0
    card: Card | None = None
    ins: dict[tuple[TensorRef, int | None], int] = field(default_factory=dict)
    outs: dict[TensorRef, int] = field(default_factory=dict)
    spare: dict[TensorRef, int] = field(default_factory=dict)
    """Outputs that nothing reads, such as a pool's indices. They wait in a corner to be dragged from."""
    stubs_in: list[tuple[str, TensorRef | None, int | None]] = field(default_factory=list)
    stubs_out: list[tuple[str, TensorRef | None, int | None]] = field(default_factory=list)


@dataclass(slots=True)
class _Inside:
    """A frame's contents, as they are collected and then laid out."""

    records: dict[TensorRef, None] = field(default_factory=dict)
    exits: dict[TensorRef, None] = field(default_factory=dict)
    hops: dict[tuple[Shown | None, TensorRef, Shown | None, int | None], int] = field(default_factory=dict)
    """Each stretch of an edge within the frame, with its number. None is the frame's own edge."""
    loud: set[int] = field(default_factory=set)
    piece: Piece = field(init=False)
    x: int = 0
    y: int = 0


class Arrangement:
    def __init__(self, sight: Sight, cards: Cards, hiding: bool) -> None:
        self.sight, self.cards = sight, cards
        self.spots: dict[Shown, Spot] = {
            item: Spot(card=None if item in sight.children else cards.card(item, hiding))
            for item in [sight.outline.root, *sight.parent]
        }
        self._insides = {frame: _Inside() for frame in sight.children}
        self._labels: dict[TensorRef, str] = {}
        self._read = {s.tensor for s in sight.strands if s.stub and not self._only_measures(s)}
        self._uses: Counter[str] = Counter()
        hops = {strand: self._enter(strand) for strand in sight.strands}
        for item, spot in self.spots.items():
            if spot.card:
                self._size(item, spot, spot.card)
        for frame in reversed(sight.children):
            self._lay_out(frame)
        for frame, children in sight.children.items():
            inside = self._insides[frame]
            inside.x += self.spots[frame].x
            inside.y += self.spots[frame].y
            for child, (x, y) in zip(children, inside.piece.corners[len(inside.records) :], strict=False):
                self.spots[child].x, self.spots[child].y = inside.x + x, inside.y + y
        self.wires = {strand: self._stitch(strand, path) for strand, path in hops.items() if path}
        """The points of each wired edge, as x, y, x, y, ..."""

    def stub_labels(self) -> dict[TensorRef, str]:
        """Without those that stand only for a tensor's size."""
        return {ref: label for ref, label in self._labels.items() if ref in self._read}

    def _only_measures(self, strand: VisibleEdge) -> bool:
        return all(self.cards.graph.records[link.target].type == "ShapeOf" for link in strand.links)

    def _enter(self, strand: VisibleEdge) -> list[tuple[_Inside, int]]:
        """Note the strand's ports and stubs, and return its stretches from source to target."""
        ref, source, target = strand.tensor, self.spots[strand.source], self.spots[strand.target]
        if strand.stub:
            if ref not in self._labels:
                label = self.cards.stub_label(ref) if ref in self._read else "size"
                self._uses[label] += 1
                self._labels[ref] = label if self._uses[label] == 1 else f"{label} #{self._uses[label]}"
            target.stubs_in.append((self._labels[ref], ref, strand.port))
            source.stubs_out.append((self._labels[ref], ref, None))
            return []
        source.outs[ref] = target.ins[ref, strand.port] = 0
        up, down = strand.up, strand.down
        stretches: list[tuple[Shown | None, Shown | None]] = [(item, None) for item in up[:-1]]
        stretches += [(up[-1], down[-1]), *((None, item) for item in down[-2::-1])]
        path = []
        for start, end in stretches:
            inside = self._insides[self.sight.parent[end if start is None else start]]  # type: ignore[index]
            if start is None:
                inside.records[ref] = None
            if end is None:
                inside.exits[ref] = None
            key = (start, ref, end, strand.port if end == strand.target else None)
            number = inside.hops.setdefault(key, len(inside.hops))
            if not strand.quiet:
                inside.loud.add(number)
            path.append((inside, number))
        return path

    def _size(self, item: Shown, spot: Spot, card: Card) -> None:
        graph = self.cards.graph
        if isinstance(item, str) and graph.records[item].type not in ("Result", "Assign"):
            made = graph.outputs(item)
            read = {link.tensor for link in self.cards.flow.outgoing[item]} if len(made) > 1 else ()
            spot.outs = dict.fromkeys([ref for ref in made if ref in read] or made, 0)
            spare = [ref for ref in made if ref not in spot.outs][:MOST_SPARE]
            spot.spare = {ref: card.w - 12 * (len(spare) - number) for number, ref in enumerate(spare)}
        spot.stubs_in, spot.stubs_out = _few(spot.stubs_in), _few(spot.stubs_out)
        spot.w = max(card.w, 10 * max(len(spot.ins), len(spot.outs)) + 2 * PAD)
        spot.h = max(card.h, STUB * max(len(spot.stubs_in), len(spot.stubs_out)) + 2)
        ins = sorted(spot.ins, key=lambda key: -1 if key[1] is None else key[1])
        spot.ins = dict(zip(ins, _spread(len(ins), spot.w, 28), strict=True))
        spot.outs = dict(zip(spot.outs, _spread(len(spot.outs), spot.w, 72), strict=True))

    def _item(self, child: Shown) -> Item:
        spot = self.spots[child]
        if not spot.card:
            return Item("frame", spot.w, spot.h)
        left, right = (
            max([width(label) + 24 for label, _, _ in stubs], default=0)
            for stubs in (spot.stubs_in, spot.stubs_out)
        )
        if spot.outs:
            ref, x = next(reversed(spot.outs.items()))
            right = max(right, x + width(self.cards.shape(ref)) - spot.w)
        return Item("quiet" if child in self.cards.flow.quiet else "box", spot.w, spot.h, left, right)

    def _lay_out(self, frame: Group) -> None:
        inside, children, spots = self._insides[frame], self.sight.children[frame], self.spots
        records = {ref: number for number, ref in enumerate(inside.records)}
        index = {child: number for number, child in enumerate(children, len(records))}
        exits = {ref: number for number, ref in enumerate(inside.exits, len(records) + len(index))}
        edges = tuple(
            Edge(
                *((records[ref], 0) if start is None else (index[start], spots[start].outs[ref])),
                *((exits[ref], 0) if end is None else (index[end], spots[end].ins[ref, port])),
                number not in inside.loud,
            )
            for (start, ref, end, port), number in inside.hops.items()
        )
        items = (*[Item("entry")] * len(records), *map(self._item, children), *[Item("exit")] * len(exits))
        piece = inside.piece = lay_out(items, edges) if items else Piece(0, 0, [], [])

        spot = spots[frame]
        if frame.parent is None:
            inside.x = inside.y = MARGIN
            spot.w, spot.h = piece.w + 2 * MARGIN, piece.h + 2 * MARGIN
            return
        title, note = self.cards.heading(frame)
        spot.w = max(piece.w + 2 * INSET, width(title, TITLE_SIZE) + width(note) + 64)
        inside.x, inside.y = (spot.w - piece.w) // 2, HEADER + (4 if records else 8)
        spot.h = inside.y + piece.h + (0 if exits else 22)
        spot.ins = {(ref, None): inside.x + piece.corners[number][0] for ref, number in records.items()}
        spot.outs = {ref: inside.x + piece.corners[number][0] for ref, number in exits.items()}

    def _stitch(self, strand: VisibleEdge, path: list[tuple[_Inside, int]]) -> list[int]:
        source = self.spots[strand.source]
        points = [source.x + source.outs[strand.tensor], source.y + source.h]
        for inside, number in path:
            for x, y in inside.piece.routes[number]:
                x += inside.x
                if len(points) > 2 and points[-4] == points[-2] == x:
                    points[-1] = y + inside.y
                else:
                    points += (x, y + inside.y)
        return points


def _spread(count: int, room: int, most: int) -> list[int]:
    step = min(most, (room - 2 * PAD) // max(count, 1))
    return [room // 2 + (2 * number + 1 - count) * step // 2 for number in range(count)]


def _few(
    stubs: list[tuple[str, TensorRef | None, int | None]],
) -> list[tuple[str, TensorRef | None, int | None]]:
    stubs = sorted(dict.fromkeys(stubs), key=lambda stub: stub[2] or 0) if stubs else stubs
    if len(stubs) <= MOST_STUBS:
        return stubs
    return [*stubs[: MOST_STUBS - 1], (f"and {len(stubs) - MOST_STUBS + 1:,} more", None, None)]
