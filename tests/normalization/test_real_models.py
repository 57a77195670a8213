from collections import Counter

import numpy as np
import pytest

import graphlab as gl
from benchmarks import models
from graphlab.normalization.input.report import explain
from tests.normalization.laws import (
    MEAN,
    STD,
    assert_close,
    assert_foldable,
    assert_numbers,
    assert_removable,
    infer,
    kinds,
    pixels,
)

FACE = [88, 107, 102], 76.92, None
NORMALIZED = {
    "face-detection-adas-0001.v10-fp16.xml": (FACE, (), {}),
    "face-detection-adas-0001.v11-fp16.xml": (FACE, ("std",), {}),
    "face-detection-adas-0001.v11-int8.xml": (FACE, (), {}),
    "landmarks-regression-retail-0009.v11-fp32.xml": (
        ([103.53, 89.09, 93.14], [523.2, 413.1, 427.4], None),
        ("std",),
        {"batch": 7},
    ),
    "person-reidentification-retail-0288.v11-fp16.xml": (
        (MEAN, STD, (2, 1, 0)),
        (),
        {"instance": 2, "group": 12, "batch": 1},
    ),
}


@pytest.mark.parametrize("name", NORMALIZED)
def test_a_published_model_has_its_true_numbers_and_survives_removal_and_folding(shared, name):
    numbers, moved, inner = NORMALIZED[name]
    s = gl.load(shared / "opens" / name)
    assert Counter(kinds(s)) == {"input": 1, **inner}
    assert_numbers(s.normalizations[0], *numbers, tolerance=1e-3)
    assert s.normalizations[0].exact == ("int8" not in name and "v10-fp16" not in name)
    if "face" in name:
        # The last operator sorts boxes by scores that are almost equal on noise.
        s.cut(outputs=s.find(type="DetectionOutput")[0].inputs)
    x = pixels(*s.inputs[0].shape)
    assert_removable(s, x, 1e-3)
    assert assert_foldable(s, x, 1e-3).moved == moved


def test_the_group_norms_of_a_published_model_are_fused(shared):
    s = gl.load(shared / "opens" / "person-reidentification-retail-0288.v11-fp16.xml")
    x = pixels(*s.inputs[0].shape)
    expected = infer(s, x)
    s.fuse_normalization()
    assert len(s.find(type="GroupNormalization")) == 12
    assert_close(infer(s, x), expected, 1e-3)


def test_group_norms_are_found_in_an_int8_model(shared):
    s = gl.load(shared / "more" / "person-reidentification-retail-0287.v11-int8.xml")
    assert Counter(kinds(s)) == {"input": 1, "instance": 2, "group": 12, "batch": 1}
    assert "incomplete" not in str(explain(s._graph, s._normalizations))


def test_the_other_published_models_have_no_normalization(shared):
    files = [file for file in (shared / "opens").iterdir() if file.suffix not in (".bin", ".pdiparams")]
    others = [gl.load(file) for file in files if file.name not in NORMALIZED]
    assert [(s.normalizations, s.declared_normalization) for s in others] == [([], None)] * 8


def test_the_converters_flags_are_reported_where_they_differ_from_the_graph(shared):
    s = gl.load(shared / "opens" / "landmarks-regression-retail-0009.v11-fp32.xml")
    declared = s.declared_normalization
    assert (declared.source, declared.formula) == ("conversion_parameters", "x[2, 1, 0] / 255")


@pytest.mark.network
@pytest.mark.parametrize(
    ("name", "kind", "count", "size"),
    [("vit", "layer", 25, 3), ("bert", "layer", 25, 3), ("smollm", "rms", 61, 7)],
)
def test_a_transformer_has_its_inner_normalizations_and_nothing_else(name, kind, count, size):
    found = gl.load(models.path(name), mmap=True).normalizations
    assert [(each.kind, len(each), each.frozen) for each in found] == [(kind, size, False)] * count


@pytest.mark.network
def test_resnet_50_survives_removal_and_folding():
    s, x = gl.load(models.path("resnet50"), mmap=True), pixels(1, 3, 224, 224)
    assert kinds(s) == ["input"]
    assert_numbers(assert_removable(s, x), MEAN, STD, tolerance=1e-3)
    assert assert_foldable(s, x).moved == ("std",)
    assert s.inputs[0].dtype == np.float32
