"""The tree of groups at one revision of the graph. Each normalization is a group too."""

from collections import Counter
from collections.abc import Sequence

from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.residuals import data_sources, is_layer
from graphlab.graph.traversal import reachable
from graphlab.layout.display_graph import DisplayGraph
from graphlab.layout.groups.detect import OVERVIEW
from graphlab.layout.groups.group import Group, common_ancestor
from graphlab.layout.groups.membership import Membership
from graphlab.normalization.normalization import Normalization

_KINDS = {"rms": "RMS", "l2": "L2"}
_Region = tuple[Normalization, list[str]]


def normalization_title(kind: str) -> str:
    return "Input normalization" if kind == "input" else f"{_KINDS.get(kind, kind.capitalize())} norm"


class GroupTree:
    def __init__(self, graph: Graph, membership: Membership, normalizations: Sequence[Normalization]) -> None:
        self.display = display = DisplayGraph(graph)
        regions = [(found, [n for n in found._names if n in display.position]) for found in normalizations]
        self.normalization_ids = {name: number for number, (_, names) in enumerate(regions) for name in names}
        at_input = [
            self._with_nodes_between(names) for found, names in regions if names and found.kind == "input"
        ]
        membership.update(display, self.normalization_ids, {name for names in at_input for name in names})
        self.group_of = {name: membership.group_of[name] for name in display.names}
        self.root = membership.root
        self._main_data: dict[TensorRef, bool] = {}
        self.root.children, self.root.members = [], display.names
        normalization_of = self._group_normalizations(regions)
        self.groups: dict[str, Group] = {}
        """By id. Each comes after the group that contains it."""
        outwards: dict[Group, list[Group]] = {}
        for name, innermost in self.group_of.items():
            if innermost not in outwards:
                outwards[innermost] = list(innermost.with_ancestors())
                for group in reversed(outwards[innermost]):
                    if self.groups.get(group.id) is not group:
                        group.children, group.members, group.normalization = (
                            [],
                            [],
                            normalization_of.get(group),
                        )
                        (group.parent or self.root).children.append(group)
                        self.groups[group.id] = group
            for group in outwards[innermost]:
                group.members.append(name)
            innermost.children.append(name)

    def _group_normalizations(self, regions: list[_Region]) -> dict[Group, Normalization]:
        """Put each normalization in one group: its scope if that has no other nodes, or else a new group."""
        sizes = Counter(self.group_of.values())
        parents = {group.parent for group in sizes}
        normalization_of = {}
        for found, names in regions:
            if not names:
                continue
            names = self._with_nodes_between(names)
            group = self.root if found.kind == "input" else common_ancestor(self.group_of[n] for n in names)
            is_leaf_scope = group.kind == "scope" and group.parent and group not in parents
            if not (is_leaf_scope and sizes[group] == len(names)):
                key = f"g{found.kind} normalization {names[0]}"
                group = Group(key, normalization_title(found.kind), group, "normalization")
                self.group_of.update(dict.fromkeys(names, group))
            normalization_of[group] = found
        return normalization_of

    def _with_nodes_between(self, names: list[str]) -> list[str]:
        """A resize or a Transpose may be between two steps of an input normalization."""
        incoming, position, inside = self.display.incoming, self.display.position, set(names)
        first = position[names[0]]

        def producers(name: str) -> list[str]:
            return [link.tensor[0] for link in incoming[name] if position[link.tensor[0]] >= first]

        upstream = set(reachable(names, producers)) - inside
        for name in sorted(upstream, key=position.__getitem__):
            if not inside.isdisjoint(producers(name)):
                inside.add(name)
        return sorted(inside, key=position.__getitem__) if upstream else names

    def is_main_data(self, ref: TensorRef) -> bool:
        """Whether a tensor with high fan-out is a result of layers, as an encoder's is, and no mask."""
        display, graph = self.display, self.display.graph
        if ref not in display.high_fan_out or ref[0] in display.shape_nodes:
            return False
        if any(group.kind == "shared" for group in self.group_of[ref[0]].with_ancestors()):
            return False
        if ref not in self._main_data:
            before = reachable([ref[0]], lambda name: data_sources(graph).get(name, ()))
            self._main_data[ref] = any(is_layer(graph, name) for name in before)
        return self._main_data[ref]

    def overview(self) -> set[str]:
        """The groups to expand at first: all in a small model, and down to the layers in a large one."""
        total = len(self.display.names)
        if total - len(self.display.quantizers) <= OVERVIEW:
            return set(self.groups)
        expanded = {group.id for group in self.groups.values() if self._always_expanded(group)}

        def visible(group: Group) -> list[str | Group]:
            """The boxes that expanding the group shows."""
            found: list[str | Group] = []
            for child in group.children:
                if isinstance(child, Group) and child.id in expanded:
                    found += visible(child)
                elif child not in self.display.quantizers:
                    found.append(child)
            return found

        boxes = visible(self.root)
        level, shown = [box for box in boxes if isinstance(box, Group)], len(boxes)
        while level := [group for group in level if group.kind != "section"]:
            large = [g for g in level if len(g.members) > total / 3 and (g.groups or shown < OVERVIEW / 2)]
            lists = [g for g in level if g not in large and sum(each.numbered for each in g.groups) > 1]
            level = []
            # The stages of a network are expanded all together or not at all.
            for groups in [*([group] for group in large), lists]:
                boxes = [box for group in groups for box in visible(group)]
                if shown + len(boxes) - len(groups) <= OVERVIEW:
                    shown += len(boxes) - len(groups)
                    expanded.update(group.id for group in groups)
                    level += [box for box in boxes if isinstance(box, Group)]
        return expanded

    @staticmethod
    def _always_expanded(group: Group) -> bool:
        if group.normalization is not None:
            return group.normalization.kind == "input" or len(group.members) == 1
        return group.kind == "branch"
