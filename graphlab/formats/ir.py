"""Export to OpenVINO IR."""

import errno
import os
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
from openvino._offline_transformations import compress_model_transformation

from graphlab.errors import ExportError, plain_reason
from graphlab.formats.atomic import destination, staged
from graphlab.formats.diagnosis import NEWEST_IR
from graphlab.formats.reader import Reader, extension_list, models_in


def export_ir(
    model: ov.Model, path: str | os.PathLike[str], *, precision: str | None = None, extensions: Any = ()
) -> Path:
    """Write `path` and its .bin, once they have read back with the model's inputs, outputs and state.

    The model is not changed. A version 10 model stays version 10 unless that would alter its interface.
    """
    target = destination(path)
    try:
        copy = with_precision(model, precision)
        with staged(target) as temporary:
            xml = temporary.with_suffix(".xml")
            problem = _write_and_check(copy, xml, extensions)
            if problem and upgrade(copy):
                problem = _write_and_check(copy, xml, extensions)
            if problem:
                raise ExportError(f"Cannot export '{target}': {problem}. Nothing was written.")
            xml.rename(temporary)
    except RuntimeError as error:
        raise ExportError(f"Cannot export '{target}': {plain_reason(error)}. Nothing was written.") from error
    return target


def with_precision(model: ov.Model, precision: str | None) -> ov.Model:
    """A copy whose floating-point weights are stored as "fp16" or "fp32", or as they are for None."""
    wanted = precision.lower() if isinstance(precision, str) else precision
    if wanted not in (None, "fp16", "fp32"):
        raise ExportError(f'Cannot export with precision={precision!r}: use "fp16", "fp32" or None.')
    copy = model.clone()
    if wanted == "fp16":
        # save_model would skip a model with any compressed weight, leaving the edited ones in FP32.
        compress_model_transformation(copy)
    elif wanted == "fp32":
        for part in models_in(copy):
            _widen(part)
    return copy


def upgrade(model: ov.Model) -> bool:
    """Mark a version 10 model as the newest version; say whether it was one.

    The version 10 reader adds node names to the names of inputs and outputs, fails if those collide,
    and turns their types into f32 or i32.
    """
    if not model.has_rt_info("version") or str(model.get_rt_info("version").value) != "10":
        return False
    model.set_rt_info(NEWEST_IR, "version")
    return True


def write(model: ov.Model, xml: Path) -> None:
    """Write the model as it is. A failure of the disk is an `OSError`."""
    try:
        # Unlike save_model, this leaves the metadata alone.
        ov.serialize(model, xml, xml.with_suffix(".bin"))
    except RuntimeError as error:
        if "iostream" not in str(error) and "basic_ios" not in str(error):
            raise
        code = errno.ENOSPC if shutil.disk_usage(xml.parent).free < 1 << 20 else errno.EIO
        raise OSError(code, "the disk took only part of the file, so it may be full") from error


def _widen(model: ov.Model) -> None:
    for op in model.get_ordered_ops():
        if op.get_type_name() != "Convert" or op.get_element_type() != ov.Type.f32:
            continue
        stored = op.input_value(0).get_node()
        if stored.get_type_name() == "Constant" and stored.get_element_type() in (ov.Type.f16, ov.Type.bf16):
            values = ov.Tensor(ov.Type.f32, stored.get_output_shape(0))
            op.evaluate([values], [stored.get_tensor_view()])
            wide = ov.op.Constant(np.asarray(values.data))
            wide.set_friendly_name(op.get_friendly_name())
            wide.output(0).get_tensor().set_names(op.output(0).get_names())
            for reader in op.output(0).get_target_inputs():
                reader.replace_source_output(wide.output(0))


def _write_and_check(model: ov.Model, xml: Path, extensions: Any) -> str | None:
    write(model, xml)
    try:
        # Mapped, the weights are checked for length and not read.
        back = Reader(xml, xml.with_suffix(".bin"), extension_list(extensions)).read(mmap=True)
    except RuntimeError as error:
        return f"OpenVINO cannot read the file back: {plain_reason(error)}"
    expected, found = _interface(model), _interface(back)
    for part in expected:
        if expected[part] != found.get(part):
            return f"{part} is {expected[part]}, but would read back as {found.get(part, 'missing')}"
    return None


def _interface(model: ov.Model) -> dict[str, str]:
    parts = {
        "the number of inputs, outputs and sinks": str(
            [len(model.inputs), len(model.outputs), len(model.sinks)]
        ),
        "the state": str(sorted(variable.get_info().variable_id for variable in model.get_variables())),
    }
    for kind, ports in (("input", model.inputs), ("output", model.outputs)):
        for index, port in enumerate(ports):
            parts[f"{kind} {index}"] = (
                f"{port.get_element_type().to_string()} named {sorted(port.get_names())}"
            )
    return parts
