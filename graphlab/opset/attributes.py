"""Validating attribute values. `NodeFactory` ignores misspelled names, and crashes on some values."""

import difflib
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import openvino as ov

from graphlab.errors import EditRejected, Suggestion
from graphlab.opset.dtypes import TYPES, type_name
from graphlab.opset.schema import Attribute, OpSchema
from graphlab.text import join_names

_EXTRA_CHOICES = {"auto_pad": ("notset", "auto"), "auto_broadcast": ("explicit",), "mode": ("explicit",)}
_KIND_NAMES = {"bool": "True or False", "int": "an integer", "float": "a number", "str": "text"}


def checked(operator: OpSchema, given: Mapping[str, Any]) -> dict[str, Any]:
    """The given attributes under OpenVINO's names, as plain Python values of the right types."""
    by_keyword = {name.replace("-", "_"): name for name in operator.attributes}
    found = {}
    for keyword, value in given.items():
        name = by_keyword.get(keyword.replace("-", "_"))
        if name is None:
            near = difflib.get_close_matches(keyword, operator.attributes, n=1)
            known = f"It has {join_names(operator.attributes, 20)}" if operator.attributes else "It has none"
            raise EditRejected(
                f"{operator.type} has no attribute {keyword!r}. "
                + (f"Did you mean {near[0]!r}?" if near else known)
            )
        found[name] = _checked_value(operator.attributes[name], value)
    return found


def completed(operator: OpSchema, given: Mapping[str, Any]) -> dict[str, Any]:
    """All attributes: the given ones, and the defaults of the rest."""
    missing = [name for name, each in operator.attributes.items() if each.required and name not in given]
    if missing:
        raise EditRejected(f"{operator.type} needs a value for {join_names(missing, 20)}")
    return {name: given.get(name, each.default) for name, each in operator.attributes.items()}


def _checked_value(attribute: Attribute, value: Any) -> Any:
    if attribute.name == "shape":
        return serialize_shape(partial_shape(value))
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if not attribute.many:
        return _checked_scalar(attribute, value)
    if not isinstance(value, list | tuple | range | ov.Shape | ov.Strides):
        raise EditRejected(f"{attribute.name!r} must be a list, not {_short_repr(value)}")
    return [
        _checked_scalar(attribute, item.item() if isinstance(item, np.generic) else item) for item in value
    ]


def _checked_scalar(attribute: Attribute, value: Any) -> Any:
    kind, name = attribute.kind, f"{'each of ' if attribute.many else ''}{attribute.name!r}"
    if kind == "type":
        return type_name(element_type(value))
    if kind == "choice":
        allowed = [*map(str.lower, attribute.choices), *_EXTRA_CHOICES.get(attribute.name, ())]
        if isinstance(value, str) and value.lower() in allowed:
            return value
        raise EditRejected(f"{name} must be one of {', '.join(attribute.choices)}, not {_short_repr(value)}")
    number = isinstance(value, int | float) and not isinstance(value, bool)
    if kind == "int" and number and -(2**63) <= value < 2**63 and value == int(value):
        if attribute.unsigned and value < 0:
            raise EditRejected(f"{name} cannot be negative")
        return int(value)
    if kind == "float" and number and (abs(value) < 1e308 or value in (math.inf, -math.inf)):
        return float(value)
    if kind == "bool" and isinstance(value, int) and value in (0, 1):
        return bool(value)
    if kind == "str" and isinstance(value, str):
        return value
    raise EditRejected(f"{name} must be {_KIND_NAMES[kind]}, not {_short_repr(value)}")


def _short_repr(value: Any) -> str:
    text = repr(value)
    return text if len(text) < 60 else f"{text[:57]}..."


def element_type(value: Any) -> ov.Type:
    """The type that `"f16"`, `np.float16` or `ov.Type.f16` refers to."""
    if isinstance(value, ov.Type):
        return value
    if isinstance(value, str) and value.lower() in TYPES:
        return TYPES[value.lower()]
    try:
        if isinstance(value, str | type | np.dtype) and np.dtype(value).kind in "biuf":
            return ov.Type(np.dtype(value))
    except (TypeError, ValueError, LookupError, RuntimeError):
        pass
    raise EditRejected(
        f"{_short_repr(value)} is not an element type. Use one such as f32, f16, i64, i32, u8 or boolean"
    )


def partial_shape(value: Any) -> ov.PartialShape:
    """A shape from a list, in which None, -1 or "?" is a dynamic axis and a pair is a range."""
    if isinstance(value, ov.PartialShape | ov.Shape):
        return ov.PartialShape(value)
    if value is None:
        return ov.PartialShape.dynamic()
    try:
        if isinstance(value, str) and value.strip():
            inside = value.strip().removeprefix("[").removesuffix("]").strip()
            if inside == "...":
                return ov.PartialShape.dynamic()
            return ov.PartialShape([_dimension(axis) for axis in inside.split(",")] if inside else [])
        if isinstance(value, list | tuple | np.ndarray):
            return ov.PartialShape([_dimension(axis) for axis in value])
    except (TypeError, ValueError, RuntimeError, IndexError):
        pass
    advice = Suggestion.of("give_shape", "Give a list of sizes, with None for a dynamic axis.")
    raise EditRejected(f"{_short_repr(value)} is not a shape", suggestions=[advice])


def _dimension(axis: Any) -> ov.Dimension:
    if isinstance(axis, ov.Dimension):
        return axis
    if axis is None:
        return ov.Dimension()
    if isinstance(axis, str):
        # OpenVINO's own parser reads -2 as 0, and accepts a range such as 8..1.
        low, dots, high = axis.replace("?", "-1").partition("..")
        axis = [int(low.strip() or 0), int(high.strip() or -1)] if dots else int(low)
    bounds = list(axis) if isinstance(axis, list | tuple) else [axis]
    if not all(isinstance(n, int | np.integer) and not isinstance(n, bool) and n >= -1 for n in bounds):
        raise ValueError(axis)
    if not bounds or bounds[0] > bounds[-1] >= 0:
        raise ValueError(axis)
    return ov.Dimension(*map(int, bounds))


def serialize_shape(shape: ov.PartialShape) -> list[Any] | None:
    """The shape as plain data. This is the inverse of `partial_shape`."""
    if shape.rank.is_dynamic:
        return None
    return [
        axis.get_length()
        if axis.is_static
        else None
        if str(axis) == "?"
        else (axis.min_length, axis.max_length)
        for axis in shape
    ]
