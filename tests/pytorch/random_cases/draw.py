"""Seeded random cases for single operators. A generator returns an operator's operands and attributes."""

import zlib
from typing import NamedTuple

import numpy as np
import openvino as ov
from openvino.utils.node_factory import NodeFactory

from graphlab.pytorch.to_torch.operators.table import TABLE

GENERATORS = {}
F32 = np.float32


def generates(names):
    """Registers a generator for every version of these operators that has a translation."""

    def register(generator):
        for name in names.split():
            GENERATORS.update({key: generator for key in TABLE if key[0] == name})
        return generator

    return register


class Fixed(NamedTuple):
    """An operand that must be a constant. Any other but the first is a constant or an input, by chance."""

    value: object


class Draw:
    def __init__(self, op_type, version, seed):
        self.type, self.version = op_type, version
        self.random = np.random.default_rng([zlib.crc32(op_type.encode()), version, seed])

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def flag(self, chance=0.5):
        return bool(self.random.random() < chance)

    def int(self, low, high):
        """Both bounds are included."""
        return int(self.random.integers(low, high + 1))

    def ints(self, count, low, high):
        return [self.int(low, high) for _ in range(count)]

    def real(self, low, high):
        return float(F32(self.random.uniform(low, high)))

    def shape(self, least=1, most=4, low=1, high=5):
        return self.ints(self.int(least, most), low, high)

    def normal(self, *shape):
        return np.asarray(self.random.normal(size=shape), F32)

    def uniform(self, low, high, *shape):
        return np.asarray(self.random.uniform(low, high, shape), F32)

    def integers(self, low, high, *shape, dtype=None):
        return np.asarray(self.random.integers(low, high + 1, shape), dtype or self.pick(np.int32, np.int64))

    def data(self, *shape):
        """Floats, or now and then integers."""
        return self.normal(*shape) if self.flag(0.75) else self.integers(-9, 9, *shape, dtype=np.int32)

    def distinct(self, *shape):
        return self.random.permutation(int(np.prod(shape))).reshape(shape).astype(F32) - 3

    def axis(self, rank):
        return self.int(-rank, rank - 1)

    def axes(self, rank, least=1):
        """Distinct axes in any order, some counted from the end."""
        chosen = self.random.permutation(rank)[: self.int(least, rank)]
        return np.array([axis - rank * self.flag() for axis in chosen], np.int64)

    def broadcastable(self, shape):
        return [size if self.flag(0.7) else 1 for size in shape[self.int(0, len(shape)) :]]

    def some(self, required, *optional):
        """The required operands, and the first few of the optional ones."""
        return [*required, *optional[: self.int(0, len(optional))]]

    def boxes(self, *shape, size=1.0):
        low = self.uniform(0, 0.6, *shape, 2)
        return np.concatenate([low, low + self.uniform(0.1, 0.45, *shape, 2)], -1) * F32(size)


class Case(NamedTuple):
    model: ov.Model
    inputs: list
    description: str


def draw_case(op_type, version, seed):
    """None if OpenVINO rejects what was drawn."""
    draw = Draw(op_type, version, seed)
    operands, attrs = GENERATORS[op_type, version](draw)
    nodes, inputs, words = [], [], []
    style = draw.pick("static", "static", "any size", "operands as inputs")
    for port, operand in enumerate(operands):
        array = np.asarray(operand.value if isinstance(operand, Fixed) else operand)
        fed = port == 0 or (style == "operands as inputs" and draw.flag(0.7))
        if fed and not isinstance(operand, Fixed):
            # The CPU plugin needs to know that a box has four numbers.
            fixed = array.shape[-1:] if op_type.endswith(("Nms", "Suppression")) else ()
            is_dynamic = style == "any size" and array.dtype.kind == "f"
            shape = [*[-1] * (array.ndim - len(fixed)), *fixed] if is_dynamic else array.shape
            nodes.append(ov.opset13.parameter(shape, array.dtype))
            inputs.append(array)
        else:
            nodes.append(ov.op.Constant(np.array(array, order="C")))
        shown = array.tolist() if array.size <= 6 else list(array.shape)
        words.append(f"{nodes[-1].get_type_name()[0]}:{array.dtype}{'=' * (array.size <= 6)}{shown}")
    try:
        op = NodeFactory(f"opset{version}").create(op_type, [node.output(0) for node in nodes], dict(attrs))
    except RuntimeError:
        return None
    outputs = op.outputs()
    # With indices, the CPU plugin computes `same` padding wrongly for dynamic sizes.
    if op_type == "MaxPool" and (draw.flag(0.7) or (style == "any size" and "same" in attrs["auto_pad"])):
        outputs = outputs[:1]
    if op_type == "Proposal" and version == 4:
        # The CPU plugin does not write the scores of the unused rows.
        corners = ov.opset13.gather(outputs[0], [1, 2, 3, 4], 1)
        used = ov.opset13.greater(ov.opset13.reduce_max(corners, 1), F32(0))
        outputs[1] = ov.opset13.select(used, outputs[1], F32(0)).output(0)
    model = ov.Model(outputs, [node for node in nodes if node.get_type_name() == "Parameter"])
    return Case(model, inputs, f"{op_type} {version}, seed {seed}, {style}: {' '.join(words)} {attrs}")
