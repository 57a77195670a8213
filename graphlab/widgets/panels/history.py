"""`HistoryPanel`: the edits, the checkpoints and the script."""

import re
from functools import partial
from typing import Any

from graphlab.edits.edit import Edit, path_to
from graphlab.edits.script import script
from graphlab.edits.timeline import ORIGINAL
from graphlab.graph.names import is_node
from graphlab.persistence.script_file import read_expression, side_file
from graphlab.text import numbered_name, plural
from graphlab.widgets.forms import file
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.vdom import Element, body, button, copyable, link, muted, section, submit, tag, tail

_LONGEST, _SHORTEN_ABOVE, _NAME = 400, 100, 36
"""Lengths in characters."""
_STRING = r'"(?:[^"\\]|\\.)*"'
_NAMES = re.compile(rf"\[\s*{_STRING}(?:,\s*{_STRING}){{2,}},?\s*\]|{_STRING}")


def _shorten(found: re.Match[str]) -> str:
    first, *rest = re.findall(_STRING, found[0])
    name = f'"{tail(first[1:-1], _NAME)}"'
    return f"[{name}, \N{HORIZONTAL ELLIPSIS} {len(rest):,} more]" if rest else name


def one_line(python: str) -> str:
    """An edit on one line. If it is long, names are shortened first, since the arguments follow them."""
    if len(python) > _SHORTEN_ABOVE:
        python = _NAMES.sub(_shorten, python)
    lines = [line.strip() for line in python[: 4 * _LONGEST].splitlines()]
    if len(lines) > 1 and lines[0] == "with s.transaction():":
        lines = [line + ";" * line.endswith(")") for line in lines[1:]]
    text = ""
    for line in lines:
        closes = line.startswith((")", "]", "}"))
        text = text.removesuffix(",") if closes else text + " " * text.endswith((",", ";"))
        text += line
    text = text.removesuffix(";")
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "\N{HORIZONTAL ELLIPSIS}"


class HistoryPanel(Panel):
    """Lists the edits and checkpoints, and shows the script. A click on an edit undoes or redoes up to it.

    It also sets `selection` to the nodes that the edit names, which can be linked to a `GraphView`'s.

    >>> from graphlab.widgets import HistoryPanel
    >>> panel = HistoryPanel(gl.example())
    """

    def _draw(self) -> list[Any]:
        history = self._session._history
        edits, done = [*history.edits, *reversed(history.undone)], len(history.edits)
        if not edits and not history.checkpoints:
            return [body(section("Edits", muted("There are none yet. Each click appears here as Python.")))]

        def step(number: int, label: Element) -> Element:
            return tag(
                "button",
                tag("span", str(number)),
                label,
                type="button",
                style="undone" * (number > done),
                aria_current="step" if number == done else None,
                aria_label=f"Go to {number}: {label.text}",
                action=partial(self._jump, edits[number - 1] if number else None),
            )

        steps = [step(number, tag("code", one_line(str(edit)))) for number, edit in enumerate(edits, 1)]
        listed = tag("div", step(0, tag("span", "As loaded")), steps, style="steps")
        undone = f", {len(history.undone):,} undone" if history.undone else ""
        edited = section("Edits", listed, self._unsaved_warning(), aside=plural(done, "edit") + undone)
        return [body(edited, self._checkpoints(), done and self._script())]

    def _checkpoints(self) -> Element:
        session, history = self._session, self._session._history

        def one(name: str) -> Element:
            last = history.checkpoint_edit(name)
            checkout = tag(
                "button",
                tag("b", name),
                tag("span", plural(len(path_to(last)), "edit"), style="muted"),
                type="button",
                aria_label=f"Check out {name}",
                aria_pressed=last is history.last,
                action=lambda _: session.checkout(name),
            )
            delete = partial(session.checkpoint, name, delete=True)
            remove = name != ORIGINAL and button(
                "", delete, "icon-close", aria_label=f"Delete the checkpoint {name}"
            )
            return tag("div", checkout, remove, key=name)

        default = numbered_name("variant", history.checkpoints, separator=" ")
        field = tag(
            "input",
            type="text",
            name="name",
            placeholder=default,
            aria_label="Checkpoint name",
            autocomplete="off",
        )
        make = tag(
            "form",
            field,
            submit("Add checkpoint", ""),
            style="one-field",
            aria_label="New checkpoint",
            key=str(session.checkpoints),
            action=lambda values: session.checkpoint(values["name"].strip() or default),
        )
        listed = tag("div", map(one, session.checkpoints), style="checkpoints")
        hint = muted("A checkpoint names the model as it is now, so that you can come back to it.")
        return section("Checkpoints", listed if history.checkpoints else hint, make)

    def _unsaved_warning(self) -> Element | None:
        if self._session._autosave:
            return None
        save = link("Save the session", lambda: self._open(file.export(self._session, "session")))
        return muted(
            "This session was not loaded from a file, so a restart loses its edits. ", save, " to keep them."
        )

    def _script(self) -> Element:
        large: list[Any] = []

        def as_file(value: Any) -> str:
            large.append(value)
            return read_expression(side_file(file.script_stem(self._session), len(large), value))

        # It is likely to be pasted into a cell, which has no `__file__`.
        text = script(self._session._history, as_file, here="Path.cwd()")
        save = link("Save it", lambda: self._open(file.export(self._session, "script")))
        advice = muted("It reads large arrays and graphs from files. ", save, " to get them.")
        return section("Script", large and advice, copyable(text, "Copy the script"))

    def _jump(self, edit: Edit | None, _: object) -> None:
        self._session._history.go_to(edit)
        self._select(self._named_by(edit) if edit else [])

    def _named_by(self, edit: Edit) -> list[str]:
        return [name for name in edit._named if is_node(self._graph, name)]
