"""Writing OpenVINO operators as new ONNX nodes. PyTorch's exporter writes those that the table lacks."""

import warnings

import onnx
import openvino as ov
from onnx import numpy_helper, version_converter

from graphlab.errors import ExportError, GraphlabWarning
from graphlab.formats.onnx.files import defined_names, opset_of, subgraphs
from graphlab.formats.onnx.match import key
from graphlab.formats.onnx.operators import OPERATORS
from graphlab.formats.onnx.writer import CannotWrite, NoTranslation, Writer, known_value
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph
from graphlab.opset.dtypes import numpy_dtype
from graphlab.opset.traits import CONTROL_FLOW

# Tracing takes about a second for each operator.
_MAX_TRACED = 40


def write_operators(writer: Writer, ops: list[ov.Node]) -> None:
    """Write each operator so that its outputs have the names in `writer.names`. Raises `CannotWrite`."""
    missing = []
    for op in ops:
        writer.start(op)
        try:
            _translate(writer)
        except NoTranslation:
            missing.append(op)
    for op in missing:
        writer.start(op)
        try:
            writer.require(len(missing) <= _MAX_TRACED and op.get_type_name() not in CONTROL_FLOW)
            _trace(writer)
        except NoTranslation:
            what = f"the {op.get_type_name()} {op.get_friendly_name()!r}"
            raise NoTranslation(f"{what} cannot be written by itself in opset {writer.opset}") from None


def _translate(w: Writer) -> None:
    op, name = w.op, w.names[key(w.op.output(0))]
    if op.get_type_name() == "Constant":
        if op.get_element_type() == ov.Type.bf16:
            shape = list(op.get_output_shape(0))
            tensor = onnx.helper.make_tensor(name, onnx.TensorProto.BFLOAT16, shape, op.data.tobytes(), True)
        elif (value := read_value(op)) is not None:
            tensor = numpy_helper.from_array(value, name)
        else:
            raise CannotWrite(f"the value of {w.stem!r} cannot be read")
        w.initializers.append(tensor)
        return
    w.require(op.get_type_name() in OPERATORS)
    w.require(str(w.attrs.get("auto_broadcast", "numpy")).lower() != "pdpd")
    # A constant of a type that NumPy lacks is stored in a wider one, which only a Convert hides.
    w.require(op.get_type_name() == "Convert" or all(numpy_dtype(x.get_element_type()) for x in op.inputs()))
    count = len(w.nodes)
    result = OPERATORS[op.get_type_name()](w)
    if len(w.nodes) == count or w.nodes[-1].output[0] != result:
        w.add("Identity", result)
    w.nodes[-1].output[0] = name
    if w.stem not in w.node_names:
        w.node_names.add(w.stem)
        w.nodes[-1].name = w.stem


def _trace(w: Writer) -> None:
    from graphlab.pytorch.onnx.export import trace

    operands, parameters, names = [], [], {}
    for port, source in enumerate(w.op.input_values()):
        w.require(numpy_dtype(source.get_element_type()))
        if (value := known_value(source)) is not None:
            operands.append(ov.op.Constant(value.copy()).output(0))
        else:
            parameters.append(ov.op.Parameter(source.get_element_type(), source.get_partial_shape()))
            operands.append(parameters[-1].output(0))
            operands[-1].set_names({f"input_{port}"})
            names[f"input_{port}"] = w[port]
    try:
        attributes = {name: value for name, value in w.attrs.items() if value is not None}
        factory = ov.utils.node_factory.NodeFactory(w.op.get_type_info().version_id)
        copy = factory.create(w.op.get_type_name(), operands, attributes)
        w.require(repr(sorted(copy.get_attributes().items())) == repr(sorted(w.attrs.items())))
        # The exporter warns when it fixes a dynamic axis.
        with warnings.catch_warnings(action="error", category=GraphlabWarning):
            model = trace(Graph(ov.Model(copy.outputs(), parameters)))
        if opset_of(model) != w.opset:
            model = version_converter.convert_version(model, w.opset)
            onnx.checker.check_model(model, full_check=True)
    except (ExportError, GraphlabWarning, RuntimeError, *CONVERSION_ERRORS) as error:
        raise NoTranslation from error
    w.require(not model.functions and not any(subgraphs(node) or node.domain for node in model.graph.node))
    produced = {name for node in model.graph.node for name in node.output}
    for info, output in zip(model.graph.output, w.op.outputs(), strict=True):
        w.require(info.name in produced and info.name not in names)
        names[info.name] = w.names[key(output)]
    names |= {name: w.fresh(name) for name in defined_names(model.graph) if name and name not in names}
    for tensor in model.graph.initializer:
        tensor.name = names[tensor.name]
        w.initializers.append(tensor)
    for node in model.graph.node:
        node.input[:], node.output[:] = (
            [names.get(n, n) for n in each] for each in (node.input, node.output)
        )
        node.name = w.fresh(node.op_type)
        w.nodes.append(node)


CONVERSION_ERRORS = (
    version_converter.ConvertError,
    onnx.checker.ValidationError,
    onnx.shape_inference.InferenceError,
)
