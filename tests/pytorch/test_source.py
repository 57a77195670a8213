import ast
import inspect
import subprocess
import sys

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
import torch
from torch import nn

import graphlab as gl
from graphlab.pytorch.codegen.emit_file import _with_callees, imports
from graphlab.pytorch.codegen.line_wrap import WIDTH, wrap
from graphlab.pytorch.to_torch.operators.table import FAMILIES

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(2, 4)).astype("f")


def dense(x, scope, width=4):
    weight = RANDOM.normal(size=(width, x.get_output_partial_shape(0)[1].get_length())).astype("f")
    return ops.matmul(x, weight, False, True, name=f"__module.{scope}/aten::linear/MatMul")


def classes(code):
    return [node.name for node in ast.parse(code.text).body if isinstance(node, ast.ClassDef)]


def test_the_source_gives_the_originals_outputs_and_has_the_modules_state_dict(network, exported):
    original, s, x = network
    code = exported(s)
    model = code.load()
    torch.testing.assert_close(model(x), original(x), rtol=1e-4, atol=1e-4)
    model.load_state_dict(s.to_torch().state_dict())
    assert dict(model.named_parameters()).keys() == dict(original.named_parameters()).keys()
    assert max(map(len, code.text.splitlines())) <= WIDTH


def test_identical_blocks_share_a_class_and_run_in_a_loop(network, exported):
    code = exported(network[1])
    model = code.load()
    blocks = model.blocks if hasattr(model, "blocks") else model.layers
    assert len(blocks) == 3 and len({type(block) for block in blocks}) == 1
    assert "for _ in range(3))" in code.text and "for layer in self." in code.text


def test_the_source_runs_without_graphlab_and_openvino_from_any_folder(tmp_path):
    s, x = gl.example(), torch.from_numpy(gl.example_data(2)[0])
    s.export(tmp_path / "fruit.py")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fruit.py", "fruit.safetensors"]
    torch.save((x, s.to_torch()(x).detach()), tmp_path / "case.pt")
    check = f"""
import sys; sys.modules.update(graphlab=None, openvino=None); sys.path.insert(0, {str(tmp_path)!r})
import fruit, torch
x, y = torch.load({str(tmp_path / "case.pt")!r})
assert torch.allclose(fruit.load()(x), y)
assert {{"mean", "std"}} <= dict(fruit.load().named_buffers()).keys()
"""
    subprocess.run([sys.executable, "-c", check], cwd=tmp_path.parent, check=True)


def test_blocks_that_differ_only_in_width_share_a_class_with_parameters(exported, judge):
    y = x = ops.parameter([-1, 4], np.float32)
    for name, width in (("small", 3), ("large", 9)):
        y = dense(dense(y, f"{name}.up", width), f"{name}.down")
    s = gl.load(ov.Model([y], [x]))
    code = exported(s)
    assert len(classes(code)) == 2
    assert list(inspect.signature(type(code.load().small)).parameters) == ["out_features"]
    judge.agree(s, code.load(), X)


def test_forward_takes_and_returns_exactly_what_crosses_its_boundary(exported, judge):
    x, other = ops.parameter([-1, 4], np.float32, name="x"), ops.parameter([-1, 1], np.float32, name="other")
    inner = dense(x, "block.dense", 3)
    parts = ops.split(inner, 1, 3, name="__module.block/aten::split/Split")
    joined = ops.multiply(parts.output(0), other, name="__module.block/aten::mul/Multiply")
    total = ops.concat([joined, parts.output(2), inner, parts.output(0)], 1, name="aten::cat/Concat")
    s = gl.load(ov.Model([total], [x, other]))
    model = exported(s).load()
    first, second = torch.from_numpy(X), torch.tensor([[2.0], [3.0]])
    y = model.block.dense(first)
    assert list(inspect.signature(model.block.forward).parameters) == ["x", "other"]
    torch.testing.assert_close(model.block(first, second), (y, y[:, :1], y[:, 2:], y[:, :1] * second))
    judge.agree(s, model, X, second.numpy())


def test_a_module_that_is_called_twice_keeps_one_set_of_weights(exported):
    class Twice(nn.Module):
        def __init__(self):
            super().__init__()
            self.step = nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 4))
            self.between = nn.Linear(4, 4)

        def forward(self, x):
            return self.step(self.between(self.step(x).sin()))

    original, x = Twice(), torch.from_numpy(X)
    model = exported(gl.load(original, example_input=x)).load()
    torch.testing.assert_close(model(x), original(x))
    assert len(list(model.parameters())) == 6


