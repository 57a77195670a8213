"""Runs a traced model beside its module on other inputs, to find what the trace took for constant."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import openvino as ov
import torch
from openvino.preprocess import PrePostProcessor
from torch import Tensor

from graphlab.pytorch.compile import compile_here
from graphlab.pytorch.from_torch.flatten_io import Call

Axis = tuple[int, int]
"""An input's number, and an axis of it."""
# Errors are shares of an output's largest value.
_FINE, _COARSE = 2e-3, 0.1


@dataclass
class Findings:
    differs: bool = False
    """Whether the two disagree even on the example."""
    holds_values: bool = False
    """Whether they disagree on other values of the same shapes."""
    held_axes: list[Axis] = field(default_factory=list)
    """Dynamic axes whose length the module lets change, and the model does not follow."""
    rigid_axes: list[Axis] = field(default_factory=list)
    """Dynamic axes at which the module itself takes no other length."""


def probe(model: ov.Model, call: Call, *, values: bool) -> Findings:
    """`values` asks for other values to be tried as well as other sizes."""
    example, found = list(call.inputs.values()), Findings()
    if not example or not call.fits(model):
        return found
    try:
        pair = _Pair(model, call)
    except (RuntimeError, TypeError, ValueError):
        # What cannot run here gives no wrong numbers either, and may still be looked at and edited.
        return found
    found.differs = pair.differs
    if values:
        found.holds_values = any(pair.agree([_varied(x, sign) for x in example]) is False for sign in (1, -1))
    # An example of zeros would hide most errors, so other values are used if the two agree on them.
    varied = [_varied(x, 1) if x.is_floating_point() else x for x in example]
    start, refused = varied if pair.agree(varied) else example, []
    for (_, length), axes in _dynamic_axes(model, example).items():
        verdict = _follows(pair, start, axes, length)
        if verdict is None:
            refused.append(axes)
        elif not verdict:
            found.held_axes += axes
    # Several may depend on one another, as a mask is as long as the past and the new tokens together.
    found.rigid_axes = refused[0] if len(refused) == 1 else []
    return found


class _Pair:
    def __init__(self, model: ov.Model, call: Call) -> None:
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
        self.differs = any(
            e > _COARSE for e, y in zip(errors, expected, strict=True) if y.is_floating_point()
        )
        tensors = (*example, *expected, *call.module.parameters())
        rounds = any(x.dtype in (torch.float16, torch.bfloat16) for x in tensors) or any(
            op.get_type_name() == "FakeQuantize" for op in model.get_ops()
        )
        # What differs on the example, such as random numbers, says nothing about other inputs.
        self._bounds = [max(_COARSE if rounds else _FINE, 10 * error) for error in errors]

    def agree(self, tensors: Sequence[Tensor]) -> bool | None:
        """None if the module does not take these inputs."""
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
    """Axes of equal length change together, as those of tokens and their mask must. Batches are apart."""
    groups = defaultdict(list)
    for number, (port, tensor) in enumerate(zip(model.inputs, example, strict=True)):
        for axis, length in enumerate(tensor.shape):
            if length and port.get_partial_shape()[axis].is_dynamic:
                groups[axis == 0, length].append((number, axis))
    return groups


def _follows(pair: _Pair, example: list[Tensor], axes: list[Axis], length: int) -> bool | None:
    """Whether the two agree at another length. None if the module takes none of those tried."""
    for other in dict.fromkeys([length + 1, length * 2, length - 1 or 2, length // 2 or 2]):
        tensors = list(example)
        for number, axis in axes:
            places = torch.arange(other, device=tensors[number].device) % length
            tensors[number] = tensors[number].index_select(axis, places)
        if (verdict := pair.agree(tensors)) is not None:
            return verdict
    return None


def _varied(x: Tensor, sign: int) -> Tensor:
    """Other values, which still fit where these are indices or a mask."""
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
