"""Model folders. The model is a small Llama, laid out as optimum-intel writes it."""

import json
import shutil
import warnings
import zipfile

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

import graphlab as gl
from graphlab.runtime.text.generate import predicts_next_token

VOCABULARY, HIDDEN, HEADS, KV_HEADS, HEAD_DIM, MLP, LAYERS = 50, 16, 4, 2, 4, 24, 3
PROMPT, TOKENS = "w5 w9 w3 w7", [5, 9, 3, 7]
CONFIG = {
    "model_type": "llama",
    "vocab_size": VOCABULARY,
    "hidden_size": HIDDEN,
    "intermediate_size": MLP,
    "num_attention_heads": HEADS,
    "num_key_value_heads": KV_HEADS,
    "num_hidden_layers": LAYERS,
    "hidden_act": "silu",
    "max_position_embeddings": 64,
}
LAYER_TYPES = ["full_attention", "sliding_attention", "chunked_attention"]


def llama(layers=LAYERS):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    settings = CONFIG | {"num_hidden_layers": layers, "initializer_range": 0.4, "eos_token_id": None}
    return transformers.LlamaForCausalLM(transformers.LlamaConfig(**settings)).eval()


def write_tokenizer(folder):
    tokenizer = Tokenizer(models.WordLevel({f"w{n}": n for n in range(VOCABULARY)}, unk_token="w0"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.enable_padding(length=20)
    tokenizer.enable_truncation(2)
    tokenizer.save(str(folder / "tokenizer.json"))


def words(ids):
    return " ".join(f"w{n}" for n in ids)


def continuation(module, count):
    import torch

    ids = module.generate(torch.tensor([TOKENS]), max_new_tokens=count, do_sample=False)
    return ids[0, len(TOKENS) :].tolist()


@pytest.fixture(scope="module")
def module():
    return llama()


@pytest.fixture(scope="module")
def written(module, tmp_path_factory):
    import torch

    class Logits(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model, self.lm_head = module.model, module.lm_head

        def forward(self, input_ids, attention_mask):
            return self.lm_head(self.model(input_ids, attention_mask, use_cache=False).last_hidden_state)

    folder, ids = tmp_path_factory.mktemp("llama"), torch.tensor([[*TOKENS, 1], [*TOKENS, 2]])
    with warnings.catch_warnings(action="ignore"):
        model = ov.convert_model(Logits().eval(), example_input=(ids, (ids != 1).long()))
    model.output(0).set_names({"logits"})
    ov.save_model(model, folder / "openvino_model.xml", compress_to_fp16=False)
    for name in ("openvino_tokenizer.xml", "openvino_detokenizer.xml"):
        gl.example().export(folder / name)
    (folder / "config.json").write_text(json.dumps(CONFIG | {"layer_types": LAYER_TYPES}))
    (folder / "generation_config.json").write_text("{}")
    write_tokenizer(folder)
    return folder


@pytest.fixture
def folder(written, tmp_path):
    return shutil.copytree(written, tmp_path / "llama")


def content(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def exported_config(s, folder):
    """Fails on any warning."""
    with warnings.catch_warnings(action="error", category=gl.GraphlabWarning):
        s.export(f"{folder}/")
    return json.loads((folder / "config.json").read_text())


def summing_model(folder, *, state=False, length=-1):
    """Predicts the sum of all tokens so far, their positions and their count, modulo the vocabulary."""
    ids, mask, positions = (
        ops.parameter([1, length], np.int64, name=name)
        for name in ("input_ids", "attention_mask", "position_ids")
    )
    sums, sinks = ops.cum_sum(ids + positions, 1), []
    if state:
        earlier = ops.read_value(ops.constant(np.zeros((1, 1), np.float32)), "sum")
        sums += ops.convert(earlier, np.int64)
        added = ops.convert(ops.reduce_sum(ids + positions, [1], True), np.float32)
        sinks = [ops.assign(earlier + added, "sum")]
    total = ops.mod(sums + ops.reduce_sum(mask, [1], True), np.int64(VOCABULARY))
    logits = ops.result(ops.gather(np.eye(VOCABULARY, dtype=np.float32), total, 0))
    ov.save_model(ov.Model([logits], sinks, [ids, mask, positions]), folder / "openvino_model.xml")
    write_tokenizer(folder)
    return gl.load(folder)


def sums(count):
    ids = list(TOKENS)
    for _ in range(count):
        ids.append((sum(ids) + sum(range(len(ids))) + len(ids)) % VOCABULARY)
    return ids[len(TOKENS) :]


def test_several_real_models_are_listed_without_the_tokenizers(folder, tmp_path):
    gl.example().export(folder / "openvino_encoder_model.xml")
    with pytest.raises(gl.LoadError, match=r"them: 'openvino_encoder_model.xml', 'openvino_model.xml'\.$"):
        gl.load(folder)
    with pytest.warns(gl.GraphlabWarning, match="also had 'openvino_encoder_model.xml'"):
        gl.load(folder / "openvino_model.xml").export(f"{tmp_path}/out/")


def test_generation_equals_that_of_transformers_and_stops_at_the_end_token(folder, module):
    expected = continuation(module, 40)
    assert gl.load(folder).generate(PROMPT, max_new_tokens=40) == words(expected)
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": [99, expected[5]]}))
    assert gl.load(folder).generate(PROMPT) == words(expected[: expected.index(expected[5])])


@pytest.mark.parametrize("options", [{"state": True}, {}, {"length": 48}], ids=str)
def test_each_step_gets_its_mask_and_positions(tmp_path, options):
    s = summing_model(tmp_path, **options)
    assert s.generate(PROMPT, max_new_tokens=40) == words(sums(40))
    assert s.generate(PROMPT, max_new_tokens=3) == words(sums(3))
    assert s.generate(PROMPT, max_new_tokens=0) == ""


def test_the_length_of_the_model_limits_generation_and_texts(tmp_path):
    s = summing_model(tmp_path, length=6)
    with pytest.warns(gl.GraphlabWarning, match="stopped after 3 new tokens"):
        assert s.generate(PROMPT) == words(sums(3))
    with pytest.raises(gl.RunError, match="has 8 tokens, and the model takes 6"):
        s.generate(f"{PROMPT} {PROMPT}")
    with pytest.warns(gl.GraphlabWarning, match="longer texts are cut"):
        s.evaluate([PROMPT, f"{PROMPT} {PROMPT}"])


def test_texts_for_an_encoder_are_not_scored_by_perplexity(tmp_path):
    ids = ops.parameter([1, -1], np.int64, name="input_ids")
    states = ops.gather(np.ones((VOCABULARY, HIDDEN), np.float32), ids, 0)
    ov.save_model(ov.Model([states], [ids]), tmp_path / "openvino_model.xml")
    write_tokenizer(tmp_path)
    assert "SQNR" in gl.load(tmp_path).evaluate([PROMPT]).verdict


def test_generation_says_what_is_missing(folder):
    s = gl.load(folder)
    with pytest.raises(gl.RunError, match="the prompt has no tokens"):
        s.generate("")
    s.cut(outputs=s.find(scope="lm_head", type="MatMul")[0].inputs[0])
    with pytest.raises(gl.RunError, match="no output has logits"):
        s.generate(PROMPT)
    assert predicts_next_token(s._runtime.original) and not predicts_next_token(s._runtime)
    with pytest.raises(gl.RunError, match="it has no tokenizer"):
        gl.example().generate(PROMPT)
    (folder / "tokenizer.json").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(gl.RunError, match=r"tokenizer\.json cannot be read"):
        gl.load(folder).generate(PROMPT)


def test_the_perplexity_of_texts_equals_that_of_transformers(folder, module):
    import torch

    s, texts = gl.load(folder), [TOKENS, [8, 1, 4, 4, 30, 2]]
    s.remove(s.blocks[1])
    s.checkpoint("two layers")
    losses = [module(ids := torch.tensor([t]), labels=ids).loss.item() * (len(t) - 1) for t in texts]
    result = s.evaluate([words(text) for text in texts], checkpoints=True)
    assert result["original"].score == pytest.approx(np.exp(sum(losses) / 8), rel=1e-3)
    assert result["two layers"].score == result.score != result["original"].score
    (file := folder / "texts.txt").write_bytes("\r\n\r\n".join(map(words, texts)).encode("utf-8-sig"))
    assert s.evaluate(file).score == result.score
    file.write_text(PROMPT, "utf-16")
    with pytest.raises(gl.RunError, match="not UTF-8"):
        s.evaluate(file)


def test_a_folder_without_a_layer_generates_as_transformers_does(folder, tmp_path):
    s = gl.load(folder)
    s.remove(s.blocks[1])
    changes = {"num_hidden_layers": 2, "layer_types": LAYER_TYPES[::2]}
    assert exported_config(s, tmp_path / "out") == CONFIG | changes
    before, after = content(folder), content(tmp_path / "out")
    assert before.keys() == after.keys()
    assert {name for name in before if before[name] != after[name]} == {
        *("config.json", "openvino_model.xml", "openvino_model.bin")
    }
    shorter = llama()
    del shorter.model.layers[1]
    shorter.generation_config.use_cache = False
    assert gl.load(tmp_path / "out").generate(PROMPT) == words(continuation(shorter, 32))


def test_the_config_has_the_pruned_sizes(folder, tmp_path):
    s = gl.load(folder)
    s.prune(s.find(type="MatMul", scope="*up_proj"), 0.5)
    s.prune(s.find(type="MatMul", scope="*k_proj"), 0.5)
    sizes = {"intermediate_size": 12, "num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 4}
    assert exported_config(s, tmp_path / "out") == CONFIG | sizes | {"layer_types": LAYER_TYPES}
    model = ov.Core().read_model(tmp_path / "out" / "openvino_model.xml")
    widths = {
        op.friendly_name.split("/")[0].split(".")[-1]: op.output(0).partial_shape[2]
        for op in model.get_ops()
        if op.get_type_name() == "MatMul" and "_proj" in op.friendly_name
    }
    assert [widths[name] for name in ("up_proj", "q_proj", "k_proj")] == [12, 8, 4]


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda s: s.prune(s.find(type="MatMul", scope="*up_proj")[0], 0.5), "from 12 to 24"),
        (lambda s: s.replace(s.find(type="Swish")[0], "Relu"), "hidden_act is 'silu'"),
        (lambda s: s.remove(s.find(type="MatMul", scope="*o_proj")[0]), "you removed .*o_proj"),
    ],
)
def test_a_config_that_cannot_be_true_gets_a_warning(folder, tmp_path, edit, reason):
    s = gl.load(folder)
    edit(s)
    with pytest.warns(gl.GraphlabWarning, match=reason):
        s.export(f"{tmp_path}/out/")
    assert (tmp_path / "out" / "config.json").read_bytes() == (folder / "config.json").read_bytes()


def test_the_loaded_folder_can_be_overwritten_again_and_again(folder):
    s, names = gl.load(folder), content(folder).keys()
    s.remove(s.blocks[0])
    with pytest.warns(gl.GraphlabWarning, match="Export the folder to update it"):
        s.export(folder / "openvino_model.xml")
    assert exported_config(s, folder)["layer_types"] == LAYER_TYPES[1:]
    s.remove(s.blocks[1])
    assert exported_config(s, folder)["layer_types"] == LAYER_TYPES[1:2]
    assert content(folder).keys() == names


def test_other_files_in_the_folder_survive(folder, tmp_path):
    (out := tmp_path / "out").mkdir()
    for name in ("config.json", "notes.txt", "chat_template.jinja"):
        (out / name).write_text("mine")
    with pytest.warns(gl.GraphlabWarning) as caught:
        gl.load(folder).export(out)
    assert {each.message.code for each in caught} == {"file_kept", "other_companions"}
    mine = {name for name, data in content(out).items() if data == b"mine"}
    assert mine == {"config.json.bak", "notes.txt", "chat_template.jinja"}


def test_another_programs_config_is_not_a_companion(fruit, tmp_path):
    fruit.with_name("config.json").write_text('{"password": "secret"}')
    gl.load(fruit).export(f"{tmp_path}/out/")
    assert content(tmp_path / "out").keys() == {"openvino_model.xml", "openvino_model.bin"}


def test_copies_and_saved_sessions_keep_the_companions(folder, tmp_path):
    s, names = gl.load(folder), content(folder).keys()
    expected = s.generate(PROMPT)
    s.remove(s.blocks[2])
    shutil.rmtree(folder)
    assert s._at("original").generate(PROMPT) == expected
    s.save(tmp_path / "s.graphlab")
    opened = gl.load(tmp_path / "s.graphlab")
    assert opened.generate(PROMPT) == s.generate(PROMPT)
    assert exported_config(opened, tmp_path / "out")["num_hidden_layers"] == 2
    assert content(tmp_path / "out").keys() == names


def test_a_saved_companion_cannot_lead_out_of_the_folder(tmp_path):
    summing_model(tmp_path).save(tmp_path / "s.graphlab")
    with zipfile.ZipFile(tmp_path / "s.graphlab", "a") as archive:
        archive.writestr("folder/../my_config.json", "{}")
    with pytest.warns(gl.GraphlabWarning, match="cannot be read"):
        gl.load(tmp_path / "s.graphlab").export(f"{tmp_path}/out/")
    assert not (tmp_path / "my_config.json").exists()


def test_ablate_remove_prune_compress_evaluate_and_export_in_one_session(folder, tmp_path):
    pytest.importorskip("nncf")
    texts = [PROMPT, "w2 w8 w4 w6 w3"]
    s = gl.load(f"{folder}/")
    harm = s.ablate(s.blocks, texts)
    s.remove(list(harm)[:2])
    s.checkpoint("1 layer")
    s.prune(s.find(type="MatMul", scope="*up_proj"), 0.75, inputs=texts)
    s.set_precision(s.find(type="MatMul"), "int8")
    evaluation, text = s.evaluate(texts, checkpoints=True), s.generate(PROMPT, max_new_tokens=3)
    config = exported_config(s, tmp_path / "smaller")
    assert list(evaluation) == ["original", "1 layer", "current"]
    assert (config["num_hidden_layers"], config["intermediate_size"]) == (1, 18)
    exact = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": "0"}
    model, ids = ov.Core().compile_model(tmp_path / "smaller/openvino_model.xml", "CPU", exact), list(TOKENS)
    for _ in range(3):
        ids.append(int(model([np.array([ids]), np.ones((1, len(ids)), np.int64)])[0][0, -1].argmax()))
    assert text.strip() == words(ids[len(TOKENS) :])
