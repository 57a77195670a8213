"""Export to OpenVINO IR."""

import errno
import os
import re
import shutil
import zlib
from pathlib import Path
from typing import Any

import openvino as ov

from graphlab.errors import ExportError, plain_reason
from graphlab.formats.atomic_write import destination, staged
from graphlab.formats.ir.precision import with_precision
from graphlab.formats.load.error_messages import NEWEST_IR
from graphlab.formats.load.isolated_read import Reader, extension_list
from graphlab.graph.control_flow import all_ops
from graphlab.graph.graph import Graph
from graphlab.graph.infinite_attributes import make_readable
from graphlab.graph.metadata import nest_model_info


def export_ir(
    model: ov.Model, path: str | os.PathLike[str], *, precision: str | None = None, extensions: Any = ()
) -> Path:
    """Write an `ov.Model` atomically, as `write_ir` writes a graph."""
    with staged(path) as temporary:
        _write(model, temporary, precision, extensions)
    return destination(path)


def write_ir(graph: Graph, path: Path, precision: str | None, extensions: Any) -> None:
    """Write `path` and its .bin, and check that they read back with the same inputs, outputs and state.

    The model is not changed. A version 10 model stays version 10 unless it would read back as another graph.
    """
    _write(graph.model, path, precision, extensions)


def _write(model: ov.Model, path: Path, precision: str | None, extensions: Any) -> None:
    copy = with_precision(model, precision)
    nest_model_info(copy)
    if precision is not None:
        upgrade(copy)  # Version 10 cannot mark a weight as compressed.
    xml = path.with_suffix(".xml")
    problem = write_checked(copy, xml, extensions)
    if problem and upgrade(copy):
        problem = write_checked(copy, xml, extensions)
    if problem:
        raise ExportError(f"Cannot export '{path.name}': {problem}. Nothing was written.")
    xml.rename(path)


def upgrade(model: ov.Model) -> bool:
    """Mark a version 10 model as the newest version, and return whether it was version 10.

    The version 10 reader adds node names to the names of inputs and outputs, fails if those collide,
    and converts their types to f32 or i32. It also optimizes the graph: a Divide before a Convolution goes
    into the weights.
    """
    if not _is_version_10(model):
        return False
    model.set_rt_info(NEWEST_IR, "version")
    return True


def serialize(model: ov.Model, xml: Path, weights: Path) -> None:
    """`ov.serialize`, which raises `OSError` if a file is incomplete."""
    incomplete = OSError(errno.EIO, "only part of the file was written, so the disk may be full")
    try:
        # Unlike save_model, this does not change the metadata.
        ov.serialize(model, xml, weights)
    except RuntimeError as error:
        _raise_if_full(xml.parent, error)
        if "iostream" in str(error) or "basic_ios" in str(error):
            raise incomplete from error
        raise
    # OpenVINO 2025.4 does not report a failed write. The weights after it get an offset near 2**64.
    text, written = xml.read_bytes(), weights.stat().st_size
    ends = (int(start) + int(size) for start, size in re.findall(rb' offset="(\d+)" size="(\d+)"', text))
    if not text.rstrip().endswith(b"</net>") or max(ends, default=0) > written:
        raise incomplete
    make_readable(xml)


def write_checked(model: ov.Model, xml: Path, extensions: Any) -> str | None:
    """Write the model and read it back. Returns what is wrong with the file, or None. May raise `OSError`."""
    weights = xml.with_suffix(".bin")
    try:
        serialize(model, xml, weights)
    except RuntimeError as error:
        return f"OpenVINO cannot write this model: {plain_reason(error)}"
    try:
        # With mmap, the length of the weights is checked, and their content is not read.
        back = Reader(xml, weights, extension_list(extensions)).read(mmap=True)
    except RuntimeError as error:
        _raise_if_full(xml.parent, error)
        advice = ". Pass its library to load() as extensions=" if "unsupported opset" in str(error) else ""
        return f"OpenVINO cannot read the file back: {plain_reason(error)}{advice}"
    expected, found = _interface(model), _interface(back)
    for part in expected:
        if expected[part] != found.get(part):
            return f"{part} is {expected[part]}, but would read back as {found.get(part, 'missing')}"
    if _is_version_10(model) and _structure(back) != _structure(model):
        return "the reader of version 10 would change the graph"
    return None


def _is_version_10(model: ov.Model) -> bool:
    return model.has_rt_info("version") and str(model.get_rt_info("version").value) == "10"


def _structure(model: ov.Model) -> list[tuple[Any, ...]]:
    """Each node's name, type, producers and outputs, and a checksum of each constant."""
    return sorted(
        (
            op.get_friendly_name(),
            op.get_type_name(),
            [(source.get_node().get_friendly_name(), source.get_index()) for source in op.input_values()],
            [(str(port.get_element_type()), sorted(port.get_names())) for port in op.outputs()],
            zlib.crc32(op.data) if op.get_type_name() == "Constant" else 0,
        )
        for op in all_ops(model)
    )


def _raise_if_full(folder: Path, cause: Exception) -> None:
    if shutil.disk_usage(folder).free == 0:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from cause


def _interface(model: ov.Model) -> dict[str, str]:
    counts = [len(model.inputs), len(model.outputs), len(model.sinks)]
    parts = {
        "the number of inputs, outputs and sinks": str(counts),
        "the state": str(sorted(variable.get_info().variable_id for variable in model.get_variables())),
    }
    for side, ports in (("input", model.inputs), ("output", model.outputs)):
        for index, port in enumerate(ports):
            dtype = port.get_element_type().to_string()
            parts[f"{side} {index}"] = f"{dtype} named {sorted(port.get_names())}"
    for index, op in enumerate(model.get_parameters()):
        parts[f"the shape of input {index}"] = f"{op.get_partial_shape()} with layout {op.layout}"
    return parts
