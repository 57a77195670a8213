import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.analysis.measure import branches, sweep
from graphlab.runtime.datasets import split

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")


@pytest.fixture(autouse=True)
def any_sweep_is_quick(monkeypatch):
    monkeypatch.setattr(sweep, "_QUICK_SECONDS", 1e6)


@pytest.fixture
def short_tails(monkeypatch):
    monkeypatch.setattr(branches, "_MIN_TAIL", 1)


@pytest.fixture
def together(monkeypatch):
    """The models with branches that gave results."""
    models, tensors = {}, branches.Branches.tensors

    def record(self, runs):
        results = tensors(self, runs)
        models.setdefault(self, self._head._snapshot())
        return results

    monkeypatch.setattr(branches.Branches, "tensors", record)
    return models.values()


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


def test_what_comes_before_the_edits_runs_once(s, data, together):
    s.ablate(["relu4", "relu1", "relu2", "relu3"], *data)
    (model,) = together
    # The four of the model once, and then two after relu2, one after relu3, and none after relu4.
    assert sum(op.get_type_name() == "Convolution" for op in model.get_ops()) == 4 + 2 + 1 + 0


def chain(x):
    for number in range(9):
        x = ops.sin(ops.add(x, np.float32(number)), name=f"sin{number}")
    return x


def test_the_groups_of_a_slow_sweep_grow(build, exported, sqnr, together, monkeypatch):
    monkeypatch.setattr(sweep, "_QUICK_SECONDS", 0)
    s, x = build(chain, x=[-1, 5]), np.random.default_rng(0).standard_normal((7, 5), np.float32)
    names = [f"sin{number}" for number in range(9)]
    expected = by_hand(s, names, lambda copy: sqnr(exported(s, x), exported(copy, x)))
    fractions = []
    ablation = s.ablate(names, x, batch_size=4, progress=lambda done, _: fractions.append(done))
    assert dict(ablation) == pytest.approx(expected, abs=1e-3)
    assert [len(model.outputs) for model in together] == [3, 5]
    assert fractions == sorted(fractions)


def test_what_follows_a_group_of_edits_is_compiled_once(build, exported, sqnr, together, short_tails):
    s, x = build(chain, x=[-1, 5]), np.random.default_rng(0).standard_normal((7, 5), np.float32)
    names = ["sin0", "sin1", "sin2", "sin3"]
    expected = by_hand(s, names, lambda copy: sqnr(exported(s, x), exported(copy, x)))
    assert dict(s.ablate(names, x, batch_size=4)) == pytest.approx(expected, abs=1e-3)
    (model,) = together
    # Three in the trunk, and then two after sin1, one after sin2, and none after sin3.
    assert sum(op.get_type_name() == "Sin" for op in model.get_ops()) == 3 + 2 + 1 + 0


@pytest.mark.parametrize("seed", range(6))
def test_random_groups_of_edits_score_as_their_files(build, exported, sqnr, short_tails, together, seed):
    random = np.random.default_rng(seed)

    def network(x):
        found = [x]
        for number in range(12):
            first, second = found[-1], found[random.integers(len(found))]
            if number % 4 == 3:
                second = ops.reshape(ops.reshape(first, [-1], False), ops.shape_of(second), False)
            found.append(ops.sin(ops.add(first, second), name=f"sin{number}"))
        return found[-1]

    def edit(s, node):
        [s.remove, lambda n: s.replace(n, "Cos"), lambda n: s.insert(n, "Tanh")][int(node.name[3:]) % 3](node)

    s, x = build(network, x=[-1, 5]), random.standard_normal((7, 5), np.float32)
    names = [f"sin{number}" for number in random.choice(10, 5, replace=False)]
    expected = by_hand(s, names, lambda copy: sqnr(exported(s, x), exported(copy, x)), edit)
    assert dict(s.ablate(names, x, edit=edit, batch_size=4)) == pytest.approx(expected, abs=1e-3)
    assert len(together) == 1


def test_an_edit_that_fails_to_run_does_not_affect_its_group(build, exported, sqnr):
    def edit(s, node):
        if node.name == "sin2":
            s.replace(node, lambda x: ops.reshape(x, [3, 5], False))
        else:
            s.remove(node)

    s, x = build(chain, x=[-1, 5]), np.random.default_rng(0).standard_normal((7, 5), np.float32)
    expected = by_hand(s, ["sin0", "sin1", "sin3"], lambda copy: sqnr(exported(s, x), exported(copy, x)))
    ablation = s.ablate(["sin0", "sin1", "sin2", "sin3"], x, edit=edit)
    assert dict(ablation) == pytest.approx(expected, abs=1e-3)
    assert "Cannot run the model" in ablation.refused["sin2"]


def test_an_edit_that_combines_samples_gets_whole_batches(build, exported, sqnr, monkeypatch):
    def edit(s, node):
        s.replace(node, lambda x: ops.softmax(x, 0 if node.name == "sin2" else 1))

    monkeypatch.setattr(split, "_BYTES_PER_CORE", 1)
    monkeypatch.setattr(split, "_CORES", 1)
    s, x = build(chain, x=[-1, 5]), np.random.default_rng(0).standard_normal((50, 5), np.float32)
    names = ["sin0", "sin1", "sin2", "sin3"]
    expected = by_hand(s, names, lambda copy: sqnr(exported(s, x), exported(copy, x)), edit)
    assert dict(s.ablate(names, x, edit=edit)) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("edit", "names"),
    [
        (lambda s, node: s.set_value(node, node.outputs[0].value / 2), ["dense_w", "conv1_w", "conv3_w"]),
        (lambda s, node: s.replace(node, "Add", node.inputs[0], s["bias2"]), ["relu3", "bias3"]),
        (lambda s, node: s.replace(node, "Tanh"), ["relu1", "relu4", "softmax"]),
        (lambda s, node: s.set_precision(node, "int4"), ["conv1", "conv2", "conv4"]),
        (lambda s, node: (s.remove(node), s.apply(lambda model: model)), ["relu1", "relu2", "relu4"]),
        (lambda s, node: s.prune(node, 0.5), ["conv1", "conv2", "conv4"]),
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


def test_a_stateful_model_gets_branches_too(exported, sqnr, together):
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
    assert [len(model.outputs) for model in together] == [2]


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
