"""The editor's status line, and its prompt to restore unsaved edits."""

from typing import Any

from graphlab.edits.edit import Edit, format_call, format_placeholder
from graphlab.persistence.serialize import Recorded, recorded
from graphlab.text import plural
from graphlab.widgets.notifications import Message
from graphlab.widgets.panels.history import one_line
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.vdom import button, tag


class StatusBar(Panel):
    """Shows the last edit as Python, and the editor's message below it."""

    def _init_state(self) -> None:
        self._before: list[Edit] = self._session.history
        self._undone: Edit | None = None
        self._moved = 0
        """The number of edits that the last change applied or undid."""

    def _edited(self) -> None:
        now = self._session.history
        self._undone = self._before[len(now)] if len(now) < len(self._before) else None
        self._moved, self._before = abs(len(now) - len(self._before)), now
        super()._edited()

    def _draw(self) -> list[Any]:
        if self._message and self._message.tone == "progress":
            return []
        edit = self._undone or (self._before[-1] if self._before else None)
        if edit is None:
            hint = "Click a node to inspect it, and right-click for more. Each edit shows here as Python."
            return [tag("div", tag("span", hint, style="grow"), style="line", role="status")]
        python = tag("code", one_line(str(edit)), title=str(edit)[:2000])
        count = tag("span", plural(len(self._before), "edit"))
        lead = "Undid" if self._undone else ""
        if self._moved > 1:
            several = plural(self._moved, "edit")
            lead = f"Undid {several}, back through" if self._undone else f"Applied {several}, ending with"
        return [tag("div", lead and tag("span", lead), python, count, style="line", role="status")]


def _python(edits: list[Recorded]) -> list[str]:
    return ["\n".join(format_call(call, format_placeholder) for call in calls) for _, calls in edits]


class RestorePrompt(Panel):
    """Asks whether to restore the edits that an earlier kernel left unsaved."""

    def _init_state(self) -> None:
        self._offered = _python(self._session._restorable)

    def _missing(self) -> list[str]:
        """A notebook that runs again repeats the first edits. After any other edit, nothing is offered."""
        offered, made = self._offered, _python(recorded(self._session.history))
        return offered[len(made) :] if offered[: len(made)] == made else []

    def _draw(self) -> list[Any]:
        if not (missing := self._missing()):
            return []
        count = f"{'is' if len(missing) == 1 else 'are'} {plural(len(missing), 'unsaved edit')}"
        text = f"There {count} to {self._session._name} from an earlier session."
        question = tag("span", text, style="grow", title="\n".join(missing)[:2000])
        answers = button("Restore", self._restore, "primary"), button("Discard", self._discard)
        return [tag("div", question, answers, style="restore")]

    def _discard(self) -> None:
        self._session._decline_restore()
        self._offered = []

    def _restore(self) -> Message | None:
        session = self._session
        # Another editor may have restored or discarded the edits.
        self._init_state()
        if not (missing := self._missing()):
            return None
        self._progress(0.1, "Restoring the edits")
        with session._history.notifying_once():
            session._replay_stored(session._restorable[len(session.history) :], "Cannot restore the edits")
            self._discard()
        return Message("good", f"Restored {plural(len(missing), 'edit')}.")
