"""Small versions of architectures from `transformers`, with seeded random weights, as FP16 IRs.

`python -m benchmarks.architectures` converts them ahead of time.
"""

from pathlib import Path
from typing import Any

from benchmarks.models import CACHE

_ENCODER = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 256}
_VIT = {**_ENCODER, "image_size": 64, "patch_size": 16}
_TEXT = {**_ENCODER, "vocab_size": 100, "max_position_embeddings": 32, "pad_token_id": 0}
_LLAMA = {**_TEXT, "num_key_value_heads": 2, "head_dim": 16}
_STAGES = {"hidden_sizes": [32, 64, 96, 128], "depths": [1, 1, 2, 1]}
_PYRAMID = {**_STAGES, "num_attention_heads": [2, 2, 4, 4], "image_size": 64}

IMAGE: dict[str, dict[str, Any]] = {
    "resnet": {**_STAGES, "embedding_size": 32},
    "regnet": {**_STAGES, "groups_width": 8},
    "convnext": _STAGES,
    "convnextv2": _STAGES,
    "mobilenet_v1": {"depth_multiplier": 0.25},
    "mobilenet_v2": {"depth_multiplier": 0.35},
    "efficientnet": {"width_coefficient": 0.5, "depth_coefficient": 0.4, "hidden_dim": 640, "image_size": 64},
    "bit": {"hidden_sizes": [64, 128], "depths": [1, 2], "embedding_size": 32, "num_groups": 4},
    "hgnet_v2": {"stage_out_channels": [32, 64, 96, 128], "stage_in_channels": [48, 32, 64, 96], **_STAGES},
    "poolformer": _STAGES,
    "focalnet": {"embed_dim": 16, "depths": [1, 1, 1, 1], "image_size": 64},
    "swiftformer": {"depths": [1, 1, 2, 1], "embed_dims": [32, 48, 64, 96]},
    "mobilevit": {"hidden_sizes": [32, 48, 64], "neck_hidden_sizes": [16, 16, 24, 32, 48, 64, 128]},
    "mobilevitv2": {"width_multiplier": 0.25, "n_attn_blocks": [1, 1, 1]},
    "levit": {"image_size": 64, "hidden_sizes": [64, 96, 128], "depths": [1, 1, 1]},
    "cvt": {"embed_dim": [32, 64, 96], "num_heads": [2, 2, 4], "depth": [1, 2, 3]},
    "segformer": _PYRAMID,
    "pvt": _PYRAMID,
    "swin": {"image_size": 64, "embed_dim": 32, "depths": [2, 2], "num_heads": [2, 4], "window_size": 4},
    "vit": _VIT,
    "deit": _VIT,
    "beit": {**_VIT, "use_relative_position_bias": True},
    "dinov2": _VIT,
}
ENCODERS: dict[str, dict[str, Any]] = {
    "bert": _TEXT,
    "roberta": _TEXT,
    "distilbert": {"vocab_size": 100, "dim": 64, "n_layers": 2, "n_heads": 4, "hidden_dim": 256},
    "albert": {**_TEXT, "embedding_size": 32},
    "electra": {**_TEXT, "embedding_size": 32},
    "mpnet": _TEXT,
    "modernbert": _TEXT,
}
DECODERS: dict[str, dict[str, Any]] = {
    "gpt2": {"vocab_size": 100, "n_embd": 64, "n_layer": 2, "n_head": 4, "n_positions": 32},
    "gpt_neox": _TEXT,
    "opt": {**_TEXT, "ffn_dim": 256, "word_embed_proj_dim": 64},
    "bloom": {"vocab_size": 100, "hidden_size": 64, "n_layer": 2, "n_head": 4},
    "llama": _LLAMA,
    "qwen3": _LLAMA,
    "gemma": {**_LLAMA, "num_key_value_heads": 1},
    "phi": _TEXT,
    "phi3": _LLAMA,
    "starcoder2": _LLAMA,
}
NAMES = (*IMAGE, *ENCODERS, *DECODERS)


def module(name: str) -> tuple[Any, Any]:
    """The PyTorch module, which returns its logits, and an example input."""
    import torch
    import transformers

    class Logits(torch.nn.Module):
        def __init__(self, model: Any) -> None:
            super().__init__()
            self.model = model

        def forward(self, x: Any) -> Any:
            return self.model(x).logits

    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(name, **(IMAGE | ENCODERS | DECODERS)[name])
    config.use_cache, config.num_labels = False, 10
    if name in IMAGE:
        config.architectures = [type(config).__name__.replace("Config", "ForImageClassification")]
        model, x = transformers.AutoModelForImageClassification.from_config(config), torch.randn(2, 3, 64, 64)
    else:
        auto = "AutoModelForSequenceClassification" if name in ENCODERS else "AutoModelForCausalLM"
        model, x = getattr(transformers, auto).from_config(config), torch.randint(3, 100, (2, 12))
    if name == "efficientnet":
        # Its own pooling has a window larger than the image, which OpenVINO rejects.
        model.efficientnet.pooler = torch.nn.AdaptiveAvgPool2d(1)
    # Fresh biases are 0 and fresh scales are equal, which would hide a slice of the wrong channels.
    with torch.no_grad():
        for weight in model.parameters():
            if weight.squeeze().ndim > 1:
                weight.normal_(0, weight[0].numel() ** -0.5)
            else:
                weight.uniform_(0.5, 1.0).mul_(torch.randn_like(weight).sign())
    return Logits(model).eval(), x


def path(name: str) -> Path:
    """The model's `.xml`, converted on first use."""
    import openvino as ov

    xml = CACHE / "architectures" / f"{name}.xml"
    if not xml.exists():
        network, x = module(name)
        shape = [-1, *x.shape[1:]] if name in IMAGE else [-1, -1]
        xml.parent.mkdir(parents=True, exist_ok=True)
        network.requires_grad_(False)(x)  # LeViT fills a cache in its first call.
        ov.save_model(ov.convert_model(network, example_input=x, input=[shape]), xml)
    return xml


if __name__ == "__main__":
    for each in NAMES:
        print(path(each), flush=True)
