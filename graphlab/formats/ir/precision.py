"""Storing a model's floating-point weights as FP16 or FP32."""

import numpy as np
import openvino as ov
from openvino import opset13
from openvino._offline_transformations import compress_model_transformation

from graphlab.errors import ExportError, plain_reason
from graphlab.graph.constants import read_value
from graphlab.graph.control_flow import all_ops

_HALVES = (ov.Type.f16, ov.Type.bf16)


def with_precision(model: ov.Model, precision: str | None) -> ov.Model:
    """A copy whose floating-point weights are stored as "fp16" or "fp32", or as they are for None.

    Integer weights, and the types of inputs and outputs, stay as they are.
    """
    wanted = precision.lower() if isinstance(precision, str) else precision
    if wanted not in (None, "fp16", "fp32"):
        raise ExportError(f'Cannot export with precision={precision!r}: use "fp16", "fp32" or None.')
    copy = model.clone()
    try:
        if wanted == "fp16":
            _narrow(copy)
        elif wanted == "fp32":
            _widen(copy)
    except RuntimeError as error:
        raise ExportError(
            f"Cannot change this model's precision to {wanted}: {plain_reason(error)}."
        ) from error
    return copy


def _narrow(model: ov.Model) -> None:
    # OpenVINO cuts a weight's values off at FP16's limit, unless most of them are beyond it.
    ports = [
        (op, port.get_index(), port.get_source_output()) for op in all_ops(model) for port in op.inputs()
    ]
    kept = [(op, index, source) for op, index, source in ports if _overflows(source.get_node())]
    names = [source.get_node().get_friendly_name() for _, _, source in kept]
    # save_model would skip a model with any compressed weight, leaving the edited ones in FP32.
    compress_model_transformation(model)
    for (op, index, source), name in zip(kept, names, strict=True):
        source.get_node().set_friendly_name(name)
        op.input(index).replace_source_output(source)


def _overflows(op: ov.Node) -> bool:
    if op.get_type_name() != "Constant" or op.get_element_type() not in (ov.Type.f32, ov.Type.f64):
        return False
    values, limit = op.data, np.finfo(np.float16).max
    return not (-limit <= values.min(initial=0) and values.max(initial=0) <= limit)


def _widen(model: ov.Model) -> None:
    """Widen compressed weights, and all the arithmetic of a model that computes in FP16, as old IRs do."""
    output_types = [output.get_element_type() for output in model.outputs]
    output_names = [output.get_names() for output in model.outputs]
    ops = list(all_ops(model))
    for op in ops:
        kind = op.get_type_name()
        if kind == "Constant" and op.get_element_type() in _HALVES:
            _substitute(op, _wide_constant(op))
        elif kind == "Convert" and op.get_element_type() in _HALVES:
            _substitute(op, opset13.convert(op.input_value(0), ov.Type.f32))
    for op in all_ops(model):
        if op.get_type_name() == "Convert" and op.get_element_type() == ov.Type.f32:
            stored = op.input_value(0).get_node()
            if stored.get_type_name() == "Constant" and stored.get_element_type() == ov.Type.f32:
                _substitute(op, stored)
    for parameter in model.get_parameters():
        if parameter.get_element_type() in _HALVES:
            readers = parameter.output(0).get_target_inputs()
            wide = opset13.convert(parameter, ov.Type.f32, name=f"{parameter.get_friendly_name()}/to_fp32")
            for reader in readers:
                reader.replace_source_output(wide.output(0))
    model.validate_nodes_and_infer_types()
    for result, element, names in zip(model.get_results(), output_types, output_names, strict=True):
        source = result.input_value(0)
        if source.get_element_type() != element:
            narrow = opset13.convert(source, element, name=f"{result.get_friendly_name()}/from_fp32")
            result.input(0).replace_source_output(narrow.output(0))
            source.get_tensor().set_names(source.get_names() - names)
            narrow.output(0).get_tensor().set_names(names)
    model.validate_nodes_and_infer_types()


def _wide_constant(constant: ov.Node) -> ov.Node:
    values = read_value(constant)
    assert values is not None
    return ov.op.Constant(values.astype("float32"))


def _substitute(old: ov.Node, new: ov.Node) -> None:
    new.set_friendly_name(old.get_friendly_name())
    new.output(0).get_tensor().set_names(old.output(0).get_names())
    for reader in old.output(0).get_target_inputs():
        reader.replace_source_output(new.output(0))
