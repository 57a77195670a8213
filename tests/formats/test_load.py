import json
import os
import random
import re
import shutil
import subprocess
import sys

import numpy as np
import onnx
import openvino as ov
import pytest
from openvino.frontend.onnx import ConversionExtension

from graphlab.errors import GraphlabWarning, LoadError
from graphlab.formats.load import isolated_read, load, weights_file
from graphlab.formats.load.load import read
from graphlab.graph.graph import Graph
from tests.formats.facts import FRUIT, OPENS, constants, interface, nodes, plain_read
from tests.releases import older_than

LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a21\nsize 40040\n"
PAGE = b'\n\n<!DOCTYPE html>\n<html lang="en"><head><title>fruit.xml at main</title></head></html>'
OPENVINO_SOURCE = re.compile(r"\.[ch]pp\b|src/|Exception from|Check '")


def load_error(path, **options):
    with pytest.raises(LoadError) as caught:
        read(path, **options)
    message = str(caught.value)
    assert message.startswith("Cannot load") and not OPENVINO_SOURCE.search(message), message
    assert "\n" not in message
    return message


def loaded_names(path):
    loaded = read(path)
    Graph(loaded.model, loaded.generated)
    return json.loads(json.dumps([loaded.model.get_friendly_name(), list(nodes(loaded.model).items())]))


def rewrite(path, pattern, replacement, count=1):
    text, changes = re.subn(pattern, replacement, path.read_text(), count=count)
    assert changes
    path.write_text(text)


def onnx_model(operator="Add", domain=""):
    from onnx import helper

    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [2048]) for name in "xy")
    weight = onnx.numpy_helper.from_array(np.arange(2048, dtype=np.float32), "w")
    node = helper.make_node(operator, ["x", "w"], ["y"], domain=domain)
    graph = helper.make_graph([node], "g", [x], [y], [weight])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("my", 1)])


def test_names_are_the_same_on_every_load_and_in_another_process(shared):
    paths = [str(shared / "opens" / name) for name in OPENS]
    code = (
        f"from {__name__} import loaded_names; import json;"
        f"print(json.dumps([loaded_names(p) for p in {paths[::-1]!r}]))"
    )
    other = subprocess.run(
        [sys.executable, "-c", code], cwd=FRUIT.parents[2], capture_output=True, check=True
    )
    assert [loaded_names(path) for path in paths] == json.loads(other.stdout)[::-1]


@pytest.mark.parametrize("name", OPENS)
def test_inputs_outputs_and_weights_are_those_that_openvino_reads(shared, name, capfd):
    ours, theirs = read(shared / "opens" / name).model, plain_read(shared / "opens" / name)
    assert interface(ours) == interface(theirs)
    assert constants(ours) == constants(theirs)
    assert capfd.readouterr() == ("", "")


def test_names_from_the_file_stay_even_if_they_look_generated(fruit):
    rewrite(fruit, 'name="relu1"', 'name="Relu_4711"')
    assert "Relu_4711" in dict(loaded_names(fruit)[1])


@pytest.mark.parametrize("blank", ['""', "''"])
def test_an_ir_with_blank_names_gets_stable_ones(fruit, blank):
    rewrite(fruit, r'(<layer id="\d+") name="[^"]*"', rf"\1 name={blank}", count=0)
    assert loaded_names(fruit) == loaded_names(fruit)
    rewrite(fruit, '<net name="fruit"', "<net")
    assert loaded_names(fruit)[0] == "fruit"


def test_systems_without_fork_get_the_same_names_and_survive_a_crash(shared, fruit, monkeypatch):
    expected = loaded_names(shared / "opens" / "samplenet.onnx")
    monkeypatch.setattr(isolated_read.Reader, "_fork", lambda self, counter, *_: self._spawn(counter))
    assert loaded_names(shared / "opens" / "samplenet.onnx") == expected
    make_cycle(fruit)
    assert "cycle" in load_error(fruit)


