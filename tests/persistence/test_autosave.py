import gc
import json
import os
import subprocess
import sys
import time
import warnings

import numpy as np
import onnx
import pytest

import graphlab as gl
from graphlab.persistence import autosave_folders as autosave
from tests.edits.laws import serialized


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("GRAPHLAB_CACHE_DIR", str(folder := tmp_path_factory.mktemp("cache")))
    return folder


def logs(cache):
    return sorted(cache.glob("journals/*/*/log.jsonl"))


def listed(session):
    return session._unsaved.listed()


def discard_latest(path):
    session = gl.load(path)
    session._unsaved.discard(listed(session)[0])


def restored(path):
    return [str(edit) for edit in gl.load(path, restore=True).history]


EDITS = """
s.replace(s.find(type="Relu")[0], lambda x: ov.opset13.tanh(x))
weight = s.find(type="Convolution")[0].inputs[1]
s.set_value(weight, weight.value * 2)
s.remove(s.find(type="Relu")[0])
s.undo()
with s.transaction():
    s.rename(s.outputs[0], "scores")
    s.freeze(s.find(type="Convolution")[0])
"""


@pytest.mark.parametrize("name", [None, "samplenet.onnx"])
def test_the_edits_of_a_killed_kernel_come_back_only_when_asked_for(fruit, name, request):
    path = request.getfixturevalue("shared") / "opens" / name if name else fruit
    start = f"import graphlab as gl, openvino as ov\ns = gl.load({str(path)!r})\n"
    code = f"{start}{EDITS}print('edited', flush=True)\ninput()"
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as kernel:
        said = kernel.stdout.readline()
        kernel.kill()
    assert said.strip() == b"edited"
    unasked = gl.load(path)
    assert unasked.history == [] and [len(each.edits) for each in listed(unasked)] == [3]
    session = gl.load(path, restore=True)
    exec(start + EDITS, names := {})
    assert len(session.history) == 3 and serialized(session) == serialized(names["s"])


def test_looking_writes_nothing_and_keeps_the_offer(fruit, cache):
    assert restored(fruit) == [] and not list(cache.iterdir())
    gl.load(fruit).remove("relu1")
    gl.load(fruit)
    assert restored(fruit) == ['s.remove("relu1")']


def test_restored_edits_survive_the_next_restart_with_the_new_ones(fruit, cache):
    gl.load(fruit).remove("relu1")
    gl.load(fruit, restore=True).remove("relu2")
    assert len(logs(cache)) == 1
    assert restored(fruit) == ['s.remove("relu1")', 's.remove("relu2")']


def test_of_two_open_sessions_the_last_to_edit_is_offered(fruit):
    first, second = gl.load(fruit), gl.load(fruit)
    first.remove("relu1")
    second.remove("relu2")
    first.remove("relu3")
    with pytest.warns(gl.GraphlabWarning, match="1 more unsaved session.*restore=2 for 1 edit of"):
        assert restored(fruit) == ['s.remove("relu1")', 's.remove("relu3")']
    assert [str(edit) for edit in gl.load(fruit, restore=2).history] == ['s.remove("relu2")']
    with pytest.raises(gl.LoadError, match="has 2 unsaved sessions"):
        gl.load(fruit, restore=3)


def test_declining_ends_the_offer_even_after_several_runs_of_one_notebook(fruit):
    for _ in range(3):
        gl.load(fruit).remove("relu1")
    discard_latest(fruit)
    assert restored(fruit) == []


def test_edits_to_other_weights_are_not_offered(fruit):
    gl.load(fruit).remove("relu1")
    other = gl.example()
    other.set_value("conv1_w", 0.5)
    other.export(fruit)
    with pytest.warns(gl.GraphlabWarning, match="Nothing was restored"):
        assert restored(fruit) == []


def test_saving_ends_the_offer_and_an_export_elsewhere_does_not(fruit):
    session = gl.load(fruit)
    session.remove("relu1")
    session.export(fruit.with_name("other.xml"))
    assert len(listed(gl.load(fruit))) == 1
    session.save(fruit.with_suffix(".graphlab"))
    assert restored(fruit) == []
    session.remove("relu2")
    assert serialized(gl.load(fruit, restore=True)) == serialized(session)


