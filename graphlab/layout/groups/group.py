"""A group of nodes, which the user can collapse and expand."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from graphlab.normalization.normalization import Normalization


@dataclass(eq=False)
class Group:
    """A group lasts through edits. `GroupTree` fills in its contents for each revision of the graph."""

    id: str
    title: str
    parent: "Group | None"
    kind: str = "scope"
    """scope, block, shared (it computes high fan-out tensors), section, body, branch or normalization."""
    numbered: bool = False
    note: str = ""
    """For a block that is no scope, the node that it is named after."""
    depth: int = field(init=False)
    children: "list[str | Group]" = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    """The nodes at any depth, in topological order."""
    normalization: Normalization | None = None

    def __post_init__(self) -> None:
        self.depth = self.parent.depth + 1 if self.parent else 0

    @property
    def groups(self) -> "list[Group]":
        return [child for child in self.children if isinstance(child, Group)]

    @property
    def node(self) -> str | None:
        """The If or loop whose body this is."""
        return self.members[-1] if self.kind == "body" else None

    def with_ancestors(self) -> "Iterator[Group]":
        """This group and those that contain it, innermost first, without the root."""
        group = self
        while group.parent:
            yield group
            group = group.parent


def common_ancestor(groups: Iterable[Group]) -> Group:
    """The innermost group that is or contains each of these."""
    found, *others = set(groups)
    for other in others:
        while found is not other:
            if found.depth < other.depth:
                found, other = other, found
            assert found.parent
            found = found.parent
    return found
