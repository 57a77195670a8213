import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import nbformat
import numpy as np
import openvino as ov
import pytest
from PIL import Image

import graphlab as gl
from graphlab import cli
from graphlab.examples import MODEL


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


@pytest.fixture
def graphlab(capfd):
    """Runs a command, and returns its status, output and error output."""

    def run(*words):
        try:
            status = cli.main([str(word) for word in words])
        except SystemExit as exit:
            status = exit.code
        return status, *capfd.readouterr()

    return run


@pytest.fixture
def launches(monkeypatch):
    """The options of each start of JupyterLab. tests/test_installation.py starts a real one."""
    started = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", started.append)
    return started


def opened(options):
    settings = dict(option.split("=", 1) for option in options if "=" in option)
    page = unquote(settings["--LabApp.default_url"]).removeprefix("/lab/tree/")
    return Path(settings["--ServerApp.root_dir"], page)


def infer(path, images):
    return ov.compile_model(str(path), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(images)[0]


@pytest.fixture
def edited():
    s = gl.example()
    s.replace("relu2", "Sigmoid")
    s.export("edited.xml")
    s.script("edits.py")
    return "edited.xml"


@pytest.mark.parametrize("command", ["lab", "info", "draw", "apply", "compare"])
def test_help_lists_each_command_and_gives_an_example_that_parses(graphlab, command):
    assert command in graphlab("--help")[1]
    status, out, _ = graphlab(command, "--help")
    assert status == 0
    cli.parser().parse_args(out.partition("Example: graphlab")[2].split())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "COMMAND"),
        (["inf"], "invalid choice"),
        (["info"], "MODEL"),
        (["info", "missing.xml"], "missing.xml"),
        (["info", "two\nlines.xml"], "lines.xml"),
        (["info", MODEL, "--weights", "missing.bin"], "missing.bin"),
        (["info", MODEL, "--extension", "missing.so"], "missing.so"),
        (["lab", "missing.xml"], "missing.xml"),
        (["lab", "--port", "99999"], "65535"),
        (["apply", "edits.py", MODEL, "out.graphlab", "--precision", "fp16"], "--precision"),
        (["draw", MODEL, "graph.docx"], ".svg"),
        (["apply", "missing.py", MODEL, "out.xml"], "missing.py"),
        (["compare", MODEL, "missing.xml"], "missing.xml"),
        (["compare", MODEL, MODEL, "--atol", "nan"], "0 or more"),
        (["compare", MODEL, MODEL, "--input", "missing.npy"], "missing.npy"),
        (["compare", MODEL, MODEL, "--input", "missing.png"], "missing.png"),
        (["compare", MODEL, MODEL, "--device", "TOASTER"], "TOASTER"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2_and_leaves_no_file(graphlab, folder, words, cause):
    status, out, err = graphlab(*words)
    assert (status, out) == (2, "")
    assert err.startswith("graphlab: error: ") and err.count("\n") == 1 and cause in err
    assert list(folder.iterdir()) == []


def test_advice_on_missing_weights_names_the_option_and_the_option_works(graphlab):
    gl.example().export("model.xml")
    Path("model.bin").rename("other.weights")
    assert "--weights" in graphlab("info", "model.xml")[2]
    assert graphlab("info", "model.xml", "--weights", "other.weights")[0] == 0


def test_advice_on_a_custom_operator_names_the_option(graphlab):
    gl.example().export("model.xml")
    xml = Path("model.xml")
    xml.write_text(xml.read_text().replace('type="ReLU" version="opset1"', 'type="Mine" version="extension"'))
    status, _, err = graphlab("info", "model.xml")
    assert status == 2 and "--extension LIBRARY" in err and "gl.load" not in err


def test_advice_names_no_python_argument_and_no_option_that_the_command_lacks(graphlab):
    gl.example().export("model.xml")
    Path("model.bin").rename("model.pt")
    assert graphlab("compare", "model.xml", MODEL)[2].endswith("Put it beside the model.\n")
    assert graphlab("info", "model.pt")[2].endswith("to ONNX, and use that file.\n")


def test_advice_on_a_wrongly_shaped_input_file_has_no_python_code(graphlab):
    for shape, advice in ((3, 32, 32), "with a batch axis"), ((1, 32, 32, 3), "transposed, with the shape"):
        np.save("x.npy", np.zeros(shape, np.float32))
        assert f"Save the array {advice}" in graphlab("compare", MODEL, MODEL, "--input", "x.npy")[2]


def test_info_prints_the_sessions_text_form(graphlab):
    assert graphlab("info", MODEL) == (0, f"{gl.example()}\n", "")


def test_info_as_json_gives_inputs_and_outputs(graphlab):
    status, out, _ = graphlab("info", MODEL, "--json")
    (image,), (probabilities,) = json.loads(out)["inputs"], json.loads(out)["outputs"]
    assert (status, image["name"], image["shape"]) == (0, "image", [None, 3, 32, 32])
    assert (probabilities["name"], probabilities["shape"]) == ("probabilities", [None, 8])


def test_a_name_that_the_terminal_cannot_show_is_escaped():
    s = gl.example()
    s.rename("image", "🍋")
    s.export("lemon.xml")
    command = [sys.executable, "-m", "graphlab", "info", "lemon.xml"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0 and rb"\U0001f34b" in done.stdout


@pytest.mark.parametrize(("out", "mark"), [("g.svg", b"<svg"), ("g.png", b"PNG"), ("g.pdf", b"%PDF")])
def test_draw_writes_the_format_of_the_suffix(graphlab, out, mark):
    assert graphlab("draw", MODEL, out)[0] == 0
    assert mark in Path(out).read_bytes()[:1000]


def test_apply_repeats_a_sessions_script(graphlab, edited):
    assert graphlab("apply", "edits.py", MODEL, "out.xml") == (0, "", "")
    images, _ = gl.example_data(8)
    np.testing.assert_array_equal(infer("out.xml", images), infer(edited, images))
    assert not np.allclose(infer("out.xml", images), infer(MODEL, images))


def test_apply_finds_the_arrays_beside_a_script_in_another_folder(graphlab):
    s = gl.example()
    s.set_value("conv4_w", s["conv4_w"].outputs[0].value * 0.5)
    Path("elsewhere").mkdir()
    s.script("elsewhere/edits.py")
    s.export("model.xml")
    assert graphlab("apply", "elsewhere/edits.py", MODEL, "out.xml")[0] == 0
    assert Path("out.bin").read_bytes() == Path("model.bin").read_bytes()


def test_apply_may_write_over_its_model_and_change_its_precision(graphlab, edited):
    gl.example().export("model.xml")
    assert graphlab("apply", "edits.py", "model.xml", "model.xml", "--precision", "fp16")[0] == 0
    assert Path("model.bin").stat().st_size < 0.6 * Path("edited.bin").stat().st_size
    images, _ = gl.example_data(8)
    np.testing.assert_allclose(infer("model.xml", images), infer(edited, images), atol=0.01)


def test_apply_can_keep_the_history_in_a_session_file(graphlab, edited):
    assert graphlab("apply", "edits.py", MODEL, "out.graphlab")[0] == 0
    s = gl.load("out.graphlab")
    assert s["relu2"].type == "Sigmoid"
    s.undo()
    assert s["relu2"].type == "Relu"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("def edit(s):\n    s.remove('relu1')\n    s.remove('relu9')", "edits.py, line 3: "),
        ("def edit(s):\n    1 / 0", "edits.py, line 2: ZeroDivisionError"),
        ("def edit(s)", "SyntaxError"),
        ("def edit(s):\n    raise SystemExit(0)", "edits.py, line 2: SystemExit"),
        ("x = 1", "no function edit(s)"),
    ],
)
def test_a_failing_script_is_named_and_writes_nothing(graphlab, script, cause):
    Path("edits.py").write_text(script)
    status, _, err = graphlab("apply", "edits.py", MODEL, "out.xml")
    assert status == 2 and cause in err and err.count("\n") == 1
    assert not Path("out.xml").exists()


