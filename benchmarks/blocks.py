"""Finds the blocks of real models, and checks `remove` on a stateful language model against PyTorch.

    python -m benchmarks.blocks [CHECKPOINT EXPORT]

`CHECKPOINT` is a Llama for `transformers`, and `EXPORT` its folder from `optimum-cli export openvino`.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import openvino as ov

import graphlab as gl
from benchmarks import models

STEPS = 6


def find_blocks() -> None:
    print("| Model | Blocks | First | Finding, as a share of loading | Removing one |\n|---|---|---|---|---|")
    for name in ("resnet50", "vit", "bert", "smollm"):
        path, start = models.path(name), time.perf_counter()
        s = gl.load(path)
        loaded = time.perf_counter()
        blocks = s.blocks
        found = time.perf_counter()
        s.remove(blocks[1])
        shares = ((found - loaded) / (loaded - start), (time.perf_counter() - found) / (loaded - start))
        print(f"| {name} | {len(blocks)} | {blocks[0].name} | {shares[0]:.2f} | {shares[1]:.2f} |")


def largest_error(checkpoint: str, export: Path, removed: list[int]) -> tuple[float, int]:
    """The largest error of the logits while generating for two prompts, and the number of states left."""
    import torch
    from transformers import AutoModelForCausalLM

    module = AutoModelForCausalLM.from_pretrained(checkpoint, dtype=torch.float32)
    module.model.layers = torch.nn.ModuleList(
        layer for number, layer in enumerate(module.model.layers) if number not in removed
    )
    s = gl.load(export / "openvino_model.xml")
    s.remove([f"layers.{number}" for number in removed])
    with tempfile.TemporaryDirectory() as folder:
        s.export(Path(folder, "m.xml"))
        settings = {"INFERENCE_PRECISION_HINT": "f32", "KV_CACHE_PRECISION": "f32"}
        request = ov.Core().compile_model(Path(folder, "m.xml"), "CPU", settings).create_infer_request()
        tokens, past, error = np.random.default_rng(0).integers(100, size=(2, 5)), 0, 0.0
        for _ in range(STEPS):
            feed = {
                "input_ids": tokens[:, past:],
                "attention_mask": np.ones_like(tokens),
                "position_ids": np.tile(np.arange(past, tokens.shape[1]), (2, 1)),
                "beam_idx": np.arange(2, dtype=np.int32),
            }
            logits = request.infer(feed)[0][:, -1]
            with torch.no_grad():
                expected = module(torch.from_numpy(tokens), use_cache=False).logits[:, -1].numpy()
            error = max(error, float(np.abs(logits - expected).max()))
            tokens, past = np.c_[tokens, expected.argmax(-1)], tokens.shape[1]
        return error, len(request.query_state())


def remove_layers(checkpoint: str, export: Path) -> None:
    last = len(gl.load(export / "openvino_model.xml").blocks) - 1
    print("| Layers removed | Largest error of the logits | States left |\n|---|---|---|")
    for removed in ([0], [1], [last], [0, 1, last]):
        error, states = largest_error(checkpoint, export, removed)
        print(f"| {removed} | {error:.1e} | {states} |", flush=True)


if __name__ == "__main__":
    remove_layers(sys.argv[1], Path(sys.argv[2])) if sys.argv[1:] else find_blocks()
