import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.analysis.measure import statistics as module


def inner(s, name, x, infer):
    model = s.to_openvino()
    model.add_outputs(next(op for op in model.get_ops() if op.get_friendly_name() == name).output(0))
    return infer(model, x)[-1].astype(np.float64)


@pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")
def test_rows_equal_numpy_over_all_samples(s, data, infer, monkeypatch):
    images = data[0]
    expected = {name: inner(s, name, images, infer) for name in ("conv1", "relu3", "dense")}
    # A static batch that the samples do not fill, several passes, and an iterator.
    s.reshape({"image": [8, 3, 32, 32]})
    monkeypatch.setattr(module, "_GROUP_BYTES", 2 << 20)
    statistics = s.statistics(iter([images[:30], images[30:]]))
    for name, values in expected.items():
        row = statistics[name]
        found = row.min, row.max, row.mean, row.std, row.zeros
        wanted = values.min(), values.max(), values.mean(), values.std(), (values == 0).sum()
        assert found == pytest.approx(wanted, 1e-4)
        assert (row.size, row.nans) == (values.size, 0)
    assert (statistics.samples, statistics.first_nan, statistics.overflow) == (44, None, [])


def test_the_first_nan_and_fp16_overflow_are_found(build):
    def network(x):
        large = ops.multiply(x, np.float32(-1e5), name="large")
        return ops.tanh(ops.sqrt(ops.tanh(large, name="small"), name="root"), name="end")

    s = build(network, x=[-1, 2])
    statistics = s.statistics(np.array([[-0.5, -0.1], [1, 0]], np.float32))
    assert (statistics.first_nan, statistics.overflow) == (s["root"], [s["large"]])
    assert (statistics["root"].nans, statistics["root"].max) == (1, pytest.approx(1))
    assert "NaN first appears at 'root'" in repr(statistics)


def test_guesses_come_first(s, folder, quantized):
    assert s.statistics().verdict.startswith("The inputs are seeded random values.")
    assert s.statistics(folder).verdict.startswith("The images were read as BGR")
    assert "quantization steps" in quantized[0].statistics(quantized[1]).verdict.split(". ")[0]


def test_a_histogram_counts_the_real_values(data, infer):
    s = gl.example()
    values = inner(s, "dense", data[0], infer)
    counts, edges, _ = module.histogram(s._runtime, ("dense", 0), iter([data[0][:9], data[0][9:]]), 8)
    assert counts.tolist() == np.histogram(values, 8)[0].tolist()
    assert edges[[0, -1]] == pytest.approx([values.min(), values.max()], 1e-5)


def test_an_infinity_is_reported_and_is_no_fp16_overflow():
    x = ops.parameter([-1, 2], np.float32)
    statistics = gl.load(ov.Model([ops.log(x, name="log")], [x])).statistics(np.float32([[0, 1]]))
    assert statistics.overflow == []
    assert statistics.verdict.endswith("Some values of 'log' are infinite even in FP32.")
