import numpy as np
import openvino as ov
import pytest
from openvino import opset13 as ops

import graphlab as gl
from graphlab.errors import ExportError
from graphlab.formats.ir.export import export_ir
from graphlab.formats.load.load import read
from graphlab.graph.control_flow import all_ops
from graphlab.graph.graph import Graph
from tests.formats.facts import FRUIT, OPENS, constants, interface, metadata, nodes, outputs, pair, plain_read


def opened(path, **options):
    loaded = read(path, **options)
    return Graph(loaded.model, loaded.generated).model


def stored_types(model):
    """The types of the constants that are large enough to be weights."""
    stored = [op for op in all_ops(model) if op.get_type_name() == "Constant" and op.data.size > 100]
    return {op.get_element_type().to_string() for op in stored}


@pytest.mark.parametrize("name", OPENS)
def test_an_unedited_model_keeps_its_numbers_names_bytes_and_metadata(shared, tmp_path, name):
    model, original = opened(shared / "opens" / name), plain_read(shared / "opens" / name)
    before = nodes(model)
    back = plain_read(export_ir(model, tmp_path / "out.xml"))
    assert interface(back) == interface(original)
    assert constants(back) == constants(original)
    assert metadata(back) == {"version": "11"} | metadata(original)
    assert nodes(back) == nodes(model) == before
    np.testing.assert_equal(outputs(back, steps=2), outputs(original, steps=2))
    assert sorted(file.name for file in tmp_path.iterdir()) == ["out.bin", "out.xml"]


@pytest.mark.parametrize("mmap", [False, True])
def test_exporting_over_the_loaded_file_is_safe(fruit, mmap):
    model = opened(fruit, mmap=mmap)
    export_ir(model, fruit, precision="fp32")
    export_ir(model, fruit)
    assert constants(model) == constants(plain_read(fruit)) == constants(plain_read(FRUIT))


@pytest.mark.parametrize(
    ("name", "precision", "types"),
    [
        ("landmarks-regression-retail-0009.v11-fp32.xml", "fp16", {"f16"}),
        ("SampLeNet.v10.xml", "FP16", {"f16"}),
        ("face-detection-adas-0001.v11-fp16.xml", "fp32", {"f32"}),
        ("face-detection-adas-0001.v10-fp16.xml", "fp32", {"f32"}),
        ("face-detection-adas-0001.v11-int8.xml", "fp32", {"f32", "i8"}),
        ("person-reidentification-retail-0288.v11-fp16.xml", "fp16", {"f16"}),
    ],
)
def test_precision_changes_how_weights_are_stored_and_nothing_else(shared, tmp_path, name, precision, types):
    model = opened(shared / "opens" / name)
    before = constants(model)
    back = plain_read(export_ir(model, tmp_path / "out.xml", precision=precision))
    assert stored_types(back) == types
    assert interface(back) == interface(model)
    assert constants(model) == before
    np.testing.assert_allclose(outputs(back)[0], outputs(model)[0], rtol=1e-2, atol=1e-2)


def test_fp16_reaches_a_weight_that_was_added_to_a_compressed_model(tmp_path):
    x, values = ops.parameter([200], np.float32), np.linspace(1, 2, 200)
    old = ops.convert(ops.constant(values.astype(np.float16)), np.float32)
    old.rt_info["decompression_0"] = ""
    model = ov.Model([ops.multiply(ops.add(x, old), values.astype(np.float32))], [x])
    assert stored_types(plain_read(export_ir(model, tmp_path / "out.xml", precision="fp16"))) == {"f16"}


def test_fp16_leaves_a_weight_that_it_would_clamp(tmp_path):
    x, large = ops.parameter([4], np.float32), np.float32([1e6, 1, 2, 3])
    model = ov.Model([ops.add(ops.multiply(x, large), np.float32([1, 2, 3, 4]))], [x])
    back = plain_read(export_ir(model, tmp_path / "out.xml", precision="fp16"))
    kept = [op.data.tolist() for op in back.get_ops() if op.get_type_name() == "Constant"]
    assert large.tolist() in kept and back.get_results()[0].get_element_type() == ov.Type.f32
    assert sum(op.get_type_name() == "Convert" for op in back.get_ops()) == 1


