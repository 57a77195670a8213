import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from PIL import Image

import graphlab as gl
from graphlab.analysis.measure import quick_batches, streams


@pytest.fixture(scope="session")
def data():
    return gl.example_data(44)


@pytest.fixture
def small_groups(monkeypatch):
    monkeypatch.setattr(streams, "_CORES_PER_STREAM", 1)
    monkeypatch.setattr(quick_batches, "_MAX_BATCHES", 4)


@pytest.fixture
def exported(tmp_path, infer):
    """The first output of the exported file in plain OpenVINO."""

    def output(s, inputs):
        s.export(tmp_path / "exported.xml")
        return infer(ov.Core().read_model(tmp_path / "exported.xml", config={"ENABLE_MMAP": False}), inputs)[
            0
        ]

    return output


@pytest.fixture(scope="session")
def sqnr():
    def decibels(reference, output):
        reference = reference.astype(np.float64)
        with np.errstate(divide="ignore"):
            return 10 * np.log10(np.square(reference).sum() / np.square(reference - output).sum())

    return decibels


@pytest.fixture
def folder(tmp_path, data):
    """The first 16 samples, in a subfolder for each class."""
    for number, (image, label) in enumerate(zip(data[0][:16], data[1], strict=False)):
        (tmp_path / "fruit" / f"class{label}").mkdir(parents=True, exist_ok=True)
        pixels = image[::-1].transpose(1, 2, 0).astype(np.uint8)
        Image.fromarray(pixels).save(tmp_path / "fruit" / f"class{label}" / f"{number:02}.png")
    return tmp_path / "fruit"


@pytest.fixture
def quantized(build):
    """Three INT8 convolutions, and inputs for them."""
    random = np.random.default_rng(0)

    def fake(x, end, levels=256):
        return ops.fake_quantize(x, *map(np.float32, (-end, end, -end, end)), levels)

    def network(x):
        for number in range(3):
            weights = fake(ops.constant(random.normal(0, 0.15, (8, 8, 3, 3)).astype(np.float32)), 0.5, 255)
            x = ops.convolution(fake(x, 4), weights, [1, 1], [1, 1], [1, 1], [1, 1], name=f"conv{number}")
            x = ops.relu(x, name=f"relu{number}")
        return x

    return build(network, x=[-1, 8, 6, 6]), random.standard_normal((6, 8, 6, 6), np.float32)
