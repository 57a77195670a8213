from tests.formats.conftest import fruit  # noqa: F401
