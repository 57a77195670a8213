"""Writes the samples of format version 1, and their expected results, into this folder.

It must be run against commit 99e1738 (graphlab 0.1.0), and refuses any other:

    git worktree add ../released 99e1738
    PYTHONPATH=../released python tests/persistence/version_1/make_samples.py [NAME ...]

With names, it writes only those samples. The expected results are what that commit gives on opening a sample.

    sessions/NAME.graphlab      a session file
    journals/NAME/journal/      a journal; the path of its source is cut down to the file's name
    journals/NAME/source/       the files that the journal belongs to
    expected/KIND/NAME.json     for each position in the history: the edit, what it changed, and the outputs
    inputs.json                 the values that fill the inputs, one list for each call of the model

Weights are multiples of 1/16 and scales are powers of two, so that folding them is exact on every CPU.
"""

import contextlib
import json
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path

import numpy as np
import onnx
import openvino as ov
import openvino.opset13 as ops
import torch
from onnx import helper, numpy_helper

import graphlab as gl

HERE = Path(__file__).resolve().parent
TEST = runpy.run_path(str(HERE.parent / "test_version_1.py"))
SESSIONS, JOURNALS = {}, {}


def session(function):
    SESSIONS[function.__name__] = function
    return function


def journal(function):
    JOURNALS[function.__name__] = function
    return function


# Models


def values(*shape, seed=0):
    return (np.random.default_rng([seed, *shape]).integers(-15, 16, shape) / 16).astype("f")


def constant(name, array):
    return ops.constant(np.asarray(array), name=name)


def parameter(name, shape, dtype=np.float32):
    node = ops.parameter(shape, dtype, name=name)
    node.output(0).set_names({name})
    return node


def named(name, node):
    node.set_friendly_name(name)
    return node


def model_of(outputs, inputs, sinks=()):
    results = []
    for name, output in outputs.items():
        port = output if isinstance(output, ov.Output) else output.output(0)
        port.set_names({name})
        results.append(ops.result(port, name=f"{name}/result"))
    return ov.Model(results, list(sinks), inputs, "tiny")


def dense(name, x, weights):
    return ops.matmul(x, weights, False, True, name=name)


def perceptron():
    x = parameter("x", [1, 4])
    hidden = ops.relu(dense("fc1", x, constant("w1", values(4, 4))), name="act")
    logits = dense("fc2", hidden, constant("w2", values(3, 4)))
    return model_of({"y": ops.add(logits, constant("b2", values(1, 3)), name="bias")}, [x])


def classifier(normalized=True):
    y = x = parameter("image", [1, 3, 4, 4])
    x.set_layout(ov.Layout("NCHW"))
    if normalized:
        y = ops.subtract(y, constant("mean", np.float32([0.5, 0.25, 1]).reshape(1, 3, 1, 1)), name="center")
        y = ops.multiply(y, constant("scale", np.float32([2, 4, 0.5]).reshape(1, 3, 1, 1)), name="rescale")
    y = ops.convolution(
        y, constant("conv_w", values(2, 3, 2, 2)), [1, 1], [0, 0], [0, 0], [1, 1], name="conv"
    )
    y = ops.relu(ops.add(y, constant("conv_b", values(1, 2, 1, 1)), name="bias"), name="act")
    return model_of({"y": ops.reduce_mean(y, constant("axes", [2, 3]), name="pool")}, [x])


def compressed():
    x = parameter("x", [1, 4])
    half = ops.convert(constant("w1_compressed", values(4, 4).astype("f2")), "f32", name="w1")
    half.get_rt_info()["decompression_0"] = ""
    levels = ops.convert(
        constant("w2_levels", (values(4, 4, seed=1) * 16 + 16).astype("u1")), "f32", name="w2_f32"
    )
    levels = ops.subtract(levels, constant("w2_zero", np.full((4, 1), 16, "f")), name="w2_centered")
    unsigned = ops.multiply(levels, constant("w2_scale", np.full((4, 1), 0.0625, "f")), name="w2")
    levels = ops.convert(constant("w3_levels", (values(3, 4) * 16).astype("i1")), "f32", name="w3_f32")
    signed = ops.multiply(levels, constant("w3_scale", np.full((3, 1), 0.125, "f")), name="w3")
    y = ops.tanh(dense("fc1", x, half), name="act")
    return model_of({"y": dense("fc3", dense("fc2", y, unsigned), signed)}, [x])


