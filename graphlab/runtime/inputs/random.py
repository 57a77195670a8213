"""Seeded inputs that make sense for a model, guessed from what it does with them."""

import math
from collections.abc import Iterator

import numpy as np
import openvino as ov

from graphlab.graph.graph import Graph, NodeRecord
from graphlab.opset.dtypes import shape_of
from graphlab.runtime.inputs.images import Pixels, channel_axis
from graphlab.runtime.inputs.validate import Port, stored_value
from graphlab.runtime.memory import require_free
from graphlab.runtime.model import Feed, RunnableModel

Shapes = dict[str, tuple[int, ...]]

_SIZES = ((8, 64), (16, 224), (32, 32), (1, 28), (128, 256), (512, 512))
"""Tried in turn for the dynamic axes: of a sequence, and of a picture's sides."""

_KEEP_AXES = frozenset({"Convert", "Add", "Subtract", "Multiply", "Divide", "FakeQuantize", "Pad", "MVN"})
_KEEP_VALUES = frozenset({"Convert", "Reshape", "Squeeze", "Unsqueeze", "Transpose", "Slice", "StridedSlice"})
_INDEX_PORTS = {"Gather": 1, "GatherElements": 1, "EmbeddingBagPackedSum": 1, "EmbeddingBagOffsetsSum": 1}
_POSITIVE_PORTS = {("Log", 0), ("Sqrt", 0), ("Divide", 1), ("BatchNormInference", 4)}


def seeded(model: RunnableModel, known: list[Port], shapes: Shapes) -> Feed:
    """The stored value of each of these inputs, or else a seeded one."""
    feed = {}
    for port in known:
        array = stored_value(model, port)
        if array is None or array.shape != shapes[port.parameter]:
            # Values are drawn in up to 64 bits, whatever the input's type.
            require_free(8 * math.prod(shapes[port.parameter]), port.name)
            array = np.asarray(_values(model, port, shapes[port.parameter])).astype(port.dtype, order="C")
        feed[port.parameter] = array
    return feed


def default_shapes(model: RunnableModel, known: list[Port], settled: Shapes | None = None) -> Shapes:
    """For all the model's inputs, the first choice of sizes that passes shape inference, if any does."""
    stored = {p.parameter: value.shape for p in known if (value := stored_value(model, p)) is not None}
    choices: list[Shapes] = []
    for length, side in _SIZES:
        choice = {p.parameter: _shape(model.graph, p, length, side) for p in known} | stored | (settled or {})
        if choice not in choices:
            choices.append(choice)
    if len(choices) > 1:
        for choice in choices:
            if model.program().accepts([choice[name] for name in model.graph.parameters]):
                return choice
    return choices[0]


def _shape(graph: Graph, port: Port, length: int, side: int) -> tuple[int, ...]:
    if port.shape.is_static:
        return tuple(port.shape.to_shape())
    rank, needed = _needed_sizes(graph, port)
    bounds = port.bounds or [(0, None)] * rank
    cache = "past" in port.name.lower()
    sizes = []
    for axis, (low, high) in enumerate(bounds):
        if axis in needed or axis - len(bounds) in needed:
            wanted = needed.get(axis) or needed[axis - len(bounds)]
        elif axis == 0 and (len(bounds) > 1 or "beam" in port.name.lower()):
            wanted = 1
        elif cache:
            # With no earlier tokens, the mask is as long as the new ones.
            wanted = 0
        elif len(bounds) >= 4:
            wanted = 3 if axis == 1 and channel_axis(port) == -3 else side
        else:
            wanted = length
        sizes.append(max(low, wanted if high is None else min(wanted, high)))
    return tuple(sizes)


