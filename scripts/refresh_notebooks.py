"""Runs notebooks and stores their outputs, with each widget's static picture in place of the widget.

Usage: `.venv/bin/python scripts/refresh_notebooks.py notebooks/01-tour.ipynb ...`
"""

import argparse
import re
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

WIDGET = "application/vnd.jupyter.widget-view+json"


def without_widgets(outputs: list[nbformat.NotebookNode]) -> list[nbformat.NotebookNode]:
    kept = []
    for output in outputs:
        data = output.get("data")
        # What is left of a widget or a finished progress line is its repr, or nothing.
        if data == {} or (data and data.pop(WIDGET, None) and set(data) <= {"text/plain"}):
            continue
        if data and "graphlab-saved-" in data.get("text/html", ""):
            # The rules hide the output before the picture, which is no longer the widget.
            data["text/html"] = re.sub(r"<style>.*?</style>", "", data["text/html"], flags=re.DOTALL)
        kept.append(output)
    return kept


def refresh(path: str, linked: list[Path]) -> None:
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        for target in linked:
            Path(folder, target.name).symlink_to(target.resolve())
        NotebookClient(notebook, store_widget_state=False, record_timing=False).execute(cwd=folder)
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if "outputs" in cell:
            # The log of an installer or a converter is long, and has this machine's paths.
            cell.outputs = [] if "subprocess.run" in cell.source else without_widgets(cell.outputs)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+")
    about = "a file or folder that the notebooks find beside them, such as an earlier export named smollm"
    parser.add_argument("--link", type=Path, action="append", default=[], help=about)
    arguments = parser.parse_args()
    for each in arguments.notebooks:
        refresh(each, arguments.link)
