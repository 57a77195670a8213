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
    random_graph,
    state_of,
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
        state = ViewState(s._graph, s.normalizations)
        check_scene(state, scene := state.scene())
        assert sum(box["kind"] != "quantizer" for box in scene["boxes"]) <= 42
        state.expand_all()
        check_scene(state, state.scene())
        state.hide_shapes = True
        check_scene(state, state.scene())


@pytest.mark.parametrize("seed", range(8))
def test_random_graphs_are_drawn_correctly_whichever_groups_are_collapsed(seed):
    state = state_of(random_graph(seed, 150, [4, 8, 30, 150][seed // 2]))
    rng = random.Random(seed)
    for share in (0, 0.5, 1):
        state.expanded = {key for key in state.tree.groups if rng.random() < share}
        check_scene(state, state.scene())


def test_weights_are_rows_of_their_consumer():
    s = gl.example()
    scene = ViewState(s._graph, s.normalizations).scene()
    (row,) = box_of(scene, "conv1")["rows"]
    assert (row["label"], row["text"].split("\N{MULTIPLICATION SIGN}")) == ("weights", ["16", "3", "3", "3"])
    assert row["id"] == f"n{s['conv1'].inputs[1].node.name}"
    assert box_of(scene, "bgr_to_rgb")["rows"][0]["text"] == "2, 1, 0"
    assert "Constant" not in titles(scene, "operator")


def test_a_tensor_that_is_consumed_twice_and_a_second_output_keep_their_ports():
    x = ops.parameter([2, 4], name="x")
    split = ops.split(x, 1, 2, name="split")
    square = ops.multiply(split.output(1), split.output(1), name="square")
    state = state_of(ov.Model([ops.subtract(square, split.output(0), name="end")], [x]))
    scene = state.scene()
    check_scene(state, scene)
    read = [(port, scene["tensors"][tensor][0]) for _, port, tensor in box_of(scene, "square")["ins"]]
    assert read == [(0, "split:1"), (1, "split:1")]


def test_a_high_fan_out_tensor_becomes_stubs_that_carry_its_name():
    state = state_of(transformer())
    scene = state.scene()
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
    assert not any("stubsIn" in box for box in state_of(ov.Model([x], [start])).scene()["boxes"])


def test_shape_arithmetic_is_auxiliary_and_can_be_hidden():
    x = ops.parameter([-1, 2, 3], name="x")
    batch = ops.gather(ops.shape_of(x, name="shape"), [0], 0, name="batch")
    target = ops.concat([batch, ops.constant(np.array([-1]))], 0, name="target")
    state = state_of(ov.Model([ops.reshape(x, target, False, name="flat")], [x]))
    assert {box["id"] for box in state.scene()["boxes"] if "auxiliary" in box} == {
        "nshape",
        "nbatch",
        "ntarget",
    }
    state.hide_shapes = True
    scene = state.scene()
    assert titles(scene, "operator") == ["Reshape"]
    assert [(row["label"], row["text"]) for row in box_of(scene, "flat")["rows"]] == [("shape", "computed")]


def test_the_branches_of_an_if_expand_between_its_neighbours():
    state = state_of(branching())
    scene = state.scene()
    check_scene(state, scene)
    assert [frame["title"] for frame in scene["frames"]] == ["If", "then", "else"]
    wires = {(wire["from"][1:], wire["to"][1:]) for wire in scene["wires"]}
    assert {("before", "then_in"), ("before", "else_in"), ("flag", "choice"), ("choice", "after")} <= wires
    state.toggle("gbody choice")
    collapsed = next(box for box in state.scene()["boxes"] if box["kind"] == "group")
    assert (collapsed["node"], len(collapsed["ins"])) == ("choice", 2)


def test_a_loop_labels_each_output_of_its_body_with_its_use(shared):
    scene = state_of(ov.Core().read_model(shared / "opens" / "loop_2d_add.xml")).scene()
    assert {"next a_in", "output 1", "condition"} <= set(titles(scene, "output"))


def test_a_model_that_only_returns_a_constant_is_drawn():
    state = state_of(ov.Model([ops.result(weight(2, 9))], []))
    scene = state.scene()
    check_scene(state, scene)
    assert titles(scene, "operator") == ["Constant"]


def test_a_stack_of_expanded_layers_does_not_drift_sideways():
    state = state_of(transformer())
    state.expand_all()
    assert len({frame["x"] for frame in state.scene()["frames"] if "layers" in frame["title"]}) == 1


def test_equal_layers_are_laid_out_once(monkeypatch):
    calls = []
    ask = straighten.Rows._run_dot
    monkeypatch.setattr(straighten.Rows, "_run_dot", lambda self: calls.append(self) or ask(self))
    lay_out.cache_clear()
    state = state_of(transformer(40))
    state.expand_all()
    assert len(state.scene()["frames"]) > 100
    assert 0 < len(calls) < 8


def test_a_cluster_that_is_too_complex_for_dot_is_laid_out_without_it(monkeypatch):
    sizes = []
    ask = straighten.Rows._run_dot
    monkeypatch.setattr(
        straighten.Rows, "_run_dot", lambda self: sizes.append(len(self.segments)) or ask(self)
    )
    state = state_of(random_graph(0, 1500, 1500))
    state.expand_all()
    assert len(titles(state.scene(), "operator")) == 1499
    assert max(sizes, default=0) <= straighten.MAX_DOT_SEGMENTS


def test_a_chain_of_100_000_nodes_meets_no_recursion_limit():
    assert sys.getrecursionlimit() < 10_000
    s = gl.load(chain([None] * 100_000))
    state = ViewState(s._graph, [])
    assert len(json.dumps(state.scene())) < 500_000
    last = s._graph.order()[-2]
    state.expand_to([last])
    assert box_of(state.scene(), last)["title"] == "Relu"


def test_a_name_with_thousands_of_scopes_meets_no_recursion_limit():
    state = state_of(chain(["a/" * (30 * number) + "x" for number in range(120)]))
    state.expand_all()
    assert len(titles(state.scene(), "operator")) == 120


def test_a_box_is_tall_enough_for_its_stubs():
    x = ops.parameter([1, 4], np.float32)
    high_fan_out, y = [ops.multiply(x, np.float32(n)) for n in range(7)], x
    for _ in range(30):
        y = ops.reduce_sum(ops.concat([y, *high_fan_out], 0), [0], keep_dims=True)
    state = state_of(ov.Model([y], [x]))
    state.expand_all()
    boxes = [box for box in state.scene()["boxes"] if len(box.get("stubsIn", ())) > 4]
    assert boxes and all(box["h"] >= STUB * len(box["stubsIn"]) for box in boxes)


def test_a_scale_of_one_value_is_a_swatch():
    state = state_of(chain(["a", "b"]))
    state.scene()
    overlay = color_by.by_error(state, {"a": 3.0, "b": 3.01})
    assert "ramp" not in overlay and overlay["swatches"][0] == ("3", overlay["items"]["na"][0])
