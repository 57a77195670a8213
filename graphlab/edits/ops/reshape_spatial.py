"""Repairing the constant target of a Reshape when axes other than the batch change, such as an image's size.

The rule: an input axis that changes must lie whole in one output axis, which then changes by the same factor.
An axis that the Reshape splits is clear only if an earlier Reshape merged axes of exactly those sizes.
"""

import math
from dataclasses import dataclass

from graphlab.opset.dtypes import Shape

_DYNAMIC_SIZE = 1009
"""A prime that stands for an axis that was dynamic before the edit."""


@dataclass(frozen=True)
class ConstantReshape:
    pattern: list[int]
    special_zero: bool
    before: Shape
    after: Shape
    """The shapes of its input and output before the edit."""


class AmbiguousAxis(Exception):
    """No axis of a Reshape's output is clearly the one that changes."""


class SpatialRepair:
    """Give it the Reshapes in topological order."""

    def __init__(self) -> None:
        self._merged: set[tuple[tuple[int, ...], Shape]] = set()
        """The old and new sizes of each run of axes that a Reshape has merged into one."""

    def target(self, known: ConstantReshape, now: Shape) -> tuple[list[int], bool] | None:
        """A (target, special_zero) for the input shape `now`, or None if the old ones are right."""
        moved = [axis for axis in range(len(now)) if now[axis] != known.before[axis]]
        if any(known.before[axis] is None for axis in moved) or not (sizes := _static_sizes(known)):
            return None
        before, after = sizes
        wanted: dict[int, int | None] = {}
        for axis in moved:
            holders = [at for at in range(len(after)) if _within(before, axis, axis + 1, after, at)]
            if len(holders) > 1:
                # An axis of size 1 goes where the target has a -1 or a 0, but never into the batch.
                holders = [at for at in holders if known.pattern[at] == -1 or _copies(known, at, axis)]
                holders = [at for at in holders if not (axis > at == 0 and after[0] == before[0])]
            if len(holders) == 1:
                at, size = holders[0], now[axis]
                old = wanted.get(at, after[at])
                wanted[at] = None if old is None or size is None else old // before[axis] * size
                run = [each for each in range(len(before)) if _within(before, each, each + 1, after, at)]
                run = [each for each in run if each in moved or before[each] > 1]
                if len(run) > 1:
                    self._merged.add((tuple(before[each] for each in run), tuple(now[each] for each in run)))
            elif split := self._split(before, axis, now[axis], after):
                wanted |= split
            elif -1 not in known.pattern or not _overlap(before, axis, after, known.pattern.index(-1)):
                raise AmbiguousAxis
        return _with_sizes(known, now, wanted, before, after)

    def may_split_swapped_axes(self, known: ConstantReshape) -> bool:
        """Whether it may undo a merge such as 4x8, which became 8x4 and so left its input shape as it was."""
        if not self._merged or not (sizes := _static_sizes(known)):
            return False
        before, after = sizes
        splits = (self._split(before, axis, size, after) or {} for axis, size in enumerate(before))
        return any(after[at] != size for split in splits for at, size in split.items())

    def _split(
        self, before: list[int], axis: int, size: int | None, after: list[int]
    ) -> dict[int, int | None] | None:
        """The new sizes of the output axes into which a merged axis is split again."""
        found = {
            tuple(enumerate(new, start))
            for old, new in self._merged
            for start in range(len(after))
            if tuple(after[start : start + len(old)]) == old
            and _within(after, start, start + len(old), before, axis)
            and size is not None
            and size * math.prod(old) == before[axis] * math.prod(each or 0 for each in new)
        }
        return dict(found.pop()) if len(found) == 1 else None


def _static_sizes(known: ConstantReshape) -> tuple[list[int], list[int]] | None:
    """The old shapes, with a number for a dynamic axis. None if there are several, or an empty axis."""
    dynamic = known.before.count(None)
    if dynamic > 1 or known.after.count(None) != dynamic or 0 in known.before:
        return None
    before = [size or _DYNAMIC_SIZE for size in known.before]
    rest = math.prod(before) // math.prod(size or 1 for size in known.after)
    after = [size or rest for size in known.after]
    return (before, after) if math.prod(before) == math.prod(after) else None


def _within(shape: list[int], start: int, stop: int, other: list[int], axis: int) -> bool:
    """Whether the axes `start:stop` of one shape lie whole in an axis of another shape of the same data."""
    return (
        math.prod(shape[:start]) % math.prod(other[:axis]) == 0
        and math.prod(shape[stop:]) % math.prod(other[axis + 1 :]) == 0
    )


def _overlap(shape: list[int], axis: int, other: list[int], at: int) -> bool:
    starts = math.prod(shape[:axis]), math.prod(other[:at])
    return max(starts) < min(starts[0] * shape[axis], starts[1] * other[at])


def _copies(known: ConstantReshape, at: int, axis: int) -> bool:
    return known.special_zero and known.pattern[at] == 0 and at == axis


def _with_sizes(
    known: ConstantReshape, now: Shape, wanted: dict[int, int | None], before: list[int], after: list[int]
) -> tuple[list[int], bool] | None:
    pattern, special_zero = list(known.pattern), known.special_zero
    for at, value in enumerate(known.pattern):
        is_copy = _copies(known, at, at)
        if value == -1 or (at not in wanted and (not is_copy or now[at] == known.before[at])):
            continue
        size = wanted.get(at, known.after[at])
        same_axis = at < len(now) and before[at] == after[at] and _within(before, at, at + 1, after, at)
        if size is None and same_axis:
            pattern[at], special_zero = 0, True
        elif size is None:
            pattern[at] = -1
        elif not (is_copy and now[at] == size):
            pattern[at] = size
    if pattern.count(-1) > 1 and -1 in known.pattern:
        at = known.pattern.index(-1)
        pattern[at] = wanted.get(at, known.after[at]) or -1
    if pattern.count(-1) > 1:
        raise AmbiguousAxis
    return None if pattern == known.pattern else (pattern, special_zero)
