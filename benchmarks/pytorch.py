"""The module from `to_torch()` against the PyTorch module that the IR was made from.

Both are in eval mode, so neither has dropout, and run on the same input with one thread. A forward pass
runs without gradients. A training step is a forward pass, a backward pass and an SGD update. The two take
turns, after one run each to warm up, and the table gives the least CPU time of five. The target is a ratio
of at most 1.15.

ResNet-50 has an advantage: the converter folded its batch normalizations into the convolutions.
"""

import os
import time
from collections.abc import Callable

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import torch

import graphlab as gl
from benchmarks import models

ROUNDS = 5


def forward(module: torch.nn.Module, inputs: tuple) -> Callable[[], object]:
    return torch.no_grad()(lambda: module(*inputs))


def training_step(module: torch.nn.Module, inputs: tuple) -> Callable[[], object]:
    optimizer = torch.optim.SGD(module.parameters(), lr=1e-6)

    def step() -> None:
        optimizer.zero_grad()
        module(*inputs).square().mean().backward()
        optimizer.step()

    return step


def best_times(*runs: Callable[[], object]) -> list[float]:
    times: list[list[float]] = [[] for _ in runs]
    for _ in range(ROUNDS + 1):
        for run, taken in zip(runs, times, strict=True):
            start = time.process_time()
            run()
            taken.append(time.process_time() - start)
    return [min(taken[1:]) for taken in times]


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    examples = {
        "resnet50": (torch.rand(2, 3, 224, 224) * 255,),
        "bert": (torch.randint(1000, 20_000, (2, 64)), torch.ones(2, 64, dtype=torch.int64)),
    }
    print("| Model | Input | What | Original, ms | `to_torch()`, ms | Ratio |\n|---|---|---|---|---|---|")
    for name, inputs in examples.items():
        modules = models.torch_module(name)[0], gl.load(models.path(name)).to_torch().eval()
        for title, prepare in (("forward pass", forward), ("training step", training_step)):
            theirs, ours = best_times(*(prepare(module, inputs) for module in modules))
            times = f"{theirs * 1e3:.0f} | {ours * 1e3:.0f}"
            shape = " x ".join(map(str, inputs[0].shape))
            print(
                f"| {name} | {shape} | {title} | {times} | {ours / theirs:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
