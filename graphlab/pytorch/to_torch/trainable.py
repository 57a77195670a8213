"""Which constants are weights: as their PyTorch module said, or else judged by use. Needs no torch."""

import math
import re
from collections.abc import Iterator
from typing import Literal

import numpy as np
import openvino as ov

from graphlab.graph.constants import read_value
from graphlab.graph.control_flow import bodies, input_descriptions
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.opset.dtypes import shape_of
from graphlab.opset.traits import CONTROL_FLOW

_CONVOLUTIONS = ("Convolution", "GroupConvolution", "ConvolutionBackpropData", "GroupConvolutionBackpropData")
_BAGS = ("BagOffsets", "BagOffsetsSum", "BagPacked", "BagPackedSum", "SegmentsSum")
_WEIGHT_PORTS = {
    **dict.fromkeys(_CONVOLUTIONS, (1,)),
    **{f"Embedding{kind}": (0,) for kind in _BAGS},
    "DeformableConvolution": (2,),
    "GroupNormalization": (1, 2),
    "ScaledDotProductAttention": (0, 1, 2, 5),
    **dict.fromkeys(["GRUCell", "RNNCell"], (2, 3, 4)),
    **dict.fromkeys(["GRUSequence", "RNNSequence", "LSTMCell"], (3, 4, 5)),
    "LSTMSequence": (4, 5, 6),
}
_SETTING_PORTS = {
    "BatchNormInference": (3, 4),
    "FakeQuantize": (1, 2, 3, 4),
    "FakeConvert": (1, 2),
    "Power": (1,),
}
_ARITHMETIC = frozenset({"Add", "Subtract", "Multiply", "Divide"})
# What comes out of these is still the tensor at their first port, in another arrangement or precision.
_CARRIERS = frozenset(
    {
        *(
            "Broadcast",
            "Convert",
            "ConvertLike",
            "FakeConvert",
            "FakeQuantize",
            "Identity",
            "Interpolate",
            "Pad",
        ),
        *("Reshape", "Slice", "Split", "Squeeze", "StridedSlice", "Tile", "Transpose", "Unsqueeze"),
        "VariadicSplit",
    }
)
_NAMED_AS_WEIGHT = re.compile(r"\.(weight|bias)$")
# Attention masks add at least this much. Nothing that was learned comes near it.
_MASKING = 1e4
# The `rt_info` key for a port. It is on the consumer, since a new value or precision replaces the constant.
# OpenVINO writes a key of one's own to a file only if it has this prefix.
_ROLE = "user_data/graphlab_role_of_input_{}"
Role = Literal["parameter", "frozen parameter", "constant"]


def note_role(consumer: ov.Node, port: int, role: Role) -> None:
    """Record what the constant at this port was in its module. The note is saved with the model."""
    consumer.set_rt_info(role, _ROLE.format(port))


def trainable(graph: Graph) -> dict[str, int]:
    """The constants that `to_torch` makes parameters, each with its number of values."""
    return {name: count for name, count in weights(graph).items() if not graph.frozen_by(name)}


def weights(graph: Graph) -> dict[str, int]:
    """The constants that train unless they are frozen, each with its number of values."""

    def select() -> dict[str, int]:
        found = learned(graph).items()
        return {name: count for name, count in found if "frozen parameter" not in _noted_roles(graph, name)}

    return graph.cached("weights that train", select)


def learned(graph: Graph) -> dict[str, int]:
    """The weights, and with them the parameters that required no gradient in their module."""

    def judge() -> dict[str, int]:
        found, dangling = {}, graph.dangling
        for name in graph.all_nodes():
            record = graph.records[name]
            if (
                record.type == "Constant"
                and name not in dangling
                and record.op.get_output_element_type(0).is_real()
            ):
                count = math.prod(record.op.get_output_shape(0))
                if count and _is_weight(graph, record, count):
                    found[name] = count
        return found

    return graph.cached("learned constants", judge)


def _is_weight(graph: Graph, constant: NodeRecord, count: int) -> bool:
    if roles := _noted_roles(graph, constant.name):
        return roles != {"constant"}
    uses = list(_uses(graph, constant.name, count))
    if any(port in _SETTING_PORTS.get(consumer.type, ()) for consumer, port in uses):
        return False
    return any(_learns_at(graph, constant, count, consumer, port) for consumer, port in uses)


def _noted_roles(graph: Graph, constant: str) -> set[str]:
    places = (
        (graph.records[name].op.get_rt_info(), _ROLE.format(port))
        for name, port in graph.consumers((constant, 0))
    )
    return {str(notes[key].value) for notes, key in places if key in notes}


