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
from graphlab.runtime.model import Feed, Subject
from graphlab.runtime.worker.engine import Settings


def feed_for(subject: Subject, inputs: Any) -> Feed:
    if inputs is None:
        return default_feed(subject)
    values = given_values(subject.graph, inputs)
    for port in ports(subject.graph):
        if are_pictures(values.get(port.parameter)) and (origin := _pixel_origin(subject, port)):
            shape = shape_before(origin, port.shape)
            was = replace(Port.of(subject.original.graph, origin.tensor[0]), name=port.name, shape=shape)
            values[port.parameter] = converted(
                port, origin, as_array(subject.original, was, values[port.parameter])
            )
    return complete(subject, values, ports(subject.graph))


def _pixel_origin(subject: Subject, port: Port) -> Origin | None:
    """The input's origin, if the original tells how it wants pixels. The edited model may no longer."""
    origin = subject.origins.get(port.parameter) if subject.edited else None
    return (
        origin
        if origin and Pixels.implied_by(subject.original.normalization(origin.tensor[0])).white
        else None
    )


def default_feed(subject: Subject) -> Feed:
    """Arrays that stay the same until the model changes. Do not change them."""
    return subject.graph.cached("default feed", lambda: _default_feed(subject))


def _default_feed(subject: Subject) -> Feed:
    known, feed = ports(subject.graph), {}
    if subject.edited:
        old, origins = subject.original, subject.origins
        heirs = [
            port.parameter
            for port in known
            if (origin := origins.get(port.parameter))
            and (old.stored or origin.tensor[0] not in old.graph.parameters or _pixel_origin(subject, port))
        ]
        with suppress(GraphlabError):
            if heirs:
                source = old_feed(old, subject, origins, None, subject.history.fixed_inputs())
                equivalent = adapted(old, subject, origins, source, Settings()).new
                feed = {name: equivalent[name] for name in heirs}
    shapes = default_shapes(subject, known, {name: array.shape for name, array in feed.items()})
    return seeded(subject, [port for port in known if port.parameter not in feed], shapes) | feed


def recent_feed(subject: Subject) -> Feed:
    """What the model was last run on, or its equivalent after the edits since; or else the default inputs."""
    last = subject.last_run
    if last and last.origins == subject.origins and _fits(last.feed, subject):
        return last.feed
    if last and last.source is not None:
        with suppress(GraphlabError):
            return adapted(subject.original, subject, subject.origins, last.source, Settings()).new
    return default_feed(subject)


def _fits(feed: Feed, subject: Subject) -> bool:
    def fits(port: Port, array: np.ndarray | None) -> bool:
        return array is not None and port.fits(array.shape) and array.dtype.kind == port.dtype.kind

    return all(fits(port, feed.get(port.parameter)) for port in ports(subject.graph))


def feed_for_timing(subject: Subject, feed: Feed) -> Feed:
    """Inputs for the model as loaded, of the same sizes as `feed` wherever it takes those."""
    old = subject.original
    known = {port.parameter: port for port in ports(old.graph)}
    shapes = {
        origin.tensor[0]: shape
        for name, origin in subject.origins.items()
        if origin.tensor[0] in known
        and known[origin.tensor[0]].fits(shape := tuple(shape_before(origin, feed[name].shape).to_shape()))
    }
    # Values can steer the work, as a loop's count does.
    same = {
        origin.tensor[0]: feed[name].astype(known[origin.tensor[0]].dtype, copy=False)
        for name, origin in subject.origins.items()
        if origin.tensor[0] in shapes and not origin.converters
    }
    rest = [port for name, port in known.items() if name not in same]
    return seeded(old, rest, default_shapes(old, list(known.values()), shapes)) | same
