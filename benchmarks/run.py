"""What `run` and `compare` cost, against OpenVINO called directly.

A second `run`: ResNet-50 on one picture, through `Session.run` (checking the input, the pipe to the worker
process and back) against calling a model compiled in this process, also in f32. Target: at most 1.3. The two
take turns in blocks, with a pause after each so that idle threads stop spinning. Each figure is the median
wall time. The bundled model shows the fixed cost of a call.

Memory: the peak resident memory of this process and the worker together, sampled every 5 ms, while `compare`
looks for one fault among 49 edits to ResNet-50 on a batch of 16. Beside it is the size of the tensors that it
compares, which is what holding them all at once would add.
"""

import os
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from statistics import median

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import numpy as np
import openvino as ov
import psutil

import graphlab as gl
from benchmarks import models


def medians(*sides: Callable[[], object]) -> list[float]:
    times: list[list[float]] = [[] for _ in sides]
    for _ in range(15):
        for found, side in zip(times, sides, strict=True):
            time.sleep(0.05)
            for _ in range(10):
                start = time.perf_counter()
                side()
                found.append(time.perf_counter() - start)
    return [median(found) for found in times]


def second_run(label: str, s: gl.Session, x: np.ndarray, target: str) -> None:
    compiled = ov.Core().compile_model(s.to_openvino(), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    np.testing.assert_allclose(*s.run(x).values(), compiled(x)[0], atol=1e-4)
    ours, theirs = medians(lambda: s.run(x), lambda: compiled(x))
    print(f"| {label} | {ours * 1e3:.2f} ms | {theirs * 1e3:.2f} ms | {ours / theirs:.2f} | {target} |")


def resident() -> int:
    total = 0
    for process in psutil.Process(), *psutil.Process().children():
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def peak_during(work: Callable[[], object]) -> int:
    done, samples = threading.Event(), [resident()]

    def sample() -> None:
        while not done.wait(0.005):
            samples.append(resident())

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        work()
    finally:
        done.set()
        sampler.join()
    return max(samples)


def blame(pixels: np.ndarray) -> None:
    s = gl.load(models.path("resnet50"))
    s.reshape({s.inputs[0]: pixels.shape})
    *relus, last = s.find(type="Relu")
    for relu in relus:
        s.replace(relu, "Maximum", relu.inputs[0], 0.0)
    compared = 2 * sum(t.nbytes or 0 for node in (*relus, last) for t in (node.inputs[0], node.outputs[0]))
    plain = peak_during(lambda: s.compare(pixels))
    s.replace(last, "Tanh")
    found: list[gl.Node | None] = []
    start = time.perf_counter()
    searching = peak_during(lambda: found.append(s.compare(pixels).first_divergence))
    assert found == [last]
    print("\n| `compare` on ResNet-50, batch 16 | Figure |\n|---|---|")
    print(f"| Peak memory, outputs only | {plain / 1e6:,.0f} MB |")
    print(f"| Peak memory, finding the fault | {searching / 1e6:,.0f} MB |")
    print(f"| Inner tensors compared | {compared / 1e6:,.0f} MB |")
    print(f"| Time to find the fault | {time.perf_counter() - start:.0f} s |")


if __name__ == "__main__":
    warnings.simplefilter("ignore", gl.GraphlabWarning)
    pictures = np.random.default_rng(0).uniform(0, 255, (16, 3, 224, 224)).astype(np.float32)
    print("| Second `run` | graphlab | OpenVINO | Ratio | Target |\n|---|---|---|---|---|")
    second_run("ResNet-50", gl.load(models.path("resnet50")), pictures[:1], "1.3")
    second_run("Bundled model", gl.example(), gl.example_data(1)[0], "")
    blame(pictures)
