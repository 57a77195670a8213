"""Finds sequences of operators that repeat, without using names."""

from collections.abc import Collection, Hashable, Sequence
from itertools import pairwise

import numpy as np

MIN_BLOCK = 5
MAX_BLOCK = 160
MAX_PERIOD = 160


def repeated_ranges(
    op_types: Sequence[str], last_use: Sequence[int], no_split: Collection[int]
) -> list[range]:
    """Disjoint ranges of a sequence of nodes in topological order, each of which is like the one beside it.

    `last_use` is the position of each node's last consumer. No range starts at a position in `no_split`.
    """
    # For each position, how many earlier items still have a consumer.
    live = np.zeros(len(op_types) + 2, int)
    np.add.at(live, np.arange(len(op_types)) + 1, 1)
    np.add.at(live, np.maximum(last_use, np.arange(len(op_types))) + 1, -1)
    live = live.cumsum()
    cuts = [0, *(at for at in range(1, len(op_types)) if live[at] <= 1 and at not in no_split), len(op_types)]
    starts = [0]
    for start, stop in pairwise(cuts):
        # Long skip connections leave no position with one live tensor, although the layers repeat.
        has_no_cuts = stop - start > min(MAX_BLOCK, len(op_types) // 3)
        starts += [at for at in range(start + 1, stop) if at not in no_split] if has_no_cuts else []
        starts.append(stop)
    segments = [range(start, stop) for start, stop in pairwise(starts)]
    numbers: dict[Hashable, int] = {}
    tokens = np.array([numbers.setdefault(tuple(op_types[a.start : a.stop]), len(numbers)) for a in segments])
    before = np.array(starts)

    blocks, taken = [], np.zeros(len(segments), bool)
    for start, stop, period in _repeats(tokens, before):
        free = np.flatnonzero(~taken[start:stop]) + start
        for run in np.split(free, np.flatnonzero(np.diff(free) > 1) + 1):
            if len(run) < 2 * period:
                continue
            # Among the offsets that give the most repeats, choose the one with the fewest live tensors.
            first = min(run[: len(run) % period + 1], key=lambda segment: live[starts[segment]])
            for segment in range(first, run[-1] - period + 2, period):
                blocks.append(range(starts[segment], starts[segment + period]))
                taken[segment : segment + period] = True
    return sorted(blocks, key=lambda block: block.start)


def _repeats(tokens: np.ndarray, before: np.ndarray) -> list[tuple[int, int, int]]:
    """(start, stop, period) of each periodic run, sorted by the number of operators covered."""
    found = []
    covered = np.zeros(len(tokens), bool)
    for period in range(1, min(MAX_PERIOD, len(tokens) // 2) + 1):
        same = np.concatenate([[False], tokens[period:] == tokens[:-period], [False]])
        edges = np.flatnonzero(same[1:] != same[:-1]).reshape(-1, 2)
        for start, stop in edges[edges[:, 1] - edges[:, 0] >= period].tolist():
            size = before[start + period] - before[start]
            # Skip multiples of a period that was already found.
            if MIN_BLOCK <= size <= MAX_BLOCK and covered[start : stop + period].mean() < 0.9:
                count = (stop - start) // period + 1
                found.append((-size * count, period, start, stop + period))
                covered[start : stop + period] = True
    return [(start, stop, period) for _, period, start, stop in sorted(found)]
