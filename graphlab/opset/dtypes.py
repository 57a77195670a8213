"""Converting OpenVINO's element types and shapes to NumPy dtypes, tuples and text."""

from functools import lru_cache

import numpy as np
import openvino as ov
from openvino import opset13

Shape = tuple[int | None, ...]

_NUMPY = {
    "boolean": np.dtype(bool),
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
}

TYPES: dict[str, ov.Type] = {
    name: value
    for name in dir(ov.Type)
    # OpenVINO 2025 warns when `undefined` is read.
    if name != "undefined" and isinstance(value := getattr(ov.Type, name), ov.Type) and value.is_static()
}
# OpenVINO 2025.4 has these types, but not as members of `ov.Type`.
TYPES |= {
    name: opset13.convert(opset13.parameter([]), name).get_element_type() for name in ("u2", "u3", "u6")
}


def type_name(element: ov.Type) -> str:
    """The short name that IR attributes use, such as `f32` or `boolean`."""
    name: str = element.get_type_name()
    return "boolean" if name == "char" else name


def numpy_dtype(element: ov.Type) -> np.dtype | None:
    """The same type in NumPy, or None for one that NumPy lacks, such as bf16 or u4."""
    return _NUMPY.get(type_name(element))


def holding_dtype(element: ov.Type) -> np.dtype:
    """The smallest NumPy type that holds every value of `element` exactly."""
    if (exact := numpy_dtype(element)) is not None:
        return exact
    if element.is_real() or type_name(element) == "nf4" or element.is_dynamic():
        return np.dtype(np.float32)
    return np.dtype(np.int8 if element.is_signed() else np.uint8)


def shape_of(shape: ov.PartialShape) -> Shape | None:
    """A tuple with None for each dynamic axis; None if the rank is dynamic."""
    return _parsed(shape.to_string())[0]


def min_shape(shape: ov.PartialShape) -> tuple[int, ...]:
    """The minimum size of each axis. Empty if the rank is dynamic."""
    return _parsed(shape.to_string())[1]


# Iterating over one of OpenVINO's shapes ends in a C++ exception, and takes twenty times as long as this.
@lru_cache(maxsize=4096)
def _parsed(text: str) -> tuple[Shape | None, tuple[int, ...]]:
    shape = ov.PartialShape(text)
    if shape.rank.is_dynamic:
        return None, ()
    axes = list(shape)
    known = tuple(axis.get_length() if axis.is_static else None for axis in axes)
    return known, tuple(axis.get_min_length() for axis in axes)


def format_shape(shape: Shape | None) -> str:
    """A shape as messages show it: `[?, 3, 32, 32]`."""
    if shape is None:
        return "[...]"
    return "[" + ", ".join("?" if axis is None else str(axis) for axis in shape) + "]"


def format_output(output: ov.Output) -> str:
    """A tensor's type and shape as messages show them: `f32 [?, 3, 32, 32]`."""
    return f"{type_name(output.get_element_type())} {format_shape(shape_of(output.get_partial_shape()))}"


def signature(output: ov.Output) -> tuple[ov.Type, ov.PartialShape]:
    """The element type and a copy of the shape. OpenVINO's own shape object changes with the tensor."""
    return output.get_element_type(), ov.PartialShape(output.get_partial_shape())
