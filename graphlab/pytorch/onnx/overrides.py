"""Replacements, during ONNX export, for the functions whose control flow depends on tensor values."""

from collections.abc import Iterable
from typing import Any

import torch
from onnxscript import opset20 as onnx
from torch import Tensor

from graphlab.pytorch.to_torch.operators import control

OPSET = 20


@torch.library.custom_op("graphlab::suppress", mutates_args=())
def _suppress(boxes: Tensor, scores: Tensor, limit: int, overlap: float, floor: float) -> Tensor:
    raise NotImplementedError("This operator can only be traced.")


@_suppress.register_fake
def _(boxes: Tensor, scores: Tensor, limit: int, overlap: float, floor: float) -> Tensor:
    return boxes.new_empty(torch.library.get_ctx().new_dynamic_size(), 3, dtype=torch.int64)


def _suppress_in_onnx(boxes: Any, scores: Any, limit: int, overlap: float, floor: float) -> Any:
    max_boxes: Any = onnx.Constant(value_ints=[limit])
    thresholds: list[Any] = [onnx.Constant(value_floats=[value]) for value in (overlap, floor)]
    return onnx.NonMaxSuppression(boxes, scores, max_boxes, *thresholds)


def suppress(
    boxes: Tensor, scores: Tensor, limit: int, overlap: float, floor: float, sigma: float = 0.0
) -> tuple[Tensor, Tensor]:
    if sigma:
        raise NotImplementedError("ONNX has no soft non-maximum suppression")
    indices = _suppress(boxes, scores, limit if limit >= 0 else 2**62, float(overlap), float(floor))
    return indices, scores[indices.unbind(1)]


def ranking(x: Tensor, count: int, axis: int = -1, largest: bool = True) -> Tensor:
    # ONNX's TopK takes the first of equal values, though PyTorch's does not promise to.
    return x.topk(count, axis, largest=largest).indices


def _copies(tensors: Iterable[Tensor]) -> tuple[Tensor, ...]:
    # An exported branch or loop body must not return one of its inputs.
    return tuple(x.clone(memory_format=torch.contiguous_format) for x in tensors)


def branch(
    condition: Tensor, then_body: Any, then_inputs: list[Tensor], else_body: Any, else_inputs: list[Tensor]
) -> Any:
    branches = lambda: _copies(then_body(*then_inputs)), lambda: _copies(else_body(*else_inputs))
    return torch.cond(condition.reshape(()), *branches)


