import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.analysis.measure import activation_cache, parts

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")


@pytest.fixture(autouse=True)
def cache_in_small_models(monkeypatch):
    monkeypatch.setattr(activation_cache, "_READ_MACS", 0)
    monkeypatch.setattr(activation_cache, "_WRITE_MACS", 0)


@pytest.fixture
def compiled(monkeypatch):
    """The parts that were sent to the worker."""
    models, build = [], parts._model
    monkeypatch.setattr(parts, "_model", lambda *given: models.append(build(*given)) or models[-1])
    return models


@pytest.fixture
def short_tails(monkeypatch):
    monkeypatch.setattr(activation_cache, "_MIN_TAIL", 2)


def by_hand(s, names, score, edit=gl.Session.remove):
    scores = {}
    for name in names:
        copy = s.copy()
        edit(copy, copy[name])
        scores[name] = score(copy)
    return scores


def test_scores_equal_those_of_the_exported_files(s, data, exported, sqnr, short_tails):
    images, _ = data
    reference = exported(s, images)
    s.replace("relu2", "Gelu")
    names = [node.name for node in s.nodes if node.type not in ("Constant", "Parameter", "Result")][::-1]
    history = s.history
    ablation = s.ablate(names, images, batch_size=16)
    expected = by_hand(s, ablation, lambda copy: sqnr(reference, exported(copy, images)))
    assert len(expected) > 10
    assert dict(ablation) == pytest.approx(expected, abs=1e-3)
    assert list(ablation.values()) == sorted(ablation.values(), reverse=True)
    assert ablation.baseline == pytest.approx(sqnr(reference, exported(s, images)), abs=1e-3)
    assert ablation.keys() | ablation.refused.keys() == set(names)
    assert "keep=" in ablation.refused["skip"]
    assert s.history == history
    assert "relu1" in ablation._repr_html_()


def test_what_comes_before_the_edit_is_not_run_again(s, data, compiled):
    s.ablate(["relu4", "relu2", "relu3"], *data)
    convolutions = [sum(op.get_type_name() == "Convolution" for op in model.get_ops()) for model in compiled]
    # The four of the model once, and then two after relu2, one after relu3, and none after relu4.
    assert sum(convolutions) == 4 + 2 + 1 + 0


def test_what_follows_several_edits_is_compiled_once(build, exported, sqnr, short_tails, compiled):
    def network(x):
        for number in range(16):
            x = ops.sin(ops.add(x, np.float32(number)), name=f"sin{number}")
        return x

    s, x = build(network, x=[-1, 5]), np.random.default_rng(0).standard_normal((7, 5), np.float32)
    names = [f"sin{number}" for number in range(16)]
    expected = by_hand(s, names, lambda copy: sqnr(exported(s, x), exported(copy, x)))
    assert dict(s.ablate(names, x, batch_size=4)) == pytest.approx(expected, abs=1e-3)
    # Compiling all that follows each edit would make 120 of them.
    assert sum(op.get_type_name() == "Sin" for model in compiled for op in model.get_ops()) < 90


@pytest.mark.parametrize(
    ("edit", "names"),
    [
        (lambda s, node: s.set_value(node, node.outputs[0].value / 2), ["dense_w", "conv1_w", "conv3_w"]),
        (lambda s, node: s.replace(node, "Add", node.inputs[0], s["bias2"]), ["relu3", "bias3"]),
        (lambda s, node: s.replace(node, "Tanh"), ["relu1", "relu4", "softmax"]),
    ],
)
def test_any_edit_can_be_tried(s, data, exported, sqnr, short_tails, edit, names):
    reference = exported(s, data[0])
    expected = by_hand(s, names, lambda copy: sqnr(reference, exported(copy, data[0])), edit)
    assert dict(s.ablate(names, data[0], edit=edit)) == pytest.approx(expected, abs=1e-3)


def test_shapes_of_early_tensors_still_reach_later_nodes(build, exported, sqnr, short_tails):
    def network(x):
        y = ops.reshape(ops.relu(x, name="a"), [-1], False)
        y = ops.sigmoid(ops.tanh(ops.abs(y, name="b"), name="c"), name="d")
        return ops.reshape(y, ops.shape_of(x), False)

    s, x = build(network, x=[-1, 5]), np.random.default_rng(0).standard_normal((7, 5), np.float32)
    expected = by_hand(s, "acd", lambda copy: sqnr(exported(s, x), exported(copy, x)))
    assert dict(s.ablate(list("acd"), x, batch_size=4)) == pytest.approx(expected, abs=1e-3)


def test_a_stateful_model_is_cut_too(exported, sqnr, compiled):
    y = x = ops.parameter([1, 5], np.float32)
    sinks = []
    for number in range(3):
        state = ops.read_value(ops.constant(np.full((1, 5), number, np.float32)), f"state{number}")
        total = ops.add(state, y)
        sinks.append(ops.assign(total, f"state{number}"))
        y = ops.tanh(ops.sigmoid(total), name=f"tanh{number}")
    s, names = gl.load(ov.Model([ops.result(y)], sinks, [x])), ["tanh0", "tanh1", "tanh2"]
    samples = np.random.default_rng(0).standard_normal((3, 1, 5), np.float32)

    def outputs(session):
        return np.array([exported(session, sample) for sample in samples])

    expected = by_hand(s, names, lambda copy: sqnr(outputs(s), outputs(copy)))
    assert dict(s.ablate(names, samples[:, 0])) == pytest.approx(expected, abs=1e-3)
    assert sum(len(model.get_sinks()) for model in compiled) == 3 + 2 + 1 + 0


def test_a_quantized_model_scores_as_its_files(quantized, exported, sqnr):
    s, x = quantized
    names = ["relu0", "conv1", "relu1", "relu2"]
    expected = by_hand(s, names, lambda copy: sqnr(exported(s, x), exported(copy, x)))
    assert dict(s.ablate(names, x)) == pytest.approx(expected, 1e-6)


def test_subgraphs_and_lists_are_single_targets(s, data, exported):
    unit = s.subgraph(["conv2", "bias2", "relu2"])
    ablation = s.ablate([unit, ["relu1", s["relu4"]]], *data)
    assert set(ablation) == {unit.name, "relu1, relu4"}
    assert ablation.nodes[unit.name] == ("conv2", "bias2", "relu2")
    s.remove(["relu1", "relu4"])
    assert ablation["relu1, relu4"] == (exported(s, data[0]).argmax(1) == data[1]).mean()
    with pytest.raises(gl.NotFoundError):
        s.ablate(["relu2", "nope"], *data)


def test_an_edit_at_the_input_gets_converted_inputs_and_says_so(s, data):
    ablation = s.ablate("image", *data, edit=lambda s, _: s.remove_normalization())
    assert ablation["image"] == 1
    assert "converted for 'image'" in ablation.verdict.split(". ")[0]


def test_without_inputs_the_first_sentence_says_that_they_are_random(s):
    ablation = s.ablate(s.find(type="Relu"))
    assert len(ablation) == 4
    assert ablation.verdict.startswith("The inputs are seeded random values.")


def test_an_interrupted_sweep_keeps_what_it_has_measured(s, data):
    def interrupt(done, step):
        if "relu3" in step:
            raise KeyboardInterrupt

    relus = s.find(type="Relu")
    with pytest.warns(gl.GraphlabWarning, match="interrupted"):
        ablation = s.ablate(relus, *data, progress=interrupt)
    assert dict(ablation) == dict(s.ablate(relus[:2], *data))
    assert ablation.remaining == ["relu3", "relu4"]
    assert "interrupted after 2 of 4" in ablation.verdict
