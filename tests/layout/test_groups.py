import pytest

import graphlab as gl
from benchmarks import models
from graphlab.layout.search import search
from graphlab.layout.view_state import ViewState
from tests.layout.samples import chain, check_scene, state_of, titles, transformer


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
