"""Operators that select, scatter or rearrange elements."""

import numpy as np

from tests.pytorch.random_cases.draw import Fixed, generates


def bound(r, size):
    return r.pick(*[r.int(-size - 2, size + 2)] * 4, -100, 100, 2**63 - 1, -(2**63), 2**31 - 1)


@generates("Slice SliceScatter")
def slices(r):
    x = r.data(*r.shape())
    axes, listed = r.axes(x.ndim), r.flag(0.7)
    axes = axes if listed else np.arange(len(axes))
    bounds = [
        [bound(r, x.shape[axis]), bound(r, x.shape[axis]), r.pick(1, 1, 2, -1, -1, -3)] for axis in axes
    ]
    operands = [*np.array(bounds).T, *[axes] * listed]
    # The CPU plugin overflows on the lowest integer, unless it is a constant.
    operands = list(map(Fixed, operands)) if np.min(bounds) < -100 else operands
    if r.type == "Slice":
        return [x, *operands], {}
    shape = list(x.shape)
    for axis, each in zip(axes, bounds, strict=True):
        shape[axis] = len(range(shape[axis])[slice(*each)])
    limits = zip(np.take(x.shape, axes), bounds, strict=True)
    if 0 in shape or any(
        step < 0 and (start >= size or stop < -size) for size, (start, stop, step) in limits
    ):
        # The CPU plugin writes to the wrong place for empty updates, and going backwards past either end.
        return slices(r)
    return [x, (r.normal(*shape) * 9).astype(x.dtype), *operands], {}


@generates("StridedSlice")
def strided_slice(r):
    shape, count = r.ints(4, 3, 5), r.int(1, 4)
    kinds = [r.pick("", "", "", "new_axis", "shrink_axis") for _ in range(count)]
    # The CPU plugin is right about an ellipsis only beside other axes, and with constant bounds.
    kinds[r.int(0, count - 1)] = r.pick("", "ellipsis" if count > 1 else "")
    attrs = {
        f"{kind}_mask": [int(each == kind) for each in kinds]
        for kind in ("new_axis", "shrink_axis", "ellipsis")
    }
    attrs |= {f"{side}_mask": [int(r.flag(0.3)) for _ in range(count)] for side in ("begin", "end")}
    starts = [r.int(-3, 2) if kind == "shrink_axis" else r.int(-7, 7) for kind in kinds]
    steps = [1 if kind else r.pick(1, 1, 2, -1, -2) for kind in kinds]
    bounds = [starts, r.ints(count, -7, 7), steps]
    return [r.data(*shape), *(map(Fixed, bounds) if "ellipsis" in kinds else bounds)], attrs


@generates("Gather")
def gather(r):
    x = r.data(*r.shape())
    axis = r.axis(x.ndim)
    size, batch = x.shape[axis], r.int(0, axis % x.ndim) * (r.version > 1) * r.flag()
    low, high = (-size - r.flag(0.2), size - r.flag(0.8)) if r.version == 8 else (0, size - 1)
    indices = r.integers(low, high, *x.shape[:batch], *r.shape(0, 2, 1, 3))
    batch -= indices.ndim * (batch < indices.ndim and r.flag(0.3))
    return [x, indices, Fixed(axis)], {"batch_dims": batch} if r.version > 1 else {}


@generates("GatherElements ScatterElementsUpdate")
def elements(r):
    x = r.data(*r.shape())
    axis, shape = r.axis(x.ndim), list(x.shape)
    size, shape[axis] = shape[axis], r.int(1, shape[axis])
    indices = r.integers(-size, size - 1, *shape)
    if r.type == "GatherElements":
        return [x, indices], {"axis": axis}
    attrs = {"reduction": r.pick("none", "sum", "prod", "min", "max", "mean"), "use_init_val": r.flag()}
    if r.version == 3 or attrs["reduction"] == "none":
        indices = r.normal(*x.shape).argsort(axis).take(range(shape[axis]), axis)
    return [x, indices, (r.normal(*shape) * 3).astype(x.dtype), axis], attrs if r.version > 3 else {}


