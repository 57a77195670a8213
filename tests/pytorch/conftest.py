import importlib.util
from functools import cache

import numpy as np
import openvino as ov
import pytest
import torch
from torch import nn

import graphlab as gl

EXACT = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0, "KV_CACHE_PRECISION": "f32"}


class Judge:
    """Runs a model in OpenVINO and in PyTorch, and compares."""

    @staticmethod
    def compiled(model):
        return ov.compile_model(model, "CPU", {**EXACT, "INFERENCE_NUM_THREADS": 1})

    def openvino(self, model, *inputs):
        return list(self.compiled(model)(list(inputs)).to_tuple())

    @staticmethod
    def pytorch(module, *inputs):
        outputs = module(*(torch.from_numpy(np.array(x)) for x in inputs))
        return [y.detach().numpy() for y in (outputs if isinstance(outputs, tuple) else [outputs])]

    @staticmethod
    def close(found, expected, bound=1e-4):
        """Equal shapes and types, and no error above `bound` times the largest expected value."""
        assert [(y.shape, y.dtype) for y in found] == [(y.shape, y.dtype) for y in expected]
        for got, wanted in zip(found, expected, strict=True):
            scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0) if wanted.dtype.kind == "f" else 0
            np.testing.assert_allclose(got.astype(float), wanted.astype(float), rtol=0, atol=bound * scale)

    def agree(self, session, module, *inputs, bound=1e-4):
        self.close(self.pytorch(module, *inputs), self.openvino(session.to_openvino(), *inputs), bound)


@pytest.fixture(scope="session")
def judge():
    return Judge()


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def exported(tmp_path):
    """Exports a session as source, and imports that."""

    def export(session, name="model"):
        session.export(tmp_path / f"{name}.py")
        spec = importlib.util.spec_from_file_location(name, tmp_path / f"{name}.py")
        code = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(code)
        code.text = (tmp_path / f"{name}.py").read_text("utf-8")
        return code

    return export


