import warnings

import numpy as np
import onnx
import onnxruntime
import openvino as ov
import openvino.opset13 as ops
import pytest
from onnx import helper, numpy_helper

import graphlab as gl
from graphlab.formats.onnx.origin import onnx_node
from graphlab.widgets import Inspector
from tests.widgets.driver import PanelDriver

pytestmark = pytest.mark.filterwarnings("error:.*(written anew|converted to opset|float32 weights).*")


def network(path, opset=13, batch="N"):
    random, node = np.random.default_rng(0), helper.make_node
    shapes = {
        "w1": (8, 3, 3, 3),
        "b1": (8,),
        "w2": (8, 1, 3, 3),
        "w3": (8, 8, 1, 1),
        "w4": (5, 32),
        "b4": (5,),
    }
    values = {name: random.normal(0, 0.4, shape).astype("f") for name, shape in shapes.items()}
    values |= {
        name: random.uniform(0.5, 1, 8).astype("f") for name in ("gamma", "beta", "mean", "var", "unused")
    }
    nodes = [
        node("Conv", ["data", "w1", "b1"], ["c1"], "conv1", pads=[1] * 4, kernel_shape=[3, 3]),
        node("BatchNormalization", ["c1", "gamma", "beta", "mean", "var"], ["n"], "norm"),
        node("Relu", ["n"], ["r1"], "relu1"),
        node("Identity", ["r1"], ["i"], "identity"),
        node("Conv", ["i", "w2"], ["c2"], "depthwise", pads=[1] * 4, group=8),
        node("Relu", ["c2"], ["r2"], "relu2"),
        node("Conv", ["r2", "w3"], ["c3"], "conv3"),
        node("Sigmoid", ["c3"], ["s"], "sigmoid"),
        node("Mul", ["s", "c3"], ["m"], "gate"),
        node("MaxPool", ["m"], ["p"], "pool", kernel_shape=[4, 4], strides=[4, 4]),
        node("Flatten", ["p"], ["f"], "flatten"),
        node("Gemm", ["f", "w4", "b4"], ["g"], "dense", transB=1),
        node("Softmax", ["g"], ["out"], "softmax", axis=1),
    ]
    ports = [
        [helper.make_tensor_value_info(n, 1, s)] for n, s in [("data", [batch, 3, 8, 8]), ("out", [batch, 5])]
    ]
    graph = helper.make_graph(
        nodes, "net", *ports, [numpy_helper.from_array(v, n) for n, v in values.items()]
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8)
    helper.set_model_props(model, {"names": "{0: 'pear'}"})
    onnx.save(onnx.shape_inference.infer_shapes(model), path)
    return onnx.load(path)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def exported(s, path, tolerance=1e-4, **options):
    """The file, after checking it in ONNX Runtime and in OpenVINO against the session's model."""
    s.export(path, **options)
    onnx.checker.check_model(path, full_check=True)
    model, random = s.to_openvino(), np.random.default_rng(1)
    shapes = [
        [axis.get_length() if axis.is_static else 3 for axis in x.get_partial_shape()] for x in model.inputs
    ]
    inputs = [random.normal(size=shape).astype("f") for shape in shapes]
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads, settings.log_severity_level = 1, 3
    runtime = onnxruntime.InferenceSession(path, settings)
    config = {
        "INFERENCE_PRECISION_HINT": "f32",
        "INFERENCE_NUM_THREADS": 1,
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
    }
    expected, again = (
        ov.Core().compile_model(each, "CPU", config)(inputs).to_tuple() for each in (model, path)
    )
    feed = {port.name: x for port, x in zip(runtime.get_inputs(), inputs, strict=True)}
    for results in (runtime.run(None, feed), again):
        for result, wanted in zip(results, expected, strict=True):
            assert result.shape == wanted.shape
            np.testing.assert_allclose(result, wanted, atol=tolerance, rtol=tolerance)
    return onnx.load(path)


def changed(old, new):
    return [node.name for node in new.graph.node if node not in old.graph.node]


def test_an_unedited_file_comes_out_equal(path):
    old = network(path)
    assert exported(gl.load(path), path) == old


