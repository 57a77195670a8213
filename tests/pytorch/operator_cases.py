"""Versions and attributes that ONNX's cases never reach."""

import itertools

import numpy as np
import pytest

RANDOM = np.random.default_rng(0)
CASES = []


class Fed:
    """An array that is a model input, not a constant."""

    def __init__(self, array):
        self.array = np.asarray(array)


def w(*shape):
    return RANDOM.normal(size=shape).astype(np.float32)


def x(*shape):
    return Fed(w(*shape))


def unit(*shape):
    return RANDOM.uniform(0.05, 0.95, shape).astype(np.float32)


def f32(value):
    return np.array(value, np.float32)


def i32(value):
    return np.array(value, np.int32)


def case(operator, *operands, **attrs):
    """One case for each combination of the attributes that are given as tuples."""
    choices = [value if isinstance(value, tuple) else (value,) for value in attrs.values()]
    for number, chosen in enumerate(itertools.product(*choices)):
        label = f"{operator.replace(' ', '-')}-{len(CASES) - number}.{number}"
        CASES.append(pytest.param(operator, operands, dict(zip(attrs, chosen, strict=True)), id=label))


def corners(*shape):
    low = unit(*shape, 2) * 0.6
    return np.concatenate([low, low + unit(*shape, 2) * 0.4 + 0.05], -1)


PADDINGS = ("explicit", "same_upper", "same_lower", "valid")
WINDOW = {
    "strides": [2, 2],
    "pads_begin": [1, 0],
    "pads_end": [1, 2],
    "dilations": [1, 2],
    "auto_pad": PADDINGS,
}
EVEN = {"strides": [2, 2], "pads_begin": [1, 1], "pads_end": [1, 1]}
case("Convolution 1", x(2, 3, 9, 8), w(4, 3, 3, 2), **WINDOW)
case("Convolution 1", x(2, 3, 9), x(4, 3, 3), strides=[1], pads_begin=[1], pads_end=[1], dilations=[1])
case("GroupConvolution 1", x(2, 4, 9, 8), w(2, 3, 2, 3, 2), **WINDOW)
case("ConvolutionBackpropData 1", x(2, 3, 5, 4), w(3, 4, 3, 2), **WINDOW, output_padding=[1, 0])
case(
    "ConvolutionBackpropData 1",
    x(2, 3, 5, 4),
    w(3, 4, 4, 3),
    [10, 8],
    **EVEN,
    dilations=[1, 1],
    auto_pad=PADDINGS[:3],
)
case(
    "GroupConvolutionBackpropData 1",
    x(2, 4, 5, 4),
    w(2, 2, 3, 3, 3),
    **EVEN,
    dilations=[1, 1],
    output_padding=[1, 1],
    auto_pad="explicit",
)
DEFORMED = {**EVEN, "dilations": [1, 1], "group": 2, "deformable_group": 2}
case("DeformableConvolution 1", x(1, 4, 7, 7), x(1, 36, 4, 4), w(6, 2, 3, 3), **DEFORMED)
case(
    "DeformableConvolution 8",
    x(1, 4, 7, 7),
    x(1, 36, 4, 4),
    w(6, 2, 3, 3),
    x(1, 18, 4, 4),
    **DEFORMED,
    bilinear_interpolation_pad=(False, True),
)
case(
    "ExtractImagePatches 3", x(2, 3, 9, 8), sizes=[3, 2], strides=[2, 2], rates=[1, 2], auto_pad=PADDINGS[1:]
)

POOL = {"strides": [2, 2], "kernel": [3, 2], "rounding_type": ("floor", "ceil")}
UNEVEN = {"pads_begin": [1, 0], "pads_end": ([1, 0], [0, 1])}
case("MaxPool 1", x(2, 3, 8, 7), **POOL, **UNEVEN)
case("MaxPool 1", x(2, 3, 8, 7), **POOL, pads_begin=[0, 0], pads_end=[0, 0], auto_pad=PADDINGS[1:])
case(
    "MaxPool 14",
    x(2, 3, 8, 7),
    **{**POOL, "rounding_type": "ceil_torch"},
    **UNEVEN,
    dilations=[1, 1],
    axis=(0, 2),
)
case("AvgPool 1", x(2, 3, 8, 7), **POOL, **UNEVEN, **{"exclude-pad": (False, True)})
case(
    "AvgPool 14",
    x(2, 3, 8, 7),
    **{**POOL, "rounding_type": "ceil_torch"},
    **UNEVEN,
    **{"exclude-pad": (False, True)},
)
case("AdaptiveAvgPool 8", x(2, 3, 8, 7), [3, 2])
case("AdaptiveMaxPool 8", x(2, 3, 8, 7), [3, 2], index_element_type="i32")

