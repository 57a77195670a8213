import json
import math
import shutil

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from numpy.lib.stride_tricks import as_strided, sliding_window_view

import graphlab as gl

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")

STORAGE = {"float": "<f4", "half": "<f2", "bfloat16": "<u2", "double": "<f8"}
SAMPLES = [
    "bn_nchw_bfp16_Small_oldkeys",
    "bn_nchw_fp32_Small",
    "sample_batchnorm_inference_variance",
    "sample_conv_fwd",
    "sample_matmul",
    "sample_relu",
]
erf = np.vectorize(math.erf)
POINTWISE = {
    **{"abs": np.abs, "add": np.add, "ceil": np.ceil, "div": np.divide, "erf": erf, "exp": np.exp},
    **{"floor": np.floor, "identity": np.positive, "log": np.log, "max_op": np.maximum, "min_op": np.minimum},
    **{"mul": np.multiply, "neg": np.negative, "reciprocal": np.reciprocal, "sin": np.sin, "sqrt": np.sqrt},
    **{"sub": np.subtract, "tan": np.tan, "tanh_fwd": np.tanh},
    "rsqrt": lambda x: x**-0.5,
    "sigmoid_fwd": lambda x: 1 / (1 + np.exp(-x)),
    "gelu_fwd": lambda x: x * (1 + erf(x / 2**0.5)) / 2,
    "gelu_approx_tanh_fwd": lambda x: x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2,
    "elu_fwd": lambda x, elu_alpha=1: np.where(x > 0, x, elu_alpha * np.expm1(x)),
    "swish_fwd": lambda x, swish_beta=1: x / (1 + np.exp(-swish_beta * x)),
    "softplus_fwd": lambda x, softplus_beta=1: np.log1p(np.exp(softplus_beta * x)) / softplus_beta,
    "relu_fwd": lambda x, relu_lower_clip=0, relu_upper_clip=np.inf, relu_lower_clip_slope=0: np.where(
        x <= relu_lower_clip,
        relu_lower_clip + relu_lower_clip_slope * (x - relu_lower_clip),
        np.minimum(x, relu_upper_clip),
    ),
}


def convolve(x, w, pre_padding, post_padding, stride, dilation, conv_mode):
    x = np.pad(x, [(0, 0), (0, 0), *zip(pre_padding, post_padding, strict=True)])
    spans = [(size - 1) * step + 1 for size, step in zip(w.shape[2:], dilation, strict=True)]
    windows = sliding_window_view(x, spans, (2, 3))[
        ..., :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]
    ]
    groups = x.shape[1] // w.shape[1]
    pieces = zip(np.split(windows, groups, 1), np.split(w, groups), strict=True)
    return np.concatenate([np.einsum("ncyxij,kcij->nkyx", *piece, optimize=True) for piece in pieces], 1)


def calculate(node, values):
    """One node in NumPy, from the description of the format alone."""
    given = {key: value for key, value in node["inputs"].items() if value is not None}
    t = {key[:-11]: values[given.pop(key)] for key in list(given) if key.endswith("_tensor_uid")}
    match node["type"]:
        case "PointwiseAttributes":
            return POINTWISE[given.pop("operation")](*t.values(), **given)
        case "MatmulAttributes":
            assert t["a"].ndim == t["b"].ndim
            return t["a"] @ t["b"]
        case "ConvolutionFwdAttributes":
            return convolve(t["x"], t["w"], **node["parameters"])
        case "LayernormAttributes":
            assert node["forward_phase"] == 1
            axes = tuple(range(-node["normalized_dim_count"], 0))
            t["mean"], t["variance"] = t["x"].mean(axes, keepdims=True), t["x"].var(axes, keepdims=True)
    inverse = t["inv_variance"] if "inv_variance" in t else (t["variance"] + t["epsilon"]) ** -0.5
    return (t["x"] - t["mean"]) * inverse * t["scale"] + t["bias"]


def tensor_path(path, tensor):
    return path.with_suffix(f".tensor{tensor['uid']}.bin")


def length(tensor):
    return 1 + sum(
        (size - 1) * stride for size, stride in zip(tensor["dims"], tensor["strides"], strict=True)
    )


def read(path, tensor):
    flat = np.fromfile(tensor_path(path, tensor), STORAGE[tensor["data_type"]])
    assert flat.size == length(tensor)
    if tensor["data_type"] == "bfloat16":
        flat = (flat.astype(np.uint32) << 16).view(np.float32)
    return as_strided(flat.astype(float), tensor["dims"], [8 * stride for stride in tensor["strides"]])


