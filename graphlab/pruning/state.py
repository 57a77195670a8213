"""Resizing the state variables whose channels were removed, such as a cache of keys and values."""

import openvino as ov

from graphlab.edits.build.weights import copy_rt_info
from graphlab.edits.ops.replace import replace_node
from graphlab.edits.steps import SetMembers
from graphlab.edits.transaction import Transaction
from graphlab.edits.validate.state import assigns_by_variable, variables_by_read_value
from graphlab.pruning.removal import Removal


def resize_state(tx: Transaction, removal: Removal) -> None:
    """A variable cannot change in a way that can be undone, so it is replaced, with its two operators."""
    graph = tx.graph
    before = graph.model.get_variables()
    if not before:
        return
    variables = {variable.get_info().variable_id: variable for variable in before}
    assigns, sinks = assigns_by_variable(graph), tx.members("sink")
    resized = {}
    for name, variable_id in variables_by_read_value(graph).items():
        op = graph.records[name].op
        # Version 3 of ReadValue has the shape of its initial value.
        if (name, 0) not in removal.shapes or op.get_type_info().version_id == "opset3":
            continue
        variable = _resized(
            variables[variable_id], removal.coupling.shapes[name, 0] or (), removal.shapes[name, 0]
        )
        if variable is None:
            continue
        resized[variable_id] = variable
        for each in (name, *assigns.get(variable_id, ())):
            _replace(tx, each, variable)
    if resized:
        tx.set_members("sink", sinks)
        tx.do(SetMembers(before, list((variables | resized).values()), "variable"))


def _resized(
    variable: ov.op.util.Variable, old: tuple[int, ...], new: tuple[int, ...]
) -> ov.op.util.Variable | None:
    """None if the declared shape is dynamic where the size changes."""
    info, declared = ov.op.util.VariableInfo(), variable.get_info()
    shape = ov.PartialShape(declared.data_shape)
    for axis in range(len(shape)) if shape.rank.is_static else ():
        if old[axis] != new[axis] and shape[axis].is_static:
            shape[axis] = new[axis]
    if shape == declared.data_shape:
        return None
    info.data_shape, info.data_type, info.variable_id = shape, declared.data_type, declared.variable_id
    return ov.op.util.Variable(info)


def _replace(tx: Transaction, name: str, variable: ov.op.util.Variable) -> None:
    graph = tx.graph
    old, info = graph.records[name], variable.get_info()
    operator = ov.opset6.assign if old.type == "Assign" else ov.opset6.read_value
    # The input still has its old shape, which the new operator would reject.
    op = operator(*(ov.op.Parameter(info.data_type, info.data_shape) for _ in old.sources), variable)
    for port, source in enumerate(old.sources):
        op.input(port).replace_source_output(graph.output(source))
    copy_rt_info(old.op, op)
    new = tx.attach(op, old.sources)
    tx.inference.invalidate([new], same_rank=True)
    if old.type == "Assign":
        tx.drop([name])
        tx.rename(new, name)
    else:
        replace_node(tx, [name], name, [((name, 0), (new, 0))], new, [new])
