"""Making any tensors the outputs of a model, including tensors inside If and Loop bodies."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.graph.consumers import move_consumers
from graphlab.graph.control_flow import bodies
from graphlab.runtime.worker.quantized_outputs import QuantizedOutputs

TensorId = tuple[str, int]
"""(operator name, output index)."""

_Parents = tuple[tuple[ov.Node, int], ...]


def all_ops(model: ov.Model) -> Iterator[tuple[ov.Node, _Parents]]:
    """Every operator, with the (If or Loop, body number) pairs that contain it, innermost first."""
    waiting: list[tuple[ov.Model, _Parents]] = [(model, ())]
    while waiting:
        body, parents = waiting.pop()
        for op in body.get_ordered_ops():
            yield op, parents
            waiting += [(inner, ((op, number), *parents)) for number, inner in enumerate(bodies(op))]


def with_outputs(
    model: ov.Model, tensors: Sequence[TensorId], overrides: Mapping[TensorId, tuple[int, ...]]
) -> tuple[ov.Model, list[bool]]:
    """A model that computes `tensors`, and for each tensor whether it is in a branch of an If.

    The output for such a tensor has an extra first axis, of length 1 if the branch ran and 0 if not. A tensor
    in a loop comes from the last iteration. Each of `overrides` becomes a new input with the given shape.
    """
    copy = model.clone()
    found = {op.get_friendly_name(): (op, parents) for op, parents in all_ops(copy)}
    parameters = copy.get_parameters()
    for (name, index), shape in overrides.items():
        output = found[name][0].output(index)
        parameters.append(ops.parameter(list(shape), output.get_element_type()))
        move_consumers(output, parameters[-1].output(0))
    # A single tensor needs no copy: its consumers are not part of the new model.
    several = len(tensors) > 1 or copy.get_sinks()
    top_level = [*parameters, *(op for op, parents in found.values() if not parents)]
    groups = QuantizedOutputs(top_level if several else [])
    results, in_branch = [], []
    for name, index in tensors:
        op, parents = found[name]
        output = op.output(index) if parents else groups.read(op.output(index))
        in_branch.append(any(parent.get_type_name() == "If" for parent, _ in parents))
        if in_branch[-1]:
            output = ops.unsqueeze(output, np.int64(0)).output(0)
        for parent, number in parents:
            output = _lift(output, parent, number)
        results.append(ops.result(output))
    part = ov.Model(results, copy.get_sinks(), parameters)
    if overrides or groups.quantized or any(found[name][1] for name, _ in tensors):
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
