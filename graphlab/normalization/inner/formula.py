"""The exact formula of a layer, instance, group or L2 norm, whichever way it is decomposed.

Detection accepts many forms and ignores their numbers. Fusing needs the numbers, so each tensor is worked out
as a polynomial in `x`, its mean, its mean square, and the reciprocal of the denominator.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from graphlab.graph.constants import evaluate_node
from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.graph.traversal import post_order
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.inner.detect import operator_axes
from graphlab.opset.traits import RESHAPES

Polynomial = dict[str, np.ndarray]
"""Coefficients by sorted product of `x`, `m` (mean), `q` (mean square) and `r`. The constant's key is ""."""


class NotFusable(Exception):
    """The normalization has to stay as it is. The message is the reason."""


class Root(NamedTuple):
    """`factor * (sqrt(max(s, floor) + inside) + outside)`. `s` is the variance, or else the mean square."""

    centered: bool
    factor: float
    floor: float = 0
    inside: float = 0
    outside: float | None = None
    """None for the value under the root, `factor * (max(s, floor) + inside)`."""


@dataclass(frozen=True)
class InnerFormula:
    """`(x - mean) / root * scale + shift`, without the mean if the root is not centered."""

    axes: tuple[int, ...]
    """The normalized axes, counted from the end."""
    root: Root
    """Its factor is 1. If it is not centered, it describes the sum of squares."""
    scale: np.ndarray
    shift: np.ndarray
    groups: int | None = None
    """For a group norm. `axes` then refers to the grouped tensor, and `scale` and `shift` to the result."""

    def numbers(self) -> list[float]:
        return [*(each or 0 for each in self.root), *self.scale.flat, *self.shift.flat]


def inner_formula(query: GraphQuery, source: TensorRef, names: Sequence[str], end: TensorRef) -> InnerFormula:
    """The formula of the tensor `end`. `names` are the nodes that compute it from `source`, in order."""
    first, second = (_Algebra(query, source, names, size).formula(end) for size in (12, 60))
    if not np.allclose(first.numbers(), second.numbers(), rtol=1e-5, atol=0):
        raise NotFusable("its formula depends on a size that is dynamic")
    return first


def _no_operator(record: NodeRecord) -> NotFusable:
    return NotFusable(f"no operator of OpenVINO includes the {record.type} {record.name!r}")


def _number(value: Polynomial | Root) -> float | None:
    if isinstance(value, Root) or value.keys() != {""} or np.any(value[""] != value[""].flat[0]):
        return None
    return float(value[""].flat[0])


def _sum(*terms: tuple[str, np.ndarray]) -> Polynomial:
    total: Polynomial = {}
    for key, coefficient in terms:
        total[key] = np.asarray(total.get(key, 0) + coefficient)
    return total


def _product(left: Polynomial, right: Polynomial) -> Polynomial:
    return _sum(*(("".join(sorted(a + b)), left[a] * right[b]) for a, b in product(left, right)))


def _scaled(value: Polynomial, factor: float) -> Polynomial:
    return {key: coefficient * factor for key, coefficient in value.items()}


