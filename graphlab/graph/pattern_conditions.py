"""When a node's attributes and constants agree with those of a pattern."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import openvino as ov

from graphlab.graph.constants import read_value, stored_constant
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.shape_subgraphs import depends_only_on_shapes
from graphlab.opset import schema
from graphlab.opset.dtypes import min_shape
from graphlab.opset.traits import ARITHMETIC, QUANTIZERS, STATE, WEIGHTS

_TOLERANCE = 1e-4
"""Relative. It lets 0.7071 stand for the square root of a half."""
_ROUNDING = {"f16": (2**-11, 2**-25), "bf16": (2**-8, 0.0)}
"""The largest relative and absolute error of storing a number in that type."""
_MAX_INDICES = 64
_AXIS_PORTS = frozenset({"axis", "axes", "reduction_axes"})
_SIZE_PORTS = frozenset(
    {"shape_pattern", "target_shape", "output_shape", "scales_or_sizes", "split_lengths", "repeats"}
    | {"start", "stop", "begin", "end"}
)
_OPTIONAL_INPUTS = {("Swish", 2): [1], ("Pad", 4): [0], ("CumSum", 2): [0]}
"""The default of the last input, by type and number of inputs."""
_ONLY_WEIGHTS = WEIGHTS.keys() | QUANTIZERS | {"PRelu", "BatchNormInference"}
"""Types whose float constants are learned or calibrated, even if they hold a single number."""


def _port_name(record: NodeRecord, port: int) -> str:
    operator = schema.operator_of(record.op)
    return operator.port(port) if operator and operator.ports else ""


def element_count(graph: Graph, ref: TensorRef) -> int:
    return math.prod(min_shape(graph.output(ref).get_partial_shape()))


def is_weight(graph: Graph, record: NodeRecord, port: int) -> bool:
    """Whether the constant at this port is a weight, and not a number of a formula, a size or an axis."""
    ref = record.sources[port]
    if not graph.output(ref).get_element_type().is_real():
        return element_count(graph, ref) > _MAX_INDICES
    if element_count(graph, ref) > 1:
        return record.type != "Interpolate"
    is_bias = record.type == "Add" and graph.records[record.sources[1 - port][0]].type in WEIGHTS
    return is_bias or record.type in _ONLY_WEIGHTS


def holds_sizes(graph: Graph, record: NodeRecord, port: int) -> bool:
    """Whether the constant at this port holds sizes of axes, which change with a layer's width."""
    if not graph.output(record.sources[port]).get_element_type().is_integral_number():
        return False
    if record.type == "Concat" or record.type in ARITHMETIC:
        return depends_only_on_shapes(graph, (record.name, 0), set())
    return _port_name(record, port) in _SIZE_PORTS


@dataclass(frozen=True)
class AnyConstant:
    size: int | None = None
    """The number of elements that it must have."""

    def accepts(self, graph: Graph, record: NodeRecord, ref: TensorRef) -> bool:
        return self.size is None or element_count(graph, ref) == self.size


@dataclass(frozen=True, eq=False)
class Numbers:
    """A constant with these values. Leading axes of size 1, and the element type, do not matter."""

    values: np.ndarray
    stored_type: str
    port_name: str

    @classmethod
    def at(cls, graph: Graph, record: NodeRecord, port: int) -> "Numbers | AnyConstant":
        ref = record.sources[port]
        op = graph.records[ref[0]].op
        values = read_value(op, ref[1])
        return AnyConstant() if values is None else cls(values, _stored_type(op), _port_name(record, port))

    def accepts(self, graph: Graph, record: NodeRecord, ref: TensorRef) -> bool:
        if element_count(graph, ref) != self.values.size:
            return False
        op = graph.records[ref[0]].op
        wanted, found = self.values, read_value(op, ref[1])
        if found is None or (found.size > 1 and _trimmed(found.shape) != _trimmed(wanted.shape)):
            return False
        ours, theirs = wanted.ravel().tolist(), found.ravel().tolist()
        if ours == theirs:
            return True
        if self.port_name in _AXIS_PORTS:
            ours, theirs = ([_positive(record, axis) for axis in axes] for axes in (ours, theirs))
            return sorted(ours) == sorted(theirs) if self.port_name == "reduction_axes" else ours == theirs
        if found.dtype.kind != "f":
            return False
        relative, absolute = max(_ROUNDING.get(each, (0, 0)) for each in (self.stored_type, _stored_type(op)))
        return bool(np.allclose(theirs, ours, rtol=_TOLERANCE + relative, atol=absolute))


def _stored_type(op: ov.Node) -> str:
    return str(stored_constant(op).get_element_type().get_type_name())


def _trimmed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return shape[next((axis for axis, size in enumerate(shape) if size != 1), len(shape)) :]


def _positive(record: NodeRecord, axis: int) -> int:
    op = record.op
    adds_axes = record.type in ("Unsqueeze", "OneHot")
    rank = (op.get_output_partial_shape(0) if adds_axes else op.get_input_partial_shape(0)).rank
    return axis + rank.get_length() if axis < 0 and rank.is_static else axis


def compared_sources(graph: Graph, record: NodeRecord) -> list[TensorRef]:
    """The inputs, without an optional last one that holds its default. `ops.swish(x)` adds such a beta."""
    if default := _OPTIONAL_INPUTS.get((record.type, len(record.sources))):
        name, index = record.sources[-1]
        value = read_value(graph.records[name].op, index) if graph.records[name].constant else None
        if value is not None and value.ravel().tolist() == default:
            return record.sources[:-1]
    return record.sources


def compared_attributes(record: NodeRecord) -> dict[str, Any]:
    """The attributes, without those that follow from the widths or name a state."""
    if record.type in STATE:
        return {}
    values = dict(record.op.get_attributes())
    values.pop("hidden_size", None)
    if values.get("auto_pad", "explicit") not in ("explicit", "notset"):
        values.pop("pads_begin", None)
        values.pop("pads_end", None)
    return values


def attributes_agree(like: NodeRecord, wanted: Mapping[str, Any], record: NodeRecord) -> bool:
    """`wanted` are the attributes of `like`. One that only one of two versions has must be at its default."""
    # The versions of Interpolate have their inputs in different orders.
    if like.type == "Interpolate" and schema.operator_of(like.op) is not schema.operator_of(record.op):
        return False
    found = compared_attributes(record)
    return found == wanted or (
        all(_same_value(record, name, wanted[name], found[name]) for name in wanted.keys() & found.keys())
        and all(_is_default(like, name, wanted[name]) for name in wanted.keys() - found.keys())
        and all(_is_default(record, name, found[name]) for name in found.keys() - wanted.keys())
    )


def _same_value(record: NodeRecord, name: str, wanted: Any, found: Any) -> bool:
    if name == "axis":
        return _positive(record, wanted) == _positive(record, found)
    if name == "auto_broadcast" and {wanted, found} <= {"numpy", "none"}:
        return True
    if name == "m_pythondiv" and record.op.get_output_element_type(0).is_real():
        return True
    if isinstance(wanted, float):
        return math.isclose(wanted, found, rel_tol=_TOLERANCE)
    return bool(wanted == found)


def _is_default(record: NodeRecord, name: str, value: Any) -> bool:
    operator = schema.operator_of(record.op)
    attribute = operator.attributes.get(name) if operator else None
    return attribute is not None and (
        value == attribute.default or (name == "dilations" and set(value) <= {1})
    )
