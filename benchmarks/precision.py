"""Finding and mending the layer that hurts a quantized model. Name parts to run only those.

ranking: in each of 20 seeded trials on two real networks, one layer is ruined: by a quantizer's range that is
100 times too wide, or by making one of its active input channels 1,000 times larger, and its weights smaller
to match. NNCF's overflow fix is on for all layers, since a CPU without VNNI otherwise ruins some by itself.
The inputs are the example's images, resized. SampLeNet is tried with the normalization that it was trained
with, and also without. Then its outputs are 40 times too large, and the intact model is nearly as bad as a
ruined one. The table has the SQNR of plain OpenVINO against the float model. A layer counts as mended if
returning it to float brings that to within 3 dB of the model that was not ruined.

control: on the example model with one such channel, our ranking and repair beside
`nncf.quantize_with_accuracy_control`. Both get the same data, and may lose 1% of accuracy. The scores are
those of plain OpenVINO on other images, and each time is the better of two rounds.

llm: the size and perplexity of SmolLM2 with compressed weights, beside `nncf.compress_weights` alone.

overflow: the linear layers of flan-t5-base's encoder whose values do not fit in FP16, beside PyTorch's
values. Then all nodes that overflow are set to FP32 with their consumers, and the file's marks are counted.
"""

import contextlib
import io
import logging
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

import graphlab as gl  # isort: skip  It turns off the telemetry of the next two.
import nncf
import openvino as ov

from benchmarks import models
from graphlab.precision.stored import quantized_layers

SHARED = Path(__file__).resolve().parents[2] / "shared" / "models" / "opens"
# SampLeNet's mean and std are in Open Model Zoo's tools/accuracy_checker/sample/sample_config.yml.
NETWORKS = {
    "landmarks": ("landmarks-regression-retail-0009.v11-fp32.xml", 0, 1),
    "SampLeNet": ("SampLeNet.v10.xml", (125.307, 122.961, 113.8575), (51.5865, 50.847, 51.255)),
    "SampLeNet, not normalized": ("SampLeNet.v10.xml", 0, 1),
}
TEXT = (
    "The capital of France is Paris, and the river that flows through the city is the Seine. Every spring, "
    "many visitors walk along its banks, buy old books, and watch the boats pass under the bridges."
)
CORE = ov.Core()
F32 = {"INFERENCE_PRECISION_HINT": "f32"}
FP32_MARKS = {"precise_0", "DisablePrecisionConversion_0"}
OVERFLOW_FIX = nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.ENABLE)


def quiet() -> contextlib.AbstractContextManager:
    """NNCF prints progress bars."""
    return contextlib.redirect_stdout(io.StringIO())


def to_float(s: gl.Session, layer: gl.Node | str) -> None:
    s.set_precision(layer, "f32")


def enlarge_a_channel(s: gl.Session, layer: str, images: np.ndarray, random: np.random.Generator) -> None:
    """The float model computes the same afterwards."""
    data, weights = s[layer].inputs
    scale = np.ones((1, data.shape[1], *[1] * (len(data.shape) - 2)), np.float32)
    (values,) = s.run(images[:1], tensors=[data]).values()
    peaks = np.abs(values).reshape(data.shape[1], -1).max(axis=1)
    scale[0, random.choice(np.flatnonzero(peaks > peaks.max() / 2))] = 1000
    s.insert(data, "Multiply", scale, before=layer)
    s.connect(weights.value / (scale if s[layer].attrs.get("transpose_b", True) else scale.T), layer, 1)


def widen_a_range(s: gl.Session, layer: str) -> None:
    quantizer = s[layer].inputs[0].node
    while quantizer.type != "FakeQuantize":
        quantizer = quantizer.inputs[0].node
    for port in range(1, 5):
        s.connect(quantizer.inputs[port].value * 100, quantizer, port)


def outputs(s: gl.Session, images: np.ndarray) -> np.ndarray:
    compiled = CORE.compile_model(s.to_openvino(), "CPU", F32)
    return np.concatenate([compiled(image[None])[0] for image in images]).astype(float)


