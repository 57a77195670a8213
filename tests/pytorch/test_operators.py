import numpy as np
import openvino as ov
import pytest
import torch
from openvino.utils.node_factory import NodeFactory

from graphlab.graph.graph import Graph
from graphlab.pytorch.to_torch.module import to_torch
from tests.pytorch.operator_cases import CASES, Fed, f32
from tests.releases import skip_if_divide_truncates


def build(operator, operands, attrs, dynamic):
    name, version = operator.split()
    nodes = [
        ov.opset13.parameter([-1] * o.array.ndim if dynamic and port == 0 else o.array.shape, o.array.dtype)
        if isinstance(o, Fed)
        else ov.opset13.constant(np.asarray(o))
        for port, o in enumerate(operands)
    ]
    op = NodeFactory(f"opset{version}").create(name, [node.output(0) for node in nodes], dict(attrs))
    return ov.Model(op.outputs(), [node for node in nodes if node.get_type_name() == "Parameter"])


@pytest.mark.parametrize(("operator", "operands", "attrs"), CASES)
def test_an_operator_gives_what_openvino_gives(operator, operands, attrs, judge):
    skip_if_divide_truncates(operator)
    inputs = [operand.array for operand in operands if isinstance(operand, Fed)]
    expected = judge.openvino(build(operator, operands, attrs, dynamic=False), *inputs)
    for dynamic in (False, True):
        module = to_torch(Graph(build(operator, operands, attrs, dynamic)))
        judge.close(judge.pytorch(module, *inputs), expected)
    doubled = judge.pytorch(module.double(), *(x.astype(float) if x.dtype.kind == "f" else x for x in inputs))
    judge.close(doubled, [y.astype(float) if y.dtype.kind == "f" else y for y in expected])


def test_random_numbers_come_from_pytorchs_generator_and_keep_to_their_range():
    ops = ov.opset13
    shape = ops.parameter([1], np.int64)
    module = to_torch(Graph(ov.Model([ops.random_uniform(shape, f32(2), f32(3), "f32")], [shape])))
    first = module(torch.tensor([500]))
    torch.manual_seed(0)
    assert torch.equal(module(torch.tensor([500])), first)
    assert 2 <= first.min() < 2.1 and 2.9 < first.max() < 3
