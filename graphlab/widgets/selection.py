"""What the user has picked on the canvas."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from graphlab.graph import lookup
from graphlab.graph.graph import Graph
from graphlab.graph.handles import Node, Subgraph, Tensor
from graphlab.graph.names import is_node
from graphlab.normalization.normalization import Normalization
from graphlab.text import plural
from graphlab.widgets.canvas.commands import Edge

if TYPE_CHECKING:
    from graphlab.session import Session


def node_names(graph: Graph, names: list[str]) -> list[str]:
    """A selection as widgets hold it: each node once, by its own name."""
    return list(
        dict.fromkeys(name if is_node(graph, name) else lookup.node(graph, name).name for name in names)
    )


@dataclass
class Focus:
    """Some nodes, the box of a model output, an edge, or nothing."""

    session: "Session"
    names: list[str] = field(default_factory=list)
    output: str | None = None
    edge: Edge | None = None
    group: str | None = None

    def __post_init__(self) -> None:
        # A widget may hear of an edit before the canvas has dropped what the edit removed.
        self.graph = graph = self.session._graph
        self.as_clicked = [name for name in self.names if is_node(graph, name)]
        self.names = graph.sorted(self.as_clicked)
        if self.output is not None and all(each.name != self.output for each in self.session.outputs):
            self.output = None
        if self.edge and self.edge.tensor not in self.session:
            self.edge = None

    @property
    def nodes(self) -> list[Node]:
        return [Node(self.graph, name) for name in self.names]

    @property
    def node(self) -> Node | None:
        """The node, if exactly one is picked."""
        return self.nodes[0] if len(self.names) == 1 and self.output is None else None

    @property
    def piece(self) -> Subgraph:
        return Subgraph(self.graph, self.names)

    @property
    def tensors(self) -> list[Tensor]:
        """What comes out of it."""
        if (name := self.edge.tensor if self.edge else self.output) is not None:
            return [lookup.tensor(self.graph, name)]
        return self.node.outputs if self.node else self.piece.outputs

    @property
    def frozen(self) -> bool:
        return bool(self.names) and all(node.frozen for node in self.nodes)

    @property
    def normalization(self) -> Normalization | None:
        """The normalization that holds all of the nodes."""
        found = self.session._normalizations.containing(self.names[-1]) if self.names else None
        return found if found and set(found._names).issuperset(self.names) else None

    @property
    def title(self) -> str:
        if self.node:
            return self.node.name
        return self.group or plural(len(self.names), "node")

    def frozen_by(self) -> list[Node]:
        """The nodes to unfreeze. A weight is frozen through its consumers."""
        names = {holder for name in self.names for holder in self.graph.frozen_by(name)}
        return [Node(self.graph, name) for name in self.graph.sorted(names)]
