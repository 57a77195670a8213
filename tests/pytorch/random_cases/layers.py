"""Convolutions, pooling, resizing, matrix products, recurrent layers and Fourier transforms."""

import numpy as np

from tests.pytorch.random_cases.draw import F32, Fixed, generates

_PADDINGS = ("explicit", "explicit", "explicit", "same_upper", "same_lower", "valid")


def window(r, axes, most_pad=2):
    begin = r.ints(axes, 0, most_pad * r.flag(0.7))
    end = begin if r.flag() else r.ints(axes, 0, most_pad)
    attrs = {"strides": r.ints(axes, 1, 3), "dilations": r.ints(axes, 1, r.pick(1, 2))}
    return {**attrs, "pads_begin": begin, "pads_end": end, "auto_pad": r.pick(*_PADDINGS)}


@generates("Convolution GroupConvolution ConvolutionBackpropData GroupConvolutionBackpropData")
def convolution(r):
    axes, groups, (inputs, outputs) = r.pick(1, 2, 2, 3), r.ints("Group" in r.type, 1, 3), r.ints(2, 1, 3)
    attrs, kernel, sizes = window(r, axes), r.ints(axes, 1, 3), r.ints(axes, 5, 8)
    x = r.normal(r.int(1, 2), inputs * max(groups, default=1), *sizes)
    if "Backprop" not in r.type:
        return [x, r.normal(*groups, outputs, inputs, *kernel)], attrs
    attrs["output_padding"] = [r.int(0, stride - 1) * r.flag() for stride in attrs["strides"]]
    wanted = [size * stride - r.int(0, 1) for size, stride in zip(sizes, attrs["strides"], strict=True)]
    return r.some([x, r.normal(*groups, inputs, outputs, *kernel)], Fixed(wanted)), attrs


