import json
import re
from itertools import pairwise
from pathlib import Path

import nbformat
import openvino as ov
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

from tests.language_model import write_small_language_model

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))

SMALL_RESNET = """
import torch, transformers
torch.manual_seed(0)
_config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8, 8, 8, 16], depths=[1] * 4)
_config.num_labels = 10
_resnet = transformers.ResNetForImageClassification(_config).eval()
transformers.AutoModelForImageClassification.from_pretrained = lambda name, model=_resnet: model
del torch, transformers
"""


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@pytest.fixture(scope="module")
def run():
    """Runs a notebook in a folder. All share one kernel, so that the libraries are imported once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        kernel = AsyncKernelManager(kernel_name="python3")
        run_sync(kernel.start_kernel)()

    def run(path, folder, prelude=""):
        notebook = nbformat.read(path, as_version=4)
        start = f"__import__('os').chdir({str(folder)!r})\n%reset -f\n{prelude}"
        notebook.cells.insert(0, nbformat.v4.new_code_cell(start))
        client = NotebookClient(notebook, km=kernel, timeout=600, startup_timeout=180)
        try:
            client.execute()
        finally:
            client.kc.stop_channels()
        # A failure while a value is being displayed does not fail its cell.
        assert [output for output in outputs(notebook) if output.output_type == "error"] == []

    yield run
    run_sync(kernel.shutdown_kernel)()


def test_the_course_has_no_gaps_and_each_notebook_links_to_the_next():
    assert [path.name[:2] for path in NOTEBOOKS] == [f"{number:02}" for number in range(1, 10)]
    for path, following in pairwise(NOTEBOOKS):
        assert f"({following.name})" in path.read_text("utf-8")
        assert f"({following.name})" in NOTEBOOKS[0].read_text("utf-8")


@pytest.mark.parametrize("path", NOTEBOOKS[:-1], ids=lambda path: path.stem)
def test_a_notebook_runs_from_top_to_bottom(run, path, tmp_path):
    run(path, tmp_path, SMALL_RESNET if path.stem == "06-pretrained-model" else "")


def test_the_language_model_notebook_exports_a_smaller_folder(run, tmp_path):
    (tmp_path / "smollm").mkdir()
    write_small_language_model(tmp_path / "smollm")
    run(NOTEBOOKS[-1], tmp_path)
    config = json.loads((tmp_path / "smaller" / "config.json").read_text())
    assert config["num_hidden_layers"] == 2
    model = ov.Core().read_model(tmp_path / "smaller" / "openvino_model.xml")
    stored = [op for op in model.get_ops() if op.get_type_name() == "Constant" and list(op.shape) == [28, 16]]
    assert [op.get_element_type() for op in stored] == [ov.Type.u8] * 4


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_without_widgets_and_without_local_paths(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    kinds = {kind for output in outputs(notebook) for kind in output.get("data", {})}
    texts = [each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs(notebook)]
    advice = f"Run scripts/refresh_notebooks.py on {path.name}."
    assert "widgets" not in notebook.metadata, advice
    assert "application/vnd.jupyter.widget-view+json" not in kinds, advice
    assert not [text for text in texts if re.search(r"^<Editor of|/(tmp|home|root|Users)/", text)], advice
