"""A new batch size is followed through Ifs, loops, state and extensions, as it is through other nodes."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.edits.laws import close, edited, infer, noise, refused
from tests.edits.sample_models import batch_of, constant, model, named, parameter
from tests.formats.test_ir import Sparkle

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")


def like(node):
    return ops.parameter(node.output(0).get_partial_shape(), np.float32)


def in_if(x, then, otherwise=None, condition=None):
    inner = like(x), like(x)
    results = ops.result(then(inner[0])), ops.result((otherwise or then)(inner[1]))
    if condition is None:
        condition = ops.less(
            ops.reduce_max(x, list(range(len(x.output(0).get_partial_shape())))), np.float32(99)
        )
    branch = ops.if_op(condition.output(0))
    branch.set_then_body(ov.Model([results[0]], [inner[0]]))
    branch.set_else_body(ov.Model([results[1]], [inner[1]]))
    branch.set_input(x.output(0), *inner)
    return branch.set_output(*results).get_node()


def in_loop(x, body):
    inner = like(x)
    results = [ops.result(body(inner)), ops.result(ops.constant([True]))]
    loop = ops.loop(ops.constant([1]), ops.constant([True]))
    loop.set_function(ov.Model(results, [inner]))
    loop.set_special_body_ports([-1, 1])
    loop.set_invariant_input(inner, x.output(0))
    return loop.get_iter_value(results[0].output(0), -1).get_node()


def in_iterator(x, body):
    shape = x.output(0).get_partial_shape()
    inner = ops.parameter([shape[0], ov.Dimension(1), *list(shape)[2:]], np.float32)
    result, loop = ops.result(body(inner)), ov.op.tensor_iterator()
    loop.set_function(ov.Model([result], [inner]))
    loop.set_sliced_input(inner, x.output(0), 0, 1, 1, -1, 1)
    return loop.get_iter_value(result.output(0), -1).get_node()


def nested(x, body):
    return in_loop(x, lambda inner: in_if(inner, body))


def flattening(target):
    return lambda x: ops.softmax(
        named(ops.reshape(x, constant(target, "target", np.int64), False), "flat"), 1
    )


def built(make, shape=(1, 2, 3)):
    x = parameter(list(shape))
    return model({"y": make(x)}, [x])


def assert_samples_stay_apart(source, batch):
    shape = list(source.input(0).shape)[1:]
    _, result = edited(source, lambda s: s.reshape([batch, *shape]))
    x = noise(3, *shape)
    close(infer(result, x)[0], np.concatenate([infer(source, sample[None])[0] for sample in x]))


AROUND = pytest.mark.parametrize("around", [in_if, in_loop, in_iterator, nested])
BATCH = pytest.mark.parametrize("batch", [3, None])


@AROUND
@BATCH
def test_a_reshape_after_control_flow_is_repaired(around, batch):
    assert_samples_stay_apart(built(lambda x: flattening([1, -1])(around(x, ops.abs))), batch)


@AROUND
@BATCH
@pytest.mark.parametrize("target", [[1, -1], [1, 6]])
def test_a_reshape_inside_control_flow_is_repaired(around, batch, target):
    shape = (1, 2, 6) if around is in_iterator else (1, 2, 3)
    assert_samples_stay_apart(built(lambda x: around(x, flattening(target)), shape), batch)


@AROUND
@BATCH
def test_a_batch_that_is_merged_inside_control_flow_is_reported(around, batch):
    source = built(lambda x: around(x, lambda inner: named(ops.reshape(inner, [-1], False), "merge")))
    refused(
        gl.load(source), lambda s: s.reshape([batch, 2, 3]), "'merge(_1)?' reshapes to .-1., which merges"
    )


@pytest.mark.parametrize("around", [in_if, in_loop, nested])
def test_a_batch_that_enters_control_flow_merged_is_reported(around):
    def make(x):
        merged = named(ops.reshape(x, [-1], False), "merge")
        return ops.reshape(around(merged, lambda inner: ops.softmax(inner, 0)), [1, -1], False)

    refused(gl.load(built(make)), lambda s: s.reshape([3, 2, 3]), "'merge' .* computes across it")


@BATCH
def test_the_stacked_output_of_a_loop_keeps_its_batch(batch):
    def make(x):
        loop = in_iterator(x, ops.abs)
        every = loop.get_concatenated_slices(loop.get_function().output(0), 0, 1, 1, -1, 1)
        return ops.concat([flattening([1, -1])(every), ops.squeeze(loop.output(0), [1])], 1)

    assert_samples_stay_apart(built(make), batch)


def test_only_the_branch_that_the_new_batch_takes_is_followed():
    def make(x):
        single = ops.equal(batch_of(x), np.array([1]))
        first = lambda inner: ops.gather(inner, [0], 0)  # noqa: E731
        return flattening([1, -1])(in_if(x, first, ops.relu, single))

    _, result = edited(built(make), lambda s: s.reshape([3, 2, 3]))
    x = np.exp(np.maximum(noise(3, 2, 3), 0)).reshape(3, 6)
    close(infer(result, noise(3, 2, 3))[0], x / x.sum(1, keepdims=True))


@BATCH
def test_a_reshape_after_a_squeeze_of_the_batch_is_reported(batch):
    source = built(lambda x: flattening([1, -1])(ov.opset15.squeeze(x)))
    refused(gl.load(source), lambda s: s.reshape([batch, 2, 3]), "'flat' reshapes to")


@BATCH
def test_a_reshape_after_an_extension_is_repaired(batch):
    s = gl.load(built(lambda x: flattening([1, -1])(Sparkle([x]))))
    s.reshape([batch, 2, 3])
    assert s.outputs[0].shape == (batch, 6)
    s.undo()
    assert s.outputs[0].shape == (1, 6) and s.to_openvino().output(0).shape == ov.Shape([1, 6])


def test_a_reshape_after_a_state_that_starts_from_the_input_is_repaired():
    x = parameter([1, 2, 3])
    total = ops.add(ov.opset3.read_value(x, "total"), x)
    s = gl.load(model({"y": flattening([1, -1])(total)}, [x], [ov.opset3.assign(total, "total")]))
    s.reshape([3, 2, 3])
    assert s.outputs[0].shape == (3, 6)
