"""Validates the arguments of `add_preprocessing`, and converts them to a `Preprocessing`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import openvino as ov

from graphlab.errors import EditRejected, Suggestion
from graphlab.normalization.edit.arguments import make_formula, parse_values, recorded_form
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.input.formula import Formula
from graphlab.opset.dtypes import TYPES, numpy_dtype, type_name
from graphlab.runtime.inputs.pixel_format import pixel_format
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.preprocessing import GRAY, Preprocessing
from graphlab.runtime.inputs.resize import ALGORITHMS
from graphlab.runtime.model import SessionRuntime

DTYPES = ("u8", "i8", "u16", "i16", "i32", "i64", "f16", "f32", "f64")
COLORS = ("RGB", "BGR", "GRAY")


class Arguments(NamedTuple):
    dtype: Any = None
    layout: Any = None
    color: Any = None
    resize: Any = None
    mean: Any = None
    std: Any = None
    model_color: Any = None


def layouts(port: Port) -> dict[int, str]:
    """The two layouts of an image input, by channel axis."""
    return {-3: "NCHW", -1: "NHWC"} if len(port.shape) == 4 else {-3: "CHW", -1: "HWC"}


def canonical(given: Arguments, port: Port) -> Arguments:
    """The arguments as the history records them. Raises if one is not a valid value."""
    for_images = [
        key for key in ("layout", "color", "resize", "model_color") if getattr(given, key) is not None
    ]
    if for_images and not port.is_image:
        raise EditRejected(f"{for_images[0]} is for images, and {port.name!r} takes {port}")
    mean, std = (
        None if value is None else recorded_form(parse_values(key, value))
        for key, value in (("mean", given.mean), ("std", given.std))
    )
    return Arguments(
        _one_of("dtype", _type_name(given.dtype), DTYPES),
        _one_of("layout", given.layout, list(layouts(port).values()) if for_images else ()),
        _one_of("color", given.color, COLORS),
        _one_of("resize", given.resize, ALGORITHMS),
        mean,
        std,
        _one_of("model_color", given.model_color, COLORS[:2]),
    )


def _type_name(dtype: Any) -> Any:
    if isinstance(dtype, ov.Type):
        return type_name(dtype)
    if dtype is None or (isinstance(dtype, str) and dtype.lower() in TYPES):
        return dtype
    try:
        return type_name(ov.Type(np.dtype(dtype)))
    except (TypeError, ValueError, RuntimeError):
        return dtype


def _one_of(key: str, value: Any, choices: Sequence[str]) -> str | None:
    if value is None:
        return None
    if found := [each for each in choices if isinstance(value, str) and each.lower() == value.lower()]:
        return found[0]
    listed = ", ".join(map(repr, choices[:-1]))
    raise EditRejected(f"{key} must be {listed} or {choices[-1]!r}, and is {value!r:.40}")


def resolve(runtime: SessionRuntime, port: Port, given: Arguments) -> Preprocessing:
    """`given` must be canonical."""
    if type_name(port.element) not in (*DTYPES, "bf16", "u32", "u64"):
        raise EditRejected(f"{port.name!r} takes {port}, and preprocessing is for numbers of 8 bits or more")
    dtype = numpy_dtype(TYPES[given.dtype]) if given.dtype else port.dtype
    assert dtype is not None
    if port.dtype.kind in "iu" and not (dtype.kind in "iu" and np.can_cast(dtype, port.dtype)):
        raise EditRejected(
            f"{port.name!r} takes {type_name(port.element)}, which cannot hold all {given.dtype} values"
        )
    steps = Preprocessing(dtype, formula=_formula(runtime, port, given))
    if given.layout or given.color or given.resize:
        axis = next((axis for axis, name in layouts(port).items() if name == given.layout), port.channel_axis)
        steps = replace(steps, axis=axis, model_axis=port.channel_axis)
    if given.color:
        model_order = _model_order(runtime, port, given.model_color)
        steps = replace(steps, order=GRAY if given.color == "GRAY" else given.color, model_order=model_order)
    elif given.model_color:
        raise EditRejected("model_color needs color, which says what the application will feed")
    if given.resize:
        if (size := port.image_size) is None:
            advice = Suggestion.of(
                "reshape_input", "Give it the size that the network needs with reshape first."
            )
            raise EditRejected(
                f"{port.name!r} takes {port}, so there is no size to resize to", suggestions=[advice]
            )
        steps = replace(steps, resize=given.resize, model_size=size)
    moves = steps.axis != steps.model_axis or steps.order != steps.model_order
    if not (moves or steps.resize or steps.formula or (given.dtype and TYPES[given.dtype] != port.element)):
        color = f" as {given.color}" if given.color else ""
        raise EditRejected(f"it would change nothing: {port.name!r} takes {port}{color} already")
    return steps


def _model_order(runtime: SessionRuntime, port: Port, given: str | None) -> str:
    if port.channels == 4:
        raise EditRejected(f"color is for an input with 1 or 3 channels, and {port.name!r} has 4")
    if port.channels == 1:
        return GRAY
    order = given or pixel_format(runtime, port.parameter).order
    return order if order in COLORS else "RGB"


def _formula(runtime: SessionRuntime, port: Port, given: Arguments) -> Formula | None:
    mean = parse_values("mean", 0 if given.mean is None else given.mean)
    std = parse_values("std", 1 if given.std is None else given.std)
    if not mean.any() and np.all(std == 1):
        return None
    if port.dtype.kind in "iu":
        raise EditRejected(
            f"{port.name!r} takes {type_name(port.element)}, which cannot hold normalized values"
        )
    axis, count = port.channel_axis if port.is_image else None, max(mean.size, std.size)
    if axis and count == 1:
        axis = None
    elif axis and count != port.channels:
        if port.shape.rank == 4 or given.layout or given.color or given.resize:
            raise EditRejected(
                f"there are values for {count} channels, but {port.name!r} has {port.channels}"
            )
        axis = None
    return make_formula(GraphQuery(runtime.graph), port.parameter, mean, std, axis, None)
