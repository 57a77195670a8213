"""The commands that prepare the model for an application and a device."""

from graphlab.widgets.commands.command import RARE, Command
from graphlab.widgets.forms import deploy

_HINT = "Make an input take the application's type, layout, colour order and size"

COMMANDS: tuple[Command, ...] = (
    Command("Add preprocessing…", _HINT, lambda s: s.is_input, deploy.add_preprocessing),
    Command(
        "Add preprocessing…",
        _HINT,
        lambda s: s.is_empty and s.graph.parameters,
        deploy.add_preprocessing,
        RARE,
        heading="Deploy",
    ),
    Command(
        "Check a device…",
        "Find the nodes that a device cannot compile",
        lambda s: s.is_empty,
        deploy.check_device,
        RARE,
        heading="Deploy",
    ),
)
