"""The items and edges that are visible when some groups are collapsed."""

import heapq
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from graphlab.graph.graph import TensorRef
from graphlab.layout.display_graph import NodeLink
from graphlab.layout.groups.group import Group
from graphlab.layout.groups.tree import GroupTree
from graphlab.layout.place.graphviz import rank

VisibleItem = str | Group
"""The box of a node or of a collapsed group, or the frame of an expanded group."""

MAX_GROUP_PORTS = 24
"""The most tensors that enter a group as wires, and the most that leave it."""
MAX_ROW_PASSES = 4000
"""How often the wires in one frame may pass a row. Beyond that, the longest become stubs."""


@dataclass(slots=True, eq=False)
class VisibleEdge:
    tensor: TensorRef
    source: VisibleItem
    target: VisibleItem
    port: int | None
    auxiliary: bool
    stub: bool
    links: list[NodeLink]
    up: list[VisibleItem] = field(default_factory=list)
    """The source, and then each frame that the edge leaves."""
    down: list[VisibleItem] = field(default_factory=list)
    """The target, and then each frame that the edge enters, innermost first."""


class VisibleGraph:
    """The frames, boxes and edges that are drawn when only the groups in `expanded` are expanded."""

    def __init__(self, tree: GroupTree, expanded: set[str], hide_shapes: bool) -> None:
        self.tree = tree
        self.children: dict[Group, list[VisibleItem]] = {}
        """The items of each frame in topological order. A frame comes after the one that contains it."""
        self.parent: dict[VisibleItem, Group] = {}
        self.box: dict[str, VisibleItem] = {}
        """The box that represents each node that is not hidden."""
        self._find_items(expanded, tree.display.shape_nodes if hide_shapes else set())
        self.edges = self._merge_links()
        levels = defaultdict(list)
        for edge in self.edges:
            if not edge.stub:
                levels[self._find_paths(edge)].append(edge)
        for frame, edges in levels.items():
            self._sort_children(frame, edges)
            self._limit_long_edges(frame, edges)
        self._limit_group_ports()

    def _find_items(self, expanded: set[str], hidden: set[str]) -> None:
        frames = [self.tree.root]
        for frame in frames:
            shown = self.children[frame] = []
            for child in frame.children:
                if child in hidden if isinstance(child, str) else hidden.issuperset(child.members):
                    continue
                shown.append(child)
                self.parent[child] = frame
                if isinstance(child, str):
                    self.box[child] = child
                elif child.id in expanded:
                    frames.append(child)
                else:
                    self.box.update((name, child) for name in child.members if name not in hidden)

    def _merge_links(self) -> list[VisibleEdge]:
        display, box, group_of = self.tree.display, self.box, self.tree.group_of
        edges: dict[tuple, VisibleEdge] = {}
        for name in display.names:
            if (target := box.get(name)) is None:
                continue
            # A mask may take its shape from a layer's tensor, but should not be drawn below that layer.
            shared = _shared_group(group_of[name]) if name in display.shape_nodes else None
            for link in display.incoming[name]:
                source = box.get(link.tensor[0])
                if source is None or source == target:
                    continue
                port = link.port if target == link.consumer else None
                auxiliary = display.is_auxiliary(link)
                enters_shared = shared is not None and shared is not _shared_group(group_of[link.tensor[0]])
                stub = enters_shared or link in display.stubs
                key = link.tensor, target, port
                if known := edges.get(key):
                    known.links.append(link)
                    known.auxiliary &= auxiliary
                    known.stub &= stub
                else:
                    edges[key] = VisibleEdge(link.tensor, source, target, port, auxiliary, stub, [link])
        # One wire keeps an encoder above the layers of the decoder that all read it.
        for ref in filter(self.tree.is_main_data, display.high_fan_out):
            if first := next(
                (edge for edge in edges.values() if edge.tensor == ref and not edge.auxiliary), None
            ):
                first.stub = False
        return list(edges.values())

    def _find_paths(self, edge: VisibleEdge) -> Group:
        """Set `up` and `down`, and return the innermost frame that contains both ends."""
        edge.up, edge.down = up, down = [edge.source], [edge.target]
        while (high := self.parent[up[-1]]) is not (low := self.parent[down[-1]]):
            if high.depth >= low.depth:
                up.append(high)
            else:
                down.append(low)
        return high

    def _sort_children(self, frame: Group, edges: list[VisibleEdge]) -> None:
        """Groups can form a cycle after an edit. An edge that would then point up becomes a stub."""
        children = self.children[frame]
        pairs = _index_pairs(children, edges)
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
        for edge, (source, target) in zip(edges, pairs, strict=True):
            edge.stub = placed[source] > placed[target]

    def _limit_long_edges(self, frame: Group, edges: list[VisibleEdge]) -> None:
        children = self.children[frame]
        if len(children) * len(edges) <= MAX_ROW_PASSES:
            return
        wired = [edge for edge in edges if not edge.stub]
        pairs = _index_pairs(children, wired)
        rows = rank(["box"] * len(children), pairs)
        spans = [rows[target] - rows[source] - 1 for source, target in pairs]
        passes = 0
        for number in sorted(range(len(wired)), key=spans.__getitem__):
            passes += spans[number]
            wired[number].stub = passes > MAX_ROW_PASSES

    def _limit_group_ports(self) -> None:
        crossing: dict[tuple[Group, str], set[TensorRef]] = defaultdict(set)
        for edge in self.edges:
            if edge.stub:
                continue
            ports = [crossing[item, "out"] for item in edge.up if isinstance(item, Group)]
            ports += [crossing[item, "in"] for item in edge.down if isinstance(item, Group)]
            edge.stub = any(len(used) >= MAX_GROUP_PORTS and edge.tensor not in used for used in ports)
            for used in () if edge.stub else ports:
                used.add(edge.tensor)


def _index_pairs(children: list[VisibleItem], edges: list[VisibleEdge]) -> list[tuple[int, int]]:
    index = {child: number for number, child in enumerate(children)}
    return [(index[edge.up[-1]], index[edge.down[-1]]) for edge in edges]


def _shared_group(group: Group) -> Group | None:
    return next((ancestor for ancestor in group.with_ancestors() if ancestor.kind == "shared"), None)
