"""The inputs of the edited model. After an edit at an input, they are converted from the original's."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from graphlab.edits.provenance import Origin
from graphlab.errors import GraphlabError
from graphlab.runtime.inputs.adapt import adapted, old_feed, shape_before
from graphlab.runtime.inputs.convert import InputConverter
from graphlab.runtime.inputs.images import Images
from graphlab.runtime.inputs.pixel_format import initial_format
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.random import default_shapes, random_feed
from graphlab.runtime.inputs.validate import complete_feed, given_images, given_values, ports
from graphlab.runtime.model import Feed, RunnableModel, SessionRuntime
from graphlab.runtime.worker.job import Settings


def feed_for(runtime: SessionRuntime, inputs: Any) -> Feed:
    if inputs is None:
        return default_feed(runtime)
    return complete_feed(runtime, given_values(runtime.graph, inputs), ports(runtime.graph))


def describe_images(model: RunnableModel, inputs: Any) -> str:
    """A sentence that says how the images among `inputs` are read. It is empty if there are none."""
    images = given_images(model.graph, inputs)
    return f"The model got {words_for_images(model, images)}." if images else ""


def words_for_images(model: RunnableModel, images: Mapping[str, Images]) -> str:
    return ", and ".join(f"{each} as {each.format_for(model, name)}" for name, each in images.items())


def default_feed(runtime: SessionRuntime) -> Feed:
    """The default inputs. They are cached until the model changes, so callers must not modify them."""
    return runtime.graph.cached("default feed", lambda: _default_feed(runtime))


def _default_feed(runtime: SessionRuntime) -> Feed:
    known, feed = ports(runtime.graph), {}
    if runtime.edited:
        old, origins = runtime.original, runtime.origins

        def is_pixels(port: Port, origin: Origin) -> bool:
            return bool(origin.converters) and initial_format(runtime, port.parameter).known

        inherited = [
            port.parameter
            for port in known
            if (origin := origins.get(port.parameter))
            and (old.stored or origin.tensor[0] not in old.graph.parameters or is_pixels(port, origin))
        ]
        with suppress(GraphlabError):
            if inherited:
                source = old_feed(old, runtime, origins, None, runtime.history.fixed_inputs())
                equivalent = adapted(old, runtime, origins, source, Settings(), real_pixels=True).new
                feed = {name: equivalent[name] for name in inherited}
    shapes = default_shapes(runtime, known, {name: array.shape for name, array in feed.items()})
    return random_feed(runtime, [port for port in known if port.parameter not in feed], shapes) | feed


def recent_feed(runtime: SessionRuntime) -> Feed:
    """The inputs of the last run, converted for later edits if needed. Otherwise, the default inputs."""
    if (last := runtime.last_run) is None:
        return default_feed(runtime)
    fits = all(_fits(port, last.feed.get(port.parameter)) for port in ports(runtime.graph))
    if fits and last.origins == runtime.origins:
        return last.feed
    if last.given and runtime.graph.revision not in last.converted:
        last.converted.clear()
        with suppress(GraphlabError):
            last.converted[runtime.graph.revision] = _carried_feed(runtime)
    return last.converted.get(runtime.graph.revision) or default_feed(runtime)


def _fits(port: Port, array: np.ndarray | None) -> bool:
    return array is not None and port.fits(array.shape) and array.dtype.kind == port.dtype.kind


def _carried_feed(runtime: SessionRuntime) -> Feed:
    known, origins = ports(runtime.graph), runtime.origins
    values = {port.parameter: carried_value(runtime, port, origins.get(port.parameter)) for port in known}
    if missing := [name for name, value in values.items() if value is None]:
        old, fixed = runtime.original, runtime.history.fixed_inputs()
        source = {
            number: value
            for number, port in enumerate(ports(old.graph))
            if (value := carried_value(runtime, port, Origin((port.parameter, 0)))) is not None
        }
        feed = old_feed(old, runtime, origins, source, fixed)
        equivalent = adapted(old, runtime, origins, feed, Settings(), real_pixels=True).new
        values |= {name: equivalent[name] for name in missing}
    return complete_feed(runtime, values, known)


def carried_value(runtime: SessionRuntime, port: Port, origin: Origin | None) -> np.ndarray | Images | None:
    """What the last run gave to the input with this origin, updated for the converters that it has now."""
    last = runtime.last_run
    assert last is not None
    if origin is None:
        name = None if port.parameter in last.origins else port.parameter
    else:
        name = next((name for name, was in last.origins.items() if was.tensor == origin.tensor), None)
    if name is None or name not in last.feed:
        return (last.source or {}).get(origin.tensor[0]) if origin else None
    if name in last.images:
        return last.images[name]
    if origin is None or origin == last.origins[name]:
        return last.feed[name]
    is_input = origin.tensor[0] in runtime.original.graph.parameters
    initial = initial_format(runtime.original, origin.tensor[0]) if is_input else None
    if is_input and last.source is not None:
        return InputConverter((), origin.converters, port, initial)(last.source[origin.tensor[0]])
    return InputConverter(last.origins[name].converters, origin.converters, port, initial)(last.feed[name])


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
