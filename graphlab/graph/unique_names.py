"""Unique node names that are the same on every load of one file."""

from collections import Counter
from collections.abc import Collection, Sequence

import openvino as ov

from graphlab.text import numbered_name


def assign_names(
    ops: Sequence[ov.Node], generated: Collection[str] = (), avoid: Collection[str] = ()
) -> set[str]:
    """Give each operator a unique friendly name, and return them all.

    OpenVINO numbers the names that it generates from a counter of the whole process, so those in
    `generated` are renumbered in operator order, which is stable. Later duplicates get a suffix.
    """
    names = [op.get_friendly_name() for op in ops]
    taken = {name for name in names if name not in generated}
    if len(taken) == len(names):
        return taken
    seen: set[str] = set()
    counters: Counter[str] = Counter()
    for op, name in zip(ops, names, strict=True):
        if name not in generated and name not in seen:
            seen.add(name)
            continue
        stem = op.get_type_name() if name in generated else name
        fresh = numbered_name(stem, taken, avoid, start=counters[stem] + 1)
        counters[stem] = int(fresh.rpartition("_")[2])
        taken.add(fresh)
        op.set_friendly_name(fresh)
    return taken
