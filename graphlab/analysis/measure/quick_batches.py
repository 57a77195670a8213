"""Small, quick batches whose inputs cannot be joined. Many of them go to the worker as one job.

The usual checks and a job for each of them would take longer than its inference.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from graphlab.analysis.measure.streams import Tensors, compile_on_streams, work_of
from graphlab.analysis.measure.variant import Variant
from graphlab.errors import RunError
from graphlab.runtime.datasets.batch import Batch, activation_bytes, copy_labels, form_of
from graphlab.runtime.datasets.direct import DirectInputs
from graphlab.runtime.datasets.read_ahead import Group
from graphlab.runtime.datasets.runner import Run, join
from graphlab.runtime.inputs.validate import ports

_QUICK_WORK, _QUICK_BYTES = 300e6, 128 << 10
"""The most work of an inference, and the most bytes of its inputs, which go through the pipe."""

_MAX_BATCHES, _MAX_BYTES = 256, 16 << 20
"""The limits of a group. The activations stand for the outputs, whose size is not yet known."""


def is_quick(variant: Variant, batch: Batch) -> bool:
    graph = variant.runner.model.graph
    try:
        feed = variant.runs(batch)[0].feed
    except RunError:
        return False
    # An input of any type needs a compiled model for each type.
    typed = all(port.element.is_static() for port in ports(graph))
    small = sum(array.nbytes for array in feed.values()) <= _QUICK_BYTES
    return typed and small and work_of(graph, feed) <= _QUICK_WORK


def quick_groups(batches: Iterable[Batch], first: Batch, variants: Sequence[Variant]) -> Iterator[Group]:
    """Copies, since a generator may reuse its arrays. A batch that holds images ends its group."""
    largest = max(
        sum(activation_bytes(variant.runner.model.graph, run.feed) for run in variant.runs(first))
        for variant in variants
    )
    enough = _MAX_BYTES / max(1, largest) * sum(array.nbytes for array in first.samples.values())
    group: list[Batch] = []
    size = 0
    for batch in batches:
        samples, lasting = dict(batch.samples), True
        for name, value in samples.items():
            if isinstance(value, np.ndarray):
                samples[name] = value.copy()
                size += value.nbytes
            else:
                lasting = False
        shared = {name: array.copy() for name, array in batch.shared.items()} if batch.shared else {}
        group.append(Batch(samples, shared, copy_labels(batch.labels)))
        group[-1].form = batch.form
        if size >= enough or len(group) == _MAX_BATCHES or not lasting:
            yield Group(group, lasting)
            group, size = [], 0
    if group:
        yield Group(group, True)


class QuickStreams:
    """Like `Streams`, with the model's own batch size."""

    def __init__(self, variant: Variant, first: Batch) -> None:
        self._variant, runs = variant, variant.runs(first)
        self._direct = DirectInputs(variant.runner, variant.runs)
        self._job = compile_on_streams(variant, first, 0)._replace(inputs=list(runs[0].feed.values()))

    def start(self, batches: Sequence[Batch]) -> Callable[[], Tensors]:
        """Returns a function that waits for the tensors."""
        feeds: list[list[np.ndarray]] = []
        runs: list[list[Run]] = []
        for batch in batches:
            arrays = batch.arrays
            if direct := self._direct.known.get(form := batch.form or form_of(arrays)):
                runs.append([each.run for each in direct])
                feeds += [each.inputs(arrays) for each in direct]
            else:
                runs.append(usual := self._direct.runs(batch, form))
                feeds += [list(run.feed.values()) for run in usual]
        wait = self._variant.runner.model.remote().start_each(self._job, feeds)

        def tensors() -> Tensors:
            results = iter(wait())
            return [join([(run, next(results)) for run in each]) for each in runs]

        return tensors
