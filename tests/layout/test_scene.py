import json
import random
import sys

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.layout.place import straighten
from graphlab.layout.place.graphviz import lay_out
from graphlab.layout.place.nested import STUB
from graphlab.layout.style import color_by
from graphlab.layout.view_state import ViewState
from tests.layout.samples import (
    branching,
    chain,
    check_scene,
    drawing_of,
    tangle,
    titles,
    transformer,
    weight,
)


def box_of(scene, name):
    return next(box for box in scene["boxes"] if box["id"] == f"n{name}")


def test_every_real_model_is_drawn_without_overlaps_or_lost_edges(shared):
    paths = [path for path in (shared / "opens").iterdir() if path.suffix in (".xml", ".onnx", ".tflite")]
    assert len(paths) > 10
    for path in paths:
        s = gl.load(path)
        drawing = ViewState(s._graph, s.normalizations)
        check_scene(drawing, drawing.scene())
        drawing.unfold_all()
        check_scene(drawing, drawing.scene())
        drawing.hiding = True
        check_scene(drawing, drawing.scene())


@pytest.mark.parametrize("seed", range(8))
def test_random_graphs_keep_the_laws_however_they_are_folded(seed):
    drawing = drawing_of(tangle(seed, 150, [4, 8, 30, 150][seed // 2]))
    chance = random.Random(seed)
    for share in (0, 0.5, 1):
        drawing.opened = {key for key in drawing.outline.groups if chance.random() < share}
        check_scene(drawing, drawing.scene())


def test_weights_are_rows_of_their_reader():
    s = gl.example()
    scene = ViewState(s._graph, s.normalizations).scene()
    (row,) = box_of(scene, "conv1")["rows"]
    assert (row["label"], row["text"].split("\N{MULTIPLICATION SIGN}")) == ("weights", ["16", "3", "3", "3"])
    assert row["id"] == f"n{s['conv1'].inputs[1].node.name}"
    assert box_of(scene, "bgr_to_rgb")["rows"][0]["text"] == "2, 1, 0"
    assert "Constant" not in titles(scene, "operator")


def test_a_tensor_that_is_read_twice_and_a_second_output_keep_their_ports():
    x = ops.parameter([2, 4], name="x")
    split = ops.split(x, 1, 2, name="split")
    square = ops.multiply(split.output(1), split.output(1), name="square")
    drawing = drawing_of(ov.Model([ops.subtract(square, split.output(0), name="end")], [x]))
    scene = drawing.scene()
    check_scene(drawing, scene)
    read = [(port, scene["tensors"][tensor][0]) for _, port, tensor in box_of(scene, "square")["ins"]]
    assert read == [(0, "split:1"), (1, "split:1")]


def test_a_hub_becomes_stubs_that_carry_its_name():
    drawing = drawing_of(transformer())
    scene = drawing.scene()
    layers = [box for box in scene["boxes"] if box["title"].startswith("layers")]
    assert all({"mask", "shape"} == {label for label, _, _ in box["stubsIn"]} for box in layers)
    assert all(len(box["ins"]) == 1 for box in layers)
    assert sum(stub[0] == "mask" for box in scene["boxes"] for stub in box.get("stubsOut", ())) == 1
    assert scene["start"] == "ntokens"


def test_skip_connections_stay_wires():
    x = start = ops.parameter([1, 4], name="x")
    skips = []
    for _ in range(4):
        for _ in range(10):
            x = ops.relu(x)
        skips.append(x)
    for skip in reversed(skips):
        x = ops.concat([ops.tanh(x), skip], 1)
    assert not any("stubsIn" in box for box in drawing_of(ov.Model([x], [start])).scene()["boxes"])


def test_shape_arithmetic_is_quiet_and_can_be_hidden():
    x = ops.parameter([-1, 2, 3], name="x")
    batch = ops.gather(ops.shape_of(x, name="shape"), [0], 0, name="batch")
    target = ops.concat([batch, ops.constant(np.array([-1]))], 0, name="target")
    drawing = drawing_of(ov.Model([ops.reshape(x, target, False, name="flat")], [x]))
    assert {box["id"] for box in drawing.scene()["boxes"] if "quiet" in box} == {
        "nshape",
        "nbatch",
        "ntarget",
    }
    drawing.hiding = True
    scene = drawing.scene()
    assert titles(scene, "operator") == ["Reshape"]
    assert [(row["label"], row["text"]) for row in box_of(scene, "flat")["rows"]] == [("shape", "computed")]


def test_the_branches_of_an_if_unfold_between_its_neighbours():
    drawing = drawing_of(branching())
    scene = drawing.scene()
    check_scene(drawing, scene)
    assert [frame["title"] for frame in scene["frames"]] == ["If", "then", "else"]
    wires = {(wire["from"][1:], wire["to"][1:]) for wire in scene["wires"]}
    assert {("before", "then_in"), ("before", "else_in"), ("flag", "choice"), ("choice", "after")} <= wires
    drawing.toggle("gbody choice")
    folded = next(box for box in drawing.scene()["boxes"] if box["kind"] == "group")
    assert (folded["node"], len(folded["ins"])) == ("choice", 2)


def test_a_loop_says_what_becomes_of_each_output_of_its_body(shared):
    scene = drawing_of(ov.Core().read_model(shared / "opens" / "loop_2d_add.xml")).scene()
    assert {"next a_in", "output 1", "condition"} <= set(titles(scene, "output"))


def test_a_model_that_only_returns_a_constant_is_drawn():
    drawing = drawing_of(ov.Model([ops.result(weight(2, 9))], []))
    scene = drawing.scene()
    check_scene(drawing, scene)
    assert titles(scene, "operator") == ["Constant"]


def test_a_stack_of_unfolded_layers_does_not_drift_sideways():
    drawing = drawing_of(transformer())
    drawing.unfold_all()
    assert len({frame["x"] for frame in drawing.scene()["frames"] if "layers" in frame["title"]}) == 1


def test_equal_layers_are_laid_out_once(monkeypatch):
    calls = []
    ask = straighten.Rows._ask_dot
    monkeypatch.setattr(straighten.Rows, "_ask_dot", lambda self: calls.append(self) or ask(self))
    lay_out.cache_clear()
    drawing = drawing_of(transformer(40))
    drawing.unfold_all()
    assert len(drawing.scene()["frames"]) > 100
    assert 0 < len(calls) < 8


def test_a_piece_that_is_too_tangled_for_dot_is_laid_out_without_it(monkeypatch):
    sizes = []
    ask = straighten.Rows._ask_dot
    monkeypatch.setattr(straighten.Rows, "_ask_dot", lambda self: sizes.append(len(self.joins)) or ask(self))
    drawing = drawing_of(tangle(0, 1500, 1500))
    drawing.unfold_all()
    assert len(titles(drawing.scene(), "operator")) == 1499
    assert max(sizes, default=0) <= straighten.MOST_FOR_DOT


def test_a_chain_of_100_000_nodes_meets_no_recursion_limit():
    assert sys.getrecursionlimit() < 10_000
    s = gl.load(chain([None] * 100_000))
    drawing = ViewState(s._graph, [])
    assert len(json.dumps(drawing.scene())) < 500_000
    last = s._graph.order()[-2]
    drawing.unfold_to([last])
    assert box_of(drawing.scene(), last)["title"] == "Relu"


def test_a_name_with_thousands_of_scopes_meets_no_recursion_limit():
    drawing = drawing_of(chain(["a/" * (30 * number) + "x" for number in range(120)]))
    drawing.unfold_all()
    assert len(titles(drawing.scene(), "operator")) == 120


def test_a_box_is_tall_enough_for_its_stubs():
    x = ops.parameter([1, 4], np.float32)
    hubs, y = [ops.multiply(x, np.float32(n)) for n in range(7)], x
    for _ in range(30):
        y = ops.reduce_sum(ops.concat([y, *hubs], 0), [0], keep_dims=True)
    drawing = drawing_of(ov.Model([y], [x]))
    drawing.unfold_all()
    boxes = [box for box in drawing.scene()["boxes"] if len(box.get("stubsIn", ())) > 4]
    assert boxes and all(box["h"] >= STUB * len(box["stubsIn"]) for box in boxes)


def test_a_scale_of_one_figure_is_a_swatch():
    drawing = drawing_of(chain(["a", "b"]))
    drawing.scene()
    overlay = color_by.by_error(drawing, {"a": 3.0, "b": 3.01})
    assert "ramp" not in overlay and overlay["swatches"][0] == ("3", overlay["items"]["na"][0])
