"""The tree of groups at one revision of the graph. Each normalization is a group too."""

from collections import Counter
from collections.abc import Sequence

from graphlab.graph.graph import Graph
from graphlab.graph.traversal import reachable
from graphlab.layout.display_graph import DisplayGraph
from graphlab.layout.groups.group import Group, common_ancestor
from graphlab.layout.groups.membership import Membership
from graphlab.normalization.normalization import Normalization

SMALL = 60
"""A model with at most this many boxes opens with all groups expanded."""
OVERVIEW = 72
"""Lists of layers are expanded at first only if the view then has at most this many boxes."""

_KINDS = {"rms": "RMS", "l2": "L2"}
_Region = tuple[Normalization, list[str]]


def normalization_title(kind: str) -> str:
    return "Input normalization" if kind == "input" else f"{_KINDS.get(kind, kind.capitalize())} norm"


class GroupTree:
    def __init__(self, graph: Graph, membership: Membership, normalizations: Sequence[Normalization]) -> None:
        self.display = display = DisplayGraph(graph)
        regions = [(found, [n for n in found._names if n in display.position]) for found in normalizations]
        self.normalization_ids = {name: number for number, (_, names) in enumerate(regions) for name in names}
        membership.update(display, self.normalization_ids)
        self.group_of = {name: membership.group_of[name] for name in display.names}
        self.root = membership.root
        self.root.children, self.root.members = [], display.names
        normalization_of = self._group_normalizations(regions)
        self.groups: dict[str, Group] = {}
        """By id. Each comes after the group that contains it."""
        filled = set()
        for name, innermost in self.group_of.items():
            parent = self.root
            for group in reversed(list(innermost.with_ancestors())):
                if group not in filled:
                    filled.add(group)
                    group.children, group.members, group.normalization = [], [], normalization_of.get(group)
                    parent.children.append(group)
                    self.groups[group.id] = group
                group.members.append(name)
                parent = group
            parent.children.append(name)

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

    def overview(self) -> set[str]:
        """The groups to expand at first: all in a small model, and down to the layers in a large one."""
        total = len(self.display.names)
        if total <= SMALL:
            return set(self.groups)
        expanded = {group.id for group in self.groups.values() if self._always_expanded(group)}
        level, shown = self.root.groups, len(self.root.children)
        while level:
            large = [g for g in level if len(g.members) > total / 3 and (g.groups or shown < OVERVIEW / 4)]
            lists = [g for g in level if g not in large and sum(each.numbered for each in g.groups) > 1]
            shown += sum(len(group.children) - 1 for group in large)
            if shown + (more := sum(len(group.children) - 1 for group in lists)) <= OVERVIEW:
                large, shown = large + lists, shown + more
            expanded.update(group.id for group in large)
            level = [inner for group in large for inner in group.groups]
        return expanded

    @staticmethod
    def _always_expanded(group: Group) -> bool:
        if group.normalization is not None:
            return group.normalization.kind == "input" or len(group.members) == 1
        return group.kind == "branch"
