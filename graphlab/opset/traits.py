"""What graphlab knows about an operator type beyond its schema. A type that is not listed has no traits."""

from enum import Flag, auto
from typing import NamedTuple


class Trait(Flag):
    CONVOLUTION = auto()
    """A convolution with the ordinary inputs: data, and then weights."""
    GROUPED = auto()
    TRANSPOSED = auto()
    WINDOWED = auto()
    """It slides a window over the spatial axes, with strides and pads."""
    POOLING = auto()
    """It works on each channel alone, and changes only the spatial axes."""
    ELEMENTWISE = auto()
    """Each output element depends only on the same element of each input, after broadcasting."""
    ARITHMETIC = auto()
    ACTIVATION = auto()
    CLAMP = auto()
    REDUCTION = auto()
    """Input 1 lists the axes that it reduces."""
    RESHAPE = auto()
    """It changes the shape, and keeps the elements and their order."""
    SELECTION = auto()
    """It picks or reorders elements of input 0, and computes nothing."""
    QUANTIZER = auto()
    RANDOM = auto()
    STATE = auto()
    CONTROL_FLOW = auto()


class Weights(NamedTuple):
    """Where a layer has its weights. Axes are those of the weight tensor."""

    port: int
    output_axis: int | None
    """The axis of the output channels, within a group. None if an attribute decides, as in MatMul."""
    input_axis: int | None


_CONVOLUTION = Trait.CONVOLUTION | Trait.WINDOWED

_TABLE: list[tuple[str, Trait, Weights | None]] = [
    ("Convolution", _CONVOLUTION, Weights(1, 0, 1)),
    ("GroupConvolution", _CONVOLUTION | Trait.GROUPED, Weights(1, 1, 2)),
    ("ConvolutionBackpropData", _CONVOLUTION | Trait.TRANSPOSED, Weights(1, 1, 0)),
    ("GroupConvolutionBackpropData", _CONVOLUTION | Trait.TRANSPOSED | Trait.GROUPED, Weights(1, 2, 1)),
    ("BinaryConvolution", Trait.WINDOWED, Weights(1, 0, 1)),
    ("DeformableConvolution", Trait.WINDOWED, Weights(2, 0, 1)),
    ("MatMul", Trait(0), Weights(1, None, None)),
    ("MaxPool AvgPool", Trait.POOLING | Trait.WINDOWED, None),
    ("AdaptiveAvgPool AdaptiveMaxPool", Trait.POOLING, None),
    ("Add Subtract Multiply Divide", Trait.ELEMENTWISE | Trait.ARITHMETIC, None),
    ("Clamp Maximum Minimum", Trait.ELEMENTWISE | Trait.CLAMP, None),
    (
        "Relu Elu Selu Gelu Swish HSwish Mish Sigmoid HSigmoid Tanh",
        Trait.ELEMENTWISE | Trait.ACTIVATION,
        None,
    ),
    # PRelu aligns a slope of rank 1 with the channel axis, which is not broadcasting.
    ("PRelu Softmax LogSoftmax", Trait.ACTIVATION, None),
    (
        "Abs Acos Acosh Asin Asinh Atan Atanh Ceiling Cos Cosh Erf Exp Floor Log Negative Round Sign Sin Sinh"
        " Sqrt Tan HardSigmoid SoftPlus SoftSign Power Mod FloorMod SquaredDifference Select Identity"
        " Equal NotEqual Less LessEqual Greater GreaterEqual IsFinite IsInf IsNaN"
        " LogicalAnd LogicalOr LogicalXor LogicalNot BitwiseAnd BitwiseOr BitwiseXor BitwiseNot"
        " BitwiseLeftShift BitwiseRightShift Convert FakeQuantize FakeConvert",
        Trait.ELEMENTWISE,
        None,
    ),
    ("ReduceSum ReduceMean ReduceProd ReduceMin ReduceMax ReduceL1 ReduceL2", Trait.REDUCTION, None),
    ("ReduceLogicalAnd ReduceLogicalOr", Trait.REDUCTION, None),
    ("Reshape Squeeze Unsqueeze", Trait.RESHAPE, None),
    ("Gather Slice StridedSlice Split VariadicSplit Reverse Roll", Trait.SELECTION, None),
    ("FakeQuantize FakeConvert", Trait.QUANTIZER, None),
    ("RandomUniform Multinomial", Trait.RANDOM, None),
    ("ReadValue Assign", Trait.STATE, None),
    ("If Loop TensorIterator", Trait.CONTROL_FLOW, None),
]


def types_with(traits: Trait) -> frozenset[str]:
    """The operator types that have any of these traits."""
    return frozenset(op_type for types, own, _ in _TABLE if own & traits for op_type in types.split())


WEIGHTS = {op_type: weights for types, _, weights in _TABLE if weights for op_type in types.split()}
CONVOLUTIONS = types_with(Trait.CONVOLUTION)
GROUPED = types_with(Trait.GROUPED)
TRANSPOSED = types_with(Trait.TRANSPOSED)
WINDOWED = types_with(Trait.WINDOWED)
POOLINGS = types_with(Trait.POOLING)
ELEMENTWISE = types_with(Trait.ELEMENTWISE)
ARITHMETIC = types_with(Trait.ARITHMETIC)
ACTIVATIONS = types_with(Trait.ACTIVATION)
CLAMPS = types_with(Trait.CLAMP)
REDUCTIONS = types_with(Trait.REDUCTION)
RESHAPES = types_with(Trait.RESHAPE)
SELECTIONS = types_with(Trait.SELECTION)
QUANTIZERS = types_with(Trait.QUANTIZER)
RANDOM = types_with(Trait.RANDOM)
STATE = types_with(Trait.STATE)
CONTROL_FLOW = types_with(Trait.CONTROL_FLOW)
