"""openvino-genai generates from an edited folder that optimum-intel wrote.

openvino-genai brings its own release of OpenVINO, so `scripts/test` runs this file beside that release.
"""

import json
import warnings
from pathlib import Path

import pytest

import graphlab as gl

genai = pytest.importorskip("openvino_genai")

SAMPLE = Path(__file__).with_name("optimum") / "llama"
PROMPT, TOKENS = "the cat sat on the", 24


def drop_a_layer(s):
    s.remove(s.blocks[1])


def drop_the_first_and_last_layer(s):
    s.remove([s.blocks[0], s.blocks[2]])


def prune_the_mlp(s):
    s.prune(s.find(type="MatMul", scope="*up_proj"), 0.5)


def prune_heads(s):
    s.prune(s.find(type="MatMul", scope="*k_proj"), 0.5)


def all_together(s):
    drop_a_layer(s)
    prune_the_mlp(s)
    prune_heads(s)


def generated(folder, backend):
    # In full precision, which is also how graphlab runs a model.
    precision = {"INFERENCE_PRECISION_HINT": "f32", "KV_CACHE_PRECISION": "f32"}
    pipeline = genai.LLMPipeline(folder, "CPU", ATTENTION_BACKEND=backend, **precision)
    return pipeline.generate(PROMPT, max_new_tokens=TOKENS, do_sample=False)


@pytest.mark.parametrize(
    ("edit", "settings"),
    [
        (drop_a_layer, {"num_hidden_layers": 2}),
        (drop_the_first_and_last_layer, {"num_hidden_layers": 1}),
        (prune_the_mlp, {"intermediate_size": 16}),
        (prune_heads, {"num_attention_heads": 2, "num_key_value_heads": 1}),
        (all_together, {"num_hidden_layers": 2, "intermediate_size": 16, "num_key_value_heads": 1}),
    ],
)
def test_genai_generates_the_same_text_from_the_exported_folder(edit, settings, tmp_path):
    s = gl.load(SAMPLE)
    before = s.generate(PROMPT, max_new_tokens=TOKENS)
    edit(s)
    with warnings.catch_warnings(action="error", category=gl.GraphlabWarning):
        s.export(f"{tmp_path}/edited/")
    assert settings.items() <= json.loads((tmp_path / "edited" / "config.json").read_text()).items()

    after = s.generate(PROMPT, max_new_tokens=TOKENS)
    assert after != before and len(set(after)) > 3
    # PagedAttention, the default, rewrites the attention and the state by pattern. SDPA does not.
    assert [generated(tmp_path / "edited", backend) for backend in ("PA", "SDPA")] == [after, after]
