"""If, Loop and TensorIterator, whose bodies are submodules; and state."""

from typing import Any

import torch
from torch import Tensor

from graphlab.opset.dtypes import shape_of, type_name
from graphlab.pytorch.codegen.ir import Code, literal
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.templates import Translation


def write_if(op: Op) -> str:
    branches = []
    for index, name in enumerate(("then_body", "else_body")):
        inputs = {d.body_parameter_index: d.input_index for d in op.node.get_input_descriptions(index)}
        outputs = {d.output_index: d.body_value_index for d in op.node.get_output_descriptions(index)}
        body = op.body(op.node.get_function(index), name, [outputs[port] for port in range(op.output_count)])
        branches.append((body, [op[inputs[place]] for place in sorted(inputs)]))
    if condition := op.items(0):
        texts = [f"{body}({', '.join(arguments)})" for body, arguments in branches]
        decided = texts[not condition[0]] if isinstance(condition[0], int) else None
        text = decided or f"({texts[0]} if {condition[0]} else {texts[1]})"
    else:
        text = op.call(branch, op[0], *(literal(part) for pair in branches for part in pair))
    return text if op.output_count > 1 else f"{text}[0]"


def branch(
    condition: Tensor, then_body: Any, then_inputs: list[Tensor], else_body: Any, else_inputs: list[Tensor]
) -> Any:
    return then_body(*then_inputs) if condition else else_body(*else_inputs)


def write_loop(op: Op) -> str:
    model = op.node.get_function()
    body = op.body(model, "body", list(range(len(model.get_results()))))
    inputs: list[Any] = [None] * len(model.get_parameters())
    sliced, carried, true_at_first = [], [], []
    for d in op.node.get_input_descriptions():
        inputs[d.body_parameter_index] = op[d.input_index]
        if op.items(d.input_index) == [True]:
            true_at_first.append(d.body_parameter_index)
        if hasattr(d, "axis"):
            sliced.append([d.body_parameter_index, d.axis, d.start, d.stride, d.part_size, d.end])
        elif hasattr(d, "body_value_index"):
            carried.append([d.body_parameter_index, d.body_value_index])
    outputs = [
        [d.body_value_index, *((d.axis, d.stride) if hasattr(d, "axis") else (None, d.iteration))]
        for d in sorted(op.node.get_output_descriptions(), key=lambda d: d.output_index)
    ]
    keywords: dict[str, Any] = {"sliced": sliced or None, "carried": carried or None}
    if op.type == "Loop":
        counter, condition = op.node.get_special_body_ports()
        keywords.update(trips=op.number(0), running=op.number(1))
        passed = model.get_results()[condition].input_value(0).get_node()
        # A loop that only counts passes its condition to the next iteration unchanged.
        untouched = any(
            result == condition and model.get_parameters()[index] is passed and index in true_at_first
            for index, result in carried
        )
        if not untouched and not op.is_always_true(model.get_results()[condition]):
            keywords["condition"] = condition
        if counter >= 0:
            parameter = model.get_parameters()[counter]
            sizes = [1] * len(shape_of(parameter.get_partial_shape()) or ())
            dtype = op.dtype_of(type_name(parameter.get_element_type()))
            inputs[counter] = Code(f"torch.zeros({sizes}, dtype={dtype}, device={op.device})")
            keywords["counter"] = counter
    text = op.call(loop, body, literal(inputs), literal(outputs), **keywords)
    return text if op.output_count > 1 else f"{text}[0]"


def loop_steps(x: Tensor, axis: int, start: int, stride: int, part: int, end: int) -> tuple[int, int]:
    """Where the first slice begins, and how many there are."""
    start, end = (bound + x.shape[axis] if bound < 0 else bound for bound in (start, end))
    span = end - start if stride > 0 else start - end
    return start if stride > 0 else start - part + 1, (span + 1 - part) // abs(stride) + 1


def loop_slices(x: Tensor, axis: int, start: int, stride: int, part: int, end: int) -> list[Tensor]:
    first, count = loop_steps(x, axis, start, stride, part, end)
    return [x.narrow(axis, first + step * stride, part) for step in range(count)]


def loop(
    body: Any,
    inputs: list[Tensor],
    outputs: list[list[Any]],
    *,
    sliced: list[list[int]] | None = None,
    carried: list[list[int]] | None = None,
    trips: int = -1,
    running: Any = True,
    condition: int | None = None,
    counter: int | None = None,
) -> list[Tensor]:
    """Run `body` until the slices or `trips` are used up, or its result number `condition` is false.

    `sliced` rows are (input, axis, start, stride, part, end), and `carried` rows (input, result).
    `outputs` rows are (result, axis, stride) to concatenate all steps, or (result, None, step) to take one.
    """
    slices = {index: loop_slices(inputs[index], *how) for index, *how in sliced or []}
    limit = min([len(parts) for parts in slices.values()] + ([trips] if trips >= 0 else []), default=None)
    kept: list[list[Tensor]] = [[] for _ in outputs]
    step = 0
    while running and (limit is None or step < limit):
        for index, parts in slices.items():
            inputs[index] = parts[step]
        if counter is not None:
            inputs[counter] = torch.full_like(inputs[counter], step)
        results = body(*inputs)
        for index, result in carried or []:
            inputs[index] = results[result]
        for values, (result, axis, which) in zip(kept, outputs, strict=True):
            if axis is not None:
                values.append(results[result])
            elif which in (-1, step):
                values[:] = [results[result]]
        running = condition is None or bool(results[condition])
        step += 1
    if step == 0:
        # Carried values keep their initial values. One trial step gives the shapes of the other outputs.
        initial = {result: inputs[index] for index, result in carried or []}
        if all(axis is None and result in initial for result, axis, _ in outputs):
            return [initial[result] for result, _, _ in outputs]
        trial = body(*[slices[index][0] if index in slices else x for index, x in enumerate(inputs)])
        return [
            initial.get(result, torch.zeros_like(trial[result]))
            if axis is None
            else trial[result].narrow(axis, 0, 0)
            for result, axis, _ in outputs
        ]
    return [
        values[0] if axis is None else torch.cat(values if stride > 0 else values[::-1], axis)
        for values, (_, axis, stride) in zip(kept, outputs, strict=True)
    ]


def write_read_value(op: Op) -> str:
    state = op.state()
    if op.count:
        return f"{op[0]} if {state} is None else {state}"
    sizes = [size or 0 for size in op.output_shape() or ()]
    return f"torch.zeros({sizes}, dtype={op.dtype()}, device={op.device}) if {state} is None else {state}"


def write_assign(op: Op) -> str:
    # Without `detach`, the next step's backward pass would reach this step's freed autograd graph.
    op.assign(f"{op[0]}.detach().clone()")
    return op[0]


OPERATORS: dict[str, Translation] = {
    "Assign 3 6": write_assign,
    "If 8": write_if,
    "Loop 5": write_loop,
    "ReadValue 3 6": write_read_value,
    "TensorIterator 1": write_loop,
}
