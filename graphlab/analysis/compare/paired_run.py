"""Running two models on equivalent inputs, and comparing their tensors in bounded memory."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from graphlab.analysis.compare.metrics import Distance, distance, typical_size
from graphlab.analysis.node_mapping import NodeMapping
from graphlab.errors import RunError
from graphlab.graph.graph import TensorRef
from graphlab.opset.dtypes import type_name
from graphlab.runtime.compute import compute
from graphlab.runtime.inputs.adapt import Feeds
from graphlab.runtime.inputs.steps import feed_at_step
from graphlab.runtime.memory import amount
from graphlab.runtime.model import Feed, RunnableModel
from graphlab.runtime.progress import Progress
from graphlab.runtime.worker.job import Settings

BATCH_BYTES = 128 << 20
"""The most bytes of one model's inner tensors that are in memory at a time."""

_RTOL, _ATOL = 1e-4, 1e-5
_BULK = {"keep": False, "together": True}

_ROUNDING = {"f16": 2.0**-7, "bf16": 2.0**-4}
"""Eight ULPs of the 16-bit types, whose rounding error alone is above the default tolerance."""


class Pair(NamedTuple):
    old: TensorRef
    new: TensorRef


class TensorError(NamedTuple):
    """The error between an inner tensor of the new model and that of the old one."""

    agree: bool
    error: float
    relative: float


@dataclass
class PairedRun:
    old: RunnableModel
    new: RunnableModel
    mapping: NodeMapping
    feeds: Feeds
    settings: Settings
    rtol: float | None
    atol: float | None
    step: int = 0
    """The step of a stateful model whose values are compared, counted from 0."""

    def old_values(self, refs: Sequence[TensorRef], **options: Any) -> list[Any]:
        """Old tensors, with the options of `compute`."""
        try:
            return self._compute(self.old, self.feeds.old, refs, options)
        except RunError as error:
            raise error._wrapped(RunError, "The original model fails on these inputs. ") from error.__cause__

    def new_values(self, refs: Sequence[TensorRef], **options: Any) -> list[Any]:
        return self._compute(self.new, self.feeds.new, refs, options)

    def _compute(
        self, model: RunnableModel, first: Feed, refs: Sequence[TensorRef], options: dict[str, Any]
    ) -> list[Any]:
        *earlier, feed = (feed_at_step(model.graph, first, step) for step in range(self.step + 1))
        return compute(model, feed, refs, self.settings, earlier=earlier, **options)

    def distances(
        self, shared: Mapping[str, Pair], inner: Mapping[str, Pair], progress: Progress
    ) -> dict[str, Distance]:
        """The errors of the `shared` outputs, in both models as they are, and of the `inner` tensors."""
        found = {}
        for number, group in enumerate((shared, inner)):
            progress(number / 2, "Running the edited model")
            news = self.new_values([pair.new for pair in group.values()])
            progress(number / 2 + 0.25, "Running the original")
            olds = news if self.old is self.new else self.old_values([pair.old for pair in group.values()])
            for (name, pair), old, new in zip(group.items(), olds, news, strict=True):
                rtol, atol = self._tolerance(pair, old)
                found[name] = distance(
                    old,
                    new,
                    rtol if self.rtol is None else self.rtol,
                    atol if self.atol is None else self.atol,
                )
        return found

    def _tolerance(self, pair: Pair, old: np.ndarray) -> tuple[float, float]:
        """The `rtol` and `atol` that allow for rounding in this tensor."""
        outputs = self.old.graph.output(pair.old), self.new.graph.output(pair.new)
        rounding = max(_ROUNDING.get(type_name(output.get_element_type()), 0) for output in outputs)
        rtol = max(_RTOL if self.rtol is None else self.rtol, rounding)
        # When a sum nearly cancels, its rounding error is proportional to its terms and not to the result.
        return rtol, (_ATOL if self.atol is None else self.atol) + rtol * typical_size(old)

    def errors(self, pairs: Sequence[Pair], progress: Progress) -> dict[Pair, TensorError]:
        """The error of each pair. Both models get the same extra outputs, so that their fusions match."""
        found: dict[Pair, TensorError] = {}
        for batch in self.batches([[pair] for pair in pairs]):
            progress(len(found) / len(pairs), "Comparing inner tensors")
            found |= self.measure([pairs[number] for number in batch])
        return found

    def measure(self, pairs: Sequence[Pair], shared: Sequence[Pair] = ()) -> dict[Pair, TensorError]:
        """The errors of one batch. In both models, consumers of `shared` tensors get the old values."""
        values = self.old_values([pair.old for pair in shared], overrides=self.feeds.overrides, **_BULK)
        olds, news = self.values(pairs, dict(zip(shared, values, strict=True)))
        # A node that was inserted after a shared tensor is compared with the value that it got.
        given = {pair.old: value for pair, value in zip(shared, values, strict=True)}
        olds = [old if p in shared else given.get(p.old, old) for p, old in zip(pairs, olds, strict=True)]
        return {pair: self._error(pair, old, new) for pair, old, new in zip(pairs, olds, news, strict=True)}

    def values(self, pairs: Sequence[Pair], shared: Mapping[Pair, np.ndarray]) -> tuple[list[Any], list[Any]]:
        """The old and the new tensors. In both models, the consumers of `shared` tensors get these values."""
        in_old = self.feeds.overrides | {pair.old: value for pair, value in shared.items()}
        in_new = {pair.new: value for pair, value in shared.items()}
        olds = self.old_values([pair.old for pair in pairs], overrides=in_old, **_BULK)
        return olds, self.new_values([pair.new for pair in pairs], overrides=in_new, **_BULK)

    def _error(self, pair: Pair, old: np.ndarray | None, new: np.ndarray | None) -> TensorError:
        if old is None or new is None:
            return TensorError(True, 0.0, 0.0) if old is new else TensorError(False, math.inf, math.inf)
        found = distance(old, new, *self._tolerance(pair, old))
        return TensorError(found.equal, found.max_error, found.max_error / (typical_size(old) or 1))

    def batches(self, groups: Sequence[Sequence[Pair]]) -> Iterator[range]:
        """Ranges of consecutive groups that fit in `BATCH_BYTES`. Each range has at least one group."""
        start, total = 0, 0
        for number, group in enumerate(groups):
            size = sum(self._bytes(pair.new) for pair in group)
            if total and total + size > BATCH_BYTES:
                yield range(start, number)
                start, total = number, 0
            total += size
        if start < len(groups):
            yield range(start, len(groups))

    def _bytes(self, ref: TensorRef) -> int:
        minimum = amount(self.new.graph, [ref])
        if minimum.exact:
            return minimum.bytes
        elements, largest = self._elements
        return elements.get(ref, largest) * max(4, self.new.graph.output(ref).get_element_type().size)

    @cached_property
    def _elements(self) -> tuple[dict[TensorRef, int], int]:
        """The element counts that follow from the input shapes, and the largest as a guess for the rest."""
        graph, known = self.new.graph, {}
        with suppress(RunError):
            known = self.new.remote().sizes([self.feeds.new[name].shape for name in graph.parameters])
        activations = {name for name, record in graph.records.items() if not record.constant}
        sizes = [size for (name, _), size in known.items() if name in activations]
        return known, max([*sizes, *(array.size for array in self.feeds.new.values()), 1])
