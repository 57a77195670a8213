"""Groups without their members, as a tree."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(eq=False)
class Nest:
    """`kind` is scope, block, side, bundle, body, branch or normalization."""

    key: str
    title: str
    parent: "Nest | None"
    kind: str = "scope"
    numbered: bool = False
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        self.depth = self.parent.depth + 1 if self.parent else 0


def common(nests: Iterable[Nest]) -> Nest:
    """The innermost nest that holds all of these."""
    found, *others = set(nests)
    for other in others:
        while found is not other:
            if found.depth < other.depth:
                found, other = other, found
            assert found.parent
            found = found.parent
    return found
