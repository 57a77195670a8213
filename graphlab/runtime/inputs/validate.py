"""Converting the `inputs` argument to one validated array for each Parameter."""

from collections.abc import Container, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import openvino as ov

from graphlab.errors import NotFoundError, RunError, Suggestion, warn
from graphlab.graph import lookup
from graphlab.graph.graph import Graph
from graphlab.opset.dtypes import format_shape
from graphlab.runtime.inputs.images import Images, as_images, is_image, read_images
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.random import default_shapes, random_feed, stored_value
from graphlab.runtime.model import Feed, RunnableModel
from graphlab.text import join_names, plural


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
    main = [port for port in known if not port.auxiliary] or known
    one_for_each = listed and len(known) > 1 and len(inputs) == len(known) and not _is_one_input(inputs, main)
    if len(main) == 1 and not one_for_each and not (listed and _wraps_one_input(inputs, main[0])):
        return {main[0].parameter: inputs}
    values = inputs if listed else [inputs]
    targets = known if len(values) == len(known) else main
    if len(values) != len(targets):
        raise RunError(f"Cannot run the model on {plural(len(values), 'input')}. {_describe_inputs(known)}")
    return {port.parameter: value for port, value in zip(targets, values, strict=True)}


def _is_one_input(values: list[Any] | tuple[Any, ...], main: list[Port]) -> bool:
    """Whether this list holds the rows of the only main input."""
    if len(main) != 1 or main[0].bounds is None:
        return False
    try:
        return all(map(is_image, values)) or np.ndim(values) == len(main[0].bounds)
    except (ValueError, TypeError, RuntimeError):
        return False


def given_images(graph: Graph, inputs: Any) -> dict[str, Images]:
    """The given values that are images, by Parameter name."""
    strings = {port.parameter for port in ports(graph) if port.element == ov.Type.string}
    values = given_values(graph, inputs).items()
    return {name: found for name, value in values if name not in strings and (found := as_images(value))}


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
    """The values as validated arrays. A missing input gets its default, in a size that fits the others."""
    feed = {p.parameter: as_array(model, p, values[p.parameter]) for p in known if p.parameter in values}
    if not (missing := [port for port in known if port.parameter not in feed]):
        return feed
    guessed = without_default(model, missing)
    if guessed and not feed:
        reason = f"No value was given for the input {guessed[0].name!r}. {_describe_inputs(known)}"
        raise guessed[0].error(reason)
    shapes = default_shapes(model, known, {name: array.shape for name, array in feed.items()})
    defaults = random_feed(model, missing, shapes)
    for name, mask in masks_for_positions(known, feed).items():
        defaults[name] = positions(feed[mask], defaults[name])
    if guessed:
        warn(f"No value was given for {join_names(p.name for p in guessed)}, so random values were used.")
    return {port.parameter: (feed | defaults)[port.parameter] for port in known}


def without_default(model: RunnableModel, missing: Iterable[Port]) -> list[Port]:
    """The inputs that get random values if they are left out."""
    return [port for port in missing if not port.auxiliary and stored_value(model, port) is None]


def masks_for_positions(known: list[Port], given: Container[str]) -> dict[str, str]:
    """The given mask that each left-out input of positions follows, by Parameter name."""
    mask = next((p.parameter for p in known if "mask" in p.name.lower() and p.parameter in given), None)
    missing = (p for p in known if p.parameter not in given and p.auxiliary and "position" in p.name.lower())
    return {} if mask is None else {port.parameter: mask for port in missing}


def positions(mask: np.ndarray, default: np.ndarray) -> np.ndarray:
    """Padding on the left does not count, and a mask that is longer than the input covers earlier tokens."""
    if mask.ndim != 2 or default.ndim != 2 or len(mask) != len(default) or mask.shape[1] < default.shape[1]:
        return default
    counted = (np.cumsum(mask != 0, axis=1) - 1).clip(0)
    return counted[:, mask.shape[1] - default.shape[1] :].astype(default.dtype)


def as_array(model: RunnableModel, port: Port, value: Any) -> np.ndarray:
    if port.element != ov.Type.string and (found := as_images(value)):
        value = read_images(found, model, port)
    elif isinstance(value, ov.Tensor):
        value = value.data
    elif hasattr(value, "detach"):
        value = value.detach().cpu()
    return validate_array(port, value)


def validate_array(port: Port, value: Any) -> np.ndarray:
    """Convert a value to the input's type. Raises if more than floating-point precision would be lost."""
    error = partial(_error, port)
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as cause:
        raise error(f"and got a {type(value).__name__} that is not an array") from cause
    if array.dtype.kind not in ("USO" if port.element == ov.Type.string else "biuf"):
        got = f"an array of {array.dtype.name}" if array.ndim else f"a value of type {type(value).__name__}"
        is_dataset = isinstance(value, Iterable) and not array.ndim and array.dtype.hasobject
        advice = Suggestion.of("evaluate", "For a data set, such as a DataLoader, use evaluate().")
        raise error(f"and got {got}", *[advice] * is_dataset)
    if not port.fits(array.shape):
        got = f"{array.dtype.name} {format_shape(array.shape)}"
        raise error(f"and got {got}", *_shape_suggestions(port, array))
    return cast(port, array)


def cast(port: Port, array: np.ndarray) -> np.ndarray:
    """The last step of `validate_array`, and the only one that depends on the values."""
    if port.element.is_dynamic():
        return array.astype(np.float32) if array.dtype == np.float64 else array
    if array.dtype == port.dtype:
        return array
    with np.errstate(all="ignore"):
        converted = array.astype(port.dtype, copy=False)
    if port.dtype.kind in "biu" and not np.array_equal(converted, array):
        lost = array[converted != array].flat[0]
        raise _error(port, f"which cannot hold the {array.dtype.name} value {lost} that it got")
    return converted


def _error(port: Port, reason: str, *suggestions: Suggestion) -> RunError:
    return port.error(f"The input {port.name!r} takes {port}, {reason}.", *suggestions)


def _shape_suggestions(port: Port, array: np.ndarray) -> list[Suggestion]:
    if port.fits((1, *array.shape)):
        return [Suggestion.of("add_batch_axis", "Add the batch axis: x[None].")]
    for order in ((0, 3, 1, 2), (0, 2, 3, 1)):
        for code, x in (("x", array), ("x[None]", array[None])):
            if x.ndim == 4 and port.fits(shape := x.transpose(order).shape):
                text = f"Move the channels: {code}.transpose{order}."
                return [Suggestion.of("transpose_input", text, shape=format_shape(shape))]
    return []