def test_apply_with_the_model_first_gives_the_order(graphlab, edited):
    status, _, err = graphlab("apply", MODEL, "edits.py", "out.xml")
    assert status == 2 and "in the order SCRIPT MODEL OUT" in err


def test_apply_writes_the_session_that_the_script_returns_and_never_over_the_script(graphlab):
    Path("edits.py").write_text(script := "def edit(s):\n    return s.split('pool1')[0]")
    assert graphlab("apply", "edits.py", MODEL, "out.xml")[0] == 0
    assert gl.load("out.xml").outputs[0].shape == (None, 16, 16, 16)
    assert graphlab("apply", "edits.py", MODEL, "edits.py")[0] == 2
    assert Path("edits.py").read_text() == script


def test_apply_does_not_change_the_autosave(graphlab):
    gl.example().export("model.xml")
    gl.load("model.xml").remove("relu1")
    Path("edits.py").write_text("def edit(s):\n    s.remove('relu2')")
    assert graphlab("apply", "edits.py", "model.xml", "out.xml")[0] == 0
    assert [str(edit) for edit in gl.load("model.xml", restore=True).history] == ['s.remove("relu1")']


@pytest.mark.parametrize("name", ["image", "probabilities"])
def test_a_model_with_other_names_is_not_a_drop_in_replacement(graphlab, name):
    s = gl.example()
    s.rename(name, "other")
    s.export("renamed.xml")
    assert graphlab("compare", MODEL, "renamed.xml")[0] == 0
    status, out, _ = graphlab("compare", MODEL, "renamed.xml", "--no-adapt")
    assert status == 1 and f"{name!r}" in out


