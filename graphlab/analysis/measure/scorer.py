"""What `evaluate` and `ablate` share: one data set, metric and output, applied to variants of a model."""

import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from graphlab.analysis.measure.input_conditions import formula_of, input_conditions
from graphlab.analysis.measure.joined_outputs import JoinedOutputs
from graphlab.analysis.measure.metrics import Prediction, metric_for
from graphlab.analysis.measure.pure_function import is_pure
from graphlab.analysis.measure.schedule import Step
from graphlab.analysis.measure.variant import Variant, matched_by_name, output_of, variant_of
from graphlab.edits.provenance import Origin
from graphlab.errors import GraphlabError, RunError
from graphlab.graph import lookup
from graphlab.graph.constants import stored_constant
from graphlab.graph.metadata import labels_of
from graphlab.runtime.datasets.batch import Batch
from graphlab.runtime.datasets.dataset import Dataset, Source
from graphlab.runtime.datasets.runner import Runner
from graphlab.runtime.inputs.adapt import old_feed
from graphlab.runtime.inputs.feed import default_feed
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.model import RunnableModel, SessionRuntime
from graphlab.runtime.run import named_outputs
from graphlab.runtime.text.generate import predicts_next_token
from graphlab.runtime.worker.job import Settings
from graphlab.runtime.worker.shared_arrays import can_share
from graphlab.text import join_names, plural


class Options(NamedTuple):
    metric: Any
    output: Any
    other: SessionRuntime | None
    settings: Settings
    adapt: bool
    batch_size: int | None
    prefetch: bool = False


class Expected(NamedTuple):
    """What the outputs for a batch are scored against. The fields are those of a `Prediction`."""

    samples: int
    labels: Any
    reference: Any


Result = tuple[Sequence[float], int, np.ndarray]
"""The arguments of `Total.add`."""


@dataclass
class Total:
    """The sums of a metric over the batches so far."""

    sums: Sequence[float] = ()
    samples: int = 0
    nan: bool = False
    classes: int = 0

    def add(self, sums: Sequence[float], samples: int, output: np.ndarray) -> None:
        self.sums = [*map(operator.add, self.sums, sums)] if self.sums else sums
        self.samples += samples
        self.classes = output.size // samples
        # `argmax` finds the first NaN, and is quicker than `max` on a small array.
        if output.size and output.dtype.kind == "f" and math.isnan(output.item(output.argmax())):
            self.nan = True

    def add_all(self, results: Sequence[Result]) -> None:
        """It copies the outputs, which should be small if there are several."""
        if len(results) > 1:
            sums, samples, outputs = zip(*results, strict=True)
            self.add([*map(sum, zip(*sums, strict=True))], sum(samples), np.concatenate(outputs, axis=None))
        elif results:
            self.add(*results[0])


