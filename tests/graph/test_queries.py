import networkx as nx
import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.graph.scopes import stated_scope
from tests.edits.laws import close, serialized
from tests.edits.sample_models import (
    branching,
    compressed,
    constant,
    forked,
    model,
    named,
    parameter,
    residual,
)


def test_generated_names_are_renumbered_and_duplicates_get_a_suffix():
    def build():
        x = parameter([2])
        return ov.Model([named(ops.abs(named(ops.exp(ops.relu(ops.relu(x))), "twin")), "twin")], [x])

    expected = ["x", "Relu_1", "Relu_2", "twin", "twin_1"]
    assert [[node.name for node in gl.load(build()).nodes] for _ in range(2)] == [expected] * 2


def test_an_openvino_model_is_never_changed():
    source = residual()
    before = serialized(gl.load(source))
    s = gl.load(source)
    s.remove("relu1")
    s.to_openvino().get_parameters()[0].set_friendly_name("other")
    assert serialized(gl.load(source)) == before and "x" in s


def test_the_graph_has_an_edge_for_each_port_and_is_read_only():
    s = gl.load(forked())
    assert set(s.graph) == {node.name for node in s.nodes} and isinstance(s.graph, nx.MultiDiGraph)
    assert [data["in_port"] for data in s.graph["right"]["square"].values()] == [0, 1]
    assert s.graph["split"]["right"][0] == {"in_port": 0, "out_port": 1}
    with pytest.raises(nx.NetworkXError):
        s.graph.add_node("mine")


def test_nodes_are_in_topological_order_after_edits():
    s = gl.load(forked())
    s.connect(s.add("Abs", "high"), "low", 0)
    s.add("Exp", "low")
    position = {node.name: number for number, node in enumerate(s.nodes)}
    assert all(position[source] < position[consumer] for source, consumer, _ in s.graph.edges)


def test_a_weight_is_one_node_with_its_decompressed_value():
    s = gl.load(compressed())
    assert not s.find(type="Convert") and "codes" not in s
    weight = s["quantized"]
    assert (weight.type, weight.inputs, weight.outputs[0].dtype) == ("Constant", [], np.float32)
    close(weight.outputs[0].value, np.arange(16).reshape(4, 4) / 10)
    assert not weight.outputs[0].value.flags.writeable and s["first"].outputs[0].value is None


@pytest.mark.parametrize("element", [ov.Type.bf16, ov.Type.u4, ov.Type.i4])
def test_a_type_that_numpy_lacks_reads_as_its_true_values(element):
    x = parameter([4])
    packed = ov.op.Constant(element, ov.Shape([4]), [1, 2, 3, 7])
    s = gl.load(model({"y": ops.add(x, named(ops.convert(packed, np.float32), "w")), "raw": packed}, [x]))
    assert s["w"].outputs[0].value.tolist() == s.outputs[1].value.tolist() == [1, 2, 3, 7]


def test_a_tensor_knows_its_shape_size_and_readers():
    s = gl.load(compressed())
    assert (s.inputs[0].shape, s.inputs[0].nbytes) == ((None, 2, 4), None)
    assert s["half"].outputs[0].nbytes == 64
    assert {node.name for node in s.inputs[0].consumers} == {"first", "shape"}


def test_a_string_means_an_output_then_a_node_then_an_index_then_a_tensor():
    x = parameter([2])
    first = named(ops.relu(x), "y")
    first.output(0).set_names({"second", "early"})
    s = gl.load(model({"y": named(ops.abs(named(ops.exp(first), "second")), "last")}, [x]))
    meant = {text: s.subgraph([text]).nodes[0].type for text in ("y", "second", "y:0", "early", "output_0")}
    assert meant == {"y": "Abs", "second": "Exp", "y:0": "Relu", "early": "Relu", "output_0": "Abs"}
    assert s["y"].type == "Relu"


def test_a_miss_suggests_the_nearest_names():
    with pytest.raises(KeyError, match="Did you mean 'softmax'") as caught:
        gl.load(residual())["sofmax"]
    assert isinstance(caught.value, gl.NotFoundError)


def test_a_node_with_several_outputs_is_no_tensor():
    with pytest.raises(gl.NotFoundError, match="'split:0'"):
        gl.load(forked()).add_output("split")


def test_find_enters_bodies_and_takes_globs():
    s = gl.load(branching())
    assert [(node.name, node.parent.name) for node in s.find(name="*_relu")] == [("then_relu", "branch")]
    assert s.find(type="abs") == [s["else_abs"]]


@pytest.mark.parametrize(
    ("name", "scope"),
    [
        ("__module.layer1.0.conv/aten::_convolution/Convolution", "layer1.0.conv"),
        ("/layer1/layer1.0/conv/Conv", "layer1.0.conv"),
        ("model/block/conv/Conv2D", "model.block.conv"),
        ("aten::add/Add", ""),
    ],
)
def test_a_scope_is_read_from_each_converters_names(name, scope):
    assert stated_scope(name) == scope


def test_a_scope_holds_the_scopes_inside_it_and_the_constants_that_only_it_reads():
    x = parameter([2])
    first = named(ops.add(x, constant(1, "Constant_7")), "__module.layers.1.mlp/aten::add/Add")
    s = gl.load(model({"y": named(ops.abs(first), "__module.layers.10/aten::abs/Abs")}, [x]))
    assert [node.type for node in s.find(scope="layers.1")] == ["Constant", "Add"]
    assert len(s.find(scope="layers.*")) == 3


def test_a_subgraphs_boundary_has_data_inputs_and_whatever_is_read_outside():
    s = gl.load(residual())
    piece = s.between("x", "conv2")
    assert [node.name for node in piece.nodes] == ["conv1", "relu1", "conv2"]
    assert [[t.name for t in side] for side in (piece.inputs, piece.outputs)] == [["x"], ["relu1", "conv2"]]
    assert [len(each) for each in s.match("Convolution", "Relu")] == [2, 2]
    with pytest.raises(gl.NotFoundError, match="no path"):
        s.between("pool", "conv1")


@pytest.mark.parametrize(
    "look", [lambda s: s.find(["Relu"]), lambda s: s.find(name=3), lambda s: s.match(["Add"])]
)
def test_a_search_for_what_is_no_text_is_explained(look):
    with pytest.raises(gl.NotFoundError, match="give one string"):
        look(gl.example())


def test_another_frameworks_name_for_a_type_finds_nothing_and_says_why():
    s = gl.example()
    for search in (lambda: s.find(type="Conv"), lambda: s.match("conv2d"), lambda: s.match("Relu", "Conv")):
        with pytest.warns(gl.GraphlabWarning, match="OpenVINO's operator for it is 'Convolution'"):
            assert search() == []