def expected_outputs(path):
    """By uid, the tensors that NumPy computes from the bundle's input files."""
    graph = json.loads(path.read_text())
    made = [next(iter(node["outputs"].values())) for node in graph["nodes"]]
    tensors = {tensor["uid"]: tensor for tensor in graph["tensors"]}
    values = {
        uid: t["value"] if "value" in t else read(path, t) for uid, t in tensors.items() if uid not in made
    }
    for uid, node in zip(made, graph["nodes"], strict=True):
        values[uid] = calculate(node, values)
    return {uid: values[uid] for uid, tensor in tensors.items() if uid in made and not tensor["virtual"]}


def write_bundle(path, graph, low=-2.0):
    """Write the graph, and random files for its inputs. Variances are positive."""
    path.write_text(json.dumps(graph))
    made = {uid for node in graph["nodes"] for uid in node["outputs"].values()}
    positive = {node["inputs"].get("variance_tensor_uid") for node in graph["nodes"]}
    for tensor in graph["tensors"]:
        if tensor["uid"] not in made:
            start = 0.1 if tensor["uid"] in positive else low
            flat = np.random.default_rng(tensor["uid"]).uniform(start, 8 if low < 0 else 1.4, length(tensor))
            if tensor["data_type"] == "bfloat16":
                flat = flat.astype(np.float32).view(np.uint32) >> 16
            flat.astype(STORAGE[tensor["data_type"]]).tofile(tensor_path(path, tensor))
    return path


def tensor(uid, dims, strides=None, **more):
    strides = strides or [math.prod(dims[axis + 1 :]) for axis in range(len(dims))]
    return {
        "uid": uid,
        "name": "",
        "dims": dims,
        "strides": strides,
        "data_type": "float",
        "virtual": False,
    } | more


def pointwise(operation, tensors, **options):
    inputs = {f"in_{port}_tensor_uid": each["uid"] for port, each in enumerate(tensors[:-1])}
    node = {
        "type": "PointwiseAttributes",
        "inputs": {"operation": operation, **inputs, **options},
        "outputs": {"out_0_tensor_uid": tensors[-1]["uid"]},
    }
    return {"tensors": tensors, "nodes": [node]}


def assert_runs_as_numpy(path, rtol=1e-4):
    s = gl.load(path)
    for got, wanted in zip(s.run().values(), expected_outputs(path).values(), strict=True):
        np.testing.assert_allclose(got, wanted, rtol, rtol * np.abs(wanted).mean())
    return s


def assert_exports_correctly(s, path, rtol=1e-4):
    """The stored outputs follow from the stored inputs, and the bundle opens as the same function."""
    s.export(path)
    assert json.loads(path.with_suffix(".meta.json").read_text()) == {"format_version": 1}
    tensors = {each["uid"]: each for each in json.loads(path.read_text())["tensors"]}
    assert all(read(path, each).shape == tuple(each["dims"]) for each in tensors.values())
    for uid, wanted in expected_outputs(path).items():
        np.testing.assert_allclose(read(path, tensors[uid]), wanted, rtol, rtol * np.abs(wanted).mean())
    again = assert_runs_as_numpy(path, rtol)
    assert [output.name for output in again.outputs] == [output.name for output in s.outputs]
    for got, wanted in zip(again.run().values(), s.run().values(), strict=True):
        np.testing.assert_allclose(got, wanted, rtol, rtol * np.abs(wanted).mean())
    return json.loads(path.read_text())


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_graph_matches_numpy_and_survives_a_round_trip(shared, tmp_path, name):
    source = shared / "hipdnn" / f"{name}.json"
    graph = json.loads(source.read_text())
    assert gl.load(source).outputs[0].shape in [tuple(each["dims"]) for each in graph["tensors"]]
    if name == "sample_relu":
        for each in graph["tensors"]:
            each["dims"][0] = 1  # Otherwise each tensor takes 100 MB.
    rtol = 1e-2 if "bfp16" in name else 1e-4
    s = assert_runs_as_numpy(write_bundle(tmp_path / "in.json", graph), rtol)
    again = assert_exports_correctly(s, tmp_path / "out.json", rtol)

    def facts(graph):
        return sorted((each["dims"], each["strides"], each["data_type"]) for each in graph["tensors"])

    assert [node["type"] for node in again["nodes"]] == [node["type"] for node in graph["nodes"]]
    assert facts(again) == facts(graph)


@pytest.mark.parametrize("name", SAMPLES[:4])
def test_a_graph_without_tensor_files_runs_on_seeded_values(shared, name):
    assert all(np.isfinite(y).all() for y in gl.load(shared / "hipdnn" / f"{name}.json").run().values())


