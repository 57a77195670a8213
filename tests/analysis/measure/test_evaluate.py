import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from openvino.op.util import Variable, VariableInfo

import graphlab as gl

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")


def test_each_metric_equals_a_hand_written_loop_on_the_exported_files(s, data, exported, sqnr):
    images, labels = data
    old = exported(s, images)
    s.remove("relu1")
    new = exported(s, images)
    expected = {
        "accuracy": (new.argmax(1) == labels).mean(),
        "top5": (np.argsort(-new)[:, :5] == labels[:, None]).any(1).mean(),
        "agreement": (new.argmax(1) == old.argmax(1)).mean(),
        "sqnr": sqnr(old, new),
        "cosine": (old * new).sum() / np.linalg.norm(old) / np.linalg.norm(new),
    }
    assert 0 < expected["accuracy"] < expected["top5"]
    for metric, score in expected.items():
        assert s.evaluate(images, labels, metric=metric, batch_size=16).score == pytest.approx(score, 1e-5)
    assert s.evaluate(images, labels).metric == "accuracy"
    assert s.evaluate(images)["original"].score == np.inf


def test_a_function_gets_the_batches_and_is_weighted_by_their_size(s, data):
    images, labels = data
    seen = []

    def size(outputs, labels):
        seen.append((list(outputs), len(outputs["probabilities"])))
        return len(labels)

    evaluation = s.evaluate([(images[:10], labels[:10]), (images[10:40], labels[10:40])], metric=size)
    assert evaluation.score == (10 * 10 + 30 * 30) / 40
    assert seen == [(["probabilities"], 10), (["probabilities"], 30)]
    with pytest.raises(TypeError, match="one number"):
        s.evaluate(images, labels, metric=lambda outputs, labels: labels)
    with pytest.raises(TypeError, match="returned None"):
        s.evaluate(images, labels, metric=lambda outputs, labels: None)


def test_rows_have_the_size_and_latency_of_each_checkpoint(s, data, exported):
    images, labels = data
    expected = {"original": 1.0}
    for name in ("relu1", "bias2", "relu3", "bias4", "relu4"):
        s.remove(name)
        s.checkpoint(f"no {name}")
        expected[f"no {name}"] = (exported(s, images).argmax(1) == labels).mean()
    expected["current"] = expected["no relu4"]
    # More models than the worker keeps, on a generator that can be read only once.
    batches = ((images[i : i + 8], labels[i : i + 8]) for i in range(0, 44, 8))
    evaluation = s.evaluate(batches, checkpoints=True)
    assert [(name, row.score) for name, row in evaluation.items()] == list(expected.items())
    row, summary = evaluation["current"], s.summary()
    assert (row.parameters, row.weight_bytes) == (summary.parameters, summary.weight_bytes)
    assert row.multiply_adds == summary.multiply_adds
    assert row.parameters < evaluation["original"].parameters
    assert 0 < row.latency < 1
    assert "no bias2" in repr(evaluation)
    assert "no bias2" in evaluation._repr_html_()
    assert list(s.evaluate(images, checkpoints=["no relu3"])) == ["original", "no relu3", "current"]


def test_converted_inputs_are_named_in_the_first_sentence(s, data, exported):
    images, labels = data
    s.remove_normalization()
    evaluation = s.evaluate(images, labels)
    assert evaluation.score == 1
    assert "converted for 'current'" in evaluation.verdict.split(". ")[0]
    unconverted = s.evaluate(images, labels, adapt=False)
    assert unconverted.score == (exported(s, images).argmax(1) == labels).mean() < 0.5
    assert unconverted.verdict.startswith("Accuracy")


def test_a_wrong_normalization_is_not_cancelled(s, data, exported):
    images, labels = data
    s.remove_normalization()
    s.add_normalization(mean=[250, 10, 250], std=[9, 200, 9], channel_order=(2, 1, 0))
    assert s.evaluate(images, labels).score == (exported(s, images).argmax(1) == labels).mean() < 0.9


def test_other_is_the_reference_or_gets_a_row(s, data, exported, sqnr, tmp_path):
    images, labels = data
    other = s.copy()
    other.remove("relu1")
    other.export(tmp_path / "other.xml")
    theirs, ours = exported(other, images), exported(s, images)
    assert s.evaluate(images, other=tmp_path / "other.xml").score == pytest.approx(sqnr(theirs, ours), 1e-5)
    assert s.evaluate(images, labels, other=other)["other"].score == (theirs.argmax(1) == labels).mean()
    s.remove_normalization()
    assert s.evaluate(images, other=s.copy()).score == np.inf
    s.export(tmp_path / "bare.xml")
    verdict = gl.example().evaluate(images, other=tmp_path / "bare.xml").verdict
    assert "different input normalization" in verdict