class Residual(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.first = nn.Conv2d(width, width, 3, padding=1, groups=2)
        self.norm = nn.GroupNorm(2, width)
        self.relu = nn.ReLU()
        self.second = nn.Conv2d(width, width, 1)

    def forward(self, x):
        return self.relu(x + self.second(self.relu(self.norm(self.first(x)))))


class SmallCnn(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2d(3, 8, 3, stride=2)
        self.slope = nn.PReLU(8)
        self.blocks = nn.Sequential(Residual(8), Residual(8), Residual(8))
        self.grow = nn.ConvTranspose2d(8, 4, 2, stride=2)
        self.head = nn.Linear(4, 5)

    def forward(self, image):
        x = nn.functional.max_pool2d(self.blocks(self.slope(self.stem(image))), 2)
        return self.head(self.grow(x).mean((2, 3)))


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(16)
        self.qkv = nn.Linear(16, 48)
        self.mlp = nn.Sequential(nn.Linear(16, 32), nn.GELU(), nn.Linear(32, 16))

    def forward(self, x):
        batch, length, _ = x.shape
        query, key, value = self.qkv(self.norm(x)).view(batch, length, 3, 2, 8).permute(2, 0, 3, 1, 4)
        attended = nn.functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        x = x + attended.transpose(1, 2).reshape(batch, length, 16)
        return x + self.mlp(x)


class SmallTransformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(50, 16)
        self.places = nn.Parameter(torch.zeros(1, 20, 16))
        self.layers = nn.ModuleList(Block() for _ in range(3))
        self.head = nn.Linear(16, 50, bias=False)
        self.head.weight = self.words.weight

    def forward(self, tokens):
        x = self.words(tokens) + self.places[:, : tokens.shape[1]]
        for layer in self.layers:
            x = layer(x)
        return self.head(x)


@cache
def converted(name):
    torch.manual_seed(0)
    module = {"cnn": SmallCnn, "transformer": SmallTransformer}[name]()
    for parameter in module.parameters():
        nn.init.normal_(parameter, std=0.3)
    if name == "cnn":
        example, other = torch.randn(2, 3, 17, 17), torch.randn(5, 3, 17, 17)
    else:
        example, other = torch.randint(50, (2, 6)), torch.randint(50, (3, 11))
    return module, gl.load(module, example_input=example), other


@pytest.fixture(params=["cnn", "transformer"])
def network(request):
    """A PyTorch module, a session on it, and an input of another size than it was traced with."""
    module, session, other = converted(request.param)
    return module, session.copy(), other


@pytest.fixture(scope="session")
def flow():
    """Builds a model of control flow by name, with several lists of inputs for it."""
    ops = ov.opset13
    random = np.random.default_rng(0)
    weight = random.normal(size=(3, 3)).astype("f") / 2

    def rows(*shape):
        return random.normal(size=shape).astype("f")

    def branching():
        flag, x = ops.parameter([], bool, name="flag"), ops.parameter([-1, 3], np.float32, name="x")
        inner = [ops.parameter([-1, 3], np.float32) for _ in range(2)]
        results = [ops.result(ops.matmul(inner[0], weight, False, False)), ops.result(inner[1])]
        node = ops.if_op(flag.output(0))
        node.set_then_body(ov.Model([results[0]], [inner[0]]))
        node.set_else_body(ov.Model([results[1]], [inner[1]]))
        node.set_input(x.output(0), *inner)
        model = ov.Model([node.set_output(*results)], [flag, x])
        return model, [[np.array(True), rows(2, 3)], [np.array(False), rows(4, 3)]]

    def until_large():
        x = ops.parameter([1, 3], np.float32, name="x")
        step, value = ops.parameter([], np.int64), ops.parameter([1, 3], np.float32)
        grown = ops.add(ops.multiply(value, np.float32(2)), ops.convert(step, "f32"))
        going = ops.less(ops.reduce_max(grown, [0, 1]), np.float32(40))
        node = ops.loop(ops.constant(np.int64(9)).output(0), ops.constant(True).output(0))
        node.set_function(ov.Model([grown, going], [step, value]))
        node.set_special_body_ports([0, 1])
        node.set_merged_input(value, x.output(0), grown.output(0))
        outputs = [
            node.get_iter_value(grown.output(0), -1),
            node.get_concatenated_slices(grown.output(0), 0, 1, 1, -1, 0),
        ]
        return ov.Model(outputs, [x]), [
            [np.ones((1, 3), "f")],
            [np.full((1, 3), 15, "f")],
            [np.full((1, 3), -9, "f")],
        ]

    def scanning(stride):
        x, first = (
            ops.parameter([2, -1, 3], np.float32, name="x"),
            ops.parameter([2, 1, 3], np.float32, name="first"),
        )
        item, hidden, matrix = (ops.parameter(shape, np.float32) for shape in ([2, 1, 3], [2, 1, 3], [3, 3]))
        new = ops.tanh(ops.add(item, ops.matmul(hidden, matrix, False, False)))
        node = ops.tensor_iterator()
        node.set_body(ov.Model([new], [item, hidden, matrix]))
        start, end = (0, -1)[::stride]
        node.set_sliced_input(item, x.output(0), start, stride, 1, end, 1)
        node.set_merged_input(hidden, first.output(0), new.output(0))
        node.set_invariant_input(matrix, ops.constant(weight).output(0))
        outputs = [
            node.get_concatenated_slices(new.output(0), start, stride, 1, end, 1),
            node.get_iter_value(new.output(0), -1),
        ]
        return ov.Model(outputs, [x, first]), [[rows(2, length, 3), rows(2, 1, 3)] for length in (4, 7)]

    builders = {
        "if": branching,
        "loop": until_large,
        "forward": lambda: scanning(1),
        "backward": lambda: scanning(-1),
    }

    def build(name):
        model, inputs = builders[name]()
        model.validate_nodes_and_infer_types()
        return gl.load(model), inputs

    return build
