"""The inputs, outputs and metadata of an ONNX model."""

import onnx
import openvino as ov

from graphlab.formats.onnx.files import copy_of
from graphlab.formats.onnx.match import key
from graphlab.formats.onnx.writer import onnx_type
from graphlab.graph.graph import Graph
from graphlab.graph.metadata import onnx_properties, read_metadata
from graphlab.graph.names import input_name, output_name
from graphlab.opset.dtypes import shape_of
from graphlab.text import unique_name


def inputs_of(graph: Graph, source: onnx.ModelProto) -> dict[str, ov.Output]:
    """The inputs by name. Of several names, that of the source's input is used."""
    found = {}
    for parameter in graph.parameters:
        tensor = graph.output((parameter, 0))
        old = (each.name for each in source.graph.input if each.name in tensor.get_names())
        found[next(old, input_name(graph, parameter))] = tensor
    return found


def outputs_of(graph: Graph, source: onnx.ModelProto) -> dict[str, ov.Output]:
    found, inputs = dict[str, ov.Output](), inputs_of(graph, source)
    for result in graph.results:
        names, tensor = graph.output((result, 0)).get_names(), graph.records[result].op.input_value(0)
        old = (each.name for each in source.graph.output if each.name in names and each.name not in found)
        others = {name for name, each in inputs.items() if key(each) != key(tensor)}
        found[unique_name(next(old, output_name(graph, result)), found, others)] = tensor
    return found


def value_info(
    name: str, tensor: ov.Output, old: onnx.ValueInfoProto | None, *, is_input: bool = False
) -> onnx.ValueInfoProto:
    """The declaration of an input or output. What is still true of the old one stays, such as axis names."""
    info: onnx.ValueInfoProto = copy_of(old) if old else onnx.ValueInfoProto(name=name)
    declared, shape = info.type.tensor_type, shape_of(tensor.get_partial_shape())
    declared.elem_type = onnx_type(tensor.get_element_type())
    if shape is None:
        declared.ClearField("shape")
        return info
    if len(declared.shape.dim) != len(shape):
        declared.ClearField("shape")
        declared.shape.dim.extend(onnx.TensorShapeProto.Dimension(dim_value=0) for _ in shape)
    declared.shape.SetInParent()
    for axis, (dimension, size) in enumerate(zip(declared.shape.dim, shape, strict=True)):
        if size is not None:
            dimension.dim_value = size
        elif dimension.HasField("dim_value") and dimension.dim_value >= 0:
            dimension.ClearField("dim_value")
            if is_input:
                dimension.dim_param = f"{name}_axis{axis}"
    return info


def declare_shapes(proto: onnx.ModelProto, model: ov.Model) -> None:
    """Make the declared shapes those of `model`, which was converted from `proto` with other input shapes."""
    del proto.graph.value_info[:]
    for is_input, infos, ports in (
        (True, proto.graph.input, model.inputs),
        (False, proto.graph.output, model.outputs),
    ):
        by_name = {name: port for port in ports for name in port.get_names()}
        for info in (info for info in infos if info.name in by_name):
            info.CopyFrom(value_info(info.name, by_name[info.name], info, is_input=is_input))


def write_metadata(proto: onnx.ModelProto, model: ov.Model, loaded: ov.Model | None) -> None:
    """Apply to `metadata_props` what has changed in the model's metadata since it was `loaded`."""
    now = onnx_properties(read_metadata(model))
    before = onnx_properties(read_metadata(loaded)) if loaded else {}
    entries = {each.key: each.value for each in proto.metadata_props}
    wanted = {name: text for name, text in entries.items() if name in now or name not in before}
    wanted |= {name: text for name, text in now.items() if before.get(name) != text}
    if wanted != entries:
        onnx.helper.set_model_props(proto, wanted)
