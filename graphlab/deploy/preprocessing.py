"""`add_preprocessing`: the steps of OpenVINO's PrePostProcessor after an input, as one edit."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13 as ops
from openvino.preprocess import ColorFormat, PrePostProcessor, ResizeAlgorithm
from openvino.utils.decorators import custom_preprocess_function

from graphlab.deploy.declaration import update_declaration
from graphlab.deploy.preprocessing_arguments import Arguments, canonical, layouts, resolve
from graphlab.edits.build.inline_model import inline
from graphlab.edits.build.outputs import replace_all_uses_with
from graphlab.edits.steps import SetLayout
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditError, EditRejected, plain_reason
from graphlab.graph.graph import TOP_LEVEL
from graphlab.normalization.edit.arguments import resolve_input
from graphlab.normalization.input.data_path import CHANNEL_AXIS_KEY
from graphlab.opset.dtypes import TYPES
from graphlab.runtime.inputs.pixel_format import pixel_format, suits
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.preprocessing import GRAY, Preprocessing
from graphlab.runtime.inputs.sizes import narrowed
from graphlab.runtime.model import SessionRuntime

_COLOR_FORMATS = {"RGB": ColorFormat.RGB, "BGR": ColorFormat.BGR, GRAY: ColorFormat.GRAY}


def input_port(runtime: SessionRuntime, parameter: str) -> Port:
    """The input, with the rank and the channels that its first layer needs."""
    return narrowed(runtime.graph, Port.of(runtime.graph, parameter))


def plan(runtime: SessionRuntime, port: Port, given: Arguments) -> tuple[Preprocessing, ov.Model]:
    """The steps for canonical arguments, and a model from what the application feeds to what `port` takes."""
    steps = resolve(runtime, port, given)
    try:
        return steps, _build(port, TYPES[given.dtype] if given.dtype else port.element, steps)
    except RuntimeError as error:
        raise EditRejected(plain_reason(error)) from error


def add_preprocessing(runtime: SessionRuntime, target: Any, arguments: Arguments) -> None:
    history, graph = runtime.history, runtime.graph
    history.require_valid(EditError, "add preprocessing")
    with history.edit("add preprocessing") as tx:
        parameter = resolve_input(graph, target)
        tx.require_unlocked(parameter)
        port = input_port(runtime, parameter)
        given = canonical(arguments, port)
        steps, model = plan(runtime, port, given)
        if not (consumers := graph.consumers((parameter, 0))):
            raise EditRejected(f"no node consumes {port.name!r}", nodes=[parameter])
        tx.warnings += doubts(runtime, port, given, steps)
        before = runtime.normalization(parameter)
        frozen = before.frozen if before else steps.formula is not None

        tx.set_parameter(parameter, element=model.input().get_element_type())
        update_declaration(tx, port, steps, normalized=before is not None)
        _set_shape(tx, parameter, model.get_parameters()[0], steps)
        added = inline(tx, model, [(parameter, 0)], TOP_LEVEL)
        replace_all_uses_with(tx, (parameter, 0), added.outputs[0], consumers)
        if mismatch := tx.inference.infer_shapes():
            raise EditRejected(mismatch.reason) from mismatch.cause
        if frozen and (now := runtime.normalization(parameter)):
            for member in sorted(set(now._names) - graph.frozen.keys()):
                tx.mark(member, True)
        tx.record_input_converter(parameter, steps)
        keywords = {key: value for key, value in given._asdict().items() if value is not None}
        tx.record_call("add_preprocessing", *([] if target is None else [port.name]), **keywords)


def _set_shape(tx: Transaction, parameter: str, like: ov.op.Parameter, steps: Preprocessing) -> None:
    tx.set_parameter(parameter, shape=like.get_partial_shape())
    if steps.axis and (layout := tx.graph.records[parameter].op.get_layout()) != like.get_layout():
        tx.do(SetLayout(layout, like.get_layout(), parameter))


def _build(port: Port, element: ov.Type, steps: Preprocessing) -> ov.Model:
    """PrePostProcessor gets a model with no layers. It would fold the scale into the first weights."""
    shape, formula = ov.PartialShape(port.shape), steps.formula
    if steps.model_axis and steps.model_order:
        shape[len(shape) + steps.model_axis] = len(steps.model_order)
    parameter = ov.op.Parameter(port.element, shape)
    processor = PrePostProcessor(ov.Model([ov.op.Result(parameter.output(0))], [parameter]))
    tensor, process = processor.input().tensor(), processor.input().preprocess()
    tensor.set_element_type(element)
    if steps.axis and steps.model_axis:
        processor.input().model().set_layout(ov.Layout(layouts(port)[steps.model_axis]))
        tensor.set_layout(ov.Layout(layouts(port)[steps.axis]))
        tensor.set_shape(_fed_shape(shape, steps))
    # 16 bits would round the pixels before they are normalized.
    working = ov.Type.f32 if port.element.is_real() and port.element.bitwidth < 32 else port.element
    process.convert_element_type(working)
    if steps.resize:
        process.resize(getattr(ResizeAlgorithm, f"RESIZE_{steps.resize.upper()}"))
    if steps.order == GRAY != steps.model_order:
        # PrePostProcessor has no conversion from gray.
        process.custom(custom_preprocess_function(lambda x: ops.concat([x] * 3, steps.axis)))
    elif steps.order and steps.model_order and steps.order != steps.model_order:
        tensor.set_color_format(_COLOR_FORMATS[steps.order])
        process.convert_color(_COLOR_FORMATS[steps.model_order])
    if formula:
        # Its `mean` and `scale` need a layout with channels, which only an image has here.
        fed = replace(formula, axis=steps.axis or formula.axis)
        for operator, values, neutral in zip(
            (ops.subtract, ops.divide), formula.overall, (0, 1), strict=True
        ):
            if np.any(values != neutral):
                process.custom(_arithmetic(operator, fed.shaped(values), fed.axis))
    return processor.build()


def _arithmetic(operator: Any, values: np.ndarray, axis: int | None) -> Any:
    def step(x: ov.Output) -> ov.Node:
        node = operator(x, ops.constant(values))
        node.set_rt_info(str(axis or 0), CHANNEL_AXIS_KEY)
        return node

    return custom_preprocess_function(step)


def _fed_shape(shape: ov.PartialShape, steps: Preprocessing) -> ov.PartialShape:
    assert steps.axis and steps.model_axis
    axes = list(shape)
    channels = axes.pop(steps.model_axis)
    if steps.resize:
        axes[-2:] = [ov.Dimension(-1)] * 2
    axes.insert(len(shape) + steps.axis, ov.Dimension(len(steps.order)) if steps.order else channels)
    return ov.PartialShape(axes)


def doubts(runtime: SessionRuntime, port: Port, given: Arguments, steps: Preprocessing) -> Iterator[str]:
    """Sentences that say what was guessed, and what is probably a mistake."""
    before, found = pixel_format(runtime, port.parameter), runtime.normalization(port.parameter)
    if steps.model_order == "BGR" and not given.model_color:
        effect = "stay in their order" if steps.order == "BGR" else f"are converted from {given.color}"
        yield (
            f"{port.name!r} was taken to expect BGR, judging by its normalization, so the channels {effect}. "
            "If it expects RGB, undo and give that as model_color."
        )
    image = port.is_image
    pixels = image and steps.dtype == np.uint8
    if image and before.known and (steps.formula or pixels) and suits(before, steps):
        return
    if steps.formula and found and found._chain and found._chain.formula.parts != ["channel_order"]:
        yield (
            f"{port.name!r} gets normalized twice: the model already applies {found._chain.formula}. "
            "Leave out the mean and std, or remove that normalization first."
        )
    elif image and before.known and (steps.formula or pixels):
        applied = f"normalized as {steps.formula}" if steps.formula else "with no mean and std"
        yield f"{port.name!r} took {before}. Pixels {applied} give it other values."
    elif pixels and steps.formula and np.all(np.abs(steps.formula.overall.std) < 1):
        yield (
            "The mean and std look like those for pixels from 0 to 1, and u8 pixels run from 0 to 255. "
            "Multiply both by 255."
        )
