"""An export replaces only the file that was named and its own companions."""

import errno
import itertools
import os
import warnings
from contextlib import suppress

import numpy as np
import openvino as ov
import pytest
from openvino import opset13 as ops

import graphlab as gl
from graphlab.formats import atomic_write
from graphlab.formats.atomic_write import recover
from graphlab.formats.overwrite import replacing, replacing_all
from graphlab.formats.registry import FORMATS
from tests.formats.facts import FRUIT, nodes, pair, plain_read
from tests.formats.test_atomic_write import stop_at

pytestmark = pytest.mark.filterwarnings("error::graphlab.GraphlabWarning")


def content(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def chain(length):
    y = x = ops.parameter([2], np.float32, name="x")
    for number in range(length):
        y = ops.add(y, np.float32([number, 1]), name=f"add{number}")
    return gl.load(ov.Model([y], [x]))


def onnx_with_data(folder, location):
    onnx = pytest.importorskip("onnx")
    make = onnx.helper
    x, y = (make.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [300]) for name in "xy")
    weights = onnx.numpy_helper.from_array(np.arange(300, dtype=np.float32), "w")
    graph = make.make_graph([make.make_node("Add", ["x", "w"], ["y"])], "g", [x], [y], [weights])
    model = make.make_model(graph, opset_imports=[make.make_opsetid("", 17)])
    onnx.save(model, folder / "model.onnx", save_as_external_data=True, location=location)
    return folder / "model.onnx"


@pytest.mark.parametrize(
    ("data", "name"), [("model.bin", "model.xml"), ("w.xml", "w.xml"), ("a.tensor0.bin", "a.json")]
)
def test_an_export_over_the_loaded_models_external_data_is_refused(tmp_path, data, name):
    s = gl.load(onnx_with_data(tmp_path, data))
    before = content(tmp_path)
    for write in (s.export, s.copy().export, s._would_overwrite):
        with pytest.raises(gl.ExportError, match=f"'{data}', which belongs to the loaded model"):
            write(tmp_path / name)
    assert content(tmp_path) == before


def test_weights_under_another_name_or_behind_a_link_are_protected(fruit, tmp_path):
    other = fruit.with_suffix(".bin").rename(tmp_path / "other.bin")
    with pytest.raises(gl.ExportError, match="belongs to the loaded model"):
        gl.load(fruit, weights=other).export(tmp_path / "new" / ".." / "other.xml")
    fruit.with_suffix(".bin").symlink_to("other.bin")
    with pytest.raises(gl.ExportError, match="belongs to the loaded model"):
        gl.load(fruit).export(tmp_path / "other.xml")
    assert pair(fruit) == pair(FRUIT)


@pytest.mark.parametrize(
    ("name", "earlier", "companion"),
    [
        ("m.xml", None, "m.bin"),
        ("m.xml", "<notes/>", "m.bin"),
        ("m.xml", FRUIT.read_text(), "m.bin"),
        ("m.py", 'save_file(weights, "m.safetensors")', "m.safetensors"),
        ("m.json", '{"tensors": 3}', "m.tensor0.bin"),
        ("m.json", None, "m.meta.json"),
    ],
    ids=lambda value: str(value)[:14],
)
def test_an_unrelated_file_is_kept_once_under_a_new_name(tmp_path, name, earlier, companion):
    if name == "m.py":
        pytest.importorskip("torch")
    s, path = chain(2), tmp_path / name
    if earlier:
        path.write_text(earlier)
    (tmp_path / companion).write_bytes(b"weeks of training")
    (tmp_path / f"{companion}.bak").write_bytes(b"older")
    assert s._would_overwrite(path).unrelated == [tmp_path / companion]
    with pytest.warns(gl.GraphlabWarning, match=f"did not belong to '{name}'.* kept as '{companion}.bak2'"):
        s.export(path)
    files = content(tmp_path)
    assert (files[f"{companion}.bak"], files[f"{companion}.bak2"]) == (b"older", b"weeks of training")
    chain(2).export(path)
    assert content(tmp_path).keys() == files.keys()


def test_an_ir_with_other_offset_attributes_owns_its_weights(shared, tmp_path):
    s = gl.load(shared / "opens/face-detection-adas-0001.v11-fp16.xml")
    s.export(tmp_path / "m.xml")
    assert s._would_overwrite(tmp_path / "m.xml").replaced == [tmp_path / "m.xml", tmp_path / "m.bin"]


def test_a_script_keeps_an_unrelated_side_file_and_removes_its_stale_ones(tmp_path):
    s = gl.example()
    s.set_value("dense_w", np.random.default_rng(0).normal(size=s["dense_w"].outputs[0].shape))
    (tmp_path / "e.operand-1.npy").write_bytes(b"mine")
    with pytest.warns(gl.GraphlabWarning, match="did not belong"):
        s.script(tmp_path / "e.py")
    s.script(tmp_path / "e.py")
    s.undo()
    s.script(tmp_path / "e.py")
    assert content(tmp_path).keys() == {"e.py", "e.operand-1.npy.bak"}


