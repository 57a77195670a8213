import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from benchmarks import models
from graphlab.layout.search import hit_label, hits, search
from graphlab.layout.view_state import ViewState
from tests.layout.samples import (
    chain,
    check_scene,
    random_graph,
    residual_network,
    state_of,
    titles,
    transformer,
    weight,
)


def members(state):
    return {key: set(group.members) for key, group in state.tree.groups.items()}


def test_a_small_model_opens_expanded_with_its_normalization_outlined_and_locked():
    s = gl.example()
    state = ViewState(s._graph, s.normalizations)
    scene = state.scene()
    assert titles(scene) == []
    (frame,) = scene["frames"]
    assert (frame["title"], frame["kind"], frame["lock"]) == (
        "Input normalization",
        "normalization",
        "locked",
    )
    inside = [box["id"] for box in scene["boxes"] if box["parent"] == frame["id"]]
    assert inside == ["nbgr_to_rgb", "nsubtract_mean", "ndivide_std"]


def test_a_big_model_opens_at_its_layers():
    scene = state_of(transformer()).scene()
    assert [title for title in titles(scene) if title != "shared tensors"] == [
        f"layers.{n}" for n in range(12)
    ]
    assert scene["frames"] == []


def test_a_group_shows_its_operators_parameters_and_boundary_shapes():
    box = next(box for box in state_of(transformer()).scene()["boxes"] if box["title"] == "layers.3")
    counts, shapes = box["rows"]
    assert (counts["label"], counts["text"]) == ("15 operators", "320 parameters")
    assert shapes["text"].replace("\N{MULTIPLICATION SIGN}", "x") == "1x?x8 \N{RIGHTWARDS ARROW} 1x?x8"


def test_layers_are_found_without_names():
    state = state_of(transformer(named=False))
    blocks = [group for group in state.tree.root.groups if group.kind == "block"]
    assert [len(state.labels.operators(block)) for block in blocks] == [15] * 12


def test_a_chain_of_single_child_scopes_is_one_group():
    names = [f"{scope}/n{number}" for scope in ("a/b/c", "d") for number in range(6)]
    assert [frame["title"] for frame in state_of(chain(names)).scene()["frames"]] == ["a.b.c", "d"]


def test_a_scope_that_is_left_and_entered_again_is_split():
    names = [f"{scope}/n{turn}{number}" for turn, scope in enumerate("aba") for number in range(6)]
    state = state_of(chain(names))
    state.expanded = set()
    scene = state.scene()
    assert sorted(titles(scene)) == ["a", "a (2)", "b"]
    assert titles(scene)[:2] == ["a", "b"]
    assert len(scene["wires"]) == 4


@pytest.mark.parametrize("named", [True, False])
def test_an_edit_regroups_nothing_and_moves_nothing_above_it(named):
    s = gl.load(transformer(named=named))
    state = ViewState(s._graph, s.normalizations)
    target = s.find(type="Tanh")[5]
    state.expand_to([target.name])
    groups, before = members(state), {box["id"]: box for box in state.scene()["boxes"]}
    new = s.insert(target, "Sigmoid").name
    state.update(s.normalizations)
    assert {key: names - {new} for key, names in members(state).items()} == groups
    assert state.tree.group_of[new] is state.tree.group_of[target.name]
    after = {box["id"]: box for box in state.scene()["boxes"]}
    assert after.keys() - before.keys() == {f"n{new}"}
    for key, box in before.items():
        assert after[key]["x"] == box["x"]
        assert after[key]["y"] == box["y"] or box["y"] > before[f"n{target.name}"]["y"]


def test_groups_that_feed_each_other_after_an_edit_are_still_drawn():
    s = gl.load(transformer())
    state = ViewState(s._graph, s.normalizations)
    tanh, relu, negative = (s.find(type=op_type) for op_type in ("Tanh", "Relu", "Negative"))
    # The second layer now starts early, and the first one reads from it.
    s.connect(tanh[0], relu[1], 0)
    s.connect(relu[1], negative[0], 0)
    state.update(s.normalizations)
    check_scene(state, state.scene())


def test_a_new_node_joins_the_group_that_it_sits_in():
    s = gl.load(transformer())
    state = ViewState(s._graph, s.normalizations)
    tanh, relu = s.find(type="Tanh"), s.find(type="Relu")

    def group_of(node):
        state.update(s.normalizations)
        return state.tree.group_of[node.name].id

    assert group_of(s.insert(tanh[2], "Abs")) == "g/layers.2/mlp"
    s.undo()
    state.update(s.normalizations)
    assert group_of(s.insert(tanh[7], "Abs")) == "g/layers.7/mlp"
    dangling = s.add("Abs", relu[4])
    assert group_of(dangling) == ""
    s.connect(dangling, tanh[4], 0)
    assert group_of(dangling) == "g/layers.4/mlp"
    s.rename(dangling, "mine")
    assert group_of(s["mine"]) == "g/layers.4/mlp"


def test_search_finds_names_types_and_scopes():
    graph = gl.example()._graph
    assert search(graph, "RELU2") == ["relu2"]
    assert search(graph, "maxpool") == ["pool1", "pool2"]
    assert search(graph, "conv*2")[0] == "conv2"
    assert search(graph, "probabilities") == ["softmax"]
    assert search(graph, "[") == search(graph, " ") == []
    assert len(search(state_of(transformer()).graph, "layers.3.mlp")) == 5


def test_search_takes_a_counter_only_with_the_name_before_it():
    s = gl.example()
    s.rename("relu1", "Clip_14")
    s.rename("relu2", "layers/Clip_141")
    assert search(s._graph, "clip 14") == search(s._graph, "14 relu clip") == ["Clip_14"]
    assert search(s._graph, "layers 141") == []


