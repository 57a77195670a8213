"""Dropping the ReadValue and Assign nodes, and the variables, that an edit left unused."""

from graphlab.edits.steps import Detach, SetMembers
from graphlab.edits.transaction import Transaction
from graphlab.edits.validate.state import assigns_by_variable, unread_variables, variables_by_read_value
from graphlab.errors import EditRejected


def drop_dead_state(tx: Transaction, keep: set[str]) -> None:
    """Drop unused state, except the variables in `keep`. Reject a ReadValue that has lost its Assign."""
    graph = tx.graph
    if not graph.model.get_variables():
        return
    assigns, reads = assigns_by_variable(graph), variables_by_read_value(graph)
    if dead := (unread_variables(graph) - keep) | (assigns.keys() - set(reads.values())):
        names = [name for variable in dead for name in assigns[variable]]
        tx.drop(graph.downstream([*names, *(name for name in reads if reads[name] in dead)]))
        tx.drop_dangling()
        assigns, reads = assigns_by_variable(graph), variables_by_read_value(graph)
    dropped = [step.record for step in tx.steps if isinstance(step, Detach)]
    unwritten = {each.op.get_variable_id() for each in dropped if each.type == "Assign"} - assigns.keys()
    for name, variable in reads.items():
        if variable in unwritten:
            reason = f"{name!r} would read the state {variable!r}, which nothing would write any more"
            raise EditRejected(reason, nodes=[name])
    were_read = {each.op.get_variable_id() for each in dropped if each.type == "ReadValue"}
    if unused := were_read - set(reads.values()):
        before = graph.model.get_variables()
        after = [each for each in before if each.get_info().variable_id not in unused]
        tx.do(SetMembers(before, after, "variable"))
