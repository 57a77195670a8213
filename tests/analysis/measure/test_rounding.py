"""A quantized model gets other threads only if they change no bit before it rounds."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

from graphlab.analysis.measure.rounding import rounds_alike
from graphlab.runtime.worker.job import Settings

SHAPE = [1, 16, 24, 24]

SUMS = {
    "relu": ops.relu,
    "mean": lambda x: x - ops.reduce_mean(x, [1, 2, 3], True),
    "mvn": lambda x: ops.mvn(x, np.int64([1, 2, 3]), True, 1e-5, "inside_sqrt"),
    "norm": lambda x: ops.normalize_l2(x, np.int64([1, 2, 3]), 1e-5, "add"),
}


@pytest.mark.parametrize("kind", SUMS)
def test_the_answer_is_that_of_plain_openvino_before_the_quantizer(build, kind):
    x = ops.parameter(SHAPE, np.float32)
    model, random = ov.Model([SUMS[kind](x)], [x]), np.random.default_rng(0)
    f32 = {"INFERENCE_PRECISION_HINT": "f32"}
    one, usual = (
        ov.Core().compile_model(model, "CPU", f32 | more) for more in ({"INFERENCE_NUM_THREADS": 1}, {})
    )
    alike = all(
        np.array_equal(one(x)[0], usual(x)[0]) for x in random.standard_normal((20, *SHAPE), np.float32)
    )
    # Two levels hide any difference in the outputs, and so do inputs of zero.
    s = build(lambda x: ops.fake_quantize(SUMS[kind](x), *map(np.float32, (90, 99, 0, 1)), 2), x=SHAPE)
    feed = {"x": np.zeros(SHAPE, np.float32)}
    assert rounds_alike(s._runtime, feed, Settings(), Settings(threads=1)) == alike
