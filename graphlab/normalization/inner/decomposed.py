"""Normalization that is spelt out in arithmetic: a tensor divided by its own spread."""

from typing import Literal, NamedTuple

from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.graph_view import Probe
from graphlab.normalization.inner.affine import NEUTRAL, SCALES, as_step
from graphlab.opset.traits import RESHAPES

Statistic = Literal["variance", "mean square", "length"]

_REDUCTIONS = ("ReduceMean", "ReduceSum")
_LONGEST = 12


class Core(NamedTuple):
    """A normalization without its scale and shift."""

    statistic: Statistic
    source: TensorRef
    axes: frozenset[int] | None
    """The normalized axes, counted from the end; None if they are worked out at run time."""
    names: list[str]
    end: TensorRef


def reduced_axes(probe: Probe, record: NodeRecord) -> frozenset[int] | None:
    axes = probe.integers(record.sources[1])
    if axes is None or all(axis < 0 for axis in axes):
        return None if axes is None else frozenset(axes)
    rank = probe.rank(record.sources[0])
    return frozenset(axis % rank - rank for axis in axes) if rank else None


def _number(probe: Probe, ref: TensorRef) -> float | None:
    value = probe.value(ref)
    return float(value.flat[0]) if value is not None and value.size == 1 else None


def _adjusted(probe: Probe, record: NodeRecord) -> TensorRef | None:
    """The statistic that an operator only reshapes, guards against zero, or scales by a count."""
    if (
        record.type in NEUTRAL
        or record.type in RESHAPES
        or record.type in ("Broadcast", "Clamp", "Relu", "Tile")
    ):
        return record.sources[0]
    if record.type in ("Add", "Maximum", "Minimum", "Multiply", "Divide"):
        left, right = record.sources
        if probe.is_from_shapes(right):
            return left
        if record.type != "Divide" and probe.is_from_shapes(left):
            return right
    return None


def _back(probe: Probe, ref: TensorRef) -> tuple[NodeRecord, list[NodeRecord]]:
    """The operator that made a statistic, and the adjustments since."""
    passed: list[NodeRecord] = []
    record = probe.producer(ref)
    while len(passed) < _LONGEST and not record.constant and (earlier := _adjusted(probe, record)):
        passed.append(record)
        record = probe.producer(earlier)
    return record, passed


