"""Which constants are weights: as their PyTorch module said, or else judged by use. Needs no torch."""

import math
import re
from collections.abc import Iterator
from typing import Literal

import numpy as np
import openvino as ov

from graphlab.graph.constants import read_value
from graphlab.graph.control_flow import CONTROL_FLOW, bodies
from graphlab.graph.graph import Entry, Graph, Ref
from graphlab.graph.ties import inlets
from graphlab.opset.dtypes import shape_of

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
# The `rt_info` key for a port. It is on the reader, since a new value or precision replaces the constant.
# OpenVINO writes a key of one's own to a file only if it has this prefix.
_ROLE = "user_data/graphlab_role_of_input_{}"
Role = Literal["parameter", "frozen parameter", "constant"]


def note_role(reader: ov.Node, port: int, role: Role) -> None:
    """Record what the constant at this port was in its module. The note is saved with the model."""
    reader.set_rt_info(role, _ROLE.format(port))


def trainable(graph: Graph) -> dict[str, int]:
    """The constants that `to_torch` makes parameters, each with its number of values."""
    return {name: count for name, count in weights(graph).items() if not graph.holders(name)}


def weights(graph: Graph) -> dict[str, int]:
    """The constants that train unless they are frozen, each with its number of values."""

    def select() -> dict[str, int]:
        found = learned(graph).items()
        return {name: count for name, count in found if "frozen parameter" not in _noted_roles(graph, name)}

    return graph.cached("weights that train", select)


def learned(graph: Graph) -> dict[str, int]:
    """The weights, and with them the parameters that required no gradient in their module."""

    def judge() -> dict[str, int]:
        found, loose = {}, graph.loose
        for name in graph.everything():
            entry = graph.entries[name]
            if (
                entry.type == "Constant"
                and name not in loose
                and entry.op.get_output_element_type(0).is_real()
            ):
                count = math.prod(entry.op.get_output_shape(0))
                if count and _is_weight(graph, entry, count):
                    found[name] = count
        return found

    return graph.cached("learned constants", judge)


def _is_weight(graph: Graph, constant: Entry, count: int) -> bool:
    if roles := _noted_roles(graph, constant.name):
        return roles != {"constant"}
    uses = list(_uses(graph, constant.name, count))
    if any(port in _SETTING_PORTS.get(reader.type, ()) for reader, port in uses):
        return False
    return any(_learns_at(graph, constant, count, reader, port) for reader, port in uses)


def _noted_roles(graph: Graph, constant: str) -> set[str]:
    places = (
        (graph.entries[name].op.get_rt_info(), _ROLE.format(port))
        for name, port in graph.readers((constant, 0))
    )
    return {str(notes[key].value) for notes, key in places if key in notes}


def _uses(graph: Graph, name: str, count: int) -> Iterator[tuple[Entry, int]]:
    """The ports at which a node's values meet the data, past all that only carries them there."""
    stack, seen, loose = [name], {name}, graph.loose
    while stack:
        for reader_name, ports in graph.successors(stack.pop()).items():
            reader = graph.entries[reader_name]
            for port in () if reader_name in loose else ports:
                onward = _onward(reader, port, count)
                if not onward:
                    yield reader, port
                stack += [after for after in onward if after not in seen]
                seen.update(onward)


def _onward(reader: Entry, port: int, count: int) -> list[str]:
    if reader.type in CONTROL_FLOW:
        return [
            inlet.parameter.get_friendly_name()
            for body in range(len(bodies(reader.op)))
            for inlet in inlets(reader.op, body)
            if inlet.port == port and inlet.carried is None
        ]
    carries = reader.type in _CARRIERS and port == 0
    # A weight may be put together from several, as in weight normalization or a low-rank update.
    combines = reader.constant and count > 1 and reader.type in {*_ARITHMETIC, "Concat", "Gather", "MatMul"}
    return [reader.name] if (carries or combines) and reader.op.get_output_element_type(0).is_real() else []


