"""Keeps a module's parameters through OpenVINO's converter, which forgets some names and drops some weights.

The converter removes an addition of zeros and a multiplication by ones. That is just what new biases and
normalization layers hold, and they are the weights that are about to be trained.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import openvino as ov
import torch
from torch import nn

from graphlab.graph.bodies import all_ops

_GLIMPSE = 8


def convert_with_all_weights(
    module: nn.Module, convert: Callable[[], ov.Model], is_faithful: Callable[[ov.Model], bool]
) -> ov.Model:
    """Converts with telltale numbers in place of the zeros and ones, and then puts those back."""
    blank = _blank_parameters(module)
    for _ in range(2):
        if not blank:
            break
        telltales = {name: np.float32(0.3 + (number + 1) / 8191) for number, name in enumerate(blank)}
        with _filled(blank, telltales):
            model = convert()
        uniform = defaultdict(list)
        for op in _float_constants(model):
            if op.data.flat[0] == op.data.flat[-1] and op.data.min() == op.data.max():
                uniform[op.data.flat[0]].append(op)
        holders = {name: uniform[value] for name, value in telltales.items()}
        whole = {name: parameter for name, parameter in blank.items() if _hold_all(holders[name], parameter)}
        if len(whole) == len(blank):
            for name, constants in holders.items():
                _refill(constants, name, blank[name])
            # A telltale may also have been merged into another constant, where it cannot be found.
            if is_faithful(model):
                return _named(model, module)
            break
        blank = whole
    return _named(convert(), module)


def _blank_parameters(module: nn.Module) -> dict[str, nn.Parameter]:
    folded = {
        id(p) for part in module.modules() if "BatchNorm" in type(part).__name__ for p in part.parameters()
    }
    return {
        name: parameter
        for name, parameter in module.named_parameters()
        if parameter.dtype == torch.float32 and parameter.numel() and not parameter.is_meta
        if id(parameter) not in folded
        and (first := parameter.flatten()[0]) in (0, 1)
        and (parameter == first).all()
    }


@contextmanager
def _filled(parameters: dict[str, nn.Parameter], values: dict[str, np.float32]) -> Iterator[None]:
    own = {name: parameter.data for name, parameter in parameters.items()}
    try:
        for name, parameter in parameters.items():
            parameter.data = torch.full_like(own[name], float(values[name]))
        yield
    finally:
        for name, parameter in parameters.items():
            parameter.data = own[name]


def _float_constants(model: ov.Model) -> list[ov.Node]:
    constants = (op for op in all_ops(model) if op.get_type_name() == "Constant")
    return [op for op in constants if op.get_element_type() == ov.Type.f32 and op.get_byte_size()]


def _hold_all(constants: list[ov.Node], parameter: nn.Parameter) -> bool:
    """Whether the constants are the parts of the parameter, or copies of the whole."""
    sizes = [op.data.size for op in constants]
    return sum(sizes) == parameter.numel() or set(sizes) == {parameter.numel()}


def _refill(constants: list[ov.Node], name: str, parameter: nn.Parameter) -> None:
    value = parameter.flatten()[0].item()
    fresh = [ov.op.Constant(np.full(old.data.shape, value, np.float32)) for old in constants]
    for old, new in zip(constants, fresh, strict=True):
        new.set_friendly_name(old.get_friendly_name())
        _move_readers(old, new)
    if constants[0].data.size == parameter.numel():
        _tie(fresh, name)


def _tie(copies: list[ov.Node], name: str) -> None:
    """The converter copies a bias for each call of its layer, and the copies would train apart."""
    first, *others = copies
    first.set_friendly_name(f"self.{name}")
    for copy in others:
        shape = np.array(copy.data.shape, np.int64)
        _move_readers(
            copy, first if copy.data.shape == first.data.shape else ov.opset13.reshape(first, shape, False)
        )


def _move_readers(old: ov.Node, new: ov.Node) -> None:
    for reader in old.output(0).get_target_inputs():
        reader.replace_source_output(new.output(0))


def _named(model: ov.Model, module: nn.Module) -> ov.Model:
    """Names the constants that hold a parameter after it, where their values leave no doubt."""
    constants, parameters = defaultdict(list), defaultdict(list)
    for op in _float_constants(model):
        constants[_glimpse(op.data)].append(op)
    for name, parameter in module.named_parameters():
        if parameter.dtype == torch.float32:
            values = parameter.detach().cpu().numpy()
            parameters[_glimpse(values)].append((name, values))
    for glimpse, ((name, values), *rivals) in parameters.items():
        if not rivals and values.size and values.min() != values.max():
            own = [op for op in constants[glimpse] if np.array_equal(op.data.ravel(), values.ravel())]
            if own and sum(op.get_friendly_name().startswith("self.") for op in own) < 2:
                _tie(own, name)
    return model


def _glimpse(values: np.ndarray) -> tuple[int, bytes]:
    return values.size, values.flat[:_GLIMPSE].tobytes()
