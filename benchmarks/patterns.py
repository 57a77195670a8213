"""What matching costs, on the Llama of 14,000 operators.

The peer is `gl.load` of the same file, timed in the same rounds. Each round matches in the session that it
has just loaded, so nothing is cached. Each figure is the median of 5 rounds.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino.opset13 as ops

import graphlab as gl
from benchmarks import models

ROUNDS = 5


def gated(gate: Any, up: Any) -> Any:
    return ops.multiply(ops.swish(gate), up)


def scope(path: str) -> Callable[[gl.Session], Any]:
    return lambda s: s.subgraph(s.find(scope=f"*{path}"))


PATTERNS: dict[str, Callable[[gl.Session], Any]] = {
    "A function: the gate of an MLP": lambda s: gated,
    "An example: an RMS norm": scope("layers.60.input_layernorm"),
    "An example: a whole layer": scope("layers.60"),
}


def time_matching() -> None:
    path = models.path("llama126")
    print("| Pattern | Nodes | Matches | Match, ms | Load, ms | Match ÷ load |\n|---|---|---|---|---|---|")
    for name, make in PATTERNS.items():
        loads, searches = [], []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            s = gl.load(path)
            loads.append(time.perf_counter() - start)
            pattern = make(s)
            start = time.perf_counter()
            found = s.match(pattern)
            searches.append(time.perf_counter() - start)
        match, load = (1000 * statistics.median(each) for each in (searches, loads))
        print(f"| {name} | {len(found[0])} | {len(found)} | {match:.0f} | {load:.0f} | {match / load:.2f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["GRAPHLAB_CACHE_DIR"]:
        time_matching()
