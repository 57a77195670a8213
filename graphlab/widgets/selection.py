"""What the user has selected on the canvas."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from graphlab.graph import lookup
from graphlab.graph.graph import Graph
from graphlab.graph.handles import Node, Subgraph, Tensor
from graphlab.graph.names import is_node
from graphlab.layout.groups.targets import name_of
from graphlab.normalization.normalization import Normalization
from graphlab.session import Session
from graphlab.text import plural


def node_names(graph: Graph, names: list[str]) -> list[str]:
    """The value of a `selection` trait: tensor names become node names, and duplicates are dropped."""
    return list(
        dict.fromkeys(name if is_node(graph, name) else lookup.node(graph, name).name for name in names)
    )


class Edge(NamedTuple):
    """An edge on the canvas."""

    tensor: str
    consumers: list[tuple[str, int]]
    """The nodes and ports where it ends: several if it enters a collapsed group, none at a model output."""
    output: str | None


@dataclass
class Selection:
    """Some nodes, a model output, an edge, or nothing. It is valid until the next edit."""

    session: Session
    names: list[str] = field(default_factory=list)
    output: str | None = None
    edge: Edge | None = None
    group: str | None = None

    def __post_init__(self) -> None:
        # A widget may be notified of an edit before the canvas has deselected what the edit removed.
        self.graph = graph = self.session._graph
        self.click_order = [name for name in self.names if is_node(graph, name)]
        self.names = graph.sorted(self.click_order)
        if self.output is not None and all(each.name != self.output for each in self.session.outputs):
            self.output = None
        if self.edge and self.edge.tensor not in self.session:
            self.edge = None
        self.nodes = [Node(graph, name) for name in self.names]
        self.is_empty = not self.names and not self.edge
        self.is_nodes = bool(self.names) and self.output is None
        self.node = self.nodes[0] if self.is_nodes and len(self.names) == 1 else None
        self.op_type = self.node.type if self.node else None
        self.is_input = self.node is not None and self.node.name in graph.parameters
        self.frozen = bool(self.names) and all(node.frozen for node in self.nodes)
        self.title = self.node.name if self.node else self.group or plural(len(self.names), "node")

    @cached_property
    def subgraph(self) -> Subgraph:
        return Subgraph(self.graph, self.names)

    @cached_property
    def target(self) -> str | Node | Subgraph:
        """What an edit acts on. A group that is a block or a scope has its name, which scripts then show."""
        is_group = self.group is not None and self.node is None and self.normalization is None
        return (is_group and name_of(self.graph, self.names)) or self.node or self.subgraph

    @property
    def targets(self) -> list[str] | list[Node]:
        return [self.target] if isinstance(self.target, str) else self.nodes

    @cached_property
    def tensors(self) -> list[Tensor]:
        """The tensor of the edge or the model output, or else the outputs of the nodes."""
        if (name := self.edge.tensor if self.edge else self.output) is not None:
            return [lookup.tensor(self.graph, name)]
        return self.node.outputs if self.node else self.subgraph.outputs

    @cached_property
    def inputs(self) -> list[Tensor]:
        return self.tensors if self.edge else self.subgraph.inputs if self.is_nodes else []

    @cached_property
    def activations(self) -> list[Tensor]:
        return [each for each in self.tensors if not each.node._record.constant]

    @cached_property
    def model_outputs(self) -> list[Tensor]:
        return [each for each in self.session.outputs if each in self.tensors]

    @cached_property
    def new_outputs(self) -> list[Tensor]:
        """The activations that can become model outputs."""
        return [each for each in self.activations if self.in_main_graph and each not in self.model_outputs]

    @property
    def in_main_graph(self) -> bool:
        return not self.is_empty and (self.nodes[0] if self.nodes else self.tensors[0].node).parent is None

    @property
    def is_operators(self) -> bool:
        return self.is_nodes and bool(self.activations) and not self.is_input

    @property
    def can_cut_above(self) -> bool:
        producers = (each.node._record for each in self.inputs)
        return self.in_main_graph and any(
            each.type != "Parameter" and not each.constant for each in producers
        )

    @property
    def can_cut_below(self) -> bool:
        changes_outputs = not self.is_input and len(self.model_outputs) < len(self.session.outputs)
        return self.in_main_graph and bool(self.activations) and changes_outputs

    @property
    def has_float_constants(self) -> bool:
        inputs = (each for node in self.nodes for each in node.inputs)
        return any(each.node._record.constant and each._output.element_type.is_real() for each in inputs)

    @property
    def normalization(self) -> Normalization | None:
        """The normalization that contains all of the nodes."""
        found = self.session._normalizations.containing(self.names[-1]) if self.names else None
        return found if found and set(found._names).issuperset(self.names) else None

    def frozen_by(self) -> list[Node]:
        """The nodes to unfreeze. A weight is frozen through its consumers."""
        names = {frozen for name in self.names for frozen in self.graph.frozen_by(name)}
        return [Node(self.graph, name) for name in self.graph.sorted(names)]
