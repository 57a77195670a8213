"""From a PyTorch module to an `ov.Model`. The module is left as it was, and shares no memory with it."""

import itertools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import openvino as ov
import torch
from openvino.preprocess import PrePostProcessor

from graphlab.errors import EditError, LoadError, plain_reason, warn
from graphlab.opset.dtypes import Shape, format_output, shape_of, type_name
from graphlab.pytorch.dtypes import HELD
from graphlab.pytorch.from_torch.check_trace import Axis, Findings, probe
from graphlab.pytorch.from_torch.flatten_io import Call, UntraceableError
from graphlab.pytorch.from_torch.frontend import translate
from graphlab.text import join_names

# Sizes to trace with, in turn, for dynamic axes after the first. Tracing would take a 1 for broadcasting.
TRIAL_SIZES = (32, 3, 224)
_SLIDING = frozenset({"Convolution", "GroupConvolution", "STFT", "RDFT"})
_HOLDS_VALUES = (
    "it turns the values of a tensor into Python values, as `.item()` or `if x.sum() > 0` does, and a trace "
    "keeps those of one input. Compute with tensors instead, and choose with `torch.where`"
)
_HOLDS_SIZE = "as it does with `len(x)`, `int(x.shape[0])` or a loop over a tensor. Use `x.shape[0]` as it is"


def from_torch(module: torch.nn.Module, example_input: Any) -> ov.Model:
    """Trace `module` in eval mode on a tensor or array, or on a tuple, list or dict of them.

    The batch axis and the lengths of sequences stay dynamic where the model is right at another size.
    Picture sizes and feature counts are the example's, so that the model has shapes to show and can run on
    made-up values.
    """
    name = type(module).__name__
    if example_input is None and not isinstance(module, torch.jit.ScriptModule):
        raise LoadError(
            f"Cannot open the PyTorch module {name} without an input to trace it on. "
            "Pass one, as in gl.load(module, example_input=torch.zeros(1, 3, 224, 224))."
        )
    try:
        with _evaluating(module) as complaints:
            call = Call(module, example_input)
            model = _trace(call)
            _fix(model, call, _feature_axes(model, call))
            found = probe(model, call, values=_took_values(complaints))
            _fix(model, call, found.held_axes + found.rigid_axes)
    except UntraceableError as error:
        raise LoadError(f"Cannot open the PyTorch module {name}: {error}.") from error.__cause__
    if found.holds_values:
        warn(f"The model is wrong for other inputs than the example of {name}: {_HOLDS_VALUES}.")
    elif found.held_axes:
        warn(
            f"The model is right only at the example's size of {_spell(found.held_axes, call)}, which is "
            f"therefore fixed. The trace of {name} keeps that size, {_HOLDS_SIZE}."
        )
    # A `forward` with `**kwargs` takes any key, so a mistyped one shows only by having no effect.
    read = {name for port in model.inputs if port.get_target_inputs() for name in port.get_names()}
    if isinstance(example_input, Mapping) and (
        unread := [key for key in call.inputs if key in example_input and key not in read]
    ):
        warn(f"No output of {name} depends on {join_names(unread)} in example_input. Check the spelling.")
    _warn_of_the_rest(found, call)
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
    refusal = f"Cannot use {type(module).__name__} on {', '.join(map(format_output, inputs)) or 'no input'}"
    if None in shapes or None in kinds:
        raise EditError(f"{refusal}: tracing needs a known type and number of axes. Use `reshape` first.")
    failures = []
    for size in TRIAL_SIZES if any(None in shape[1:] for shape in shapes if shape) else TRIAL_SIZES[:1]:
        example = tuple(
            _sample(shape or (), size).to(device, dtype if kind and kind.is_floating_point else kind)
            for shape, kind in zip(shapes, kinds, strict=True)
        )
        try:
            with _evaluating(module) as complaints:
                call = Call(module, example)
                model = _trace(call)
                _give_shapes(model, inputs)
                found = probe(model, call, values=_took_values(complaints))
        except UntraceableError as error:
            failures.append(error)
            continue
        if found.holds_values:
            raise EditError(f"{refusal}: {_HOLDS_VALUES}.")
        if found.held_axes:
            raise EditError(
                f"{refusal}: its trace keeps one size for {_spell(found.held_axes, call)}, {_HOLDS_SIZE}, "
                "or fix the size with `reshape` first."
            )
        _warn_of_the_rest(found, call)
        return _with_types(model, inputs)
    raise EditError(f"{refusal}: {failures[0]}.") from failures[0].__cause__


