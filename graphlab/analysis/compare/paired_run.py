"""Two models with equivalent inputs, whose tensors can be compared in bounded memory."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from graphlab.analysis.compare.metrics import distance, typical_size
from graphlab.errors import RunError
from graphlab.graph.graph import TensorRef
from graphlab.opset.dtypes import type_name
from graphlab.runtime.compute import compute
from graphlab.runtime.inputs.adapt import Feeds
from graphlab.runtime.memory import amount
from graphlab.runtime.model import RunnableModel
from graphlab.runtime.node_mapping import Matching
from graphlab.runtime.progress import Progress
from graphlab.runtime.worker.engine import Settings

BATCH_BYTES = 128 << 20
"""How much of one model's inner tensors is held at a time."""

_ROUNDING = {"f16": 2.0**-7, "bf16": 2.0**-4}
"""Eight steps of the narrow types, whose rounding alone is above the usual tolerance."""


class Pair(NamedTuple):
    old: TensorRef
    new: TensorRef


class Gap(NamedTuple):
    """Between two inner tensors."""

    agree: bool
    error: float
    relative: float


@dataclass
class Trial:
    old: RunnableModel
    new: RunnableModel
    matching: Matching
    feeds: Feeds
    settings: Settings
    rtol: float
    atol: float

    def old_values(
        self, refs: Sequence[TensorRef], pins: Mapping[TensorRef, np.ndarray] = {}, *, keep: bool = False
    ) -> list[Any]:
        try:
            return compute(
                self.old, self.feeds.old, refs, self.settings, pins={**self.feeds.pins, **pins}, keep=keep
            )
        except RunError as error:
            raise RunError(f"The original model fails on these inputs. {error}") from error.__cause__

    def new_values(
        self, refs: Sequence[TensorRef], pins: Mapping[TensorRef, np.ndarray] = {}, *, keep: bool = False
    ) -> list[Any]:
        return compute(self.new, self.feeds.new, refs, self.settings, pins=pins, keep=keep)

    def gaps(self, pairs: Sequence[Pair], progress: Progress) -> dict[Pair, Gap]:
        """Both models get the same extra outputs, so that their fusions change alike."""
        found: dict[Pair, Gap] = {}
        for batch in self.batches([[pair] for pair in pairs]):
            progress(len(found) / len(pairs), "Comparing inner tensors")
            found |= self.measure([pairs[number] for number in batch])
        return found

    def measure(self, pairs: Sequence[Pair], levelled: Sequence[Pair] = ()) -> dict[Pair, Gap]:
        """In both models, the consumers of `levelled` tensors get the old model's values."""
        values = self.old_values([pair.old for pair in levelled])
        old_pins = {pair.old: value for pair, value in zip(levelled, values, strict=True)}
        olds = self.old_values([pair.old for pair in pairs], old_pins)
        news = self.new_values([pair.new for pair in pairs], {p.new: old_pins[p.old] for p in levelled})
        return {pair: self._gap(pair, old, new) for pair, old, new in zip(pairs, olds, news, strict=True)}

    def _gap(self, pair: Pair, old: np.ndarray | None, new: np.ndarray | None) -> Gap:
        if old is None or new is None:
            return Gap(True, 0.0, 0.0) if old is new else Gap(False, math.inf, math.inf)
        # A sum that nearly cancels has a rounding error in proportion to its terms, not to itself.
        size = typical_size(old)
        kinds = self.old.graph.output(pair.old), self.new.graph.output(pair.new)
        rtol = max(self.rtol, *(_ROUNDING.get(type_name(kind.get_element_type()), 0) for kind in kinds))
        found = distance(old, new, rtol, self.atol + rtol * size)
        return Gap(found.equal, found.max_error, found.max_error / (size or 1))

    def batches(self, groups: Sequence[Sequence[Pair]]) -> Iterator[range]:
        """Runs of groups whose tensors fit in `BATCH_BYTES`, or else of one group."""
        start, held = 0, 0
        for number, group in enumerate(groups):
            size = sum(self._bytes(pair.new) for pair in group)
            if held and held + size > BATCH_BYTES:
                yield range(start, number)
                start, held = number, 0
            held += size
        if start < len(groups):
            yield range(start, len(groups))

    def _bytes(self, ref: TensorRef) -> int:
        least = amount(self.new.graph, [ref])
        if least.exact:
            return least.bytes
        elements, largest = self._elements
        return elements.get(ref, largest) * max(4, self.new.graph.output(ref).get_element_type().size)

    @cached_property
    def _elements(self) -> tuple[dict[TensorRef, int], int]:
        """The size of each tensor that the input shapes settle, and a guess for the others: the largest."""
        graph, known = self.new.graph, {}
        with suppress(RunError):
            known = self.new.program().sizes([self.feeds.new[name].shape for name in graph.parameters])
        varying = [
            size
            for (name, _), size in known.items()
            if name in graph.records and not graph.records[name].constant
        ]
        return known, max([*varying, *(array.size for array in self.feeds.new.values()), 1])
