"""`Writer`: collects new ONNX nodes and initializers, under unique names and in one opset."""

from collections.abc import Container
from typing import Any

import numpy as np
import onnx
import openvino as ov
from onnx import helper, numpy_helper

from graphlab.formats.onnx.match import Key, key
from graphlab.graph.constants import read_value
from graphlab.opset.dtypes import numpy_dtype, type_name
from graphlab.text import unique_name

OLDEST_OPSET = 7
"""Before this opset, operators do not broadcast as in NumPy."""


class CannotWrite(Exception):
    """The message is a clause that gives the reason."""


class NoTranslation(CannotWrite):
    """An operator cannot be written in this opset."""


def onnx_type(element: ov.Type) -> int:
    if element == ov.Type.bf16:
        return onnx.TensorProto.BFLOAT16
    if element == ov.Type.string:
        return onnx.TensorProto.STRING
    if (dtype := numpy_dtype(element)) is None:
        raise CannotWrite(f"a tensor has the type {type_name(element)}")
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


class Writer:
    """A translation may raise `NoTranslation`. `writer[port]` names an input of `op`."""

    op: ov.Node
    attrs: dict[str, Any]

    def __init__(self, opset: int, names: dict[Key, str], taken: set[str], read: Container[Key]) -> None:
        self.read = read
        """The tensors that have a consumer."""
        self.opset, self.names, self.taken = opset, names, taken
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[onnx.TensorProto] = []
        self.node_names = set[str]()
        self.stem = "output"

    def start(self, op: ov.Node) -> None:
        self.op, self.stem = op, op.get_friendly_name()
        self.attrs = (
            {} if op.get_type_name() in ("Constant", "If", "Loop", "TensorIterator") else op.get_attributes()
        )

    def __getitem__(self, port: int) -> str:
        return self.names[key(self.op.input_value(port))]

    @property
    def inputs(self) -> list[str]:
        return [self[port] for port in range(self.op.get_input_size())]

    def require(self, condition: object) -> None:
        if not condition:
            raise NoTranslation

    def fresh(self, suffix: str) -> str:
        self.taken.add(name := unique_name(f"{self.stem}/{suffix}", self.taken))
        return name

    def add(self, op_type: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        """Add a node with one output, and return the name of that."""
        self.require(
            op_type == "Identity" or (self.opset >= OLDEST_OPSET and onnx.defs.has(op_type, self.opset))
        )
        schema = onnx.defs.get_schema(op_type, self.opset)
        self.require(schema.attributes.keys() >= attributes.keys())
        self.require(schema.min_input <= len(inputs) <= schema.max_input)
        output = output or self.fresh(op_type)
        self.node_names.add(name := unique_name(output, self.node_names))
        self.nodes.append(helper.make_node(op_type, inputs, [output], name, **attributes))
        return output

    def constant(self, value: Any, dtype: Any = np.int64) -> str:
        self.initializers.append(numpy_helper.from_array(np.asarray(value, dtype), self.fresh("constant")))
        return str(self.initializers[-1].name)

    def like_input(self, value: Any) -> str:
        self.require(dtype := numpy_dtype(self.op.get_input_element_type(0)))
        return self.constant(value, dtype)

    def known(self, port: int) -> np.ndarray:
        """The value of an input that must be constant."""
        value = known_value(self.op.input_value(port))
        if value is None:
            raise NoTranslation
        return value

    def integers(self, port: int) -> list[int]:
        return [int(each) for each in self.known(port).ravel()]

    def rank(self, port: int = 0) -> int:
        rank = self.op.get_input_partial_shape(port).rank
        self.require(rank.is_static)
        return int(rank.get_length())

    def axes(self, port: int, rank: int | None = None) -> list[int]:
        return [axis if axis >= 0 else axis + (rank or self.rank()) for axis in self.integers(port)]

    def int64(self, port: int) -> str:
        """An input as the only integer type that ONNX takes for shapes and axes."""
        if self.op.get_input_element_type(port) == ov.Type.i64:
            return self[port]
        return self.add("Cast", self[port], to=onnx.TensorProto.INT64)

    def as_output_type(self, name: str) -> str:
        """The int64 tensor `name` in the type of the operator's output."""
        element = self.op.get_output_element_type(0)
        return name if element == ov.Type.i64 else self.add("Cast", name, to=onnx_type(element))

    def with_axes(self, op_type: str, data: str, axes: list[int], **attributes: Any) -> str:
        """Add a node whose axes are an attribute in old opsets and an input in new ones."""
        self.require(axes)
        if "axes" in onnx.defs.get_schema(op_type, self.opset).attributes:
            return self.add(op_type, data, axes=axes, **attributes)
        return self.add(op_type, data, self.constant(axes), **attributes)


def known_value(tensor: ov.Output) -> np.ndarray | None:
    """The value of a tensor that is computed from constants alone."""
    pending, seen = [tensor.get_node()], set[int]()
    while pending:
        op = pending.pop()
        if op.get_type_name() in ("Parameter", "ReadValue", "RandomUniform", "Multinomial", "ShapeOf"):
            return None
        if op.get_instance_id() not in seen:
            seen.add(op.get_instance_id())
            pending += [source.get_node() for source in op.input_values()]
    return read_value(tensor.get_node(), tensor.get_index())
