"""Changing the shapes of inputs, and fixing an input to a value."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.build import operands
from graphlab.edits.build.outputs import is_output, move, names_of
from graphlab.edits.history import History
from graphlab.edits.ops.reshape_batch import BatchChange, batch_axis
from graphlab.edits.provenance import Note
from graphlab.edits.refusal import Refusal, counted, listed
from graphlab.edits.transaction import Draft
from graphlab.graph import lookup
from graphlab.graph.constants import read_value
from graphlab.graph.graph import TOP, Graph
from graphlab.graph.names import input_name
from graphlab.opset import attributes
from graphlab.opset.dtypes import shape_of, spell_shape


def reshape(history: History, shapes: Any) -> None:
    graph = history.graph
    if not isinstance(shapes, Mapping) and len(graph.parameters) == 1:
        shapes = {graph.parameters[0] + ":0": shapes}
    given = (
        {lookup.parameter(graph, key): shapes[key] for key in shapes} if isinstance(shapes, Mapping) else {}
    )
    with history.edit(f"reshape {listed(input_name(graph, name) for name in given) or 'the model'}") as draft:
        if not given:
            raise Refusal(f"give {{input: shape}} for some of its {counted(len(graph.parameters), 'input')}")
        wanted = {name: attributes.partial_shape(shape) for name, shape in given.items()}
        draft.mention(*wanted)
        for name, shape in wanted.items():
            old = graph.output((name, 0)).get_partial_shape()
            now = spell_shape(shape_of(old))
            if not old.rank.compatible(shape.rank):
                draft.hint = f"The input is {now}, and the new shape has another number of axes"
            elif _moves_channels(shape_of(old) or (), shape_of(shape) or ()):
                draft.hint = f"The input is {now}, and the new shape has the channels on another axis"
        draft.record(
            "reshape", {input_name(graph, n): attributes.spell_dimensions(wanted[n]) for n in wanted}
        )
        change_inputs(draft, wanted)


def _moves_channels(old: Sequence[int | None], new: Sequence[int | None]) -> bool:
    """Whether a picture's shape was given as NHWC for NCHW, or the other way round."""
    return len(old) == len(new) == 4 and any(
        old[was] in (1, 3, 4) and old[was] == new[now] != new[was] for was, now in ((1, 3), (3, 1))
    )


def change_inputs(draft: Draft, shapes: dict[str, ov.PartialShape]) -> None:
    """The batch changes first, and alone, so that its axis is the only one that moves."""
    graph = draft.graph
    draft.inference.settle_what_fits()
    batches, sizes = {}, set()
    for name, shape in shapes.items():
        op = graph.entries[name].op
        old, axis = ov.PartialShape(op.get_partial_shape()), batch_axis(op)
        if axis is not None and old.rank == shape.rank and old[axis].is_static:
            sizes.add(old[axis].get_length())
            old[axis] = shape[axis]
            batches[name] = old
    for step, repair in ((batches, True), (shapes, False)):
        if changed := [name for name in step if step[name] != graph.entries[name].op.get_partial_shape()]:
            change = BatchChange(draft, changed, sizes, repair=repair)
            for name in changed:
                draft.set_parameter(name, shape=step[name])
            change.carry_out()
            if repair and step != shapes:
                draft.inference.settle_what_fits()


def reshaped_copy(model: ov.Model, shapes: Mapping[str, tuple[int, ...]]) -> ov.Model | None:
    """The model as `reshape` would leave it, given shapes for its Parameters; None if that would refuse."""
    draft = Draft(Graph(model.clone()), lambda first, second: False)
    try:
        change_inputs(draft, {name: ov.PartialShape(list(shape)) for name, shape in shapes.items()})
    except Refusal:
        return None
    return None if draft.inference.settle() else draft.graph.model


def fix_input(history: History, target: Any, value: Any) -> None:
    graph = history.graph
    name = lookup.parameter(graph, target)
    with history.edit(f"fix the input {input_name(graph, name)!r}") as draft:
        given, output = operands.numbers(value), graph.output((name, 0))
        shape, array = output.get_partial_shape(), given
        if shape.is_static and (given.ndim == 0 or given.shape == (np.prod(shape.to_shape()),)):
            array = (
                np.broadcast_to(given, tuple(shape.to_shape()))
                if given.ndim == 0
                else given.reshape(tuple(shape.to_shape()))
            )
        if not shape.compatible(ov.PartialShape(list(array.shape))):
            raise Refusal(
                f"it has the shape {spell_shape(shape_of(shape))}, and the value {spell_shape(given.shape)}"
            )
        element = output.get_element_type()
        ref = operands.constant(
            draft, array, operands.natural_type(array) if element.is_dynamic() else element, TOP
        )
        draft.mention(name)
        draft.record("fix_input", input_name(graph, name), operands.spell(draft, given, ref))
        draft.do(Note(name, fixed=read_value(graph.entries[ref[0]].op)))
        for reader, port in graph.readers((name, 0)):
            if is_output(graph, reader):
                move(draft, reader, ref, names_of(graph, reader))
            else:
                draft.connect(reader, port, ref)
        draft.drop([name])
        draft.rename(ref[0], name)
        draft.discard(name)