def test_loading_works_when_no_child_process_can_start(shared, monkeypatch):
    def no_memory(*_):
        raise OSError(12, "Cannot allocate memory")

    expected = loaded_names(shared / "opens" / "samplenet.pb")
    monkeypatch.setattr(isolated_read.Reader, "_fork", no_memory)
    assert loaded_names(shared / "opens" / "samplenet.pb") == expected


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("MobileNetSSD_deploy.v5.xml", "IR of version 5.*Convert the original"),
        ("if_body_without_parameters.xml", "'if_body_without_parameters.bin' is missing"),
        ("mobilenet_v2_1.0_224_i8.xml", "'mobilenet_v2_1.0_224_i8.bin' is missing"),
        (
            "person_detect.tflite",
            "the reader crashed" if older_than("2026.4") else "Per-Channel Quantization axis",
        ),
        ("pointpillars_ov_pillar_layer.xml", "custom operator, VoxelizationOp.*extensions="),
    ],
)
def test_a_rejected_file_gets_its_real_cause(shared, name, cause, capfd):
    message = load_error(shared / "refused" / name)
    assert name in message and re.search(cause, message)
    assert capfd.readouterr() == ("", "")


def test_openvinos_error_is_the_cause(fruit):
    fruit.with_suffix(".bin").unlink()
    with pytest.raises(LoadError) as caught:
        read(fruit)
    assert isinstance(caught.value.__cause__, RuntimeError)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "'fruit.bin' is missing"),
        (b"", "'fruit.bin' is empty"),
        (bytes(100), r"'fruit.bin' is too short \(100 bytes, where the model needs 40,040\)"),
        (LFS, "'fruit.bin' is a Git LFS pointer.*git lfs pull"),
        (PAGE, "'fruit.bin' is a saved web page"),
    ],
)
@pytest.mark.parametrize("mmap", [False, True])
def test_a_bad_weights_file_is_named(fruit, content, cause, mmap):
    fruit.with_suffix(".bin").unlink()
    if content is not None:
        fruit.with_suffix(".bin").write_bytes(content)
    assert re.search(cause, load_error(fruit, mmap=mmap))


def test_a_pointer_is_not_taken_for_the_weights_of_a_tiny_model(shared, tmp_path):
    shutil.copyfile(shared / "opens" / "summator.xml", tmp_path / "summator.xml")
    (tmp_path / "summator.bin").write_bytes(LFS)
    assert "Git LFS pointer" in load_error(tmp_path / "summator.xml")


def test_weights_that_are_much_too_long_warn(fruit):
    fruit.with_suffix(".bin").write_bytes(FRUIT.with_suffix(".bin").read_bytes() * 2)
    with pytest.warns(GraphlabWarning, match="another model or precision"):
        read(fruit)


@pytest.mark.parametrize("suffix", [".xml", ".onnx", ".tflite", ".pb", ".pdmodel"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (LFS, "Git LFS pointer"),
        (PAGE, "saved web page"),
        (b"\xff\x01" * 500, "damaged"),
    ],
)
def test_a_failed_download_is_named(tmp_path, suffix, content, cause, capfd):
    (tmp_path / f"model{suffix}").write_bytes(content)
    assert cause in load_error(tmp_path / f"model{suffix}")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        ('version="11"', 'version="7"', "IR of version 7"),
        ('version="11"', 'version="12"', "IR of version 12, newer than.*Upgrade OpenVINO"),
        ('version="opset1"', 'version="opset99"', "opset99, which is newer.*Upgrade OpenVINO"),
        ('type="ReLU"', 'type="Sparkle"', "Sparkle, a custom operator.*extensions="),
        ("(?s)</layers>.*", "", "not well-formed XML.*truncated"),
        ("(?s)<net .*", "<svg/>", "not an OpenVINO IR"),
        ("(?s)<layers>.*</edges>", "<layers/><edges/>", "no outputs"),
        ('<layer id="5"', '<layer id="4"', "2 layers have the id 4"),
        ('to-layer="3"', 'to-layer="300"', "layer id '300', which no layer has"),
    ],
)
def test_a_faulty_xml_is_explained(fruit, pattern, replacement, cause):
    rewrite(fruit, pattern, replacement)
    assert re.search(cause, load_error(fruit))


def make_cycle(xml):
    relu = re.search(r'<layer id="(\d+)" name="relu1"', xml.read_text())[1]
    rewrite(
        xml,
        rf'from-layer="\d+" from-port="\d+" (to-layer="{relu}")',
        rf'from-layer="{relu}" from-port="1" \1',
    )


@pytest.mark.parametrize("large_xml", [0, load._LARGE_XML])
def test_an_ir_that_crashes_the_reader_leaves_the_kernel_alive(shared, fruit, monkeypatch, large_xml):
    monkeypatch.setattr(load, "_LARGE_XML", large_xml)
    make_cycle(fruit)
    assert "cycle through 'relu1'" in load_error(fruit)
    source = shared / "opens" / "face-detection-adas-0001.v11-fp16.xml"
    shutil.copyfile(source, fruit)
    rewrite(fruit, 'keep_top_k="200"', 'keep_top_k=""')
    assert "damaged" in load_error(fruit, weights=source.with_suffix(".bin"))


