"""schemas.json against the installed OpenVINO, which may be older or newer than the file."""

import json

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.opset import schema
from scripts import generate_op_schemas as generator
from tests.edits.laws import close, edited, infer, noise, refused

STORED = json.loads(schema.SCHEMA_FILE.read_bytes())
needs_headers = pytest.mark.skipif(not generator.HEADERS.is_dir(), reason="this OpenVINO has no C++ headers")


def by_version(entries):
    return {f"opset{entry['opsets'][0]}.{entry['type']}": entry for entry in entries}


@pytest.fixture
def entries(tmp_path, monkeypatch):
    """Call it with a function that changes a copy of the file's entries."""

    def use(change):
        changed = by_version(json.loads(json.dumps(STORED["operators"])))
        change(changed)
        (tmp_path / "schemas.json").write_text(json.dumps({"operators": list(changed.values())}))
        monkeypatch.setattr(schema, "SCHEMA_FILE", tmp_path / "schemas.json")
        schema._registry.cache_clear()

    yield use
    schema._registry.cache_clear()


def clamped():
    x = ops.parameter([1, 4], np.float32, name="x")
    return ov.Model([ops.clamp(ops.relu(x, name="relu"), -0.25, 0.5, name="clamp")], [x])


@needs_headers
@pytest.mark.skipif(generator.release() != STORED["openvino"], reason="the file is from another OpenVINO")
def test_the_file_is_what_the_script_generates():
    generated = json.loads(json.dumps(generator.generate()))
    assert by_version(generated) == by_version(STORED["operators"]), "Run scripts/generate_op_schemas.py"


@needs_headers
def test_the_versions_that_are_both_installed_and_in_the_file_are_offered():
    installed = {f"opset{numbers[0]}.{op_type}" for (op_type, _), numbers in generator.opsets().items()}
    offered = {each.qualified_name for op_type in schema.types() for each in schema.versions(op_type)}
    assert offered == installed & by_version(STORED["operators"]).keys() and len(schema.types()) > 190


def test_what_the_installed_openvino_lacks_is_not_offered(entries):
    def add_newer(found):
        found["type"] = found["opset1.Relu"] | {"type": "Sparkle"}
        found["opset"] = found["opset1.Relu"] | {"opsets": [99]}
        found["version"] = found["opset1.Relu"] | {"opsets": [16]}
        found["opset1.Clamp"]["attributes"].append({"name": "soft", "kind": "bool", "default": False})

    entries(add_newer)
    assert "Sparkle" not in schema.types()
    assert [each.qualified_name for each in schema.versions("Relu")] == ["opset1.Relu"]
    s = gl.load(clamped())
    refused(s, lambda s: s.replace("relu", "Sparkle"), "no operator named 'Sparkle'")
    refused(s, lambda s: s.set_attrs("clamp", soft=True), "no attribute 'soft'")


@pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")
def test_an_operator_that_is_newer_than_the_file_is_shown_rewired_and_exported(entries, tmp_path):
    entries(lambda found: found.pop("opset1.Clamp"))
    s, _ = edited(clamped(), lambda s: s.remove("relu"))
    assert s["clamp"].attrs == {"min": -0.25, "max": 0.5}
    refused(s, lambda s: s.set_attrs("clamp", max=1), "opset1.Clamp is an extension, or is newer than")
    s.reshape([2, 3, 4])
    s.draw(tmp_path / "graph.svg")
    assert "Clamp" in (tmp_path / "graph.svg").read_text()
    s.export(tmp_path / "model.xml")
    x = noise(2, 3, 4)
    close(infer(ov.Core().read_model(tmp_path / "model.xml"), x)[0], x.clip(-0.25, 0.5))


def test_an_attribute_that_is_newer_than_the_file_keeps_its_value(entries):
    def hide_min(found):
        found["opset1.Clamp"]["attributes"] = [{"name": "max", "kind": "float"}]

    entries(hide_min)
    s = gl.load(clamped())
    s.remove("relu")
    s.set_attrs("clamp", max=1)
    close(infer(s.to_openvino(), np.float32([[-2, 0, 0.75, 2]]))[0], [[-0.25, 0, 0.75, 1]])