case("BatchNormInference 5", x(2, 3, 4), w(3), w(3), w(3), unit(3), epsilon=(0.01, 0.0))
case("MVN 2", x(2, 3, 4, 5), across_channels=(False, True), normalize_variance=(False, True), eps=0.01)
case("MVN 6", x(2, 3, 4), [1], normalize_variance=True, eps=0.01, eps_mode=("inside_sqrt", "outside_sqrt"))
case("MVN 6", x(2, 3, 4), [-2, 2], normalize_variance=True, eps=0.01, eps_mode="inside_sqrt")
case("GroupNormalization 12", x(2, 4, 3, 3), w(4), w(4), num_groups=2, epsilon=0.01)
case("NormalizeL2 1", x(2, 3, 4), [1], eps=1.5, eps_mode=("add", "max"))
case("GRN 1", x(2, 3, 4, 4), bias=0.1)
case("LRN 1", x(2, 6, 5, 5), [1], alpha=0.5, beta=0.75, bias=1.0, size=(3, 5))
case("LRN 1", x(2, 6, 5, 5), [2, 3], alpha=0.5, beta=0.75, bias=1.0, size=3)

case("PRelu 1", x(2, 3, 3), w(3))
case("PRelu 1", x(2, 3, 4), w(4))
case("Swish 4", x(2, 3), f32(1.7))
case("Gelu 2", x(2, 3))
for name in ("HSigmoid 5", "HSwish 4", "Mish 4", "SoftSign 9", "SoftPlus 4"):
    case(name, Fed(w(2, 9) * 4))
case("Round 5", Fed(f32([-2.5, -0.5, 0.5, 1.5, 2.4])), mode=("half_to_even", "half_away_from_zero"))
case("Divide 1", Fed(i32([-7, 7, 8])), i32([2, -2, 3]), m_pythondiv=(True, False))
case("FloorMod 1", Fed(i32([-7, 7, 8])), i32(-3))
case("Subtract 1", f32(2), x(3))
case("Power 1", f32(2), x(3))
case("SquaredDifference 1", x(2, 3), w(3))
case("Clamp 1", Fed(i32([-7, 1, 8])), min=-2.5, max=3.5)
case("FakeQuantize 1", x(2, 3, 5), f32([[[-1], [-2], [0]]]), f32(1), f32(-3), f32(4), levels=(2, 16, 256))
case("FakeConvert 13", Fed(w(4, 5) * 200), f32(3), f32(0.5), destination_type=("f8e4m3", "f8e5m2"))

case("MatMul 1", x(2, 4, 4), w(4, 4), transpose_a=(False, True), transpose_b=(False, True))
case("MatMul 1", w(4), x(2, 4, 4), transpose_a=(False, True), transpose_b=(False, True))
case("Inverse 14", Fed(w(2, 3, 3) + 3 * np.eye(3, dtype="f")), adjoint=False)
QKV = x(2, 2, 3, 4), x(2, 2, 5, 4), x(2, 2, 5, 4)
case("ScaledDotProductAttention 13", *QKV, x(3, 5), f32(0.3), causal=False)
case("ScaledDotProductAttention 13", *QKV, Fed(np.tri(3, 5, dtype=bool)), causal=False)
case("ScaledDotProductAttention 13", x(2, 2, 5, 4), *QKV[1:], causal=True)