@pytest.mark.parametrize(
    "name", [name for name in OPENS if name.endswith(("lstm.onnx", "tflite", "add.xml"))]
)
def test_randomly_damaged_files_load_or_are_rejected_without_output(shared, tmp_path, name, capfd):
    source, rng, refused = shared / "opens" / name, random.Random(0), 0
    weights = source.with_suffix(".bin") if name.endswith(".xml") else None
    for _ in range(15):
        data = bytearray(source.read_bytes())
        for _ in range(4):
            data[rng.randrange(2500) * rng.choice([1, -1])] = rng.randrange(256)
        (tmp_path / name).write_bytes(data)
        try:
            read(tmp_path / name, weights=weights)
        except LoadError as error:
            assert not OPENVINO_SOURCE.search(str(error))
            refused += 1
    assert refused and capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("\n" + text).encode(),
    ],
    ids=["crlf", "bom", "utf-16", "blank first line"],
)
@pytest.mark.parametrize("large", [1, weights_file.LARGE])
def test_a_resaved_xml_gives_the_same_model(fruit, resave, large, monkeypatch):
    monkeypatch.setattr(weights_file, "LARGE", large)
    fruit.write_bytes(resave(FRUIT.read_text()))
    assert loaded_names(fruit) == loaded_names(FRUIT)


def test_large_weights_are_read_in_parts_and_outlive_their_file(fruit, monkeypatch):
    monkeypatch.setattr(weights_file, "LARGE", 1)
    monkeypatch.setattr(weights_file, "_PART", 777)
    model, weights = read(fruit).model, fruit.with_suffix(".bin")
    weights.write_bytes(weights.read_bytes()[:-500])
    assert constants(model) == constants(plain_read(FRUIT))
    assert "fruit.bin" in load_error(fruit)


def test_an_xml_in_a_legacy_encoding_is_explained(fruit):
    fruit.write_bytes(FRUIT.read_text().replace("relu1", "relü").encode("latin-1"))
    assert "encoding" in load_error(fruit)


