"""When `evaluate` reads each batch, and when the models start on it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from graphlab.analysis.measure.streams import Streams, Tensors, power_of_two, suit_streams
from graphlab.analysis.measure.variant import Variant
from graphlab.errors import RunError
from graphlab.runtime.datasets.batch import Batch, batch_size
from graphlab.runtime.datasets.dataset import Dataset
from graphlab.runtime.datasets.read_ahead import Group, ReadAhead, fitting
from graphlab.runtime.datasets.runner import Runner


class Step(NamedTuple):
    """Some batches, and for each model that has started on them, what waits for its tensors."""

    batches: list[Batch]
    started: dict[Runner, Callable[[], Tensors]]

    def tensors(self, variant: Variant) -> Tensors:
        if wait := self.started.pop(variant.runner, None):
            # Other models may be running during both attempts, and a crash may be their fault.
            for attempt in (wait, lambda: variant.tensors(self.batches)):
                with suppress(RunError):
                    return attempt()
        return variant.tensors(self.batches)


class Schedule:
    """One rule for all `variants`, so that they get the same batches."""

    def __init__(self, variants: Sequence[Variant], dataset: Dataset, *, named: bool, sized: bool) -> None:
        """`named` is whether the metric is one of graphlab's, and `sized` whether a batch size was given."""
        # A metric function may depend on the state of the user's iterable.
        self._dataset, self._ahead = dataset, named or not dataset.is_lazy
        self._streams = self._ahead and suit_streams(variants, dataset)
        self._joins = named and not sized and all(variant.joins for variant in variants)

    def steps(
        self, batches: Iterable[Batch], reader: ReadAhead, running: Callable[[], list[Variant]]
    ) -> Iterator[Step]:
        """`running` gives the variants that are still scored."""
        if not self._ahead:
            return (Step([batch], {}) for batch in batches)
        if not self._streams:
            return (Step(group.batches, {}) for group in reader.groups(batches, self._size))
        if self._dataset.images is not None:
            return _overlapped((Group([batch], True) for batch in batches), running)
        return _overlapped(reader.groups(batches, self._size), running)

    def _size(self, batch: Batch) -> int:
        if not self._joins:
            return len(batch)
        # A model with large weights is slower on smaller batches, so they are split only to fit the buffer.
        best = min(max(batch_size(self._dataset.model.graph, batch), len(batch)), fitting(batch))
        return power_of_two(best) if self._streams else len(batch) * max(1, best // len(batch))


def _overlapped(groups: Iterable[Group], running: Callable[[], list[Variant]]) -> Iterator[Step]:
    """Each step comes after the next was read and started. After an error, nothing more is started early."""
    streams: dict[Runner, Streams] = {}
    before: list[Step] = []
    failed = False
    for batches, lasting in groups:
        step = Step(batches, {})
        try:
            for variant in running() if lasting and not failed else ():
                if variant.runner not in streams:
                    streams[variant.runner] = Streams(variant, batches[0])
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
