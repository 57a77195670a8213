import shutil

import pytest

from tests.formats.facts import FRUIT


@pytest.fixture
def fruit(tmp_path):
    """A copy of the bundled model's IR that a test may damage or overwrite."""
    shutil.copyfile(FRUIT.with_suffix(".bin"), tmp_path / "fruit.bin")
    return shutil.copyfile(FRUIT, tmp_path / "fruit.xml")
