"""The laws that every edit obeys, and the means to check its numbers with plain OpenVINO."""

import difflib
import hashlib
import runpy
import tempfile
import warnings
from pathlib import Path

import numpy as np
import openvino as ov
import pytest

import graphlab as gl
from graphlab.graph.graph import Graph
from graphlab.opset.traits import CONTROL_FLOW

CORE = ov.Core()


def serialized(session, read_back=False):
    """The model's files, and the frozen marks."""
    with tempfile.TemporaryDirectory() as folder:
        ov.save_model(session._graph.model, Path(folder, "m.xml"), compress_to_fp16=False)
        if read_back:
            model = CORE.read_model(Path(folder, "m.xml"), config={"ENABLE_MMAP": False})
            ov.save_model(model, Path(folder, "m.xml"), compress_to_fp16=False)
        with Path(folder, "m.bin").open("rb") as weights:
            digest = hashlib.file_digest(weights, "md5").hexdigest()
        return Path(folder, "m.xml").read_text(), digest, dict(session._graph.frozen)


def assert_same(found, expected):
    """For two results of `serialized`. A failure shows the lines that differ."""
    lines = [each[0].splitlines() for each in (expected, found)]
    assert found[0] == expected[0], "\n".join(list(difflib.unified_diff(*lines, n=2, lineterm=""))[:40])
    assert found[1:] == expected[1:], (found[1:], expected[1:])


def compiled(model):
    return CORE.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1})


def infer(model, *inputs):
    """The outputs in order."""
    return list(compiled(model)(list(inputs)).to_tuple())


def reloaded(session):
    with tempfile.TemporaryDirectory() as folder:
        session.export(Path(folder, "m.xml"))
        return CORE.read_model(Path(folder, "m.xml"), config={"ENABLE_MMAP": False})


def assert_index_is_true(session):
    """The index that steps kept up agrees with the model, and so do the shapes."""
    graph = session._graph
    for record in graph.records.values():
        if record.type != "Constant":
            real = [(out.get_node().get_friendly_name(), out.get_index()) for out in record.op.input_values()]
            assert real == record.sources, record.name
        edges = graph.nx.in_edges(record.name, data=True)
        assert sorted((d["in_port"], (u, d["out_port"])) for u, _, d in edges) == list(
            enumerate(record.sources)
        )
    assert set(graph.nx) == set(graph.records) == set(graph.all_nodes()) >= set(graph.frozen)
    assert graph.control_flow == {record for record in graph.records.values() if record.type in CONTROL_FLOW}
    copy = graph.model.clone()
    copy.validate_nodes_and_infer_types()
    for name, fresh in Graph(copy).records.items():
        ours = graph.records[name].op
        assert [str(out.get_partial_shape()) for out in ours.outputs()] == [
            str(out.get_partial_shape()) for out in fresh.op.outputs()
        ], name


def replayed(session, source):
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", gl.GraphlabWarning)
        session.script(Path(folder, "edits.py"))
        fresh = gl.load(source)
        runpy.run_path(str(Path(folder, "edits.py")))["edit"](fresh)
        return fresh


def assert_history_is_sound(session, source, original):
    """Undo gives the original bytes; redo and the script give the edited ones."""
    edited, count = serialized(session), len(session.history)
    for _ in range(count):
        session.undo()
    assert serialized(session) == original
    assert_index_is_true(session)
    for _ in range(count):
        session.redo()
    assert serialized(session) == edited
    assert_index_is_true(session)
    assert serialized(replayed(session, source)) == edited
    assert_stored_history_is_sound(session, original)


def assert_stored_history_is_sound(session, original):
    """A session file gives the edited bytes, and its stored steps lead to the original ones and back."""
    # OpenVINO's reader makes each Assign wait for its ReadValue, which can change the order of the layers.
    stateful = bool(session._graph.model.get_sinks())
    edited = serialized(session, stateful)
    with tempfile.TemporaryDirectory() as folder:
        session.save(Path(folder, "s.graphlab"))
        again = gl.load(Path(folder, "s.graphlab"))
    again._autosave.recording = False
    assert list(map(str, again.history)) == list(map(str, session.history))
    assert_same(serialized(again, stateful), edited)
    again.checkout("original")
    assert_same(serialized(again), original)
    for _ in session.history:
        again.redo()
    assert_same(serialized(again, stateful), edited)
    assert_index_is_true(again)


def edited(source, edit):
    """Make the edit, hold it to the laws, and return the session with the model that OpenVINO reads back."""
    session = gl.load(source)
    original = serialized(session)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gl.GraphlabWarning)
        edit(session)
    assert_index_is_true(session)
    assert_history_is_sound(session, source, original)
    model = reloaded(session)
    for ours, theirs in ((session.inputs, model.inputs), (session.outputs, model.outputs)):
        assert len(ours) == len(theirs)
        assert all(a.name in b.get_names() or not b.get_names() for a, b in zip(ours, theirs, strict=True))
    return session, model


def refused(session, edit, match, error=gl.EditError):
    before, count = serialized(session), len(session.history)
    with pytest.raises(error, match=match) as caught:
        edit(session)
    assert serialized(session) == before
    assert len(session.history) == count
    assert ".cpp" not in str(caught.value) and ".hpp" not in str(caught.value)
    assert_index_is_true(session)


def close(actual, expected, tolerance=1e-4):
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance, strict=False)
    assert np.shape(actual) == np.shape(expected)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)