@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("opens/samplenet.onnx", None),
        ("opens/point_history_classifier_lstm.onnx", None),
        ("more/silero_vad_16k_op15.onnx", {"input": [1, 576], "state": [2, 1, 128], "sr": []}),
    ],
)
def test_real_files_keep_their_nodes(name, shapes, shared, path):
    file = shared / name
    gl.load(file, shapes=shapes).export(path)
    old, new = onnx.load(file).graph, onnx.load(path).graph
    assert not [node.name for node in new.node if node not in old.node]
    assert (new.node, new.initializer) == (old.node, old.initializer)


def test_a_renamed_input_and_output_keep_their_axis_names(path):
    network(path, batch="images")
    s = gl.load(path)
    s.rename(s.inputs[0], "x")
    s.rename(s.outputs[0], "y")
    s.export(path)
    graph = onnx.load(path).graph
    ports = [
        (each.name, each.type.tensor_type.shape.dim[0].dim_param) for each in (*graph.input, *graph.output)
    ]
    assert ports == [("x", "images"), ("y", "images")]


def test_the_declared_shapes_follow_those_given_on_loading(shared, path):
    gl.load(shared / "opens/samplenet.onnx", shapes={"data": [4, 3, 32, 32]}).export(path)
    onnx.checker.check_model(model := onnx.load(path), full_check=True)
    assert [axis.dim_value for axis in model.graph.output[0].type.tensor_type.shape.dim] == [4, 10]
    with pytest.raises(gl.LoadError, match="Check the shapes"):
        gl.load(shared / "opens/samplenet.onnx", shapes={"data": [1, 3, 50, 50]})


def test_one_edit_changes_one_node_and_the_source_can_be_overwritten_twice(path):
    old, s = network(path), gl.load(path)
    s.replace("relu2", "Tanh")
    for _ in range(2):
        new = exported(s, path)
        assert [n for n in new.graph.node if n.op_type != "Tanh"] == [
            n for n in old.graph.node if n.name != "relu2"
        ]
        assert (new.graph.initializer, new.graph.input) == (old.graph.initializer, old.graph.input)
        assert (new.metadata_props, new.opset_import) == (old.metadata_props, old.opset_import)
    s.undo()
    assert exported(s, path) == old


def test_external_data_and_the_source_survive_in_a_session_file(path, tmp_path):
    old = network(path)
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="data", size_threshold=0)
    s = gl.load(path)
    s.replace("relu2", "Tanh")
    (tmp_path / "data").unlink()
    path.write_text("gone")
    s.save(tmp_path / "s.graphlab")
    new = exported(gl.load(tmp_path / "s.graphlab"), tmp_path / "new.onnx")
    assert len(changed(old, new)) == 1
    assert new.graph.initializer == old.graph.initializer


def test_a_large_source_that_has_changed_is_not_patched(path, monkeypatch):
    monkeypatch.setattr("graphlab.formats.onnx.source._READ_AT_ONCE", 0)
    network(path)
    s = gl.load(path)
    network(path, batch=7)
    with pytest.warns(gl.GraphlabWarning, match="written anew.*has changed"):
        exported(s, path.with_name("new.onnx"), opset=13)


@pytest.mark.parametrize("batch", ["N", 1])
def test_pruning_keeps_the_nodes(path, batch):
    old, s = network(path, batch=batch), gl.load(path)
    s.prune(s.find(type="Convolution"), 0.5)
    new = exported(s, path)
    assert changed(old, new) == ["depthwise"]
    assert {each.name: each.dims[0] for each in new.graph.initializer}["w1"] == 4


