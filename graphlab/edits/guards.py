"""Attributes and inputs that OpenVINO does not check, and that kill the process while it infers shapes.

What infers well, and only then crashes a run, is in `hazards`. `python -m tests.edits.typos` finds both.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import openvino as ov

from graphlab.edits import catalogue
from graphlab.edits.catalogue import Operator
from graphlab.edits.refusal import Refusal

FAILURES = (RuntimeError, ValueError, IndexError, OverflowError, MemoryError)
"""What OpenVINO's C++ exceptions become."""

RANK_SENSITIVE = frozenset({"Unique", "RDFT", "SegmentMax"})
"""Rare types that `unfit` may have to stop after a change far upstream."""

_MILLION = 1_000_000
_INT32 = (-(2**31), 2**31 - 1)
_RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(["strides", "stride", "dilations", "kernel", "rates", "sizes", "size"], (1, _MILLION)),
    **dict.fromkeys(["block_size", "group", "deformable_group", "num_groups", "hidden_size"], (1, _MILLION)),
    **dict.fromkeys(["pooled_h", "pooled_w", "spatial_bins_x", "spatial_bins_y"], (1, _MILLION)),
    **dict.fromkeys(["group_size", "part_size", "output_dim", "feat_stride", "num_classes"], (1, _MILLION)),
    **dict.fromkeys(["pads_begin", "pads_end", "output_padding"], (-_MILLION, _MILLION)),
    **dict.fromkeys(["axis", "axes", "end_axis", "batch_axis", "seq_axis", "batch_dims"], (-64, 64)),
    **dict.fromkeys(["top_k", "keep_top_k", "nms_top_k"], (-1, _MILLION)),
    **dict.fromkeys(["min_size", "max_size", "fixed_size", "fixed_ratio", "aspect_ratio"], (0, _MILLION)),
    **dict.fromkeys(["global_seed", "op_seed"], (0, math.inf)),
    "sampling_ratio": (0, 1000),
    "density": (1, 1000),
    "num_splits": (1, 65_536),
    "levels": (2, 2**32),
}
_MAY_BE_EMPTIED = ("mask", "pads_")

# The ports at which shape inference reads a first value without looking whether there is one.
_NEVER_EMPTY = {
    "Interpolate": 1,
    "RDFT": 1,
    "IRDFT": 1,
    "SegmentMax": 1,
    "Unique": 0,
    "ScatterElementsUpdate": 3,
    "ScatterUpdate": 3,
}


def check_attributes(operator: Operator, attributes: Mapping[str, Any], before: Mapping[str, Any]) -> None:
    """Refuse attributes before a node is built. `before` holds those of the node that it replaces."""
    for name, value in attributes.items():
        attribute = operator.attributes[name]
        if name == "shape" or value == attribute.default or (name in before and value == before[name]):
            continue
        if value == [] and not any(part in name for part in _MAY_BE_EMPTIED) and before.get(name, True):
            if attribute.required or attribute.default:
                raise Refusal(f"{name!r} cannot be empty")
        if name == "activations" and len(value) != len(attribute.default):
            raise Refusal(f"'activations' must be a list of {len(attribute.default)}")
        if name in ("output_roi", "output_size") and attribute.many and len(value) != 2:
            raise Refusal(f"{name!r} must be a list of 2")
        if attribute.kind in ("int", "float"):
            usual = _INT32 if attribute.kind == "int" else (-math.inf, math.inf)
            for number in value if attribute.many else [value]:
                _check_range(f"{'each of ' * attribute.many}{name!r}", number, *_RANGES.get(name, usual))


def _check_range(what: str, number: float, low: float, high: float) -> None:
    if math.isnan(number):
        raise Refusal(f"{what} must be a number, not nan")
    if number < low:
        raise Refusal(f"{what} must be {low:,} or more")
    if number > high:
        raise Refusal(f"{what} must be {high:,} or less")


def is_empty(output: ov.Output) -> bool:
    """Whether the tensor has an axis of size 0."""
    shape = output.get_partial_shape()
    return bool(shape.rank.is_static and 0 in shape.get_max_shape())


def unfit(kind: str, inputs: Sequence[ov.Output]) -> str | None:
    """Why shapes must not be inferred for an operator of this type on these inputs, if they must not."""
    port = _NEVER_EMPTY.get(kind, len(inputs))
    if port < len(inputs) and is_empty(inputs[port]):
        return f"input {port} cannot be empty"
    if kind == "Unique" and len(inputs) > 1 and inputs[0].get_partial_shape().rank == 0:
        return "a scalar has no axis"
    return None


def create(operator: Operator, inputs: Sequence[ov.Output], attributes: Mapping[str, Any]) -> ov.Node:
    """A new operator. Whatever is wrong raises a `RuntimeError`."""
    if reason := unfit(operator.type, inputs):
        raise RuntimeError(reason)
    try:
        return catalogue.factory(operator.opset).create(operator.type, inputs, attributes)
    except RuntimeError:
        raise
    except FAILURES as error:
        raise RuntimeError("the number or the sizes of the axes do not fit") from error
