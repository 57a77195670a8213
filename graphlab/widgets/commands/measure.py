"""The commands that measure the model."""

from graphlab.widgets.commands.command import Command

COMMANDS: tuple[Command, ...] = ()
