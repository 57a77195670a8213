"""Normalization that is spelt out in arithmetic: a tensor divided by its own spread."""

from typing import Literal, NamedTuple

from graphlab.graph.graph import Entry, Ref
from graphlab.normalization.graph_view import RESHAPES, Probe
from graphlab.normalization.inner.affine import NEUTRAL, SCALES, as_step
from graphlab.normalization.shape_values import is_fixed

Statistic = Literal["variance", "mean square", "length"]

_REDUCTIONS = ("ReduceMean", "ReduceSum")
_LONGEST = 12


class Core(NamedTuple):
    """A normalization without its scale and shift."""

    statistic: Statistic
    source: Ref
    axes: frozenset[int] | None
    """The normalized axes, counted from the end; None if they are worked out at run time."""
    names: list[str]
    end: Ref


def reduced_axes(probe: Probe, entry: Entry) -> frozenset[int] | None:
    axes = probe.integers(entry.sources[1])
    if axes is None or all(axis < 0 for axis in axes):
        return None if axes is None else frozenset(axes)
    rank = probe.rank(entry.sources[0])
    return frozenset(axis % rank - rank for axis in axes) if rank else None


def _number(probe: Probe, ref: Ref) -> float | None:
    value = probe.value(ref)
    return float(value.flat[0]) if value is not None and value.size == 1 else None


def _adjusted(probe: Probe, entry: Entry) -> Ref | None:
    """The statistic that an operator only reshapes, guards against zero, or scales by a count."""
    if (
        entry.type in NEUTRAL
        or entry.type in RESHAPES
        or entry.type in ("Broadcast", "Clamp", "Relu", "Tile")
    ):
        return entry.sources[0]
    if entry.type in ("Add", "Maximum", "Minimum", "Multiply", "Divide"):
        left, right = entry.sources
        if is_fixed(probe, right):
            return left
        if entry.type != "Divide" and is_fixed(probe, left):
            return right
    return None


def _back(probe: Probe, ref: Ref) -> tuple[Entry, list[Entry]]:
    """The operator that made a statistic, and the adjustments since."""
    passed: list[Entry] = []
    entry = probe.maker(ref)
    while len(passed) < _LONGEST and not entry.constant and (earlier := _adjusted(probe, entry)):
        passed.append(entry)
        entry = probe.maker(earlier)
    return entry, passed


