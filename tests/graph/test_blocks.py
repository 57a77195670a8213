import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from benchmarks import models
from tests.layout.samples import residual_network, transformer, weight


def types(block):
    return [node.type for node in block if node.type != "Constant"]


def test_a_transformers_blocks_are_its_layers_with_or_without_names():
    named, unnamed = gl.load(transformer(4)), gl.load(transformer(4, named=False))
    assert [block.name for block in named.blocks] == [f"layers.{n}" for n in range(4)]
    assert [types(block) for block in unnamed.blocks] == [types(block) for block in named.blocks]
    assert all(s[block.name] == block for s in (named, unnamed) for block in s.blocks)


def test_a_residual_block_ends_after_its_activation_and_may_have_a_projection():
    blocks = gl.load(residual_network(3)).blocks
    assert [block.name for block in blocks] == ["block add0", "block add1", "block add2"]
    assert [types(block).count("Convolution") for block in blocks] == [3, 2, 2]
    assert [block.outputs[0].node.name for block in blocks] == ["relu0", "relu1", "relu2"]


def test_a_name_stands_for_the_same_block_after_another_is_removed():
    s = gl.load(residual_network(4))
    before = {block.name: types(block) for block in s.blocks}
    s.remove("block add1")
    del before["block add1"]
    assert {block.name: types(block) for block in s.blocks} == before
    assert "block add1" not in s


def test_a_skip_connection_around_several_blocks_is_no_block():
    x = start = ops.parameter([1, 8], np.float32)
    for _ in range(3):
        x = ops.add(x, ops.matmul(x, weight(8, 8), False, False))
    assert len(gl.load(ov.Model([ops.add(x, start)], [start])).blocks) == 3


def test_without_skip_connections_the_operators_that_repeat_are_blocks():
    x = start = ops.parameter([1, 8], np.float32)
    for _ in range(3):
        x = ops.matmul(x, weight(8, 8), False, False)
        x = ops.tanh(ops.multiply(ops.relu(ops.add(x, weight(8))), weight(8)))
    blocks = gl.load(ov.Model([x], [start])).blocks
    assert [types(block) for block in blocks] == [["MatMul", "Add", "Relu", "Multiply", "Tanh"]] * 3


@pytest.mark.parametrize(
    ("file", "count", "convolutions"),
    [
        ("opens/face-detection-adas-0001.v11-fp16.xml", 17, 2),
        ("opens/face-detection-adas-0001.v11-int8.xml", 17, 2),
        ("more/horizontal-text-detection-0002.v11-int8.xml", 10, 3),
    ],
)
def test_blocks_are_found_in_files_whose_names_show_none(shared, file, count, convolutions):
    blocks = gl.load(shared / file).blocks
    assert [sum("Convolution" in each for each in types(block)) for block in blocks] == [convolutions] * count
    assert all(len(block.inputs) == 1 for block in blocks)


@pytest.mark.network
def test_resnet_has_its_bottlenecks_and_smollm_its_layers():
    names = [block.name for block in gl.load(models.path("resnet50"), mmap=True).blocks]
    assert names == [f"stages.{s}.layers.{n}" for s, count in enumerate((3, 4, 6, 3)) for n in range(count)]
    names = [block.name for block in gl.load(models.path("smollm"), mmap=True).blocks]
    assert names == [f"layers.{n}" for n in range(30)]
