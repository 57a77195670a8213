"""`Op`: the view of one node that the translations in `operators/` work with."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import openvino as ov
import torch

from graphlab.graph.graph import NodeRecord
from graphlab.graph.handles import attributes
from graphlab.opset.dtypes import Shape, shape_of, type_name
from graphlab.pytorch.codegen.identifiers import explicit_name, identifier
from graphlab.pytorch.codegen.ir import DOUBLE, FLOAT, Code, TorchLayer, UnsupportedError, literal
from graphlab.pytorch.dtypes import DTYPES, is_float
from graphlab.pytorch.to_torch.parameter_views import Axes, identity_port, view_of
from graphlab.pytorch.to_torch.program_builder import ProgramBuilder
from graphlab.pytorch.to_torch.symbolic_shapes import Item, Value


class Op:
    """`op[port]` is the expression for an input tensor. Other methods give what is known about the inputs."""

    def __init__(self, builder: ProgramBuilder, record: NodeRecord) -> None:
        self._builder = builder
        self.record = record
        self.node = record.op
        self.type = record.type
        opset = str(self.node.get_type_info().version_id).removeprefix("opset")
        self.version = int(opset) if opset.isdecimal() else 0
        self.attrs = {name.replace("-", "_"): value for name, value in attributes(record).items()}
        self.inputs = [builder.values[ref] for ref in record.sources]
        self.count = len(self.inputs)
        self.output_count: int = self.node.get_output_size()
        self.fused: list[NodeRecord] = []
        """The consumers that were fused into this node's translation."""

    # Types and shapes

    def element(self, port: int) -> str:
        return type_name(self.node.get_input_element_type(port))

    def output_element(self, index: int = 0) -> str:
        return type_name(self.node.get_output_element_type(index))

    def shape(self, port: int) -> Shape | None:
        return shape_of(self.node.get_input_partial_shape(port))

    def output_shape(self, index: int = 0) -> Shape | None:
        return shape_of(self.node.get_output_partial_shape(index))

    def static_shape(self, port: int) -> tuple[int, ...] | None:
        shape = self.node.get_input_partial_shape(port)
        return tuple(shape.to_shape()) if shape.is_static else None

    def rank(self, port: int) -> int | None:
        shape = self.shape(port)
        return None if shape is None else len(shape)

    def dtype_of(self, element: str) -> Code:
        """The expression for the dtype of this element type. For floats it follows `Module.to`."""
        if element not in DTYPES:
            raise UnsupportedError(f"of type {element}")
        if not is_float(element):
            return Code(DTYPES[element])
        for port, value in enumerate(self.inputs):
            if value.code and DTYPES.get(self.element(port)) == DTYPES[element]:
                return Code(f"{value.code}.dtype")
        return Code(f"{DOUBLE if DTYPES[element] == torch.float64 else FLOAT}.dtype")

    def dtype(self, index: int = 0) -> Code:
        return self.dtype_of(self.output_element(index))

    @property
    def device(self) -> Code:
        return Code(f"{next((value.code for value in self.inputs if value.code), FLOAT)}.device")

    # Values known at conversion time

    def known(self, port: int) -> np.ndarray | None:
        return self.inputs[port].known

    def items(self, port: int) -> list[Item] | None:
        return self.inputs[port].items

    def uniform(self, port: int) -> Code | None:
        item = self.inputs[port].uniform
        return None if item is None else literal(item)

    def is_constant(self, port: int) -> bool:
        return self.inputs[port].view is not None or self._producer(port).constant

    def is_weight(self, port: int) -> bool:
        view = self.inputs[port].view
        return view is not None and view.constant in self._builder.storage.weights

    def updates_statistics(self) -> bool:
        """Whether this batch norm may write to its mean and variance, which no other node must read."""
        graph, statistics = self._builder.graph, self.record.sources[3:]
        frozen = any(graph.frozen_by(name) for name, _ in statistics)
        if not self._builder.batch_norm or frozen or statistics[0] == statistics[1]:
            return False
        uses = [(graph.records[name], port) for ref in statistics for name, port in graph.consumers(ref)]
        return all(
            port >= 3 and (other.type, other.sources[3:]) == (self.type, statistics) for other, port in uses
        )

    def is_scalar_for(self, port: int, other: int) -> bool:
        """Whether the input has one element, and broadcasting it does not raise the rank of the other."""
        shape = self.static_shape(port)
        return shape is not None and math.prod(shape) == 1 and len(shape) <= (self.rank(other) or 0)

    def is_used(self, index: int) -> bool:
        return bool(self._builder.graph.consumers((self.record.name, index)))

    def source(self, port: int) -> Op:
        return Op(self._builder, self._producer(port))

    def _producer(self, port: int) -> NodeRecord:
        return self._builder.graph.records[self.record.sources[port][0]]

    # The inputs as expressions

    def __getitem__(self, port: int) -> Code:
        return self.tensor(port)

    def tensor(
        self, port: int, role: str | None = None, shape: Axes | None = None, default: str = "constant"
    ) -> Code:
        """The input as a tensor, reshaped to `shape`. A stored tensor is named `role`, or else `default`."""
        value = self.inputs[port]
        if shape is not None and value.view:
            value, shape = Value(view=value.view.reshaped(shape)), None
        text = self._builder.storage.tensor(value, self.node.input_value(port), role, self.device, default)
        return text if shape is None else Code(f"{text}.reshape({list(shape)})")

    def transposed(self, port: int, role: str) -> Code:
        """The input, which is a matrix, with its axes swapped."""
        if view := self.inputs[port].view:
            value = Value(view=view.permuted((1, 0)))
            return self._builder.storage.tensor(value, self.node.input_value(port), role)
        return Code(f"{self[port]}.T")

    def tensors(self) -> list[Code]:
        return [self[port] for port in range(self.count)]

    def scalar(self, port: int, other: int) -> Code | None:
        """The input as a Python number, if that gives the same result with the other input."""
        value = self.inputs[port]
        if not self.is_scalar_for(port, other):
            return None
        if value.items is not None:
            return literal(value.items[0])
        if value.known is None or not self._builder.inline_floats:
            return None
        return None if self._builder.storage.is_near_infinite(value) else literal(value.known.item())

    def number(self, port: int) -> Code:
        value = self.inputs[port]
        if value.items:
            return literal(value.items[0])
        if value.known is not None and value.known.size:
            return literal(value.known.flat[0])
        return Code(f"{self[port]}.item()")

    def numbers(self, port: int) -> Code:
        value = self.inputs[port]
        if value.items is not None or value.known is not None:
            return literal(value.items if value.known is None else value.known.ravel())
        return Code(f"{self[port]}{'' if self.rank(port) == 1 else '.flatten()'}.tolist()")

    def indices(self, port: int) -> Code:
        """The input in a type that PyTorch takes for indexing."""
        text = self.tensor(port, default="indices")
        return text if self.element(port) in ("i32", "i64") else Code(f"{text}.long()")

    # Building blocks

    def function(self, function: Callable[..., Any]) -> Code:
        self._builder.program.functions[function.__name__] = function
        return Code(function.__name__)

    def call(self, function: Callable[..., Any], *arguments: str, **keywords: Any) -> Code:
        """A call of a function that is copied into the source. Default keywords are left out."""
        parameters = inspect.signature(function).parameters
        given = [
            f"{name}={literal(value)}"
            for name, value in keywords.items()
            if name not in parameters or value != parameters[name].default
        ]
        return Code(f"{self.function(function)}({', '.join([*arguments, *given])})")

    def let(self, text: str) -> Code:
        return self._builder.let(self.record, text)

    def hint(self, port: int, name: str) -> None:
        """Suggest a name for the variable at this port."""
        code, program = self.inputs[port].code, self._builder.program
        if code and code not in program.main.inputs:
            program.hints[code] = name

    def fuse(self, op_type: str, axis: int, role: str) -> Code | None:
        """Fuse the consumer if it is an `op_type` with a weight vector along `axis`. Return that vector."""
        graph, shape = self._builder.graph, self.output_shape()
        if not shape or (length := shape[axis]) is None:
            return None
        last = (self.fused or [self.record])[-1]
        while True:
            if len(consumers := graph.consumers((last.name, 0))) != 1:
                return None
            consumer, port = graph.records[consumers[0][0]], consumers[0][1]
            if identity_port(graph, consumer) != port:
                break
            last = consumer
        if consumer.type != op_type or consumer.op.get_attributes()["auto_broadcast"] == "pdpd":
            return None
        view = view_of(graph, consumer.sources[1 - port])
        if view is None or view.constant not in self._builder.storage.weights:
            return None
        wanted = [length if index == axis % len(shape) else 1 for index in range(len(shape))]
        if [*[1] * (len(shape) - len(view.shape)), *view.shape] != wanted:
            return None
        self.fused.append(consumer)
        return self._builder.storage.tensor(Value(view=view.reshaped((length,))), last.op.output(0), role)

    def layer(self, kind: str, tensors: dict[str, Code | None], **arguments: tuple[Any, Any]) -> Code | None:
        """A `torch.nn` layer with these tensors. None unless all are float32 parameters or buffers."""
        storage, stored = self._builder.storage, self._builder.program.stored
        held: dict[str, str] = {name: symbol for name, symbol in tensors.items() if symbol}
        found = [stored.get(symbol) for symbol in held.values()]
        if not all(each and each.view and each.dtype == torch.float32 for each in found):
            return None
        weight = stored[held["weight"]].view
        name = (weight and storage.layer_name(weight.constant)) or explicit_name(self.record.name)
        default = "conv" if "Conv" in kind else "norm" if "Norm" in kind else "linear"
        return storage.layer(TorchLayer(identifier(name or default, default), kind, arguments, held))

    def body(self, model: ov.Model, name: str, results: list[int]) -> Code:
        """A submodule that takes the body's parameters in order, and returns a tuple of those results."""
        return self._builder.body(model, name, results)

    def is_always_true(self, result: ov.Node) -> bool:
        """Whether a Result of a body that was just converted is the constant True."""
        record = self._builder.graph.records[result.get_friendly_name()]
        known = self._builder.values[record.sources[0]].known
        return known is not None and bool(known.all())

    def state(self) -> Code:
        """The node's variable, which is None until it is first assigned."""
        return self._builder.state(self.record)

    def assign(self, text: str) -> None:
        self._builder.assign(self.record, text)
