"""The inputs of the edited model. After an edit at an input, they are converted from the original's."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from graphlab.edits.provenance import Origin
from graphlab.errors import GraphlabError
from graphlab.runtime.inputs.adapt import adapted, apply_converters, old_feed, shape_before
from graphlab.runtime.inputs.images import PixelFormat, are_images
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.random import default_shapes, random_feed
from graphlab.runtime.inputs.validate import as_array, complete_feed, given_values, ports
from graphlab.runtime.model import Feed, SessionRuntime
from graphlab.runtime.worker.engine import Settings


def feed_for(runtime: SessionRuntime, inputs: Any) -> Feed:
    if inputs is None:
        return default_feed(runtime)
    values = given_values(runtime.graph, inputs)
    for port in ports(runtime.graph):
        if are_images(values.get(port.parameter)) and (origin := _pixel_origin(runtime, port)):
            shape = shape_before(origin, port.shape)
            was = replace(Port.of(runtime.original.graph, origin.tensor[0]), name=port.name, shape=shape)
            pixels = as_array(runtime.original, was, values[port.parameter])
            values[port.parameter] = apply_converters(port, origin, pixels)
    return complete_feed(runtime, values, ports(runtime.graph))


def _pixel_origin(runtime: SessionRuntime, port: Port) -> Origin | None:
    """The input's origin, if the original implies a pixel range. An edit may have removed that hint."""
    origin = runtime.origins.get(port.parameter) if runtime.edited else None
    found = runtime.original.normalization(origin.tensor[0]) if origin else None
    return origin if PixelFormat.implied_by(found).max_value else None


def default_feed(runtime: SessionRuntime) -> Feed:
    """The default inputs. They are cached until the model changes, so callers must not modify them."""
    return runtime.graph.cached("default feed", lambda: _default_feed(runtime))


def _default_feed(runtime: SessionRuntime) -> Feed:
    known, feed = ports(runtime.graph), {}
    if runtime.edited:
        old, origins = runtime.original, runtime.origins
        inherited = [
            port.parameter
            for port in known
            if (origin := origins.get(port.parameter))
            and (old.stored or origin.tensor[0] not in old.graph.parameters or _pixel_origin(runtime, port))
        ]
        with suppress(GraphlabError):
            if inherited:
                source = old_feed(old, runtime, origins, None, runtime.history.fixed_inputs())
                equivalent = adapted(old, runtime, origins, source, Settings()).new
                feed = {name: equivalent[name] for name in inherited}
    shapes = default_shapes(runtime, known, {name: array.shape for name, array in feed.items()})
    return random_feed(runtime, [port for port in known if port.parameter not in feed], shapes) | feed


def recent_feed(runtime: SessionRuntime) -> Feed:
    """The inputs of the last run, converted for later edits if needed. Otherwise, the default inputs."""
    last = runtime.last_run
    fits = last and all(_fits(port, last.feed.get(port.parameter)) for port in ports(runtime.graph))
    if last and fits and last.origins == runtime.origins:
        return last.feed
    if last and last.source is not None:
        with suppress(GraphlabError):
            return adapted(runtime.original, runtime, runtime.origins, last.source, Settings()).new
    return default_feed(runtime)


def _fits(port: Port, array: np.ndarray | None) -> bool:
    return array is not None and port.fits(array.shape) and array.dtype.kind == port.dtype.kind


def feed_for_timing(runtime: SessionRuntime, feed: Feed) -> Feed:
    """Inputs for the original model, with the same sizes as `feed` where it accepts them."""
    old = runtime.original
    known = {port.parameter: port for port in ports(old.graph)}
    shapes, same = {}, {}
    for name, origin in runtime.origins.items():
        port = known.get(origin.tensor[0])
        if port and port.fits(shape := tuple(shape_before(origin, feed[name].shape).to_shape())):
            shapes[port.parameter] = shape
            if not origin.converters:
                # Values can change the amount of work. A loop's trip count is an example.
                same[port.parameter] = feed[name].astype(port.dtype, copy=False)
    rest = [port for name, port in known.items() if name not in same]
    return random_feed(old, rest, default_shapes(old, list(known.values()), shapes)) | same
