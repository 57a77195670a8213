"""The editor's status line, and its prompt to restore unsaved edits."""

from functools import partial
from typing import Any

from graphlab.edits.edit import Edit
from graphlab.persistence.restore import UnsavedSession
from graphlab.text import plural
from graphlab.widgets.notifications import Message
from graphlab.widgets.panels.history import one_line
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.vdom import Element, button, link, tag

_SHOWN_SESSIONS, _SHOWN_EDITS = 3, 8


class StatusBar(Panel):
    """Shows the last edit as Python, and the editor's message below it."""

    def _init_state(self) -> None:
        self._before: list[Edit] = self._session.history
        self._undone: Edit | None = None
        self._moved = 0
        """The number of edits that the last change applied or undid."""

    def _edited(self) -> None:
        now = self._session.history
        shared = sum(old is new for old, new in zip(self._before, now, strict=False))
        # A checkout can undo some edits and apply others. Making a checkpoint does neither.
        if not shared == len(now) == len(self._before):
            self._undone = self._before[shared] if shared == len(now) else None
            self._moved, self._before = len(self._before if self._undone else now) - shared, now
        super()._edited()

    def _draw(self) -> list[Any]:
        if self._message and self._message.tone == "progress":
            return []
        if reason := self._session._history.view_only:
            return [tag("div", tag("span", f"{reason}.", style="grow"), style="line", role="status")]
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


class RestorePrompt(Panel):
    """Lists the unsaved sessions that earlier kernels left, until each is restored or discarded."""

    def _init_state(self) -> None:
        self._show_all = False

    def _draw(self) -> list[Any]:
        unsaved = self._session._unsaved
        if not unsaved or not (listed := unsaved.listed()):
            return []

        def restore(entry: UnsavedSession) -> Message:
            self._progress(0.1, "Restoring the edits")
            kept = unsaved.restore(entry)
            note = f" The edits that you had are the checkpoint {kept!r}, in History." if kept else ""
            return Message("good", f"Restored {plural(len(entry.edits), 'edit')}.{note}")

        def one(entry: UnsavedSession) -> Element:
            edits, count = entry.edits, plural(len(entry.edits), "unsaved edit")
            count += f" and {plural(len(entry.checkpoints), 'checkpoint')}" if entry.checkpoints else ""
            python = tag(
                "code", "; ".join(map(one_line, edits[:_SHOWN_EDITS])), title="\n".join(edits)[:2000]
            )
            return tag(
                "div",
                tag("span", f"{count} to {self._session._name}, {entry.time:%Y-%m-%d %H:%M}"),
                python,
                button("Restore", partial(restore, entry), "primary" * (entry is listed[0])),
                button("Discard", partial(unsaved.discard, entry)),
                role="listitem",
                key=str(entry.folder),
            )

        shown = listed if self._show_all else listed[:_SHOWN_SESSIONS]
        older = len(listed) - len(shown)
        more = older and link(
            f"Show {plural(older, 'older session')}", partial(setattr, self, "_show_all", True)
        )
        return [
            tag("div", map(one, shown), more, style="restore", role="list", aria_label="Unsaved sessions")
        ]
