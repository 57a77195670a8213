import copy
import json
import random
import zipfile
from pathlib import Path

import numpy as np
import openvino as ov
import pytest

import graphlab as gl
from graphlab.edits.registry import EDIT_OPS
from graphlab.persistence import session_file
from tests.edits.laws import serialized
from tests.formats.facts import OPENS
from tests.persistence.lesson import lesson

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")

SAMPLE = Path(__file__).with_name("version-1.graphlab")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    session = lesson()
    session.save(path := tmp_path_factory.mktemp("saved") / "lesson.graphlab")
    return session, path


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repacked(source, path, change=lambda manifest: None, parts=None, method=zipfile.ZIP_STORED):
    contents = parts_of(source)
    change(manifest := json.loads(contents["session.json"]))
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in (contents | {"session.json": json.dumps(manifest)} | (parts or {})).items():
            if content is not None:
                archive.writestr(name, content)
    return path


def refusal(path):
    with pytest.raises(gl.LoadError) as caught:
        gl.load(path)
    assert path.name in str(caught.value) and ".cpp" not in str(caught.value)
    return str(caught.value)


def test_the_lesson_uses_every_verb():
    assert {call.verb for edit in lesson().history for call in edit._calls} == set(EDIT_OPS)


def test_loading_gives_back_the_model_marks_undo_and_redo(saved):
    session, again = lesson(), gl.load(saved[1])
    assert list(map(str, again.history)) == list(map(str, session.history))
    session.redo()
    again.redo()
    while session.history:
        assert serialized(again) == serialized(session)
        session.undo()
        again.undo()
    assert serialized(again) == serialized(session)


def test_a_file_of_version_1_still_opens():
    """The sample is a promise to users' files. Never write it again: add one for a later version."""
    session = gl.load(SAMPLE)
    assert {call.verb for edit in session.history for call in edit._calls} >= {"append", "cut", "replace"}
    assert sorted(node.name for node in session.nodes if node.frozen and node.type != "Constant") == ["gate"]
    assert [tensor.name for tensor in session.outputs] == ["scores"]
    x = np.linspace(0, 9, 96, dtype=np.float32).reshape(2, 3, 4, 4)
    np.testing.assert_allclose(session.run(x)["scores"].sum(1), [72.408, 145.6213], rtol=1e-4)
    session.redo()
    assert [tensor.name for tensor in session.outputs] == ["undone 😀"]


@pytest.mark.parametrize("name", OPENS)
def test_a_real_model_comes_back_and_exports_as_before(shared, tmp_path, name):
    session = gl.load(shared / "opens" / name)
    session.add_output(next(node for node in session.nodes if node.inputs).outputs[0], "extra")
    session.save(tmp_path / "model.graphlab")
    again = gl.load(tmp_path / "model.graphlab")
    assert [(node.name, node.frozen) for node in again.find()] == [(n.name, n.frozen) for n in session.find()]
    session.undo()
    again.undo()
    assert serialized(again) == serialized(session)


def test_saving_again_gives_the_same_bytes_even_over_the_loaded_file(saved, tmp_path):
    (path := tmp_path / "copy.GRAPHLAB").write_bytes(saved[1].read_bytes())
    gl.load(path).save(path)
    assert parts_of(path) == parts_of(saved[1])
    assert [file.name for file in tmp_path.iterdir()] == [path.name]


def test_a_file_that_was_packed_again_with_deflate_opens(saved, tmp_path):
    path = repacked(saved[1], tmp_path / "small.graphlab", method=zipfile.ZIP_DEFLATED)
    assert serialized(gl.load(path)) == serialized(saved[0])


def first_call(manifest):
    return manifest["edits"][0]["calls"][0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: m.update(version=2), "a newer graphlab saved it, in version 2"),
        (lambda m: m.update(format="other"), "not a graphlab session"),
        (lambda m: m.update(position=99), "position in the history"),
        (lambda m: m["edits"][0].update(calls=[]), "is empty"),
        (lambda m: m["model"].update(file="../model-0.xml"), "not a name that its parts can have"),
        (lambda m: first_call(m).update(verb="export"), "'export' is not an edit"),
        (lambda m: first_call(m).update(verb="__init__"), "'__init__' is not an edit"),
        (lambda m: first_call(m).update(verb="remove", args=["absent"], kwargs={}), "edit 1 of"),
        (lambda m: first_call(m).update(args=json.loads("[" * 200 + "]" * 200)), "nested more than 80"),
    ],
)
def test_a_bad_manifest_is_explained(saved, tmp_path, change, cause):
    assert cause in refusal(repacked(saved[1], tmp_path / "bad.graphlab", change))


