"""Finds a layer, RMS, instance, group or L2 norm that is decomposed into elementary operators.

The search starts at the square root. It matches the statistic backwards, and then the division forwards.
"""

from typing import Literal, NamedTuple

from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.inner.affine import PASS_THROUGH, SCALES, after_pass_through, as_affine_step
from graphlab.opset.traits import RESHAPES

Statistic = Literal["variance", "mean square", "L2 norm"]

_REDUCTIONS = ("ReduceMean", "ReduceSum")
_ADJUSTMENTS = PASS_THROUGH | RESHAPES | {"Broadcast", "Clamp", "Relu", "Tile"}
_MAX_DEPTH = 12


class NormCore(NamedTuple):
    """A normalization without its scale and shift."""

    statistic: Statistic
    source: TensorRef
    axes: frozenset[int] | None
    """The normalized axes, counted from the end. None if they are computed at run time."""
    names: list[str]
    end: TensorRef


def reduced_axes(query: GraphQuery, record: NodeRecord) -> frozenset[int] | None:
    axes = query.integers(record.sources[1])
    if axes is None or all(axis < 0 for axis in axes):
        return None if axes is None else frozenset(axes)
    rank = query.rank(record.sources[0])
    return frozenset(axis % rank - rank for axis in axes) if rank else None


def _scalar(query: GraphQuery, ref: TensorRef) -> float | None:
    value = query.value(ref)
    return float(value.flat[0]) if value is not None and value.size == 1 else None


def _adjusted_input(query: GraphQuery, record: NodeRecord) -> TensorRef | None:
    """The input of an operator that only reshapes a statistic, adds an epsilon, or scales it by a count."""
    if record.type in _ADJUSTMENTS:
        return record.sources[0]
    if record.type in ("Add", "Maximum", "Minimum", "Multiply", "Divide"):
        left, right = record.sources
        if query.is_from_shapes(right):
            return left
        if record.type != "Divide" and query.is_from_shapes(left):
            return right
    return None


def _skip_adjustments(query: GraphQuery, ref: TensorRef) -> tuple[NodeRecord, list[NodeRecord]]:
    """The node that computes a statistic, and the adjustments between it and `ref`."""
    passed: list[NodeRecord] = []
    record = query.producer(ref)
    while len(passed) < _MAX_DEPTH and not record.constant and (earlier := _adjusted_input(query, record)):
        passed.append(record)
        record = query.producer(earlier)
    return record, passed


