"""A new ONNX model: the PyTorch module, traced by PyTorch's exporter."""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from typing import Any

import onnx
import openvino as ov
import torch
from onnxscript import ir

from graphlab.errors import ExportError, Suggestion, plain_reason, warn
from graphlab.graph.graph import Graph
from graphlab.opset.dtypes import shape_of, type_name
from graphlab.pytorch.codegen.emit_file import write_source
from graphlab.pytorch.codegen.identifiers import identifier, unique
from graphlab.pytorch.dtypes import DTYPES, IO_DTYPES
from graphlab.pytorch.onnx.overrides import OPSET, OVERRIDES, TRANSLATIONS
from graphlab.pytorch.to_torch.lowering import Lowering
from graphlab.pytorch.to_torch.module import build

# Sizes to try for dynamic axes, in order, until the graph accepts one. Tracing would make a size of 1 static.
_TRIAL_LENGTHS = (32, 224, 3, 8, 256, 640)


def trace(graph: Graph) -> onnx.ModelProto:
    """The graph as a new ONNX model, with float32 weights."""
    lowering = Lowering(graph, inline_floats=True, open_state=True)
    program = lowering.run()
    module = build(write_source(program), OVERRIDES).eval().requires_grad_(False)
    states = {variable: output for variable, (_, output) in (lowering.opened or {}).items()}
    inputs = [*graph.model.inputs, *states.values()]
    for name, port in zip(program.input_names, inputs, strict=True):
        if port.get_partial_shape().rank.is_dynamic or port.get_element_type().is_dynamic():
            raise ExportError(
                f"Cannot export to ONNX: the input {name!r} has no known type or rank.",
                suggestions=[Suggestion.of("reshape_input", "Give it a shape with `reshape` first.")],
            )
    shapes = [shape_of(port.get_partial_shape()) or () for port in inputs]
    dynamic = [{i: torch.export.Dim.AUTO for i, size in enumerate(shape) if size is None} for shape in shapes]
    dynamic_shapes = [axes or None for axes in dynamic] or None
    failure: BaseException | None = None
    for examples in _examples(graph, inputs):
        try:
            with _quietly():
                traced = torch.export.export(module, examples, dynamic_shapes=dynamic_shapes, strict=False)
            break
        except Exception as error:
            failure = failure or error
    else:
        raise _export_error(failure) from failure
    try:
        with _quietly():
            exported = torch.onnx.export(
                traced, opset_version=OPSET, custom_translation_table=TRANSLATIONS, verbose=False
            )
    except Exception as error:
        raise _export_error(error) from error
    assert exported is not None
    _widen_where(exported.model)
    _name_interface(exported.model, program.input_names, program.output_names)
    _name_axes(exported.model)
    _warn_of_fixed_axes(exported.model, dynamic)
    exported.model.graph.name = graph.model.get_friendly_name()
    for node in exported.model.graph.all_nodes():
        # These are stack traces, which contain local file paths.
        node.metadata_props.clear()
    if states:
        warn(
            f"ONNX has no state, so each of the {len(states)} variables became an input, such as "
            f"{next(iter(states))!r}, and an output with '.next' after that name, which you feed back."
        )
    return ir.serde.serialize_model(exported.model)


def _examples(graph: Graph, inputs: list[ov.Output]) -> Iterator[tuple[torch.Tensor, ...]]:
    """Inputs whose shapes fit the graph. Tracing does not look at their values."""
    tried = []
    elements = [type_name(port.get_element_type()) for port in inputs]
    dtypes = [IO_DTYPES.get(element, DTYPES[element]) for element in elements]
    for length in _TRIAL_LENGTHS:
        shapes = [
            [_clamp(axis, length if index else 2) for index, axis in enumerate(port.get_partial_shape())]
            for port in inputs
        ]
        if shapes not in tried and (_fits(graph, shapes) or length == _TRIAL_LENGTHS[-1]):
            tried.append(shapes)
            yield tuple(torch.zeros(shape, dtype=dtype) for shape, dtype in zip(shapes, dtypes, strict=True))
            if len(tried) == 2:
                return


def _clamp(axis: ov.Dimension, length: int) -> int:
    return int(max(axis.min_length, length if axis.max_length < 0 else min(length, axis.max_length)))


