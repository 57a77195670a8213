"""The rule for each operator type. Channels that reach any other type are not pruned."""

from collections.abc import Callable, Iterable

from graphlab.opset.traits import CONVOLUTIONS, ELEMENTWISE, POOLINGS, REDUCTIONS, RESHAPES
from graphlab.pruning.rules import layers, movement
from graphlab.pruning.rules.visit import Axes, Visit

Rule = Callable[[Visit], list[Axes]]
"""Returns the axes of a node's first outputs. If a later one is used, the node's coupling is unknown."""

_FIRST_OUTPUT: list[tuple[Iterable[str], Callable[[Visit], Axes]]] = [
    (ELEMENTWISE, layers.elementwise),
    (CONVOLUTIONS, layers.convolution),
    (POOLINGS, layers.pooling),
    (REDUCTIONS - {"ReduceProd", "ReduceLogicalAnd", "ReduceLogicalOr"}, layers.reduction),
    (RESHAPES, movement.reshape),
    (["MatMul"], layers.matmul),
    (["Einsum"], layers.einsum),
    (["ScaledDotProductAttention"], layers.attention),
    (["PRelu"], layers.prelu),
    (["BatchNormInference"], layers.per_channel),
    (["GroupNormalization"], layers.group_normalization),
    (["MVN", "NormalizeL2", "GRN", "ConvertLike"], layers.same_as_input),
    (["Softmax", "LogSoftmax"], layers.along_attribute_axis),
    (["LRN", "CumSum", "Roll"], layers.along_input_axes),
    (["ROIAlign", "ROIPooling", "GridSample"], layers.sampling),
    (["Interpolate"], layers.interpolate),
    (["ReadValue"], layers.read_value),
    (["Assign"], layers.assign),
    (["Transpose"], movement.transpose),
    (["Broadcast"], movement.broadcast),
    (["Tile"], movement.tile),
    (["Concat"], movement.concat),
    (["Slice"], movement.slice_),
    (["StridedSlice"], movement.strided_slice),
    (["Gather"], movement.gather),
    (["Pad"], movement.pad),
    (["ShuffleChannels"], movement.shuffle_channels),
    (["DepthToSpace"], movement.depth_to_space),
    (["SpaceToDepth"], movement.space_to_depth),
    (["Col2Im"], movement.col2im),
]


def _as_list(rule: Callable[[Visit], Axes]) -> Rule:
    return lambda node: [rule(node)]


RULES: dict[str, Rule] = {
    **{op_type: _as_list(rule) for op_types, rule in _FIRST_OUTPUT for op_type in op_types},
    "Split": movement.split,
    "VariadicSplit": movement.split,
}
