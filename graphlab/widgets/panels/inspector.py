"""`Inspector`: the details of the selection, and the commands that apply to it."""

from functools import partial
from typing import Any

import traitlets

from graphlab.widgets.commands import Command, Place, available
from graphlab.widgets.forms.edit import Form
from graphlab.widgets.panels.inspector_pages import Details
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.selection import Edge, Selection
from graphlab.widgets.vdom import Element, body, button, tag


class Inspector(Panel):
    """Shows the nodes in `selection`, or the whole model if there are none, and edits them.

    For a node it shows editable attributes, and links to its producers and consumers. For a weight it
    shows the element types, statistics and a histogram. After a run it shows these for any tensor.

    >>> import ipywidgets
    >>> from graphlab.widgets import GraphView, Inspector
    >>> s = gl.example()
    >>> view, inspector = GraphView(s), Inspector(s)
    >>> _ = ipywidgets.link((view, "selection"), (inspector, "selection"))
    >>> view.selection = ["conv1"]
    >>> inspector.selection
    ['conv1']
    """

    _picked = traitlets.Tuple((None, None, None))
    """The output, the edge and the group that are selected on the canvas."""

    def _init_state(self) -> None:
        self._show_more = False
        self._commands: list[Command] = []
        self._last_click: tuple[str, list[Command]] | None = None
        """The label that was last clicked for this selection, and the commands that were shown then."""

    @traitlets.observe("_picked")
    def _repicked(self, _: object) -> None:
        self._last_click, self._show_more = None, False
        self._open(None)

    def _selected(self, change: object) -> None:
        self._last_click, self._show_more = None, False
        super()._selected(change)

    def _pick(self, names: list[str], output: str | None, edge: Edge | None, group: str | None) -> None:
        hidden, self._hidden = self._hidden, True
        try:
            self._picked, self.selection = (output, edge, group), names
        finally:
            self._hidden = hidden

    def _ran(self, result: Any) -> None:
        self._clear_cache()
        self._refresh()

    def _execute(self, command: Command, selection: Selection) -> object:
        self._last_click, self._show_more = (command.label, self._commands), False
        result = command.run(selection)
        if isinstance(result, Form):
            self._open(result)
        return result

    def _keeping_positions(self, commands: list[Command]) -> list[Command]:
        """Keep a clicked command that no longer applies, so that a second click does not hit another."""
        label, before = self._last_click or ("", [])
        now, earlier = {each.label: each for each in commands}, [each.label for each in before]
        # A new command, such as Drop output after Mark as output, fills the position instead.
        if label in now or label not in earlier or not set(earlier).issuperset(now):
            return commands
        return [now.get(each.label, each) for each in before]

    def _toggle_more(self) -> None:
        self._show_more = not self._show_more

    def _draw(self) -> list[Any]:
        selection = Selection(self._session, self.selection, *self._picked)
        enabled = available(selection, Place.INSPECTOR)
        if self._in_editor:
            enabled = [each for each in enabled if Place.TOOLBAR not in each.places]
        commands = self._commands = self._keeping_positions(enabled)
        rare = [each for each in commands if each.submenu and each in enabled]

        def control(command: Command, **attributes: Any) -> Element:
            if command not in enabled:
                return tag("button", command.label, type="button", style="button", disabled=True)
            action = partial(self._execute, command, selection)
            return button(command.label, action, title=command.tooltip(selection), **attributes)

        controls = [control(each) for each in commands if not each.submenu]
        if rare:
            controls.append(button("More", self._toggle_more, "quiet more", aria_expanded=self._show_more))
        if rare and self._show_more:
            headings = dict.fromkeys(each.submenu for each in rare)
            items = (
                (tag("h4", text), [control(each) for each in rare if each.submenu == text])
                for text in headings
            )
            controls.append(tag("div", items, style="menu", role="group", aria_label="More commands"))
        key = str((selection.names[:1], len(selection.names), selection.output, selection.edge))
        return [
            body(Details(self, selection).page(), key=key),
            controls and tag("div", controls, style="footer", role="group", aria_label="Edit"),
        ]
