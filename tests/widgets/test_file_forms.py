from pathlib import Path

import numpy as np
import pytest

import graphlab as gl
from tests.widgets.driver import infer


def files():
    return sorted(path.name for path in Path().iterdir())


def test_export_writes_an_ir_that_plain_openvino_runs(desk, images):
    desk.session.remove("softmax")
    desk.tool("Export").press("Export")
    assert files() == ["fruit-edited.bin", "fruit-edited.xml"]
    assert f"Wrote {Path.cwd() / 'fruit-edited.xml'}" in desk.status.text
    np.testing.assert_array_equal(infer("fruit-edited.xml", images), infer(desk.session, images))


@pytest.mark.parametrize("existing", ["out.xml", "out.bin"])
def test_export_asks_before_it_overwrites_any_of_its_files(desk, existing):
    Path(existing).write_text("precious")
    form = desk.tool("Export").fill(File="out.xml").press("Export").press("Export")
    assert f"{existing} already exists" in form.text
    assert Path(existing).read_text() == "precious"
    form.press("Overwrite")
    assert gl.load("out.xml").compare(other=desk.session).equal


def test_agreeing_to_overwrite_one_file_is_no_leave_for_another(desk):
    for name in "a.xml", "b[1].xml":
        Path(name).write_text("precious")
    form = desk.tool("Export").fill(File="a.xml").press("Export").fill(File="b[1].xml").press("Overwrite")
    assert "b[1].xml already exists" in form.text
    assert Path("b[1].xml").read_text() == "precious"


def test_the_precision_can_be_halved(desk):
    desk.tool("Export").fill(File="whole").press("Export")
    desk.tool("Export").fill(File="half", Precision="FP16").press("Export")
    assert Path("half.bin").stat().st_size < 0.6 * Path("whole.bin").stat().st_size


def test_the_name_follows_the_format_and_a_typed_suffix_outranks_it(desk):
    form = desk.tool("Export").fill(Format="ONNX")
    assert form.fields["File"] == "fruit-edited.onnx"
    assert form.fill(File="mine.onnx", Format="Picture").fields["File"] == "mine.svg"
    form.fill(File="mine.graphlab").press("Export")
    assert gl.load("mine.graphlab").inputs[0].name == "image"


def test_a_session_is_saved_with_its_history(desk):
    desk.session.remove("relu1")
    desk.tool("Export").fill(Format="Session").press("Export")
    assert [str(edit) for edit in gl.load("fruit-edited.graphlab").history] == desk.edits


@pytest.mark.parametrize(
    ("label", "name", "inside"),
    [
        ("Script", "fruit-edits.py", b"def edit(s)"),
        ("Picture", "fruit-edited.svg", b"<svg"),
        ("hipDNN", "fruit-edited.json", b"tensors"),
        ("PyTorch", "fruit-edited.py", b"def forward"),
    ],
)
@pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")
def test_each_format_is_written(desk, label, name, inside):
    desk.session.reshape({"image": [1, 3, 32, 32]})
    desk.session.cut(["pool1"], ["relu2"])
    desk.tool("Export").fill(Format=label).press("Export")
    assert inside in Path(name).read_bytes()
    assert "already exist" in desk.tool("Export").fill(Format=label).press("Export").text


@pytest.mark.parametrize(
    ("name", "cause"), [("", "Give the name"), (".", "is a folder"), ("file/out.xml", "Cannot")]
)
def test_a_bad_destination_is_refused_in_the_form(desk, name, cause):
    Path("file").touch()
    assert cause in desk.tool("Export").fill(File=name).press("Export").text
    assert files() == ["file"]


def test_a_model_is_split_and_joined_again(desk, open_desk, images):
    desk.select("relu2").press("More").press("Split here…").press("Split")
    assert desk.edits == []
    head = open_desk("fruit-1.xml")
    form = head.select().press("Append a model…")
    assert "nowhere.xml" in form.fill({"Model file": "nowhere.xml"}).press("Append").text
    form.fill({"Model file": "fruit-2.xml", "relu2": "relu2", "pool1": "pool1"}).press("Append")
    np.testing.assert_allclose(infer(head.session, images), infer(desk.session, images), atol=1e-5)
