import itertools
import signal
import subprocess
import sys
import threading
import warnings

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.graph.graph import Graph
from tests.edits.laws import assert_index_is_true, edited, refused, replayed, serialized
from tests.edits.sample_models import model, named, parameter, residual


def prune_channels(s):
    with s.transaction():
        s.set_value("conv2_w", s["conv2_w"].outputs[0].value[:2])
        assert s["relu2"].outputs[0].shape == (1, 2, 8, 8)
        s.set_attrs("conv3", auto_pad="same_upper")
        s.set_value("conv3_w", s["conv3_w"].outputs[0].value[:, :2])


def test_a_transaction_is_one_undo_and_may_pass_through_a_mismatch():
    s, _ = edited(residual(), prune_channels)
    assert [edit.verb for edit in s.history] == ["transaction"]


def test_a_mismatch_at_the_end_of_a_transaction_rolls_all_back():
    def edit(s):
        with s.transaction():
            s.replace("relu1", "Gelu")
            with s.transaction():
                s.remove("conv2")

    refused(gl.load(residual()), edit, "Cannot finish the transaction: 'conv3' needs 6 channels")


def test_a_mismatch_outlives_the_node_where_it_began():
    def edit(s):
        with s.transaction():
            s.remove("conv2")
            s.cut(inputs=["relu2"])

    refused(gl.load(residual()), edit, "'conv3' needs 6 channels")


def test_an_exception_rolls_a_transaction_back():
    def edit(s):
        with s.transaction():
            s.remove("relu1")
            raise ValueError("mine")

    refused(gl.load(residual()), edit, "mine", ValueError)


def test_an_error_that_is_caught_leaves_the_transaction_open():
    s = gl.load(residual())
    with s.transaction():
        s.remove("relu1")
        for attempt in (lambda: s.replace("relu2", "Nonsense"), s.undo):
            with pytest.raises(gl.EditError):
                attempt()
    assert str(s.history[0]) == 's.remove("relu1")'


def test_a_model_with_a_mismatch_cannot_leave_its_transaction(tmp_path):
    s = gl.load(residual())
    with pytest.raises(gl.ExportError, match="in the middle of this transaction"), s.transaction():
        s.remove("conv2")
        s.export(tmp_path / "broken.xml")
    assert not list(tmp_path.iterdir())


def test_an_edit_on_another_thread_waits_for_an_open_transaction():
    s = gl.load(residual())
    click = threading.Thread(target=s.remove, args=["relu2"])
    with s.transaction():
        click.start()
        click.join(0.05)
        s.remove("relu1")
    click.join()
    assert [str(edit) for edit in s.history] == ['s.remove("relu1")', 's.remove("relu2")']


@pytest.mark.parametrize("nth", range(1, 12, 2))
def test_an_interrupt_at_any_moment_rolls_the_edit_back(monkeypatch, nth):
    s, touch, calls = gl.load(residual()), Graph.mark_dirty, []

    def interrupting(self, *names):
        calls.append(names)
        if len(calls) == nth:
            signal.getsignal(signal.SIGINT)(signal.SIGINT, None)
        touch(self, *names)

    monkeypatch.setattr(Graph, "mark_dirty", interrupting)
    before = serialized(s)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            s.replace(["relu1", "softmax"], "Gelu")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert serialized(s) == before and s.history == []
    assert_index_is_true(s)


def test_a_warning_raised_as_an_error_leaves_the_model_as_it_was():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        refused(gl.load(residual()), lambda s: s.remove("dense"), "changed the output", gl.GraphlabWarning)


def test_a_new_edit_clears_redo():
    s = gl.load(residual())
    refused(s, gl.Session.undo, "no edits")
    s.remove("relu1")
    s.undo()
    s.remove("relu2")
    refused(s, gl.Session.redo, "nothing has been undone")


def test_copies_and_undo_share_the_weights():
    s = gl.load(residual())
    weight = s["conv1_w"].outputs[0].value
    s.set_value("conv1_w", 0)
    s.undo()
    for other in (s, s.copy(), gl.load(s.to_openvino())):
        assert np.shares_memory(other["conv1_w"].outputs[0].value, weight)


def test_the_script_reads_as_a_person_would_write_it():
    s = gl.load(residual())
    s.replace(s.find(type="Relu"), "gelu", approximation_mode="tanh")
    s.insert(s["dense"], "Multiply", np.float32(0.1))
    s.replace("softmax", "opset1.Softmax")
    s.remove(s.between("relu1", "skip"))
    assert s.script().split("def edit(s):\n")[1].split("\n\n")[0].splitlines()[-4:] == [
        '    s.replace(["relu1", "relu2"], "opset7.Gelu", approximation_mode="tanh")',
        '    s.insert("dense", "Multiply", np.array(0.1, "float32"))',
        '    s.replace("softmax", "opset1.Softmax")',
        '    s.remove(s.subgraph(["conv2", "relu2", "conv3", "skip"]))',
    ]