def test_an_edit_in_a_file_cannot_make_graphlab_open_another_file(saved, tmp_path, fruit):
    def append_a_path(manifest):
        call = {"verb": "append", "args": [str(fruit)], "kwargs": {"connect": {"dict": {}}}}
        manifest.update(edits=[{"label": "append", "calls": [call]}], position=1)

    assert "model to append" in refusal(repacked(saved[1], tmp_path / "bad.graphlab", append_a_path))


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"session.json": None}, "not a graphlab session"),
        ({"session.json": "[" * 100_000}, "not valid JSON"),
        ({"model-0.bin": None}, "'model-0.bin' is missing"),
        ({"model-0.bin": b"1"}, "too short"),
        ({"model-0.xml": b"<net"}, "not well-formed"),
    ],
)
def test_a_bad_part_is_explained(saved, tmp_path, parts, cause):
    assert cause in refusal(repacked(saved[1], tmp_path / "bad.graphlab", parts=parts))


def test_parts_with_other_names_are_never_unpacked(saved, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    gl.load(repacked(saved[1], tmp_path / "odd.graphlab", parts={"../stray": "x"}))
    assert not list((tmp_path / "temporary").iterdir())


def test_a_file_that_would_unpack_to_far_more_than_its_size_is_refused(saved, tmp_path):
    parts = {"array-99.bin": bytes(70 << 20)}
    path = repacked(saved[1], tmp_path / "bomb.graphlab", parts=parts, method=zipfile.ZIP_DEFLATED)
    assert "the limit is 100 times its size" in refusal(path)


@pytest.mark.parametrize("limit", ["MAX_UNPACKED", "MAX_TEXT", "MAX_MANIFEST", "MAX_PARTS"])
def test_what_is_beyond_a_limit_is_neither_loaded_nor_saved(saved, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(session_file, limit, 3)
    assert "the limit is 3" in refusal(saved[1])
    (path := tmp_path / "earlier.graphlab").write_text("earlier")
    with pytest.raises(gl.ExportError, match="the limit is 3"):
        saved[0].save(path)
    assert path.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 1


def test_damaged_bytes_are_refused_or_make_no_difference(saved, tmp_path):
    whole, expected, rng = saved[1].read_bytes(), serialized(saved[0]), random.Random(0)
    path, refused = tmp_path / "damaged.graphlab", 0
    for _ in range(150):
        data, at = bytearray(whole), rng.choice([rng.randrange(len(whole)), -rng.randrange(1, 500)])
        kind = rng.choice(["flip", "cut", "drop"])
        data[at : None if kind == "cut" else at + 1 or None] = [data[at] ^ 0xFF] if kind == "flip" else []
        path.write_bytes(data)
        try:
            assert serialized(gl.load(path)) == expected
        except gl.LoadError:
            refused += 1
    assert refused > 100


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def test_any_value_anywhere_in_the_manifest_loads_or_is_refused(saved, tmp_path):
    odd = [None, True, -1, 2**70, 1e400, "", "\ud800", "gate", [], {}, [[]], {"tuple": 1}, {"subgraph": []}]
    rng, outcomes = random.Random(0), set()

    def scramble(manifest):
        everywhere = list(places(manifest))
        (holder, key), (other, other_key) = rng.choices(everywhere, k=2)
        holder[key] = copy.deepcopy(rng.choice([*odd, other[other_key]]))

    for _ in range(50):
        try:
            model = gl.load(repacked(saved[1], tmp_path / "fuzzed.graphlab", scramble)).to_openvino()
            model.validate_nodes_and_infer_types()
            outcomes.add(type(model))
        except gl.LoadError as error:
            outcomes.add(type(error))
    assert outcomes == {ov.Model, gl.LoadError}
