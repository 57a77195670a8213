"""The tensor files of a hipDNN bundle: raw, strided storage, one file for each tensor."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import openvino as ov
from numpy.lib.stride_tricks import as_strided

from graphlab.formats.hipdnn.schema import TensorSpec
from graphlab.formats.load.error_messages import FormatError
from graphlab.graph.constants import make_constant
from graphlab.opset.dtypes import holding_dtype


def tensor_file(graph: Path, spec: TensorSpec) -> Path:
    return graph.with_name(f"{graph.stem}.tensor{spec.uid}.bin")


def packed_strides(dims: Sequence[int]) -> list[int]:
    return [math.prod(dims[axis + 1 :]) for axis in range(len(dims))]


def overlaps(dims: Sequence[int], strides: Sequence[int]) -> bool:
    """Whether two elements may share their storage."""
    extent = 1
    for stride, size in sorted(zip(strides, dims, strict=True)):
        if size > 1 and stride < extent:
            return True
        extent += (size - 1) * stride
    return False


def check_length(file: Path, spec: TensorSpec) -> None:
    if (size := file.stat().st_size) != spec.file_bytes:
        raise FormatError(
            f"'{file.name}' has {size:,} bytes, and {spec.data_type} with the dims {spec.dims} "
            f"and the strides {spec.strides} takes {spec.file_bytes:,}"
        )


def _stored_dtype(spec: TensorSpec) -> np.dtype:
    special = {"bfloat16": "<u2", "boolean": "u1"}.get(spec.data_type)
    return np.dtype(special) if special else holding_dtype(spec.element).newbyteorder("<")


def _view(storage: np.ndarray, spec: TensorSpec, *, writeable: bool) -> np.ndarray:
    strides = [stride * storage.itemsize for stride in spec.strides]
    return as_strided(storage, spec.dims, strides, writeable=writeable)


def read_tensor(file: Path, spec: TensorSpec) -> np.ndarray:
    """A read-only array in the order of `dims`. bfloat16 is widened to float32."""
    storage = np.fromfile(file, _stored_dtype(spec))
    # as_strided checks no bounds, and the file may have changed since `check_length`.
    if storage.nbytes != spec.file_bytes:
        raise FormatError(f"'{file.name}' changed while it was being read")
    if spec.element == ov.Type.bf16:
        storage = (storage.astype(np.uint32) << 16).view(np.float32)
    return _view(storage.astype(holding_dtype(spec.element), copy=False), spec, writeable=False)


def write_tensor(file: Path, spec: TensorSpec, array: np.ndarray) -> None:
    if spec.element == ov.Type.bf16:
        array = np.array(make_constant(array, spec.element).data).view(np.uint16)
    dtype = _stored_dtype(spec)
    storage = np.zeros(spec.file_bytes // dtype.itemsize, dtype)
    _view(storage, spec, writeable=True)[...] = array.reshape(spec.dims)
    file.write_bytes(storage.data)
