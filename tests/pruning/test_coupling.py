import numpy as np
import openvino as ov
import openvino.opset14 as ops
import pytest

import graphlab as gl
from benchmarks.zeroed import compiled, worst_error, zeroed
from graphlab.pruning.preview import PrunePreview
from tests.edits.laws import close, edited, infer, noise, refused, reloaded
from tests.pruning import networks
from tests.pruning.networks import Net

X = noise(3, 3, 4, 4)


@pytest.mark.parametrize("network", networks.ALL, ids=lambda each: each.__name__)
def test_a_pruned_model_equals_the_original_with_those_channels_zeroed(network):
    original, results = network(Net()), []
    before = gl.load(original)
    preview = PrunePreview(before._graph, "target").savings(0.5)
    s, model = edited(original, lambda s: results.append(s.prune("target", 0.5)))
    (pruning,) = results
    assert 2 * len(pruning.kept["target"]) == pruning.channels["target"]
    assert worst_error(original, model, pruning.kept, [X]) < 1e-5
    assert [each.shape for each in s.outputs] == [each.shape for each in before.outputs]
    old, new = before.summary(), s.summary()
    assert preview == (
        pruning.kept["target"],
        old.parameters - new.parameters,
        old.multiply_adds - new.multiply_adds,
    )


def test_the_check_against_zeroed_channels_notices_other_channels():
    s = gl.load(original := networks.residual(Net()))
    s.prune("target", [0, 1, 2])
    assert worst_error(original, reloaded(s), {"target": [0, 1, 3]}, [X]) > 0.1


def random_network(seed):
    """Branches that are split, joined, shuffled and reshaped at random between `target` and `last`."""
    n = Net(seed=seed)
    rng, y = np.random.default_rng(seed), n.target(8)

    def swap_halves(y, width):
        return ops.concat(ops.split(y, 1, 2).outputs()[::-1], 1)

    def through_tokens(y, width):
        flat = ops.transpose(ops.reshape(y, [0, width, 16], True), [0, 2, 1]) * n.values(width)
        return ops.reshape(ops.transpose(flat, [0, 2, 1]), ops.shape_of(y), False)

    steps = [
        lambda y, width: y + n.conv(n.x, width),
        lambda y, width: ops.concat([n.conv(n.x, 4), y], 1),
        lambda y, width: ops.concat([y, ops.relu(y)], 1),
        lambda y, width: n.conv(y, width, groups=width),
        lambda y, width: y * ops.sigmoid(ops.reduce_mean(y, [2, 3], True)),
        lambda y, width: ops.prelu(y, n.values(width)),
        lambda y, width: ops.shuffle_channels(y, 1, 2),
        swap_halves,
        through_tokens,
    ]
    for step in rng.choice(steps, 4):
        y = step(y, networks.size(y, 1))
    return n, y


def channels_that_depend_on(probe, rows):
    """Found by running the model with other weights for these channels of the target."""
    changed = probe.clone()
    target = next(op for op in changed.get_ops() if op.get_friendly_name() == "target")
    weights = target.input_value(1).get_node().data.copy()
    weights[rows] += 1
    target.input(1).replace_source_output(ops.constant(weights).output(0))
    return (infer(probe, X)[0] != infer(changed, X)[0]).any((0, 2, 3))


@pytest.mark.parametrize("seed", range(16))
def test_pruning_channels_that_nothing_reads_leaves_the_outputs_as_they_were(seed):
    n, y = random_network(seed)
    kept = gl.load(n.finish(y)).prune("target", 0.5).kept["target"]
    stay, go = (channels_that_depend_on(n.model(y), rows) for rows in (kept, np.setdiff1d(range(8), kept)))
    assert go.any() and stay.any() and not (go & stay).any()
    n.given["last"] = noise(2, len(stay), 3, 3) * stay[:, None, None]
    s = gl.load(original := n.finish(y))
    s.prune("target", kept)
    assert s["last"].inputs[1].shape[1] <= len(go) - go.sum()
    close(infer(reloaded(s), X)[0], infer(original, X)[0])


