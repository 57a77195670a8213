"""The commands for metadata."""

from graphlab.widgets.commands.command import RARE, Command
from graphlab.widgets.forms import metadata

COMMANDS: tuple[Command, ...] = (
    Command(
        "Edit labels…",
        "Name the classes",
        lambda s: s.is_empty or s.output is not None,
        metadata.labels,
        RARE,
        heading="Metadata",
    ),
    Command(
        "Edit metadata…",
        "Add, change or delete a key",
        lambda s: s.is_empty,
        metadata.edit,
        RARE,
        heading="Metadata",
    ),
)