MASKS = {f"{name}_mask": [0, 0, 0] for name in ("begin", "end", "new_axis", "shrink_axis", "ellipsis")}
case("StridedSlice 1", x(4, 5, 6), [1, -1], [3, 0], [1, -2], **{**MASKS, "end_mask": ([0, 0, 0], [1, 1, 0])})
case(
    "StridedSlice 1",
    x(4, 5, 6),
    [0, 0, 2],
    [0, 0, 3],
    [1, 1, 1],
    **{**MASKS, "new_axis_mask": [1, 0, 0], "ellipsis_mask": [0, 1, 0], "shrink_axis_mask": [0, 0, 1]},
)
case("Slice 8", x(4, 5), [-1], [-(2**63)], [-1], [1])
case("SliceScatter 15", x(4, 5), x(4, 2), [1], [5], [2], [1])
case("Gather 7", x(2, 5, 3), Fed([[0, 4], [2, 1]]), 1, batch_dims=(0, 1))
case("Gather 8", w(5, 3), Fed([[0, -1], [7, -9]]), 0)
case("Gather 8", x(2, 5, 3), -1, -2)
case("GatherND 5", x(2, 3, 4, 2), RANDOM.integers(4, size=(2, 3, 1)), batch_dims=2)
case("ScatterUpdate 3", x(2, 5), [[4], [0]], x(2, 2, 1), 1)
case("ScatterNDUpdate 15", x(4, 2), [[1], [1], [3]], x(3, 2), reduction=("sum", "sub", "prod", "max"))
case(
    "ScatterElementsUpdate 12",
    x(4),
    [1, 1, -1],
    x(3),
    0,
    reduction=("sum", "mean", "min"),
    use_init_val=(False, True),
)
case("OneHot 1", Fed([0, 2, 5]), 3, f32(2), f32(-1), axis=(0, -1))
case("EmbeddingBagOffsetsSum 3", w(5, 2), Fed([0, 2, 3, 4]), [0, 2, 2], 1, w(4))
case("EmbeddingBagOffsets 15", w(5, 2), Fed([0, 2, 3, 4]), [0, 2, 2], reduction="mean")
case("EmbeddingBagPacked 15", w(5, 2), Fed([[0, 2], [3, 4]]), reduction=("sum", "mean"))
case("EmbeddingSegmentsSum 3", w(5, 2), Fed([0, 2, 3, 4]), [0, 0, 2, 2], 3, 1, w(4))
case("Bucketize 3", Fed(f32([0, 1, 1.5, 9])), f32([1, 2]), with_right_bound=(False, True), output_type="i32")
case("SearchSorted 15", f32([1, 2, 3]), Fed(f32([0, 2, 2.5])), right_mode=(False, True))
case("TopK 3", x(3, 6), 3, axis=1, mode=("max", "min"), sort=("value", "index"), index_element_type="i32")

case("Reshape 1", x(2, 3, 4), [0, -1, 0], special_zero=True)
case("Reshape 1", x(2, 3, 4), [2, 3, 2, 2, 1], special_zero=False)
case("Reshape 1", x(2, 3, 1), [0, 0], special_zero=True)
case("Reshape 1", x(2, 3), [0, 0, 1], special_zero=True)
case("Broadcast 3", x(3), [2, 3, 4], [1], mode="explicit")
case("Broadcast 3", x(3, 1), [2, 1, 4], mode="bidirectional")
case("Pad 12", x(3, 5), [1, -1], [2, 2], pad_mode=("constant", "edge", "reflect", "symmetric"))
case("Reverse 1", x(3, 5), [1], mode="index")
case("Roll 7", x(3, 5), [2, -1], [0, -1])
case("ShuffleChannels 3", x(2, 6, 2), axis=1, group=3)
case("SpaceToDepth 1", x(2, 3, 4, 6), block_size=2, mode=("blocks_first", "depth_first"))
case("SpaceToBatch 2", x(2, 3, 5, 4), [1, 1, 2, 3], [0, 0, 1, 0], [0, 0, 0, 2])
case("BatchToSpace 2", x(12, 3, 3, 2), [1, 1, 2, 3], [0, 0, 1, 0], [0, 0, 0, 2])
case("VariadicSplit 1", x(2, 7), 1, [2, -1, 1])

RESIZE = {
    "pads_begin": [0],
    "pads_end": [0],
    "antialias": False,
    "cube_coeff": -0.75,
    "nearest_mode": "floor",
}
MODES = {"mode": ("nearest", "linear", "linear_onnx", "cubic")}
PLACES = {"coordinate_transformation_mode": ("half_pixel", "asymmetric", "align_corners")}
case(
    "Interpolate 11",
    x(1, 2, 5, 6),
    [8, 4],
    [2, 3],
    **RESIZE,
    **MODES,
    **PLACES,
    shape_calculation_mode="sizes",
)
case(
    "Interpolate 4",
    x(1, 2, 5, 6),
    [1, 2, 10, 18],
    f32([1, 1, 2, 3]),
    **RESIZE,
    **MODES,
    shape_calculation_mode="scales",
)
case(
    "Interpolate 11",
    x(1, 2, 9, 6),
    [4, 9],
    [2, 3],
    **{**RESIZE, "cube_coeff": -0.5},
    mode=("bilinear_pillow", "bicubic_pillow"),
    shape_calculation_mode="sizes",
)
case(
    "Interpolate 1",
    x(1, 2, 5, 6),
    [8, 9],
    axes=[2, 3],
    mode=("nearest", "linear"),
    align_corners=(False, True),
)
ROI = {"pooled_h": 2, "pooled_w": 3, "spatial_scale": 8.0, "sampling_ratio": (0, 2), "mode": ("avg", "max")}
case("ROIAlign 9", x(2, 3, 8, 8), corners(3), [0, 1, 1], **ROI, aligned_mode=("asymmetric", "half_pixel"))
case("DFT 7", x(3, 6, 2), [1], [8])
case("IDFT 7", x(3, 6, 2), [0, -1])
case("RDFT 9", x(3, 6), [1])
case("IRDFT 9", x(3, 4, 2), [0, 1])
case("STFT 15", x(2, 32), w(6), 8, 4, transpose_frames=(False, True))