def branches_and_loop():
    x, flag = parameter("x", [1, 4]), parameter("flag", [], bool)
    first, second = parameter("then_x", [1, 4]), parameter("else_x", [1, 4])
    then = ops.result(ops.relu(first, name="then_act"), name="then_result")
    other = ops.multiply(second, constant("else_factor", np.float32(3)), name="else_scale")
    other = ops.result(ops.negative(other, name="else_negate"), name="else_result")
    choice = named("choice", ops.if_op(flag))
    choice.set_then_body(ov.Model([then], [first], "then"))
    choice.set_else_body(ov.Model([other], [second], "else"))
    choice.set_input(x.output(0), first, second)
    chosen = choice.set_output(then, other)

    carried = parameter("carried", [1, 4])
    step = ops.add(carried, constant("step_size", values(1, 4)), name="step")
    step = ops.result(ops.tanh(step, name="step_act"), name="step_result")
    again = ops.result(constant("again", True), name="again_result")
    loop = named("loop", ops.loop(constant("rounds", 3), constant("start", True)))
    loop.set_function(ov.Model([again, step], [carried], "body"))
    loop.set_special_body_ports([-1, 0])
    loop.set_merged_input(carried, chosen, step.output(0))
    last = loop.get_iter_value(step.output(0), -1)
    loop.validate_and_infer_types()
    return model_of({"y": last}, [x, flag])


def accumulator():
    x = parameter("x", [1, 4])
    read = ops.read_value(constant("zeros", np.zeros((1, 4), "f")), "total", np.float32, [1, 4], name="read")
    total = ops.add(read, x, name="sum")
    return model_of({"y": ops.tanh(total, name="act")}, [x], [named("write", ops.assign(total, "total"))])


def write_ir(model, version="IR_V11"):
    ov.serialize(model, "model.xml", "model.bin", version)
    return "model.xml"


def write_onnx(**options):
    """Two of the nodes have no name, and Gemm becomes several nodes."""
    nodes = [
        helper.make_node("Gemm", ["data", "w", "b"], ["dense"], "fc", transB=1),
        helper.make_node("Relu", ["dense"], ["hidden"]),
        helper.make_node("Mul", ["hidden", "factor"], ["scaled"]),
        helper.make_node("Softmax", ["scaled"], ["scores"], "softmax"),
    ]
    weights = {"w": values(3, 4), "b": values(3), "factor": values(1, 3)}
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info("data", onnx.TensorProto.FLOAT, ["N", 4])],
        [helper.make_tensor_value_info("scores", onnx.TensorProto.FLOAT, ["N", 3])],
        [numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)], ir_version=8)
    helper.set_model_props(model, {"labels": "pear plum fig"})
    onnx.save(model, "model.onnx", **options)
    return "model.onnx"


def linear(inputs, outputs):
    module = torch.nn.Linear(inputs, outputs)
    weights = {"weight": values(outputs, inputs, seed=2), "bias": values(outputs, seed=2)}
    module.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    return module


def with_metadata(model):
    model.set_rt_info("0.5 0.25 1", ["model_info", "mean_values"])
    model.set_rt_info("0.5 0.25 2", ["model_info", "scale_values"])
    model.set_rt_info("True", ["model_info", "reverse_input_channels"])
    model.set_rt_info("pear plum", ["model_info", "labels"])
    return model


# Session files. Each function returns the session to save.