def test_a_cut_keeps_the_nodes_between(path):
    old, s = network(path), gl.load(path)
    s.cut(inputs=["c2"], outputs=["m"])
    new = exported(s, path)
    assert new.graph.node == old.graph.node[5:9]
    assert new.graph.input[0].type.tensor_type.shape.dim[0].dim_param == "N"


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_compute_what_the_session_does(seed, path):
    random = np.random.default_rng(seed)
    network(path, opset=[9, 11, 13, 18][seed % 4], batch=["N", 2][seed // 4 % 2])
    s = gl.load(path)
    kinds = ["Tanh", "Abs", "HSwish", "Swish", "Mish", "Gelu", "Negative"]
    edits = [
        lambda node: s.replace(node, str(random.choice(kinds))),
        lambda node: s.insert(node, str(random.choice(kinds))),
        lambda node: s.remove(node),
        lambda node: s.add_output(node),
        lambda node: s.rename(node, f"renamed{len(s.history)}"),
        lambda node: s.cut(outputs=[node]),
        lambda node: s.prune(s.find(type="Convolution"), 0.75),
        lambda node: s.reshape({"data": [int(random.integers(1, 5)), 3, 8, 8]}),
    ]
    while len(s.history) < 4:
        nodes = [node for node in s.nodes if node.type not in ("Constant", "Result")]
        with warnings.catch_warnings(action="ignore"):
            try:
                edits[random.integers(len(edits))](nodes[random.integers(len(nodes))])
            except gl.GraphlabError:
                continue
        exported(s, path)


def test_an_operator_without_a_direct_translation_is_traced_alone(path):
    old, s = network(path, opset=18), gl.load(path)
    s.replace("relu2", lambda x: ops.cum_sum(x, np.int64(1)))
    new = exported(s, path)
    assert [n.name for n in old.graph.node if n not in new.graph.node] == ["relu2"]


def test_the_onnx_node_of_a_large_file_is_found_without_reading_the_file(path, monkeypatch):
    monkeypatch.setattr("graphlab.formats.onnx.source._READ_AT_ONCE", 0)
    network(path)
    gl.load(path).save(path.with_suffix(".graphlab"))
    for s in gl.load(path), gl.load(path.with_suffix(".graphlab")):
        assert str(onnx_node(s._history, s._onnx_source, s.find(type="MatMul")[0].name)) == "Gemm 'dense'"
        assert s._onnx_source._contents is None


def test_an_operator_knows_its_onnx_node(path):
    network(path)
    s = gl.load(path)
    s.replace("relu2", "Tanh")
    s.rename("relu1", "first")
    nodes = [s.find(type=kind)[0].name for kind in ("Convolution", "Relu", "MatMul", "Tanh")]
    found = [str(onnx_node(s._history, s._onnx_source, name)) for name in nodes]
    assert found == ["Conv 'conv1'", "Relu 'relu1'", "Gemm 'dense'", "None"]
    assert "From the ONNX node Gemm 'dense'." in PanelDriver(Inspector(s, selection=[nodes[2]])).text


def test_opset_and_precision(path):
    network(path)
    s = gl.load(path)
    new = exported(s, path, tolerance=1e-2, opset=17, precision="fp16")
    assert (new.opset_import[0].version, new.metadata_props[0].key) == (17, "names")
    assert new.graph.initializer[0].data_type == onnx.TensorProto.FLOAT16
    with pytest.raises(gl.ExportError, match="opset=3"):
        s.export(path, opset=3)


def test_an_ir_keeps_quantizers_small_weights_and_metadata(path):
    random, x = np.random.default_rng(0), ops.parameter([-1, 3, 8, 8], np.float32, name="x")
    limits = [np.float32(each) for each in (-2.56, 2.54) * 2]
    stored = ops.convert(ops.constant(random.integers(-99, 99, (4, 3, 3, 3), "i1")), np.float32)
    weight = ops.multiply(stored, random.uniform(0.001, 0.002, (4, 1, 1, 1)).astype("f"))
    y = ops.convolution(ops.fake_quantize(x, *limits, 256), weight, [1, 1], [1, 1], [1, 1], [1, 1])
    bias = ops.convert(ops.constant(random.normal(size=(1, 4, 1, 1)).astype("f2")), np.float32)
    model = ov.Model([ops.add(y, bias)], [x])
    model.set_rt_info("pear plum", ["model_info", "labels"])
    new = exported(gl.load(model), path, tolerance=1e-2)
    types = ["QuantizeLinear", "DequantizeLinear", "DequantizeLinear", "Conv", "Cast", "Add"]
    assert [node.op_type for node in new.graph.node] == types
    assert max(len(each.raw_data) for each in new.graph.initializer) == 108
    assert [(each.key, each.value) for each in new.metadata_props] == [("model_info labels", "pear plum")]


def test_an_ir_is_written_in_the_given_opset(path):
    assert exported(gl.example(), path, opset=11).opset_import[0].version == 11