def test_a_warning_is_one_line_and_no_failure(graphlab):
    Path("edits.py").write_text("def edit(s):\n    s.cut(inputs=['pool1'])")
    status, _, err = graphlab("apply", "edits.py", MODEL, "out.xml")
    assert status == 0 and err.startswith("graphlab: warning: ") and err.count("\n") == 1


def test_an_interrupt_ends_quietly_with_status_130(graphlab):
    Path("edits.py").write_text("def edit(s):\n    raise KeyboardInterrupt")
    assert graphlab("apply", "edits.py", MODEL, "out.xml") == (130, "", "")


def test_compare_sets_its_status_and_names_the_first_divergence(graphlab, edited):
    assert graphlab("compare", MODEL, MODEL)[0] == 0
    status, out, _ = graphlab("compare", MODEL, edited)
    assert status == 1 and "relu2" in out
    assert graphlab("compare", MODEL, edited, "--atol", "1")[0] == 0


def test_compare_allows_for_a_removed_normalization_unless_told_not_to(graphlab):
    s = gl.example()
    s.remove_normalization()
    s.export("bare.xml")
    assert graphlab("compare", MODEL, "bare.xml")[0] == 0
    assert graphlab("compare", MODEL, "bare.xml", "--no-adapt")[0] == 1


@pytest.mark.parametrize("file", ["inputs.npy", "inputs.npz", "inputs.png"])
def test_compare_uses_the_inputs_in_a_file(graphlab, file):
    s = gl.example()
    s.insert("image", "Clamp", min=0, max=100)
    s.export("clamped.xml")
    for brightness, status in (90, 0), (200, 1):
        images = np.full((1, 3, 32, 32), brightness, np.float32)
        np.save("inputs.npy", images)
        np.savez("inputs.npz", image=images)
        Image.new("RGB", (50, 40), (brightness,) * 3).save("inputs.png")
        assert graphlab("compare", MODEL, "clamped.xml", "--input", file)[0] == status


