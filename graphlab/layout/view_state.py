"""One way of looking at a graph: which groups are unfolded, kept through edits."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from graphlab.graph.graph import Graph, TensorRef
from graphlab.layout.display_graph import Flow
from graphlab.layout.groups.group import SMALL, Group, Outline
from graphlab.layout.groups.membership import Nesting
from graphlab.layout.place.nested import Arrangement
from graphlab.layout.scene import Scene, write_scene
from graphlab.layout.style.node_labels import Cards
from graphlab.layout.visible_edges import Shown, Sight, VisibleEdge

if TYPE_CHECKING:
    from graphlab.normalization.normalization import Normalization


class ViewState:
    def __init__(self, graph: Graph, normalizations: "Sequence[Normalization]") -> None:
        self.graph = graph
        self.nesting = Nesting()
        self.hiding = False
        """Whether shape arithmetic is left out."""
        self.outline = Outline(Flow(graph), self.nesting, normalizations)
        self.cards = Cards(self.outline)
        self.opened = self.outline.overview()
        self._known = set(self.outline.groups)
        self.wires: list[VisibleEdge] = []
        """The edges of the last scene, in its order."""
        self.stub_labels: dict[TensorRef, str] = {}

    def update(self, normalizations: "Sequence[Normalization]") -> None:
        """Follow an edit. A new group is unfolded if that keeps in sight what was."""
        before = self.outline
        self.outline = Outline(Flow(self.graph), self.nesting, normalizations)
        self.cards = Cards(self.outline, self.cards)
        if fresh := [group for key, group in self.outline.groups.items() if key not in self._known]:
            overview, small = self.outline.overview(), len(before.home) <= SMALL
            for group in fresh:
                homes = {before.home[name] for name in group.members if name in before.home}
                seen = any(self._is_open(home) for home in homes)
                if group.id in overview or (seen and (small or group.normalization is not None)):
                    self.opened.add(group.id)
            self._known.update(self.outline.groups)

    def _is_open(self, group: Group) -> bool:
        return all(around.id in self.opened for around in group.provenance())

    def scene(self) -> Scene:
        self.sight = Sight(self.outline, self.opened, self.hiding)
        arrangement = Arrangement(self.sight, self.cards, self.hiding)
        self.wires, self.stub_labels = list(arrangement.wires), arrangement.stub_labels()
        return write_scene(arrangement, self.hiding)

    def toggle(self, key: str) -> None:
        self.opened ^= {key}

    def unfold_all(self) -> None:
        self.opened = set(self.outline.groups)

    def fold_all(self) -> None:
        """Back to the overview; in a small model, which opens flat, to its outermost groups."""
        overview = self.outline.overview()
        self.opened = set() if self.opened & self.outline.groups.keys() == overview else overview

    def carriers(self, name: str) -> list[str]:
        """The boxes that show a node: its own, or for a weight those of its consumers."""
        return [name] if name in self.outline.home else list(self.graph.successors(name))

    def unfold_to(self, names: Iterable[str]) -> bool:
        """Bring these nodes into sight. Returns whether that took any change."""
        before = len(self.opened), self.hiding
        for name in names:
            carriers = self.carriers(name)
            if any(map(self._in_sight, carriers)):
                continue
            carrier = min(carriers, key=self.outline.flow.position.__getitem__)
            self.hiding &= carrier not in self.outline.flow.quiet
            self.opened.update(g.id for g in self.outline.home[carrier].provenance() if g.node != name)
        return before != (len(self.opened), self.hiding)

    def _in_sight(self, name: str) -> bool:
        return self._is_open(self.outline.home[name]) and not (
            self.hiding and name in self.outline.flow.quiet
        )

    def unfold_around(self, group: Group) -> bool:
        """Bring a group into sight, folded or not. Returns whether that took any change."""
        closed = {around.id for around in group.provenance() if around is not group} - self.opened
        self.opened |= closed
        return bool(closed)

    def boxes(self, names: Iterable[str]) -> list[Shown]:
        """What stands for these nodes in the last scene."""
        found = (self.sight.box.get(carrier) for name in names for carrier in self.carriers(name))
        return [box for box in dict.fromkeys(found) if box is not None]

    def nodes(self, group: Group) -> list[str]:
        """What selecting a group selects. An If or loop stands for its bodies."""
        if group.node is not None:
            return [group.node]
        if group.normalization is not None:
            return list(group.normalization._names)
        records = self.graph.records
        parent = records[group.members[-1]].parent
        return [n for n in group.members if records[n].parent == parent and records[n].type != "Result"]
