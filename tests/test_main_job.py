"""The main job in Python. `scripts/test-openvino` runs it on each release of OpenVINO that CI checks."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops

import graphlab as gl
from graphlab.examples import MODEL
from tests.edits.laws import close, infer


def by_hand(source, name):
    """A Gelu in place of one node, in plain OpenVINO, with the normalization left in."""
    model = ov.Core().read_model(source)
    old = next(op for op in model.get_ops() if op.get_friendly_name() == name)
    old.output(0).replace(ops.gelu(old.input_value(0), "ERF").output(0))
    return model


def check_job(source, pixels, folder):
    s = gl.load(source)
    assert "application/vnd.jupyter.widget-view+json" in str(s._repr_mimebundle_())
    assert (s.normalizations[0].kind, s.normalizations[0].frozen) == ("input", True)
    normalization = s.remove_normalization()
    assert s.compare().equal

    gelu = s.replace(s.find(type="Relu")[2], "Gelu", approximation_mode="erf")
    assert s.compare().first_divergence == gelu
    s.save(folder / "work.graphlab")
    gl.load(folder / "work.graphlab").export(folder / "edited.xml")

    [got] = infer(folder / "edited.xml", normalization.apply(pixels))
    close(got, infer(by_hand(source, gelu.name), pixels)[0], 2e-3)
    assert not np.allclose(got, infer(source, pixels)[0], atol=1e-4)


def test_the_main_job_on_the_bundled_model(tmp_path):
    check_job(MODEL, gl.example_data(16)[0], tmp_path)


def test_the_main_job_on_a_real_model(shared, tmp_path):
    pixels = np.random.default_rng(0).uniform(0, 255, (1, 3, 256, 128)).astype(np.float32)
    check_job(shared / "opens" / "person-reidentification-retail-0288.v11-fp16.xml", pixels, tmp_path)
