"""Converting between NumPy arrays and OpenVINO tensors, including element types that NumPy lacks."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.opset.dtypes import holding_dtype, numpy_dtype


def to_tensor(array: np.ndarray, element: ov.Type) -> ov.Tensor:
    """May share the array's memory, which it keeps alive."""
    shared = array.dtype.kind in "biuf" and array.ndim > 0 and array.size > 0
    tensor = ov.Tensor(array if array.flags.carray else np.array(array, order="C"), shared_memory=shared)
    return tensor if tensor.element_type == element else _convert(tensor, element)


def to_array(tensor: ov.Tensor) -> np.ndarray:
    """May share the tensor's memory."""
    element = tensor.element_type
    if element == ov.Type.string:
        return tensor.str_data
    if numpy_dtype(element) is not None:
        return tensor.data
    return _convert(tensor, ov.Type(holding_dtype(element))).data


def _convert(tensor: ov.Tensor, element: ov.Type) -> ov.Tensor:
    converted = ov.Tensor(element, tensor.shape)
    convert = ops.convert(ops.parameter(tensor.shape, tensor.element_type), element)
    convert.evaluate(ov.TensorVector([converted]), ov.TensorVector([tensor]))
    return converted
