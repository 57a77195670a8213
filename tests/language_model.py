"""A model folder that is quick to make and to run."""

import json

import numpy as np
import openvino as ov
import openvino.opset13 as ops
from tokenizers import Tokenizer, models, pre_tokenizers


def write_small_language_model(folder, layers=4, width=16, inner=32):
    """A folder with SmolLM2's layer names, random weights, no attention, and a token for each byte."""
    rng = np.random.default_rng(0)

    def weight(*shape):
        return ops.constant(rng.normal(0, 0.3, shape).astype(np.float32))

    def named(scope, node):
        node.set_friendly_name(f"__module.{scope}/aten::op/{node.get_type_name()}")
        return node

    def linear(scope, x, *shape):
        return named(scope, ops.matmul(x, weight(*shape), False, True))

    ids = ops.parameter([-1, -1], np.int64, name="input_ids")
    x = named("model.embed_tokens", ops.gather(weight(256, width), ids, 0))
    for layer in (f"model.layers.{number}" for number in range(layers)):
        gate = named(f"{layer}.mlp.act_fn", ops.swish(linear(f"{layer}.mlp.gate_proj", x, inner, width)))
        product = named(f"{layer}.mlp", gate * linear(f"{layer}.mlp.up_proj", x, inner, width))
        x = named(layer, x + linear(f"{layer}.mlp.down_proj", product, width, inner))
    model = ov.Model([linear("lm_head", x, 256, width)], [ids])
    model.output(0).set_names({"logits"})
    ov.save_model(model, folder / "openvino_model.xml")
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({letter: number for number, letter in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel()
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {"model_type": "llama", "num_hidden_layers": layers, "intermediate_size": inner}
    (folder / "config.json").write_text(json.dumps(config | {"hidden_size": width}))
