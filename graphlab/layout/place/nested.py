"""Positions all visible items: each frame is laid out alone, innermost first, and then wires are joined."""

from collections import Counter
from dataclasses import dataclass, field

from graphlab.graph.graph import TensorRef
from graphlab.layout.groups.group import Group
from graphlab.layout.place.graphviz import ClusterEdge, ClusterLayout, Item, lay_out
from graphlab.layout.style.node_labels import HEADER, PAD, TITLE_SIZE, NodeLabel, NodeLabels
from graphlab.layout.style.text_metrics import width
from graphlab.layout.visible_edges import VisibleEdge, VisibleGraph, VisibleItem

INSET = 14
MARGIN = 24
STUB, MAX_STUBS = 17, 8
MAX_UNUSED_OUTPUTS = 4

Stub = tuple[str, TensorRef | None, int | None]
"""The text, the tensor and the input port."""
_SegmentKey = tuple[VisibleItem | None, TensorRef, VisibleItem | None, int | None]
"""Source, tensor, target and port. A source or target of None is the border of the frame."""


@dataclass(slots=True)
class Placement:
    """The position and size of a box or frame. Port positions are offsets from its left side."""

    w: int = 0
    h: int = 0
    x: int = 0
    y: int = 0
    label: NodeLabel | None = None
    ins: dict[tuple[TensorRef, int | None], int] = field(default_factory=dict)
    outs: dict[TensorRef, int] = field(default_factory=dict)
    unused: dict[TensorRef, int] = field(default_factory=dict)
    """Outputs without consumers, such as a pool's indices. They are drawn in a corner, for dragging."""
    stubs_in: list[Stub] = field(default_factory=list)
    stubs_out: list[Stub] = field(default_factory=list)


@dataclass(slots=True)
class _FrameContents:
    """A frame's contents, as they are collected and then laid out."""

    entries: dict[TensorRef, None] = field(default_factory=dict)
    exits: dict[TensorRef, None] = field(default_factory=dict)
    segments: dict[_SegmentKey, int] = field(default_factory=dict)
    """The number of each part of an edge that is in this frame."""
    data_segments: set[int] = field(default_factory=set)
    cluster: ClusterLayout = field(init=False)
    x: int = 0
    y: int = 0


