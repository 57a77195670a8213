"""Which constants are weights: as recorded by `from_torch`, or inferred from their use. Needs no torch."""

import math
import re
from typing import Literal

import numpy as np
import openvino as ov

from graphlab.graph.constants import read_value
from graphlab.graph.control_flow import bodies, input_descriptions
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.traversal import reachable
from graphlab.opset.dtypes import shape_of
from graphlab.opset.traits import ARITHMETIC, CONTROL_FLOW, CONVOLUTIONS, RESHAPES, WEIGHTS

_BAGS = ("BagOffsets", "BagOffsetsSum", "BagPacked", "BagPackedSum", "SegmentsSum")
_WEIGHT_PORTS = {
    **{op_type: (WEIGHTS[op_type].port,) for op_type in (*CONVOLUTIONS, "DeformableConvolution")},
    **{f"Embedding{op_type}": (0,) for op_type in _BAGS},
    "GroupNormalization": (1, 2),
    "ScaledDotProductAttention": (0, 1, 2, 5),
    **dict.fromkeys(["GRUCell", "RNNCell"], (2, 3, 4)),
    **dict.fromkeys(["GRUSequence", "RNNSequence", "LSTMCell"], (3, 4, 5)),
    "LSTMSequence": (4, 5, 6),
}
_NON_WEIGHT_PORTS = {
    "BatchNormInference": (3, 4),
    "FakeQuantize": (1, 2, 3, 4),
    "FakeConvert": (1, 2),
    "Power": (1,),
}
# These pass on the values of input 0, in another layout or precision.
_PASS_THROUGH = (
    RESHAPES
    | {"Broadcast", "Identity", "Interpolate", "Pad", "Tile", "Transpose"}
    | {"Slice", "Split", "StridedSlice", "VariadicSplit"}
    | {"Convert", "ConvertLike", "FakeConvert", "FakeQuantize"}
)
_COMBINING = ARITHMETIC | {"Concat", "Gather", "MatMul"}
_NAMED_AS_WEIGHT = re.compile(r"\.(weight|bias)$")
# Attention masks add at least this much. Learned values are much smaller.
_MASKING = 1e4
# The `rt_info` key for a port. It is on the consumer, since a new value or precision replaces the constant.
# OpenVINO saves a custom key to a file only if it has this prefix.
_ROLE = "user_data/graphlab_role_of_input_{}"
Role = Literal["parameter", "frozen parameter", "constant"]


def record_role(consumer: ov.Node, port: int, role: Role) -> None:
    """Record the role of the constant at this port in `rt_info`, which is saved with the model."""
    consumer.set_rt_info(role, _ROLE.format(port))


def trainable(graph: Graph) -> dict[str, int]:
    """The constants that `to_torch` makes parameters, each with its number of values."""
    return {name: count for name, count in weights(graph).items() if not graph.frozen_by(name)}


def weights(graph: Graph) -> dict[str, int]:
    """The constants that train unless they are frozen, each with its number of values."""

    def select() -> dict[str, int]:
        roles = {name: _recorded_roles(graph, name) for name in learned(graph)}
        return {name: learned(graph)[name] for name in roles if "frozen parameter" not in roles[name]}

    return graph.cached("weights that train", select)


def learned(graph: Graph) -> dict[str, int]:
    """The weights, and also the parameters that had `requires_grad=False` in their module."""

    def infer() -> dict[str, int]:
        found, dangling = {}, graph.dangling
        for record in (graph.records[name] for name in graph.all_nodes() if name not in dangling):
            if record.type == "Constant" and record.op.get_output_element_type(0).is_real():
                count = math.prod(record.op.get_output_shape(0))
                if count and _is_weight(graph, record, count):
                    found[record.name] = count
        return found

    return graph.cached("learned constants", infer)


def _is_weight(graph: Graph, constant: NodeRecord, count: int) -> bool:
    if roles := _recorded_roles(graph, constant.name):
        return roles != {"constant"}
    used = uses(graph, constant.name, count)
    if any(port in _NON_WEIGHT_PORTS.get(consumer.type, ()) for consumer, port in used):
        return False
    return any(_is_weight_at(graph, constant, count, consumer, port) for consumer, port in used)


def _recorded_roles(graph: Graph, constant: str) -> set[str]:
    consumers = graph.consumers((constant, 0))
    entries = ((graph.records[name].op.get_rt_info(), _ROLE.format(port)) for name, port in consumers)
    return {str(rt_info[key].value) for rt_info, key in entries if key in rt_info}


def uses(graph: Graph, name: str, count: int) -> list[tuple[NodeRecord, int]]:
    """The consumers and ports that use a constant, looking through nodes that only pass its values on."""
    dangling = graph.dangling

    def consumers(producer: str) -> list[tuple[NodeRecord, int]]:
        successors = graph.successors(producer).items()
        return [(graph.records[n], port) for n, ports in successors if n not in dangling for port in ports]

    producers = reachable([name], lambda n: [to for use in consumers(n) for to in _passed_to(*use, count)])
    return [use for producer in producers for use in consumers(producer) if not _passed_to(*use, count)]


