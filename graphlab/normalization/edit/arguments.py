"""From what users pass to the normalization verbs to an input and a formula."""

import operator
from typing import Any

import numpy as np

from graphlab.errors import EditRejected, Suggestion
from graphlab.graph import lookup
from graphlab.graph.graph import Graph
from graphlab.graph.names import input_name
from graphlab.normalization.cache import NormalizationCache
from graphlab.normalization.graph_view import Probe
from graphlab.normalization.input.chain import follow, input_labels
from graphlab.normalization.input.channel_axis import find_channels
from graphlab.normalization.input.formula import Formula, Standardize
from graphlab.normalization.input.metadata import declared
from graphlab.normalization.input.unrecognized import unread
from graphlab.normalization.normalization import Normalization
from graphlab.opset.dtypes import format_shape, type_name
from graphlab.text import join_names

_LONGEST_LIST = 16


def chosen_normalization(graph: Graph, tracker: NormalizationCache, target: Any) -> Normalization:
    """That of the input, or the only one."""
    if isinstance(target, Normalization):
        if target.input is None:
            raise EditRejected(
                f"this is a {target.kind} norm, not that of an input",
                suggestions=[Suggestion.of("remove_or_replace", "Use remove or replace on it.")],
            )
        target = target.input
    found = tracker.inputs()
    if target is not None:
        name = input_name(graph, lookup.parameter(graph, target))
        found = [each for each in found if each._input_name == name]
    if len(found) > 1:
        names = join_names(str(each._input_name) for each in found)
        raise EditRejected(f"{names} each have one. Say which, as in input={found[0]._input_name!r}")
    if not found:
        where = "any input" if target is None else repr(name)
        parameters = graph.parameters if target is None else [lookup.parameter(graph, target)]
        if declared(graph):
            hint = "only the metadata declares one"
        else:
            hidden = (unread(graph, parameter) for parameter in parameters)
            hint = next(filter(None, hidden), "it may be folded into the first weights")
        raise EditRejected(f"none is visible in the graph after {where}; {hint}")
    return found[0]


def chosen_input(graph: Graph, target: Any) -> str:
    """The Parameter of the input, or of the only one."""
    if target is not None:
        return lookup.parameter(graph, target)
    names = [input_name(graph, parameter) for parameter in graph.parameters]
    if not names:
        raise EditRejected("the model has no inputs")
    if len(names) > 1:
        raise EditRejected(
            f"the model has the inputs {join_names(names)}. Say which, as in input={names[0]!r}"
        )
    return graph.parameters[0]


def numbers(name: str, given: Any) -> np.ndarray:
    """A mean or std as a float array of at most one long axis."""
    try:
        array = np.asarray(given)
        # Through text, so that a float32 0.229 is recorded as 0.229.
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


def plain(values: np.ndarray) -> Any:
    """The numbers as the history records them."""
    if values.size == 1:
        return values.item()
    return values.tolist() if values.size <= _LONGEST_LIST else values


def permutation(given: Any) -> tuple[int, ...] | None:
    if given is None:
        return None
    try:
        order = tuple(map(operator.index, given))
    except TypeError:
        order = ()
    if not order or sorted(order) != list(range(len(order))):
        raise EditRejected(
            "the channel order must list each channel once, as (2, 1, 0) does to swap red and blue"
        )
    return order


def wanted_formula(
    graph: Graph, parameter: str, mean: np.ndarray, std: np.ndarray, axis: Any, order: tuple[int, ...] | None
) -> Formula:
    element = graph.output((parameter, 0)).get_element_type()
    if type_name(element) in ("boolean", "string"):
        raise EditRejected(
            f"{input_name(graph, parameter)!r} is of type {type_name(element)}, and holds no numbers"
        )
    if not std.astype(np.float32).all():
        raise EditRejected("std must not be zero")
    sizes = {"mean": mean.size, "std": std.size, "channel_order": len(order or ())}
    counts = {name: size for name, size in sizes.items() if size > 1}
    if len(set(counts.values())) > 1:
        told = " and ".join(f"{name} has {size}" for name, size in counts.items())
        raise EditRejected(f"the numbers of channels differ: {told}")
    count = max(counts.values(), default=None)
    if axis is None and count:
        # Numbers shaped for broadcasting, such as [1, 3, 1, 1], say where the channels are.
        shaped = [each for each in (mean, std) if each.size > 1 and each.ndim > 1]
        axis = (
            shaped[0].shape.index(count) - shaped[0].ndim if shaped else _likely_axis(graph, parameter, count)
        )
    place = None if axis is None else _checked_axis(graph, parameter, axis, count)
    stages = (Standardize(mean.ravel(), std.ravel()),)
    dtype = np.dtype(np.float64 if type_name(element) == "f64" else np.float32)
    formula = Formula(dtype, place, count, order if "channel_order" in counts else None, stages)
    if not formula.order and not mean.any() and np.all(std == 1):
        raise EditRejected("it would change nothing. Give a mean, a std or a channel order")
    return formula


def _likely_axis(graph: Graph, parameter: str, count: int) -> int:
    probe, start = Probe(graph), (parameter, 0)
    shape, name = probe.shape(start), input_name(graph, parameter)
    shown = find_channels(probe, parameter, follow(probe, start, input_labels(probe, start)))
    if shown.axis and shown.length in (count, None):
        return shown.axis
    fitting = [axis for axis, size in enumerate(shape or ()) if size == count]
    if shown.axis and shown.length and (shown.length > 1 or not fitting) and len(fitting) != 1:
        raise EditRejected(f"there are numbers for {count} channels, and {name!r} has {shown.length}")
    if len(fitting) == 1:
        return fitting[0]
    if shape and not fitting and None not in shape:
        raise EditRejected(
            f"there are numbers for {count} channels, and {name!r} has the shape {format_shape(shape)}"
        )
    raise EditRejected(
        f"it is unclear which axis of {name!r} {format_shape(shape)} holds the channels",
        suggestions=[Suggestion.of("channel_axis", "Give channel_axis.")],
    )


def _checked_axis(graph: Graph, parameter: str, axis: Any, count: int | None) -> int:
    """The axis counted from the end."""
    shape, name = Probe(graph).shape((parameter, 0)), input_name(graph, parameter)
    if not isinstance(axis, int | np.integer) or isinstance(axis, bool):
        raise EditRejected("the channel axis must be an integer")
    if shape is None:
        if axis >= 0:
            raise EditRejected(
                f"the rank of {name!r} is unknown, so the channel axis must count from the end"
            )
        return int(axis)
    if not -len(shape) <= axis < len(shape):
        raise EditRejected(f"{name!r} has the shape {format_shape(shape)}, with no axis {axis}")
    if count and shape[axis] not in (count, None):
        raise EditRejected(
            f"there are numbers for {count} channels, and axis {axis} of {name!r} has {shape[axis]}"
        )
    return int(axis) % len(shape) - len(shape)