def test_after_an_export_over_the_source_only_later_edits_are_replayed(fruit):
    session = gl.load(fruit)
    session.insert("relu1", "Negative")
    session.export(fruit)
    assert restored(fruit) == []
    session.replace(session.insert("Negative_1", "Negative"), "Abs")
    again = gl.load(fruit, restore=True)
    assert len(again.history) == 2 and serialized(again) == serialized(session)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (lambda s: s.unfreeze(s.normalizations), lambda s: s.remove("subtract_mean")),
        (lambda s: s.freeze("conv1", lock=False), lambda s: s.remove("relu1")),
        (
            lambda s: s.add("Multiply", s.add("Gelu", "relu1"), 2, name="loose"),
            lambda s: s.add_output("loose"),
        ),
        (
            lambda s: (s.remove_normalization(), s.insert("image", "Divide", 255)),
            lambda s: s.set_value(s["Divide_1"].inputs[1], 128),
        ),
    ],
    ids=["unfrozen", "frozen", "loose", "frozen on loading"],
)
def test_later_edits_find_what_an_exported_file_does_not_hold(fruit, before, after):
    session = gl.load(fruit)
    before(session)
    session.export(fruit)
    assert restored(fruit) == []
    after(session)
    assert serialized(gl.load(fruit, restore=True)) == serialized(session)


def test_a_session_file_gets_back_later_edits_and_undos_of_its_own(tmp_path):
    session = gl.example()
    session.remove("relu1")
    session.remove("relu2")
    session.save(path := tmp_path / "lesson.graphlab")
    gl.load(path).remove("relu3")
    assert restored(path) == ['s.remove("relu1")', 's.remove("relu2")', 's.remove("relu3")']
    session = gl.load(path)
    session.undo()
    session.remove("relu4")
    assert restored(path) == ['s.remove("relu1")', 's.remove("relu4")']


def test_a_line_that_a_kill_cut_short_costs_only_the_last_edit(fruit, cache):
    session = gl.load(fruit)
    session.remove("relu1")
    session.remove("relu2")
    os.truncate(logs(cache)[0], logs(cache)[0].stat().st_size - 9)
    assert restored(fruit) == ['s.remove("relu1")']


def test_a_damaged_array_warns_and_the_model_opens_unedited(fruit, cache):
    gl.load(fruit).set_value("conv1_w", np.ones((16, 3, 3, 3)))
    (array,) = cache.rglob("edit-*.bin")
    array.write_bytes(bytes(array.stat().st_size))
    with pytest.warns(gl.GraphlabWarning, match="checksum"):
        assert restored(fruit) == []


def test_steps_that_do_not_fit_are_restored_all_or_none(fruit, cache):
    earlier = gl.load(fruit)
    earlier.remove("relu1")
    earlier.remove("relu2")
    logs(cache)[0].write_text(logs(cache)[0].read_text().replace('"names": ["relu2"]', '"names": ["absent"]'))
    session = gl.load(fruit)
    session.remove("relu3")
    before = serialized(session)
    with pytest.raises(gl.LoadError, match=r"does not fit the model.*autosave stays in"):
        session._unsaved.restore(listed(session)[0])
    assert serialized(session) == before and len(session.history) == 1 and len(listed(session)) == 1


def test_clicked_edits_stay_listed_when_the_notebook_is_run_again(fruit):
    first = gl.load(fruit)
    for name in "relu1", "relu2", "relu3":
        first.remove(name)
    first.replace("relu4", "Tanh")
    for _ in range(2):
        again = gl.load(fruit)
        again.replace("relu4", "Tanh")
        (unsaved,) = listed(again)
    assert unsaved.edits == list(map(str, first.history))
    typed = serialized(again)
    assert again._unsaved.restore(unsaved) == "before restore"
    assert serialized(again) == serialized(first) and not listed(again)
    again.checkout("before restore")
    assert serialized(again) == typed