@generates("GatherND")
def gather_nd(r):
    x = r.data(*r.shape())
    batch = r.int(0, x.ndim - 1)
    shape, sizes = [*x.shape[:batch], *r.shape(0, 2)], x.shape[batch : r.int(batch + 1, x.ndim)]
    indices = np.stack([r.integers(-size * (r.version == 8), size - 1, *shape) for size in sizes], -1)
    return [x, indices], {"batch_dims": batch}


@generates("ScatterNDUpdate")
def scatter_nd(r):
    x = r.data(*r.shape())
    sizes = x.shape[: r.int(1, x.ndim)]
    reduction = r.pick("none", "sum", "sub", "prod", "min", "max") if r.version == 15 else "none"
    flat = r.random.choice(np.prod(sizes), r.int(1, np.prod(sizes)), replace=reduction != "none")[:4]
    indices = np.stack(np.unravel_index(flat, sizes), -1) - np.array(sizes) * r.flag(0.3)
    updates = (r.normal(len(flat), *x.shape[len(sizes) :]) * 3).astype(x.dtype)
    return [x, indices, updates], {"reduction": reduction} if r.version == 15 else {}


@generates("ScatterUpdate")
def scatter(r):
    x = r.data(*r.shape())
    axis = r.int(0, x.ndim - 1)
    indices = r.random.permutation(x.shape[axis])[: r.int(1, 3)]
    indices = r.pick(indices, indices[0], indices[None])
    updates = r.normal(*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]) * 9
    return [x, indices, updates.astype(x.dtype), axis - x.ndim * r.flag()], {}


@generates("OneHot")
def one_hot(r):
    indices = r.integers(-6 * (r.version == 16), 6, *r.shape(0, 3))
    attrs = {"negative_indices_mode": r.pick("ignore_negative", "normalize")} if r.version == 16 else {}
    return [indices, r.int(1, 5), *r.data(2)], {**attrs, "axis": r.axis(indices.ndim + 1)}


@generates("EmbeddingBagOffsets EmbeddingBagOffsetsSum EmbeddingSegmentsSum")
@generates("EmbeddingBagPacked EmbeddingBagPackedSum")
def bags(r):
    table, attrs = (
        r.normal(5, *r.shape(1, 2)),
        {} if "Sum" in r.type else {"reduction": r.pick("sum", "mean")},
    )
    shape = r.ints(2, 1, 3) if "Packed" in r.type else [6]
    required, optional = [table, r.integers(0, 4, *shape, dtype=np.int64)], [r.normal(*shape)]
    optional = [] if attrs.get("reduction") == "mean" else optional
    if "Segments" in r.type:
        required += [np.sort(r.ints(6, 0, 3)), r.int(4, 5)]
    elif "Offsets" in r.type:
        required += [np.sort(r.ints(4, 0, 5))]
    return r.some(required, *[r.int(0, 4)] * ("Packed" not in r.type), *optional), attrs


@generates("Reshape")
def reshape(r):
    factors, copies = r.ints(5, 1, 3), r.flag()
    old, new = (
        [int(part.prod()) for part in np.split(np.array(factors), sorted(r.shape(0, 3)))] for _ in "ab"
    )
    sizes = [0 if copies and old[at : at + 1] == [size] and r.flag() else size for at, size in enumerate(new)]
    if r.flag():
        sizes[r.int(0, len(sizes) - 1)] = -1
    return [r.data(*old), sizes], {"special_zero": copies}


@generates("Squeeze")
def squeeze(r):
    shape = r.shape(1, 4, 1, 2)
    attrs = {"allow_axis_skip": r.flag()} if r.version == 15 else {}
    axes = [axis for axis in r.axes(len(shape), 0) if shape[axis] == 1 or attrs.get("allow_axis_skip")]
    return r.some([r.data(*shape)], Fixed(np.array(axes, np.int64))), attrs


@generates("Unsqueeze")
def unsqueeze(r):
    rank = r.int(1, 5)
    axes = r.axes(rank)
    return [r.data(*r.ints(rank - len(axes), 1, 3)), Fixed(axes)], {}


