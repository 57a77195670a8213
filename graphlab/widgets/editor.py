"""`Editor`: the toolbar, the canvas, the side panel and the status line in one widget."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets
import traitlets

from graphlab.analysis.compare.compare import node_errors
from graphlab.analysis.compare.result import Comparison
from graphlab.analysis.profile import Profile
from graphlab.errors import EditError
from graphlab.graph.garbage import gc_paused
from graphlab.graph.graph import TensorRef
from graphlab.session import Session
from graphlab.widgets.canvas.view import GraphView, MenuItem
from graphlab.widgets.cell_output import after_paint, close_with_its_cell, display_with_picture
from graphlab.widgets.colouring import Colouring
from graphlab.widgets.commands import Command, Place, available
from graphlab.widgets.forms import edit
from graphlab.widgets.forms.edit import Form
from graphlab.widgets.notifications import Message, between_edits, run_action
from graphlab.widgets.panels import last_inputs
from graphlab.widgets.panels.compare import ComparePanel
from graphlab.widgets.panels.compare.panel import PAGES
from graphlab.widgets.panels.history import HistoryPanel
from graphlab.widgets.panels.inspector import Inspector
from graphlab.widgets.panels.layers import LayersPanel
from graphlab.widgets.panels.normalization import NormalizationPanel
from graphlab.widgets.panels.panel import Host, Panel, require_session
from graphlab.widgets.selection import Selection, node_names
from graphlab.widgets.status_bar import RestorePrompt, StatusBar
from graphlab.widgets.toolbar import TRAINING, VALUES, Toolbar
from graphlab.widgets.vdom import muted, section

_TABS: dict[str, type[Panel]] = {
    "Inspector": Inspector,
    "Layers": LayersPanel,
    "Normalization": NormalizationPanel,
    "History": HistoryPanel,
    "Compare": ComparePanel,
}


class _ViewOnly(Panel):
    """Stands in for a tab that needs the weights."""

    def _draw(self) -> list[Any]:
        return [
            section("View only", muted(f"This tab is not available: {self._session._history.view_only}."))
        ]


class Editor(ipywidgets.VBox):
    """What a session displays as: a toolbar, the canvas, a tabbed side panel and a status line.

    Every click is a call of a `Session` method, so code and clicks share one history. `selection` is a
    list of node names, and `view` is the `GraphView`. A `transient` editor closes when its cell runs
    again. An editor stops updating while no output shows it.

    >>> s = gl.example()
    >>> editor = s.editor()
    >>> editor.selection = ["relu1"]
    >>> s.rename("relu1", "activation")
    >>> editor.selection
    ['activation']
    >>> editor.close()
    """

    selection = traitlets.List(traitlets.Unicode())

    @gc_paused()
    def __init__(
        self, session: Session, *, transient: bool = False, _empty: bool = False, **traits: Any
    ) -> None:
        """An `_empty` editor must be displayed at once. The browser builds it while the graph is laid out."""
        require_session(session, self)
        self._session = session
        self._unsubscribe: list[Callable[[], None]] = []
        self._panels: dict[str, Panel] = {}
        self._comparison: tuple[Comparison | None, int] = (None, -1)
        self._measured: dict[str, int] = {}
        """For error and time, the revision of the graph on which the canvas's values were measured."""
        self._revision = session._graph.revision
        self._linking = False
        layout = self._shared_layout = ipywidgets.Layout()
        # This comes first, because the browser may still have to fetch the code of ipywidgets' controls.
        self._toolbar = Toolbar(self._pressed, Selection(session), layout)
        view = self.view = GraphView(session, _empty=_empty)
        self._status = StatusBar(session, layout=layout, _dom_classes=["glp-status"])
        self._host = Host(self._report, self._select, self._stub_label, view.highlight, self._show_values)
        self._bars: list[Panel] = [self._status]
        if session._unsaved and session._unsaved.listed():
            self._bars.append(RestorePrompt(session, _host=self._host, layout=layout))
        # The other tabs are created on first use, because every widget delays the first drawing.
        self._pages = [
            self._panel("Inspector", _hidden=_empty),
            *(ipywidgets.Box(layout=layout) for _ in range(len(_TABS) - 1)),
        ]
        self._tabs = ipywidgets.Tab(self._pages, titles=list(_TABS), layout=layout, _dom_classes=["glp-side"])
        self._main = ipywidgets.HBox([view, self._tabs], layout=layout, _dom_classes=["glp-main"])
        selection = traits.pop("selection", [])
        rows = [self._toolbar, *self._bars[1:], self._main, self._status]
        classes = ["graphlab-editor", *(["glp-autosaved"] if session._autosave else [])]
        super().__init__(rows, _dom_classes=classes, **traits)
        view.attempt, view.menu = self._attempt, self._menu
        view._followers = [*self._toolbar.buttons.values(), self._status, self._inspector]
        view.observe(self._picked, ["selection", "output", "edge"])
        view.observe(self._follow, "on_page")
        view.observe(self._share_measured, "_last_measured")
        view.observe(self._show_colouring, ["colour_by", "show_trainable"])
        self.observe(self._selection_set, "selection")
        self._tabs.observe(self._tab_changed, "selected_index")
        self._toolbar.colour_by.observe(self._colour, "value")
        self._follow()
        self.selection = selection
        if transient:
            close_with_its_cell(self, lambda: view.on_page)

    def close(self) -> None:
        """Free the listeners and all the widgets."""
        if getattr(self, "comm", None) is not None:
            parts = [self.view, *self._bars, *self._panels.values(), *self._pages, self._tabs, self._main]
            for part in (*parts, self._toolbar, self._shared_layout, self.view.layout, self.layout):
                part.close()
        super().close()

    def __repr__(self) -> str:
        return f"<Editor of {self._session._name!r}>"

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        return super()._repr_mimebundle_(**kwargs) | {"image/svg+xml": self.view.picture()}

    def _ipython_display_(self) -> None:
        display_with_picture(self, self._fill, self.view._painted)
        after_paint(self.view._painted, self._session._history.keep_loaded)

    def _fill(self) -> str:
        """Draw the canvas and then the inspector, and give the picture."""
        self.view._refresh()
        self._tab_changed(None)
        return self.view.picture()

    @traitlets.validate("selection")
    def _as_node_names(self, proposal: Any) -> list[str]:
        return node_names(self._session._graph, proposal["value"])

    # Following the session

    def _follow(self, _: object = None) -> None:
        while self._unsubscribe:
            self._unsubscribe.pop()()
        for panel in (*self._bars, *self._panels.values()):
            panel._following = self.view.on_page
        if self.view.on_page:
            session = self._session
            self._unsubscribe = [session._history.observe(self._edited), session._runtime.observe(self._ran)]
            self._edited()

    def _edited(self) -> None:
        self._revision = self._session._graph.revision
        self._toolbar.update(self.view._selected())

    # The selection

    def _select(self, names: list[str]) -> None:
        """Show these nodes on the canvas, even if they are selected already, directly or as an output."""
        view, self._linking = self.view, True
        try:
            with view.hold_sync():
                view.selection = []
                view.selection = names
        finally:
            self._linking = False
        self._share_selection()

    def _selection_set(self, change: Any) -> None:
        if change["new"] != self.view.selection:
            self.view.selection = change["new"]

    def _share_selection(self) -> None:
        view = self.view
        self._inspector._pick(view.selection, view.output, view.edge, view.group)
        if "Layers" in self._panels:
            self._panels["Layers"].selection = view.selection
        self._toolbar.update(self.view._selected())
        self.selection = view.selection

    def _picked(self, _: object) -> None:
        if self._linking:
            return
        self._share_selection()
        # An edit can change the selection too. Only a selection by the user opens the inspector.
        if self._revision == self._session._graph.revision and (self.view.selection or self.view.edge):
            if self._shown_tab != "Layers":
                self._show_tab("Inspector")
            if self._status._message and self._status._message.tone != "warning":
                self._report(None)

    # The side panel

    def _panel(self, title: str, **traits: Any) -> Any:
        if title not in self._panels:
            kind = _TABS[title]
            if self._session._history.view_only and kind not in (Inspector, LayersPanel):
                kind = _ViewOnly
            self._panels[title] = kind(self._session, _host=self._host, layout=self._shared_layout, **traits)
        return self._panels[title]

    @property
    def _inspector(self) -> Inspector:
        return self._panel("Inspector")

    def _stub_label(self, ref: TensorRef) -> str | None:
        return self.view._view_state.stub_labels.get(ref)

    @property
    def _shown_tab(self) -> str:
        return list(_TABS)[self._tabs.selected_index or 0]

    def _show_tab(self, title: str) -> None:
        self._tabs.selected_index = list(_TABS).index(title)

    def _tab_changed(self, _: object) -> None:
        index = self._tabs.selected_index or 0
        with between_edits(self._session):
            shown = self._panel(self._shown_tab)
            self._tabs._dom_classes = ["glp-side", *["glp-broad"] * isinstance(shown, LayersPanel)]
            if isinstance(shown, LayersPanel):
                shown.selection = self.view.selection
                shown._turn_to_selection()
                self._share_measured()
            if index:
                self._pages[index].children = [shown]
            for panel in self._panels.values():
                panel._hidden = panel is not shown

    # Commands

    def _attempt(self, action: Callable[[], object]) -> None:
        def execute() -> object:
            try:
                result = action()
            except EditError as error:
                if error.code != "ambiguous_keep" or not self.view.selection:
                    raise
                self._open(edit.remove(self.view._selected()))
                return Message("warning", error._message({"keep": "Choose one."}))
            if isinstance(result, Form):
                self._open(result)
            return result

        self._report(run_action(self._session, execute))

    def _report(self, message: Message | None) -> None:
        before = self._status._message
        self._status._show_message(message)
        if (message and message.nodes) or (before and before.nodes):
            self.view.highlight(message.nodes if message else ())
        if message and message.reveal and message.nodes:
            self.view.reveal(message.nodes[0])
        if message and message.colours is not None:
            self._show_values(message.colours)
        if message and message.tab:
            self._show_tab(message.tab)

    def _open(self, form: Form) -> None:
        self._inspector._open(form)
        self._show_tab("Inspector")

    def _execute(self, command: Command, selection: Selection) -> object:
        result = command.run(selection)
        if command.tab:
            self._show_tab(command.tab)
        return result

    def _pressed(self, label: str) -> None:
        def execute() -> object:
            selection = self.view._selected()
            found = [each for each in available(selection, Place.TOOLBAR) if each.label == label]
            return self._execute(found[0], selection) if found else None

        self._attempt(execute)

    def _menu(self, on: str) -> list[MenuItem]:
        selection = Selection(self._session) if on == "canvas" else self.view._selected()
        found = available(selection, Place.MENU)
        return [
            MenuItem(each.label, partial(self._execute, each, selection), each.keys, each.submenu)
            for each in found
        ]

    # Colours

    def _colour(self, change: Any) -> None:
        colouring, view, session = change["new"], self.view, self._session
        if colouring == self._colouring() or self._toolbar.updating:
            return

        def apply() -> Message | None:
            if colouring == VALUES:
                view.colour_by = view._values
                return None
            with view.hold_trait_notifications():
                view.colour_by, view.show_trainable = (
                    "family" if colouring == TRAINING else colouring,
                    colouring == TRAINING,
                )
            revision, progress = session._graph.revision, self._status._progress
            needed = "time" if colouring == "runtime precision" else colouring
            if needed not in ("error", "time") or self._measured.get(needed) == revision:
                return None
            if needed == "time":
                return last_inputs.profile(session, progress=progress)
            if self._comparison[1] != revision:
                return last_inputs.compare(session, progress=progress)
            self._measure_errors()
            return Message("good", "The errors are those of the comparison in the Compare tab.")

        self._attempt(apply)

    def _show_values(self, values: Colouring) -> None:
        # A trait ignores a value that equals its last one, but the title or the model may differ.
        with self.view.hold_sync():
            self.view.colour_by = "family"
            self.view.colour_by = values

    def _share_measured(self, _: object = None) -> None:
        if self._shown_tab == "Layers":
            self._panel("Layers")._show_measured(self.view._measured_by_node())

    def _colouring(self) -> str:
        view = self.view
        if not isinstance(view.colour_by, str):
            return VALUES
        return TRAINING if view.show_trainable and view.colour_by == "family" else view.colour_by

    def _show_colouring(self, _: object) -> None:
        self._toolbar.show_colouring(self._colouring())

    def _ran(self, result: Any) -> None:
        revision = self._session._graph.revision
        if type(result) in PAGES and "Compare" not in self._panels:
            panel = self._panel("Compare")
            panel._hidden = True
            panel._ran(result)
        if isinstance(result, Profile):
            self.view.measured("runtime precision", result.precisions)
            self.view.measured("time", dict(result), fused=set(result.fused))
            self._measured["time"] = revision
        elif isinstance(result, Comparison):
            self._comparison = (result, revision)
            self._measured.pop("error", None)
            if self.view.colour_by == "error":
                self._attempt(self._measure_errors)

    def _measure_errors(self) -> None:
        comparison, revision = self._comparison
        assert comparison is not None
        self.view.measured("error", node_errors(comparison, self._status._progress))
        self._measured["error"] = revision
