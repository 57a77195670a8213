"""Compare and profile from a button. They use the user's last inputs, and report which inputs they used."""

from contextlib import suppress
from typing import Any

import numpy as np

from graphlab.errors import GraphlabError
from graphlab.opset.dtypes import format_shape
from graphlab.runtime.inputs.adapt import adapted, old_feed
from graphlab.runtime.inputs.feed import default_feed, feed_for, recent_feed
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.model import Feed, RunnableModel, SessionRuntime
from graphlab.runtime.worker.engine import Settings
from graphlab.session import Session
from graphlab.widgets.notifications import Message

_LISTED = 3


def compare(session: Session, other: str | None = None, **options: Any) -> Message:
    runtime, against = session._runtime, None if other is None else session._session_of(other)
    given = _were_given(runtime)
    inputs = _for_comparing(runtime, None if against is None else against._runtime) if given else None
    with runtime.keeping_last_run():
        session.compare(inputs, other=against, **options)
        return _report(runtime, "Compared", "both models" if given and inputs is None else "")


def profile(session: Session, **options: Any) -> Message:
    runtime = session._runtime
    given, fitting = _were_given(runtime), in_use(runtime)
    with runtime.keeping_last_run():
        session.profile(_numbered(runtime, recent_feed(runtime)) if fitting else None, **options)
        return _report(runtime, "Timed", "the edited model" if given and not fitting else "")


def in_use(runtime: SessionRuntime) -> bool:
    """Whether the user has given inputs, and the model as it is now can take them."""
    return _were_given(runtime) and recent_feed(runtime) is not default_feed(runtime)


def describe_default(runtime: SessionRuntime) -> str:
    return "the inputs that came with the model" if runtime.stored else "random inputs"


def describe(runtime: SessionRuntime) -> str:
    """The inputs of the run that has just ended."""
    feed, known = runtime.last_feed or {}, ports(runtime.graph)
    shapes = [f"{port.name} {format_shape(feed[port.parameter].shape)}" for port in known[:_LISTED]]
    shapes += [f"and {len(known) - _LISTED:,} more"] * (len(known) > _LISTED)
    whose = "your inputs" if _were_given(runtime) else describe_default(runtime)
    return f"{whose}: {', '.join(shapes)}" if shapes else "no inputs"


def _report(runtime: SessionRuntime, did: str, unfit_for: str) -> Message:
    text = f"{did} on {describe(runtime)}."
    if unfit_for:
        return Message("warning", f"{text} Your last inputs do not fit {unfit_for}.")
    return Message("good", text)


def _as_loaded(runtime: SessionRuntime) -> RunnableModel:
    return runtime.original if runtime.edited else runtime


def _numbered(model: RunnableModel, feed: Feed) -> dict[int, np.ndarray]:
    """By position, since a Parameter's name may be another tensor's too."""
    return {number: feed[name] for number, name in enumerate(model.graph.parameters) if name in feed}


def _were_given(runtime: SessionRuntime) -> bool:
    """Whether the inputs of the last run differ from the default inputs."""
    if (last := runtime.last_run) is None:
        return False
    with suppress(GraphlabError):
        if last.source is None:
            return not _within(last.feed, default_feed(runtime))
        return not _within(last.source, old_feed(_as_loaded(runtime), runtime, runtime.origins, None))
    return True


def _within(feed: Feed, defaults: Feed) -> bool:
    return all(np.array_equal(array, defaults.get(name, ())) for name, array in feed.items())


def _for_comparing(runtime: SessionRuntime, other: SessionRuntime | None) -> dict[int, np.ndarray] | None:
    """The last inputs, in the form that the model as loaded takes. None if they do not fit both models."""
    last, old, fixed = runtime.last_run, _as_loaded(runtime), runtime.history.fixed_inputs()
    assert last is not None
    source = last.source or {
        origin.tensor[0]: last.feed[name] for name, origin in last.origins.items() if not origin.converters
    }
    inputs = _numbered(old, {name: array for name, array in source.items() if name not in fixed})
    with suppress(GraphlabError):
        feed = old_feed(old, runtime, runtime.origins, inputs, fixed)
        adapted(old, runtime, runtime.origins, feed, Settings())
        if other:
            feed_for(other, inputs)
        return inputs
    return None
