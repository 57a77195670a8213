import pytest

import graphlab as gl
from tests.widgets.driver import Desk


@pytest.fixture
def open_desk(tmp_path, monkeypatch):
    """Opens editors, with an empty working folder."""
    monkeypatch.chdir(tmp_path)
    opened = []

    def on(source):
        opened.append(Desk(source if isinstance(source, gl.Session) else gl.load(source)))
        return opened[-1]

    yield on
    for each in opened:
        each.editor.close()


@pytest.fixture
def desk(open_desk):
    """An editor on the bundled model."""
    return open_desk(gl.example())


@pytest.fixture(scope="session")
def images():
    return gl.example_data(4)[0]