@pytest.mark.parametrize(
    ("operation", "options"),
    [
        *((operation, {}) for operation in POINTWISE),
        ("relu_fwd", {"relu_lower_clip_slope": 0.1}),
        ("relu_fwd", {"relu_lower_clip": -1, "relu_upper_clip": 3}),
        ("relu_fwd", {"relu_lower_clip": 1, "relu_upper_clip": 3, "relu_lower_clip_slope": 0.5}),
        ("relu_fwd", {"relu_lower_clip": 1}),
        ("elu_fwd", {"elu_alpha": 0.5}),
        ("swish_fwd", {"swish_beta": 2}),
        ("softplus_fwd", {"softplus_beta": 2}),
    ],
)
def test_every_pointwise_operation_matches_numpy_both_ways(tmp_path, operation, options):
    second = [tensor(1, [1, 6])] * (getattr(POINTWISE[operation], "nin", 1) == 2)
    graph = pointwise(operation, [tensor(0, [4, 6]), *second, tensor(2, [4, 6])], **options)
    low = 0.1 if operation in ("log", "sqrt", "rsqrt", "tan") else -2
    s = assert_runs_as_numpy(write_bundle(tmp_path / "in.json", graph, low))
    assert_exports_correctly(s, tmp_path / "out.json")


@pytest.mark.parametrize(
    ("strides", "kept"), [([60, 1, 15, 3], True), ([200, 50, 8, 1], True), ([0, 20, 5, 1], False)]
)
def test_strides_are_honoured_and_kept_unless_elements_overlap(tmp_path, strides, kept):
    graph = pointwise("neg", [tensor(uid, [2, 3, 4, 5], strides, data_type="half") for uid in (0, 1)])
    s = assert_runs_as_numpy(write_bundle(tmp_path / "a b.v1.json", graph))
    again = assert_exports_correctly(s, tmp_path / "out.json")
    assert [each["strides"] for each in again["tensors"]] == [strides if kept else [60, 20, 5, 1]] * 2


def test_a_subgraph_is_written_with_the_tensors_of_the_last_run(tmp_path):
    s, path = gl.example(), tmp_path / "case.json"
    real = s.run(gl.example_data(2)[0], tensors=["pool1", "relu3"])
    s.cut(inputs=["pool1"], outputs=["relu3"])
    s.export(path)
    tensors = {each["name"]: each for each in json.loads(path.read_text())["tensors"]}
    np.testing.assert_allclose(read(path, tensors["pool1"]), real["pool1"], atol=1e-5)
    np.testing.assert_allclose(read(path, tensors["relu3"]), real["relu3"], atol=1e-4)
    np.testing.assert_allclose(expected_outputs(path)[tensors["relu3"]["uid"]], real["relu3"], atol=1e-4)
    assert [name for name, each in tensors.items() if each["virtual"]][:2] == ["conv2", "bias2"]


def test_grouped_convolutions_with_compressed_weights_export(shared, tmp_path):
    s = gl.load(shared / "opens/face-detection-adas-0001.v11-fp16.xml")
    relus = s.find(type="Relu")
    s.cut(inputs=[relus[10]], outputs=[relus[12]])
    assert s.find(type="GroupConvolution")
    assert_exports_correctly(s, tmp_path / "case.json")


def weights(*shape):
    return np.random.default_rng(shape).uniform(0.5, 1.5, shape).astype(np.float32)


@pytest.mark.parametrize(
    ("network", "types"),
    [
        (lambda x: ops.convolution(x, weights(2, 3, 2, 2), [2, 1], [0, 0], [0, 0], [1, 3], "same_upper"), 1),
        (lambda x: ops.convolution(x, weights(2, 3, 2, 2), [1, 1], [0, 0], [0, 0], [1, 1], "same_lower"), 1),
        (lambda x: ops.matmul(x, weights(4, 6), False, True), 1),
        (lambda x: ops.batch_norm_inference(x, *(weights(3) + k for k in range(4)), 1e-3), 1),
        (lambda x: ops.mvn(x, [-1], True, 1e-5, "inside_sqrt") * weights(6) + weights(1, 6), 1),
        (lambda x: ops.mvn(x, [2, 3], True, 1e-5, "inside_sqrt"), 1),
        (lambda x: ops.power(ops.clamp(x, 0.5, np.inf), np.float32(2)), 2),
    ],
)
def test_each_node_type_exports_as_numpy_reads_it(tmp_path, network, types):
    x = ops.parameter([-1, 3, 5, 6], np.float32)
    s = gl.load(ov.Model([ops.result(network(x))], [x]))
    assert len(assert_exports_correctly(s, tmp_path / "case.json")["nodes"]) == types
    assert "Infinity" not in (tmp_path / "case.json").read_text()