def _passed_to(consumer: NodeRecord, port: int, count: int) -> list[str]:
    if consumer.type in CONTROL_FLOW:
        return [
            description.parameter.get_friendly_name()
            for body in range(len(bodies(consumer.op)))
            for description in input_descriptions(consumer.op, body)
            if description.port == port and description.carried is None
        ]
    if consumer.type in _PASS_THROUGH:
        passes = port == 0
    else:
        # A weight may be computed from several, as in weight normalization or a low-rank update.
        passes = consumer.constant and count > 1 and consumer.type in _COMBINING
    return [consumer.name] if passes and consumer.op.get_output_element_type(0).is_real() else []


def _is_weight_at(graph: Graph, constant: NodeRecord, count: int, consumer: NodeRecord, port: int) -> bool:
    op_type, named = consumer.type, bool(_NAMED_AS_WEIGHT.search(constant.name))
    if op_type == "ScaledDotProductAttention" and port == 3:
        # A relative position bias, as opposed to a mask.
        return _looks_learned(constant)
    if op_type in _WEIGHT_PORTS:
        return port in _WEIGHT_PORTS[op_type]
    if op_type == "BatchNormInference":
        return port != (2 if consumer.op.get_type_info().version_id == "opset1" else 0)
    if op_type in ("MatMul", "Einsum"):
        return not _is_rotary_angle(graph, consumer)
    if op_type == "Gather":
        return port == 0 and len(constant.op.get_output_shape(0)) > 1
    if op_type == "PRelu":
        return port == 1 and (count > 1 or named or not _is_round(constant))
    if op_type == "Concat":
        # A class token, as opposed to padding.
        return count > 1 and _looks_learned(constant)
    if op_type not in ARITHMETIC or consumer.constant or _dequantizes(graph, consumer.sources[1 - port]):
        return False
    if named or _is_rotary_angle(graph, consumer):
        return named
    if count == 1:
        return op_type == "Add" and _has_one_channel(graph, consumer.sources[1 - port])
    if count in constant.op.get_output_shape(0):
        return op_type != "Add" or not _masks(constant)
    # Position embeddings, and the affine part of a normalization over several axes.
    return op_type in ("Add", "Multiply") and _looks_learned(constant) and not _is_rotary(constant, op_type)


def _is_round(constant: NodeRecord) -> bool:
    """Whether the value has at most two decimals, like the slope of a leaky Relu, allowing for FP16."""
    value = read_value(constant.op)
    return value is None or np.float16(value.item()) == np.float16(round(value.item(), 2))


def _masks(constant: NodeRecord) -> bool:
    value = read_value(constant.op)
    return value is not None and bool(value.min() <= -_MASKING and value.max() == 0)


def _looks_learned(constant: NodeRecord) -> bool:
    """False for masks, coordinate grids and fill values, whose values are huge or round."""
    value = read_value(constant.op)
    if value is None or not np.abs(value).max() < _MASKING:
        return False
    return bool(value.min() != value.max() and (value % 0.5).any())


def _is_rotary(constant: NodeRecord, op_type: str) -> bool:
    """Whether it is a table of sines or cosines by position, which starts with a row of zeros or of ones."""
    value = read_value(constant.op)
    if value is None or op_type != "Multiply" or np.abs(value).max() > 1:
        return False
    first = value.reshape(-1, value.shape[-1])[0]
    return bool((first == 0).all() or (first == 1).all())


def _is_rotary_angle(graph: Graph, product: NodeRecord) -> bool:
    """Whether the product is of positions and rotary frequencies."""

    def is_end(name: str) -> bool:
        return graph.records[name].type not in {*_PASS_THROUGH, "Concat"}

    after = reachable(graph.successors(product.name), lambda n: () if is_end(n) else graph.successors(n))
    return {graph.records[name].type for name in after if is_end(name)} == {"Sin", "Cos"}


def _dequantizes(graph: Graph, data: TensorRef) -> bool:
    record = graph.records[data[0]]
    if record.type == "Subtract":
        record = graph.records[record.sources[0][0]]
    if record.type != "Convert":
        return False
    while record.type == "Convert":
        record = graph.records[record.sources[0][0]]
    return record.type == "FakeQuantize"


def _has_one_channel(graph: Graph, data: TensorRef) -> bool:
    """Whether a single number added to this tensor is the bias of a layer."""
    op_type, shape = graph.records[data[0]].type, shape_of(graph.output(data).get_partial_shape())
    if op_type in CONVOLUTIONS:
        return shape is not None and shape[1] == 1
    return op_type == "MatMul" and shape is not None and shape[-1:] == (1,)
