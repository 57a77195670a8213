"""Rules for the operators that move elements. Each returns the axes of the output, or of every output."""

from contextlib import suppress
from itertools import accumulate, pairwise

import numpy as np

from graphlab.pruning.channels import Axis, Factor, Obstacle, fixed_axis, ids_of, size_of
from graphlab.pruning.rules.visit import Axes, Visit

_PICKS = "which picks some of them by position"


def _axis(ids: np.ndarray) -> Axis:
    return (Factor(len(ids), ids),)


def _part(node: Visit, ids: np.ndarray) -> Axis:
    """Some positions of an axis, as the axis of another tensor."""
    if len(ids) != 1:
        return _axis(ids)
    node.channels.fix(_axis(ids), node.obstacle(_PICKS))
    return ()


def _fixed(node: Visit, axis: Axis, size: int, what: str = _PICKS) -> Axis:
    """The axis of the output, where that of the input must stay as it is."""
    node.channels.fix(axis, node.obstacle(what))
    own = [factor.ids for factor in axis if isinstance(factor.ids, Obstacle)]
    return fixed_axis(size, own[0] if own else node.obstacle(what))


def reshape(node: Visit) -> Axes:
    shape = node.output_shape()
    axes = node.channels.reshape(sum(node.input(0), ()), shape, node.name)
    if node.type == "Reshape" and any(map(ids_of, axes)):
        _record_target_shape(node, axes)
    elif node.type == "Squeeze" and len(node.ports) == 1:
        # An axis that shrank to one position would be removed too.
        raise LookupError
    return axes


def _record_target_shape(node: Visit, axes: Axes) -> None:
    """Elements such as -1 and 0 say that the size follows from the input, so they stay."""
    target = node.integers(1)
    for element, (size, axis) in enumerate(zip(target, axes[len(axes) - len(target) :], strict=False)):
        if size == size_of(axis):
            node.holds_size(1, element, axis)


def transpose(node: Visit) -> Axes:
    axes = node.input(0)
    return [axes[number] for number in node.integers(1)] or axes[::-1]


def broadcast(node: Visit) -> Axes:
    if len(node.ports) > 2 and str(node.attrs["mode"]).lower() not in ("numpy", "bidirectional"):
        raise LookupError
    shape, given = node.output_shape(), node.input(0)
    padded = [*[()] * (len(shape) - len(given)), *given]
    repeats = not node.is_constant(0)
    axes = [
        axis or node.channels.new(size, repeats=repeats) for axis, size in zip(padded, shape, strict=True)
    ]
    _record_target_shape(node, axes)
    return axes


def tile(node: Visit) -> Axes:
    repeats, given = node.integers(1), node.input(0)
    padded = [*[()] * (len(repeats) - len(given)), *given]
    first = len(padded) - len(repeats)
    for element, count in enumerate(repeats):
        copies = node.channels.new(count, repeats=True)
        node.holds_size(1, element, copies)
        padded[first + element] = copies + padded[first + element]
    return padded


def concat(node: Visit) -> Axes:
    rank = node.rank(0)
    along = node.attrs["axis"] % rank
    inputs = {port: [(n, port) if n == along else n for n in range(rank)] for port in node.ports}
    axes = node.match(inputs, range(rank))
    parts = [node.input(port)[along] for port in node.ports if node.shape(port)[along]]
    if len(parts) == 1:
        axes[along] = parts[0]
    elif any(map(ids_of, parts)):
        axes[along] = _axis(np.concatenate([node.channels.flatten(part, node.name) for part in parts]))
    return axes


def split(node: Visit) -> list[Axes]:
    axes, (along,) = node.input(0), node.axis_list(1)
    sizes = [node.output_shape(index)[along] for index in range(node.record.op.get_output_size())]
    if ids_of(axes[along]):
        ids = node.channels.flatten(axes[along], node.name)
        parts = [_part(node, ids[start:stop]) for start, stop in pairwise([0, *accumulate(sizes)])]
    else:
        parts = [_fixed(node, axes[along], size) for size in sizes]
    for element, length in enumerate(node.integers(2)) if node.type == "VariadicSplit" else ():
        if length != -1:
            node.holds_size(2, element, parts[element])
    return [[*axes[:along], part, *axes[along + 1 :]] for part in parts]


def _slice_axis(node: Visit, axis: Axis, size: int, element: int, bounds: slice) -> Axis:
    """Inputs 1 and 2 hold the bounds. A bound of None is one that a mask tells the operator to ignore."""
    whole = size_of(axis)
    if bounds.step != 1 or not ids_of(axis) or not size:
        return _fixed(node, axis, size)
    start, stop, _ = bounds.indices(whole)
    ids = None if size == whole else node.channels.flatten(axis, node.name)
    if bounds.start:
        node.holds_size(1, element, _axis(np.arange(0) if ids is None else ids[:start]))
    if bounds.stop is not None and bounds.stop <= whole:
        node.holds_size(2, element, axis if ids is None else _axis(ids[:stop]))
    return axis if ids is None else _part(node, ids[start:stop])


