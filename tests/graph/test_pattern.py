import numpy as np
import openvino as ov
import openvino.opset1 as opset1
import openvino.opset13 as ops
import pytest

import graphlab as gl

f32 = np.float32


def session(build, *shapes):
    inputs = [
        ops.parameter(shape, f32, name=name) for name, shape in zip("xy", shapes or [[1, 4]], strict=False)
    ]
    return gl.load(ov.Model([each.output(0) for each in build(*inputs)], inputs))


def ends(matches):
    return sorted(match.nodes[-1].name for match in matches)


def test_wiring_tells_a_silu_from_a_gate_in_either_order_of_operands():
    s = session(
        lambda x: [
            ops.multiply(x, ops.sigmoid(x, name="s1"), name="silu"),
            ops.multiply(ops.sigmoid(x), x, name="swapped"),
            ops.multiply(x, ops.sigmoid(ops.abs(x), name="s2"), name="gate"),
        ]
    )
    assert ends(s.match(lambda x: x * ops.sigmoid(x))) == ["silu", "swapped"]
    assert ends(s.match(s.subgraph(["s1", "silu"]))) == ["silu", "swapped"]
    assert ends(s.match(s.subgraph(["s2", "gate"]))) == ["gate"]
    assert len(s.match(lambda x, y: x * ops.sigmoid(y))) == 3


def test_the_order_of_commutative_operands_is_chosen_again_when_a_later_node_needs_it():
    s = session(lambda x, y: [(x + y) * ops.relu(ops.abs(y))], [4], [4])
    (match,) = s.match(lambda a, b: (a + b) * ops.relu(ops.abs(a)))
    assert [tensor.name for tensor in match.inputs] == ["y", "x"]
    assert session(lambda x: [ops.relu(x) - x]).match(lambda x: x - ops.relu(x)) == []


def test_numbers_agree_as_far_as_their_stored_type_can_tell():
    def half(value):
        return ops.convert(ops.constant(np.full((1, 1), value, np.float16)), "f32")

    constants = {"f32": f32(1e-5), "f16": half(1e-5), "near": f32(1.001e-5), "other": half(1e-6)}
    s = session(lambda x: [ops.add(x, value, name=name) for name, value in constants.items()])
    assert ends(s.match(lambda x: x + 1e-5)) == ["f16", "f32"]
    assert ends(s.match(s["f32"])) == ["f16", "f32"]


def test_attributes_must_agree_whatever_the_version_and_the_sign_of_an_axis():
    s = session(
        lambda x: [
            opset1.softmax(x, 1, name="old"),
            ops.softmax(x, 0, name="first"),
            ops.reduce_mean(x, [1], True, name="mean"),
            ops.reduce_mean(x, [0], True),
            ops.reduce_mean(x, [1], False),
        ]
    )
    assert ends(s.match(lambda x: ops.softmax(x, -1))) == ["old"]
    assert ends(s.match(lambda x: ops.reduce_mean(x, [-1], True))) == ends(s.match(s["mean"])) == ["mean"]


def test_an_optional_input_at_its_default_is_the_same_as_none():
    s = session(lambda x: [ops.swish(x, name="one"), ops.swish(x, f32(2))])
    s.add("Swish", "x", name="none")
    assert ends(s.match(lambda x: ops.swish(x))) == ends(s.match(s["none"])) == ["none", "one"]


def test_an_example_leaves_weights_and_sizes_free():
    def layer(x, width, name):
        product = ops.matmul(x, np.ones((4, width), f32), False, False, name=f"{name}_product")
        return ops.reshape(ops.add(product, np.full(width, width, f32)), [width, 1], False, name=name)

    s = session(lambda x: [layer(x, 1, "a"), layer(x, 6, "b")])
    matches = s.match(s.subgraph(["a_product", s["a"].inputs[0], "a"]))
    assert sorted([tensor.shape for tensor in each.weights] for each in matches) == [
        [(4, 1), (1,)],
        [(4, 6), (6,)],
    ]


def test_matches_do_not_overlap_and_include_the_example():
    def chain(x):
        for number in range(5):
            x = ops.relu(x, name=f"r{number}")
        return [x]

    s = session(chain)
    assert ends(s.match(lambda x: ops.relu(ops.relu(x)))) == ["r1", "r3"]
    assert ends(s.match(s.subgraph(["r1", "r2"]))) == ["r2", "r4"]


def test_branches_that_share_only_an_input_are_one_pattern():
    s = session(lambda x, y: [ops.sin(x, name="sin"), ops.cos(x, name="cos"), ops.sin(y)], [4], [4])
    (match,) = s.match(lambda x: (ops.cos(x), ops.sin(x)))
    assert [tensor.node.name for tensor in match.outputs] == ["cos", "sin"]


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        (lambda x, y: ops.relu(x), "does not use its parameter 'y'"),
        (lambda x: x, "must return operators"),
        (lambda x: 3, "must return OpenVINO nodes"),
        (lambda x, y: (ops.relu(x), ops.relu(y)), "not connected"),
    ],
)
def test_a_function_that_is_no_pattern_is_refused(pattern, reason):
    with pytest.raises(gl.NotFoundError, match=reason):
        session(lambda x: [ops.relu(x)]).match(pattern)
