"""An infinite attribute keeps its meaning in every file. OpenVINO 2025.4 would read it as 0."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.edits.laws import edited, infer

X = np.float32([-3e38, -2, 7, 3e38])
LARGEST = float(np.finfo(np.float64).max)


def clamped(low, high, with_weights=False):
    x = ops.parameter([4], np.float32, name="x")
    y = ops.clamp(x, low, high, name="clamp")
    return ov.Model([y * np.float32([1]) if with_weights else y], [x])


@pytest.mark.parametrize(("low", "high"), [(5, np.inf), (-np.inf, -1), (-np.inf, np.inf)])
def test_an_edit_is_run_saved_and_exported(low, high):
    s, exported = edited(clamped(0, 1), lambda s: s.set_attrs("clamp", min=low, max=high))
    assert s.run(X).popitem()[1].tolist() == infer(exported, X)[0].tolist() == X.clip(low, high).tolist()


@pytest.mark.parametrize("with_weights", [True, False])
def test_a_file_is_loaded_with_its_own_values(tmp_path, with_weights):
    ov.save_model(clamped(-LARGEST, np.inf, with_weights), tmp_path / "model.xml")
    assert gl.load(tmp_path / "model.xml")["clamp"].attrs == {"min": -LARGEST, "max": np.inf}


def test_a_name_or_metadata_that_looks_like_the_attribute_stays(tmp_path):
    model = clamped(0, np.inf)
    model.set_rt_info("inf", "max")
    s = gl.load(model)
    s.rename("clamp", "inf")
    s.export(tmp_path / "model.xml")
    again = gl.load(tmp_path / "model.xml")
    assert again["inf"].attrs == {"min": 0, "max": np.inf}
    assert again.to_openvino().get_rt_info("max").astype(str) == "inf"