def test_a_smaller_bundle_leaves_no_stale_tensor_file(tmp_path):
    chain(3).export(tmp_path / "case.json")
    (tmp_path / "case.tensor_notes.bin").write_bytes(b"mine")
    chain(1).export(tmp_path / "case.json")
    ends = ["json", "meta.json", "tensor0.bin", "tensor1.bin", "tensor2.bin", "tensor_notes.bin"]
    assert content(tmp_path).keys() == {f"case.{end}" for end in ends}


def test_replacing_a_source_that_has_changed_warns_and_keeps_it(fruit):
    one, other = gl.load(fruit), gl.load(fruit)
    one.replace("relu1", "Tanh")
    one.export(fruit)
    one.export(fruit)
    theirs = pair(fruit)
    other.export(fruit.with_name("elsewhere.xml"))
    assert other._would_overwrite(fruit).changed == [fruit, fruit.with_suffix(".bin")]
    with pytest.warns(gl.GraphlabWarning, match="has changed since it was loaded"):
        other.export(fruit)
    other.export(fruit)
    files = content(fruit.parent)
    assert (files["fruit.xml.bak"], files["fruit.bin.bak"]) == theirs and len(files) == 6
    assert nodes(plain_read(fruit))["relu1"][0] == "Relu"


def test_saving_over_a_session_file_that_has_changed_warns(tmp_path):
    gl.example().save(path := tmp_path / "a.graphlab")
    one, other = gl.load(path), gl.load(path)
    one.save(path)
    one.save(path)
    with pytest.warns(gl.GraphlabWarning, match="has changed since it was loaded"):
        other.save(path)


def test_dangling_nodes_are_named_when_they_are_left_out(tmp_path):
    s = chain(1)
    s.add("Multiply", "add0", 2.0, name="spare")
    with pytest.warns(gl.GraphlabWarning, match="leaves out 1 node that no output depends on: 'spare'"):
        s.export(tmp_path / "m.xml")
    assert "spare" not in nodes(plain_read(tmp_path / "m.xml"))


def test_a_format_that_is_only_read_says_so(tmp_path):
    with pytest.raises(gl.ExportError, match="reads TFLite files, but cannot write them"):
        chain(1).export(tmp_path / "a.tflite")


@pytest.mark.parametrize(
    ("second", "reason"), [("b.json", "MaxPool"), ("a.XML", "different names"), ("b.docx", "suffix")]
)
def test_a_split_writes_both_halves_or_neither(tmp_path, second, reason):
    s = gl.example()
    halves = s.split("relu1")
    with pytest.raises(gl.ExportError, match=reason):
        s._export_together(halves, [tmp_path / "a.xml", tmp_path / second])
    assert not list(tmp_path.iterdir())
    s._export_together(halves, [tmp_path / "a.xml", tmp_path / "b" / "b.xml"])
    head, tail = plain_read(tmp_path / "a.xml"), plain_read(tmp_path / "b" / "b.xml")
    assert head.output().get_names() & tail.input().get_names()


@pytest.mark.parametrize("links", [True, False])
def test_a_failure_at_any_moment_leaves_all_the_old_files_or_all_the_new(tmp_path, monkeypatch, links):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    warnings.simplefilter("ignore", gl.GraphlabWarning)
    monkeypatch.setattr(atomic_write, "_GRACE_SECONDS", -1)
    if not links:
        monkeypatch.setattr(os, "symlink", fail)
        monkeypatch.setattr(os, "link", fail)
    old = {"b.xml": b"old", "b.bin": b"mine"}
    new = dict.fromkeys(["a.xml", "a.bin", *old], b"new") | {"b.bin.bak": b"mine"}
    for step in itertools.count():
        (folder := tmp_path / str(step)).mkdir()
        for name, data in old.items():
            (folder / name).write_bytes(data)
        with pytest.MonkeyPatch.context() as patch, suppress(gl.ExportError):
            moments = stop_at(patch, step, fail)
            with replacing_all(
                [(folder / name, FORMATS["ir"]) for name in ("a.xml", "b.xml")], None
            ) as paths:
                for path in paths:
                    path.write_bytes(b"new")
                    path.with_suffix(".bin").write_bytes(b"new")
        recover(folder)
        assert content(folder) in (old, new), step
        if next(moments) <= step:
            break
    assert content(folder) == new and step > 20


def test_a_warning_that_is_an_error_stops_the_write(tmp_path):
    (tmp_path / "m.bin").write_bytes(b"mine")
    with pytest.raises(gl.GraphlabWarning), replacing(tmp_path / "m.xml", FORMATS["ir"], None) as path:
        path.write_bytes(b"new")
        path.with_suffix(".bin").write_bytes(b"new")
    assert content(tmp_path) == {"m.bin": b"mine"}
