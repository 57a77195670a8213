"""Storing new values for a compressed weight in the form of the old ones, where that is exact."""

from collections.abc import Iterator

import numpy as np
import openvino as ov

from graphlab.edits.build.operands import fits
from graphlab.edits.build.slice_constant import ConstantSlicer
from graphlab.edits.build.weights import holds
from graphlab.graph.constants import make_constant, read_value, stored_constant
from graphlab.opset.dtypes import holding_dtype, min_shape


def compressed_like(builder: ConstantSlicer, old: ov.Node, array: np.ndarray) -> ov.Node | None:
    """Operators like those of the weight `old` that give exactly the array, or None.

    They have new values with the old scales, or the old values with new scales, or some of the old slices
    along one axis, each with its own scale.
    """
    with np.errstate(all="ignore"):
        wanted = array.astype(holding_dtype(old.get_output_element_type(0)))
        return next((new for new in _candidates(builder, old, wanted) if new and holds(new, wanted)), None)


def _candidates(builder: ConstantSlicer, old: ov.Node, wanted: np.ndarray) -> Iterator[ov.Node | None]:
    yield _solve(builder, old, wanted, for_scales=False)
    if (present := read_value(old)) is None or present.ndim != wanted.ndim or not wanted.size:
        return
    if stored_constant(old).get_element_type().bitwidth > 8:
        return
    differing = [axis for axis in range(wanted.ndim) if wanted.shape[axis] != present.shape[axis]]
    if not differing:
        yield _solve(builder, old, wanted, for_scales=True)
    for axis in differing or range(wanted.ndim) if len(differing) < 2 else ():
        positions = {part.tobytes(): index for index, part in enumerate(np.moveaxis(present, axis, 0))}
        index = np.array([positions.get(part.tobytes(), -1) for part in np.moveaxis(wanted, axis, 0)])
        if index.min() >= 0:
            yield builder.slice(old.output(0), {axis: index}).get_node()


def _solve(builder: ConstantSlicer, op: ov.Node, wanted: np.ndarray, *, for_scales: bool) -> ov.Node | None:
    """Undo the decompression step by step, and store what is left at its start."""
    op_type, element = op.get_type_name(), op.get_output_element_type(0)
    if op_type == "Constant":
        stored = np.rint(wanted) if holding_dtype(element).kind != "f" else wanted
        return builder.in_place_of(op, make_constant(stored, element)) if fits(stored, element) else None
    inputs, port = op.input_values(), 0
    if op_type == "Reshape":
        if wanted.shape != min_shape(op.get_output_partial_shape(0)):
            return None
        wanted = wanted.reshape(min_shape(op.get_input_partial_shape(0)))
    elif op_type != "Convert":
        values = stored_constant(op).get_instance_id()
        port = int(stored_constant(inputs[0].get_node()).get_instance_id() != values) ^ for_scales
        other = read_value(inputs[1 - port].get_node())
        if other is None or not _broadcasts(other.shape, wanted.shape):
            return None
        if op_type == "Subtract":
            wanted = other - wanted if port else wanted + other
        elif for_scales:
            wanted = _scales(wanted, other, min_shape(op.get_input_partial_shape(port)))
            for_scales = False
        else:
            wanted = np.where(other == 0, 0, wanted / other.astype(np.float64))
    if (new := _solve(builder, inputs[port].get_node(), wanted, for_scales=for_scales)) is None:
        return None
    inputs[port] = new.output(0)
    try:
        return builder.rebuild(op, inputs)
    except RuntimeError:
        return None


def _broadcasts(shape: tuple[int, ...], to: tuple[int, ...]) -> bool:
    return len(shape) <= len(to) and all(a in (1, b) for a, b in zip(shape[::-1], to[::-1], strict=False))


def _scales(wanted: np.ndarray, values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The scales of this shape that bring the values closest to `wanted`."""
    padded = (1,) * (wanted.ndim - len(shape)) + shape
    axes, values = tuple(axis for axis, size in enumerate(padded) if size == 1), values.astype(np.float64)
    squares = np.broadcast_to(values * values, wanted.shape).sum(axes)
    return np.where(squares == 0, 1, (wanted * values).sum(axes) / squares).reshape(shape)
