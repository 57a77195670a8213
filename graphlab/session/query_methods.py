"""The methods of a `Session` that read the model."""

import os
from typing import TYPE_CHECKING, Any

import networkx as nx

from graphlab.analysis.summary import Summary, describe, summarize
from graphlab.formats.atomic_write import staged
from graphlab.graph import lookup, search
from graphlab.graph.blocks import blocks
from graphlab.graph.handles import Node, Subgraph, Tensor, model_inputs, model_outputs
from graphlab.graph.lookup import Target
from graphlab.graph.names import is_node, resolve_name
from graphlab.session.state import SessionState
from graphlab.text import plural

if TYPE_CHECKING:
    import graphviz


class QueryMethods(SessionState):
    @property
    def nodes(self) -> list[Node]:
        """The top-level nodes in topological order, without Results. A weight is one `Constant` node."""
        graph = self._graph
        return [Node(graph, name) for name in graph.order() if is_node(graph, name)]

    @property
    def inputs(self) -> list[Tensor]:
        """The model's inputs, in order."""
        return model_inputs(self._graph)

    @property
    def outputs(self) -> list[Tensor]:
        """The model's outputs, in order."""
        return model_outputs(self._graph)

    @property
    def blocks(self) -> list[Subgraph]:
        """The network's repeated units in order: a transformer's layers, or a CNN's residual blocks.

        Each `name` stands for its block as a target, also after other blocks were removed.

        >>> [block.name for block in gl.example().blocks]
        ['block skip']
        """
        return [Subgraph(self._graph, block.names, block.name) for block in blocks(self._graph)]

    @property
    def graph(self) -> nx.MultiDiGraph:
        """A read-only networkx view of the names in `nodes`. Edges carry `in_port` and `out_port`."""
        graph = self._graph
        return nx.subgraph_view(
            graph.nx, filter_node=lambda name: is_node(graph, name) and graph.records[name].parent is None
        )

    def __getitem__(self, name: Target) -> Any:
        """The `Node` of this name, or the `Subgraph` of a block or scope."""
        if isinstance(name, str) and is_node(self._graph, name):
            return Node(self._graph, name)
        found = lookup.expand(self._graph, name)
        return found if found is not name else lookup.node(self._graph, name)

    def __contains__(self, name: object) -> bool:
        if isinstance(name, Node):
            return is_node(self._graph, name.name) and (
                name._graph is not self._graph or name == self[name.name]
            )
        return isinstance(name, str) and bool(
            resolve_name(self._graph, name) or lookup.named_subgraph(self._graph, name)
        )

    def __iter__(self) -> Any:
        return iter(self.nodes)

    def _ipython_key_completions_(self) -> list[str]:
        return [name for name in self._graph.records if is_node(self._graph, name)]

    def find(self, type: str | None = None, name: str | None = None, scope: str | None = None) -> list[Node]:
        """The matching nodes, in topological order, bodies included. `name` and `scope` are globs.

        A scope includes the scopes inside it.

        >>> [node.name for node in gl.example().find(type="MaxPool")]
        ['pool1', 'pool2']
        """
        return search.find(self._graph, type, name, scope)

    def between(self, start: Target, end: Target) -> Subgraph:
        """The nodes after the tensor `start`, up to and including `end`.

        >>> gl.example().between("conv1", "pool1")
        <Subgraph of 3: 'bias1', 'relu1', 'pool1'>
        """
        return search.between(self._graph, start, end)

    def subgraph(self, nodes: Any) -> Subgraph:
        """These nodes, or the block or scope of this name, as one `Subgraph`.

        >>> gl.example().subgraph(["conv2", "bias2"]).inputs
        [<Tensor 'pool1' f32 [?, 16, 16, 16]>]
        """
        return lookup.subgraph(self._graph, nodes)

    def summary(self) -> Summary:
        """A table of operators, parameters, bytes and MACs, by operator type.

        Its `layers` has a record for each operator, and `pandas.DataFrame` takes that list.

        >>> max(gl.example().summary().layers, key=lambda layer: layer.parameters).name
        'conv4'
        """
        return summarize(self._graph)

    def to_graphviz(self) -> "graphviz.Digraph":
        """The graph for Graphviz, with normalization highlighted.

        >>> "conv1" in gl.example().to_graphviz().source
        True
        """
        from graphlab.layout.render.export import to_graphviz

        return to_graphviz(self._graph, self._normalizations.all())

    def draw(self, path: str | os.PathLike[str]) -> None:
        """Write an image of the graph for a slide: SVG, PNG or PDF, by the suffix.

        >>> gl.example().draw("model.svg")
        """
        from graphlab.layout.render.export import draw

        with staged(path) as temporary:
            draw(self._graph, self._normalizations.all(), temporary)

    def __str__(self) -> str:
        return describe(self._graph, self._normalizations.all(), self._name)

    def __repr__(self) -> str:
        edits = plural(len(self._history.edits), "edit")
        return f"<Session {self._name!r}: {len(self.nodes):,} nodes, {edits}>"