def test_search_takes_words_in_any_order_and_finds_groups():
    state = state_of(transformer())
    for query, path in [
        ("layer 1", "layers.1"),
        ("1 attn", "layers.1.attention"),
        ("MLP 11", "layers.11.mlp"),
    ]:
        found = hits(state, query)
        assert hit_label(state, found[0]) == (path, "group")
        assert all(f".{path}." in name.replace("/", ".") for name in found[1:])
    assert len(search(state.graph, "tanh layers 3")) == 1


def test_a_long_name_keeps_its_layer_and_its_end():
    state = state_of(chain([name := "__module.model.model.layers.17.self_attn.q_proj/aten::linear/MatMul"]))
    text, _ = hit_label(state, name, 28)
    assert len(text) <= 28 and "layers.17" in text and text.endswith("q_proj/MatMul")


def boxes(scene):
    return [box for box in scene["boxes"] if box["kind"] != "quantizer"]


def test_the_blocks_of_an_unnamed_network_are_its_groups():
    s = gl.load(residual_network(8))
    state = ViewState(s._graph, s.normalizations)
    assert titles(state.scene()) == ["Residual block"] * 8
    assert [state.target(group) for group in state.tree.root.groups] == [block.name for block in s.blocks]


@pytest.mark.parametrize(("named", "first"), [(True, "layers.0 to layers.9"), (False, "10 attention blocks")])
def test_many_layers_open_in_tens(named, first):
    shown = [title for title in titles(state_of(transformer(50, named)).scene()) if title != "shared tensors"]
    assert (len(shown), shown[0]) == (5, first)


@pytest.mark.parametrize("seed", range(4))
def test_any_graph_opens_with_about_40_boxes(seed):
    state = state_of(random_graph(seed, 300, [4, 30][seed // 2]))
    scene = state.scene()
    check_scene(state, scene)
    assert len(boxes(scene)) <= 42


def test_many_inputs_and_outputs_of_one_name_are_a_group():
    x = ops.parameter([4], name="x")
    past = [ops.parameter([4], name=f"past.{number}.key") for number in range(30)]
    scene = state_of(ov.Model([ops.add(x, each) for each in past], [x, *past])).scene()
    assert {"30 inputs past", "30 outputs Result"} <= set(titles(scene))
    assert titles(scene, "input") == ["x"] and len(boxes(scene)) <= 42


def test_a_section_is_named_after_its_module_or_as_shape_arithmetic():
    tokens = ops.parameter([1, -1], np.int64, name="tokens")
    x = ops.convert(tokens, np.int32, name="__module.model.embed/aten::embedding/Convert")
    x = ops.gather(weight(4, 8), x, 0, name="__module.model.embed/aten::embedding/Gather")
    for number in range(36 * 5):
        x = ops.matmul(x, weight(8, 8), False, False) if number % 5 == 0 else ops.relu(x)
        x.set_friendly_name(f"__module.model.layers.{number // 5}/aten::op/Op_{number}")
    scene = state_of(ov.Model([x, ops.abs(ops.gather(ops.shape_of(tokens), 1, 0))], [tokens])).scene()
    assert {"embed", "Shape arithmetic"} < set(titles(scene))


def test_a_large_unnamed_model_flows_down_from_its_input(shared):
    s = gl.load(shared / "more" / "horizontal-text-detection-0002.v11-int8.xml")
    scene = ViewState(s._graph, s.normalizations).scene()
    shown = [box["title"] for box in sorted(scene["boxes"], key=lambda box: box["y"])]
    assert shown[:2] == ["input", "Multiply"] and shown.count("Residual block") == 10
    assert len(shown) <= 42 and scene["width"] < 800
    assert shown[-3].endswith("Convolution, NonMaxSuppression")


def test_a_quantizer_is_a_mark_on_its_edge_and_one_on_weights_is_part_of_their_row():
    def quantized(x, levels, name):
        return ops.fake_quantize(x, *map(np.float32, (-1, 1, -1, 1)), levels, name=name)

    x, values = ops.parameter([1, 8], name="x"), ops.constant(np.ones((8, 8), np.float32), name="values")
    dense = ops.matmul(quantized(x, 256, "q"), quantized(values, 15, "w"), False, False, name="dense")
    state = state_of(ov.Model([dense], [x]))
    scene = state.scene()
    check_scene(state, scene)
    _, mark, box, _ = scene["boxes"]
    assert (mark["id"], mark["kind"], mark["note"], mark["w"], mark["h"]) == (
        "nq",
        "quantizer",
        "8 bit",
        14,
        14,
    )
    assert [(row["id"], row["text"][-5:]) for row in box["rows"]] == [("nw", "4 bit")]
    assert state.boxes(["values"]) == state.boxes(["w"]) == ["dense"]


@pytest.mark.network
def test_resnet_opens_at_its_blocks_and_smollm_at_its_layers():
    s = gl.load(models.path("resnet50"), mmap=True)
    scene = ViewState(s._graph, s.normalizations).scene()
    assert len(titles(scene)) == 16
    assert {frame["title"] for frame in scene["frames"]} >= {"Input normalization", "stages.0", "stages.3"}
    s = gl.load(models.path("smollm"), mmap=True)
    scene = ViewState(s._graph, s.normalizations).scene()
    assert [title for title in titles(scene) if "layers" in title] == [f"layers.{n}" for n in range(30)]
    assert {"cos", "sin"} <= {stub[0] for box in scene["boxes"] for stub in box.get("stubsIn", ())}
