"""What finding normalization adds to loading a model.

`gl.load` looks for input normalization only; the inner kinds are searched when `s.normalizations` is first
read, as the editor does. Detection is therefore timed as a whole search by a new tracker on a newly loaded
model, all kinds included, and compared with `gl.load` in the same round. The target is at most 20% at
14,000 operators. The last column is the time of `s.normalizations` after one activation was replaced.

Times are processor time, and the median of seven rounds. The garbage collector stays on.
"""

import statistics
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import graphlab as gl
from benchmarks import models
from graphlab.normalization.cache import NormalizationCache

ROUNDS = 7


def timed(action: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = action()
    return time.process_time() - start, result


def measure(name: str) -> tuple[list[float], int, Counter[str]]:
    file = models.path(name)
    loading, s = timed(lambda: gl.load(file))
    searching, found = timed(lambda: NormalizationCache(s._graph).all())
    assert s.normalizations == found
    activations = [node for node in s.nodes if node.type in ("Swish", "Gelu", "Relu")]
    s.replace(activations[len(activations) // 2], "Tanh")
    updating, after = timed(lambda: s.normalizations)
    assert len(after) == len(found)
    return [loading, searching, updating], len(s._graph.model.get_ops()), Counter(each.kind for each in found)


def main() -> None:
    print("| Model | Operators | Found | Load, ms | Detection, ms | Adds | After an edit, ms |")
    print("|---|---|---|---|---|---|---|")
    for name in "resnet50", "vit", "smollm", "llama126":
        rounds = [measure(name) for _ in range(ROUNDS)]
        _, operators, kinds = rounds[0]
        columns = zip(*(times for times, _, _ in rounds), strict=True)
        loading, searching, updating = (1000 * statistics.median(column) for column in columns)
        found = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
        cells = f"{loading:.0f} | {searching:.1f} | {searching / loading:.1%} | {updating:.1f}"
        print(f"| {name} | {operators:,} | {found} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
