"""`evaluate`: the score, size and latency of each variant of a model on a data set."""

import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import median

from graphlab.analysis.measure.bound import BoundVariant
from graphlab.analysis.measure.joined_outputs import JoinedOutputs
from graphlab.analysis.measure.metrics import Metric, function_sums
from graphlab.analysis.measure.schedule import Schedule, Step
from graphlab.analysis.measure.scorer import Options, Result, Scorer, Total, headline
from graphlab.analysis.measure.variant import Variant
from graphlab.analysis.summary import summarize
from graphlab.analysis.tables import Report, Table
from graphlab.errors import RunError
from graphlab.runtime.compute import job_for
from graphlab.runtime.datasets.batch import Batch
from graphlab.runtime.datasets.dataset import Source
from graphlab.runtime.model import RunnableModel, SessionRuntime
from graphlab.runtime.progress import Progress, part_of
from graphlab.text import format_bytes, format_count, format_time, plural, unique_name

_MODELS_PER_PASS = 4
"""The worker keeps this many models compiled."""

_PROGRESS_SECONDS = 0.01
"""A report for each of some very quick batches would slow them down."""

_ROUNDS, _ROUND_SECONDS, _ROUND_RUNS = 3, 0.02, 11


@dataclass(frozen=True)
class Row:
    """One variant. If it cannot take the inputs, `score` and `latency` are None, and `error` says why."""

    score: float | None
    parameters: int
    weight_bytes: int
    multiply_adds: int
    latency: float | None
    """The seconds of one run on one sample, or on a whole batch if the model's batch size is static."""
    error: str | None = None


