"""Random edits mixed with checkpoints, exports over the source, saving, kills and restores."""

import shutil
import warnings
from contextlib import suppress

import pytest

import graphlab as gl
from graphlab.examples import MODEL
from tests.edits import sample_models
from tests.edits.laws import assert_index_is_true, assert_same, serialized
from tests.edits.test_random_edits import SEEDS, Surgeon


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHLAB_CACHE_DIR", str(tmp_path / "cache"))


def state(session):
    """The bytes of the model, its marks, and its nodes, dangling ones included."""
    return *serialized(session), sorted((node.name, node.type) for node in session.find())


def operate(path, seed, steps=45):
    warnings.simplefilter("ignore", gl.GraphlabWarning)
    session, checkpoints, restores = gl.load(path), {}, 0
    surgeon, saved = Surgeon(session, seed), ([], ["original"])
    for step in range(steps):
        action = (
            "kill"
            if step == steps - 1
            else surgeon.pick(*["edit"] * 12, "checkpoint", "checkout", "export", "kill", "kill", "save")
        )
        if action == "edit":
            with suppress(gl.EditError, gl.NotFoundError):
                getattr(surgeon, surgeon.pick(*surgeon.verbs))()
        elif action == "checkpoint":
            session.checkpoint(str(step))
            checkpoints[str(step)] = state(session)
        elif action == "checkout":
            session.checkout(name := surgeon.pick(*session.checkpoints))
            if name in checkpoints:
                assert_same(state(session), checkpoints[name])
        elif action == "export":
            with suppress(gl.ExportError):
                session.export(path)
                saved = session.history, ["original"]
        elif action == "save":
            copy = session._copy()
            copy.save(path.with_name("copy.graphlab"))
            assert_same(state(gl.load(path.with_name("copy.graphlab"))), state(session))
        elif (session.history, session.checkpoints) != saved:
            # Nothing is written when a session ends, so leaving it is the same as a kill.
            before = state(session)
            session = surgeon.s = gl.load(path, restore=True)
            assert_same(state(session), before)
            assert_index_is_true(session)
            saved, restores = ([], ["original"]), restores + 1
    for name, expected in checkpoints.items():
        session.checkout(name)
        assert_same(state(session), expected)
    assert restores


@pytest.mark.parametrize("seed", SEEDS[: (len(SEEDS) + 1) // 2])
@pytest.mark.parametrize(
    "make",
    [
        lambda: MODEL,
        sample_models.stateful,
        sample_models.looping,
        sample_models.deciding,
        sample_models.compressed,
    ],
)
def test_version_11(tmp_path, make, seed):
    gl.load(make()).export(tmp_path / "model.xml")
    operate(tmp_path / "model.xml", seed)


@pytest.mark.parametrize("seed", SEEDS[: (len(SEEDS) + 1) // 2])
@pytest.mark.parametrize("name", ["SampLeNet.v10", "loop_2d_add", "samplenet"])
def test_version_10_and_onnx(shared, tmp_path, name, seed):
    files = [f"{name}{suffix}" for suffix in ([".onnx"] if name == "samplenet" else [".xml", ".bin"])]
    for file in files:
        shutil.copyfile(shared / "opens" / file, tmp_path / file)
    operate(tmp_path / files[0], seed)
