import gc
import os
from pathlib import Path

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared" / "models"
# These start first, so that both xdist workers end on short files, at about the same time.
LONG = (
    "browser",
    "test_installation",
    "test_notebooks",
    "test_real_models",
    "test_real_jobs",
    "test_onnx_cases",
    "test_onnx_export",
    "test_docs",
    "test_compare",
    "test_load",
    "test_random_edits",
    "test_input_checks",
    "test_precision",
    "test_cli",
    "test_worker",
    "test_limits",
    "test_scene",
)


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


@pytest.fixture(scope="module", autouse=True)
def without_earlier_models():
    """Loading a file forks, and a fork takes longer the more memory the process holds."""
    gc.collect()


def group(item):
    """A group stays on one xdist worker, so that its fixtures are made once."""
    return "browser" if item.path.parent.name == "browser" else item.path.stem


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))
    items.sort(key=lambda item: LONG.index(group(item)) if group(item) in LONG else len(LONG))


def pytest_sessionstart():
    """The imports of torch and the others make a million objects that live until the end."""
    gc.disable()


def pytest_collection_finish():
    """Without this, each full run of the garbage collector would scan those objects again."""
    gc.freeze()
    gc.enable()
