"""`export("model.onnx")`."""

from pathlib import Path
from typing import Any

from graphlab.errors import ExportError
from graphlab.formats.onnx.source import OnnxSource
from graphlab.graph.graph import Graph


def write_onnx(
    graph: Graph,
    path: Path,
    *,
    precision: str | None,
    opset: int | None,
    extensions: Any,
    onnx_source: OnnxSource | None,
) -> None:
    from graphlab.pytorch.onnx.export import export_onnx

    if precision is not None or opset is not None:
        raise ExportError("Cannot export to ONNX with the precision or opset option.")
    export_onnx(graph, path)
