"""Converting the `inputs` argument to one validated array for each Parameter."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import openvino as ov

from graphlab.errors import NotFoundError, RunError, Suggestion
from graphlab.graph import lookup
from graphlab.graph.graph import Graph
from graphlab.opset.dtypes import format_shape
from graphlab.runtime.inputs.images import PixelFormat, are_images, is_image, read_images
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.model import Feed, RunnableModel
from graphlab.text import plural


def ports(graph: Graph) -> list[Port]:
    return graph.cached("ports", lambda: [Port.of(graph, parameter) for parameter in graph.parameters])


def given_values(graph: Graph, inputs: Any) -> dict[str, Any]:
    """The given values by Parameter name, not yet validated."""
    known = ports(graph)
    if inputs is None:
        return {}
    if isinstance(inputs, Mapping):
        return {_parameter(graph, key): value for key, value in inputs.items()}
    listed = isinstance(inputs, list | tuple)
    if len(known) == 1 and not (listed and _wraps_one_input(inputs, known[0])):
        return {known[0].parameter: inputs}
    values = inputs if listed else [inputs]
    if len(values) != len(known):
        raise RunError(f"Cannot run the model on {plural(len(values), 'input')}. {_describe_inputs(known)}")
    return {port.parameter: value for port, value in zip(known, values, strict=True)}


def _parameter(graph: Graph, key: Any) -> str:
    known = ports(graph)
    if isinstance(key, int) and 0 <= key < len(known):
        return known[key].parameter
    try:
        return lookup.parameter(graph, key)
    except NotFoundError as error:
        raise RunError(f"The model has no input {key!r}. {_describe_inputs(known)}") from error


def _wraps_one_input(values: list[Any] | tuple[Any, ...], port: Port) -> bool:
    """Whether this is a list that holds one input, and not an array written as nested lists."""
    if len(values) != 1:
        return False
    if is_image(values[0]) or port.bounds is None:
        return is_image(values[0]) or not np.isscalar(values[0])
    try:
        return np.ndim(values[0]) != len(port.bounds) - 1
    except (ValueError, TypeError, RuntimeError):
        return True


def _describe_inputs(known: list[Port]) -> str:
    listed = ", ".join(f"{port.name!r} ({port})" for port in known[:8]) + (", ..." if len(known) > 8 else "")
    return f"It takes {plural(len(known), 'input')}: {listed}." if known else "It takes no inputs."


def complete_feed(model: RunnableModel, values: Mapping[str, Any], known: list[Port]) -> Feed:
    """The values as validated arrays. A missing input gets the value stored with the model file."""
    feed: Feed = {}
    for port in known:
        if port.parameter in values:
            feed[port.parameter] = as_array(model, port, values[port.parameter])
        elif (stored := stored_value(model, port)) is not None:
            feed[port.parameter] = stored
        else:
            raise port.error(f"No value was given for the input {port.name!r}. {_describe_inputs(known)}")
    return feed


def stored_value(model: RunnableModel, port: Port) -> np.ndarray | None:
    stored = model.stored.get(port.name)
    return stored.astype(port.dtype, copy=False) if stored is not None and port.fits(stored.shape) else None


def as_array(model: RunnableModel, port: Port, value: Any) -> np.ndarray:
    if port.element != ov.Type.string and are_images(value):
        pixels = PixelFormat.implied_by(model.normalization(port.parameter))
        value = read_images([value] if is_image(value) else value, port, pixels)
    elif isinstance(value, ov.Tensor):
        value = value.data
    elif hasattr(value, "detach"):
        value = value.detach().cpu()
    return validate_array(port, value)


def validate_array(port: Port, value: Any) -> np.ndarray:
    """Convert a value to the input's type. Raises if more than floating-point precision would be lost."""
    expected = f"The input {port.name!r} takes {port}"
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise port.error(f"{expected}, and got a {type(value).__name__} that is not an array.") from error
    if array.dtype.kind not in ("USO" if port.element == ov.Type.string else "biuf"):
        got = f"an array of {array.dtype.name}" if array.ndim else f"a value of type {type(value).__name__}"
        raise port.error(f"{expected}, and got {got}.")
    if not port.fits(array.shape):
        got = f"{array.dtype.name} {format_shape(array.shape)}"
        raise port.error(f"{expected}, and got {got}.", *_shape_suggestions(port, array))
    if port.element.is_dynamic():
        return array.astype(np.float32) if array.dtype == np.float64 else array
    with np.errstate(all="ignore"):
        converted = array.astype(port.dtype, copy=False)
    if converted is not array and port.dtype.kind in "biu" and not np.array_equal(converted, array):
        lost = array[converted != array].flat[0]
        raise port.error(f"{expected}, which cannot hold the {array.dtype.name} value {lost} that it got.")
    return converted


def _shape_suggestions(port: Port, array: np.ndarray) -> list[Suggestion]:
    if port.fits((1, *array.shape)):
        return [Suggestion.of("add_batch_axis", "Add the batch axis: x[None].")]
    for order in ((0, 3, 1, 2), (0, 2, 3, 1)):
        for code, x in (("x", array), ("x[None]", array[None])):
            if x.ndim == 4 and port.fits(shape := x.transpose(order).shape):
                text = f"Move the channels: {code}.transpose{order}."
                return [Suggestion.of("transpose_input", text, shape=format_shape(shape))]
    return []
