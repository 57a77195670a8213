"""Edits a model folder, and checks the result's text against openvino-genai's.

    python -m benchmarks.folders FOLDER PYTHON

FOLDER is from `optimum-cli export openvino`, for a model with Llama's layer names. PYTHON is the interpreter
of an environment with openvino-genai, which pins its own release of OpenVINO.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import graphlab as gl

PROMPT, TOKENS = "The capital of France is", 24
TEXTS = ["Paris is the capital of France, and lies on the Seine.", "Water boils at 100 degrees Celsius."]
GENAI = """
import json, sys, openvino_genai
exact = {"INFERENCE_PRECISION_HINT": "f32", "KV_CACHE_PRECISION": "f32"}
greedy = {"do_sample": False, "apply_chat_template": False}
pipeline = openvino_genai.LLMPipeline(sys.argv[1], "CPU", **exact)
text = pipeline.generate(sys.argv[2], max_new_tokens=int(sys.argv[3]), **greedy)
print(json.dumps(str(text)))
"""


def check(s: gl.Session, title: str, python: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        s.export(folder)
        config = json.loads(Path(folder, "config.json").read_text())
        command = [python, "-I", "-c", GENAI, folder, PROMPT, str(TOKENS)]
        theirs = json.loads(
            subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1]
        )
    start = time.perf_counter()
    ours = s.generate(PROMPT, max_new_tokens=TOKENS)
    sizes = ("num_hidden_layers", "intermediate_size", "num_attention_heads", "num_key_value_heads")
    print(f"{title}: {', '.join(f'{key} {config.get(key)}' for key in sizes)}")
    print(f"  graphlab        {ours!r} ({time.perf_counter() - start:.1f} s, with compiling)")
    print(f"  openvino-genai  {theirs!r}", flush=True)
    return ours == theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("python")
    arguments = parser.parse_args()
    s = gl.load(arguments.folder)
    s.remove(s.blocks[len(s.blocks) // 2 :][:2])
    s.prune(s.find(type="MatMul", scope="*up_proj"), 0.75, inputs=TEXTS)
    same = check(s, "Two layers removed, MLPs pruned", arguments.python)
    s.prune(s.find(type="MatMul", scope="*k_proj"), 2 / 3)
    same &= check(s, "Heads pruned too", arguments.python)
    raise SystemExit(not same)


if __name__ == "__main__":
    main()
