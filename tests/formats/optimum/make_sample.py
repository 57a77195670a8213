"""Writes `llama/`: a tiny Llama with seeded weights, exported by optimum-intel.

    python tests/formats/optimum/make_sample.py

optimum-intel needs other releases of OpenVINO and transformers than the tests, so run this in an environment
of its own. The sample is from optimum-intel 2.4.0 and OpenVINO 2026.4.1.
"""

import os
import string
import tempfile
from pathlib import Path

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import torch
import transformers
from optimum.exporters.openvino import main_export
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

TOKENS = ["<unk>", "<end>", "Ġ", *string.ascii_letters, "th", "the"]


def tokenizer():
    vocabulary = {token: number for number, token in enumerate(TOKENS)}
    letters = Tokenizer(models.BPE(vocabulary, [("t", "h"), ("th", "e")], unk_token="<unk>"))
    letters.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    letters.decoder = decoders.ByteLevel()
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=letters, unk_token="<unk>", eos_token="<end>", pad_token="<end>"
    )


def llama():
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=len(TOKENS),
        hidden_size=16,
        intermediate_size=32,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=16,
        num_hidden_layers=3,
        max_position_embeddings=64,
        initializer_range=0.4,
        bos_token_id=None,
        eos_token_id=1,
    )
    return transformers.LlamaForCausalLM(config)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as source:
        llama().save_pretrained(source)
        tokenizer().save_pretrained(source)
        folder = Path(__file__).with_name("llama")
        main_export(source, folder, task="text-generation-with-past", convert_tokenizer=True)
