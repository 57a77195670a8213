"""Halving the channels of whole models: coverage, correctness and time, with Torch-Pruning beside it.

    python -m benchmarks.prune [architectures] [latency] [accuracy] [MODEL_FILE ...]

A model *passes* if it still runs, has lost a third of its parameters, and equals the original with the
removed channels zeroed (see `zeroed.py`). Torch-Pruning gets the PyTorch module that the IR was made from,
and passes if the result runs and has lost a third. It gets two tries: with whole heads, after which the
usual attributes of the attention modules are updated, and with no knowledge of heads. Times are processor
time for analysis, ranking and slicing, without loading, and the better of two rounds.
"""

import contextlib
import copy
import signal
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

import graphlab as gl
from benchmarks import architectures, models
from benchmarks.zeroed import worst_error
from graphlab.pruning.coupling import LAYER_TYPES

TOLERANCE = 1e-4
PATIENCE = 8
"""Seconds for each try of Torch-Pruning, which does not finish on some models."""
_QUERIES = ("query", "q_proj", "q_lin", "q", "qkv", "qkv_proj", "query_key_value", "Wqkv", "projection_query")
_KEYS = ("key", "k_proj", "k_lin", "k", "projection_key", "value", "v_proj", "v_lin", "v", "projection_value")
_HEAD_COUNTS = ("num_attention_heads", "num_heads", "n_heads", "num_key_value_heads")
_WIDTHS = ("all_head_size", "hidden_size", "embed_dim", "dim", "split_size")


def halve(s: gl.Session) -> Any:
    return s.prune([node for node in s.nodes if node.type in LAYER_TYPES], 0.5)


def exported(s: gl.Session) -> ov.Model:
    with tempfile.TemporaryDirectory() as folder:
        s.export(Path(folder, "model.xml"))
        return ov.Core().read_model(Path(folder, "model.xml"), config={"ENABLE_MMAP": False})


def random_inputs(model: ov.Model, *, pixels: bool) -> list[np.ndarray]:
    """Dynamic axes get other sizes than those with which graphlab follows the channels."""
    rng, arrays = np.random.default_rng(0), []
    for port in model.inputs:
        axes = list(port.partial_shape)
        free = [3, *[12 if len(axes) == 2 else 96] * (len(axes) - 1)]
        shape = [
            axis.get_length() if axis.is_static else size for axis, size in zip(axes, free, strict=False)
        ]
        values = (
            rng.integers(3, 100, shape)
            if pixels or port.element_type.is_integral()
            else rng.normal(size=shape)
        )
        arrays.append(values.astype(port.element_type.to_dtype()))
    return arrays


def ours(file: Path, *, pixels: bool = False) -> tuple[float, float, float, float]:
    """The shares of the parameters and of the weights' bytes that are left, the error, and the seconds."""
    s, seconds = gl.load(file), []
    original, size = exported(s), s.summary().weight_bytes
    for number in range(2):
        if number:
            s.undo()
        start = time.process_time()
        pruning = halve(s)
        seconds.append(time.process_time() - start)
    error = worst_error(original, exported(s), pruning.kept, random_inputs(original, pixels=pixels))
    before, after = pruning.parameters
    return after / before, s.summary().weight_bytes / size, error, min(seconds)


