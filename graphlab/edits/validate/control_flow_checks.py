"""Ifs and loops that pass OpenVINO's validation, but fail to compile, never end or give wrong results."""

from collections.abc import Callable, Iterable

import numpy as np
import openvino as ov

from graphlab.edits.validate.input_checks import constant_values
from graphlab.graph.control_flow import input_descriptions, output_descriptions
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.graph.traversal import reachable
from graphlab.opset.dtypes import format_output, shape_of
from graphlab.text import plural


def _check_back_edges(loop: ov.Node) -> str | None:
    """In a Loop, the sizes of axes may change between iterations. In a TensorIterator they may not."""
    for entry in input_descriptions(loop):
        if entry.carried is None:
            continue
        first, later = loop.input_value(entry.port), entry.carried.input_value(0)
        old, new = first.get_partial_shape(), later.get_partial_shape()
        fits = old.rank.compatible(new.rank) if loop.get_type_name() == "Loop" else old.compatible(new)
        if entry.parameter.get_partial_shape().rank.is_dynamic and old.rank.is_static:
            return f"would change the rank of {entry.parameter.get_friendly_name()!r} in each iteration"
        if not fits or not first.get_element_type().compatible(later.get_element_type()):
            return (
                f"starts {entry.parameter.get_friendly_name()!r} as {format_output(first)}, "
                f"and would carry {format_output(later)} into the next iteration"
            )
    return None


def _check_concat_outputs(loop: ov.Node) -> str | None:
    for entry in output_descriptions(loop):
        part = entry.result.input_value(0)
        shape, slicing = shape_of(part.get_partial_shape()), entry.slicing
        if slicing and shape and shape[slicing.axis] not in (None, slicing.part):
            return (
                f"stacks parts of size {slicing.part} along axis {slicing.axis}, "
                f"and would get {format_output(part)} in each iteration"
            )
    return None


def _check_slices_are_used(iterator: ov.Node) -> str | None:
    """Compiling removes unused inputs, and the number of iterations comes from a sliced input."""
    sliced = {entry.parameter.get_friendly_name() for entry in input_descriptions(iterator) if entry.slicing}
    ops = iterator.get_function().get_ordered_ops()
    read = {source.get_node().get_friendly_name() for op in ops for source in op.input_values()}
    if sliced and sliced.isdisjoint(read):
        return f"counts its iterations by the slices in {min(sliced)!r}, which nothing would read any more"
    return None


def _body_condition(loop: ov.Node) -> ov.Output:
    return loop.get_function().get_results()[loop.get_special_body_ports()[1]].input_value(0)


def _check_control_inputs(loop: ov.Node) -> str | None:
    trips = loop.input_value(0)
    for what, given in (
        ("trip count", trips),
        ("condition", loop.input_value(1)),
        ("condition", _body_condition(loop)),
    ):
        element, is_trip_count = given.get_element_type(), given is trips
        typed = element.is_integral_number() if is_trip_count else element == ov.Type.boolean
        if not (typed or element.is_dynamic()) or set(shape_of(given.get_partial_shape()) or ()) - {1, None}:
            wanted = "integer" if is_trip_count else "boolean"
            return f"needs one {wanted} as its {what}, and would get {format_output(given)}"
    return None


def _is_scalar(values: np.ndarray, value: bool) -> bool:
    return values.size == 1 and bool(values.item()) == value


def _check_terminates(loop: ov.Node) -> str | None:
    condition = _body_condition(loop)
    for entry in input_descriptions(loop):
        # As in ONNX, the body may pass its input condition through unchanged.
        same = entry.carried is None or entry.carried.input_value(0) == condition
        if same and entry.parameter.output(0) == condition:
            condition = loop.input_value(entry.port)
    if (constant_values(loop.input_value(0)) < 0).any() and _is_scalar(constant_values(condition), True):
        return "would never end: a negative trip count sets no limit, and its condition is always true"
    return None


