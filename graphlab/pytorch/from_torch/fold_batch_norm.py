"""Folding a module's batch norms into weights that keep their layers' names."""

import numpy as np
import openvino as ov
from openvino import opset13

from graphlab.graph.constants import make_constant, read_value
from graphlab.graph.consumers import move_consumers
from graphlab.graph.control_flow import all_ops
from graphlab.pytorch.from_torch.keep_parameters import Parameters

# The axis of the output channels in the weight as PyTorch stores it, before any Reshape into groups.
_OUTPUT_AXES = {"Convolution": 0, "GroupConvolution": 0, "MatMul": 0, "ConvolutionBackpropData": 1}


def fold_batch_norms(model: ov.Model, parameters: Parameters) -> None:
    """Fold each into the layer before it, or into a Multiply and an Add. New biases join `parameters`."""
    for op in list(all_ops(model)):
        if op.get_type_name() == "BatchNormInference":
            _fold(op, parameters)


def _fold(norm: ov.Node, parameters: Parameters) -> None:
    data, *sources = norm.input_values()
    gamma, beta, mean, variance = constants = [_origin(source, "Convert") for source in sources]
    element, rank = data.get_element_type(), data.get_partial_shape().rank
    if not (_is_parameter(gamma, parameters) and _is_parameter(beta, parameters) and element.is_real()):
        return
    if rank.is_dynamic or any(op.get_type_name() != "Constant" for op in constants):
        return
    scale = _value(gamma) / np.sqrt(_value(variance) + norm.get_attributes()["epsilon"])
    shift, shift_name = _value(beta) - _value(mean) * scale, beta.get_friendly_name()
    shape = [1, -1, *[1] * (rank.get_length() - 2)]
    if found := _layer_before(norm, parameters, [gamma, beta]):
        layer, weight, bias = found
        axis, values, name = _OUTPUT_AXES[layer.get_type_name()], _value(weight), weight.get_friendly_name()
        factors = scale.reshape([-1 if each == axis else 1 for each in range(values.ndim)])
        move_consumers(weight.output(0), _constant(values * factors, element, name).output(0))
        if bias is not None:
            shift, shift_name = shift + _value(bias) * scale, bias.get_friendly_name()
        elif (bias_name := f"{name.rpartition('.')[0]}.bias") not in parameters:
            shift_name, parameters[bias_name] = bias_name, parameters[name]
        scaled = layer
    else:
        scaled = opset13.multiply(data, _constant(scale.reshape(shape), element, gamma.get_friendly_name()))
        scaled.set_friendly_name(f"{norm.get_friendly_name()}/Multiply")
    result = opset13.add(scaled, _constant(shift.reshape(shape), element, shift_name))
    result.set_friendly_name(norm.get_friendly_name())
    norm.output(0).replace(result.output(0))


def _layer_before(
    norm: ov.Node, parameters: Parameters, affine: list[ov.Node]
) -> tuple[ov.Node, ov.Node, ov.Node | None] | None:
    """The layer, weight and bias, if each has one consumer, and the same `requires_grad` as the norm."""
    layer, bias = norm.input_value(0).get_node(), None
    if layer.get_type_name() == "Add" and _has_one_consumer(layer):
        layer, bias = layer.input_value(0).get_node(), _origin(layer.input_value(1), "Convert", "Reshape")
    op_type = layer.get_type_name()
    if op_type not in _OUTPUT_AXES or not _has_one_consumer(layer):
        return None
    is_linear = layer.get_attributes().get("transpose_b") and len(norm.get_input_partial_shape(0)) == 2
    if op_type == "MatMul" and not is_linear:
        return None
    weight = _origin(layer.input_value(1), "Convert", *["Reshape"] * (op_type == "GroupConvolution"))
    constants = [op for op in (weight, bias, *affine) if op is not None]
    if not all(_is_parameter(op, parameters) and _has_one_consumer(op) for op in constants):
        return None
    channels = list(affine[0].get_output_shape(0))
    fits = (
        [weight.get_output_shape(0)[_OUTPUT_AXES[op_type]]] == channels
        and weight.get_element_type() == norm.get_input_element_type(0)
        and (bias is None or _is_bias(norm.input_value(0).get_node(), layer))
    )
    roles = {parameters[op.friendly_name] for op in constants}
    return (layer, weight, bias) if fits and len(roles) == 1 else None


def _is_bias(add: ov.Node, layer: ov.Node) -> bool:
    """Whether the addition is part of the same PyTorch call as the layer."""
    return bool(add.get_friendly_name().rpartition("/")[0] == layer.get_friendly_name().rpartition("/")[0])


def _origin(output: ov.Output, *past: str) -> ov.Node:
    op = output.get_node()
    while op.get_type_name() in past:
        op = op.input_value(0).get_node()
    return op


def _is_parameter(op: ov.Node, parameters: Parameters) -> bool:
    return op.get_type_name() == "Constant" and op.get_friendly_name() in parameters


def _has_one_consumer(op: ov.Node) -> bool:
    consumers = (port.get_node() for port in op.output(0).get_target_inputs())
    return sum(consumer.get_type_name() != "ShapeOf" for consumer in consumers) == 1


def _value(constant: ov.Node) -> np.ndarray:
    return np.asarray(read_value(constant), np.float64)


def _constant(values: np.ndarray, element: ov.Type, name: str) -> ov.Node:
    constant = make_constant(values, element)
    constant.set_friendly_name(name)
    return constant
