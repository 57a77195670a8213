"""`graphlab lab`: JupyterLab on the course, or on a notebook for a model."""

import argparse
import json
import os
from contextlib import suppress
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_data_path

from graphlab.errors import GraphlabError
from graphlab.formats.load.paths import locate

NOTEBOOKS = "graphlab-notebooks"


def lab(args: argparse.Namespace) -> None:
    if not find_spec("jupyterlab"):
        raise GraphlabError(
            "This command needs JupyterLab, which is in the extra 'lab'. "
            'In graphlab\'s source folder, run: pip install ".[lab]"'
        )
    model = locate(args.model).resolve() if args.model else None
    root = Path.cwd() if os.access(Path.cwd(), os.W_OK) else user_data_path("graphlab")
    folder = root / NOTEBOOKS
    folder.mkdir(parents=True, exist_ok=True)
    notebook = _notebook_for(model, folder) if model else _copy_course(folder)

    page = quote(f"/lab/tree/{NOTEBOOKS}/{notebook.name}")
    options = [f"--ServerApp.root_dir={root}", f"--LabApp.default_url={page}"]
    if args.port is not None:
        options.append(f"--port={args.port}")
    if args.no_browser:
        options.append("--no-browser")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        # In a container root is often the only user, and Jupyter would refuse to start.
        options.append("--allow-root")

    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(options + args.jupyter)


def _copy_course(folder: Path) -> Path:
    """Copies the notebooks that `folder` lacks, and returns the tour."""
    package = Path(__file__).parents[1]
    # A wheel has them inside the package; a checkout has them beside it.
    course = package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"
    for source in course.glob("*.ipynb"):
        if not (folder / source.name).exists():
            notebook = json.loads(source.read_bytes())
            for cell in notebook["cells"]:
                # A stored image of the editor looks like the editor, but does not react to clicks.
                if cell["cell_type"] == "code":
                    cell.update(outputs=[], execution_count=None)
            (folder / source.name).write_text(json.dumps(notebook, indent=1))
    return folder / "01-tour.ipynb"


def _notebook_for(model: Path, folder: Path) -> Path:
    """The existing notebook for this model's path, or a new one. Many models are called model.xml."""
    import nbformat
    from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

    source = {"model": str(model)}
    for number in count(1):
        path = folder / f"{model.stem}{f'-{number}' if number > 1 else ''}.ipynb"
        if not path.exists():
            break
        with suppress(ValueError, LookupError, TypeError):
            if json.loads(path.read_bytes())["metadata"]["graphlab"] == source:
                return path
    cells = [
        new_markdown_cell("Run the next cell with Shift+Enter to open the editor."),
        new_code_cell(f"import graphlab as gl\n\ns = gl.load({str(model)!r})\ns"),
        new_markdown_cell("Clicks and code share one history. Compare the outputs, and export:"),
        new_code_cell("s.compare()"),
        new_code_cell(f"# s.export({model.stem + '-edited.xml'!r})"),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel, "graphlab": source}), path)
    return path
