"""Random preprocessing, with the expected result computed as a scale and a shift."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.normalization.laws import assert_foldable, assert_numbers, assert_removable, f32, noise


class RandomChain:
    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        self.count = int(random.choice([1, 2, 3, 3, 3, 4, 7]))
        self.rank = int(random.choice([2, 3, 4, 4, 4]))
        self.axis = int(random.choice([1, self.rank - 1]))
        shape = [2, 5, 6, 5][: self.rank]
        shape[self.axis] = self.count
        dtype = random.choice([np.float32, np.float32, np.uint8])
        self.sample = random.integers(0, 256, shape).astype(dtype)
        dynamic = random.choice(["nothing", "batch", "everything"])
        declared = [
            -1 if dynamic == "everything" or (dynamic == "batch" and not axis) else size
            for axis, size in enumerate(shape)
        ]
        self.parameter = self.x = ops.parameter(declared, dtype, name="x")
        self.order, self.scale, self.shift = np.arange(self.count), np.ones(self.count), np.zeros(self.count)
        self.rounds = self.rounded = self.resized = False
        self.shapes = []

        if random.random() < 0.3:
            self.reorder()
        if dtype != np.float32:
            self.x = ops.convert(self.x, np.float32)
        steps = [self.arithmetic] * 4 + [self.reorder, self.reorder, self.by_slices, self.batch_norm]
        steps += [self.transpose, self.resize, self.quantize, self.read_shape]
        for step in random.permutation([self.arithmetic, *random.choice(steps, random.integers(0, 6))]):
            step()
        self.model = ov.Model([self.layer(), *self.shapes], [self.parameter])

    def numbers(self, size):
        return f32(self.random.uniform(0.5, 3, size) * self.random.choice([1, 1, 1, -1], size))

    def compute(self, x, channels, constant):
        """One of the six ways to combine `x` with a constant."""
        way, values = self.random.integers(6), constant.ravel().astype(float)
        scale, shift = [(1, values), (1, values), (1, -values), (-1, values), (values, 0), (1 / values, 0)][
            way
        ]
        self.scale[channels] *= scale
        self.shift[channels] = self.shift[channels] * scale + shift
        self.rounded |= self.rounds
        operator = [ops.add, ops.add, ops.subtract, ops.subtract, ops.multiply, ops.divide][way]
        constant = ops.constant(constant)
        return (
            operator(constant, x)
            if way in (1, 3) or (way == 4 and self.random.random() < 0.5)
            else operator(x, constant)
        )

    def arithmetic(self):
        axes = self.rank - self.axis - 1
        per_channel = (1,) * self.random.integers(self.axis + 1) + (self.count,) + (1,) * axes
        shape = [(), (1,) * self.rank, per_channel, per_channel][self.random.integers(4)]
        self.x = self.compute(self.x, slice(None), self.numbers(shape))

    def channel(self, at):
        way = self.random.integers(3)
        if way == 0:
            return ops.unsqueeze(ops.gather(self.x, at, self.axis), self.axis)
        if way == 1:
            return ops.slice(self.x, [at], [at + 1], [1], [self.axis])
        return ops.gather(self.x, [at - self.count], self.axis - self.rank)

    def by_slices(self):
        branches = [
            self.compute(self.channel(at), at * np.ones(1, int), self.numbers(())) for at in range(self.count)
        ]
        self.x = ops.concat(branches, self.axis)

    def reorder(self):
        way, axis = self.random.integers(6), self.axis
        order = self.random.permutation(self.count) if way < 3 else np.arange(self.count)[::-1]
        if way == 0:
            self.x = ops.gather(self.x, order, axis)
        elif way == 1:
            parts = ops.split(self.x, axis, self.count).outputs()
            self.x = ops.concat([parts[at] for at in order], axis)
        elif way == 2:
            self.x = ops.concat([self.channel(int(at)) for at in order], axis)
        elif way == 3:
            self.x = ops.slice(self.x, [-1], [np.iinfo(np.int64).min], [-1], [axis])
        elif way == 4:
            zeros, ones = [0] * (axis + 1), [1] * (axis + 1)
            self.x = ops.strided_slice(self.x, zeros, zeros, [1] * axis + [-1], ones, ones)
        elif self.count > 1:
            first, rest = ops.variadic_split(self.x, axis, [1, -1]).outputs()
            self.x, order = ops.concat([rest, first], axis), np.roll(np.arange(self.count), -1)
        self.order, self.scale, self.shift = self.order[order], self.scale[order], self.shift[order]

    def batch_norm(self):
        if self.axis == 1:
            gamma, beta, mean, variance = (self.numbers(self.count) for _ in range(4))
            self.x = ops.batch_norm_inference(self.x, gamma, beta, mean, variance**2, 0.01)
            factor = gamma / np.sqrt(variance.astype(float) ** 2 + 0.01)
            self.scale, self.shift = self.scale * factor, (self.shift - mean) * factor + beta
            self.rounded |= self.rounds

    def transpose(self, order=None):
        order = order or [0, *self.random.permutation(range(1, self.rank)).tolist()]
        self.x, self.axis = ops.transpose(self.x, order), order.index(self.axis)

    def resize(self):
        if self.rank == 4 and self.axis != 2 and not self.rounds:
            mode, axes = (
                str(self.random.choice(["linear_onnx", "nearest"])),
                [a for a in (1, 2, 3) if a != self.axis],
            )
            self.x = ops.interpolate(self.x, [4, 7], mode, "sizes", axes=axes)
            self.resized = True

    def quantize(self):
        if not self.resized:
            top = f32(np.abs([self.shift, self.shift + 255 * self.scale]).max() * 0.937)
            self.x, self.rounds = ops.fake_quantize(self.x, -top, top * 1.013, -top, top * 1.013, 256), True

    def read_shape(self):
        self.shapes.append(ops.shape_of(self.x))

    def layer(self):
        if self.rank == 2:
            return ops.matmul(self.x, noise(self.count, 3), False, False)
        if self.axis != 1:
            self.transpose([0, self.axis, *(axis for axis in range(1, self.rank) if axis != self.axis)])
        ones, pads = [1] * (self.rank - 2), [int(self.random.integers(2))] * (self.rank - 2)
        return ops.convolution(self.x, noise(3, self.count, *[2] * (self.rank - 2)), ones, pads, pads, ones)


@pytest.mark.parametrize("seed", [*range(80), 141, 447])
def test_a_random_chain_is_found_with_its_numbers_and_can_be_removed_and_folded(seed):
    chain = RandomChain(seed)
    s = gl.load(chain.model)
    (norm,) = s.normalizations
    order = None if np.all(np.diff(chain.order) == 1) else tuple(chain.order.tolist())
    assert_numbers(norm, -chain.shift / chain.scale, 1 / chain.scale, order)
    assert norm.frozen
    assert norm.exact != chain.rounded
    # A value that is on the boundary between two FakeQuantize levels may round to either.
    assert_removable(s, chain.sample, 0.02 if chain.rounds else 1e-4)
    report = assert_foldable(s, chain.sample)
    assert "std" not in report.stayed or chain.rounds
