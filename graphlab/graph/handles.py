"""`Node`, `Tensor` and `Subgraph`: the public handles on a `Graph`."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import openvino as ov

from graphlab.errors import NotFoundError
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.names import output_name, tensor_name
from graphlab.graph.scopes import scopes
from graphlab.graph.traversal import boundary
from graphlab.opset.dtypes import Shape, format_output, min_shape, numpy_dtype, shape_of, type_name
from graphlab.opset.traits import CONTROL_FLOW


def _identity(graph: Graph, name: str) -> str:
    return graph.records[name].identity if name in graph.records else ""


def _record(graph: Graph, name: str, identity: str) -> NodeRecord:
    if name not in graph.records:
        raise NotFoundError(
            f"The node {name!r} is no longer in the model: it was removed or renamed.", nodes=[name]
        )
    if graph.records[name].identity != identity:
        raise NotFoundError(
            f"The node {name!r} of this handle was removed or renamed, and another node has its name now.",
            nodes=[name],
        )
    return graph.records[name]


def attributes(record: NodeRecord) -> dict[str, Any]:
    """A node's attributes, in the form that `replace` and `set_attrs` take."""
    if record.type in CONTROL_FLOW:
        return {}
    if record.type in ("Constant", "Parameter"):
        output = record.op.output(0)
        return {"shape": shape_of(output.get_partial_shape()), "element_type": type_name(output.element_type)}
    if record.type in ("ReadValue", "Assign"):
        return {"variable_id": record.op.get_variable_id()}
    return dict(record.op.get_attributes())


class Node:
    """One operator, or one weight with the operators that decompress it.

    A handle follows a replacement. It raises `NotFoundError` while its node is removed, even if a new node
    has taken the name. Undo makes it valid again.

    >>> s = gl.example()
    >>> conv = s.find(type="Convolution")[0]
    >>> conv.type, conv.version, conv.attrs["dilations"]
    ('Convolution', 'opset1', [1, 1])
    """

    __slots__ = ("_graph", "_identity", "_name")

    def __init__(self, graph: Graph, name: str, identity: str = "") -> None:
        self._graph = graph
        self._name = name
        self._identity = identity or _identity(graph, name)

    @property
    def _record(self) -> NodeRecord:
        return _record(self._graph, self._name, self._identity)

    @property
    def name(self) -> str:
        """Unique in the model, and the same on every load of one file."""
        return self._name

    @property
    def type(self) -> str:
        """OpenVINO's name for the operator, such as `"Convolution"`."""
        return self._record.type

    @property
    def version(self) -> str:
        """The opset that introduced this version of the operator, such as `"opset1"`."""
        record = self._record
        return "opset1" if record.type == "Constant" else str(record.op.get_type_info().version_id)

    @property
    def attrs(self) -> dict[str, Any]:
        """A copy of the attributes. `Session.set_attrs` changes them."""
        return attributes(self._record)

    @property
    def inputs(self) -> list["Tensor"]:
        """The tensor at each input port."""
        return [Tensor(self._graph, ref) for ref in self._record.sources]

    @property
    def outputs(self) -> list["Tensor"]:
        """The tensors that the node produces."""
        return [Tensor(self._graph, ref) for ref in self._graph.outputs(self._record.name)]

    @property
    def scope(self) -> str:
        """The dotted path of the module that the node came from; empty if its name shows none."""
        return scopes(self._graph)[self._record.name]

    @property
    def parent(self) -> "Node | None":
        """The If, Loop or TensorIterator whose body holds the node."""
        parent = self._record.parent
        return None if parent is None else Node(self._graph, parent)

    @property
    def frozen(self) -> bool:
        """Whether the node is frozen. A constant is also frozen if any of its consumers is."""
        return bool(self._graph.frozen_by(self._record.name))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Node)
            and other._graph is self._graph
            and (other._name, other._identity) == (self._name, self._identity)
        )

    def __hash__(self) -> int:
        return hash(self._name)

    def __repr__(self) -> str:
        exists = _identity(self._graph, self._name) == self._identity != ""
        return f"<{self.type if exists else 'Removed node'} {self._name!r}>"