def _needed_sizes(graph: Graph, port: Port) -> tuple[int, dict[int, int]]:
    """The rank, and the sizes by axis, that the first weights demand."""
    for record, number in _consumers(graph, port.parameter, _KEEP_AXES):
        if number or record.type not in ("Convolution", "GroupConvolution", "MatMul"):
            continue
        weights = shape_of(record.op.get_input_partial_shape(1))
        if not weights or None in weights:
            continue
        sizes = [size or 1 for size in weights]
        if record.type == "Convolution":
            return len(sizes), {1: sizes[1]}
        if record.type == "GroupConvolution":
            return len(sizes) - 1, {1: sizes[0] * sizes[2]}
        flags = record.op.get_attributes()
        if not flags["transpose_a"]:
            return 2, {-1: sizes[-1 if flags["transpose_b"] or len(sizes) == 1 else -2]}
    return 2, {}


def _consumers(graph: Graph, parameter: str, through: frozenset[str]) -> Iterator[tuple[NodeRecord, int]]:
    """The nodes and ports that an input reaches by way of these types alone, nearest first."""
    reached = [parameter]
    for name in reached:
        for consumer, number in graph.consumers((name, 0)):
            record = graph.records[consumer]
            yield record, number
            if record.type in through and number == 0 and consumer not in reached and len(reached) < 32:
                reached.append(consumer)


def _values(model: RunnableModel, port: Port, shape: tuple[int, ...]) -> np.ndarray:
    # By position, so that a renamed input, or the same model in another format, gets the same values.
    random = np.random.default_rng(model.graph.parameters.index(port.parameter))
    name, kind = port.name.lower(), port.dtype.kind
    if port.element == ov.Type.string:
        return random.choice(["a red apple", "two plums", "the lime"], shape)
    if "mask" in name and len(shape) <= 2:
        return np.ones(shape)
    if kind == "b":
        return random.random(shape) < 0.5 if np.prod(shape) > 1 else np.ones(shape)
    if kind in "iu":
        return _integers(model.graph, port, shape, random)
    found = model.normalization(port.parameter)
    if white := Pixels.implied_by(found).white:
        return random.integers(0, 256, shape, np.uint8) / np.float32(255 / white)
    if _must_be_positive(model.graph, port):
        return random.random(shape, np.float32) + 0.5
    return random.standard_normal(shape, np.float32)


def _must_be_positive(graph: Graph, port: Port) -> bool:
    for record, number in _consumers(graph, port.parameter, _KEEP_VALUES | {"Add"}):
        if (record.type, number) in _POSITIVE_PORTS:
            return True
        if record.type == "Power" and number == 0:
            exponent = graph.records[record.sources[1][0]].op
            if (
                exponent.get_type_name() != "Constant"
                or (exponent.data % 1).any()
                or (exponent.data < 0).any()
            ):
                return True
    return False


def _integers(graph: Graph, port: Port, shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    name = port.name.lower()
    if "position" in name and shape:
        return np.broadcast_to(np.arange(shape[-1]), shape)
    if any(word in name for word in ("beam", "token_type", "segment")):
        return np.zeros(shape)
    limits = np.iinfo(port.dtype)
    rows = [
        count
        for record, number in _consumers(graph, port.parameter, _KEEP_VALUES | {"Add"})
        if _INDEX_PORTS.get(record.type) == number and (count := _rows(graph, record))
    ]
    if rows:
        return random.integers(0, min(*rows, limits.max), shape)
    if port.element.bitwidth == 8:
        return random.integers(limits.min, limits.max + 1, shape, port.dtype)
    return random.integers(1, min(5, 2 ** (port.element.bitwidth - 1) + 1), shape)


def _rows(graph: Graph, record: NodeRecord) -> int | None:
    """The length of the axis that a node indexes."""
    table = shape_of(record.op.get_input_partial_shape(0))
    axis = record.op.get_attributes().get("axis", 0)
    if record.type == "Gather":
        given = graph.records[record.sources[2][0]].op
        axis = int(given.data.flat[0]) if given.get_type_name() == "Constant" else 0
    return table[axis] if table else None