@pytest.mark.parametrize(
    "name", ["summator.xml", "samplenet.onnx", "samplenet.pb", "samplenet.pdmodel", OPENS[6]]
)
def test_upper_case_home_spaces_and_non_ascii_paths_open(shared, tmp_path, monkeypatch, name):
    source, folder = shared / "opens" / name, tmp_path / "mes modèles 模型"
    folder.mkdir()
    weights = {".xml": ".bin", ".pdmodel": ".pdiparams"}.get(source.suffix, source.suffix)
    for suffix in (source.suffix, weights):
        shutil.copyfile(source.with_suffix(suffix), folder / f"é 😀{suffix.upper()}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    assert loaded_names(f"~/{folder.name}/é 😀{source.suffix.upper()}")[1] == loaded_names(source)[1]


def test_the_weights_file_or_the_folder_loads_the_model(fruit):
    (fruit.parent / "pom.xml").write_text("<project/>")
    (fruit.parent / "._fruit.xml").write_bytes(b"\0\5")
    assert read(fruit.with_suffix(".bin")).path == read(fruit.parent).path == fruit


def test_an_ambiguous_path_is_rejected_with_the_choices(fruit, tmp_path):
    shutil.copyfile(fruit, tmp_path / "other.xml")
    assert "'fruit.xml', 'other.xml'" in load_error(tmp_path)
    (tmp_path / "zoo" / "FP16").mkdir(parents=True)
    assert "no model in it" in load_error(tmp_path / "zoo")
    fruit.rename(tmp_path / "zoo" / "FP16" / "fruit.xml")
    assert os.path.join("FP16", "fruit.xml") in load_error(tmp_path / "zoo")  # noqa: PTH118
    assert "only weights" in load_error(tmp_path / "fruit.bin")


def test_a_missing_file_gets_a_suggestion(fruit):
    assert "Did you mean 'fruit.xml'?" in load_error(fruit.with_name("friut.xml"))
    assert "no folder" in load_error(fruit.parent / "models" / "fruit.xml")
    assert "empty" in load_error("")


@pytest.mark.parametrize(
    ("name", "advice"),
    [("model.pt", "example_input"), ("model.zip", "Unpack"), ("notes.docx", "OpenVINO IR")],
)
def test_another_kind_of_file_gets_advice(tmp_path, name, advice):
    (tmp_path / name).write_bytes(b"PK\3\4" + bytes(100))
    assert advice in load_error(tmp_path / name)


def test_weights_may_be_in_another_file(fruit):
    weights = fruit.with_suffix(".bin").rename(fruit.with_name("trained.weights"))
    assert constants(read(fruit, weights=weights).model) == constants(plain_read(FRUIT))
    assert "no weights file" in load_error(fruit, weights=fruit.with_name("absent.bin"))


def test_rewriting_the_weights_file_leaves_the_loaded_model_alone(fruit):
    model = read(fruit).model
    fruit.with_suffix(".bin").write_bytes(b"")
    assert constants(model) == constants(plain_read(FRUIT))


@pytest.mark.parametrize("hard_links", [True, False])
def test_onnx_data_opens_behind_a_link_as_in_the_hugging_face_cache(tmp_path, monkeypatch, hard_links):
    def unsupported(*_, **__):
        raise OSError("Invalid cross-device link")

    blobs, snapshot = tmp_path / "blobs", tmp_path / "snapshots" / "main"
    for folder in (blobs, snapshot):
        folder.mkdir(parents=True)
    onnx.save(onnx_model(), blobs / "m.onnx", save_as_external_data=True, location="m.onnx_data")
    wanted = constants(plain_read(blobs / "m.onnx"))
    for number, name in enumerate(["m.onnx", "m.onnx_data"]):
        (blobs / name).rename(blobs / str(number))
        (snapshot / name).symlink_to(f"../../blobs/{number}")
    if not hard_links:
        monkeypatch.setattr("os.link", unsupported)
    for mmap in (False, True):
        assert constants(read(snapshot, mmap=mmap).model) == wanted
    assert sorted(file.name for file in blobs.iterdir()) == ["0", "1"]


def test_onnx_data_outside_the_models_folder_is_refused(tmp_path):
    model = onnx_model()
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, location="data")
    for entry in (entry for tensor in model.graph.initializer for entry in tensor.external_data):
        entry.value = entry.value.replace("data", "../data")
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "m.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(LoadError, match="outside"):
        read(tmp_path / "inner" / "m.onnx")


def test_onnx_external_data_is_read_into_memory_and_named_when_bad(tmp_path):
    path, data = tmp_path / "model.onnx", tmp_path / "model.data"
    onnx.save(onnx_model(), path, save_as_external_data=True, location=data.name)
    model = read(path).model
    before = constants(model)
    data.write_bytes(bytes(100))
    assert constants(model) == before
    assert "'model.data' is truncated" in load_error(path)
    data.write_bytes(LFS)
    assert "'model.data' is a Git LFS pointer" in load_error(path)
    data.unlink()
    assert "'model.data' is missing" in load_error(path)


def test_a_custom_onnx_operator_opens_with_its_extension(tmp_path):
    onnx.save(onnx_model("Plus", "my"), path := tmp_path / "model.onnx")
    assert re.search(r"my\.Plus.*extensions=", load_error(path))
    extension = ConversionExtension(
        "Plus", "my", lambda node: ov.opset13.add(node.get_input(0), node.get_input(1)).outputs()
    )
    assert "Add" in [op.get_type_name() for op in read(path, extensions=[extension]).model.get_ops()]


def test_a_bad_extension_is_named(fruit):
    assert "extension 'libabsent.so'" in load_error(fruit, extensions="libabsent.so")


def field(number, content):
    """A protobuf field that holds bytes."""
    size, length = len(content), bytearray()
    while size > 127:
        length.append(size & 127 | 128)
        size >>= 7
    return bytes([number << 3 | 2, *length, size]) + content


def test_a_saved_model_opens_by_its_folder_or_its_file(shared, tmp_path):
    frozen = shared / "opens" / "samplenet.pb"
    meta_graph = field(1, field(4, b"serve")) + field(2, frozen.read_bytes())
    (tmp_path / "saved_model.pb").write_bytes(b"\x08\x01" + field(2, meta_graph))
    assert constants(read(tmp_path).model) == constants(read(frozen).model)
    assert loaded_names(tmp_path / "saved_model.pb") == loaded_names(tmp_path)
    (tmp_path / "saved_model.pb").write_bytes(LFS)
    assert "Git LFS pointer" in load_error(tmp_path)
