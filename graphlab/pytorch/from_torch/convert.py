"""Converting a PyTorch module to an `ov.Model`. The module is not changed, and shares no memory with it."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import openvino as ov
import torch
from openvino.preprocess import PrePostProcessor

from graphlab.errors import EditError, LoadError, plain_reason, warn
from graphlab.opset.dtypes import Shape, format_output, shape_of, type_name
from graphlab.pytorch.dtypes import DTYPES
from graphlab.pytorch.from_torch.check_trace import Axis, TraceCheck, check_trace
from graphlab.pytorch.from_torch.flatten_io import ExampleCall, UntraceableError
from graphlab.pytorch.from_torch.frontend import translate
from graphlab.text import join_names

# Sizes to try, in order, for dynamic axes after the first. Tracing would treat a size of 1 as broadcasting.
TRIAL_SIZES = (32, 3, 224)
_SLIDING = frozenset({"Convolution", "GroupConvolution", "STFT", "RDFT"})
_CONSTANT_VALUES = (
    "it turns the values of a tensor into Python values, as `.item()` or `if x.sum() > 0` does, and a trace "
    "keeps those of one input. Compute with tensors instead, and choose with `torch.where`"
)
_CONSTANT_SIZE = "as with `len(x)`, `int(x.shape[0])` or a loop over a tensor. Use `x.shape[0]` directly"


def from_torch(module: torch.nn.Module, example_input: Any) -> ov.Model:
    """Trace `module` in eval mode on a tensor or array, or on a tuple, list or dict of them.

    The batch axis and the lengths of sequences stay dynamic if the model is correct at another size.
    Image sizes and feature counts are fixed to the example's, so that the model has shapes to show and can
    run on random inputs.
    """
    name = type(module).__name__
    if example_input is None and not isinstance(module, torch.jit.ScriptModule):
        raise LoadError(
            f"Cannot open the PyTorch module {name} without an input to trace it on. "
            "Pass one, as in gl.load(module, example_input=torch.zeros(1, 3, 224, 224))."
        )
    try:
        with _eval_mode(module) as caught:
            call = ExampleCall(module, example_input)
            model = _trace(call)
            _make_static(model, call, _feature_axes(model, call))
            found = check_trace(model, call, values=_tracer_warned(caught))
            _make_static(model, call, found.constant_axes + found.static_axes)
    except UntraceableError as error:
        raise LoadError(f"Cannot open the PyTorch module {name}: {error}.") from error.__cause__
    if found.constant_values:
        warn(f"The model is wrong for other inputs than the example of {name}: {_CONSTANT_VALUES}.")
    elif found.constant_axes:
        warn(
            f"The model is valid only at the example's size of {_format_axes(found.constant_axes, call)}, "
            f"which is therefore fixed. The trace of {name} keeps that size, {_CONSTANT_SIZE}."
        )
    # A `forward` with `**kwargs` accepts any key, so a mistyped key shows only as an unused input.
    read = {name for port in model.inputs if port.get_target_inputs() for name in port.get_names()}
    keys = example_input if isinstance(example_input, Mapping) else ()
    if unread := [key for key in call.inputs if key in keys and key not in read]:
        warn(f"No output of {name} depends on {join_names(unread)} in example_input. Check the spelling.")
    _warn_about_outputs(found, call)
    return model


def convert_block(module: torch.nn.Module, inputs: Sequence[ov.Output]) -> ov.Model:
    """`module` as a model whose inputs have the types and shapes of these tensors."""
    tensors = (*module.parameters(), *module.buffers())
    dtype = next((x.dtype for x in tensors if x.is_floating_point()), torch.float32)
    device = next(module.parameters(), torch.empty(0)).device
    shapes = [shape_of(x.get_partial_shape()) for x in inputs]
    dtypes = [DTYPES.get(type_name(x.get_element_type())) for x in inputs]
    prefix = f"Cannot use {type(module).__name__} on {', '.join(map(format_output, inputs)) or 'no input'}"
    if None in shapes or None in dtypes:
        raise EditError(f"{prefix}: tracing needs a known type and rank. Use `reshape` first.")
    failures = []
    for size in TRIAL_SIZES if any(None in shape[1:] for shape in shapes if shape) else TRIAL_SIZES[:1]:
        example = tuple(
            _sample(shape or (), size).to(device, dtype if own and own.is_floating_point else own)
            for shape, own in zip(shapes, dtypes, strict=True)
        )
        try:
            with _eval_mode(module) as caught:
                call = ExampleCall(module, example)
                model = _trace(call)
                _set_shapes(model, inputs)
                found = check_trace(model, call, values=_tracer_warned(caught))
        except UntraceableError as error:
            failures.append(error)
            continue
        if found.constant_values:
            raise EditError(f"{prefix}: {_CONSTANT_VALUES}.")
        if found.constant_axes:
            raise EditError(
                f"{prefix}: its trace keeps one size for {_format_axes(found.constant_axes, call)}, "
                f"{_CONSTANT_SIZE}, or fix the size with `reshape` first."
            )
        _warn_about_outputs(found, call)
        return _with_types(model, inputs)
    raise EditError(f"{prefix}: {failures[0]}.") from failures[0].__cause__


def _sample(shape: Shape, size: int) -> torch.Tensor:
    """Values in [0, 1). As integers they are all 0, which is also a valid index."""
    sizes = [(size if axis else 2) if own is None else own for axis, own in enumerate(shape)]
    return torch.rand(sizes, generator=torch.Generator().manual_seed(0))


@contextmanager
def _eval_mode(module: torch.nn.Module) -> Iterator[list[warnings.WarningMessage]]:
    """Use eval mode, and record warnings, because the tracer warns of every Python condition on a shape."""
    # A frozen script module has no `training` attribute.
    modes = [(part, part.training) for part in module.modules() if hasattr(part, "training")]
    try:
        with torch.no_grad(), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for part, _ in modes[:1]:
                part.eval()
            yield caught
    finally:
        for part, training in modes:
            part.training = training


def _tracer_warned(caught: list[warnings.WarningMessage]) -> bool:
    return any(issubclass(each.category, torch.jit.TracerWarning) for each in caught)


def _trace(call: ExampleCall) -> ov.Model:
    try:
        model = translate(call)
    except Exception as error:
        raise _diagnosis(call, error) from error
    if not model.outputs:
        raise UntraceableError("it returns no tensor")
    model.set_friendly_name(type(call.module).__name__)
    return model


def _diagnosis(call: ExampleCall, error: Exception) -> UntraceableError:
    try:
        if call.inputs and not call.outputs(list(call.inputs.values())):
            only = f", only {', '.join(call.left_out)}" if call.left_out else ""
            return UntraceableError(
                f"it returns no tensor{only}. Return tensors, alone or in a tuple or dict"
            )
    except Exception as own:
        return UntraceableError(f"it fails on that input, with {type(own).__name__}: {plain_reason(own)}")
    _, found, rest = str(error).partition("No conversion rule found for operations:")
    if found:
        return UntraceableError(f"OpenVINO has no conversion for {rest.splitlines()[0].strip()}")
    return UntraceableError(f"OpenVINO cannot convert it ({plain_reason(error)[:400]})")


def _warn_about_outputs(found: TraceCheck, call: ExampleCall) -> None:
    name = type(call.module).__name__
    if found.differs:
        warn(
            f"The model does not give the outputs of {name} on the input that it was traced with. Unless "
            "the module draws random numbers or keeps a state, OpenVINO has converted it wrongly."
        )
    if call.left_out:
        warn(f"The model leaves out what {name} returns other than tensors: {', '.join(call.left_out)}.")


def _format_axes(axes: list[Axis], call: ExampleCall) -> str:
    names = list(call.inputs)
    return " and ".join(f"axis {axis} of {names[index]!r}" for index, axis in axes)


def _feature_axes(model: ov.Model, call: ExampleCall) -> list[Axis]:
    """The axes that look like an image size or a feature count."""
    if not call.fits(model):
        return []
    slides = any(op.get_type_name() in _SLIDING for op in model.get_ops())
    axes: list[Axis] = []
    for index, (port, tensor) in enumerate(zip(model.inputs, call.inputs.values(), strict=True)):
        is_dynamic = all(axis.is_dynamic for axis in port.get_partial_shape())
        is_waveform = tensor.ndim == 2 and slides
        if tensor.ndim > 3:
            axes += [(index, axis) for axis in range(1, tensor.ndim)]
        elif tensor.ndim > 1 and tensor.is_floating_point() and is_dynamic and not is_waveform:
            axes.append((index, tensor.ndim - 1))
    return axes


def _make_static(model: ov.Model, call: ExampleCall, axes: list[Axis]) -> None:
    """Make these axes static, with the example's sizes."""
    parameters, tensors = model.get_parameters(), list(call.inputs.values())
    for index, axis in axes:
        lengths = list(parameters[index].get_partial_shape())
        lengths[axis] = ov.Dimension(tensors[index].shape[axis])
        parameters[index].set_partial_shape(ov.PartialShape(lengths))
    _validate(model)


def _set_shapes(model: ov.Model, inputs: Sequence[ov.Output]) -> None:
    if len(model.inputs) != len(inputs):
        raise UntraceableError(f"it uses {len(model.inputs)} of these {len(inputs)} tensors")
    for parameter, given in zip(model.get_parameters(), inputs, strict=True):
        parameter.set_partial_shape(given.get_partial_shape())
    _validate(model)


def _validate(model: ov.Model) -> None:
    try:
        model.validate_nodes_and_infer_types()
    except RuntimeError as error:
        raise UntraceableError(plain_reason(error)) from error


def _with_types(model: ov.Model, inputs: Sequence[ov.Output]) -> ov.Model:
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