@session
def wiring():
    s = gl.load(write_ir(perceptron()))
    s.insert("act", "Multiply", 2.0)
    s.insert("fc1", "Clamp", min=-0.5, max=float("inf"), before="act")
    s.add("Subtract", "act", values(1, 4), name="side")
    s.connect("side", "fc2", 0)
    s.connect([1, 2, 3], "bias", 1)
    s.add("Constant", float("nan"), name="missing")
    s.add("Maximum", "side", float("-inf"))
    with s.transaction():
        s.rename("act", "hidden")
        s.set_value("w1", values(4, 4, seed=3))
        s.replace(["hidden", "Clamp_1"], "Tanh")
    s.remove_unused()
    s.remove("side")
    s.undo()
    s.undo()
    return s


@session
def inputs_and_outputs():
    s = gl.load(perceptron())
    with s.transaction():
        s.insert("fc2", "Multiply", s.add("Parameter", shape=[1], element_type="f32", name="gain"))
    s.add_output("act", "features")
    s.add_output("act", "features_again")
    with s.transaction():
        s.rename("x", "données")
        s.rename("y", "scores")
        s.add_output("fc1")
    s.remove_output("features_again")
    s.reshape({"données": [(1, 8), 4]})
    s.fix_input("gain", 0.5)
    s.remove("bias", downstream=True)
    s.cut(inputs=["fc1"], outputs=["fc2"])
    return s


@session
def model_operands():
    s = gl.load(perceptron())
    s.replace("act", lambda x: ops.maximum(x, ops.multiply(x, np.float32(0.25))))
    s.replace(s.between("fc1", "fc2"), linear(4, 3))
    s.insert("fc1", accumulator())
    x = parameter("x", [1, 3])
    other = gl.load(model_of({"y": dense("fc1", x, constant("w1", values(2, 3)))}, [x]))
    other.freeze("fc1")
    s.append(other, connect={"y": "x"})
    return s


@session
def arrays():
    s = gl.load(perceptron())
    with s.transaction():
        s.set_value("w1", values(20, 4))
        s.set_value("w2", values(3, 20).astype("f8"))
    with s.transaction():
        s.insert("y", "Gather", np.int32([2, 0]), 1)
        s.add("Constant", np.array([True, False] * 40), name="mask")
        s.add("Constant", np.float16([1, np.nan]), name="half")
        s.add("Constant", np.uint8(7), name="scalar")
        s.add("Constant", np.zeros(0, "i8"), name="empty")
    s.set_value("b2", 0.25)
    weights = s.to_torch().state_dict()
    s.load_weights({name: tensor * 2 for name, tensor in weights.items()})
    return s


@session
def default_attributes():
    x = parameter("x", [1, 1, 4, 4])
    pool = ops.avg_pool(x, [2, 2], [0, 0], [0, 0], [2, 2], True, name="pool")
    s = gl.load(model_of({"y": ops.abs(pool, name="Gelu_1")}, [x]))
    s.insert("pool", "Gelu")
    s.insert("pool", "gelu")
    s.set_attrs("Gelu_2", approximation_mode="tanh")
    s.set_attrs("pool", kernel=(3, 3), pads_begin=[1, 1], exclude_pad=False)
    s.replace("pool", "opset14.AvgPool")
    with s.transaction():
        s.insert("y", "Softmax", axis=-1)
        s.insert("y", "opset1.Pad", [0, 0, 0, 0], [0, 0, 0, 1], pad_mode="edge")
        s.insert("y", "CumSum", 3)
        s.insert("y", "MatMul", values(3, 3))
        s.insert("y", "ReduceSum", [2])
        s.insert("y", "Swish")
    s.set_attrs("x", shape=[2, 1, 4, 4])
    s.remove("Gelu_2")
    s.insert("pool", "Gelu")
    s.undo()
    return s


