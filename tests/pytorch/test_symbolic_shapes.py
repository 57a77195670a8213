import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
import torch

import graphlab as gl


def scaled(size, *steps):
    value = ops.convert(size, "f32")
    for step, *operands in steps:
        value = step(value, *np.float32(operands))
    return ops.convert(value, "i64")


FOLLOWED = {
    "integers": lambda n: ops.floor(ops.divide(ops.add(ops.multiply(n, 3), 1), 2)),
    "remainder": lambda n: ops.maximum(ops.floor_mod(ops.negative(n), 4), 1),
    "choice": lambda n: ops.select(ops.greater(n, 6), ops.subtract(n, 6), ops.subtract(20, n)),
    "halved": lambda n: scaled(n, (ops.multiply, 1.5), (ops.floor,)),
    "rounded up": lambda n: scaled(n, (ops.divide, 3), (ops.ceiling,)),
}
INEXACT = {
    "seven tenths": lambda n: scaled(n, (ops.multiply, 0.7)),
}


@pytest.mark.parametrize("name", [*FOLLOWED, *INEXACT])
def test_a_shape_computed_from_sizes_is_openvinos(name, judge):
    x = ops.parameter([-1], np.float32)
    shape = {**FOLLOWED, **INEXACT}[name](ops.shape_of(x))
    s = gl.load(ov.Model([ops.broadcast(ops.reduce_sum(x, 0), shape)], [x]))
    module = s.to_torch()
    for length in (2, 6, 7, 10):
        judge.agree(s, module, np.ones(length, "f"))
    if name in FOLLOWED:
        # Tensors on this device have no values, so the shape cannot have gone through one.
        assert module(torch.ones(7, device="meta")).shape == module(torch.ones(7)).shape
