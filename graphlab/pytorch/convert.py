"""From a PyTorch module to an `ov.Model`. The module is left as it was, and shares no memory with it."""

import itertools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import openvino as ov
import torch
from openvino.preprocess import PrePostProcessor

from graphlab.errors import EditError, LoadError, plain_reason
from graphlab.graph.dtypes import Shape, shape_of, spell_output, type_name
from graphlab.pytorch.elements import HELD
from graphlab.pytorch.preserving import convert_with_all_weights

# Sizes to trace with, in turn, for dynamic axes after the first. Tracing would take a 1 for broadcasting.
TRIAL_SIZES = (32, 3, 224)


def from_torch(module: torch.nn.Module, example_input: Any) -> ov.Model:
    """Trace `module` in eval mode on a tensor or array, or on a tuple, list or dict of them.

    The batch axis stays dynamic, and so do the lengths of sequences. Picture sizes and feature counts are
    the example's, so that the model has shapes to show and can run on made-up values.
    """
    name = type(module).__name__
    if example_input is None and not isinstance(module, torch.jit.ScriptModule):
        raise LoadError(
            f"Cannot open the PyTorch module {name} without an input to trace it on. "
            "Pass one, as in gl.load(module, example_input=torch.zeros(1, 3, 224, 224))."
        )
    example = _as_tensors(example_input)
    try:
        model = _trace(module, example)
    except _Untraceable as error:
        raise LoadError(f"Cannot open the PyTorch module {name}: {error}.") from error.__cause__
    tensors = _in_order(model, example)
    if len(tensors) == len(model.inputs):
        for parameter, tensor in zip(model.get_parameters(), tensors, strict=True):
            if isinstance(tensor, torch.Tensor):
                _narrow(parameter, tensor)
        model.validate_nodes_and_infer_types()
    return model


def convert_block(module: torch.nn.Module, inputs: Sequence[ov.Output]) -> ov.Model:
    """`module` as a model whose inputs have the types and shapes of these tensors."""
    floats = (
        x.dtype for x in itertools.chain(module.parameters(), module.buffers()) if x.is_floating_point()
    )
    dtype = next(floats, torch.float32)
    device = next(module.parameters(), torch.empty(0)).device
    shapes = [shape_of(x.get_partial_shape()) for x in inputs]
    kinds = [HELD.get(type_name(x.get_element_type())) for x in inputs]
    refusal = f"Cannot use {type(module).__name__} on {', '.join(map(spell_output, inputs)) or 'no input'}"
    if None in shapes or None in kinds:
        raise EditError(f"{refusal}: tracing needs a known type and number of axes. Use `reshape` first.")
    failures = []
    for size in TRIAL_SIZES if any(None in shape[1:] for shape in shapes if shape) else TRIAL_SIZES[:1]:
        example = tuple(
            _sample(shape or (), size).to(device, dtype if kind and kind.is_floating_point else kind)
            for shape, kind in zip(shapes, kinds, strict=True)
        )
        try:
            return _fitted(_trace(module, example), inputs)
        except _Untraceable as error:
            failures.append(error)
    raise EditError(f"{refusal}: {failures[0]}.") from failures[0].__cause__


def _sample(shape: Shape, size: int) -> torch.Tensor:
    """Values from 0 up to 1, which as integers are all 0, and so fit as indices too."""
    sizes = [(size if axis else 2) if own is None else own for axis, own in enumerate(shape)]
    return torch.rand(sizes, generator=torch.Generator().manual_seed(0))


class _Untraceable(Exception):
    """Why a module cannot be converted, in words that follow a colon."""


def _trace(module: torch.nn.Module, example: Any) -> ov.Model:
    with _evaluating(module), torch.no_grad(), warnings.catch_warnings():
        # The tracer warns of every Python condition on a shape, and of its own deprecation.
        warnings.simplefilter("ignore")
        try:
            model = convert_with_all_weights(
                module,
                lambda: ov.convert_model(module, example_input=example, share_weights=False),
                lambda model: _is_faithful(model, module, example),
            )
        except Exception as error:
            raise _diagnosis(module, example, error) from error
    if not model.outputs:
        raise _Untraceable("it returns no tensor")
    model.set_friendly_name(type(module).__name__)
    return model


