"""Validates the arguments of the normalization edits, and converts them to an input and a formula."""

import operator
from typing import Any

import numpy as np

from graphlab.errors import EditRejected, Suggestion
from graphlab.graph import lookup
from graphlab.graph.graph import Graph
from graphlab.graph.names import input_name
from graphlab.normalization.cache import NormalizationCache
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.input.channel_axis import find_channels
from graphlab.normalization.input.data_path import follow_path
from graphlab.normalization.input.formula import Formula, Standardize
from graphlab.normalization.input.metadata import declared_for
from graphlab.normalization.normalization import Normalization
from graphlab.opset.dtypes import format_shape, type_name
from graphlab.text import join_names

_MAX_LIST_LENGTH = 16


def resolve_normalization(graph: Graph, cache: NormalizationCache, target: Any) -> Normalization:
    """The normalization of the input `target`. Without a target, the model must have exactly one."""
    if isinstance(target, Normalization):
        if target.input is None:
            raise EditRejected(
                f"this is a {target.kind} norm, not an input normalization",
                suggestions=[Suggestion.of("remove_or_replace", "Use remove or replace on it.")],
            )
        target = target.input
    parameters = graph.parameters if target is None else [lookup.parameter(graph, target)]
    found = [each for each in cache.inputs() if each._chain and each._chain.parameter in parameters]
    if len(found) > 1:
        raise _ambiguous("{} each have one", [str(each._input_name) for each in found])
    if not found:
        where = "any input" if target is None else repr(input_name(graph, parameters[0]))
        if any(declared_for(graph, each) for each in parameters):
            hint = "only the metadata declares one"
        else:
            unrecognized = map(cache.unrecognized, parameters)
            hint = next(filter(None, unrecognized), "it may be folded into the first weights")
        raise EditRejected(f"none is visible in the graph after {where}; {hint}")
    return found[0]


def resolve_input(graph: Graph, target: Any) -> str:
    """The Parameter that `target` names. Without a target, the model must have exactly one input."""
    parameters = graph.parameters if target is None else [lookup.parameter(graph, target)]
    if not parameters:
        raise EditRejected("the model has no inputs")
    if len(parameters) > 1:
        raise _ambiguous("the model has the inputs {}", [input_name(graph, each) for each in parameters])
    return parameters[0]


def _ambiguous(reason: str, names: list[str]) -> EditRejected:
    advice = Suggestion.of("which_input", f"Say which, as in input={names[0]!r}.")
    return EditRejected(reason.format(join_names(names)), suggestions=[advice])


def parse_values(name: str, given: Any) -> np.ndarray:
    """A mean or std as a float array, with at most one axis above size 1."""
    try:
        array = np.asarray(given)
        # Convert through text, so that a float32 0.229 is recorded as 0.229.
        values = (array.astype(str) if array.dtype == np.float32 else array).astype(np.float64)
    except (TypeError, ValueError):
        values = None
    if values is None or given is None or array.dtype.kind not in "iuf" or not values.size:
        raise EditRejected(f"{name} must be a number, or a list with one number for each channel")
    if values.size != max(values.shape, default=1):
        raise EditRejected(f"{name} has the shape {list(values.shape)}, and may vary along the channels only")
    if not np.all(np.abs(values) <= np.finfo(np.float32).max):
        raise EditRejected(f"{name} must be finite")
    return values


def recorded_form(values: np.ndarray) -> Any:
    """The values in the form that the history records."""
    if values.size == 1:
        return values.item()
    return values.tolist() if values.size <= _MAX_LIST_LENGTH else values


def parse_order(given: Any) -> tuple[int, ...] | None:
    if given is None:
        return None
    try:
        order = tuple(map(operator.index, given))
    except TypeError:
        order = ()
    if not order or sorted(order) != list(range(len(order))):
        raise EditRejected("the channel order must list each channel once, as in (2, 1, 0) for RGB to BGR")
    return order


def make_formula(
    query: GraphQuery,
    parameter: str,
    mean: np.ndarray,
    std: np.ndarray,
    axis: Any,
    order: tuple[int, ...] | None,
) -> Formula:
    graph = query.graph
    element = type_name(graph.output((parameter, 0)).get_element_type())
    if element in ("boolean", "string"):
        raise EditRejected(f"{input_name(graph, parameter)!r} is of type {element}, which is not numeric")
    if not std.astype(np.float32).all():
        raise EditRejected("std must not be zero")
    sizes = {"mean": mean.size, "std": std.size, "channel_order": len(order or ())}
    counts = {name: size for name, size in sizes.items() if size > 1}
    if len(set(counts.values())) > 1:
        listed = " and ".join(f"{name} has {size}" for name, size in counts.items())
        raise EditRejected(f"the numbers of channels differ: {listed}")
    count = max(counts.values(), default=None)
    if axis is None and count:
        # A shape for broadcasting, such as [1, 3, 1, 1], gives the channel axis.
        shaped = [each.shape for each in (mean, std) if each.size > 1 and each.ndim > 1]
        axis = shaped[0].index(count) - len(shaped[0]) if shaped else _likely_axis(query, parameter, count)
    channel_axis = None if axis is None else _checked_axis(graph, parameter, axis, count)
    stages = (Standardize(mean.ravel(), std.ravel()),)
    dtype = np.dtype(np.float64 if element == "f64" else np.float32)
    formula = Formula(dtype, channel_axis, count, order if "channel_order" in counts else None, stages)
    if not formula.parts:
        raise EditRejected("it would change nothing. Give a mean, a std or a channel order")
    return formula


def _likely_axis(query: GraphQuery, parameter: str, count: int) -> int:
    graph, start = query.graph, (parameter, 0)
    shape, name = query.shape(start), input_name(graph, parameter)
    detected = find_channels(query, parameter, follow_path(query, start))
    if detected.axis and detected.length in (count, None):
        return detected.axis
    given = f"there are values for {count} channels"
    fitting = [axis for axis, size in enumerate(shape or ()) if size == count]
    if detected.axis and detected.length and (detected.length > 1 or not fitting) and len(fitting) != 1:
        raise EditRejected(f"{given}, but {name!r} has {detected.length}")
    if len(fitting) == 1:
        return fitting[0]
    if shape and not fitting and None not in shape:
        raise EditRejected(f"{given}, but {name!r} has the shape {format_shape(shape)}")
    raise EditRejected(
        f"it is unclear which axis of {name!r} {format_shape(shape)} holds the channels",
        suggestions=[Suggestion.of("channel_axis", "Give channel_axis.")],
    )


def _checked_axis(graph: Graph, parameter: str, axis: Any, count: int | None) -> int:
    """Validates the axis, and returns it counted from the end."""
    shape, name = GraphQuery(graph).shape((parameter, 0)), input_name(graph, parameter)
    if not isinstance(axis, int | np.integer) or isinstance(axis, bool):
        raise EditRejected("the channel axis must be an integer")
    if shape is None and axis >= 0:
        raise EditRejected(f"the rank of {name!r} is unknown, so the channel axis must be negative")
    if shape is None:
        return int(axis)
    if not -len(shape) <= axis < len(shape):
        raise EditRejected(f"{name!r} has the shape {format_shape(shape)}, with no axis {axis}")
    if count and shape[axis] not in (count, None):
        raise EditRejected(
            f"there are values for {count} channels, but axis {axis} of {name!r} has {shape[axis]}"
        )
    return int(axis) % len(shape) - len(shape)