def _fits(graph: Graph, shapes: list[list[int]]) -> bool:
    model = graph.model.clone()
    for parameter, shape in zip(model.get_parameters(), shapes, strict=False):
        parameter.set_partial_shape(ov.PartialShape(shape))
    try:
        model.validate_nodes_and_infer_types()
    except RuntimeError:
        return False
    return True


@contextmanager
def _quietly() -> Iterator[None]:
    level = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(), redirect_stderr(io.StringIO()):
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(level)


def _export_error(error: BaseException | None) -> ExportError:
    while error and error.__cause__:
        error = error.__cause__
    if "DataDependent" in type(error).__name__ or "SymInt" in str(error):
        reason = "a shape, an axis or the number of iterations of a loop depends on the values of a tensor"
    elif missing := re.search(r"No ONNX function found for .*?op='aten\.(\w+)", str(error)):
        reason = f"it has no translation of PyTorch's {missing[1]}"
    else:
        reason = plain_reason(Exception(str(error).partition("\n\n")[0]))[:300]
    advice = "Fix inputs with `reshape` or `fix_input`, cut that part off, or export to `.py`."
    return ExportError(
        f"Cannot export to ONNX: PyTorch's exporter cannot trace this model, because {reason}.",
        suggestions=[Suggestion.of("make_traceable", advice)],
    )


def _widen_where(model: Any) -> None:
    """ONNX Runtime has no Where for booleans and narrow integers, which attention masks need."""
    narrow = (ir.DataType.BOOL, ir.DataType.INT8, ir.DataType.INT16)
    for node in list(model.graph.all_nodes()):
        if node.op_type != "Where":
            continue
        dtype = next((value.dtype for value in (*node.outputs, *node.inputs[1:]) if value.dtype), None)
        if dtype in narrow:
            casts = [ir.node("Cast", [value], {"to": int(ir.DataType.INT32)}) for value in node.inputs[1:]]
            where = ir.node("Where", [node.inputs[0], *(cast.outputs[0] for cast in casts)])
            nodes = [*casts, where, ir.node("Cast", where.outputs, {"to": int(dtype)})]
            for number, new in enumerate(nodes):
                new.name = new.outputs[0].name = f"{node.outputs[0].name}_widened{number}"
            outputs = nodes[-1].outputs
            ir.convenience.replace_nodes_and_values(node.graph, node, [node], nodes, node.outputs, outputs)


def _name_interface(model: Any, input_names: list[str], output_names: list[str]) -> None:
    graph, names = model.graph, list[str]()
    for name in [*input_names, *output_names]:
        # An input that is also an output has one name for both, which ONNX does not allow.
        names.append(unique(name, names) if name in names else name)
    inner = [*graph.initializers.values(), *(value for node in graph.all_nodes() for value in node.outputs)]
    used = {*names, *(value.name for value in inner)}
    for value in inner:
        if value.name in names:
            value.name = unique(value.name, used)
            used.add(value.name)
    for value, name in zip([*graph.inputs, *graph.outputs], names, strict=True):
        value.name = name


def _name_axes(model: Any) -> None:
    """Rename the exporter's symbolic dimensions, such as `s77`, after their input and axis."""
    names: dict[str, str] = {}
    for value in model.graph.inputs:
        for axis, length in enumerate(value.shape):
            if not str(length).isdecimal() and length.value not in names:
                name = f"{identifier(value.name)}_axis{axis}" if axis else "batch"
                names[length.value] = unique(name, names.values())

    def rename(length: Any) -> Any:
        if isinstance(length, int) or length.value is None:
            return length
        # An axis that tracing has fixed keeps a symbol such as "32", which a runtime would take for any size.
        if length.value.isdecimal():
            return int(length.value)
        return re.sub(r"\bs\d+\b", lambda found: names.get(found[0], found[0]), length.value)

    for value in [*model.graph.inputs, *(out for node in model.graph.all_nodes() for out in node.outputs)]:
        if value.shape is not None:
            value.shape = ir.Shape(map(rename, value.shape))


def _warn_of_fixed_axes(model: Any, dynamic: list[dict[int, Any]]) -> None:
    fixed = [
        f"axis {axis} of {value.name!r} to {value.shape[axis]}"
        for value, axes in zip(model.graph.inputs, dynamic, strict=True)
        for axis in axes
        if str(value.shape[axis]).isdecimal()
    ]
    if fixed:
        warn(f"The ONNX file fixes {', '.join(fixed)}, because its operators need one size there.")