class _Spelling:
    """Reads one formula backwards, and collects its nodes."""

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.names: list[str] = []

    def note(self, *records: NodeRecord) -> None:
        self.names += [record.name for record in records]

    def bare(self, ref: TensorRef) -> TensorRef:
        """A tensor before any change of precision. Each use of it may have a Convert of its own."""
        while (record := self.probe.producer(ref)).type in NEUTRAL:
            self.note(record)
            ref = record.sources[0]
        return ref

    def mean_of(self, ref: TensorRef, source: TensorRef) -> NodeRecord | None:
        """The reduction, if a tensor is the mean of `source`, or that mean scaled or negated."""
        record, passed = _back(self.probe, ref)
        mark = len(self.names)
        if record.type in _REDUCTIONS and self.bare(record.sources[0]) == source:
            self.note(record, *passed)
            return record
        del self.names[mark:]
        return None

    def uncentred(self, ref: TensorRef) -> TensorRef | None:
        """`x`, if a tensor is `x - mean(x)`. PyTorch's converter adds the negated mean."""
        record, mark = self.probe.producer(ref), len(self.names)
        if record.type in ("Subtract", "Add", "SquaredDifference"):
            source = self.bare(record.sources[0])
            if self.mean_of(record.sources[1], source):
                self.note(record)
                return source
        elif record.type == "MVN" and not record.op.get_attributes()["normalize_variance"]:
            self.note(record)
            return self.bare(record.sources[0])
        del self.names[mark:]
        return None

    def unsquared(self, ref: TensorRef) -> TensorRef | None:
        record = self.probe.producer(self.bare(ref))
        if record.type == "SquaredDifference":
            return record.name, 0
        squares = record.type == "Power" and _number(self.probe, record.sources[1]) == 2
        if squares or (
            record.type == "Multiply" and self.bare(record.sources[0]) == self.bare(record.sources[1])
        ):
            self.note(record)
            base = self.bare(record.sources[0])
            if (absolute := self.probe.producer(base)).type == "Abs":
                self.note(absolute)
                return self.bare(absolute.sources[0])
            return base
        return None

    def spread(self, root: NodeRecord) -> tuple[Statistic, TensorRef, NodeRecord] | None:
        """What is under a root: which statistic, of which tensor, by which reduction."""
        self.note(root)
        if root.type == "ReduceL2":
            return "length", self.bare(root.sources[0]), root
        record, passed = _back(self.probe, root.sources[0])
        self.note(record, *passed)
        if record.type in ("Subtract", "Add"):
            return self._moments(record)
        if record.type not in _REDUCTIONS or not (base := self.unsquared(record.sources[0])):
            return None
        if source := self.uncentred(base):
            return "variance", source, record
        averaged = record.type == "ReduceMean" or any(each.type in ("Multiply", "Divide") for each in passed)
        return "mean square" if averaged else "length", base, record

    def _moments(self, difference: NodeRecord) -> tuple[Statistic, TensorRef, NodeRecord] | None:
        """The variance as `mean(x * x) - mean(x) ** 2`."""
        first, passed = _back(self.probe, difference.sources[0])
        if first.type not in _REDUCTIONS:
            return None
        second, more = _back(self.probe, difference.sources[1])
        source = self.unsquared(first.sources[0])
        mean = source and self.unsquared((second.name, 0))
        self.note(first, *passed, *more)
        return ("variance", source, first) if source and mean and self.mean_of(mean, source) else None

    def division(
        self, ref: TensorRef, inverted: bool, source: TensorRef, centred: bool, depth: int = _LONGEST
    ) -> TensorRef | None:
        """Follows a spread to where the tensor is divided by it."""
        probe = self.probe
        for consumer in probe.consumers(ref) if depth else ():
            mark, made = len(self.names), (consumer.name, 0)
            self.note(consumer)
            end = None
            if _inverts(probe, consumer, ref):
                end = self.division(made, not inverted, source, centred, depth - 1)
            elif _adjusted(probe, consumer) == ref:
                end = self.division(made, inverted, source, centred, depth - 1)
            elif consumer.type == ("Multiply" if inverted else "Divide") and (
                inverted or consumer.sources[1] == ref
            ):
                top = self.numerator(consumer.sources[consumer.sources[0] == ref], source)
                if top == source:
                    end = (self.offset(made, ref, source) if centred else None) or made
                elif self.uncentred(top) == source:
                    end = made
            if end:
                return end
            del self.names[mark:]
        return None

    def numerator(self, ref: TensorRef, source: TensorRef) -> TensorRef:
        """What is divided, without the scale of `gamma * (x - mean) / std`."""
        ref = self.bare(ref)
        record = self.probe.producer(ref)
        if ref != source and record.type == "Multiply" and (step := as_step(self.probe, record)):
            self.note(record)
            return self.bare(step.source)
        return ref

    def offset(self, scaled: TensorRef, factor: TensorRef, source: TensorRef) -> TensorRef | None:
        """The end of TensorFlow's `x * factor + (beta - mean * factor)`."""
        total = self.probe.only_consumer(scaled)
        if not total or total.type not in ("Add", "Subtract"):
            return None
        shift, passed = _back(self.probe, total.sources[total.sources[0] == scaled])
        if shift.type == "Subtract" and self.probe.is_from_shapes(shift.sources[0]):
            passed.append(shift)
            shift = self.probe.producer(shift.sources[1])
        if shift.type != "Multiply" or factor not in shift.sources:
            return None
        mean = shift.sources[shift.sources[0] == factor]
        if (negated := self.probe.producer(mean)).type == "Negative":
            passed.append(negated)
            mean = negated.sources[0]
        if not self.mean_of(mean, source):
            return None
        self.note(total, shift, *passed)
        return total.name, 0


def _inverts(probe: Probe, record: NodeRecord, ref: TensorRef) -> bool:
    if record.type == "Power":
        return _number(probe, record.sources[1]) == -1
    return record.type == "Divide" and record.sources[1] == ref and probe.producer(record.sources[0]).constant


def core_at(probe: Probe, root: NodeRecord) -> Core | None:
    """The normalization whose square root, or ReduceL2, this is."""
    spelling = _Spelling(probe)
    if not (spread := spelling.spread(root)):
        return None
    power = _number(probe, root.sources[1]) if root.type == "Power" else 0.5
    if power not in (0.5, -0.5):
        return None
    statistic, source, reduction = spread
    end = spelling.division((root.name, 0), power < 0, source, statistic == "variance")
    if end is None:
        return None
    names = list(dict.fromkeys(spelling.names))
    after = probe.only_consumer((root.name, 0))
    if root.type == "ReduceL2" and after and after.type in SCALES and _adjusted(probe, after):
        # A length over the root of the count is a root mean square.
        statistic = "mean square"
    # A Convert or FakeQuantize that the rest of the network reads too is the source, and no part of this.
    while (shared := probe.only_consumer(source)) and shared.type in NEUTRAL and shared.name in names:
        if all(consumer.name in names for consumer in probe.consumers((shared.name, 0))):
            break
        names.remove(shared.name)
        source = (shared.name, 0)
    return Core(statistic, source, reduced_axes(probe, reduction), names, end)
