"""The inputs of the last run, for the editor: using them again after edits, and describing them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from graphlab.edits.provenance import Origin
from graphlab.errors import GraphlabError
from graphlab.opset.dtypes import format_shape
from graphlab.runtime.inputs.adapt import adapted, old_feed, preprocessed
from graphlab.runtime.inputs.feed import carried_value, default_feed, feed_for, recent_feed, words_for_images
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.worker.job import Settings

_LISTED = 3


def were_given(runtime: SessionRuntime) -> bool:
    """Whether the last run had the user's inputs, and not the default ones."""
    return runtime.last_run is not None and runtime.last_run.given


def in_use(runtime: SessionRuntime) -> bool:
    """Whether the user has given inputs, and the model can still take them."""
    return were_given(runtime) and recent_feed(runtime) is not default_feed(runtime)


def inputs_for_run(runtime: SessionRuntime) -> dict[int, Any] | None:
    """The user's last inputs as the argument of `run` or `profile`. None if they no longer fit."""
    if not in_use(runtime):
        return None
    values = recent_feed(runtime) | _images(runtime)
    # By position, since a Parameter's name may also be the name of another tensor.
    return {number: values[name] for number, name in enumerate(runtime.graph.parameters)}


def inputs_for_compare(runtime: SessionRuntime, other: SessionRuntime | None = None) -> dict[int, Any] | None:
    """The user's last inputs as the argument of `compare`. None if one of the models cannot take them."""
    if not were_given(runtime):
        return None
    old, fixed = runtime.original if runtime.edited else runtime, runtime.history.fixed_inputs()
    with suppress(GraphlabError):
        inputs = {
            number: value
            for number, port in enumerate(ports(old.graph))
            if port.parameter not in fixed
            and (value := carried_value(runtime, port, Origin((port.parameter, 0)))) is not None
        }
        origins, converted = runtime.origins, preprocessed(old, runtime.origins)
        feed = old_feed(old, runtime, origins, inputs, fixed)
        adapted(old, runtime, {name: origins[name] for name in origins.keys() - converted}, feed, Settings())
        inputs |= {} if other else _in_full_size(runtime, converted)
        if other:
            feed_for(other, inputs)
        return inputs
    return None


def _in_full_size(runtime: SessionRuntime, origins: Mapping[str, Origin]) -> dict[int, np.ndarray]:
    """The last arrays that only the preprocessing can take, by the position of the original's input."""
    last, found = runtime.last_run, {}
    assert last is not None
    for name, origin in origins.items():
        number = runtime.original.graph.parameters.index(origin.tensor[0])
        same = last.origins.get(name) == origin and name not in last.images
        if same and not ports(runtime.original.graph)[number].fits(last.feed[name].shape):
            found[number] = last.feed[name]
    return found


def _images(runtime: SessionRuntime) -> dict[str, Any]:
    if runtime.last_run is None or not runtime.last_run.images:
        return {}
    origins = runtime.origins
    values = {p.parameter: carried_value(runtime, p, origins.get(p.parameter)) for p in ports(runtime.graph)}
    return {name: value for name, value in values.items() if not isinstance(value, np.ndarray | None)}


def describe(runtime: SessionRuntime) -> str:
    """What the values in the editor are computed from, as a phrase that follows "on".

    For example, `'cat.png' as BGR from 0 to 255 (guessed from the normalization)`, or
    `your inputs: image [4, 3, 32, 32]`.
    """
    feed, given = recent_feed(runtime), in_use(runtime)
    images = _images(runtime) if given else {}
    arrays = [port for port in ports(runtime.graph) if port.parameter not in images]
    shapes = [f"{port.name} {format_shape(feed[port.parameter].shape)}" for port in arrays[:_LISTED]]
    shapes += [f"and {len(arrays) - _LISTED:,} more"] * (len(arrays) > _LISTED)
    default = "the inputs that came with the model" if runtime.stored else "random inputs"
    parts = [words_for_images(runtime, images)] if images else []
    parts += [f"{'your inputs' if given else default}: {', '.join(shapes)}"] if shapes else []
    return ", and ".join(parts) or "no inputs"
