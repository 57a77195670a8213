"""`LayersPanel`: a table of the operators, to sort and filter."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from graphlab.analysis.summary import LayerRow, layer_rows
from graphlab.layout.search import _matcher
from graphlab.layout.style.section_titles import module_of
from graphlab.opset.dtypes import format_shape
from graphlab.text import format_bytes, format_count, plural
from graphlab.widgets.colouring import Colouring
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.vdom import REDRAW, Element, body, button, link, muted, tag

_PAGE = 100
"""Only one page of rows is sent, so the browser's work does not grow with the model."""
_MEASURED = "measured"
_COLUMNS: dict[str, tuple[str, Callable[[Any], str] | None]] = {
    "name": ("Name", None),
    "type": ("Type", None),
    "shape": ("Shape", format_shape),
    "parameters": ("Params", format_count),
    "weight_bytes": ("Bytes", format_bytes),
    "multiply_adds": ("MACs", format_count),
}
"""From a record's key to its heading and, unless it is text, its formatter. Shapes sort by size."""


class LayersPanel(Panel):
    """Lists each operator with its shape, parameters, bytes and multiply-adds, and what was last measured.

    A click on a heading sorts, and a click on a row sets `selection`, which can be linked to a `GraphView`'s.

    >>> from graphlab.widgets import LayersPanel
    >>> panel = LayersPanel(gl.example())
    """

    def _init_state(self) -> None:
        self._sort: tuple[str, bool] | None = None
        """The column, and whether the largest comes first. None is the order of execution."""
        self._page = 0
        self._measured: Colouring | None = None
        self._listed: tuple[object, list[LayerRow]] = (None, [])

    def _show_measured(self, measured: Colouring | None) -> None:
        """`measured` is keyed by node names."""
        self._measured, self._listed = measured, (None, [])
        if not measured and self._sort and self._sort[0] == _MEASURED:
            self._sort = None
        self._refresh()

    def _selected(self, change: object) -> None:
        if not self._hidden:
            self._turn_to_selection()
        super()._selected(change)

    def _turn_to_selection(self) -> None:
        selected = set(self.selection)
        pages = {at // _PAGE for at, row in enumerate(self._rows()) if row.name in selected}
        if pages and self._page not in pages:
            self._page = min(pages)

    def _rows(self) -> list[LayerRow]:
        query = self._values.get("filter", "").strip().lower()
        key = (self._graph.revision, query, self._sort)
        if key != self._listed[0]:
            rows = layer_rows(self._graph)
            if query:
                matches = _matcher(query)
                rows = [row for row in rows if matches(f"{row.name} {row.type} {row.scope}".lower())]
            if self._sort:
                rows = self._sorted(rows, *self._sort)
            if isinstance(self._listed[0], tuple) and self._listed[0][1:] != key[1:]:
                self._page = 0
            self._listed = (key, rows)
        return self._listed[1]

    def _value(self, row: LayerRow, column: str) -> Any:
        return (
            self._measured.get(row.name) if column == _MEASURED and self._measured else getattr(row, column)
        )

    def _sorted(self, rows: list[LayerRow], column: str, descending: bool) -> list[LayerRow]:
        """Rows without a value come last, in either direction. A NaN counts as the largest number."""

        def key(row: LayerRow) -> Any:
            value = self._value(row, column)
            if column == "shape":
                return math.prod(axis or 1 for axis in value)
            return math.inf if value != value else value

        known = [row for row in rows if self._value(row, column) is not None]
        return sorted(known, key=key, reverse=descending) + [
            r for r in rows if self._value(r, column) is None
        ]

    def _sort_by(self, column: str, numeric: bool) -> None:
        """The first click puts the largest number first, the second reverses, and the third stops sorting."""
        cycle = [(column, numeric), (column, not numeric), None]
        self._sort = cycle[cycle.index(self._sort) + 1] if self._sort in cycle[:2] else cycle[0]

    def _draw(self) -> list[Any]:
        rows, columns = self._rows(), dict(_COLUMNS)
        if measured := self._measured:
            columns[_MEASURED] = (measured.title, measured.text)
        self._page = min(self._page, max(len(rows) - 1, 0) // _PAGE)
        start, selected = self._page * _PAGE, set(self.selection)
        shown = rows[start : start + _PAGE]
        first = next((row for row in shown if row.name in selected), None)

        def heading(column: str) -> Element:
            title, numeric = columns[column][0], columns[column][1] is not None
            order = (
                self._sort and self._sort[0] == column and ("descending" if self._sort[1] else "ascending")
            )
            sort = link(
                title, partial(self._sort_by, column, numeric), aria_label=f"Sort by {title}", title=title
            )
            return tag("th", sort, aria_sort=order or None, style=column)

        def cell(row: LayerRow, column: str) -> Element:
            value, text, name = self._value(row, column), columns[column][1], row.name
            if column == "name":
                # The rest of a name from PyTorch is the operator's type, which has its own column.
                label = tag("bdi", module_of(name) or name)
                select = tag(
                    "button",
                    label,
                    type="button",
                    aria_label=name,
                    title=name,
                    action=lambda _: self._select([name]),
                )
                return tag("td", select, style=column)
            empty = value is None or (value == 0 and column != _MEASURED)
            return tag("td", "" if empty else text(value) if text else value, style=column)

        def line(row: LayerRow) -> Element:
            cells = (cell(row, column) for column in columns)
            state: dict[str, Any] = {
                "aria_selected": row.name in selected,
                "aria_current": row is first or None,
            }
            return tag("tr", cells, key=row.name, **state)

        field = tag(
            "input", type="search", name="filter", aria_label="Filter", placeholder="Filter", live=REDRAW
        )
        table = tag("table", tag("thead", tag("tr", map(heading, columns))), tag("tbody", map(line, shown)))
        select_all = bool(rows and self._values.get("filter", "").strip()) and button(
            "Select all", lambda: self._select([row.name for row in self._rows()])
        )
        pager = self._pager(start, len(rows))
        return [
            tag("form", field, select_all, pager, style="table-bar", action=lambda _: None),
            body(
                tag("div", table, not rows and muted("No layer matches."), style="layers"),
                key=f"{start} {self._sort}",
            ),
        ]

    def _pager(self, start: int, count: int) -> list[Element]:
        if count <= _PAGE:
            return [muted(plural(count, "layer"))]

        def turn(label: str, page: int) -> Element:
            beyond = not 0 <= page * _PAGE < count
            return button(label, partial(setattr, self, "_page", page), disabled=beyond)

        place = f"{start + 1:,} to {min(start + _PAGE, count):,} of {count:,}"
        return [muted(place), turn("Previous", self._page - 1), turn("Next", self._page + 1)]
