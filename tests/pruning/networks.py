"""Small networks with one kind of coupling each. The layer to prune is always named `target`."""

import numpy as np
import openvino as ov
import openvino.opset14 as ops

from graphlab.graph.constants import make_constant


class Net:
    """Seeded layers. `weights` maps each layer's name to the array that replaces its random one."""

    def __init__(self, shape=(-1, 3, 4, 4), seed=0, storage="f32", weights=None):
        self.rng, self.storage, self.given = np.random.default_rng(seed), storage, weights or {}
        self.x = ops.parameter(list(shape), np.float32, name="x")
        self.sinks, self.count = [], 0

    def values(self, *shape):
        return ops.constant(self.rng.uniform(0.5, 1.5, shape).astype(np.float32))

    def weight(self, name, *shape):
        array = self.rng.standard_normal(shape).astype(np.float32) / np.float32(np.prod(shape[1:]) ** 0.5)
        array = self.given.get(name, array)
        weight = ops.constant(array) if self.storage == "f32" else self.compressed(array)
        weight.set_friendly_name(f"{name}.weight")
        return weight

    def compressed(self, array):
        if self.storage in ("f16", "bf16"):
            return ops.convert(make_constant(array, getattr(ov.Type, self.storage)), np.float32)
        grouped = self.storage != "i8" and array.ndim == 2 and array.shape[1] % 32 == 0
        values = array.reshape(len(array), -1, 32) if grouped else array
        axes = (2,) if grouped else tuple(range(1, array.ndim))
        largest = np.abs(values).max(axes, keepdims=True) + 1e-3
        scale = (largest / {"i8": 127, "nf4": 1}.get(self.storage, 7)).astype(np.float16)
        zero = np.full(scale.shape, 8) - self.rng.integers(2, size=scale.shape) if self.storage == "u4" else 0
        stored = values / scale if self.storage == "nf4" else np.rint(values / scale) + zero
        element = getattr(ov.Type, self.storage)
        weight = ops.convert(make_constant(stored, element), np.float16)
        if self.storage == "u4":
            weight = ops.subtract(weight, ops.convert(make_constant(zero, element), np.float16))
        weight = ops.multiply(weight, ops.constant(scale))
        return ops.convert(ops.reshape(weight, list(array.shape), False) if grouped else weight, np.float32)

    def name(self, given):
        self.count += 1
        return given or f"layer{self.count}"

    def conv(self, x, width, name=None, groups=1, channels=None):
        name, channels = self.name(name), channels or size(x, 1)
        window = [1, 1], [1, 1], [1, 1], [1, 1]
        if groups == 1:
            y = ops.convolution(x, self.weight(name, width, channels, 3, 3), *window)
        else:
            y = ops.group_convolution(
                x, self.weight(name, groups, width // groups, channels // groups, 3, 3), *window
            )
        y.set_friendly_name(name)
        return ops.tanh(y + self.values(1, width, 1, 1))

    def dense(self, x, width, name=None, channels=None):
        name = self.name(name)
        y = ops.matmul(x, self.weight(name, width, channels or size(x, -1)), False, True)
        y.set_friendly_name(name)
        return y + self.values(width)

    def target(self, width=8):
        return self.conv(self.x, width, "target")

    def model(self, y):
        return ov.Model([ops.result(y)], self.sinks, [self.x])

    def finish(self, y, channels=None):
        layer = self.conv if len(output(y).get_partial_shape()) == 4 else self.dense
        return self.model(layer(y, 2, "last", channels=channels))


def output(x):
    return x.output(0) if isinstance(x, ov.Node) else x


def size(x, axis):
    return output(x).get_partial_shape()[axis].get_length()


def dims(x, *axes):
    return ops.gather(ops.shape_of(x), list(axes), 0)


def shape(*parts):
    return ops.concat(
        [each if isinstance(each, ov.Node) else ops.constant(np.array([each])) for each in parts], 0
    )


def residual(n):
    y = n.target()
    return n.finish(y + n.conv(n.conv(y, 6), 8))


def concat(n):
    y = n.target()
    return n.finish(ops.concat([n.x, y, n.conv(n.x, 4), y], 1))


def split(n):
    first, second = ops.split(n.target(), 1, 2).outputs()
    return n.finish(n.conv(first, 4) + n.conv(second, 4))


def variadic_split(n):
    first, second, third = ops.variadic_split(n.target(12), 1, [4, -1, 2]).outputs()
    return n.finish(ops.concat([third, first, second], 1))


def slices(n):
    y = n.target(12)
    head = ops.slice(y, [2], [-4], [1], [1])
    tail = ops.strided_slice(y, [0, -4], [0, 0], [1, 1], [1, 0], [1, 1])
    return n.finish(ops.concat([tail, head], 1))


def pad(n):
    return n.finish(
        ops.pad(n.conv(n.x, 4), [0, 2, 0, 0], [0, 2, 0, 0], "constant", np.float32(1)) + n.target()
    )


def depthwise(n):
    return n.finish(n.conv(n.target(), 16, groups=8))


def many_groups(n):
    return n.finish(n.conv(n.target(), 8, groups=4))


def wide_groups(n):
    return n.finish(n.conv(n.target(), 6, groups=2))


def transposed(n):
    return n.finish(ops.convolution_backprop_data(n.target(), n.weight("up", 8, 4, 2, 2), [2, 2]))


def squeeze_and_excite(n):
    y = n.target()
    gate = ops.sigmoid(n.dense(n.dense(ops.reduce_mean(y, [2, 3], False), 4), 8))
    return n.finish(y * ops.reshape(gate, [-1, 8, 1, 1], False))


def flatten(n):
    return n.finish(ops.reshape(n.target(), [-1, 128], False))


def flatten_channels_last(n):
    y = ops.transpose(n.target(), [0, 2, 3, 1])
    return n.finish(ops.reshape(y, shape(dims(y, 0), 128), False))


def shuffle(n):
    y = ops.transpose(ops.reshape(n.target(), [0, 2, 4, 4, 4], True), [0, 2, 1, 3, 4])
    return n.finish(ops.reshape(y, [0, 8, 4, 4], True))


def shuffle_operator(n):
    return n.finish(ops.shuffle_channels(n.target(), 1, 4))


def pixel_shuffle(n):
    return n.finish(ops.space_to_depth(ops.depth_to_space(n.target(16), "depth_first", 2), "blocks_first", 2))


def resize(n):
    return n.finish(ops.interpolate(n.target(), [8, 6, 6], "nearest", "sizes", axes=[1, 2, 3]))


def per_channel(n):
    y = ops.batch_norm_inference(n.target(), *(n.values(8) for _ in range(4)), 1e-5)
    high = n.values(1, 8, 1, 1)
    return n.finish(
        ops.fake_quantize(ops.prelu(y, n.values(8)), ops.negative(high), high, ops.negative(high), high, 256)
    )


def group_norm(n):
    return n.finish(ops.group_normalization(n.target(), n.values(8), n.values(8), 4, 1e-5))


def decomposed_group_norm(n):
    y = n.target(16)
    normal = ops.mvn(ops.reshape(y, [0, 2, -1], True), [2], True, 1e-5, "inside_sqrt")
    return n.finish(ops.reshape(normal, ops.shape_of(y), False) * n.values(16, 1, 1))


def tokens(n):
    return ops.reshape(n.x, [0, 6, 8], True)


def gated_mlp(n):
    gate, up = ops.split(n.dense(tokens(n), 128, "target"), -1, 2).outputs()
    return n.finish(ops.multiply(ops.swish(gate), up))


def mlp(n):
    return n.finish(ops.relu(n.dense(tokens(n), 64, "target")))


def heads(x, count):
    return ops.transpose(ops.reshape(x, shape(dims(x, 0, 1), count, 4), False), [0, 2, 1, 3])


def merge_heads(n, y):
    y = ops.transpose(y, [0, 2, 1, 3])
    return n.finish(ops.reshape(y, shape(dims(y, 0, 1), 16), False))


def fused_attention(n):
    parts = ops.transpose(
        ops.reshape(n.dense(tokens(n), 48, "target"), [0, 0, 3, 4, 4], True), [2, 0, 3, 1, 4]
    )
    query, key, value = (ops.gather(parts, index, 0) for index in range(3))
    scores = ops.matmul(query, key, False, True) + n.values(4, 6, 6)
    return merge_heads(n, ops.matmul(ops.softmax(scores, -1), value, False, False))


def heads_in_the_batch(n):
    """The batch is found again by a division, as BLOOM does."""
    x = tokens(n)
    query, key, value = (
        ops.reshape(heads(n.dense(x, 16, name), 4), shape(dims(x, 0) * np.int64(4), 6, 4), False)
        for name in ("target", "key", "value")
    )
    y = ops.einsum([ops.softmax(ops.einsum([query, key], "bqd,bkd->bqk"), -1), value], "bqk,bkd->bqd")
    return merge_heads(n, ops.reshape(y, shape(ops.divide(dims(y, 0), np.int64(4)), 4, 6, 4), False))


def cached(n, name, new, initial):
    info = ov.op.util.VariableInfo()
    info.data_shape, info.data_type, info.variable_id = ov.PartialShape([-1, 2, -1, 4]), ov.Type.f32, name
    variable = ov.op.util.Variable(info)
    empty = [ops.broadcast(np.float32(0), shape(dims(n.x, 0), 2, 0, 4))] if initial else []
    whole = ops.concat([ops.read_value(*empty, variable), new], 2)
    n.sinks.append(ops.assign(whole, variable))
    return whole


def grouped_keys(n, state=False, initial=True):
    x = tokens(n)
    pair = []
    for name in ("key", "value"):
        y = heads(n.dense(x, 8, name), 2)
        y = cached(n, name, y, initial) if state else y
        repeated = ops.broadcast(
            ops.unsqueeze(y, 2), shape(dims(y, 0, 1), 2, dims(y, 2), 4), None, "BIDIRECTIONAL"
        )
        pair.append(ops.reshape(repeated, shape(dims(y, 0), 4, dims(y, 2), 4), False))
    return merge_heads(n, ops.scaled_dot_product_attention(heads(n.dense(x, 16, "target"), 4), *pair))


def grouped_keys_with_state(n):
    return grouped_keys(n, state=True)


WITHOUT_STATISTICS = [
    *(residual, concat, split, variadic_split, slices, pad, depthwise, many_groups, wide_groups, transposed),
    *(squeeze_and_excite, flatten, flatten_channels_last, shuffle, shuffle_operator, pixel_shuffle, resize),
    *(
        per_channel,
        gated_mlp,
        mlp,
        fused_attention,
        heads_in_the_batch,
        grouped_keys,
        grouped_keys_with_state,
    ),
]
ALL = [*WITHOUT_STATISTICS, group_norm, decomposed_group_norm]
