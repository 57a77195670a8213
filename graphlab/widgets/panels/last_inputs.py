"""Compare and profile from a button. They use the user's last inputs, and report which inputs they used."""

from typing import Any

from graphlab.runtime.inputs import recent
from graphlab.runtime.model import SessionRuntime
from graphlab.session import Session
from graphlab.widgets.notifications import Message


def compare(session: Session, other: str | None = None, **options: Any) -> Message:
    runtime, against = session._runtime, None if other is None else session._session_of(other)
    given = recent.were_given(runtime)
    inputs = recent.inputs_for_compare(runtime, None if against is None else against._runtime)
    with runtime.keeping_last_run():
        session.compare(inputs, other=against, **options)
        return _report(runtime, "Compared", "both models" if given and inputs is None else "")


def profile(session: Session, **options: Any) -> Message:
    runtime = session._runtime
    given, inputs = recent.were_given(runtime), recent.inputs_for_run(runtime)
    with runtime.keeping_last_run():
        session.profile(inputs, **options)
        return _report(runtime, "Timed", "the edited model" if given and inputs is None else "")


def _report(runtime: SessionRuntime, did: str, unfit_for: str) -> Message:
    text = f"{did} on {recent.describe(runtime)}."
    if unfit_for:
        return Message("warning", f"{text} Your last inputs do not fit {unfit_for}.")
    return Message("good", text)
