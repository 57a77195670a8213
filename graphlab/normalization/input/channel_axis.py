"""Finds the channel axis of a model input, from its layout and from the operators that follow it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import openvino as ov

from graphlab.graph.graph import NodeRecord
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.input.assignments import assigned_axis
from graphlab.normalization.input.data_path import DataPath, PathNode, is_layer
from graphlab.normalization.input.layout_ops import Labels
from graphlab.opset.traits import ARITHMETIC, CONVOLUTIONS, GROUPED, WEIGHTS

MAX_COLOR_CHANNELS = 4


class Channels(NamedTuple):
    axis: int | None
    """Counted from the end."""
    length: int | None


def varying_axes(values: np.ndarray) -> list[int]:
    """The axes along which a constant varies, counted from the end. A single axis above size 1 counts."""
    long = [axis for axis in range(-values.ndim, 0) if values.shape[axis] > 1]
    if len(long) == 1:
        return long
    return [axis for axis in long if np.any(values != values.take([0], axis))]


def find_channels(query: GraphQuery, parameter: str, path: DataPath) -> Channels:
    """The most likely channel axis, and its size, even if that dimension of the input is dynamic."""
    shape = query.shape((parameter, 0))

    def length(each: Channels) -> int | None:
        return (shape[each.axis] if shape and each.axis else None) or each.length

    declared = [
        *_from_layout(query.producer((parameter, 0)), shape is not None),
        *_from_convolutions(query, path),
    ]
    steps = list(zip(path.nodes, path.labels, strict=False))
    used = [each for node, labels in steps for each in _from_constants(query, node, labels)]
    shuffled = [each for node, labels in steps for each in _from_selection(query, node, labels)]
    # A spectrogram has one channel for its convolutions, and is normalized by frequency.
    candidates = [each for node, labels in steps for each in _from_rt_info(node, labels)]
    candidates += [each for each in declared if length(each) != 1] + used + declared
    candidates += [each for each in shuffled if 1 < (length(each) or 0) <= MAX_COLOR_CHANNELS]
    candidates += _from_matmuls(query, path)
    if not candidates:
        return Channels(None, None)
    lengths = (length(each) for each in [*used, *candidates, *shuffled] if each.axis == candidates[0].axis)
    return Channels(candidates[0].axis, next(filter(None, lengths), None))


def _from_rt_info(node: PathNode, labels: Labels) -> Iterator[Channels]:
    if (axis := node.recorded_axis) and -axis <= len(labels) and labels[axis]:
        yield Channels(labels[axis], None)


def _from_layout(parameter: NodeRecord, ranked: bool) -> Iterator[Channels]:
    layout = parameter.op.get_layout() if parameter.type == "Parameter" else ov.Layout()
    if ranked and ov.layout_helpers.has_channels(layout):
        rank = len(parameter.op.get_partial_shape())
        yield Channels(ov.layout_helpers.channels_idx(layout) % rank - rank, None)


def _from_convolutions(query: GraphQuery, path: DataPath) -> Iterator[Channels]:
    for consumer in path.consumers:
        if consumer.type in CONVOLUTIONS and consumer.sources[0] == path.end:
            kernel = query.shape(consumer.sources[1]) or ()
            if not kernel or None in kernel:
                continue
            grouped = consumer.type in GROUPED
            each = kernel[WEIGHTS[consumer.type].input_axis or 0] or 0
            if axis := path.labels[-1][grouped + 1 - len(kernel)]:
                yield Channels(axis, each * (kernel[0] or 0) if grouped else each)


def _from_matmuls(query: GraphQuery, path: DataPath) -> Iterator[Channels]:
    for consumer in path.consumers:
        if consumer.type == "MatMul" and is_layer(query, consumer, path.end):
            weights, attrs = query.shape(consumer.sources[1]) or (), consumer.op.get_attributes()
            if len(weights) > 1 and not attrs["transpose_a"] and (axis := path.labels[-1][-1]):
                yield Channels(axis, weights[-1 if attrs["transpose_b"] else -2])


def _from_constants(query: GraphQuery, node: PathNode, labels: Labels) -> Iterator[Channels]:
    if node.assigns:
        if (axis := assigned_axis(query, node.source, node.names)) and labels[axis]:
            yield Channels(labels[axis], None)
    elif node.record.type == "BatchNormInference" and len(labels) > 1 and labels[1]:
        yield Channels(labels[1], (query.shape(node.record.sources[-1]) or (None,))[0])
    elif node.record.type in ARITHMETIC and (operands := query.operands(node.record)):
        values = query.broadcast_value(operands[1])
        axes = [] if values is None else varying_axes(values)
        if values is not None and len(axes) == 1 and -axes[0] <= len(labels) and labels[axes[0]]:
            yield Channels(labels[axes[0]], values.shape[axes[0]])
    elif node.role == "concat" and node.has_role("arithmetic"):
        yield from _from_selection(query, node, labels)


def _from_selection(query: GraphQuery, node: PathNode, labels: Labels) -> Iterator[Channels]:
    if node.role == "concat":
        axes = [node.record.op.get_attributes()["axis"]]
    else:
        slices = node.slices
        axes = list(slices) if slices and not any(each.drops_axis for each in slices.values()) else []
    if len(axes) == 1 and labels[axes[0]] and (shape := query.shape(node.output)):
        yield Channels(labels[axes[0]], shape[axes[0]])
