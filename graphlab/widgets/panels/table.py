"""A small table: a name in the first column, and numbers in the others."""

from collections.abc import Iterable, Sequence
from typing import Any

from graphlab.widgets.vdom import Element, tag


def table(label: str, headings: Sequence[Any], rows: Iterable[Sequence[Any]]) -> Element:
    head = tag("thead", tag("tr", (tag("th", each) for each in headings)))
    lines = (tag("tr", (tag("td", cell) for cell in row)) for row in rows)
    return tag("table", headings and head, tag("tbody", lines), style="numbers", aria_label=label)
