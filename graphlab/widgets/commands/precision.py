"""The commands that change precision and prepare for deployment."""

from functools import partial

from graphlab.precision.stored import quantized_layers
from graphlab.widgets.commands.command import RARE, Command
from graphlab.widgets.forms import precision
from graphlab.widgets.selection import Selection

_command = partial(Command, places=RARE, heading="Precision")


def _can_quantize(selection: Selection) -> bool:
    graph = selection.graph
    applies = selection.is_empty or selection.is_operators
    return applies and not graph.cached("has quantizers", lambda: precision.has_quantizers(graph))


def _has_quantized_layers(selection: Selection) -> bool:
    graph = selection.graph
    applies = selection.is_empty or selection.is_operators
    return applies and graph.cached("has quantized layers", lambda: bool(quantized_layers(graph)))


COMMANDS: tuple[Command, ...] = (
    _command("Quantize…", "INT8 weights and activations, through NNCF", _can_quantize, precision.quantize),
    _command(
        "Set precision…",
        "Compress the weights, or return to FP32",
        lambda s: s.is_empty or (s.is_nodes and not s.is_input),
        precision.set_precision,
    ),
    _command(
        "Find sensitive layers…",
        "Rank the quantized layers by what returning each to FP32 gains",
        _has_quantized_layers,
        precision.find_sensitive_layers,
    ),
    _command(
        "Check FP16 range…",
        "Find the nodes that would overflow in FP16, and the first NaN",
        lambda s: s.is_empty,
        precision.check_fp16_range,
    ),
)