def loop(body: Any, inputs: list[Tensor], outputs: list[list[Any]], **settings: Any) -> list[Tensor]:
    """A loop with a known number of iterations is unrolled. The others become ONNX loops."""
    sliced, trips = settings.get("sliced") or [], settings.get("trips", -1)
    counts = [control.loop_steps(inputs[index], *how)[1] for index, *how in sliced]
    running, condition = settings.get("running", True), settings.get("condition")
    if condition is None and all(type(number) in (int, bool) for number in (trips, running, *counts)):
        return control.loop(body, inputs, outputs, **settings)
    device = inputs[0].device if inputs else None
    limit = torch.full((), trips, dtype=torch.int64, device=device)
    limit = torch.where(limit < 0, 2**62, limit)
    for count in counts:
        limit = limit.clamp(max=count)
    firsts = {index: control.loop_steps(inputs[index], *how)[0] for index, *how in sliced}
    carried, counter = dict(settings.get("carried") or []), settings.get("counter")

    def run(step: Tensor, *changing: Tensor) -> Any:
        given = list(inputs)
        for index, axis, _, stride, part, _ in sliced:
            rows = firsts[index] + step * stride + torch.arange(part, device=device)
            given[index] = inputs[index].index_select(axis, rows)
        for index, value in zip(carried, changing, strict=False):
            given[index] = value
        if counter is not None:
            given[counter] = inputs[counter] + step.to(inputs[counter].dtype)
        return body(*given)

    start = torch.zeros((), dtype=torch.int64, device=device)
    changing = [inputs[index].clone() for index in carried]
    trial, initial = run(start, *changing), {result: inputs[index] for index, result in carried.items()}
    kept = []
    for result, axis, _ in outputs:
        if axis is None:
            kept.append(initial[result].clone() if result in initial else torch.zeros_like(trial[result]))
        elif counts or type(trips) is not int or trips >= 0:
            kept.append(trial[result].new_zeros((counts[0] if counts else trips, *trial[result].shape)))
        else:
            raise NotImplementedError("a loop concatenates its results, and has no maximum trip count")

    def advance(step: Tensor, going: Tensor, *rest: Tensor) -> tuple[Tensor, ...]:
        results = run(step, *rest)
        updated = []
        for old, (result, axis, which) in zip(rest[len(carried) :], outputs, strict=True):
            if axis is not None:
                updated.append(old.index_copy(0, step[None], results[result][None]))
            elif which == -1:
                updated.append(results[result])
            else:
                updated.append(torch.where(step == which, results[result], old))
        going = going if condition is None else results[condition].reshape(())
        return step + 1, *_copies([going, *(results[result] for result in carried.values()), *updated])

    going = torch.full((), running, dtype=torch.bool, device=device)
    steps, _, *last = torch.while_loop(
        lambda step, going, *_: going & (step < limit), advance, (start, going, *changing, *kept)
    )
    finished = []
    for value, (_, axis, stride) in zip(last[len(carried) :], outputs, strict=True):
        if axis is not None:
            if condition is not None or running is not True:
                value = value[torch.arange(value.shape[0]) < steps]
            axis %= value.ndim - 1
            value = (value if stride > 0 else value.flip(0)).movedim(0, axis).flatten(axis, axis + 1)
        finished.append(value)
    return finished


def sequence(
    cell: Any,
    x: Tensor,
    states: list[Tensor],
    lengths: Tensor | int,
    w: Tensor,
    r: Tensor,
    b: Tensor,
    *,
    activations: list[str],
    clip: float,
    direction: str = "forward",
    native: str | None = None,
) -> list[Tensor]:
    """ONNX's own recurrent operator. PyTorch's exporter would unroll the steps, and so fix their number."""
    kind, (sides, rows, size) = cell.__name__.removesuffix("_cell").upper(), r.shape
    attrs: dict[str, Any] = {"hidden_size": size, "direction": direction, **({"clip": clip} if clip else {})}
    attrs["activations"] = [name.capitalize() for name in activations] * sides
    if kind == "LSTM":
        # Reorder the gates from forget, input, cell, output to input, output, forget, cell.
        w, r, b = (torch.cat([part.chunk(4, 1)[gate] for gate in (1, 3, 0, 2)], 1) for part in (w, r, b))
    if kind == "GRU":
        attrs["linear_before_reset"] = int(b.shape[1] > rows)
    b = torch.cat([b[:, :rows], b.new_zeros(sides, 2 * rows - b.shape[1]), b[:, rows:]], 1)
    batch, steps = x.shape[:2]
    lengths = lengths if isinstance(lengths, Tensor) else torch.full([batch], lengths)
    y, *last = torch.onnx.ops.symbolic_multi_out(
        kind,
        [x.transpose(0, 1), w, r, b, lengths.int(), *(state.transpose(0, 1) for state in states)],
        attrs,
        dtypes=[x.dtype] * (1 + len(states)),
        shapes=[[steps, sides, batch, size], *[[sides, batch, size]] * len(states)],
        version=OPSET,
    )
    return [y.permute(2, 1, 0, 3), *(state.transpose(0, 1) for state in last)]


OVERRIDES = {function.__name__: function for function in (suppress, ranking, branch, loop, sequence)}
TRANSLATIONS: dict[Any, Any] = {torch.ops.graphlab.suppress.default: _suppress_in_onnx}
