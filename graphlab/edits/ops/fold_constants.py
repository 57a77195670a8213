"""`fold_constants`: precomputing constant values, and inlining each If with a constant condition."""

import numpy as np

from graphlab.edits.build.inline_model import inline
from graphlab.edits.history import History
from graphlab.edits.ops.replace import replace_node
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected
from graphlab.graph.constants import chain, read_value
from graphlab.graph.control_flow import bodies, input_descriptions, output_descriptions
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.handles import tensor_bytes
from graphlab.opset.traits import QUANTIZERS, STATE

_SMALL_BYTES = 1 << 16
"""In bytes. A larger value is folded only if it is no larger than the constants it is computed from."""


def fold_constants(history: History) -> None:
    with history.edit("fold the constants") as tx:
        steps = len(tx.steps)
        again = True
        # Inlining an If can make shapes static, which can make the condition of the next If constant.
        while again:
            if mismatch := tx.inference.infer_shapes():
                raise EditRejected(mismatch.reason, nodes=mismatch.nodes) from mismatch.cause
            _fold_shapes(tx)
            again = _inline_constant_ifs(tx)
        _fold_values(tx)
        if len(tx.steps) > steps or tx.as_in_version_1():
            tx.record_call("fold_constants")


def _fold_shapes(tx: Transaction) -> None:
    graph = tx.graph
    for name in list(graph.all_nodes()):
        record = graph.records.get(name)
        if record is None or record.type != "ShapeOf" or tx.locks(name) or not graph.successors(name):
            continue
        if (shape := record.op.get_input_partial_shape(0)).is_static and _keeps_locked_nodes(tx, name):
            _replace_with_constant(tx, (name, 0), np.array(list(shape.to_shape()), np.int64))


def _fold_values(tx: Transaction) -> None:
    graph = tx.graph
    for name in reversed(list(graph.all_nodes())):
        record = graph.records.get(name)
        if record and record.constant and record.type != "Constant" and not tx.locks(name):
            for ref in graph.outputs(name) if _is_worth_folding(graph, name) else ():
                wanted = graph.records.get(name) is record and graph.consumers(ref)
                if wanted and (value := read_value(record.op, ref[1])) is not None:
                    _replace_with_constant(tx, ref, value)


def _keeps_locked_nodes(tx: Transaction, name: str) -> bool:
    """Whether folding this ShapeOf leaves every locked node with a consumer."""
    graph = tx.graph
    source = graph.records[name].sources[0][0]
    return len(graph.successors(source)) > 1 or not any(graph.frozen.get(n) for n in graph.upstream([source]))


def _is_worth_folding(graph: Graph, name: str) -> bool:
    """Folding must not undo quantization or compression, nor materialize a large broadcast."""
    parts = chain(graph.records[name].op)
    for part in parts:
        op_type = part.get_type_name()
        widens = op_type == "Convert" and part.get_output_element_type(0).is_real()
        if op_type in QUANTIZERS or (
            widens
            and 1 < part.get_input_element_type(0).bitwidth <= 8
            and part.get_input_element_type(0).get_type_name() != "char"
        ):
            return False
    sizes = [tensor_bytes(graph.output(ref)) for ref in graph.outputs(name)]
    stored = sum(part.get_byte_size() for part in parts if part.get_type_name() == "Constant")
    return sum(size or 0 for size in sizes) <= max(_SMALL_BYTES, stored)


def _replace_with_constant(tx: Transaction, ref: TensorRef, value: np.ndarray) -> None:
    graph = tx.graph
    new = tx.constant(value, graph.output(ref).get_element_type(), graph.records[ref[0]].place)
    replace_node(tx, [ref[0]], ref[0], [(ref, new)], new[0], [new[0]])


def _inline_constant_ifs(tx: Transaction) -> bool:
    """Replace each If that has a constant condition by its branch. Returns whether there was one."""
    graph, done = tx.graph, False
    for name in graph.sorted(record.name for record in graph.control_flow if record.type == "If"):
        record = graph.records.get(name)
        if record and record.type == "If" and (body := _branch_taken(tx, record)) is not None:
            _inline_branch(tx, record, body)
            done = True
    return done


def _branch_taken(tx: Transaction, if_node: NodeRecord) -> int | None:
    graph, (source, index) = tx.graph, if_node.sources[0]
    if not graph.records[source].constant or not graph.successors(if_node.name):
        return None
    inside = graph.with_bodies([if_node.name])
    if tx.locks(if_node.name) or not inside.isdisjoint(graph.frozen):
        return None
    if any(graph.records[name].type in STATE for name in inside):
        return None
    value = read_value(graph.records[source].op, index)
    if value is None or value.size != 1:
        return None
    body = int(not value.item())
    return None if _would_drop_a_lock(graph, if_node, body) else body


def _would_drop_a_lock(graph: Graph, if_node: NodeRecord, body: int) -> bool:
    """Nodes that only the condition or the other branch consumes are dropped with the If."""
    used_ports = [
        description.port
        for description in input_descriptions(if_node.op, body)
        if graph.successors(description.parameter.get_friendly_name())
    ]
    kept, dropped = {if_node.sources[port][0] for port in used_ports}, {if_node.name}
    for name in reversed(graph.sorted(graph.upstream(dropped) - kept)):
        if dropped.issuperset(graph.successors(name)):
            dropped.add(name)
    return any(graph.frozen.get(name) for name in dropped)


def _inline_branch(tx: Transaction, if_node: NodeRecord, body: int) -> None:
    graph, model = tx.graph, bodies(if_node.op)[body]
    fed = {
        description.parameter.get_friendly_name(): if_node.sources[description.port]
        for description in input_descriptions(if_node.op, body)
    }
    sources = [fed[each.get_friendly_name()] for each in model.get_parameters()]
    inlined = inline(tx, model, sources, if_node.place, keep_names=True)
    made = dict(zip((each.get_friendly_name() for each in model.get_results()), inlined.outputs, strict=True))
    pairs = [
        ((if_node.name, description.output), made[description.result.get_friendly_name()])
        for description in output_descriptions(if_node.op, body)
    ]
    replace_node(tx, [if_node.name], if_node.name, pairs, if_node.name, inlined.names)
    # The names of the original nodes are free only now.
    for old, new in inlined.renamed.items():
        if new in graph.records and old not in graph.records:
            tx.rename(new, old)
