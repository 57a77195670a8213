"""Blocks in a model whose names show none: stretches that repeat, and stretches that branch and rejoin."""

from collections.abc import Collection, Hashable, Sequence
from itertools import pairwise

import numpy as np

MIN_BLOCK = 5
MAX_BLOCK = 160
MAX_PERIOD = 160


def find_blocks(
    op_types: Sequence[Hashable], sizes: Sequence[int], last_use: Sequence[int], no_split: Collection[int]
) -> list[range]:
    """Disjoint ranges of a sequence of boxes in topological order.

    `sizes` counts each box's operators, `last_read` is the position of its last consumer, and no block
    starts at a position in `glued`.
    """
    # For each position, how many of the boxes before it are still to be read.
    live = np.zeros(len(op_types) + 2, int)
    np.add.at(live, np.arange(len(op_types)) + 1, 1)
    np.add.at(live, np.maximum(last_use, np.arange(len(op_types))) + 1, -1)
    live = live.cumsum()
    cuts = [0, *(at for at in range(1, len(op_types)) if live[at] <= 1 and at not in no_split), len(op_types)]
    starts = [0]
    for start, stop in pairwise(cuts):
        # Skip connections that span most of a model leave no cuts, though its layers do repeat.
        has_no_cuts = stop - start > min(MAX_BLOCK, len(op_types) // 3)
        starts += [at for at in range(start + 1, stop) if at not in no_split] if has_no_cuts else []
        starts.append(stop)
    segments = [range(start, stop) for start, stop in pairwise(starts)]
    numbers: dict[Hashable, int] = {}
    tokens = np.array([numbers.setdefault(tuple(op_types[a.start : a.stop]), len(numbers)) for a in segments])
    before = np.concatenate([[0], np.cumsum(sizes)])[starts]

    blocks, taken = [], np.zeros(len(segments), bool)
    for start, stop, period in _repeats(tokens, before):
        free = np.flatnonzero(~taken[start:stop]) + start
        for run in np.split(free, np.flatnonzero(np.diff(free) > 1) + 1):
            if len(run) < 2 * period:
                continue
            # Of the phases that fit as many repeats, the one where the fewest tensors cross.
            first = min(run[: len(run) % period + 1], key=lambda segment: live[starts[segment]])
            for segment in range(first, run[-1] - period + 2, period):
                blocks.append(range(starts[segment], starts[segment + period]))
                taken[segment : segment + period] = True
    single = np.flatnonzero(~taken & (np.diff(before) >= MIN_BLOCK))
    blocks += [segments[segment] for segment in single]
    return sorted((block for block in blocks if len(block) > 1), key=lambda block: block.start)


def _repeats(tokens: np.ndarray, before: np.ndarray) -> list[tuple[int, int, int]]:
    """(start, stop, period) of each run of equal stretches, those that cover the most first."""
    found = []
    covered = np.zeros(len(tokens), bool)
    for period in range(1, min(MAX_PERIOD, len(tokens) // 2) + 1):
        same = np.concatenate([[False], tokens[period:] == tokens[:-period], [False]])
        edges = np.flatnonzero(same[1:] != same[:-1]).reshape(-1, 2)
        for start, stop in edges[edges[:, 1] - edges[:, 0] >= period].tolist():
            size = before[start + period] - before[start]
            # A multiple of a period that was found already adds nothing.
            if MIN_BLOCK <= size <= MAX_BLOCK and covered[start : stop + period].mean() < 0.9:
                count = (stop - start) // period + 1
                found.append((-size * count, period, start, stop + period))
                covered[start : stop + period] = True
    return [(start, stop, period) for _, period, start, stop in sorted(found)]
