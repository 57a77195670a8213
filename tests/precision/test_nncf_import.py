import sys

import pytest

import graphlab as gl
from tests.releases import older_than


def test_an_nncf_that_is_too_new_for_openvino_is_explained(tmp_path, monkeypatch):
    (tmp_path / "nncf.py").write_text("import openvino\nopenvino.Type.newer")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "nncf", raising=False)
    wanted = "nncf<3" if older_than("2026.0") else "nncf"
    with pytest.raises(gl.EditError, match=f'NNCF does not import beside OpenVINO .*--upgrade "{wanted}"'):
        gl.example().quantize(gl.example_data(2)[0])
