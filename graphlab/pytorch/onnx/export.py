"""`export("model.onnx")`: the PyTorch module, traced by PyTorch's exporter."""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

import openvino as ov
import torch
from onnxscript import ir

from graphlab.errors import ExportError, plain_reason, warn
from graphlab.graph.graph import Graph
from graphlab.opset.dtypes import shape_of, type_name
from graphlab.pytorch.codegen.emit_file import write_text
from graphlab.pytorch.codegen.identifiers import identifier, unique
from graphlab.pytorch.dtypes import DECLARED, HELD
from graphlab.pytorch.onnx.overrides import OPSET, OVERRIDES, TRANSLATIONS
from graphlab.pytorch.to_torch.lowering import Lowering
from graphlab.pytorch.to_torch.module import build

# Lengths to trace dynamic axes with, in turn, until the graph accepts one. Tracing would take a 1 as fixed.
_TRIAL_LENGTHS = (32, 224, 3, 8, 256, 640)


def export_onnx(graph: Graph, path: Path) -> None:
    """Write `path`. Weights that near the 2 GB limit of one ONNX file go beside it in `NAME.onnx.data`."""
    lowering = Lowering(graph, spell_floats=True, open_state=True)
    program = lowering.run()
    module = build(write_text(program), OVERRIDES).eval().requires_grad_(False)
    states = {variable: output for variable, (_, output) in (lowering.opened or {}).items()}
    inputs = [*graph.model.inputs, *states.values()]
    for name, port in zip(program.input_names, inputs, strict=True):
        if port.get_partial_shape().rank.is_dynamic or port.get_element_type().is_dynamic():
            raise ExportError(
                f"Cannot export to ONNX: the input {name!r} has no known type or number of axes. "
                "Give it a shape with `reshape` first."
            )
    shapes = [shape_of(port.get_partial_shape()) or () for port in inputs]
    dynamic = [
        {axis: torch.export.Dim.AUTO for axis, length in enumerate(shape) if length is None}
        for shape in shapes
    ]
    failure: BaseException | None = None
    for examples in _examples(graph, inputs):
        try:
            with _quietly():
                traced = torch.export.export(
                    module, examples, dynamic_shapes=[d or None for d in dynamic] or None, strict=False
                )
            break
        except Exception as error:
            failure = failure or error
    else:
        raise _refusal(failure) from failure
    try:
        with _quietly():
            exported = torch.onnx.export(
                traced, opset_version=OPSET, custom_translation_table=TRANSLATIONS, verbose=False
            )
    except Exception as error:
        raise _refusal(error) from error
    assert exported is not None
    _widen_choices(exported.model)
    _name_interface(exported.model, program.input_names, program.output_names)
    _name_axes(exported.model)
    _warn_of_fixed_axes(exported.model, dynamic)
    exported.model.graph.name = graph.model.get_friendly_name()
    for node in exported.model.graph.all_nodes():
        # These are stack traces, with the paths of this computer.
        node.metadata_props.clear()
    if states:
        warn(
            f"ONNX has no state, so each of the {len(states)} variables became an input, such as "
            f"{next(iter(states))!r}, and an output with '.next' after that name, which you feed back."
        )
    exported.save(path, external_data=False)


def _examples(graph: Graph, inputs: list[ov.Output]) -> Iterator[tuple[torch.Tensor, ...]]:
    """Inputs whose shapes fit the graph. Tracing does not look at their values."""
    tried = []
    for length in _TRIAL_LENGTHS:
        shapes = [
            [_within(axis, length if place else 2) for place, axis in enumerate(port.get_partial_shape())]
            for port in inputs
        ]
        if shapes not in tried and (_fits(graph, shapes) or length == _TRIAL_LENGTHS[-1]):
            tried.append(shapes)
            elements = [type_name(port.get_element_type()) for port in inputs]
            yield tuple(
                torch.zeros(shape, dtype=DECLARED.get(element, HELD[element]))
                for shape, element in zip(shapes, elements, strict=True)
            )
            if len(tried) == 2:
                return


def _within(axis: ov.Dimension, length: int) -> int:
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


def _refusal(error: BaseException | None) -> ExportError:
    while error and error.__cause__:
        error = error.__cause__
    if "DataDependent" in type(error).__name__ or "SymInt" in str(error):
        reason = "a shape, an axis or the course of a loop depends on the values of a tensor"
    elif missing := re.search(r"No ONNX function found for .*?op='aten\.(\w+)", str(error)):
        reason = f"it has no translation of PyTorch's {missing[1]}"
    else:
        reason = plain_reason(Exception(str(error).partition("\n\n")[0]))[:300]
    return ExportError(
        f"Cannot export to ONNX: PyTorch's exporter cannot follow this model, because {reason}. "
        "Fix inputs with `reshape` or `fix_input`, cut that part off, or export to `.py`."
    )


def _widen_choices(model: Any) -> None:
    """ONNX Runtime has no Where for truth values and narrow integers, which attention masks need."""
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
            ir.convenience.replace_nodes_and_values(
                node.graph, node, [node], nodes, node.outputs, nodes[-1].outputs
            )


def _name_interface(model: Any, input_names: list[str], output_names: list[str]) -> None:
    graph, names = model.graph, list[str]()
    for name in [*input_names, *output_names]:
        # An output that is an input has its name, which ONNX allows only once.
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
    """The exporter's symbols, such as `s77`, get names that say which axis they stand for."""
    names: dict[str, str] = {}
    for value in model.graph.inputs:
        for axis, length in enumerate(value.shape):
            if not isinstance(length, int) and length.value not in names:
                wish = f"{identifier(value.name)}_axis{axis}" if axis else "batch"
                names[length.value] = unique(wish, names.values())
    for value in [
        *model.graph.inputs,
        *(value for node in model.graph.all_nodes() for value in node.outputs),
    ]:
        if value.shape is not None:
            value.shape = type(value.shape)(
                [
                    length
                    if isinstance(length, int) or length.value is None
                    else re.sub(r"\bs\d+\b", lambda found: names.get(found[0], found[0]), length.value)
                    for length in value.shape
                ]
            )


def _warn_of_fixed_axes(model: Any, dynamic: list[dict[int, Any]]) -> None:
    fixed = [
        f"axis {axis} of {value.name!r} to {value.shape[axis]}"
        for value, axes in zip(model.graph.inputs, dynamic, strict=True)
        for axis in axes
        if str(value.shape[axis]).isdecimal()
    ]
    if fixed:
        warn(f"The ONNX file fixes {', '.join(fixed)}, because its operators need one size there.")
