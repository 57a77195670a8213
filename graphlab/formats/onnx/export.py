"""`export("model.onnx")`: a patch of the source file, or else a new file."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import openvino as ov
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import helper, numpy_helper, version_converter

from graphlab.errors import ExportError, GraphlabWarning, LoadError, warn
from graphlab.formats.ir.precision import PRECISIONS, canonical, with_precision
from graphlab.formats.onnx import files
from graphlab.formats.onnx.interface import declare_shapes, write_metadata
from graphlab.formats.onnx.match import Conversion
from graphlab.formats.onnx.patch import patched
from graphlab.formats.onnx.source import OnnxSource
from graphlab.formats.onnx.translate import CONVERSION_ERRORS
from graphlab.formats.onnx.writer import OLDEST_OPSET, CannotWrite, NoTranslation
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.text import unique_name

_DEFAULT_OPSET = 20
# Smaller constants, such as an epsilon, save nothing in FP16.
_MIN_COMPRESSED_SIZE = 16


def write_onnx(
    graph: Graph,
    path: Path,
    *,
    precision: str | None,
    opset: int | None,
    extensions: Any,
    onnx_source: OnnxSource | None,
) -> None:
    newest = onnx.defs.onnx_opset_version()
    if opset is not None and not (isinstance(opset, int | np.integer) and OLDEST_OPSET <= opset <= newest):
        raise ExportError(
            f"Cannot export with opset={opset!r}: use a number from {OLDEST_OPSET} to {newest}."
        )
    precision = canonical(precision)
    if precision not in (None, PRECISIONS[0]):
        graph = Graph(with_precision(graph.model, precision))
    model = None
    if onnx_source:
        try:
            model = _patch(graph, onnx_source, extensions)
        except CannotWrite as reason:
            text = (
                f"'{path.name}' is written anew, without the nodes and names of its source, because {reason}."
            )
            warn(GraphlabWarning(text, code="onnx_not_patched"))
    if model is None:
        model = _new_model(graph, opset, extensions)
    if opset and opset != files.opset_of(model):
        try:
            model = _in_opset(model, int(opset))
        except CannotWrite as reason:
            raise ExportError(
                f"Cannot export '{path.name}': {reason}. Give another opset, or none."
            ) from reason
    if precision == "fp16":
        _store_as_fp16(model)
    files.save(model, path)


def _patch(graph: Graph, source: OnnxSource, extensions: Any) -> onnx.ModelProto:
    if not (contents := source.contents()):
        raise CannotWrite("that file has changed or is gone since it was loaded")
    try:
        proto = files.parse(contents)
        loaded = files.converted(proto, extensions, source.shapes)
    except (DecodeError, KeyError, LoadError) as error:
        raise CannotWrite("that file cannot be read again") from error
    if source.shapes:
        declare_shapes(proto, loaded)
    try:
        model = patched(graph, Conversion(proto, loaded), extensions)
    except NoTranslation as reason:
        if files.opset_of(proto) >= _DEFAULT_OPSET:
            raise
        proto = _in_opset(proto, _DEFAULT_OPSET)
        try:
            model = patched(
                graph, Conversion(proto, files.converted(proto, extensions, source.shapes)), extensions
            )
        except LoadError:
            raise reason from None
        warn(f"The ONNX file is converted to opset {_DEFAULT_OPSET}, because {reason}.")
    write_metadata(model, graph.model, loaded)
    return model


def _new_model(graph: Graph, opset: int | None, extensions: Any) -> onnx.ModelProto:
    """PyTorch's exporter writes only float arithmetic in one opset, so it is the last choice otherwise."""
    from graphlab.pytorch.onnx.export import trace

    compressed = any(
        record.type == "FakeQuantize"
        or (record.type == "Constant" and record.op.get_type_name() != "Constant")
        for record in graph.records.values()
    )
    model, problem = None, None
    if compressed or opset or any(map(_resizes_any_size, graph.records.values())):
        imports = [helper.make_opsetid("", int(opset or _DEFAULT_OPSET))]
        empty = helper.make_model_gen_version(
            helper.make_graph([], graph.model.get_friendly_name() or "model", [], []),
            opset_imports=imports,
            producer_name="graphlab",
        )
        empty.ir_version = max(empty.ir_version, 4)
        try:
            model = patched(graph, Conversion(empty, ov.Model([], [])), extensions)
        except CannotWrite as reason:
            problem = reason
    if model is None:
        model = trace(graph)
        if compressed:
            warn(f"The ONNX file has float32 weights and no quantization nodes, because {problem}.")
    write_metadata(model, graph.model, None)
    return model


def _resizes_any_size(record: NodeRecord) -> bool:
    """PyTorch's exporter would fix the size of such a resize's input."""
    if record.type != "Interpolate":
        return False
    before, after = record.op.get_input_partial_shape(0), record.op.get_output_partial_shape(0)
    return before.rank.is_static and any(
        a.is_dynamic and b.is_static for a, b in zip(before, after, strict=True)
    )


def _in_opset(model: onnx.ModelProto, opset: int) -> onnx.ModelProto:
    try:
        result = version_converter.convert_version(model, opset)
        result.ir_version = max(model.ir_version, helper.find_min_ir_version_for(result.opset_import, True))
        onnx.checker.check_model(result, full_check=True)
    except (RuntimeError, ValueError, *CONVERSION_ERRORS) as error:
        cause = str(error).strip().partition("\n")[0].rpartition("failed: ")[2][:200]
        raise CannotWrite(f"ONNX cannot convert it to opset {opset} ({cause})") from error
    del result.metadata_props[:]
    result.metadata_props.extend(model.metadata_props)
    return result


def _store_as_fp16(model: onnx.ModelProto) -> None:
    """Store float32 weights as float16, each followed by a Cast. Scales of quantizers stay exact."""
    graph, casts = model.graph, []
    taken = {name for each in files.all_graphs(graph) for name in files.defined_names(each)}
    exact = {name for node in graph.node if "Linear" in node.op_type for name in node.input[1:]}
    for tensor in graph.initializer:
        if tensor.data_type != onnx.TensorProto.FLOAT or tensor.name in exact:
            continue
        values, name = numpy_helper.to_array(tensor), tensor.name
        if values.size >= _MIN_COMPRESSED_SIZE and np.abs(values).max() <= np.finfo(np.float16).max:
            taken.add(stored := unique_name(f"{name}_fp16", taken))
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), stored))
            casts.append(helper.make_node("Cast", [stored], [name], stored, to=onnx.TensorProto.FLOAT))
            for info in (each for each in graph.input if each.name == name):
                info.name, info.type.tensor_type.elem_type = stored, onnx.TensorProto.FLOAT16
    for position, cast in enumerate(casts):
        graph.node.insert(position, cast)
