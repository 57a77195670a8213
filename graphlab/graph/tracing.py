"""Turning a function that is written with `openvino.opset*` into a model."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import openvino as ov

from graphlab.errors import EditRejected, plain_reason
from graphlab.text import plural


def required_arguments(function: Callable[..., Any]) -> list[str]:
    """The names of the positional parameters that have no default."""
    return [
        each.name
        for each in inspect.signature(function).parameters.values()
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD) and each.default is each.empty
    ]


def trace(function: Callable[..., Any], inputs: Sequence[tuple[ov.Type, ov.PartialShape]]) -> ov.Model:
    """The model that a function written with `openvino.opset*` builds."""
    parameters = [ov.op.Parameter(element, shape) for element, shape in inputs]
    try:
        returned = function(*parameters)
    except Exception as error:
        reason = (
            plain_reason(error) if isinstance(error, RuntimeError) else f"{type(error).__name__}: {error}"
        )
        raise EditRejected(f"the function failed on {plural(len(inputs), 'input')}: {reason}") from error
    outputs: list[ov.Output] = []
    for item in returned if isinstance(returned, list | tuple) else [returned]:
        if not isinstance(item, ov.Node | ov.Output):
            raise EditRejected(
                f"the function must return OpenVINO nodes or outputs, not {type(item).__name__}"
            )
        outputs += item.outputs() if isinstance(item, ov.Node) else [item]
    if not outputs:
        raise EditRejected("the function returned nothing")
    try:
        return ov.Model([ov.op.Result(each) for each in outputs], parameters)
    except RuntimeError as error:
        raise EditRejected("the function must use only its arguments, and have no state") from error
