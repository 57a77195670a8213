"""Attributes and inputs that OpenVINO does not check, and that crash the process in shape inference.

`runtime_checks` has the values that crash only a run. `python -m tests.edits.validate.typos` finds both.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import openvino as ov

from graphlab.errors import EditRejected
from graphlab.graph.constants import read_value
from graphlab.opset import schema
from graphlab.opset.dtypes import TYPES, min_shape, shape_of
from graphlab.opset.schema import OpSchema

FAILURES = (RuntimeError, ValueError, IndexError, OverflowError, MemoryError)
"""The Python exceptions that OpenVINO's C++ exceptions are translated to."""

RANK_SENSITIVE = frozenset({"Unique", "RDFT", "SegmentMax"})
"""Rare types whose inputs can fail `_input_failure` after a change far upstream."""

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
    **dict.fromkeys(["bins", "coords", "classes"], (1, _MILLION)),
    "sampling_ratio": (0, 1000),
    "density": (1, 1000),
    "num_splits": (1, 65_536),
    "levels": (2, 2**32),
}

# The ports whose first value shape inference reads without checking that the tensor has one.
_NEVER_EMPTY = {
    "Interpolate": 1,
    "RDFT": 1,
    "IRDFT": 1,
    "SegmentMax": 1,
    "Unique": 0,
    "ScatterElementsUpdate": 3,
    "ScatterUpdate": 3,
}


def check_attributes(operator: OpSchema, attributes: Mapping[str, Any], before: Mapping[str, Any]) -> None:
    """Reject invalid attributes of a new node. `before` holds the attributes of the node it replaces."""
    for name, value in attributes.items():
        attribute = operator.attributes[name]
        if name == "shape" or value == attribute.default or (name in before and value == before[name]):
            continue
        if attribute.many and attribute.default and len(value) != len(attribute.default):
            raise EditRejected(f"{name!r} must be a list of {len(attribute.default)}")
        if value == [] and attribute.required and not name.startswith("pads_") and "mask" not in name:
            raise EditRejected(f"{name!r} cannot be empty")
        if name == "output_type" and value in TYPES and TYPES[value].bitwidth < 8:
            raise EditRejected(f"{name!r} must have 8 bits or more. Put a Convert to {value} after the node")
        if attribute.kind in ("int", "float"):
            usual = _INT32 if attribute.kind == "int" else (-math.inf, math.inf)
            for number in value if attribute.many else [value]:
                _check_range(f"{'each of ' * attribute.many}{name!r}", number, *_RANGES.get(name, usual))


def _check_range(what: str, number: float, low: float, high: float) -> None:
    if math.isnan(number):
        raise EditRejected(f"{what} must be a number, not nan")
    if number < low:
        raise EditRejected(f"{what} must be {low:,} or more")
    if number > high:
        raise EditRejected(f"{what} must be {high:,} or less")


def is_empty(output: ov.Output) -> bool:
    """Whether the tensor has an axis of size 0."""
    return 0 in (shape_of(output.get_partial_shape()) or ())


def constant_values(output: ov.Output) -> np.ndarray:
    """The values of a small Constant, or of a Convert of one. Empty for any other tensor."""
    op = output.get_node()
    stored = op.input_value(0).get_node() if op.get_type_name() == "Convert" else op
    count = math.prod(min_shape(output.get_partial_shape()))
    small = stored.get_type_name() == "Constant" and count <= _MILLION
    value = read_value(op) if small and stored.get_element_type() != ov.Type.string else None
    return np.zeros(0) if value is None else value


def out_of_range_axis(indices: np.ndarray, sizes: Sequence[int | None]) -> int | None:
    """The size of the first axis with an index out of range. `indices` has one column for each axis."""
    columns = indices.reshape(-1, indices.shape[-1] if indices.ndim else 1).T if indices.size else ()
    for values, size in zip(columns, sizes, strict=False):
        if size is not None and not -size <= values.min() <= values.max() < size:
            return size
    return None


def _check_scatter_indices(op_type: str, inputs: Sequence[ov.Output]) -> str | None:
    """Shape inference runs these operators on small tensors, and they do not check the indices."""
    shape, indices = shape_of(inputs[0].get_partial_shape()), constant_values(inputs[1])
    if not shape or not indices.size:
        return None
    if op_type == "ScatterNDUpdate":
        size = out_of_range_axis(indices, shape)
    else:
        axes = constant_values(inputs[3]).ravel()[:1] if len(inputs) > 3 else ()
        sizes = [shape[int(axis)] for axis in axes if -len(shape) <= axis < len(shape)]
        size = out_of_range_axis(indices.reshape(-1, 1), sizes)
    return None if size is None else f"an index lies outside the axis of size {size}"


def _input_failure(op_type: str, inputs: Sequence[ov.Output]) -> str | None:
    """Why shape inference would crash for this operator type on these inputs. None if it is safe."""
    port = _NEVER_EMPTY.get(op_type, len(inputs))
    if port < len(inputs) and is_empty(inputs[port]):
        return f"input {port} cannot be empty"
    if op_type == "Unique" and len(inputs) > 1 and inputs[0].get_partial_shape().rank == 0:
        return "a scalar has no axis"
    if op_type in ("Divide", "Mod", "FloorMod") and inputs[1].get_element_type().is_integral():
        return None if constant_values(inputs[1]).all() else "integers cannot be divided by 0"
    return _check_scatter_indices(op_type, inputs) if op_type.startswith("Scatter") else None


def needs_dry_run(op: ov.Node) -> bool:
    """Whether a rewired node must be tried on a copy. Undo cannot remove a VariadicSplit's new outputs."""
    op_type = op.get_type_name()
    return op_type == "VariadicSplit" or _input_failure(op_type, op.input_values()) is not None


def create(operator: OpSchema, inputs: Sequence[ov.Output], attributes: Mapping[str, Any]) -> ov.Node:
    """A new operator. Every failure raises a `RuntimeError`."""
    if reason := _input_failure(operator.type, inputs):
        raise RuntimeError(reason)
    if attributes.get("dilations") == [] and "kernel" in attributes:
        # Shape inference reads this default as no dilation, but it crashes the CPU plugin.
        attributes = {**attributes, "dilations": [1] * len(attributes["kernel"])}
    try:
        return schema.factory(operator.opset).create(operator.type, inputs, attributes)
    except RuntimeError:
        raise
    except FAILURES as error:
        raise RuntimeError("the ranks or the sizes of the axes do not fit") from error