@session
def removed_subgraphs():
    """One tensor stands in for both outputs of a subgraph."""
    x = parameter("x", [1, 4])
    a = ops.exp(x, name="a")
    first = ops.multiply(a, ops.tanh(ops.negative(a, name="b"), name="c"), name="first")
    d = ops.sigmoid(first, name="d")
    second = ops.add(d, ops.sin(ops.cos(d, name="e"), name="f"), name="second")
    s = gl.load(model_of({"y": ops.add(second, x, name="residual")}, [x]))
    s.remove(s.subgraph(["a", "b"]))
    s.remove(s.subgraph(["d", "e"]), keep="first")
    s.remove("residual", keep="second")
    s.remove(["c", "f"])
    return s


@session
def inherited_operands():
    """PRelu's slope becomes Swish's beta, and another session's constant stands for the one of its name."""
    x = parameter("x", [1, 4])
    act = ops.prelu(x, constant("slope", np.float32(0.125)), name="act")
    s = gl.load(model_of({"y": dense("fc", act, constant("w", values(4, 4)))}, [x]))
    other = s.copy()
    other.set_value("w", 1.0)
    s.replace("act", "Swish")
    s.insert("fc", "Add", other["w"].outputs[0])
    s.connect(other["w"].outputs[0], "fc", 1)
    s.replace("act", "Subtract", "x", 0.5)
    return s


@session
def compressed_weights():
    """A changed weight is stored decompressed, even where its stored type could hold the values."""
    s = gl.load(write_ir(compressed()))
    s.set_value("w1", s["w1"].outputs[0].value[::-1])
    with s.transaction():
        s.set_value("w2", s["w2"].outputs[0].value[:3])
        s.set_value("w3", s["w3"].outputs[0].value[:, :3])
    return s


@session
def folded_compressed_weights():
    s = gl.load(write_ir(compressed()))
    with s.transaction():
        s.insert("w1", "Multiply", 2.0)
        s.insert("w2", "Negative")
    s.fold_constants()
    return s


@session
def reshapes():
    """The batch size in a Reshape's target is repaired, and the image size is not."""
    x = parameter("x", [1, 1, 2, 2])
    flat = ops.reshape(ops.relu(x, name="act"), constant("target", [1, -1, 4]), False, name="flatten")
    s = gl.load(model_of({"y": ops.softmax(flat, 2, name="softmax")}, [x]))
    s.reshape({"x": [1, 1, 4, 4]})
    s.reshape({"x": [1, 1, 2, 2]})
    s.set_value("target", [1, 1, 4])
    s.reshape({"x": [1, 1, 1, 4]})
    with s.transaction():
        s.reshape({"x": [1, 1, 3, 3]})
        s.set_value("target", [1, 1, 9])
    s.reshape({"x": [2, 1, 3, 3]})
    s.reshape({"x": [None, 1, 3, 3]})
    return s


@session
def normalization():
    """No edit changes the metadata."""
    s = gl.load(write_ir(with_metadata(classifier())))
    s.remove_normalization()
    s.add_normalization([0.5, 0.25, 1], [0.5, 0.25, 2], channel_order=(2, 1, 0))
    s.fold_normalization()
    s.add_normalization(0.5, 2, input="image", channel_axis=1)
    s.remove_normalization("image")
    return s


@session
def frozen_marks():
    s = gl.load(classifier())
    s.freeze("conv", lock=False)
    s.freeze(s.between("conv", "act"))
    s.unfreeze(s.normalizations[0])
    s.replace("conv", "Convolution", "center", values(2, 3, 2, 2, seed=4))
    s.unfreeze("act")
    s.undo()
    return s


@session
def control_flow():
    s = gl.load(write_ir(branches_and_loop()))
    s.replace("then_act", "Elu", alpha=0.5)
    with s.transaction():
        s.set_value("else_factor", 0.5)
        s.remove("else_negate")
    s.insert("step", "Multiply", 0.5)
    s.add("Abs", "step")
    s.freeze("step_act")
    s.fix_input("flag", True)
    s.fold_constants()
    return s


@session
def state():
    s = gl.load(write_ir(accumulator()))
    s.insert("sum", "Multiply", 0.5, before="write")
    s.set_value("zeros", 1.0)
    s.append(accumulator())
    s.remove("read")
    return s