def torch_pruning(network: Any, x: Any, *, heads: bool) -> tuple[float, float]:
    """The share of the parameters that is left, and the seconds. Raises if the result does not run."""
    import torch
    import torch_pruning as tp

    network = copy.deepcopy(network)
    before, shape = sum(each.numel() for each in network.parameters()), network(x).shape
    linear = [each for each in network.modules() if isinstance(each, torch.nn.Linear)]
    last = [each for each in linear[-2:] if each.out_features == shape[-1]]
    counts, attention = {}, []
    for module in network.modules() if heads else ():
        children = dict(module.named_children())
        query = next(
            (children[name] for name in _QUERIES if isinstance(children.get(name), torch.nn.Linear)), None
        )
        owners = module, getattr(module, "config", None)
        count = next(
            (getattr(each, name) for each in owners for name in _HEAD_COUNTS if hasattr(each, name)), 0
        )
        if query is not None and isinstance(count, int) and count:
            counts[query] = count
            for layer in (children[name] for name in _KEYS if name in children):
                counts[layer] = max(1, count * layer.out_features // query.out_features)
            attention.append(module)
    start = time.process_time()
    tp.pruner.MetaPruner(
        network,
        x,
        tp.importance.GroupMagnitudeImportance(),
        pruning_ratio=0.5,
        ignored_layers=last,
        num_heads=counts,
        prune_num_heads=heads,
        prune_head_dims=not heads,
        head_pruning_ratio=0.5 * heads,
    ).step()
    seconds = time.process_time() - start
    for module in attention:
        for name in (*_HEAD_COUNTS, *_WIDTHS):
            if isinstance(value := getattr(module, name, None), int):
                setattr(module, name, max(1, value // 2))
    assert network(x).shape == shape
    return sum(each.numel() for each in network.parameters()) / before, seconds


def theirs(name: str) -> tuple[float, float] | None:
    network, x = architectures.module(name)

    def give_up(*_: Any) -> None:
        raise TimeoutError

    signal.signal(signal.SIGPROF, give_up)
    for heads in True, False:
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)
        try:
            with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
                result = min(torch_pruning(network, x, heads=heads) for _ in range(2))
                if result[0] <= 2 / 3:
                    return result
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def compare_architectures() -> None:
    print("| Architecture | Left | Error | ms | Torch-Pruning: left | ms |\n|---|---|---|---|---|---|")
    passed, both = 0, []
    for name in architectures.NAMES:
        (left, _, error, seconds), peer = ours(architectures.path(name)), theirs(name)
        passed += left <= 2 / 3 and error < TOLERANCE
        both += [(seconds, peer[1])] if peer else []
        cells = f"{peer[0]:.0%} | {1000 * peer[1]:.0f}" if peer else "fails | "
        print(f"| {name} | {left:.0%} | {error:.0e} | {1000 * seconds:.0f} | {cells} |", flush=True)
    total, peer_total = np.sum(both, 0)
    print(f"\nOf {len(architectures.NAMES)}, graphlab passes {passed} and Torch-Pruning {len(both)}.")
    ratio = statistics.median(first / second for first, second in both)
    print(f"On the latter: {total:.2f} s against {peer_total:.2f} s, and the median ratio is {ratio:.2f}.\n")


def compare_files(files: list[Path]) -> None:
    print("| File | Parameters left | Bytes left | Error | ms |\n|---|---|---|---|---|")
    for file in files:
        left, size, error, seconds = ours(file, pixels=True)
        print(f"| {file.name} | {left:.0%} | {size:.0%} | {error:.0e} | {1000 * seconds:.0f} |", flush=True)


def latency() -> None:
    s = gl.load(models.path("resnet50"))
    variants = [exported(s)]
    start = time.process_time()
    pruning = halve(s)
    print(f"ResNet-50, in {time.process_time() - start:.2f} s. {str(pruning).splitlines()[0]}")
    variants.append(exported(s))
    config = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    requests = [ov.Core().compile_model(each, "CPU", config).create_infer_request() for each in variants]
    x, times = np.random.default_rng(0).uniform(0, 255, (1, 3, 224, 224)).astype(np.float32), []
    for request in requests * 11:
        start = time.process_time()
        request.infer([x])
        times.append(1000 * (time.process_time() - start))
    whole, half = (min(times[number::2]) for number in range(2))
    print(f"Best of 11, one thread: {whole:.1f} ms, and {half:.1f} ms at half width ({whole / half:.1f}x).")
    with warnings.catch_warnings(action="ignore"):
        print(
            f"Torch-Pruning takes {torch_pruning(*models.torch_module('resnet50'), heads=False)[1]:.2f} s.\n"
        )


def accuracy() -> None:
    import torch

    images, labels = gl.example_data(1024)
    train_images, train_labels = gl.example_data(4096, seed=1)

    def score(s: gl.Session) -> str:
        logits = ov.Core().compile_model(exported(s), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(images)[0]
        return f"{np.mean(logits.argmax(1) == labels):.1%}"

    print("| Share kept | Ranked by | Parameters | Accuracy | After 300 steps |\n|---|---|---|---|---|")
    for share, inputs in [(1, None), *((s, x) for s in (0.75, 0.5) for x in (None, train_images[:256]))]:
        s = gl.example()
        s.cut(outputs=["logits"])
        pruning = s.prune(s.find(type="Convolution"), share, inputs=inputs)
        pruned, module = score(s), s.to_torch()
        optimizer = torch.optim.Adam(module.parameters(), 3e-3)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 300)
        for rows in np.random.default_rng(0).integers(len(train_images), size=(300, 32)):
            optimizer.zero_grad()
            logits = module(torch.from_numpy(train_images[rows]))
            torch.nn.functional.cross_entropy(logits, torch.from_numpy(train_labels[rows])).backward()
            optimizer.step()
            schedule.step()
        s.load_weights(module)
        ranking = "weights" if inputs is None else "inputs"
        print(f"| {share} | {ranking} | {pruning.parameters[1]:,} | {pruned} | {score(s)} |", flush=True)


if __name__ == "__main__":
    parts = {"architectures": compare_architectures, "latency": latency, "accuracy": accuracy}
    for part in [each for each in sys.argv[1:] if each in parts] if sys.argv[1:] else parts:
        parts[part]()
    if paths := [Path(each) for each in sys.argv[1:] if each not in parts]:
        compare_files(paths)