def test_edits_that_were_typed_again_keep_their_handles_and_need_no_checkpoint(fruit):
    first = gl.load(fruit)
    first.insert("relu1", "Abs")
    first.remove("relu2")
    again = gl.load(fruit)
    node = again.insert("relu1", "Abs")
    assert again._unsaved.restore(listed(again)[0]) is None
    assert node.type == "Abs" and serialized(again) == serialized(first) and again.checkpoints == ["original"]


def test_equal_calls_with_other_values_are_other_work(fruit):
    for value in 1, 2:
        gl.load(fruit).set_value("conv1_w", np.full((16, 3, 3, 3), value))
    assert len(listed(gl.load(fruit))) == 2


def test_checkpoints_and_the_edits_that_a_checkout_left_are_restored(fruit):
    session = gl.load(fruit)
    session.remove("relu1")
    session.checkpoint("one")
    session.remove("relu2")
    left = serialized(session)
    session.checkout("original")
    again = gl.load(fruit, restore=True)
    assert again.history == [] and again.checkpoints == ["original", "one", "before checkout"]
    again.checkout("before checkout")
    assert serialized(again) == left


def test_copies_and_halves_are_autosaved_and_the_session_itself_comes_first(fruit):
    session = gl.load(fruit)
    session.remove("relu1")
    head, tail = session.split("relu2")
    assert [len(each.edits) for each in listed(gl.load(fruit))] == [1, 2, 2]
    (copy := session.copy()).remove("relu3")
    tail.remove("relu4")
    found = []
    for number in range(3):
        again = gl.load(fruit)
        again._autosave.recording = False
        again._unsaved.restore(listed(again)[number])
        found.append(serialized(again))
    assert found == [serialized(each) for each in (tail, copy, head)]


def test_changed_external_weights_of_an_onnx_file_are_noticed(shared, tmp_path):
    model = onnx.load(shared / "opens/samplenet.onnx")
    for tensor in model.graph.initializer:
        tensor.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(tensor), tensor.name))
    options = {"save_as_external_data": True, "location": "weights.data", "size_threshold": 100}
    onnx.save(model, path := tmp_path / "model.onnx", **options)
    session = gl.load(path)
    session.remove(session.find(type="Relu")[0])
    assert len(listed(gl.load(path))) == 1
    (tmp_path / "weights.data").write_bytes(bytes((tmp_path / "weights.data").stat().st_size))
    with pytest.warns(gl.GraphlabWarning, match="Nothing was restored"):
        assert restored(path) == []


def test_steps_for_other_nodes_are_not_applied(fruit, cache):
    gl.load(fruit).remove("relu1")
    logs(cache)[0].write_text(logs(cache)[0].read_text().replace('"structure": ', '"structure": 1'))
    with pytest.warns(gl.GraphlabWarning, match="converts this file to other nodes"):
        assert restored(fruit) == []
    assert logs(cache)


def test_an_array_is_written_once_and_goes_with_its_edit(fruit, cache):
    session = gl.load(fruit)
    session.set_value("conv1_w", np.ones((16, 3, 3, 3)))
    session.undo()
    session.redo()
    assert len(list(cache.rglob("edit-*.bin"))) == 1
    session.undo()
    session.remove("relu1")
    session.remove("relu2")
    assert not list(cache.rglob("edit-*.bin"))


def test_old_and_surplus_autosaves_are_cleaned_up(fruit, cache):
    gl.example().export(other := fruit.with_name("other.xml"))
    gl.load(other).remove("relu1")
    os.utime(logs(cache)[0].parent, (time.time() - (autosave.KEPT_DAYS + 1) * 86_400,) * 2)
    for _ in range(autosave.KEPT_PER_PROCESS + 3):
        gl.load(fruit).remove("relu1")
        gc.collect()
    assert len(logs(cache)) == autosave.KEPT_PER_PROCESS
    assert len(list(cache.glob("journals/*"))) == 1


def test_a_live_session_whose_autosave_was_removed_writes_it_again(fruit):
    session = gl.load(fruit)
    session.remove("relu1")
    discard_latest(fruit)
    session.remove("relu2")
    assert len(restored(fruit)) == 2