class Evaluation(Report, Mapping[str, Row]):
    """A row for `"original"`, for each checkpoint that was asked for, and for `"current"`.

    A row has `score`, `parameters`, `weight_bytes`, `multiply_adds` and `latency` in seconds. `score` is that
    of the current model, and `verdict` starts with what graphlab had to guess or convert.

    >>> evaluation = gl.example().evaluate(*gl.example_data(8))
    >>> evaluation.metric, evaluation.samples, evaluation["original"].score
    ('accuracy', 8, 1.0)
    """

    def __init__(
        self, rows: dict[str, Row], metric: Metric, samples: int, verdict: str, notes: list[str]
    ) -> None:
        self._rows, self._metric, self.verdict, self.notes = rows, metric, verdict, notes
        self.metric, self.higher_is_better, self.samples = metric.name, metric.higher_is_better, samples

    @property
    def score(self) -> float:
        """The score of the current model."""
        score = self["current"].score
        assert score is not None
        return score

    def __getitem__(self, name: str) -> Row:
        return self._rows[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def _parts(self) -> list[str | Table]:
        rows = [
            [
                name,
                "" if row.score is None else self._metric.format(row.score),
                format_count(row.parameters),
                format_bytes(row.weight_bytes),
                format_count(row.multiply_adds),
                "" if row.latency is None else format_time(row.latency),
            ]
            for name, row in self.items()
        ]
        headings = ["Model", self._metric.label, "Parameters", "Weights", "MACs", "Latency"]
        return [self.verdict, Table(headings, "<>>>>>", rows), *self.notes]


def evaluate(
    runtime: SessionRuntime,
    source: Source,
    checkpoints: Mapping[str, SessionRuntime],
    options: Options,
    progress: Progress,
) -> Evaluation:
    progress(0.0, "Reading the inputs")
    scorer = Scorer(runtime, source, options)
    models: dict[str, RunnableModel] = {
        "original": runtime.original if runtime.edited else runtime,
        **checkpoints,
    }
    if options.other and not scorer.reference:
        models[unique_name("other", models)] = options.other
    models["current"] = runtime
    sweep = _Passes(scorer, [runtime, *models.values()])
    sweep.run(progress)
    rows, totals = (
        {},
        {name: sweep.totals[model] for name, model in reversed(models.items()) if model in sweep.totals},
    )
    for name, model in models.items():
        size, total = summarize(model.graph), totals.get(name)
        score = scorer.score(total) if total else None
        sizes = size.parameters, size.weight_bytes, size.multiply_adds
        rows[name] = Row(score, *sizes, sweep.latencies.get(model), sweep.errors.get(model))
    samples, text = totals["current"].samples, scorer.metric.format
    result = f"{scorer.subject(samples)} is {text(scorer.score(totals['current']))}"
    if (
        scorer.reference
        and math.isinf(scorer.score(totals["current"]))
        and scorer.score(totals["current"]) > 0
    ):
        result = f"{scorer.subject(samples)} is infinite: the outputs are identical"
    if runtime.edited and "original" in totals and not (scorer.reference and not options.other):
        result += f", and was {text(scorer.score(totals['original']))} before the edits"
    shown = [name for name in totals if runtime.edited or name != "original"][::-1]
    conditions = [
        *scorer.nan_conditions(totals),
        *(scorer.state_conditions() if scorer.dataset.is_spooled else ()),
        *scorer.conditions({name: sweep.variants[models[name]] for name in shown}),
    ]
    verdict = headline(conditions, f"{result}.")
    notes = [f"{name!r} has no score. {row.error}" for name, row in rows.items() if row.error]
    notes += scorer.notes(totals)
    if max(sweep.timed_sizes) > 1:
        notes.append("Latency and MACs are for a whole batch where the batch size is static.")
    progress(1.0, "Done")
    return Evaluation(rows, scorer.metric, samples, verdict, notes)


class _Passes:
    """Each batch goes through all models of a pass, so that a shuffled data set needs no stored outputs."""

    def __init__(self, scorer: Scorer, models: list[RunnableModel]) -> None:
        self._scorer = scorer
        self.variants: dict[RunnableModel, Variant] = {}
        self.totals: dict[RunnableModel, Total] = {}
        self.latencies: dict[RunnableModel, float] = {}
        self.errors: dict[RunnableModel, str] = {}
        self.timed_sizes: list[int] = []
        for model in dict.fromkeys(models):
            try:
                self.variants[model], self.totals[model] = scorer.variant(model), Total()
            except RunError as error:
                self.errors[model] = str(error)
        variants = [*self.variants.values(), *filter(None, [scorer.reference])]
        sized = bool(scorer.options.batch_size)
        self._schedule = Schedule(variants, scorer.dataset, needs=scorer.metric.needs, sized=sized)

    def run(self, progress: Progress) -> None:
        reference = self._scorer.reference
        shared = [
            m for m, variant in self.variants.items() if reference and variant.runner is reference.runner
        ]
        groups = self._groups([model for model in self.variants if model not in shared])
        groups[0] += shared
        if len(groups) > 1:
            self._scorer.dataset.make_repeatable()
        for number, group in enumerate(groups):
            part = part_of(progress, number / len(groups), (number + 1) / len(groups))
            if self._scorer.may_use_state:
                self._score_in_turn(group, part)
            else:
                self._score(group, shared, part)
            self._time([model for model in group if model in self.totals])

    def _groups(self, models: list[RunnableModel]) -> list[list[RunnableModel]]:
        """The models of each pass. The reference, and the source of a cut model, run in it too."""
        reference = self._scorer.reference
        groups: list[list[RunnableModel]] = [[]]
        for model in models:
            variants = [*filter(None, [reference]), *(self.variants[each] for each in (*groups[-1], model))]
            if len({each for variant in variants for each in variant.runner.models}) > _MODELS_PER_PASS:
                groups.append([])
            groups[-1].append(model)
        return groups

    def _score_in_turn(self, models: list[RunnableModel], progress: Progress) -> None:
        """Each batch is scored before the next is read. A metric function needs no reference."""
        function, streams = self._scorer.options.metric, self._schedule.streams
        # Just after an inference the caches are cold. Plain loops are then quicker than calls such as `zip`,
        # and it is quicker to add some results together.
        running = [
            (model, BoundVariant(variant, streams=streams), [*enumerate(variant.names)], list[Result]())
            for model, variant in ((each, self.variants[each]) for each in models)
        ]
        read, due = 0, 0.0

        def add_results() -> None:
            for model, _, _, results in running:
                self.totals[model].add_all(results)
                results.clear()

        for number, batch in enumerate(self._scorer.dataset):
            if (now := time.monotonic()) >= due:
                add_results()
                self._report(progress, number, read)
                due = now + _PROGRESS_SECONDS
            read += (samples := len(batch))
            for model, bound, names, results in running:
                try:
                    tensors, outputs = bound.tensors(batch), {}
                    for index, name in names:
                        outputs[name] = tensors[index]
                    sums = function_sums(function, outputs, batch.labels, samples)
                    results.append((sums, samples, tensors[bound.variant.scored]))
                except RunError as error:
                    self._fail(model, error)
                    running = [each for each in running if each[0] is not model]
        add_results()

    def _score(
        self, models: list[RunnableModel], references: list[RunnableModel], progress: Progress
    ) -> None:
        scorer = self._scorer

        def running() -> list[Variant]:
            scored = (self.variants[m] for m in models if m in self.totals and m not in references)
            return [*filter(None, [scorer.reference]), *scored]

        for step in self._schedule.steps(self._batches(progress), running):
            self._score_step(step, models, references)

    def _score_step(
        self, step: Step | JoinedOutputs, models: list[RunnableModel], references: list[RunnableModel]
    ) -> None:
        """A metric function gets the batches in order, and the models in order for each."""
        scorer, outputs = self._scorer, {}
        batches = scorer.expected(step)
        for number, expected in enumerate(batches):
            for model in (model for model in models if model in self.totals):
                variant = self.variants[model]
                try:
                    if model not in references and model not in outputs:
                        outputs[model] = step.tensors(variant)
                    known = [expected.reference] * len(variant.refs)
                    tensors = known if model in references else outputs[model][number]
                    scorer.add(self.totals[model], variant, expected, tensors)
                    if number + 1 == len(batches):
                        outputs.pop(model, None)
                except RunError as error:
                    self._fail(model, error)

    def _fail(self, model: RunnableModel, error: RunError) -> None:
        if model is self._scorer.runtime:
            raise error
        self.errors[model] = str(error)
        del self.totals[model]

    def _batches(self, progress: Progress) -> Iterator[Batch]:
        samples, due = 0, 0.0
        for number, batch in enumerate(self._scorer.dataset):
            if (now := time.monotonic()) >= due:
                self._report(progress, number, samples)
                due = now + _PROGRESS_SECONDS
            samples += len(batch)
            yield batch

    def _report(self, progress: Progress, batches: int, samples: int) -> None:
        progress(self._scorer.dataset.fraction(batches), f"Evaluating: {plural(samples, 'sample')} read")

    def _time(self, models: list[RunnableModel]) -> None:
        runners = {model: self.variants[model].runner for model in models}
        runs = {model: next(runner.runs(self._scorer.dataset.first[:1])) for model, runner in runners.items()}
        times: dict[RunnableModel, list[float]] = {model: [] for model in models}
        # The models alternate, so that other load on the machine affects all equally.
        for _ in range(_ROUNDS):
            for model, runner in runners.items():
                job = job_for(model.graph, runs[model].feed, runner.settings)
                times[model] += runner.model.remote().latencies(job, _ROUND_SECONDS, _ROUND_RUNS)
        self.latencies |= {model: median(found) for model, found in times.items()}
        self.timed_sizes += [run.size for run in runs.values()]