def sqnr(s: gl.Session, images: np.ndarray, reference: np.ndarray) -> float:
    return float(10 * np.log10(np.sum(reference**2) / np.sum((outputs(s, images) - reference) ** 2)))


def ranking() -> None:
    print("| Network | Layers | Ranked first | Mended | Median SQNR: intact, ruined, mended |")
    print("|---|---|---|---|---|")
    for name, (file, mean, std) in NETWORKS.items():
        original = gl.load(ov.Core().read_model(SHARED / file))
        size = original.inputs[0].shape[:1:-1]
        pixels = gl.example_data(16)[0].transpose(0, 2, 3, 1).astype(np.uint8)
        images = np.stack([np.asarray(Image.fromarray(each).resize(size)) for each in pixels])
        images = ((images.astype(float) - mean) / std).transpose(0, 3, 1, 2).astype(np.float32)
        reference = outputs(original, images)
        (intact := original.copy()).quantize(images, advanced_parameters=OVERFLOW_FIX)
        layers, expected, trials = quantized_layers(intact._graph), sqnr(intact, images, reference), []
        for seed in range(20):
            random = np.random.default_rng(seed)
            layer = str(random.choice([each for each in layers if original[each].type != "GroupConvolution"]))
            if seed % 2:
                widen_a_range(s := intact.copy(), layer)
            else:
                enlarge_a_channel(s := original.copy(), layer, images, random)
                s.quantize(images, advanced_parameters=OVERFLOW_FIX)
            ranked, before = s.ablate(layers, images, edit=to_float), sqnr(s, images, reference)
            to_float(s, layer)
            score = sqnr(s, images, reference)
            trials.append((next(iter(ranked)) == layer, score > expected - 3, before, score))
        first, mended, ruined, after = np.array(trials).T
        scores = f"{expected:.0f}, {np.median(ruined):.0f}, {np.median(after):.0f} dB"
        print(
            f"| {name} | {len(layers)} | {first.sum():.0f} of 20 | {mended.sum():.0f} of 20 | {scores} |",
            flush=True,
        )


def accuracy(model: ov.Model | ov.CompiledModel, images: np.ndarray, labels: np.ndarray) -> float:
    if isinstance(model, ov.Model):
        model = CORE.compile_model(model, "CPU", F32)
    return float((model(images)[0].argmax(1) == labels).mean())


def control() -> None:
    (images, labels), test = gl.example_data(300), gl.example_data(2000, seed=1)
    enlarge_a_channel(source := gl.example(), "conv4", images, np.random.default_rng(0))

    def ours() -> ov.Model:
        s = gl.load(source.to_openvino())
        s.quantize(images)
        scores = s.evaluate(images, labels)
        wanted, score = scores["original"].score - 0.01, scores.score
        for layer in s.ablate(quantized_layers(s._graph), images, edit=to_float) if score < wanted else ():
            to_float(s, layer)
            if s.evaluate(images, labels).score >= wanted:
                break
        return s.to_openvino()

    def peer() -> ov.Model:
        def validate(model: ov.CompiledModel, items: list) -> float:
            return accuracy(model, *map(np.concatenate, zip(*items, strict=True)))

        data = nncf.Dataset(list(zip(images[:, None], labels[:, None], strict=True)), lambda item: item[0])
        return nncf.quantize_with_accuracy_control(source.to_openvino(), data, data, validate, max_drop=0.01)

    print(f"\n| Float: {accuracy(source.to_openvino(), *test):.1%} | Accuracy | Layers in float | Time |")
    print("|---|---|---|---|")
    rounds: dict[str, list[tuple[float, ov.Model]]] = {"graphlab": [], "NNCF": []}
    for label, repair in [("graphlab", ours), ("NNCF", peer)] * 2:
        start = time.perf_counter()
        with quiet():
            model = repair()
        rounds[label].append((time.perf_counter() - start, model))
    for label, results in rounds.items():
        seconds, model = min(results, key=lambda result: result[0])
        in_float = 5 - len(quantized_layers(gl.load(model)._graph))
        print(f"| {label} | {accuracy(model, *test):.1%} | {in_float} of 5 | {seconds:.1f} s |", flush=True)


