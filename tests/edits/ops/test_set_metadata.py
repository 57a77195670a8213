import numpy as np
import onnx
import openvino as ov
import pytest
from onnx import helper

import graphlab as gl
from tests.edits.laws import edited, refused


def tiny():
    x = ov.op.Parameter(ov.Type.f32, ov.PartialShape([1, 2]))
    x.output(0).get_tensor().set_names({"x"})
    model = ov.Model([ov.opset13.relu(x, name="relu")], [x])
    model.set_rt_info("cat dog", ["model_info", "labels"])
    model.set_rt_info({}, ["optimization"])
    return model


def onnx_file(folder, **properties):
    ends = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 2])] for name in "xy"]
    graph = helper.make_graph([helper.make_node("Relu", ["x"], ["y"], "relu")], "tiny", *ends)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    helper.set_model_props(model, properties)
    onnx.save(model, folder / "source.onnx")
    return folder / "source.onnx"


def properties(path):
    return {each.key: each.value for each in onnx.load(path).metadata_props}


VALUES = {
    "model_info/labels": (["tabby cat", "dog\N{NO-BREAK SPACE}é", 3], "tabby_cat dog_é 3"),
    "model_info/mean_values": (np.float32([0.229, 1]), "0.229 1.0"),
    "model_info/multilabel": (np.True_, "True"),
    "a/b c/<d>": ('two\nlines & "quotes"', 'two\nlines & "quotes"'),
    "empty": ([], ""),
}


def test_values_reach_the_exported_ir_as_text():
    def edit(s):
        for key, (value, _) in VALUES.items():
            s.set_metadata(key, value)

    s, model = edited(tiny(), edit)
    expected = {key: text for key, (_, text) in VALUES.items()}
    assert {key: model.get_rt_info(key.split("/")).astype(str) for key in VALUES} == expected
    assert dict(s.metadata) == expected


def test_none_deletes_a_key_and_its_empty_section():
    s, model = edited(tiny(), lambda s: s.set_metadata("model_info/labels", None))
    assert not s.metadata and not model.has_rt_info("model_info")


def test_the_same_value_is_no_edit():
    s = gl.load(tiny())
    s.set_metadata("model_info/labels", ["cat", "dog"])
    assert not s.history


def test_a_key_named_version_leaves_the_version_of_the_ir_alone(tmp_path):
    s = gl.load(tiny())
    s.set_metadata("version", 3)
    s.export(tmp_path / "model.xml")
    assert gl.load(tmp_path / "model.xml").metadata["version"] == "3"


def test_the_mapping_is_read_only_and_shows_as_text():
    s = gl.load(tiny())
    s.set_metadata("<b>", "<i>" * 100)
    with pytest.raises(TypeError):
        s.metadata["<b>"] = ""
    assert "missing" not in s.metadata and 3 not in s.metadata
    assert "model_info/labels  cat dog" in str(s.metadata) and "(300 characters)" in str(s.metadata)
    assert "<i>" not in s.metadata._repr_html_() and "&lt;b&gt;" in s.metadata._repr_html_()


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("missing", None, "no such key"),
        ("model_info", "a", "it is a section"),
        ("model_info", None, "it is a section"),
        ("model_info/labels/first", "a", "cannot also be a section"),
        ("a//b", "a", "must not be empty"),
        ("", "a", "must not be empty"),
        (3, "a", "must be a string"),
        ("a", {"b": 1}, "flat list"),
        ("a", [[1]], "flat list"),
        ("a", ["b", " "], "index 1 is empty"),
        ("a", "b\0", "cannot store"),
        ("a\ud800", "b", "cannot store"),
    ],
)
def test_bad_input_is_refused(key, value, reason):
    refused(gl.load(tiny()), lambda s: s.set_metadata(key, value), reason)


def test_an_onnx_file_keeps_its_own_keys(tmp_path):
    own = {"author": "Ann", "com.example/id": "1", "version": "8", "model_info labels": "a b", "old": "x"}
    s = gl.load(onnx_file(tmp_path, **own))
    assert dict(s.metadata) == own and s.metadata["model_info/labels"] == "a b"
    changes = {"com.example/id": "2", "version": "9", "com.example/new": "3"}
    for key, value in (changes | {"old": None, "model_info/labels": ["c d"], "model_info/topk": 5}).items():
        s.set_metadata(key, value)
    s.save(tmp_path / "saved.graphlab")
    again = gl.load(tmp_path / "saved.graphlab")
    again.set_metadata("later/key", "4")
    again.export(tmp_path / "edited.onnx")
    nested = {"model_info labels": "c_d", "model_info topk": "5"}
    assert properties(tmp_path / "edited.onnx") == {"author": "Ann", "later/key": "4"} | changes | nested
    assert onnx.load(tmp_path / "edited.onnx").graph.node == onnx.load(tmp_path / "source.onnx").graph.node


def test_the_autosave_restores_the_metadata(tmp_path):
    gl.load(tiny()).export(tmp_path / "model.xml")
    s = gl.load(tmp_path / "model.xml")
    s.set_metadata("model_info/labels", ["red fox"])
    assert gl.load(tmp_path / "model.xml", restore=True).metadata["model_info/labels"] == "red_fox"


def test_model_api_reads_the_labels(tmp_path):
    models = pytest.importorskip("model_api.models")
    s = gl.example()
    with pytest.warns(gl.GraphlabWarning, match="changed the output"):
        s.reshape({"image": [1, 3, 32, 32]})
    s.set_metadata("model_info/labels", [f"fruit number {at}" for at in range(8)])
    s.remove_normalization()
    s.export(tmp_path / "model.xml")
    image = gl.example_data(4)[0][3].transpose(1, 2, 0).astype(np.uint8)
    result = models.Model.create_model(str(tmp_path / "model.xml"), device="CPU")(image.copy())
    assert result.top_labels[0].name == "fruit_number_3"