def _learns_at(graph: Graph, constant: Entry, count: int, reader: Entry, port: int) -> bool:
    kind, named = reader.type, bool(_NAMED_AS_WEIGHT.search(constant.name))
    if kind == "ScaledDotProductAttention" and port == 3:
        # A relative position bias, as opposed to a mask.
        return _looks_learned(constant)
    if kind in _WEIGHT_PORTS:
        return port in _WEIGHT_PORTS[kind]
    if kind == "BatchNormInference":
        return port != (2 if reader.op.get_type_info().version_id == "opset1" else 0)
    if kind in ("MatMul", "Einsum"):
        return not _makes_angles(graph, reader)
    if kind == "Gather":
        return port == 0 and len(constant.op.get_output_shape(0)) > 1
    if kind == "PRelu":
        return port == 1 and (count > 1 or named or not _is_round(constant))
    if kind == "Concat":
        # A class token, as opposed to padding.
        return count > 1 and _looks_learned(constant)
    if kind not in _ARITHMETIC or reader.constant or _dequantizes(graph, reader.sources[1 - port]):
        return False
    if named or _makes_angles(graph, reader):
        return named
    if count == 1:
        return kind == "Add" and _has_one_channel(graph, reader.sources[1 - port])
    if count in constant.op.get_output_shape(0):
        return kind != "Add" or not _masks(constant)
    # Position embeddings, and the affine part of a normalization over several axes.
    return kind in ("Add", "Multiply") and _looks_learned(constant) and not _is_rotary(constant, kind)


def _is_round(constant: Entry) -> bool:
    """Whether a person typed the number, such as the slope of a leaky Relu. It may have been through FP16."""
    value = read_value(constant.op)
    return value is None or np.float16(value.item()) == np.float16(round(value.item(), 2))


def _masks(constant: Entry) -> bool:
    value = read_value(constant.op)
    return value is not None and bool(value.min() <= -_MASKING and value.max() == 0)


def _looks_learned(constant: Entry) -> bool:
    """False for masks, grids of coordinates and fillers, whose values are huge or round."""
    value = read_value(constant.op)
    if value is None or not np.abs(value).max() < _MASKING:
        return False
    return bool(value.min() != value.max() and (value % 0.5).any())


def _is_rotary(constant: Entry, kind: str) -> bool:
    """Whether it is a table of sines or cosines by position, which starts with a row of zeros or of ones."""
    value = read_value(constant.op)
    if value is None or kind != "Multiply" or np.abs(value).max() > 1:
        return False
    first = value.reshape(-1, value.shape[-1])[0]
    return bool((first == 0).all() or (first == 1).all())


def _makes_angles(graph: Graph, product: Entry) -> bool:
    """Whether the product is of positions and rotary frequencies."""
    stack, ends = [product.name], set()
    while stack:
        for name in graph.successors(stack.pop()):
            if graph.entries[name].type in _CARRIERS or graph.entries[name].type == "Concat":
                stack.append(name)
            elif graph.entries[name].type in ("Sin", "Cos"):
                ends.add(graph.entries[name].type)
            else:
                return False
    return len(ends) == 2


def _dequantizes(graph: Graph, data: Ref) -> bool:
    entry = graph.entries[data[0]]
    if entry.type == "Subtract":
        entry = graph.entries[entry.sources[0][0]]
    if entry.type != "Convert":
        return False
    while entry.type == "Convert":
        entry = graph.entries[entry.sources[0][0]]
    return entry.type == "FakeQuantize"


def _has_one_channel(graph: Graph, data: Ref) -> bool:
    """Whether a single number added to this tensor is the bias of a layer."""
    kind, shape = graph.entries[data[0]].type, shape_of(graph.output(data).get_partial_shape())
    if kind in _CONVOLUTIONS:
        return shape is not None and shape[1] == 1
    return kind == "MatMul" and shape is not None and shape[-1:] == (1,)
