"""The commands that change blocks, channels and normalizations."""

from graphlab.widgets.commands.command import Command

COMMANDS: tuple[Command, ...] = ()
