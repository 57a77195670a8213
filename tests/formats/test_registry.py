from pkgutil import resolve_name

import pytest

import graphlab as gl
from graphlab.formats import export, registry
from graphlab.formats.registry import FORMATS, WRITABLE


def write_names(graph, path):
    path.write_text(" ".join(graph.order()))
    path.with_suffix(".count").write_text(str(len(graph.order())))


@pytest.mark.parametrize("key", FORMATS)
def test_the_functions_that_a_row_names_exist(key):
    row = FORMATS[key]
    if row.needs_torch:
        pytest.importorskip("torch")
    assert all(callable(resolve_name(name)) for name in (row.read, row.write, row.refers_to) if name)
    assert callable(getattr(gl.Session, row.method))


@pytest.mark.parametrize("key", ["ir", "hipdnn", "session", "image"])
def test_a_row_lists_all_the_files_that_are_written(tmp_path, key):
    s, row, folder = gl.example(), WRITABLE[key], tmp_path / "out"
    folder.mkdir()
    with pytest.warns(gl.GraphlabWarning, match="frozen"):
        s.cut(inputs=["pool1"], outputs=["relu3"])
    getattr(s, row.method)(path := folder / f"m[1]{row.suffixes[0]}")
    assert sorted(row.existing_files(path)) == sorted(folder.iterdir())


def test_a_new_row_is_enough_to_export_a_format_and_to_list_it(tmp_path, monkeypatch):
    row = registry.Format("Node names", (".names",), write=f"{__name__}:write_names")
    monkeypatch.setattr(export, "EXPORTABLE", [*registry.EXPORTABLE, row])
    s = gl.example()
    s.export(tmp_path / "m.NAMES")
    assert "relu1" in (tmp_path / "m.NAMES").read_text().split() and (tmp_path / "m.count").is_file()
    with pytest.raises(gl.ExportError, match=r"OpenVINO IR \(.xml\), .* or Node names \(.names\)"):
        s.export(tmp_path / "m.docx")
    with pytest.raises(gl.ExportError, match=r"precision option is only for .* or ONNX \(.onnx\)\.$"):
        s.export(tmp_path / "m.names", precision="fp16")
