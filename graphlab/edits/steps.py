"""The primitive steps that every edit is made of. Each is a value that knows its inverse.

Steps hold live operators, so undo copies no weights, and restores the same node objects.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

import openvino as ov

from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.metadata import write_header, write_metadata


class Step(Protocol):
    def apply(self, graph: Graph) -> None: ...

    def inverse(self) -> "Step": ...


@dataclass(frozen=True)
class Attach:
    """Add a node whose operator is already connected to its producers."""

    record: NodeRecord

    def apply(self, graph: Graph) -> None:
        graph.attach(self.record)

    def inverse(self) -> Step:
        return Detach(self.record)


@dataclass(frozen=True)
class Detach:
    """Remove a node that has no consumers."""

    record: NodeRecord

    def apply(self, graph: Graph) -> None:
        graph.detach(self.record)

    def inverse(self) -> Step:
        return Attach(self.record)


@dataclass(frozen=True)
class Change:
    """A step that changes a value from `before` to `after`."""

    before: Any
    after: Any

    def inverse(self) -> Any:
        return replace(self, before=self.after, after=self.before)


@dataclass(frozen=True)
class Connect(Change):
    """Connect an input port to another tensor."""

    consumer: str
    port: int

    def apply(self, graph: Graph) -> None:
        graph.rewire(self.consumer, self.port, self.after)
        if graph.records[self.consumer].type == "Result":
            # A body's Result gets the new tensor's names only when it is validated.
            graph.records[self.consumer].op.validate_and_infer_types()


@dataclass(frozen=True)
class Rename(Change):
    same_node: bool = False
    """Whether the user renamed it, as opposed to a replacement taking over a name."""

    def apply(self, graph: Graph) -> None:
        graph.rename(self.before, self.after)


@dataclass(frozen=True)
class SetNames(Change):
    """Set a tensor's names."""

    ref: TensorRef

    def apply(self, graph: Graph) -> None:
        graph.output(self.ref).get_tensor().set_names(set(self.after))
        graph.mark_dirty(self.ref[0])


@dataclass(frozen=True)
class SetLayout(Change):
    """Set the layout of a model input or output."""

    name: str

    def apply(self, graph: Graph) -> None:
        # `set_layout` checks against the current shape, which is stale during an undo.
        placeholder = ov.op.Parameter(ov.Type.f32, ov.PartialShape.dynamic())
        placeholder.set_layout(self.after)
        graph.records[self.name].op.set_layout(ov.Layout())
        for key, value in placeholder.output(0).get_rt_info().items():
            graph.output((self.name, 0)).set_rt_info(value, key)
        graph.mark_dirty(self.name)


@dataclass(frozen=True)
class SetParameter(Change):
    """Set a model input's (element type, shape). Unlike `Model.reshape`, this can be undone."""

    name: str

    def apply(self, graph: Graph) -> None:
        op = graph.records[self.name].op
        op.set_element_type(self.after[0])
        op.set_partial_shape(self.after[1])
        op.validate_and_infer_types()
        graph.mark_dirty(self.name)


@dataclass(frozen=True)
class SetBranchInputs(Change):
    """Set the (element type, shape) of each of some Parameters in the branches of Ifs."""

    parameters: tuple[ov.Node, ...]

    def apply(self, graph: Graph) -> None:
        for op, (element, shape) in zip(self.parameters, self.after, strict=True):
            op.set_element_type(element)
            op.set_partial_shape(shape)
            op.validate_and_infer_types()
        graph.mark_dirty(*(op.get_friendly_name() for op in self.parameters))


@dataclass(frozen=True)
class SetMembers(Change):
    """Set the model's ordered list of Parameters, Results, sinks or variables."""

    kind: Literal["parameter", "result", "sink", "variable"]

    def apply(self, graph: Graph) -> None:
        model: ov.Model = graph.model
        variables = model.get_variables()
        for member in getattr(model, f"get_{self.kind}s")():
            getattr(model, f"remove_{self.kind}")(member)
        getattr(model, f"add_{self.kind}s")(list(self.after))
        if self.kind == "sink":
            # Adding a sink also adds its variable, but a separate step sets the variables.
            SetMembers(None, variables, "variable").apply(graph)
        graph.mark_dirty()


@dataclass(frozen=True)
class SetMetadata(Change):
    """Set all metadata of the model, as nested dictionaries. Take `before` from `metadata_entries`."""

    def apply(self, graph: Graph) -> None:
        write_metadata(graph.model, self.after)
        graph.mark_dirty()


@dataclass(frozen=True)
class SetHeader(Change):
    """Set the model's (name, IR version)."""

    def apply(self, graph: Graph) -> None:
        write_header(graph.model, *self.after)
        graph.mark_dirty()


@dataclass(frozen=True)
class Mark(Change):
    """Set a frozen mark: whether the node is locked, or None if it is not frozen."""

    name: str

    def apply(self, graph: Graph) -> None:
        if self.after is None:
            del graph.frozen[self.name]
        else:
            graph.frozen[self.name] = self.after
