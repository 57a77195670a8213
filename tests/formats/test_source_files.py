import numpy as np
import pytest

import graphlab as gl
from graphlab.formats.load.source_files import Source, source_files


def test_an_ir_is_its_xml_and_the_weights_that_were_given(fruit):
    assert source_files(fruit) == [fruit, fruit.with_suffix(".bin")]
    assert source_files(fruit, fruit.with_name("other.bin")) == [fruit, fruit.with_name("other.bin")]


def test_a_saved_model_includes_its_variables(tmp_path):
    names = ["saved_model.pb", "variables/variables.data-00000-of-00001", "variables/variables.index"]
    (tmp_path / "variables").mkdir()
    for name in [*names, "notes.txt"]:
        (tmp_path / name).touch()
    assert source_files(tmp_path) == [tmp_path / name for name in names]


def test_external_data_is_found_in_initializers_attributes_and_branches(tmp_path):
    onnx = pytest.importorskip("onnx")
    make = onnx.helper

    def tensor(name):
        return onnx.numpy_helper.from_array(np.ones(300, np.float32), name)

    branch = make.make_graph([], "branch", [], [], [tensor("in_branch")])
    nodes = [
        make.make_node("Constant", [], ["c"], value=tensor("in_attribute")),
        make.make_node("LeakyRelu", ["c"], ["d"], alpha=0.5),
        make.make_node("If", ["d"], ["y"], then_branch=branch),
    ]
    model = make.make_model(make.make_graph(nodes, "g", [], [], [tensor("größe")]))
    options = {"all_tensors_to_one_file": False, "convert_attribute": True}
    onnx.save(model, path := tmp_path / "m.onnx", save_as_external_data=True, **options)
    data = sorted(set(tmp_path.iterdir()) - {path})
    assert len(data) == 3 and source_files(path) == [path, *data]
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        assert set(source_files(path)) <= {path, *data}


def test_a_source_knows_which_of_its_files_were_replaced(fruit):
    source = Source.of(fruit)
    assert source.changed() == []
    gl.example().export(fruit)
    assert source.changed() == [fruit, fruit.with_suffix(".bin")]
    fruit.unlink()
    assert source.changed() == [fruit.with_suffix(".bin")]
