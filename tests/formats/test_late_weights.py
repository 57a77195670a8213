"""In a notebook, large weights are read after `gl.load` has returned."""

import gc
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.examples import MODEL
from graphlab.formats.load import late_weights, weights_file
from graphlab.session import session

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs file leases")


@pytest.fixture
def file(tmp_path, monkeypatch):
    if late_weights._file_system(tmp_path) not in late_weights._LOCAL:
        pytest.skip("needs a local disk")
    monkeypatch.setattr(session, "in_notebook", lambda: True)
    monkeypatch.setattr(weights_file, "LARGE", 1)
    shutil.copy(MODEL, tmp_path)
    shutil.copy(MODEL.with_suffix(".bin"), tmp_path)
    return tmp_path / MODEL.name


def is_mapped(file):
    return str(file.with_suffix(".bin")) in Path("/proc/self/maps").read_text()


def weights(model):
    return [op.data.tobytes() for op in model.get_ordered_ops() if op.get_type_name() == "Constant"]


def save_another(s, file):
    x = ops.parameter([3], np.float32)
    ov.save_model(ov.Model([ops.add(x, np.float32([1, 2, 3]))], [x]), file)


def zero_in_place(s, file):
    with file.with_suffix(".bin").open("r+b") as stream:
        stream.write(bytes(30_000))


@pytest.mark.parametrize(
    "change",
    [
        save_another,
        zero_in_place,
        lambda s, file: os.utime(file.with_suffix(".bin"), (1, 1)),
        lambda s, file: file.with_suffix(".bin").write_bytes(b""),
        lambda s, file: file.with_suffix(".bin").unlink(),
        lambda s, file: ov.save_model(s.copy().to_openvino(), file),
        lambda s, file: s.export(file, precision="f16"),
    ],
)
def test_a_change_to_the_file_just_after_loading_does_not_reach_the_model(file, change):
    s = gl.load(file)
    change(s, file)
    np.testing.assert_array_equal(s["dense_w"].outputs[0].value, gl.example()["dense_w"].outputs[0].value)
    assert weights(s.to_openvino()) == weights(ov.Core().read_model(MODEL))
    gc.collect()  # An export maps the new file to read it back.
    assert not is_mapped(file)


def test_the_first_paint_needs_neither_the_weights_nor_a_copy_of_the_model(file, monkeypatch):
    waits, wait = [], late_weights.LateWeights.wait
    monkeypatch.setattr(late_weights.LateWeights, "wait", lambda self: waits.append(1) or wait(self))
    s = gl.load(file)
    editor = s.editor()
    assert "conv1" in editor.view.picture()
    assert not waits and s._history._loaded is None
    editor.close()
    s.remove("relu2")
    assert waits
    assert not s.compare().drop_in


def test_a_file_that_is_open_for_writing_is_read_at_once(file):
    with file.with_suffix(".bin").open("r+b") as stream:
        s = gl.load(file)
        assert not is_mapped(file)
        stream.truncate(0)
    assert weights(s.to_openvino()) == weights(ov.Core().read_model(MODEL))


def test_a_file_on_a_network_drive_is_read_at_once(file, monkeypatch):
    mounts = [
        SimpleNamespace(mountpoint="/", fstype="ext4"),
        SimpleNamespace(mountpoint=file.parent, fstype="9p"),
    ]
    monkeypatch.setattr(late_weights.psutil, "disk_partitions", lambda all: mounts)
    s = gl.load(file)
    assert not is_mapped(file)
    assert weights(s.to_openvino()) == weights(ov.Core().read_model(MODEL))


def test_a_copy_that_fails_is_reported(file, tmp_path, monkeypatch):
    (tmp_path / "fail.py").write_text("import os; os.read(0, 1)")
    monkeypatch.setattr(late_weights, "_COPY", tmp_path / "fail.py")
    s = gl.load(file)
    with (
        pytest.warns(gl.GraphlabWarning, match="Load the model again"),
        pytest.raises(gl.RunError, match="changed"),
    ):
        s.run()
    with pytest.raises(gl.EditError, match=r"fruit\.bin"):
        s.copy().remove("relu1")
