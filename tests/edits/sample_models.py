"""Small models, each with a feature that makes editing hard."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops
from openvino.op.util import Variable, VariableInfo

from tests.edits.laws import noise


def named(node, name):
    node.set_friendly_name(name)
    return node


def parameter(shape, name="x", dtype=np.float32):
    node = ops.parameter(shape, dtype, name=name)
    node.output(0).set_names({name})
    return node


def constant(value, name, dtype=np.float32):
    return ops.constant(np.asarray(value, dtype), name=name)


def model(outputs, inputs, sinks=()):
    """`outputs` maps each name to a node or an output."""
    results = [named(ops.result(node), f"{name}/result") for name, node in outputs.items()]
    for result, name in zip(results, outputs, strict=True):
        result.output(0).set_names({name})
    return ov.Model(results, list(sinks), list(inputs), "specimen")


def conv(x, weights, name):
    return named(ops.convolution(x, constant(weights, f"{name}_w"), [1, 1], [1, 1], [1, 1], [1, 1]), name)


def residual():
    x = parameter([1, 3, 8, 8])
    first = named(ops.relu(conv(x, noise(4, 3, 3, 3), "conv1")), "relu1")
    second = named(ops.relu(conv(first, noise(6, 4, 3, 3, seed=1), "conv2")), "relu2")
    skip = named(ops.add(conv(second, noise(4, 6, 3, 3, seed=2), "conv3"), first), "skip")
    pool = named(ops.reduce_mean(skip, constant([2, 3], "axes", np.int64), True), "pool")
    flat = named(ops.reshape(pool, constant([1, 4], "target", np.int64), False), "flat")
    dense = named(ops.matmul(flat, constant(noise(4, 5, seed=3) / 50, "dense_w"), False, False), "dense")
    return model({"y": named(ops.softmax(dense, 1), "softmax")}, [x])


def forked():
    """A Split's second output, a tensor read twice, a shared constant, two inputs and two outputs."""
    x, flag = parameter([2, 6]), parameter([], "flag", bool)
    split = named(ops.split(named(ops.negative(x), "negate"), constant(1, "axis", np.int64), 2), "split")
    right = named(ops.abs(split.output(1)), "right")
    square = named(ops.multiply(right, right), "square")
    limit = constant(0.5, "limit")
    low = named(ops.maximum(split.output(0), limit), "low")
    high = named(ops.maximum(square, limit), "high")
    return model({"a": named(ops.select(flag, low, high), "choose"), "b": high}, [x, flag])


def stateful():
    x = parameter([1, 2])
    info = VariableInfo()
    info.data_shape, info.data_type, info.variable_id = ov.PartialShape([1, 2]), ov.Type.f32, "total"
    variable = Variable(info)
    before = named(ops.read_value(constant([[0, 0]], "zeros"), variable), "read")
    total = named(ops.add(before, named(ops.relu(x), "relu")), "sum")
    write = named(ops.assign(total, variable), "write")
    return model({"y": named(ops.negative(total), "negate"), "z": named(ops.abs(x), "abs")}, [x], [write])


def branching():
    x, flag = parameter([1, 4]), parameter([], "flag", bool)
    inner = [ops.parameter([1, 4], np.float32, name=f"{side}_in") for side in ("then", "else")]
    doubled = named(ops.multiply(named(ops.relu(inner[0]), "then_relu"), constant(2, "two")), "then_double")
    results = [
        named(ops.result(doubled), "then_out"),
        named(ops.result(named(ops.abs(inner[1]), "else_abs")), "else_out"),
    ]
    branch = named(ops.if_op(flag.output(0)), "branch")
    branch.set_then_body(ov.Model([results[0]], [inner[0]]))
    branch.set_else_body(ov.Model([results[1]], [inner[1]]))
    branch.set_input(named(ops.negative(x), "negate").output(0), *inner)
    return model({"y": named(ops.tanh(branch.set_output(*results)), "tanh")}, [x, flag])


def looping():
    """Three times: `value = relu(value) + 1`."""
    x = parameter([1, 4])
    value = ops.parameter([1, 4], np.float32, name="value")
    step = named(ops.add(named(ops.relu(value), "body_relu"), constant(1, "one")), "body_add")
    results = [named(ops.result(step), "next"), named(ops.result(constant([True], "again", bool)), "go_on")]
    loop = named(ops.loop(constant([3], "trips", np.int64), constant([True], "start", bool)), "loop")
    loop.set_function(ov.Model(results, [value]))
    loop.set_special_body_ports([-1, 1])
    loop.set_merged_input(value, x.output(0), results[0].output(0))
    last = loop.get_iter_value(results[0].output(0), -1)
    return model({"y": named(ops.negative(last), "negate")}, [x])


