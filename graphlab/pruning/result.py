"""`Pruning`: what `Session.prune` did."""

from dataclasses import dataclass

from graphlab.analysis.measure.scorer import headline
from graphlab.analysis.tables import Report, Table
from graphlab.text import format_count, plural


@dataclass(frozen=True, repr=False)
class Pruning(Report):
    """The channels that each target kept, and why other targets were left as they were.

    >>> s = gl.example()
    >>> pruning = s.prune(["conv2", "dense"], 0.5)
    >>> list(pruning.kept), list(pruning.skipped)
    (['conv2'], ['dense'])
    """

    kept: dict[str, list[int]]
    """The indices of the output channels that are left, in ascending order, by the target's name."""
    skipped: dict[str, str]
    """The reason, by the target's name."""
    channels: dict[str, int]
    """The number of output channels that each target in `kept` had before."""
    parameters: tuple[int, int]
    """The model's parameters before and after."""
    multiply_adds: tuple[int, int]
    """The model's multiply-adds before and after."""
    conditions: list[str]
    """What was guessed about the inputs by which the channels were ranked."""

    def _parts(self) -> list[str | Table]:
        parameters, macs = (
            " to ".join(map(format_count, pair)) for pair in (self.parameters, self.multiply_adds)
        )
        skipped = f", and skipped {len(self.skipped):,}" if self.skipped else ""
        verdict = (
            f"Pruned {plural(len(self.kept), 'layer')}{skipped}. Parameters: {parameters}. MACs: {macs}."
        )
        parts: list[str | Table] = [headline(self.conditions, verdict)]
        if self.kept:
            rows = [(name, f"{self.channels[name]:,}", f"{len(kept):,}") for name, kept in self.kept.items()]
            parts.append(Table(("Layer", "Channels", "Kept"), "<>>", rows))
        if self.skipped:
            parts.append(Table(("Skipped", "Reason"), "<<", list(self.skipped.items())))
        return parts
