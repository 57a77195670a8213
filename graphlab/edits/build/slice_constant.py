"""Taking some positions along the axes of a constant tensor, in the form in which the model stores it.

The slice is passed up through the operators that compute the tensor, so an INT4 weight stays INT4, with the
scales and zero points of the positions that are left.
"""

import math
from collections.abc import Callable, Hashable

import numpy as np
import openvino as ov

from graphlab.edits.build.weights import ConstantBuilder
from graphlab.errors import EditRejected
from graphlab.graph.constants import make_constant, read_value
from graphlab.opset.dtypes import min_shape
from graphlab.opset.traits import ELEMENTWISE, RESHAPES

Indices = dict[int, np.ndarray]
"""The positions to take along some axes.

An array of rank 2 has a row for each position that is taken along the axis before, as for the groups of
a weight that is quantized in groups.
"""


def take(array: np.ndarray, indices: Indices) -> np.ndarray:
    for axis, index in sorted(indices.items()):
        if index.ndim == 1:
            array = array.take(index, axis)
        else:
            shape = (1,) * (axis - 1) + index.shape + (1,) * (array.ndim - axis - 1)
            array = np.take_along_axis(array, index.reshape(shape), axis)
    return array


def shape_after(output: ov.Output, indices: Indices) -> list[int]:
    sizes = enumerate(min_shape(output.get_partial_shape()))
    return [indices[axis].shape[-1] if axis in indices else size for axis, size in sizes]


def key_of(output: ov.Output, indices: Indices) -> Hashable:
    taken = tuple((axis, index.shape, index.tobytes()) for axis, index in sorted(indices.items()))
    return output.get_node().get_instance_id(), output.get_index(), taken


def input_indices(op: ov.Node, indices: Indices) -> dict[int, Indices] | None:
    """What to take of each input to get this part of the output. None if the output must be computed."""
    if (op_type := op.get_type_name()) == "Convert":
        return {0: indices}
    rule = _RULES.get(op_type)
    if rule is None or any(port.get_partial_shape().is_dynamic for port in (*op.inputs(), *op.outputs())):
        return None
    if rule is not _elementwise and any(index.ndim > 1 for index in indices.values()):
        return None
    return rule(op, indices)


def _input_shape(op: ov.Node, port: int) -> tuple[int, ...]:
    return min_shape(op.get_input_partial_shape(port))


def _elementwise(op: ov.Node, indices: Indices) -> dict[int, Indices] | None:
    rank, found = len(op.get_output_partial_shape(0)), {}
    for port in range(op.get_input_size()):
        shape = _input_shape(op, port)
        offset = rank - len(shape)
        own = {
            axis - offset: each
            for axis, each in indices.items()
            if axis >= offset and shape[axis - offset] > 1
        }
        if any(index.ndim > 1 and axis - 1 not in own for axis, index in own.items()):
            return None
        found[port] = own
    return found


def _transpose(op: ov.Node, indices: Indices) -> dict[int, Indices] | None:
    order = read_value(op.input_value(1).get_node(), op.input_value(1).get_index())
    if order is None or not order.size:
        return None
    return {0: {int(order[axis]): index for axis, index in indices.items()}}


def _concat(op: ov.Node, indices: Indices) -> dict[int, Indices] | None:
    along = op.get_attributes()["axis"] % len(op.get_output_partial_shape(0))
    found, start = dict.fromkeys(range(op.get_input_size()), indices), 0
    if along in indices:
        index = indices[along]
        for port in found:
            stop = start + _input_shape(op, port)[along]
            found[port] = indices | {along: index[(index >= start) & (index < stop)] - start}
            start = stop
        if (np.diff(index) < 0).any() or not all(len(each[along]) for each in found.values()):
            return None
    return found


def _reshape(op: ov.Node, indices: Indices) -> dict[int, Indices] | None:
    before, after = _input_shape(op, 0), min_shape(op.get_output_partial_shape(0))
    found: Indices = {}
    for sources, targets in matching_axes(before, after):
        if indices.keys().isdisjoint(targets):
            continue
        grid = np.ix_(*(indices.get(axis, np.arange(after[axis])) for axis in targets))
        flat = np.ravel_multi_index(grid, [after[axis] for axis in targets]).ravel()
        if len(sources) == 1:
            found[sources[0]] = flat
            continue
        positions = np.unravel_index(flat, [before[axis] for axis in sources])
        distinct = [np.unique(each) for each in positions]
        if math.prod(map(len, distinct)) == len(flat) and (np.diff(flat) > 0).all():
            found.update(zip(sources, distinct, strict=True))
        elif sources == [sources[0], sources[0] + 1]:
            # Groups that keep unequal numbers are cut into equal smaller groups, which repeat the scale.
            width = int(np.gcd.reduce([len(flat), *np.flatnonzero(np.diff(positions[0])) + 1]))
            found.update({sources[0]: positions[0][::width], sources[1]: positions[1].reshape(-1, width)})
        else:
            return None
    return {0: found}


def matching_axes(before: tuple[int, ...], after: tuple[int, ...]) -> list[tuple[list[int], list[int]]]:
    """The smallest sets of axes, of sizes above 1, that hold the same elements across a Reshape."""
    left, right = ([axis for axis, size in enumerate(shape) if size > 1] for shape in (before, after))
    pairs = []
    while left and right:
        sources, targets = [left.pop(0)], [right.pop(0)]
        while excess := math.prod(before[axis] for axis in sources) - math.prod(
            after[axis] for axis in targets
        ):
            (targets if excess > 0 else sources).append((right if excess > 0 else left).pop(0))
        pairs.append((sources, targets))
    return pairs


_RULES: dict[str, Callable[[ov.Node, Indices], dict[int, Indices] | None]] = {
    **dict.fromkeys(ELEMENTWISE, _elementwise),
    **dict.fromkeys(RESHAPES, _reshape),
    "Transpose": _transpose,
    "Concat": _concat,
}


class ConstantSlicer(ConstantBuilder):
    """Builds slices of constant tensors. Equal slices of one tensor are one new operator."""

    def slice(self, output: ov.Output, indices: Indices) -> ov.Output:
        if not indices:
            return output
        if (key := key_of(output, indices)) not in self.memo:
            self.memo[key] = self._slice(output, indices).output(0)
        return self.memo[key]

    def _slice(self, output: ov.Output, indices: Indices) -> ov.Node:
        op = output.get_node()
        needed = input_indices(op, indices)
        if needed is None:
            if (value := read_value(op, output.get_index())) is None:
                raise EditRejected(f"OpenVINO cannot compute the constant {op.get_friendly_name()!r}")
            return self.stored_like(op, take(value, indices), output.get_element_type())
        inputs = [self.slice(source, needed.get(port, {})) for port, source in enumerate(op.input_values())]
        if op.get_type_name() == "Reshape":
            target = op.input_value(1)
            sizes = make_constant(np.array(shape_after(output, indices)), target.get_element_type())
            inputs[1] = self.in_place_of(target.get_node(), sizes).output(0)
        return self.rebuild(op, inputs)