def _bounds(node: Visit, element: int, axis: int, output_axis: int) -> slice:
    """Bounds that vary from one inference to the next get a step of 0, which fixes the axis."""
    before, after = node.record.op.get_input_partial_shape(0), node.record.op.get_output_partial_shape(0)
    varies = (
        before.rank.is_static
        and after.rank.is_static
        and before[axis].is_static
        and after[output_axis].is_dynamic
    )
    with suppress(LookupError):
        start, stop, step = (node.integers(port)[element] if port in node.ports else 1 for port in (1, 2, 3))
        return slice(start, stop, 0 if varies else step)
    return slice(None, None, 0)


def slice_(node: Visit) -> Axes:
    axes, shape = node.input(0), node.output_shape()
    for element, number in enumerate(node.axis_list(4) if len(node.ports) > 4 else range(node.shape(1)[0])):
        axes[number] = _slice_axis(
            node, axes[number], shape[number], element, _bounds(node, element, number, number)
        )
    return axes


def strided_slice(node: Visit) -> Axes:
    def is_set(mask: str, element: int) -> bool:
        return any(node.attrs[f"{mask}_mask"][element : element + 1])

    left, shape, axes = node.input(0), node.output_shape(), list[Axis]()
    count = node.shape(1)[0]
    for element in range(count):
        if is_set("ellipsis", element):
            later = sum(not is_set("new_axis", each) for each in range(element + 1, count))
            axes, left = axes + left[: len(left) - later], left[len(left) - later :]
        elif is_set("new_axis", element):
            axes.append(())
        elif is_set("shrink_axis", element):
            _fixed(node, left.pop(0), 1)
        else:
            given = _bounds(node, element, node.rank(0) - len(left), len(axes))
            start = None if is_set("begin", element) else given.start
            stop = None if is_set("end", element) else given.stop
            axes.append(
                _slice_axis(node, left.pop(0), shape[len(axes)], element, slice(start, stop, given.step))
            )
    return axes + left


def gather(node: Visit) -> Axes:
    (along,), batch = node.axis_list(2), node.attrs.get("batch_dims", 0)
    batch += node.rank(1) if batch < 0 else 0
    data = [None if number == along else number for number in range(node.rank(0))]
    indices = [number if number < batch else ("index", number) for number in range(node.rank(1))]
    return node.match({0: data, 1: indices}, [*data[:along], *indices[batch:], *data[along + 1 :]], _PICKS)


def pad(node: Visit) -> Axes:
    axes, shape = node.input(0), node.output_shape()
    for number, pads in enumerate(zip(node.integers(1), node.integers(2), strict=True)):
        if not any(pads):
            continue
        if min(pads) < 0 or node.attrs["pad_mode"].lower() != "constant" or not ids_of(axes[number]):
            axes[number] = _fixed(node, axes[number], shape[number], "which pads them")
            continue
        before, after = (node.channels.flatten(node.channels.new(size), node.name) for size in pads)
        node.holds_size(1, number, _axis(before))
        node.holds_size(2, number, _axis(after))
        axes[number] = _axis(np.concatenate([before, node.channels.flatten(axes[number], node.name), after]))
    return axes


def shuffle_channels(node: Visit) -> Axes:
    axes, along, groups = node.input(0), node.attrs["axis"], node.attrs["group"]
    group, inner = node.channels.reshape(axes[along], [groups, node.shape(0)[along] // groups], node.name)
    node.holds_size("group", 0, group)
    axes[along] = inner + group
    return axes


def depth_to_space(node: Visit) -> Axes:
    axes, shape = node.input(0), node.output_shape()
    order = 1 if node.attrs["mode"].lower() == "blocks_first" else -1
    sizes = [node.shape(0)[1] // shape[1], shape[1]][::order]
    block, channels = node.channels.reshape(axes[1], sizes, node.name)[::order]
    node.channels.fix(block, node.obstacle())
    return [axes[0], channels, *(_fixed(node, a, size) for a, size in zip(axes[2:], shape[2:], strict=True))]


def space_to_depth(node: Visit) -> Axes:
    axes, shape = node.input(0), node.output_shape()
    block = fixed_axis(shape[1] // node.shape(0)[1], node.obstacle())
    channels = block + axes[1] if node.attrs["mode"].lower() == "blocks_first" else axes[1] + block
    return [axes[0], channels, *(_fixed(node, a, size) for a, size in zip(axes[2:], shape[2:], strict=True))]


def col2im(node: Visit) -> Axes:
    *batch, columns, blocks = node.input(0)
    *_, count, height, width = node.output_shape()
    channels, kernel = node.channels.reshape(columns, [count, size_of(columns) // count], node.name)
    return [*batch, channels, _fixed(node, kernel, height), _fixed(node, blocks, width)]