def test_fp32_keeps_the_types_of_half_precision_inputs_and_outputs(tmp_path):
    x = ops.parameter([200], np.float16, name="x")
    y = ops.add(x, np.ones(200, np.float16))
    y.output(0).set_names({"y"})
    model = ov.Model([y], [x])
    back = plain_read(export_ir(model, tmp_path / "out.xml", precision="fp32"))
    assert stored_types(back) == {"f32"} and interface(back) == interface(model)
    np.testing.assert_allclose(outputs(back)[0], outputs(model)[0], rtol=1e-3)


def test_an_unknown_precision_is_rejected(tmp_path):
    with pytest.raises(ExportError, match='use "fp16", "fp32" or None'):
        export_ir(opened(FRUIT), tmp_path / "out.xml", precision="int8")
    assert not list(tmp_path.iterdir())


def test_a_version_10_model_becomes_version_11_to_keep_an_edited_interface(shared, tmp_path):
    model = opened(shared / "opens" / "SampLeNet.v10.xml")
    model.output(0).get_tensor().set_names({"scores"})
    assert plain_read(export_ir(model, tmp_path / "out.xml")).output(0).get_names() == {"scores"}
    assert metadata(model)["version"] == "10"


@pytest.mark.parametrize(("divisor", "version"), [(False, "10"), (True, "11")])
def test_an_edited_version_10_model_reads_back_as_the_same_graph(shared, tmp_path, divisor, version):
    s = gl.load(shared / "opens" / "SampLeNet.v10.xml")
    s.replace("relu_conv1", "Tanh")
    if divisor:
        s.add_normalization([1, 2, 3], [2, 3, 4])
    s.export(tmp_path / "out.xml")
    back = plain_read(tmp_path / "out.xml")
    assert (nodes(back), constants(back)) == (nodes(s.to_openvino()), constants(s.to_openvino()))
    assert metadata(back)["version"] == version


def with_names(name):
    x = ops.parameter([1], np.float32, name=name)
    y = ops.relu(x, name=f"relu {name}")
    x.output(0).set_names({name})
    y.output(0).set_names({f"y {name}", "z"})
    return ov.Model([ops.result(y, name="result")], [x])


@pytest.mark.parametrize("name", ["\"'<b>&amp;", "a\nb\t", "a\\b", "a,b", " 😀 "])
def test_unusual_names_read_back_unchanged(tmp_path, name):
    model = with_names(name)
    assert nodes(plain_read(export_ir(model, tmp_path / "out.xml"))) == nodes(model)


def test_a_file_that_would_read_back_differently_does_not_replace_the_earlier_one(fruit):
    with pytest.raises(ExportError, match=r"input 0 .* would read back as .* Nothing was written"):
        export_ir(with_names("cut\0short"), fruit)
    assert pair(fruit) == pair(FRUIT)
    assert len(list(fruit.parent.iterdir())) == 2


def test_an_upper_case_suffix_and_missing_folders_are_accepted(tmp_path):
    path = export_ir(opened(FRUIT), tmp_path / "new folder" / "模型" / "OUT.XML")
    assert path.name == "OUT.XML" and constants(opened(path)) == constants(opened(FRUIT))


class Sparkle(ov.Op):
    class_type_info = ov.DiscreteTypeInfo("Sparkle", "extension")

    def __init__(self, inputs=None):
        super().__init__(self, inputs)

    def validate_and_infer_types(self):
        self.set_output_type(0, self.get_input_element_type(0), self.get_input_partial_shape(0))

    def clone_with_new_inputs(self, inputs):
        return Sparkle(inputs)

    def get_type_info(self):
        return Sparkle.class_type_info

    def visit_attributes(self, visitor):
        return True


def test_a_custom_operator_survives_export_and_saving_with_its_extension(tmp_path):
    x = ops.parameter([2], np.float32, name="x")
    model = ov.Model([ops.relu(Sparkle([x.output(0)]), name="relu")], [x])
    with pytest.raises(ExportError, match="extensions="):
        gl.load(model).export(tmp_path / "out.xml")
    gl.load(model, extensions=[Sparkle]).export(tmp_path / "out.xml")
    s = gl.load(tmp_path / "out.xml", extensions=[Sparkle])
    s.replace("relu", "Tanh")
    s.save(tmp_path / "out.graphlab")
    with pytest.raises(gl.LoadError, match=r"Sparkle.*extensions="):
        gl.load(tmp_path / "out.graphlab")
    again = gl.load(tmp_path / "out.graphlab", extensions=[Sparkle])
    assert [node.type for node in again.nodes] == ["Parameter", "Sparkle", "Tanh"]
