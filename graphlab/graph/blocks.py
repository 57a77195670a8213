"""Blocks in a model whose names show none: stretches that repeat, and stretches that branch and rejoin."""

from collections.abc import Collection, Hashable, Sequence
from itertools import pairwise

import numpy as np

SMALLEST = 5
LARGEST = 160
LONGEST_PERIOD = 160


def find_blocks(
    kinds: Sequence[Hashable], sizes: Sequence[int], last_read: Sequence[int], glued: Collection[int]
) -> list[range]:
    """Disjoint ranges of a sequence of boxes in topological order.

    `sizes` counts each box's operators, `last_read` is the position of its last consumer, and no block
    starts at a position in `glued`.
    """
    # For each position, how many of the boxes before it are still to be read.
    live = np.zeros(len(kinds) + 2, int)
    np.add.at(live, np.arange(len(kinds)) + 1, 1)
    np.add.at(live, np.maximum(last_read, np.arange(len(kinds))) + 1, -1)
    live = live.cumsum()
    cuts = [0, *(at for at in range(1, len(kinds)) if live[at] <= 1 and at not in glued), len(kinds)]
    starts = [0]
    for start, stop in pairwise(cuts):
        # Skip connections that span most of a model leave no cuts, though its layers do repeat.
        tangled = stop - start > min(LARGEST, len(kinds) // 3)
        starts += [at for at in range(start + 1, stop) if at not in glued] if tangled else []
        starts.append(stop)
    atoms = [range(start, stop) for start, stop in pairwise(starts)]
    numbers: dict[Hashable, int] = {}
    tokens = np.array([numbers.setdefault(tuple(kinds[a.start : a.stop]), len(numbers)) for a in atoms])
    before = np.concatenate([[0], np.cumsum(sizes)])[starts]

    blocks, taken = [], np.zeros(len(atoms), bool)
    for start, stop, period in _repeats(tokens, before):
        free = np.flatnonzero(~taken[start:stop]) + start
        for run in np.split(free, np.flatnonzero(np.diff(free) > 1) + 1):
            if len(run) < 2 * period:
                continue
            # Of the phases that fit as many repeats, the one where the fewest tensors cross.
            first = min(run[: len(run) % period + 1], key=lambda atom: live[starts[atom]])
            for atom in range(first, run[-1] - period + 2, period):
                blocks.append(range(starts[atom], starts[atom + period]))
                taken[atom : atom + period] = True
    lone = np.flatnonzero(~taken & (np.diff(before) >= SMALLEST))
    blocks += [atoms[atom] for atom in lone]
    return sorted((block for block in blocks if len(block) > 1), key=lambda block: block.start)


def _repeats(tokens: np.ndarray, before: np.ndarray) -> list[tuple[int, int, int]]:
    """(start, stop, period) of each run of equal stretches, those that cover the most first."""
    found = []
    covered = np.zeros(len(tokens), bool)
    for period in range(1, min(LONGEST_PERIOD, len(tokens) // 2) + 1):
        same = np.concatenate([[False], tokens[period:] == tokens[:-period], [False]])
        edges = np.flatnonzero(same[1:] != same[:-1]).reshape(-1, 2)
        for start, stop in edges[edges[:, 1] - edges[:, 0] >= period].tolist():
            size = before[start + period] - before[start]
            # A multiple of a period that was found already adds nothing.
            if SMALLEST <= size <= LARGEST and covered[start : stop + period].mean() < 0.9:
                count = (stop - start) // period + 1
                found.append((-size * count, period, start, stop + period))
                covered[start : stop + period] = True
    return [(start, stop, period) for _, period, start, stop in sorted(found)]
