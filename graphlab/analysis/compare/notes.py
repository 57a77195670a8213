"""The sentences of a comparison that say what was converted, guessed or left out."""

from collections.abc import Iterator, Mapping

from graphlab.analysis.compare.equivalent_inputs import EquivalentInputs
from graphlab.analysis.compare.paired_run import Pair, PairedRun
from graphlab.graph.graph import Graph
from graphlab.opset.traits import RANDOM
from graphlab.runtime.inputs.pixel_format import pixel_format
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.run import named_outputs
from graphlab.text import join_names


def caveats(inputs: EquivalentInputs, *, reshaped: bool) -> Iterator[str]:
    """What must be said before the outcome."""
    if names := join_names(inputs.names(inputs.unmatched)):
        yield (
            "The models could not be given equivalent inputs: "
            f"the original has no input that matches {names}, so default values were used."
        )
    if names := join_names(inputs.names(inputs.at_cuts)):
        yield f"The values for {names} are the original's tensors at the cut."
    yield from (how for name, how in inputs.preprocessed.items() if name in inputs.converted)
    if reshaped:
        yield "The original was reshaped to take these inputs."
    for name, (images, _) in inputs.images.items():
        if name not in inputs.converted and images.format and images.format.basis != "user":
            yield f"Both models got {images} as {images.format}."


def input_notes(inputs: EquivalentInputs) -> Iterator[str]:
    for name in inputs.converted:
        shown, values = join_names(inputs.names([name])), inputs.feeds.new[name]
        if name in inputs.with_preprocessing:
            yield f"An application must now feed {shown} as {Port.of(inputs.new.graph, name)}."
            continue
        if name in inputs.images:
            old, new = inputs.images[name]
            yield f"The original got {old} as {old.format}. For {shown}, it was converted to {new.format}."
            continue
        yield f"The values for {shown} were converted, to compensate for the changed normalization."
        expected = pixel_format(inputs.new, name)
        low, high = expected.range
        inside = abs(values - (low + high) / 2) <= 0.51 * abs(high - low)
        if expected.known and not expected.normalization and not inside.all():
            yield (
                f"The converted values run from {values.min():.4g} to {values.max():.4g}, and {shown} "
                f"expects pixels from {low:g} to {high:g}. To check the new normalization, compare on an "
                "image file."
            )


def output_notes(run: PairedRun, pairs: Mapping[str, Pair], *, equal: bool) -> Iterator[str]:
    old, new = run.old.graph, run.new.graph
    used = {pair.old for pair in pairs.values()}
    if names := join_names(name for name, ref in named_outputs(old).items() if ref not in used):
        yield f"Not compared, since only the original has it: {names}."
    if names := join_names([name for name in named_outputs(new) if name not in pairs]):
        yield f"Not compared, since the original lacks it: {names}."
    if equal:
        edited = [*run.mapping.added, *run.mapping.changed]
        if names := join_names([name for name in edited if _in_a_branch(new, name)]):
            yield f"These inputs may not take the branch that holds {names}."
        return
    if names := join_names(name for name, record in new.records.items() if record.type in RANDOM):
        yield f"The model draws random numbers at {names}, so two runs may differ without any edit."
    if run.old.quantized and run.new.quantized:
        yield "In a quantized model, even an equivalent edit can move values by whole quantization steps."


def _in_a_branch(graph: Graph, name: str) -> bool:
    parent = graph.records[name].parent
    return parent is not None and (graph.records[parent].type == "If" or _in_a_branch(graph, parent))
