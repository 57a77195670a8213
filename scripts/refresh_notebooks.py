"""Runs notebooks and stores their outputs, with each widget's static picture in place of the widget.

Usage: `.venv/bin/python scripts/refresh_notebooks.py notebooks/01-tour.ipynb ...`
"""

import sys
import tempfile

import nbformat
from nbclient import NotebookClient

for path in sys.argv[1:]:
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(notebook, store_widget_state=False, record_timing=False).execute(cwd=folder)
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
        if "outputs" in cell:
            # A finished progress line leaves an output without data.
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
    nbformat.write(notebook, path)