def llm() -> None:
    from tokenizers import Tokenizer

    ids = np.array([Tokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct").encode(TEXT).ids])

    def measure(model: ov.Model) -> str:
        exact = F32 | {"DYNAMIC_QUANTIZATION_GROUP_SIZE": "0"}
        logits = CORE.compile_model(model, "CPU", exact)([ids, np.ones_like(ids)])[0][0, :-1].astype(float)
        loss = np.log(np.exp(logits).sum(1)) - logits[np.arange(len(logits)), ids[0, 1:]]
        with tempfile.TemporaryDirectory() as folder:
            ov.save_model(model, Path(folder, "m.xml"), compress_to_fp16=False)
            return f"{Path(folder, 'm.bin').stat().st_size / 1e6:.1f} MB, {np.exp(loss.mean()):.3f}"

    s = gl.load(models.path("smollm"))
    print(f"\n| FP16: {measure(s.to_openvino())} | graphlab: size, perplexity | NNCF alone |\n|---|---|---|")
    for precision, options in ("int8", {}), ("int4", {"group_size": 64}):
        with quiet():
            s.set_precision(s.find(type="MatMul"), precision, **options)
            ours = s.to_openvino()
            s.undo()
            mode = nncf.CompressWeightsMode(f"{precision}_asym")
            alone = nncf.compress_weights(
                s.to_openvino(), mode=mode, **options, **({"all_layers": True} if options else {})
            )
        print(f"| {precision} | {measure(ours)} | {measure(alone)} |", flush=True)


def overflow() -> None:
    import torch
    from transformers import AutoTokenizer, T5EncoderModel

    name = "google/flan-t5-base"
    ids = AutoTokenizer.from_pretrained(name)(f"Translate to German: {TEXT}", return_tensors="pt").input_ids
    module = T5EncoderModel.from_pretrained(name, return_dict=False).eval()
    s = gl.load(module, example_input=ids)
    found = s.statistics(ids.numpy())
    ours = {n.scope: max(found[n].max, -found[n].min) for n in found.overflow if "aten::linear" in n.name}

    theirs: dict[str, float] = {}
    for path, layer in module.named_modules():
        if isinstance(layer, torch.nn.Linear):
            layer.register_forward_hook(
                lambda _, __, y, path=path: theirs.update({path: y.abs().max().item()})
            )
    with torch.no_grad():
        module(ids)
    print("\n| Linear layer that overflows | graphlab | PyTorch |\n|---|---|---|")
    for path, largest in theirs.items():
        if path in ours or largest > 65_504:
            print(f"| {path} | {ours.get(path, np.nan):,.0f} | {largest:,.0f} |")

    consumers = [consumer for node in found.overflow for consumer in node.outputs[0].consumers]
    before, wanted = outputs(s, ids.numpy()), {node.name for node in found.overflow + consumers}
    s.set_precision(found.overflow + consumers, "f32")
    with tempfile.TemporaryDirectory() as folder:
        s.export(xml := Path(folder, "t5.xml"))
        model = CORE.read_model(xml, config={"ENABLE_MMAP": False})
        marked = {op.get_friendly_name() for op in model.get_ops() if FP32_MARKS & set(op.get_rt_info())}
        equal = np.array_equal(before, CORE.compile_model(model, "CPU", F32)(ids.numpy())[0])
    print(
        f"\n{len(found.overflow)} of {len(found)} nodes overflow, and with their consumers they are "
        f"{len(wanted)}. The file marks {len(marked & wanted)} of them, and {len(marked - wanted)} others. "
        f"Its outputs are {'the same' if equal else 'different'}."
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", gl.GraphlabWarning)
    nncf.set_log_level(logging.ERROR)
    for part in ranking, control, llm, overflow:
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
