"""Categories of operator types that share a colour. `colour_by` calls them "family"."""

import re
from functools import cache
from typing import NamedTuple


class Category(NamedTuple):
    key: str
    label: str
    """Empty for a category that is not shown in the legend."""
    colour: str


# Okabe and Ito's palette and two of Paul Tol's colours, which colour-blind users can tell apart.
_ALL = [
    Category("linear", "Convolution, matrix", "#1f77d0"),
    Category("attention", "Attention, recurrent", "#aa4499"),
    Category("normalization", "Normalization", "#009e73"),
    Category("activation", "Activation", "#d55e00"),
    Category("arithmetic", "Arithmetic", "#d9b310"),
    Category("pooling", "Pooling, reduction", "#56b4e9"),
    Category("movement", "Data movement", "#8794a3"),
    Category("precision", "Quantize, convert", "#e08bb5"),
    Category("control", "Control flow, state", "#7a62d9"),
    Category("other", "Other", "#997755"),
    Category("interface", "", "#64748b"),
    Category("group", "", "#64748b"),
]
CATEGORIES = {category.key: category for category in _ALL}

_TYPES = {
    "interface": "Parameter|Result",
    "linear": ".*Convolution.*|.*MatMul|Einsum|Embedding.*",
    "attention": ".*Attention.*|(LSTM|GRU|RNN).*",
    "normalization": "BatchNormInference|MVN|GroupNormalization|NormalizeL2|LRN|GRN",
    "activation": "P?Relu|Gelu|S?[Ee]lu|H?Swish|Mish|.*Sigmoid|Tanh|Clamp|Soft(Plus|Sign)|(Log)?Softmax",
    "pooling": ".*Pool.*|Reduce.*|TopK|CumSum|SegmentMax|ROIAlign.*",
    "precision": "Convert.*|Fake.*",
    "control": "If|Loop|TensorIterator|ReadValue|Assign",
    "arithmetic": (
        "Add|Subtract|Multiply|Divide|Power|Sqrt|Exp|Log|Abs|Negative|Sign|Floor|Ceiling|Round|(Floor)?Mod"
        "|Maximum|Minimum|SquaredDifference|Erf.*|(?i:a?(sin|cos|tan)h?)|(Not)?Equal|Less.*|Greater.*"
        "|Logical.*|Bitwise.*|Xor|Is(Finite|Inf|NaN)|Select"
    ),
    "movement": (
        "Constant|Reshape|Squeeze|Unsqueeze|Transpose|Concat|.*Split|.*Slice.*|Gather.*|Scatter.*|Pad|Tile"
        "|Broadcast|ShapeOf|Range|Roll|Reverse.*|Interpolate|GridSample|Identity|OneHot|ShuffleChannels"
        "|.*To(Space|Depth|Batch)|Col2Im|ExtractImagePatches|ReorgYolo|Eye"
    ),
}


@cache
def category_of(op_type: str) -> Category:
    """The category of an operator type."""
    return CATEGORIES[next((key for key, types in _TYPES.items() if re.fullmatch(types, op_type)), "other")]
