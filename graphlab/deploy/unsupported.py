"""`unsupported`: the nodes that a device cannot compile, each with the reason."""

import re
from collections.abc import Iterator, Mapping

from graphlab.analysis.tables import Report, Table
from graphlab.errors import RunError, plain_reason
from graphlab.graph.graph import Graph
from graphlab.opset.dtypes import format_output
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.progress import Progress
from graphlab.text import join_names, plural

_SHOWN = 30
# OpenVINO reports on each implementation that it tried, and names nodes of the model that it was given.
_NOISE = re.compile(
    r"Unsupported operation of type: .*?(Details:|$)|Cannot fallback on .*|Operation name: .*"
    r"|\[\w+\] \w+ node with name '.*?'|(Unexpected|Not Implemented):"
)


class Unsupported(Report, Mapping[str, str]):
    """From the name of each node that `device` cannot compile to the reason. Empty if the model compiles."""

    def __init__(self, reasons: dict[str, str], types: dict[str, str], device: str) -> None:
        self._reasons, self._types, self.device = reasons, types, device

    def __getitem__(self, name: str) -> str:
        return self._reasons[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._reasons)

    def __len__(self) -> int:
        return len(self._reasons)

    @property
    def verdict(self) -> str:
        if not self:
            return f"This machine's {self.device} compiles the model."
        return f"This machine's {self.device} cannot compile {plural(len(self), 'node')}."

    def _parts(self) -> list[str | Table]:
        rows = [[name, self._types[name], reason] for name, reason in list(self.items())[:_SHOWN]]
        table = [Table(["Node", "Type", "Reason"], "<<<", rows)] if rows else []
        return [self.verdict, *table, *([f"And {len(self) - _SHOWN:,} more."] * (len(self) > _SHOWN))]


def unsupported(runtime: SessionRuntime, device: str, progress: Progress) -> Unsupported:
    runtime.history.require_valid(RunError, "check a device")
    graph, device = runtime.graph, str(device).upper()
    progress(0.0, f"Compiling for {device}")
    error, errors = runtime.remote().unsupported(device)
    if error and not errors:
        reason = plain_reason(RuntimeError(error))
        raise RunError(f"{device} cannot compile the model, although it compiles each node alone: {reason}.")
    reasons = {name: _reason(graph, name, errors) for name in graph.sorted(errors)}
    progress(1.0, "Done")
    return Unsupported(reasons, {name: graph.records[name].type for name in reasons}, device)


def _reason(graph: Graph, name: str, errors: Mapping[str, str]) -> str:
    record = graph.records[name]
    if inner := [each for each in graph.order(name) if each in errors]:
        return f"its body has {join_names(inner)}"
    tensors = [("its input", ref) for ref in record.sources] + [
        ("its output", ref) for ref in graph.outputs(name)
    ]
    for which, ref in tensors:
        if graph.output(ref).get_partial_shape().rank.is_dynamic:
            return f"{which} has a dynamic rank"
        if graph.output(ref).get_element_type().is_dynamic():
            return f"{which} has no element type"
    if words := _NOISE.sub(" ", plain_reason(RuntimeError(errors[name]))).split():
        return " ".join(words).rstrip(".")
    inputs = ", ".join(
        "a constant " * graph.records[ref[0]].constant + format_output(graph.output(ref))
        for ref in record.sources
    )
    return f"the device has no {record.type} with these attributes for {inputs}"