@session
def ir_10():
    s = gl.load(write_ir(classifier(normalized=False), "IR_V10"))
    s.replace("act", "Sigmoid")
    s.add_normalization([1, 2, 3], [2, 4, 8])
    s.rename("y", "scores")
    return s


@session
def onnx_source():
    s = gl.load(write_onnx())
    s.replace(s.find(type="Relu")[0], "Gelu")
    s.remove(s.find(type="Softmax")[0])
    s.reshape({"data": [1, 4]})
    s.undo()
    return s


@session
def half_of_a_split():
    return gl.load(perceptron()).split("act")[1]


# Journals. Each function returns the session, and the path that it was loaded from.


@journal
def plain():
    """An edit is undone and replaced, the last one is undone, and a kill cuts the last line short."""
    s = gl.load(path := write_ir(classifier()))
    s.remove("act")
    s.undo()
    s.replace("act", "Gelu")
    with s.transaction():
        s.insert("bias", "Clamp", min=-1, max=float("inf"))
        s.freeze("conv", lock=False)
    s.fold_normalization()
    s.reshape({"image": [None, 3, 4, 4]})
    s.undo()
    (log,) = Path("cache").rglob("log.jsonl")
    with log.open("a", encoding="utf-8") as stream:
        stream.write('{"keep": 3, "add": [{"label": "remo')
    return s, path


@journal
def operands():
    s = gl.load(path := write_ir(compressed()))
    s.set_value("w1", values(4, 4, seed=5))
    s.replace(s.between("fc1", "fc2"), lambda x: ops.sigmoid(ops.negative(x)))
    s.insert("y", linear(3, 2))
    s.undo()
    s.redo()
    return s, path


@journal
def after_save():
    """A save to another file ends the journal. The next edit begins one with all the edits."""
    s = gl.load(path := write_ir(perceptron()))
    s.replace("act", "Tanh")
    s.save("elsewhere/saved.graphlab")
    s.insert("fc2", "Abs")
    return s, path


@journal
def on_session_file():
    """After a save over the source, the journal undoes an edit that the file holds."""
    s = gl.load(perceptron())
    s.replace("act", "Tanh")
    s.save(path := "model.graphlab")
    s = gl.load(path)
    s.insert("fc2", "Abs")
    s.save(path)
    s.undo()
    s.insert("fc1", "Multiply", 2.0)
    return s, path


@journal
def after_export():
    """The journal begins with dangling nodes and frozen marks, and its new nodes avoid `reserved` names."""
    model = classifier()
    next(op for op in model.get_ops() if op.get_friendly_name() == "act").set_friendly_name("Clamp_1")
    s = gl.load(path := write_ir(model))
    s.remove("Clamp_1")
    s.add("Multiply", "bias", values(1, 2, 1, 1), name="dangling")
    s.unfreeze("rescale")
    s.freeze("conv")
    s.freeze("bias", lock=False)
    s.export(path)
    clamp = s.insert("pool", "Clamp", min=-1, max=1)
    s.set_attrs(clamp, max=0.25)
    s.connect("dangling", "pool", 0)
    return s, path


@journal
def on_ir_10():
    s = gl.load(path := write_ir(perceptron(), "IR_V10"))
    s.set_value(s.insert("act", "Multiply", 2.0).inputs[1], 0.5)
    s.add_output("fc1", "hidden")
    return s, path


@journal
def after_export_over_ir_10():
    s = gl.load(path := write_ir(perceptron(), "IR_V10"))
    s.replace("act", "Tanh")
    s.freeze("fc1")
    s.export(path)
    s.set_value("w2", values(3, 4, seed=6))
    s.insert("act", "Abs")
    return s, path


@journal
def on_onnx():
    s = gl.load(path := write_onnx())
    s.replace(s.find(type="Relu")[0], "Tanh")
    s.set_value("factor", 2.0)
    s.remove(s.find(type="Add")[0])
    return s, path


