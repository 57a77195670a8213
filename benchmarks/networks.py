"""The PyTorch side of `benchmarks.models`. `python -m benchmarks.networks NAME OUT.xml` converts one."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn


class ImageClassifier(nn.Module):
    def __init__(self, repository: str, *, normalize: bool, **options: Any) -> None:
        from transformers import AutoModelForImageClassification

        super().__init__()
        self.model = AutoModelForImageClassification.from_pretrained(repository, **options)
        self.normalize = normalize
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1) * 255)
        self.register_buffer("std", torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1) * 255)

    def forward(self, image: Tensor) -> Tensor:
        return self.model((image - self.mean) / self.std if self.normalize else image).logits


class TextModel(nn.Module):
    """A transformer's first output, as a plain tensor."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask, use_cache=False)[0]


class CachedTextModel(nn.Module):
    """Takes each layer's past keys and values, and returns them, grown, after the logits."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor, attention_mask: Tensor, position_ids: Tensor, past: tuple) -> tuple:
        from transformers import DynamicCache

        cache = DynamicCache(list(zip(past[::2], past[1::2], strict=True)))
        logits = self.model(input_ids, attention_mask, position_ids, past_key_values=cache).logits
        return logits, *(tensor for layer in cache.layers for tensor in (layer.keys, layer.values))


class UNet(nn.Module):
    def __init__(self, widths: tuple[int, ...] = (16, 32, 64, 128)) -> None:
        super().__init__()
        self.down = nn.ModuleList(map(self.block, (3, *widths), widths))
        self.bottom = self.block(widths[-1], 2 * widths[-1])
        self.grow = nn.ModuleList(nn.ConvTranspose2d(2 * width, width, 2, 2) for width in reversed(widths))
        self.up = nn.ModuleList(self.block(2 * width, width) for width in reversed(widths))
        self.head = nn.Conv2d(widths[0], 2, 1)

    @staticmethod
    def block(before: int, after: int) -> nn.Module:
        return nn.Sequential(
            *(nn.Conv2d(before, after, 3, padding=1), nn.BatchNorm2d(after), nn.ReLU()),
            *(nn.Conv2d(after, after, 3, padding=1), nn.BatchNorm2d(after), nn.ReLU()),
        )

    def forward(self, image: Tensor) -> Tensor:
        x, skips = image, []
        for down in self.down:
            skips.append(down(x))
            x = nn.functional.max_pool2d(skips[-1], 2)
        x = self.bottom(x)
        for grow, up in zip(self.grow, self.up, strict=True):
            x = up(torch.cat([skips.pop(), grow(x)], 1))
        return self.head(x)


def _llama(layers: int) -> nn.Module:
    from transformers import LlamaConfig, LlamaForCausalLM

    sizes = {"vocab_size": 1000, "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": layers}
    return LlamaForCausalLM(LlamaConfig(**sizes, num_attention_heads=4, num_key_value_heads=2))


def _pretrained(kind: str, repository: str) -> nn.Module:
    import transformers

    return getattr(transformers, kind).from_pretrained(repository, dtype=torch.float32)


def _tokens() -> tuple[Tensor, Tensor]:
    return torch.randint(1000, (1, 16)), torch.ones(1, 16, dtype=torch.int64)


def _tokens_after_past(layers: int) -> tuple:
    past = tuple(torch.randn(1, 2, 4, 8) for _ in range(2 * layers))
    return torch.randint(1000, (1, 3)), torch.ones(1, 7, dtype=torch.int64), torch.arange(4, 7)[None], past


_RECIPES: dict[str, Callable[[], tuple[nn.Module, Any]]] = {
    "resnet50": lambda: (
        ImageClassifier("microsoft/resnet-50", normalize=True),
        torch.rand(1, 3, 224, 224) * 255,
    ),
    "vit": lambda: (
        ImageClassifier("google/vit-base-patch16-224", normalize=False),
        torch.randn(1, 3, 224, 224),
    ),
    "bert": lambda: (TextModel(_pretrained("AutoModel", "google-bert/bert-base-uncased")), _tokens()),
    "smollm": lambda: (
        TextModel(_pretrained("AutoModelForCausalLM", "HuggingFaceTB/SmolLM2-135M-Instruct")),
        _tokens(),
    ),
    "thousand": lambda: (TextModel(_llama(8)), _tokens()),
    "llama126": lambda: (TextModel(_llama(126)), _tokens()),
    "kvcache": lambda: (CachedTextModel(_llama(24)), _tokens_after_past(24)),
    "unet": lambda: (UNet(), torch.randn(1, 3, 128, 128)),
}


def build(name: str) -> tuple[nn.Module, Any]:
    """The same module and example input on every call."""
    with torch.random.fork_rng():
        torch.manual_seed(0)
        module, example = _RECIPES[name]()
    return module.eval(), example


def _keep_past_as_state(model: Any) -> None:
    from openvino import PartialShape, passes

    pairs = {}
    for index, (past, present) in enumerate(zip(model.inputs[3:], model.outputs[1:], strict=True)):
        name = f"{index // 2}.{('key', 'value')[index % 2]}"
        past.node.set_partial_shape(PartialShape([1, 2, -1, 8]))
        past.tensor.set_names({f"past.{name}"})
        present.tensor.set_names({f"present.{name}"})
        pairs[f"past.{name}"] = f"present.{name}"
    model.validate_nodes_and_infer_types()
    manager = passes.Manager()
    manager.register_pass(passes.MakeStateful(pairs))
    manager.run_passes(model)


def convert(name: str, xml: Path) -> None:
    """Writes an FP16 IR. Picture models get the example's shape; text models take any length."""
    import openvino as ov

    module, example = build(name)
    shape = list(example.shape) if isinstance(example, Tensor) else None
    with torch.no_grad():
        model = ov.convert_model(module, example_input=example, input=shape)
    if name == "kvcache":
        _keep_past_as_state(model)
    model.set_friendly_name(name)
    model.output(0).tensor.set_names({"last_hidden_state" if name == "bert" else "logits"})
    xml.parent.mkdir(parents=True, exist_ok=True)
    ov.save_model(model, xml, compress_to_fp16=True)


if __name__ == "__main__":
    convert(sys.argv[1], Path(sys.argv[2]))
