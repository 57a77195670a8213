import copy
import json
import random
import zipfile
from pathlib import Path

import numpy as np
import openvino as ov
import pytest

import graphlab as gl
from graphlab.edits.history import History
from graphlab.edits.registry import EDIT_OPS
from graphlab.edits.transaction import Transaction
from graphlab.persistence import archive as limits
from tests.edits.laws import infer, reloaded, serialized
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
        (lambda m: m.update(version=3), "a newer graphlab saved it, in version 3"),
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
def test_a_bad_manifest_of_version_1_is_explained(tmp_path, change, cause):
    assert cause in refusal(repacked(SAMPLE, tmp_path / "bad.graphlab", change))


def test_an_edit_in_a_file_cannot_make_graphlab_open_another_file(tmp_path, fruit):
    def append_a_path(manifest):
        call = {"verb": "append", "args": [str(fruit)], "kwargs": {"connect": {"dict": {}}}}
        manifest.update(edits=[{"label": "append", "calls": [call]}], position=1)

    assert "model to append" in refusal(repacked(SAMPLE, tmp_path / "bad.graphlab", append_a_path))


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
def test_a_bad_part_of_version_1_is_explained(tmp_path, parts, cause):
    assert cause in refusal(repacked(SAMPLE, tmp_path / "bad.graphlab", parts=parts))


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"model.bin": None}, "'model.bin' is missing"),
        ({"model.bin": b"1"}, "a model in it cannot be read"),
        ({"model.xml": b"<net"}, "a model in it cannot be read"),
    ],
)
def test_a_bad_model_is_explained(saved, tmp_path, parts, cause):
    assert cause in refusal(repacked(saved[1], tmp_path / "bad.graphlab", parts=parts))


@pytest.mark.parametrize("parts", [{"history.json": None}, {"history.json": "{}"}, {"original.xml": "<net"}])
def test_the_model_opens_without_a_damaged_history(saved, tmp_path, parts):
    with pytest.warns(gl.GraphlabWarning, match="history of 'bad.graphlab' cannot be read"):
        session = gl.load(repacked(saved[1], tmp_path / "bad.graphlab", parts=parts))
    assert serialized(session) == serialized(saved[0]) and session.history == []


def test_steps_that_lead_to_another_model_leave_the_model_as_it_is(saved):
    session = gl.load(saved[1])
    session.history[-2]._stored.steps.clear()
    session.history[7]._stored.steps.clear()
    with pytest.raises(gl.EditError, match="stored history does not fit the model"):
        session.undo()
    assert serialized(session) == serialized(saved[0])


def test_the_unpacked_model_is_a_plain_ir(saved, tmp_path):
    zipfile.ZipFile(saved[1]).extractall(tmp_path)
    x = np.linspace(0, 9, 96, dtype=np.float32).reshape(2, 3, 4, 4)
    np.testing.assert_array_equal(infer(tmp_path / "model.xml", x), infer(reloaded(saved[0]), x))


def test_opening_and_undoing_run_no_edit(saved, monkeypatch):
    def disabled(*arguments, **options):
        raise AssertionError("an edit was made again")

    expected = lesson()
    monkeypatch.setattr(History, "edit", disabled)
    monkeypatch.setattr(Transaction, "__init__", disabled)
    for verb in EDIT_OPS:
        monkeypatch.setattr(gl.Session, verb, disabled)
    session = gl.load(saved[1])
    while expected.history:
        assert serialized(session) == serialized(expected)
        session.undo()
        expected.undo()


def test_weights_are_stored_once(tmp_path):
    session = gl.example()
    size = session.summary().weight_bytes
    weights = session["conv4_w"].outputs[0].value
    for number in range(5):
        session.set_value("conv4_w", weights * 2)
        session.checkpoint(str(number))
        session.undo()
    session.save(tmp_path / "variants.graphlab")
    assert (
        size + weights.nbytes
        <= len(parts_of(tmp_path / "variants.graphlab")["model.bin"])
        < size + weights.nbytes + 2000
    )


