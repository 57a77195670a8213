"""Comparing a traced model with its module on other inputs, to find what tracing made constant."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import openvino as ov
import torch
from openvino.preprocess import PrePostProcessor
from torch import Tensor

from graphlab.pytorch.compile import compile_here
from graphlab.pytorch.from_torch.flatten_io import ExampleCall

Axis = tuple[int, int]
"""An input index and an axis."""
# Tolerances, relative to an output's largest value.
_TIGHT, _WIDE = 2e-3, 0.1


@dataclass
class TraceCheck:
    differs: bool = False
    """Whether the model and the module disagree even on the example."""
    constant_values: bool = False
    """Whether they disagree on other values of the same shapes."""
    constant_axes: list[Axis] = field(default_factory=list)
    """Dynamic axes for which the module accepts another size, and the model is then wrong."""
    static_axes: list[Axis] = field(default_factory=list)
    """Dynamic axes for which the module itself accepts only one size."""


def check_trace(model: ov.Model, call: ExampleCall, *, values: bool) -> TraceCheck:
    """Try other sizes of the dynamic axes, and other input values if `values` is true."""
    example, found = list(call.inputs.values()), TraceCheck()
    if not example or not call.fits(model):
        return found
    try:
        pair = _Pair(model, call)
    except (RuntimeError, TypeError, ValueError):
        # A model that cannot run here gives no wrong results, and can still be viewed and edited.
        return found
    found.differs = pair.differs
    trials = ([_varied(x, sign) for x in example] for sign in (1, -1))
    found.constant_values = values and any(pair.agree(trial) is False for trial in trials)
    # An example of zeros would hide most errors, so other values are used if the two agree on them.
    varied = [_varied(x, 1) if x.is_floating_point() else x for x in example]
    start, rejected = varied if pair.agree(varied) else example, []
    for (_, length), axes in _dynamic_axes(model, example).items():
        verdict = _agrees_at_other_size(pair, start, axes, length)
        if verdict is None:
            rejected.append(axes)
        elif not verdict:
            found.constant_axes += axes
    # Several axes may depend on each other: a mask is as long as the past and the new tokens together.
    found.static_axes = rejected[0] if len(rejected) == 1 else []
    return found


class _Pair:
    def __init__(self, model: ov.Model, call: ExampleCall) -> None:
        self._call, example = call, list(call.inputs.values())
        steps = PrePostProcessor(model.clone())
        for ports, side in ((model.inputs, steps.input), (model.outputs, steps.output)):
            for index, port in enumerate(ports):
                if port.get_element_type().is_real():
                    side(index).tensor().set_element_type(ov.Type.f32)
        exact = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0}
        self._compiled = compile_here(steps.build(), exact)
        expected = call.outputs(example)
        errors = self._errors(example, expected)
        self.differs = any(e > _WIDE for e, y in zip(errors, expected, strict=True) if y.is_floating_point())
        tensors = (*example, *expected, *call.module.parameters())
        is_half = any(x.dtype in (torch.float16, torch.bfloat16) for x in tensors)
        rounds = is_half or any(op.get_type_name() == "FakeQuantize" for op in model.get_ops())
        # An output that differs on the example, such as a random one, gets a wider tolerance.
        self._bounds = [max(_WIDE if rounds else _TIGHT, 10 * error) for error in errors]

    def agree(self, tensors: Sequence[Tensor]) -> bool | None:
        """None if the module does not accept these inputs."""
        try:
            expected = self._call.outputs(tensors)
        except Exception:
            return None
        try:
            errors = self._errors(tensors, expected)
        except (RuntimeError, ValueError):
            return False
        return all(error <= bound for error, bound in zip(errors, self._bounds, strict=True))

    def _errors(self, tensors: Sequence[Tensor], expected: Sequence[Tensor]) -> list[float]:
        found = self._compiled([_array(x) for x in tensors]).to_tuple()
        return [_error(got, _array(wanted)) for got, wanted in zip(found, expected, strict=True)]


def _array(tensor: Tensor) -> np.ndarray:
    tensor = torch.view_as_real(tensor) if tensor.is_complex() else tensor
    return (tensor.float() if tensor.is_floating_point() else tensor).numpy(force=True)


def _error(got: np.ndarray, wanted: np.ndarray) -> float:
    if got.shape != wanted.shape:
        return np.inf
    finite = np.isfinite(wanted)
    got, wanted = got[finite].astype(np.float32), wanted[finite].astype(np.float32)
    error = np.abs(got - wanted).max(initial=0) / np.abs(wanted).max(initial=1e-3)
    return np.inf if np.isnan(error) else float(error)


def _dynamic_axes(model: ov.Model, example: list[Tensor]) -> dict[tuple[bool, int], list[Axis]]:
    """Groups of axes of equal size, such as those of tokens and their mask. Batch axes are separate."""
    groups = defaultdict(list)
    for index, (port, tensor) in enumerate(zip(model.inputs, example, strict=True)):
        for axis, length in enumerate(tensor.shape):
            if length and port.get_partial_shape()[axis].is_dynamic:
                groups[axis == 0, length].append((index, axis))
    return groups


def _agrees_at_other_size(pair: _Pair, example: list[Tensor], axes: list[Axis], length: int) -> bool | None:
    """Whether model and module agree at another size. None if the module accepts no size that is tried."""
    for other in dict.fromkeys([length + 1, length * 2, length - 1 or 2, length // 2 or 2]):
        tensors = list(example)
        for index, axis in axes:
            indices = torch.arange(other, device=tensors[index].device) % length
            tensors[index] = tensors[index].index_select(axis, indices)
        if (verdict := pair.agree(tensors)) is not None:
            return verdict
    return None


def _varied(x: Tensor, sign: int) -> Tensor:
    """Different values, which are still valid if the tensor holds indices or a mask."""
    if x.is_floating_point() and not (x.any() and ((x == 0) | (x == 1)).all()):
        noise = torch.rand(x.shape, generator=torch.Generator().manual_seed(1)).to(x)
        return sign * (x + noise) / 2
    if x.is_complex() or not x.numel():
        return x
    if x.max() > 1:
        return x // 2
    changed = x.flatten().clone()
    changed[-1] = changed[-1] == 0
    return changed.reshape(x.shape)