def test_outputs_are_matched_after_a_rename_and_to_inner_tensors(s, data):
    images, _ = data
    s.rename("probabilities", "scores")
    s.add_output("relu2")
    assert s.evaluate(images).score > 100
    s.remove("relu3")
    assert "'scores'" in s.evaluate(images).verdict
    assert s.evaluate(images).score < 20
    assert s.evaluate(images, output=s.outputs[1].name).score > 100
    with pytest.raises(gl.RunError, match=r"no output 'nope'.*'scores'"):
        s.evaluate(images, output="nope")


def test_a_half_gets_the_tensors_at_the_cut(s, data):
    s.cut(inputs="pool1")
    evaluation = s.evaluate(*data)
    assert evaluation.score == 1
    assert "at the cut" in evaluation.verdict.split(". ")[0]


def test_an_original_that_cannot_take_the_inputs_has_no_score(s, data, exported):
    images, labels = data[0][:, :, 4:28, 4:28], data[1]
    s.reshape({"image": [-1, 3, 24, 24]})
    evaluation = s.evaluate(images, labels)
    assert evaluation.score == (exported(s, images).argmax(1) == labels).mean()
    assert evaluation["original"].score is None
    assert "'original' has no score" in repr(evaluation)


def test_a_quantized_model_scores_as_its_file(quantized, exported, sqnr):
    s, x = quantized
    old = exported(s, x)
    s.remove("relu1")
    assert s.evaluate(x).score == pytest.approx(sqnr(old, exported(s, x)), 1e-6)


def test_nan_outputs_are_reported(s, data):
    s.remove("softmax")
    s.set_value("dense_w", s["dense_w"].outputs[0].value * np.nan)
    assert "NaN for 'current'" in repr(s.evaluate(*data))


def language_model():
    """The logits at a position depend on the sum of the tokens so far, including those of earlier runs."""
    random = np.random.default_rng(0)
    ids, mask = (ops.parameter([-1, -1], np.int64, name=name) for name in ("input_ids", "attention_mask"))
    info = VariableInfo()
    info.data_shape, info.data_type, info.variable_id = ov.PartialShape([1, 1, 11]), ov.Type.f32, "past"
    variable = Variable(info)
    embedded = ops.gather(random.standard_normal((11, 11), np.float32), ids, 0)
    weights = ops.unsqueeze(ops.convert(mask, np.float32), -1)
    past = ops.read_value(ops.constant(np.zeros((1, 1, 11), np.float32)), variable)
    logits = ops.add(ops.cumsum(ops.multiply(embedded, weights), np.int64(1)), past)
    kept = ops.assign(ops.reduce_sum(logits, [0, 1], keep_dims=True), variable)
    for node, name in ((ids, "input_ids"), (mask, "attention_mask"), (logits, "logits")):
        node.output(0).set_names({name})
    return ov.Model([ops.result(logits)], [kept], [ids, mask])


def test_perplexity_resets_the_state_and_skips_padding(infer):
    s, tokens = gl.load(language_model()), np.random.default_rng(1).integers(0, 11, (3, 7))

    def perplexity(rows):
        losses = []
        for row in rows:
            logits = infer(language_model(), row[None], np.ones_like(row[None]))[0][0, :-1].astype(float)
            losses += list(np.log(np.exp(logits).sum(1)) - logits[np.arange(len(logits)), row[1:]])
        return pytest.approx(np.exp(np.mean(losses)), 1e-5)

    evaluation = s.evaluate(tokens, metric="perplexity")
    assert (evaluation.score, evaluation.higher_is_better) == (perplexity(tokens), False)
    mask = np.ones_like(tokens)
    mask[0, 4:], mask[1, :2] = 0, 0
    padded = s.evaluate([{"input_ids": tokens, "attention_mask": mask}], metric="perplexity")
    assert padded.score == perplexity([tokens[0, :4], tokens[1, 2:], tokens[2]])
    with pytest.raises(gl.RunError, match="tokenizer"):
        s.evaluate(["some text"])
