"""New nodes keep their names when edits made after an export over the loaded file are restored."""

import warnings
from contextlib import suppress

import pytest

import graphlab as gl
from tests.edits.laws import serialized
from tests.edits.test_random_edits import SEEDS, Surgeon


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHLAB_CACHE_DIR", str(tmp_path / "cache"))


def clamp(session, after):
    return session.insert(after, "Clamp", min=0, max=6)


def assert_restores(session, path):
    again = gl.load(path, restore=True)
    assert serialized(again) == serialized(session)
    exec(again.script(), names := {})
    names["edit"](fresh := gl.load(path))
    assert serialized(fresh) == serialized(again.copy()) == serialized(session)


def test_a_name_that_only_the_exported_file_has(fruit):
    session = gl.load(fruit)
    first, _ = clamp(session, "relu1"), clamp(session, "relu4")
    session.export(fruit)
    session.remove(first)
    clamp(session, "relu2")
    session.set_attrs(clamp(session, "relu3"), max=1)
    assert_restores(session, fruit)


def test_a_name_that_only_the_earlier_file_had(fruit):
    earlier = gl.load(fruit)
    clamp(earlier, "relu1")
    earlier.add_output(earlier.add("Abs", earlier.add("Parameter", shape=[2])), "spare")
    earlier.export(fruit)
    session = gl.load(fruit)
    session.remove("Clamp_1")
    session.remove_output("spare")
    session.remove_unused()
    session.export(fruit)
    with session.transaction():
        made = session.replace(["relu2", "relu3"], "Elu", alpha=1.0)
        first, _ = (clamp(session, node) for node in made)
        session.set_attrs(first, max=1)
    session.insert("bias5", "Divide", session.add("Parameter", shape=[]))
    assert_restores(session, fruit)


def outline(session):
    nodes = {
        node.name: (node.type, node.attrs, [tensor.node.name for tensor in node.inputs])
        for node in session.find()
    }
    return nodes, [tensor.name for tensor in [*session.inputs, *session.outputs]]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_edits_between_exports(fruit, seed):
    warnings.simplefilter("ignore", gl.GraphlabWarning)
    for round in range(3):
        surgeon = Surgeon(session := gl.load(fruit), f"{seed} {round}")
        surgeon.verbs = [verb for verb in surgeon.verbs if verb not in ("do_travel", "do_cut")]
        surgeon.verbs += ["do_insert", "do_remove"] * 5
        for step in range(60):
            with suppress(gl.EditError, gl.NotFoundError):
                getattr(surgeon, surgeon.pick(*surgeon.verbs))()
            if step == 25:
                session.export(fruit)
        assert outline(gl.load(fruit, restore=True)) == outline(session)
