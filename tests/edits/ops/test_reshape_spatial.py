import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.edits.laws import close, edited, infer, noise, refused


def reshapes(shape, *patterns):
    x = last = ops.parameter([size or -1 for size in shape], np.float32, name="x")
    for number, pattern in enumerate(patterns):
        target = ops.constant(np.array(pattern), name=f"target{number}")
        last = ops.softmax(ops.reshape(last, target, 0 in pattern, name=f"view{number}"), -1)
    return ov.Model([last], [x])


@pytest.mark.parametrize(
    ("old", "patterns", "new", "wanted"),
    [
        ([1, 3, 8, 8], [[1, 3, 64]], [1, 3, 4, 6], [[1, 3, 24]]),
        ([1, 3, 8, 8], [[1, 3, 64]], [2, 3, 4, 6], [[2, 3, 24]]),
        ([1, 3, 8, 8], [[1, 3, 64]], [1, 3, None, None], [[1, 3, 24]]),
        ([None, 3, 8, 8], [[-1, 3, 64]], [None, 3, 4, 6], [[1, 3, 24]]),
        ([1, 3, 8, 8], [[1, -1, 64]], [1, 3, 16, 16], [[1, 3, 256]]),
        ([1, 8, 8, 12], [[1, 192, 4]], [1, 5, 7, 12], [[1, 105, 4]]),
        ([1, 6, 8, 8], [[1, 2, 3, 8, 8]], [1, 6, 4, 6], [[1, 2, 3, 4, 6]]),
        ([1, 8, 8, 8], [[0, 2, -1], [1, 8, 8, 8]], [1, 8, 8, 6], [[1, 2, 192], [1, 8, 8, 6]]),
        ([1, 3, 4, 8], [[1, 3, 32], [1, 3, 4, 8]], [1, 3, 8, 6], [[1, 3, 48], [1, 3, 8, 6]]),
    ],
)
def test_a_reshape_follows_the_image_size(old, patterns, new, wanted):
    _, result = edited(reshapes(old, *patterns), lambda s: s.reshape({"x": new}))
    values = noise(*(size or default for size, default in zip(new, [1, 3, 4, 6], strict=True)))
    close(infer(result, values)[0], infer(reshapes(values.shape, *wanted), values)[0])


@pytest.mark.parametrize("pattern", [[1, 3, 4, 2, 4, 2], [1, 3, -1, 2, 4, 2], [1, 12, 16]])
def test_a_reshape_that_splits_a_changed_axis_is_named(pattern):
    s = gl.load(reshapes([1, 3, 8, 8], pattern))
    refused(s, lambda s: s.reshape({"x": [1, 3, 16, 16]}), "'view0' reshapes to .* which axis follows")


def test_a_turned_image_is_not_split_into_its_old_size():
    s = gl.load(reshapes([1, 3, 4, 8], [1, 3, -1], [1, 3, 4, 8]))
    refused(s, lambda s: s.reshape({"x": [1, 3, 8, 4]}), "'view1' reshapes to")


def test_a_transaction_can_still_set_a_repaired_target_by_its_name():
    def edit(s):
        with s.transaction():
            s.reshape({"x": [1, 3, 16, 16]})
            s.set_value("target0", [1, 12, 64])

    assert edited(reshapes([1, 3, 8, 8], [1, 3, 64]), edit)[0].outputs[0].shape == (1, 12, 64)
