"""Which positions of tensor axes must be removed together. This module knows nothing of operators.

Every position that may be removed has an id. Ids are joined into *units*, which stay or go as a whole.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import mul
from typing import NamedTuple

import numpy as np


class Obstacle(NamedTuple):
    """Why positions must stay. `text` completes the sentence `its channels are coupled to ...`."""

    node: str
    text: str


@dataclass(frozen=True, eq=False, slots=True)
class Factor:
    """An axis as a layer made it. It has either an id for each position, or an obstacle for them all."""

    size: int
    ids: np.ndarray | Obstacle
    repeats: bool = False
    """Whether the positions are copies of one tensor, as the query heads of one key head are."""


Axis = tuple[Factor, ...]
"""A tensor axis, as the factors that Reshapes merged into it, outermost first. An axis of size 1 has none."""


def size_of(axis: Axis) -> int:
    return math.prod(factor.size for factor in axis)


def fixed_axis(size: int, obstacle: Obstacle) -> Axis:
    return () if size == 1 else (Factor(size, obstacle),)


def ids_of(axis: Axis) -> list[np.ndarray]:
    return [factor.ids for factor in axis if isinstance(factor.ids, np.ndarray)]


class _Product(NamedTuple):
    """One axis that is also seen as several, such as the channels as heads times the size of a head."""

    whole: np.ndarray
    factors: Axis
    node: str


class Channels:
    """A union-find structure over ids, which works on whole arrays."""

    def __init__(self) -> None:
        self.count = 0
        self._parent = np.arange(1024)
        self._obstacle = np.zeros(1024, np.int32)
        """For each unit, 0 or an index into `_obstacles`."""
        self._obstacles: list[Obstacle] = [Obstacle("", "")]
        self._products: list[_Product] = []

    def new(self, size: int, *, repeats: bool = False) -> Axis:
        """An axis that is coupled to nothing yet."""
        return () if size == 1 else (Factor(size, self._new_ids(size), repeats),)

    def _new_ids(self, size: int) -> np.ndarray:
        self.count += size
        if self.count > (have := len(self._parent)):
            self._parent = np.concatenate([self._parent, np.arange(have, 2 * self.count)])
            self._obstacle = np.pad(self._obstacle, (0, 2 * self.count - have))
        return np.arange(self.count - size, self.count)

    def units(self, ids: np.ndarray) -> np.ndarray:
        """The unit of each id, as the smallest id in it."""
        found = self._parent[ids]
        # Comparing the bytes is several times faster than `==` for the short arrays that are usual here.
        while (above := self._parent[found]).tobytes() != found.tobytes():
            found = self._parent[ids] = above
        return found

    def is_fixed(self, ids: np.ndarray) -> np.ndarray:
        return self._obstacle[self.units(ids)] != 0

    def obstacle(self, ids: np.ndarray | Obstacle) -> Obstacle | None:
        """The obstacle if none of the ids can be removed."""
        if isinstance(ids, Obstacle):
            return ids
        found = self._obstacle[self.units(ids)]
        return self._obstacles[found.min()] if len(found) and found.all() else None

    def fix(self, axis: Axis, obstacle: Obstacle) -> None:
        """Record that no position of the axis may be removed."""
        for ids in ids_of(axis):
            units = self.units(ids)
            self._obstacle[units[self._obstacle[units] == 0]] = len(self._obstacles)
            self._obstacles.append(obstacle)

    def _unite(self, first: np.ndarray, second: np.ndarray) -> None:
        while True:
            first, second = self.units(first), self.units(second)
            if not (apart := first != second).any():
                return
            first, second = np.minimum(first, second)[apart], np.maximum(first, second)[apart]
            # If a unit occurs twice, one assignment wins, and the next round makes the other.
            self._parent[second] = first
            np.maximum.at(self._obstacle, first, self._obstacle[second])
            if (blocked := self._obstacle[second] != 0).any():
                self._obstacle[self.units(second[blocked])] = self._obstacle[second[blocked]]

    def join(self, first: Axis, second: Axis, node: str) -> Axis:
        """Couple two axes position by position, and return the axis that stands for both."""
        if first == second:
            return first
        if size_of(first) != size_of(second) or not size_of(first):
            raise LookupError(node)
        if [factor.size for factor in first] != [factor.size for factor in second]:
            first = sum(self.reshape(first, [factor.size for factor in second], node), ())
            second = sum(self.reshape(second, [factor.size for factor in first], node), ())
        return tuple(self._join_factors(*pair) for pair in zip(first, second, strict=True))

    def _join_factors(self, first: Factor, second: Factor) -> Factor:
        if isinstance(first.ids, Obstacle):
            self.fix((second,), first.ids)
            return second
        if isinstance(second.ids, Obstacle):
            self.fix((first,), second.ids)
        elif first is not second:
            self._unite(first.ids, second.ids)
        return first

    def flatten(self, axis: Axis, node: str) -> np.ndarray:
        """An id for each position of the axis."""
        if len(axis) == 1 and isinstance(axis[0].ids, np.ndarray):
            return axis[0].ids
        whole = self._new_ids(size_of(axis))
        self._products.append(_Product(whole, axis, node))
        return whole

    def reshape(self, factors: Axis, sizes: Sequence[int], node: str) -> list[Axis]:
        """The same elements, in the same order, as axes of these sizes."""
        if size_of(factors) != math.prod(sizes) or 0 in sizes:
            raise LookupError(node)
        ends = list(accumulate(sizes, mul))
        pieces: dict[int, Factor] = {}
        start, pending = 1, list[Factor]()
        for factor in factors:
            pending.append(factor)
            stop = start * size_of(tuple(pending))
            # Factors such as 6 by 4 cannot be cut into 4 by 6 until they are merged.
            if all(end % stop == 0 or stop % end == 0 for end in ends):
                cuts = sorted({start, stop, *(end for end in ends if start < end < stop)})
                parts = self._split(
                    self._merge(tuple(pending), node), [b // a for a, b in pairwise(cuts)], node
                )
                pieces.update(zip(cuts[1:], parts, strict=True))
                start, pending = stop, []
        return [tuple(f for stop, f in pieces.items() if a < stop <= b) for a, b in pairwise([1, *ends])]

    def _merge(self, factors: Axis, node: str) -> Factor:
        if len(factors) == 1:
            return factors[0]
        if len(ids_of(factors)) == len(factors):
            return Factor(size_of(factors), self.flatten(factors, node))
        obstacle = Obstacle(node, f"{node!r}, which mixes them with another axis")
        self.fix(factors, obstacle)
        return Factor(size_of(factors), obstacle)

    def _split(self, factor: Factor, sizes: list[int], node: str) -> Axis:
        if len(sizes) == 1:
            return (factor,)
        if isinstance(factor.ids, Obstacle):
            return tuple(Factor(size, factor.ids) for size in sizes)
        parts = tuple(Factor(size, self._new_ids(size)) for size in sizes)
        self._products.append(_Product(factor.ids, parts, node))
        return parts

    def resolve(self) -> None:
        """Decide, for each axis that is seen as several, the one along which it can shrink.

        The tensor must stay rectangular, so either whole groups go, or the same position in every group.
        Call this once, after the last `join`.
        """
        chosen: set[int] = set()
        pending = self._products
        while len(undecided := [p for p in pending if not self._decide(p, chosen, force=False)]) < len(
            pending
        ):
            pending = undecided
        for product in pending:
            self._decide(product, chosen, force=True)

    def _decide(self, product: _Product, chosen: set[int], *, force: bool) -> bool:
        whole, factors, node = product
        obstacles = [self.obstacle(factor.ids) for factor in factors]
        free = [number for number, obstacle in enumerate(obstacles) if obstacle is None]
        split = Obstacle(node, f"{node!r}, which splits them into groups that cannot all change")
        if not free or self.obstacle(whole):
            reason = self.obstacle(whole) or next((each for each in obstacles if each), split)
            self.fix((Factor(len(whole), whole), *factors), reason)
            return True
        if len(free) > 1 and not force:
            return False
        grid = whole.reshape([factor.size for factor in factors])

        def rows(number: int) -> np.ndarray:
            return np.moveaxis(grid, number, 0).reshape(factors[number].size, -1)

        def preference(number: int) -> tuple[bool, bool, bool, int]:
            factor, units = factors[number], self.units(rows(number))
            agrees = bool((units == units[:, :1]).all())
            known = int(self.units(ids_of((factor,))[0][:1])[0]) in chosen
            return agrees, known, not factor.repeats, factor.size

        best = max(free, key=preference) if len(free) > 1 else free[0]
        (ids,) = ids_of((factors[best],))
        self._unite(rows(best).ravel(), np.repeat(ids, len(whole) // len(ids)))
        self.fix(tuple(factors[number] for number in free if number != best), split)
        chosen.add(int(self.units(ids[:1])[0]))
        return True
