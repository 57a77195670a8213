"""The commands that measure the model."""

from graphlab.widgets.commands.command import RARE, Command
from graphlab.widgets.forms import measure

COMMANDS: tuple[Command, ...] = (
    Command(
        "Try removing each…",
        "Score the model without each selected node, or without each of a type",
        lambda s: s.is_operators and s.in_main_graph,
        measure.try_removing,
        RARE,
        heading="Measure",
    ),
)