class NestedLayout:
    def __init__(self, visible: VisibleGraph, labels: NodeLabels, hide_shapes: bool) -> None:
        self.visible, self.labels = visible, labels
        self.placements: dict[VisibleItem, Placement] = {
            item: Placement(label=None if item in visible.children else labels.label(item, hide_shapes))
            for item in [visible.tree.root, *visible.parent]
        }
        self._contents = {frame: _FrameContents() for frame in visible.children}
        self._stub_labels: dict[TensorRef, str] = {}
        self._value_stubs = {e.tensor for e in visible.edges if e.stub and not self._only_shape_of(e)}
        self._uses: Counter[str] = Counter()
        segments_of = {edge: self._add_edge(edge) for edge in visible.edges}
        for item, placed in self.placements.items():
            if placed.label:
                self._size(item, placed, placed.label)
        for frame in reversed(visible.children):
            self._lay_out(frame)
        for frame, children in visible.children.items():
            contents = self._contents[frame]
            contents.x += self.placements[frame].x
            contents.y += self.placements[frame].y
            corners = contents.cluster.corners[len(contents.entries) :]
            for child, (x, y) in zip(children, corners, strict=False):
                self.placements[child].x, self.placements[child].y = contents.x + x, contents.y + y
        self.wires = {edge: self._route(edge, path) for edge, path in segments_of.items() if path}
        """The points of each wire, as x, y, x, y, ..."""
        self.stub_labels = {ref: text for ref, text in self._stub_labels.items() if ref in self._value_stubs}
        """The label of each tensor with a stub, except tensors whose stubs only lead to ShapeOf."""

    def _only_shape_of(self, edge: VisibleEdge) -> bool:
        return all(self.labels.graph.records[link.target].type == "ShapeOf" for link in edge.links)

    def _add_edge(self, edge: VisibleEdge) -> list[tuple[_FrameContents, int]]:
        """Record the edge's ports or stubs, and return its segments from source to target."""
        ref, source, target = edge.tensor, self.placements[edge.source], self.placements[edge.target]
        if edge.stub:
            if ref not in self._stub_labels:
                label = self.labels.stub_label(ref) if ref in self._value_stubs else "size"
                self._uses[label] += 1
                self._stub_labels[ref] = label if self._uses[label] == 1 else f"{label} #{self._uses[label]}"
            target.stubs_in.append((self._stub_labels[ref], ref, edge.port))
            source.stubs_out.append((self._stub_labels[ref], ref, None))
            return []
        source.outs[ref] = target.ins[ref, edge.port] = 0
        up, down = edge.up, edge.down
        segments: list[tuple[VisibleItem | None, VisibleItem | None]] = [(item, None) for item in up[:-1]]
        segments += [(up[-1], down[-1]), *((None, item) for item in down[-2::-1])]
        path = []
        for start, end in segments:
            contents = self._contents[self.visible.parent[end if start is None else start]]  # type: ignore[index]
            if start is None:
                contents.entries[ref] = None
            if end is None:
                contents.exits[ref] = None
            key = (start, ref, end, edge.port if end == edge.target else None)
            number = contents.segments.setdefault(key, len(contents.segments))
            if not edge.auxiliary:
                contents.data_segments.add(number)
            path.append((contents, number))
        return path

    def _size(self, item: VisibleItem, placed: Placement, label: NodeLabel) -> None:
        graph = self.labels.graph
        if isinstance(item, str) and graph.records[item].type not in ("Result", "Assign"):
            outputs = graph.outputs(item)
            used = {link.tensor for link in self.labels.display.outgoing[item]} if len(outputs) > 1 else ()
            placed.outs = dict.fromkeys([ref for ref in outputs if ref in used] or outputs, 0)
            unused = [ref for ref in outputs if ref not in placed.outs][:MAX_UNUSED_OUTPUTS]
            placed.unused = {ref: label.w - 12 * (len(unused) - number) for number, ref in enumerate(unused)}
        placed.stubs_in, placed.stubs_out = _limit_stubs(placed.stubs_in), _limit_stubs(placed.stubs_out)
        ports = max(len(placed.ins), len(placed.outs))
        placed.w = label.w if label.kind == "quantizer" else max(label.w, 10 * ports + 2 * PAD)
        placed.h = max(label.h, STUB * max(len(placed.stubs_in), len(placed.stubs_out)) + 2)
        ins = sorted(placed.ins, key=lambda key: -1 if key[1] is None else key[1])
        placed.ins = dict(zip(ins, _spread(len(ins), placed.w, 28), strict=True))
        placed.outs = dict(zip(placed.outs, _spread(len(placed.outs), placed.w, 72), strict=True))

    def _item(self, child: VisibleItem) -> Item:
        placed = self.placements[child]
        if not placed.label:
            return Item("frame", placed.w, placed.h)
        left, right = stubs_width(placed.stubs_in), stubs_width(placed.stubs_out)
        if placed.label.kind == "quantizer":
            return Item("mark", placed.w, placed.h, left, max(right, width(placed.label.note) + 6))
        if placed.outs:
            ref, x = next(reversed(placed.outs.items()))
            right = max(right, x + width(self.labels.shape(ref)) - placed.w)
        kind = "auxiliary" if child in self.labels.display.shape_nodes else "box"
        return Item(kind, placed.w, placed.h, left, right)

    def _lay_out(self, frame: Group) -> None:
        contents, children, placements = self._contents[frame], self.visible.children[frame], self.placements
        entries = {ref: number for number, ref in enumerate(contents.entries)}
        index = {child: number for number, child in enumerate(children, len(entries))}
        exits = {ref: number for number, ref in enumerate(contents.exits, len(entries) + len(index))}
        edges = tuple(
            ClusterEdge(
                *((entries[ref], 0) if start is None else (index[start], placements[start].outs[ref])),
                *((exits[ref], 0) if end is None else (index[end], placements[end].ins[ref, port])),
                number not in contents.data_segments,
            )
            for (start, ref, end, port), number in contents.segments.items()
        )
        items = (*[Item("entry")] * len(entries), *map(self._item, children), *[Item("exit")] * len(exits))
        cluster = contents.cluster = lay_out(items, edges) if items else ClusterLayout(0, 0, [], [])

        placed = placements[frame]
        if frame.parent is None:
            contents.x = contents.y = MARGIN
            placed.w, placed.h = cluster.w + 2 * MARGIN, cluster.h + 2 * MARGIN
            return
        title, note = self.labels.heading(frame)
        placed.w = max(cluster.w + 2 * INSET, width(title, TITLE_SIZE) + width(note) + 64)
        contents.x, contents.y = (placed.w - cluster.w) // 2, HEADER + (4 if entries else 8)
        placed.h = contents.y + cluster.h + (0 if exits else 22)
        placed.ins = {(ref, None): contents.x + cluster.corners[number][0] for ref, number in entries.items()}
        placed.outs = {ref: contents.x + cluster.corners[number][0] for ref, number in exits.items()}

    def _route(self, edge: VisibleEdge, path: list[tuple[_FrameContents, int]]) -> list[int]:
        source = self.placements[edge.source]
        points = [source.x + source.outs[edge.tensor], source.y + source.h]
        for contents, number in path:
            for x, y in contents.cluster.routes[number]:
                x += contents.x
                if len(points) > 2 and points[-4] == points[-2] == x:
                    points[-1] = y + contents.y
                else:
                    points += (x, y + contents.y)
        return points


def stubs_width(stubs: list[Stub]) -> int:
    return max([width(text) + 24 for text, _, _ in stubs], default=0)


def _spread(count: int, box_width: int, most: int) -> list[int]:
    step = min(most, (box_width - 2 * PAD) // max(count, 1))
    return [box_width // 2 + (2 * number + 1 - count) * step // 2 for number in range(count)]


def _limit_stubs(stubs: list[Stub]) -> list[Stub]:
    stubs = sorted(dict.fromkeys(stubs), key=lambda stub: stub[2] or 0)
    if len(stubs) <= MAX_STUBS:
        return stubs
    return [*stubs[: MAX_STUBS - 1], (f"and {len(stubs) - MAX_STUBS + 1:,} more", None, None)]
