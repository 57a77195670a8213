"""Queries and checks for stateful models. An Assign is needed while an output depends on its variable."""

from collections.abc import Callable, Iterable

import openvino as ov

from graphlab.errors import EditRejected
from graphlab.graph.graph import Graph, TensorRef
from graphlab.opset.dtypes import format_output


def assigns_by_variable(graph: Graph) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for sink in graph.model.get_sinks():
        if sink.get_type_name() == "Assign":
            found.setdefault(sink.get_variable_id(), []).append(sink.get_friendly_name())
    return found


def variables_by_read_value(graph: Graph) -> dict[str, str]:
    records = graph.records.values()
    return {each.name: each.op.get_variable_id() for each in records if each.type == "ReadValue"}


def needed_by(graph: Graph, names: Iterable[str], stop: Iterable[TensorRef] = ()) -> set[str]:
    """The nodes and all that they depend on, in this inference or through state from earlier ones."""
    ends = set(stop)
    found = graph.upstream(names, ends)
    assigns = assigns_by_variable(graph)
    reads = variables_by_read_value(graph) if assigns else {}
    while more := [each for name in found & reads.keys() for each in assigns.pop(reads[name], ())]:
        found |= graph.upstream(more, ends)
    return found


def unread_variables(graph: Graph) -> set[str]:
    """The variables that have an Assign, but that no output depends on."""
    if not (assigns := assigns_by_variable(graph)):
        return set()
    needed = needed_by(graph, graph.results)
    return {variable for variable, names in assigns.items() if needed.isdisjoint(names)}


def _first_mismatch(graph: Graph, mismatch: Callable[[ov.PartialShape, ov.PartialShape], bool]) -> str | None:
    """Describe the first Assign for which `mismatch(variable's shape, assigned shape)` is true."""
    assigns = assigns_by_variable(graph)
    for read_value, variable in variables_by_read_value(graph).items() if assigns else ():
        held = graph.output((read_value, 0))
        for assign in assigns.get(variable, ()):
            given = graph.records[assign].op.input_value(0)
            if mismatch(held.get_partial_shape(), given.get_partial_shape()):
                return (
                    f"state {variable!r} holds {format_output(held)}, "
                    f"and {assign!r} would write {format_output(given)}"
                )
    return None


def require_fitting_state(graph: Graph) -> None:
    """Version 3 of Assign accepts a value of any shape, and fails only when it runs."""
    if problem := _first_mismatch(graph, lambda held, given: not held.compatible(given)):
        raise EditRejected(f"the {problem}")


def fixed_state_warning(graph: Graph) -> str | None:
    """A variable with a static shape accepts a dynamic value, but the model runs only at that shape."""
    problem = _first_mismatch(graph, lambda held, given: held.is_static and given.is_dynamic)
    return problem and f"The {problem}. A state keeps its shape, so the model runs only at that size."
