import pytest

import graphlab as gl
from tests.widgets.driver import EditorDriver


@pytest.fixture
def open_editor(tmp_path, monkeypatch):
    """Opens editors, with an empty working folder."""
    monkeypatch.chdir(tmp_path)
    opened = []

    def on(source):
        opened.append(EditorDriver(source if isinstance(source, gl.Session) else gl.load(source)))
        return opened[-1]

    yield on
    for each in opened:
        each.editor.close()


@pytest.fixture
def ui(open_editor):
    """An editor on the bundled model."""
    return open_editor(gl.example())


@pytest.fixture(scope="session")
def images():
    return gl.example_data(4)[0]