def stacked():
    """Three scopes of five operators each."""
    last = ops.tanh(x := parameter([1, 4]))
    for layer, step in itertools.product(range(3), range(5)):
        last = named(ops.add(last, np.float32(step + 1)), f"__module.layers.{layer}/aten::add/Add_{step}")
    return model({"y": ops.relu(last)}, [x])


@pytest.mark.parametrize(
    ("edit", "line"),
    [
        (lambda s: s.replace(s.find(type="Add"), "Multiply"), 's.replace(s.find(type="Add"), "Multiply")'),
        (
            lambda s: s.remove(s.subgraph(s.find(type="Add", scope="layers.1"))),
            's.remove(s.subgraph(s.find(scope="layers.1")))',
        ),
        (
            lambda s: s.remove(s.subgraph(s.find(type="Add")[:7])),
            's.remove(s.between("Tanh_1", "__module.layers.1/aten::add/Add_1"))',
        ),
        (lambda s: s.freeze(s.nodes), "s.freeze(s.find())"),
        (lambda s: s.freeze(*s.find(type="Add")), 's.freeze(s.find(type="Add"))'),
        (
            lambda s: s.freeze(s.find(scope="layers.1"), lock=False),
            's.freeze(s.find(scope="layers.1"), lock=False)',
        ),
    ],
)
def test_a_script_uses_a_query_in_place_of_a_long_list(edit, line):
    s, _ = edited(stacked(), edit)
    assert str(s.history[0]) == line == str(s.copy().history[0])


def test_a_script_with_large_arrays_needs_a_path():
    s = gl.load(residual())
    s.set_value("conv1_w", np.ones((4, 3, 3, 3)))
    with pytest.raises(gl.ExportError, match="Give a path"):
        s.script()


def test_a_script_overwrites_no_model(tmp_path):
    gl.example().export(source := tmp_path / "model_1.xml")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    s = gl.load(source)
    s.replace("relu1", ops.tanh)
    s.script(tmp_path / "model.py")
    with pytest.raises(gl.ExportError, match=r"must end in \.py"):
        s.script(source)
    assert {file: file.read_bytes() for file in before} == before


def test_a_script_stops_before_its_first_edit_where_a_type_or_name_does_not_fit():
    s, namespace = gl.load(residual()), {}
    s.remove("relu1")
    s.remove("relu2")
    exec(s.script(), namespace)
    other = gl.load(residual())
    other.replace("relu2", "Abs")
    refused(other, namespace["edit"], "expects 'relu2' to be a Relu, but it is a Abs")
    other.remove("relu2")
    refused(other, namespace["edit"], "no node or tensor named 'relu2'", gl.NotFoundError)


@pytest.mark.parametrize("name", ['"); import os; ("', "a\\", "two\nlines", "😀'", "\u2028{x}"])
def test_any_name_stays_text_in_a_script(name):
    x = parameter([2])
    source = model({"y": ops.abs(named(ops.relu(x), name))}, [x])
    s = gl.load(source)
    with s.transaction():
        s.replace(name, "Gelu")
        s.freeze(name)
    assert replayed(s, source)[name].type == "Gelu"


@pytest.mark.parametrize("file", ["point_history_classifier_lstm.onnx", "micro_speech_quantized.tflite"])
def test_a_script_replays_in_another_process(shared, tmp_path, file):
    s = gl.load(shared / "opens" / file)
    for node in [node for node in s.nodes if node.type in ("Add", "Reshape", "Transpose")][-3:]:
        s.insert(node, lambda x: ops.maximum(x, x))
    s.script(tmp_path / "edits.py")
    s.export(tmp_path / "here.xml")
    command = ["apply", tmp_path / "edits.py", shared / "opens" / file, tmp_path / "there.xml"]
    subprocess.run([sys.executable, "-m", "graphlab", *command], check=True)
    assert (tmp_path / "there.xml").read_text() == (tmp_path / "here.xml").read_text()


def test_a_script_shows_a_search_only_for_nodes_in_the_order_of_that_search():
    x = ops.parameter([1, 4], np.float32, name="x")
    chain = [ops.relu(x, name="relu0")]
    for number in range(1, 6):
        chain.append(ops.relu(ops.abs(chain[-1]), name=f"relu{number}"))
    branches = ops.concat([ops.tanh(chain[-1], name=f"tanh{number}") for number in range(6)], 1)
    session = gl.load(ov.Model([branches], [x]))
    for op_type in "Relu", "Tanh":
        found = session.find(type=op_type)
        for nodes in found, found[::-1], [*found[:4], found[5], found[4]]:
            session.replace(nodes, "Gelu")
            assert ("s.find(" in str(session.history[-1])) == (nodes is found)
            session.undo()
