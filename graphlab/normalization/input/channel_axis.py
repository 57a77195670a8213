"""Which axis of a model input holds its channels, from what the model says and does."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import openvino as ov

from graphlab.graph.graph import NodeRecord
from graphlab.normalization.graph_view import Probe
from graphlab.normalization.input.chain import Link, Run, is_layer
from graphlab.normalization.input.layout_ops import Labels
from graphlab.opset.traits import ARITHMETIC, CONVOLUTIONS

MOST_COLOURS = 4


class Channels(NamedTuple):
    axis: int | None
    """Counted from the end."""
    length: int | None


def varying(values: np.ndarray) -> list[int]:
    """The axes, counted from the end, along which a constant changes, or else the only one that is long."""
    long = [axis for axis in range(-values.ndim, 0) if values.shape[axis] > 1]
    if len(long) == 1:
        return long
    return [axis for axis in long if np.any(values != values.take([0], axis))]


def find_channels(probe: Probe, parameter: str, run: Run) -> Channels:
    """The best-supported channel axis, and its length even where the input's shape leaves that open."""
    shape = probe.shape((parameter, 0))

    def length(clue: Channels) -> int | None:
        return (shape[clue.axis] if shape and clue.axis else None) or clue.length

    stated = [
        *_from_layout(probe.producer((parameter, 0)), shape is not None),
        *_from_convolutions(probe, run),
    ]
    steps = list(zip(run.links, run.labels, strict=False))
    used = [clue for link, labels in steps for clue in _from_constants(probe, link, labels)]
    shuffled = [clue for link, labels in steps for clue in _from_selection(probe, link, labels)]
    # A spectrogram has one channel for its convolutions, and is normalized by frequency.
    clues = [clue for link, labels in steps for clue in _from_note(link, labels)]
    clues += [clue for clue in stated if length(clue) != 1] + used + stated
    clues += [clue for clue in shuffled if 1 < (length(clue) or 0) <= MOST_COLOURS]
    clues += _from_products(probe, run)
    if not clues:
        return Channels(None, None)
    lengths = (length(clue) for clue in [*used, *clues, *shuffled] if clue.axis == clues[0].axis)
    return Channels(clues[0].axis, next(filter(None, lengths), None))


def _from_note(link: Link, labels: Labels) -> Iterator[Channels]:
    if (axis := link.stated_axis) and -axis <= len(labels) and labels[axis]:
        yield Channels(labels[axis], None)


def _from_layout(parameter: NodeRecord, ranked: bool) -> Iterator[Channels]:
    layout = parameter.op.get_layout() if parameter.type == "Parameter" else ov.Layout()
    if ranked and ov.layout_helpers.has_channels(layout):
        rank = len(parameter.op.get_partial_shape())
        yield Channels(ov.layout_helpers.channels_idx(layout) % rank - rank, None)


def _from_convolutions(probe: Probe, run: Run) -> Iterator[Channels]:
    for consumer in run.consumers:
        if consumer.type in CONVOLUTIONS and consumer.sources[0] == run.end:
            kernel = probe.shape(consumer.sources[1]) or ()
            if not kernel or None in kernel:
                continue
            grouped = consumer.type.startswith("Group")
            each = kernel[grouped + ("Backprop" not in consumer.type)] or 0
            if axis := run.labels[-1][grouped + 1 - len(kernel)]:
                yield Channels(axis, each * (kernel[0] or 0) if grouped else each)


def _from_products(probe: Probe, run: Run) -> Iterator[Channels]:
    for consumer in run.consumers:
        if consumer.type == "MatMul" and is_layer(probe, consumer, run.end):
            weights, attrs = probe.shape(consumer.sources[1]) or (), consumer.op.get_attributes()
            if len(weights) > 1 and not attrs["transpose_a"] and (axis := run.labels[-1][-1]):
                yield Channels(axis, weights[-1 if attrs["transpose_b"] else -2])


def _from_constants(probe: Probe, link: Link, labels: Labels) -> Iterator[Channels]:
    if link.record.type == "BatchNormInference" and len(labels) > 1 and labels[1]:
        yield Channels(labels[1], (probe.shape(link.record.sources[-1]) or (None,))[0])
    elif link.record.type in ARITHMETIC and (operands := probe.operands(link.record)):
        values = probe.given(operands[1])
        axes = [] if values is None else varying(values)
        if values is not None and len(axes) == 1 and -axes[0] <= len(labels) and labels[axes[0]]:
            yield Channels(labels[axes[0]], values.shape[axes[0]])
    elif link.role == "join" and link.does("arithmetic"):
        yield from _from_selection(probe, link, labels)


def _from_selection(probe: Probe, link: Link, labels: Labels) -> Iterator[Channels]:
    if link.role == "join":
        axes = [link.record.op.get_attributes()["axis"]]
    else:
        chosen = link.chosen
        axes = list(chosen) if chosen and not any(pick.drops for pick in chosen.values()) else []
    if len(axes) == 1 and labels[axes[0]] and (shape := probe.shape(link.output)):
        yield Channels(labels[axes[0]], shape[axes[0]])
