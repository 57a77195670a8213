"""The state of one view of a graph: which groups are expanded. It lasts through edits."""

from collections.abc import Iterable, Sequence

from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.handles import Subgraph
from graphlab.layout.groups.detect import OVERVIEW
from graphlab.layout.groups.group import Group
from graphlab.layout.groups.membership import Membership
from graphlab.layout.groups.targets import name_of
from graphlab.layout.groups.tree import GroupTree
from graphlab.layout.place.nested import NestedLayout
from graphlab.layout.scene import Scene, write_scene
from graphlab.layout.style.node_labels import NodeLabels
from graphlab.layout.visible_edges import VisibleEdge, VisibleGraph, VisibleItem
from graphlab.normalization.normalization import Normalization

MANY_SHAPE_NODES = 10
"""With this many, shape subgraphs start hidden, because they would push the layers out of the first view."""


class ViewState:
    def __init__(self, graph: Graph, normalizations: Sequence[Normalization]) -> None:
        self.graph = graph
        self.membership = Membership()
        self.tree = GroupTree(graph, self.membership, normalizations)
        self.hide_shapes = len(self.tree.display.shape_nodes) >= MANY_SHAPE_NODES
        """Whether shape subgraphs are hidden."""
        self.labels = NodeLabels(self.tree)
        self.expanded = self.tree.overview()
        self._known = set(self.tree.groups)
        self.wires: list[VisibleEdge] = []
        """The edges of the last scene, in its order."""
        self.stub_labels: dict[TensorRef, str] = {}

    def update(self, normalizations: Sequence[Normalization]) -> None:
        """Update after an edit. A new group is expanded if that keeps visible nodes visible."""
        before = self.tree
        self.tree = GroupTree(self.graph, self.membership, normalizations)
        self.labels = NodeLabels(self.tree, self.labels)
        # A node that waits to be connected must be in reach of the mouse.
        waiting = self.tree.display.shape_nodes.intersection(self.graph.dangling)
        self.hide_shapes &= waiting <= before.group_of.keys()
        if added := [group for key, group in self.tree.groups.items() if key not in self._known]:
            overview, small = self.tree.overview(), len(before.group_of) <= OVERVIEW
            for group in added:
                previous = {before.group_of[name] for name in group.members if name in before.group_of}
                was_visible = any(map(self._is_expanded, previous))
                if group.id in overview or (was_visible and (small or group.normalization is not None)):
                    self.expanded.add(group.id)
            self._known.update(self.tree.groups)

    def _is_expanded(self, group: Group) -> bool:
        return all(ancestor.id in self.expanded for ancestor in group.with_ancestors())

    def scene(self) -> Scene:
        self.visible = VisibleGraph(self.tree, self.expanded, self.hide_shapes)
        layout = NestedLayout(self.visible, self.labels, self.hide_shapes)
        self.wires, self.stub_labels = list(layout.wires), layout.stub_labels
        return write_scene(layout, self.hide_shapes)

    def toggle(self, key: str) -> None:
        self.expanded ^= {key}

    def expand_all(self) -> None:
        self.expanded = set(self.tree.groups)

    def collapse_all(self) -> None:
        """Collapse to the overview. If the overview is already shown, collapse every group."""
        overview = self.tree.overview()
        self.expanded = set() if self.expanded & self.tree.groups.keys() == overview else overview

    def shown_by(self, name: str) -> list[str]:
        """The nodes whose boxes show this node: itself, or the consumers of a constant."""
        if name in self.tree.group_of:
            return [name]
        return [drawn for consumer in self.graph.successors(name) for drawn in self.shown_by(consumer)]

    def expand_to(self, names: Iterable[str]) -> bool:
        """Make these nodes visible. Returns whether anything changed."""
        before = len(self.expanded), self.hide_shapes
        for name in names:
            shown_by = self.shown_by(name)
            if any(map(self._is_visible, shown_by)):
                continue
            drawn = min(shown_by, key=self.tree.display.position.__getitem__)
            self.hide_shapes &= drawn not in self.tree.display.shape_nodes
            self.expanded.update(g.id for g in self.tree.group_of[drawn].with_ancestors() if g.node != name)
        return before != (len(self.expanded), self.hide_shapes)

    def _is_visible(self, name: str) -> bool:
        hidden = self.hide_shapes and name in self.tree.display.shape_nodes
        return not hidden and self._is_expanded(self.tree.group_of[name])

    def expand_ancestors(self, group: Group) -> bool:
        """Make a group visible, without expanding it. Returns whether anything changed."""
        collapsed = {each.id for each in group.with_ancestors()} - {group.id} - self.expanded
        self.expanded |= collapsed
        return bool(collapsed)

    def boxes(self, names: Iterable[str]) -> list[VisibleItem]:
        """The boxes that represent these nodes in the last scene."""
        found = (self.visible.box.get(drawn) for name in names for drawn in self.shown_by(name))
        return [box for box in dict.fromkeys(found) if box is not None]

    def nodes(self, group: Group) -> list[str]:
        """The nodes that a click on the group selects. For a body, that is its If or loop."""
        if group.node is not None:
            return [group.node]
        if group.normalization is not None:
            return list(group.normalization._names)
        records = self.graph.records
        parent = records[group.members[-1]].parent
        return [n for n in group.members if records[n].parent == parent and records[n].type != "Result"]

    def target(self, group: Group) -> str | Subgraph:
        """What an edit of the group acts on: the name of its block or scope, or else its nodes."""
        names = self.nodes(group)
        name = name_of(self.graph, names) if group.node is None and group.normalization is None else None
        return name or Subgraph(self.graph, self.graph.sorted(names))
