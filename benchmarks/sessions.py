"""What session files and checkpoints cost.

Opening: a session with 1,000 edits of five kinds, beside `gl.load` of the same edited model as an IR. The two
take turns, and each figure is a median of seven. The file's size is divided by the distinct weights of the
model as loaded and of all edits. The first undo, which applies all stored steps, is a median of three.

Memory: the growth of resident memory over 20 checkpoints on 20 branches, of a model with 2.2 GB of weights,
and a checkout of each.
"""

import gc
import os
import statistics
import tempfile
import warnings
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil

import graphlab as gl
from benchmarks import models
from benchmarks.edits import heavy_model, seconds


def weights_of(s: gl.Session) -> set[tuple[int, int]]:
    """The hash and size of each constant."""
    constants = (op for op in s.to_openvino().get_ops() if op.get_type_name() == "Constant")
    return {(hash(op.data.tobytes()), op.get_byte_size()) for op in constants}


def time_opening(name: str, activation: str, folder: Path) -> None:
    s = gl.load(models.path(name))
    weights = weights_of(s)
    for number, node in enumerate(cycle(s.find(type=activation))):
        if len(s.history) == 1000:
            break
        s.replace(node, "Elu", alpha=1.0)
        s.set_attrs(node, alpha=0.5)
        scale = s.insert(node, "Multiply", 2)
        s.set_value(scale.inputs[1], np.float32(number))
        s.remove(scale) if number % 2 else s.rename(scale, f"scale {number}")
    size = sum(size for _, size in weights | weights_of(s))
    s.save(session := folder / f"{name}.graphlab")
    s.export(model := folder / f"{name}.xml")
    rounds = [[seconds(partial(gl.load, path)) for path in (session, model)] for _ in range(7)]
    ours, peer = map(statistics.median, zip(*rounds, strict=True))
    undo = statistics.median(seconds(gl.load(session).undo) for _ in range(3))
    growth = session.stat().st_size / size
    print(f"| {name} | {ours:.2f} | {peer:.2f} | {ours / peer:.2f} | {growth:.3f} | {undo:.2f} |")


def measure_checkpoints() -> None:
    s, process = gl.load(heavy_model()), psutil.Process()
    gc.collect()
    before = process.memory_info().rss
    for number, relu in enumerate(s.find(type="Relu")[:20]):
        s.checkout("original")
        s.replace(relu, "Gelu")
        s.checkpoint(str(number))
    for name in s.checkpoints:
        s.checkout(name)
    gc.collect()
    print(f"\n{len(s.checkpoints) - 1} checkpoints add {(process.memory_info().rss - before) / 1e6:.1f} MB.")


if __name__ == "__main__":
    warnings.simplefilter("ignore", gl.GraphlabWarning)
    with tempfile.TemporaryDirectory() as os.environ["GRAPHLAB_CACHE_DIR"]:
        print("| Model | Session, s | Its IR, s | Ratio | File ÷ weights | First undo, s |")
        print("|---|---|---|---|---|---|")
        for name, activation in ("resnet50", "Relu"), ("smollm", "Swish"), ("llama126", "Swish"):
            time_opening(name, activation, Path(os.environ["GRAPHLAB_CACHE_DIR"]))
        measure_checkpoints()
