"""The commands that change blocks, channels and normalizations."""

from functools import partial

from graphlab.widgets.commands.command import RARE, Command
from graphlab.widgets.forms import prune, surgery

_command = partial(Command, places=RARE, heading="Surgery")

COMMANDS: tuple[Command, ...] = (
    _command(
        "Find all like this…",
        "Outline every place with the same operators and wiring, and replace them all",
        lambda s: s.is_operators,
        surgery.find_all,
    ),
    _command("Prune…", "Remove output channels, and all that is coupled", prune.has_layers, prune.prune),
    _command(
        "Fuse normalization",
        "Make each decomposed normalization one operator, and fold batch norms into weights",
        surgery.can_fuse,
        surgery.fuse_normalization,
    ),
    _command(
        "Add batch norm…",
        "Put a batch norm after this, with the statistics of a data set",
        lambda s: s.is_operators and s.in_main_graph,
        surgery.add_batch_norm,
    ),
    _command(
        "Reinitialize…",
        "Draw fresh weights",
        lambda s: s.is_nodes and not s.frozen and (s.has_float_constants or s.op_type == "Constant"),
        surgery.reinitialize,
    ),
)
