"""Marks for what older releases of OpenVINO get wrong. docs/installing.md lists these limits."""

import openvino as ov
import pytest
from packaging.version import Version

INSTALLED = Version(ov.__version__.partition("-")[0])


def before(release):
    return Version(release) > INSTALLED


def skip_before(release, reason):
    """`release` is the oldest that is known to pass."""
    return pytest.mark.skipif(before(release), reason=f"in OpenVINO {INSTALLED}, {reason}")
