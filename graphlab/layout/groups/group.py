"""The tree of groups at one revision of the graph, with each normalization as a group of its own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from graphlab.layout.display_graph import Flow
from graphlab.layout.groups.membership import Nesting
from graphlab.layout.groups.tree import Nest, common

if TYPE_CHECKING:
    from graphlab.normalization.normalization import Normalization

SMALL = 60
"""A model with no more boxes than this opens flat."""
OVERVIEW = 72
"""The most boxes for which lists of layers are unfolded at first."""

_KINDS = {"rms": "RMS", "l2": "L2"}


@dataclass(eq=False)
class Group:
    id: str
    nest: Nest
    parent: "Group | None"
    children: "list[str | Group]" = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    """The boxes at any depth, in topological order."""
    normalization: "Normalization | None" = None

    @property
    def groups(self) -> "list[Group]":
        return [child for child in self.children if isinstance(child, Group)]

    @property
    def node(self) -> str | None:
        """The If or loop whose body this is."""
        return self.members[-1] if self.nest.kind == "body" else None

    def provenance(self) -> "Iterator[Group]":
        """This group and those around it, from the inside out, without the root."""
        group = self
        while group.parent:
            yield group
            group = group.parent


def normalization_title(kind: str) -> str:
    return "Input normalization" if kind == "input" else f"{_KINDS.get(kind, kind.capitalize())} norm"


class Outline:
    def __init__(self, flow: Flow, nesting: Nesting, normalizations: "Sequence[Normalization]") -> None:
        self.flow = flow
        regions = [(found, [n for n in found._names if n in flow.position]) for found in normalizations]
        self.normalizing = {name: number for number, (_, names) in enumerate(regions) for name in names}
        nesting.update(flow, self.normalizing)
        homes = {name: nesting.home[name] for name in flow.names}
        outlined = self._outline(regions, homes, nesting)

        self.root = Group("", nesting.root, None)
        by_nest = {nesting.root: self.root}
        self.home: dict[str, Group] = {}
        for name, nest in homes.items():
            missing = []
            while nest not in by_nest:
                missing.append(nest)
                assert nest.parent
                nest = nest.parent
            group = by_nest[nest]
            for nest in reversed(missing):
                inner = by_nest[nest] = Group(f"g{nest.key}", nest, group, normalization=outlined.get(nest))
                group.children.append(inner)
                group = inner
            group.children.append(name)
            self.home[name] = group
            while group.parent:
                group.members.append(name)
                group = group.parent
        self.root.members = flow.names
        self.groups = {group.id: group for group in by_nest.values() if group.parent}
        """Each after the group that holds it."""

    def _outline(
        self, regions: "list[tuple[Normalization, list[str]]]", homes: dict[str, Nest], nesting: Nesting
    ) -> "dict[Nest, Normalization]":
        """Move each normalization's boxes into one nest: their scope, if that holds nothing else."""
        sizes = Counter(homes.values())
        parents = {nest.parent for nest in sizes}
        outlined = {}
        for found, names in regions:
            if not names:
                continue
            names = self._with_all_between(names)
            around = common(homes[name] for name in names)
            if found.kind == "input":
                around = nesting.root
            exact = around.kind == "scope" and around.parent and around not in parents
            if not (exact and sizes[around] == len(names)):
                key = f"{found.kind} normalization {names[0]}"
                around = Nest(key, normalization_title(found.kind), around, "normalization")
                homes.update(dict.fromkeys(names, around))
            outlined[around] = found
        return outlined

    def _with_all_between(self, names: list[str]) -> list[str]:
        """A resize or a Transpose may sit between two steps of an input normalization."""
        flow, inside = self.flow, set(names)
        first = flow.position[names[0]]
        above, stack = set(), list(names)
        while stack:
            for link in flow.incoming[stack.pop()]:
                source = link.tensor[0]
                if flow.position[source] > first and source not in inside and source not in above:
                    above.add(source)
                    stack.append(source)
        if not above:
            return names
        for name in sorted(above, key=flow.position.__getitem__):
            if any(link.tensor[0] in inside for link in flow.incoming[name]):
                inside.add(name)
        return sorted(inside, key=flow.position.__getitem__)

    def overview(self) -> set[str]:
        """The groups to unfold at first: all in a small model, and down to the layers in a big one."""
        total = len(self.flow.names)
        if total <= SMALL:
            return set(self.groups)
        opened = {group.id for group in self.groups.values() if self._always_open(group)}
        level, shown = self.root.groups, len(self.root.children)
        while level:
            large = [g for g in level if len(g.members) > total / 3 and (g.groups or shown < OVERVIEW / 4)]
            lists = [g for g in level if g not in large and sum(each.nest.numbered for each in g.groups) > 1]
            shown += sum(len(group.children) - 1 for group in large)
            if shown + (more := sum(len(group.children) - 1 for group in lists)) <= OVERVIEW:
                large, shown = large + lists, shown + more
            opened.update(group.id for group in large)
            level = [inner for group in large for inner in group.groups]
        return opened

    @staticmethod
    def _always_open(group: Group) -> bool:
        if group.normalization is not None:
            return group.normalization.kind == "input" or len(group.members) == 1
        return group.nest.kind == "branch"
