"""Equivalent inputs for two models, after one was cut or its normalization or preprocessing changed."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import openvino as ov

from graphlab.edits.provenance import Origin
from graphlab.errors import RunError
from graphlab.graph.graph import TensorRef
from graphlab.normalization.input.formula import Formula, InverseFormula
from graphlab.runtime.compute import compute
from graphlab.runtime.inputs.convert import InputConverter
from graphlab.runtime.inputs.images import Images
from graphlab.runtime.inputs.pixel_format import PixelFormat, initial_format, pixel_format
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.preprocessing import Preprocessing, preprocessings
from graphlab.runtime.inputs.random import default_shapes, random_feed
from graphlab.runtime.inputs.validate import as_array, complete_feed, given_values, ports
from graphlab.runtime.model import Feed, RunnableModel
from graphlab.runtime.worker.job import Settings

Origins = Mapping[str, Origin]


class Feeds(NamedTuple):
    old: Feed
    new: Feed
    overrides: dict[TensorRef, np.ndarray]
    """The old model's tensors at a cut. It is also fed these, so that both models get the same fusions."""


def shape_before(origin: Origin, shape: ov.PartialShape | tuple[int, ...]) -> ov.PartialShape:
    """The shape before the origin's converters. A normalization may drop or repeat channels."""
    before = ov.PartialShape(list(shape) if isinstance(shape, tuple) else shape)
    for converter in reversed(origin.converters):
        if isinstance(converter, Formula):
            before = with_channels(before, converter, converter.channels)
        elif isinstance(converter, Preprocessing):
            before = converter.shape_before(before)
    return before


def initial_of(old: RunnableModel, origin: Origin) -> PixelFormat | None:
    """What the old input expects. None at a cut."""
    parameter = origin.tensor[0]
    return pixel_format(old, parameter) if parameter in old.graph.parameters else None


def fed_before(
    old: RunnableModel, origin: Origin, value: np.ndarray, initial: PixelFormat | None = None
) -> np.ndarray:
    """The old input's equivalent of a value for the new input."""
    port = Port.of(old.graph, origin.tensor[0])
    convert = InputConverter(origin.converters, (), port, initial or initial_of(old, origin))
    return convert(value).astype(port.dtype)


def preprocessed(old: RunnableModel, origins: Origins) -> dict[str, Origin]:
    """The new inputs that replace an old input, and have a preprocessing that it lacks."""
    return {
        name: origin
        for name, origin in origins.items()
        if preprocessings(origin.converters) and origin.tensor[0] in old.graph.parameters
    }


def with_channels(shape: ov.PartialShape, formula: Formula, count: int | None) -> ov.PartialShape:
    shape = ov.PartialShape(shape)
    if formula.resized and formula.axis and shape.rank.is_static and len(shape) >= -formula.axis:
        shape[len(shape) + formula.axis] = count
    return shape


def old_feed(
    old: RunnableModel, new: RunnableModel, origins: Origins, inputs: Any, fixed: Feed | None = None
) -> Feed:
    """The given or random inputs for the old model, in shapes that the new model also accepts."""
    new_ports = {
        origin.tensor[0]: replace(port, shape=shape_before(origin, port.shape))
        for port in ports(new.graph)
        if (origin := origins.get(port.parameter))
    }
    known = []
    for port in ports(old.graph):
        new_port = new_ports.get(port.parameter)
        # After `reshape`, the arrays may fit only the new model. `for_feed` then reshapes the old one.
        accepts = port.shape.compatible if inputs is None else port.shape.relaxes
        resized = new_port and new_port.shape.rank == port.shape.rank and not accepts(new_port.shape)
        known.append(replace(port, shape=new_port.shape) if new_port and resized else port)
    preset = {
        port.parameter: value.astype(port.dtype)
        for port in known
        if (value := (fixed or {}).get(port.parameter)) is not None
    }
    if inputs is not None:
        return complete_feed(old, preset | given_values(old.graph, inputs), known)
    sizes = default_shapes(new, ports(new.graph)) if new_ports.keys() & set(old.graph.parameters) else {}
    shapes = {}
    for port in known:
        if new_port := new_ports.get(port.parameter):
            shape = tuple(shape_before(origins[new_port.parameter], sizes[new_port.parameter]).to_shape())
            if port.fits(shape):
                shapes[port.parameter] = shape
    shapes |= {name: value.shape for name, value in preset.items()}
    feed = random_feed(old, known, default_shapes(old, known, shapes))
    for port in ports(new.graph):
        if origin := preprocessed(old, origins).get(port.parameter):
            # Other random values would have no equivalent in integers, or in gray.
            shape = _shape_after(origin, feed[origin.tensor[0]].shape)
            with suppress(RunError):
                value = random_feed(new, [port], {port.parameter: shape})[port.parameter]
                feed[origin.tensor[0]] = fed_before(old, origin, value)
    return feed | preset


def _shape_after(origin: Origin, shape: tuple[int, ...]) -> tuple[int, ...]:
    values = np.zeros(shape, np.float32)
    for converter in origin.converters:
        values = values if isinstance(converter, InverseFormula) else converter(values)
    return values.shape


def adapted(
    old: RunnableModel,
    new: RunnableModel,
    origins: Origins,
    feed: Feed,
    settings: Settings,
    *,
    given: Mapping[str, Images | np.ndarray] | None = None,
    real_pixels: bool = False,
) -> Feeds:
    """Convert the old model's `feed` for the new model. An input with no origin gets its default.

    The new inputs in `given` get those values. With `real_pixels`, arrays are converted as images are.
    Through a preprocessing, they always are.
    """
    cuts = [origin.tensor for origin in origins.values() if origin.tensor[0] not in feed]
    overrides = dict(zip(cuts, compute(old, feed, cuts, settings), strict=True))
    new_feed: Feed = {}
    for port in ports(new.graph):
        if origin := origins.get(port.parameter):
            value = overrides[origin.tensor] if origin.tensor in overrides else feed[origin.tensor[0]]
            initial = initial_format(new, port.parameter) if real_pixels else None
            if preprocessings(origin.converters):
                initial = initial_of(old, origin)
            try:
                own = (given or {}).get(port.parameter)
                own = InputConverter((), origin.converters, port, initial)(value) if own is None else own
                new_feed[port.parameter] = as_array(new, port, own)
            except RunError as error:
                prefix = "The edited model cannot take the original's inputs. "
                raise error._wrapped(RunError, prefix) from error
    if rest := [port for port in ports(new.graph) if port.parameter not in new_feed]:
        shapes = {name: value.shape for name, value in new_feed.items()}
        new_feed |= random_feed(new, rest, default_shapes(new, ports(new.graph), shapes))
    return Feeds(feed, new_feed, overrides)