class _Matcher:
    """Matches one decomposed normalization, and collects the names of its nodes."""

    def __init__(self, query: GraphQuery) -> None:
        self.query = query
        self.names: list[str] = []

    def add(self, *records: NodeRecord) -> None:
        self.names += [record.name for record in records]

    def skip_converts(self, ref: TensorRef) -> TensorRef:
        """The tensor before any change of precision. Each consumer may have its own Convert."""
        while (record := self.query.producer(ref)).type in PASS_THROUGH:
            self.add(record)
            ref = record.sources[0]
        return ref

    def mean_of(self, ref: TensorRef, source: TensorRef) -> NodeRecord | None:
        """The reduction, if a tensor is the mean of `source`, or that mean scaled or negated."""
        record, passed = _skip_adjustments(self.query, ref)
        savepoint = len(self.names)
        if record.type in _REDUCTIONS and self.skip_converts(record.sources[0]) == source:
            self.add(record, *passed)
            return record
        del self.names[savepoint:]
        return None

    def uncentered_input(self, ref: TensorRef) -> TensorRef | None:
        """`x`, if a tensor is `x - mean(x)`. PyTorch's converter adds the negated mean."""
        record, savepoint = self.query.producer(ref), len(self.names)
        if record.type in ("Subtract", "Add", "SquaredDifference"):
            source = self.skip_converts(record.sources[0])
            if self.mean_of(record.sources[1], source):
                self.add(record)
                return source
        elif record.type == "MVN" and not record.op.get_attributes()["normalize_variance"]:
            self.add(record)
            return self.skip_converts(record.sources[0])
        del self.names[savepoint:]
        return None

    def squared_input(self, ref: TensorRef) -> TensorRef | None:
        record = self.query.producer(self.skip_converts(ref))
        if record.type == "SquaredDifference":
            return record.name, 0
        squares = record.type == "Power" and _scalar(self.query, record.sources[1]) == 2
        if squares or (record.type == "Multiply" and len(set(map(self.skip_converts, record.sources))) == 1):
            self.add(record)
            base = self.skip_converts(record.sources[0])
            if (absolute := self.query.producer(base)).type == "Abs":
                self.add(absolute)
                return self.skip_converts(absolute.sources[0])
            return base
        return None

    def under_root(self, root: NodeRecord) -> tuple[Statistic, TensorRef, NodeRecord] | None:
        """The statistic under a square root, the tensor that it describes, and its reduction node."""
        self.add(root)
        if root.type == "ReduceL2":
            return "L2 norm", self.skip_converts(root.sources[0]), root
        record, passed = _skip_adjustments(self.query, root.sources[0])
        self.add(record, *passed)
        if record.type in ("Subtract", "Add"):
            return self._moments(record)
        if record.type not in _REDUCTIONS or not (base := self.squared_input(record.sources[0])):
            return None
        if source := self.uncentered_input(base):
            return "variance", source, record
        averaged = record.type == "ReduceMean" or any(each.type in ("Multiply", "Divide") for each in passed)
        return "mean square" if averaged else "L2 norm", base, record

    def _moments(self, difference: NodeRecord) -> tuple[Statistic, TensorRef, NodeRecord] | None:
        """The variance as `mean(x * x) - mean(x) ** 2`."""
        first, passed = _skip_adjustments(self.query, difference.sources[0])
        if first.type not in _REDUCTIONS:
            return None
        second, more = _skip_adjustments(self.query, difference.sources[1])
        source = self.squared_input(first.sources[0])
        mean = source and self.squared_input((second.name, 0))
        self.add(first, *passed, *more)
        return ("variance", source, first) if source and mean and self.mean_of(mean, source) else None

    def division(
        self, ref: TensorRef, inverted: bool, source: TensorRef, centered: bool, depth: int = _MAX_DEPTH
    ) -> TensorRef | None:
        """Follows the square root to the node that divides `source` by it, and returns that output."""
        query = self.query
        for consumer in query.consumers(ref) if depth else ():
            savepoint, output = len(self.names), (consumer.name, 0)
            self.add(consumer)
            end = None
            if _inverts(query, consumer, ref):
                end = self.division(output, not inverted, source, centered, depth - 1)
            elif _adjusted_input(query, consumer) == ref:
                end = self.division(output, inverted, source, centered, depth - 1)
            elif consumer.type == ("Multiply" if inverted else "Divide") and (
                inverted or consumer.sources[1] == ref
            ):
                numerator = self.numerator(consumer.sources[consumer.sources[0] == ref], source)
                if numerator == source:
                    end = (self.offset(output, ref, source) if centered else None) or output
                elif self.uncentered_input(numerator) == source:
                    end = output
            if end:
                return end
            del self.names[savepoint:]
        return None

    def numerator(self, ref: TensorRef, source: TensorRef) -> TensorRef:
        """The numerator, without the scale in `gamma * (x - mean) / std`."""
        ref = self.skip_converts(ref)
        record = self.query.producer(ref)
        if ref != source and record.type == "Multiply" and (step := as_affine_step(self.query, record)):
            self.add(record)
            return self.skip_converts(step.source)
        return ref

    def offset(self, scaled: TensorRef, factor: TensorRef, source: TensorRef) -> TensorRef | None:
        """The output of TensorFlow's form, `x * factor + (beta - mean * factor)`."""
        total, scaled, between = after_pass_through(self.query, scaled)
        if not total or total.type not in ("Add", "Subtract"):
            return None
        shift, passed = _skip_adjustments(self.query, total.sources[total.sources[0] == scaled])
        if shift.type == "Subtract" and self.query.is_from_shapes(shift.sources[0]):
            passed.append(shift)
            shift = self.query.producer(self.skip_converts(shift.sources[1]))
        if shift.type != "Multiply":
            return None
        factor, operands = self.skip_converts(factor), list(map(self.skip_converts, shift.sources))
        if factor not in operands:
            return None
        mean = operands[operands[0] == factor]
        if (negated := self.query.producer(mean)).type == "Negative":
            passed.append(negated)
            mean = negated.sources[0]
        if not self.mean_of(mean, source):
            return None
        self.add(total, shift, *passed)
        self.names += between
        return total.name, 0


def _inverts(query: GraphQuery, record: NodeRecord, ref: TensorRef) -> bool:
    if record.type == "Power":
        return _scalar(query, record.sources[1]) == -1
    return record.type == "Divide" and record.sources[1] == ref and query.producer(record.sources[0]).constant


def match_decomposed(query: GraphQuery, root: NodeRecord) -> NormCore | None:
    """The normalization that contains this square root or ReduceL2, if there is one."""
    matcher = _Matcher(query)
    if not (under_root := matcher.under_root(root)):
        return None
    power = _scalar(query, root.sources[1]) if root.type == "Power" else 0.5
    if power not in (0.5, -0.5):
        return None
    statistic, source, reduction = under_root
    end = matcher.division((root.name, 0), power < 0, source, statistic == "variance")
    if end is None:
        return None
    names = list(dict.fromkeys(matcher.names))
    after = query.only_consumer((root.name, 0))
    if root.type == "ReduceL2" and after and after.type in SCALES and _adjusted_input(query, after):
        # An L2 norm divided by the square root of the count is a root mean square.
        statistic = "mean square"
    # A Convert or FakeQuantize that has other consumers is the source, and is not part of the match.
    while (shared := query.only_consumer(source)) and shared.type in PASS_THROUGH and shared.name in names:
        if all(consumer.name in names for consumer in query.consumers((shared.name, 0))):
            break
        names.remove(shared.name)
        source = (shared.name, 0)
    return NormCore(statistic, source, reduced_axes(query, reduction), names, end)
