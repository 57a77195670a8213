"""One JupyterLab, one Chromium and one kernel for all the browser tests of a run."""

from pathlib import Path

import pytest

from tests.browser.jupyter import Jupyter, Notebook, chromium


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.xdist_group("browser"))


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Jupyter(tmp_path_factory.mktemp("jupyter")) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def open_notebook(browser, server):
    return Notebook.open(browser, server)


@pytest.fixture
def lab(open_notebook):
    """The shared notebook, with no cells from other tests."""
    open_notebook.clear()
    open_notebook.errors.clear()
    yield open_notebook
    assert not open_notebook.errors
