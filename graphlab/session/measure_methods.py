"""The methods of a `Session` that measure the model on data."""

from collections.abc import Callable, Iterable
from typing import Any, Self

from graphlab.analysis.measure.ablate import Ablation, Target, ablate, resolve_targets
from graphlab.analysis.measure.branches import Edited
from graphlab.analysis.measure.evaluate import Evaluation, evaluate
from graphlab.analysis.measure.scorer import Options
from graphlab.analysis.measure.statistics import Statistics, statistics
from graphlab.errors import RunError
from graphlab.runtime.compute import settings_for
from graphlab.runtime.datasets.dataset import Source
from graphlab.runtime.progress import Progress, displayed
from graphlab.session.load import LoadMethods


class MeasureMethods(LoadMethods):
    _last_dataset: Source | None = None
    """The last data set that was measured on and can be read again. The editor offers it."""

    def evaluate(
        self,
        inputs: Any,
        labels: Any = None,
        *,
        metric: str | Callable[..., Any] | None = None,
        output: Any = None,
        other: Any = None,
        checkpoints: bool | str | Iterable[str] = (),
        adapt: bool = True,
        batch_size: int | None = None,
        prefetch: bool = False,
        device: str = "CPU",
        progress: Progress | None = None,
    ) -> Evaluation:
        """The score, size and latency of the model as loaded, of `checkpoints`, and of the current model.

        `inputs` are arrays with any number of samples, an iterable of batches or of `(batch, labels)`, a
        folder of images, or an `.npz` file. As in `compare`, they are for the model as loaded, and with
        `adapt` they are converted for an edited input. `metric` is `"accuracy"` (the default with labels),
        `"top5"`, `"perplexity"`, or a function of one batch's `(outputs, labels)`. `"sqnr"` (the default
        without labels), `"cosine"` and `"agreement"` compare with the model as loaded, or with `other`.
        With up to four models, a function that may use the state of a generator or a `DataLoader` is called
        before the next batch is read. `prefetch=True` reads in advance for it too, which is quicker.

        >>> s = gl.example()
        >>> s.remove("softmax")
        >>> s.evaluate(*gl.example_data(8)).score
        1.0
        """
        options = self._measure_options(
            "evaluate the model", metric, output, other, device, adapt, batch_size
        )
        if inputs is None:
            raise RunError("Cannot evaluate the model without inputs.")
        variants = {name: self._at(name)._runtime for name in self._checkpoint_names(checkpoints)}
        source = Source(inputs, labels, [self._runtime, *variants.values()])
        with displayed(progress) as report:
            result = evaluate(self._runtime, source, variants, options._replace(prefetch=prefetch), report)
        self._remember_dataset(inputs, labels)
        # The editor names the last data set beside the scores, and an iterator is not kept as that.
        if self._last_dataset and self._last_dataset.inputs is inputs:
            self._runtime.notify(result)
        return result

    def ablate(
        self,
        targets: Any,
        inputs: Any = None,
        labels: Any = None,
        *,
        edit: Callable[[Self, Any], object] | None = None,
        metric: str | Callable[..., Any] | None = None,
        output: Any = None,
        other: Any = None,
        adapt: bool = True,
        batch_size: int | None = None,
        device: str = "CPU",
        progress: Progress | None = None,
    ) -> Ablation:
        """The score after `edit(session, target)` for each target alone, the best first.

        The default edit removes the target. This session does not change. The other arguments are those of
        `evaluate`. An interrupted sweep returns what it has measured.

        >>> s = gl.example()
        >>> ablation = s.ablate(s.find(type="Relu"), edit=lambda s, node: s.replace(node, "Gelu"))
        >>> len(ablation), ablation.metric
        (4, 'sqnr')
        """
        self._history.require_closed("ablate")
        options = self._measure_options("ablate", metric, output, other, device, adapt, batch_size)
        if not (edit is None or callable(edit)):
            raise TypeError(f"The edit must be a function of (session, target), and is {edit!r}.")
        found = resolve_targets(self._graph, targets)

        def apply(target: Target) -> Edited:
            revision, copy = self._graph.revision, self._copy()
            edited = Edited(copy._runtime)
            (edit or _remove)(copy, target.resolve(copy._graph))
            if self._graph.revision != revision:
                raise ValueError(
                    "The edit of an ablation must change the session that it gets as its first argument. "
                    "It changed the session that is being ablated: undo that."
                )
            return edited

        with displayed(progress) as report:
            source = Source(inputs, labels, [self._runtime])
            result = ablate(self._runtime, found, apply, source, options, report)
        self._remember_dataset(inputs, labels)
        return result

    def statistics(
        self, inputs: Any = None, *, device: str = "CPU", progress: Progress | None = None
    ) -> Statistics:
        """The range, mean and std of each node's values, where NaN starts, and what would overflow in FP16.

        `inputs` is any data set that `evaluate` takes. As in `run`, it is for the current model.

        >>> gl.example().statistics()["softmax"].max <= 1
        True
        """
        self._history.require_valid(RunError, "run the model")
        with displayed(progress) as report:
            result = statistics(self._runtime, inputs, settings_for(device), report)
        self._remember_dataset(inputs, None)
        return result

    def _measure_options(
        self,
        what: str,
        metric: Any,
        output: Any,
        other: Any,
        device: str,
        adapt: bool,
        batch_size: int | None,
    ) -> Options:
        against = None if other is None else self._session_of(other)._runtime
        for runtime in (self._runtime, against or self._runtime):
            runtime.history.require_valid(RunError, what)
        return Options(metric, output, against, settings_for(device), adapt, batch_size)

    def _checkpoint_names(self, checkpoints: bool | str | Iterable[str]) -> list[str]:
        if isinstance(checkpoints, bool):
            checkpoints = self.checkpoints if checkpoints else ()
        names = [checkpoints] if isinstance(checkpoints, str) else checkpoints or ()
        if "current" in (names := list(names)):
            raise RunError("Cannot evaluate the checkpoint 'current': the current model's row has that name.")
        return [name for name in names if name != "original"]

    def _remember_dataset(self, inputs: Any, labels: Any) -> None:
        source, last = Source(inputs, labels), self._last_dataset
        keeps_labels = last is not None and last.inputs is inputs and labels is None
        if inputs is not None and not source.one_shot and not keeps_labels:
            self._last_dataset = source


def _remove(session: Any, target: Any) -> None:
    session.remove(target)
