from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
DOWNLOADING = {"06-pretrained-model"}


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def test_the_course_has_no_gaps():
    assert [path.name[:2] for path in NOTEBOOKS] == ["01", "02", "03", "04", "05", "06", "07", "08"]


@pytest.mark.parametrize(
    "path",
    [pytest.param(p, id=p.stem, marks=[pytest.mark.network] * (p.stem in DOWNLOADING)) for p in NOTEBOOKS],
)
def test_a_notebook_runs_from_top_to_bottom(path, tmp_path, monkeypatch):
    if path.stem not in DOWNLOADING:
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, startup_timeout=180, kernel_name="python3").execute(cwd=tmp_path)
    # A failure while a value is being displayed does not fail its cell.
    errors = [output for output in outputs(notebook) if output.output_type == "error"]
    assert errors == []


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_without_widget_state(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    kinds = {kind for output in outputs(notebook) for kind in output.get("data", {})}
    advice = f"Run scripts/refresh_notebooks.py on {path.name}."
    assert "widgets" not in notebook.metadata, advice
    assert "application/vnd.jupyter.widget-view+json" not in kinds, advice
