"""Stand-ins, during the export to ONNX, for the few functions whose course depends on a tensor's values."""

from typing import Any

import torch
from onnxscript import opset20 as onnx
from torch import Tensor

OPSET = 20


@torch.library.custom_op("graphlab::suppress", mutates_args=())
def _suppress(boxes: Tensor, scores: Tensor, limit: int, overlap: float, floor: float) -> Tensor:
    raise NotImplementedError("This operator is only ever traced.")


@_suppress.register_fake
def _(boxes: Tensor, scores: Tensor, limit: int, overlap: float, floor: float) -> Tensor:
    return boxes.new_empty(torch.library.get_ctx().new_dynamic_size(), 3, dtype=torch.int64)


def _suppress_in_onnx(boxes: Any, scores: Any, limit: int, overlap: float, floor: float) -> Any:
    settings = (
        onnx.Constant(value_ints=[limit]),
        onnx.Constant(value_floats=[overlap]),
        onnx.Constant(value_floats=[floor]),
    )
    return onnx.NonMaxSuppression(boxes, scores, *settings)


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


def branch(
    condition: Tensor, then_body: Any, then_inputs: list[Tensor], else_body: Any, else_inputs: list[Tensor]
) -> Any:
    # An exported branch may not hand back one of its inputs, hence the copies.
    return torch.cond(
        condition.reshape(()),
        lambda: tuple(y.clone(memory_format=torch.contiguous_format) for y in then_body(*then_inputs)),
        lambda: tuple(y.clone(memory_format=torch.contiguous_format) for y in else_body(*else_inputs)),
    )


OVERRIDES = {function.__name__: function for function in (suppress, ranking, branch)}
TRANSLATIONS: dict[Any, Any] = {torch.ops.graphlab.suppress.default: _suppress_in_onnx}
