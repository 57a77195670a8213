import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from openvino.op.util import Variable, VariableInfo

import graphlab as gl
from tests.edits.laws import close, compiled, edited, infer, noise, refused
from tests.layout.samples import state_of, weight


def language_model(layers):
    """As optimum-intel exports one: the sizes that all layers share are read from the first layer."""
    tokens, beams = ops.parameter([-1, -1, 4], name="tokens"), ops.parameter([-1], np.int32, name="beam_idx")
    empty = ops.broadcast(np.float32(0), ops.concat([ops.gather(ops.shape_of(tokens), [0], 0), [0], [4]], 0))
    x, sinks, scale = tokens, [], None
    for layer in layers:

        def part(node, layer=layer):
            node.set_friendly_name(f"__module.model.layers.{layer}/aten::op/{node.get_instance_id()}")
            return node

        info = VariableInfo()
        info.variable_id, info.data_type, info.data_shape = (
            f"key.{layer}",
            ov.Type.f32,
            ov.PartialShape([-1, -1, 4]),
        )
        past = ops.gather(ops.read_value(empty, variable := Variable(info)), beams, 0)
        normed = part(ops.tanh(x))
        keys = part(ops.concat([past, part(ops.matmul(normed, noise(4, 4, seed=layer), False, False))], 1))
        sinks.append(ops.assign(keys, variable))
        if scale is None:
            lengths = [ops.gather(part(ops.shape_of(each)), 1, 0) for each in (past, normed, keys)]
            scale = part(ops.convert(lengths[0] * lengths[1] + lengths[2], np.float32))
        scores = part(ops.softmax(part(ops.divide(part(ops.matmul(normed, keys, False, True)), scale)), -1))
        mixed = part(ops.matmul(part(ops.matmul(scores, keys, False, False)), weight(4, 4), False, False))
        x = part(ops.add(x, mixed))
    return ov.Model([ops.result(ops.negative(x))], sinks, [tokens, beams])


def generate(model):
    request = compiled(model).create_infer_request()
    steps = [request.infer([noise(2, n, 4, seed=n), np.int32([1, 0])])[0].copy() for n in (3, 1, 2)]
    return np.concatenate(steps, 1), sorted(state.name for state in request.query_state())


@pytest.mark.parametrize("removed", [[0], [3], [0, 1], [1, 0]])
def test_a_layer_goes_with_its_weights_and_state(removed):
    s, model = edited(language_model(range(4)), lambda s: s.remove([f"layers.{n}" for n in removed]))
    left = [n for n in range(4) if n not in removed]
    (values, states), (expected, expected_states) = generate(model), generate(language_model(left))
    close(values, expected)
    assert states == expected_states
    assert sum(op.get_type_name() == "MatMul" for op in model.get_ops()) == 4 * len(left)
    assert [block.name for block in s.blocks] == [f"layers.{n}" for n in left]


def quantized_stack(layers, dynamic):
    """Each layer's quantizer has the name of the layer before, and the skip connection goes around it."""
    x = y = ops.parameter([2, 4], name="x")
    scope = "embedding"

    def part(node):
        node.set_friendly_name(f"/encoder/{scope}/{node.get_instance_id()}")
        return node

    for layer in layers:
        if dynamic:
            scale = part(ops.divide(part(ops.reduce_max(part(ops.abs(y)), [0, 1])), np.float32(127)))
            rounded = part(ops.convert(part(ops.round(part(ops.divide(y, scale)), "half_to_even")), np.int32))
        else:
            rounded = part(ops.fake_quantize(y, *np.float32([-4, 4, -4, 4]), 16))
        scope = f"layer.{layer}"
        weights = (9 * noise(4, 4, seed=layer)).astype(np.int8)
        product = part(ops.matmul(rounded, ops.convert(weights, rounded.get_element_type()), False, False))
        product = part(ops.multiply(part(ops.convert(product, np.float32)), scale)) if dynamic else product
        y = part(ops.tanh(part(ops.add(y, part(ops.multiply(product, np.float32(0.1)))))))
    return ov.Model([ops.negative(y)], [x])


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("removed", [[1], [0, 1], [2, 1], [3]])
def test_the_quantizer_for_the_next_layer_stays(removed, dynamic):
    source = quantized_stack(range(4), dynamic)
    _, model = edited(source, lambda s: s.remove([f"layer.{n}" for n in removed]))
    left = [n for n in range(4) if n not in removed]
    close(infer(model, noise(2, 4)), infer(quantized_stack(left, dynamic), noise(2, 4)))
    assert sum(op.get_type_name() == "MatMul" for op in model.get_ops()) == len(left)