@pytest.mark.parametrize("seed", range(12))
def test_any_arrangement_of_scopes_gives_the_same_numbers(seed, exported, judge):
    random = np.random.default_rng(seed)
    parts = [
        "a",
        "b",
        "0",
        "1",
        "3",
        "forward",
        "self",
        "class",
        "training",
        "weight",
        "torch",
        "F",
        "x",
        "Model",
        "é 1",
    ]
    x = ops.parameter([-1, 4], np.float32)
    made = [x]
    for number in range(30):
        scope = ".".join(random.choice(parts[: 4 + seed], random.integers(4)))
        name = f"__module.{scope}/aten::op/{number}" if scope else f"Node_{number}"
        first, second = (made[max(0, len(made) - random.geometric(0.4))] for _ in range(2))
        weight = random.normal(size=(4, 4)).astype("f") / 2
        node = [
            ops.matmul(first, weight, False, False),
            ops.add(first, weight[0]),
            ops.subtract(first, second),
            ops.tanh(first),
            ops.reshape(first, ops.shape_of(second), False),
            ops.multiply(first, np.float32(-1)),
            ops.power(first, np.float32(2)),
        ][random.integers(7)]
        node.set_friendly_name(name)
        made.append(node)
    s = gl.load(ov.Model([made[-1], made[-2], made[12]], [x]))
    judge.agree(s, exported(s).load(), X / 2)
    judge.agree(s, s.to_torch(), X / 2)


@pytest.mark.parametrize("interrupted", [False, True])
def test_each_block_keeps_its_own_state(interrupted, exported, judge):
    y = x = ops.parameter([2, 4], np.float32)
    sinks = []
    for block in ("layers.0", "layers.1"):
        past = ops.read_value(ops.constant(np.ones((2, 4), "f")), f"past of {block}")
        y = ops.add(dense(y, f"{block}.first"), past, name=f"__module.{block}/aten::add/Add")
        y = dense(y, "elsewhere") if interrupted else y
        y = ops.tanh(dense(y, f"{block}.second"), name=f"__module.{block}/aten::tanh/Tanh")
        sinks.append(ops.assign(y, f"past of {block}"))
    s = gl.load(ov.Model([ops.result(y)], sinks, [x]))
    code, request = exported(s), judge.compiled(s.to_openvino()).create_infer_request()
    model = code.load()
    for step in range(4):
        if step == 2:
            model.reset_state()
            request.reset_state()
        judge.close(judge.pytorch(model, X), [request.infer([X])[0]])
    assert interrupted or classes(code) == ["Layer", "Model"]


HOSTILE = [
    '"""; raise SystemExit #',
    "x\nraise SystemExit",
    "'); raise SystemExit; ('",
    "a\\",
    "\\N{nothing} {0} %s",
    "lambda",
    "self",
    "__class__",
    "名前 \u202e",
    "# coding: rot13",
]


@pytest.mark.parametrize("name", HOSTILE)
def test_names_from_a_model_stay_text(name, exported, judge):
    x = ops.parameter([-1, 4], np.float32, name=name)
    x.output(0).tensor.set_names({name})
    y = ops.matmul(x, ops.constant(X, name=f"{name}.weight"), False, True, name=f"{name}/{name}/MatMul")
    y = ops.matmul(y, ops.constant(X, name=f"self.{name}"), False, False, name=f"{name}/other/MatMul")
    y = ops.add(ops.add(y, ops.constant(X[0], name=f"{name} ")), ops.read_value(ops.constant(X), name))
    y.output(0).tensor.set_names({f"{name}!"})
    s = gl.load(ov.Model([ops.result(y)], [ops.assign(y, name)], [x], name))
    code = exported(s)
    assert code.text.isascii() and "raise" not in {
        type(n).__name__.lower() for n in ast.walk(ast.parse(code.text))
    }
    judge.agree(s, code.load(), X)


def test_an_operator_without_a_translation_writes_nothing(tmp_path):
    x = ops.parameter([1, 4, 4, 4], np.float32)
    pooled = ops.psroi_pooling(x, np.float32([[0, 0, 0, 3, 3]]), 1, 2, 1.0, 1, 1, "average")
    s = gl.load(ov.Model([pooled], [x]))
    with pytest.raises(gl.ExportError, match="PSROIPooling"):
        s.export(tmp_path / "model.py")
    assert not list(tmp_path.iterdir())


def test_the_functions_that_are_copied_need_nothing_but_pytorch():
    """A function that reads a module constant, or shares a name, would fail only when it is called."""
    defined = [
        f
        for family in FAMILIES
        for f in vars(family).values()
        if inspect.isfunction(f) and f.__module__ == family.__name__
    ]
    copied = [f for f in defined if "Tensor" in str(inspect.signature(f))]
    functions = _with_callees(copied)
    assert len({f.__name__ for f in copied}) == len(copied)
    text = "\n\n".join(map(inspect.getsource, functions.values()))
    check = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", "-"]
    done = subprocess.run(check, input=imports(text) + text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_long_line_breaks_at_brackets_and_never_inside_text():
    line = f"x = f({', '.join(['[1, 2]', repr('a, (b]')] * 15)})[0]"
    assert max(map(len, wrap(line).splitlines())) <= WIDTH
    assert ast.dump(ast.parse(wrap(line))) == ast.dump(ast.parse(line))
