"""Running what a click asks for, so that whatever comes of it reaches the user in words."""

import logging
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from graphlab.errors import GraphlabError, GraphlabWarning
from graphlab.session import Session
from graphlab.widgets.vdom import Element, bar, button, tag

_log = logging.getLogger("graphlab")
_PATIENCE = 0.5
_SUGGESTIONS = {
    "add_output": "Use Mark as output.",
    "channel_axis": "Fill in Channel axis.",
    "cut": "Use Cut above or Cut below to keep a part without them.",
    "cut_outputs": "Add another output first, or use Cut below.",
    "find": "Search on the canvas lists the nodes.",
    "fix_input": "Use Fix to a value, or Cut above on a later node.",
    "give_shape": "Give sizes such as 1, 3, 224, 224, with ? for a dynamic axis.",
    "insert_before": "Click the one edge that it should go on.",
    "insert_before_output": "To change the output alone, undo, and insert on the edge that leads to it.",
    "make_constant": "To make it one, use Rewire or Replace.",
    "make_input_constant": "To make it one, use Fix to a value.",
    "pick_output": "Click the edge of one, or add its number to the name, as in :0.",
    "remove_normalization": "Unfreeze it first, or press Remove normalization.",
    "remove_or_replace": "Use Remove or Replace on it.",
    "save": "Export a Session, or set GRAPHLAB_CACHE_DIR to another folder.",
    "set_value": "Change its Values, or use Load from .npy.",
}
"""The editor's words for each `Suggestion.code`: buttons and fields, where Python names methods."""


class Message(NamedTuple):
    tone: Literal["good", "warning", "refusal", "progress"]
    text: str
    share: float = 0
    """How much of the work is done."""
    trace: str = ""
    """The traceback of a fault in graphlab itself."""


BUSY = Message("refusal", "A running cell is editing the model. Try again when it has finished.")


def fault(error: Exception) -> Message:
    _log.error("A widget failed.", exc_info=error)
    trace = "".join(traceback.format_exception(error))
    return Message("refusal", f"Something went wrong in graphlab: {error!r}", trace=trace)


@contextmanager
def between_edits(session: Session) -> Iterator[bool]:
    """Keep a running cell from editing meanwhile. Gives False if one is in the middle of an edit.

    JupyterLab delivers clicks on a thread of their own, and what they read from the graph is cached.
    """
    history = session._history
    free = history._lock.acquire(timeout=_PATIENCE)
    try:
        yield free and history._transaction is None
    finally:
        if free:
            history._lock.release()


def outcome(session: Session, action: Callable[[], object]) -> Message | None:
    """Run the action. Returns its refusal, its warnings, or else the `Message` that it returned."""
    with between_edits(session) as free:
        return _outcome(action) if free else BUSY


def _outcome(action: Callable[[], object]) -> Message | None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", GraphlabWarning)
        try:
            result = action()
        except GraphlabError as error:
            return Message("refusal", error._message(_SUGGESTIONS))
        except KeyboardInterrupt:
            return Message("warning", "Interrupted.")
        except Exception as error:
            # An exception in a widget's callback would vanish without a trace on the page.
            return fault(error)
    said = [
        each.message._message(_SUGGESTIONS) for each in caught if isinstance(each.message, GraphlabWarning)
    ]
    returned = result if isinstance(result, Message) else None
    if said:
        return Message("warning", " ".join(dict.fromkeys([*([returned.text] if returned else []), *said])))
    return returned


def shown(message: Message, *more: Any, dismiss: Callable[[], object] | None = None) -> Element:
    if message.tone == "progress":
        done = bar(
            message.share, role="progressbar", aria_label=message.text, aria_valuenow=message.share * 100
        )
        return tag("div", tag("div", message.text, done, style="grow"), style="message", key="progress")
    trace = message.trace and tag("details", tag("summary", "Traceback"), tag("pre", message.trace))
    return tag(
        "div",
        tag("div", message.text, trace, more, style="grow"),
        dismiss and button("", dismiss, "icon-close", aria_label="Dismiss"),
        style=f"message icon-{message.tone}",
        role="alert" if dismiss else None,
        key=message.tone,
    )
