"""Marks for what older releases of OpenVINO get wrong. docs/installing.md lists these limits."""

import openvino as ov
import pytest
from packaging.version import Version

INSTALLED = Version(ov.__version__.partition("-")[0])


def older_than(release):
    return Version(release) > INSTALLED


def skip_before(release, reason):
    """`release` is the oldest that is known to pass."""
    return pytest.mark.skipif(older_than(release), reason=f"in OpenVINO {INSTALLED}, {reason}")


def skip_if_divide_truncates(operator):
    """For a test of integers of both signs. `operator` is a type, with or without its version."""
    if operator.split()[0] == "Divide" and older_than("2026.5"):
        pytest.skip(f"in OpenVINO {INSTALLED}, the CPU plugin rounds every integer Divide towards 0")