def _call(module: torch.nn.Module, example: Any) -> Any:
    if isinstance(example, dict):
        return module(**example)
    return module(*example) if isinstance(example, tuple | list) else module(example)


def _is_faithful(model: ov.Model, module: torch.nn.Module, example: Any) -> bool:
    try:
        arrays = [tensor.cpu().numpy() for tensor in _in_order(model, example)]
        found = ov.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(arrays).to_tuple()
        expected = [y.cpu().numpy() for y in _leaves(_call(module, example))]
        return all(
            np.allclose(got, wanted, 1e-3, 1e-4 * np.abs(wanted).max(initial=0), equal_nan=True)
            for got, wanted in zip(found, expected, strict=True)
        )
    except (RuntimeError, TypeError, ValueError, AttributeError):
        return False


def _diagnosis(module: torch.nn.Module, example: Any, error: Exception) -> _Untraceable:
    try:
        if example is not None:
            _call(module, example)
    except Exception as own:
        return _Untraceable(f"it fails on that input, with {type(own).__name__}: {plain_reason(own)}")
    _, found, rest = str(error).partition("No conversion rule found for operations:")
    if found:
        return _Untraceable(f"OpenVINO has no conversion for {rest.splitlines()[0].strip()}")
    return _Untraceable(f"OpenVINO cannot convert it ({plain_reason(error)[:400]})")


@contextmanager
def _evaluating(module: torch.nn.Module) -> Iterator[None]:
    modes = [(part, part.training) for part in module.modules()]
    module.eval()
    try:
        yield
    finally:
        for part, training in modes:
            part.training = training


def _as_tensors(example: Any) -> Any:
    if isinstance(example, Mapping):
        return {name: _as_tensors(value) for name, value in example.items()}
    if isinstance(example, tuple | list):
        return type(example)(map(_as_tensors, example)) if type(example) in (tuple, list) else example
    return torch.from_numpy(example.copy()) if isinstance(example, np.ndarray) else example


def _in_order(model: ov.Model, example: Any) -> list[Any]:
    """The example's tensors in the order of the model's inputs."""
    if isinstance(example, dict):
        return [
            next((example[name] for name in x.get_names() if name in example), None) for x in model.inputs
        ]
    return _leaves(example)


def _leaves(example: Any) -> list[Any]:
    if isinstance(example, dict):
        return _leaves(list(example.values()))
    if isinstance(example, tuple | list):
        return [leaf for part in example for leaf in _leaves(part)]
    return [] if example is None else [example]


def _narrow(parameter: ov.Node, tensor: torch.Tensor) -> None:
    shape = parameter.get_partial_shape()
    if shape.rank.is_dynamic or len(shape) != tensor.ndim or tensor.ndim < 2:
        return
    if tensor.ndim > 3:
        fixed = range(1, tensor.ndim)
    elif tensor.is_floating_point() and all(axis.is_dynamic for axis in shape):
        fixed = range(tensor.ndim - 1, tensor.ndim)
    else:
        return
    sizes = [ov.Dimension(tensor.shape[axis]) if axis in fixed else own for axis, own in enumerate(shape)]
    parameter.set_partial_shape(ov.PartialShape(sizes))


def _fitted(model: ov.Model, inputs: Sequence[ov.Output]) -> ov.Model:
    if len(model.inputs) != len(inputs):
        raise _Untraceable(f"it reads {len(model.inputs)} of these {len(inputs)} tensors")
    try:
        for parameter, given in zip(model.get_parameters(), inputs, strict=True):
            parameter.set_partial_shape(given.get_partial_shape())
        model.validate_nodes_and_infer_types()
    except RuntimeError as error:
        raise _Untraceable(plain_reason(error)) from error
    wanted = [given.get_element_type() for given in inputs]
    if wanted == [own.get_element_type() for own in model.inputs]:
        return model
    # The module computes in its own precision, and the tensors around it keep theirs.
    steps = PrePostProcessor(model)
    for index, element in enumerate(wanted):
        steps.input(index).tensor().set_element_type(element)
    real = next((element for element in wanted if element.is_real()), None)
    for index, output in enumerate(model.outputs):
        if real is not None and output.get_element_type().is_real():
            steps.output(index).tensor().set_element_type(real)
    return steps.build()
