"""The operators that the forms list first."""

from graphlab.layout.style.op_categories import category_of
from graphlab.opset import schema
from graphlab.opset.aliases import ALIASES

# Operators that often replace each other, the most common first.
_SIMILAR = [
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
FOR_SUBGRAPH = ["Identity", "Relu", "Gelu", "Swish", "MVN", "Add", "Multiply"]


def replacements_for(op_type: str) -> list[str]:
    """Similar operators, or else those of its category; and the type itself, if it has other versions."""
    known = schema.types()
    similar = next((group.split() for group in _SIMILAR if op_type in group.split()), None)
    category = category_of(op_type)
    similar = (
        similar or [each for each in known if category_of(each) == category and category.key != "other"][:10]
    )
    itself = [op_type] if op_type in known and len(schema.versions(op_type)) > 1 else []
    return [each for each in similar if each != op_type] + itself


def choices(likely: list[str]) -> tuple[list[tuple[str, ...]], int]:
    """Each operator with its category, colour and aliases, the likely ones first; and their number."""
    known = schema.types()
    first = [op_type for op_type in likely if op_type in known]
    categories = {each: category_of(each) for each in [*first, *known]}
    items = [(each, its.label, its.colour, *ALIASES.get(each, ())) for each, its in categories.items()]
    return items, len(first)
