"""`Command`: one row of the table of commands."""

from collections.abc import Callable
from enum import Flag, auto
from typing import NamedTuple

from graphlab.widgets.selection import Selection


class Place(Flag):
    TOOLBAR = auto()
    INSPECTOR = auto()
    MORE = auto()
    """The inspector and the context menu have the command behind "More"."""
    MENU = auto()
    BACKGROUND = auto()
    """The context menu, but only while nothing is selected."""
    VIEW = auto()
    """The context menu of a `GraphView` without an editor has it too. Such a view cannot open a form."""


USUAL = Place.INSPECTOR | Place.MENU
RARE = USUAL | Place.MORE


class Command(NamedTuple):
    label: str
    hint: str | Callable[[Selection], str]
    when: Callable[[Selection], object]
    """Whether the command applies to the selection."""
    run: Callable[[Selection], object]
    """Makes the edit and may return a `Message`, or returns the `Form` that makes the edit."""
    places: Place = USUAL
    keys: str = ""
    tab: str = ""
    """The tab of the side panel to show afterwards."""
    icon: str = ""
    """The CSS classes of the toolbar button."""
    disabled_hint: str = "Select a node first"
    replaces: str = ""
    """The label of the command whose toolbar button this one uses."""
    heading: str = "Edit"
    """Its heading among the rare commands."""

    @property
    def submenu(self) -> str:
        return self.heading if Place.MORE in self.places else ""

    def tooltip(self, selection: Selection) -> str:
        return self.hint if isinstance(self.hint, str) else self.hint(selection)
