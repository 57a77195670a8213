"""Joining the outputs of small batches, since a named metric takes as long for one sample as for many."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from graphlab.analysis.measure.streams import Tensors
from graphlab.analysis.measure.variant import Variant
from graphlab.runtime.datasets.batch import Batch


class JoinedOutputs:
    """Like a `Step`, for a metric that reads only the labels and the scored tensor, in any order.

    `results` has the tensors of each variant. The joined `batches` have no inputs.
    """

    def __init__(
        self, batches: Sequence[Batch], variants: Sequence[Variant], results: Sequence[Tensors]
    ) -> None:
        pairs = zip(variants, results, strict=True)
        columns = [[each[variant.scored] for each in tensors] for variant, tensors in pairs]
        groups: dict[Hashable, list[tuple[Any, ...]]] = {}
        for number, (batch, *scored) in enumerate(zip(batches, *columns, strict=True)):
            samples, labels = len(batch), batch.labels
            groups.setdefault(_form(samples, labels, scored) or number, []).append((samples, labels, *scored))
        self.batches: list[Batch] = []
        self._variants = variants
        self._scored: list[list[np.ndarray]] = []
        for lengths, all_labels, *tensors in (zip(*rows, strict=True) for rows in groups.values()):
            self.batches.append(Batch({}, {}, _concatenated(all_labels), lengths))
            self._scored.append(list(map(_concatenated, tensors)))

    def tensors(self, variant: Variant) -> Tensors:
        """The scored tensor stands for all tensors of the variant."""
        column = [each is variant for each in self._variants].index(True)
        return [[row[column]] * len(variant.refs) for row in self._scored]


def _form(samples: int, labels: Any, scored: list[np.ndarray]) -> Hashable:
    """What the results of two batches must have in common to be joined. None if these cannot be."""
    form = []
    for array in scored if labels is None else (labels, *scored):
        if type(array) is not np.ndarray or len(array) != samples:
            return None
        form.append((array.shape[1:], array.dtype))
    return tuple(form)


def _concatenated(arrays: tuple[Any, ...]) -> Any:
    return arrays[0] if arrays[0] is None or len(arrays) == 1 else np.concatenate(arrays)
