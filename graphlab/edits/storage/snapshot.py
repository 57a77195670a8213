"""Everything that a `Graph` holds at one moment, from which equal graphs can be made."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import cached_property

from graphlab.edits.calls import LazyModel
from graphlab.edits.steps import Attach
from graphlab.edits.storage.replay import live_steps
from graphlab.edits.storage.stored_steps import StoredSteps, store
from graphlab.edits.validate.shape_inference import validate
from graphlab.graph.control_flow import all_ops
from graphlab.graph.graph import Graph
from graphlab.text import numbered_name


@dataclass(frozen=True)
class Snapshot:
    model: LazyModel
    constant_operators: Set[str]
    """Nodes that consume only constants. Without this, one could be taken for part of a compressed weight."""
    frozen: Mapping[str, bool]
    reserved: Set[str]
    identities: Mapping[str, str]
    """`NodeRecord.identity`, where it is not the node's name."""
    dangling: StoredSteps | None

    @classmethod
    def of(cls, graph: Graph) -> "Snapshot":
        """The snapshot shares the graph's weights."""
        model, records = graph.model.clone(), graph.records
        if graph.revision:
            # A part of a compressed weight may have a node's name, which the node must not lose to it.
            for op, copy in zip(all_ops(graph.model), all_ops(model), strict=True):
                if (name := op.get_friendly_name()) in records and records[name].op is not op:
                    copy.set_friendly_name(numbered_name(name, records))
        dangling = [Attach(records[name]) for name in sorted(graph.with_bodies(graph.dangling))]
        return cls(
            LazyModel(model.clone),
            graph.constant_operators(),
            dict(graph.frozen),
            graph.reserved,
            {name: record.identity for name, record in records.items() if record.identity != name},
            store(graph, dangling) if dangling else None,
        )

    @cached_property
    def graph(self) -> Graph:
        """One graph for all who share the snapshot. Nothing may edit it."""
        return self.new_graph()

    def new_graph(self) -> Graph:
        graph = Graph(self.model.new(), constant_operators=self.constant_operators)
        if self.dangling:
            for step in live_steps(graph, self.dangling):
                step.apply(graph)
            if mismatch := validate(graph):
                raise ValueError(mismatch.reason)
        graph.reserved = self.reserved
        graph.frozen.update({graph.records[name].name: locked for name, locked in self.frozen.items()})
        for name, identity in self.identities.items():
            graph.records[name].identity = identity
        return graph
