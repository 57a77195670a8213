"""From what users pass as `inputs` to one checked array for each Parameter."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import openvino as ov

from graphlab.errors import NotFoundError, RunError
from graphlab.graph import lookup
from graphlab.graph.graph import Graph
from graphlab.graph.names import input_name
from graphlab.opset.dtypes import format_shape, holding_dtype, type_name
from graphlab.runtime.inputs.images import Pixels, are_pictures, is_picture, read_pictures
from graphlab.runtime.model import Feed, RunnableModel


@dataclass(frozen=True)
class Port:
    """What one model input takes."""

    parameter: str
    name: str
    element: ov.Type
    shape: ov.PartialShape

    @classmethod
    def of(cls, graph: Graph, parameter: str) -> Self:
        output = graph.output((parameter, 0))
        return cls(parameter, input_name(graph, parameter), output.element_type, output.get_partial_shape())

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(str) if self.element == ov.Type.string else holding_dtype(self.element)

    @property
    def bounds(self) -> list[tuple[int, int | None]] | None:
        """The least and greatest size of each axis; None if the rank is open."""
        if self.shape.rank.is_dynamic:
            return None
        return [(axis.min_length, None if axis.max_length < 0 else axis.max_length) for axis in self.shape]

    def fits(self, shape: tuple[int, ...]) -> bool:
        return bool(self.shape.compatible(ov.PartialShape(list(shape))))

    def __str__(self) -> str:
        kind = self.dtype.name if self.element.is_static() else "any type"
        if self.element.is_static() and ov.Type(self.dtype) != self.element:
            kind = type_name(self.element)
        if self.bounds is None:
            return f"{kind} of any shape"
        axes = [
            str(low) if low == high else "?" if (low, high) == (0, None) else f"{low}..{high or ''}"
            for low, high in self.bounds
        ]
        return f"{kind} [{', '.join(axes)}]"


def ports(graph: Graph) -> list[Port]:
    return graph.cached("ports", lambda: [Port.of(graph, parameter) for parameter in graph.parameters])


def given_values(graph: Graph, inputs: Any) -> dict[str, Any]:
    """The user's values by Parameter, still unchecked."""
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
        raise RunError(f"Cannot run the model on {_count(len(values))}. {_takes(known)}")
    return {port.parameter: value for port, value in zip(known, values, strict=True)}


def _parameter(graph: Graph, key: Any) -> str:
    known = ports(graph)
    if isinstance(key, int) and 0 <= key < len(known):
        return known[key].parameter
    try:
        return lookup.parameter(graph, key)
    except NotFoundError as error:
        raise RunError(f"The model has no input {key!r}. {_takes(known)}") from error


def _wraps_one_input(values: list[Any] | tuple[Any, ...], port: Port) -> bool:
    """Whether this is a list of inputs, as opposed to an array written as nested lists."""
    if len(values) != 1:
        return False
    if is_picture(values[0]) or port.bounds is None:
        return not np.isscalar(values[0]) or is_picture(values[0])
    try:
        return np.ndim(values[0]) != len(port.bounds) - 1
    except (ValueError, TypeError, RuntimeError):
        return True


def _count(number: int) -> str:
    return f"{number} input{'' if number == 1 else 's'}"


def _takes(known: list[Port]) -> str:
    listed = ", ".join(f"{port.name!r} ({port})" for port in known[:8]) + (", ..." if len(known) > 8 else "")
    return f"It takes {_count(len(known))}: {listed}." if known else "It takes no inputs."


def complete(model: RunnableModel, values: Mapping[str, Any], known: list[Port]) -> Feed:
    """The values as checked arrays, with the file's stored inputs for those that are missing."""
    feed: Feed = {}
    for port in known:
        if port.parameter in values:
            feed[port.parameter] = as_array(model, port, values[port.parameter])
        elif (stored := stored_value(model, port)) is not None:
            feed[port.parameter] = stored
        else:
            raise RunError(f"No value was given for the input {port.name!r}. {_takes(known)}")
    return feed


def stored_value(model: RunnableModel, port: Port) -> np.ndarray | None:
    stored = model.stored.get(port.name)
    return stored.astype(port.dtype, copy=False) if stored is not None and port.fits(stored.shape) else None


def as_array(model: RunnableModel, port: Port, value: Any) -> np.ndarray:
    if port.element != ov.Type.string and are_pictures(value):
        pixels = Pixels.implied_by(model.normalization(port.parameter))
        value = read_pictures([value] if is_picture(value) else value, port, pixels)
    elif isinstance(value, ov.Tensor):
        value = value.data
    elif hasattr(value, "detach"):
        value = value.detach().cpu()
    return checked(port, value)


def checked(port: Port, value: Any) -> np.ndarray:
    """The value in the input's type, if no more than floating-point precision is lost on the way."""
    expected = f"The input {port.name!r} takes {port}"
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise RunError(f"{expected}, and got a {type(value).__name__} that is not an array.") from error
    if array.dtype.kind not in ("USO" if port.element == ov.Type.string else "biuf"):
        got = f"an array of {array.dtype.name}" if array.ndim else f"a value of type {type(value).__name__}"
        raise RunError(f"{expected}, and got {got}.")
    if not port.fits(array.shape):
        raise RunError(
            f"{expected}, and got {array.dtype.name} {format_shape(array.shape)}.{_hint(port, array)}"
        )
    if port.element.is_dynamic():
        return array.astype(np.float32) if array.dtype == np.float64 else array
    with np.errstate(all="ignore"):
        converted = array.astype(port.dtype, copy=False)
    if converted is not array and port.dtype.kind in "biu" and not np.array_equal(converted, array):
        lost = array[converted != array].flat[0]
        raise RunError(f"{expected}, which cannot hold the {array.dtype.name} value {lost} that it got.")
    return converted


def _hint(port: Port, array: np.ndarray) -> str:
    if port.fits((1, *array.shape)):
        return " Add the batch axis: x[None]."
    for order in ((0, 3, 1, 2), (0, 2, 3, 1)):
        for spelling, x in (("x", array), ("x[None]", array[None])):
            if x.ndim == 4 and port.fits(x.transpose(order).shape):
                return f" Move the channels: {spelling}.transpose{order}."
    return ""
