"""What the edited model is fed: after an edit at its front, the equivalent of what the original would get."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from graphlab.edits.provenance import Origin
from graphlab.errors import GraphlabError
from graphlab.runtime.inputs.adapt import adapted, converted, old_feed, shape_before
from graphlab.runtime.inputs.images import Pixels, are_pictures
from graphlab.runtime.inputs.random import default_shapes, seeded
from graphlab.runtime.inputs.validate import Port, as_array, complete, given_values, ports
from graphlab.runtime.model import Feed, SessionRuntime
from graphlab.runtime.worker.engine import Settings


def feed_for(runtime: SessionRuntime, inputs: Any) -> Feed:
    if inputs is None:
        return default_feed(runtime)
    values = given_values(runtime.graph, inputs)
    for port in ports(runtime.graph):
        if are_pictures(values.get(port.parameter)) and (origin := _pixel_origin(runtime, port)):
            shape = shape_before(origin, port.shape)
            was = replace(Port.of(runtime.original.graph, origin.tensor[0]), name=port.name, shape=shape)
            values[port.parameter] = converted(
                port, origin, as_array(runtime.original, was, values[port.parameter])
            )
    return complete(runtime, values, ports(runtime.graph))


def _pixel_origin(runtime: SessionRuntime, port: Port) -> Origin | None:
    """The input's origin, if the original tells how it wants pixels. The edited model may no longer."""
    origin = runtime.origins.get(port.parameter) if runtime.edited else None
    return (
        origin
        if origin and Pixels.implied_by(runtime.original.normalization(origin.tensor[0])).white
        else None
    )


def default_feed(runtime: SessionRuntime) -> Feed:
    """Arrays that stay the same until the model changes. Do not change them."""
    return runtime.graph.cached("default feed", lambda: _default_feed(runtime))


def _default_feed(runtime: SessionRuntime) -> Feed:
    known, feed = ports(runtime.graph), {}
    if runtime.edited:
        old, origins = runtime.original, runtime.origins
        heirs = [
            port.parameter
            for port in known
            if (origin := origins.get(port.parameter))
            and (old.stored or origin.tensor[0] not in old.graph.parameters or _pixel_origin(runtime, port))
        ]
        with suppress(GraphlabError):
            if heirs:
                source = old_feed(old, runtime, origins, None, runtime.history.fixed_inputs())
                equivalent = adapted(old, runtime, origins, source, Settings()).new
                feed = {name: equivalent[name] for name in heirs}
    shapes = default_shapes(runtime, known, {name: array.shape for name, array in feed.items()})
    return seeded(runtime, [port for port in known if port.parameter not in feed], shapes) | feed


def recent_feed(runtime: SessionRuntime) -> Feed:
    """What the model was last run on, or its equivalent after the edits since; or else the default inputs."""
    last = runtime.last_run
    if last and last.origins == runtime.origins and _fits(last.feed, runtime):
        return last.feed
    if last and last.source is not None:
        with suppress(GraphlabError):
            return adapted(runtime.original, runtime, runtime.origins, last.source, Settings()).new
    return default_feed(runtime)


def _fits(feed: Feed, runtime: SessionRuntime) -> bool:
    def fits(port: Port, array: np.ndarray | None) -> bool:
        return array is not None and port.fits(array.shape) and array.dtype.kind == port.dtype.kind

    return all(fits(port, feed.get(port.parameter)) for port in ports(runtime.graph))


def feed_for_timing(runtime: SessionRuntime, feed: Feed) -> Feed:
    """Inputs for the model as loaded, of the same sizes as `feed` wherever it takes those."""
    old = runtime.original
    known = {port.parameter: port for port in ports(old.graph)}
    shapes = {
        origin.tensor[0]: shape
        for name, origin in runtime.origins.items()
        if origin.tensor[0] in known
        and known[origin.tensor[0]].fits(shape := tuple(shape_before(origin, feed[name].shape).to_shape()))
    }
    # Values can steer the work, as a loop's count does.
    same = {
        origin.tensor[0]: feed[name].astype(known[origin.tensor[0]].dtype, copy=False)
        for name, origin in runtime.origins.items()
        if origin.tensor[0] in shapes and not origin.converters
    }
    rest = [port for name, port in known.items() if name not in same]
    return seeded(old, rest, default_shapes(old, list(known.values()), shapes)) | same