class Tensor:
    """One output of a node.

    >>> image = gl.example().inputs[0]
    >>> image.name, image.dtype, image.shape
    ('image', dtype('float32'), (None, 3, 32, 32))
    """

    __slots__ = ("_graph", "_node", "_ref", "_result")

    def __init__(self, graph: Graph, ref: TensorRef, result: str | None = None) -> None:
        self._graph = graph
        self._ref = ref
        self._node = Node(graph, ref[0])
        self._result = result  # Distinguishes two model outputs that share one tensor.

    @property
    def _output(self) -> ov.Output:
        name, index = self._ref
        op = self._node._record.op
        if index >= op.get_output_size():
            raise NotFoundError(f"The node {name!r} no longer has an output {index}.")
        return op.output(index)

    @property
    def _result_now(self) -> str | None:
        record = self._graph.records.get(self._result) if self._result else None
        return self._result if record and record.sources == [self._ref] else None

    @property
    def name(self) -> str:
        """A string that stands for this tensor in every method that takes a tensor."""
        _ = self._node._record
        result = self._result_now
        return output_name(self._graph, result) if result else tensor_name(self._graph, self._ref)

    @property
    def node(self) -> Node:
        """The producer of the tensor."""
        return self._node

    @property
    def index(self) -> int:
        """Which of its node's outputs this is."""
        return self._ref[1]

    @property
    def dtype(self) -> Any:
        """A NumPy dtype; an `openvino.Type` for the types that NumPy lacks, such as bf16."""
        element = self._output.get_element_type()
        exact = numpy_dtype(element)
        return element if exact is None else exact

    @property
    def shape(self) -> Shape | None:
        """A tuple with None for each dynamic axis; None if the rank is unknown."""
        return shape_of(self._output.get_partial_shape())

    @property
    def nbytes(self) -> int | None:
        """The size in memory, decompressed; None if the shape is dynamic."""
        return tensor_bytes(self._output)

    @property
    def consumers(self) -> list[Node]:
        """The nodes that consume the tensor, each once, in topological order."""
        graph = self._graph
        _ = self._node._record
        names = (name for name, _ in graph.consumers(self._ref) if graph.records[name].type != "Result")
        return [Node(graph, name) for name in graph.sorted(names)]

    @property
    def value(self) -> np.ndarray | None:
        """The decompressed, read-only array if the tensor is constant, or else None."""
        record = self._node._record
        return read_value(record.op, self._ref[1]) if record.constant else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tensor) and other._node == self._node and other._ref == self._ref

    def __hash__(self) -> int:
        return hash(self._ref)

    def __repr__(self) -> str:
        try:
            return f"<Tensor {self.name!r} {format_output(self._output)}>"
        except NotFoundError:
            return f"<Removed tensor {self._ref[0]!r}>"


def tensor_bytes(output: ov.Output) -> int | None:
    shape, element = output.get_partial_shape(), output.get_element_type()
    if shape.is_dynamic or element.is_dynamic():
        return None
    return (math.prod(min_shape(shape)) * int(element.bitwidth) + 7) // 8


class Subgraph:
    """A set of nodes that edits treat as one unit.

    >>> s = gl.example()
    >>> unit = s.match("Convolution", "Add", "Relu")[0]
    >>> [node.type for node in unit.nodes], len(unit.inputs), len(unit.outputs)
    (['Convolution', 'Add', 'Relu'], 1, 1)
    """

    def __init__(self, graph: Graph, names: Iterable[str], label: str | None = None) -> None:
        """`names` must be distinct and in topological order. `label` names a block or a scope."""
        self._graph = graph
        self._label = label
        self._names = tuple(names)
        self._identities = [_identity(graph, name) for name in self._names]

    @property
    def name(self) -> str:
        """The name of the block or scope that this is, or else the name of its last node."""
        return self._label or (self._names[-1] if self._names else "")

    @property
    def nodes(self) -> list[Node]:
        """The nodes in topological order."""
        return [Node(self._graph, *each) for each in zip(self._names, self._identities, strict=True)]

    @property
    def inputs(self) -> list[Tensor]:
        """The non-constant tensors that the nodes consume from outside."""
        return [Tensor(self._graph, ref) for ref in self._boundary()[0]]

    @property
    def outputs(self) -> list[Tensor]:
        """The tensors that are consumed outside, or that are model outputs."""
        return [Tensor(self._graph, ref) for ref in self._boundary()[1]]

    def _boundary(self) -> tuple[list[TensorRef], list[TensorRef]]:
        return boundary(self._graph, [node._record.name for node in self.nodes])

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes)

    def __len__(self) -> int:
        return len(self._names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Subgraph) and other._graph is self._graph and other._names == self._names

    def __hash__(self) -> int:
        return hash(self._names)

    def __repr__(self) -> str:
        if self._label:
            return f"<Subgraph {self._label!r} of {len(self)}>"
        shown = [*map(repr, self._names[:2]), "...", repr(self._names[-1])] if len(self) > 4 else None
        return f"<Subgraph of {len(self)}: {', '.join(shown or map(repr, self._names))}>"


def model_inputs(graph: Graph) -> list[Tensor]:
    return [Tensor(graph, (name, 0)) for name in graph.parameters]


def model_outputs(graph: Graph) -> list[Tensor]:
    return [Tensor(graph, graph.records[name].sources[0], name) for name in graph.results]