def test_a_cache_that_cannot_be_written_warns_once(fruit, monkeypatch):
    # No folder can be made inside a file, even by root.
    monkeypatch.setenv("GRAPHLAB_CACHE_DIR", str(fruit / "cache"))
    with warnings.catch_warnings(record=True, action="always") as caught:
        session = gl.load(fruit, restore=True)
        session.remove("relu1")
        session.remove("relu2")
    assert [warning.category for warning in caught] == [gl.GraphlabWarning]
    assert "will not survive a restart" in str(caught[0].message) and len(session.history) == 2


def test_an_explicit_restore_says_when_the_file_has_changed(fruit):
    gl.load(fruit).remove("relu1")
    earlier = fruit.read_bytes()
    fruit.write_bytes(earlier + b"\n")
    with pytest.warns(gl.GraphlabWarning, match="Nothing was restored.*have changed"):
        assert restored(fruit) == []
    fruit.write_bytes(earlier)
    assert restored(fruit) == ['s.remove("relu1")']


def test_after_discarding_the_session_before_is_offered(fruit):
    gl.load(fruit).remove("relu1")
    gl.load(fruit).remove("relu2")
    discard_latest(fruit)
    assert restored(fruit) == ['s.remove("relu1")']


@pytest.mark.parametrize("from_file", [True, False])
def test_edits_after_saving_are_restored_from_the_session_file(fruit, from_file):
    session = gl.load(fruit) if from_file else gl.example()
    session.remove("relu1")
    session.save(path := fruit.with_suffix(".graphlab"))
    session.remove("relu2")
    assert restored(path) == ['s.remove("relu1")', 's.remove("relu2")']
    session.save(path)
    assert restored(path) == ['s.remove("relu1")', 's.remove("relu2")'] and not listed(gl.load(fruit))


def test_edits_are_restored_only_with_the_shapes_that_the_file_was_loaded_with(fruit):
    session = gl.load(fruit, shapes={"image": [2, 3, 32, 32]})
    session.replace("relu1", "Gelu")
    for shapes in None, {"image": [4, 3, 32, 32]}:
        with pytest.warns(gl.GraphlabWarning, match="other input shapes") as caught:
            other = gl.load(fruit, shapes=shapes, restore=True)
        assert not other.history and not listed(other) and len(caught) == 1
    advised = json.loads(str(caught[0].message).partition("shapes=")[2].rstrip("."))
    assert serialized(gl.load(fruit, shapes=advised, restore=True)) == serialized(session)


def test_saving_over_a_session_file_keeps_the_unsaved_edits_of_another_session(tmp_path):
    gl.example().save(path := tmp_path / "work.graphlab")
    (lost := gl.load(path)).replace("relu1", "Gelu")
    session = gl.load(path)
    session.save(path)
    assert [file.name for file in tmp_path.glob("*.graphlab")] == [path.name] and listed(session)
    session.remove("relu2")
    with pytest.warns(gl.GraphlabWarning, match="kept as 'work-before-save.graphlab'"):
        session.save(path)
    assert serialized(gl.load(path)) == serialized(session)
    assert serialized(gl.load(tmp_path / "work-before-save.graphlab", restore=True)) == serialized(lost)


def test_a_save_without_the_history_replaces_no_file_and_keeps_the_autosave(fruit, monkeypatch):
    def refuse(*_):
        raise gl.ExportError("OpenVINO cannot write it")

    session = gl.load(fruit)
    session.checkpoint("first")
    session.save(path := fruit.with_name("work.graphlab"))
    before = path.read_bytes()
    session.remove("relu1")
    monkeypatch.setattr("graphlab.persistence.session_file.encode_edit", refuse)
    with pytest.raises(gl.ExportError, match="Save under a new name"):
        session.save(path)
    with pytest.warns(gl.GraphlabWarning, match="not its history"):
        session.save(fruit.with_name("new.graphlab"))
    assert path.read_bytes() == before and restored(fruit) == ['s.remove("relu1")']
