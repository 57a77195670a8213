"""Seeded random inputs. Their sizes and values are chosen from how the model uses each input."""

import math
from collections.abc import Iterator

import numpy as np
import openvino as ov

from graphlab.graph.graph import Graph, NodeRecord
from graphlab.opset.dtypes import shape_of
from graphlab.opset.traits import RESHAPES
from graphlab.runtime.inputs.pixel_format import pixel_format
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.sizes import Shapes, candidate_shapes
from graphlab.runtime.memory import require_free
from graphlab.runtime.model import Feed, RunnableModel

_KEEP_RANGE = RESHAPES | {"Convert", "Transpose", "Slice", "StridedSlice", "Add"}
_INDEX_PORTS = {"Gather": 1, "GatherElements": 1, "EmbeddingBagPackedSum": 1, "EmbeddingBagOffsetsSum": 1}
_POSITIVE_PORTS = {("Log", 0), ("Sqrt", 0), ("Divide", 1), ("BatchNormInference", 4)}


def stored_value(model: RunnableModel, port: Port) -> np.ndarray | None:
    stored = model.stored.get(port.name)
    return stored.astype(port.dtype, copy=False) if stored is not None and port.fits(stored.shape) else None


def random_feed(model: RunnableModel, known: list[Port], shapes: Shapes) -> Feed:
    """A value for each of these inputs: the stored one if it has this shape, or else a random one."""
    feed = {}
    for port in known:
        array = stored_value(model, port)
        if array is None or array.shape != shapes[port.parameter]:
            # Values are drawn in up to 64 bits, whatever the input's type.
            require_free(8 * math.prod(shapes[port.parameter]), port.name)
            array = np.asarray(_values(model, port, shapes[port.parameter])).astype(port.dtype, order="C")
        feed[port.parameter] = array
    return feed


def default_shapes(model: RunnableModel, known: list[Port], given: Shapes | None = None) -> Shapes:
    """A shape for each input: the first candidate that passes shape inference, or else the first one."""
    stored = {p.parameter: value.shape for p in known if (value := stored_value(model, p)) is not None}
    choices: list[Shapes] = []
    for choice in candidate_shapes(model.graph, known, stored | (given or {})):
        if choice not in choices:
            choices.append(choice)
    if len(choices) == 1:
        return choices[0]

    def accepted() -> int:
        shapes = ([choice[name] for name in model.graph.parameters] for choice in choices)
        return next((number for number, each in enumerate(shapes) if model.remote().accepts(each)), 0)

    # Shape inference can take as long as a run. Masks and positions follow a text of any length.
    follows = given and all(port.auxiliary for port in known if port.parameter not in given)
    if given and follows and not model.graph.cached(("default shapes", *given), accepted):
        return choices[0]
    return choices[accepted()]


def _consumers(graph: Graph, parameter: str) -> Iterator[tuple[NodeRecord, int]]:
    """The (node, input port) pairs that an input reaches with its range unchanged, nearest first."""
    reached = [parameter]
    for name in reached:
        for consumer, number in graph.consumers((name, 0)):
            record = graph.records[consumer]
            yield record, number
            if record.type in _KEEP_RANGE and number == 0 and consumer not in reached and len(reached) < 32:
                reached.append(consumer)


def _values(model: RunnableModel, port: Port, shape: tuple[int, ...]) -> np.ndarray:
    # Seeded by position, so that a renamed input or another format of the model gets the same values.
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
    if (pixels := pixel_format(model, port.parameter)).known:
        return pixels.encode(random.integers(0, 256, shape, np.uint8))
    if _must_be_positive(model.graph, port):
        return random.random(shape, np.float32) + 0.5
    return random.standard_normal(shape, np.float32)


def _must_be_positive(graph: Graph, port: Port) -> bool:
    for record, number in _consumers(graph, port.parameter):
        if (record.type, number) in _POSITIVE_PORTS:
            return True
        if record.type == "Power" and number == 0:
            power = graph.records[record.sources[1][0]].op
            if power.get_type_name() != "Constant" or (power.data % 1).any() or (power.data < 0).any():
                return True
    return False


def _integers(graph: Graph, port: Port, shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    name = port.name.lower()
    if "position" in name and shape:
        return np.broadcast_to(np.arange(shape[-1]), shape)
    if "beam" in name and len(shape) == 1:
        return np.arange(shape[0])
    if any(word in name for word in ("beam", "token_type", "segment")):
        return np.zeros(shape)
    limits = np.iinfo(port.dtype)
    sizes = [
        count
        for record, number in _consumers(graph, port.parameter)
        if _INDEX_PORTS.get(record.type) == number and (count := _indexed_size(graph, record))
    ]
    if sizes:
        return random.integers(0, min(*sizes, limits.max), shape)
    if port.element.bitwidth == 8:
        return random.integers(limits.min, limits.max + 1, shape, port.dtype)
    return random.integers(1, min(5, 2 ** (port.element.bitwidth - 1) + 1), shape)


def _indexed_size(graph: Graph, record: NodeRecord) -> int | None:
    """The length of the axis that a node indexes."""
    table = shape_of(record.op.get_input_partial_shape(0))
    axis = record.op.get_attributes().get("axis", 0)
    if record.type == "Gather":
        given = graph.records[record.sources[2][0]].op
        axis = int(given.data.flat[0]) if given.get_type_name() == "Constant" else 0
    return table[axis] if table else None