class Scorer:
    """The inputs are for the model as loaded. If it cannot take them, they are for the current model."""

    def __init__(self, runtime: SessionRuntime, source: Source, options: Options) -> None:
        self.runtime, self.options = runtime, options
        self.output = self._output_name(options.output)
        self._random = source.inputs is None
        self._loaded = runtime.original if runtime.edited else runtime
        try:
            self._read_for(self._loaded, source)
        except RunError as error:
            if self._loaded is runtime or error.code == "labels":
                raise
            self._read_for(runtime, source)
        labelled = self.dataset.first.labels is not None
        text = bool(self.dataset.texts) and predicts_next_token(self.dataset.model)
        self.metric = metric_for(options.metric, labelled=labelled, text=text)
        self.current = self.variant(runtime)
        self.reference: Variant | None = None
        if self.metric.needs == "reference":
            self.reference = self.variant(options.other or self._loaded)

    def _output_name(self, output: Any) -> str:
        graph = self.runtime.graph
        outputs = named_outputs(graph)
        if output is None or (isinstance(output, int) and 0 <= output < len(outputs)):
            return list(outputs)[output or 0]
        try:
            ref = outputs.get(output) or lookup.tensor(graph, output)._ref
        except GraphlabError:
            ref = None
        for name in sorted(outputs, key=lambda name: name != output):
            if outputs[name] == ref:
                return name
        raise RunError(f"The model has no output {output!r}. It has {join_names(outputs, 8)}.")

    def _read_for(self, model: RunnableModel, source: Source) -> None:
        """Raises unless the first batch fits `model`, and can be converted for the current model."""
        runtime = self.runtime
        fixed = runtime.history.fixed_inputs() if model is not runtime else {}
        if self._random:
            feed = (
                default_feed(runtime)
                if model is runtime
                else old_feed(model, runtime, runtime.origins, None, fixed)
            )
            source = Source({model.graph.parameters.index(k): v for k, v in feed.items()}, source.labels)
            model = model.for_feed(feed)
        self.dataset = Dataset(model, source, self.options.batch_size)
        self._source = Runner(model, self.options.settings, preset=fixed)
        for runner in (self._source, self.runner(runtime)):
            next(runner.runs(self.dataset.first[:1]))

    def runner(self, model: RunnableModel) -> Runner:
        source = self._source
        if model.graph is source.model.graph:
            return source
        for_loaded = source.model.graph is self._loaded.graph
        if for_loaded and isinstance(model, SessionRuntime) and self._shares_inputs(model):
            origins = model.origins
        else:
            origins = matched_by_name(source.model.graph, model.graph)
        if not self.options.adapt:
            inputs = source.model.graph.parameters
            origins = {
                name: Origin(each.tensor) for name, each in origins.items() if each.tensor[0] in inputs
            }
        return source.for_model(model, origins, same_pixels=not self.options.adapt)

    def _shares_inputs(self, model: SessionRuntime) -> bool:
        """Whether `model` was loaded with the same inputs as ours, so that its edits say how to convert."""
        if model is not self.options.other or model is self.runtime:
            return True
        ours = self._loaded
        return (
            model.edited
            and ports(model.original.graph) == ports(ours.graph)
            and all(
                formula_of(model.original, name) == formula_of(ours, name) for name in ours.graph.parameters
            )
            and all(origin.tensor[0] in ours.graph.parameters for origin in model.origins.values())
        )

    def variant(self, model: RunnableModel) -> Variant:
        ref = output_of(model, self.runtime, self.output, related=model is not self.options.other)
        return variant_of(self.runner(model), ref)

    def expected(self, step: Step | JoinedOutputs) -> list[Expected]:
        pairs = zip(step.batches, self._references(step), strict=True)
        return [Expected(len(batch), batch.labels, reference) for batch, reference in pairs]

    def _references(self, step: Step | JoinedOutputs) -> list[Any]:
        batches = step.batches
        if self.metric.needs == "tokens":
            return [self._tokens(batch) for batch in batches]
        if self.reference is None:
            return [None] * len(batches)
        try:
            return [tensors[self.reference.scored] for tensors in step.tensors(self.reference)]
        except RunError as error:
            if self.reference.runner.model is self.runtime:
                raise
            which = "other model" if self.options.other else "model as loaded"
            raise error._wrapped(
                RunError, f"The {which} is the reference, and fails on these inputs. "
            ) from error

    def _tokens(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        given = {
            port.name: batch.samples[port.parameter]
            for port in ports(self.dataset.model.graph)
            if port.parameter in batch.samples and port.dtype.kind in "biu"
        }
        tokens = given.get("input_ids", next(iter(given.values()), None))
        if not isinstance(tokens, np.ndarray) or tokens.ndim != 2:
            raise RunError("Perplexity needs text, or token ids of the shape [samples, length].")
        mask = given.get("attention_mask")
        return tokens, np.ones(tokens.shape, bool) if mask is None else mask[:, -tokens.shape[1] :] != 0

    def add(self, total: Total, variant: Variant, expected: Expected, tensors: Sequence[np.ndarray]) -> None:
        output = tensors[variant.scored]
        prediction = Prediction(dict(zip(variant.names, tensors, strict=False)), output, *expected)
        total.add(self.metric.sums(prediction), expected.samples, output)

    def score(self, total: Total) -> float:
        return float(self.metric.score(*np.array(total.sums, float)))

    def subject(self, samples: int) -> str:
        """`Accuracy on 200 samples`."""
        several = len(named_outputs(self.runtime.graph)) > 1 and self.metric.needs
        against = " against the other model" if self.options.other else " against the model as loaded"
        return (
            self.metric.label
            + (f" of the output {self.output!r}" if several else "")
            + (against if self.reference else "")
            + f" on {plural(samples, 'sample')}"
        )

    def conditions(self, variants: dict[str, Variant]) -> Iterator[str]:
        """What was guessed or converted, as clauses."""
        source = self._source.model
        if self._random:
            yield "the inputs are seeded random values"
        classes = list(self.dataset.images.classes) if self.dataset.images else []
        numbered = all(name.isdecimal() for name in classes) and list(map(int, classes)) != list(
            range(len(classes))
        )
        if numbered and self.dataset.source.labels is None and self.metric.needs == "labels":
            yield f"the subfolders {join_names(classes, 6)} were taken as the classes 0, 1 and so on"
        if self._misnumbered:
            yield (
                "the subfolders have the names of the model's labels, but were numbered in another order, "
                "so the score is probably wrong"
            )
        if self.reference and not any(
            each.runner.model is self.reference.runner.model for each in variants.values()
        ):
            variants = variants | {"other" if self.options.other else "original": self.reference}
        if source not in (self._loaded, self.runtime) and "original" in variants:
            yield "the model as loaded was reshaped to take them"
        yield from input_conditions(source, self.dataset.first, variants, self.options.other)

    @cached_property
    def _misnumbered(self) -> bool:
        images = self.dataset.images
        if not images or self.dataset.source.labels is not None or self.metric.needs == "reference":
            return False
        by_name = images.labels_in(labels_of(self.runtime.graph.model))
        return by_name is not None and bool((by_name != images.labels).any())

    @cached_property
    def may_use_state(self) -> bool:
        """Whether the metric is a function that could depend on the state of the user's iterable."""
        if self.metric.needs or self.options.prefetch or not self.dataset.is_lazy:
            return False
        # Labels that are objects could lead to that state.
        labels = self.dataset.first.labels
        return not (is_pure(self.options.metric) and (labels is None or can_share(labels)))

    def state_conditions(self) -> Iterator[str]:
        """For scores that were computed after all batches were read."""
        if self.may_use_state:
            yield "the iterable was read to its end first, so scores are wrong if the metric uses its state"

    def nan_conditions(self, totals: dict[str, Total]) -> Iterator[str]:
        if names := join_names(name for name, total in totals.items() if total.nan):
            yield f"the output holds NaN for {names}, so that score means little"

    def notes(self, totals: dict[str, Total]) -> Iterator[str]:
        images, classes = self.dataset.images, next(iter(totals.values())).classes
        if images and self.dataset.source.labels is None and self.metric.needs == "labels":
            order = f"The subfolders are the classes, numbered from 0: {join_names(images.classes, 6)}."
            differs = 1 < classes != len(images.classes)
            yield order + (f" The output has {classes:,} classes, so these numbers may be wrong." * differs)
        if self._misnumbered:
            yield 'To number them by name, pass gl.images(folder, classes=s.metadata["model_info/labels"]).'
        if _may_be_quantized_dynamically(self.runtime):
            yield (
                "Activations stayed in FP32. By default, OpenVINO's CPU plugin may round those that meet "
                "INT8 or INT4 weights, which is a little less exact. DYNAMIC_QUANTIZATION_GROUP_SIZE=0 turns "
                "that off."
            )


def _may_be_quantized_dynamically(model: RunnableModel) -> bool:
    records = model.graph.records
    weights = (records[each.sources[1][0]] for each in records.values() if each.type == "MatMul")
    stored = (stored_constant(each.op).get_element_type() for each in weights if each.type == "Constant")
    return not model.quantized and any(element.is_integral() for element in stored)


def headline(conditions: Sequence[str], result: str) -> str:
    """The result, after a sentence that says what was guessed or converted."""
    text = "; ".join(conditions)
    return f"{text[0].upper()}{text[1:]}. {result}" if text else result
