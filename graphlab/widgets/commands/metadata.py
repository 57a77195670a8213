"""The commands for metadata."""

from graphlab.widgets.commands.command import Command

COMMANDS: tuple[Command, ...] = ()
