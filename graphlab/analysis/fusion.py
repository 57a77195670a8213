"""`Fusion`, the report of `fuse_normalization`."""

from collections import defaultdict
from collections.abc import Sequence

from graphlab.analysis.tables import Report, Table
from graphlab.normalization.edit.fuse import Outcome
from graphlab.text import join_names, plural


class Fusion(Report):
    """What became of each inner normalization. One that was a single operator already is not listed.

    >>> s = gl.example()
    >>> norm = s.add_batch_norm("bias1", gl.example_data(8)[0])
    >>> s.fuse_normalization().fused
    {'bias1_bn': 'conv1'}
    """

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self._outcomes = outcomes
        self.fused: dict[str, str] = {each.name: each.into for each in outcomes if each.into}
        """From the name of a normalization's last node to its new operator, or the layer that holds it."""
        self.stayed: dict[str, str] = {each.name: each.text for each in outcomes if not each.into}
        """From the name of a normalization's last node to the reason."""

    def _parts(self) -> list[str | Table]:
        if not self._outcomes:
            return ["There is nothing to fuse: no inner normalization is decomposed or a batch norm."]
        alike = defaultdict(list)
        for each in self._outcomes:
            alike[each.kind, f"Now {each.text}" if each.into else f"Stayed: {each.text}"].append(each.name)
        rows = [(join_names(names, 2), kind, result) for (kind, result), names in alike.items()]
        headline = f"Fused {len(self.fused):,} of {plural(len(self._outcomes), 'normalization')}."
        return [headline, Table(("Normalization", "Kind", "Result"), "<<<", rows)]
