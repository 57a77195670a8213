"""Storing a model's floating-point weights as FP16 or FP32."""

import numpy as np
import openvino as ov
from openvino import opset13
from openvino._offline_transformations import compress_model_transformation

from graphlab.errors import ExportError, plain_reason
from graphlab.graph.constants import read_value
from graphlab.graph.consumers import move_consumers
from graphlab.graph.control_flow import all_ops

PRECISIONS = ("fp16", "fp32")
_HALF_TYPES = (ov.Type.f16, ov.Type.bf16)


def canonical(precision: str | None) -> str | None:
    """`set_precision` and OpenVINO write "f16" and "f32" for the same."""
    name = precision.lower() if isinstance(precision, str) else precision
    return f"fp{name[1:]}" if name in ("f16", "f32") else name


def with_precision(model: ov.Model, precision: str | None) -> ov.Model:
    """A copy whose floating-point weights are stored as "fp16" or "fp32", or as they are for None.

    Integer weights, and the types of inputs and outputs, stay as they are.
    """
    wanted = canonical(precision)
    if wanted not in (None, *PRECISIONS):
        raise ExportError(f'Cannot export with precision={precision!r}: use "fp16", "fp32" or None.')
    copy = model.clone()
    try:
        if wanted == "fp16":
            _to_fp16(copy)
        elif wanted == "fp32":
            _to_fp32(copy)
    except RuntimeError as error:
        raise ExportError(
            f"Cannot change this model's precision to {wanted}: {plain_reason(error)}."
        ) from error
    return copy


def _to_fp16(model: ov.Model) -> None:
    # OpenVINO clamps a weight to FP16's range unless most values are outside it. Keep such weights in FP32.
    ports = [
        (op, port.get_index(), port.get_source_output()) for op in all_ops(model) for port in op.inputs()
    ]
    kept = [(op, index, source) for op, index, source in ports if _overflows(source.get_node())]
    names = [source.get_node().get_friendly_name() for _, _, source in kept]
    # A private API: the public save_model skips a model that already has a compressed weight, and
    # would leave the edited weights in FP32.
    compress_model_transformation(model)
    for (op, index, source), name in zip(kept, names, strict=True):
        source.get_node().set_friendly_name(name)
        op.input(index).replace_source_output(source)


def _overflows(op: ov.Node) -> bool:
    if op.get_type_name() != "Constant" or op.get_element_type() not in (ov.Type.f32, ov.Type.f64):
        return False
    values, limit = op.data, np.finfo(np.float16).max
    return not (-limit <= values.min(initial=0) and values.max(initial=0) <= limit)


def _to_fp32(model: ov.Model) -> None:
    """Convert compressed weights to FP32, and also the arithmetic if it is in FP16, as in old IRs."""
    output_types = [output.get_element_type() for output in model.outputs]
    output_names = [output.get_names() for output in model.outputs]
    for op in list(all_ops(model)):
        op_type = op.get_type_name()
        if op_type == "Constant" and op.get_element_type() in _HALF_TYPES:
            values = read_value(op)
            assert values is not None
            _replace_node(op, ov.op.Constant(values.astype("float32")))
        elif op_type == "Convert" and op.get_element_type() in _HALF_TYPES:
            _replace_node(op, opset13.convert(op.input_value(0), ov.Type.f32))
    for op in all_ops(model):
        if op.get_type_name() == "Convert" and op.get_element_type() == ov.Type.f32:
            stored = op.input_value(0).get_node()
            if stored.get_type_name() == "Constant" and stored.get_element_type() == ov.Type.f32:
                _replace_node(op, stored)
    for parameter in model.get_parameters():
        if parameter.get_element_type() in _HALF_TYPES:
            consumers = parameter.output(0).get_target_inputs()
            convert = opset13.convert(parameter, ov.Type.f32, name=f"{parameter.get_friendly_name()}/to_fp32")
            for consumer in consumers:
                consumer.replace_source_output(convert.output(0))
    model.validate_nodes_and_infer_types()
    for result, element, names in zip(model.get_results(), output_types, output_names, strict=True):
        source = result.input_value(0)
        if source.get_element_type() != element:
            convert = opset13.convert(source, element, name=f"{result.get_friendly_name()}/from_fp32")
            result.input(0).replace_source_output(convert.output(0))
            source.get_tensor().set_names(source.get_names() - names)
            convert.output(0).get_tensor().set_names(names)
    model.validate_nodes_and_infer_types()


def _replace_node(old: ov.Node, new: ov.Node) -> None:
    new.set_friendly_name(old.get_friendly_name())
    new.output(0).get_tensor().set_names(old.output(0).get_names())
    move_consumers(old.output(0), new.output(0))