def test_a_slice_whose_length_follows_the_inputs_is_an_obstacle():
    n = Net()
    y = ops.slice(n.target(), [0], networks.dims(n.x, 0), [1], [1], name="it")
    s = gl.load(n.finish(ops.reduce_sum(y, [1], True)))
    refused(s, lambda s: s.prune("target", 0.5), "the Slice 'it'")


@pytest.mark.parametrize("initial", [True, False])
def test_the_cache_of_keys_and_values_loses_the_removed_heads(initial):
    original = networks.grouped_keys(Net((1, 3, 4, 4)), state=True, initial=initial)
    _, model = edited(original, lambda s: s.prune("target", range(8, 16)))
    assert [str(each.get_info().data_shape) for each in model.get_variables()] == ["[?,1,?,4]"] * 2
    ours, reference = (
        compiled(each).create_infer_request() for each in (model, zeroed(original, {"target": range(8, 16)}))
    )
    for request, count in () if initial else ((ours, 1), (reference, 2)):
        for state in request.query_state():
            state.state = ov.Tensor(np.zeros((1, count, 1, 4), np.float32))
    for x in X:
        close(ours.infer([x[None]])[0], reference.infer([x[None]])[0])


def test_a_part_of_a_head_is_rejected():
    s = gl.load(networks.grouped_keys(Net()))
    refused(
        s,
        lambda s: s.prune("target", range(4)),
        "channel 0 of 'target' would stay and channel 4 of 'target' would go",
    )


def test_a_split_into_unequal_parts_becomes_a_variadic_split():
    original = networks.split(Net())
    s, model = edited(original, lambda s: s.prune("target", [1, 4, 5, 7]))
    assert [each.shape[1] for each in s.find(type="VariadicSplit")[0].outputs] == [1, 3]
    assert worst_error(original, model, {"target": [1, 4, 5, 7]}, [X]) < 1e-5
    refused(gl.load(original), lambda s: s.prune("target", [0, 1]), "would have no channels left")


@pytest.mark.parametrize(
    ("between", "reason"),
    [
        (lambda n, y: ops.softmax(y, 1, name="it"), "the Softmax 'it', which mixes them"),
        (lambda n, y: ops.lrn(y, [1], size=3, name="it"), "the LRN 'it', which mixes them"),
        (lambda n, y: ops.gather(y, [2, 1, 0], 1, name="it"), "the Gather 'it', which picks"),
        (
            lambda n, y: ops.reverse_sequence(y, [3] * 3, 0, 1, name="it"),
            "'it', whose coupling of channels is unknown",
        ),
        (lambda n, y: y + n.x, "the model's input 'x'"),
    ],
)
def test_an_obstacle_is_named(between, reason):
    n = Net((3, 3, 4, 4))
    s = gl.load(n.finish(n.conv(between(n, n.target(3)), 4, "other")))
    refused(s, lambda s: s.prune("target", 0.5), reason)
    pruning = s.prune(["target", "other", "last"], 0.5)
    assert list(pruning.kept) == ["other"]
    assert reason in pruning.skipped["target"] and "the model's output" in pruning.skipped["last"]
    assert reason in str(pruning) and "other" in pruning._repr_html_()


def test_only_the_free_channels_of_a_partly_fixed_layer_go():
    n = Net()
    s = gl.load(n.finish(ops.concat([n.x, n.conv(n.x, 4)], 1) + n.target(7)))
    refused(
        s, lambda s: s.prune("target", [1, 2, 3]), "channel 0 of 'target' is coupled to the model's input"
    )
    kept = s.prune("target", 0.5).kept["target"]
    assert kept[:3] == [0, 1, 2] and len(kept) == 5


def test_coupled_lists_the_nodes_and_weights_that_share_the_channels():
    names = {node.name for node in gl.load(networks.residual(Net())).coupled("layer2")}
    assert {name for name in names if "layer" in name or "target" in name or "last" in name} == {
        *("layer2", "layer2.weight", "layer3", "layer3.weight")
    }


def test_a_dynamic_image_size_stays_dynamic():
    original = networks.decomposed_group_norm(Net((-1, 3, -1, -1)))
    s = gl.load(original)
    s.prune("target", 0.5)
    assert infer(reloaded(s), noise(3, 3, 5, 7))[0].shape == (3, 2, 5, 7)
