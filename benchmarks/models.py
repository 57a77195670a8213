"""The large models that benchmarks and tests share, as FP16 IRs, each made on first use.

| Name | Model | Weights |
|---|---|---|
| resnet50 | microsoft/resnet-50, with its normalization baked in: it takes RGB from 0 to 255 | downloaded |
| vit | google/vit-base-patch16-224 | downloaded |
| bert | google-bert/bert-base-uncased | downloaded |
| smollm | HuggingFaceTB/SmolLM2-135M-Instruct | downloaded |
| thousand, llama126 | narrow Llamas of about 1,000 and 14,000 operators | seeded |
| kvcache | a narrow Llama of 24 layers that keeps its keys and values as state | seeded |
| unet | a U-Net of four levels | seeded |

`python -m benchmarks.models [NAME ...]` makes them ahead of time. Delete the folder `CACHE` to start afresh.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

NAMES = ("resnet50", "smollm", "thousand", "llama126", "unet", "kvcache", "vit", "bert")
# Raise the number when a model's definition changes, so that nobody goes on measuring the old one.
CACHE = user_cache_path("graphlab-benchmarks") / "1"


def path(name: str) -> Path:
    """The model's `.xml`. Any number of processes may ask at once: one converts, and the others wait."""
    if name not in NAMES:
        raise ValueError(f"There is no model {name!r}. The models are {', '.join(NAMES)}.")
    xml = CACHE / name / f"{name}.xml"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / f"{name}.lock"):
        if not xml.exists():
            with tempfile.TemporaryDirectory(dir=CACHE) as staging:
                # Another process converts, to keep torch and its memory out of the one that is measured.
                command = [sys.executable, "-m", "benchmarks.networks", name, Path(staging, name, xml.name)]
                done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
                if done.returncode:
                    raise RuntimeError(f"Making {name} failed:\n{done.stderr[-3000:]}")
                Path(staging, name).rename(xml.parent)
    return xml


def torch_module(name: str) -> tuple[Any, Any]:
    """The PyTorch module behind `path(name)`, in eval mode, and an example input: a tensor or a tuple."""
    from benchmarks.networks import build

    return build(name)


if __name__ == "__main__":
    import openvino as ov

    print("| Model | Operators | Weights, MB | File |\n|---|---|---|---|")
    for xml in map(path, sys.argv[1:] or NAMES):
        operators, size = len(ov.Core().read_model(xml).get_ops()), xml.with_suffix(".bin").stat().st_size
        print(f"| {xml.stem} | {operators:,} | {size / 1e6:.1f} | {xml} |", flush=True)