class _Spelling:
    """Reads one formula backwards, and collects its nodes."""

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.names: list[str] = []

    def note(self, *entries: Entry) -> None:
        self.names += [entry.name for entry in entries]

    def bare(self, ref: Ref) -> Ref:
        """A tensor before any change of precision. Each use of it may have a Convert of its own."""
        while (entry := self.probe.maker(ref)).type in NEUTRAL:
            self.note(entry)
            ref = entry.sources[0]
        return ref

    def mean_of(self, ref: Ref, source: Ref) -> Entry | None:
        """The reduction, if a tensor is the mean of `source`, or that mean scaled or negated."""
        entry, passed = _back(self.probe, ref)
        mark = len(self.names)
        if entry.type in _REDUCTIONS and self.bare(entry.sources[0]) == source:
            self.note(entry, *passed)
            return entry
        del self.names[mark:]
        return None

    def uncentred(self, ref: Ref) -> Ref | None:
        """`x`, if a tensor is `x - mean(x)`. PyTorch's converter adds the negated mean."""
        entry, mark = self.probe.maker(ref), len(self.names)
        if entry.type in ("Subtract", "Add", "SquaredDifference"):
            source = self.bare(entry.sources[0])
            if self.mean_of(entry.sources[1], source):
                self.note(entry)
                return source
        elif entry.type == "MVN" and not entry.op.get_attributes()["normalize_variance"]:
            self.note(entry)
            return self.bare(entry.sources[0])
        del self.names[mark:]
        return None

    def unsquared(self, ref: Ref) -> Ref | None:
        entry = self.probe.maker(self.bare(ref))
        if entry.type == "SquaredDifference":
            return entry.name, 0
        squares = entry.type == "Power" and _number(self.probe, entry.sources[1]) == 2
        if squares or (
            entry.type == "Multiply" and self.bare(entry.sources[0]) == self.bare(entry.sources[1])
        ):
            self.note(entry)
            base = self.bare(entry.sources[0])
            if (absolute := self.probe.maker(base)).type == "Abs":
                self.note(absolute)
                return self.bare(absolute.sources[0])
            return base
        return None

    def spread(self, root: Entry) -> tuple[Statistic, Ref, Entry] | None:
        """What is under a root: which statistic, of which tensor, by which reduction."""
        self.note(root)
        if root.type == "ReduceL2":
            return "length", self.bare(root.sources[0]), root
        entry, passed = _back(self.probe, root.sources[0])
        self.note(entry, *passed)
        if entry.type in ("Subtract", "Add"):
            return self._moments(entry)
        if entry.type not in _REDUCTIONS or not (base := self.unsquared(entry.sources[0])):
            return None
        if source := self.uncentred(base):
            return "variance", source, entry
        averaged = entry.type == "ReduceMean" or any(each.type in ("Multiply", "Divide") for each in passed)
        return "mean square" if averaged else "length", base, entry

    def _moments(self, difference: Entry) -> tuple[Statistic, Ref, Entry] | None:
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
        self, ref: Ref, inverted: bool, source: Ref, centred: bool, depth: int = _LONGEST
    ) -> Ref | None:
        """Follows a spread to where the tensor is divided by it."""
        probe = self.probe
        for reader in probe.readers(ref) if depth else ():
            mark, made = len(self.names), (reader.name, 0)
            self.note(reader)
            end = None
            if _inverts(probe, reader, ref):
                end = self.division(made, not inverted, source, centred, depth - 1)
            elif _adjusted(probe, reader) == ref:
                end = self.division(made, inverted, source, centred, depth - 1)
            elif reader.type == ("Multiply" if inverted else "Divide") and (
                inverted or reader.sources[1] == ref
            ):
                top = self.numerator(reader.sources[reader.sources[0] == ref], source)
                if top == source:
                    end = (self.offset(made, ref, source) if centred else None) or made
                elif self.uncentred(top) == source:
                    end = made
            if end:
                return end
            del self.names[mark:]
        return None

    def numerator(self, ref: Ref, source: Ref) -> Ref:
        """What is divided, without the scale of `gamma * (x - mean) / std`."""
        ref = self.bare(ref)
        entry = self.probe.maker(ref)
        if ref != source and entry.type == "Multiply" and (step := as_step(self.probe, entry)):
            self.note(entry)
            return self.bare(step.source)
        return ref

    def offset(self, scaled: Ref, factor: Ref, source: Ref) -> Ref | None:
        """The end of TensorFlow's `x * factor + (beta - mean * factor)`."""
        total = self.probe.only_reader(scaled)
        if not total or total.type not in ("Add", "Subtract"):
            return None
        shift, passed = _back(self.probe, total.sources[total.sources[0] == scaled])
        if shift.type == "Subtract" and is_fixed(self.probe, shift.sources[0]):
            passed.append(shift)
            shift = self.probe.maker(shift.sources[1])
        if shift.type != "Multiply" or factor not in shift.sources:
            return None
        mean = shift.sources[shift.sources[0] == factor]
        if (negated := self.probe.maker(mean)).type == "Negative":
            passed.append(negated)
            mean = negated.sources[0]
        if not self.mean_of(mean, source):
            return None
        self.note(total, shift, *passed)
        return total.name, 0


def _inverts(probe: Probe, entry: Entry, ref: Ref) -> bool:
    if entry.type == "Power":
        return _number(probe, entry.sources[1]) == -1
    return entry.type == "Divide" and entry.sources[1] == ref and probe.maker(entry.sources[0]).constant


def core_at(probe: Probe, root: Entry) -> Core | None:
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
    after = probe.only_reader((root.name, 0))
    if root.type == "ReduceL2" and after and after.type in SCALES and _adjusted(probe, after):
        # A length over the root of the count is a root mean square.
        statistic = "mean square"
    # A Convert or FakeQuantize that the rest of the network reads too is the source, and no part of this.
    while (shared := probe.only_reader(source)) and shared.type in NEUTRAL and shared.name in names:
        if all(reader.name in names for reader in probe.readers((shared.name, 0))):
            break
        names.remove(shared.name)
        source = (shared.name, 0)
    return Core(statistic, source, reduced_axes(probe, reduction), names, end)