CELL = {"hidden_size": 3, "clip": (0.0, 0.7)}
SIDES = {"direction": ("forward", "reverse"), "hidden_size": 3}
case("LSTMCell 4", x(2, 4), x(2, 3), x(2, 3), w(12, 4), w(12, 3), w(12), **CELL)
case("GRUCell 3", x(2, 4), x(2, 3), w(9, 4), w(9, 3), w(9), **CELL)
case("RNNCell 1", x(2, 4), x(2, 3), w(3, 4), w(3, 3), w(3), **CELL)
for lengths in (i32([5, 5]), Fed(i32([5, 2]))):
    case(
        "LSTMSequence 5",
        x(2, 5, 4),
        x(2, 1, 3),
        x(2, 1, 3),
        lengths,
        w(1, 12, 4),
        w(1, 12, 3),
        w(1, 12),
        **SIDES,
        activations=["sigmoid", "tanh", "tanh"],
    )
    case(
        "GRUSequence 5",
        x(2, 5, 4),
        x(2, 2, 3),
        lengths,
        w(2, 9, 4),
        w(2, 9, 3),
        w(2, 12),
        direction="bidirectional",
        hidden_size=3,
        linear_before_reset=True,
        activations=["sigmoid", "tanh"],
    )

PRIOR = {
    "min_size": [8.0, 12.0],
    "max_size": [16.0, 20.0],
    "aspect_ratio": [2.0, 3.0],
    "variance": [0.1, 0.1, 0.2, 0.2],
}
case(
    "PriorBox 8",
    [3, 4],
    [30, 48],
    **PRIOR,
    offset=0.3,
    step=(0.0, 9.0),
    flip=(False, True),
    clip=True,
    min_max_aspect_ratios_order=(False, True),
)
case(
    "PriorBox 1",
    Fed([3, 3]),
    Fed([30, 30]),
    min_size=[0.2, 0.4],
    aspect_ratio=[2.0],
    offset=0.5,
    step=-1.0,
    scale_all_sizes=False,
    variance=[0.1],
)
case(
    "PriorBoxClustered 1",
    Fed([3, 4]),
    Fed([30, 48]),
    width=[5.0, 9.0],
    height=[7.0, 4.0],
    offset=0.5,
    step=(0.0, 9.0),
    clip=False,
    variance=[0.1, 0.1, 0.2, 0.2],
)
BOXES = Fed(corners(2, 12)), Fed(unit(2, 3, 12)), [4], f32([0.3]), f32([0.4])
case("NonMaxSuppression 9", *BOXES, box_encoding=("corner", "center"), sort_result_descending=(False, True))
case("NonMaxSuppression 5", *BOXES, f32([0.5]), output_type="i32")
SSD = {
    "background_label_id": 0,
    "nms_threshold": 0.4,
    "confidence_threshold": 0.3,
    "normalized": True,
    "top_k": (-1, 5),
}
PRIORS = np.stack([corners(12).ravel(), np.full(48, 0.1, "f")])[None]
CODES = ("caffe.PriorBoxParameter.CENTER_SIZE", "caffe.PriorBoxParameter.CORNER")
case(
    "DetectionOutput 8",
    x(2, 48),
    Fed(unit(2, 36)),
    PRIORS,
    **SSD,
    keep_top_k=([6], [40]),
    code_type=CODES,
    share_location=True,
)
case(
    "DetectionOutput 8",
    x(1, 144),
    Fed(unit(1, 36)),
    PRIORS,
    **SSD,
    keep_top_k=[-1],
    code_type=CODES[0],
    share_location=False,
    clip_after_nms=True,
)
case(
    "DetectionOutput 8",
    x(1, 48),
    Fed(unit(1, 36)),
    PRIORS,
    **SSD,
    keep_top_k=[9],
    code_type=CODES[0],
    share_location=True,
    decrease_label_id=True,
)
case(
    "RegionYolo 1",
    x(1, 16, 3, 3),
    coords=4,
    classes=3,
    num=2,
    do_softmax=(False, True),
    mask=[0, 1],
    axis=1,
    end_axis=3,
    anchors=[1.0] * 4,
)
case("ReorgYolo 2", x(1, 8, 4, 6), stride=[2, 2])