@generates("Transpose")
def transpose(r):
    x = r.data(*r.shape())
    return [x, Fixed(r.random.permutation(x.ndim if r.flag(0.8) else 0))], {}


@generates("Broadcast")
def broadcast(r):
    shape, mode = r.shape(), r.pick("numpy", "explicit", *["bidirectional"] * (r.version == 3))
    if mode == "explicit":
        axes = np.sort(r.axes(len(shape)) % len(shape))
        return [r.data(*np.array(shape)[axes]), shape, Fixed(axes)], {"mode": mode}
    target = r.broadcastable(shape) or [1] if mode == "bidirectional" else shape
    return [r.data(*r.broadcastable(shape)), target], {"mode": mode}


@generates("Tile")
def tile(r):
    return [r.data(*r.shape(0, 3)), r.shape(1, 4, 1, 3)], {}


@generates("Concat")
def concat(r):
    x = r.data(*r.shape())
    axis = r.axis(x.ndim)
    others = [x.take(range(r.int(0, x.shape[axis])), axis) + number for number in range(r.int(0, 2))]
    return [x, *others], {"axis": axis}


@generates("Split VariadicSplit")
def split(r):
    shape, count = r.shape(), r.int(1, 3)
    axis, lengths = r.axis(len(shape)), r.ints(count, 0, 3)
    if r.type == "Split":
        shape[axis] *= count
        return [r.data(*shape), Fixed(axis)], {"num_splits": count}
    lengths[0] += 1
    shape[axis], rest = sum(lengths), r.int(0, count)
    return [r.data(*shape), Fixed(axis), [-1 if at == rest else each for at, each in enumerate(lengths)]], {}


@generates("Pad")
def pad(r):
    x, mode = r.data(*r.shape(1, 4, 3, 5)), r.pick("constant", "edge", "reflect", "symmetric")
    sides = [r.ints(x.ndim, -(r.version == 12), 2) for _ in range(2)]
    return r.some([x, *sides], np.array(3, x.dtype)), {"pad_mode": mode}


@generates("Reverse")
def reverse(r):
    x, mode = r.data(*r.shape()), r.pick("index", "mask")
    return [x, Fixed(r.axes(x.ndim) % x.ndim if mode == "index" else r.normal(x.ndim) > 0)], {"mode": mode}


@generates("ReverseSequence")
def reverse_sequence(r):
    x = r.data(*r.shape(2))
    batch, steps = map(int, r.axes(x.ndim, 2)[:2])
    return [x, r.integers(1, x.shape[steps], x.shape[batch])], {"batch_axis": batch, "seq_axis": steps}


@generates("Roll")
def roll(r):
    x = r.data(*r.shape())
    axes = [r.axis(x.ndim) for _ in range(r.int(1, 3))]
    return [x, r.ints(len(axes), -7, 7), axes], {}


@generates("ShuffleChannels")
def shuffle(r):
    shape, group = r.shape(), r.int(1, 3)
    shape[axis := r.axis(len(shape))] *= group
    return [r.data(*shape)], {"axis": axis, "group": group}


@generates("DepthToSpace SpaceToDepth")
def depth(r):
    sizes, block = np.array(r.shape(1, 3, 1, 3)), r.int(1, 3)
    shape = [2 * block ** len(sizes), *sizes] if r.type == "DepthToSpace" else [2, *sizes * block]
    return [r.data(2, *shape)], {"block_size": block, "mode": r.pick("blocks_first", "depth_first")}


@generates("SpaceToBatch BatchToSpace")
def batch_space(r):
    rank = r.int(2, 5)
    blocks, sizes = np.array([1, *r.ints(rank - 1, 1, 2)]), np.array([r.int(1, 2), *r.ints(rank - 1, 3, 4)])
    begin, end = (np.array([0, *r.ints(rank - 1, 0, 1)]) for _ in range(2))
    shape = (
        sizes * blocks - begin - end if r.type == "SpaceToBatch" else [sizes[0] * blocks.prod(), *sizes[1:]]
    )
    return [r.data(*shape), *map(Fixed, (blocks, begin, end))], {}
