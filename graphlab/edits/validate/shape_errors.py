"""Why an operator cannot take its inputs, in plain words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import openvino as ov

from graphlab.errors import plain_reason
from graphlab.graph.constants import read_value
from graphlab.opset.dtypes import format_output, format_shape, shape_of, type_name

_ONE_TYPE = frozenset({"Convolution", "GroupConvolution", "MatMul", "Concat"})


@dataclass(frozen=True)
class Mismatch:
    reason: str
    cause: BaseException


def explain(op: ov.Node, inputs: Sequence[ov.Output], error: BaseException) -> str:
    return explain_new(repr(op.get_friendly_name()), op.get_type_name(), op.get_attributes(), inputs, error)


def explain_new(
    who: str, kind: str, attributes: dict[str, Any], inputs: Sequence[ov.Output], error: BaseException
) -> str:
    if said := _types(kind, attributes, inputs) or _shapes(kind, attributes, inputs):
        return f"{who} {said}"
    taken = ", ".join(format_output(each) for each in inputs)
    reason = plain_reason(error)
    return f"{who} cannot take {taken}: {reason[:1].lower()}{reason[1:300]}"


def _is_elementwise(kind: str, attributes: dict[str, Any]) -> bool:
    return "auto_broadcast" in attributes and kind not in ("Select", "FakeQuantize")


def _types(kind: str, attributes: dict[str, Any], inputs: Sequence[ov.Output]) -> str | None:
    names = list(dict.fromkeys(type_name(each.get_element_type()) for each in inputs))
    if len(names) > 1 and "dynamic" not in names and (kind in _ONE_TYPE or _is_elementwise(kind, attributes)):
        return f"needs inputs of one type and would get {' and '.join(names)}"
    return None


def _differ(first: int | None, second: int | None) -> bool:
    return first is not None and second is not None and first != second


def _shapes(kind: str, attributes: dict[str, Any], inputs: Sequence[ov.Output]) -> str | None:
    shapes = [shape for each in inputs if (shape := shape_of(each.get_partial_shape())) is not None]
    if len(shapes) < max(2, len(inputs)):
        return None
    data, other = shapes[:2]
    if kind in ("Convolution", "GroupConvolution") and len(other) > 2:
        grouped = kind == "GroupConvolution"
        if len(data) != len(other) - grouped:
            return f"needs an input with {len(other) - grouped} axes and would get {format_shape(data)}"
        needed = (other[0] and other[2] and other[0] * other[2]) if grouped else other[1]
        if _differ(needed, data[1]):
            return f"needs {needed} channel{'' if needed == 1 else 's'} and would get {data[1]}"
    if kind == "MatMul" and len(data) > 1 and len(other) > 1:
        got = data[-2 if attributes.get("transpose_a") else -1]
        needed = other[-1 if attributes.get("transpose_b") else -2]
        if _differ(needed, got):
            return f"needs {needed} features and would get {got}, in {format_shape(data)}"
    if _is_elementwise(kind, attributes):
        pairs = zip(reversed(data), reversed(other), strict=False)
        if any(_differ(*pair) and 1 not in pair for pair in pairs):
            return f"cannot combine the shapes {format_shape(data)} and {format_shape(other)}"
    if kind == "Concat" and len(set(shapes)) > 1:
        joined = " and ".join(map(format_shape, list(dict.fromkeys(shapes))[:4]))
        return f"cannot join {joined} along axis {attributes.get('axis')}"
    if kind == "Reshape" and inputs[1].get_node().get_type_name() == "Constant":
        pattern = read_value(inputs[1].get_node())
        if pattern is not None and pattern.ndim == 1 and pattern.size < 16:
            known = [axis for axis in data if axis is not None]
            count = f"the {math.prod(known)} values of " if len(known) == len(data) else ""
            return f"reshapes to {pattern.tolist()}, which does not fit {count}{format_shape(data)}"
    return None
