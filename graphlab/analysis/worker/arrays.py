"""Between NumPy arrays and OpenVINO tensors, for the element types that NumPy lacks too."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops

_NATIVE = frozenset({"boolean", "f16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"})


def array_type(element: ov.Type) -> np.dtype:
    """The NumPy type that holds every value of `element`."""
    if element.get_type_name() in _NATIVE or element == ov.Type.string:
        return element.to_dtype()
    if element.is_dynamic() or element.is_real() or element == ov.Type.nf4:
        return np.dtype(np.float32)
    return np.dtype(np.int8 if element.is_signed() else np.uint8)


def to_tensor(array: np.ndarray, element: ov.Type) -> ov.Tensor:
    tensor = ov.Tensor(array if array.flags.c_contiguous else array.copy())
    return tensor if tensor.element_type == element else _convert(tensor, element)


def to_array(tensor: ov.Tensor) -> np.ndarray:
    """May share the tensor's memory."""
    element = tensor.element_type
    if element == ov.Type.string:
        return tensor.str_data
    if element.get_type_name() in _NATIVE:
        return tensor.data
    return _convert(tensor, ov.Type(array_type(element))).data


def _convert(tensor: ov.Tensor, element: ov.Type) -> ov.Tensor:
    converted = ov.Tensor(element, tensor.shape)
    convert = ops.convert(ops.parameter(tensor.shape, tensor.element_type), element)
    convert.evaluate(ov.TensorVector([converted]), ov.TensorVector([tensor]))
    return converted