@pytest.mark.parametrize("content", [b"", b"<html>", b"PK\x03\x04cut short"])
def test_compare_names_a_damaged_input_file(graphlab, content):
    Path("inputs.npz").write_bytes(content)
    status, _, err = graphlab("compare", MODEL, MODEL, "--input", "inputs.npz")
    assert status == 2 and "inputs.npz" in err and err.count("\n") == 1


def test_lab_opens_a_copy_of_the_tour_and_keeps_changes_to_it(graphlab, launches, folder):
    assert graphlab("lab")[0] == 0
    tour = opened(launches[0])
    assert tour == folder / "graphlab-notebooks" / "01-tour.ipynb"
    assert "gl.example()" in tour.read_text("utf-8")
    tour.write_text("my changes")
    graphlab("lab")
    assert tour.read_text() == "my changes"


def test_lab_in_a_read_only_folder_uses_the_users_data_folder(graphlab, launches, folder, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: path != folder)
    monkeypatch.setattr(cli.jupyter, "user_data_path", lambda name: folder / "data" / name)
    graphlab("lab")
    assert opened(launches[0]).is_file() and opened(launches[0]).is_relative_to(folder / "data")


def test_lab_keeps_one_notebook_for_each_model_even_of_the_same_name(graphlab, launches):
    models = [Path("a/modèle #1.xml"), Path("b's/modèle #1.xml")]
    for model in models:
        model.parent.mkdir()
        gl.example().export(model)
    for model in *models, models[0]:
        graphlab("lab", model)
    first, second, again = map(opened, launches)
    assert first == again != second
    names = {}
    for cell in nbformat.read(second, as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert names["s"]._source == models[1].resolve()


@pytest.mark.parametrize("content", ["", "[]", "{}", "my notes"])
def test_lab_leaves_another_file_with_the_notebooks_name_unchanged(graphlab, launches, content):
    Path("graphlab-notebooks").mkdir()
    Path("graphlab-notebooks/fruit.ipynb").write_text(content)
    assert graphlab("lab", MODEL)[0] == 0
    assert opened(launches[0]).name == "fruit-2.ipynb"
    assert Path("graphlab-notebooks/fruit.ipynb").read_text() == content


def test_lab_passes_options_on(graphlab, launches):
    graphlab("lab", "--port", "8890", "--no-browser", "--", "--debug")
    assert {"--port=8890", "--no-browser", "--debug"} <= set(launches[0])


def test_evaluate_scores_a_data_set(graphlab):
    images, labels = gl.example_data(16)
    np.savez("data.npz", image=images, labels=labels)
    np.save("images.npy", images)
    Path("labels.txt").write_text("\r\n".join(map(str, labels)), "utf-8-sig")
    s = gl.example()
    s.remove("relu1")
    s.export("edited.xml")
    expected = (
        ov.compile_model("edited.xml", "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(images)[0].argmax(1)
        == labels
    ).mean()

    status, output, _ = graphlab("evaluate", "edited.xml", "data.npz")
    assert status == 0
    assert output.startswith(f"Accuracy on 16 samples is {expected:.2%}.")
    _, output, _ = graphlab("evaluate", "edited.xml", "data.npz", "--other", MODEL)
    assert f"'current' is 'edited.xml', and the other model is '{MODEL}'." in output
    _, output, _ = graphlab(
        "evaluate", "edited.xml", "images.npy", "--labels", "labels.txt", "--other", MODEL, "--json"
    )
    assert (json.loads(output)["score"], json.loads(output)["models"]["other"]["score"]) == (expected, 1)
    assert (
        json.loads(graphlab("evaluate", MODEL, "images.npy", "--other", MODEL, "--json")[1])["score"] == "inf"
    )
    status, _, error = graphlab("evaluate", MODEL, "images.npy")
    assert status == 2
    assert "--other" in error
