"""The values of an input that has a preprocessing in the new model only.

The new model gets what an application would feed. The old model gets those values after the same steps in
NumPy, since rounding and resizing have no inverse.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import openvino as ov

from graphlab.edits.provenance import Origin
from graphlab.errors import RunError
from graphlab.runtime.inputs.adapt import fed_before, initial_of, shape_before
from graphlab.runtime.inputs.convert import InputConverter
from graphlab.runtime.inputs.images import Images
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.preprocessing import GRAY, preprocessings
from graphlab.runtime.inputs.random import default_shapes, random_feed
from graphlab.runtime.inputs.validate import as_array, ports
from graphlab.runtime.model import RunnableModel


class Values(NamedTuple):
    old: Any
    new: np.ndarray
    how: str
    """A sentence that says what was converted."""


def default_values(old: RunnableModel, new: RunnableModel, port: Port, origin: Origin) -> Values:
    shape = default_shapes(new, ports(new.graph))[port.parameter]
    if size := next((each.model_size for each in preprocessings(origin.converters) if each.model_size), None):
        # Halving pixels has no rounding error, which a quantized model would magnify.
        sides = 2 * size[0], 2 * size[1]
        doubled = (*shape[:-2], *sides) if port.channel_axis == -3 else (*shape[:-3], *sides, shape[-1])
        shape = doubled if port.fits(doubled) else shape
    fed = random_feed(new, [port], {port.parameter: shape})[port.parameter]
    how = f"{port.name!r} got random values, and the original got them after the same preprocessing in NumPy."
    return Values(fed_before(old, origin, fed), fed, how)


def image_values(
    old: RunnableModel, new: RunnableModel, port: Port, origin: Origin, images: tuple[Images, Images]
) -> Values:
    fed, (before, after) = as_array(new, port, images[1]), (each.format for each in images)
    how = f"The original got {images[0]} as {before}, and {port.name!r} got it as {after}."
    if _loses_color(origin) or not (after and after.resize):
        return Values(images[0], fed, how)
    how += " The original's image was resized with the same algorithm."
    return Values(fed_before(old, origin, fed, before), fed, how)


def array_values(old: RunnableModel, new: RunnableModel, port: Port, origin: Origin, value: Any) -> Values:
    """The array is for the old model. If that cannot take it, it is for the new one."""
    was = Port.of(old.graph, origin.tensor[0])
    given = as_array(old, replace(was, element=ov.Type.dynamic, shape=ov.PartialShape.dynamic()), value)
    if not was.fits(given.shape) and (resized := replace(was, shape=shape_before(origin, port.shape))).fits(
        given.shape
    ):
        was = resized
    try:
        array = as_array(old, was, given)
        fed = as_array(new, port, InputConverter((), origin.converters, port, initial_of(old, origin))(given))
    except RunError:
        if not port.fits(given.shape):
            raise
        fed = as_array(new, port, given)
        how = (
            f"{port.name!r} got your values, and the original got them after the same preprocessing in NumPy."
        )
        return Values(fed_before(old, origin, fed), fed, how)
    how = f"The original got your values. For {port.name!r}, the preprocessing was undone"
    if _loses_color(origin):
        return Values(array, fed, f"{how}, which makes the image gray.")
    back = fed_before(old, origin, fed)
    if np.allclose(back, array, rtol=0, atol=1e-5 * float(np.abs(array).max(initial=0))):
        return Values(array, fed, f"{how}.")
    change = f"by up to {np.abs(back.astype(float) - array).max():.3g}"
    return Values(
        back, fed, f"For both models, your values were changed {change}, to those that {port.dtype} can hold."
    )


def _loses_color(origin: Origin) -> bool:
    return any(steps.order == GRAY != steps.model_order for steps in preprocessings(origin.converters))
