"""The commands that change precision and prepare for deployment."""

from graphlab.widgets.commands.command import Command

COMMANDS: tuple[Command, ...] = ()