@generates("DeformableConvolution")
def deformable(r):
    attrs, kernel, sizes = window(r, 2), r.ints(2, 1, 3), np.array(r.ints(2, 5, 8))
    attrs |= {"group": r.int(1, 2), "deformable_group": r.int(1, 2)}
    pads = np.add(attrs["pads_begin"], attrs["pads_end"]) * (attrs["auto_pad"] == "explicit")
    reach = (np.array(kernel) - 1) * attrs["dilations"] * ("same" not in attrs["auto_pad"])
    grid, taps = (
        (sizes + pads - reach - 1) // attrs["strides"] + 1,
        attrs["deformable_group"] * np.prod(kernel),
    )
    operands = [
        r.normal(2, 4, *sizes),
        r.normal(2, 2 * taps, *grid),
        r.normal(2, 4 // attrs["group"], *kernel),
    ]
    if r.version == 1:
        return operands, attrs
    return r.some(operands, r.normal(2, taps, *grid)), {**attrs, "bilinear_interpolation_pad": r.flag()}


@generates("ExtractImagePatches")
def patches(r):
    attrs = {"sizes": r.ints(2, 1, 3), "strides": r.ints(2, 1, 4), "rates": r.ints(2, 1, 2)}
    return [r.data(2, 2, *r.ints(2, 5, 9))], {**attrs, "auto_pad": r.pick(*_PADDINGS[3:])}


@generates("Col2Im")
def col2im(r):
    attrs, kernel, sizes = window(r, 2), np.array(r.ints(2, 1, 3)), np.array(r.ints(2, 5, 8))
    del attrs["auto_pad"]
    room = sizes + attrs["pads_begin"] + attrs["pads_end"] - (kernel - 1) * attrs["dilations"] - 1
    x = r.normal(*r.shape(0, 1), 2 * kernel.prod(), np.prod(room // attrs["strides"] + 1))
    return [x, sizes, kernel], attrs


@generates("AvgPool MaxPool")
def pool(r):
    axes = r.pick(1, 2, 2, 3)
    attrs = {**window(r, axes), "kernel": r.ints(axes, 1, 4)}
    # No window lies in the padding alone.
    for side in ("pads_begin", "pads_end"):
        attrs[side] = np.minimum(attrs[side], np.array(attrs["kernel"]) - 1).tolist()
    attrs["rounding_type"] = r.pick("floor", "ceil", *["ceil_torch"] * (r.version >= 14))
    shape = [r.int(1, 2), r.int(1, 3), *r.ints(axes, 7, 10)]
    if attrs["rounding_type"] == "ceil" and r.type == "AvgPool":
        # Nor does the last one, whose average would be 0 / 0.
        room = np.subtract(attrs["kernel"], attrs["pads_end"])
        attrs["strides"] = np.minimum(attrs["strides"], room).tolist()
    if r.version < (16 if r.type == "AvgPool" else 8):
        del attrs["dilations"]
    if r.type == "AvgPool":
        return [r.normal(*shape)], {**attrs, "exclude-pad": r.flag()}
    if r.version > 1:
        attrs |= {"axis": r.axis(len(shape)), "index_element_type": r.pick("i32", "i64")}
    return [r.distinct(*shape)], attrs


@generates("AdaptiveAvgPool AdaptiveMaxPool")
def adaptive_pool(r):
    sizes = r.shape(1, 3, 1, 8)
    attrs = {"index_element_type": r.pick("i32", "i64")} if "Max" in r.type else {}
    return [r.distinct(2, 2, *sizes), r.ints(len(sizes), 1, 6)], attrs


@generates("Interpolate")
def interpolate(r):
    rank = r.pick(3, 4, 4, 4, 4, 5)
    shape = [1, 2, *r.ints(rank - 2, 1, 12)]
    axes = r.pick(list(range(2, rank)), list(range(2, rank)), [rank - 1], list(range(rank)))
    shape[-1] = r.pick(shape[-1], shape[-1], 100)
    pads = [[0, 0, *r.ints(rank - 2, 0, 2)] if r.flag(0.15) else [0] * rank for _ in range(2)]
    padded = np.add(shape, np.sum(pads, 0))[axes]
    if r.flag():
        scales = F32(
            [r.pick(0.5, 0.6, 1, 1.05, 1.5, 2, 3, r.real(0.4, 3)) if axis > 1 else 1 for axis in axes]
        )
        scales = np.where(padded * scales < 1, F32(1), scales)
        sizes, by = np.floor(padded * scales + 1e-5).astype(np.int64), "scales"
    else:
        sizes = np.array([r.pick(r.int(1, 15), 30) if axis > 1 else shape[axis] for axis in axes])
        scales, by = F32(sizes / padded), "sizes"
    attrs = {"pads_begin": pads[0], "pads_end": pads[1], "antialias": r.flag(0.3)}
    modes = ["nearest", "nearest", "linear", "cubic"]
    if r.version == 1:
        attrs |= {"axes": axes, "mode": r.pick(*modes), "align_corners": r.flag()}
        return [r.normal(*shape), Fixed(sizes)], attrs
    modes += ["linear_onnx"] * 2 + ["bilinear_pillow", "bicubic_pillow"] * (r.version == 11)
    places = ("half_pixel", "pytorch_half_pixel", "asymmetric", "tf_half_pixel_for_nn", "align_corners")
    attrs |= {
        "mode": r.pick(*modes),
        "shape_calculation_mode": by,
        "coordinate_transformation_mode": r.pick(*places),
        "nearest_mode": r.pick("round_prefer_floor", "round_prefer_ceil", "floor", "floor", "ceil", "simple"),
        "cube_coeff": r.pick(-0.75, -0.5),
    }
    targets = [sizes, scales] if r.version == 4 else [sizes if by == "sizes" else scales]
    return [r.normal(*shape), *targets, *[Fixed(axes)] * (len(axes) < rank or r.flag())], attrs


@generates("GridSample")
def grid_sample(r):
    attrs = {"mode": r.pick("bilinear", "bicubic", "nearest"), "align_corners": r.flag()}
    attrs["padding_mode"] = r.pick("zeros", "border", "reflection")
    return [r.normal(2, 2, *r.ints(2, 2, 6)), r.uniform(-1.6, 1.6, 2, *r.ints(2, 1, 4), 2)], attrs


@generates("MatMul")
def matmul(r):
    (rows, inner, columns), batch, flips = r.ints(3, 1, 4), r.shape(0, 2, 1, 3), [r.flag(), r.flag()]
    shapes = [
        [inner] if r.flag(0.2) else [*r.broadcastable(batch), *sizes[:: -1 if flip else 1]]
        for sizes, flip in zip(([rows, inner], [inner, columns]), flips, strict=True)
    ]
    x = r.data(*shapes[0])
    return [x, (r.normal(*shapes[1]) * 3).astype(x.dtype)], {"transpose_a": flips[0], "transpose_b": flips[1]}


@generates("Einsum")
def einsum(r):
    equation = r.pick(
        "ab,bc->ac", "ab,cb", "aab->ba", "...a,ab->...b", "Ba,ac", "a,ab,bc->c", "a...b->b", "aa"
    )
    sizes = dict(zip("abcB.", r.ints(5, 1, 4), strict=True))
    terms = equation.replace("...", ".").partition("->")[0].split(",")
    return [r.normal(*map(sizes.get, term)) for term in terms], {"equation": equation}


@generates("Inverse")
def inverse(r):
    size = r.int(1, 4)
    return [r.normal(*r.shape(0, 2), size, size) + 5 * np.eye(size, dtype=F32)], {"adjoint": r.flag()}


@generates("ScaledDotProductAttention")
def attention(r):
    batch, (queries, keys, width) = r.shape(1, 2, 1, 3), r.ints(3, 1, 5)
    operands = [r.normal(*batch, count, width) for count in (queries, keys, keys)]
    mask = r.normal(*r.broadcastable(batch), queries, keys)
    mask = r.pick(mask, (mask > 0) | (np.arange(keys) == 0), Fixed(F32(0)))
    sink = r.normal(*batch, 1, 1)
    return r.some(operands, mask, F32(r.real(0.1, 1)), sink), {"causal": r.flag(0.3)}


@generates("GRUCell GRUSequence LSTMCell LSTMSequence RNNCell RNNSequence")
def recurrent(r):
    gates, count = {"G": (3, 2), "L": (4, 3), "R": (1, 1)}[r.type[0]]
    batch, steps, width, size = r.ints(4, 1, 4)
    attrs = {"hidden_size": size, "clip": r.pick(0.0, 0.0, 0.6)}
    usual = ["sigmoid", "tanh", "tanh"][:count] if count > 1 else ["tanh"]
    attrs["activations"] = usual if r.flag() else [r.pick("sigmoid", "tanh", "relu") for _ in range(count)]
    late_reset = gates == 3 and r.flag()
    attrs |= {"linear_before_reset": late_reset} if gates == 3 else {}
    x, sides, lengths = r.normal(batch, width), [], []
    if "Sequence" in r.type:
        attrs["direction"] = r.pick("forward", "reverse", "bidirectional")
        x, sides = r.normal(batch, steps, width), [1 + (attrs["direction"] == "bidirectional")]
        lengths = [r.integers(r.pick(1, steps), steps, batch)]
    states = [r.normal(batch, *sides, size) for _ in range(1 + (gates == 4))]
    shapes = [gates * size, width], [gates * size, size], [(gates + late_reset) * size]
    return [x, *states, *lengths, *(Fixed(r.normal(*sides, *shape) / 2) for shape in shapes)], attrs


@generates("DFT IDFT RDFT IRDFT")
def fourier(r):
    shape = r.shape(1, 3, 2, 7)
    axes = r.axes(len(shape))
    x = r.normal(*shape, *[2] * (r.type != "RDFT"))
    # The CPU plugin reads past the input where RDFT or IRDFT pads, and takes -1 for 0 in a dynamic IRDFT.
    sizes = [r.int(2, shape[axis] if "R" in r.type else 9) for axis in axes]
    sizes = [size if r.type == "IRDFT" or r.flag() else -1 for size in sizes]
    return r.some([x, Fixed(axes)], Fixed(sizes)), {}


@generates("STFT ISTFT")
def short_time_fourier(r):
    size, step = r.int(6, 9), r.int(1, 3)
    shape = r.uniform(0.3, 1, r.pick(size, size, size - r.int(1, 3)))
    if r.type == "STFT":
        return [r.normal(*r.shape(0, 1), r.int(12, 30)), shape, size, step], {"transpose_frames": r.flag()}
    x = r.normal(*r.shape(0, 1), size // 2 + 1, r.int(3, 7), 2)
    return r.some([x, shape, size, step], r.int(5, 30)), {"center": r.flag(), "normalized": r.flag()}