def _sample(shape: Shape, size: int) -> torch.Tensor:
    """Values from 0 up to 1, which as integers are all 0, and so fit as indices too."""
    sizes = [(size if axis else 2) if own is None else own for axis, own in enumerate(shape)]
    return torch.rand(sizes, generator=torch.Generator().manual_seed(0))


@contextmanager
def _evaluating(module: torch.nn.Module) -> Iterator[list[warnings.WarningMessage]]:
    """Collects the warnings, since the tracer gives one for every Python condition on a shape."""
    # A frozen script module has no mode.
    modes = [(part, part.training) for part in module.modules() if hasattr(part, "training")]
    try:
        with torch.no_grad(), warnings.catch_warnings(record=True) as complaints:
            warnings.simplefilter("always")
            for part, _ in modes[:1]:
                part.eval()
            yield complaints
    finally:
        for part, training in modes:
            part.training = training


def _took_values(complaints: list[warnings.WarningMessage]) -> bool:
    return any(issubclass(each.category, torch.jit.TracerWarning) for each in complaints)


def _trace(call: Call) -> ov.Model:
    try:
        model = translate(call)
    except Exception as error:
        raise _diagnosis(call, error) from error
    if not model.outputs:
        raise UntraceableError("it returns no tensor")
    model.set_friendly_name(type(call.module).__name__)
    return model


def _diagnosis(call: Call, error: Exception) -> UntraceableError:
    try:
        if call.inputs and not call.outputs(list(call.inputs.values())):
            only = f", only {', '.join(call.left_out)}" if call.left_out else ""
            return UntraceableError(
                f"it returns no tensor{only}. Return a tensor, or a tuple or dict of them"
            )
    except Exception as own:
        return UntraceableError(f"it fails on that input, with {type(own).__name__}: {plain_reason(own)}")
    _, found, rest = str(error).partition("No conversion rule found for operations:")
    if found:
        return UntraceableError(f"OpenVINO has no conversion for {rest.splitlines()[0].strip()}")
    return UntraceableError(f"OpenVINO cannot convert it ({plain_reason(error)[:400]})")


def _warn_of_the_rest(found: Findings, call: Call) -> None:
    name = type(call.module).__name__
    if found.differs:
        warn(
            f"The model does not give the numbers of {name} on the input that it was traced with. Unless "
            "the module draws random numbers or keeps a state, OpenVINO has converted it wrongly."
        )
    if call.left_out:
        warn(f"The model leaves out what {name} returns beside tensors: {', '.join(call.left_out)}.")


def _spell(axes: list[Axis], call: Call) -> str:
    names = list(call.inputs)
    return " and ".join(f"axis {axis} of {names[number]!r}" for number, axis in axes)


def _feature_axes(model: ov.Model, call: Call) -> list[Axis]:
    """The axes that look like the sizes of a picture or a count of features."""
    if not call.fits(model):
        return []
    slides = any(op.get_type_name() in _SLIDING for op in model.get_ops())
    axes: list[Axis] = []
    for number, (port, tensor) in enumerate(zip(model.inputs, call.inputs.values(), strict=True)):
        is_open = all(axis.is_dynamic for axis in port.get_partial_shape())
        is_waveform = tensor.ndim == 2 and slides
        if tensor.ndim > 3:
            axes += [(number, axis) for axis in range(1, tensor.ndim)]
        elif tensor.ndim > 1 and tensor.is_floating_point() and is_open and not is_waveform:
            axes.append((number, tensor.ndim - 1))
    return axes


def _fix(model: ov.Model, call: Call, axes: list[Axis]) -> None:
    """Gives these axes the example's lengths."""
    parameters, tensors = model.get_parameters(), list(call.inputs.values())
    for number, axis in axes:
        lengths = list(parameters[number].get_partial_shape())
        lengths[axis] = ov.Dimension(tensors[number].shape[axis])
        parameters[number].set_partial_shape(ov.PartialShape(lengths))
    _validate(model)


def _give_shapes(model: ov.Model, inputs: Sequence[ov.Output]) -> None:
    if len(model.inputs) != len(inputs):
        raise UntraceableError(f"it reads {len(model.inputs)} of these {len(inputs)} tensors")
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
