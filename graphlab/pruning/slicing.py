"""Making a `Removal` in the graph: new constants, shapes, attributes and state."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.build.outputs import replace_all_uses_with
from graphlab.edits.build.slice_constant import ConstantSlicer
from graphlab.edits.build.weights import copy_rt_info
from graphlab.edits.interrupts import uninterrupted
from graphlab.edits.ops.replace import replace_node
from graphlab.edits.transaction import Transaction
from graphlab.edits.validate import input_checks
from graphlab.errors import EditRejected
from graphlab.graph.garbage import gc_paused
from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.opset import schema
from graphlab.opset.dtypes import format_shape
from graphlab.opset.schema import OpSchema
from graphlab.pruning.channels import size_of
from graphlab.pruning.removal import Removal
from graphlab.pruning.sample import UNKNOWN, shapes_for
from graphlab.pruning.shape_repair import ShapeRepair
from graphlab.pruning.state import resize_state


def remove_channels(tx: Transaction, removal: Removal) -> None:
    graph = tx.graph
    if empty := [
        name for (name, _), shape in removal.shapes.items() if shape.count(0) > _zeros(removal, name)
    ]:
        raise EditRejected(f"{empty[0]!r} would have no channels left", nodes=empty[:1])
    slicer = ConstantSlicer(tx)
    sliced = []
    for name, port, indices in removal.constants():
        if not all(map(len, indices.values())):
            raise EditRejected(f"{name!r} would have no channels left", nodes=[name])
        sliced.append((name, port, slicer.slice(graph.output(graph.records[name].sources[port]), indices)))
    # Slicing large weights can be interrupted. For the steps, one block is faster than one each.
    with uninterrupted(), gc_paused():
        connections = ShapeRepair(slicer, removal).connections()
        connections += [(name, port, slicer.attach(output)) for name, port, output in sliced]
        for name, port, ref in connections:
            tx.require_unlocked(name)
            tx.connect(name, port, ref)
        tx.drop_dangling()
        _release_old_constants(tx, list(slicer.replaced))
        slicer.take_names()
        _rebuild_nodes(tx, removal)
        resize_state(tx, removal)
    _check_shapes(tx, removal)


def _zeros(removal: Removal, name: str) -> int:
    """An empty cache has a dimension of 0 before pruning too."""
    return (removal.coupling.shapes[name, 0] or ()).count(0)


def _release_old_constants(tx: Transaction, names: list[str]) -> None:
    """Replace a ShapeOf of an old constant by its value. It would keep the whole constant in the file."""
    graph = tx.graph
    for name in names:
        consumers = list(graph.successors(name)) if name in graph.records else []
        for consumer in consumers:
            if graph.records[consumer].type == "ShapeOf":
                shape = np.array(graph.records[consumer].op.get_input_shape(0))
                element = graph.output((consumer, 0)).get_element_type()
                replace_all_uses_with(tx, (consumer, 0), tx.constant(shape, element))


def _rebuild_nodes(tx: Transaction, removal: Removal) -> None:
    """Rebuild the nodes that hold a size in an attribute, and the Splits whose parts are no longer equal."""
    coupling, records = removal.coupling, tx.graph.records
    for name, sizes in coupling.sizes.items():
        changed = [size for size in sizes if removal.size(size.axis) != size_of(size.axis)]
        if attrs := {size.where: removal.size(size.axis) for size in changed if isinstance(size.where, str)}:
            record = records[name]
            operator = schema.operator_of(record.op) or schema.operator(record.type)
            _rebuild(tx, record, operator, record.sources, record.op.get_attributes() | attrs)
    for name in dict.fromkeys(name for name, _ in removal.shapes if records[name].type == "Split"):
        record = records[name]
        shapes = [removal.shapes.get(ref, coupling.shapes[ref]) or () for ref in tx.graph.outputs(name)]
        if len(set(shapes)) > 1:
            lengths = next(sizes for sizes in zip(*shapes, strict=True) if len(set(sizes)) > 1)
            sources = [*record.sources, tx.constant(np.array(lengths), ov.Type.i64)]
            _rebuild(tx, record, schema.operator("VariadicSplit"), sources, {})


def _rebuild(
    tx: Transaction,
    old: NodeRecord,
    operator: OpSchema,
    sources: Sequence[TensorRef],
    attrs: Mapping[str, Any],
) -> None:
    graph = tx.graph
    data = graph.output(sources[0])
    # The input still has its old shape, which the new operator would reject.
    placeholder = ov.op.Parameter(
        data.get_element_type(), ov.PartialShape.dynamic(data.get_partial_shape().rank)
    )
    op = input_checks.create(operator, [placeholder.output(0), *map(graph.output, sources[1:])], attrs)
    op.input(0).replace_source_output(data)
    copy_rt_info(old.op, op)
    new = tx.attach(op, sources)
    tx.inference.invalidate([new], same_rank=True)
    pairs = list(zip(graph.outputs(old.name), graph.outputs(new), strict=True))
    replace_node(tx, [old.name], old.name, pairs, new, [new])


def _check_shapes(tx: Transaction, removal: Removal) -> None:
    """Reject the edit unless OpenVINO infers the planned shape for every tensor."""
    coupling = removal.coupling
    if mismatch := tx.inference.infer_shapes():
        raise EditRejected(mismatch.reason, nodes=mismatch.nodes) from mismatch.cause
    if (actual := shapes_for(tx.graph, coupling.input_sizes)) is None:
        raise EditRejected("the model would no longer accept the input sizes that it accepts now")
    for ref in coupling.tensors:
        planned, found = removal.shapes.get(ref, coupling.shapes[ref]), actual.get(ref)
        if planned is None or found is None or found == planned or tx.graph.records[ref[0]].type == "Assign":
            continue
        if math.prod(planned) % UNKNOWN and math.prod(found) % UNKNOWN:
            reason = f"{ref[0]!r} would give {format_shape(found)}, and not {format_shape(planned)}"
            raise EditRejected(reason, nodes=[ref[0]])
