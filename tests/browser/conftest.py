"""One JupyterLab, one Chromium and one kernel for all the browser tests. They stop after the last test."""

import pytest

from tests.browser.jupyter import Jupyter, Notebook, chromium


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Jupyter(tmp_path_factory.mktemp("jupyter")) as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def open_notebook(browser, server):
    return Notebook.open(browser, server)


@pytest.fixture
def lab(open_notebook):
    """The shared notebook, with no cells from other tests."""
    open_notebook.clear()
    open_notebook.errors.clear()
    yield open_notebook
    assert not open_notebook.errors
