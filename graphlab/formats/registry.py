"""Choosing the format of an export by its suffix."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from graphlab.errors import ExportError
from graphlab.formats.atomic_write import destination, staged
from graphlab.formats.ir.export import export_ir
from graphlab.graph.graph import Graph, TensorRef
from graphlab.pytorch.optional import require_torch

FORMATS = {".xml": "OpenVINO IR", ".onnx": "ONNX", ".py": "PyTorch source", ".json": "hipDNN bundle"}


def export(
    graph: Graph,
    path: str | os.PathLike[str],
    precision: str | None,
    extensions: Sequence[Any],
    run: Callable[[Sequence[TensorRef]], list[Any]],
) -> Path:
    """`run` gives the values of tensors, for a format that stores some."""
    target = destination(path)
    suffix = target.suffix.lower()
    if suffix not in FORMATS:
        known = ", ".join(f"{each} for {name}" for each, name in FORMATS.items())
        hint = " A session with its history is written by save." if suffix == ".graphlab" else ""
        raise ExportError(f"Cannot export '{target}': the suffix chooses the format. Use {known}.{hint}")
    if suffix == ".xml":
        return export_ir(graph.model, target, precision=precision, extensions=extensions)
    if precision is not None:
        raise ExportError(f"Cannot export '{target}': precision= is only for IR (.xml).")
    if suffix != ".json":
        require_torch(f"export '{target}'")
    with staged(target) as temporary:
        if suffix == ".json":
            from graphlab.formats.hipdnn.write import export_bundle

            export_bundle(graph, temporary, run)
        elif suffix == ".onnx":
            from graphlab.pytorch.onnx.export import export_onnx

            export_onnx(graph, temporary)
        else:
            from graphlab.pytorch.codegen.export import export_source

            export_source(graph, temporary)
    return target