def test_dangling_nodes_and_input_conversions_come_back(tmp_path):
    session = gl.example()
    session.remove_normalization()
    session.add_normalization(1, 2)
    session.freeze(session.add("Multiply", session.add("Gelu", "relu1"), 2, name="spare"))
    session.save(tmp_path / "s.graphlab")
    again = gl.load(tmp_path / "s.graphlab")
    assert again["spare"].frozen and again["spare"].outputs[0].shape == session["relu1"].outputs[0].shape
    assert again.compare().max_error == session.compare().max_error < 1e-4


def test_a_file_of_version_2_still_opens():
    """Like the sample of version 1, it is never written again."""
    session, expected = gl.load(SAMPLE.with_name("version-2.graphlab")), gl.load(SAMPLE)
    x = np.linspace(0, 9, 96, dtype=np.float32).reshape(2, 3, 4, 4)
    assert session.checkpoints == ["original", "lesson", "other"]
    np.testing.assert_allclose(infer(reloaded(session), x)[0].sum(1), [72.408, 145.6213], rtol=1e-4)
    session.checkout("other")
    assert session["relu"].type == "Elu" and session["spare"].type == "Abs"
    session.checkout("lesson")
    while expected.history:
        assert serialized(session) == serialized(expected)
        session.undo()
        expected.undo()


def test_parts_with_other_names_are_never_unpacked(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    gl.load(repacked(SAMPLE, tmp_path / "odd.graphlab", parts={"../stray": "x"}))
    assert not list((tmp_path / "temporary").iterdir())


def test_a_file_that_would_unpack_to_far_more_than_its_size_is_refused(saved, tmp_path):
    parts = {"array-99.bin": bytes(70 << 20)}
    path = repacked(saved[1], tmp_path / "bomb.graphlab", parts=parts, method=zipfile.ZIP_DEFLATED)
    assert "the limit is 100 times its size" in refusal(path)


@pytest.mark.parametrize("limit", ["MAX_UNPACKED", "MAX_TEXT", "MAX_MANIFEST", "MAX_PARTS"])
def test_what_is_beyond_a_limit_is_neither_loaded_nor_saved(saved, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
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


@pytest.mark.sweep
@pytest.mark.parametrize("version", [1, 2])
def test_any_value_anywhere_in_the_manifest_loads_or_is_refused(saved, tmp_path, version):
    odd = [None, True, -1, 2**70, 1e400, "", "\ud800", "gate", [], {}, [[]], {"tuple": 1}, {"subgraph": []}]
    rng, outcomes = random.Random(0), set()

    def scramble(manifest):
        everywhere = list(places(manifest))
        (holder, key), (other, other_key) = rng.choices(everywhere, k=2)
        holder[key] = copy.deepcopy(rng.choice([*odd, other[other_key]]))

    for _ in range(50):
        try:
            model = gl.load(
                repacked(SAMPLE if version == 1 else saved[1], tmp_path / "fuzzed.graphlab", scramble)
            ).to_openvino()
            model.validate_nodes_and_infer_types()
            outcomes.add(type(model))
        except gl.LoadError as error:
            outcomes.add(type(error))
    assert outcomes == {ov.Model, gl.LoadError}


def test_the_first_undo_reads_the_new_nodes_of_all_edits_together(tmp_path, monkeypatch):
    session, states = gl.example(), []
    for name in 'a" to-layer="1', "0/<layer id='3'>", "</layers>":
        states.append(serialized(session))
        with session.transaction():
            session.rename(session.insert("relu1", "Multiply", 2), name)
        states.append(serialized(session))
        session.replace(name, "Elu", alpha=0.5)
    session.save(path := tmp_path / "many.graphlab")
    again, reads, read = gl.load(path), [], ov.Core.read_model
    monkeypatch.setattr(ov.Core, "read_model", lambda *arguments: reads.append(1) or read(*arguments))
    for expected in reversed(states):
        again.undo()
        assert serialized(again) == expected
    assert len(reads) == 2
