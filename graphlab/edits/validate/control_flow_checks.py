"""Ifs and loops that OpenVINO finds valid, and that then do not compile, never end, or give wrong numbers."""

from collections.abc import Callable, Iterable

import numpy as np
import openvino as ov

from graphlab.edits.validate.input_checks import constant_values
from graphlab.graph.control_flow import input_descriptions, output_descriptions
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.opset.dtypes import format_output, shape_of
from graphlab.text import plural


def _carried(loop: ov.Node) -> str | None:
    """A Loop lets sizes change from round to round, and a TensorIterator does not."""
    for inlet in input_descriptions(loop):
        if inlet.carried is None:
            continue
        first, later = loop.input_value(inlet.port), inlet.carried.input_value(0)
        old, new = first.get_partial_shape(), later.get_partial_shape()
        fits = old.rank.compatible(new.rank) if loop.get_type_name() == "Loop" else old.compatible(new)
        if inlet.parameter.get_partial_shape().rank.is_dynamic and old.rank.is_static:
            return f"would change the number of axes of {inlet.parameter.get_friendly_name()!r} in each round"
        if not fits or not first.get_element_type().compatible(later.get_element_type()):
            return (
                f"starts {inlet.parameter.get_friendly_name()!r} as {format_output(first)}, "
                f"and would carry {format_output(later)} into the next round"
            )
    return None


def _stacked(loop: ov.Node) -> str | None:
    for outlet in output_descriptions(loop):
        part = outlet.result.input_value(0)
        shape, how = shape_of(part.get_partial_shape()), outlet.slicing
        if how and shape and shape[how.axis] not in (None, how.part):
            return (
                f"stacks parts of size {how.part} along axis {how.axis}, "
                f"and would get {format_output(part)} in each round"
            )
    return None


def _slices_read(iterator: ov.Node) -> str | None:
    """Compiling drops an unread input, and with it what says how many rounds there are."""
    sliced = {inlet.parameter.get_friendly_name() for inlet in input_descriptions(iterator) if inlet.slicing}
    ops = iterator.get_function().get_ordered_ops()
    read = {source.get_node().get_friendly_name() for op in ops for source in op.input_values()}
    if sliced and sliced.isdisjoint(read):
        return f"counts its rounds by the slices in {min(sliced)!r}, which nothing would read any more"
    return None


def _goes_on(loop: ov.Node) -> ov.Output:
    return loop.get_function().get_results()[loop.get_special_body_ports()[1]].input_value(0)


def _controls(loop: ov.Node) -> str | None:
    trips = loop.input_value(0)
    for what, given in (
        ("trip count", trips),
        ("condition", loop.input_value(1)),
        ("condition", _goes_on(loop)),
    ):
        element, counts = given.get_element_type(), given is trips
        typed = element.is_integral_number() if counts else element == ov.Type.boolean
        if not (typed or element.is_dynamic()) or set(shape_of(given.get_partial_shape()) or ()) - {1, None}:
            wanted = "whole number" if counts else "boolean"
            return f"needs one {wanted} as its {what}, and would get {format_output(given)}"
    return None


def _is(values: np.ndarray, truth: bool) -> bool:
    return values.size == 1 and bool(values.item()) == truth


def _ends(loop: ov.Node) -> str | None:
    goes_on = _goes_on(loop)
    for inlet in input_descriptions(loop):
        # As in ONNX, the body may only hand on the condition that it was given.
        same = inlet.carried is None or inlet.carried.input_value(0) == goes_on
        if same and inlet.parameter.output(0) == goes_on:
            goes_on = loop.input_value(inlet.port)
    if (constant_values(loop.input_value(0)) < 0).any() and _is(constant_values(goes_on), True):
        return "would never end: a negative trip count sets no limit, and its condition is always true"
    return None


def _starts(loop: ov.Node) -> str | None:
    stacks = any(outlet.slicing for outlet in output_descriptions(loop))
    if _is(constant_values(loop.input_value(1)), False) or (stacks and loop.get_num_iterations() == 0):
        return "would never run, and so give empty tensors. Remove it instead"
    return None


def _slices_last(loop: ov.Node) -> str | None:
    rounds = loop.get_num_iterations()
    for inlet in input_descriptions(loop):
        given = loop.input_value(inlet.port)
        parts = inlet.slicing.rounds(given.get_partial_shape()) if inlet.slicing else None
        if parts is not None and parts < rounds:
            return f"would run {rounds} rounds on the {plural(parts, 'slice')} of {format_output(given)}"
    return None


def cut_short(graph: Graph) -> dict[NodeRecord, str]:
    """Each Loop whose fixed trip count may end it before its input does, with how. That can be meant."""
    found = {}
    for record in graph.control_flow:
        rounds = record.op.get_num_iterations() if record.type == "Loop" else -1
        for inlet in input_descriptions(record.op) if rounds >= 0 else ():
            given = record.op.input_value(inlet.port)
            parts = inlet.slicing.rounds(given.get_partial_shape()) if inlet.slicing else rounds
            if parts is None or parts > rounds:
                found[record] = f"stops after {plural(rounds, 'slice')} of {format_output(given)}"
    return found


def _branches_agree(choice: ov.Node) -> str | None:
    then, otherwise = (
        {tie.output: tie.result.input_value(0) for tie in output_descriptions(choice, n)} for n in (0, 1)
    )
    for index in then.keys() & otherwise.keys():
        ranks = [each[index].get_partial_shape().rank for each in (then, otherwise)]
        if choice.get_output_partial_shape(index).rank.is_dynamic and not ranks[0].compatible(ranks[1]):
            return (
                f"needs as many axes from both branches, and would get {format_output(then[index])} "
                f"and {format_output(otherwise[index])}"
            )
    return None


_RULES: dict[str, list[Callable[[ov.Node], str | None]]] = {
    "If": [_branches_agree],
    "Loop": [_controls, _starts, _ends, _carried, _stacked, _slices_last],
    "TensorIterator": [_carried, _stacked, _slices_read],
}


def body_hazard(
    graph: Graph, touched: Iterable[str], loaded: Callable[[str], NodeRecord | None]
) -> str | None:
    """Why an If or a loop at or around these nodes must not stay as it is. `loaded` gives it as it was."""
    names = {name for name in touched if name in graph.records} if graph.control_flow else set()
    fresh = names
    while fresh := {parent for name in fresh if (parent := graph.records[name].parent)} - names:
        names |= fresh
    for record in sorted((each for each in graph.control_flow if each.name in names), key=lambda e: e.name):
        for rule in _RULES[record.type]:
            if (reason := rule(record.op)) and not _was_so(loaded(record.name), record, rule):
                return f"{record.name!r} {reason}"
    return None


def _was_so(old: NodeRecord | None, new: NodeRecord, rule: Callable[[ov.Node], str | None]) -> bool:
    if old is None or old.type != new.type:
        return False
    # Giving a model its shapes can bring to light what their absence hid.
    hidden = any(each.get_partial_shape().rank.is_dynamic for each in old.op.outputs())
    return bool(rule(old.op)) or (hidden and rule in (_carried, _branches_agree))
