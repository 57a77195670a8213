"""The commands for deploy."""

from graphlab.widgets.commands.command import Command

COMMANDS: tuple[Command, ...] = ()
