"""Folding constants, and dropping what is unused."""

import numpy as np

from graphlab.edits.history import History
from graphlab.edits.ops.inline_if import inline_decided
from graphlab.edits.ops.replace import replace_node
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected
from graphlab.graph.constants import chain, read_value
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.handles import tensor_bytes

_ALWAYS_FOLDED = 1 << 16
"""Bytes. A larger value is folded only if it takes no more room than what it is computed from."""


def fold_constants(history: History) -> None:
    with history.edit("fold the constants") as tx:
        tx.record_call("fold_constants")
        again = True
        # An If may have hidden shapes, and so the condition of the next.
        while again:
            if mismatch := tx.inference.infer_shapes():
                raise EditRejected(mismatch.reason) from mismatch.cause
            _fold_shapes(tx)
            again = inline_decided(tx)
        _fold_values(tx)


def _fold_shapes(tx: Transaction) -> None:
    graph = tx.graph
    for name in list(graph.all_nodes()):
        record = graph.records.get(name)
        if record is None or record.type != "ShapeOf" or tx.locks(name) or not graph.successors(name):
            continue
        if (shape := record.op.get_input_partial_shape(0)).is_static and _is_spare(tx, name):
            _become(tx, (name, 0), np.array(list(shape.to_shape()), np.int64))


def _fold_values(tx: Transaction) -> None:
    graph = tx.graph
    for name in reversed(list(graph.all_nodes())):
        record = graph.records.get(name)
        if record and record.constant and record.type != "Constant" and not tx.locks(name):
            for ref in graph.outputs(name) if _is_worth_folding(graph, name) else ():
                wanted = graph.records.get(name) is record and graph.consumers(ref)
                if wanted and (value := read_value(record.op, ref[1])) is not None:
                    _become(tx, ref, value)


def _is_spare(tx: Transaction, name: str) -> bool:
    """Whether folding this ShapeOf leaves every locked node with a consumer."""
    graph = tx.graph
    source = graph.records[name].sources[0][0]
    return len(graph.successors(source)) > 1 or not any(graph.frozen.get(n) for n in graph.upstream([source]))


def _is_worth_folding(graph: Graph, name: str) -> bool:
    """Folding must not undo quantization or compression, nor spell out a large broadcast."""
    parts = chain(graph.records[name].op)
    for part in parts:
        kind = part.get_type_name()
        widens = kind == "Convert" and part.get_output_element_type(0).is_real()
        if kind in ("FakeQuantize", "FakeConvert") or (
            widens
            and 1 < part.get_input_element_type(0).bitwidth <= 8
            and part.get_input_element_type(0).get_type_name() != "char"
        ):
            return False
    sizes = [tensor_bytes(graph.output(ref)) for ref in graph.outputs(name)]
    stored = sum(part.get_byte_size() for part in parts if part.get_type_name() == "Constant")
    return sum(size or 0 for size in sizes) <= max(_ALWAYS_FOLDED, stored)


def _become(tx: Transaction, ref: TensorRef, value: np.ndarray) -> None:
    graph = tx.graph
    new = tx.constant(value, graph.output(ref).get_element_type(), graph.records[ref[0]].place)
    replace_node(tx, [ref[0]], ref[0], [(ref, new)], new[0], [new[0]])


def remove_unused(history: History) -> None:
    graph = history.graph
    with history.edit("remove what is unused") as tx:
        tx.record_call("remove_unused")
        tx.drop(list(graph.dangling))
        tx.drop([name for name in graph.parameters if not graph.successors(name)])
