import doctest
import importlib
import pkgutil
import re
import textwrap
from pathlib import Path

import numpy as np
import pytest

import graphlab as gl

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PYTHON_BLOCK = re.compile(r"^ *```python\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def docstring_examples():
    for module in pkgutil.walk_packages(gl.__path__, "graphlab."):
        yield from doctest.DocTestFinder().find(importlib.import_module(module.name))
    yield from doctest.DocTestFinder().find(gl)


@pytest.fixture
def names(tmp_path, monkeypatch):
    """What examples may take for granted, in an empty folder that is importable, as a notebook's is."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return {"gl": gl, "np": np, "__name__": "__main__"}


@pytest.mark.parametrize("example", [e for e in docstring_examples() if e.examples], ids=lambda e: e.name)
def test_a_docstring_example_gives_what_it_shows(example, names):
    example.globs.update(names)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    report = []
    assert not runner.run(example, out=report.append).failed, "".join(report)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if PYTHON_BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_code_of_a_page_runs_from_top_to_bottom(page, names):
    text = page.read_text("utf-8")
    for block in PYTHON_BLOCK.finditer(text):
        # The padding makes a traceback point at the page's own line.
        padding = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(padding + textwrap.dedent(block[1]), page, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_to_files(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", CODE.sub("", page.read_text("utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []
