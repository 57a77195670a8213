import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.edits.laws import edited
from tests.layout.samples import chain, transformer, weight


@pytest.fixture(scope="module")
def model():
    return transformer(3)


def test_a_scope_is_named_by_its_path_or_by_an_ending_that_only_it_has(model):
    s = gl.load(model)
    layer = s.subgraph("layers.1")
    assert layer == s["model.encoder.layers.1"] == s.subgraph(s.find(scope="*layers.1"))
    assert (layer.name, s.subgraph(layer).name) == ("layers.1", "layers.1")
    assert "layers.1" in s and "ayers.1" not in s and "mlp" not in s
    assert s.subgraph(layer.nodes).name == layer.nodes[-1].name


def test_an_ending_that_several_scopes_have_lists_them(model):
    with pytest.raises(gl.NotFoundError, match=r"3 scopes end in 'mlp'.*'model.encoder.layers.0.mlp'"):
        gl.load(model).remove("mlp")


def test_a_node_wins_over_a_scope_of_its_name():
    s = gl.load(chain(["conv/a", "conv/b", "conv"]))
    assert s["conv"].type == "Relu" and len(s.subgraph("conv")) == 1


def test_a_method_that_needs_one_node_says_that_a_scope_has_several(model):
    with pytest.raises(gl.NotFoundError, match="stands for 7 nodes, and one node is needed"):
        gl.load(model).rename("layers.1.mlp", "other")


def test_edits_take_a_scope_and_scripts_show_its_name(model):
    def edit(s):
        s.replace("layers.0.mlp", "Relu")
        s.insert("layers.1.mlp", "Abs")
        s.remove(["layers.2.mlp"])
        s.freeze("layers.0.attention")

    s, exported = edited(model, edit)
    types = [op.get_type_name() for op in exported.get_ops()]
    assert (types.count("Tanh"), types.count("Abs")) == (1, 2)
    assert all(node.frozen for node in s["layers.0.attention"])
    assert '"layers.0.mlp"' in s.script() and '"layers.2.mlp"' in s.script()
    assert '"layers.0.attention"' in s.script()


@pytest.mark.parametrize(
    ("weight_name", "former_name", "scope"),
    [
        ("self.block.conv1.weight", None, "block.conv1"),
        ("Multiply_7", "__module.block.conv1/aten::_convolution/Convolution", "block.conv1"),
        ("Multiply_7", None, "block"),
    ],
)
def test_a_convolution_is_not_in_the_scope_of_the_batch_norm_folded_into_it(weight_name, former_name, scope):
    x, kernel = ops.parameter([1, 2, 2, 2]), weight(2, 2, 1, 1)
    kernel.set_friendly_name(weight_name)
    conv = ops.convolution(x, kernel, [1, 1], [0, 0], [0, 0], [1, 1], name="Multiply_3")
    if former_name:
        conv.get_rt_info()["fused_names_0"] = former_name
    shift = ops.add(conv, weight(1, 2, 1, 1), name="__module.block.bn1/aten::batch_norm/BatchNormInference")
    assert gl.load(ov.Model([shift], [x])).find(type="Convolution")[0].scope == scope


def test_the_only_scope_of_a_model_does_not_spread_over_its_unnamed_nodes():
    s = gl.load(chain([*map(str, range(20)), "embedding/bias"]))
    assert [node.name for node in s["embedding"]] == ["embedding/bias"]


@pytest.mark.parametrize("name", ["/fc/Gemm/WithoutBiases", "node_linear/WithoutBiases"])
def test_an_onnx_layer_is_in_its_scope_with_the_bias_that_is_named_after_the_output(name):
    x, kernel = ops.parameter([1, 2]), weight(2, 2)
    kernel.set_friendly_name("fc.weight")
    scaled = ops.multiply(ops.matmul(x, kernel, False, False, name=name), weight(1))
    s = gl.load(ov.Model([ops.relu(ops.add(scaled, weight(2), name="logits"))], [x]))
    assert [node.type for node in s["fc"] if node.type != "Constant"] == ["MatMul", "Multiply", "Add"]