class _Algebra:
    """Works out each node's output, assuming sizes for the dynamic axes."""

    def __init__(self, query: GraphQuery, source: TensorRef, names: Sequence[str], size: int) -> None:
        self.query, self.size = query, size
        self.records = [query.producer((name, 0)) for name in names]
        self.values: dict[TensorRef, Polynomial | Root] = {source: {"x": np.ones(())}}
        if not (declared := query.shape(source)):
            raise NotFusable("the rank of its input is unknown")
        self.declared, self.ungrouped = declared, self._assumed(source)
        self.shape = self.ungrouped
        self.axes: tuple[int, ...] = ()
        self.root: Root | None = None
        self.groups: int | None = None

    def formula(self, end: TensorRef) -> InnerFormula:
        for record in self.records:
            if record.type != "ShapeOf" and any(ref in self.values for ref in record.sources):
                with np.errstate(all="ignore"):
                    self.values[record.name, 0] = self._step(record)
        result, root = self.values[end], self.root
        if isinstance(result, Root) or root is None or not {"rx"} <= result.keys() <= {"rx", "mr", ""}:
            raise _no_operator(self.query.producer(end))
        scale, mean = result["rx"], result.get("mr", 0 * result["rx"])
        if not np.allclose(mean, -scale * root.centered, rtol=1e-5, atol=0):
            raise NotFusable(
                "it divides by the standard deviation without subtracting the mean, or the reverse"
            )
        if not root.centered:
            count = self._count()
            root = Root(False, 1, root.floor * count, root.inside * count, (root.outside or 0) * count**0.5)
            scale = scale * count**0.5
        return InnerFormula(self.axes, root, scale, result.get("", np.zeros(())), self.groups)

    # Shapes

    def _assumed(self, ref: TensorRef) -> tuple[int, ...]:
        shape = self.query.shape(ref)
        if shape is None:
            raise NotFusable(f"the rank of {ref[0]!r} is unknown")
        return tuple(size or self.size * (axis + 1) for axis, size in enumerate(shape))

    def _count(self) -> int:
        return math.prod(self.shape[axis] for axis in self.axes)

    def _constant(self, ref: TensorRef) -> np.ndarray:
        """A tensor that is computed from constants and shapes."""
        query, known = self.query, dict[TensorRef, np.ndarray]()

        def operands(ref: TensorRef) -> list[TensorRef]:
            record = query.producer(ref)
            return [] if record.constant or record.type == "ShapeOf" else record.sources

        for each in post_order([ref], operands):
            record = query.producer(each)
            if record.type == "ShapeOf":
                value = np.array(self._assumed(record.sources[0]), query.element_type(each).to_dtype())
            elif record.constant:
                value = query.value(each)  # type: ignore[assignment]
            else:
                outputs = (
                    evaluate_node(record.op, [known[s] for s in record.sources]) if record.sources else None
                )
                value = outputs[each[1]] if outputs else None  # type: ignore[assignment]
            if value is None:
                raise NotFusable(f"{record.name!r} is known only at run time")
            known[each] = value
        return known[ref]

    def _operand(self, ref: TensorRef) -> Polynomial | Root:
        if ref in self.values:
            return self.values[ref]
        value = self.query.broadcast_value(ref) if self.query.is_broadcast_constant(ref) else None
        return {"": (self._constant(ref) if value is None else value).astype(np.float64)}

    def _require_aligned(self, record: NodeRecord) -> None:
        """Each statistic must line up with the elements that it describes."""
        for ref in filter(self.values.__contains__, record.sources):
            shape = self.query.shape(ref) or ()
            axes = range(-len(self.declared), 0)
            if len(shape) != len(axes) or any(
                shape[axis] not in (self.declared[axis], None, *[1] * (axis in self.axes))
                and self.declared[axis] is not None
                for axis in axes
            ):
                raise _no_operator(record)

    def _reduce_over(self, record: NodeRecord) -> None:
        rank = len(self.shape)
        listed = operator_axes(self.query, record) or self._constant(record.sources[-1]).flat
        axes = tuple(sorted({int(axis) % rank - rank for axis in listed}))
        if not axes or axes != (self.axes or axes):
            raise _no_operator(record)
        self.axes = axes
        self._require_aligned(record)

    def _regroup(self, record: NodeRecord, value: Polynomial) -> Polynomial:
        """The Reshape into groups, or the one back."""
        sizes = self._constant(record.sources[1]).tolist()
        if record.op.get_attributes()["special_zero"]:
            sizes = [size or self.shape[axis] for axis, size in enumerate(sizes)]
        target = tuple(math.prod(self.shape) // -math.prod(sizes) if size < 0 else size for size in sizes)
        grouped, declared = self.shape, self.query.shape((record.name, 0)) or ()
        batch, channels = self.ungrouped[:2]
        if not self.groups:
            known = self.declared[1] and len(target) > 2 and target[0] == batch and channels % target[1] == 0
            if not known:
                raise NotFusable("GroupNormalization needs a fixed number of channels, on axis 1")
            self.groups, self.shape, self.declared = target[1], target, declared
            return value
        if target != self.ungrouped or self.axes != tuple(range(2 - len(grouped), 0)):
            raise NotFusable("GroupNormalization needs a fixed number of channels, on axis 1")
        each = grouped[2] if grouped[1] * grouped[2] == channels else 1
        try:
            by_group = {
                key: np.broadcast_to(coefficient, (1, self.groups, each, *[1] * (len(grouped) - 3)))
                for key, coefficient in value.items()
            }
        except ValueError:
            raise NotFusable("its scale or shift varies within a channel") from None
        self.declared, shape = declared, (1, channels, *[1] * (len(target) - 2))
        return {key: by_group[key].repeat(channels // by_group[key].size).reshape(shape) for key in value}

    # Operators

    def _step(self, record: NodeRecord) -> Polynomial | Root:
        op_type, attrs, first = record.type, record.op.get_attributes(), self._operand(record.sources[0])
        has_x = not isinstance(first, Root) and any("x" in key for key in first)
        if op_type == "FakeQuantize":
            raise NotFusable(f"{record.name!r} quantizes its intermediate values")
        if op_type == "Identity" or (op_type == "Convert" and record.op.get_element_type().is_real()):
            return first
        if op_type == "Reshape" and has_x and not isinstance(first, Root):
            return self._regroup(record, first)
        if op_type in ("Broadcast", "Tile"):
            self._require_aligned(record)
        if op_type in (*RESHAPES, "Broadcast", "Tile") and not has_x:
            return first
        if op_type == "Abs" and all(each.type == "Power" for each in self.query.consumers((record.name, 0))):
            return first
        if op_type in ("MVN", "ReduceMean", "ReduceSum", "ReduceL2") and not isinstance(first, Root):
            self._reduce_over(record)
            return self._reduction(record, first)
        if op_type == "Sqrt":
            return self._power(record, first, 0.5)
        if op_type == "Negative" and not isinstance(first, Root):
            return _scaled(first, -1)
        if op_type == "Relu" or (op_type == "Clamp" and attrs["max"] >= np.finfo(np.float16).max):
            return self._at_least(record, first, attrs.get("min", 0))
        if len(record.sources) != 2 or attrs.get("auto_broadcast", "pdpd") == "pdpd":
            raise _no_operator(record)
        return self._binary(record, first, self._operand(record.sources[1]))

    def _reduction(self, record: NodeRecord, value: Polynomial) -> Polynomial | Root:
        attrs = record.op.get_attributes()
        if record.type == "MVN":
            if value.keys() != {"x"} or np.any(value["x"] != 1):
                raise _no_operator(record)
            centered = {"x": np.ones(()), "m": -np.ones(())}
            if not attrs["normalize_variance"]:
                return centered
            outside = attrs.get("eps_mode", "").lower() == "outside_sqrt"
            root = Root(True, 1, 0, attrs["eps"] * (not outside), attrs["eps"] * outside)
            return _product(centered, self._reciprocal(record, root))
        value = _product(value, value) if record.type == "ReduceL2" else value
        if any(key.count("x") > 2 or each.size > 1 for key, each in value.items()):
            raise _no_operator(record)
        means = {key: key.replace("xx", "q").replace("x", "m") for key in value}
        mean = _sum(*(("".join(sorted(means[key])), each) for key, each in value.items()))
        total = mean if record.type == "ReduceMean" else _scaled(mean, self._count())
        return self._power(record, total, 0.5) if record.type == "ReduceL2" else total

    def _binary(
        self, record: NodeRecord, left: Polynomial | Root, right: Polynomial | Root
    ) -> Polynomial | Root:
        op_type = record.type
        if op_type in ("Add", "Multiply", "Maximum", "Minimum") and _number(left) is not None:
            left, right = right, left
        if (number := _number(right)) is not None:
            if op_type == "Power":
                return self._power(record, left, number)
            if op_type == "Maximum":
                return self._at_least(record, left, number)
            if op_type == "Minimum" and number >= np.finfo(np.float32).max:
                return left
            if isinstance(left, Root):
                return _adjusted(record, left, number)
        elif _number(left) is None:
            shapes = {self.query.shape(ref) for ref in record.sources}
            if len(shapes) > 1 or not all(ref in self.values for ref in record.sources):
                self._require_aligned(record)
        if op_type == "Divide":
            op_type, right = "Multiply", self._reciprocal(record, right)
        if isinstance(left, Root) or isinstance(right, Root):
            raise _no_operator(record)
        if op_type == "Multiply":
            return _product(left, right)
        if op_type not in ("Add", "Subtract", "SquaredDifference"):
            raise _no_operator(record)
        total = _sum(*left.items(), *_scaled(right, 1 if op_type == "Add" else -1).items())
        return _product(total, total) if op_type == "SquaredDifference" else total

    def _power(self, record: NodeRecord, value: Polynomial | Root, exponent: float) -> Polynomial | Root:
        if exponent == 2 and not isinstance(value, Root):
            return _product(value, value)
        if abs(exponent) == 0.5 and (root := _as_root(record, value)).outside is None:
            value = root._replace(factor=root.factor**0.5, outside=0)
        elif exponent != -1:
            raise _no_operator(record)
        return value if exponent > 0 else self._reciprocal(record, value)

    def _at_least(self, record: NodeRecord, value: Polynomial | Root, bound: float) -> Root:
        root = _as_root(record, value)
        if bound > 0 and (root.inside or root.outside):
            raise _no_operator(record)
        floor = (max(bound, 0) / root.factor) ** (1 if root.outside is None else 2)
        return root._replace(floor=max(root.floor, floor))

    def _reciprocal(self, record: NodeRecord, value: Polynomial | Root) -> Polynomial:
        if not isinstance(value, Root) and value.keys() == {""}:
            return {"": 1 / value[""]}
        if not isinstance(value, Root) or value.outside is None:
            raise _no_operator(record)
        if self.root not in (None, root := value._replace(factor=1)):
            raise _no_operator(record)
        self.root = root
        return {"r": np.array(1 / value.factor)}


def _as_root(record: NodeRecord, value: Polynomial | Root) -> Root:
    """A multiple of the variance or of the mean square, plus an epsilon."""
    if isinstance(value, Root):
        return value
    if not {"q"} <= value.keys() <= {"q", "mm", ""} or any(each.size > 1 for each in value.values()):
        raise _no_operator(record)
    square, mean, epsilon = (float(np.sum(value.get(key, 0))) for key in ("q", "mm", ""))
    if square <= 0 or epsilon < 0 or (mean and not math.isclose(mean, -square, rel_tol=1e-5)):
        raise _no_operator(record)
    return Root(bool(mean), square, inside=epsilon / square)


def _adjusted(record: NodeRecord, root: Root, number: float) -> Root:
    """The root after arithmetic with a number on its right."""
    if number > 0 and record.type in ("Multiply", "Divide"):
        return root._replace(factor=root.factor * number ** (1 if record.type == "Multiply" else -1))
    if number < 0 or record.type != "Add":
        raise _no_operator(record)
    if root.outside is None:
        return root._replace(inside=root.inside + number / root.factor)
    return root._replace(outside=root.outside + number / root.factor)
