"""Sizes for the dynamic axes of inputs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import openvino as ov

from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.opset.dtypes import shape_of
from graphlab.opset.traits import CONVOLUTIONS, ELEMENTWISE, GROUPED, POOLINGS, WEIGHTS
from graphlab.runtime.inputs.port import Port

Shape = tuple[int, ...]
Shapes = dict[str, Shape]

_SIZES = ((8, 64), (16, 224), (32, 32), (1, 28), (128, 256), (512, 512))
"""(sequence length, image side) for the dynamic axes, tried in this order."""

_KEEP_AXES = ELEMENTWISE | POOLINGS | {"Pad", "MVN", "Interpolate", "BatchNormInference", "PRelu", "LRN"}
_KEEP_AXES |= {"Transpose", "NormalizeL2", "Softmax", "Reverse", "Roll"}


def candidate_shapes(graph: Graph, known: list[Port], given: Shapes) -> Iterator[Shapes]:
    """Shapes for all inputs, the most likely first. The batch size and length follow the `given` shapes."""
    ranked = [given[port.parameter] for port in sorted(known, key=_is_cache) if port.parameter in given]
    batch, *rest = next((shape for shape in ranked if len(shape) > 1), (1,))
    sizes = [(rest[0], _SIZES[0][1])] if len(rest) in (1, 2) else []
    # If the first layer is not found, shape inference decides among the usual channel counts and layouts.
    for channels in (None, (1, 1), (-1, 3), (-1, 1), (1, 4), (1, 2)):
        for length, side in (*sizes, *_SIZES):
            yield {p.parameter: _shape(graph, p, batch, length, side, channels) for p in known} | given


def _is_cache(port: Port) -> bool:
    return "past" in port.name.lower()


def _shape(graph: Graph, port: Port, batch: int, length: int, side: int, channels: Shape | None) -> Shape:
    port = narrowed(graph, port)
    bounds = port.bounds if port.bounds is not None else [(0, None)] * 2
    channel_axis, count = channels or (port.channel_axis or 0, 3)
    sizes = []
    for axis, (low, high) in enumerate(bounds):
        if axis == 0 and (len(bounds) > 1 or "beam" in port.name.lower()):
            wanted = batch
        elif _is_cache(port):
            # With an empty KV cache, the attention mask has the length of the new tokens.
            wanted = 0
        elif len(bounds) >= 4:
            wanted = count if axis == channel_axis % len(bounds) else side
        else:
            wanted = length
        sizes.append(max(low, wanted if high is None else min(wanted, high)))
    return tuple(sizes)


def narrowed(graph: Graph, port: Port) -> Port:
    """The port with the rank and the number of channels that the weights of its first layer require."""
    if port.shape.is_static:
        return port
    needed = graph.cached(("first layer", port.parameter), lambda: _needed_size(graph, port.parameter))
    if needed is None:
        return port
    rank, axis, size = needed
    shape = ov.PartialShape(port.shape if port.shape.rank.is_static else [-1] * rank)
    if -len(shape) <= axis < len(shape) and shape[axis % len(shape)].compatible(ov.Dimension(size)):
        shape[axis % len(shape)] = size
    return replace(port, shape=shape)


def _needed_size(graph: Graph, parameter: str) -> tuple[int, int, int] | None:
    """The rank of the first layer's input, an axis of the Parameter, and the size that it must have."""
    reached: list[tuple[str, list[Any] | None]] = [(parameter, None)]
    for name, axes in reached:
        for consumer, number in graph.consumers((name, 0)):
            record = graph.records[consumer]
            if number == 0 and (found := _size_for_weights(record)):
                rank, axis, size = found
                return rank, axes[axis] if axes and -len(axes) <= axis < len(axes) else axis, size
            keeps_axes = record.type in (_KEEP_AXES if number == 0 else ELEMENTWISE)
            if keeps_axes and len(reached) < 64:
                if record.type != "Transpose":
                    reached.append((consumer, axes))
                elif (order := _constant(graph, record)) is not None:
                    reached.append((consumer, [axes[at] for at in order] if axes else order))
    return None


def _constant(graph: Graph, record: NodeRecord) -> list[int] | None:
    name, index = record.sources[1]
    value = read_value(graph.records[name].op, index) if graph.records[name].constant else None
    return value.tolist() if value is not None and value.size else None


def _size_for_weights(record: NodeRecord) -> tuple[int, int, int] | None:
    if record.type not in CONVOLUTIONS and record.type != "MatMul":
        return None
    weights = shape_of(record.op.get_input_partial_shape(1))
    if not weights or None in weights:
        return None
    sizes = [size or 1 for size in weights]
    if (axis := WEIGHTS[record.type].input_axis) is not None:
        grouped = record.type in GROUPED
        return len(sizes) - grouped, 1, sizes[axis] * (sizes[0] if grouped else 1)
    flags = record.op.get_attributes()
    return (
        None
        if flags["transpose_a"]
        else (2, -1, sizes[-1 if flags["transpose_b"] or len(sizes) == 1 else -2])
    )
