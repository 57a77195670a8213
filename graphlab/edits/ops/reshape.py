"""`reshape` and `fix_input`: changing the shape of an input, or making it a constant."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.build import operands
from graphlab.edits.build.outputs import is_output, move, names_of
from graphlab.edits.history import History
from graphlab.edits.ops.reshape_batch import BatchChange, batch_axis
from graphlab.edits.provenance import InputChange
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected
from graphlab.graph import lookup
from graphlab.graph.constants import read_value
from graphlab.graph.graph import TOP_LEVEL, Graph
from graphlab.graph.names import input_name
from graphlab.opset import attributes
from graphlab.opset.dtypes import format_shape, shape_of
from graphlab.text import join_names, plural


def reshape(history: History, shapes: Any) -> None:
    graph = history.graph
    if not isinstance(shapes, Mapping) and len(graph.parameters) == 1:
        shapes = {graph.parameters[0] + ":0": shapes}
    given = (
        {lookup.parameter(graph, key): shapes[key] for key in shapes} if isinstance(shapes, Mapping) else {}
    )
    title = join_names(input_name(graph, name) for name in given) or "the model"
    with history.edit(f"reshape {title}") as tx:
        if not given:
            raise EditRejected(
                f"give {{input: shape}} for some of its {plural(len(graph.parameters), 'input')}"
            )
        wanted = {name: attributes.partial_shape(shape) for name, shape in given.items()}
        tx.mention(*wanted)
        for name, shape in wanted.items():
            old = graph.output((name, 0)).get_partial_shape()
            now = format_shape(shape_of(old))
            if not old.rank.compatible(shape.rank):
                tx.hint = f"The input is {now}, and the new shape has another rank"
            elif _moves_channels(shape_of(old) or (), shape_of(shape) or ()):
                tx.hint = f"The input is {now}, and the new shape has the channels on another axis"
        tx.record_call(
            "reshape", {input_name(graph, n): attributes.serialize_shape(wanted[n]) for n in wanted}
        )
        change_inputs(tx, wanted)


def _moves_channels(old: Sequence[int | None], new: Sequence[int | None]) -> bool:
    """Whether an image shape was given as NHWC for NCHW, or the other way round."""
    return len(old) == len(new) == 4 and any(
        old[was] in (1, 3, 4) and old[was] == new[now] != new[was] for was, now in ((1, 3), (3, 1))
    )


def change_inputs(tx: Transaction, shapes: dict[str, ov.PartialShape]) -> None:
    """Change the batch size first and the other axes afterwards, so that the batch axis can be tracked."""
    graph = tx.graph
    tx.inference.infer_valid_shapes()
    batches, sizes = {}, set()
    for name, shape in shapes.items():
        op = graph.records[name].op
        old, axis = ov.PartialShape(op.get_partial_shape()), batch_axis(op)
        if axis is not None and old.rank == shape.rank and old[axis].is_static:
            sizes.add(old[axis].get_length())
            old[axis] = shape[axis]
            batches[name] = old
    for step, repair in ((batches, True), (shapes, False)):
        if changed := [name for name in step if step[name] != graph.records[name].op.get_partial_shape()]:
            # No Reshape can hold the size of an axis that was dynamic.
            tracked = [name for name in changed if sizes or _changes_static_axis(graph, name, step[name])]
            change = BatchChange(tx, tracked, sizes, repair=repair)
            for name in changed:
                tx.set_parameter(name, shape=step[name])
            change.apply()
            if repair and step != shapes:
                tx.inference.infer_valid_shapes()


def _changes_static_axis(graph: Graph, name: str, shape: ov.PartialShape) -> bool:
    old = shape_of(graph.output((name, 0)).get_partial_shape()) or ()
    return any(was not in (None, now) for was, now in zip(old, shape_of(shape) or (), strict=False))


def reshaped_copy(model: ov.Model, shapes: Mapping[str, tuple[int, ...]]) -> ov.Model | None:
    """A copy of the model with these Parameter shapes, or None if `reshape` would reject them."""
    tx = Transaction(Graph(model.clone()), lambda first, second: False)
    try:
        change_inputs(tx, {name: ov.PartialShape(list(shape)) for name, shape in shapes.items()})
    except EditRejected:
        return None
    return None if tx.inference.infer_shapes() else tx.graph.model


def fix_input(history: History, target: Any, value: Any) -> None:
    graph = history.graph
    name = lookup.parameter(graph, target)
    with history.edit(f"fix the input {input_name(graph, name)!r}") as tx:
        given, output = operands.numbers(value), graph.output((name, 0))
        shape, array = output.get_partial_shape(), given
        if shape.is_static and given.ndim == 0:
            array = np.broadcast_to(given, tuple(shape.to_shape()))
        elif shape.is_static and given.shape == (np.prod(shape.to_shape()),):
            array = given.reshape(tuple(shape.to_shape()))
        if not shape.compatible(ov.PartialShape(list(array.shape))):
            raise EditRejected(
                f"it has the shape {format_shape(shape_of(shape))}, and the value {format_shape(given.shape)}"
            )
        element = output.get_element_type()
        ref = operands.constant(
            tx, array, operands.natural_type(array) if element.is_dynamic() else element, TOP_LEVEL
        )
        tx.mention(name)
        tx.record_call("fix_input", input_name(graph, name), operands.serialize(tx, given, ref))
        tx.do(InputChange(name, fixed=read_value(graph.records[ref[0]].op)))
        for consumer, port in graph.consumers((name, 0)):
            if is_output(graph, consumer):
                move(tx, consumer, ref, names_of(graph, consumer))
            else:
                tx.connect(consumer, port, ref)
        tx.drop([name])
        tx.rename(ref[0], name)
        tx.discard(name)