@pytest.mark.parametrize("transposed", [False, True])
def test_a_matmul_input_of_lower_rank_gets_leading_axes(tmp_path, transposed):
    a, b = ops.parameter([2, 3, 4], np.float32), ops.parameter([4, 4 if transposed else -1], np.float32)
    s = gl.load(ov.Model([ops.matmul(a, b, False, transposed)], [a, b]))
    assert_exports_correctly(s, tmp_path / "case.json")
    s.insert(s.inputs[1], "Relu")
    with pytest.raises(gl.ExportError, match=r"MatMul with .* computed in the model"):
        s.export(tmp_path / "case.json")


def test_a_folder_with_one_bundle_opens(tmp_path):
    graph = pointwise("neg", [tensor(0, [6]), tensor(1, [6])])
    gl.load(write_bundle(tmp_path / "in.json", graph)).export(tmp_path / "out" / "case.json")
    (tmp_path / "out" / "config.json").write_text('{"layers": 2}')
    assert [node.type for node in gl.load(tmp_path / "out").nodes] == ["Parameter", "Negative"]
    write_bundle(tmp_path / "out" / "other.json", graph)
    with pytest.raises(gl.LoadError, match=r"several models.*'case.json', 'other.json'"):
        gl.load(tmp_path / "out")


def test_all_unsupported_nodes_are_listed_at_once_and_nothing_is_written(tmp_path):
    with pytest.raises(gl.ExportError, match=r"Gather.*MaxPool \('pool1' and 'pool2'\).*ReduceMean.*Softmax"):
        gl.example().export(tmp_path / "case.json")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("uid", [0, 1])
@pytest.mark.parametrize("size", [0, 23, 28])
def test_a_tensor_file_of_the_wrong_length_is_rejected(tmp_path, uid, size):
    path = write_bundle(tmp_path / "in.json", pointwise("neg", [tensor(0, [6]), tensor(1, [6])]))
    (tmp_path / f"in.tensor{uid}.bin").write_bytes(bytes(size))
    with pytest.raises(gl.LoadError, match=rf"in.tensor{uid}.bin' has {size} bytes.*takes 24"):
        gl.load(path)


def test_a_missing_tensor_file_is_reported_and_given_inputs_override_stored_ones(tmp_path):
    graph = pointwise("sub", [tensor(0, [2]), tensor(1, [2]), tensor(2, [2])])
    path = write_bundle(tmp_path / "in.json", graph)
    np.testing.assert_allclose(gl.load(path).run({"in_1": [0, 0]})["out_0"], read(path, graph["tensors"][0]))
    (tmp_path / "in.tensor1.bin").unlink()
    with pytest.warns(gl.GraphlabWarning, match="no tensor file for 'in_1'"):
        gl.load(path)


def test_a_graph_saved_by_another_editor_opens(tmp_path):
    text = json.dumps(pointwise("neg", [tensor(0, [2]), tensor(1, [2])]), indent=1).replace("\n", "\r\n")
    for encoding in "utf-8-sig", "utf-16":
        (tmp_path / "in.JSON").write_bytes(text.encode(encoding))
        assert gl.load(tmp_path / "in.JSON").run([1, 2])["out_0"].tolist() == [-1, -2]


def test_a_template_is_reported_as_a_template(shared, tmp_path):
    with pytest.raises(gl.LoadError, match="template, with"):
        gl.load(shutil.copy(shared / "hipdnn/conv_relu.graph.template.json", tmp_path / "t.json"))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("<html>", "not JSON|web page"),
        ("[" * 100_000, "not JSON"),
        ('{"model_type": "llama"}', "not a hipDNN graph"),
        (pointwise("neg", [tensor(0, [2**20] * 2), tensor(1, [2**20] * 2)]), "the limit is 8 GiB"),
        (pointwise("neg", [tensor(0, [2**20] * 2, [0, 0]), tensor(1, [2])]), "the limit is 8 GiB"),
        (pointwise("neg", [tensor(0, [1] * 9), tensor(1, [1])]), "at most 8"),
        (pointwise("neg", [tensor(0, [2], [-1]), tensor(1, [2])]), "strides"),
        (pointwise("neg", [tensor(0, [2]), tensor(1, [3])]), r"gives the dims \[2\]"),
        (pointwise("neg", [tensor(0, [2]), tensor(0, [2])]), "two tensors have the uid 0"),
        (pointwise("neg", [tensor(0, [2], data_type="fp4"), tensor(1, [2])]), "'fp4' is not one of"),
        (pointwise("cmp_gt", [tensor(0, [2]), tensor(1, [2])]), "operation 'cmp_gt'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_graph_is_rejected_with_its_cause(tmp_path, content, words):
    (tmp_path / "in.json").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(gl.LoadError, match=words):
        gl.load(tmp_path / "in.json")
