"""Which operators to offer first."""

from graphlab.layout.style.op_categories import category_of
from graphlab.opset import schema
from graphlab.opset.aliases import ALIASES

# Operators that take each other's place, the most usual first.
_ALIKE = [
    "Relu Gelu Swish HSwish Clamp PRelu Elu Mish Sigmoid HSigmoid Tanh SoftPlus Selu",
    "Softmax LogSoftmax Sigmoid",
    "MaxPool AvgPool AdaptiveAvgPool AdaptiveMaxPool",
    "Add Subtract Multiply Divide Maximum Minimum SquaredDifference Power",
    "ReduceMean ReduceMax ReduceSum ReduceMin ReduceL2 ReduceProd",
    "Convolution GroupConvolution ConvolutionBackpropData",
    "MVN NormalizeL2 GroupNormalization BatchNormInference LRN",
    "Reshape Squeeze Unsqueeze Transpose",
    "Greater GreaterEqual Less LessEqual Equal NotEqual",
    "Floor Ceiling Round",
    "Slice StridedSlice Gather",
]
INSERTED = ["Relu", "Clamp", "Multiply", "Add", "Softmax", "Sigmoid", "Convert", "Transpose", "Reshape"]
ADDED = ["Concat", "Add", "Multiply", "MatMul", "ReduceMean", "Softmax", "TopK", "Constant", "Parameter"]
JOINING = ["Concat", "Add", "Multiply", "Subtract", "Divide", "Maximum", "Minimum", "MatMul"]
FOR_A_PIECE = ["Identity", "Relu", "Gelu", "Swish", "MVN", "Add", "Multiply"]


def in_place_of(kind: str) -> list[str]:
    """Its look-alikes, or else its family; and itself, if it has other versions."""
    known = schema.types()
    alike = next((group.split() for group in _ALIKE if kind in group.split()), None)
    family = category_of(kind)
    alike = alike or [each for each in known if category_of(each) == family and family.key != "other"][:10]
    itself = [kind] if kind in known and len(schema.versions(kind)) > 1 else []
    return [each for each in alike if each != kind] + itself


def choices(likely: list[str]) -> tuple[list[tuple[str, ...]], int]:
    """Each operator with its family, colour and synonyms, the likely ones first; and how many those are."""
    known = schema.types()
    first = [kind for kind in likely if kind in known]
    ordered = dict.fromkeys([*first, *known])
    items = [
        (kind, category_of(kind).label, category_of(kind).colour, *ALIASES.get(kind, ())) for kind in ordered
    ]
    return items, len(first)
