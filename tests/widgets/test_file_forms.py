from pathlib import Path

import numpy as np
import pytest

import graphlab as gl
from tests.widgets.driver import infer


def files():
    return sorted(path.name for path in Path().iterdir())


def test_export_writes_an_ir_that_plain_openvino_runs(ui, images):
    ui.session.remove("softmax")
    ui.tool("Export").press("Export")
    assert files() == ["fruit-edited.bin", "fruit-edited.xml"]
    assert f"Wrote {Path.cwd() / 'fruit-edited.xml'}" in ui.status.text
    np.testing.assert_array_equal(infer("fruit-edited.xml", images), infer(ui.session, images))


@pytest.mark.parametrize("existing", ["out.xml", "out.bin"])
def test_export_asks_before_it_overwrites_any_of_its_files(ui, existing):
    Path(existing).write_text("precious")
    form = ui.tool("Export").fill(File="out.xml").press("Export").press("Export")
    assert f"{existing} already exists" in form.text
    assert Path(existing).read_text() == "precious"
    form.press("Overwrite")
    assert gl.load("out.xml").compare(other=ui.session).equal


def test_agreeing_to_overwrite_one_file_does_not_apply_to_another(ui):
    for name in "a.xml", "b[1].xml":
        Path(name).write_text("precious")
    form = ui.tool("Export").fill(File="a.xml").press("Export").fill(File="b[1].xml").press("Overwrite")
    assert "b[1].xml already exists" in form.text
    assert Path("b[1].xml").read_text() == "precious"


def test_the_precision_can_be_halved(ui):
    ui.tool("Export").fill(File="whole").press("Export")
    ui.tool("Export").fill(File="half", Precision="FP16").press("Export")
    assert Path("half.bin").stat().st_size < 0.6 * Path("whole.bin").stat().st_size


def test_the_name_follows_the_format_and_a_typed_suffix_overrides_it(ui):
    form = ui.tool("Export").fill(Format="ONNX")
    assert form.fields["File"] == "fruit-edited.onnx"
    assert form.fill(File="mine.onnx", Format="Image").fields["File"] == "mine.svg"
    form.fill(File="mine.graphlab").press("Export")
    assert gl.load("mine.graphlab").inputs[0].name == "image"


def test_a_session_is_saved_with_its_history(ui):
    ui.session.remove("relu1")
    ui.tool("Export").fill(Format="Session").press("Export")
    assert [str(edit) for edit in gl.load("fruit-edited.graphlab").history] == ui.edits


@pytest.mark.parametrize(
    ("label", "name", "inside"),
    [
        ("Script", "fruit-edits.py", b"def edit(s)"),
        ("Image", "fruit-edited.svg", b"<svg"),
        ("hipDNN", "fruit-edited.json", b"tensors"),
        ("PyTorch", "fruit-edited.py", b"def forward"),
    ],
)
@pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")
def test_each_format_is_written(ui, label, name, inside):
    ui.session.reshape({"image": [1, 3, 32, 32]})
    ui.session.cut(["pool1"], ["relu2"])
    ui.tool("Export").fill(Format=label).press("Export")
    assert inside in Path(name).read_bytes()
    assert "already exist" in ui.tool("Export").fill(Format=label).press("Export").text


@pytest.mark.parametrize(
    ("name", "cause"), [("", "Give the name"), (".", "is a folder"), ("file/out.xml", "Cannot")]
)
def test_a_bad_destination_is_rejected_in_the_form(ui, name, cause):
    Path("file").touch()
    assert cause in ui.tool("Export").fill(File=name).press("Export").text
    assert files() == ["file"]


def test_a_model_is_split_and_joined_again(ui, open_editor, images):
    ui.select("relu2").press("More").press("Split here…").press("Split")
    assert ui.edits == []
    head = open_editor("fruit-1.xml")
    form = head.select().press("Append a model…")
    assert "nowhere.xml" in form.fill({"Model file": "nowhere.xml"}).press("Append").text
    form.fill({"Model file": "fruit-2.xml", "relu2": "relu2", "pool1": "pool1"}).press("Append")
    np.testing.assert_allclose(infer(head.session, images), infer(ui.session, images), atol=1e-5)


def test_export_asks_first_when_the_source_changed_since_loading(open_editor):
    gl.example().export("model.xml")
    ui, other = open_editor("model.xml"), gl.example()
    other.remove("relu1")
    other.export("model.xml")
    theirs = Path("model.xml").read_bytes()
    form = ui.tool("Export").fill(File="model.xml").press("Export")
    assert "changed on disk after you loaded it" in form.text and Path("model.xml").read_bytes() == theirs
    form.press("Overwrite")
    assert Path("model.xml.bak").read_bytes() == theirs != Path("model.xml").read_bytes()


def test_split_writes_neither_half_if_one_cannot_be_written(ui):
    form = ui.select("relu2").press("Split here…").fill({"Second half": "tail.tflite"}).press("Split")
    assert "cannot write" in form.text and not list(Path().iterdir())
    Path("file").touch()
    form.fill({"Second half": "file/tail.xml"}).press("Split")
    assert "Cannot" in form.text and list(Path().iterdir()) == [Path("file")]
