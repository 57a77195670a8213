"""Keeping a module's parameters through OpenVINO's transformations, and recording them in `rt_info`.

The transformations remove an addition of zeros and a multiplication by ones, which are the initial values of
many layers. They also merge equal parameters, and copy a parameter for each layout in which it is used.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import openvino as ov
from torch import nn

from graphlab.graph.consumers import move_consumers
from graphlab.graph.control_flow import all_ops
from graphlab.opset.traits import RESHAPES
from graphlab.pytorch.to_torch.trainable import Role, record_role

Parameters = dict[str, Role]
"""Whether each parameter is frozen, by the name of its constant."""


def find_parameters(model: ov.Model, module: nn.Module) -> Parameters:
    """The parameters of a model that the frontend has just converted. Tied parameters get one name."""
    own = {f"self.{name}": tensor for name, tensor in module.named_parameters(remove_duplicate=False)}
    names: dict[Any, str] = {}
    found: Parameters = {}
    for op in _float_constants(model):
        if (tensor := own.get(op.get_friendly_name())) is not None and tensor.numel():
            memory = tensor.data_ptr(), tensor.shape, tensor.stride()
            name = names.setdefault(memory, op.get_friendly_name())
            op.set_friendly_name(name)
            found[name] = "parameter" if tensor.requires_grad else "frozen parameter"
    return found


class _Placeholder(ov.Op):
    """A tensor of known type and shape, whose values no transformation can see."""

    def __init__(self, key: str, element: ov.Type, shape: ov.PartialShape) -> None:
        super().__init__(self)
        self._spec = key, element, shape
        self.set_output_size(1)
        self.validate_and_infer_types()

    def validate_and_infer_types(self) -> None:
        self.set_output_type(0, *self._spec[1:])

    def clone_with_new_inputs(self, inputs: Any) -> "_Placeholder":
        return _Placeholder(*self._spec)

    def visit_attributes(self, visitor: Any) -> bool:
        visitor.on_attributes({"key": self._spec[0]})
        return True

    def has_evaluate(self) -> bool:
        return False

    def evaluate(self, *tensors: Any) -> bool:
        return False


@contextmanager
def with_placeholders(model: ov.Model, parameters: Parameters) -> Iterator[None]:
    """Replace the parameters by placeholders for the duration of the context."""
    constants: dict[str, ov.Node] = {}
    placeholders: dict[str, ov.Node] = {}
    for op in _float_constants(model):
        if (name := op.get_friendly_name()) in parameters:
            if name not in constants:
                constants[name] = op
                placeholders[name] = _Placeholder(name, op.get_element_type(), op.get_output_partial_shape(0))
            move_consumers(op.output(0), placeholders[name].output(0))
    yield
    for op in list(all_ops(model)):
        if isinstance(op, _Placeholder):
            _restore(op, constants[op._spec[0]], op._spec[0])
    model.validate_nodes_and_infer_types()


def _restore(placeholder: ov.Node, constant: ov.Node, name: str) -> None:
    """Put the constant back. If it is used in one shape only, like a convolution's bias, reshape it."""
    ends = [placeholder]
    while True:
        consumers = [port.get_node() for end in ends for port in end.output(0).get_target_inputs()]
        shapes = {str(op.get_output_partial_shape(0)) for op in consumers}
        reshapes = all(op.get_type_name() in RESHAPES for op in consumers)
        if len(shapes) != 1 or not reshapes or consumers[0].get_output_partial_shape(0).is_dynamic:
            break
        ends = consumers
    shape = _aligned(list(ends[0].get_output_shape(0)), consumers)
    if shape != list(constant.get_output_shape(0)):
        tensor = ov.Tensor(constant.get_element_type(), constant.get_output_shape(0))
        constant.get_tensor_view().copy_to(tensor)
        tensor.shape = ov.Shape(shape)
        constant = ov.op.Constant(tensor, False)
    constant.set_friendly_name(name)
    for end in ends:
        move_consumers(end.output(0), constant.output(0))


def _aligned(shape: list[int], consumers: list[ov.Node]) -> list[int]:
    """Give a bias or scale the rank of its data, as OpenVINO's converter does."""
    ranks = [op.get_output_partial_shape(0).rank for op in consumers]
    if len(shape) != 1 or not all(op.get_type_name() in ("Add", "Multiply") for op in consumers):
        return shape
    return [1] * (min((rank.get_min_length() for rank in ranks), default=1) - 1) + shape


def record_roles(model: ov.Model, parameters: Parameters) -> None:
    """Record the role of each float constant in the `rt_info` of its consumers."""
    for op in _float_constants(model):
        ports = list(op.output(0).get_target_inputs())
        while ports:
            port = ports.pop()
            consumer = port.get_node()
            record_role(consumer, port.get_index(), parameters.get(op.get_friendly_name(), "constant"))
            if consumer.get_type_name() == "Convert":
                # A Convert that widens counts as part of the constant.
                ports += consumer.output(0).get_target_inputs()


def _float_constants(model: ov.Model) -> list[ov.Node]:
    constants = (op for op in all_ops(model) if op.get_type_name() == "Constant")
    return [op for op in constants if op.get_element_type().is_real()]
