"""Readable messages for shape inference errors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import openvino as ov

from graphlab.errors import plain_reason
from graphlab.graph.constants import read_value
from graphlab.opset.dtypes import format_output, format_shape, shape_of, type_name

_SAME_INPUT_TYPES = frozenset({"Convolution", "GroupConvolution", "MatMul", "Concat"})


@dataclass(frozen=True)
class Mismatch:
    reason: str
    cause: BaseException
    nodes: tuple[str, ...] = ()

    @classmethod
    def at(cls, op: ov.Node, inputs: Sequence[ov.Output], error: BaseException) -> Self:
        name = op.get_friendly_name()
        return cls(
            explain(repr(name), op.get_type_name(), op.get_attributes(), inputs, error), error, (name,)
        )


def explain(
    subject: str, op_type: str, attributes: dict[str, Any], inputs: Sequence[ov.Output], error: BaseException
) -> str:
    if problem := _type_mismatch(op_type, attributes, inputs) or _shape_mismatch(op_type, attributes, inputs):
        return f"{subject} {problem}"
    given = ", ".join(format_output(each) for each in inputs)
    reason = plain_reason(error)
    return f"{subject} cannot take {given}: {reason[:1].lower()}{reason[1:300]}"


def _broadcasts(op_type: str, attributes: dict[str, Any]) -> bool:
    return "auto_broadcast" in attributes and op_type not in ("Select", "FakeQuantize")


def _type_mismatch(op_type: str, attributes: dict[str, Any], inputs: Sequence[ov.Output]) -> str | None:
    names = list(dict.fromkeys(type_name(each.get_element_type()) for each in inputs))
    if (
        len(names) > 1
        and "dynamic" not in names
        and (op_type in _SAME_INPUT_TYPES or _broadcasts(op_type, attributes))
    ):
        return f"needs inputs of one type and would get {' and '.join(names)}"
    return None


def _differ(first: int | None, second: int | None) -> bool:
    return first is not None and second is not None and first != second


def _shape_mismatch(op_type: str, attributes: dict[str, Any], inputs: Sequence[ov.Output]) -> str | None:
    shapes = [shape for each in inputs if (shape := shape_of(each.get_partial_shape())) is not None]
    if len(shapes) < max(2, len(inputs)):
        return None
    data, other = shapes[:2]
    if op_type in ("Convolution", "GroupConvolution") and len(other) > 2:
        grouped = op_type == "GroupConvolution"
        if len(data) != len(other) - grouped:
            return f"needs an input with {len(other) - grouped} axes and would get {format_shape(data)}"
        needed = (other[0] and other[2] and other[0] * other[2]) if grouped else other[1]
        if _differ(needed, data[1]):
            return f"needs {needed} channel{'' if needed == 1 else 's'} and would get {data[1]}"
    if op_type == "MatMul" and len(data) > 1 and len(other) > 1:
        got = data[-2 if attributes.get("transpose_a") else -1]
        needed = other[-1 if attributes.get("transpose_b") else -2]
        if _differ(needed, got):
            return f"needs {needed} features and would get {got}, in {format_shape(data)}"
    if _broadcasts(op_type, attributes):
        pairs = zip(reversed(data), reversed(other), strict=False)
        if any(_differ(*pair) and 1 not in pair for pair in pairs):
            return f"cannot combine the shapes {format_shape(data)} and {format_shape(other)}"
    if op_type == "Concat" and len(set(shapes)) > 1:
        joined = " and ".join(map(format_shape, list(dict.fromkeys(shapes))[:4]))
        return f"cannot join {joined} along axis {attributes.get('axis')}"
    if op_type == "Reshape" and inputs[1].get_node().get_type_name() == "Constant":
        pattern = read_value(inputs[1].get_node())
        if pattern is not None and pattern.ndim == 1 and pattern.size < 16:
            known = [axis for axis in data if axis is not None]
            count = f"the {math.prod(known)} values of " if len(known) == len(data) else ""
            return f"reshapes to {pattern.tolist()}, which does not fit {count}{format_shape(data)}"
    return None