def _check_starts(loop: ov.Node) -> str | None:
    stacks = any(entry.slicing for entry in output_descriptions(loop))
    if _is_scalar(constant_values(loop.input_value(1)), False) or (stacks and loop.get_num_iterations() == 0):
        return "would never run, and would give empty tensors. Remove it instead"
    return None


def _check_enough_slices(loop: ov.Node) -> str | None:
    iterations = loop.get_num_iterations()
    for entry in input_descriptions(loop):
        given = loop.input_value(entry.port)
        parts = entry.slicing.iterations(given.get_partial_shape()) if entry.slicing else None
        if parts is not None and parts < iterations:
            return (
                f"would run {iterations} iterations on the {plural(parts, 'slice')} of {format_output(given)}"
            )
    return None


def unread_slice_warnings(graph: Graph) -> dict[NodeRecord, str]:
    """A warning for each Loop whose trip count may leave slices of an input unread. It can be intended."""
    found = {}
    for record in graph.control_flow:
        iterations = record.op.get_num_iterations() if record.type == "Loop" else -1
        for entry in input_descriptions(record.op) if iterations >= 0 else ():
            given = record.op.input_value(entry.port)
            parts = entry.slicing.iterations(given.get_partial_shape()) if entry.slicing else iterations
            if parts is None or parts > iterations:
                found[record] = f"stops after {plural(iterations, 'slice')} of {format_output(given)}"
    return found


def _check_branch_ranks(op: ov.Node) -> str | None:
    then, otherwise = (
        {entry.output: entry.result.input_value(0) for entry in output_descriptions(op, n)} for n in (0, 1)
    )
    for index in then.keys() & otherwise.keys():
        ranks = [each[index].get_partial_shape().rank for each in (then, otherwise)]
        if op.get_output_partial_shape(index).rank.is_dynamic and not ranks[0].compatible(ranks[1]):
            return (
                f"needs the same rank from both branches, and would get {format_output(then[index])} "
                f"and {format_output(otherwise[index])}"
            )
    return None


_RULES: dict[str, list[Callable[[ov.Node], str | None]]] = {
    "If": [_check_branch_ranks],
    "Loop": [
        _check_control_inputs,
        _check_starts,
        _check_terminates,
        _check_back_edges,
        _check_concat_outputs,
        _check_enough_slices,
    ],
    "TensorIterator": [_check_back_edges, _check_concat_outputs, _check_slices_are_used],
}


def with_parents(graph: Graph, names: Iterable[str]) -> set[str]:
    """Those of the nodes that are in the graph, and the Ifs and loops that contain them."""
    found = graph.records.keys() & names
    parents = {parent for name in found if (parent := graph.records[name].parent)}
    return found.union(reachable(parents, lambda name: filter(None, [graph.records[name].parent])))


def control_flow_failure(
    graph: Graph, changed: Iterable[str], loaded: Callable[[str], NodeRecord | None]
) -> str | None:
    """Why an If or a loop at or around these nodes would fail. `loaded` gives a node as it was loaded."""
    names = with_parents(graph, changed) if graph.control_flow else set()
    for record in sorted((each for each in graph.control_flow if each.name in names), key=lambda e: e.name):
        for rule in _RULES[record.type]:
            if (reason := rule(record.op)) and not _failed_when_loaded(loaded(record.name), record, rule):
                return f"{record.name!r} {reason}"
    return None


def _failed_when_loaded(
    old: NodeRecord | None, new: NodeRecord, rule: Callable[[ov.Node], str | None]
) -> bool:
    if old is None or old.type != new.type:
        return False
    # A dynamic rank may have hidden a fault that the model had when it was loaded.
    hidden = any(each.get_partial_shape().rank.is_dynamic for each in old.op.outputs())
    return bool(rule(old.op)) or (hidden and rule in (_check_back_edges, _check_branch_ranks))
