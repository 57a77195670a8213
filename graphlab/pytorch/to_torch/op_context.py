"""One node, as the writers in `operators/` see it."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import openvino as ov
import torch

from graphlab.graph.graph import NodeRecord
from graphlab.graph.handles import attributes
from graphlab.opset.dtypes import Shape, shape_of, type_name
from graphlab.pytorch.codegen.identifiers import chosen_name, identifier
from graphlab.pytorch.codegen.ir import DOUBLE, FLOAT, Code, Layer, NoFormError, literal
from graphlab.pytorch.dtypes import HELD, is_float
from graphlab.pytorch.to_torch.fuse_bias import unchanged_port, view_of
from graphlab.pytorch.to_torch.symbolic_shapes import Item, Value

if TYPE_CHECKING:
    from graphlab.pytorch.to_torch.lowering import Lowering


class Op:
    """`op[port]` is the text of an input tensor. The other methods tell what is known of the inputs."""

    def __init__(self, lowering: Lowering, record: NodeRecord) -> None:
        self._lowering = lowering
        self.record = record
        self.node = record.op
        self.type = record.type
        opset = str(self.node.get_type_info().version_id).removeprefix("opset")
        self.version = int(opset) if opset.isdecimal() else 0
        self.attrs = {name.replace("-", "_"): value for name, value in attributes(record).items()}
        self.inputs = [lowering.values[ref] for ref in record.sources]
        self.count = len(self.inputs)
        self.output_count: int = self.node.get_output_size()
        self.absorbed: list[NodeRecord] = []
        """The nodes after this one whose work the writer has taken over."""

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

    def held(self, element: str) -> Code:
        """The text of the dtype that holds this element type. For floats it follows `Module.to`."""
        if element not in HELD:
            raise NoFormError(f"of type {element}")
        if not is_float(element):
            return Code(HELD[element])
        for port, value in enumerate(self.inputs):
            if value.code and HELD.get(self.element(port)) == HELD[element]:
                return Code(f"{value.code}.dtype")
        return Code(f"{DOUBLE if HELD[element] == torch.float64 else FLOAT}.dtype")

    def dtype(self, index: int = 0) -> Code:
        return self.held(self.output_element(index))

    @property
    def device(self) -> Code:
        return Code(f"{next((value.code for value in self.inputs if value.code), FLOAT)}.device")

    # What is known in advance

    def known(self, port: int) -> np.ndarray | None:
        return self.inputs[port].known

    def items(self, port: int) -> list[Item] | None:
        return self.inputs[port].items

    def uniform(self, port: int) -> Code | None:
        item = self.inputs[port].uniform
        return None if item is None else literal(item)

    def is_constant(self, port: int) -> bool:
        return (
            self.inputs[port].view is not None
            or self._lowering.graph.records[self.record.sources[port][0]].constant
        )

    def is_weight(self, port: int) -> bool:
        view = self.inputs[port].view
        return view is not None and view.constant in self._lowering.storage.weights

    def is_scalar_beside(self, port: int, other: int) -> bool:
        """Whether the input has one element, and broadcasting it adds no axis to the other."""
        shape = self.static_shape(port)
        return shape is not None and math.prod(shape) == 1 and len(shape) <= (self.rank(other) or 0)

    def is_read(self, index: int) -> bool:
        return bool(self._lowering.graph.consumers((self.record.name, index)))

    def source(self, port: int) -> Op:
        return Op(self._lowering, self._lowering.graph.records[self.record.sources[port][0]])

    # The inputs as text

    def __getitem__(self, port: int) -> Code:
        return self.tensor(port)

    def tensor(
        self,
        port: int,
        role: str | None = None,
        shape: tuple[int, ...] | None = None,
        usual: str = "constant",
    ) -> Code:
        """The input as a tensor, of `shape` if given. If stored, it is called `role`, or else `usual`."""
        value = self.inputs[port]
        if shape is not None and value.view:
            value, shape = Value(view=value.view.reshaped(shape)), None
        text = self._lowering.storage.tensor(value, self.node.input_value(port), role, self.device, usual)
        return text if shape is None else Code(f"{text}.reshape({list(shape)})")

    def transposed(self, port: int, role: str) -> Code:
        """The input, which is a matrix, with its axes swapped."""
        if view := self.inputs[port].view:
            return self._lowering.storage.tensor(
                Value(view=view.permuted((1, 0))), self.node.input_value(port), role
            )
        return Code(f"{self[port]}.T")

    def tensors(self) -> list[Code]:
        return [self[port] for port in range(self.count)]

    def scalar(self, port: int, other: int) -> Code | None:
        """The input as a Python number, if it can be one in arithmetic with the other input."""
        value = self.inputs[port]
        if not self.is_scalar_beside(port, other):
            return None
        if value.items is not None:
            return literal(value.items[0])
        if value.known is None or not self._lowering.spell_floats:
            return None
        return None if self._lowering.storage.stands_for_infinity(value) else literal(value.known.item())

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
        text = self.tensor(port, usual="indices")
        return text if self.element(port) in ("i32", "i64") else Code(f"{text}.long()")

    # Building blocks

    def function(self, function: Callable[..., Any]) -> Code:
        self._lowering.program.functions[function.__name__] = function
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
        return self._lowering.let(self.record, text)

    def hint(self, port: int, name: str) -> None:
        """Suggest a name for the variable at this port."""
        code, program = self.inputs[port].code, self._lowering.program
        if code and code not in program.main.inputs:
            program.hints[code] = name

    def absorb(self, kind: str, axis: int, role: str) -> Code | None:
        """Take over the next node if it is a `kind` with a vector of weights along `axis`. Gives those."""
        graph, shape = self._lowering.graph, self.output_shape()
        if not shape or (length := shape[axis]) is None:
            return None
        last = (self.absorbed or [self.record])[-1]
        while True:
            if len(consumers := graph.consumers((last.name, 0))) != 1:
                return None
            consumer, port = graph.records[consumers[0][0]], consumers[0][1]
            if unchanged_port(graph, consumer) != port:
                break
            last = consumer
        if consumer.type != kind or consumer.op.get_attributes()["auto_broadcast"] == "pdpd":
            return None
        view = view_of(graph, consumer.sources[1 - port])
        if view is None or view.constant not in self._lowering.storage.weights:
            return None
        wanted = [length if place == axis % len(shape) else 1 for place in range(len(shape))]
        if [*[1] * (len(shape) - len(view.shape)), *view.shape] != wanted:
            return None
        self.absorbed.append(consumer)
        return self._lowering.storage.tensor(Value(view=view.reshaped((length,))), last.op.output(0), role)

    def layer(self, kind: str, tensors: dict[str, Code | None], **arguments: tuple[Any, Any]) -> Code | None:
        """A layer of `torch.nn` that holds these tensors; None unless all are stored as it needs them."""
        program = self._lowering.program
        held: dict[str, str] = {name: mark for name, mark in tensors.items() if mark}
        if not all(
            mark in program.stored and program.stored[mark].dtype == torch.float32 for mark in held.values()
        ):
            return None
        if any(program.stored[mark].view is None for mark in held.values()):
            return None
        weight = program.stored[held["weight"]].view
        name = (weight and self._lowering.storage.layer_name(weight.constant)) or chosen_name(
            self.record.name
        )
        usual = "conv" if "Conv" in kind else "norm" if "Norm" in kind else "linear"
        return self._lowering.storage.layer(Layer(identifier(name or usual, usual), kind, arguments, held))

    def body(self, model: ov.Model, name: str, results: list[int]) -> Code:
        """A submodule that takes the body's parameters in order, and returns a tuple of those results."""
        return self._lowering.body(model, name, results)

    def is_always_true(self, result: ov.Node) -> bool:
        """Whether a Result of a body that was just converted is a constant truth."""
        known = self._lowering.values[
            self._lowering.graph.records[result.get_friendly_name()].sources[0]
        ].known
        return known is not None and bool(known.all())

    def state(self) -> Code:
        """The node's variable, which is None until it is first assigned."""
        return self._lowering.state(self.record)

    def assign(self, text: str) -> None:
        self._lowering.assign(self.record, text)
