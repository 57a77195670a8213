import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from openvino.op.util import Variable, VariableInfo

import graphlab as gl


def named(model):
    for number, output in enumerate(model.outputs):
        output.set_names({f"output_{number}"})
    return gl.load(model)


@pytest.fixture
def s():
    return gl.example()


@pytest.fixture
def build():
    """`build(lambda x: ops.relu(x), x=[2, 3])` is a session. An input is a shape, or (shape, type)."""

    def session(function, **inputs):
        parameters = []
        for name, spec in inputs.items():
            shape, element = spec if isinstance(spec, tuple) else (spec, np.float32)
            parameters.append(ops.parameter(shape, element, name=name))
            parameters[-1].output(0).set_names({name})
        made = function(*parameters)
        outputs = made if isinstance(made, list) else [made]
        return named(ov.Model([ops.result(output) for output in outputs], parameters))

    return session


@pytest.fixture(scope="session")
def infer():
    """Plain OpenVINO in f32, in this process."""
    core = ov.Core()

    def outputs(model, *inputs):
        compiled = core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        return list(compiled(list(inputs)).values())

    return outputs


@pytest.fixture
def accumulator():
    """Gives `x + state`, and keeps twice that as the next state."""
    info = VariableInfo()
    info.data_shape, info.data_type, info.variable_id = ov.PartialShape([2]), ov.Type.f32, "total"
    variable = Variable(info)
    x = ops.parameter([2], np.float32, name="x")
    total = ops.add(x, ops.read_value(ops.constant(np.ones(2, np.float32)), variable), name="sum")
    kept = ops.assign(ops.multiply(total, np.float32(2), name="double"), variable)
    return named(ov.Model([ops.result(total)], [kept], [x]))


@pytest.fixture
def branching():
    """`exp(x)` if `flag`, or else `-x`."""
    x, flag = ops.parameter([3], np.float32, name="x"), ops.parameter([], bool, name="flag")
    branch, inner, results = ops.if_op(flag.output(0)), [], []
    for make, name, attach in (
        (ops.exp, "grow", branch.set_then_body),
        (ops.negative, "flip", branch.set_else_body),
    ):
        inner.append(ops.parameter([3], np.float32))
        results.append(ops.result(make(inner[-1], name=name)))
        attach(ov.Model(results[-1:], inner[-1:]))
    branch.set_input(x.output(0), *inner)
    return named(ov.Model([ops.result(branch.set_output(*results))], [x, flag]))
