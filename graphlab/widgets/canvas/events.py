"""Handles the requests that `widgets/src/kernel.ts` lists."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from graphlab.graph.graph import TensorRef
from graphlab.graph.handles import Subgraph
from graphlab.graph.names import output_name
from graphlab.layout.groups.group import Group
from graphlab.layout.search import hit_label, hits
from graphlab.layout.view_state import ViewState
from graphlab.widgets.canvas import commands
from graphlab.widgets.canvas.commands import MenuItem
from graphlab.widgets.forms.parse import operand_text

if TYPE_CHECKING:
    from graphlab.widgets.canvas.view import GraphView

LISTED_HITS = 40


class EventHandler:
    """The browser may still show an older scene, so a request about a removed item is ignored."""

    def __init__(self, view: "GraphView") -> None:
        self.view, self.session, self.graph = view, view._session, view._session._graph
        self._pages: set[str] = set()
        self._menu_items: list[MenuItem] = []

    @property
    def state(self) -> ViewState:
        return self.view._view_state

    def receive(self, _: object, request: dict[str, Any], __: object) -> None:
        view, kind, ticket = self.view, request.pop("kind"), request.pop("ticket", None)
        if kind in ("shown", "removed"):
            (self._pages.add if kind == "shown" else self._pages.discard)(request["view"])
            view.on_page = bool(self._pages)
            return
        if kind == "painted":
            view._painted.set()
            return
        with ExitStack() as held:
            # The widget that is held last sends its changes first.
            for widget in (*view._followers, view):
                held.enter_context(widget.hold_sync())
            try:
                if self.session._history._transaction is not None:
                    view.notify("A running cell is editing the model. Try again when it has finished.")
                    return
                with view._updating():
                    edit = getattr(self, f"on_{kind}")(**request)
                if edit:
                    view.attempt(edit)
            except Exception as error:
                # An exception in a widget's callback is not shown on the page.
                view.notify(f"Something went wrong in graphlab: {error!r}")
                raise
            finally:
                view._answered = ticket

    def on_delete(self) -> object:
        return self.view.remove_selection if self.view.selection else None

    def on_undo(self) -> object:
        return self.session.undo

    def on_redo(self) -> object:
        return self.session.redo

    def on_connect(self, source: list[Any], target: list[Any]) -> object:
        if source[0] not in self.graph.records or target[0] not in self.graph.records:
            return None
        return lambda: commands.connect(self.session, source[0], source[1], target[0], target[1])

    def on_open_menu(self, on: str, serial: int) -> None:
        self._menu_items = self.view.menu(on)
        items = [(item.label, item.keys, item.submenu) for item in self._menu_items]
        self.view._menu = {"serial": serial, "items": items}

    def on_menu(self, label: str) -> object:
        return next((item.action for item in self._menu_items if item.label == label), None)

    def on_expand_all(self) -> None:
        self.view.expand_all()

    def on_collapse_all(self) -> None:
        self.view.collapse_all()

    def on_toggle(self, id: str) -> None:
        self.state.toggle(id)
        self.view._redraw = True

    def on_hide_shapes(self, hidden: bool) -> None:
        self.view.hide_shapes = hidden

    def on_select(self, ids: list[str], mode: str) -> None:
        names, output = [], None
        for key in ids:
            if group := self.state.tree.groups.get(key):
                names += self.state.nodes(group)
            elif (record := self.graph.records.get(key[1:])) and record.type == "Result":
                names.append(record.sources[0][0])
                if record.parent is None and mode == "only":
                    output = (record.name, output_name(self.graph, record.name))
            elif record:
                names.append(record.name)
        kept = [] if mode == "only" else self.view.selection
        dropped = set(names) if mode == "toggle" and set(kept).issuperset(names) else set()
        selection = [name for name in dict.fromkeys(kept + names) if name not in dropped]
        self.view._set_selection(selection, output)

    def on_pick(self, serial: int, wire: int) -> None:
        current = serial == self.view._serial and not self.view._redraw
        edge = commands.edge_of(self.graph, self.state.wires[wire]) if current else None
        self.view._set_selection([], edge=(wire, edge) if edge else None)

    def on_point(self, serial: int, at: str | int | None) -> None:
        """Send the tensor name of a box or wire to a form field. The selection does not change."""
        refs: list[TensorRef] = []
        if isinstance(at, int):
            refs = [self.state.wires[at].tensor] if serial == self.view._serial else []
        elif at and (group := self.state.tree.groups.get(at)):
            refs = [each._ref for each in Subgraph(self.graph, self.state.nodes(group)).outputs]
        elif at and (record := self.graph.records.get(at[1:])):
            refs = record.sources if record.type in ("Result", "Assign") else self.graph.outputs(record.name)
        self.view._pointed = (self.view._pointed[0] + 1, operand_text(self.graph, refs[0]) if refs else "")

    def _nodes_of(self, hit: str | Group) -> list[str]:
        return self.state.nodes(hit) if isinstance(hit, Group) else [hit]

    def on_search(self, query: str, index: int | None) -> None:
        found = hits(self.state, query)
        at = index % len(found) if found and index is not None else -1
        if at >= 0:
            self.view._set_selection(self._nodes_of(found[at]))
            self.view._scroll_to(self.view.selection, centre=True)
        self._list_hits(query, found, at)

    def search_again(self) -> None:
        """Update the search results after an edit. The selection does not change."""
        if query := self.view._hits.get("query"):
            found = hits(self.state, query)
            chosen = (at for at, hit in enumerate(found) if self._nodes_of(hit) == self.view.selection)
            self._list_hits(query, found, next(chosen, -1))

    def _list_hits(self, query: str, found: list[str | Group], at: int) -> None:
        def category(hit: str | Group) -> str:
            return "group" if isinstance(hit, Group) else self.state.labels.category(hit)

        first = [(*hit_label(self.state, hit), category(hit)) for hit in found[:LISTED_HITS]]
        self.view._hits = {"query": query, "count": len(found), "index": at, "first": first}
