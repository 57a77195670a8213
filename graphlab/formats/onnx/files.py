"""Reading and writing ONNX messages, with their external data."""

import tempfile
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import onnx
import openvino as ov
from onnx.external_data_helper import ExternalDataInfo, uses_external_data

from graphlab.errors import GraphlabWarning
from graphlab.formats.load.load import read
from graphlab.formats.onnx.source import MODEL

# One protobuf message holds at most 2 GB.
_MAX_INSIDE = 1536 << 20


def subgraphs(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    return [g for each in node.attribute for g in (*each.graphs, *([each.g] if each.HasField("g") else ()))]


def all_graphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    yield graph
    for node in graph.node:
        for inner in subgraphs(node):
            yield from all_graphs(inner)


def defined_names(graph: onnx.GraphProto) -> list[str]:
    outputs = (name for node in graph.node for name in node.output)
    return [*(each.name for each in graph.input), *(each.name for each in graph.initializer), *outputs]


def input_names(node: onnx.NodeProto) -> list[str]:
    """The tensors that a node reads, including those that its subgraphs read from the outer graph."""
    names = [name for name in node.input if name]
    for graph in subgraphs(node):
        local = set(defined_names(graph))
        names += [name for inner in graph.node for name in input_names(inner) if name not in local]
    return names


def opset_of(model: onnx.ModelProto) -> int:
    return next((each.version for each in model.opset_import if each.domain in ("", "ai.onnx")), 0)


def _tensors(model: onnx.ModelProto) -> Iterator[onnx.TensorProto]:
    for graph in all_graphs(model.graph):
        yield from graph.initializer
        yield from (each.t for node in graph.node for each in node.attribute if each.HasField("t"))


def is_large(model: onnx.ModelProto) -> bool:
    return sum(len(tensor.raw_data) for tensor in _tensors(model)) > _MAX_INSIDE


def parse(contents: Mapping[str, bytes]) -> onnx.ModelProto:
    """The model, with its external data inside."""
    model = onnx.ModelProto.FromString(contents[MODEL])
    for tensor in filter(uses_external_data, _tensors(model)):
        info = ExternalDataInfo(tensor)
        start, data = info.offset or 0, contents[str(PurePosixPath(info.location))]
        tensor.raw_data = data[start : start + info.length if info.length else None]
        tensor.ClearField("external_data")
        tensor.ClearField("data_location")
    return model


def copy_of(message: Any) -> Any:
    copy = type(message)()
    copy.CopyFrom(message)
    return copy


def save(model: onnx.ModelProto, path: Path) -> None:
    """Weights close to ONNX's limit of 2 GB are written to `NAME.onnx.data`."""
    if is_large(model):
        location = f"{path.name}.data"
        onnx.save_model(copy_of(model), path, "protobuf", save_as_external_data=True, location=location)
    else:
        path.write_bytes(model.SerializeToString())


def converted(model: onnx.ModelProto, extensions: Any, shapes: Mapping[str, str] | None = None) -> ov.Model:
    """What OpenVINO reads from this model. Raises `LoadError`."""
    with (
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(action="ignore", category=GraphlabWarning),
    ):
        save(model, path := Path(folder, "model.onnx"))
        return read(path, extensions=extensions, shapes=shapes).model
