"""Runs the action of a click, and turns its result, warnings or error into a message."""

import logging
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from graphlab.errors import GraphlabError, GraphlabWarning
from graphlab.session import Session
from graphlab.widgets.colouring import Colouring
from graphlab.widgets.vdom import Element, bar, button, muted, tag

_log = logging.getLogger("graphlab")
_LOCK_TIMEOUT = 0.5
_SUGGESTIONS = {
    "add_batch_axis": "Save the array with a batch axis of size 1 first.",
    "add_output": "Use Mark as output.",
    "channel_axis": "Fill in Channel axis.",
    "connect_by_name": "To join by name, undo, and type the input's name beside each output.",
    "connect_inputs": "Its inputs are {inputs}. Beside each output, type the input that it feeds.",
    "cut": "Use Cut above or Cut below to keep a part without them.",
    "cut_outputs": "Add another output first, or use Cut below.",
    "find": "Search on the canvas lists the nodes.",
    "fix_input": "Use Fix to a value, or Cut above on a later node.",
    "give_operands": "Fill in all its inputs.",
    "give_shape": "Give sizes such as 1, 3, 224, 224, with ? for a dynamic axis.",
    "insert_before": "Select the edge on which to insert it.",
    "insert_before_output": "To change the output alone, undo, and insert on the edge that leads to it.",
    "make_constant": "To make it one, use Rewire or Replace.",
    "make_input_constant": "To make it one, use Fix to a value.",
    "make_traceable": "Use Change shape or Fix to a value, cut that part off, or export PyTorch source.",
    "pass_array": "Give a .npy file.",
    "pass_shapes": "",
    "pass_weights": "",
    "pick_output": "Click the edge of one, or add its number to the name, as in :0.",
    "remove_normalization": "Unfreeze it first, or press Remove normalization.",
    "remove_or_replace": "Use Remove or Replace on it.",
    "reshape_input": "Use Change shape first.",
    "same_inputs": "Switch off Convert inputs to give both models the same values.",
    "save": "Export a Session, or set GRAPHLAB_CACHE_DIR to another folder.",
    "set_precision": "Use Set precision.",
    "set_value": "Change its Values, or use Load from .npy.",
    "transpose_input": "Save the array transposed to {shape}.",
    "view_only": "",
    "weights_from": "Use Set precision, and fill in Float weights from.",
    "which_input": "Choose the input in the Normalization tab.",
}
"""The editor's text for each `Suggestion.code`. It names buttons and fields instead of Python methods."""


class Message(NamedTuple):
    tone: Literal["good", "warning", "refusal", "progress"]
    text: str
    progress: float = 0
    trace: str = ""
    """The traceback of an internal error."""
    nodes: Sequence[str] = ()
    """The canvas highlights them while the message is shown."""
    colours: Colouring | None = None
    """The canvas takes these colours."""
    tab: str = ""
    """The editor shows this tab."""
    reveal: bool = False
    """The canvas scrolls to the first of `nodes`."""


BUSY = Message("refusal", "A running cell is editing the model. Try again when it has finished.")


def internal_error(error: Exception) -> Message:
    _log.error("A widget failed.", exc_info=error)
    trace = "".join(traceback.format_exception(error))
    return Message("refusal", f"Something went wrong in graphlab: {error!r}", trace=trace)


@contextmanager
def between_edits(session: Session) -> Iterator[bool]:
    """Block edits from a running cell. Yields False if a cell is in the middle of an edit.

    JupyterLab can deliver clicks on a separate thread, and their handlers fill the graph's caches.
    """
    history = session._history
    free = history._lock.acquire(timeout=_LOCK_TIMEOUT)
    try:
        yield free and history._transaction is None
    finally:
        if free:
            history._lock.release()


def run_action(session: Session, action: Callable[[], object]) -> Message | None:
    """Returns the action's error, its warnings, or else the `Message` that it returned."""
    with between_edits(session) as free, warnings.catch_warnings(record=True) as caught:
        if not free:
            return BUSY
        warnings.simplefilter("always", GraphlabWarning)
        try:
            result = action()
        except GraphlabError as error:
            return Message("refusal", error._message(_SUGGESTIONS), nodes=error.nodes)
        except KeyboardInterrupt:
            return Message("warning", "Interrupted.")
        except Exception as error:
            # The page would not show an exception that is raised in a widget's callback.
            return internal_error(error)
    warned = [
        each.message._message(_SUGGESTIONS) for each in caught if isinstance(each.message, GraphlabWarning)
    ]
    returned = result if isinstance(result, Message) else None
    if warned:
        text = " ".join(dict.fromkeys([*([returned.text] if returned else []), *warned]))
        return returned._replace(tone="warning", text=text) if returned else Message("warning", text)
    return returned


def message_box(message: Message, *more: Any, dismiss: Callable[[], object] | None = None) -> Element:
    if message.tone == "progress":
        percent = message.progress * 100
        done = bar(message.progress, role="progressbar", aria_label=message.text, aria_valuenow=percent)
        # An interrupt reaches only the main thread.
        stop = threading.current_thread() is threading.main_thread() and muted("Interrupt the kernel to stop")
        return tag("div", tag("div", message.text, done, style="grow"), stop, style="message", key="progress")
    trace = message.trace and tag("details", tag("summary", "Traceback"), tag("pre", message.trace))
    return tag(
        "div",
        tag("div", message.text, trace, more, style="grow"),
        dismiss and button("", dismiss, "icon-close", aria_label="Dismiss"),
        style=f"message icon-{message.tone}",
        role="alert" if dismiss else None,
        key=message.tone,
    )
