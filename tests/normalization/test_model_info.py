import openvino as ov
import pytest

import graphlab as gl

MEAN, STD = [1.5, 2.5, 3.5], [2, 4, 8]


def declaring(s, **settings):
    model = s.to_openvino()
    for key, value in settings.items():
        model.set_rt_info(value, ["model_info", key])
    return gl.load(model)


@pytest.fixture
def s():
    plain = gl.example()
    plain.remove_normalization()
    return declaring(plain, mean_values="1.5 2.5 3.5", scale_values="2 4 8", labels="a b")


def exported(s, folder):
    s.export(folder / "model.xml")
    model = ov.Core().read_model(folder / "model.xml")
    return [model.get_rt_info(["model_info", key]).astype(str) for key in ("mean_values", "labels")]


def test_adding_the_declared_normalization_clears_the_declaration_until_it_is_undone(s, tmp_path):
    s.add_normalization(MEAN, STD)
    assert exported(s, tmp_path) == ["", "a b"]
    s.save(tmp_path / "saved.graphlab")
    reopened = gl.load(tmp_path / "saved.graphlab")
    assert reopened.declared_normalization is None
    reopened.undo()
    assert exported(reopened, tmp_path) == ["1.5 2.5 3.5", "a b"]


def test_adding_another_normalization_warns(s, tmp_path):
    with pytest.warns(gl.GraphlabWarning, match="normalize twice"):
        s.add_normalization(MEAN, 255)
    assert exported(s, tmp_path) == ["1.5 2.5 3.5", "a b"]


def test_removing_an_embedded_normalization_warns():
    with pytest.warns(gl.GraphlabWarning, match="will not normalize"):
        declaring(gl.example(), embedded_processing="True").remove_normalization()
