import os
from pathlib import Path

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared" / "models"


@pytest.fixture(scope="session")
def shared():
    """The folder of real models beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the real models in ../shared/models, beside the checkout")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def private_journals(tmp_path_factory):
    """Keeps the tests' journals out of the user's cache folder."""
    os.environ["GRAPHLAB_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps a file's tests on one xdist worker, so that its fixtures are made once."""
    for item in items:
        if item.path.parent.name != "browser":
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
