"""`GraphView`, the canvas widget. The browser only draws and reports events."""

import json
import threading
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anywidget
import ipywidgets
import traitlets

from graphlab.errors import GraphlabError, GraphlabWarning
from graphlab.graph import lookup
from graphlab.graph.garbage import gc_paused
from graphlab.graph.names import is_node
from graphlab.layout.render.svg import thumbnail
from graphlab.layout.scene import id_of
from graphlab.layout.style.color_by import named_values
from graphlab.layout.view_state import ViewState
from graphlab.text import format_time
from graphlab.widgets.canvas import commands, overlays
from graphlab.widgets.canvas.changes import Snapshot
from graphlab.widgets.canvas.commands import Edge, MenuItem
from graphlab.widgets.canvas.events import EventHandler
from graphlab.widgets.cell_output import display_with_picture
from graphlab.widgets.colouring import Colouring
from graphlab.widgets.panels.panel import require_session
from graphlab.widgets.selection import Selection, node_names

if TYPE_CHECKING:
    from graphlab.session import Session

__all__ = ["Edge", "GraphView", "MenuItem"]

_STATIC = Path(__file__).parents[1] / "static"
MAX_REVEALED = 12
"""A larger selection from Python expands no group. The groups that contain it are marked instead."""


class GraphView(anywidget.AnyWidget):
    """Shows a session's graph, to pan, search, collapse and edit. It follows edits from code and the mouse.

    `selection` is a list of node names, which `ipywidgets.link` can join to an `Inspector`. `colour_by`
    is one of `COLOURINGS`, or a mapping from node, block or scope names to numbers. `show_trainable` marks
    the weights that `to_torch` would train.

    >>> from graphlab.widgets import GraphView
    >>> s = gl.example()
    >>> view = GraphView(s, colour_by="weight bytes")
    >>> view.selection = ["relu1"]
    >>> s.remove("relu1")
    >>> view.selection
    []
    >>> view.close()
    """

    _esm = (_STATIC / "canvas.js").read_text("utf-8")
    _css = (_STATIC / "theme.css").read_text("utf-8") + (_STATIC / "canvas.css").read_text("utf-8")

    COLOURINGS = overlays.COLOURINGS

    selection = traitlets.List(traitlets.Unicode())
    group = traitlets.Unicode(None, allow_none=True)
    """The title of the group that the selection consists of."""
    output = traitlets.Unicode(None, allow_none=True)
    """The model output whose box was clicked."""
    edge = traitlets.Instance(Edge, allow_none=True)
    colour_by = traitlets.Union(
        [traitlets.Enum(COLOURINGS), traitlets.Instance(Mapping)], default_value="family"
    )
    show_trainable = traitlets.Bool(False)
    hide_shapes = traitlets.Bool(None, allow_none=True)
    """Whether shape arithmetic is hidden. None leaves the choice to the first view."""
    on_page = traitlets.Bool(True)
    """False once the last output that showed this view is gone. It then stops following the session."""

    _last_measured = traitlets.Tuple((0, ""))
    """A serial, and "error", "time", or "values" for a mapping. It is "" once an edit has outdated them."""

    # These are JSON strings, because ipywidgets would search every list and dict for binary buffers.
    _scene = traitlets.Unicode().tag(sync=True)
    _marks = traitlets.Unicode().tag(sync=True)
    _hits = traitlets.Dict().tag(sync=True)
    _menu: traitlets.Dict = traitlets.Dict().tag(sync=True)
    _notice = traitlets.Tuple((0, "")).tag(sync=True)
    _pointed = traitlets.Tuple((0, "")).tag(sync=True)
    _answered = traitlets.Unicode().tag(sync=True)

    def __init__(self, session: "Session", *, _empty: bool = False, **traits: Any) -> None:
        """An `_empty` view has no scene until it is first used. The browser can then start on the rest."""
        require_session(session, self)
        self._session = session
        self.attempt: Callable[[Callable[[], object]], None] = self._attempt
        """Runs each edit made on the canvas. An editor replaces it, to show errors in its own way."""
        self.menu: Callable[[str], list[MenuItem]] = self.default_menu
        """Gives the context menu for "nodes", "edge" or "canvas"."""
        self._followers: Sequence[ipywidgets.Widget] = ()
        """Other widgets that an event may change. Their messages are sent after that of the canvas."""
        self._snapshot = Snapshot(session._graph)
        self._serial = 0
        self._changed: list[str] = []
        self._highlighted: list[str] = []
        self._values: Mapping[str, float] = {}
        """The last mapping that `colour_by` was given."""
        self._values_revision = 0
        self._values_overlay: tuple[int, overlays.Overlay] = (0, {})
        self._measurements: dict[str, overlays.Measurement] = {}
        self._focus: tuple[int, list[str], bool] = (0, [], False)
        self._output_box: str | None = None
        self._wire: int | None = None
        self._setting_selection = False
        self._depth = 0
        self._painted = threading.Event()
        self._redraw = True
        self._stop_following: Callable[[], None] | None = None
        late = {key: traits.pop(key) for key in ("selection", "colour_by", "show_trainable") if key in traits}
        super().__init__(**traits)
        self.observe(self._on_selection, "selection")
        self.observe(self._on_style, ["colour_by", "show_trainable"])
        self.observe(self._on_hide_shapes, "hide_shapes")
        self.observe(self._follow, "on_page")
        self._events = EventHandler(self)
        self.on_msg(self._events.receive)
        self._follow()
        if not _empty:
            self._refresh()
        for name, value in late.items():
            setattr(self, name, value)

    @cached_property
    def _view_state(self) -> ViewState:
        state = ViewState(self._session._graph, self._session._normalizations.all())
        if self.hide_shapes is not None:
            state.hide_shapes = self.hide_shapes
        return state

    def reveal(self, *nodes: lookup.Target) -> None:
        """Expand the groups that contain these nodes, and centre the view on them."""
        with self._updating():
            self._scroll_to([lookup.node(self._session._graph, node).name for node in nodes], centre=True)

    def expand_all(self) -> None:
        """Expand every group."""
        with self._updating(redraw=True):
            self._view_state.expand_all()

    def collapse_all(self) -> None:
        """Collapse to the overview. If the overview is already shown, collapse every group."""
        with self._updating(redraw=True):
            self._view_state.collapse_all()

    unfold_all, fold_all = expand_all, collapse_all  # The names in earlier releases.

    def measured(self, kind: str, values: Mapping[str, Any], fused: Collection[str] = ()) -> None:
        """Give each node's `"error"`, `"time"` in seconds, or `"runtime precision"`, until the next edit."""
        with self._updating():
            self._measurements[kind] = overlays.Measurement(dict(values), set(fused))
        if kind in ("error", "time"):
            self._announce(kind)

    def highlight(self, names: Sequence[str]) -> None:
        """Outline these nodes without selecting them, until the next edit or highlight."""
        with self._updating():
            self._highlighted = [name for name in names if is_node(self._session._graph, name)]

    def notify(self, text: str) -> None:
        """Show a message over the canvas, until the next click or key."""
        self._notice = (self._notice[0] + 1, text)

    def picture(self) -> str:
        """A small SVG of the start of the graph, for where widgets do not run."""
        self._refresh()
        return thumbnail(self._drawn)

    def remove_selection(self) -> None:
        """Remove a connected selection as one subgraph, and any other selection node by node."""
        commands.remove(self._selected())

    def default_menu(self, on: str) -> list[MenuItem]:
        return commands.default_menu(Selection(self._session) if on == "canvas" else self._selected())

    def _selected(self) -> Selection:
        return Selection(self._session, self.selection, self.output, self.edge, self.group)

    def close(self) -> None:
        if getattr(self, "_stop_following", None):
            self.on_page = False
        super().close()

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        return data | {"image/svg+xml": self.picture(), "text/plain": "GraphView"}, metadata

    def __repr__(self) -> str:
        return f"<GraphView of {self._session._name!r}>"

    def _ipython_display_(self) -> None:
        display_with_picture(self, self.picture, self._painted)

    def _attempt(self, action: Callable[[], object]) -> None:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", GraphlabWarning)
            try:
                action()
            except GraphlabError as error:
                self.notify(str(error))
                return
        if messages := [str(each.message) for each in caught if issubclass(each.category, GraphlabWarning)]:
            self.notify(" ".join(messages))

    @traitlets.validate("selection")
    def _as_node_names(self, proposal: Any) -> list[str]:
        return node_names(self._session._graph, proposal["value"])

    @traitlets.validate("colour_by")
    def _check_values(self, proposal: Any) -> Any:
        if isinstance(values := proposal["value"], Mapping) and values is not self._values:
            named_values(self._session._graph, values)
        return values

    def _follow(self, _: object = None) -> None:
        if self._stop_following:
            self._stop_following()
        self._stop_following = self._session._history.observe(self._refresh) if self.on_page else None
        if self.on_page and self._snapshot.stale:
            self._refresh()

    def _refresh(self) -> None:
        with self._updating():
            pass

    def _on_style(self, change: Any) -> None:
        if isinstance(change["new"], Mapping) and change["new"] is not self._values:
            self._values, self._values_revision = change["new"], self._session._graph.revision
            self._values_overlay = (0, {})
        self._refresh()
        if change["new"] is self._values and self._values_revision == self._session._graph.revision:
            self._announce("values")

    def _on_hide_shapes(self, change: Any) -> None:
        if change["new"] not in (None, self._view_state.hide_shapes):
            self._view_state.hide_shapes = change["new"]
            self._redraw = True
            self._refresh()

    def _announce(self, kind: str) -> None:
        self._last_measured = (self._last_measured[0] + 1, kind)

    def _measured_by_node(self) -> Colouring | None:
        kind = self._last_measured[1]
        if kind == "values":
            return overlays.by_node(self._session._graph, self._values)
        if kind not in self._measurements:
            return None
        values = self._measurements[kind].values
        return Colouring(values, "Time", format_time) if kind == "time" else Colouring(values, "Error")

    def _on_selection(self, _: object) -> None:
        if self._setting_selection:
            return
        with self._updating():
            self._set_selection(self.selection)
            if self.group is not None or len(self.selection) <= MAX_REVEALED:
                self._scroll_to(self.selection, centre=False)

    def _set_selection(
        self, names: list[str], output: tuple[str, str] | None = None, edge: tuple[int, Edge] | None = None
    ) -> None:
        """Set all traits of the selection before any observer is notified."""
        group = overlays.exact_group(self._view_state, names)
        self._output_box, self._wire = output[0] if output else None, edge[0] if edge else None
        self._setting_selection = True
        try:
            with self.hold_trait_notifications():
                self.group = self._view_state.labels.heading(group)[0] if group else None
                self.output = output[1] if output else None
                self.edge = edge[1] if edge else None
                self.selection = names
        finally:
            self._setting_selection = False

    def _scroll_to(self, names: list[str], *, centre: bool) -> None:
        state = self._view_state
        group = overlays.exact_group(state, names)
        self._redraw |= state.expand_ancestors(group) if group else state.expand_to(names)
        self.hide_shapes = state.hide_shapes
        self._focus = (self._focus[0] + 1, names, centre)

    @contextmanager
    def _updating(self, *, redraw: bool = False) -> Iterator[None]:
        """Synchronize with the model first, and send all changes in one message at the end."""
        # JupyterLab delivers events on a separate thread, while a cell may be editing.
        with self._session._history._lock, self.hold_sync(), gc_paused():
            self._depth += 1
            self._redraw |= redraw
            try:
                if self._snapshot.stale:
                    self._sync_with_model()
                yield
            finally:
                self._depth -= 1
                if not self._depth:
                    if self._redraw:
                        self._scene = self._new_scene()
                    self._marks = self._new_marks()

    def _sync_with_model(self) -> None:
        graph = self._session._graph
        if self._snapshot.revision != graph.revision:
            self._measurements.clear()
            self._highlighted = []
            self._announce("")
        self._view_state.update(self._session._normalizations.all())
        inputs = self._snapshot.new_inputs()
        (self._changed, renamed), self._snapshot = self._snapshot.changes(), Snapshot(graph)
        self._redraw = True
        kept = [now for name in self.selection if is_node(graph, now := renamed.get(name, name))]
        self._set_selection(kept)
        self.hide_shapes = self._view_state.hide_shapes
        self._events.search_again()
        detached = [*inputs, *(name for name in self._changed if name in graph.dangling)]
        shown = [name for name in detached if name in self._view_state.tree.group_of]
        self._focus = (self._focus[0] + bool(shown), shown[:1], False)

    def _new_scene(self) -> str:
        if self._wire is not None:
            self._set_selection([])
        self._redraw = False
        self._serial += 1
        self._drawn = self._view_state.scene() | {"serial": self._serial}
        return json.dumps(self._drawn, separators=(",", ":"))

    def _overlay(self) -> overlays.Overlay | None:
        state, colour_by = self._view_state, self.colour_by
        if isinstance(colour_by, str):
            return overlays.overlay(self._session, state, colour_by, self._measurements.get(colour_by))
        # Each click draws the marks again, and resolving thousands of names is slow.
        if self._values_overlay[0] != self._serial:
            edited = self._values_revision != state.graph.revision
            self._values_overlay = (self._serial, overlays.of_values(state, colour_by, edited=edited))
        return self._values_overlay[1]

    def _new_marks(self) -> str:
        state, (serial, names, centre) = self._view_state, self._focus
        group = overlays.exact_group(state, names)
        focused = [group] if group else state.boxes(names)
        marks = overlays.selection_marks(state, [] if self._output_box else self.selection) | {
            "changed": [id_of(box) for box in state.boxes(self._changed)],
            "highlighted": [id_of(box) for box in state.boxes(self._highlighted)],
            "wire": self._wire,
            "trainable": overlays.training_marks(state) if self.show_trainable else None,
            "overlay": self._overlay(),
            "focus": {"serial": serial, "ids": [id_of(item) for item in focused], "centre": centre},
        }
        if self._output_box:
            marks["selected"] = [f"n{self._output_box}"]
        return json.dumps(marks, separators=(",", ":"))
