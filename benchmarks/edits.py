"""What an edit costs.

Time: on the Llama of 14,000 operators, loaded from its file so that the journal is written too. Each figure
is the median of 25 rounds. The peer is one `validate_nodes_and_infer_types()` on the same model, unedited,
timed in the same rounds.

Size: an insert in the middle of a chain of Relus, on a tensor small enough to be a shape and on a wide one.

Memory: on a generated model with 2.2 GB of weights, the growth of the process's resident memory over 200
edits of five kinds.
"""

import gc
import os
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import psutil

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino as ov
import openvino.opset13 as ops

import graphlab as gl
from benchmarks import models

ROUNDS = 25


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def time_edits() -> None:
    s = gl.load(models.path("llama126"))
    peer = s.to_openvino()
    peer.validate_nodes_and_infer_types()
    swishes = s.find(type="Swish")
    middle, product = swishes[60], swishes[60].outputs[0].consumers[0]
    reshape = next(node for node in s.find(type="Reshape")[500:] if node.inputs[1].value is not None)
    mean = s.find(type="ReduceMean")[100]
    edits: dict[str, Callable[[], object]] = {
        "Replace a node": partial(s.replace, middle, "Gelu"),
        "Remove a node": partial(s.remove, middle),
        "Insert a node": partial(s.insert, middle, "Multiply", 2),
        "Rewire a port": partial(s.connect, product.inputs[1], product, 0),
        "Change attributes": partial(s.set_attrs, mean, keep_dims=True),
        "Change a Reshape's target": partial(s.set_value, reshape.inputs[1], reshape.inputs[1].value),
        "Add an output": partial(s.add_output, middle, "probe"),
        "Change an input's shape": partial(s.reshape, {s.inputs[0]: [None, 16]}),
        f"Replace all {len(swishes)} of a type": partial(s.replace, swishes, "Gelu"),
    }
    print("| Edit | Edit, ms | Undo, ms | Validation, ms | Edit ÷ validation | Undo ÷ validation |")
    print("|---|---|---|---|---|---|")
    for name, edit in edits.items():
        rounds = [
            (seconds(edit), seconds(s.undo), seconds(peer.validate_nodes_and_infer_types))
            for _ in range(ROUNDS)
        ]
        done, undone, unit = (1000 * statistics.median(column) for column in zip(*rounds, strict=True))
        print(
            f"| {name} | {done:.1f} | {undone:.1f} | {unit:.1f} | {done / unit:.2f} | {undone / unit:.2f} |"
        )


def time_inserts_in_chains() -> None:
    print("\n| Nodes | Tensor | Insert, ms | Undo, ms |\n|---|---|---|---|")
    for length, width in ((100, 64), (14_000, 64), (14_000, 4096)):
        x = last = ops.parameter([1, width], np.float32, name="x")
        for number in range(length):
            last = ops.relu(last, name=f"relu{number}")
        s = gl.load(ov.Model([last], [x]))
        insert = partial(s.insert, f"relu{length // 2}", "Multiply", 2)
        rounds = [(seconds(insert), seconds(s.undo)) for _ in range(ROUNDS)]
        done, undone = (1000 * statistics.median(column) for column in zip(*rounds, strict=True))
        print(f"| {length:,} | [1, {width}] | {done:.1f} | {undone:.1f} |")


def heavy_model(layers: int = 132, width: int = 2048) -> ov.Model:
    x = last = ops.parameter([1, width], np.float32, name="x")
    for layer in range(layers):
        weight = ops.constant(np.full((width, width), layer / 1e6, np.float32))
        last = ops.relu(ops.matmul(last, weight, False, False))
    return ov.Model([last], [x])


def measure_memory() -> None:
    s, process = gl.load(heavy_model()), psutil.Process()
    weights = sum(node.outputs[0].nbytes or 0 for node in s.find(type="Constant"))
    gc.collect()
    before = process.memory_info().rss
    for relu, product in zip(s.find(type="Relu")[:40], s.find(type="MatMul"), strict=False):
        s.replace(relu, "Gelu")
        s.set_attrs(product, transpose_b=True)
        s.insert(relu, "Multiply", 2)
        s.remove(relu)
        s.add_output(product)
    gc.collect()
    growth = process.memory_info().rss - before
    print("\n| Weights, MB | Edits | Growth of memory, MB |\n|---|---|---|")
    print(f"| {weights / 1e6:,.0f} | {len(s.history)} | {growth / 1e6:.1f} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore", gl.GraphlabWarning)
    with tempfile.TemporaryDirectory() as os.environ["GRAPHLAB_CACHE_DIR"]:
        time_edits()
        time_inserts_in_chains()
        measure_memory()
