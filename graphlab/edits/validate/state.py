"""State: an Assign belongs to the model for as long as an output depends on what it stores."""

from collections.abc import Callable, Iterable

import openvino as ov

from graphlab.edits.steps import Detach, SetMembers
from graphlab.edits.transaction import Transaction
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
    writers = assigns_by_variable(graph)
    consumers = variables_by_read_value(graph) if writers else {}
    while fresh := [each for name in found & consumers.keys() for each in writers.pop(consumers[name], ())]:
        found |= graph.upstream(fresh, ends)
    return found


def unread_variables(graph: Graph) -> set[str]:
    """The variables that are written, though no output depends on them."""
    if not (writers := assigns_by_variable(graph)):
        return set()
    needed = needed_by(graph, graph.results)
    return {variable for variable, names in writers.items() if needed.isdisjoint(names)}


def _first_misfit(graph: Graph, misfit: Callable[[ov.PartialShape, ov.PartialShape], bool]) -> str | None:
    """In words, the first write for which `misfit` holds of the state's shape and the written one."""
    writers = assigns_by_variable(graph)
    for consumer, variable in variables_by_read_value(graph).items() if writers else ():
        held = graph.output((consumer, 0))
        for writer in writers.get(variable, ()):
            given = graph.records[writer].op.input_value(0)
            if misfit(held.get_partial_shape(), given.get_partial_shape()):
                return (
                    f"state {variable!r} holds {format_output(held)}, "
                    f"and {writer!r} would write {format_output(given)}"
                )
    return None


def require_fitting_state(graph: Graph) -> None:
    """Version 3 of Assign takes a value of any shape, and fails only when it runs."""
    if words := _first_misfit(graph, lambda held, given: not held.compatible(given)):
        raise EditRejected(f"the {words}")


def fixed_state_warning(graph: Graph) -> str | None:
    """A state of one size fits a dynamic shape, and then fails to run at any other size."""
    words = _first_misfit(graph, lambda held, given: held.is_static and given.is_dynamic)
    return words and f"The {words}. A state keeps its shape, so the model runs only at that size."


def drop_dead_state(tx: Transaction, keep: set[str]) -> None:
    """Drop the state that this edit made useless, and refuse to leave any half of a pair."""
    graph = tx.graph
    if not graph.model.get_variables():
        return
    writers, consumers = assigns_by_variable(graph), variables_by_read_value(graph)
    dead = (unread_variables(graph) - keep) | (writers.keys() - set(consumers.values()))
    if dead:
        pairs = [name for variable in dead for name in writers[variable]]
        tx.drop(graph.downstream([*pairs, *(name for name in consumers if consumers[name] in dead)]))
        tx.drop_dangling()
        writers, consumers = assigns_by_variable(graph), variables_by_read_value(graph)
    dropped = [step.record for step in tx.steps if isinstance(step, Detach)]
    unwritten = {each.op.get_variable_id() for each in dropped if each.type == "Assign"} - writers.keys()
    for name, variable in consumers.items():
        if variable in unwritten:
            raise EditRejected(
                f"{name!r} would read the state {variable!r}, which nothing would write any more"
            )
    variables = graph.model.get_variables()
    gone = {each.op.get_variable_id() for each in dropped if each.type == "ReadValue"} - set(
        consumers.values()
    )
    if gone:
        tx.do(
            SetMembers(variables, [v for v in variables if v.get_info().variable_id not in gone], "variable")
        )
