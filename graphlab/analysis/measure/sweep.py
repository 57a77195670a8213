"""`Sweep`: scoring many edited copies of a model on the same samples."""

import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import psutil

from graphlab.analysis.measure.branches import Branches, Edited, can_branch
from graphlab.analysis.measure.schedule import Step
from graphlab.analysis.measure.scorer import Expected, Scorer, Total
from graphlab.analysis.measure.variant import Variant
from graphlab.errors import GraphlabError, GraphlabWarning, RunError
from graphlab.runtime.datasets.batch import activation_bytes
from graphlab.runtime.datasets.spool import Spool
from graphlab.runtime.datasets.stored_runs import StoredRuns
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.progress import Progress, silent
from graphlab.text import join_names

_MAX_BRANCHES, _MAX_NODES, _MEMORY_SHARE = 16, 64_000, 0.1
"""Limits for one model with branches: larger ones compile slowly, and each branch holds its outputs."""

_GROWTH, _QUICK_SECONDS = 3, 4
"""A group has this many times the trials before it, or as many as would take this long one by one."""

Outputs = Sequence[Sequence[np.ndarray]]
"""The tensors of one batch, for each trial."""


class Trial(NamedTuple):
    name: str
    variant: Variant
    edited: Edited


class _Group(NamedTuple):
    alone: list[Trial]
    together: list[Trial]
    branches: Branches | None


class Sweep:
    """Reads the data set once, and scores the unedited model as `baseline`.

    Trials are scored in groups. An interrupt loses the group in progress, so the first groups are small.
    """

    def __init__(self, scorer: Scorer, targets: int, progress: Progress) -> None:
        self._scorer, self._steps, self._progress = scorer, targets + 1, progress
        self.baseline = Total()
        self.totals: dict[str, Total] = {}
        self.refused: dict[str, str] = {}
        self._waiting: list[Trial] = []
        self._groups: list[_Group] = []
        self._grouped = 0
        self._expected: Spool[Expected] = Spool()
        self._runs = StoredRuns()
        graph, start = scorer.runtime.graph, time.perf_counter()
        fitting = psutil.virtual_memory().total * _MEMORY_SHARE / self._score_baseline()
        self._most = int(min(_MAX_BRANCHES, _MAX_NODES / len(graph.records), fitting)) * can_branch(graph)
        self._quick = int(_QUICK_SECONDS / (time.perf_counter() - start))

    def _score_baseline(self) -> float:
        """Returns an estimate of the bytes that a branch holds for the largest batch."""
        scorer, current, largest = self._scorer, self._scorer.current, 1.0
        for number, batch in enumerate(scorer.dataset):
            self._progress(scorer.dataset.fraction(number) / self._steps, "Scoring the model as it is")
            runs = self._runs.append(batch, current.runs(batch))
            (tensors,) = current.runner.tensors_of([runs], current.refs)
            if scorer.reference and scorer.reference.runner is current.runner:
                expected = Expected(len(batch), batch.labels, tensors[current.scored])
            else:
                (expected,) = scorer.expected(Step([batch], {}))
            scorer.add(self.baseline, current, expected, tensors)
            self._expected.append(expected)
            outputs = sum(tensor.nbytes for tensor in tensors)
            largest = max(largest, activation_bytes(scorer.runtime.graph, runs[0].feed) + 2 * outputs)
        return largest

    def report(self, step: str, more: float = 0) -> None:
        self._progress((1 + len(self.totals) + len(self.refused) + more) / self._steps, step)

    def add(self, trial: Trial) -> None:
        self._waiting.append(trial)
        size = min(max(_GROWTH * self._grouped, self._quick), self._most) if self._grouped else 1
        if len(self._waiting) >= size:
            self._close_group()
            # Compiling takes one core. So the newest branches compile while other work goes on.
            while len(self._groups) > 1 or (self._groups and not self._groups[0].branches):
                self._score(self._groups.pop(0))

    def finish(self) -> None:
        self._close_group()
        while self._groups:
            self._score(self._groups.pop(0))

    def finish_if_quick(self) -> None:
        """After an interrupt, score the trials that are left if that takes only a moment."""
        self._progress = silent
        if len(self._waiting) + sum(len(each.alone + each.together) for each in self._groups) <= self._quick:
            self.finish()

    def _close_group(self) -> None:
        trials, self._waiting, scorer = self._waiting, [], self._scorer
        self._grouped += len(trials)
        group = _Group(trials, [], None)
        together = [trial for trial in trials if self._same_runs(trial) and can_branch(trial.edited.graph)]
        if len(together) > 1:
            copies = [(trial.edited, trial.variant.refs) for trial in together]
            with suppress(RunError):
                branches = Branches(scorer.runtime, copies, scorer.options.settings)
                branches.start_compiling(next(iter(self._runs))[0])
                group = _Group([trial for trial in trials if trial not in together], together, branches)
        self._groups.append(group)

    def _score(self, group: _Group) -> None:
        alone = group.alone
        if group.branches:
            try:
                self._score_outputs(group.together, map(group.branches.tensors, self._runs))
            except GraphlabError:
                # Only a run of its own can tell which edit is the cause.
                alone = group.together + alone
        for trial in alone:
            # The next group is compiling, and a crash may be its fault.
            for _ in range(1 + any(each.branches for each in self._groups)):
                if not (reason := self._score_alone(trial)):
                    break
            else:
                self.refused[trial.name] = reason

    def _score_alone(self, trial: Trial) -> str:
        """Returns the reason if the trial has no score."""
        try:
            self._score_outputs([trial], self._outputs_alone(trial))
        except GraphlabError as error:
            return str(error)
        finally:
            trial.edited.runtime.release()
        return ""

    def _same_runs(self, trial: Trial) -> bool:
        """Whether the trial can take the stored runs of the unedited model."""
        ours, theirs = self._scorer.runtime, trial.edited.runtime
        same_inputs = (ports(ours.graph), ours.origins) == (ports(theirs.graph), theirs.origins)
        return same_inputs and trial.variant.splits >= self._scorer.current.splits

    def _outputs_alone(self, trial: Trial) -> Iterator[Outputs]:
        variant = trial.variant
        if self._same_runs(trial):
            return (variant.runner.tensors_of([runs], variant.refs) for runs in self._runs)
        return (variant.tensors([batch]) for batch in self._runs.batches())

    def _score_outputs(self, trials: Sequence[Trial], outputs: Iterable[Outputs]) -> None:
        totals, step = [Total() for _ in trials], f"Scoring {join_names(trial.name for trial in trials)}"
        self.report(step)
        with warnings.catch_warnings(action="ignore", category=GraphlabWarning):
            for number, (expected, results) in enumerate(zip(self._expected, outputs, strict=True), 1):
                for total, trial, tensors in zip(totals, trials, results, strict=True):
                    self._scorer.add(total, trial.variant, expected, tensors)
                if number < len(self._expected):
                    self.report(step, len(trials) * number / len(self._expected))
        self.totals.update((trial.name, total) for trial, total in zip(trials, totals, strict=True))
