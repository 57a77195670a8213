"""One of the models that are scored on a data set, and how its inputs and outputs match the others'."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphlab.edits.provenance import Origin
from graphlab.errors import RunError
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.names import interface
from graphlab.opset.dtypes import shape_of
from graphlab.runtime.datasets.batch import Batch
from graphlab.runtime.datasets.runner import Run, Runner
from graphlab.runtime.datasets.split import keeps_samples_apart, split
from graphlab.runtime.inputs.convert import Undo
from graphlab.runtime.inputs.preprocessing import preprocessings
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.model import RunnableModel, SessionRuntime
from graphlab.runtime.run import named_outputs
from graphlab.text import join_names


class Variant(NamedTuple):
    runner: Runner
    names: list[str]
    refs: list[TensorRef]
    """The outputs, in the order of `names`. An inner tensor that is scored comes after them."""
    scored: int
    """Which of `refs` is scored."""
    splits: bool
    """Whether batches may be split and joined, to the size that is quickest on a CPU."""
    joins: bool
    """Whether a sample's outputs are the same in any batch: it splits, or the model takes one at a time."""

    def runs(self, batch: Batch) -> list[Run]:
        runs, graph = list(self.runner.runs(batch)), self.runner.model.graph
        return [part for run in runs for part in split(graph, run)] if self.splits else runs

    def tensors(self, batches: Sequence[Batch]) -> list[list[np.ndarray]]:
        return self.runner.tensors_of([self.runs(batch) for batch in batches], self.refs)


def variant_of(runner: Runner, scored: TensorRef) -> Variant:
    runner = _with_preprocessing_undone(runner)
    # All outputs are computed, since a model without some of them is compiled to other kernels.
    outputs = named_outputs(runner.model.graph)
    refs = [*outputs.values(), *([] if scored in outputs.values() else [scored])]
    splits = runner.settings.device == "CPU" and keeps_samples_apart(runner.model.graph, refs)
    joins = splits or _takes_one_sample(runner.model.graph, refs)
    return Variant(runner, list(outputs), refs, refs.index(scored), splits, joins)


def _takes_one_sample(graph: Graph, refs: Sequence[TensorRef]) -> bool:
    """Whether the inputs and these tensors have static shapes that start with 1."""
    tensors = [*refs, *((name, 0) for name in graph.parameters)]
    shapes = (shape_of(graph.output(ref).get_partial_shape()) for ref in tensors)
    return all(shape and shape[0] == 1 and None not in shape for shape in shapes)


def _with_preprocessing_undone(runner: Runner) -> Runner:
    """If the batches are for the current model, its other variants get them after its preprocessing."""
    source, model = runner._source.model, runner.model
    if runner._same_pixels or model is source or not (isinstance(source, SessionRuntime) and source.edited):
        return runner
    loaded = {each.tensor: (name, each.converters) for name, each in source.origins.items()}
    if isinstance(model, SessionRuntime):
        own = model.origins if model.history.loaded is source.history.loaded else {}
    else:
        own = {name: Origin((name, 0)) for name in model.graph.parameters}
    origins = dict(runner.origins)
    for parameter, origin in own.items():
        name, converters = loaded.get(origin.tensor, ("", ()))
        if name and converters != origin.converters and preprocessings((*converters, *origin.converters)):
            origins[parameter] = Origin((name, 0), (Undo(converters), *origin.converters))
    return runner._source.for_model(model, origins, same_pixels=False)


def matched_by_name(source: Graph, graph: Graph) -> dict[str, Origin]:
    """For each input of `graph`, that of `source` with the same name. Sole inputs match by any name."""
    if len(source.parameters) == len(graph.parameters) == 1:
        return {graph.parameters[0]: Origin((source.parameters[0], 0))}
    names = interface(source)
    return {
        port.parameter: Origin((found.node, 0))
        for port in ports(graph)
        if (found := names.get(port.name)) and found.node in source.parameters
    }


def output_of(model: RunnableModel, current: SessionRuntime, name: str, *, related: bool) -> TensorRef:
    """The tensor of `model` that matches an output of the current model.

    It is the output of that name. In a `related` model, which has the same original, it may also be an output
    that was renamed, or the inner tensor that became the output.
    """
    graph, outputs = model.graph, named_outputs(model.graph)
    if name in outputs:
        return outputs[name]
    if (found := interface(graph).get(name)) and found.result:
        return found.node, found.index or 0
    if related:
        own = _loaded_names(current)
        theirs = {old: new for new, old in _loaded_names(model).items()}
        result = current.graph.results[list(named_outputs(current.graph)).index(name)]
        if (same := theirs.get(own.get(result, ""))) in graph.results:
            return graph.records[same].sources[0]
        node, index = named_outputs(current.graph)[name]
        if node not in own and current.graph.records[node].type == "Identity":
            node, index = current.graph.records[node].sources[0]
        if (same := theirs.get(own.get(node, ""))) and index < len(graph.outputs(same)):
            return same, index
    elif len(outputs) == len(current.graph.results) == 1:
        return next(iter(outputs.values()))
    raise RunError(f"No output matches {name!r}: the model has {join_names(outputs)}.", code="no_output")


def _loaded_names(model: RunnableModel) -> dict[str, str]:
    if isinstance(model, SessionRuntime) and model.edited:
        return model.history.loaded_names()
    return {name: name for name in model.graph.records}
