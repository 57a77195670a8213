"""Batches of images for the variants of a model, when some of them have an added preprocessing."""

from collections.abc import Sequence
from dataclasses import replace

from graphlab.runtime.datasets.batch import Batch
from graphlab.runtime.inputs.adapt import preprocessed
from graphlab.runtime.inputs.images import Images
from graphlab.runtime.inputs.pixel_format import implied, pixel_format
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.model import RunnableModel, SessionRuntime


def for_preprocessing(batch: Batch, model: RunnableModel, variants: Sequence[SessionRuntime]) -> list[Batch]:
    """The batch for `model`, with images that every variant reads as the same pixels.

    A model that resizes needs each image in its own size, so then each is a batch.
    """
    images = {name: value for name, value in batch.samples.items() if isinstance(value, Images)}
    if not images:
        return [batch]
    resizes = any(_takes_any_size(each) for each in (model, *variants))
    for variant in (each for each in reversed(variants) if each.edited):
        for origin in preprocessed(variant.original, variant.origins).values():
            if given := images.get(name := origin.tensor[0]):
                guess = pixel_format(variant.original, name)
                images[name] = replace(
                    given,
                    overrides=given.overrides._replace(converters=given.overrides.converters or ()),
                    corrections={(name, str(guess)): implied(guess, origin.converters)},
                )
    batch = replace(batch, samples=batch.samples | images)
    return list(batch.split(1)) if resizes else [batch]


def _takes_any_size(model: RunnableModel) -> bool:
    ports = (Port.of(model.graph, name) for name in model.graph.parameters)
    return any(port.is_image and pixel_format(model, port.parameter).resize for port in ports)