def _uses(graph: Graph, name: str, count: int) -> Iterator[tuple[NodeRecord, int]]:
    """The ports at which a node's values meet the data, past all that only carries them there."""
    stack, seen, dangling = [name], {name}, graph.dangling
    while stack:
        for consumer_name, ports in graph.successors(stack.pop()).items():
            consumer = graph.records[consumer_name]
            for port in () if consumer_name in dangling else ports:
                onward = _onward(consumer, port, count)
                if not onward:
                    yield consumer, port
                stack += [after for after in onward if after not in seen]
                seen.update(onward)


def _onward(consumer: NodeRecord, port: int, count: int) -> list[str]:
    if consumer.type in CONTROL_FLOW:
        return [
            inlet.parameter.get_friendly_name()
            for body in range(len(bodies(consumer.op)))
            for inlet in input_descriptions(consumer.op, body)
            if inlet.port == port and inlet.carried is None
        ]
    carries = consumer.type in _CARRIERS and port == 0
    # A weight may be put together from several, as in weight normalization or a low-rank update.
    combines = (
        consumer.constant and count > 1 and consumer.type in {*_ARITHMETIC, "Concat", "Gather", "MatMul"}
    )
    return (
        [consumer.name] if (carries or combines) and consumer.op.get_output_element_type(0).is_real() else []
    )


def _learns_at(graph: Graph, constant: NodeRecord, count: int, consumer: NodeRecord, port: int) -> bool:
    kind, named = consumer.type, bool(_NAMED_AS_WEIGHT.search(constant.name))
    if kind == "ScaledDotProductAttention" and port == 3:
        # A relative position bias, as opposed to a mask.
        return _looks_learned(constant)
    if kind in _WEIGHT_PORTS:
        return port in _WEIGHT_PORTS[kind]
    if kind == "BatchNormInference":
        return port != (2 if consumer.op.get_type_info().version_id == "opset1" else 0)
    if kind in ("MatMul", "Einsum"):
        return not _makes_angles(graph, consumer)
    if kind == "Gather":
        return port == 0 and len(constant.op.get_output_shape(0)) > 1
    if kind == "PRelu":
        return port == 1 and (count > 1 or named or not _is_round(constant))
    if kind == "Concat":
        # A class token, as opposed to padding.
        return count > 1 and _looks_learned(constant)
    if kind not in _ARITHMETIC or consumer.constant or _dequantizes(graph, consumer.sources[1 - port]):
        return False
    if named or _makes_angles(graph, consumer):
        return named
    if count == 1:
        return kind == "Add" and _has_one_channel(graph, consumer.sources[1 - port])
    if count in constant.op.get_output_shape(0):
        return kind != "Add" or not _masks(constant)
    # Position embeddings, and the affine part of a normalization over several axes.
    return kind in ("Add", "Multiply") and _looks_learned(constant) and not _is_rotary(constant, kind)


def _is_round(constant: NodeRecord) -> bool:
    """Whether a person typed the number, such as the slope of a leaky Relu. It may have been through FP16."""
    value = read_value(constant.op)
    return value is None or np.float16(value.item()) == np.float16(round(value.item(), 2))


def _masks(constant: NodeRecord) -> bool:
    value = read_value(constant.op)
    return value is not None and bool(value.min() <= -_MASKING and value.max() == 0)


def _looks_learned(constant: NodeRecord) -> bool:
    """False for masks, grids of coordinates and fillers, whose values are huge or round."""
    value = read_value(constant.op)
    if value is None or not np.abs(value).max() < _MASKING:
        return False
    return bool(value.min() != value.max() and (value % 0.5).any())


def _is_rotary(constant: NodeRecord, kind: str) -> bool:
    """Whether it is a table of sines or cosines by position, which starts with a row of zeros or of ones."""
    value = read_value(constant.op)
    if value is None or kind != "Multiply" or np.abs(value).max() > 1:
        return False
    first = value.reshape(-1, value.shape[-1])[0]
    return bool((first == 0).all() or (first == 1).all())


def _makes_angles(graph: Graph, product: NodeRecord) -> bool:
    """Whether the product is of positions and rotary frequencies."""
    stack, ends = [product.name], set()
    while stack:
        for name in graph.successors(stack.pop()):
            if graph.records[name].type in _CARRIERS or graph.records[name].type == "Concat":
                stack.append(name)
            elif graph.records[name].type in ("Sin", "Cos"):
                ends.add(graph.records[name].type)
            else:
                return False
    return len(ends) == 2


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
    kind, shape = graph.records[data[0]].type, shape_of(graph.output(data).get_partial_shape())
    if kind in _CONVOLUTIONS:
        return shape is not None and shape[1] == 1
    return kind == "MatMul" and shape is not None and shape[-1:] == (1,)