@journal
def on_onnx_with_external_data():
    """The fingerprint does not cover the external data."""
    s = gl.load(path := write_onnx(save_as_external_data=True, location="model.data", size_threshold=0))
    s.remove(s.find(type="Softmax")[0])
    return s, path


# Writing


def keep_session(name, s):
    s.save(file := HERE / "sessions" / f"{name}.graphlab")
    return gl.load(file)


def keep_journal(name, source):
    sample = HERE / "journals" / name
    shutil.rmtree(sample, ignore_errors=True)
    (log,) = Path("cache").rglob("log.jsonl")
    shutil.copytree(log.parent, sample / "journal")
    first, rest = log.read_bytes().split(b"\n", 1)
    head = json.dumps(json.loads(first) | {"source": source})
    (sample / "journal" / "log.jsonl").write_bytes(head.encode() + b"\n" + rest)
    (sample / "source").mkdir()
    for file in Path().glob("model.*"):
        shutil.copyfile(file, sample / "source" / file.name)
    return gl.load(TEST["install_journal"](name, Path.cwd() / "installed", Path("cache")), restore=True)


def expected_text(s):
    """JSON with one line for each fact, and at each position only the facts that changed."""
    opens_at, before, positions = len(s.history), {}, []
    while s.history:
        s.undo()
    while True:
        now = TEST["describe"](s)
        changes = {key: now.get(key) for key in before | now if now.get(key) != before.get(key)}
        outputs = [[float(f"{value:.6g}") for value in output] for output in TEST["infer"](s, Path())]
        verb = s.history[-1].verb if s.history else None
        lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in changes.items())
        positions.append(
            f'{{"verb": {json.dumps(verb)}, "changes": {{\n{lines}\n }}, "values": {json.dumps(outputs)}}}'
        )
        before = now
        try:
            s.redo()
        except gl.EditError:
            return f'{{"opens at": {opens_at}, "positions": [\n' + ",\n".join(positions) + "\n]}\n"


def write_sample(kind, name, function):
    if kind == "sessions":
        opened = keep_session(name, edited := function())
    else:
        edited, source = function()
        opened = keep_journal(name, source)
    # A sample must not pin a fault of the reader: it opens with the outputs of the session that wrote it.
    for got, wanted in zip(TEST["infer"](opened, Path()), TEST["infer"](edited, Path()), strict=True):
        np.testing.assert_allclose(got, wanted, atol=1e-6)
    file = HERE / "expected" / kind / f"{name}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(expected_text(opened), encoding="utf-8")


def require_every_edit_and_argument():
    from graphlab.edits.record import VERBS

    text = ""
    for file in HERE.glob("sessions/*.graphlab"):
        with zipfile.ZipFile(file) as archive:
            text += archive.read("session.json").decode()
    wanted = [f'"verb": "{verb}"' for verb in VERBS]
    wanted += [f'{{"{kind}": ' for kind in ("tuple", "dict", "subgraph", "array", "model")]
    wanted += [f'{{"float": "{value}"}}' for value in ("nan", "inf", "-inf")]
    if missing := [each for each in wanted if each not in text]:
        sys.exit(f"No session file has {missing}.")


def main(only):
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=Path(gl.__file__).parent, text=True)
    if not commit.startswith("99e1738"):
        sys.exit("Put a checkout of commit 99e1738 on PYTHONPATH.")
    warnings.simplefilter("ignore", gl.GraphlabWarning)
    if not (HERE / "inputs.json").exists():
        (HERE / "inputs.json").write_text(json.dumps((values(2, 53) * 2).tolist()) + "\n", encoding="utf-8")
    for kind, functions in (("sessions", SESSIONS), ("journals", JOURNALS)):
        for name, function in functions.items():
            if not only or name in only:
                with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                    os.environ["GRAPHLAB_CACHE_DIR"] = str(Path(folder, "cache"))
                    write_sample(kind, name, function)
    require_every_edit_and_argument()


if __name__ == "__main__":
    main(sys.argv[1:])
