"""The clauses of a verdict that say what each model got in place of the user's own values."""

from collections.abc import Iterator, Mapping

from graphlab.analysis.measure.variant import Variant
from graphlab.runtime.datasets.batch import Batch
from graphlab.runtime.inputs.images import Images
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.model import RunnableModel
from graphlab.text import join_names


def input_conditions(
    source: RunnableModel, first: Batch, variants: Mapping[str, Variant], other: RunnableModel | None
) -> Iterator[str]:
    """`first` is a batch for `source`. The variants must have run, since a later batch may lack an input."""
    if random := [name for variant in variants.values() for name in variant.runner.random]:
        yield f"no value was given for {_names(random)}, so random values were used"
    scalars = [
        port.name for port in ports(source.graph) if port.bounds == [] and port.parameter in first.samples
    ]
    if scalars and len(source.graph.parameters) > 1 and first.labels is None:
        yield f"one value for each sample was taken as the scalar input {_names(scalars)}, not as labels"
    preset = {name for variant in variants.values() for name in variant.runner.preset}
    if fixed := [port.name for port in ports(source.graph) if port.parameter in preset & first.arrays.keys()]:
        taken = f"values were taken as the input {_names(fixed)}{', not as labels' * (first.labels is None)}"
        yield f"{taken}, although an edit has made it a constant"
    yield from _conversions(source, first, variants, other)


def _conversions(
    source: RunnableModel, first: Batch, variants: Mapping[str, Variant], other: RunnableModel | None
) -> Iterator[str]:
    images: dict[str, list[str]] = {}
    arrays: dict[str, list[str]] = {}
    converted: list[str] = []
    cut, unconverted = [], []
    for name, variant in variants.items():
        runner = variant.runner
        for port in (port for port in ports(runner.model.graph) if port.parameter in runner.origins):
            origin = runner.origins[port.parameter]
            given = origin.tensor[0]
            value = first.samples.get(given)
            if given not in source.graph.parameters:
                cut.append(name)
            elif isinstance(value, Images):
                images.setdefault(str(runner.images(value, port.parameter).format), []).append(name)
            elif origin.converters:
                pixels = value is not None and runner.converter(port).image_format(value.shape)
                (arrays.setdefault(str(pixels), []) if pixels else converted).append(name)
            elif runner.model is other and formula_of(source, given) != formula_of(other, port.parameter):
                unconverted.append(name)
    for text, names in images.items():
        yield f"the images were read as {text}" + (f" for {_names(names)}" if len(images) > 1 else "")
    for text, names in arrays.items():
        yield f"the arrays were taken as images, and given to {_names(names)} as {text}"
    if converted:
        yield f"the inputs were converted for {_names(converted)}, to suit the edited input"
    if cut:
        yield f"the inputs of {_names(cut)} are the original's tensors at the cut"
    if unconverted:
        yield "the other model has a different input normalization, and got the same inputs"


def _names(names: list[str]) -> str:
    return join_names(dict.fromkeys(names))


def formula_of(model: RunnableModel, parameter: str) -> str | None:
    found = model.normalization(parameter)
    return str(found._chain.formula) if found and found._chain else None
