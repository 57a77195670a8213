"""When `evaluate` reads each batch, and when the models start on it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from graphlab.analysis.measure.joined_outputs import JoinedOutputs
from graphlab.analysis.measure.quick_batches import QuickStreams, is_quick, quick_groups
from graphlab.analysis.measure.streams import Streams, Tensors, suit_streams
from graphlab.analysis.measure.variant import Variant
from graphlab.errors import RunError
from graphlab.runtime.datasets.batch import Batch, batch_size
from graphlab.runtime.datasets.dataset import Dataset
from graphlab.runtime.datasets.read_ahead import Group, fitting, read_ahead
from graphlab.runtime.datasets.runner import Runner
from graphlab.runtime.inputs.validate import ports


class Step(NamedTuple):
    """Some batches, and for each model that has started on them, what waits for its tensors."""

    joined: list[Batch]
    started: dict[Runner, Callable[[], Tensors]]
    as_given: bool = False
    """Whether to score the batches that the user gave, and not those that were made of them."""

    @property
    def batches(self) -> list[Batch]:
        return (
            [part for batch in self.joined for part in _parts(batch, batch)] if self.as_given else self.joined
        )

    def tensors(self, variant: Variant) -> Tensors:
        if not self.as_given:
            return self._run(variant)
        return [
            list(part)
            for batch, arrays in zip(self.joined, self._run(variant), strict=True)
            for part in zip(*(_parts(batch, array) for array in arrays), strict=True)
        ]

    def _run(self, variant: Variant) -> Tensors:
        if wait := self.started.pop(variant.runner, None):
            # Other models may be running during both attempts, and a crash may be their fault.
            for attempt in (wait, lambda: variant.tensors(self.joined)):
                with suppress(RunError):
                    return attempt()
        return variant.tensors(self.joined)


def _parts(batch: Batch, rows: Any) -> list[Any]:
    if len(batch.lengths) < 2:
        return [rows]
    return [rows[start:end] for start, end in pairwise(accumulate(batch.lengths, initial=0))]


class Schedule:
    """One rule for all `variants`, so that they get the same batches."""

    def __init__(self, variants: Sequence[Variant], dataset: Dataset, *, needs: str, sized: bool) -> None:
        """`needs` is that of the `Metric`, and `sized` whether a batch size was given."""
        self._dataset, self._needs = dataset, needs
        self.streams = suit_streams(variants, dataset)
        self._joins = not sized and all(variant.joins for variant in variants)
        sizes = (axis for port in ports(dataset.model.graph) for axis in (port.bounds or ())[1:])
        may_differ = dataset.is_stream and any(low != high for low, high in sizes)
        unjoined = self.streams and fitting(dataset.first) and (may_differ or not self._joins)
        self._quick = unjoined and all(is_quick(variant, dataset.first) for variant in variants)

    def steps(
        self, batches: Iterable[Batch], running: Callable[[], list[Variant]]
    ) -> Iterator[Step | JoinedOutputs]:
        """Reads `batches` in advance. `running` gives the variants that are still scored."""
        if self._quick:
            quick = _overlapped(quick_groups(batches, self._dataset.first, running()), running, QuickStreams)
            for step in quick:
                yield _joined(step, running()) if self._needs in ("labels", "reference") else step
        elif self.streams and self._dataset.images is not None:
            yield from _overlapped((Group([batch], True) for batch in batches), running)
        else:
            with read_ahead() as reader:
                # A model with large weights is slower on smaller batches, so they are split only to fit.
                groups = reader.groups(batches, self._size, split=self._joins and bool(self._needs))
                steps = (
                    _overlapped(groups, running) if self.streams else (Step(g.batches, {}) for g in groups)
                )
                yield from (step._replace(as_given=not self._needs) for step in steps)

    def _size(self, batch: Batch) -> int:
        """How many samples to join, of batches like this."""
        if not self._joins:
            return len(batch)
        # On streams the worker splits a batch again, so its activations are not the limit.
        wanted = batch_size(self._dataset.model.graph, batch) * (2 if self.streams else 1)
        return len(batch) * max(1, min(wanted, fitting(batch)) // len(batch))


def _joined(step: Step, variants: list[Variant]) -> Step | JoinedOutputs:
    """After an error it is the step itself, so that the caller finds the variant that fails."""
    try:
        return JoinedOutputs(step.batches, variants, [step.tensors(variant) for variant in variants])
    except RunError:
        return step


def _overlapped(
    groups: Iterable[Group],
    running: Callable[[], list[Variant]],
    kind: type[Streams | QuickStreams] = Streams,
) -> Iterator[Step]:
    """Each step comes after the next was read and started. After an error, nothing more is started early."""
    streams: dict[Runner, Streams | QuickStreams] = {}
    before: list[Step] = []
    failed = False
    for batches, lasting in groups:
        step = Step(batches, {})
        try:
            for variant in running() if lasting and not failed else ():
                if variant.runner not in streams:
                    streams[variant.runner] = kind(variant, batches[0])
                step.started[variant.runner] = streams[variant.runner].start(batches)
        except RunError:
            failed = True
        yield from before
        if lasting:
            before = [step]
        else:
            before = []
            yield step
    yield from before
