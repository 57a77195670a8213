"""The table of commands behind the toolbar, the inspector and the context menu.

To add a command, add a row to the `COMMANDS` of its subject. If it needs arguments, its `run` is a function
in `forms/` that takes the `Selection` and returns a `Form`.
"""

from graphlab.widgets.commands import deploy, edits, measure, metadata, precision, surgery, text
from graphlab.widgets.commands.command import Command, Place
from graphlab.widgets.selection import Selection

__all__ = ["COMMANDS", "Command", "Place", "available"]

COMMANDS = tuple(
    command
    for subject in (edits, surgery, precision, measure, deploy, metadata, text)
    for command in subject.COMMANDS
)


def available(selection: Selection, places: Place) -> list[Command]:
    """The commands for any of `places` that apply to the selection, in the order of the table."""
    if selection.session._history.view_only:
        return []
    if Place.MENU in places and selection.is_empty:
        places |= Place.BACKGROUND
    return [each for each in COMMANDS if each.places & places and each.when(selection)]
