"""The inputs of the two models in a comparison, and what had to be done to make them equivalent."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphlab.analysis.compare.preprocessed_inputs import Values, array_values, default_values, image_values
from graphlab.edits.provenance import Origin
from graphlab.errors import RunError
from graphlab.graph.names import input_name
from graphlab.normalization.input.formula import InverseFormula
from graphlab.runtime.inputs.adapt import Feeds, Origins, adapted, old_feed, preprocessed
from graphlab.runtime.inputs.convert import as_formula
from graphlab.runtime.inputs.images import Images
from graphlab.runtime.inputs.pixel_format import PixelFormat, implied, pixel_format
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.preprocessing import preprocessings
from graphlab.runtime.inputs.validate import given_images, given_values
from graphlab.runtime.model import Feed, RunnableModel
from graphlab.runtime.worker.job import Settings


@dataclass(frozen=True)
class EquivalentInputs:
    old: RunnableModel
    """The old model, reshaped if the inputs need that."""
    new: RunnableModel
    origins: Origins
    feeds: Feeds
    images: dict[str, tuple[Images, Images]]
    """By new Parameter: its images as the old model got them, and as the new one did."""
    preprocessed: dict[str, str]
    """By new Parameter with an added preprocessing: a sentence that says what each model got."""

    @property
    def converted(self) -> list[str]:
        """The new Parameters that got other values than the tensors of the old model."""
        return [
            name
            for name, origin in self.origins.items()
            if origin.converters and self.feeds.new[name] is not self.source(origin)
        ]

    @property
    def with_preprocessing(self) -> list[str]:
        """The converted inputs that have an added preprocessing."""
        return [name for name in self.converted if preprocessings(self.origins[name].converters)]

    @property
    def at_cuts(self) -> list[str]:
        return [name for name, origin in self.origins.items() if origin.tensor in self.feeds.overrides]

    @property
    def unmatched(self) -> list[str]:
        return [name for name in self.new.graph.parameters if name not in self.origins]

    def source(self, origin: Origin) -> np.ndarray:
        cuts = self.feeds.overrides
        return cuts[origin.tensor] if origin.tensor in cuts else self.feeds.old[origin.tensor[0]]

    def names(self, parameters: list[str]) -> list[str]:
        return [input_name(self.new.graph, name) for name in parameters]

    def code(self) -> str:
        """NumPy source with a function for each converted input."""
        header, functions = "", []
        for number, name in enumerate(self.converted, 1):
            header, _, body = as_formula(self.origins[name].converters).code().partition("def normalize(x):")
            function = "convert" if len(self.converted) == 1 else f"convert_{number}"
            functions.append(f"def {function}(x):  # For the input {self.names([name])[0]!r}.{body}")
        return header + "\n\n".join(functions)


def equivalent_inputs(
    old: RunnableModel, new: RunnableModel, origins: Origins, inputs: Any, fixed: Feed, settings: Settings
) -> EquivalentInputs:
    """`inputs` are for the old model. Arrays are converted exactly, and images are read for each model."""
    given = given_images(old.graph, inputs)
    images = {
        name: _for_both(old, origin, given[origin.tensor[0]])
        for name, origin in origins.items()
        if origin.tensor[0] in given
    }
    fed = _preprocessed_values(old, new, origins, inputs, images)
    before = {origins[name].tensor[0]: each.old for name, each in fed.items()}
    if inputs is None:
        fixed = fixed | before
    elif images or fed:
        read = {origins[name].tensor[0]: pair[0] for name, pair in images.items()}
        values = given_values(old.graph, inputs) | read | before
        inputs = {old.graph.parameters.index(name): value for name, value in values.items()}
    feed = old_feed(old, new, origins, inputs, fixed)
    old = old.for_feed(feed)
    own: dict[str, Any] = {name: pair[1] for name, pair in images.items() if origins[name].converters}
    own |= {name: each.new for name, each in fed.items()}
    feeds = adapted(old, new, origins, feed, settings, given=own)
    found = EquivalentInputs(old, new, origins, feeds, images, {name: each.how for name, each in fed.items()})
    for name in found.converted:
        # Edits that cancel each other need no conversion.
        if _same_but_for_rounding(source := found.source(origins[name]), found.feeds.new[name]):
            found.feeds.new[name] = source
    return found


def _preprocessed_values(
    old: RunnableModel,
    new: RunnableModel,
    origins: Origins,
    inputs: Any,
    images: Mapping[str, tuple[Images, Images]],
) -> dict[str, Values]:
    found: dict[str, Values] = {}
    for name, origin in preprocessed(old, origins).items():
        both = old, new, Port.of(new.graph, name), origin
        if name in images:
            found[name] = image_values(*both, images[name])
        elif inputs is None:
            # A removed normalization that dropped channels cannot be undone.
            with suppress(RunError):
                found[name] = default_values(*both)
        elif (value := given_values(old.graph, inputs).get(origin.tensor[0])) is not None:
            found[name] = array_values(*both, value)
    return found


def _for_both(old: RunnableModel, origin: Origin, images: Images) -> tuple[Images, Images]:
    parameter, converters, given = origin.tensor[0], origin.converters, images.overrides
    port, before = Port.of(old.graph, parameter), pixel_format(old, parameter, given)
    if preprocessings(converters):
        before = implied(pixel_format(old, parameter), converters)
        before = before if given.converters else before.overridden(given, port)
    if not given.converters:
        given = given._replace(order=None, range=None, standardize=None)

    def after(count: int) -> PixelFormat:
        return before.following(converters[:count], given, port)

    old_format = before
    if not before.known and converters and isinstance(added := converters[0], InverseFormula):
        # The added normalization is the only evidence of what the old model expects.
        old_format = after(1).after(added.formula)
    return replace(images, format=old_format), replace(images, format=after(len(converters)))


def _same_but_for_rounding(old: np.ndarray, new: np.ndarray) -> bool:
    if old.shape != new.shape or old.dtype.kind != "f" or not old.size:
        return np.array_equal(old, new)
    return old.dtype == new.dtype and np.allclose(old, new, rtol=0, atol=2e-6 * float(np.abs(old).max()))


def without_converters(origins: Origins) -> Mapping[str, Origin]:
    return {name: Origin(origin.tensor) for name, origin in origins.items()}