def batch_of(x):
    return named(ops.gather(named(ops.shape_of(x), "shape"), constant([0], "zero", np.int64), 0), "batch")


def deciding():
    """An If on whether the batch is 1, so that a static batch leaves one branch dead."""
    x = parameter([1, 4])
    inner = [ops.parameter([1, 4], np.float32, name=f"{side}_in") for side in ("then", "else")]
    results = [
        named(ops.result(named(ops.relu(inner[0]), "then_relu")), "then_out"),
        named(ops.result(named(ops.abs(inner[1]), "else_abs")), "else_out"),
    ]
    single = named(ops.equal(batch_of(x), constant([1], "one", np.int64)), "single")
    branch = named(ops.if_op(single.output(0)), "branch")
    branch.set_then_body(ov.Model([results[0]], [inner[0]]))
    branch.set_else_body(ov.Model([results[1]], [inner[1]]))
    branch.set_input(x.output(0), *inner)
    return model({"y": named(ops.tanh(branch.set_output(*results)), "tanh")}, [x])


def stacking(along=0):
    """As many times as `x` has rows: `value += 1`. The output stacks every value."""
    x = parameter([2, 4])
    value = ops.parameter([2, 4], np.float32, name="value")
    step = named(ops.add(value, constant(1, "one")), "body_add")
    results = [named(ops.result(step), "next"), named(ops.result(constant([True], "again", bool)), "go_on")]
    results.append(
        named(ops.result(named(ops.unsqueeze(step, constant(0, "axis", np.int64)), "row")), "rows")
    )
    loop = named(ops.loop(batch_of(x), constant([True], "start", bool)), "loop")
    loop.set_function(ov.Model(results, [value]))
    loop.set_special_body_ports([-1, 1])
    loop.set_merged_input(value, x.output(0), results[0].output(0))
    stack = loop.get_concatenated_slices(results[2].output(0), 0, 1, 1, -1, along)
    return model({"y": named(ops.negative(stack), "negate")}, [x])


def scanning(kind="TensorIterator", *, state=None):
    """For each of the five steps of `x`: `h = tanh(h + step)`. It gives the last `h`, and all of them.

    `h` starts as the first step, or as the constant `state`.
    """
    x = parameter([1, 5, 4])
    step, h = (ops.parameter([1, 1, 4], np.float32, name=name) for name in ("step", "h"))
    after = named(ops.tanh(named(ops.add(h, step), "body_add")), "body_tanh")
    results = [named(ops.result(after), "next"), named(ops.result(named(ops.abs(after), "body_abs")), "seen")]
    if kind == "Loop":
        results.append(named(ops.result(constant([True], "again", bool)), "go_on"))
        loop = ops.loop(constant([5], "trips", np.int64), constant([True], "start", bool))
        loop.set_special_body_ports([-1, 2])
    else:
        loop = ov.op.tensor_iterator()
    named(loop, "loop").set_function(ov.Model(results, [step, h]))
    first = named(ops.gather(x, constant([0], "zero", np.int64), constant(1, "time", np.int64)), "first")
    loop.set_sliced_input(step, x.output(0), 0, 1, 1, -1, 1)
    loop.set_merged_input(
        h, (first if state is None else constant(state, "state")).output(0), results[0].output(0)
    )
    last = loop.get_iter_value(results[0].output(0), -1)
    every = loop.get_concatenated_slices(results[1].output(0), 0, 1, 1, -1, 1)
    return model({"last": named(ops.negative(last), "negate"), "every": every}, [x])


def compressed():
    """An FP16 weight, an INT8 weight, and a target that is computed from a shape."""
    x = parameter([-1, 2, 4])
    half = named(ops.convert(constant(noise(4, 4), "half_stored", np.float16), np.float32), "half")
    codes = ops.convert(constant(np.arange(16).reshape(4, 4), "codes", np.int8), np.float32)
    quantized = named(ops.multiply(codes, constant([[0.1]], "scale")), "quantized")
    second = named(
        ops.matmul(named(ops.matmul(x, half, False, False), "first"), quantized, False, False), "second"
    )
    target = named(ops.concat([batch_of(x), constant([8], "eight", np.int64)], 0), "target")
    return model({"y": named(ops.sigmoid(named(ops.reshape(second, target, False), "flat")), "sigmoid")}, [x])


def reshaping(shape, *targets):
    """Reshapes in a row, and a Softmax that shows whether samples were mixed."""
    x = last = parameter(shape)
    for number, target in enumerate(targets, 1):
        last = named(
            ops.reshape(last, constant(target, f"target{number}", np.int64), False), f"reshape{number}"
        )
    return model({"y": named(ops.softmax(last, -1), "softmax")}, [x])


ALL = [residual, forked, stateful, branching, looping, deciding, stacking, scanning, compressed]
