"""`evaluate` and `ablate` against the loops that users write by hand, and the memory of `evaluate`.

Ours and the peer alternate for some rounds. The times are medians, and the ratio is the median of the rounds'
ratios, since the speed of a shared machine changes from round to round. Both sides start from a loaded model,
so both times include compiling. The targets: `evaluate` has 0.9 of the plain loop's throughput, its memory
does not grow with the number of samples, and `ablate` is 1.5 times as fast as copy, edit, compile and run.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import openvino as ov
import psutil
from PIL import Image
from pytest import approx

import graphlab as gl
from benchmarks import models

F32 = {"INFERENCE_PRECISION_HINT": "f32"}
CORE = ov.Core()
LANDMARKS = "opens/landmarks-regression-retail-0009.v11-fp32.xml"
DEPLOYED = {
    "opens/SampLeNet.v10.xml": (10_000, 9),
    "opens/micro_speech_quantized.tflite": (10_000, 9),
    LANDMARKS: (10_000, 9),
    "opens/person-reidentification-retail-0288.v11-fp16.xml": (2000, 5),
    "more/person-reidentification-retail-0287.v11-int8.xml": (2000, 3),
}
"""The samples and rounds for each model."""
SHARED = Path(__file__).resolve().parents[2] / "shared" / "models"
HEADING = "| What | graphlab | Peer | Ratio | By processor time |\n|---|---|---|---|---|"

Data = Callable[[], Iterator[tuple]]


def clocks() -> np.ndarray:
    """Wall time, and the processor time of this process and its worker."""
    workers = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    return np.array([time.perf_counter(), time.process_time() + workers])


def race(label: str, ours: Callable[[], Any], peer: Callable[[], Any], rounds: int) -> None:
    times = np.empty((rounds, 2, 2))
    for number in range(rounds):
        scores = []
        for side, work in enumerate((ours, peer)):
            start = clocks()
            scores.append(work())
            times[number, side] = clocks() - start
        assert scores[0] == approx(scores[1], rel=1e-3), scores
    ours_time, peer_time = np.median(times[:, :, 0], axis=0)
    wall, processor = np.median(times[:, 1] / times[:, 0], axis=0)
    print(f"| {label} | {ours_time:.2f} s | {peer_time:.2f} s | {wall:.2f} | {processor:.2f} |", flush=True)


def batches(images: np.ndarray, labels: np.ndarray, count: int, size: int) -> Iterator[tuple]:
    for start in range(0, count, size):
        rows = slice(start % len(images), start % len(images) + size)
        yield images[rows], labels[rows]


def plain_accuracy(model: ov.Model, data: Iterator[tuple]) -> float:
    compiled, right, total = CORE.compile_model(model, "CPU", F32), 0, 0
    for images, labels in data:
        right += int((compiled(images)[0].argmax(1).ravel() == labels).sum())
        total += len(labels)
    return right / total


def plain_score(model: ov.Model, data: Iterator[tuple], metric: Callable[..., float]) -> float:
    compiled, total, samples = CORE.compile_model(model, "CPU", F32), 0.0, 0
    for images, labels in data:
        total += metric({"output": compiled(images)[0]}, labels) * len(labels)
        samples += len(labels)
    return total / samples


def resnet() -> tuple[gl.Session, np.ndarray, np.ndarray]:
    s = gl.load(models.path("resnet50"))
    images = np.random.default_rng(0).standard_normal((16, 3, 224, 224), np.float32)
    labels = [next(iter(s.run(image[None]).values())).argmax() for image in images]
    return s, images, np.array(labels)


def accuracy(outputs: dict[str, np.ndarray], labels: np.ndarray) -> float:
    return (next(iter(outputs.values())).argmax(1).ravel() == labels).mean()


def evaluated(s: gl.Session, data: Data, metric: Any) -> float:
    return s.copy().evaluate(data(), metric=metric).score


def throughput(label: str, s: gl.Session, data: Data, rounds: int, metric: Any = None) -> None:
    ours = partial(evaluated, s, data, metric)
    plain = partial(plain_score, metric=metric) if metric else plain_accuracy
    race(f"evaluate, {label}", ours, lambda: plain(s.to_openvino(), data()), rounds)


def evaluating() -> None:
    s, images, labels = resnet()
    throughput("ResNet-50, 500 samples", s, partial(batches, images, labels, 500, 1), 3)
    for size in (250, 100, 25, 1):
        data = partial(batches, *gl.example_data(1000), 20_000, size)
        throughput(f"the example, 20,000 samples in batches of {size}", gl.example(), data, 9)
    for file, (count, rounds) in DEPLOYED.items():
        throughput(f"{Path(file).stem}, {count:,} samples", *deployed(SHARED / file, count), rounds)
    image_files()


def deployed(path: Path, count: int) -> tuple[gl.Session, Data]:
    """A model with a static batch size of 1. The labels are the places of its largest outputs."""
    s = gl.load(path)
    images = np.random.default_rng(0).random((32, *s.inputs[0].shape[1:]), np.float32) * 255
    images = images.astype(np.uint8).astype(s.inputs[0].dtype)
    labels = np.array([next(iter(s.run(image[None]).values())).argmax() for image in images])
    return s, partial(batches, images, labels, count, 1)


def png_batches(folder: str) -> Iterator[tuple]:
    files = sorted(Path(folder).glob("*/*.png"))
    for some in (files[start : start + 100] for start in range(0, len(files), 100)):
        pixels = np.stack([np.asarray(Image.open(file).convert("RGB")) for file in some])
        labels = np.array([int(file.parent.name) for file in some])
        yield pixels[..., ::-1].transpose(0, 3, 1, 2).astype(np.float32), labels


def image_files() -> None:
    s = gl.example()
    with TemporaryDirectory() as folder:
        for number, (image, label) in enumerate(zip(*gl.example_data(10_000), strict=True)):
            (subfolder := Path(folder, str(label))).mkdir(exist_ok=True)
            pixels = image[::-1].transpose(1, 2, 0).astype(np.uint8)
            Image.fromarray(pixels).save(subfolder / f"{number}.png")
        race(
            "evaluate, the example, 10,000 PNG files",
            lambda: s.copy().evaluate(folder).score,
            lambda: plain_accuracy(s.to_openvino(), png_batches(folder)),
            9,
        )


def impure_accuracy(outputs: dict[str, np.ndarray], labels: np.ndarray) -> float:
    """It names a function of this module, so `evaluate` calls it before the next batch is read."""
    return accuracy(outputs, labels)


def functions() -> None:
    """A metric function with a generator. The plain loop calls the same function."""
    s, images, labels = resnet()
    cases = {"ResNet-50, 500 samples": (s, partial(batches, images, labels, 500, 1), 3)}
    for size in (100, 25, 4, 1):
        data = partial(batches, *gl.example_data(1000), 20_000, size)
        cases[f"the example, 20,000 samples in batches of {size}"] = gl.example(), data, 9
    for file, (count, rounds) in DEPLOYED.items():
        cases[f"{Path(file).stem}, {count:,} samples"] = *deployed(SHARED / file, count), rounds
    for (label, case), metric in product(cases.items(), (accuracy, impure_accuracy)):
        throughput(f"{metric.__name__}(), {label}", *case, metric=metric)


def edited() -> None:
    """Two models, before and after the normalization is removed. The edited one needs converted inputs."""
    data = partial(batches, *gl.example_data(1000), 20_000, 25)
    cases = {"the example, 20,000 samples in batches of 25": (gl.example(), data)}
    cases[f"{Path(LANDMARKS).stem}, 10,000 samples"] = deployed(SHARED / LANDMARKS, 10_000)
    for label, (s, data) in cases.items():
        before, scope = s.to_openvino(), {}
        exec(s.normalizations[0].code(), scope)
        s.remove_normalization()
        plain = partial(plain_before_and_after, before, s.to_openvino(), scope["normalize"], data)
        for metric in (None, impure_accuracy):
            name = f"{metric.__name__}()" if metric else "accuracy"
            race(f"evaluate, two models, {name}, {label}", partial(evaluated, s, data, metric), plain, 7)


def plain_before_and_after(before: ov.Model, after: ov.Model, normalize: Callable, data: Data) -> float:
    old, new = (CORE.compile_model(model, "CPU", F32) for model in (before, after))
    old_total, new_total, samples = 0.0, 0.0, 0
    for images, labels in data():
        old_total += impure_accuracy({"output": old(images)[0]}, labels) * len(labels)
        new_total += impure_accuracy({"output": new(normalize(images))[0]}, labels) * len(labels)
        samples += len(labels)
    return new_total / samples


def plain_perplexity(model: ov.Model, tokens: np.ndarray) -> float:
    compiled, losses = CORE.compile_model(model, "CPU", F32), []
    for row in tokens:
        logits = compiled([row[None], np.ones_like(row[None])])[0][0, :-1]
        logits = logits - logits.max(1, keepdims=True)
        losses.append(np.log(np.exp(logits).sum(1)) - logits[np.arange(len(logits)), row[1:]])
    return float(np.exp(np.mean(losses)))


def plain_ablation(s: gl.Session, names: list[str], score: Callable[[ov.Model], float]) -> dict[str, float]:
    scores = {}
    for name in names:
        copy = s.copy()
        with suppress(gl.EditError):
            copy.remove(name)
            scores[name] = score(copy.to_openvino())
    return scores


def sweep(label: str, s: gl.Session, names: list[str], data: Data, rounds: int) -> None:
    def score(model: ov.Model) -> float:
        return plain_accuracy(model, data())

    sides = (lambda: dict(s.copy().ablate(names, data()))), lambda: plain_ablation(s, names, score)
    race(f"ablate, {len(names)} {label}", *sides, rounds)


def ablating() -> None:
    s = gl.example()
    names = [node.name for node in s.nodes if node.type not in ("Parameter", "Constant", "Result")]
    sweep(
        "nodes of the example, 2,000 samples",
        s,
        names,
        partial(batches, *gl.example_data(1000), 2000, 250),
        7,
    )
    s, images, labels = resnet()
    names = [node.name for node in s.find(type="Relu")]
    sweep("Relus of ResNet-50, 32 samples", s, names, partial(batches, images, labels, 32, 1), 2)
    s = gl.load(models.path("smollm"))
    tokens = np.random.default_rng(0).integers(1000, size=(8, 64))
    names = [block.name for block in s.blocks]
    race(
        f"ablate, {len(names)} layers of SmolLM2, 8 texts of 64 tokens",
        lambda: dict(s.copy().ablate(names, tokens, metric="perplexity", batch_size=1)),
        lambda: plain_ablation(s, names, partial(plain_perplexity, tokens=tokens)),
        2,
    )


def memory() -> None:
    s, data, peaks = gl.example(), gl.example_data(1000), []
    s.evaluate(batches(*data, 1000, 100))
    processes = [psutil.Process(), *psutil.Process().children()]

    def record(*_: object) -> None:
        peaks[-1] = max(peaks[-1], sum(process.memory_info().rss for process in processes))

    for count in (1000, 10_000, 100_000):
        peaks.append(0)
        s.evaluate(
            ((images.copy(), labels) for images, labels in batches(*data, count, 100)), progress=record
        )
    for count, peak in zip(("10,000", "100,000"), peaks[1:], strict=True):
        sizes = f"{peak / 1e6:.0f} MB | {peaks[0] / 1e6:.0f} MB | {peak / peaks[0]:.2f}"
        print(f"| memory, {count} samples against 1,000 | {sizes} | |", flush=True)


def main() -> None:
    print(HEADING)
    for part in (memory, evaluating, functions, edited, ablating):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()


if __name__ == "__main__":
    main()
