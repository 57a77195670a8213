"""A copy of a model whose outputs are chosen tensors, wherever they are."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.graph.control_flow import bodies

Probe = tuple[str, int]


class Place(NamedTuple):
    """An operator, and the (If or Loop, body number) pairs around it from the inside out."""

    op: ov.Node
    around: tuple[tuple[ov.Node, int], ...]


def places(model: ov.Model) -> Iterator[Place]:
    """Every operator, bodies included."""
    waiting: list[tuple[ov.Model, tuple[tuple[ov.Node, int], ...]]] = [(model, ())]
    while waiting:
        body, around = waiting.pop()
        for op in body.get_ordered_ops():
            yield Place(op, around)
            waiting += [(inner, ((op, number), *around)) for number, inner in enumerate(bodies(op))]


def probed(
    model: ov.Model, probes: Sequence[Probe], pins: Mapping[Probe, tuple[int, ...]]
) -> tuple[ov.Model, list[bool]]:
    """The part of `model` that computes `probes`, and for each whether it sits in a branch of an If.

    Such an output has an extra first axis, of length 1 if the branch ran and 0 if not. A tensor in a loop
    comes from the last iteration. The consumers of each of `pins` get a further input, of the shape given.
    """
    copy = model.clone()
    found = {place.op.get_friendly_name(): place for place in places(copy)}
    parameters = copy.get_parameters()
    for (name, index), shape in pins.items():
        output = found[name].op.output(index)
        parameters.append(ops.parameter(list(shape), output.get_element_type()))
        for consumer in output.get_target_inputs():
            consumer.replace_source_output(parameters[-1].output(0))
    results, in_branch = [], []
    for name, index in probes:
        op, around = found[name]
        output = op.output(index)
        in_branch.append(any(parent.get_type_name() == "If" for parent, _ in around))
        if in_branch[-1]:
            output = ops.unsqueeze(output, np.int64(0)).output(0)
        for parent, number in around:
            output = _lift(output, parent, number)
        results.append(ops.result(output))
    part = ov.Model(results, copy.get_sinks(), parameters)
    if pins or any(found[name].around for name, _ in probes):
        part.validate_nodes_and_infer_types()
    return part, in_branch


def _lift(output: ov.Output, parent: ov.Node, number: int) -> ov.Output:
    """Make a body's tensor an output of the operator that holds the body."""
    inner = bodies(parent)
    result = ops.result(output)
    inner[number].add_results([result])
    if parent.get_type_name() != "If":
        return parent.get_iter_value(result.output(0), -1)
    rank = output.get_partial_shape().rank
    empty = ov.Tensor(output.get_element_type(), [0] * (rank.get_length() if rank.is_static else 1))
    nothing = ops.result(ov.op.Constant(empty, shared_memory=False))
    inner[1 - number].add_results([nothing])
    return parent.set_output(*((result, nothing) if number == 0 else (nothing, result)))