def test_integer_matrices_are_parameters_and_are_not_quantized_again():
    s = gl.load(quantized_stack(range(4), dynamic=True))
    assert s.summary().parameters == 4 * 16
    with pytest.raises(gl.EditError, match="quantized already"):
        s.quantize(noise(2, 4))


def test_a_replacement_of_a_layer_gets_its_main_input_and_the_state_goes():
    _, model = edited(
        language_model(range(3)), lambda s: s.replace("layers.1", lambda x: ops.negative(ops.negative(x)))
    )
    close(generate(model)[0], generate(language_model([0, 2]))[0])
    assert len(model.get_variables()) == 2


def test_a_group_of_the_canvas_is_a_target():
    s = gl.load(language_model(range(3)))
    state = state_of(language_model(range(3)))
    assert sorted(map(state.target, state.tree.root.groups)) == [block.name for block in s.blocks]


def test_nodes_with_their_assign_are_removed_like_their_block():
    def edit(s):
        block = s["layers.1"]
        assigns = [to for each in block.outputs for to in each.consumers if to.type == "Assign"]
        s.remove(s.subgraph([block, assigns]))

    _, model = edited(language_model(range(3)), edit)
    close(generate(model)[0], generate(language_model([0, 2]))[0])
    assert len(model.get_variables()) == 2


def two_outputs():
    x = ops.parameter([4], name="x")
    a = ops.exp(x, name="a")
    return ov.Model([ops.multiply(a, ops.tanh(ops.negative(a, name="b")), name="y")], [x])


def test_what_others_consume_stays_and_is_reported():
    _, model = edited(two_outputs(), lambda s: s.remove(s.subgraph(["a", "b"])))
    close(infer(model, x := noise(4))[0], np.exp(x) * np.tanh(x))
    s = gl.load(two_outputs())
    with pytest.warns(gl.GraphlabWarning, match="'a' stays in the model"):
        s.remove(s.subgraph(["a", "b"]))


def test_version_1_passed_the_input_to_every_output(monkeypatch):
    monkeypatch.setattr("graphlab.edits.transaction.Transaction.as_in_version_1", lambda self: True)
    _, model = edited(two_outputs(), lambda s: s.remove(s.subgraph(["a", "b"])))
    close(infer(model, x := noise(4))[0], x * np.tanh(x))


def test_one_input_does_not_stand_in_for_parallel_branches():
    x = ops.parameter([4], name="x")
    s = gl.load(ov.Model([ops.add(ops.exp(x, name="a"), ops.tanh(x, name="b"))], [x]))
    refused(s, lambda s: s.remove(s.subgraph(["a", "b"])), "ends in the outputs 'a' and 'b'")


def test_the_input_of_the_skip_connection_passes_through():
    x, memory = ops.parameter([1, 4], name="x"), ops.parameter([1, 4], name="memory")
    branch = ops.matmul(ops.add(memory, x, name="block/mix"), weight(4, 4), False, False, name="block/dense")
    source = ov.Model([ops.relu(ops.add(branch, x, name="block/add"))], [x, memory])
    _, model = edited(source, lambda s: s.remove("block"))
    close(infer(model, noise(1, 4), noise(1, 4, seed=1))[0], np.maximum(noise(1, 4), 0))


def test_a_choice_of_keep_lists_shapes():
    a, b = ops.parameter([1, 2], name="a"), ops.parameter([1, 3], name="b")
    s = gl.load(ov.Model([ops.concat([a, b], 1, name="both")], [a, b]))
    refused(s, lambda s: s.remove("both"), r"'a' is f32 \[1, 2\], 'b' is f32 \[1, 3\]")


def test_finding_nothing_unused_leaves_no_history_entry():
    s = gl.example()
    s.remove_unused()
    assert not s.history


def test_a_scope_is_replaced_by_a_torch_module():
    torch = pytest.importorskip("torch")
    layers = {"body": torch.nn.Linear(4, 8), "act": torch.nn.ReLU(), "fc": torch.nn.Linear(8, 5)}
    network, x = torch.nn.Sequential(), torch.ones(1, 4)
    for name, layer in layers.items():
        network.add_module(name, layer)
    source = ov.convert_model(network, example_input=x, input=[1, 4])
    network.fc = torch.nn.Linear(8, 3)
    _, model = edited(source, lambda s: s.replace("fc", network.fc))
    close(infer(model, x.numpy())[0], network(x).detach().numpy())
